"""Every model of the external corpus on the ATmega2560, beside plain float C."""

import sys
import time
from statistics import median

import fuzzgen
from tests.baseline import Inexpressible, measure_baseline
from tests.benchmarks.mcu import fastest
from tests.corpus import model_paths
from tests.outside import EXTERNAL
from tests.tables import print_table

BASELINE_ROWS = 40


def rows(names, ratios):
    for path in model_paths(EXTERNAL / "corpus"):
        if names and path.stem not in names:
            continue
        try:
            system, start = fuzzgen.load(path), time.process_time()
            compiled = fuzzgen.compile(system)
        except ValueError as error:
            yield path.stem, f"refused: {str(error).removeprefix(f'{path}, ')}"
            continue
        seconds, ours = time.process_time() - start, fastest(compiled, "mega")
        cells = f"{len(system.rules)} | {seconds:.1f} | {ours.mean:,.0f} | {ours.flash:,}"
        try:
            plain, error = measure_baseline(compiled, "mega", BASELINE_ROWS)
            ratios.append(plain.mean / ours.mean)
            cells += f" | {plain.mean:,.0f} | {100 * error:.2f}% | {ratios[-1]:.0f}×"
        except Inexpressible:
            cells += " | | |"
        yield path.stem, cells


def main(names):
    header = ["Model", "Rules", "Build, s", "Cycles", "Flash", "Plain float", "Its error", "Ratio"]
    print_table("Other people's models", header, rows(names, ratios := []))
    if ratios:
        least, middle = min(ratios), median(ratios)
        print(f"{len(ratios)} ratios: the least is {least:.1f}×, the median {middle:.0f}×\n")


if __name__ == "__main__":
    main(sys.argv[1:])
