"""What a user can ask of a build."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from fuzzgen.lower import Tune

if TYPE_CHECKING:
    from fuzzgen.emit.hardware import HardwareOptions

WIDEST_PORT = 24
TOLERANCES = (1e-6, 0.25)

Bits = int | Mapping[str, int] | None
"""One width for all ports, or widths by name in which "*" stands for the others."""


class ToleranceError(ValueError):
    """No program was found that meets the tolerance."""


@dataclass(frozen=True, kw_only=True)
class Options:
    tolerance: float = 1e-3
    """The largest error, as a share of each output's declared range."""
    input_bits: Bits = None
    """16 by default."""
    output_bits: Bits = None
    """16 by default, or more where the tolerance needs them."""
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """What the codes of some outputs span. These outputs saturate there."""
    tunable: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Settings that can change at run time, with their ranges: "and", "rule3" or "u.high"."""
    tune: str = "avr"
    optimize: str = "speed"
    exhaustive: bool = False
    """Try every input code; there may be at most 2^24."""
    interval: int | None = None
    clock: float | None = None
    bus: str = "stream"

    def __post_init__(self) -> None:
        if not TOLERANCES[0] <= self.tolerance <= TOLERANCES[1]:
            low, high = (f"{100 * end:g}%" for end in TOLERANCES)
            raise ValueError(
                f"the tolerance must be {low} to {high}, not {100 * self.tolerance:g}%"
            )
        if self.tune not in tuple(Tune):
            raise ValueError(f"tune must be one of {', '.join(Tune)}, not {self.tune!r}")
        if self.optimize not in ("speed", "size"):
            raise ValueError(f"optimize must be speed or size, not {self.optimize!r}")
        if (self.interval, self.clock, self.bus) != (None, None, Options.bus):
            self.hardware  # noqa: B018 - it refuses a bad one, ahead of the search

    @property
    def hardware(self) -> "HardwareOptions":
        from fuzzgen.emit.hardware import HardwareOptions

        return HardwareOptions(interval=self.interval, clock=self.clock, bus=self.bus)
