"""A limit on cost, and what a compiled system costs."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from fuzzgen.driver import Compiled
from fuzzgen.driver.bitstream import estimated_cells, make_bitstream
from fuzzgen.driver.measure import TIMED_ROWS, c_folder, emulate
from fuzzgen.driver.probes import Probes
from fuzzgen.emit.hardware import HardwareOptions
from fuzzgen.emit.hardware.architecture import Plan, estimate, plan, plans_by_interval, timing_of
from fuzzgen.toolchain.boards import find_board
from fuzzgen.toolchain.mcus import find_mcu
from fuzzgen.toolchain.process import require

_HARD_INPUTS = 1500


@dataclass(frozen=True)
class Cost:
    """None for what the budget does not concern."""

    cycles: int | None = None
    """The most that any input tried took. On Cortex-M and RISC-V, instructions."""
    flash: int | None = None
    luts: int | None = None
    """Of the whole bitstream, serial port included."""
    interval: int | None = None
    luts_estimated: bool = False


@dataclass(frozen=True, kw_only=True)
class Budget:
    cycles: int | None = None
    flash: int | None = None
    luts: int | None = None
    mcu: str = "uno"
    board: str = "icebreaker"
    interval: int | None = None
    """The most clocks between inputs. Without it, the fewest that the LUTs allow."""

    def __post_init__(self) -> None:
        if not self.limits or min(self.limits.values()) < 1:
            raise ValueError("a budget needs a limit above 0 on cycles, flash or LUTs")
        if self.interval is not None and (self.luts is None or self.interval < 1):
            raise ValueError("an interval is 1 or more, and goes with a limit on LUTs")
        find_mcu(self.mcu)
        find_board(self.board)

    @property
    def limits(self) -> dict[str, int]:
        given = {"cycles": self.cycles, "flash": self.flash, "luts": self.luts}
        return {name: limit for name, limit in given.items() if limit is not None}

    @property
    def concerns_mcu(self) -> bool:
        return self.cycles is not None or self.flash is not None

    def require_tools(self) -> None:
        if self.concerns_mcu:
            require(f"{find_mcu(self.mcu).prefix}gcc")

    def builds(self) -> list[dict[str, Any]]:
        """The options of `compile` that are worth a try at each tolerance."""
        if not self.concerns_mcu:
            return [{"tune": "fpga"}]
        tune = "avr" if find_mcu(self.mcu).unit == "cycles" else "arm"
        goals = ["speed"] * (self.cycles is not None) + ["size"] * (self.flash is not None)
        return [{"tune": tune, "optimize": goal} for goal in goals]

    def load(self, cost: Cost) -> float:
        """The largest share of any limit that a cost takes. At most 1 fits."""
        return float(max(getattr(cost, name) / limit for name, limit in self.limits.items()))


def _on_mcu(compiled: Compiled, mcu: str) -> Cost:
    probes = Probes.of(compiled.system, compiled.program)
    codes = np.vstack([probes.mixed(_HARD_INPUTS), probes.uniform(TIMED_ROWS)])
    with c_folder(compiled.c_sources()) as folder:
        measured = emulate(compiled.program, folder, mcu, codes)[1]
    return Cost(measured.worst, measured.flash)


def _with_estimated_luts(cost: Cost, compiled: Compiled, budget: Budget, scale: float) -> Cost:
    board, program, limit = find_board(budget.board), compiled.program, budget.luts
    assert limit is not None

    def luts(candidate: Plan) -> int:
        found = scale * estimated_cells(candidate, board)
        # Running out of multipliers is as bad as running out of LUTs.
        multipliers = estimate(candidate).multipliers / board.dsps if board.dsps else 0
        return round(
            max(found, limit * multipliers * (multipliers > 1), limit * found / board.luts)
        )

    if budget.interval is not None:
        chosen = plan(program, HardwareOptions(interval=budget.interval), board.fabric)
    else:
        clocks = [board.fabric.clock]
        plans = plans_by_interval(
            program, board.fabric, clocks, dsps=board.dsps, promising=lambda p: luts(p) <= limit
        )
        chosen = next(plans)
    interval = budget.interval or timing_of(chosen).interval
    return replace(cost, luts=luts(chosen), interval=interval, luts_estimated=True)


def cost_of(compiled: Compiled, budget: Budget, scale: float) -> Cost:
    """Measured on the microcontroller. LUTs are `scale` times an estimate, until `synthesised`."""
    cost = _on_mcu(compiled, budget.mcu) if budget.concerns_mcu else Cost()
    return cost if budget.luts is None else _with_estimated_luts(cost, compiled, budget, scale)


def synthesised(cost: Cost, compiled: Compiled, budget: Budget) -> Cost:
    """With the LUTs of a placed and routed design."""
    options = HardwareOptions(interval=cost.interval)
    vectors = Probes.of(compiled.system, compiled.program).mixed
    with TemporaryDirectory() as folder:
        made = make_bitstream(
            compiled.program, options, budget.board, Path(folder), vectors, check=False
        )
    return replace(cost, luts=made.luts, luts_estimated=False)
