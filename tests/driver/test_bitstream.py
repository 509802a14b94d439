"""What was synthesised, on each family, and what is refused."""

import json
import random
from functools import partial

import numpy as np
import pytest
from amaranth import Module, Signal
from fuzzgen_hdl.core import Core

import fuzzgen
from fuzzgen.driver.bitstream import make_bitstream
from fuzzgen.driver.check import check_board
from fuzzgen.emit.hardware import HardwareOptions, pipeline
from fuzzgen.emit.hardware.architecture import core_of
from fuzzgen.lower.standalone import norm_program
from fuzzgen.model import parse_conjunction
from fuzzgen.program import Builder, run
from fuzzgen.toolchain import fpga, ice40_timing
from fuzzgen.toolchain.boards import BOARDS
from fuzzgen.toolchain.process import ToolError
from tests import hardware
from tests.boards import icestick
from tests.corpus import model_paths
from tests.models import grid
from tests.outside import MODELS, external
from tests.programs import codes, finish, port


def make(program, board, folder, **options):
    vectors = partial(codes, program)
    return make_bitstream(program, HardwareOptions(**options), board, folder / "out", vectors)


def sum_of_products(count=2, bits=12):
    builder = Builder()
    factors = [builder.input(port(f"x{k}", bits)) for k in range(2 * count)]
    total = sum(a * b for a, b in zip(factors[::2], factors[1::2], strict=True))
    return finish(builder, "sum_of_products", [total])


def tables():
    """ROMs of the widths that a release of Yosys corrupted, and a narrow one."""
    builder, rng = Builder(), random.Random(0)
    x = builder.input(port("x", 12))
    found = [
        (x >> 12 - size).lookup("table", (rng.getrandbits(bits) for _ in range(1 << size)))
        for bits, size in ((12, 9), (24, 8), (40, 7), (2, 12))
    ]
    return finish(builder, "tables", found)


class NeverStalled(Core):
    """A design that ties a core's `out_ready` high, and so frees its registers of their enable."""

    def __init__(self, plan):
        self.core = core = core_of(plan)
        super().__init__(core.fields, interval=core.latency + 2, latency=core.latency + 1)

    def elaborate(self, platform):
        m = Module()
        m.submodules.core = core = self.core
        busy = Signal()
        m.d.comb += [core.o.ready.eq(1), core.i.payload.eq(self.i.payload)]
        m.d.comb += [self.i.ready.eq(~busy), core.i.valid.eq(self.i.valid & ~busy)]
        with m.If(core.i.valid):
            m.d.sync += busy.eq(1)
        with m.If(core.o.valid):
            m.d.sync += [self.o.valid.eq(1), self.o.payload.eq(core.o.payload)]
        with m.If(self.o.valid & self.o.ready):
            m.d.sync += [self.o.valid.eq(0), busy.eq(0)]
        return m


def test_the_check_catches_the_multiplier_that_yosys_drops_without_keep(tmp_path, monkeypatch):
    monkeypatch.setattr("fuzzgen.driver.bitstream.core_of", NeverStalled)
    made = make(sum_of_products(), "icebreaker", tmp_path / "with")
    assert (made.dsps, made.checked) == (2, 1000)
    monkeypatch.setattr(pipeline, "KEEP", {})
    with pytest.raises(ToolError, match=r"netlist differs from the reference on \d+ of 1000"):
        make(sum_of_products(), "icebreaker", tmp_path / "without")
    assert not (tmp_path / "without").exists()


def test_a_design_recovered_from_its_bitstream_answers_over_the_uart(tmp_path):
    program = norm_program(parse_conjunction("hamacher(0.5)"), 4)
    made = make(program, "icestick", tmp_path)
    with icestick(made.bitstream, tmp_path) as name:
        found = check_board(program, name, codes(program, 16)[-4:], patience=120)
    assert (found.samples, found.mismatches, found.self_test) == (4, [], None)


@pytest.mark.slow
def test_the_ecp5_netlist_is_checked(tmp_path):
    made = make(sum_of_products(), "ulx3s", tmp_path, clock=100)
    assert (made.dsps, made.checked, made.bitstream.suffix) == (2, 1000, ".bit")
    assert made.mhz >= 100


@pytest.mark.slow
@pytest.mark.parametrize("board", ["icebreaker", "hx8k", "ulx3s", "tangnano9k"])
def test_tables_in_block_ram_reach_a_bitstream_on_each_board(board, tmp_path):
    made = make(tables(), board, tmp_path)
    assert (made.rams > 3, made.checked) == (True, 1000)
    assert made.bitstream.stat().st_size > 30_000


