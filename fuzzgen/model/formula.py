"""Formulas as trees: arithmetic and a fixed set of functions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from fuzzgen.model.errors import ModelError, require_finite
from fuzzgen.model.logarithms import Floats, quietly

UNARY: Mapping[str, Callable[[Floats], Floats]] = {
    "neg": np.negative,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
}
BINARY: Mapping[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "min": np.minimum,
    "max": np.maximum,
}

# A limit is read this far to each side, relative to the variable's size.
_LIMIT_STEP = 1e-5


@dataclass(frozen=True)
class Formula(ABC):
    """A function of named variables."""

    @property
    @abstractmethod
    def variables(self) -> frozenset[str]: ...

    @abstractmethod
    def plain(self, values: Mapping[str, Floats]) -> Floats:
        """The value by the rules of IEEE arithmetic."""

    def __call__(self, values: Mapping[str, Floats]) -> Floats:
        """The value, with the limit at a removable singularity and NaN at any other."""
        with quietly():
            value = self.plain(values)
            if np.isfinite(value).all():
                return value
            return np.where(np.isfinite(value), value, self._limit(values))

    def _limit(self, values: Mapping[str, Floats]) -> Floats:
        def beside(step: float) -> Floats:
            # Unequal steps, so that x - y moves too.
            moved = {
                name: values[name] + step * (1 + rank / 3) * np.maximum(np.abs(values[name]), 1)
                for rank, name in enumerate(sorted(self.variables))
            }
            return self.plain(moved)

        sides = np.array([beside(steps * _LIMIT_STEP) for steps in (-2, -1, 1, 2)])
        highest, lowest = np.fmax.reduce(sides), np.fmin.reduce(sides)
        settled = highest - lowest <= 1e-3 * np.maximum(np.abs(highest), 1)
        left, right = 2 * sides[1] - sides[0], 2 * sides[2] - sides[3]
        limit = (np.fmax(left, right) + np.fmin(left, right)) / 2
        return np.where(settled, limit, np.nan)


@dataclass(frozen=True)
class Number(Formula):
    value: float

    def __post_init__(self) -> None:
        require_finite("a constant", self.value)

    @property
    def variables(self) -> frozenset[str]:
        return frozenset()

    def plain(self, values: Mapping[str, Floats]) -> Floats:
        return np.asarray(self.value, dtype=np.float64)


@dataclass(frozen=True)
class Name(Formula):
    """The crisp value of an input or an output."""

    name: str

    @property
    def variables(self) -> frozenset[str]:
        return frozenset([self.name])

    def plain(self, values: Mapping[str, Floats]) -> Floats:
        return values[self.name]


@dataclass(frozen=True)
class Linear(Formula):
    """offset + Σ coefficient * variable: the conclusion of a first-order Sugeno rule."""

    coefficients: tuple[tuple[str, float], ...]
    offset: float

    def __post_init__(self) -> None:
        require_finite("a coefficient", self.offset, *(slope for _, slope in self.coefficients))

    @property
    def variables(self) -> frozenset[str]:
        return frozenset(name for name, _ in self.coefficients)

    def plain(self, values: Mapping[str, Floats]) -> Floats:
        total = np.asarray(self.offset, dtype=np.float64)
        for name, slope in self.coefficients:
            total = total + slope * values[name]
        return total

    def bounds(self, box: Callable[[str], tuple[float, float]]) -> tuple[float, float]:
        """Its least and greatest value, given the same for each variable."""
        ends = [sorted(slope * end for end in box(name)) for name, slope in self.coefficients]
        return self.offset + sum(e[0] for e in ends), self.offset + sum(e[1] for e in ends)


@dataclass(frozen=True)
class Call(Formula):
    """A function of `UNARY` or `BINARY`, applied."""

    function: str
    arguments: tuple[Formula, ...]

    def __post_init__(self) -> None:
        if self.function not in UNARY and self.function not in BINARY:
            known = ", ".join(name for name in (*UNARY, *BINARY) if name.isalnum())
            raise ModelError(f"unknown function {self.function!r}; formulas have {known}")
        wanted = 1 if self.function in UNARY else 2
        if len(self.arguments) != wanted:
            given = len(self.arguments)
            raise ModelError(f"{self.function} takes {wanted} argument(s), not {given}")

    @property
    def variables(self) -> frozenset[str]:
        return frozenset().union(*(argument.variables for argument in self.arguments))

    def plain(self, values: Mapping[str, Floats]) -> Floats:
        arguments = [argument.plain(values) for argument in self.arguments]
        if self.function in UNARY:
            return UNARY[self.function](arguments[0])
        return BINARY[self.function](arguments[0], arguments[1])
