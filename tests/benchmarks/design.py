"""Accuracy in fixed point, and the time to design and to load: python -m tests.benchmarks.design

Name parts to run those alone: accuracy, command, methods, loading.
"""

import resource
import subprocess
import sys
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import fuzzgen
from fuzzgen.design import Options, fit_system
from fuzzgen.design.baselines import baselines, score
from fuzzgen.design.validation import predict
from fuzzgen.formats.table import read_table
from tests.datasets import MEDICAL, REGRESSIONS, bands, k_folds, public, wave, write_table
from tests.models import example, grid
from tests.tables import cpu_seconds, print_table

TARGETS = {"ccpp": 4.00, "airfoil": 2.10, "auto_mpg": 2.80}
METHODS = {
    "default": {},
    "triangles": {"shape": "triangle"},
    "trapezoids for each rule": {"shape": "trapezoid", "terms": "rule"},
    "grid of triangles, constants": {
        "shape": "triangle",
        "terms": "grid",
        "conclusions": "constant",
    },
    "Mamdani triangles": {"shape": "triangle", "conclusions": "mamdani"},
    "Hamacher AND": {"conjunction": "hamacher(0.5)"},
    "hybrid tuner": {"tuner": "hybrid"},
    "genetic tuner": {"tuner": "genetic"},
    "swarm clustering": {"clustering": "swarm"},
    "subtractive clustering": {"clustering": "subtractive"},
    "type 2": {"type": 2},
    "type 3": {"type": 3},
}


def cross_validated(name):
    """The means over five folds: each baseline, our score in fixed point, and the rules."""
    rows = []
    for known, unseen in k_folds(public(name)):
        system = fit_system(known)
        fixed = fuzzgen.compile(system)(unseen.inputs_for(system))[:, 0]
        predictions = *baselines(known, unseen).values(), fixed
        rows.append([*(score(each, unseen) for each in predictions), len(system.rules)])
    return np.mean(rows, axis=0)


def accuracy():
    def regression(name):
        linear, ours, rules = cross_validated(name)
        return name, f"{linear:.2f}", f"{ours:.2f}", f"{TARGETS[name]:.2f}", f"{rules:.1f}"

    header = ["Data", "Linear", "fuzzgen", "Target", "Rules"]
    print_table("RMSE in fixed point, five folds", header, map(regression, REGRESSIONS))
    found = {name: cross_validated(name) for name in MEDICAL}
    found["Mean (target 78.0)"] = np.mean(list(found.values()), axis=0)
    print_table(
        "Accuracy in fixed point, %, five folds",
        ["Data", "Logistic", "Majority", "fuzzgen", "Rules"],
        (
            (name, *(f"{value:.1f}" for value in row * [100, 100, 100, 1]))
            for name, row in found.items()
        ),
    )


def command():
    def seconds(data, folder):
        table = write_table(Path(folder, "t.csv"), data)
        words = "design", table, "--target", "y", "-o", table.with_suffix(".toml")
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(
            [Path(sys.executable).with_name("fuzzgen"), *words], check=True, capture_output=True
        )
        return f"{sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before:.1f}"

    sizes = (300, 5, ""), (4000, 5, ""), (10_000, 5, 15), (10_000, 20, 15), (1_000_000, 5, 120)
    with TemporaryDirectory() as folder:
        print_table(
            "`fuzzgen design` with no options, CPU seconds",
            ["Table", "Regression", "Three classes", "Target"],
            (
                (
                    f"{rows:,} × {inputs}",
                    *(seconds(make(rows, 0, inputs), folder) for make in (wave, bands)),
                    target,
                )
                for rows, inputs, target in sizes
            ),
        )


def methods():
    def row(name, options):
        cells, unseen = [], wave(2000, 1, 4)
        for rows in (300, 10_000):
            data, start = wave(rows, 0, 4), time.process_time()
            system = fit_system(data, Options(**options))
            seconds = time.process_time() - start
            cells += [f"{seconds:.1f}", f"{score(predict(system, unseen), unseen):.3f}"]
        return name, *cells

    print_table(
        "One fit of a generated wave with 4 inputs and noise of 0.02",
        ["Method", "300 rows, CPU s", "RMSE", "10,000 rows, CPU s", "RMSE"],
        (row(*method) for method in METHODS.items()),
    )


def loading():
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        systems = [example("pd49_mamdani"), grid([4] * 5), grid([10] * 4)]

        def row(suffix):
            for system in systems:
                fuzzgen.save(system, path := Path(folder, f"m{suffix}"))
                yield f"{1000 * cpu_seconds(fuzzgen.load, path):.0f}"

        header = ["Format", *(f"{len(system.rules):,} rules" for system in systems)]
        rows = ((suffix, *row(suffix)) for suffix in (".toml", ".fis", ".fll", ".fcl"))
        print_table("Loading a model, CPU ms", header, rows)

        def table(name, convert):
            path = write_table(Path(folder, "t.csv"), wave(1_000_000, 0, 5))
            path.write_text(convert(path.read_text()))
            return name, f"{cpu_seconds(lambda: read_table(path).numbers('y')):.1f}"

        forms = {
            "plain": str,
            "semicolons and decimal commas": lambda text: text.translate({44: ";", 46: ","}),
        }
        print_table(
            "Reading 1,000,000 × 6 numbers",
            ["CSV", "CPU s"],
            (table(*form) for form in forms.items()),
        )


if __name__ == "__main__":
    for part in (accuracy, command, methods, loading):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
