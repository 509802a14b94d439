"""The bit-exact reference: a program run by NumPy on many rows at once."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fuzzgen.program.operations import Integers
from fuzzgen.program.ranges import ProgramError, Range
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
    walk,
)

_ROWS_PER_BATCH = 1 << 13
_CELLS_PER_BATCH = 1 << 24


class _Values(dict[Value, Integers]):
    def __missing__(self, value: Value) -> Integers:
        if not value.range.constant:
            raise KeyError(value)
        return self.setdefault(value, np.array(value.range.low, dtype=np.int64))


class _Machine:
    """One batch. A value that is the same in every row stays a scalar."""

    def __init__(self, count: int, *, checked: bool) -> None:
        self.rows = np.arange(count)
        self.checked = checked
        self.visits: Counter[int] | None = None
        self.values = _Values()
        self.get = self.values.__getitem__
        self.put = self._put_checked if checked else self.values.__setitem__
        self.arrays: dict[Array, Integers] = {}

    def start(self, program: Program, table: Integers) -> None:
        for argument, column in zip(program.arguments, table.T, strict=True):
            self.put(argument.value, np.clip(column, 0, argument.port.top))
        self.run(program.body, None)

    def _put_checked(self, value: Value, numbers: Integers, /) -> None:
        if not value.range.holds(Range(int(numbers.min()), int(numbers.max()))):
            raise ProgramError(
                f"{value.name or 'a value'} spans {numbers.min()} to {numbers.max()}, "
                f"outside its range {value.range}"
            )
        self.values[value] = numbers

    def cell(self, index: Value) -> Integers | slice:
        """Positions in a flattened array of [cell, row]."""
        start = self.get(index) * len(self.rows)
        return start + self.rows if start.ndim else slice(start, start + len(self.rows))

    def run(self, body: Sequence[Statement], active: NDArray[np.bool_] | None) -> None:
        """`active` marks the rows in which every enclosing guard is taken; None means all."""
        get, put = self.get, self.put
        for statement in body:
            match statement:
                case Assign():
                    put(statement.result, statement.operation.apply(*map(get, statement.operands)))
                case Declare(array, initial):
                    cells = np.empty((array.size, len(self.rows)), dtype=np.int64)
                    for cell, value in zip(cells, initial, strict=True):
                        cell[:] = self.get(value)
                    self.arrays[array] = cells.ravel()
                case Load(result, array, index):
                    self.put(result, self.arrays[array][self.cell(index)].copy())
                case Store(array, index, value):
                    cells, at, new = self.arrays[array], self.cell(index), self.get(value)
                    cells[at] = new if active is None else np.where(active, new, cells[at])
                case Loop():
                    self.loop(statement, active)
                case Guard():
                    self.guard(statement, active)

    def loop(self, loop: Loop, active: NDArray[np.bool_] | None) -> None:
        carried = [self.get(carry.initial) for carry in loop.carries]
        for row in range(loop.count):
            self.put(loop.counter, np.array(row, dtype=np.int64))
            for carry, numbers in zip(loop.carries, carried, strict=True):
                self.put(carry.current, numbers)
            self.run(loop.body, active)
            carried = [self.get(carry.next) for carry in loop.carries]
        for carry, numbers in zip(loop.carries, carried, strict=True):
            self.put(carry.final, numbers)

    def guard(self, guard: Guard, active: NDArray[np.bool_] | None) -> None:
        flag = self.get(guard.flag) != 0
        taken = flag if active is None else flag & active
        if self.visits is not None:
            self.visits[id(guard)] += int(np.broadcast_to(taken, self.rows.shape).sum())
        if self.checked or taken.any():
            self.run(guard.body, taken)
            for merge in guard.merges:
                skipped = self.get(merge.skipped)
                self.put(merge.result, np.where(flag, self.get(merge.taken), skipped))
        else:
            for merge in guard.merges:
                self.put(merge.result, self.get(merge.skipped))


def with_defaults(program: Program, codes: ArrayLike) -> Integers:
    """A table with a column for every argument; parameters left out take their defaults."""
    table = np.asarray(codes, dtype=np.int64)
    if table.ndim == 2 and table.shape[1] == len(program.inputs) and program.parameters:
        defaults = [parameter.default for parameter in program.parameters]
        table = np.hstack([table, np.tile(defaults, (len(table), 1))])
    if table.ndim != 2 or table.shape[1] != len(program.arguments):
        raise ProgramError(
            f"{program.name} takes rows of {len(program.inputs)} code(s), "
            f"not an array of shape {table.shape}"
        )
    return table


def run(program: Program, codes: ArrayLike, *, checked: bool = False) -> Integers:
    """Rows of `program.results` for rows of `program.arguments`. Codes are clamped to their ports.

    `checked` also runs skipped guards, and tests every value against its range.
    """
    table = with_defaults(program, codes)
    width = sum(s.array.size if isinstance(s, Declare) else 1 for s in walk(program.body))
    size = min(_ROWS_PER_BATCH, max(_CELLS_PER_BATCH // (width + 1), 256))
    results = np.empty((len(table), len(program.results)), dtype=np.int64)
    for start in range(0, len(table), size):
        batch = table[start : start + size]
        machine = _Machine(len(batch), checked=checked)
        machine.start(program, batch)
        for column, value in enumerate(program.results):
            results[start : start + size, column] = machine.get(value)
    return results


def guard_counts(program: Program, codes: ArrayLike) -> dict[int, float]:
    """How often each guard is taken in a mean inference, keyed by the guard's `id`."""
    table = with_defaults(program, codes)
    machine = _Machine(len(table), checked=False)
    machine.visits = Counter()
    machine.start(program, table)
    return {guard: count / len(table) for guard, count in machine.visits.items()}
