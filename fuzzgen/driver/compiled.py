"""Compiling a system, and what one can do with the result."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from fuzzgen.driver.accuracy import Accuracy
from fuzzgen.driver.findings import Findings, examine
from fuzzgen.driver.folder import MODEL_FILE, PROGRAM_FILE, BuildFolder, write_folder
from fuzzgen.driver.options import Options
from fuzzgen.driver.planner import Planner
from fuzzgen.driver.ports import interface
from fuzzgen.driver.reference import evaluate_program, with_settings
from fuzzgen.emit import c
from fuzzgen.formats import dumps
from fuzzgen.lower import Plan, Tune
from fuzzgen.lower.cost import Cost
from fuzzgen.model import System
from fuzzgen.model.logarithms import Floats
from fuzzgen.program import Program, prune
from fuzzgen.program.storage import to_data

if TYPE_CHECKING:
    from amaranth.lib.wiring import Component


@dataclass(frozen=True)
class Compiled:
    """A system's integer program. Call it on rows in physical units for bit-exact results."""

    system: System
    options: Options
    program: Program
    plan: Plan
    cost: Cost
    accuracy: Accuracy
    findings: Findings

    def __call__(self, x: ArrayLike, settings: Mapping[str, float] | None = None) -> Floats:
        return evaluate_program(self.system, with_settings(self.program, settings or {}), x).values

    @property
    def max_error(self) -> float:
        """The worst error found, as a share of the output's declared range."""
        return self.accuracy.max_error

    def hardware(self) -> "Component":
        """The core as an Amaranth component."""
        from fuzzgen.emit.hardware import component

        return component(self.program, self.options.hardware)

    def c_sources(self) -> dict[str, str]:
        style = c.CStyle(narrow=self.plan.tune is Tune.AVR, small=self.plan.small)
        return c.sources(self.program, style)

    def summary(self) -> dict[str, Any]:
        """What build.json holds."""
        program = self.program
        return {
            "name": program.name,
            "max_error": self.max_error,
            "inputs": [asdict(binding.port) for binding in program.inputs],
            "outputs": [asdict(binding.port) for binding in program.outputs],
            "parameters": [{**asdict(p.port), "default": p.default} for p in program.parameters],
            "options": asdict(self.options),
            "hardware": asdict(self.options.hardware),
            "plan": asdict(self.plan),
            "accuracy": asdict(self.accuracy),
            "findings": asdict(self.findings),
        }

    def files(self) -> dict[str, str]:
        """The text of each file of a build folder, by its path there."""
        from fuzzgen.emit import hardware, library

        return {
            MODEL_FILE: dumps(self.system),
            PROGRAM_FILE: json.dumps(to_data(self.program), separators=(",", ":")) + "\n",
            **self.c_sources(),
            **library.sources(self.program),
            **hardware.sources(self.program, self.options.hardware),
        }

    def write(self, folder: str | PathLike[str]) -> BuildFolder:
        """Write the C, the Verilog and their description. A failure leaves the folder as it was."""
        write_folder(Path(folder), self.files(), self.summary())
        return BuildFolder.open(folder)


def compile(system: System, **options: Any) -> Compiled:
    """The cheapest program found for the system within the tolerance; see `Options`."""
    wanted = Options(**{**dict(system.build), **options})
    if not system.rules:
        raise ValueError(f"{system.name} has no rules")
    planner = Planner(system, interface(system, wanted), wanted)
    best, accuracy = planner.choose()
    # Class scores were outputs only so that they could be judged.
    shown = best.program.outputs[: len(system.results)]
    program = prune(replace(best.program, outputs=shown))
    findings = examine(planner.judge, planner.screen)
    return Compiled(system, wanted, program, best.plan, best.cost, accuracy, findings)
