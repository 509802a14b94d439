"""Conjunctions (t-norms), their duals, and the sum.

Every norm works on logarithms of grades, so weak activations keep their precision.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from fuzzgen.model.errors import ModelError, require_finite
from fuzzgen.model.logarithms import Floats, complement, log

# A difference of grades below this is rounding, and must not make a rule fire.
ROUNDING = 1e-13


@dataclass(frozen=True)
class Norm(ABC):
    """A function of two grades. Several grades fold from left to right."""

    @abstractmethod
    def log_apply(self, a: Floats, b: Floats) -> Floats:
        """The logarithm of the result from the logarithms of two grades."""

    def __call__(self, x: ArrayLike, y: ArrayLike) -> Floats:
        a, b = (log(np.asarray(grade, dtype=np.float64)) for grade in (x, y))
        return np.exp(self.log_apply(a, b))


@dataclass(frozen=True)
class Conjunction(Norm):
    """AND: it never decreases, 1 is its identity and 0 its zero."""

    kind: ClassVar[str]
    associative: ClassVar[bool] = True
    """Whether it is commutative and associative, so that the order of its grades is free."""

    def __str__(self) -> str:
        arguments = ", ".join(str(getattr(self, field.name)) for field in fields(self))
        return f"{self.kind}({arguments})" if arguments else self.kind

    def log_dual(self, a: Floats, b: Floats) -> Floats:
        """1 - T(1 - x, 1 - y), on logarithms."""
        dual = complement(self.log_apply(complement(a), complement(b)))
        return np.maximum(dual, np.maximum(a, b))

    def _require(self, holds: bool, needs: str, parameter: float) -> None:
        require_finite(f"the parameter of {self.kind}", parameter)
        if not holds:
            raise ModelError(f"{self.kind} needs a parameter {needs}, not {parameter:.15g}")


@dataclass(frozen=True)
class Minimum(Conjunction):
    """min(x, y)"""

    kind = "min"

    def log_apply(self, a: Floats, b: Floats) -> Floats:
        return np.minimum(a, b)

    def log_dual(self, a: Floats, b: Floats) -> Floats:
        return np.maximum(a, b)


def _log_excess(a: Floats, b: Floats, bar: float) -> Floats:
    """log(max(0, x + y - bar))."""
    low, high = np.minimum(a, b), np.maximum(a, b)
    shortfall = -np.expm1(high) + (bar - 1)
    excess = np.exp(low) - shortfall
    return np.where(shortfall == 0, low, log(np.where(excess > ROUNDING, excess, 0.0)))


@dataclass(frozen=True)
class Lukasiewicz(Conjunction):
    """max(0, x + y - 1)"""

    kind = "lukasiewicz"

    def log_apply(self, a: Floats, b: Floats) -> Floats:
        return _log_excess(a, b, 1.0)

    def log_dual(self, a: Floats, b: Floats) -> Floats:
        return np.minimum(np.logaddexp(a, b), 0.0)


@dataclass(frozen=True)
class Drastic(Conjunction):
    """min(x, y) if either is 1, else 0"""

    kind = "drastic"

    def log_apply(self, a: Floats, b: Floats) -> Floats:
        return np.where(np.maximum(a, b) >= 0, np.minimum(a, b), -np.inf)

    def log_dual(self, a: Floats, b: Floats) -> Floats:
        return np.where(np.minimum(a, b) > -np.inf, 0.0, np.maximum(a, b))


@dataclass(frozen=True)
class Nilpotent(Conjunction):
    """min(x, y) if x + y > 1, else 0"""

    kind = "nilpotent"

    def log_apply(self, a: Floats, b: Floats) -> Floats:
        return np.where(_log_excess(a, b, 1.0) > -np.inf, np.minimum(a, b), -np.inf)


@dataclass(frozen=True)
class DuboisPrade(Conjunction):
    """x y / max(x, y, alpha)"""

    kind = "dubois_prade"
    alpha: float

    def __post_init__(self) -> None:
        self._require(0 <= self.alpha <= 1, "from 0 to 1", self.alpha)

    def log_apply(self, a: Floats, b: Floats) -> Floats:
        if self.alpha == 0:
            return np.minimum(a, b)
        shortfall: Floats = np.minimum(np.maximum(a, b) - np.log(self.alpha), 0.0)
        return np.minimum(a, b) + shortfall


@dataclass(frozen=True)
class MayorTorrens(Conjunction):
    """max(0, x + y - alpha) if both are at most alpha, else min(x, y)"""

    kind = "mayor_torrens"
    alpha: float

    def __post_init__(self) -> None:
        self._require(0 <= self.alpha <= 1, "from 0 to 1", self.alpha)

    def log_apply(self, a: Floats, b: Floats) -> Floats:
        inside = np.exp(np.maximum(a, b)) < self.alpha
        return np.where(inside, _log_excess(a, b, self.alpha), np.minimum(a, b))


BASIC: dict[str, Conjunction] = {"D": Drastic(), "L": Lukasiewicz(), "M": Minimum()}
"""The t-norms that need no multiplier, from the weakest to the strongest."""


@dataclass(frozen=True)
class MonotoneSum(Conjunction):
    """One basic t-norm in each cell of a grid: 4 cells cut at p, or 9 cut at p and 1 - p.

    `cells` has a letter of `BASIC` for each cell, row by row; x picks the row and y the column.
    A grade equal to a cut belongs to the cell below it.
    """

    kind = "monotone_sum"
    associative = False
    cells: str
    p: float

    def __post_init__(self) -> None:
        if len(self.cells) not in (4, 9) or not set(self.cells) <= set(BASIC):
            raise ModelError(f"monotone_sum needs 4 or 9 of the letters D, L, M: {self.cells!r}")
        top = 1 if len(self.cells) == 4 else 0.5
        self._require(0 <= self.p <= top, f"from 0 to {top}", self.p)
        for line in (*self.rows, *zip(*self.rows, strict=True)):
            if any(before > after for before, after in pairwise(line)):
                raise ModelError(
                    f"the cells {self.cells!r} must not decrease (D < L < M) in a row or column"
                )

    @property
    def cuts(self) -> tuple[float, ...]:
        return (self.p,) if len(self.cells) == 4 else (self.p, 1 - self.p)

    @property
    def rows(self) -> list[str]:
        side = len(self.cuts) + 1
        return [self.cells[start : start + side] for start in range(0, side * side, side)]

    def log_apply(self, a: Floats, b: Floats) -> Floats:
        cuts = np.add(self.cuts, ROUNDING)
        row, column = np.searchsorted(cuts, np.exp(a)), np.searchsorted(cuts, np.exp(b))
        letter = np.array([list(line) for line in self.rows])[row, column]
        chosen = [letter == name for name in BASIC]
        return np.select(chosen, [basic.log_apply(a, b) for basic in BASIC.values()])


@dataclass(frozen=True)
class GeneratorConjunction(Conjunction):
    """outer(inner(x, y), S(g(x), g(y))), from comparators and adders alone.

    `norms` has three letters of `BASIC`: inner, outer, and the t-norm whose dual is S.
    `generator` names g: "step" is 1 above p and 0 up to it, "max" is max(x, p), and "add" is
    min(x + p, 1).
    """

    kind = "generator"
    associative = False
    norms: str
    generator: str
    p: float

    def __post_init__(self) -> None:
        if len(self.norms) != 3 or not set(self.norms) <= set(BASIC):
            raise ModelError(f"generator needs 3 of the letters D, L, M: {self.norms!r}")
        if self.generator not in ("step", "max", "add"):
            raise ModelError(f"a generator is step, max or add, not {self.generator!r}")
        self._require(0 <= self.p < 1, "from 0 to below 1", self.p)

    def _generate(self, level: Floats) -> Floats:
        if self.generator == "step":
            return np.where(np.exp(level) > self.p + ROUNDING, 0.0, -np.inf)
        either = Minimum() if self.generator == "max" else Lukasiewicz()
        return either.log_dual(level, log(np.asarray(self.p, dtype=np.float64)))

    def log_apply(self, a: Floats, b: Floats) -> Floats:
        inner, outer, joiner = (BASIC[letter] for letter in self.norms)
        bound = joiner.log_dual(self._generate(a), self._generate(b))
        return outer.log_apply(inner.log_apply(a, b), bound)


@dataclass(frozen=True)
class Disjunction(Norm):
    """OR: the dual of a conjunction, 1 - T(1 - x, 1 - y)."""

    dual: Conjunction

    def __str__(self) -> str:
        name = str(self.dual)
        return DUAL_NAMES.get(name, name)

    def log_apply(self, a: Floats, b: Floats) -> Floats:
        return self.dual.log_dual(a, b)


DUAL_NAMES = {"min": "max", "product": "probor", "lukasiewicz": "bounded_sum"}
"""Duals with a name of their own; any other goes by its conjunction's."""


@dataclass(frozen=True)
class Sum(Norm):
    """x + y, which may pass 1. It aggregates, but is no OR."""

    def __str__(self) -> str:
        return "sum"

    def log_apply(self, a: Floats, b: Floats) -> Floats:
        return np.logaddexp(a, b)


Aggregation = Disjunction | Sum
