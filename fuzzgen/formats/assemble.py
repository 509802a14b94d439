"""The last step of every reader: a checked system within the limits."""

from collections.abc import Callable, Iterable, Sequence

from fuzzgen.formats import limits
from fuzzgen.formats.errors import FormatError
from fuzzgen.model import Decision, Input, ModelError, Output, RuleBlock, RuleError, Stack, System
from fuzzgen.model.variables import Variable


def _require_few_terms(variable: Variable) -> None:
    limits.require_at_most(limits.TERMS, len(variable.terms), f"terms in {variable.name!r}")
    sets = [term for term in variable.terms if not term.formulas]
    most = limits.INPUT_SETS if isinstance(variable, Input) else limits.OUTPUT_SETS
    limits.require_at_most(most, len(sets), f"fuzzy sets in {variable.name!r}")
    for term in sets:
        points = getattr(term.meaning, "points", ())
        limits.require_at_most(limits.POINTS, len(points), f"points in {term.name!r}")


def assemble(
    name: str,
    inputs: Sequence[Input],
    outputs: Sequence[Output],
    blocks: Sequence[RuleBlock],
    line_of_rule: Callable[[int], int | None],
    decisions: Sequence[Decision] = (),
    stack: Stack | None = None,
    line_of_variable: Callable[[str], int | None] = lambda _: None,
) -> System:
    limits.require_at_most(limits.VARIABLES, len(inputs) + len(outputs), "variables")
    limits.require_at_most(limits.RULES, sum(len(block.rules) for block in blocks), "rules")
    for variable in (*inputs, *outputs):
        try:
            _require_few_terms(variable)
        except FormatError as error:
            raise FormatError(error.cause, line_of_variable(variable.name)) from None
    try:
        system = System(name, tuple(inputs), tuple(outputs), tuple(blocks), tuple(decisions), stack)
    except RuleError as error:
        raise FormatError(error.cause, line_of_rule(error.index)) from None
    except ModelError as error:
        named = [v.name for v in (*outputs, *inputs) if repr(v.name) in str(error)]
        raise FormatError(str(error), line_of_variable(named[0]) if named else None) from None
    return system


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with a number after each repeat."""
    wanted = list(names)
    taken, counts, result = set(wanted), dict.fromkeys(wanted, 0), []
    for name in wanted:
        counts[name] += 1
        unique = name
        if counts[name] > 1:
            while (unique := f"{name}_{counts[name]}") in taken:
                counts[name] += 1
            taken.add(unique)
        result.append(unique)
    return result
