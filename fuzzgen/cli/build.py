"""Compile a model to C and Verilog."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzgen.cli.arguments import add_compile_options, compile_options, named_range

if TYPE_CHECKING:
    from fuzzgen.driver import Compiled

_MOST_LISTED = 8


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, help="a .toml, .fis, .t2fis, .fll or .fcl file")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="the build folder")
    add_compile_options(parser)
    add(
        "--tunable",
        type=named_range,
        action="append",
        default=[],
        metavar="NAME=LOW:HIGH",
        help="a setting that can change at run time: and, ruleN or OUTPUT.TERM; may repeat",
    )
    add("--ends", action="store_true", help="type 2 and 3: add the ends of each output's interval")
    add("--exhaustive", action="store_true", help="try every input code (at most 2^24)")
    add("--interval", type=int, metavar="N", help="hardware: at most N clocks between inputs")
    add("--clock", type=float, metavar="MHZ", help="hardware: the clock to pipeline for")
    add("--bus", default="stream", help="hardware: stream, axi-stream, axi-lite or wishbone")
    add("--json", action="store_true", help="print build.json in place of the summary")


def _listed(items: list[str]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def _summary(compiled: "Compiled") -> Iterator[str]:
    accuracy, findings = compiled.accuracy, compiled.findings
    yield f"{compiled.program.name}: {len(compiled.system.rules)} rules, by {compiled.plan.method}"
    for worst in accuracy.worst:
        yield (
            f"  {worst.output}: error at most {100 * worst.error:.3g}% of its range "
            f"({worst.error * worst.span:.3g}; the bound is {100 * worst.bound:.3g}%), "
            f"at {worst.place}"
        )
    how = "exhaustive: all" if accuracy.exhaustive else "sampled: a search of"
    yield f"  {how} {accuracy.tried:,} inputs"
    if accuracy.excused:
        yield f"  at {accuracy.excused:,} of them the model jumps or ties, and either side is right"
    for port in (binding.port for binding in compiled.program.outputs if not binding.port.labels):
        declared = compiled.system.output(port.name)
        if (port.low, port.high) != (declared.low, declared.high):
            span = f"{declared.text(port.low)} to {declared.text(port.high)}"
            yield f"  {port.name}: its {port.bits}-bit codes span {span}"
    for gap in findings.gaps:
        yield f"  gap: no rule fires for {gap.output} at {gap.place}; it is then {gap.value:.15g}"
    if findings.dead_rules:
        yield f"  rules that can never fire: {_listed(list(map(str, findings.dead_rules)))}"
    if findings.contradictions:
        pairs = [f"{first} against {second}" for first, second in findings.contradictions]
        yield f"  rules that contradict each other: {_listed(pairs)}"


def run(arguments: argparse.Namespace) -> None:
    import fuzzgen
    from fuzzgen.cli.terminal import say

    system = fuzzgen.load(arguments.model)
    compiled = fuzzgen.compile(
        system.with_ends() if arguments.ends else system,
        tunable=dict(arguments.tunable),
        **compile_options(arguments),
        exhaustive=arguments.exhaustive,
        clock=arguments.clock,
        bus=arguments.bus,
    )
    folder = compiled.write(arguments.output)
    if arguments.json:
        print(json.dumps(folder.summary))
        return
    name = compiled.program.name
    say(
        *_summary(compiled),
        f"wrote {folder.path / 'c' / name}.c and {folder.path / 'hdl' / name}.v",
    )
