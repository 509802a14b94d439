"""For hardware, only the conclusions that can be live together are computed."""

from dataclasses import replace

import numpy as np
import pytest

import fuzzgen
from fuzzgen.emit.hardware.architecture import estimate, plan
from fuzzgen.lower.stairs import stairs
from fuzzgen.model import PRODUCT, SUM, Footprint, Number, Reducer, Stack
from fuzzgen.program import Builder, run
from fuzzgen.program.operations import Lookup, Multiply
from fuzzgen.program.statements import Assign, walk
from tests.models import example, grid, with_output
from tests.programs import finish, port


def with_rules(system, change):
    (block,) = system.blocks
    return replace(system, blocks=(replace(block, rules=tuple(change(block.rules))),))


def with_intervals(system):
    """Conclusions whose right ends lie in another order than their left ends."""
    terms = system.outputs[0].terms
    ends = [Footprint(lower=Number(end)) for end in (-0.9, 0.6, 0.1, 0.5, 0.9)]
    return with_output(
        system, terms=tuple(replace(t, footprint=e) for t, e in zip(terms, ends, strict=True))
    )


def weighted(rules):
    return (replace(rule, weight=1 - number % 3 / 4) for number, rule in enumerate(rules))


def compile_ranked(system):
    """A faulty datapath would fail the tolerance, and the compiler would choose another."""
    compiled = fuzzgen.compile(system, tune="fpga", input_bits=12, output_bits=12)
    operations = (s.operation for s in walk(compiled.program.body) if isinstance(s, Assign))
    assert "feeds" in {op.table.name for op in operations if isinstance(op, Lookup)}
    assert compiled.max_error <= 1e-3
    return compiled


@pytest.mark.parametrize(("name", "multipliers"), [("pd49_mamdani", 20), ("it2_pd25", 28)])
def test_few_multipliers_serve_all_conclusions(name, multipliers):
    compiled = compile_ranked(example(name))
    assert estimate(plan(compiled.program, compiled.options.hardware)).multipliers <= multipliers


VARIANTS = {
    "weights": lambda: with_rules(example("pd49_mamdani"), weighted),
    "a missing rule": lambda: with_rules(
        example("pd49_mamdani"), lambda rules: rules[:9] + rules[10:]
    ),
    "sums": lambda: with_output(example("pd49_mamdani"), implication=PRODUCT, aggregation=SUM),
    "intervals": lambda: with_intervals(example("it2_pd25")),
    "nie-tan": lambda: with_output(example("it2_pd25"), reducer=Reducer.NIE_TAN),
    "bmm": lambda: with_output(example("it2_pd25"), reducer=Reducer.BMM),
    "type-3": lambda: replace(example("it2_pd25"), stack=Stack(3, 2)),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", VARIANTS)
def test_other_kinds_of_system(name):
    compile_ranked(VARIANTS[name]())


def test_conclusions_in_no_order():
    compile_ranked(grid([4, 4]))


@pytest.mark.parametrize(("slope", "multiplies"), [(0.05, False), (1, True)])
def test_stairs_stay_within_the_allowance(slope, multiplies):
    def curve(slope):
        return lambda codes: (500 + 300 * slope * np.sin(codes[None] / 300), 1.5)

    builder, slopes, caps = Builder(), (slope, -0.01), (1023, 600)
    row, code = builder.input(port("row", 1)), builder.input(port("code", 10))
    value = stairs(list(map(curve, slopes)), caps, 10).value("y", row, code)
    program = finish(builder, "stairs", [value])
    assert any(isinstance(s.operation, Multiply) for s in program.body) == multiplies
    for row, cap in enumerate(caps):
        codes = np.arange(cap + 1)
        found = run(program, np.column_stack([codes * 0 + row, codes]))[:, 0]
        assert np.abs(found - curve(slopes[row])(codes)[0][0]).max() <= 1.5


def test_a_jump_has_no_stairs():
    assert stairs([lambda codes: (100.0 * (codes[None] > 300), 1.5)], [1023], 10) is None
