"""The exact area and moment of clipped sets, as functions of the clipping level.

The curves of an output's terms cut the plane under them into regions, as in a Venn diagram.
With min for implication and max for aggregation, each region is filled up to the highest
activation among the terms that cover it. So the centroid of any shapes is a sum over regions of
functions of one variable.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fuzzgen.model.errors import ModelError
from fuzzgen.model.lobes import lobes, scan_points
from fuzzgen.model.logarithms import Floats, log, quietly
from fuzzgen.model.shapes import Shape

# Within a band, straight shapes have a linear width and a quadratic moment: three nodes are exact.
_NODES = (np.polynomial.legendre.leggauss(3)[0] + 1) / 2
_NODES_TO_MEAN = np.linalg.inv(np.vander(_NODES, increasing=True)) / np.array([[1], [2], [3]])
_DEEPEST_LEVEL = -1e5
# Within these, the tables take about a gigabyte and ten seconds.
_MOST_CUTS, _MOST_CELLS = 2_000_000, 20_000_000


@dataclass(frozen=True, eq=False)
class Profile:
    """A figure's area and moment below a height, each divided by that height.

    The quotients stay of order one however weak the activation. Places run from -1/2 to 1/2 over
    the range.
    """

    edges: Floats
    """Levels that bound the bands, from -inf to 0."""
    table: Floats
    """[area or moment, the value at a band's foot and 3 polynomial coefficients, band]"""

    def __add__(self, other: "Profile") -> "Profile":
        return Profile(self.edges, self.table + other.table)

    def __call__(self, levels: Floats) -> Floats:
        """Two rows: area / height and moment / height."""
        levels = np.maximum(levels, -1e300)
        band = np.minimum(np.searchsorted(self.edges, levels) - 1, len(self.edges) - 2)
        bottom, top = self.edges[band], self.edges[band + 1]
        share_below = np.exp(bottom - levels)
        t = np.exp(levels - top) * np.expm1(bottom - levels) / np.expm1(bottom - top)
        foot, c0, c1, c2 = self.table[:, :, band].swapaxes(0, 1)
        mean: Floats = foot * share_below + (1 - share_below) * (c0 + t * (c1 + t * c2))
        return mean

    @property
    def extent(self) -> tuple[float, float]:
        """The levels of the figure's lowest and highest points."""
        bands = np.flatnonzero(np.abs(self.table[0, 1:]).max(axis=0) > 1e-11)
        return float(self.edges[bands[0]]), float(self.edges[bands[-1] + 1])


def _crossing_grades(shapes: Iterable[Shape], places: Floats) -> Iterable[Floats]:
    grades = np.array([shape(places) for shape in shapes])
    for number, first in enumerate(grades):
        gap = first - grades[:number]
        other, at = np.nonzero(gap[:, :-1] * gap[:, 1:] < 0)
        before, after = gap[other, at], gap[other, at + 1]
        yield first[at] + np.diff(first)[at] * before / (before - after)


def _band_edges(shapes: tuple[Shape, ...], low: float, high: float) -> Floats:
    places = np.unique(np.concatenate([scan_points(shape, low, high) for shape in shapes]))
    hills = [lobe for shape in shapes for lobe in lobes(shape, low, high)]
    turns = [lobe.shape([lobe.start, lobe.peak, lobe.end]) for lobe in hills]
    grades = [np.array([1.0]), *turns, *_crossing_grades(shapes, places)]
    grades += [shape(scan_points(shape, low, high)) for shape in shapes if shape.straight]
    tail = [-np.inf]
    if not all(shape.straight for shape in shapes):
        # Widths change fastest just below a peak and toward the feet.
        nearly_one = 1 - 0.7 ** np.arange(1, 60)
        grades += [np.linspace(0, 1, 513), *(np.exp(lobe.level) * nearly_one for lobe in hills)]
        levels = np.concatenate([shape.log_grade(places) for shape in shapes])
        deepest = max(min(levels[levels > -np.inf].min(), -40.0), _DEEPEST_LEVEL)
        tail.append(-2.0)
        while tail[-1] > deepest:
            tail.append(tail[-1] - max(0.25, -3e-4 * tail[-1]))
    distinct = np.unique(np.concatenate(grades))[::-1]
    kept = distinct[np.append(True, -np.diff(distinct) > 1e-12) & (distinct > 1e-12)]
    return np.unique(np.concatenate([log(kept), tail]))


def _require_few(count: int, limit: int, sets: int) -> None:
    if count > limit:
        raise ModelError(
            f"the {sets} sets of an output cross too often for the limit on an exact centroid; "
            "give that output `samples = 101`, or fewer sets"
        )


@lru_cache(maxsize=256)
def regions(shapes: tuple[Shape, ...], low: float, high: float) -> dict[frozenset[int], Profile]:
    """The profile of each region, keyed by the positions in `shapes` of the terms over it."""
    hills = [(k, lobe) for k, shape in enumerate(shapes) for lobe in lobes(shape, low, high)]
    if not hills:
        return {}
    edges = _band_edges(shapes, low, high)
    with quietly():
        foot_share = np.exp(-np.diff(edges))
    levels = (edges[1:, None] + np.log(foot_share[:, None] * (1 - _NODES) + _NODES)).ravel()

    _require_few(len(hills) * len(levels), _MOST_CUTS, len(shapes))

    # Sweep each level from left to right; every end of a cut toggles its term.
    ends = np.array([end for _, lobe in hills for end in lobe.cut(levels)]).T
    ends = (ends - low) / (high - low) - 0.5
    order = np.argsort(ends, axis=1, kind="stable")
    ends = np.take_along_axis(ends, order, axis=1)
    toggles = np.array([1 << k for k, _ in hills for _ in range(2)], dtype=object)
    covers = np.bitwise_xor.accumulate(toggles[order], axis=1)[:, :-1]
    widths = np.diff(ends, axis=1)
    level_of, gap = np.nonzero((widths > 1e-12) & (covers != 0))
    masks, region_of = np.unique(covers[level_of, gap], return_inverse=True)
    width, left = widths[level_of, gap], ends[level_of, gap]

    cell, cells = region_of * len(levels) + level_of, len(masks) * len(levels)
    _require_few(cells, _MOST_CELLS, len(shapes))
    sums = [np.bincount(cell, amount, cells) for amount in (width, width * (left + width / 2))]
    slices = np.array(sums).reshape(2, len(masks), len(levels)).swapaxes(0, 1)
    table = np.zeros((len(masks), 2, 4, len(foot_share)))
    at_nodes = slices.reshape(len(masks), 2, len(foot_share), 3)
    table[:, :, 1:] = np.einsum("cn,rqbn->rqcb", _NODES_TO_MEAN, at_nodes)
    means = table[:, :, 1:].sum(axis=2)
    for band, share in enumerate(foot_share[:-1]):
        table[:, :, 0, band + 1] = table[:, :, 0, band] * share + (1 - share) * means[:, :, band]
    return {
        frozenset(k for k in range(len(shapes)) if mask >> k & 1): Profile(edges, region)
        for mask, region in zip(masks, table, strict=True)
        if np.abs(region[0]).max() > 1e-10
    }


@lru_cache(maxsize=1024)
def whole(shape: Shape, low: float, high: float) -> Profile | None:
    """The profile of one shape alone; None if it has no area in the range."""
    return regions((shape,), low, high).get(frozenset([0]))
