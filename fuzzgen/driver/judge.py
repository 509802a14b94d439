"""The error of a program against the float model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fuzzgen.lower import Interface
from fuzzgen.model import Inference, System
from fuzzgen.model.inference import batches
from fuzzgen.model.logarithms import Floats
from fuzzgen.model.settings import tuned
from fuzzgen.model.ties import tied_range
from fuzzgen.model.variables import text_within
from fuzzgen.program import Integers, Port, Program, run

Flags = NDArray[np.bool_]

# Few at first, since the worst row of a program that fails seldom has an excuse.
_SUSPECTS_AT_ONCE = 8
_HALVINGS = 10


@dataclass(frozen=True)
class Truth:
    """What the float model gives at some rows of codes."""

    codes: Integers
    values: Floats
    """[row, judged output]"""
    fired: Flags
    """Whether rules fired for every output."""

    def __add__(self, other: "Truth") -> "Truth":
        return Truth(
            *(
                np.concatenate(pair)
                for pair in zip(vars(self).values(), vars(other).values(), strict=True)
            )
        )

    def __getitem__(self, rows: slice | NDArray[np.intp]) -> "Truth":
        return Truth(self.codes[rows], self.values[rows], self.fired[rows])


@dataclass(frozen=True)
class Verdict:
    errors: Floats
    """[row, judged output], as shares of the declared range; 0 where either side is right."""
    ratios: Floats
    """Each row's worst error over its bound."""
    excused: Flags


