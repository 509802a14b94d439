"""Bounds that hold for every input: on a Sugeno output, and on how weak a rule can be."""

from functools import lru_cache
from math import log

import numpy as np

from fuzzgen.lower.context import Context
from fuzzgen.lower.formulas import Formulas, as_linear
from fuzzgen.lower.plan import Method, Plan, Tune
from fuzzgen.lower.reals import Real
from fuzzgen.lower.sugeno import TSUKAMOTO_LEVELS
from fuzzgen.model import (
    And,
    Condition,
    Defuzzifier,
    Formula,
    Input,
    Is,
    Output,
    Reducer,
    Shape,
    System,
)
from fuzzgen.model.footprints import as_interval
from fuzzgen.model.lobes import scan_points, support, tsukamoto
from fuzzgen.model.rules import propositions
from fuzzgen.model.sources import sources
from fuzzgen.program import Port

Interval = tuple[float, float]

_BOUNDING_PLAN = Plan(Tune.FPGA, True, Method.GENERAL, 1.0, False, 24, 24, 24, 24, 1e-4, 1)
# Next to a foot, a grade is taken to be at least 2 to the minus this.
_OCTAVES_AT_A_FOOT = 64


def value_ranges(system: System) -> dict[str, Interval]:
    """A range that each variable never leaves: its own, widened where a Sugeno output needs it."""
    found: dict[str, Interval] = {}
    for name in system.feeders:
        found[name] = _value_range(system, name, found)
    return found


def _value_range(system: System, name: str, known: dict[str, Interval]) -> Interval:
    variable = system.variable(name)
    if isinstance(variable, Input) or variable.saturate:
        return variable.low, variable.high
    whole = system.output(variable.end_of or name)
    low, high = (
        _concluded_range(system, whole, known)
        if whole.defuzzifier.weighs_values
        else (whole.low, whole.high)
    )
    slack = 1e-9 * variable.span
    low = low if low < variable.low - slack else variable.low
    return low, high if high > variable.high + slack else variable.high


def firing_box(system: System, condition: Condition) -> dict[str, Interval]:
    """For some inputs, the stretch outside which the condition cannot hold."""
    box = {}
    for part in condition.parts if isinstance(condition, And) else (condition,):
        if isinstance(part, Is) and isinstance(variable := system.variable(part.variable), Input):
            shape = variable.term(part.term).shape(part.hedges)
            box[variable.name] = support(shape, variable.low, variable.high) or (variable.low,) * 2
    return box


def _concluded_range(system: System, output: Output, known: dict[str, Interval]) -> Interval:
    found = sources(system, output)
    named = {name for term in output.terms for f in term.formulas for name in f.variables}
    whole = {name: known[name] for name in sorted(named)}
    ends = []
    for source in found:
        for index, _ in source.rules:
            # Wu-Mendel's bounds depend on conclusions that do not fire, too.
            narrows = named and not (system.type > 1 and output.reducer is Reducer.WU_MENDEL)
            box = whole | firing_box(system, system.rules[index].condition) if narrows else whole
            ends += [_meaning_range(end, box) for end in {*source.ends}]
    if output.defuzzifier is Defuzzifier.WEIGHTED_SUM:
        return sum(min(low, 0) for low, _ in ends), sum(max(high, 0) for _, high in ends)
    lowest = min((low for low, _ in ends), default=output.low)
    return lowest, max((high for _, high in ends), default=output.high)


def _meaning_range(meaning: Shape | Formula, box: dict[str, Interval]) -> Interval:
    if isinstance(meaning, Shape):
        places = tsukamoto(meaning, TSUKAMOTO_LEVELS)
        return float(places.min()), float(places.max())
    if (linear := as_linear(meaning)) is not None:
        return linear.bounds(box.__getitem__)
    # Lowering the formula proves its range.
    context = Context(_BOUNDING_PLAN)
    ports = {name: Port(name, name, 16, *box[name]) for name in meaning.variables}
    reals = {n: Real.at_port(context.builder.input(p), p) for n, p in ports.items()}
    return Formulas(context, reals.__getitem__, 24).lower(meaning).bounds


@lru_cache(maxsize=4096)
def _term_octaves(shape: Shape, low: float, high: float) -> float:
    levels = shape.log_grade(scan_points(shape, low, high))
    if shape.straight or (levels == -np.inf).any():
        return _OCTAVES_AT_A_FOOT
    return float(-levels.min() / log(2))


def deepest_octaves(system: System) -> float:
    """A bound on -log2 of any strength that is not 0: that of the product of its grades."""
    deepest = 0.0
    for rule in system.rules:
        octaves = -log(rule.weight or 1) / log(2)
        for proposition in propositions(rule.condition):
            variable = system.variable(proposition.variable)
            if isinstance(variable, Input):
                shape = variable.term(proposition.term).shape(proposition.hedges)
                octaves += _term_octaves(as_interval(shape).lower, variable.low, variable.high)
            else:
                octaves += 2 * deepest
        powers = [getattr(h, "exponent", 1) for c in rule.conclusions for h in c.hedges]
        deepest = max(deepest, octaves * float(np.prod(np.maximum(powers, 1))))
    return deepest + _OCTAVES_AT_A_FOOT
