"""Speed and size of the example models on microcontrollers, beside plain float C."""

import fuzzgen
from fuzzgen.driver.measure import measure_mcu
from tests.baseline import Inexpressible, measure_baseline
from tests.models import example
from tests.tables import print_table

NAMES = "fan9 pd49_sugeno pd49_mamdani boiler125 anfis16 cluster8x6 it2_pd25".split()
COLUMNS = ["Model", "Error", "AVR cycles", "Plain float", "Ratio", "Flash", "Stack"]
COLUMNS += ["Flash for size", "Cycles for size", "M0+", "M4", "RV32IMC"]


def fastest(compiled, mcu):
    return min(
        (measure_mcu(compiled, mcu, level) for level in ("-Os", "-O2")), key=lambda m: m.mean
    )


def row(name):
    system = example(name)
    compiled, words = fuzzgen.compile(system), fuzzgen.compile(system, tune="arm")
    avr = fastest(compiled, "uno")
    small = measure_mcu(fuzzgen.compile(system, optimize="size"), "uno")
    try:
        plain = measure_baseline(compiled, "uno")[0].mean
        baseline = [f"{plain:,.0f}", f"{plain / avr.mean:.0f}×"]
    except Inexpressible:
        baseline = ["", ""]
    counts = [avr.flash, avr.stack, small.flash, small.mean]
    counts += [fastest(words, mcu).mean for mcu in ("m0+", "m4", "rv32")]
    error = f"{100 * compiled.max_error:.3f}%"
    return [name, error, f"{avr.mean:,.0f}", *baseline, *(f"{count:,.0f}" for count in counts)]


if __name__ == "__main__":
    print_table("Microcontrollers", COLUMNS, map(row, NAMES))
