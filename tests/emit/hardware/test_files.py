"""The files that deliver a core, as their users' tools see them."""

import json
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from fuzzgen.emit.hardware import BUSES, HardwareOptions, sources
from fuzzgen.program import Builder, run
from fuzzgen.toolchain.process import run_tool
from fuzzgen.toolchain.rtl import run_verilog
from tests.hardware import options_for, write_sources
from tests.programs import SAMPLES, codes, finish, guarded, nested, port, tunable


def lint(*paths):
    done = run_tool(["verilator", "--lint-only", "-Wall", "-Wno-MULTITOP", *paths], check=False)
    assert (done.returncode, done.stderr.decode()) == (0, "")


@pytest.mark.parametrize("bus", BUSES)
def test_each_bus_gives_the_reference_under_changing_parameters_and_passes_lint(bus, tmp_path):
    program, options = tunable(), HardwareOptions(bus=bus)
    write_sources(program, options, tmp_path)
    samples = codes(program, 60)
    found = run_verilog(program, options, tmp_path, samples)
    np.testing.assert_array_equal(found, run(program, samples))
    lint(tmp_path / "hdl" / "tunable.v")


@pytest.mark.parametrize(
    ("name", "interval"),
    [
        pytest.param(name, interval, marks=[pytest.mark.slow] * (name not in ("Divide", "nested")))
        for name in SAMPLES
        for interval in (1, 4, None)
    ],
)
def test_the_verilog_passes_verilators_lint(name, interval, tmp_path, monkeypatch):
    program = SAMPLES[name]()
    write_sources(program, options_for(interval, monkeypatch), tmp_path)
    lint(tmp_path / "hdl" / f"{program.name}.v")


def test_two_cores_share_a_design_without_a_clash(tmp_path):
    for program in (nested(), guarded()):
        write_sources(program, HardwareOptions(bus="axi-lite"), tmp_path)
    texts = [path.read_text() for path in (tmp_path / "hdl").glob("*.v")]
    first, second = (set(re.findall(r"^module (\S+?) ?\(", text, re.M)) for text in texts)
    assert len(first) > 1
    assert not first & second


def test_ports_keep_their_names_and_users_text_stays_a_comment(tmp_path):
    program = tunable()
    name = "x */ `define\nendmodule verilator lint_off \\"
    first = replace(program.inputs[0], port=replace(program.inputs[0].port, name=name))
    write_sources(replace(program, inputs=(first,)), HardwareOptions(), tmp_path)
    text = (tmp_path / "hdl" / "tunable.v").read_text("utf-8")
    ports = re.search(r"^module tunable\((.*?)\)", text, re.M | re.S)[1].replace(",", " ").split()
    assert {"in_x0", "params_gain", "params_offset", "out_y0", "out_fired"} < set(ports)
    lint(tmp_path / "hdl" / "tunable.v")


def test_the_logic_of_a_threshold_is_printed_once():
    def size(count):
        builder = Builder()
        limits = range(7777, 1 << 24, (1 << 24) // count)
        program = finish(builder, "knots", [builder.input(port("x", 24)).locate("knots", limits)])
        return len(sources(program, HardwareOptions())["hdl/knots.v"])

    assert size(15) < 15 / 7 * size(7)


def test_the_files_are_the_same_each_time():
    assert sources(guarded(), HardwareOptions()) == sources(guarded(), HardwareOptions())


def test_the_bench_runs_without_fuzzgen_and_fails_on_a_wrong_result(tmp_path):
    bench = write_sources(nested(), HardwareOptions(), tmp_path / "año 1") / "hdl" / "bench"
    for package in ("fuzzgen", "fuzzgen_hdl", "amaranth", "numpy"):
        (bench / f"{package}.py").write_text("raise ImportError")

    def status():
        command = [sys.executable, bench / "bench.py"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True).returncode

    assert status() == 0
    job = json.loads((bench / "job.json").read_text())
    job["expected"][-1][0] ^= 1
    (bench / "job.json").write_text(json.dumps(job))
    assert status() == 1


def test_fusesoc_runs_the_cores_lint_target(tmp_path):
    write_sources(nested(), HardwareOptions(), tmp_path)
    command = ["fusesoc", "--cores-root", "hdl", "run", "--target", "lint", "fuzzgen:cores:nested"]
    homes = dict.fromkeys(("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(tmp_path))
    assert b"verilator" in run_tool(command, cwd=tmp_path, env=homes).stdout
