"""Random systems, from float to program and from program to C, AVR and Verilog.

FUZZGEN_FUZZ gives their number for a long run. A refused build is never wrong, and shows as xfail.
"""

import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

import fuzzgen
from fuzzgen.driver import ToleranceError
from fuzzgen.driver.measure import emulate
from fuzzgen.emit import hardware
from fuzzgen.formats import dumps, loads
from fuzzgen.program import run
from fuzzgen.toolchain.host import run_on_host
from fuzzgen.toolchain.process import ToolError
from fuzzgen.toolchain.rtl import run_verilog
from tests.checks import (
    COMPILERS,
    LANGUAGES,
    SANITIZED,
    assert_no_warnings,
    assert_within_tolerance,
    probes_of,
)
from tests.fuzz.systems import numbered_build
from tests.hardware import write

COUNT = int(os.environ.get("FUZZGEN_FUZZ", 8))


def within_reach(program, options):
    """With no interval, if the program is too large for a pipeline and too long to keep it."""
    try:
        hardware.timing(program, options)
    except ValueError as refusal:
        assert "the sequencer needs an interval" in str(refusal)
        return replace(options, interval=None)
    return options


def check(system, options):
    assert dumps(loads(dumps(system), ".toml")) == dumps(system)
    try:
        compiled = fuzzgen.compile(system, **options)
    except ToleranceError as refusal:
        pytest.xfail(str(refusal))
    assert_within_tolerance(compiled, 2000)
    assert_no_warnings(compiled, COMPILERS[:1], LANGUAGES[:1])
    program, codes = compiled.program, probes_of(compiled, seed=3).mixed(300)
    wanted = run(program, codes, checked=True)
    with TemporaryDirectory() as scratch:
        options = within_reach(program, compiled.options.hardware)
        folder = write(
            {**compiled.c_sources(), **hardware.sources(program, options)}, Path(scratch)
        )
        assert np.array_equal(run_on_host(program, folder, codes, flags=SANITIZED), wanted), "C"
        rows = max(min(30, 1000 // hardware.timing(program, options).interval), 2)
        assert np.array_equal(
            run_verilog(program, options, folder, codes[-rows:]), wanted[-rows:]
        ), "RTL"
        try:
            assert_no_warnings(compiled, COMPILERS[2:3], LANGUAGES[:1])
            on_avr = emulate(program, folder, "mega", codes[:40])[0]
        except ToolError as error:
            if "pass the 64 KiB of program memory" not in str(error):
                raise
            pytest.xfail("its tables are too large for AVR")
        assert np.array_equal(on_avr, wanted[:40]), "AVR"


@pytest.mark.parametrize("number", range(COUNT))
def test_random_system(number):
    system, options = numbered_build(number)
    print(dumps(system), options)
    check(system, options)
