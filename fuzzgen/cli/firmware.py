"""Make firmware for a microcontroller board with PlatformIO.

The program answers inputs over the serial port and has a self-test, so `fuzzgen check` can test it.
"""

import argparse
import json
from pathlib import Path

from fuzzgen.cli.notes import tell


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="a folder made by `fuzzgen build`")
    parser.add_argument("--board", required=True, help="as PlatformIO names it, such as uno")
    parser.add_argument(
        "--offline", action="store_true", help="use this computer's AVR compilers; download nothing"
    )
    parser.add_argument("--upload", action="store_true", help="flash it to the board")
    parser.add_argument("--port", help="the serial port for --upload, if it is not found")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    from fuzzgen.driver.firmware import make_firmware
    from fuzzgen.driver.folder import BuildFolder
    from fuzzgen.report.page import refresh

    if arguments.port and not arguments.upload:
        raise ValueError("--port is for --upload; add that, or leave it out")
    folder = BuildFolder.open(arguments.folder)
    made = make_firmware(
        folder.program,
        folder.path,
        arguments.board,
        folder.vectors,
        offline=arguments.offline,
        upload=arguments.upload,
        port=arguments.port,
        say=tell,
    )
    facts = {"board": made.board, "flash": made.flash, "ram": made.ram}
    inside = made.firmware.relative_to(folder.path).as_posix()
    folder.record(f"firmware-{made.board}", {"firmware": inside, **facts})
    refresh(folder)
    if arguments.json:
        print(json.dumps({"firmware": str(made.firmware), "project": str(made.project), **facts}))
        return
    print(f"firmware  {made.firmware}{' (uploaded)' * arguments.upload}")
    print(f"project   {made.project}")
    print(f"flash     {made.flash:,} B, with the Arduino core, the serial port and the self-test")
    print(f"RAM       {made.ram:,} B of static data, none of it the model's")
