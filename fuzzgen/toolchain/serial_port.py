"""Talking `fuzzgen_hdl.protocol` to a board."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

import serial
from fuzzgen_hdl.protocol import BAUD

from fuzzgen.toolchain.process import ToolError

_IDENTITY = re.compile("[0-9a-f]{8}")
_RETRY = 0.5


class Connection:
    def __init__(self, port: serial.Serial, patience: float) -> None:
        self.port, self.patience = port, patience
        self._heard = b""
        """The start of a line, whose end may come after a retry."""

    def _lines(self, seconds: float) -> Iterator[str]:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self._heard += self.port.readline()
            if self._heard.endswith(b"\n"):
                line, self._heard = self._heard, b""
                yield line.decode("ascii", errors="replace").strip()

    def identity(self) -> int:
        """Ask until the board answers. Opening the port resets many boards, which takes a while."""
        end, before = time.monotonic() + self.patience, b""
        while time.monotonic() < end:
            # An answer that is on its way needs no second question.
            if self._heard in (b"", before):
                self.port.write(b"?\n")
            before = self._heard
            for answer in self._lines(_RETRY):
                if _IDENTITY.fullmatch(answer):
                    return int(answer, 16)
        raise ToolError(
            f"nothing on {self.port.name} answers as fuzzgen's firmware or bitstream does; "
            "upload one with --upload"
        )

    def ask(self, question: str) -> str:
        self.port.write(question.encode() + b"\n")
        for answer in self._lines(self.patience):
            # Repeated requests for the identity may still be getting their answers.
            if not _IDENTITY.fullmatch(answer):
                return answer
        raise ToolError(f"the board on {self.port.name} gave no answer to {question!r}")


@contextmanager
def connect(name: str, patience: float) -> Iterator[Connection]:
    """`patience` is how many seconds an answer may take."""
    with serial.Serial(name, BAUD, timeout=0.05, write_timeout=patience) as port:
        yield Connection(port, patience)
