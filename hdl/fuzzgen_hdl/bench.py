"""A cocotb bench for a generated core, with random stalls. It needs cocotb 2 and nothing else.

    python bench.py [--simulator icarus|verilator] [--job job.json]

The job names the sources and ports, and lists the samples and their expected results. The exit
status is 1 if any result differs, is missing or is one too many.
"""

import argparse
import json
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, Timer, with_timeout
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

PERIOD = 10
Row = list[int]


class Driver:
    """Feeds samples to one kind of bus, and gathers rows of outputs and then `fired`."""

    idle: tuple[str, ...]
    """The ports to hold low until they are needed."""

    def __init__(self, dut: Any, job: dict[str, Any]) -> None:
        self.dut, self.job = dut, job
        self.edge = RisingEdge(dut.clk)
        self.random = random.Random(1)
        self.results: list[Row] = []

    def drive(self, **levels: int) -> None:
        for name, level in levels.items():
            self.dut[name].value = level

    def read(self, name: str) -> int:
        return int(self.dut[name].value)

    async def until(self, name: str) -> None:
        """Wait for a clock edge at which a port is high."""
        signal = self.dut[name]
        await self.edge
        while not signal.value:
            await RisingEdge(signal)
            await self.edge

    def stalls(self) -> int:
        return self.random.randint(1, 4) if self.random.random() < 0.15 else 0

    async def run(self) -> None:
        raise NotImplementedError


class Stream(Driver):
    idle: tuple[str, ...] = ("in_valid", "out_ready")
    source = ("in_valid", "in_ready")
    sink = ("out_valid", "out_ready")

    def offer(self, number: int, row: Row) -> None:
        self.drive(**{f"in_{n}": code for n, code in zip(self.job["inputs"], row, strict=False)})

    def take(self) -> Row:
        return [self.read(f"out_{name}") for name in (*self.job["outputs"], "fired")]

    async def send(self) -> None:
        valid, ready = self.source
        setting = list(self.job["parameters"].values())
        for number, row in enumerate(self.job["samples"]):
            if (wanted := row[len(self.job["inputs"]) :]) != setting:
                # Earlier samples are still on their way, and must keep the old setting.
                setting, names = wanted, (f"params_{name}" for name in self.job["parameters"])
                self.drive(**dict(zip(names, setting, strict=True)), params_valid=1, **{valid: 0})
                await self.edge
                self.drive(params_valid=0)
            if stalls := self.stalls():
                self.drive(**{valid: 0})
                await ClockCycles(self.dut.clk, stalls)
            self.offer(number, row)
            self.drive(**{valid: 1})
            await self.until(ready)
        self.drive(**{valid: 0})

    async def run(self) -> None:
        valid, ready = self.sink
        cocotb.start_soon(self.send())
        for _ in self.job["samples"]:
            if stalls := self.stalls():
                self.drive(**{ready: 0})
                await self.until(valid)
                await ClockCycles(self.dut.clk, stalls)
            self.drive(**{ready: 1})
            await self.until(valid)
            self.results.append(self.take())
        for _ in range(min(self.job["latency"], 200) + 2):
            await self.edge
            assert not self.read(valid), "a result came without a sample"


class AxiStream(Stream):
    idle = ("s_axis_tvalid", "m_axis_tready")
    source = ("s_axis_tvalid", "s_axis_tready")
    sink = ("m_axis_tvalid", "m_axis_tready")

    def offer(self, number: int, row: Row) -> None:
        lanes = zip(self.job["inputs"].values(), row, strict=False)
        word = sum(code << start for (start, _), code in lanes)
        self.drive(s_axis_tdata=word, s_axis_tlast=int(number % 3 == 2))

    def take(self) -> Row:
        assert self.read("m_axis_tlast") == (len(self.results) % 3 == 2), "TLAST moved"
        word, lanes = self.read("m_axis_tdata"), self.job["outputs"].values()
        codes = [(word >> start) % (1 << size) for start, size in lanes]
        return [*codes, self.read("m_axis_tuser")]


