"""Area and speed on ECP5 and UP5K, and the norms as cores. Name tables to print only those."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import fuzzgen
from fuzzgen.driver.bitstream import make_bitstream
from fuzzgen.driver.norm_cores import norm_core
from fuzzgen.lower.standalone import norm_program
from fuzzgen.model import MAX, parse_conjunction
from fuzzgen.program import run
from fuzzgen.toolchain import fpga
from fuzzgen.toolchain.boards import BOARDS
from tests.benchmarks.mcu import NAMES
from tests.hardware import GRADE_PAIRS, NORMS, learned
from tests.models import example, grid
from tests.outside import EXTERNAL
from tests.tables import print_table

SIZES = ["Core LUTs", "Flip-flops", "DSPs", "Block RAMs", "Whole design"]
COLUMNS = [*SIZES, "MHz", "Interval", "Latency", "Seconds"]


def print_counts(title, header, rows):
    cells = ([x if isinstance(x, str) else f"{x:,}" for x in row] for row in rows)
    print_table(title, header, cells)


def measured(name, system, board, folder):
    bits = {"input_bits": 12} | ({} if system.decisions else {"output_bits": 12})
    built = fuzzgen.compile(system, tune="fpga", **bits).write(folder / "build")
    start = time.perf_counter()
    made = make_bitstream(built.program, built.hardware, board, built.path, built.vectors)
    sizes = [made.core_luts, made.core_flip_flops, made.dsps, made.rams, made.luts]
    return [name, *sizes, made.mhz, made.interval, made.latency, round(time.perf_counter() - start)]


def examples():
    return ((name, example(name)) for name in NAMES)


def large_models(folder):
    yield "1,024 Mamdani rules on 5 inputs", grid([4] * 5)
    if (data := EXTERNAL / "data").exists():
        yield "8 rules learned from ccpp", learned(data / "ccpp.csv", folder)
        yield "type-3 classifier for pima", learned(data / "pima.csv", folder, "--type", "3")


def ecp5(folder):
    print_counts(
        "Cores on ECP5",
        ["ECP5-25F", *COLUMNS],
        (measured(*one, "ulx3s", folder) for one in examples()),
    )


def up5k(folder):
    models = [*examples(), *large_models(folder)]
    print_counts(
        "Cores on iCE40",
        ["UP5K", *COLUMNS],
        (measured(*one, "icebreaker", folder) for one in models),
    )


def norms(folder):
    def row(norm):
        core = norm_core(norm, 8)
        netlist = fpga.synthesise(core, 0, BOARDS["ulx3s"], folder)
        found = run(norm_program(norm, 8), GRADE_PAIRS)[:, 0]
        error = np.abs(found - 255 * norm(*(GRADE_PAIRS.T / 255))).max()
        blocks = [netlist.cells[kind] for kind in ("MULT18X18D", "DP16KD")]
        return [f"`{norm}`", netlist.luts, *blocks, core.latency, f"{error:.1f}"]

    header = ["Norm", "LUTs", "DSPs", "Block RAMs", "Latency", "Worst error, in steps"]
    print_counts("Norms as cores", header, map(row, [MAX, *map(parse_conjunction, NORMS)]))


if __name__ == "__main__":
    for table in (ecp5, up5k, norms):
        if table.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                table(Path(scratch))
