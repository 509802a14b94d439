"""The system packages that fuzzgen and its tests use: one list for `doctor` and `make setup`."""

import sysconfig
from dataclasses import dataclass

LIBPYTHON = "libpython"
"""cocotb loads Python into the simulator, and Debian packages that library apart."""


@dataclass(frozen=True)
class Package:
    provides: str
    """A command, `LIBPYTHON`, or the absolute path of a file on Debian."""
    purpose: str
    debian: tuple[str, ...]
    homebrew: tuple[str, ...] = ()
    for_tests: bool = False
    """Only fuzzgen's own tests and benchmarks need it."""


PACKAGES = (
    Package("fuzzylite", "tests: converted models", ("fuzzylite",), for_tests=True),
    Package("avrdude", "firmware --offline --upload", ("avrdude",), ("avrdude",), for_tests=True),
    Package(
        "openFPGALoader",
        "bitstream --upload",
        ("openfpgaloader",),
        ("openfpgaloader",),
        for_tests=True,
    ),
    Package("verilator", "tests: lint of the Verilog", ("verilator",), ("verilator",), True),
    Package("icebox_vlog", "tests: a design from its bitstream", ("fpga-icestorm",), (), True),
    Package("cmake", "tests: the C library's manifests", ("cmake",), ("cmake",), True),
    Package("arduino-builder", "tests: the Arduino library", ("arduino-builder",), (), True),
    Package("clang", "tests: warnings in the C", ("clang",), (), True),
    Package("c++", "tests: the C as C++", ("g++",), (), True),
    Package("cppcheck", "tests: checks of the C", ("cppcheck",), ("cppcheck",), True),
    Package("chromedriver", "tests: the viewer", ("chromium", "chromium-driver"), (), True),
    Package("cc", "simulate: C on this computer", ("gcc", "libc6-dev")),
    Package("iverilog", "simulate: Verilog", ("iverilog",), ("icarus-verilog",)),
    Package(LIBPYTHON, "simulate: Verilog", (LIBPYTHON + sysconfig.get_python_version(),)),
    Package("avr-gcc", "simulate and firmware: AVR", ("gcc-avr",), ("osx-cross/avr/avr-gcc",)),
    Package("/usr/lib/avr/include/avr/io.h", "simulate and firmware: AVR", ("avr-libc",)),
    Package("simavr", "simulate: AVR", ("simavr",), ("osx-cross/avr/simavr",)),
    Package("/usr/share/arduino/hardware/arduino/avr", "firmware --offline", ("arduino-core-avr",)),
    Package(
        "riscv64-unknown-elf-gcc",
        "simulate: RISC-V",
        ("gcc-riscv64-unknown-elf",),
        ("riscv-software-src/riscv/riscv-gnu-toolchain",),
    ),
    Package(
        "arm-none-eabi-gcc", "simulate: Cortex-M", ("gcc-arm-none-eabi",), ("arm-none-eabi-gcc",)
    ),
)


def install_hint(tool: str, platform: str) -> str:
    """How to get a missing tool."""
    for package in PACKAGES:
        if package.provides == tool:
            if platform == "darwin" and package.homebrew:
                return f"run: brew install {' '.join(package.homebrew)}"
            return f"on Debian or Ubuntu run: sudo apt-get install {' '.join(package.debian)}"
    return "install it, or run `fuzzgen doctor`"
