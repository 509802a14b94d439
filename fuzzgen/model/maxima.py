"""Where an aggregated set is highest."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fuzzgen.model.aggregate import Aggregate, Rows
from fuzzgen.model.catalog import MAX, MIN
from fuzzgen.model.lobes import Lobe, is_point, lobes
from fuzzgen.model.logarithms import Floats, log, quietly
from fuzzgen.model.shapes import Shape
from fuzzgen.model.variables import Defuzzifier, Output

_EXACT_TIE = 1e-11
_PEAK_TOLERANCE = 1e-12
# Samples that give a first idea of a top, below which a set need not be followed.
_SCOUTS = 129
# Isolated peaks get this width, as a share of the range, so that they have a mean.
_PEAK_WIDTH = 1e-12
# Peaks that fall on one of this many places are the same peak.
_POINT_STEPS = 10**9


@dataclass(frozen=True)
class Maxima:
    smallest: Floats
    mean: Floats
    largest: Floats

    def pick(self, defuzzifier: Defuzzifier) -> Floats:
        if defuzzifier is Defuzzifier.MEAN_OF_MAXIMA:
            return self.mean
        return self.smallest if defuzzifier is Defuzzifier.SMALLEST_OF_MAXIMA else self.largest


def output_lobes(output: Output, shapes: tuple[Shape, ...]) -> list[tuple[int, Lobe]]:
    """Every lobe with the position of its shape, ordered by peak."""
    found = [
        (k, h) for k, shape in enumerate(shapes) for h in lobes(shape, output.low, output.high)
    ]
    return sorted(found, key=lambda pair: pair[1].peak)


def maxima(sets: Aggregate, slack: float = 0.0) -> Maxima:
    """The places at which each row's set is highest, or within the share `slack` of that."""
    output, tie = sets.output, max(slack, _EXACT_TIE)
    if output.samples is not None:
        rows, left, right = _sampled_tops(sets, output.samples, tie)
    elif output.joins_sets_by == MAX:
        rows, left, right = _lobe_tops(sets, tie)
    else:
        rows, left, right = _panel_tops(sets, tie)
    count = sets.levels.shape[1]
    smallest, largest = np.full(count, np.nan), np.full(count, np.nan)
    np.fmin.at(smallest, rows, left)
    np.fmax.at(largest, rows, right)
    widths = right - left + _PEAK_WIDTH * output.span
    with quietly():
        offset = np.bincount(rows, widths * ((left + right) / 2 - smallest[rows]), count)
        return Maxima(smallest, smallest + offset / np.bincount(rows, widths, count), largest)


def rival_peaks(sets: Aggregate, slack: float) -> NDArray[np.bool_]:
    """The rows in which more than one hill comes within `slack` of the top.

    Sets that are sampled or added up have no hills of their own, so all their rows count.
    """
    if sets.output.samples is not None or sets.output.joins_sets_by != MAX:
        return np.ones(sets.levels.shape[1], dtype=np.bool_)
    rivals: NDArray[np.bool_] = _tied_lobes(sets, slack)[2].sum(axis=0) > 1
    return rivals


def _sampled_tops(sets: Aggregate, count: int, tie: float) -> tuple[Rows, Floats, Floats]:
    places, heights = sets.sampled(count)
    rows, at = np.nonzero((heights > 0) & (heights >= (1 - tie) * heights.max(axis=1)[:, None]))
    return rows, places[at], places[at]


def _tied_lobes(
    sets: Aggregate, tie: float
) -> tuple[list[tuple[int, Lobe]], Floats, NDArray[np.bool_]]:
    """The lobes, and for each in each row: its top, and whether that ties with the highest."""
    hills = output_lobes(sets.output, sets.shapes)
    tops = np.array([sets.imply(sets.levels[k], np.array(h.level)) for k, h in hills])
    tops = tops.reshape(len(hills), sets.levels.shape[1])
    return hills, tops, (tops > -np.inf) & (tops >= tops.max(axis=0, initial=-np.inf) - tie)


def _lobe_tops(sets: Aggregate, tie: float) -> tuple[Rows, Floats, Floats]:
    """Disjoint intervals that make up the cuts of the highest lobes."""
    hills, tops, tied = _tied_lobes(sets, tie)
    left, right = np.full(tops.shape, np.inf), np.full(tops.shape, -np.inf)
    for number, (_, lobe) in enumerate(hills):
        rows = tied[number]
        level = tops[number, rows] if sets.output.implication == MIN else np.array([lobe.level])
        left[number, rows], right[number, rows] = lobe.cut(level)
    # Each cut holds its own peak, so stretching it to a later cut's left end adds nothing.
    left = np.minimum.accumulate(left[::-1], axis=0)[::-1]
    reach = np.maximum.accumulate(right, axis=0)
    left[1:] = np.maximum(left[1:], reach[:-1])
    numbers, rows = np.nonzero(tied & (right >= left))
    return rows, left[numbers, rows], right[numbers, rows]


def _panel_tops(sets: Aggregate, tie: float) -> tuple[Rows, Floats, Floats]:
    """Flat panels at the top or, in a row with none, the highest points."""
    output, count = sets.output, sets.levels.shape[1]
    # The edge of a near tie need not be found as sharply as a peak.
    reached = sets.sampled(_SCOUTS)[1].max(axis=1) * (1 - 2 * tie)
    panels = sets.panels(max(_PEAK_TOLERANCE, (tie / 50) ** 2), above=reached)
    places = output.low + output.span * (panels.left + panels.width * np.array([[0], [0.5], [1]]))
    # Terms of zero width lie in no panel.
    hills = (lobe for _, lobe in output_lobes(output, sets.shapes))
    spikes = [lobe.peak for lobe in hills if is_point(lobe.shape, output.low, output.high)]
    spike_rows, spike_places = np.repeat(np.arange(count), len(spikes)), np.tile(spikes, count)
    f0, f1, f2 = panels.heights
    with quietly():
        crest = np.clip(np.nan_to_num((3 * f0 - 4 * f1 + f2) / (4 * (f0 - 2 * f1 + f2))), 0, 1)
    crests = places[0] + crest * (places[2] - places[0])
    extra_rows, extra_places = np.append(panels.row, spike_rows), np.append(crests, spike_places)
    rows = np.append(np.tile(panels.row, 3), extra_rows)
    at = np.append(places.ravel(), extra_places)
    extra_levels = sets.log_grade(extra_rows, extra_places) - sets.scale[extra_rows]
    levels = np.append(log(panels.heights.ravel()), extra_levels)

    top = np.full(count, -np.inf)
    np.maximum.at(top, rows, levels)
    highest = (levels > -np.inf) & (levels >= top[rows] - tie)
    flat = highest[: places.size].reshape(places.shape).all(axis=0)
    steps = np.rint((at[highest] - output.low) / output.span * _POINT_STEPS).astype(np.int64)
    point_rows, steps = np.divmod(
        np.unique(rows[highest] * 2 * _POINT_STEPS + steps), 2 * _POINT_STEPS
    )
    points = output.low + output.span * steps / _POINT_STEPS
    return (
        np.append(panels.row[flat], point_rows.astype(np.intp)),
        np.append(places[0, flat], points),
        np.append(places[2, flat], points),
    )
