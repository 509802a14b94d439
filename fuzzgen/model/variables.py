"""Inputs, outputs and their terms."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from functools import cached_property, reduce
from math import log10

from fuzzgen.model.catalog import MAX, MIN, PRODUCT, SUM
from fuzzgen.model.errors import ModelError, require_finite
from fuzzgen.model.footprints import Footprint, Interval
from fuzzgen.model.formula import Formula
from fuzzgen.model.hedges import Hedge, Modified
from fuzzgen.model.lobes import direction
from fuzzgen.model.norms import Aggregation, Conjunction
from fuzzgen.model.reducers import Reducer
from fuzzgen.model.shapes import Shape, Singleton


def require_distinct(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if not name:
            raise ModelError(f"one of the {what} has no name")
        if count > 1:
            raise ModelError(f"two of the {what} are named {name!r}")


@dataclass(frozen=True)
class Term:
    """A word and its meaning: a fuzzy set, or the formula that a Sugeno rule concludes."""

    name: str
    meaning: Shape | Formula
    height: float = 1.0
    footprint: Footprint | None = None
    """Makes it a type-2 set, or an interval between two formulas."""

    def __post_init__(self) -> None:
        if not 0 < self.height <= 1:
            raise ModelError(f"term {self.name!r}: a height lies in (0, 1], not {self.height:.15g}")
        if self.footprint is None:
            return
        try:
            if isinstance(self.meaning, Shape):
                self.shape()
            elif not isinstance(self.footprint.lower, Formula):
                raise ModelError("the other end of a formula's interval must be a formula")
        except ModelError as error:
            raise ModelError(f"term {self.name!r}: {error}") from None

    @property
    def formulas(self) -> tuple[Formula, ...]:
        """Its formula, or both ends of its interval; none for a set."""
        meanings = self.meaning, self.footprint and self.footprint.lower
        return tuple(meaning for meaning in meanings if isinstance(meaning, Formula))

    def shape(self, hedges: tuple[Hedge, ...] = ()) -> Shape:
        """The membership function with its height and these hedges, innermost first."""
        if not isinstance(self.meaning, Shape):
            raise ModelError(f"term {self.name!r} is a formula, where a fuzzy set is needed")
        if self.footprint:
            plain = Interval.of(self.meaning, self.height, self.footprint)
            return reduce(Interval.hedged, hedges, plain)
        if self.height == 1 and not hedges:
            return self.meaning
        return Modified(self.meaning, self.height, hedges)


def text_within(value: float, low: float, high: float, digits: int = 6) -> str:
    """A value in so many digits, besides those that the whole of its range shares."""
    shared = int(log10(max(abs(low), abs(high)) / (high - low)))
    return f"{value:.{min(digits + shared, 17)}g}"


@dataclass(frozen=True)
class Variable:
    name: str
    low: float
    high: float
    terms: tuple[Term, ...]

    def __post_init__(self) -> None:
        require_finite(f"the range of {self.name!r}", self.low, self.high, self.span)
        if self.low >= self.high:
            raise ModelError(
                f"the range of {self.name!r} must rise, "
                f"but runs from {self.low:.15g} to {self.high:.15g}"
            )
        require_distinct(f"terms of {self.name!r}", (term.name for term in self.terms))
        for term in self.terms:
            shape = (
                term.shape()
                if term.footprint and term.footprint.lower and not term.formulas
                else None
            )
            if (
                isinstance(shape, Interval)
                and (x := shape.crossing(self.low, self.high)) is not None
            ):
                raise ModelError(
                    f"term {term.name!r} of {self.name!r}: the lower function lies above the "
                    f"upper one at {self.text(x)}"
                )

    @property
    def span(self) -> float:
        return self.high - self.low

    def text(self, value: float, digits: int = 6) -> str:
        return text_within(value, self.low, self.high, digits)

    @cached_property
    def _terms_by_name(self) -> dict[str, Term]:
        return {term.name: term for term in self.terms}

    def term(self, name: str) -> Term:
        if name not in self._terms_by_name:
            known = ", ".join(term.name for term in self.terms[:12]) or "none"
            raise ModelError(f"{self.name!r} has no term {name!r}; its terms are {known}")
        return self._terms_by_name[name]

    def _require_sets(self) -> None:
        for term in self.terms:
            if not isinstance(term.meaning, Shape):
                raise ModelError(f"term {term.name!r} of {self.name!r} must be a fuzzy set")


@dataclass(frozen=True)
class Input(Variable):
    """A crisp value, clamped to its range."""

    _: KW_ONLY
    source: str | None = None
    """The output that feeds it in a fuzzy tree. Without one, the caller gives its value."""
    categories: tuple[str, ...] = ()
    """Labels of the values 0, 1, 2 and so on, for an input that is no quantity."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_sets()
        require_distinct(f"categories of {self.name!r}", self.categories)
        if self.categories and (self.low, self.high) != (0, len(self.categories) - 1):
            raise ModelError(f"the range of {self.name!r} must number its categories from 0")


