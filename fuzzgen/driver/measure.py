"""Speed and size on an emulated microcontroller."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from fuzzgen.driver.compiled import Compiled
from fuzzgen.driver.probes import Probes
from fuzzgen.program import Integers, Program, run
from fuzzgen.toolchain.avr import run_in_simavr
from fuzzgen.toolchain.mcus import cross_compile, find_mcu
from fuzzgen.toolchain.process import ToolError

TIMED_ROWS = 200


@dataclass(frozen=True)
class Measurement:
    mcu: str
    unit: str
    """Cycles, or instructions where the emulator cannot count cycles."""
    mean: float
    """Over uniform inputs."""
    worst: int
    """The most that was observed, which is no bound."""
    flash: int
    static_ram: int
    stack: int


def emulate(
    program: Program, folder: Path, mcu_name: str, codes: Integers, optimisation: str = "-Os"
) -> tuple[Integers, Measurement]:
    """Run the C in a folder. The last `TIMED_ROWS` rows should be uniform: they give the mean."""
    mcu = find_mcu(mcu_name)
    with TemporaryDirectory() as scratch:
        image = cross_compile(mcu, program, folder, Path(scratch), optimisation)
        if mcu.unit == "cycles":
            done = run_in_simavr(mcu, program, folder, image, codes)
        else:
            from fuzzgen.toolchain.cores import run_in_unicorn

            done = run_in_unicorn(mcu, program, image, codes)
    mean, worst = float(done.counts[-TIMED_ROWS:].mean()), int(done.counts.max())
    return done.results, Measurement(
        mcu.name, mcu.unit, mean, worst, image.flash, image.static_ram, done.stack
    )


@contextmanager
def c_folder(sources: dict[str, str]) -> Iterator[Path]:
    """A temporary build folder that holds only C."""
    with TemporaryDirectory() as folder:
        Path(folder, "c").mkdir()
        for name, text in sources.items():
            Path(folder, name).write_text(text, "utf-8")
        yield Path(folder)


def measure_mcu(compiled: Compiled, mcu: str, optimisation: str = "-Os") -> Measurement:
    """Time a compiled system on uniform inputs, and check its bits there."""
    program = compiled.program
    codes = Probes.of(compiled.system, program).uniform(TIMED_ROWS)
    with c_folder(compiled.c_sources()) as folder:
        results, measurement = emulate(program, folder, mcu, codes, optimisation)
    if not np.array_equal(results, run(program, codes)):
        raise ToolError(f"{program.name} differs from its reference on the {measurement.mcu}")
    return measurement
