"""From an aggregated set to a crisp value. Every function gives NaN where the set is empty."""

import numpy as np

from fuzzgen.model.aggregate import Aggregate, Panels, with_area
from fuzzgen.model.catalog import MAX, MIN, SUM
from fuzzgen.model.lobes import is_point, lobes
from fuzzgen.model.logarithms import Floats, quietly
from fuzzgen.model.maxima import maxima
from fuzzgen.model.regions import regions, whole
from fuzzgen.model.variables import Defuzzifier

_AREA_TOLERANCE = 1e-8


def defuzzify(sets: Aggregate) -> Floats:
    output = sets.output
    if output.defuzzifier.seeks_maxima:
        return maxima(sets).pick(output.defuzzifier)
    spiky = [is_point(shape, output.low, output.high) for shape in sets.shapes]
    points = sets.only([k for k, point in enumerate(spiky) if point])
    sets = sets.only(with_area(output, sets.shapes))
    bisects = output.defuzzifier is Defuzzifier.BISECTOR
    value = quantile(sets, 0.5) if bisects else _centroid(sets)
    return np.where(np.isnan(value), _mean_position(points), value) if points.shapes else value


def _mean_position(points: Aggregate) -> Floats:
    """Terms of zero width count only where no set has an area."""
    peaks = [lobes(shape, points.output.low, points.output.high)[0] for shape in points.shapes]
    levels = points.imply(points.levels, np.array([[lobe.level] for lobe in peaks]))
    heights = np.exp(levels - points.scale)
    with quietly():
        mean: Floats = np.array([lobe.peak for lobe in peaks]) @ heights / heights.sum(axis=0)
    return mean


def _closed_form(sets: Aggregate) -> Floats | None:
    """Scaled area and moment about the middle of the range, if they are sums of profiles."""
    output, scale = sets.output, sets.scale
    clips = output.implication == MIN
    if output.joins_sets_by == MAX and clips:
        found = regions(sets.shapes, output.low, output.high)
        parts = [(part, sets.levels[list(over)].max(axis=0)) for over, part in found.items()]
    elif output.joins_sets_by == SUM:
        wholes = (whole(shape, output.low, output.high) for shape in sets.shapes)
        parts = [(part, level) for part, level in zip(wholes, sets.levels, strict=True) if part]
    else:
        return None
    totals = np.zeros((2, len(scale)))
    for profile, levels in parts:
        live = np.flatnonzero(levels > -np.inf)
        level = np.minimum(levels[live], 0.0) if clips else levels[live]
        totals[:, live] += np.exp(level - scale[live]) * profile(level if clips else np.zeros(1))
    return totals


def _by_row(panels: Panels, values: Floats, count: int) -> Floats:
    return np.bincount(panels.row, values, count).astype(np.float64)


def _centroid(sets: Aggregate) -> Floats:
    output, count = sets.output, sets.levels.shape[1]
    with quietly():
        if output.samples is not None:
            places, heights = sets.sampled(output.samples)
            share = heights @ ((places - output.low) / output.span) / heights.sum(axis=1)
        elif (totals := _closed_form(sets)) is not None:
            share = 0.5 + totals[1] / totals[0]
        else:
            panels = sets.panels(_AREA_TOLERANCE)
            share = _by_row(panels, panels.moments, count) / _by_row(panels, panels.areas, count)
    return np.asarray(output.low + output.span * share, dtype=np.float64)


def quantile(sets: Aggregate, share: float) -> Floats:
    """The place with this share of the area to its left; the middle of a gap that has it."""
    output = sets.output
    if output.samples is not None:
        places, heights = sets.sampled(output.samples)
        running = np.cumsum(heights, axis=1)
        first = np.argmax(running >= share * running[:, -1:], axis=1)
        return np.where(running[:, -1] > 0, places[first], np.nan)
    panels = sets.panels(_AREA_TOLERANCE)
    count = sets.levels.shape[1]
    sides = [_place_of_area(panels, share + nudge, count) for nudge in (-1e-11, 1e-11)]
    return output.low + output.span * (sides[0] + sides[1]) / 2


def _place_of_area(panels: Panels, share: float, count: int) -> Floats:
    areas = panels.areas
    totals = _by_row(panels, areas, count)
    rows = np.flatnonzero(totals > 0)
    with quietly():
        shares = np.nan_to_num(areas / totals[panels.row])
    # Each row's shares add up to 1, so one running sum serves all rows.
    running = np.cumsum(shares)
    before = np.append(0.0, running)
    wanted = before[np.searchsorted(panels.row, rows)] + share
    panel = np.minimum(np.searchsorted(running, wanted), len(running) - 1)
    missing = (wanted - before[panel]) * totals[rows] / panels.width[panel]
    f0, f1, f2 = panels.heights[:, panel]
    t = np.full(len(rows), 0.5)
    for step in 0.5 ** np.arange(2, 42):
        area = t * (f0 + t * ((4 * f1 - 3 * f0 - f2) / 2 + t * (f0 - 2 * f1 + f2) * 2 / 3))
        t += np.where(area < missing, step, -step)
    places = np.full(count, np.nan)
    places[rows] = panels.left[panel] + t * panels.width[panel]
    return places
