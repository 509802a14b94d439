"""Emulated boards behind pseudo-terminals."""

import ctypes
import ctypes.util
import os
import pty
import select
import subprocess
import threading
import tty
from contextlib import contextmanager
from pathlib import Path

from fuzzgen.toolchain import offline
from fuzzgen.toolchain.process import require, run_tool

_UART_IRQS, _UART_FLAGS = (int.from_bytes(name, "big") for name in (b"uar0", b"uas0"))
_Listener = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_uint32, ctypes.c_void_p)

# Lines for the program `tunable`, each with the codes that it means, or None if it is refused.
DIALOGUE = [
    (b"3a7 5f 0c9\n", [0x3A7, 0x5F, 0xC9]),
    (b"\r\n 1BD 6E 248\r", [0x1BD, 0x6E, 0x248]),
    (b"fffff000\n", [0x3FF, 0x7F, 0]),
    (b"3a7 5f 0c\n", None),
    (b"3a7 5f 0c90\n", None),
    (b"3a7 5g 0c9\n", None),
    (b"3a7 5@ 0c9\n", None),
    (b"3a7 5: 0c9\n", None),
    (b"?1\n", None),
    (b"\xb1\n", None),
    (b"001 01 001\n", [1, 1, 1]),
]


def hex_bytes(path):
    """An Intel HEX file of at most 64 KiB, without gaps."""
    records = [bytes.fromhex(line[1:]) for line in path.read_text().split()]
    return b"".join(record[4:-1] for record in records if record[3] == 0)


@contextmanager
def terminal(serve):
    """The name of a serial port, at whose other end `serve(descriptor, stopping)` runs."""
    master, slave = pty.openpty()
    tty.setraw(slave)
    stopping = threading.Event()
    thread = threading.Thread(target=serve, args=(master, stopping))
    thread.start()
    try:
        yield os.ttyname(slave)
    finally:
        stopping.set()
        thread.join()
        os.close(master)
        os.close(slave)


def waiting_byte(descriptor):
    return os.read(descriptor, 1) if select.select([descriptor], [], [], 0)[0] else b""


def arduino_build(sketch, folder):
    """The hex file that Arduino's own builder makes for an Uno, with the folder's libraries."""
    (folder / "out").mkdir()
    command = ["arduino-builder", "-fqbn", "arduino:avr:uno", "-build-path", folder / "out"]
    command += ["-hardware", offline.arduino_core().parent.parent]
    command += ["-hardware", "/usr/share/arduino-builder", "-libraries", "libraries"]
    command += ["-tools", Path(require("avr-gcc")).parent]
    command += ["-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"]
    run_tool([*command, sketch], cwd=folder)
    return folder / "out" / f"{sketch.name}.hex"


def avr_board(image, mcu="atmega328p"):
    """A hex file running in simavr."""
    simavr, pointer = ctypes.CDLL(ctypes.util.find_library("simavr")), ctypes.c_void_p
    simavr.avr_make_mcu_by_name.restype = simavr.avr_io_getirq.restype = pointer

    def serve(descriptor, stopping):
        avr, code = pointer(simavr.avr_make_mcu_by_name(mcu.encode())), hex_bytes(image)
        simavr.avr_init(avr)
        simavr.avr_loadcode(avr, code, len(code), 0)
        simavr.avr_ioctl(avr, _UART_FLAGS, ctypes.byref(ctypes.c_uint32(0)))
        receive, send = (pointer(simavr.avr_io_getirq(avr, _UART_IRQS, k)) for k in (0, 1))
        listener = _Listener(lambda _, byte, __: os.write(descriptor, bytes([byte])))
        simavr.avr_irq_register_notify(send, listener, None)
        while not stopping.is_set():
            # About the time of a byte at 115,200 baud and 16 MHz.
            for _ in range(1500):
                simavr.avr_run(avr)
            for byte in waiting_byte(descriptor):
                simavr.avr_raise_irq(receive, byte)

    return terminal(serve)


def bootloader(flash):
    """An Uno's bootloader, as far as avrdude's STK500 protocol needs it. It fills `flash`."""
    arguments = {0x41: 1, 0x42: 20, 0x45: 5, 0x55: 2, 0x56: 4, 0x64: 3, 0x74: 3}
    fixed = {0x41: b"\x03", 0x56: b"\x00", 0x75: b"\x1e\x95\x0f"}

    def serve(descriptor, stopping):
        def take(count):
            taken = b""
            while len(taken) < count and not stopping.is_set():
                if select.select([descriptor], [], [], 0.05)[0]:
                    taken += os.read(descriptor, count - len(taken))
            return taken

        address = 0
        while first := take(1):
            command = first[0]
            given, answer = take(arguments.get(command, 0)), fixed.get(command, b"")
            page = slice(address, address + int.from_bytes(given[:2], "big"))
            if command == 0x55:
                address = 2 * int.from_bytes(given, "little")
            elif command == 0x64:
                flash[page] = take(page.stop - page.start)
            elif command == 0x74:
                answer = bytes(flash[page])
            take(1)
            os.write(descriptor, b"\x14" + answer + b"\x10")

    return terminal(serve)


_SERIAL_BENCH = """
module bench;
  reg clk = 0, rx = 1;
  wire tx;
  chip chip(.CLK_PIN(clk), .RX_PIN(rx), .TX_PIN(tx));
  always #1 clk = !clk;
  localparam BIT = 2 * 104;
  reg [9:0] frame;
  reg [7:0] heard = 0;
  integer k, j;
  initial begin
    #2000 forever begin
      frame = 512 + 2 * $fgetc(32'h8000_0000);
      heard = 0;
      for (k = 0; k < 10; k = k + 1) begin rx = frame[k]; #BIT; end
      if (frame[8:1] == 10) wait (heard == 10);
    end
  end
  reg [7:0] bits;
  always @(negedge tx) if ($time > 2000) begin
    #(BIT / 2) for (j = 0; j < 8; j = j + 1) #BIT bits[j] = tx;
    #BIT heard = bits;
    $write("%c", bits);
    $fflush;
  end
endmodule
"""


def icestick(bitstream, folder):
    """The design that IceStorm recovers from a bitstream, at 12 MHz and 115,200 baud in Icarus."""
    pins = "set_io CLK_PIN 21\nset_io RX_PIN 9\nset_io TX_PIN 8\n"
    (folder / "pins.pcf").write_text(pins)
    (folder / "bench.v").write_text(_SERIAL_BENCH)
    run_tool(["iceunpack", bitstream, "chip.asc"], cwd=folder)
    design = run_tool(["icebox_vlog", "-d", "tq144", "-p", "pins.pcf", "chip.asc"], cwd=folder)
    (folder / "chip.v").write_bytes(design.stdout)
    run_tool(["iverilog", "-o", "chip.vvp", "bench.v", "chip.v"], cwd=folder)

    def serve(descriptor, stopping):
        command = ["vvp", "-n", folder / "chip.vvp"]
        with subprocess.Popen(command, stdin=descriptor, stdout=descriptor) as simulator:
            stopping.wait()
            simulator.kill()

    return terminal(serve)
