"""Rules: conditions, conclusions, and blocks that share their AND and OR."""

from collections.abc import Iterator
from dataclasses import dataclass

from fuzzgen.model.catalog import MAX, MIN
from fuzzgen.model.errors import ModelError
from fuzzgen.model.hedges import Hedge
from fuzzgen.model.norms import Conjunction, Disjunction


@dataclass(frozen=True)
class Is:
    """`variable is term`. For an output, the term's activation by the rules so far."""

    variable: str
    term: str
    hedges: tuple[Hedge, ...] = ()
    """Innermost first: "not very hot" has (Power(2), Not())."""


@dataclass(frozen=True)
class And:
    """All parts, folded from left to right. With none, it always holds."""

    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Or:
    """Any part, folded from left to right. With none, it never holds."""

    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Negation:
    """1 minus a condition in parentheses."""

    part: "Condition"


Condition = Is | And | Or | Negation


def propositions(condition: Condition) -> Iterator[Is]:
    """Every `Is` in a condition, from left to right."""
    match condition:
        case Is():
            yield condition
        case Negation(part):
            yield from propositions(part)
        case And(parts) | Or(parts):
            for part in parts:
                yield from propositions(part)


@dataclass(frozen=True)
class Conclusion:
    """`output is term`."""

    output: str
    term: str
    negated: bool = False
    """Conclude the complement of the term's set."""
    hedges: tuple[Hedge, ...] = ()
    """Applied to the rule's weighted strength, innermost first."""


@dataclass(frozen=True)
class Rule:
    """Its strength is `weight` times the grade of its condition."""

    condition: Condition
    conclusions: tuple[Conclusion, ...]
    weight: float = 1.0

    def __post_init__(self) -> None:
        if not 0 <= self.weight <= 1:
            raise ModelError(f"a rule's weight must lie between 0 and 1, not {self.weight:.15g}")


@dataclass(frozen=True)
class RuleBlock:
    rules: tuple[Rule, ...]
    conjunction: Conjunction = MIN
    disjunction: Disjunction = MAX
    name: str = ""
