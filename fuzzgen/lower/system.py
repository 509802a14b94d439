"""A whole system as a program."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from fuzzgen.lower import peaks
from fuzzgen.lower.antecedents import Antecedents
from fuzzgen.lower.axes import Axis
from fuzzgen.lower.bounds import deepest_octaves
from fuzzgen.lower.centroid import Centroid, pieces
from fuzzgen.lower.context import Context
from fuzzgen.lower.coverage import always_fires
from fuzzgen.lower.cuts import Cuts
from fuzzgen.lower.exponents import weigh_gaussians
from fuzzgen.lower.firing import Firing
from fuzzgen.lower.fitting import Fit
from fuzzgen.lower.grades import Grades, Linear, Logarithmic
from fuzzgen.lower.interpolation import interpolate
from fuzzgen.lower.mean import Crisp
from fuzzgen.lower.plan import Method, Plan, Unfit
from fuzzgen.lower.ranks import ranked
from fuzzgen.lower.reals import Real, Scale, in_steps_of, to_port
from fuzzgen.lower.sinks import Direct, Heights, Sink, Strongest
from fuzzgen.lower.stack import Stacked
from fuzzgen.lower.sugeno import Values, WeightedValues
from fuzzgen.lower.surface import tabulate
from fuzzgen.lower.sweep import Sweep, mean_position, unless_idle
from fuzzgen.model import SUM, Decision, Defuzzifier, Input, Output, Shape, System
from fuzzgen.model.aggregate import with_area
from fuzzgen.model.inference import has_closed_form
from fuzzgen.model.lobes import is_point, lobes
from fuzzgen.model.settings import settings, tuned
from fuzzgen.model.sources import Source, joiner, sources
from fuzzgen.program import Port, Program, Rewriter, Wire, prune

# With more sources than this, firing the rules twice is better than keeping every height.
_MOST_KEPT_HEIGHTS = 64
_MOST_UNROLLED_PRODUCTS = 128
_FOR_WEIGHTED_AVERAGES = (Method.INTERPOLATION, Method.EXPONENTS)


@dataclass(frozen=True)
class Interface:
    """A program's name and ports. Hidden outputs have ports too, which fix their scale."""

    name: str
    ports: dict[str, Port]
    results: tuple[str, ...]
    settings: tuple[Port, ...] = ()
    """Named as in model/settings.py."""


@dataclass(frozen=True)
class _Job:
    """Outputs that share a sink, and the work that follows once the rules have fired."""

    outputs: Sequence[Output]
    sink: Sink | None
    finish: Callable[[], Sequence[Crisp]]


