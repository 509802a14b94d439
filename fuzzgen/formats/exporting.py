"""What the writers of other tools' formats share: names, and an account of what does not fit."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from fuzzgen.formats.assemble import distinct
from fuzzgen.formats.errors import FormatError
from fuzzgen.model import (
    PRODUCT,
    SUM,
    And,
    Condition,
    Conjunction,
    Defuzzifier,
    Disjunction,
    Input,
    Is,
    Negation,
    Not,
    Or,
    Output,
    Ramp,
    RuleBlock,
    Shape,
    Singleton,
    System,
)
from fuzzgen.model.archimedean import Einstein, Hamacher
from fuzzgen.model.formula import BINARY, UNARY
from fuzzgen.model.lobes import is_point
from fuzzgen.model.renaming import renamed
from fuzzgen.model.sentences import KEYWORDS

T = TypeVar("T")

RESERVED = frozenset(
    {*KEYWORDS, *UNARY, *BINARY, "any", "pi", "inf", "infinity", "nan", "term", "rule"}
    | {
        f"end_{part}"
        for part in ("var", "fuzzify", "defuzzify", "ruleblock", "function_block", "option")
    }
    | {"gt", "ge", "lt", "le", "eq", "neq", "pow", "ceil", "floor", "round", "fabs", "fmod"}
)
_SAME_NORMS: Mapping[Conjunction, Conjunction] = {Hamacher(1): PRODUCT, Hamacher(2): Einstein()}


def _plain_norm(norm: Conjunction) -> Conjunction:
    return _SAME_NORMS.get(norm, norm)


class ConversionWarning(UserWarning):
    """A file was written, but its format has no place for some part of the model."""


@dataclass
class Losses:
    """A part that decides the results is refused. Any other is left out, with a warning."""

    suffix: str
    _refused: dict[str, None] = field(default_factory=dict)
    _noted: dict[str, None] = field(default_factory=dict)

    def refuse(self, what: str) -> None:
        self._refused[what] = None

    def note(self, what: str) -> None:
        self._noted[what] = None

    def name_of(self, norm: T, names: Mapping[str, T]) -> str:
        """The format's first name for a norm or a defuzzifier."""
        plain: object = norm
        if isinstance(norm, Conjunction):
            plain = _plain_norm(norm)
        elif isinstance(norm, Disjunction):
            plain = Disjunction(_plain_norm(norm.dual))
        name = next((name for name, known in names.items() if known == plain), "")
        if not name:
            self.refuse(f"the operator {norm}")
        return name

    def settle(self) -> None:
        if self._refused:
            listed = list(self._refused)
            more = f"; and {len(listed) - 8} more" if len(listed) > 8 else ""
            raise FormatError(f"a {self.suffix} file cannot hold {'; '.join(listed[:8])}{more}")
        for note in self._noted:
            warnings.warn(f"{self.suffix}: {note}", ConversionWarning, stacklevel=5)


def identifier(name: str) -> str:
    """One ASCII word that is no keyword."""
    from anyascii import anyascii

    word = re.sub(r"[^A-Za-z0-9_]+", "_", anyascii(name))
    word = word if word == name else word.strip("_")
    return word + "_" * (word.lower() in RESERVED) if re.match(r"[A-Za-z_]", word) else f"n{word}"


Namer = Callable[[list[str]], list[str]]


def identifiers(names: list[str]) -> list[str]:
    """A name that is already an identifier stays as it is."""
    order = sorted(range(len(names)), key=lambda index: identifier(names[index]) != names[index])
    found = dict(zip(order, distinct(identifier(names[index]) for index in order), strict=True))
    return [found[index] for index in range(len(names))]


def _with_names(system: System, namer: Namer, losses: Losses) -> System:
    changed: list[str] = []

    def new_names(names: list[str]) -> dict[str, str]:
        found = dict(zip(names, namer(names), strict=True))
        changed.extend(f"{old!r} is now {new}" for old, new in found.items() if old != new)
        return found

    variables: tuple[Input | Output, ...] = system.inputs + system.outputs
    names = new_names([variable.name for variable in variables])
    terms = {
        (variable.name, old): new
        for variable in variables
        for old, new in new_names([term.name for term in variable.terms]).items()
    }
    if changed := list(dict.fromkeys(changed)):
        more = f" and {len(changed) - 8} more" if len(changed) > 8 else ""
        losses.note(f"names were changed to suit the format: {', '.join(changed[:8])}{more}")
    return renamed(system, names, terms)


