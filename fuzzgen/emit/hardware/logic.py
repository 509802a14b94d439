"""Each operation as combinational logic."""

from collections.abc import Sequence
from typing import assert_never

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value
from amaranth.lib.memory import Memory
from fuzzgen_hdl import gates
from fuzzgen_hdl.core import Fields

from fuzzgen.program import Operation, Program, Range
from fuzzgen.program import operations as ops


def shape_of(span: Range) -> Shape:
    return Shape(max(span.bits, 1), span.signed)


def fields_of(program: Program) -> Fields:
    return Fields(
        {binding.port.field: binding.port.bits for binding in program.inputs},
        {binding.port.field: binding.port.bits for binding in program.outputs},
        {binding.port.field: binding.port.bits for binding in program.parameters},
        {binding.port.field: binding.default for binding in program.parameters},
    )


def rom(m: Module, name: str, entries: Sequence[int], style: str | None = None) -> Memory:
    """A table. `style` tells synthesis to use "logic" or "block" RAM."""
    attrs = {"rom_style": style} if style else {}
    shape = shape_of(Range.of(entries))
    m.submodules[name] = memory = Memory(shape=shape, depth=len(entries), init=entries, attrs=attrs)
    return memory


def _less(a: Value, b: Value) -> Value:
    if isinstance(b, Const):
        return ~gates.at_least(a, b.value)
    return gates.at_least(b, a.value + 1) if isinstance(a, Const) else a < b


def logic(m: Module, operation: Operation, operands: Sequence[Value], name: str) -> Value:
    """The result, in a shape wide enough for it. `name` must be unique in the module."""
    a, b = operands[0], operands[-1]
    match operation:
        case ops.Add():
            return a + b
        case ops.Subtract():
            return a - b
        case ops.Multiply():
            return a * b
        case ops.ShiftLeft():
            return a.shift_left(b.value) if isinstance(b, Const) else a << b
        case ops.ShiftRight():
            return a.shift_right(b.value) if isinstance(b, Const) else a >> b
        case ops.LowBits(bits):
            return gates.resized(a, Shape(bits))
        case ops.Absolute():
            return abs(a)
        case ops.Minimum():
            return Mux(_less(b, a), b, a)
        case ops.Maximum():
            return Mux(_less(a, b), b, a)
        case ops.Less():
            return _less(a, b)
        case ops.Select():
            return Mux(*operands)
        case ops.Lookup(table):
            port = rom(m, f"{name}_table", table.entries, "logic").read_port(domain="comb")
            m.d.comb += port.addr.eq(a)
            return port.data
        case ops.Locate(thresholds):
            # Each flag is read many times, and Amaranth would print its logic for each.
            flags = Signal(len(thresholds.entries), name="reached")
            m.d.comb += flags.eq(Cat(gates.at_least(a, limit) for limit in thresholds.entries))
            return gates.count_of_thermometer(list(flags))
        case ops.LeadingZeros(width):
            return gates.leading_zeros(m, a, width)
        case ops.Blend() | ops.Divide():
            raise AssertionError(f"{operation} is never one piece of logic")
        case _:
            assert_never(operation)
