"""The general path for Mamdani outputs: visit the aggregated set at many places."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import accumulate, pairwise

import numpy as np

from fuzzgen.lower.context import Register
from fuzzgen.lower.grades import Grades
from fuzzgen.lower.mean import Crisp, Mean
from fuzzgen.lower.norms import conjoin, disjoin
from fuzzgen.lower.reals import Real, Scale
from fuzzgen.lower.sinks import Heights
from fuzzgen.model import MAX, SUM, Defuzzifier, Output, Shape
from fuzzgen.model.aggregate import spans, with_area
from fuzzgen.model.lobes import is_point, lobes
from fuzzgen.model.logarithms import Floats
from fuzzgen.program import Port, Range, Wire

_MOST_UNROLLED_SOURCES = 4
_MOST_RUNS = 24
_MOST_WIDTH_BITS = 16


@dataclass(frozen=True)
class Run:
    """Neighbouring nodes. Each stands for the stretch from `left` that has its `width`."""

    places: Floats
    left: Floats
    width: Floats
    first: int = 0
    """How many nodes come before it."""


def _even_runs(output: Output, shapes: tuple[Shape, ...], count: int) -> list[Run]:
    places = np.linspace(output.low, output.high, count)
    cuts = [0, *np.searchsorted(places, [end for _, end in spans(output, shapes)][:-1]), count]
    parts = (places[start:end] for start, end in pairwise(cuts) if end > start)
    return [Run(part, part, np.full(len(part), output.span / count)) for part in parts]


def _gauss_runs(output: Output, shapes: tuple[Shape, ...], count: int, *, lumps: bool) -> list[Run]:
    """Gauss-Legendre nodes crowd toward a span's ends, where a weakly clipped set bends."""
    roots, weights = np.polynomial.legendre.leggauss(count)
    runs = []
    for start, end in spans(output, shapes):
        half = (end - start) / 2
        places = start + half * (roots + 1)
        inside = np.append(places, start + half * np.array([1e-6, 2 - 1e-6]))
        if lumps and all(np.ptp(shape(inside)) == 0 and shape.straight for shape in set(shapes)):
            runs.append(Run(np.array([start + half]), np.array([start]), np.array([2 * half])))
        else:
            runs.append(Run(places, start + half * (weights.cumsum() - weights), half * weights))
    return runs


def _peak_runs(output: Output, shapes: tuple[Shape, ...], count: int) -> list[Run]:
    """Even steps, and every knot and peak as a node of no width."""
    runs = []
    for start, end in spans(output, shapes):
        steps = int(np.ceil(count * 16 * (end - start) / output.span))
        edges = np.linspace(start, end, steps + 1)
        places = np.concatenate([[start], (edges[1:] + edges[:-1]) / 2, [end]])
        runs.append(Run(places, places, np.concatenate([[0], np.diff(edges), [0]])))
    return runs