class RegisterBus(Driver):
    async def access(self, offset: int, word: int | None = None) -> int:
        """Write a word, or read one."""
        raise NotImplementedError

    async def run(self) -> None:
        for row in self.job["samples"]:
            for offset, code in zip(self.job["inputs"].values(), row, strict=True):
                await self.access(offset, code)
            await self.access(0, 1)
            while not (flags := await self.access(0)) & 1:
                await Timer(PERIOD * (self.job["latency"] // 4) + PERIOD // 2, "ns")
                await self.edge
            codes = [await self.access(offset) for offset in self.job["outputs"].values()]
            self.results.append([*codes, flags >> 1 & 1])


class AxiLite(RegisterBus):
    idle = tuple(f"s_axil_{name}" for name in ("awvalid", "wvalid", "arvalid", "bready", "rready"))

    async def access(self, offset: int, word: int | None = None) -> int:
        if word is None:
            self.drive(s_axil_araddr=offset, s_axil_arvalid=1)
        else:
            self.drive(s_axil_awaddr=offset, s_axil_wdata=word, s_axil_wstrb=15)
            self.drive(s_axil_awvalid=1, s_axil_wvalid=1)
        await self.until("s_axil_arready" if word is None else "s_axil_awready")
        self.drive(s_axil_arvalid=0, s_axil_awvalid=0, s_axil_wvalid=0)
        for _ in range(self.stalls()):
            await self.edge
        channel = "s_axil_r" if word is None else "s_axil_b"
        self.drive(**{f"{channel}ready": 1})
        await self.until(f"{channel}valid")
        self.drive(**{f"{channel}ready": 0})
        assert not self.read(f"{channel}resp"), f"an access to {offset:#x} was refused"
        return self.read("s_axil_rdata")


class Wishbone(RegisterBus):
    idle = ("wb_cyc", "wb_stb")

    async def access(self, offset: int, word: int | None = None) -> int:
        for _ in range(self.stalls()):
            await self.edge
        self.drive(wb_cyc=1, wb_stb=1, wb_sel=15, wb_adr=offset)
        self.drive(wb_we=int(word is not None), wb_dat_w=word or 0)
        await self.until("wb_ack")
        self.drive(wb_cyc=0, wb_stb=0)
        return self.read("wb_dat_r")


DRIVERS = {"stream": Stream, "axi-stream": AxiStream, "axi-lite": AxiLite, "wishbone": Wishbone}


@cocotb.test()
async def every_sample_gives_its_result(dut: Any) -> None:
    job = json.loads(Path(os.environ["BENCH_JOB"]).read_text("utf-8"))
    driver = DRIVERS[job["bus"]](dut, job)
    driver.drive(**dict.fromkeys(driver.idle, 0), rst=1)
    if job["parameters"] and isinstance(driver, Stream):
        driver.drive(params_valid=0)
    Clock(dut.clk, PERIOD, "ns", impl="gpi").start(start_high=False)
    await ClockCycles(dut.clk, 2)
    driver.drive(rst=0)
    each = 2 * job["latency"] + 40 + 12 * (len(job["inputs"]) + len(job["outputs"]))
    await with_timeout(driver.run(), (len(job["samples"]) + 9) * each * PERIOD, "ns")
    if "record" in job:
        Path(job["record"]).write_text(json.dumps(driver.results), "utf-8")
    else:
        for row, found, wanted in zip(job["samples"], driver.results, job["expected"], strict=True):
            assert found == wanted, f"{row} gave {found}, not {wanted}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--simulator", choices=("icarus", "verilator"), default="icarus")
    parser.add_argument("--job", type=Path, default=Path(__file__).with_name("job.json"))
    arguments = parser.parse_args()
    path = arguments.job.resolve()
    job = json.loads(path.read_text("utf-8"))
    # The runner behaves otherwise if it believes that pytest called it.
    os.environ.pop("PYTEST_CURRENT_TEST", None)
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    runner = get_runner(arguments.simulator)
    sources = [path.parent / source for source in job["sources"]]
    with tempfile.TemporaryDirectory() as folder:
        # Verilator's makefiles call python3, to which the runner gives this Python's library.
        Path(folder, "python3").symlink_to(sys.executable)
        os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
        # On copies, since Verilator's makefiles do not survive every folder's name.
        runner.build(
            sources=[shutil.copy(source, folder) for source in sources],
            hdl_toplevel=job["top"],
            defines=job.get("defines", {}),
            build_args=["-Wno-fatal"] if arguments.simulator == "verilator" else ["-g2005"],
            build_dir=folder,
            timescale=("1ns", "1ps"),
        )
        results = runner.test(
            test_module=Path(__file__).stem,
            hdl_toplevel=job["top"],
            extra_env={"BENCH_JOB": str(path), "COCOTB_REWRITE_ASSERTION_FILES": ""},
        )
        tests, failures = get_results(results)
    return int(failures > 0 or tests == 0)


if __name__ == "__main__":
    sys.exit(main())
