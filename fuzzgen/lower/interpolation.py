"""A full grid of Sugeno rules under the product: a blend along each input, with no division.

The weights factor by input, and so does their sum. Each input's grades can therefore be
normalised on their own, ahead of time.
"""

from collections.abc import Callable, Sequence
from functools import partial
from math import prod

import numpy as np

from fuzzgen.lower.antecedents import Antecedents
from fuzzgen.lower.axes import Window
from fuzzgen.lower.fuzzify import Slots, slots
from fuzzgen.lower.grades import Linear
from fuzzgen.lower.grids import MOST_AXES, full_axes, grid_terms, rule_table
from fuzzgen.lower.mean import Crisp
from fuzzgen.lower.plan import Tune, Unfit
from fuzzgen.lower.reals import Real, Scale
from fuzzgen.lower.sinks import Strongest, clauses
from fuzzgen.lower.sugeno import Values
from fuzzgen.model import PRODUCT, SUM, Shape
from fuzzgen.model.logarithms import Floats, quietly
from fuzzgen.model.sources import Source, joiner
from fuzzgen.program import Integers, Wire

_MOST_UNROLLED_PRODUCTS = 100


def _shares(window: Window, codes: Integers) -> Floats:
    """For each slot after the first, the logarithm of its share of the grades up to it."""
    levels = window.levels(codes)
    with quietly():
        shares = levels - np.logaddexp.accumulate(levels, axis=0)
    return np.where(levels > -np.inf, shares, -np.inf)[1:]


def _axis(antecedents: Antecedents, name: str, shapes: Sequence[Shape]) -> Slots:
    window = Window.over(antecedents.axis(name), shapes)
    edges = np.clip(np.append(window.breaks - 1, window.breaks), *window.axis.domain)
    if not window.size or (window.levels(edges).max(axis=0) == -np.inf).any():
        raise Unfit(f"the terms of {name} leave a gap")
    grades = antecedents.grades
    assert isinstance(grades, Linear)
    antecedents.context.builder.note(f"Where {name} lies between its terms")
    names = [f"{name} share"] * (window.size - 1)
    return slots(grades, window, partial(_shares, window), names)


def interpolate(
    antecedents: Antecedents, sources: Sequence[Source], values: Sequence[Values]
) -> list[Crisp]:
    context, output = antecedents.context, values[0].output
    group = clauses(antecedents.system, [Strongest(antecedents.grades, sources)])
    forms = {tuple(term.variable for term in grid_terms(antecedents, clause)) for clause in group}
    names = next(iter(forms))
    alike = len(forms) == 1 and len({antecedents.weight(c.rule).value for c in group}) == 1
    multiply = len(names) == 1 or all(clause.block.conjunction == PRODUCT for clause in group)
    averages = output.defuzzifier.averages and joiner(output) == SUM
    if not (names and alike and multiply and averages) or any(clause.hedges for clause in group):
        raise Unfit("the rules are no grid under the product")
    shapes = full_axes(antecedents, group)
    if not shapes or prod(map(len, shapes)) < len(group) or len(shapes) > MOST_AXES:
        raise Unfit("the grid of rules is not full")
    axes = [_axis(antecedents, *pair) for pair in zip(names, shapes, strict=True)]
    table = rule_table(antecedents, group, [axis.window.shapes for axis in axes])
    order = [clause.targets[0] or 0 for clause in table if clause]
    strides = [prod(len(a.window.shapes) for a in axes[depth + 1 :]) for depth in range(len(axes))]
    base = context.wire(sum(a.first * stride for a, stride in zip(axes, strides, strict=True)))
    bits = context.plan.grade_bits
    choosers = [context.indexed("share", axis.grades or [0]) for axis in axes]

    def blend(depth: int, cell: Wire, value: Values, read: Callable[[Wire], Wire]) -> Wire:
        if depth == len(axes):
            return read(cell)
        size = axes[depth].window.size
        work = prod(axis.window.size for axis in axes[depth:]) * (value.products + 1)
        result = context.register(0)

        def step(slot: Wire) -> None:
            corner = blend(depth + 1, cell + slot * strides[depth], value, read)
            before, result.wire = result.wire.clamp(*value.limits), corner

            def move() -> None:
                result.wire = choosers[depth]((slot - 1).maximum(0)).blend(before, corner, bits)

            context.when(slot > 0, move, [result])

        unroll = work <= (4 if context.plan.small else _MOST_UNROLLED_PRODUCTS)
        context.repeat(size, step, [result], unroll=unroll, name="slot")
        return result.wire.clamp(*value.limits)

    found = []
    for value in values:
        context.builder.note(f"Blend the conclusions of the nearest rules for {value.output.name}")
        wire = blend(0, base.named("rule"), value, partial(value.at, order=order))
        # Each blend rounds down. In a single byte, that adds up to an error worth undoing.
        lost = len(axes) / 2 * (context.plan.tune is Tune.AVR and context.plan.value_bits <= 8)
        scale = Scale(value.scale.offset + lost * value.scale.step, value.scale.step)
        found.append(Crisp(Real(wire, scale), context.wire(1)))
    return found