def memories():
    """An array too large for logic, and a small one."""
    builder = Builder()
    x, y = (builder.input(port(name, 9)) for name in "xy")
    large, small = (builder.array("cell", [0] * size, x.range) for size in (512, 4))

    def row(k, total):
        large[k], small[k.low_bits(2)] = (k * y).low_bits(9), k
        return [total + large[(k + x).low_bits(9)] + small[x.low_bits(2)]]

    return finish(builder, "memories", builder.loop(512, row, [0]))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["icebreaker", "ulx3s", "tangnano9k"])
def test_a_sequencers_netlist_runs_on_each_family(name, tmp_path):
    board, program, samples = BOARDS[name], memories(), np.array([[300, 77]])
    core = hardware.sequencer(program, board.fabric)
    fpga.synthesise(core, 0, board, tmp_path)
    assert (
        fpga.run_netlist(core, board, tmp_path, samples).tolist() == run(program, samples).tolist()
    )


def test_ice40_timing_repeats_nextpnrs_and_adds_the_multipliers(tmp_path):
    board, core = BOARDS["icebreaker"], hardware.pipeline(sum_of_products(1, 8))
    fpga.synthesise(core, 0, board, tmp_path)
    placed = fpga.place(board, tmp_path, 12)
    (clock,) = json.loads((tmp_path / "report.json").read_text())["fmax"].values()
    delays = (tmp_path / "top.sdf").read_text()
    assert ice40_timing.highest_mhz(delays, {}) == pytest.approx(clock["achieved"], rel=1e-4)
    assert placed.mhz <= 1e6 / (ice40_timing.THROUGH_BLOCK + ice40_timing.CLOCK_TO_BLOCK)


def test_a_path_through_a_multiplier_without_registers_is_one_path():
    delays = """
        (INSTANCE )
        (INTERCONNECT a/O dsp/A_3 (1000:1000:1000) (1000:1000:1000))
        (INTERCONNECT dsp/O_20 b/I0 (2000:2000:2000) (2000:2000:2000))
        (INSTANCE a) (IOPATH CLK O (9000:9000:9000) (9000:9000:9000))
        (INSTANCE b) (SETUPHOLD (posedge I0) (posedge CLK) (700:700:700) (0:0:0))
    """
    names = ("A_REG", "B_REG", "C_REG", "D_REG", "TOPOUTPUT_SELECT", "BOTOUTPUT_SELECT")
    cells = {"dsp": {"type": "ICESTORM_DSP", "parameters": dict.fromkeys(names, "0")}}
    assert ice40_timing.highest_mhz(delays, cells) == 1e6 / (9000 + 1000 + 11_300 + 2000 + 700)


def test_missed_timing_is_a_failure(tmp_path):
    with pytest.raises(ToolError, match=r"misses timing .* reaches [\d.]+ MHz and needs 300"):
        make(sum_of_products(1, 4), "icebreaker", tmp_path, clock=300)
    assert not (tmp_path / "out").exists()


def test_a_design_that_does_not_fit_is_a_failure(tmp_path):
    with pytest.raises(
        ToolError, match=r"9 DSP blocks, and the iCE40 UP5K has 8; raise --interval"
    ):
        make(sum_of_products(9, 8), "icebreaker", tmp_path, interval=1)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_without_an_interval_it_gets_the_smallest_that_fits(tmp_path):
    made = make(sum_of_products(9, 8), "icebreaker", tmp_path)
    assert (made.interval, made.dsps) == (2, 5)


def assert_fits_the_icebreaker(system, folder):
    built = fuzzgen.compile(system).write(folder)
    made = make_bitstream(built.program, built.hardware, "icebreaker", folder, built.vectors)
    assert made.luts <= 5280
    assert made.checked >= 3


@pytest.mark.slow
@pytest.mark.parametrize("path", model_paths(MODELS), ids=lambda path: path.stem)
def test_every_example_fits_the_icebreaker(path, tmp_path):
    assert_fits_the_icebreaker(fuzzgen.load(path), tmp_path)


@pytest.mark.slow
def test_1024_rules_fit_the_icebreaker(tmp_path):
    system = grid([4] * 5)
    assert len(system.rules) == 1024
    assert_fits_the_icebreaker(system, tmp_path / "build")


@pytest.mark.slow
def test_eight_learned_rules_fit_the_icebreaker(tmp_path):
    system = hardware.learned(external("data/ccpp.csv"), tmp_path)
    assert len(system.rules) == 8
    assert_fits_the_icebreaker(system, tmp_path / "build")


@pytest.mark.slow
def test_a_type_3_classifier_fits_the_icebreaker(tmp_path):
    system = hardware.learned(external("data/pima.csv"), tmp_path, "--type", "3")
    assert (system.type, len(system.decisions)) == (3, 1)
    assert_fits_the_icebreaker(system, tmp_path / "build")
