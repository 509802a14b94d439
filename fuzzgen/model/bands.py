"""The band between a lower and an upper aggregated set, integrated for type reduction."""

from dataclasses import dataclass, replace

import numpy as np

from fuzzgen.model.aggregate import Aggregate, Panels
from fuzzgen.model.logarithms import Floats, quietly
from fuzzgen.model.reducers import Masses, Weighted

_TOLERANCE = 1e-9
_HALVINGS = 44


def _mirrored(panels: Panels) -> Panels:
    ends = np.searchsorted(panels.row, np.arange(panels.row.max(initial=0) + 2))
    order = (ends[:-1] + ends[1:] - 1)[panels.row] - np.arange(len(panels.row))
    left, heights = 1 - panels.left - panels.width, panels.heights[::-1]
    return Panels(panels.row[order], left[order], panels.width[order], heights[:, order])


class _Lever:
    """The moment about a place c of the part of a set that lies left of c."""

    def __init__(self, panels: Panels, count: int) -> None:
        self.panels, self.rows = panels, np.arange(count)
        self.firsts = np.searchsorted(panels.row, self.rows)
        self.keys = 2 * panels.row + panels.left
        rank = np.arange(len(panels.row)) - self.firsts[panels.row]
        # Each row has its own running sums, which keeps a faint tail's precision.
        self.before = np.zeros((2, count, rank.max(initial=0) + 2))
        self.before[:, panels.row, rank + 1] = panels.areas, panels.moments
        self.before = self.before.cumsum(axis=2)

    def __call__(self, c: Floats) -> Floats:
        if not len(self.keys):
            return np.zeros(len(c))
        panel = np.searchsorted(self.keys, 2 * self.rows + c, side="right") - 1
        rank = panel - self.firsts
        area, moment = self.before[:, self.rows, np.maximum(rank, 0)]
        left, width = self.panels.left[panel], self.panels.width[panel]
        f0, f1, f2 = self.panels.heights[:, panel]
        t = np.clip((c - left) / width, 0, 1)
        slope, bend = 4 * f1 - 3 * f0 - f2, 2 * (f0 - 2 * f1 + f2)
        part = width * t * (f0 + t * (slope / 2 + t * bend / 3))
        lean = (width * t) ** 2 * (f0 / 2 + t * (slope / 3 + t * bend / 4))
        return np.where(rank >= 0, c * area - moment + (c - left) * part - lean, 0.0)


@dataclass(frozen=True)
class _Band:
    lower: Panels
    upper: Panels
    ratio: Floats
    """The unit of the lower heights, in that of the upper ones."""
    low: float
    span: float

    def means(self) -> tuple[Floats, Floats, Floats]:
        (area, moment), (whole, whole_moment) = (
            [np.bincount(p.row, amounts, len(self.ratio)) for amounts in (p.areas, p.moments)]
            for p in (self.lower, self.upper)
        )
        with quietly():
            low, high = self.low + self.span * np.array([moment / area, whole_moment / whole])
            return low, high, self.ratio * area / whole

    def extent(self) -> tuple[Floats, Floats]:
        return np.array(self.low), np.array(self.low + self.span)

    def least_mean(self) -> Floats:
        """The place at which the upper set to its left balances the lower set to its right."""
        count = len(self.ratio)
        left, right = _Lever(self.upper, count), _Lever(_mirrored(self.lower), count)
        c = np.full(count, 0.5)
        for step in 0.5 ** np.arange(2, _HALVINGS):
            c += np.where(left(c) > self.ratio * right(1 - c), -step, step)
        return np.where(np.isnan(self.means()[1]), np.nan, self.low + self.span * c)

    def mirrored(self) -> "_Band":
        lower, upper = _mirrored(self.lower), _mirrored(self.upper)
        return replace(self, lower=lower, upper=upper, low=-self.low - self.span)


def band(lower: Aggregate, upper: Aggregate) -> Weighted:
    output = upper.output
    if output.samples is not None:
        places = np.linspace(output.low, output.high, output.samples)
        rows = np.arange(upper.levels.shape[1])
        levels = (sets.log_grade(rows, places[:, None], 0 * rows) for sets in (lower, upper))
        return Masses(np.repeat(places[:, None], len(rows), axis=1), *levels)
    top = lower.levels.max(axis=0, initial=-np.inf)
    ratio = np.exp(top - upper.scale)
    panels = lower.panels(_TOLERANCE), upper.panels(_TOLERANCE, ratio)
    return _Band(*panels, ratio, output.low, output.span)
