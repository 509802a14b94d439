"""Make a bitstream for an FPGA board, and check its netlist.

The core answers over the board's serial port, so `fuzzgen check` can test it. Unless an interval is
given, here or to `build`, it gets the smallest that fits.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from fuzzgen.cli.notes import tell


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="a folder made by `fuzzgen build`")
    parser.add_argument(
        "--board", required=True, help="icebreaker, icestick, hx8k, ulx3s or tangnano9k"
    )
    parser.add_argument(
        "--interval", type=int, metavar="N", help="at most N clocks between samples"
    )
    parser.add_argument("--clock", type=float, metavar="MHZ", help="a frequency that it must reach")
    parser.add_argument("--no-check", action="store_true", help="do not simulate the netlist")
    parser.add_argument("--upload", action="store_true", help="load it with openFPGALoader")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    from fuzzgen.driver.bitstream import make_bitstream
    from fuzzgen.driver.folder import BuildFolder
    from fuzzgen.report.page import refresh
    from fuzzgen.toolchain import fpga
    from fuzzgen.toolchain.boards import find_board
    from fuzzgen.toolchain.process import require

    board, folder = find_board(arguments.board), BuildFolder.open(arguments.folder)
    if arguments.upload:
        require("openFPGALoader")
    given = {"interval": arguments.interval, "clock": arguments.clock}
    options = replace(folder.hardware, **{k: v for k, v in given.items() if v is not None})
    made = make_bitstream(
        folder.program,
        options,
        board.name,
        folder.path / "bitstream" / board.name,
        folder.vectors,
        check=not arguments.no_check,
        say=tell,
    )
    inside = made.bitstream.relative_to(folder.path).as_posix()
    folder.record(f"bitstream-{board.name}", made.to_json() | {"bitstream": inside})
    refresh(folder)
    if arguments.upload:
        fpga.upload(board, made.bitstream)
    if arguments.json:
        print(json.dumps(made.to_json()))
        return
    smallest = "" if options.interval else ", the smallest found to fit"
    netlist = f"equals the reference on {made.checked:,} samples"
    print(f"bitstream  {made.bitstream}{' (uploaded)' * arguments.upload}")
    print(
        f"design     {made.luts:,} of {board.luts:,} logic cells, {made.dsps} DSP, {made.rams} RAM"
    )
    print(f"core       {made.core_luts:,} LUTs, {made.core_flip_flops:,} flip-flops")
    print(f"clock      {fpga.board_mhz(board):g} MHz on the board; up to {made.mhz:g} MHz")
    print(f"interval   {made.interval:,} clock(s){smallest}; a {made.architecture}")
    print(f"latency    {made.latency:,} clock(s)")
    print(f"netlist    {netlist if made.checked else 'NOT checked, as --no-check asked'}")