class _Lowering:
    def __init__(self, system: System, interface: Interface, context: Context) -> None:
        self.context, plan = context, context.plan
        defaults = settings(system) if interface.settings else {}
        self.settings = {
            port.name: Real.at_port(
                context.builder.parameter(port, int(port.encode(defaults[port.name]))), port
            )
            for port in interface.settings
        }
        # A rule whose weight is tunable must be there, even if that weight is 0 for now.
        system = tuned(system, {port.name: port.high for port in interface.settings})
        self.system, self.ports = system, interface.ports
        self.grades: Grades = (
            Logarithmic(context, plan.grade_bits, deepest_octaves(system))
            if plan.logarithmic
            else Linear(context, plan.grade_bits)
        )
        self.antecedents = (Antecedents if system.type == 1 else Cuts)(
            self.grades, system, self.crisp, self.settings
        )
        self.ruled = [output for output in system.outputs if not output.end_of]
        feeders = [system.feeders[v.name] for v in (*system.inputs, *self.ruled)]
        self.chained = any(output.name in names for output in system.outputs for names in feeders)
        """Some output feeds another, so they are found one by one."""
        self.reals: dict[str, Real] = {}
        self.results: dict[str, Crisp] = {}
        self.ends: dict[str, tuple[Crisp, Crisp]] = {}
        for variable in system.arguments:
            port = self.ports[variable.name]
            code = context.builder.input(port)
            code = code.minimum(len(port.labels) - 1) if port.labels else code
            self.reals[variable.name] = Real.at_port(code, port)

    def crisp(self, name: str) -> Real:
        """A variable's value as formulas and later systems see it."""
        if name not in self.reals:
            variable = self.system.variable(name)
            if isinstance(variable, Input):
                assert variable.source is not None
                real = _clamped(self.crisp(variable.source), variable.low, variable.high)
            else:
                found = self.result(variable)
                real = found.real
                if variable.saturate:
                    real = _clamped(real, variable.low, variable.high)
                fallback = round(float(real.scale.units(variable.fallback)))
                real = Real(found.fired.select(real.wire, fallback), real.scale)
            self.reals[name] = Real(real.wire.named(name), real.scale)
        return self.reals[name]

    def result(self, output: Output) -> Crisp:
        if output.name in self.results:
            return self.results[output.name]
        if output.end_of:
            whole = self.result(self.system.output(output.end_of))
            end = self.ends.get(output.end_of, (whole, whole))[bool(output.right_of)]
            bits, port = self.context.plan.value_bits, self.ports[output.name]
            self.results[output.name] = Crisp(
                in_steps_of(self.context, end.real, port, bits), end.fired
            )
        else:
            self._conclude([output] if self.chained else self.ruled)
        return self.results[output.name]

    def _conclude(self, outputs: Sequence[Output]) -> None:
        groups: dict[object, list[tuple[Output, tuple[Source, ...]]]] = {}
        for output in outputs:
            found = sources(self.system, output)
            weights = output.defuzzifier, output.reducer, joiner(output), *(s.rules for s in found)
            key = weights if output.defuzzifier.weighs_values else output.name
            groups.setdefault(key, []).append((output, found))
        jobs = [self._job(group) for group in groups.values()]
        if sinks := [job.sink for job in jobs if job.sink]:
            Firing(self.antecedents, sinks).fire()
        for job in jobs:
            for output, crisp in zip(job.outputs, job.finish(), strict=True):
                self.results[output.name] = crisp

    def _job(self, group: Sequence[tuple[Output, tuple[Source, ...]]]) -> _Job:
        outputs, (output, found) = [output for output, _ in group], group[0]
        shapes = tuple(source.meaning for source in found if isinstance(source.meaning, Shape))
        weighs = output.defuzzifier.weighs_values and bool(found)
        if not (weighs or any(lobes(shape, output.low, output.high) for shape in shapes)):
            never = self.context.wire(0)
            scales = [Scale(self.ports[o.name].low, self.ports[o.name].step) for o in outputs]
            return _Job(outputs, None, lambda: [Crisp(Real(never, s), never) for s in scales])
        stacked = isinstance(self.antecedents, Cuts)
        if (stacked or not weighs) and self.context.plan.method in _FOR_WEIGHTED_AVERAGES:
            raise Unfit("the output is no type-1 weighted average")
        if stacked:
            return _Job(outputs, None, partial(self._stacked, group))
        if weighs:
            values = [
                Values(self.grades, o, s, self.ports[o.name], self.crisp, self.settings)
                for o, s in group
            ]
            return self._weighing_job(outputs, found, values)
        return self._set_job(output, found, shapes)

    def _stacked(self, group: Sequence[tuple[Output, tuple[Source, ...]]]) -> list[Crisp]:
        assert isinstance(self.antecedents, Cuts)
        found = Stacked(self.antecedents, group, self.ports, self.crisp).conclude()
        for (output, _), (_, left, right) in zip(group, found, strict=True):
            self.ends[output.name] = left, right
        return [value for value, _, _ in found]

    def _strongest(self, found: Sequence[Source]) -> Wire | None:
        if not self.context.plan.weak:
            return None
        sink = Strongest(self.grades, found)
        Firing(self.antecedents, [sink]).fire()
        return sink.top.wire

    def _weighing_job(
        self, outputs: Sequence[Output], found: Sequence[Source], values: Sequence[Values]
    ) -> _Job:
        context, plan, join = self.context, self.context.plan, joiner(outputs[0])
        if plan.method is Method.INTERPOLATION:
            return _Job(outputs, None, partial(interpolate, self.antecedents, found, values))
        firm = plan.method is Method.EXPONENTS or always_fires(self.antecedents, found)
        weighted = WeightedValues(self.grades, values, len(found), firm=firm)
        if plan.method is Method.EXPONENTS:
            weigh_gaussians(self.antecedents, found, weighted)
            return _Job(outputs, None, weighted.finish)
        repeats = sum(len(source.rules) for source in found) > 2 * len(found)
        keeps = len(found) <= _MOST_KEPT_HEIGHTS and weighted.averages
        keeps &= plan.weak or (repeats and plan.method is Method.GENERAL)
        if join in (SUM, None) and not keeps:
            weighted.relative_to(self._strongest(found) if weighted.averages else None)
            return _Job(outputs, Direct(weighted.add, found, weighted.registers), weighted.finish)
        heights = Heights(self.grades, outputs[0].name, found, join)

        def finish() -> Sequence[Crisp]:
            context.builder.note("Weigh the conclusions")
            weighted.relative_to(heights.top(range(len(found))))
            unroll = context.unrolls(len(found) * (weighted.products + 4), _MOST_UNROLLED_PRODUCTS)
            context.repeat(
                len(found), lambda k: weighted.add(heights[k], k), weighted.registers, unroll=unroll
            )
            return weighted.finish()

        return _Job(outputs, heights, finish)

    def _ranked_job(
        self, output: Output, found: Sequence[Source], shapes: tuple[Shape, ...]
    ) -> _Job | None:
        """A closed-form centroid of only the pieces that can be live together."""
        if self.context.plan.logarithmic or output.defuzzifier is not Defuzzifier.CENTROID:
            return None
        hills = [lobes(shape, output.low, output.high) for shape in shapes]
        order = [own[0].peak if own else 0.0 for own in hills]
        ranks = ranked(self.antecedents, found, joiner(output), order)
        if ranks is None or not has_closed_form(self.system, output):
            return None
        if any(is_point(shape, output.low, output.high) for shape in shapes):
            return None
        if any(len(piece.sources) > 1 + piece.overlap for piece in pieces(output, shapes)):
            return None

        def finish() -> Sequence[Crisp]:
            centroid = Centroid(self.grades, output, shapes, self.ports[output.name])
            centroid.add_ranks(ranks)
            return [centroid.finish(fires=always_fires(self.antecedents, found))]

        return _Job([output], None, finish)

    def _set_job(self, output: Output, found: Sequence[Source], shapes: tuple[Shape, ...]) -> _Job:
        grades, port = self.grades, self.ports[output.name]
        if job := self._ranked_job(output, found, shapes):
            return job
        heights = Heights(grades, output.name, found, joiner(output))
        parts, solid = (grades, output, shapes, port, heights), with_area(output, shapes)

        def by_area() -> Crisp:
            if output.defuzzifier is Defuzzifier.BISECTOR:
                return Sweep(*parts).bisector()
            if not has_closed_form(self.system, output):
                return Sweep(*parts).centroid()
            centroid = Centroid(grades, output, shapes, port)
            centroid.weigh = grades.weigher(heights.top(solid))
            centroid.add_heights(heights)
            return centroid.finish(fires=always_fires(self.antecedents, found))

        def finish() -> Sequence[Crisp]:
            if output.defuzzifier.seeks_maxima:
                return [
                    peaks.maxima(*parts)
                    if has_closed_form(self.system, output)
                    else Sweep(*parts).maxima()
                ]
            crisp = unless_idle(grades, by_area(), heights.top(solid))
            spikes = mean_position(*parts)
            return [crisp if spikes is None else _first_fired(crisp, spikes)]

        return _Job([output], heights, finish)

    def code(self, result: Output | Decision) -> tuple[Wire, Wire]:
        """A result's code and its fired flag."""
        port = self.ports[result.name]
        if isinstance(result, Output):
            found = self.result(result)
            code = to_port(found.real, port)
            if result.saturate:
                code = code.clamp(*port.encode([result.low, result.high]).tolist())
            return found.fired.select(code, int(port.encode(result.fallback))), found.fired
        scores = [self.code(self.system.output(score)) for score in result.scores]
        winner, best = self.context.wire(0), scores[0][0]
        for number, (score, _) in enumerate(scores[1:], 1):
            winner, best = (score > best).select(number, winner), best.maximum(score)
        return winner, reduce(Wire.minimum, (fired for _, fired in scores))


