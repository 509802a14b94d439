"""Membership functions made of straight lines, and the interface of every shape."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from fuzzgen.model.errors import ModelError, require_finite
from fuzzgen.model.logarithms import Floats, complement, log

Point = tuple[float, float]


@dataclass(frozen=True)
class Shape(ABC):
    """A membership function. Its fields are its parameters, in the order that files list them."""

    kind: ClassVar[str]

    def __post_init__(self) -> None:
        require_finite(f"the parameters of a {self.kind}", *self.parameters)

    @property
    def parameters(self) -> tuple[float, ...]:
        return tuple(getattr(self, field.name) for field in fields(self))

    @property
    def straight(self) -> bool:
        """Whether the grade is linear between neighbouring knots."""
        return False

    @property
    @abstractmethod
    def knots(self) -> tuple[float, ...]:
        """Every corner, jump, peak and end of the support, and where a smooth shape changes."""

    @abstractmethod
    def log_grade(self, x: Floats) -> Floats:
        """The natural logarithm of the grade: -inf outside the support, and only there."""

    def log_complement(self, x: Floats) -> Floats:
        """The logarithm of 1 - grade."""
        return complement(self.log_grade(x))

    def __call__(self, x: ArrayLike) -> Floats:
        return np.exp(self.log_grade(np.asarray(x, dtype=np.float64)))

    def _require_ordered(self, *numbers: float) -> None:
        if any(left > right for left, right in pairwise(numbers)):
            listed = ", ".join(f"{number:.15g}" for number in numbers)
            raise ModelError(f"the parameters of a {self.kind} must not decrease: {listed}")


@dataclass(frozen=True)
class Polyline(Shape):
    """Straight lines between vertices. The end grades hold beyond the ends.

    On a vertical edge the grade is the highest of those at that place.
    """

    @property
    @abstractmethod
    def vertices(self) -> tuple[Point, ...]: ...

    @property
    def straight(self) -> bool:
        return True

    @property
    def knots(self) -> tuple[float, ...]:
        return tuple(place for place, _ in self.vertices)

    @cached_property
    def _arrays(self) -> tuple[Floats, Floats, Floats]:
        """The vertices' places and grades, and the places of the vertical edges."""
        places, grades = np.array(self.vertices, dtype=np.float64).T.copy()
        return places, grades, np.unique(places[1:][places[1:] == places[:-1]])

    def __call__(self, x: ArrayLike) -> Floats:
        x = np.asarray(x, dtype=np.float64)
        places, grades, edges = self._arrays
        # Rounding can leave a grade a hair below zero just inside a foot.
        grade = np.clip(np.interp(x, places, grades), 0.0, 1.0)
        for place in edges:
            grade = np.where(x == place, grades[places == place].max(), grade)
        return np.asarray(grade, dtype=np.float64)

    def log_grade(self, x: Floats) -> Floats:
        return log(self(x))


@dataclass(frozen=True)
class Triangle(Polyline):
    """0 at `left`, 1 at `peak`, 0 at `right`."""

    kind = "triangle"
    left: float
    peak: float
    right: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_ordered(*self.parameters)

    @property
    def vertices(self) -> tuple[Point, ...]:
        return (self.left, 0), (self.peak, 1), (self.right, 0)


@dataclass(frozen=True)
class Trapezoid(Polyline):
    """0 at `left`, 1 from `core_left` to `core_right`, 0 at `right`."""

    kind = "trapezoid"
    left: float
    core_left: float
    core_right: float
    right: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_ordered(*self.parameters)

    @property
    def vertices(self) -> tuple[Point, ...]:
        return (self.left, 0), (self.core_left, 1), (self.core_right, 1), (self.right, 0)


@dataclass(frozen=True)
class Rectangle(Polyline):
    """1 from `left` to `right`, both included."""

    kind = "rectangle"
    left: float
    right: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_ordered(*self.parameters)

    @property
    def vertices(self) -> tuple[Point, ...]:
        return (self.left, 0), (self.left, 1), (self.right, 1), (self.right, 0)


@dataclass(frozen=True)
class Singleton(Polyline):
    """1 at `position` alone."""

    kind = "singleton"
    position: float

    @property
    def vertices(self) -> tuple[Point, ...]:
        return (self.position, 0), (self.position, 1), (self.position, 0)


@dataclass(frozen=True)
class Ramp(Polyline):
    """0 up to `foot` and 1 from `shoulder` on; it falls if `shoulder` is the smaller."""

    kind = "ramp"
    foot: float
    shoulder: float

    @property
    def vertices(self) -> tuple[Point, ...]:
        rising = (self.foot, 0.0), (self.shoulder, 1.0)
        return rising if self.foot <= self.shoulder else rising[::-1]


@dataclass(frozen=True)
class Points(Polyline):
    """Any list of (place, grade) pairs, from left to right."""

    kind = "points"
    points: tuple[Point, ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.points:
            raise ModelError("a list of points needs at least one point")
        self._require_ordered(*self.knots)
        for _, grade in self.points:
            if not 0 <= grade <= 1:
                raise ModelError(f"a grade must lie between 0 and 1, not {grade:.15g}")

    @property
    def parameters(self) -> tuple[float, ...]:
        return tuple(number for point in self.points for number in point)

    @property
    def vertices(self) -> tuple[Point, ...]:
        return self.points
