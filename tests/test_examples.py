"""The examples for control engineers."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fuzzgen
from fuzzgen.toolchain.process import run_tool
from tests.boards import arduino_build
from tests.outside import ROOT

EXAMPLES = ROOT / "examples"
MOCK_ARDUINO = """
#include <cstdint>
#include <cstdio>
enum { A0, A1, INTERNAL, OUTPUT };
static int adc[2];
static void analogReference(int) {}
static void pinMode(int, int) {}
static void delay(int) {}
static int analogRead(int pin) { return adc[pin]; }
static void analogWrite(int, int duty) { std::printf("%d ", duty); }
#include "fan.ino"
int main() { setup(); while (std::scanf("%d %d", &adc[0], &adc[1]) == 2) loop(); }
"""


def script(*arguments):
    # cocotb's runner behaves otherwise if it believes that pytest called it.
    environment = {key: value for key, value in os.environ.items() if key != "PYTEST_CURRENT_TEST"}
    done = subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_accident():
    model = fuzzgen.load(EXAMPLES / "accident" / "accident.toml")
    rows = np.loadtxt(EXAMPLES / "accident" / "rows.csv", delimiter=",", skiprows=1)
    severity = fuzzgen.compile(model)(rows)[:, 0]
    assert severity[:2] == pytest.approx([2 / 3, 3], abs=0.01) and (np.diff(severity) > 2).all()


def test_fan_sketch(tmp_path):
    compiled = fuzzgen.compile(
        fuzzgen.load(EXAMPLES / "fan" / "fan.toml"), input_bits=10, output_bits=8
    )
    library = shutil.copytree(
        compiled.write(tmp_path / "build").path / "c", tmp_path / "libraries" / "fan"
    )
    (tmp_path / "mock.cpp").write_text(MOCK_ARDUINO)
    run_tool(
        ["c++", "-I", library, "-I", EXAMPLES / "fan", "mock.cpp", library / "fan.c"], cwd=tmp_path
    )
    duties = run_tool([tmp_path / "a.out"], stdin=b"100 0 353 1023 353 0 900 1023").stdout.split()
    assert list(map(int, duties)) == pytest.approx([0, 0.3 * 255, 0.6 * 255, 255], abs=1.5)
    assert arduino_build(EXAMPLES / "fan" / "fan.ino", tmp_path).stat().st_size > 1000


@pytest.mark.parametrize(("name", "goal"), [("tank", 0.7), ("pendulum", 0.0)])
def test_closed_loop(name, goal, tmp_path):
    printed = script(EXAMPLES / "closed_loop.py", EXAMPLES / name, tmp_path)
    final, gap = (float(line.rpartition(": ")[2]) for line in printed.splitlines()[-2:])
    assert final == pytest.approx(goal, abs=0.01) and 0 < gap < 0.005
    assert (tmp_path / "loop.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_demo(tmp_path):
    table = script(EXAMPLES / "demo.py", tmp_path).rpartition("\n\n")[2]
    found = {line[:18].strip(): line[18:] for line in table.splitlines()}
    assert float(found["Worst error"].partition("%")[0]) <= 0.1
    assert all(Path(found[name]).stat().st_size for name in ("Report", "Firmware", "Bitstream"))
    assert "hamacher(0.5)" in Path(found["Model"]).read_text()
