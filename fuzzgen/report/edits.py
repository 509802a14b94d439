"""The changes that the viewer can make to a system. Each gives a new one, or a `ValueError`."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
import tomlkit

from fuzzgen.formats import dumps, loads
from fuzzgen.formats.errors import FormatError
from fuzzgen.model import (
    And,
    Conclusion,
    Input,
    Is,
    Number,
    Output,
    Rule,
    RuleBlock,
    System,
    Term,
    Triangle,
)
from fuzzgen.model.renaming import renamed
from fuzzgen.model.rules import propositions
from fuzzgen.model.variables import Defuzzifier

_OF_VALUES = (Defuzzifier.WEIGHTED_AVERAGE, Defuzzifier.WEIGHTED_SUM)


def plain(system: System) -> dict[str, Any]:
    """The content of its TOML file."""
    return tomllib.loads(dumps(system))


def _unused(stem: str, taken: Sequence[str]) -> str:
    return next(name for number in count(1) if (name := f"{stem}{number}") not in taken)


def _three_terms() -> tuple[Term, ...]:
    peaks = {"low": 0.0, "medium": 0.5, "high": 1.0}
    return tuple(Term(name, Triangle(at - 0.5, at, at + 0.5)) for name, at in peaks.items())


def blank(name: str) -> System:
    """The least that is a system: an input, an output, and no rules."""
    variables = Input("input1", 0, 1, _three_terms()), Output("output1", 0, 1, _three_terms())
    return System(name, variables[:1], variables[1:], (RuleBlock(()),))


def set_value(system: System, path: Sequence[str | int], value: object) -> System:
    """Set, append or, with None, remove an entry of the TOML file."""
    content = plain(system)
    container: Any = content
    for key in path[:-1]:
        container = container[key]
    _put(container, path[-1], value)
    if "slices" not in content:
        # The terms then decide the type.
        content.pop("type", None)
    try:
        return loads(tomlkit.dumps(content))
    except FormatError as error:
        raise ValueError(error.cause) from None


def _put(container: Any, key: Any, value: object) -> None:
    if value is None:
        if isinstance(container, list) or key in container:
            del container[key]
    elif key == len(container):
        container.append(value)
    else:
        container[key] = value


def _with_rules(system: System, change: Callable[[Rule], Rule | None]) -> tuple[RuleBlock, ...]:
    return tuple(replace(b, rules=tuple(filter(None, map(change, b.rules)))) for b in system.blocks)


def _with_terms(
    system: System, name: str, terms: Sequence[Term], blocks: tuple[RuleBlock, ...]
) -> System:
    return replace(
        system,
        inputs=tuple(
            replace(v, terms=tuple(terms)) if v.name == name else v for v in system.inputs
        ),
        outputs=tuple(
            replace(v, terms=tuple(terms)) if v.name == name else v for v in system.outputs
        ),
        blocks=blocks,
    )


def _without(system: System, gone: Callable[[str, str], bool]) -> tuple[RuleBlock, ...]:
    """Rules lose the conclusions that are gone, and go too if they read what is gone."""

    def change(rule: Rule) -> Rule | None:
        kept = tuple(c for c in rule.conclusions if not gone(c.output, c.term))
        reads = any(gone(p.variable, p.term) for p in propositions(rule.condition))
        return None if reads or not kept else replace(rule, conclusions=kept)

    return _with_rules(system, change)


def add_variable(system: System, kind: str) -> System:
    name = _unused(kind, [variable.name for variable in system.inputs + system.outputs])
    if kind == "input":
        return replace(system, inputs=(*system.inputs, Input(name, 0, 1, _three_terms())))
    return replace(system, outputs=(*system.outputs, Output(name, 0, 1, _three_terms())))


def remove_variable(system: System, variable: str) -> System:
    return replace(
        system,
        inputs=tuple(v for v in system.inputs if v.name != variable),
        outputs=tuple(v for v in system.outputs if v.name != variable),
        blocks=_without(system, lambda name, _: name == variable),
    )


def rename_variable(system: System, variable: str, name: str) -> System:
    return renamed(system, {variable: name})


def set_defuzzifier(system: System, variable: str, way: str) -> System:
    """Between Mamdani and Sugeno, sets turn into their peaks and constants into triangles."""
    output, wanted = system.output(variable), Defuzzifier(way)
    values = wanted in _OF_VALUES

    def fitting(term: Term) -> Term:
        if values and not term.formulas:
            places = np.linspace(output.low, output.high, 201)
            grades = term.shape()(places)
            return Term(
                term.name, Number(float(output.text(places[grades == grades.max()].mean())))
            )
        if not values and isinstance(term.meaning, Number):
            at, width = term.meaning.value, output.span / len(output.terms)
            return Term(term.name, Triangle(at - width, at, at + width))
        return term

    terms = (
        output.terms
        if values == (output.defuzzifier in _OF_VALUES)
        else tuple(map(fitting, output.terms))
    )
    changed = replace(output, defuzzifier=wanted, terms=terms)
    return replace(system, outputs=tuple(changed if o is output else o for o in system.outputs))


def add_term(system: System, variable: str) -> System:
    owner = system.variable(variable)
    middle, name = owner.low + owner.span / 2, _unused("term", [t.name for t in owner.terms])
    constant = isinstance(owner, Output) and owner.defuzzifier in _OF_VALUES
    meaning = (
        Number(middle)
        if constant
        else Triangle(middle - owner.span / 4, middle, middle + owner.span / 4)
    )
    return _with_terms(system, variable, [*owner.terms, Term(name, meaning)], system.blocks)


def remove_term(system: System, variable: str, term: str) -> System:
    kept = [one for one in system.variable(variable).terms if one.name != term]
    return _with_terms(
        system, variable, kept, _without(system, lambda *pair: pair == (variable, term))
    )


def rename_term(system: System, variable: str, term: str, name: str) -> System:
    return renamed(system, terms={(variable, term): name})


def add_rule(system: System, block: int) -> System:
    """One that reads the first term of each input, for the user to edit."""
    parts = tuple(Is(v.name, v.terms[0].name) for v in system.arguments if v.terms)
    conclusions = tuple(Conclusion(o.name, o.terms[0].name) for o in system.outputs if o.terms)
    rule, old = Rule(parts[0] if len(parts) == 1 else And(parts), conclusions), system.blocks[block]
    blocks = tuple(replace(b, rules=(*b.rules, rule)) if b is old else b for b in system.blocks)
    return replace(system, blocks=blocks)


EDITS: dict[str, Callable[..., System]] = {
    edit.__name__: edit
    for edit in (
        set_value,
        add_variable,
        remove_variable,
        rename_variable,
        set_defuzzifier,
        add_term,
        remove_term,
        rename_term,
        add_rule,
    )
}
