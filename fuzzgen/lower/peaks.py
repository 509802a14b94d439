"""Smallest, mean and largest of maxima, from the cuts of the highest lobes."""

import numpy as np

from fuzzgen.lower.fitting import Fit
from fuzzgen.lower.grades import Grades
from fuzzgen.lower.mean import Crisp, Mean
from fuzzgen.lower.norms import conjoin
from fuzzgen.lower.piecewise import position
from fuzzgen.lower.reals import Real, Scale
from fuzzgen.lower.sinks import Heights
from fuzzgen.model import MIN, Defuzzifier, Output, Shape
from fuzzgen.model.lobes import Lobe
from fuzzgen.model.logarithms import Floats
from fuzzgen.model.maxima import output_lobes
from fuzzgen.program import Integers, Port, Range, Wire

_MOST_UNROLLED_LOBES = 12


def _fit_cut(grades: Grades, output: Output, scale: Scale, lobe: Lobe) -> Fit:
    plan = grades.context.plan

    def ends(codes: Integers) -> tuple[Floats, float]:
        levels = np.minimum(grades.decode(np.maximum(codes, 1)), lobe.level)
        levels = levels if output.implication == MIN else np.array([lobe.level])
        cut = np.broadcast_to(lobe.cut(levels, plan.value_bits + 4), (2, len(codes)))
        return scale.units(cut), plan.allowance * output.span / scale.step

    knots = np.clip([lobe.start, lobe.end, *lobe.shape.knots], lobe.start, lobe.end)
    bends = np.ceil(grades.encode(lobe.shape.log_grade(knots)))
    return grades.context.fit(ends, grades.range, breaks=np.append(bends, bends + 1))


def maxima(
    grades: Grades, output: Output, shapes: tuple[Shape, ...], port: Port, heights: Heights
) -> Crisp:
    context, name = grades.context, output.name
    bits = context.plan.value_bits
    scale, limits = Scale.spanning(output.low, output.high, bits, port), Range.unsigned(bits)
    hills = output_lobes(output, shapes)
    count = len(hills)
    fits = [_fit_cut(grades, output, scale, lobe) for _, lobe in hills]
    unroll = context.unrolls(count, _MOST_UNROLLED_LOBES)
    context.builder.note(f"The maxima of {name}")

    def summit(lobe: Wire) -> Wire:
        peak = lobe.lookup(f"{name} peak", [grades.constant(hill.level) for _, hill in hills])
        height = heights[lobe.lookup(f"{name} of lobe", [k for k, _ in hills])]
        return conjoin(grades, output.implication, height, peak)

    top = context.register(0)

    def climb(lobe: Wire) -> None:
        top.wire = top.wire.maximum(summit(lobe)).named(f"{name} top")

    context.repeat(count, climb, [top], unroll=unroll, name="lobe")
    level, fired = top.wire.minimum(grades.one), top.wire > 0
    # From right to left, each cut is stretched to the leftmost end so far. Every cut holds its own
    # peak, so that changes no union, and it leaves the cuts in order.
    lefts = context.builder.array(f"{name} left", [0] * count, limits)
    rights = context.builder.array(f"{name} right", [0] * count, limits)
    smallest, largest = context.register(limits.high), context.register(0)

    def cut(step: Wire) -> None:
        lobe = count - 1 - step

        def tied() -> None:
            at = position(context, fits, lobe, level, name)
            left, right = at.value(f"{name} left", 0, limits), at.value(f"{name} right", 1, limits)
            smallest.wire, largest.wire = smallest.wire.minimum(left), largest.wire.maximum(right)
            lefts[lobe], rights[lobe] = smallest.wire.clamp(*limits), right

        context.when(1 - (summit(lobe) < top.wire), tied, [smallest, largest])

    context.repeat(count, cut, [smallest, largest], unroll=unroll, name="lobe")
    if output.defuzzifier is not Defuzzifier.MEAN_OF_MAXIMA:
        end = smallest if output.defuzzifier is Defuzzifier.SMALLEST_OF_MAXIMA else largest
        return Crisp(Real(end.wire, scale), fired)

    mean, reach = Mean(context, [scale], 2, whole=True), context.register(0)

    def measure(lobe: Wire) -> None:
        def tied() -> None:
            left = lefts[lobe].maximum(reach.wire).clamp(*limits)
            right = rights[lobe].maximum(left)
            # A lone peak has one step of width, so that it has a mean.
            mean.add((right - left).maximum(1), [left + right + 1 >> 1])
            reach.wire = reach.wire.maximum(right)

        context.when(1 - (summit(lobe) < top.wire), tied, [reach, *mean.registers])

    context.repeat(count, measure, [reach, *mean.registers], unroll=unroll, name="lobe")
    return Crisp(mean.averages()[0].real, fired)
