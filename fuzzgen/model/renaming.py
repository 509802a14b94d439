"""The same system, with some variables or terms under new names."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from fuzzgen.model.formula import Call, Formula, Linear, Name
from fuzzgen.model.rules import And, Conclusion, Condition, Is, Negation, Or, Rule
from fuzzgen.model.system import System
from fuzzgen.model.variables import Input, Output, Term

V = TypeVar("V", Input, Output)


def _renamed_formula(formula: Formula, names: Mapping[str, str]) -> Formula:
    match formula:
        case Name(name):
            return Name(names[name])
        case Linear(coefficients, offset):
            return Linear(tuple((names[name], slope) for name, slope in coefficients), offset)
        case Call(function, arguments):
            return Call(function, tuple(_renamed_formula(part, names) for part in arguments))
    return formula


def renamed(
    system: System,
    variables: Mapping[str, str] = {},
    terms: Mapping[tuple[str, str], str] = {},
) -> System:
    """`terms` goes by the old names of a variable and its term."""
    names = {v.name: variables.get(v.name, v.name) for v in system.inputs + system.outputs}

    def term_name(variable: str, term: str) -> str:
        return terms.get((variable, term), term)

    def term(variable: str, old: Term) -> Term:
        new = replace(old, name=term_name(variable, old.name))
        if not old.formulas:
            return new
        meaning, *lower = (_renamed_formula(formula, names) for formula in old.formulas)
        footprint = old.footprint and replace(old.footprint, lower=lower[0])
        return replace(new, meaning=meaning, footprint=footprint)

    def variable(old: V, **references: str | None) -> V:
        changes = {key: name and names[name] for key, name in references.items()}
        own = tuple(term(old.name, one) for one in old.terms)
        return replace(old, name=names[old.name], terms=own, **changes)  # type: ignore[arg-type]

    def condition(old: Condition) -> Condition:
        match old:
            case Is():
                return Is(names[old.variable], term_name(old.variable, old.term), old.hedges)
            case Negation(part):
                return Negation(condition(part))
            case And(parts) | Or(parts):
                return type(old)(tuple(map(condition, parts)))

    def conclusion(old: Conclusion) -> Conclusion:
        return replace(old, output=names[old.output], term=term_name(old.output, old.term))

    def rule(old: Rule) -> Rule:
        return Rule(condition(old.condition), tuple(map(conclusion, old.conclusions)), old.weight)

    return replace(
        system,
        inputs=tuple(variable(v, source=v.source) for v in system.inputs),
        outputs=tuple(variable(v, left_of=v.left_of, right_of=v.right_of) for v in system.outputs),
        blocks=tuple(
            replace(block, rules=tuple(map(rule, block.rules))) for block in system.blocks
        ),
        decisions=tuple(
            replace(d, scores=tuple(names[score] for score in d.scores)) for d in system.decisions
        ),
    )
