"""Ranges through loops, row by row, and the proof that a program cannot overflow."""

from collections.abc import Sequence

from fuzzgen.program.operations import Select
from fuzzgen.program.ranges import FLAG, WORD, ProgramError, Range
from fuzzgen.program.statements import (
    Array,
    Assign,
    Declare,
    Guard,
    Load,
    Loop,
    Program,
    Statement,
    Store,
    Value,
    defines,
    walk,
)


class _RowByRow:
    """Runs a loop on ranges in place of numbers, and keeps the hull that each value takes."""

    def __init__(self, settled: set[Value]) -> None:
        self.settled = settled
        self.now: dict[Value, Range] = {}
        self.seen: dict[Value, Range] = {}

    def get(self, value: Value) -> Range:
        return self.now.get(value, value.range)

    def put(self, value: Value, found: Range) -> None:
        self.now[value] = found
        seen = self.seen.get(value)
        if seen is None or not seen.holds(found):
            self.seen[value] = found.hull(seen or found)

    def run(self, body: Sequence[Statement]) -> None:
        for statement in body:
            if isinstance(statement, Assign):
                found = statement.operation.bounds(*map(self.get, statement.operands))
                self.put(statement.result, found.within(statement.result.range))
            elif isinstance(statement, Guard):
                self.run(statement.body)
                for merge in statement.merges:
                    operands = map(self.get, (statement.flag, merge.taken, merge.skipped))
                    self.put(merge.result, Select().bounds(*operands))
            elif isinstance(statement, Loop) and statement.counter not in self.settled:
                self.loop(statement)

    def loop(self, loop: Loop) -> None:
        carried = [self.get(carry.initial) for carry in loop.carries]
        for row in range(loop.count):
            self.put(loop.counter, Range(row, row))
            for carry, found in zip(loop.carries, carried, strict=True):
                if not carry.current.range.holds(found):
                    name = carry.current.name or "a carried value"
                    raise ProgramError(f"{name} may reach {found.magnitude} in row {row}")
                self.put(carry.current, found)
            self.run(loop.body)
            carried = [self.get(carry.next) for carry in loop.carries]
        for carry, found in zip(loop.carries, carried, strict=True):
            self.put(carry.final, found)


def settle_ranges(loop: Loop, settled: set[Value]) -> None:
    """Narrow the provisional ranges in a finished loop to the ones that can occur.

    `settled` has the counters of the loops for which this is done, and gains this one's.
    """
    analysis = _RowByRow(settled)
    analysis.loop(loop)
    settled.add(loop.counter)
    for value, found in analysis.seen.items():
        value.range = found


def _check_access(array: Array, index: Value, values: Sequence[Value]) -> None:
    if not Range(0, array.size - 1).holds(index.range):
        raise ProgramError(f"an index into {array.name} may lie outside its {array.size} cells")
    for value in values:
        if not array.range.holds(value.range):
            raise ProgramError(f"{array.name} holds {array.range}, but is given {value.range}")


def verify(program: Program) -> None:
    """Refuse a program in which any value could leave its word, table, array or port."""
    for statement in walk(program.body):
        for value in defines(statement):
            if not WORD.holds(value.range):
                name = value.name or "a value"
                raise ProgramError(f"{name} needs more than the limit of 64 bits with a sign")
        match statement:
            case Assign(_, operation, operands):
                operation.check(*(operand.range for operand in operands))
            case Declare(array, initial):
                _check_access(array, Value(Range(0, len(initial) - 1)), initial)
            case Load(_, array, index):
                _check_access(array, index, ())
            case Store(array, index, value):
                _check_access(array, index, (value,))
            case Guard(flag) if not FLAG.holds(flag.range):
                raise ProgramError("a guard's flag must be 0 or 1")
    for output in program.outputs:
        if not Range.unsigned(output.port.bits).holds(output.value.range):
            raise ProgramError(f"{output.port.name!r} may leave its {output.port.bits} bits")
    if not FLAG.holds(program.fired.range):
        raise ProgramError("the fired flag must be 0 or 1")
