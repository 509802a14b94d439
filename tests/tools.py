"""Stand-ins for outside tools that crash or hang, and a run of fuzzgen that is interrupted."""

import os
import select
import signal
import subprocess
import sys
import time


def fake_tool(folder, name, script, monkeypatch):
    """Put a shell script first on PATH."""
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    return folder / name


class HungTool:
    """A tool that starts a child and waits. Both hold a pipe open for as long as they live."""

    def __init__(self, folder, name, monkeypatch):
        folder.mkdir(exist_ok=True)
        os.mkfifo(folder / "alive")
        self.pipe = os.open(folder / "alive", os.O_RDONLY | os.O_NONBLOCK)
        script = 'exec 9> "$(dirname "$0")/alive"; sleep 300 & echo >&9; wait'
        self.path = fake_tool(folder, name, script, monkeypatch)

    def _ended(self):
        try:
            return os.read(self.pipe, 99) == b""
        except BlockingIOError:
            return False

    def wait_until_running(self):
        assert select.select([self.pipe], [], [], 600)[0]

    def assert_gone(self):
        """The pipe ends once nothing holds it, or at once if the tool never started."""
        end = time.monotonic() + 20
        while not self._ended():
            assert time.monotonic() < end, "the tool or its child still runs"
            time.sleep(0.05)
        os.close(self.pipe)


def interrupt(arguments, tool):
    """Press Ctrl-C once the tool runs, and return what fuzzgen last said."""
    command = [sys.executable, "-c", "import sys, fuzzgen.cli; sys.exit(fuzzgen.cli.main())"]
    with subprocess.Popen(
        [*command, *map(str, arguments)],
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background starts with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            tool.wait_until_running()
        finally:
            process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[1]
    tool.assert_gone()
    assert process.returncode == 130
    return said.splitlines()[-1]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def scratch_folder(folder, monkeypatch):
    """Make it the place for temporary files, here and in every tool."""
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    return folder


def refuse_network(folder, monkeypatch):
    """Stop every Python that is started from reaching for a host. Returns the log of attempts."""
    folder.mkdir()
    (folder / "attempts").touch()
    (folder / "sitecustomize.py").write_text(_REFUSAL)
    monkeypatch.setenv("PYTHONPATH", str(folder))
    return folder / "attempts"


_REFUSAL = """
import os, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        with open(os.path.join(os.path.dirname(__file__), "attempts"), "a") as log:
            print(event, arguments, file=log)
        raise OSError("no network in tests")

sys.addaudithook(refuse)
"""
