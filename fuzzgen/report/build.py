"""`fuzzgen.compile`: the driver's, with a report in each folder."""

from dataclasses import dataclass
from os import PathLike
from typing import Any

from fuzzgen import driver
from fuzzgen.driver.folder import REPORT_FILE, BuildFolder
from fuzzgen.model import System
from fuzzgen.report.page import refresh, report


@dataclass(frozen=True)
class Build(driver.Compiled):
    """A compiled system whose folder has a report."""

    def files(self) -> dict[str, str]:
        return {
            **super().files(),
            REPORT_FILE: report(self.system, self.program, self.summary(), {}),
        }

    def write(self, folder: str | PathLike[str]) -> BuildFolder:
        written = super().write(folder)
        # Measurements of the same sources outlive a rebuild, and only the folder knows of them.
        if written.measurements():
            refresh(written)
        return written


def compile(system: System, **options: Any) -> Build:
    """The cheapest program found for the system within the tolerance; see `driver.Options`."""
    return Build(**vars(driver.compile(system, **options)))
