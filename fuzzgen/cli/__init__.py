"""The `fuzzgen` command.

Each subcommand is a module with a docstring, `configure(parser)` and `run(arguments)`. It imports
the rest of fuzzgen inside `run`, so that `--help` is instant.
"""

import argparse
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

COMMANDS: tuple[str, ...] = (
    "design",
    "build",
    "eval",
    "simulate",
    "firmware",
    "bitstream",
    "check",
    "convert",
    "cluster",
    "view",
    "doctor",
)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fuzzgen", description="Compile fuzzy systems to fixed-point C and FPGA cores."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"fuzzgen.cli.{name}")
        summary = (module.__doc__ or "").splitlines()[0]
        command = commands.add_parser(name, help=summary, description=module.__doc__)
        module.configure(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. A fault of the input or of a tool is one line on stderr, and exit 1."""
    arguments = _parser().parse_args(argv)
    # As an exception, so that tools are stopped and unfinished files removed.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is not signal.SIG_IGN:
            signal.signal(ending, signal.default_int_handler)
    try:
        return int(arguments.run(arguments) or 0)
    except BrokenPipeError:
        return 141
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        message = f"{place}{error.strerror or error}"
    except ValueError as error:
        message = str(error)
    except MemoryError:
        message = "out of memory; try fewer rows, or a smaller model"
    except KeyboardInterrupt:
        print("fuzzgen: interrupted", file=sys.stderr)
        return 130
    print(f"fuzzgen: {message}", file=sys.stderr)
    return 1
