"""Whole models as Verilog."""

import numpy as np
import pytest

import fuzzgen
from fuzzgen.emit.hardware import timing
from fuzzgen.program import run
from fuzzgen.toolchain.rtl import run_verilog
from tests import corpus
from tests.hardware import options_for
from tests.models import example

CLOCKS = 40_000


def assert_verilog_matches(compiled, path):
    folder = compiled.write(path)
    program, options = folder.program, folder.hardware
    codes = folder.vectors(int(np.clip(CLOCKS // timing(program, options).interval, 8, 400)))
    np.testing.assert_array_equal(run_verilog(program, options, path, codes), run(program, codes))


@pytest.mark.slow
@pytest.mark.parametrize("path", corpus.paths() + corpus.paths(type2=True))
def test_every_model_with_expected_values(path, tmp_path):
    corpus.expected(path)
    assert_verilog_matches(fuzzgen.compile(fuzzgen.load(path)), tmp_path)


@pytest.mark.parametrize(
    ("interval", "bus"), [(1, "stream"), pytest.param(None, "wishbone", marks=pytest.mark.slow)]
)
def test_settings_that_change_with_every_sample(interval, bus, tmp_path, monkeypatch):
    options_for(interval, monkeypatch)
    tunable = {"rule5": (0.5, 1), "u.NB": (-1, -0.5)}
    system = example("pd49_sugeno")
    compiled = fuzzgen.compile(system, tunable=tunable, tune="fpga", interval=interval, bus=bus)
    assert len(compiled.program.parameters) == 2
    assert_verilog_matches(compiled, tmp_path)
