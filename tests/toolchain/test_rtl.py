"""`simulate` on Verilog that is wrong, broken or stuck, and under Verilator."""

import re

import pytest

import fuzzgen
from fuzzgen.cli import main
from fuzzgen.toolchain import process
from fuzzgen.toolchain.process import require, run_tool
from tests.models import example
from tests.tools import HungTool, fake_tool


@pytest.fixture(scope="module")
def compiled():
    return fuzzgen.compile(example("pd49_sugeno"))


@pytest.fixture
def folder(compiled, tmp_path):
    return compiled.write(tmp_path / "año de pruebas").path


def simulate_changed(folder, pattern, replacement):
    path = folder / "hdl" / "pd49_sugeno.v"
    text, count = re.subn(pattern, replacement, path.read_text("utf-8"), count=1)
    assert count == 1
    path.write_text(text, "utf-8")
    return main(["simulate", str(folder)])


def test_a_python_without_its_library_is_told_what_to_install(folder, capsys, monkeypatch):
    monkeypatch.setattr(process, "find_libpython", lambda: None)
    assert main(["simulate", str(folder)]) == 1
    assert re.search(r"apt-get install libpython3\.\d+$", capsys.readouterr().err)


def test_one_wrong_bit_in_a_constant_is_caught(folder, capsys):
    assert main(["simulate", str(folder)]) == 0
    flipped = lambda found: f"{found[1]}{int(found[2], 16) ^ 4:x}"  # noqa: E731
    assert simulate_changed(folder, r"(\[24\] = \d+'h)(\w+)", flipped) == 1
    assert re.search(r"Verilog: \d+ of 3,000 inputs MISMATCH", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("pattern", "replacement", "reason"),
    [
        (r"assign out_valid = .*;", "assign out_valid = 0;", "it stopped answering"),
        (r"assign out_u = .*;", "", "ValueError"),
        ("endmodule", "endmodul", "error"),
    ],
)
def test_verilog_that_gives_no_results_is_one_line(folder, capsys, pattern, replacement, reason):
    assert simulate_changed(folder, pattern, replacement) == 1
    (said,) = capsys.readouterr().err.splitlines()
    assert "pd49_sugeno.v failed under icarus" in said
    assert reason in said


def test_verilator_runs_if_it_is_recent_and_is_refused_if_not(folder, capsys):
    version = run_tool(["verilator", "--version"]).stdout.decode().split()[1]
    status = main(["simulate", str(folder), "--simulator", "verilator", "--vectors", "500"])
    out, err = capsys.readouterr()
    if float(version) >= 5.036:
        assert (status, "Verilog: all 500 inputs match" in out) == (0, True)
    else:
        assert (status, f"5.036 or later, and this is {version}" in err) == (1, True)


def test_a_simulators_scripts_get_our_python_whatever_the_path_has(folder, tmp_path, monkeypatch):
    scripts = {"python3": "exit 1", "iverilog": f'python3 -c "" && exec {require("iverilog")} "$@"'}
    for name, text in scripts.items():
        fake_tool(tmp_path, name, text, monkeypatch)
    assert main(["simulate", str(folder), "--vectors", "10"]) == 0


def test_a_simulator_that_hangs_is_stopped(folder, tmp_path, monkeypatch, capsys):
    hung = HungTool(tmp_path / "bin", "iverilog", monkeypatch)
    monkeypatch.setattr("fuzzgen.toolchain.rtl.PATIENCE", 3)
    assert main(["simulate", str(folder), "--vectors", "10"]) == 1
    assert capsys.readouterr().err == "fuzzgen: icarus did not finish in 3 s\n"
    hung.assert_gone()
