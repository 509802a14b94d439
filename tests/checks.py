"""Checks on a compiled system that several tests share."""

import numpy as np

from fuzzgen.driver.accuracy import Search
from fuzzgen.driver.judge import Judge
from fuzzgen.driver.measure import c_folder
from fuzzgen.driver.ports import interface
from fuzzgen.driver.probes import Probes
from fuzzgen.lower import lower
from fuzzgen.program import run
from fuzzgen.toolchain.process import run_tool

SANITIZED = ("-O1", "-fsanitize=undefined", "-fno-sanitize-recover=all")
WARNINGS = ("-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror")
LANGUAGES = (["-std=c99"], ["-x", "c++", "-std=c++11"])
COMPILERS = (
    ["cc"],
    ["clang"],
    ["avr-gcc", "-mmcu=atmega328p"],
    ["arm-none-eabi-gcc", "-mcpu=cortex-m0plus", "-mthumb", "-ffreestanding"],
)


def probes_of(compiled, seed):
    return Probes.of(compiled.system, compiled.program, seed)


def with_scores(compiled, ports, codes):
    """The compiled program with its class scores as further outputs. Each class is their best."""
    program = lower(compiled.system, ports, compiled.plan)
    found, shown = run(program, codes), len(compiled.system.results)
    assert np.array_equal(run(compiled.program, codes), found[:, [*range(shown), -1]])
    for decision in compiled.system.decisions:
        scores = [ports.ports[s].decode(found[:, ports.results.index(s)]) for s in decision.scores]
        assert np.array_equal(found[:, ports.results.index(decision.name)], np.argmax(scores, 0))
    return program


def assert_within_tolerance(compiled, rows):
    """On rows that the compiler has not seen: half uniform, and half near knots and weak rules."""
    ports, probes = interface(compiled.system, compiled.options), probes_of(compiled, seed=99)
    program = compiled.program
    if compiled.system.decisions:
        program = with_scores(compiled, ports, probes.mixed(2000))
    search = Search(Judge(compiled.system, ports, compiled.options.tolerance), program, 1.0)
    for _ in range(0, rows, 100_000):
        search.try_codes(probes.uniform(min(rows, 100_000) // 2))
        search.try_codes(probes.mixed(min(rows, 100_000) // 2))
    assert search.passes, search.accuracy(exhaustive=False).miss


def assert_no_warnings(compiled, compilers=COMPILERS, languages=LANGUAGES):
    with c_folder(compiled.c_sources()) as folder:
        source = folder / "c" / f"{compiled.program.name}.c"
        for compiler in compilers:
            for language in languages:
                run_tool([*compiler, *language, *WARNINGS, "-Os", "-c", source, "-o", folder / "o"])