def _without_negations(
    condition: Condition, block: RuleBlock, losses: Losses, *, negated: bool = False
) -> Condition:
    """With each NOT moved to its terms, by De Morgan's laws."""
    if isinstance(condition, Is):
        if negated and condition.hedges[-1:] == (Not(),):
            return replace(condition, hedges=condition.hedges[:-1])
        return replace(condition, hedges=condition.hedges + (Not(),) * negated)
    if isinstance(condition, Negation):
        return _without_negations(condition.part, block, losses, negated=not negated)
    dual = _plain_norm(block.disjunction.dual) == _plain_norm(block.conjunction)
    if negated and len(condition.parts) > 1 and not dual:
        losses.refuse("'not' before parentheses, where OR is not the dual of AND")
    kind = And if isinstance(condition, And) != negated else Or
    return kind(
        tuple(_without_negations(part, block, losses, negated=negated) for part in condition.parts)
    )


def _plain_output(system: System, output: Output, losses: Losses) -> Output:
    counts = Counter(c.term for r in system.rules for c in r.conclusions if c.output == output.name)
    if output.merge and max(counts.values(), default=0) > 1:
        # Merging first is the same as aggregating only by max, or where nothing is clipped.
        linear = output.defuzzifier.weighs_values or output.implication == PRODUCT
        if output.merge != output.joins_sets_by or not (linear or str(output.merge) == "max"):
            losses.refuse(f"the merging of equal conclusions by {output.merge} in {output.name!r}")
    for term in (term for term in output.terms if isinstance(term.meaning, Shape)):
        if output.defuzzifier.weighs_values:
            if not isinstance(term.meaning, Ramp | Singleton):
                losses.note("fuzzylite inverts curved Tsukamoto terms exactly only after version 6")
        elif is_point(term.shape(), output.low, output.high):
            losses.note(f"a tool that samples its sets misses {term.name!r}, which has no width")
    if output.samples:
        losses.note(f"the {output.samples} samples of {output.name!r} are left to the reading tool")
    if output.hidden and not system.decisions:
        losses.note(f"the hidden output {output.name!r} becomes an ordinary one")
    output = replace(output, merge=None, samples=None, hidden=False)
    if output.defuzzifier is Defuzzifier.WEIGHTED_AREA:
        return replace(output, defuzzifier=Defuzzifier.CENTROID, aggregation=SUM)
    return output


def portable(system: System, losses: Losses, namer: Namer = identifiers) -> System:
    """The same results, from only what all of the other formats have."""
    if system.stack or (system.type > 1 and losses.suffix != ".fis"):
        kind = "a general" if system.stack and system.type == 2 else "an interval"
        losses.refuse(f"{kind} type-{system.type} system")
        losses.settle()
    for end in (output for output in system.outputs if output.end_of):
        losses.refuse(f"{end.name!r}, which is one end of an interval")
    for variable in system.inputs:
        if variable.source:
            losses.refuse(f"a fuzzy tree ({variable.source!r} feeds {variable.name!r})")
        if variable.categories:
            labels = ", ".join(variable.categories)
            losses.note(f"{variable.name!r} takes 0, 1 and so on, in place of {labels}")
    if system.build:
        losses.note("the options under [build] are left out")
    for decision in system.decisions:
        losses.note(
            f"the class {decision.name!r} is left out; it is the one with the highest score"
        )

    def plain_block(block: RuleBlock) -> RuleBlock:
        rules = (
            replace(rule, condition=_without_negations(rule.condition, block, losses))
            for rule in block.rules
        )
        return replace(block, rules=tuple(rules))

    outputs = tuple(_plain_output(system, output, losses) for output in system.outputs)
    plain = System(system.name, system.inputs, outputs, tuple(map(plain_block, system.blocks)))
    return _with_names(plain, namer, losses)


def one_line(text: str) -> str:
    """A title, without what could start a comment or end a field."""
    return " ".join(re.sub(r"[^\w .+-]", " ", text).split())
