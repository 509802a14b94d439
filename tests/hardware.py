"""Running generated hardware in tests."""

import io
import itertools
from contextlib import redirect_stderr, redirect_stdout

import numpy as np

import fuzzgen
from fuzzgen.cli import main
from fuzzgen.emit.hardware import HardwareOptions, architecture, sources, verilog
from fuzzgen.emit.hardware.architecture import core_of
from fuzzgen.emit.hardware.fabrics import ECP5
from fuzzgen.emit.hardware.microcode import Microcode
from fuzzgen.emit.hardware.schedule import schedule
from fuzzgen.program.flatten import flatten
from fuzzgen.toolchain.rtl import run_core


def pipeline(program, interval=1, fabric=ECP5, clock=None):
    return core_of(schedule(flatten(program), fabric, clock or fabric.clock, interval))


def sequencer(program, fabric=ECP5):
    return core_of(Microcode(program, fabric))


def simulate(core, rows, folder):
    """The core's results under cocotb and Icarus."""
    path = folder / "core.v"
    path.write_text(verilog.convert(core, "core"))
    return run_core(core, "core", [path], rows)


def write(files, folder):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def write_sources(program, options, folder):
    return write(sources(program, options), folder)


def learned(table, folder, *options):
    """The model that `fuzzgen design` makes for a table's last column."""
    target, path = table.read_text().split()[0].split(",")[-1], folder / f"{table.stem}.toml"
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        assert main(["design", str(table), "--target", target, "-o", str(path), *options]) == 0
    return fuzzgen.load(path)


NORMS = (
    "min", "product", "lukasiewicz", "drastic", "einstein", "nilpotent", "hamacher(0.5)",
    "yager(2)", "dombi(1.5)", "frank(3)", "schweizer_sklar(-1)", "sugeno_weber(1)",
    "dubois_prade(0.6)", "mayor_torrens(0.7)", "monotone_sum(DLLM, 0.4)",
    "generator(LMM, add, 0.2)",
)  # fmt: skip
"""One of each family."""
GRADE_PAIRS = np.array(list(itertools.product(range(256), repeat=2)))


def options_for(interval, monkeypatch, bus="stream"):
    """Options that give a pipeline of that interval or, for None, the sequencer however small."""
    monkeypatch.setattr(architecture, "DEFAULT_PIPELINE", 800 if interval else -1)
    return HardwareOptions(interval=interval, bus=bus)
