"""Running Verilog under cocotb."""

import json
import re
import sys
import tempfile
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from fuzzgen_hdl.core import Core, Fields
from numpy.typing import ArrayLike

from fuzzgen.emit.hardware import HardwareOptions, timing
from fuzzgen.emit.hardware.files import bench_job
from fuzzgen.emit.hardware.logic import fields_of
from fuzzgen.program import Integers, Program
from fuzzgen.program.interpreter import with_defaults
from fuzzgen.toolchain.packages import LIBPYTHON
from fuzzgen.toolchain.process import ToolError, require, run_tool

SIMULATORS = ("icarus", "verilator")
PATIENCE = 1200.0
"""Seconds after which a simulator counts as hung."""
_OLDEST_VERILATOR = (5, 36)
_COMPLAINT = re.compile(r"^\s*(\w*(Error|Exception)\b.*|%Error.*|.*: (syntax )?error.*)$", re.M)


def require_simulator(simulator: str) -> None:
    if simulator not in SIMULATORS:
        raise ValueError(f"unknown simulator {simulator!r}; choose from {', '.join(SIMULATORS)}")
    require(LIBPYTHON)
    if simulator == "icarus":
        require("iverilog")
        return
    version = run_tool(["verilator", "--version"]).stdout.decode().split()[1]
    if tuple(map(int, version.split("."))) < _OLDEST_VERILATOR:
        raise ToolError(f"cocotb needs Verilator 5.036 or later, and this is {version}")


def run_bench(
    job: dict[str, Any], sources: Sequence[Path], samples: Integers, simulator: str = "icarus"
) -> Integers:
    """Rows of outputs and then `fired` from the module that `job` describes."""
    require_simulator(simulator)
    with tempfile.TemporaryDirectory(prefix="fuzzgen-") as scratch:
        folder = Path(scratch)
        record = folder / "results.json"
        paths = [str(source.resolve(strict=True)) for source in sources]
        job = job | {"sources": paths, "samples": samples.tolist(), "record": str(record)}
        (folder / "job.json").write_text(json.dumps(job), "utf-8")
        (folder / "bench.py").write_bytes((files("fuzzgen_hdl") / "bench.py").read_bytes())
        command = [sys.executable, "bench.py", "--simulator", simulator]
        try:
            done = run_tool(
                command, cwd=folder, env={"TMPDIR": scratch}, timeout=PATIENCE, check=False
            )
        except ToolError:
            raise ToolError(f"{simulator} did not finish in {PATIENCE:g} s") from None
        if done.returncode or not record.exists():
            said = (done.stdout + done.stderr).decode(errors="replace")
            found = _COMPLAINT.search(said)
            reason = found[1].strip() if found else said.strip()[-400:]
            if "SimTimeoutError" in said:
                reason = "it stopped answering"
            raise ToolError(f"{sources[0].name} failed under {simulator}: {reason}")
        rows = json.loads(record.read_text("utf-8"))
    return np.array(rows, dtype=np.int64).reshape(len(samples), len(job["outputs"]) + 1)


def run_core(
    core: Core, top: str, sources: Sequence[Path], samples: Integers, defines: Sequence[str] = ()
) -> Integers:
    """Results from any Verilog form of a bare core, such as its netlist."""
    fields = Fields(core.fields.arguments, core.fields.outputs)
    job = bench_job(fields, "stream", top=top, latency=core.latency)
    return run_bench(job | {"defines": dict.fromkeys(defines, 1)}, sources, samples)


def run_verilog(
    program: Program,
    options: HardwareOptions,
    folder: Path,
    codes: ArrayLike,
    *,
    simulator: str = "icarus",
) -> Integers:
    """Rows of `program.results` from a build folder's Verilog, through its bus, with random stalls.

    Codes are clamped to their ports first, since a port has no wires for more.
    """
    tops = [argument.port.top for argument in program.arguments]
    samples = np.clip(with_defaults(program, codes), 0, tops)
    latency = timing(program, options).latency
    job = bench_job(fields_of(program), options.bus, top=program.name, latency=latency)
    return run_bench(job, [folder / "hdl" / f"{program.name}.v"], samples, simulator)