class Judge:
    """Compares the outputs and class scores of programs for one system and interface."""

    def __init__(self, system: System, interface: Interface, tolerance: float) -> None:
        self.system, self.tolerance = system, tolerance
        self.inputs = [interface.ports[variable.name] for variable in system.arguments]
        self.inputs += interface.settings
        self._tuned: dict[tuple[float, ...], System] = {}
        self.outputs = [output for output in system.outputs if output.name in interface.results]
        self.ports = [interface.ports[output.name] for output in self.outputs]
        self.columns = [interface.results.index(output.name) for output in self.outputs]
        self.spans = np.array([output.span for output in self.outputs])
        # Two scores that err in opposite directions must still decide within the tolerance.
        shares = np.array([0.5 if output.hidden else 1.0 for output in self.outputs])
        steps = np.array([port.step for port in self.ports]) / self.spans
        self.bounds = np.maximum(tolerance * shares, steps)

    def places(self, codes: Integers) -> Floats:
        return np.column_stack(
            [port.decode(c) for port, c in zip(self.inputs, codes.T, strict=True)]
        )

    def describe(self, row: Integers) -> str:
        """One row of codes in the model's words."""

        def text(port: Port, code: int) -> str:
            value = float(port.decode(code))
            return port.labels[code] if port.labels else text_within(value, port.low, port.high, 8)

        pairs = zip(self.inputs, row, strict=True)
        return ", ".join(f"{port.name} = {text(port, code)}" for port, code in pairs)

    def each(self, places: Floats, find: Callable[[Inference], ArrayLike]) -> Floats:
        """Arrays whose last axis is the row, from the system as each row's settings have it."""
        width = len(self.system.arguments)
        names = [port.name for port in self.inputs[width:]]
        if not names:
            return np.concatenate([find(batch) for batch in batches(self.system, places)], axis=-1)
        distinct, group = np.unique(places[:, width:], axis=0, return_inverse=True)
        found: list[ArrayLike] = []
        for number, values in enumerate(map(tuple, distinct.tolist())):
            if values not in self._tuned:
                self._tuned[values] = tuned(self.system, dict(zip(names, values, strict=True)))
            found += map(find, batches(self._tuned[values], places[group == number, :width]))
        return np.concatenate(found, axis=-1)[..., np.argsort(np.argsort(group, kind="stable"))]

    def outcome(self, places: Floats) -> tuple[Floats, Flags]:
        """Values and fired flags: [row, judged output]."""
        names = [output.name for output in self.outputs]
        found = self.each(places, lambda batch: [(batch.crisp(n), batch.fired(n)) for n in names])
        lows, highs = np.array([(port.low, port.high) for port in self.ports]).T
        return np.clip(found[:, 0].T, lows, highs), found[:, 1].T == 1

    def truth(self, codes: Integers) -> Truth:
        values, fired = self.outcome(self.places(codes))
        return Truth(codes, values, np.asarray(fired.all(axis=1)))

    def weakness(self, codes: Integers) -> Floats:
        """-log of the strongest rule of the output that is worst off; inf in a gap."""
        return -self.each(
            self.places(codes),
            lambda batch: np.min([batch.strongest(o) for o in batch.system.outputs], axis=0),
        )

    def values(self, results: Integers) -> Floats:
        pairs = zip(self.ports, self.columns, strict=True)
        return np.column_stack([port.decode(results[:, column]) for port, column in pairs])

    def verdict(self, program: Program, truth: Truth, limit: float) -> Verdict:
        """Rows whose ratio passes `limit` are excused if they can be, until one cannot."""
        results = run(program, truth.codes)
        values, fired = self.values(results), results[:, -1] == 1
        errors = np.abs(values - truth.values) / self.spans
        errors[fired != truth.fired] = np.maximum(errors[fired != truth.fired], 1.0)
        ratios = (errors / self.bounds).max(axis=1)
        excused = np.zeros(len(ratios), dtype=np.bool_)
        suspects, size = np.flatnonzero(ratios > limit), _SUSPECTS_AT_ONCE
        suspects = suspects[np.argsort(-ratios[suspects], kind="stable")]
        while len(suspects):
            rows, suspects, size = suspects[:size], suspects[size:], size * 32
            low, high = self._tied_values(truth[rows], limit)
            inside = ((low <= values[rows]) & (values[rows] <= high)).all(axis=1)
            excused[rows] = inside & (fired[rows] == truth.fired[rows])
            if len(rest := np.flatnonzero(~excused[rows])):
                rows, (least, most, rim) = rows[rest], self._across_jumps(truth[rows[rest]], limit)
                low, high = np.minimum(low[rest], least), np.maximum(high[rest], most)
                inside = ((low <= values[rows]) & (values[rows] <= high)).all(axis=1)
                excused[rows] = inside & (rim | (fired[rows] == truth.fired[rows]))
            if not excused[rows].all():
                break
        errors[excused], ratios[excused] = 0.0, 0.0
        return Verdict(errors, ratios, excused)

    def _tied_values(self, truth: Truth, limit: float) -> tuple[Floats, Floats]:
        """The range of values that count as right, given any tie."""
        margin = limit * self.bounds * self.spans
        low, high = truth.values - margin, truth.values + margin
        for column, (output, port) in enumerate(zip(self.outputs, self.ports, strict=True)):
            ties = partial(tied_range, output=output, tolerance=self.tolerance)
            first, last = self.each(self.places(truth.codes), ties)
            # Whether it is a tie must not hang on the limit, or a looser one could excuse less.
            tied = last - first > 2 * self.bounds[column] * self.spans[column]
            slack = np.where(tied, margin[column], port.step / 2)
            low[:, column] = np.fmin(low[:, column], first - slack)
            high[:, column] = np.fmax(high[:, column], last + slack)
        return low, high

    def _across_jumps(self, truth: Truth, limit: float) -> tuple[Floats, Floats, Flags]:
        """The same given any jump, and whether a gap begins within one code."""
        count, width = truth.codes.shape
        margin = limit * self.bounds * self.spans
        moves = np.vstack([np.eye(width, dtype=np.int64), np.ones((1, width), dtype=np.int64)])
        moves[:, len(self.system.arguments) :] = 0
        moves = np.unique(np.vstack([moves, -moves]), axis=0)
        tops = [port.top for port in self.inputs]
        beside = self.truth(np.clip(truth.codes[:, None] + moves, 0, tops).reshape(-1, width))
        origin = truth[np.repeat(np.arange(count), len(moves))]
        rims = beside.fired != origin.fired
        jumps = (rims[:, None] | self._jumps(origin, beside)).reshape(count, len(moves), -1)
        # Across a jump, the model takes every value that it has within one code.
        sides = np.where(
            jumps.any(axis=1, keepdims=True), beside.values.reshape(jumps.shape), np.nan
        )
        low = np.fmin(np.fmin.reduce(sides, axis=1), truth.values) - margin
        high = np.fmax(np.fmax.reduce(sides, axis=1), truth.values) + margin
        return low, high, rims.reshape(count, -1).any(axis=1)

    def _jumps(self, start: Truth, end: Truth) -> Flags:
        """Whether the change from one code to the next outlasts repeated halving of the step."""
        bounds = self.bounds * self.spans
        jumps: Flags = np.abs(start.values - end.values) > bounds
        rows = np.flatnonzero(jumps.any(axis=1))
        ends = np.array([self.places(start.codes[rows]), self.places(end.codes[rows])])
        values = np.array([start.values[rows], end.values[rows]])
        before = np.abs(values[0] - values[1])
        for _ in range(_HALVINGS * bool(len(rows))):
            middle = ends.mean(axis=0)
            found, _ = self.outcome(middle)
            calmer = (np.abs(values - found) / bounds).max(axis=2).argmin(axis=0)
            ends[calmer, np.arange(len(rows))], values[calmer, np.arange(len(rows))] = middle, found
        jumps[rows] &= np.abs(values[0] - values[1]) > before / 16
        return jumps
