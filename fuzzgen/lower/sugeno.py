"""The values that Sugeno and Tsukamoto rules conclude, and their weighted average or sum."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np

from fuzzgen.lower.fitting import Fit
from fuzzgen.lower.formulas import Formulas, as_linear
from fuzzgen.lower.grades import Grades
from fuzzgen.lower.mean import Crisp, Mean
from fuzzgen.lower.piecewise import position
from fuzzgen.lower.plan import Tune
from fuzzgen.lower.reals import Features, Real, Scale, combine, feature_bits
from fuzzgen.model import Formula, Output, Shape
from fuzzgen.model.lobes import tsukamoto
from fuzzgen.model.logarithms import Floats
from fuzzgen.model.settings import constant_name
from fuzzgen.model.sources import Source
from fuzzgen.program import Integers, Port, Range, Wire

# Strengths this close to 0 or 1 stand in for them, where a Tsukamoto set never gets there.
TSUKAMOTO_LEVELS = np.array([np.log(1e-6), -1e-9])


class Values:
    """What each source of one output concludes, in `value_bits` unsigned bits."""

    def __init__(
        self,
        grades: Grades,
        output: Output,
        sources: Sequence[Source],
        port: Port,
        crisp: Callable[[str], Real],
        settings: Mapping[str, Real],
    ) -> None:
        self.grades, self.output, self.port = grades, output, port
        context = self.context = grades.context
        bits = context.plan.value_bits
        self.limits = Range.unsigned(bits)
        meanings = [source.meaning for source in sources]
        self.sets = {k: m for k, m in enumerate(meanings) if isinstance(m, Shape)}
        formulas = {k: m for k, m in enumerate(meanings) if isinstance(m, Formula)}
        linear = {k: line for k, formula in formulas.items() if (line := as_linear(formula))}
        wide = Formulas(context, crisp, context.plan.aligned(bits + 4))
        curved = {k: wide.lower(formula) for k, formula in formulas.items() if k not in linear}

        ends = [line.bounds(lambda name: crisp(name).bounds) for line in linear.values()]
        tuned = [settings.get(constant_name(output, source.name)) for source in sources]
        ends += [real.bounds for real in filter(None, [*curved.values(), *tuned])]
        places = [float(end) for s in self.sets.values() for end in tsukamoto(s, TSUKAMOTO_LEVELS)]
        places += [end for pair in ends for end in pair]
        self.scale = Scale.spanning(min(places), max(places), bits, port)

        # A curved formula is one more variable, which its source alone takes with a slope of 1.
        names = sorted({name for line in linear.values() for name in line.variables})
        reals = [*map(crisp, names), *curved.values()]
        self.slopes = np.zeros((len(sources), len(reals)))
        offsets = np.zeros(len(sources))
        for k, line in linear.items():
            offsets[k] = line.offset
            for name, slope in line.coefficients:
                self.slopes[k, names.index(name)] += slope / self.scale.step
        for column, k in enumerate(curved, len(names)):
            self.slopes[k, column] = 1 / self.scale.step
        self.features = self._features(reals)
        self.offsets = self.scale.units(offsets)
        if not reals:
            self.offsets = np.clip(self.offsets, *self.limits)
        self.tuned = {k: self._as_value(real) for k, real in enumerate(tuned) if real}
        inverse = cache(self._inverse)
        self.inverses = (
            [inverse(self.sets.get(k)) for k in range(len(sources))] if self.sets else []
        )

    def _features(self, reals: Sequence[Real]) -> Features:
        """On AVR, factors that need just one byte halve the work of the products."""
        context, plan = self.context, self.context.plan
        spans = [np.ptp(real.bounds) for real in reals]
        sway = np.abs(self.slopes * spans).max(initial=0) * self.scale.step
        coarse = plan.tune is Tune.AVR and sway / 2**8 <= plan.allowance * self.output.span
        bits = 8 if coarse else plan.value_bits
        return Features(
            context, [real.trimmed(feature_bits(context, real, bits)) for real in reals]
        )

    def _as_value(self, real: Real) -> Wire:
        slope, offset = np.array([[1 / self.scale.step]]), self.scale.units(np.zeros(1))
        feature = real.trimmed(feature_bits(self.context, real, self.limits.bits))
        return (
            Features(self.context, [feature])
            .affine("constant", slope, offset, 0)
            .clamp(*self.limits)
        )

    @property
    def fixed(self) -> bool:
        """Whether every value is its entry in `offsets`."""
        return not (self.products or self.tuned)

    @property
    def products(self) -> int:
        """The multiplies that one value takes."""
        return len(self.features.reals) + 2 * bool(self.sets)

    def _inverse(self, shape: Shape | None) -> Fit:
        grades, plan = self.grades, self.context.plan

        def place(codes: Integers) -> tuple[Floats, Floats | float]:
            if shape is None:
                return np.zeros((1, len(codes))), 1.0
            levels = np.clip(grades.decode(codes), *TSUKAMOTO_LEVELS)
            # A weak rule beside a strong one has little say.
            say = np.minimum(np.exp(levels) / plan.floor, 1.0) if plan.floor else 1.0
            allowed = plan.allowance * self.output.span / self.scale.step / say
            return self.scale.units(tsukamoto(shape, levels))[None], allowed

        return self.context.fit(place, grades.range)

    def at(
        self, source: Wire, order: Sequence[int] | None = None, height: Wire | None = None
    ) -> Wire:
        """The value of a source; with `order`, of the source at that place in it."""
        rows = slice(None) if order is None else list(order)
        name, count = self.output.name, len(self.slopes)
        value = self.features.affine(name, self.slopes[rows], self.offsets[rows], source)
        if self.tuned:
            # Inside a loop its range may not be known yet, which an array of them would keep.
            value = value.clamp(*self.limits)
            wires = [self.tuned.get(k, value) for k in order or range(count)]
            value = self.context.pick(name, source, wires)
        if self.sets:
            assert height is not None
            at = position(
                self.context, self.inverses, source, height.minimum(self.grades.one), name
            )
            is_set = source.lookup(f"{name} is set", [k in self.sets for k in range(count)])
            value = is_set.select(at.value(name, 0, self.limits), value)
        return value.clamp(*self.limits)


class WeightedValues:
    """Outputs whose sources have the same rules, and so the same weights."""

    def __init__(self, grades: Grades, values: Sequence[Values], count: int, *, firm: bool) -> None:
        """`firm` promises that some weight is well above 0."""
        self.grades, self.context, self.values, self.firm = grades, grades.context, values, firm
        self.averages = values[0].output.defuzzifier.averages
        self.mean = Mean(self.context, [value.scale for value in values], count)
        self.fired = self.context.register(int(firm))
        self.registers = [*self.mean.registers, self.fired]
        self.weigh = grades.weigher(None)

    @property
    def products(self) -> int:
        return sum(value.products + 1 for value in self.values)

    def relative_to(self, top: Wire | None) -> None:
        if self.averages:
            self.weigh = self.grades.weigher(top)

    def add(self, height: Wire, source: Wire) -> None:
        self.fired.wire = self.fired.wire.maximum(height > 0)
        counts, weight = self.weigh(height)

        def accumulate() -> None:
            values = [value.at(source, height=height) for value in self.values]
            self.mean.add(weight().named("weight"), values)

        self.context.skipping(counts, accumulate, self.mean.registers)

    def finish(self) -> list[Crisp]:
        if self.averages:
            found = self.mean.averages(firm=self.firm)
            weak = self.context.plan.weak
            return [Crisp(crisp.real, self.fired.wire if weak else crisp.fired) for crisp in found]
        plan, mean = self.context.plan, self.mean
        unit = self.grades.weight_step
        total = Real(mean.total.wire, Scale(0.0, unit))
        sums = []
        for value, moment in zip(self.values, mean.moments, strict=True):
            spread = Real(moment.wire, Scale(0.0, unit * value.scale.step * 2**mean.dropped))
            terms = [(value.scale.offset, total), (1.0, spread)]
            bits = min(plan.aligned(plan.value_bits + total.wire.range.bits - plan.weight_bits), 30)
            sums.append(Crisp(combine(self.context, terms, 0.0, bits, value.port), self.fired.wire))
        return sums
