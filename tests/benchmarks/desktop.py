"""Evaluation beside pyfuzzylite, and the time that commands take."""

import subprocess
import sys
import time
from itertools import starmap
from pathlib import Path
from tempfile import TemporaryDirectory

import fuzzylite
import numpy as np

import fuzzgen
from fuzzgen import model as m
from fuzzgen.formats import dumps
from fuzzgen.report.viewer import Viewer
from tests.benchmarks.mcu import NAMES
from tests.models import example, grid, rows_for, uncertain, with_output
from tests.outside import MODELS
from tests.tables import print_table

BATCH, MILLION = 20_000, 1_000_000


def seconds(work, repeats=3):
    def once():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def command(*arguments, repeats=1):
    line = [Path(sys.executable).with_name("fuzzgen"), *arguments]
    return seconds(lambda: subprocess.run(line, check=True, stdout=subprocess.DEVNULL), repeats)


def beside_pyfuzzylite():
    system = example("pd49_mamdani")
    engine, rows = (
        fuzzylite.FllImporter().from_string(dumps(system, ".fll")),
        rows_for(system, BATCH),
    )
    engine.output_variables[0].defuzzifier = fuzzylite.Centroid(100)

    def peer():
        engine.input_values = rows
        engine.process()

    compiled, theirs = fuzzgen.compile(system), seconds(peer)
    assert np.abs(engine.output_values - system(rows)).max() < 0.01
    times = {
        "pyfuzzylite, 100 points": theirs,
        "Float model, exact": seconds(lambda: system(rows)),
        "Bit-exact reference": seconds(lambda: compiled(rows)),
    }
    print_table(
        "Beside a peer",
        [f"pd49_mamdani, {BATCH:,} rows", "Rows a second", "Ratio"],
        ((name, f"{BATCH / t:,.0f}", f"{theirs / t:.0f}×") for name, t in times.items()),
    )


def without_closed_form():
    plain = example("fan9")

    def row(name, system):
        rows = rows_for(system, 5000)
        building = seconds(lambda: fuzzgen.compile(system), 1)
        return name, f"{building:.1f}", f"{len(rows) / seconds(lambda: system(rows), 1):,.0f}"

    systems = {
        "Implication by product": with_output(plain, implication=m.PRODUCT),
        "Aggregation by probor": with_output(plain, aggregation=m.PROBOR),
        "Bisector": with_output(plain, defuzzifier=m.Defuzzifier.BISECTOR),
        "Mean of maxima of a sum": with_output(
            plain, defuzzifier=m.Defuzzifier.MEAN_OF_MAXIMA, aggregation=m.SUM
        ),
        "Interval type-2 centroid": uncertain(plain),
        "Type-3 centroid, 2 slices": uncertain(plain, stack=m.Stack(3, 2)),
    }
    header = ["fan9 with", "`compile`, s", "Float rows a second"]
    print_table("Sets with no closed form", header, starmap(row, systems.items()))


def model_row(name, path, folder):
    system = fuzzgen.load(path)
    compiled, rows = (
        fuzzgen.compile(system),
        rows_for(system, MILLION // (1 + 9 * (len(system.rules) > 2000))),
    )
    cells = [command("build", path, "-o", folder / name), command("simulate", folder / name)]
    cells += [1000 * seconds(lambda f=f: f(rows[0])) for f in (system, compiled)]
    cells += [seconds(lambda f=f: f(rows), 1) * MILLION / len(rows) for f in (system, compiled)]
    with Viewer(path) as viewer:
        cells.append(1000 * seconds(lambda: viewer.explain(rows[0].tolist())))
    return name, *(f"{cell:.1f}" for cell in cells)


def main(folder):
    beside_pyfuzzylite()
    paths = {name: MODELS / f"{name}.fis" for name in NAMES}
    for counts in ([4] * 5, [10] * 4):
        paths[name := f"{np.prod(counts):,} rules"] = folder / f"{np.prod(counts)}.toml"
        fuzzgen.save(grid(counts), paths[name])
    header = ["Model", "`build`, s", "`simulate`, s", "One row: float, ms", "Bit-exact, ms"]
    header += ["A million rows: float, s", "Bit-exact, s", "Viewer's answer, ms"]
    print_table("Each model", header, (model_row(*pair, folder) for pair in paths.items()))
    table = folder / "rows.csv"
    np.savetxt(
        table,
        rows_for(example("fan9"), MILLION),
        "%.4f",
        ",",
        header="temperature,humidity",
        comments="",
    )
    rows = [("`fuzzgen --help`", f"{command('--help', repeats=3):.2f}")]
    for what, model in (("the model", paths["fan9"]), ("its build", folder / "fan9")):
        taken = command("eval", model, table)
        rows.append((f"`eval` of fan9 on a million rows: {what}", f"{taken:.1f}"))
    print_table("Commands", ["Command", "Seconds"], rows)
    without_closed_form()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