class Defuzzifier(StrEnum):
    CENTROID = "centroid"
    BISECTOR = "bisector"
    SMALLEST_OF_MAXIMA = "som"
    MEAN_OF_MAXIMA = "mom"
    LARGEST_OF_MAXIMA = "lom"
    WEIGHTED_AREA = "weighted_area"
    """The centroids of the implied sets, weighted by their areas."""
    WEIGHTED_AVERAGE = "weighted_average"
    """Of formulas (Sugeno), or of the places where monotone sets reach the strength (Tsukamoto)."""
    WEIGHTED_SUM = "weighted_sum"
    CENTER_OF_SETS = "center_of_sets"
    """The weighted average of the centroids of the concluded sets."""

    @property
    def averages(self) -> bool:
        return self in (Defuzzifier.WEIGHTED_AVERAGE, Defuzzifier.CENTER_OF_SETS)

    @property
    def weighs_values(self) -> bool:
        return self.averages or self is Defuzzifier.WEIGHTED_SUM

    @property
    def seeks_maxima(self) -> bool:
        return self.name.endswith("MAXIMA")


@dataclass(frozen=True)
class Output(Variable):
    """A value that rules conclude.

    `implication`, `aggregation` and `samples` shape the set of a Mamdani output; a weighted
    average or sum has no use for them.
    """

    _: KW_ONLY
    defuzzifier: Defuzzifier = Defuzzifier.CENTROID
    implication: Conjunction = MIN
    aggregation: Aggregation = MAX
    merge: Aggregation | None = None
    """Joins rules with the same conclusion into one, first. Without it every rule counts."""
    samples: int | None = None
    """Read the set at this many evenly spaced points, ends included, in place of exactly."""
    default: float | None = None
    saturate: bool = False
    """Clamp the value to the range."""
    lock_previous: bool = False
    """Where no rule fires, the caller should keep the last value."""
    hidden: bool = False
    """It only feeds other parts of the system, and is no result."""
    reducer: Reducer = Reducer.KARNIK_MENDEL
    """For a system of type 2 or 3."""
    lower_share: float = 0.5
    """The share of the lower mean under the BMM reducer."""
    left_of: str | None = None
    """Makes it the left end of that output's interval. It then has no terms of its own."""
    right_of: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.defuzzifier.weighs_values or self.defuzzifier is Defuzzifier.CENTER_OF_SETS:
            self._require_sets()
        else:
            self._require_values()
        if self.implication not in (MIN, PRODUCT):
            raise ModelError(f"{self.name!r}: implication is min or product: {self.implication}")
        if self.samples is not None and not 2 <= self.samples <= 10_001:
            raise ModelError(f"{self.name!r}: samples must be 2 to 10001, not {self.samples}")
        if not 0 <= self.lower_share <= 1:
            raise ModelError(f"{self.name!r}: lower_share is 0 to 1, not {self.lower_share:.15g}")
        if self.end_of and (self.terms or (self.left_of and self.right_of)):
            raise ModelError(f"{self.name!r} is one end of an interval, and so has no terms")

    @property
    def end_of(self) -> str | None:
        return self.left_of or self.right_of

    def _require_values(self) -> None:
        for term in self.terms:
            meaning = term.meaning
            if not isinstance(meaning, Formula | Singleton) and not direction(meaning):
                raise ModelError(
                    f"term {term.name!r} of {self.name!r}: a weighted average or sum takes "
                    "formulas, or sets that only rise or only fall"
                )

    @property
    def fallback(self) -> float:
        """The value where no rule fires: the default if in range, else the middle."""
        if self.default is not None and self.low <= self.default <= self.high:
            return self.default
        return self.low + self.span / 2

    @property
    def joins_sets_by(self) -> Aggregation:
        """The aggregation that the defuzzifier sees."""
        adds = self.defuzzifier.weighs_values or self.defuzzifier is Defuzzifier.WEIGHTED_AREA
        return SUM if adds else self.aggregation

    @property
    def accumulation(self) -> Aggregation:
        """How the strengths of one term add up when a later rule reads that term."""
        return self.merge or (SUM if self.defuzzifier.weighs_values else self.aggregation)


@dataclass(frozen=True)
class Decision:
    """A classifier's result: the number of the highest score, and the first of those that tie."""

    name: str
    labels: tuple[str, ...]
    scores: tuple[str, ...]
    """One output for each label."""

    def __post_init__(self) -> None:
        require_distinct(f"classes of {self.name!r}", self.labels)
        if len(self.labels) < 2 or len(self.labels) != len(self.scores):
            raise ModelError(f"{self.name!r} needs two or more classes, and a score for each")