class Sweep:
    def __init__(
        self,
        grades: Grades,
        output: Output,
        shapes: tuple[Shape, ...],
        port: Port,
        heights: Heights,
        within: tuple[Shape, ...] = (),
    ) -> None:
        """`within` holds the uncertain sets of which the shapes are cuts; they place the nodes."""
        self.grades, self.output, self.shapes, self.heights = grades, output, shapes, heights
        context = self.context = grades.context
        plan = context.plan
        self.scale = Scale.spanning(output.low, output.high, plan.value_bits, port)
        self.limits = Range.unsigned(plan.value_bits)
        if output.samples is not None:
            runs = _even_runs(output, within or shapes, output.samples)
        elif output.defuzzifier.seeks_maxima:
            runs = _peak_runs(output, shapes, plan.nodes)
        else:
            runs = _gauss_runs(output, within or shapes, plan.nodes, lumps=not within)
        if plan.small or len(runs) > _MOST_RUNS:
            places, left, width = np.hstack([(run.places, run.left, run.width) for run in runs])
            runs = [Run(places, left, width)]
        firsts = accumulate((len(run.places) for run in runs), initial=0)
        self.runs = [replace(run, first=first) for run, first in zip(runs, firsts, strict=False)]
        self.per_width = Range.unsigned(plan.weight_bits).high / max(r.width.max() for r in runs)
        self.adds = output.joins_sets_by != MAX
        self.limit = heights.limit
        if output.joins_sets_by == SUM:
            self.limit = grades.times(sum(len(source.rules) for source in heights.sources))
        top = heights.top(with_area(output, within or shapes))
        if top is not None and self.adds:
            # The set may pass its highest source, but not the sum of all.
            ceiling = grades.multiple(top, len(shapes))
            top = ceiling if output.joins_sets_by == SUM else self._ceiling(top, ceiling)
        self.weigh = grades.weigher(top)
        context.builder.note(
            f"The set of {output.name} at {sum(len(r.places) for r in runs)} places"
        )

    def _ceiling(self, top: Wire, summed: Wire) -> Wire:
        """Most ORs stay below the sum; one that does not is bounded by 1 alone."""
        faint = np.array([1e-9])
        if self.output.joins_sets_by(faint, faint)[0] <= 2.001e-9:
            return summed.minimum(self.grades.one)
        return self.context.wire(self.grades.one)

    def _codes(self, places: Floats) -> Floats:
        return np.clip(np.rint(self.scale.units(places)), *self.limits)

    def visit(self, act: Callable[[Run, Wire, Wire], None], registers: Sequence[Register]) -> None:
        """Call `act(run, node, grade)` from left to right, except where the set must be 0."""
        context, output = self.context, self.output
        spiky = output.samples is not None or output.defuzzifier.seeks_maxima

        def node(run: Run, grade_at: Callable[[Wire], Wire], at: Wire) -> None:
            act(run, at, grade_at(at))

        for run in self.runs:
            tables = {
                shape: [self.grades.constant(level) for level in shape.log_grade(run.places)]
                for shape in dict.fromkeys(self.shapes)
                if spiky or not is_point(shape, output.low, output.high)
            }
            over = [k for k, shape in enumerate(self.shapes) if any(tables.get(shape, ()))]
            if not over:
                continue
            heights = [self.heights[k] for k in over] if self._writes_out(over) else []
            live = reduce(Wire.maximum, heights) > 0 if heights else context.wire(1)
            grade_at = partial(self._grade, over, heights, tables)
            body = partial(node, run, grade_at)
            walk = partial(context.repeat, len(run.places), body, registers, name="node")
            context.skipping(live, walk, registers)

    def _writes_out(self, over: Sequence[int]) -> bool:
        return self.context.unrolls(len(over), _MOST_UNROLLED_SOURCES)

    def _grade(
        self,
        over: Sequence[int],
        heights: Sequence[Wire],
        tables: dict[Shape, list[int]],
        node: Wire,
    ) -> Wire:
        grades, context, output = self.grades, self.context, self.output
        total = context.register(0)

        def join(height: Wire, grade: Wire) -> None:
            implied = conjoin(grades, output.implication, height, grade)
            so_far = total.wire.clamp(0, self.limit)
            total.wire = disjoin(grades, output.joins_sets_by, so_far, implied).clamp(0, self.limit)

        if heights:
            for k, height in zip(over, heights, strict=True):
                label = f"{output.name} {self.heights.sources[k].name}"
                join(height, node.lookup(label, tables[self.shapes[k]]))
            return total.wire
        distinct = list(dict.fromkeys(self.shapes[k] for k in over))
        count = len(tables[distinct[0]])

        def source(row: Wire) -> None:
            height = self.heights[row.lookup("source", over)]

            def live() -> None:
                start = row.lookup("shape", [count * distinct.index(self.shapes[k]) for k in over])
                flat = [grade for shape in distinct for grade in tables[shape]]
                join(height, (start + node).lookup(f"{output.name} grades", flat))

            context.skipping(height > 0, live, [total])

        context.repeat(len(over), source, [total], name="source")
        return total.wire.clamp(0, self.limit)

    def _area(self, run: Run, node: Wire, grade: Wire) -> Wire:
        width = node.lookup("width", np.rint(run.width * self.per_width))
        bits = self.context.plan.weight_bits
        counts, weight = self.weigh(grade)
        area = self.context.register(0)

        def live() -> None:
            area.wire = (weight() * width).rounded(-bits).named("area")

        self.context.skipping(counts, live, [area])
        return area.wire

    def centroid(self) -> Crisp:
        mean = Mean(self.context, [self.scale], sum(len(run.places) for run in self.runs))

        def add(run: Run, node: Wire, grade: Wire) -> None:
            mean.add(self._area(run, node, grade), [node.lookup("place", self._codes(run.places))])

        self.visit(add, mean.registers)
        return mean.averages()[0]

    def bisector(self) -> Crisp:
        """The first pass adds up the area, and the second stops at half of it."""
        context = self.context
        half, running = context.register(0), context.register(0)
        start, stretch, missing, size = found = [context.register(0) for _ in range(4)]
        spread = 0 if self.output.samples is not None else 1 / self.scale.step

        def add(run: Run, node: Wire, grade: Wire) -> None:
            area = self._area(run, node, grade)

            def remember() -> None:
                start.wire = node.lookup("start", self._codes(run.left))
                stretch.wire = node.lookup("stretch", np.rint(run.width * spread))
                missing.wire, size.wire = half.wire - running.wire, area

            context.when(running.wire < half.wire, remember, found)
            running.wire += area

        def sweep(_: Wire) -> None:
            running.wire = context.wire(0)
            self.visit(add, [running, *found])
            half.wire = running.wire + 1 >> 1

        context.repeat(2, sweep, [half, *found], name="pass")
        bits = context.plan.aligned(min(context.plan.quotient_bits, 16))
        share = missing.wire.clamp(0, size.wire.range.high).fraction_of(size.wire, bits)
        place = (start.wire + (stretch.wire * share >> bits)).clamp(*self.limits)
        return Crisp(Real(place, self.scale), half.wire > 0)

    def maxima(self) -> Crisp:
        """The first pass finds the height of the set, and the second where it gets there."""
        context = self.context
        # A lone peak has a width of 1, so its moment can spare no bits.
        mean = Mean(context, [self.scale], 1, whole=True)
        per_width = self.per_width / 2 ** max(context.plan.weight_bits - _MOST_WIDTH_BITS, 0)
        top, bar = context.register(0), context.register(self.limit + 1)
        smallest, largest = context.register(self.limits.high), context.register(0)
        found = [smallest, largest, *mean.registers]

        def look(run: Run, node: Wire, grade: Wire) -> None:
            def note() -> None:
                place = node.lookup("place", self._codes(run.places))
                smallest.wire, largest.wire = smallest.wire.minimum(place), place
                width = np.maximum(np.rint(run.width * per_width), 1)
                mean.add(node.lookup("width", width), [place])

            top.wire = top.wire.maximum(grade)
            context.when(1 - (grade < bar.wire), note, found)

        def sweep(_: Wire) -> None:
            self.visit(look, [top, *found])
            # Rounding leaves a sum of slopes that should be flat a little uneven.
            bar.wire = (top.wire - (len(self.shapes) + 1 if self.adds else 0)).maximum(1)

        context.repeat(2, sweep, [top, bar, *found], name="pass")
        if self.output.defuzzifier is Defuzzifier.MEAN_OF_MAXIMA:
            return Crisp(mean.averages()[0].real, top.wire > 0)
        end = smallest if self.output.defuzzifier is Defuzzifier.SMALLEST_OF_MAXIMA else largest
        return Crisp(Real(end.wire, self.scale), top.wire > 0)


