"""Models at the stated limits work, and those past them are refused."""

from dataclasses import replace

import numpy as np
import pytest

import fuzzgen
from fuzzgen import model as m
from fuzzgen.model.system import MOST_STAGES
from tests.checks import assert_no_warnings
from tests.models import one_rule_each, system

SIDES = (m.Term("low", m.Ramp(1, 0)), m.Term("high", m.Ramp(0, 1)))


def averaged(name, *formulas, **options):
    terms = tuple(m.Term(side.name, f) for side, f in zip(SIDES, formulas, strict=False))
    return m.Output(name, 0, 1, terms, defuzzifier=m.Defuzzifier.WEIGHTED_AVERAGE, **options)


def rule(condition, output, term):
    return m.Rule(condition, (m.Conclusion(output, term),))


def chain(count):
    """Each stage passes its input on."""
    inputs = [
        m.Input(f"x{k}", 0, 1, SIDES, source=f"y{k - 1}" if k else None) for k in range(count)
    ]
    outputs = [
        averaged(f"y{k}", m.Number(0), m.Number(1), hidden=k < count - 1) for k in range(count)
    ]
    rules = [rule(m.Is(f"x{k}", t.name), f"y{k}", t.name) for k in range(count) for t in SIDES]
    return m.System("chain", tuple(inputs), tuple(outputs), (m.RuleBlock(tuple(rules)),))


def test_the_longest_chain_of_systems():
    # A setting rules out a table of the surface, which would skip the chain.
    compiled = fuzzgen.compile(chain(MOST_STAGES), input_bits=6, tunable={"rule1": (0.99, 1)})
    assert compiled([1 / 3]) == pytest.approx([1 / 3], abs=1e-3)
    with pytest.raises(m.ModelError, match="'y32' ends a chain of more than the limit of 32"):
        chain(MOST_STAGES + 1)


def test_formulas_that_share_their_sources_take_no_exponential_time():
    means = [m.Linear(((f"y{k}", 0.5), (f"y{k + 1}", 0.5)), 0) for k in range(MOST_STAGES - 2)]
    formulas = [m.Name("x0"), m.Name("x1"), *means]
    outputs = tuple(averaged(f"y{k}", formula) for k, formula in enumerate(formulas))
    rules = tuple(rule(m.And(()), output.name, "low") for output in outputs)
    inputs = tuple(m.Input(f"x{k}", 0, 1, ()) for k in range(2))
    model = m.System("means", inputs, outputs, (m.RuleBlock(rules),))
    assert fuzzgen.compile(model, input_bits=3)([1, 0])[-1] == pytest.approx(1 / 3, abs=1e-3)


def test_nested_maxima_take_no_exponential_time():
    formula = m.Name("x0")
    for depth in range(24):
        formula = m.Call("max", (formula, m.Linear((("x1", depth / 23),), 0)))
    inputs = tuple(m.Input(f"x{k}", 0, 1, ()) for k in range(2))
    block = m.RuleBlock((rule(m.And(()), "y", "low"),))
    model = m.System("nested", inputs, (averaged("y", formula),), (block,))
    found = fuzzgen.compile(model, input_bits=2)([[1 / 3, 2 / 3], [1, 0]])
    assert found[:, 0] == pytest.approx([2 / 3, 1], abs=1e-3)


@pytest.mark.parametrize("optimize", ["speed", "size"])
def test_a_very_long_rule(optimize):
    inputs = tuple(m.Input(f"x{k}", 0, 1, SIDES) for k in range(3))
    rules = tuple(
        rule(m.And(tuple(m.Is(f"x{k % 3}", side.name) for k in range(300))), "y", side.name)
        for side in SIDES * 2
    )
    output = averaged("y", m.Number(0), m.Number(1))
    model = m.System("lengthy", inputs, (output,), (m.RuleBlock(rules),))
    compiled = fuzzgen.compile(model, input_bits=2, optimize=optimize)
    assert compiled([1 / 3, 1 / 3, 1 / 3]) == pytest.approx([1 / 3], abs=1e-3)
    assert_no_warnings(compiled, [["clang"]])
    assert compiled.files()["hdl/lengthy.v"]


def test_sets_that_cross_too_often_are_refused_unless_sampled():
    places = np.linspace(0, 1, 200).tolist()
    conditions = [m.Triangle(at - 0.01, at, at + 0.01) for at in places]
    sets = [m.Gaussian(10 * at, 0.03) for at in places]
    with pytest.raises(m.ModelError, match="200 sets of an output cross too often"):
        system(conditions, sets)([0.5])
    assert system(conditions, sets, samples=1001)([0.5]) == pytest.approx([5])


def test_a_system_has_a_block():
    with pytest.raises(m.ModelError, match="nor an empty block"):
        replace(one_rule_each([m.Number(0), m.Number(1)]), blocks=())
