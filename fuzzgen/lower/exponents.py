"""Products of Gaussians in the exponent domain: each rule's is a sum of x (a + b x).

A weighted average ignores what all exponents share, so that is taken out ahead of time.
"""

from collections.abc import Sequence

import numpy as np

from fuzzgen.lower.antecedents import Antecedents
from fuzzgen.lower.grades import Logarithmic
from fuzzgen.lower.grids import grid_terms
from fuzzgen.lower.plan import Tune, Unfit
from fuzzgen.lower.reals import sum_of_products
from fuzzgen.lower.sinks import Strongest, clauses
from fuzzgen.lower.sugeno import WeightedValues
from fuzzgen.model import PRODUCT, SUM, Gaussian
from fuzzgen.model.logarithms import Floats
from fuzzgen.model.sources import Source, joiner
from fuzzgen.program import Range, Wire

_MOST_UNROLLED_PRODUCTS = 128
_MOST_UNROLLED_INPUTS = 12
_MOST_RULES = 256


def _polynomials(
    antecedents: Antecedents, sources: Sequence[Source]
) -> tuple[list[int], Floats, Floats]:
    """Each rule's source, and its exponent: slopes in u and u² for each input, and an offset.

    u runs from 0 to 1 over the input's range.
    """
    system = antecedents.system
    group = clauses(system, [Strongest(antecedents.grades, sources)])
    slopes = np.zeros((len(group), len(system.inputs), 2))
    offsets = np.log([antecedents.rules[clause.rule][0].weight for clause in group])
    for row, clause in enumerate(group):
        terms = grid_terms(antecedents, clause)
        if not terms or clause.hedges or (len(terms) > 1 and clause.block.conjunction != PRODUCT):
            raise Unfit("a rule is no product of terms")
        if not antecedents.weight(clause.rule).range.constant:
            raise Unfit("a weight is tunable")
        for term in terms:
            shape, variable = antecedents.shape(term), system.variable(term.variable)
            if not isinstance(shape, Gaussian):
                raise Unfit("a term is no Gaussian")
            center = (shape.center - variable.low) / variable.span
            curvature = -((variable.span / shape.sigma) ** 2) / 2
            slopes[row, antecedents.inputs[term.variable]] = -2 * center * curvature, curvature
            offsets[row] += curvature * center**2
    return [clause.targets[0] or 0 for clause in group], slopes, offsets


class _Parabolas:
    """Σ u (a + b u) over the inputs, for each rule, less what all rules share."""

    def __init__(self, antecedents: Antecedents, slopes: Floats, offsets: Floats) -> None:
        context = self.context = antecedents.context
        plan, inputs = context.plan, antecedents.system.inputs
        reals = [antecedents.axis(variable.name).real for variable in inputs]
        self.unrolled = context.unrolls(slopes.size, _MOST_UNROLLED_PRODUCTS)
        if self.unrolled and plan.tune is not Tune.AVR:
            # The most central rule then costs nothing.
            slopes = slopes - min(slopes, key=lambda own: np.abs(slopes - own).max())
        else:
            # Every multiply is then unsigned, which is what AVR does best.
            slopes = slopes - slopes.min(axis=0)
        needed = min(int(np.log2(max(np.abs(slopes).sum(axis=2).max(), 2))) + 1, 28)
        # Two bits short of that still suits a wide tolerance, and saves AVR a whole byte.
        needed = 8 if plan.tune is Tune.AVR and needed <= 10 else needed
        self.bits = plan.aligned(min(needed, max(real.wire.range.bits for real in reals)))
        self.codes: list[Wire] = []
        a, b = slopes[..., 0], slopes[..., 1]
        for k, (variable, real) in enumerate(zip(inputs, reals, strict=True)):
            if not np.allclose((np.array(real.bounds) - variable.low) / variable.span, [0, 1]):
                raise Unfit("an input does not span its range")
            code = real.trimmed(self.bits)
            self.codes.append(code.wire)
            start = (code.scale.offset - variable.low) / variable.span
            reach = code.scale.step * 2**self.bits / variable.span
            offsets = offsets + start * (a[:, k] + b[:, k] * start)
            a[:, k], b[:, k] = (a[:, k] + 2 * start * b[:, k]) * reach, b[:, k] * reach**2
        # Products are cut short, which a and the offsets make up for.
        self.b = np.rint(b)
        lost = np.sign(self.b) / 2
        self.a = np.rint(a + (b - self.b) / 2 + lost)
        offsets = offsets + (a - self.a + (b - self.b) / 2 + lost).sum(axis=1) / 2
        lows, highs = (
            pick(self.a + pick(self.b, 0), 0).sum(axis=1) for pick in (np.minimum, np.maximum)
        )
        widest = (offsets + highs).max() - (offsets + lows).min() + 2 * len(inputs)
        self.late = plan.tune is Tune.ARM and widest * 2**self.bits < 2**32
        offsets = offsets + (not self.late) * (self.a != 0).sum(axis=1) / 2
        self.offsets = np.rint(offsets - (offsets + lows).min())
        self.limits = Range(0, int((self.offsets + highs).max()))
        self.choose = context.indexed("input", self.codes)

    def at(self, rule: Wire) -> Wire:
        context, count = self.context, len(self.codes)
        late = self.bits * self.late

        def factor(code: Wire, cell: Wire) -> Wire:
            a, b = cell.lookup("slope", self.a.ravel()), cell.lookup("curvature", self.b.ravel())
            return a - (code * -b >> self.bits) if b.range.high < 0 else a + (code * b >> self.bits)

        total = context.register(rule.lookup("exponent offset", self.offsets * 2**late))
        if rule.range.constant or context.unrolls(count, _MOST_UNROLLED_INPUTS):
            terms = [(code, factor(code, rule * count + k)) for k, code in enumerate(self.codes)]
            return sum_of_products(context, total.wire, terms, self.bits - late) >> late

        def add(k: Wire) -> None:
            code = self.choose(k)
            total.wire += code * factor(code, rule * count + k) >> self.bits - late

        context.repeat(count, add, [total], name="k")
        return total.wire >> late


def weigh_gaussians(
    antecedents: Antecedents, sources: Sequence[Source], weighted: WeightedValues
) -> None:
    context, grades = antecedents.context, antecedents.grades
    assert isinstance(grades, Logarithmic)
    if not weighted.averages or any(joiner(value.output) != SUM for value in weighted.values):
        raise Unfit("the output is no plain weighted average")
    if len(antecedents.rules) > _MOST_RULES:
        raise Unfit("there are too many exponents to keep")
    order, slopes, offsets = _polynomials(antecedents, sources)
    parabolas = _Parabolas(antecedents, slopes * grades.per_level, offsets * grades.per_level)
    limits = parabolas.limits
    context.builder.note("The exponent of each rule's strength")
    levels = context.builder.array("exponent", [0] * len(order), limits)
    top = context.register(0)

    def exponent(rule: Wire) -> None:
        level = parabolas.at(rule).clamp(*limits).named("exponent")
        levels[rule] = level
        top.wire = top.wire.maximum(level).named("top")

    context.repeat(len(order), exponent, [top], unroll=parabolas.unrolled, name="rule")
    weighted.relative_to(top.wire)
    context.builder.note("Weigh the rules that are not negligible beside the strongest")
    context.repeat(
        len(order),
        lambda rule: weighted.add(levels[rule], rule.lookup("conclusion", order)),
        weighted.registers,
        unroll=context.unrolls(len(order) * weighted.products, _MOST_UNROLLED_PRODUCTS),
        name="rule",
    )