def unless_idle(grades: Grades, crisp: Crisp, top: Wire | None) -> Crisp:
    """Logarithms give weights relative to the top even where that is 0, and nothing fires."""
    if top is None or not grades.context.plan.logarithmic:
        return crisp
    return Crisp(crisp.real, crisp.fired.minimum(top > 0))


def mean_position(
    grades: Grades, output: Output, shapes: tuple[Shape, ...], port: Port, heights: Heights
) -> Crisp | None:
    """The weighted mean of the terms that have no width, if there are any."""
    context = grades.context
    spikes = [
        (k, lobes(shape, output.low, output.high)[0])
        for k, shape in enumerate(shapes)
        if is_point(shape, output.low, output.high)
    ]
    if not spikes:
        return None
    scale = Scale.spanning(output.low, output.high, context.plan.value_bits, port)
    places = np.rint(scale.units(np.array([lobe.peak for _, lobe in spikes])))
    places = np.clip(places, *Range.unsigned(context.plan.value_bits))
    top = heights.top([k for k, _ in spikes])
    weigh, mean = grades.weigher(top), Mean(context, [scale], len(spikes))

    def add(row: Wire) -> None:
        peak = row.lookup("peak", [grades.constant(lobe.level) for _, lobe in spikes])
        height = heights[row.lookup("spike", [k for k, _ in spikes])]
        counts, weight = weigh(conjoin(grades, output.implication, height, peak))
        context.skipping(
            counts, lambda: mean.add(weight(), [row.lookup("place", places)]), mean.registers
        )

    context.repeat(len(spikes), add, mean.registers, unroll=context.unrolls(len(spikes), 8))
    return unless_idle(grades, mean.averages()[0], top)
