"""The aggregated set of a Mamdani output, and its integration where no closed form applies."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fuzzgen.model.catalog import MAX, MIN
from fuzzgen.model.lobes import is_point, lobes, support
from fuzzgen.model.logarithms import Floats
from fuzzgen.model.shapes import Shape
from fuzzgen.model.variables import Output

Rows = NDArray[np.intp]

_DEEPEST_SPLIT = 30
# Rows times spans times shapes, which bounds the memory.
_CELLS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Panels:
    """Pieces of the sets of many rows, sorted by row and place. A set is a parabola on each."""

    row: Rows
    left: Floats
    width: Floats
    heights: Floats
    """Three rows: at the left end, the middle and the right end."""

    @property
    def areas(self) -> Floats:
        mean: Floats = np.array([1.0, 4.0, 1.0]) @ self.heights / 6
        return self.width * mean

    @property
    def moments(self) -> Floats:
        lean: Floats = self.width**2 * (2 * self.heights[1] + self.heights[2]) / 6
        return self.areas * self.left + lean


def spans(output: Output, shapes: tuple[Shape, ...]) -> list[tuple[float, float]]:
    """The range cut at every knot and peak, so that all shapes are smooth on each part."""
    distinct = dict.fromkeys(shapes)
    places = [place for shape in distinct for place in shape.knots]
    places += [lobe.peak for shape in distinct for lobe in lobes(shape, output.low, output.high)]
    cuts = np.unique(np.clip([output.low, output.high, *places], output.low, output.high))
    return [(float(a), float(b)) for a, b in pairwise(cuts) if b - a > 1e-12 * output.span]


def with_area(output: Output, shapes: tuple[Shape, ...]) -> list[int]:
    """The shapes that have a say in the area of a set. A sample may hit one that has no width."""
    ends = output.low, output.high
    return [
        k
        for k, shape in enumerate(shapes)
        if support(shape, *ends) and (output.samples is not None or not is_point(shape, *ends))
    ]


@dataclass(frozen=True)
class Aggregate:
    """The implied sets of an output for many rows of inputs."""

    output: Output
    shapes: tuple[Shape, ...]
    levels: Floats
    """The logarithm of each shape's height: [shape, row]."""

    def only(self, keep: list[int]) -> "Aggregate":
        return Aggregate(self.output, tuple(self.shapes[k] for k in keep), self.levels[keep])

    @property
    def scale(self) -> Floats:
        """Each row's highest level; heights are divided by it so that none underflows."""
        top = self.levels.max(axis=0, initial=-np.inf)
        return np.where(top > -np.inf, top, 0.0)

    def imply(self, level: Floats, log_grade: Floats) -> Floats:
        return np.minimum(level, log_grade) if self.output.implication == MIN else level + log_grade

    def log_grade(self, rows: Rows, places: Floats, which: Rows | None = None) -> Floats:
        """The set of each given row at the matching places, along their last axis.

        `which` picks those from fewer places.
        """
        join, grades = self.output.joins_sets_by, dict[Shape, Floats]()
        total = np.full((*places.shape[:-1], len(rows)), -np.inf)
        for shape, levels in zip(self.shapes, self.levels, strict=True):
            level = levels[rows]
            if not len(live := np.flatnonzero(level > -np.inf)):
                continue
            if (grade := grades.get(shape)) is None:
                grade = shape.log_grade(places)
                grade = grades[shape] = grade if which is None else grade.take(which, axis=-1)
            if join == MAX:
                np.maximum(total, self.imply(level, grade), out=total)
            else:
                implied = self.imply(level[live], grade.take(live, axis=-1))
                total[..., live] = join.log_apply(total.take(live, axis=-1), implied)
        return total

    def sampled(self, count: int) -> tuple[Floats, Floats]:
        """Evenly spaced places, and the scaled set at each: [row, place]."""
        places = np.linspace(self.output.low, self.output.high, count)
        rows = np.arange(self.levels.shape[1])
        levels = self.log_grade(rows, places[:, None], 0 * rows)
        return places, np.exp(levels - self.scale).T

    def panels(
        self, tolerance: float, faintest: Floats | None = None, *, above: Floats | None = None
    ) -> Panels:
        """Halve each span until the scaled set is smooth on every piece. Places run from 0 to 1.

        With `faintest`, each row's set keeps its relative precision down to that height. With
        `above`, the pieces that stay below that height are left out.
        """
        output, count, parts = self.output, self.levels.shape[1], []
        faintest = np.ones(count) if faintest is None else faintest
        supports = [support(shape, output.low, output.high) for shape in self.shapes]
        alike: dict[tuple[int, ...], list[tuple[float, float]]] = {}
        for start, end in spans(output, self.shapes):
            over = (k for k, s in enumerate(supports) if s and s[0] < end and start < s[1])
            alike.setdefault(tuple(over), []).append((start, end))
        for shapes, ends in alike.items():
            sets, step = self.only(list(shapes)), _CELLS_AT_ONCE // (count * len(shapes) + 1) + 1
            for first in range(0, len(ends), step):
                some = np.array(ends[first : first + step])
                parts += sets._split(some, self.scale, tolerance, faintest, above)
        row, left, width, *heights = np.concatenate([np.empty((6, 0)), *parts], axis=1)
        left, width = (left - output.low) / output.span, width / output.span
        # Two sorts, as that of short integers takes linear time.
        order = np.argsort(left)
        order = order[np.argsort(row.astype(np.min_scalar_type(count))[order], kind="stable")]
        return Panels(
            row[order].astype(np.intp), left[order], width[order], np.array(heights)[:, order]
        )

    def _split(
        self, ends: Floats, scale: Floats, tolerance: float, faintest: Floats, above: Floats | None
    ) -> list[Floats]:
        """`ends` has a row for each span. Pieces are numbered through all of them."""
        starts, widths = ends[:, 0], ends[:, 1] - ends[:, 0]
        # Ends are read just inside, so that a vertical edge shows its own side.
        inset = np.maximum(1e-13 * widths, 2 * np.spacing(np.abs(ends).max(axis=1)))
        first, last = starts + inset, ends[:, 1] - inset

        def height(rows: Rows, pieces: Rows, depth: int, shares: list[float]) -> Floats:
            """[share of the way through, piece]. Places that rows have in common are read once."""
            count = len(ends) << depth
            read, which = (np.arange(count), pieces) if count < len(rows) else (pieces, None)
            span, piece = read >> depth, read & (1 << depth) - 1
            along = (piece + np.array(shares)[:, None]) / (1 << depth)
            places = np.clip(starts[span] + widths[span] * along, first[span], last[span])
            return np.exp(self.log_grade(rows, places, which) - scale[rows])

        live = np.flatnonzero((self.levels > -np.inf).any(axis=0))
        rows, pieces = np.repeat(live, len(ends)), np.tile(np.arange(len(ends)), len(live))
        f0, f2, f4 = height(rows, pieces, 0, [0, 0.5, 1])
        straight = all(shape.straight for shape in self.shapes)
        done = []
        for depth in range(_DEEPEST_SPLIT + 1):
            if not len(rows):
                break
            width = widths[pieces >> depth] / (2 << depth)
            f1, f3 = height(rows, pieces, depth, [0.25, 0.75])
            bend = np.abs(f0 - 4 * f1 + 6 * f2 - 4 * f3 + f4) + np.abs(f0 - 2 * f1 + 2 * f3 - f4)
            size = np.clip(np.maximum(f1, f3), faintest[rows], 1.0)
            smooth = bend * width <= tolerance * self.output.span * size
            smooth &= straight or depth > 0
            smooth |= depth == _DEEPEST_SPLIT
            rough = ~smooth
            heights = np.array([f0, f1, f2, f3, f4])
            if above is not None and depth > 0:
                # Between its samples, a set rises by no more than they differ.
                counts = heights.max(axis=0) + np.ptp(heights, axis=0) >= above[rows]
                smooth, rough = smooth & counts, rough & counts
            settled, kept, width = heights[:, smooth], pieces[smooth], width[smooth]
            left = starts[kept >> depth] + 2 * width * (kept & (1 << depth) - 1)
            done.append(np.vstack([rows[smooth], left, width, settled[:3]]))
            done.append(np.vstack([rows[smooth], left + width, width, settled[2:]]))
            f0, f2, f4 = np.hstack([heights[:3, rough], heights[2:, rough]])
            rows, pieces = np.tile(rows[rough], 2), 2 * pieces[rough]
            pieces = np.append(pieces, pieces + 1)
        return done
