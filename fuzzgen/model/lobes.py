"""A shape taken apart into hills, each of which is one interval at any level."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fuzzgen.model.logarithms import Floats, quietly
from fuzzgen.model.shapes import Shape

_SCAN_POINTS = 2049
_HALVINGS = 56


def _edge(
    shape: Shape, inside: Floats | float, outside: Floats | float, levels: Floats, halvings: int
) -> Floats:
    """The place farthest from `inside`, toward `outside`, at which the shape reaches each level."""
    near, width = np.full(levels.shape, inside), outside - inside
    # Few levels are searched in wide steps, since each call then costs more than its numbers.
    bits = int(np.clip(10 - levels.size.bit_length(), 1, 7))
    steps = np.arange(1, 1 << bits).reshape(-1, *[1] * levels.ndim)
    for _ in range(0, halvings, bits):
        width = width / (1 << bits)
        near = near + width * (shape.log_grade(near + width * steps) >= levels).sum(axis=0)
    return np.where(shape.log_grade(np.array(outside)) >= levels, outside, near)


@dataclass(frozen=True)
class Lobe:
    """A stretch on which a shape rises to a peak and then falls. Levels are logarithms."""

    shape: Shape
    start: float
    peak: float
    end: float
    level: float

    def cut(self, levels: Floats, halvings: int = _HALVINGS) -> tuple[Floats, Floats]:
        """The ends of the interval that reaches each level; the peak, above the lobe."""
        left = _edge(self.shape, self.peak, self.start, levels, halvings)
        return left, _edge(self.shape, self.peak, self.end, levels, halvings)


def scan_points(shape: Shape, low: float, high: float) -> Floats:
    """Places close enough together to show every rise and fall."""
    knots = np.array([low, high, *shape.knots])
    places = [knots, np.nextafter(knots, -np.inf), np.nextafter(knots, np.inf)]
    if not shape.straight:
        places.append(np.linspace(low, high, _SCAN_POINTS))
    return np.unique(np.clip(np.concatenate(places), low, high))


def _slopes(levels: Floats) -> Floats:
    """The sign of each step, with rounding noise counted as flat."""
    with quietly():
        steps = np.nan_to_num(np.diff(levels), nan=0.0)
    scale = 1 + np.abs(np.nan_to_num(levels[1:], neginf=0.0))
    return np.where(np.abs(steps) > 1e-12 * scale, np.sign(steps), 0.0)


def _extreme(shape: Shape, places: Floats, index: int, sign: int) -> float:
    """Sharpen a peak (sign 1) or a valley (sign -1) that lies between scan points."""
    best = float(places[index])
    if shape.straight or best in shape.knots:
        return best
    left, right = places[max(index - 1, 0)], places[min(index + 1, len(places) - 1)]
    for _ in range(6):
        zoomed = np.append(best, np.linspace(left, right, 65))
        best = float(zoomed[np.argmax(sign * shape.log_grade(zoomed))])
        step = (right - left) / 64
        left, right = max(best - step, left), min(best + step, right)
    return best


@lru_cache(maxsize=4096)
def lobes(shape: Shape, low: float, high: float) -> tuple[Lobe, ...]:
    """The hills of a shape within a range, from left to right."""
    places = scan_points(shape, low, high)
    levels = shape.log_grade(places)
    slopes = _slopes(levels)
    sloped = np.flatnonzero(slopes)
    valleys = sloped[1:][np.diff(slopes[sloped]) > 0]
    borders = [0, *valleys, len(places) - 1]
    edges = [low, *(_extreme(shape, places, valley, -1) for valley in valleys), high]
    found = []
    for number in range(len(borders) - 1):
        first, last = borders[number], borders[number + 1]
        peak = _extreme(shape, places, first + int(np.argmax(levels[first : last + 1])), 1)
        level = float(shape.log_grade(np.array(peak)))
        if level > -np.inf:
            found.append(Lobe(shape, edges[number], peak, edges[number + 1], level))
    return tuple(found)


@lru_cache(maxsize=4096)
def support(shape: Shape, low: float, high: float) -> tuple[float, float] | None:
    """The least interval outside which the grade is 0; None if it is 0 on the whole range."""
    places = scan_points(shape, low, high)
    inside = np.flatnonzero(shape.log_grade(places) > -np.inf)
    if not len(inside):
        return None
    return float(places[max(inside[0] - 1, 0)]), float(places[min(inside[-1] + 1, len(places) - 1)])


def is_point(shape: Shape, low: float, high: float) -> bool:
    """Whether the part of the shape in the range has a position but no width."""
    ends = support(shape, low, high)
    return ends is not None and ends[1] - ends[0] <= 4 * np.spacing(max(map(abs, ends)))


def direction(shape: Shape) -> int:
    """1 for a shape that only rises, -1 for one that only falls, and 0 for any other."""
    if not shape.knots:
        return 0
    slopes = _slopes(
        shape.log_grade(scan_points(shape, min(shape.knots) - 1, max(shape.knots) + 1))
    )
    return int((slopes > 0).any()) - int((slopes < 0).any())


def tsukamoto(shape: Shape, levels: Floats) -> Floats:
    """Where a monotone shape reaches each level, nearest to its foot."""
    places, reached = _ascent(shape)
    levels = np.clip(levels, -1e300, reached[-1])
    after = np.searchsorted(reached, levels)
    return _edge(shape, places[after], places[np.maximum(after - 1, 0)], levels, _HALVINGS - 24)


@lru_cache(maxsize=256)
def _ascent(shape: Shape) -> tuple[Floats, Floats]:
    """Places from far below a monotone shape's foot to far above, and its level at each."""
    first, last = min(shape.knots), max(shape.knots)
    beyond = (last - first) * np.geomspace(1e-3, 1e12, _SCAN_POINTS)
    places = np.concatenate([first - beyond[::-1], scan_points(shape, first, last), last + beyond])
    places = np.union1d(places, np.linspace(first, last, _SCAN_POINTS))[:: direction(shape)]
    return places, np.maximum.accumulate(shape.log_grade(places))
