"""A board that answers slowly."""

import os

from fuzzgen.toolchain.serial_port import connect
from tests.boards import terminal


def test_an_answer_that_outlasts_a_retry_is_heard_whole():
    def serve(descriptor, stopping):
        os.read(descriptor, 2)
        for part in (b"0123", b"abcd\n"):
            os.write(descriptor, part)
            stopping.wait(0.8)

    with terminal(serve) as name, connect(name, patience=10) as board:
        assert board.identity() == 0x0123ABCD
