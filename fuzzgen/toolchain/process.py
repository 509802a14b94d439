"""Finding and running outside programs."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from find_libpython import find_libpython

from fuzzgen.toolchain.packages import LIBPYTHON, install_hint


class ToolError(OSError):
    """A tool is missing, failed or hung."""


def locate(tool: str) -> str | None:
    """The tool's path: beside this Python if it came with a package, else on PATH."""
    if tool == LIBPYTHON:
        found: str | None = find_libpython()
        return found
    return shutil.which(tool, path=sysconfig.get_path("scripts")) or shutil.which(tool)


def require(tool: str) -> str:
    """The tool's path, or an error of one line that says how to install it."""
    if (path := locate(tool)) is None:
        raise ToolError(f"{tool} is not installed; {install_hint(tool, sys.platform)}")
    return path


def run_tool(
    command: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    timeout: float = 600,
    check: bool = True,
) -> subprocess.CompletedProcess[bytes]:
    """Run a tool without a shell. `env` adds to the environment. No child outlives the call."""
    name = Path(command[0]).name
    arguments = [require(str(command[0])), *map(str, command[1:])]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        arguments,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        start_new_session=True,
    ) as process:
        try:
            stdout, stderr = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            raise ToolError(f"{name} did not finish in {timeout:g} s") from None
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    if check and process.returncode:
        said = (stderr.strip() or stdout.strip()).decode(errors="replace").splitlines()[-12:]
        raise ToolError("\n".join([f"{name} failed with status {process.returncode}", *said]))
    return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)
