"""Why a system gives its results for one row of inputs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fuzzgen.driver.reference import evaluate_program
from fuzzgen.model import Decision, Inference, Is, Output, Plane, System
from fuzzgen.model.inference import as_rows
from fuzzgen.model.logarithms import Floats
from fuzzgen.model.sentences import rule_text
from fuzzgen.program import Program
from fuzzgen.report.plots import Chart, Series, places_for

Grade = tuple[float, float]
"""A lower and an upper grade, which in type 1 are the same."""

_SET_POINTS = 201


@dataclass(frozen=True)
class Reading:
    name: str
    value: float
    label: str | None
    grades: list[tuple[str, Grade]]
    """Of an input's terms, or the heights of an output's; those of 0 are left out."""


@dataclass(frozen=True)
class Result(Reading):
    fired: bool
    fixed: float | str | None
    """What the fixed-point program gives."""
    chart: Chart | None


@dataclass(frozen=True)
class Account:
    inputs: list[Reading]
    rules: list[tuple[int, Grade]]
    """The index and the strength of each rule that fires, the strongest first."""
    results: list[Result]


def _live(
    names: Sequence[str], lower: Sequence[Floats], upper: Sequence[Floats]
) -> list[tuple[str, Grade]]:
    triples = zip(names, lower, upper, strict=True)
    return [(name, (np.exp(a[0]), np.exp(b[0]))) for name, a, b in triples if b[0] > -np.inf]


def _aggregated(sides: Sequence[Inference], output: Output) -> Chart:
    """The output's set or, where it weighs values, a stem for each."""
    if not output.defuzzifier.weighs_values:
        sets = [side.aggregate(output) for side in sides]
        x = np.union1d(
            places_for(output, sets[1].shapes), np.linspace(output.low, output.high, _SET_POINTS)
        )
        lower, upper = (np.exp(one.log_grade(np.zeros(len(x), np.intp), x)) for one in sets)
        series = [Series("", x, upper, lower if sides[0] is not sides[1] else 0 * x)]
    else:
        found, heights = sides[1].heights(output)
        series = [
            Series(
                source.name,
                np.repeat(sides[1].concluded(output, source, level), 2),
                np.array([0, np.exp(level[0])]),
            )
            for source, level in zip(found, heights, strict=True)
            if level[0] > -np.inf
        ]
    top = max([1.0, *(float(one.y.max()) for one in series)])
    return Chart(output.name, output.name, "grade", tuple(series), (0.0, top))


def explain(system: System, row: ArrayLike, program: Program | None = None) -> Account:
    rows = as_rows(system, row)
    whole = Inference(system, rows)
    sides = [whole.side(Plane(), upper=False) if system.type > 1 else whole, whole]
    inputs = []
    for variable in system.inputs:
        names, value = [term.name for term in variable.terms], float(whole.crisp(variable.name)[0])
        lower, upper = ([side.grade(Is(variable.name, name)) for name in names] for side in sides)
        label = variable.categories[round(value)] if variable.categories else None
        inputs.append(Reading(variable.name, value, label, _live(names, lower, upper)))
    live = whole.firing_rules()
    lower, upper = ([side.strength(index) for index in live] for side in sides)
    strengths = [(np.exp(a[0]), np.exp(b[0])) for a, b in zip(lower, upper, strict=True)]
    fixed = evaluate_program(system, program, rows).values[0] if program else None
    results = []
    for column, result in enumerate(system.results):
        values, fired = whole.result(result)
        value, other = float(values[0]), None if fixed is None else float(fixed[column])
        if isinstance(result, Decision):
            label = result.labels[int(value)]
            second = None if other is None else result.labels[int(other)]
            results.append(Result(result.name, value, label, [], bool(fired[0]), second, None))
            continue
        (found, lows), (_, highs) = (side.heights(result) for side in sides)
        grades = _live([source.name for source in found], list(lows), list(highs))
        chart = None if result.end_of else _aggregated(sides, result)
        results.append(Result(result.name, value, None, grades, bool(fired[0]), other, chart))
    return Account(
        inputs, sorted(zip(live, strengths, strict=True), key=lambda r: -r[1][1]), results
    )


def _grade_text(grade: Grade) -> str:
    return " to ".join(dict.fromkeys(f"{end:.3g}" for end in grade))


def _value_text(system: System, name: str, value: float | str) -> str:
    return value if isinstance(value, str) else system.variable(name).text(value)


def _reading_text(system: System, reading: Reading) -> str:
    value = _value_text(
        system, reading.name, reading.value if reading.label is None else reading.label
    )
    grades = ", ".join(f"{name} {_grade_text(grade)}" for name, grade in reading.grades)
    return f"{reading.name} = {value}" + f" ({grades})" * bool(grades)


def account_lines(system: System, account: Account) -> Iterator[str]:
    yield from (_reading_text(system, reading) for reading in account.inputs)
    for index, strength in account.rules:
        sentence = rule_text(system.rules[index])
        yield f"  rule {index + 1} fires at {_grade_text(strength)}: {sentence}"
    for result in account.results:
        notes = ["no rule fires, so this is its default"] * (not result.fired)
        if result.fixed is not None:
            notes.append(f"{_value_text(system, result.name, result.fixed)} in fixed point")
        yield "; ".join([_reading_text(system, result), *notes])
