"""report.html."""

from importlib.resources import files
from typing import Any

import numpy as np

from fuzzgen.driver.folder import REPORT_FILE, BuildFolder
from fuzzgen.driver.reference import evaluate_program
from fuzzgen.emit.templates import render
from fuzzgen.formats.files import write_atomically
from fuzzgen.model import System
from fuzzgen.model.logarithms import Floats
from fuzzgen.model.sentences import formula_text, rule_text
from fuzzgen.program import Program
from fuzzgen.report import plots
from fuzzgen.report.grids import MOST_GRIDS, grids
from fuzzgen.report.plots import Plot, Section


def asset(name: str) -> str:
    return (files("fuzzgen.templates") / "pages" / name).read_text("utf-8")


def error_plots(program: Program, section: Section) -> list[Plot]:
    def rounded(rows: Floats) -> Floats:
        ports = (binding.port for binding in program.inputs)
        return np.column_stack([p.decode(p.encode(c)) for p, c in zip(ports, rows.T, strict=True)])

    return plots.errors(
        section, rounded, lambda x: evaluate_program(section.system, program, x).values
    )


def report(
    system: System, program: Program, summary: dict[str, Any], measurements: dict[str, Any]
) -> str:
    section, every_grid = Section.of(system), grids(system)
    charts = map(plots.terms, system.inputs + system.outputs)
    drawn = {
        "terms": [chart for chart in charts if chart.series],
        "surfaces": plots.surfaces(section),
        "errors": error_plots(program, section),
        "grids": every_grid[:MOST_GRIDS],
    }
    formulas = [
        (output.name, term.name, " to ".join(map(formula_text, term.formulas[::-1])))
        for output in system.outputs
        for term in output.terms
        if any(formula.variables for formula in term.formulas)
    ]
    return render(
        "pages/report.html.j2",
        system=system,
        summary=summary,
        rules=list(map(rule_text, system.rules)),
        more_grids=len(every_grid[MOST_GRIDS:]),
        formulas=formulas,
        measured={
            step: [data for name, data in measurements.items() if name.startswith(f"{step}-")]
            for step in ("simulate", "firmware", "bitstream")
        },
        plots=plots.to_json(drawn),
        style=asset("style.css"),
        script=asset("plots.js"),
    )


def refresh(folder: BuildFolder) -> None:
    """Write the report anew, with all that has been measured."""
    text = report(folder.system, folder.program, folder.summary, folder.measurements())
    write_atomically(folder.path / REPORT_FILE, text)
