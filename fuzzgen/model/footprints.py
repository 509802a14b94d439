"""Uncertain terms, and the stacks of interval systems that they make.

An interval type-2 system has one plane, in which each grade runs from its term's lower function to
its upper one. General type-2 and interval type-3 systems are weighted stacks of narrower planes.
"""

from dataclasses import dataclass, replace
from math import log, sqrt

import numpy as np

from fuzzgen.model.catalog import make_shape
from fuzzgen.model.curves import Gaussian, TwoSidedGaussian
from fuzzgen.model.errors import ModelError, require_finite
from fuzzgen.model.formula import Formula
from fuzzgen.model.hedges import Hedge, Modified, Not
from fuzzgen.model.lobes import scan_points
from fuzzgen.model.logarithms import Floats, quietly
from fuzzgen.model.shapes import Points, Shape, Trapezoid, Triangle

MOST_SLICES = 32
_LOG_EPSILON = -52 * log(2)


@dataclass(frozen=True)
class Footprint:
    """What makes a term uncertain. The term's own meaning is its upper function."""

    scale: float = 1.0
    """The lower function's height, as a share of the term's."""
    lags: tuple[float, float] = (0.0, 0.0)
    """The share by which the lower function's left and right sides shrink toward the core."""
    lower: Shape | Formula | None = None
    """The lower function itself, before `scale`; for a formula, the other end of its interval."""
    apex: float = 0.5
    """General type-2: how far from the lower grade to the upper one the secondary grade peaks."""

    def __post_init__(self) -> None:
        require_finite("a footprint's numbers", self.scale, *self.lags, self.apex)
        if not 0 < self.scale <= 1:
            raise ModelError(f"a lower scale lies in (0, 1], not {self.scale:.15g}")
        if len(self.lags) != 2 or not all(0 <= lag <= 1 for lag in self.lags):
            raise ModelError(f"there are two lower lags, each from 0 to 1, not {self.lags}")
        if not 0 <= self.apex <= 1:
            raise ModelError(f"an apex lies from 0 to 1, not {self.apex:.15g}")


@dataclass(frozen=True)
class Plane:
    """One interval type-2 system of a stack."""

    weight: float = 1.0
    level: float = 0.0
    """The secondary grade at which it is cut. 0 is the whole footprint."""
    gaussian: bool = False
    """The vertical cuts are Gaussian, as in type-3, and not triangular."""
    inner: bool = False
    """Type-3: it cuts the lower secondary function."""


@dataclass(frozen=True)
class Stack:
    """Makes a system general type-2 (`type` 2) or interval type-3 (`type` 3)."""

    type: int
    slices: int

    def __post_init__(self) -> None:
        if self.type not in (2, 3):
            raise ModelError(f"a sliced system is of type 2 or 3, not {self.type}")
        if not (isinstance(self.slices, int) and 1 <= self.slices <= MOST_SLICES):
            raise ModelError(f"a system has 1 to {MOST_SLICES} slices, not {self.slices}")

    @property
    def planes(self) -> tuple[Plane, ...]:
        levels = [(number + 1) / self.slices for number in range(self.slices)]
        if self.type == 2:
            return tuple(Plane(level, level) for level in levels)
        # At level 1 both secondary functions are cut to the apex, so those two planes are one.
        pairs = (Plane(a, a, True, inner) for a in levels[:-1] for inner in (False, True))
        return (*pairs, Plane(2.0, 1.0, True))


def _lagged(shape: Shape, left: float, right: float) -> Shape:
    if not (left or right):
        return shape
    match shape:
        case Triangle() | Trapezoid():
            start, *core, end = shape.parameters
            first, last = start + left * (core[0] - start), end - right * (end - core[-1])
            return make_shape(shape.kind, [min(first, core[0]), *core, max(last, core[-1])])
        case Gaussian(center, sigma) if left == right:
            return Gaussian(center, sigma * (1 - left))
        case Gaussian(center, sigma):
            return TwoSidedGaussian(center, sigma * (1 - left), center, sigma * (1 - right))
    raise ModelError(f"a {shape.kind} has no lag; give its lower function")


