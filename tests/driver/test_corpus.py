"""Every model that has expected values, in fixed point and as C."""

import numpy as np
import pytest

import fuzzgen
from fuzzgen.driver.measure import c_folder, measure_mcu
from fuzzgen.program import run
from fuzzgen.toolchain.host import run_on_host
from tests import corpus
from tests.checks import SANITIZED, assert_no_warnings, assert_within_tolerance, probes_of
from tests.models import example, grid
from tests.outside import MODELS, external


def check(path, rows):
    compiled = fuzzgen.compile(fuzzgen.load(path))
    assert_within_tolerance(compiled, rows)
    program, codes = compiled.program, probes_of(compiled, seed=4).mixed(2000)
    with c_folder(compiled.c_sources()) as folder:
        assert np.array_equal(
            run_on_host(program, folder, codes, flags=SANITIZED), run(program, codes)
        )
    assert measure_mcu(compiled, "mega").static_ram == 0
    return compiled


@pytest.mark.parametrize("path", corpus.model_paths(corpus.CASES), ids=lambda path: path.stem)
def test_cases(path):
    check(path, 10_000)


@pytest.mark.slow
@pytest.mark.parametrize("path", corpus.model_paths(MODELS), ids=lambda path: path.stem)
def test_a_fresh_million_inputs(path):
    check(path, 1_000_000)


@pytest.mark.slow
@pytest.mark.parametrize("path", corpus.paths(own=False))
def test_type_1_corpus(path):
    external("corpus")
    assert_no_warnings(check(path, 40_000))


@pytest.mark.slow
@pytest.mark.parametrize("name", corpus.TYPE_2_NAMES)
def test_type_2_corpus(name):
    assert_no_warnings(check(external("corpus") / name, 200_000))


@pytest.mark.parametrize("name", ["fan9", "pd49_sugeno"])
def test_expected_values_in_fixed_point(name):
    """The inputs are rounded to 24 bits here, which moves no output by much."""
    expected, model = corpus.expected(MODELS / f"{name}.fis"), example(name)
    found = fuzzgen.compile(model, input_bits=24)(expected.inputs)
    assert found == pytest.approx(expected.outputs, abs=0.001 * model.outputs[0].span)


def test_a_thousand_rules_fit_an_uno():
    compiled = fuzzgen.compile(grid([4] * 5))
    measured = measure_mcu(compiled, "uno")
    assert measured.flash < 16_000 and measured.stack < 256
