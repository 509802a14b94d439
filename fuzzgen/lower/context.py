"""What every stage of lowering shares, and loops and guards over mutable registers."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from fuzzgen.lower.fitting import Curves, Fit, fit
from fuzzgen.lower.plan import Plan, Tune
from fuzzgen.program import Builder, Operand, Range, Wire


@dataclass(eq=False)
class Register:
    """A variable that loops carry and guards merge."""

    wire: Wire


@dataclass
class Context:
    plan: Plan
    fits: dict[Hashable, Fit] = field(default_factory=dict)
    builder: Builder = field(default_factory=Builder)

    def wire(self, operand: Operand) -> Wire:
        return self.builder.wire(operand)

    def register(self, initial: Operand) -> Register:
        return Register(self.wire(initial))

    def fit(
        self,
        curves: Curves,
        domain: Range,
        *,
        breaks: ArrayLike = (),
        checks: ArrayLike = (),
        bits: int | None = None,
    ) -> Fit:
        small, known = self.plan.small, self.fits
        return fit(curves, domain, breaks, checks, bits, small=small, known=known)

    @property
    def skips(self) -> bool:
        return self.plan.tune is not Tune.FPGA

    def unrolls(self, rows: int, limit: int) -> bool:
        """Whether to write out this many rows, given the most that speed is worth."""
        return rows <= (1 if self.plan.small else limit)

    def repeat(
        self,
        count: int,
        body: Callable[[Wire], object],
        registers: Sequence[Register] = (),
        *,
        unroll: bool = False,
        name: str = "i",
    ) -> None:
        def row(counter: Wire, *carried: Wire) -> list[Wire]:
            _assign(registers, carried)
            body(counter.named(name))
            return [register.wire for register in registers]

        initial = [register.wire for register in registers]
        _assign(registers, self.builder.loop(count, row, initial, unroll=unroll))

    def when(self, flag: Wire, body: Callable[[], object], registers: Sequence[Register]) -> None:
        def taken() -> list[Wire]:
            body()
            return [register.wire for register in registers]

        before = [register.wire for register in registers]
        _assign(registers, self.builder.guard(flag, taken, before))

    def skipping(
        self, flag: Wire, body: Callable[[], object], registers: Sequence[Register]
    ) -> None:
        """Run a body that changes nothing where the flag is 0. Only software gains by skipping."""
        self.when(flag if self.skips else self.wire(1), body, registers)

    def pick(self, name: str, index: Wire, wires: Sequence[Wire]) -> Wire:
        """wires[index], where most are constants: those come from a table."""
        picked = index.lookup(name, [wire.range.low for wire in wires])
        varying = list({w.value: w for w in wires if not w.range.constant}.values())
        if not varying:
            return picked
        ranks = {wire.value: rank for rank, wire in enumerate(varying)}
        slot = index.lookup(f"{name} slot", [ranks.get(w.value, len(varying)) for w in wires])
        return self.indexed(name, [*varying, picked])(slot)

    def indexed(self, name: str, wires: Sequence[Operand]) -> Callable[[Operand], Wire]:
        """Choose among wires by an index; the array is pruned if every index is constant."""
        cells = self.builder.array(name, wires)

        def choose(index: Operand) -> Wire:
            known = self.wire(index).range
            return self.wire(wires[known.low]) if known.constant else cells[index]

        return choose


def _assign(registers: Sequence[Register], wires: Sequence[Wire]) -> None:
    for register, wire in zip(registers, wires, strict=True):
        register.wire = wire.named(register.wire.value.name)
