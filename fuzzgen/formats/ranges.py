"""The range that terms imply, where a file gives none."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from fuzzgen.formats.errors import FormatError
from fuzzgen.model import Formula, Linear, Shape, Term
from fuzzgen.model.curves import (
    Bell,
    Gaussian,
    Sigmoid,
    SigmoidDifference,
    SigmoidProduct,
    TwoSidedGaussian,
)

Range = tuple[float, float]

_SAMPLES = 4096


def _reach(shape: Shape) -> Iterable[float]:
    """Where jFuzzyLogic takes a shape to end. For other shapes, their outermost knots."""
    match shape:
        case Gaussian() | TwoSidedGaussian():
            return shape.knots
        case Bell(center, width, slope):
            reach = width * 999 ** min(abs(0.5 / slope), 2)
            return center - reach, center + reach
        case Sigmoid() | SigmoidDifference() | SigmoidProduct():
            pairs = zip(shape.parameters[::2], shape.parameters[1::2], strict=True)
            return [center + side / slope for center, slope in pairs if slope for side in (-9, 9)]
    return shape.knots


def _values(formula: Formula, ranges: Mapping[str, Range]) -> Iterable[float]:
    """The extremes of a linear formula, and a sample of any other."""
    if unranged := sorted(formula.variables - set(ranges)):
        raise FormatError(f"it has no range, and depends on {unranged[0]!r}; give it a range")
    if isinstance(formula, Linear):
        return formula.bounds(ranges.__getitem__)
    random = np.random.default_rng(0)
    shares = {name: random.uniform(-0.2, 1.2, _SAMPLES) for name in sorted(formula.variables)}
    found = formula({name: np.interp(t, (0, 1), ranges[name]) for name, t in shares.items()})
    return [float(np.fmin.reduce(found, axis=None)), float(np.fmax.reduce(found, axis=None))]


def implied_range(terms: Sequence[Term], ranges: Mapping[str, Range]) -> Range | None:
    """From the leftmost term to the rightmost. `ranges` are those of the formulas' variables."""
    places = [
        place
        for term in terms
        for place in (
            _reach(term.meaning)
            if isinstance(term.meaning, Shape)
            else _values(term.meaning, ranges)
        )
        if math.isfinite(place)
    ]
    if not places:
        return None
    margin = 0.0 if min(places) < max(places) else max(abs(places[0]), 1.0)
    return min(places) - margin, max(places) + margin
