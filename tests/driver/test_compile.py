"""What a build promises: its error, its findings, its ports and its folder."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import fuzzgen
from fuzzgen import model as m
from fuzzgen.driver import ToleranceError
from fuzzgen.driver.folder import BuildFolder
from fuzzgen.driver.planner import Planner
from fuzzgen.program import run
from tests.checks import assert_within_tolerance, probes_of
from tests.models import example, one_rule_each, system
from tests.tools import contents


@pytest.fixture(scope="module")
def compiled():
    return fuzzgen.compile(example("pd49_sugeno"))


def test_the_exhaustive_error_is_the_true_one():
    model = example("fan9")
    compiled = fuzzgen.compile(model, input_bits=9, exhaustive=True)
    axes = (binding.port.decode(np.arange(512)) for binding in compiled.program.inputs)
    rows = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    error = np.abs(compiled(rows) - model(rows)).max() / model.outputs[0].span
    assert compiled.accuracy.exhaustive and compiled.accuracy.tried == 512**2
    assert compiled.max_error == pytest.approx(error) and error <= 0.001


def test_the_check_on_tolerance_can_fail(compiled):
    stricter = replace(
        compiled, options=replace(compiled.options, tolerance=compiled.max_error / 2)
    )
    with pytest.raises(AssertionError):
        assert_within_tolerance(stricter, 10_000)


def test_words_are_still_trimmed_after_several_searches_fail(monkeypatch):
    search, verdicts = Planner._search, []

    def recorded(planner, program):
        verdicts.append((found := search(planner, program)).passes)
        return found

    monkeypatch.setattr(Planner, "_search", recorded)
    compiled = fuzzgen.compile(example("boiler125"), tune="fpga", input_bits=12, output_bits=12)
    assert verdicts.count(False) >= 4
    assert compiled.plan.grade_bits <= 12, "the ladder's own plan has 14"


@pytest.mark.parametrize("bits", [1, 3, 8, 24])
def test_port_widths(bits):
    compiled = fuzzgen.compile(example("pd49_sugeno"), input_bits=bits, output_bits=bits)
    assert_within_tolerance(compiled, 5000)
    assert {b.port.bits for b in compiled.program.inputs + compiled.program.outputs} == {bits}


def test_an_output_that_leaves_its_range_widens_its_codes_or_saturates():
    model = one_rule_each([m.Number(-90), m.Number(10)])
    assert fuzzgen.compile(model)([0.0]) == pytest.approx([-90], abs=0.01)
    assert fuzzgen.compile(model, ranges={"y": (0, 10)})([0.0]) == pytest.approx([0])


def test_weak_rules_keep_their_precision():
    model = system([m.Gaussian(0, 0.039), m.Gaussian(1, 0.039)], [m.Number(0), m.Number(10)])
    model = with_unused_input(model)
    compiled = fuzzgen.compile(model)
    place = compiled.program.inputs[0].port.decode(32800)
    assert compiled([place, 0]) == pytest.approx(model([place, 0]), abs=0.01)
    assert not compiled.findings.gaps


def with_unused_input(model):
    """So that no table of the surface takes the place of the rules."""
    return replace(model, inputs=(*model.inputs, m.Input("unused", 0, 1, ())))


@pytest.mark.parametrize("implication", [m.MIN, m.PRODUCT])
@pytest.mark.parametrize("idle", [m.Singleton(9), m.Triangle(11, 12, 13)], ids=["point", "outside"])
def test_a_strong_set_with_no_area_leaves_a_faint_one_its_say(idle, implication):
    conditions = [m.Gaussian(0, 0.1), m.Ramp(0, 1)]
    model = system(conditions, [m.Triangle(1, 2, 3), idle], implication=implication)
    assert fuzzgen.compile(with_unused_input(model))([1, 0]) == pytest.approx([2], abs=0.01)


@pytest.mark.parametrize("tune", ["avr", "arm", "fpga"])
@pytest.mark.parametrize("bits", [3, 4, 7, 10])
def test_no_rule_fires_at_the_very_foot_of_a_partition(bits, tune):
    terms = [m.Triangle(-1, 0, 0.66), m.Triangle(0, 0.66, 1), m.Triangle(0.66, 1, 2)]
    model = system(terms, [m.Number(0), m.Number(10), m.Number(3)])
    *rules, last = model.rules
    rules.append(replace(last, condition=m.And((last.condition, m.Or(())))))
    model = with_unused_input(replace(model, blocks=(m.RuleBlock(tuple(rules)),)))
    program, top = fuzzgen.compile(model, input_bits=bits, tune=tune).program, 2**bits - 1
    assert run(program, [[top - 1, 0], [top, 0]])[:, -1].tolist() == [1, 0]


def test_a_curved_grade_of_zero_fires_no_rule():
    falling = m.Term("t", m.make_shape("z", [-0.2, 0.78]))
    a = m.Input("a", 0, 1, (m.Term("other", m.make_shape("spike", [0.2, 1.86])), falling))
    b = m.Input("b", 0, 1, (m.Term("t", m.make_shape("spike", [0.2, 1.236])),))
    conditions = m.And((m.Is("b", "t"), m.Is("a", "t"))), m.Is("a", "t")
    rules = (m.Rule(c, (m.Conclusion("y", f"t{k}"),)) for k, c in enumerate(conditions))
    outputs = one_rule_each([m.Number(9), m.Number(2)]).outputs
    model = m.System("zero", (a, b), outputs, (m.RuleBlock(tuple(rules)),))
    program = fuzzgen.compile(model, input_bits=1).program
    assert run(program, [[0, 0], [1, 0], [1, 1]])[:, -1].tolist() == [1, 0, 0]


def test_a_tunable_constant_beside_a_long_formula_in_a_loop():
    inputs = tuple(m.Input(f"x{k}", 0, 1, ()) for k in range(3))
    line = m.Linear(tuple((variable.name, 2) for variable in inputs), 1)
    plain = system([m.Ramp(1, 0), m.Ramp(0, 1), m.Ramp(1, 2)], [m.Number(0)] * 3)
    terms = m.Term("t0", m.Number(5)), m.Term("t1", line), m.Term("t2", m.Number(1))
    output = replace(plain.outputs[0], terms=terms, merge=m.MAX)
    model = replace(plain, inputs=plain.inputs + inputs, outputs=(output,))
    compiled = fuzzgen.compile(model, optimize="size", tunable={"y.t0": (0, 10)})
    assert compiled([0.5, 1, 0, 1], {"y.t0": 9}) == pytest.approx([7], abs=0.01)


def test_a_formula_with_a_factor_that_is_constant_where_its_rule_fires():
    inputs = m.Input("x", 0, 1, (m.Term("off", m.Singleton(0)),)), m.Input("z", 0, 1, ())
    product = m.Call("*", (m.Call("tanh", (m.Name("x"),)), m.Name("z")))
    term = m.Term("t", m.Call("+", (m.Number(3), product)))
    output = m.Output("y", 0, 10, (term,), defuzzifier=m.Defuzzifier.WEIGHTED_AVERAGE)
    block = m.RuleBlock((m.Rule(m.Is("x", "off"), (m.Conclusion("y", "t"),)),))
    compiled = fuzzgen.compile(m.System("zero", inputs, (output,), (block,)))
    assert compiled([[0, 1], [1, 1]])[:, 0] == pytest.approx([3, 5], abs=0.01)


def test_an_output_saturates_where_its_model_says_though_its_codes_reach_further():
    model = with_unused_input(one_rule_each([m.Number(-5), m.Number(15)], saturate=True))
    compiled = fuzzgen.compile(model, ranges={"y": (-10, 20)})
    assert compiled([[0, 0], [0.5, 0], [1, 0]])[:, 0] == pytest.approx([0, 5, 10], abs=0.01)


def test_the_mean_of_maxima_of_a_sum_with_a_lone_peak():
    options = {"defuzzifier": m.Defuzzifier.MEAN_OF_MAXIMA, "aggregation": m.SUM}
    model = one_rule_each([m.Triangle(0, 1, 2), m.Triangle(7, 8.3, 9)], **options)
    compiled = fuzzgen.compile(with_unused_input(model), input_bits=2)
    assert compiled([1, 0]) == pytest.approx([8.3], abs=0.01)


def lukasiewicz_hill():
    """Its one rule fires inside a curve on which two bells add up to 1."""
    inputs = tuple(m.Input(name, 0, 1, (m.Term("t", m.Bell(0.4, 0.3, 1)),)) for name in "ab")
    rule = m.Rule(m.And((m.Is("a", "t"), m.Is("b", "t"))), (m.Conclusion("y", "t0"),))
    block = m.RuleBlock((rule,), m.parse_conjunction("lukasiewicz"))
    return m.System("hill", inputs, one_rule_each([m.Number(1), m.Number(9)]).outputs, (block,))


def test_the_rim_of_a_gap_lies_within_one_code_at_any_tolerance():
    compiled = fuzzgen.compile(lukasiewicz_hill(), tolerance=0.2, input_bits=20)
    found = compiled([[0.7 + codes / 2**20] * 2 for codes in (-3, 3)])
    assert found[:, 0] == pytest.approx([1, 5], abs=2)


def test_a_rim_too_fine_for_fixed_point_is_refused_with_the_remedy():
    with pytest.raises(ToleranceError, match=r"at a = .* whether any rule fires. Use fewer"):
        fuzzgen.compile(lukasiewicz_hill(), tolerance=0.2, input_bits=24)


def test_findings():
    terms = [m.Triangle(0, 0, 0.4), m.Triangle(0.6, 1, 1), m.Triangle(2, 3, 4)]
    model = system(terms, [m.Number(1), m.Number(2), m.Number(3)], default=9)
    rules = (*model.rules, m.Rule(m.Is("x", "t0"), (m.Conclusion("y", "t1"),)))
    findings = fuzzgen.compile(replace(model, blocks=(m.RuleBlock(rules),))).findings
    (gap,) = findings.gaps
    assert gap.value == 9 and not m.evaluate(model, [float(gap.place.split("=")[1])]).fired[0]
    assert findings.dead_rules == (3,) and findings.contradictions == ((1, 4),)


def test_an_output_too_wide_for_its_tolerance_is_refused():
    with pytest.raises(ValueError, match=r"more than 24 bits.*--range"):
        fuzzgen.compile(one_rule_each([m.Number(-1e9), m.Number(1e9)]))


def test_a_tolerance_out_of_reach_is_refused_with_the_input():
    # Two huge conclusions cancel, and leave less than any word can hold.
    model = system(
        [m.Gaussian(0.5, 1), m.Gaussian(0.5, 1 + 1e-11)], [m.Number(-1e12), m.Number(1e12)]
    )
    model = with_unused_input(model)
    with pytest.raises(ToleranceError, match=r"at x = .*--tolerance"):
        fuzzgen.compile(model, ranges={"y": (0, 10)})


@pytest.mark.parametrize(
    "options",
    [
        {"tolerance": 0},
        {"tolerance": float("nan")},
        {"input_bits": 25},
        {"input_bits": {"nope": 8}},
        {"tune": "z80"},
        {"ranges": {"u": (1, 0)}},
        {"exhaustive": True},
        {"bus": "can"},
        {"interval": 0},
    ],
    ids=str,
)
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError):
        fuzzgen.compile(example("pd49_sugeno"), **options)


def test_builds_repeat_and_reopen(compiled, tmp_path):
    compiled.write(tmp_path / "a")
    fuzzgen.compile(example("pd49_sugeno")).write(tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    folder, codes = BuildFolder.open(tmp_path / "a"), probes_of(compiled, 0).mixed(100)
    assert np.array_equal(run(folder.program, codes), run(compiled.program, codes))
    assert folder.system == compiled.system


def test_a_build_removes_only_what_it_wrote(compiled, tmp_path):
    compiled.write(tmp_path)
    (tmp_path / "c" / "mine.c").write_text("mine")
    fuzzgen.compile(replace(compiled.system, name="other")).write(tmp_path)
    assert {path.name for path in (tmp_path / "c").glob("*.c")} == {"mine.c", "other.c"}


def test_a_build_overwrites_no_foreign_file(compiled, tmp_path):
    (tmp_path / "c").mkdir()
    (tmp_path / "c" / "pd49_sugeno.c").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(FileExistsError):
        compiled.write(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "fault", [OSError(28, "No space left on device"), KeyboardInterrupt()], ids=repr
)
def test_a_failed_build_leaves_the_last_one_whole(compiled, tmp_path, monkeypatch, fault):
    compiled.write(tmp_path)
    before, write_bytes, written = contents(tmp_path), Path.write_bytes, []
    other = fuzzgen.compile(compiled.system, tolerance=0.02)

    def failing(path, content):
        written.append(path)
        if len(written) > 3:
            raise fault
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", failing)
    with pytest.raises(type(fault)):
        other.write(tmp_path)
    assert contents(tmp_path) == before


def test_a_changed_program_is_noticed(compiled, tmp_path):
    compiled.write(tmp_path)
    (tmp_path / "program.json").write_text(json.dumps({}))
    with pytest.raises(ValueError, match="build again"):
        _ = BuildFolder.open(tmp_path).program
