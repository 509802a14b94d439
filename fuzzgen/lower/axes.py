"""Where an input's terms live on its codes, and which few of them can be live at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fuzzgen.lower.reals import Real
from fuzzgen.model import Input, Shape
from fuzzgen.model.lobes import scan_points
from fuzzgen.model.logarithms import Floats
from fuzzgen.program import Integers, Range


@dataclass(frozen=True)
class Axis:
    """An input and the integer that stands for it."""

    variable: Input
    real: Real

    @property
    def domain(self) -> Range:
        return self.real.wire.range

    def places(self, codes: Integers) -> Floats:
        return np.clip(self.real.decode(codes), self.variable.low, self.variable.high)

    def codes_near(self, places: Floats) -> Integers:
        """Each place's nearest code, and two more on each side."""
        nearest = np.rint(np.clip(self.real.scale.units(places), *self.domain)).astype(np.int64)
        around = np.append(nearest[:, None] + np.arange(-2, 3), self.domain)
        return np.unique(np.clip(around, *self.domain))

    def breaks(self, shapes: Sequence[Shape]) -> Integers:
        """The first code at or past each knot, and the first past it."""
        knots = np.array(
            [self.variable.low, self.variable.high, *(k for s in shapes for k in s.knots)]
        )
        codes = self.codes_near(knots)
        places = self.real.decode(codes)
        found = np.append(np.searchsorted(places, knots), np.searchsorted(places, knots, "right"))
        return np.unique(np.append(codes[found[found < len(codes)]], self.domain.low))

    def support(self, shape: Shape, cutoff: float) -> Range | None:
        """The first and last codes at which the logarithm of the grade passes `cutoff`."""
        codes = self.codes_near(scan_points(shape, self.variable.low, self.variable.high))
        live = np.flatnonzero(shape.log_grade(self.places(codes)) > cutoff)
        if not len(live):
            return None
        first, last = codes[max(live[0] - 1, 0)], codes[min(live[-1] + 1, len(codes) - 1)]
        return Range(
            self._rim(shape, cutoff, codes[live[0]], first),
            self._rim(shape, cutoff, codes[live[-1]], last),
        )

    def _rim(self, shape: Shape, cutoff: float, inside: int, outside: int) -> int:
        while abs(inside - outside) > 1:
            middle = (inside + outside) // 2
            if shape.log_grade(self.places(np.array(middle))) > cutoff:
                inside = middle
            else:
                outside = middle
        return int(inside)


@dataclass(frozen=True, eq=False)
class Window:
    """Shapes from left to right, of which only `size` neighbours are live at any code."""

    axis: Axis
    shapes: tuple[Shape, ...]
    supports: tuple[Range, ...]

    @staticmethod
    def over(axis: Axis, shapes: Sequence[Shape], cutoff: float = -np.inf) -> "Window":
        """Leaves out the shapes that are live at no code."""
        found = [(axis.support(shape, cutoff), shape) for shape in dict.fromkeys(shapes)]
        live = sorted(((ends, s) for ends, s in found if ends), key=lambda pair: sum(pair[0]))
        return Window(axis, tuple(s for _, s in live), tuple(ends for ends, _ in live))

    @cached_property
    def rims(self) -> Integers:
        """The codes at which the set of live shapes changes."""
        ends = [end for low, high in self.supports for end in (low, high + 1)]
        return np.unique(np.clip([self.axis.domain.low, *ends], *self.axis.domain))

    @cached_property
    def _live(self) -> np.ndarray:
        lows, highs = np.array(self.supports).reshape(-1, 2).T
        return np.asarray((lows <= self.rims[:, None]) & (self.rims[:, None] <= highs))

    @cached_property
    def size(self) -> int:
        spreads = (np.ptp(np.flatnonzero(row)) + 1 for row in self._live if row.any())
        return int(max(spreads, default=0))

    @cached_property
    def _firsts(self) -> Integers:
        firsts: list[int] = []
        last = len(self.shapes) - self.size
        for row in self._live:
            live, first = np.flatnonzero(row), firsts[-1] if firsts else 0
            # Move as seldom as possible.
            firsts.append(np.clip(first, live[-1] - self.size + 1, live[0]) if len(live) else first)
        return np.clip(np.array(firsts, dtype=np.int64), 0, last)

    def first(self, codes: Integers) -> Integers:
        """The position in `shapes` at which the window starts."""
        return self._firsts[np.searchsorted(self.rims, codes, side="right") - 1]

    def levels(self, codes: Integers, stand_ins: Sequence[Shape] = ()) -> Floats:
        """The logarithms of the grades in the window, or of one stand-in for each: [slot, code]."""
        places = self.axis.places(codes)
        firsts, shapes = self.first(codes), stand_ins or self.shapes
        start, stop = firsts.min(), firsts.max() + self.size
        needed = np.array([shape.log_grade(places) for shape in shapes[start:stop]])
        return np.take_along_axis(needed, firsts - start + np.arange(self.size)[:, None], axis=0)

    @cached_property
    def breaks(self) -> Integers:
        return np.union1d(self.rims, self.axis.breaks(self.shapes))
