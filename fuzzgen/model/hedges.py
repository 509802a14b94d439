"""Hedges: functions from a grade to a grade, such as "not" and "very"."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from fuzzgen.model.errors import ModelError, require_finite
from fuzzgen.model.logarithms import Floats, complement
from fuzzgen.model.shapes import Shape

_LOG_2 = float(np.log(2))


@dataclass(frozen=True)
class Hedge(ABC):
    @abstractmethod
    def log_apply(self, level: Floats) -> Floats:
        """The logarithm of the hedged grade from that of the grade."""


@dataclass(frozen=True)
class Not(Hedge):
    """1 - x"""

    def log_apply(self, level: Floats) -> Floats:
        return complement(level)


@dataclass(frozen=True)
class Power(Hedge):
    """x ^ exponent: 2 is "very" and 0.5 is "somewhat"."""

    exponent: float

    def __post_init__(self) -> None:
        require_finite("a hedge's exponent", self.exponent)
        if self.exponent <= 0:
            raise ModelError(f"a hedge's exponent must be positive, not {self.exponent:.15g}")

    def log_apply(self, level: Floats) -> Floats:
        return self.exponent * level


@dataclass(frozen=True)
class Contrast(Power):
    """(2x) ^ exponent / 2 up to one half, and its mirror image above.

    2 is fuzzylite's "extremely" and 0.5 its "seldom".
    """

    def log_apply(self, level: Floats) -> Floats:
        def lower_half(half: Floats) -> Floats:
            return self.exponent * (half + _LOG_2) - _LOG_2

        upper = complement(lower_half(complement(level)))
        return np.where(level <= -_LOG_2, lower_half(level), upper)


@dataclass(frozen=True)
class Modified(Shape):
    """A shape scaled to a height and then hedged, innermost hedge first."""

    kind = "modified"
    shape: Shape
    height: float = 1.0
    hedges: tuple[Hedge, ...] = ()

    @property
    def parameters(self) -> tuple[float, ...]:
        return self.shape.parameters

    @property
    def straight(self) -> bool:
        return self.shape.straight and all(isinstance(hedge, Not) for hedge in self.hedges)

    @property
    def knots(self) -> tuple[float, ...]:
        return self.shape.knots

    def log_grade(self, x: Floats) -> Floats:
        hedges = self.hedges
        if self.height == 1 and hedges[:1] == (Not(),):
            level, hedges = self.shape.log_complement(x), hedges[1:]
        else:
            level = self.shape.log_grade(x) + np.log(self.height)
        for hedge in hedges:
            level = hedge.log_apply(level)
        return level