def _clamped(real: Real, low: float, high: float) -> Real:
    ends = np.rint(real.scale.units(np.array([low, high])))
    return Real(real.wire.clamp(int(ends[0]), int(ends[1])), real.scale)


def _first_fired(first: Crisp, second: Crisp) -> Crisp:
    """The first value where it fired, else the second. Their steps differ by a power of two."""
    fine = min(first.real.scale, second.real.scale, key=lambda scale: scale.step)

    def rescaled(real: Real) -> Wire:
        return real.wire * round(real.scale.step / fine.step) + round(
            float(fine.units(real.scale.offset))
        )

    wire = first.fired.select(rescaled(first.real), rescaled(second.real))
    return Crisp(Real(wire, fine), first.fired.maximum(second.fired))


def lower(
    system: System, interface: Interface, plan: Plan, fits: dict[Hashable, Fit] | None = None
) -> Program:
    """The program for a plan, or `Unfit`. Its error is for the caller to measure.

    Given the same `fits` each time, the plans of one system fit their common curves once.
    """
    lowering = _Lowering(system, interface, Context(plan, {} if fits is None else fits))
    if plan.method is Method.SURFACE:
        if interface.settings:
            raise Unfit("a table of the surface cannot be tuned")
        axes = [Axis(variable, lowering.reals[variable.name]) for variable in system.arguments]
        ports = {
            o.name: interface.ports[o.name] for o in system.outputs if o.name in interface.results
        }
        lowering.results = tabulate(lowering.context, system, axes, ports)
    results: tuple[Output | Decision, ...] = lowering.system.outputs + system.decisions
    named = {result.name: result for result in results}
    codes = [lowering.code(named[name]) for name in interface.results]
    outputs = [
        (interface.ports[name], code.named(name))
        for name, (code, _) in zip(interface.results, codes, strict=True)
    ]
    fired = reduce(Wire.minimum, (flag for _, flag in codes)).named("fired")
    program = prune(lowering.context.builder.finish(interface.name, outputs, fired))
    # Ranges inside loops are known only now, and show which clamps are idle.
    return prune(Rewriter().rewrite(program))