@dataclass(frozen=True)
class Interval(Shape):
    """An uncertain set. Taken as a plain shape, it is its upper function."""

    kind = "interval"
    lower: Shape
    upper: Shape
    ridge: Shape
    """Type-3: the grade at which the vertical cuts peak, before it is clamped between the two."""
    apex: float
    narrowing: float
    """Type-3: the width of the lower secondary function, as a share of the upper one's."""

    @staticmethod
    def of(shape: Shape, height: float, footprint: Footprint) -> "Interval":
        lower = footprint.lower or _lagged(shape, *footprint.lags)
        if not isinstance(lower, Shape):
            raise ModelError("the lower function of a fuzzy set must be a fuzzy set")
        ridge = (
            _lagged(shape, *(lag / 2 for lag in footprint.lags)) if not footprint.lower else shape
        )
        if footprint.lower and type(lower) is type(shape) and not isinstance(shape, Points):
            middle = (np.add(shape.parameters, lower.parameters) / 2).tolist()
            ridge = type(shape)(*middle) if middle else shape
        lag = sum(footprint.lags) / 2
        return Interval(
            _scaled(lower, height * footprint.scale),
            _scaled(shape, height),
            _scaled(ridge, height),
            footprint.apex,
            min(sqrt(log(lag) / _LOG_EPSILON), 1.0) if lag else 1.0,
        )

    @property
    def parameters(self) -> tuple[float, ...]:
        return self.upper.parameters

    @property
    def straight(self) -> bool:
        return self.lower.straight and self.upper.straight

    @property
    def knots(self) -> tuple[float, ...]:
        return self.upper.knots + self.lower.knots + self.ridge.knots

    def log_grade(self, x: Floats) -> Floats:
        return self.upper.log_grade(x)

    def hedged(self, hedge: Hedge) -> "Interval":
        lower, upper, ridge = (_hedged(s, hedge) for s in (self.lower, self.upper, self.ridge))
        if hedge == Not():
            return Interval(upper, lower, ridge, 1 - self.apex, self.narrowing)
        return replace(self, lower=lower, upper=upper, ridge=ridge)

    def crossing(self, low: float, high: float) -> float | None:
        """A place in a range at which the lower function lies above the upper one."""
        places = scan_points(self, low, high)
        excess = self.lower(places) - self.upper(places)
        return float(places[excess.argmax()]) if excess.max() > 1e-9 else None

    def offset(self, plane: Plane, upper: bool) -> float:
        """How far an end of a cut lies above its base, in widths of the footprint.

        The base is the ridge for Gaussian cuts, and else the lower function.
        """
        if not plane.gaussian:
            return 1 - plane.level * (1 - self.apex) if upper else plane.level * self.apex
        reach = sqrt(-2 * log(plane.level) / 12) * (self.narrowing if plane.inner else 1)
        return reach if upper else -reach


def _scaled(shape: Shape, height: float) -> Shape:
    return shape if height == 1 else Modified(shape, height)


def _hedged(shape: Shape, hedge: Hedge) -> Shape:
    if isinstance(shape, Modified):
        return replace(shape, hedges=(*shape.hedges, hedge))
    return Modified(shape, 1.0, (hedge,))


def as_interval(shape: Shape) -> Interval:
    return shape if isinstance(shape, Interval) else Interval(shape, shape, shape, 0.5, 1.0)


@dataclass(frozen=True)
class _Cut(Shape):
    kind = "cut"
    whole: Interval
    gaussian: bool
    offset: float

    @property
    def parameters(self) -> tuple[float, ...]:
        return self.whole.parameters

    @property
    def straight(self) -> bool:
        return self.whole.straight and not self.gaussian

    @property
    def knots(self) -> tuple[float, ...]:
        return self.whole.knots

    def log_grade(self, x: Floats) -> Floats:
        high = self.whole.upper.log_grade(x)
        low = np.minimum(self.whole.lower.log_grade(x), high)
        base = np.clip(self.whole.ridge.log_grade(x), low, high) if self.gaussian else low
        if not self.offset:
            return base
        # In shares of the upper grade, so that nothing underflows.
        with quietly():
            share = np.exp(base - high) - self.offset * np.expm1(low - high)
            level = high + np.log(np.clip(share, 0.0, 1.0))
        return np.where(high > -np.inf, np.maximum(level, low), high)


def cut(shape: Shape, plane: Plane, upper: bool) -> Shape:
    """One end of a set's grades in a plane, as a type-1 set."""
    if not isinstance(shape, Interval):
        return shape
    if not plane.level:
        return shape.upper if upper else shape.lower
    return _Cut(shape, plane.gaussian, shape.offset(plane, upper))
