"""The exact centroid as a weighted mean of pieces, each a function of one height.

For a clipped trapezoid the mean width is linear in the height, and the fit finds that closed form.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from operator import add

import numpy as np

from fuzzgen.lower.fitting import Curves, Fit
from fuzzgen.lower.grades import Grades, Weigher
from fuzzgen.lower.mean import Crisp, Mean
from fuzzgen.lower.piecewise import position
from fuzzgen.lower.plan import Tune
from fuzzgen.lower.ranks import Ranks
from fuzzgen.lower.reals import Scale
from fuzzgen.lower.sinks import Heights
from fuzzgen.lower.stairs import Stairs, stairs
from fuzzgen.model import MAX, MIN, Output, Shape
from fuzzgen.model.logarithms import Floats, quietly
from fuzzgen.model.regions import Profile, regions, whole
from fuzzgen.program import Integers, Port, Range, Wire

_MOST_UNROLLED_PIECES = 32


@dataclass(frozen=True)
class Piece:
    """A figure that is filled up to the highest, or for an overlap the lowest, of some heights."""

    sources: tuple[int, ...]
    profile: Profile
    overlap: bool = False
    """It is counted twice in other pieces, so it is subtracted."""


def pieces(output: Output, shapes: tuple[Shape, ...]) -> list[Piece]:
    """Overlaps come first."""
    if output.joins_sets_by != MAX:
        wholes = (whole(shape, output.low, output.high) for shape in shapes)
        return [Piece((k,), profile) for k, profile in enumerate(wholes) if profile]
    found = regions(shapes, output.low, output.high)
    if any(len(over) > 2 for over in found):
        return [Piece(tuple(sorted(over)), profile) for over, profile in found.items()]
    # Whole terms less their overlaps are smoother than the regions, and so cheaper.
    terms = sorted({k for over in found for k in over})
    singles = [
        Piece((k,), reduce(add, (p for over, p in found.items() if k in over))) for k in terms
    ]
    pairs = [pair for pair in combinations(terms, 2) if frozenset(pair) in found]
    return [Piece(pair, found[frozenset(pair)], overlap=True) for pair in pairs] + singles


class Centroid:
    def __init__(
        self, grades: Grades, output: Output, shapes: tuple[Shape, ...], port: Port
    ) -> None:
        self.grades, self.output, self.shapes = grades, output, shapes
        context = self.context = grades.context
        self.pieces = pieces(output, shapes)
        self.clips = output.implication == MIN
        self.scale = Scale.spanning(output.low, output.high, context.plan.value_bits, port)
        feet = [self._mean(piece.profile, np.array([-np.inf]))[0, 0] for piece in self.pieces]
        self.bounded = output.joins_sets_by == MAX
        # No area passes the width of all supports together, which so can take up the whole word.
        signed = [-foot if p.overlap else foot for p, foot in zip(self.pieces, feet, strict=True)]
        widest = sum(signed) if self.bounded else max(feet, default=0)
        self.full = Range.unsigned(context.plan.weight_bits).high
        self.per_width = 0.99 * self.full / max(widest, 1e-12)
        self.caps = [self._cap(piece) for piece in self.pieces]
        self.places: Stairs | None = None
        if context.plan.tune is Tune.FPGA and not context.plan.logarithmic:
            places = [self._curves(piece, slice(1, 2)) for piece in self.pieces]
            self.places = stairs(places, self.caps, grades.range.bits)
        self.fits = [
            self._fit(piece, cap) for piece, cap in zip(self.pieces, self.caps, strict=True)
        ]
        self.mean = Mean(context, [self.scale], len(self.pieces) if not self.bounded else 1)
        self.weigh: Weigher = grades.weigher(None)

    def _mean(self, profile: Profile, levels: Floats) -> Floats:
        return profile(np.minimum(levels, 0.0) if self.clips else np.zeros_like(levels))

    def _cap(self, piece: Piece) -> int:
        """Above this height the piece is full."""
        return self.grades.constant(piece.profile.extent[1] if self.clips else 0.0)

    def _curves(self, piece: Piece, wanted: slice) -> Curves:
        """Some of a piece's mean width and its place, as functions of its height."""
        output, grades, plan = self.output, self.grades, self.context.plan
        owners = [whole(self.shapes[k], output.low, output.high) for k in piece.sources]
        resting = self._mean(piece.profile, np.array([(piece.profile.extent[1])]))

        def width_and_place(codes: Integers) -> tuple[Floats, Floats]:
            levels = grades.decode(np.maximum(codes, 1))
            width, moment = self._mean(piece.profile, levels)
            with quietly():
                middle = np.where(width > 1e-12, moment / width, resting[1] / resting[0])
            # An error counts by this piece's share of the set, which holds at least one whole term.
            least = np.min([self._mean(owner, levels)[0] for owner in owners if owner], axis=0)
            if plan.floor:
                least = least * np.maximum(plan.floor * np.exp(-levels), 1)
            place = self.scale.units(output.low + output.span * (np.clip(middle, -0.5, 0.5) + 0.5))
            say = np.maximum(width / least, 1e-3)
            allowed = [8 * least * self.per_width, output.span / self.scale.step / say]
            targets = np.array([width * self.per_width, place])
            return targets[wanted], plan.allowance * np.array(allowed)[wanted]

        return width_and_place

    def _fit(self, piece: Piece, cap: int) -> Fit:
        grades, curves = self.grades, self._curves(piece, slice(1 if self.places else 2))
        bends = np.rint(grades.encode(np.array(piece.profile.extent)))
        weak = np.rint(grades.encode(-(2.0 ** np.arange(-4, 12, 0.5))))
        return self.context.fit(
            curves, Range(0, cap), breaks=bends, checks=weak, bits=grades.range.bits
        )

    def add(
        self,
        height: Wire,
        piece: Wire,
        *,
        overlap: bool = False,
        then: Callable[[], None] | None = None,
    ) -> None:
        """Add a piece at a height. `then` is more work that is idle where the height is 0."""
        context, plan, name = self.context, self.context.plan, self.output.name
        if self.clips:
            height = height.minimum(piece.lookup(f"{name} cap", self.caps))
        counts, weight = self.weigh(height)

        def accumulate() -> None:
            code, limits = height.minimum(self.grades.one), Range.unsigned(plan.value_bits)
            at = position(context, self.fits, piece, code, name)
            width = at.value(f"{name} width", 0, Range(0, self.full))
            if self.places:
                place = self.places.value(f"{name} place", piece, code).clamp(*limits)
            else:
                place = at.value(f"{name} place", 1, limits)
            area = (weight() * width >> plan.weight_bits).named("area")
            self.mean.add(area, [place], negative=overlap)
            if then is not None:
                then()

        context.skipping(counts, accumulate, self.mean.registers)

    def add_heights(self, heights: Heights) -> None:
        context = self.context
        context.builder.note(f"Area and moment of {self.output.name}, piece by piece")
        plain = [k for k, piece in enumerate(self.pieces) if not piece.overlap]
        overlaps = [k for k, piece in enumerate(self.pieces) if piece.overlap]
        if not context.unrolls(len(self.pieces), _MOST_UNROLLED_PIECES):
            if context.plan.small and overlaps:
                # Other pieces then have one source, whose least height is its greatest.
                self._loop(heights, len(self.pieces), 0, Wire.minimum, turn=len(overlaps))
            else:
                self._loop(heights, len(overlaps), 0, Wire.minimum)
                self.mean.negate()
                self._loop(heights, len(plain), len(overlaps), Wire.maximum)
            return
        for number in plain:
            sources = self.pieces[number].sources
            height = reduce(Wire.maximum, (heights[k] for k in sources))

            def overlapping(first: int = sources[0], height: Wire = height) -> None:
                for pair in overlaps:
                    if self.pieces[pair].sources[0] == first:
                        lower = height.minimum(heights[self.pieces[pair].sources[1]])
                        self.add(lower, context.wire(pair), overlap=True)

            self.add(height, context.wire(number), then=overlapping)

    def add_ranks(self, ranks: Ranks) -> None:
        """As `add_heights`. Each piece must be one whole term, or an overlap of two."""
        heights, name = ranks.heights(), self.output.name
        self.weigh = self.grades.weigher(reduce(Wire.maximum, heights))
        numbers = {frozenset(piece.sources): k for k, piece in enumerate(self.pieces)}
        singles, pairs = (combinations(range(ranks.count), size) for size in (1, 2))
        for chosen in (*singles, *pairs):
            # A rank that only fills a short list has no height, so any piece will do there.
            live = ranks.filled[:, chosen].all(axis=1)
            column = np.array([numbers.get(frozenset(row), -1) for row in ranks.members[:, chosen]])
            if len(present := column[live & (column >= 0)]):
                height = reduce(Wire.minimum, (heights[rank] for rank in chosen))
                there = ranks.lookup(f"{name} has piece", ~live | (column >= 0))
                piece = ranks.lookup(f"{name} piece", column.clip(present.min(), present.max()))
                self.add(there.select(height, 0), piece, overlap=len(chosen) > 1)

    def _loop(
        self,
        heights: Heights,
        count: int,
        first: int,
        pick: Callable[[Wire, Wire], Wire],
        turn: int = 0,
    ) -> None:
        """Add neighbouring pieces. The first `turn` of them are then taken away instead."""
        members = [piece.sources for piece in self.pieces[first : first + count]]
        most = max(map(len, members), default=0)

        def visit(row: Wire) -> None:
            columns = (
                [sources[min(k, len(sources) - 1)] for sources in members] for k in range(most)
            )
            height = reduce(pick, (heights[row.lookup("covered by", column)] for column in columns))
            self.add(height, row + first)
            self.context.when(
                (row < turn).minimum(row > turn - 2), self.mean.negate, self.mean.registers
            )

        self.context.repeat(count, visit, self.mean.registers, name="piece")

    def finish(self, *, fires: bool) -> Crisp:
        """`fires` promises that some source has a firm height."""
        # A set that is thin, or has its centre at the very end, could still round to nothing.
        wholes = [whole(shape, self.output.low, self.output.high) for shape in self.shapes]
        sizes = [self._mean(profile, np.zeros(1))[:, 0] for profile in wholes if profile]
        solid = all(area * self.per_width > 512 and abs(lean) < 0.49 * area for area, lean in sizes)
        firm = fires and solid and len(sizes) == len(wholes)
        return self.mean.averages(self.full.bit_length() if self.bounded else None, firm=firm)[0]
