"""Input codes at which a program is likely to go wrong."""

from collections.abc import Callable, Sequence

import numpy as np

from fuzzgen.lower.bounds import firing_box
from fuzzgen.model import System
from fuzzgen.model.logarithms import Floats
from fuzzgen.program import Integers, Port, Program

_MOST_BOXES = 2000
_CLIMBERS = 48
_SETTINGS = 24


class Probes:
    """Draws rows of codes. The same seed gives the same rows."""

    def __init__(self, system: System, ports: Sequence[Port], seed: int) -> None:
        """`ports` has those of the inputs, and then those of any settings."""
        self.random = np.random.default_rng(seed)
        width = len(system.arguments)
        ports, self.settings = (
            ports[:width],
            np.array([p.top for p in ports[width:]], dtype=np.int64),
        )
        self.tops = np.array([len(port.labels) - 1 if port.labels else port.top for port in ports])
        self.knots = []
        for variable, port in zip(system.arguments, ports, strict=True):
            places = [knot for term in variable.terms for knot in term.shape().knots]
            self.knots.append(np.unique(port.encode([variable.low, variable.high, *places])))
        rules = self.random.permutation(len(system.rules))[:_MOST_BOXES]
        boxes = [firing_box(system, system.rules[rule].condition) for rule in rules]
        self.boxes = np.stack(
            [p.encode([box.get(p.name, (p.low, p.high)) for box in boxes]) for p in ports], axis=1
        )
        """[rule, input, low or high]: where each rule can fire."""

    @staticmethod
    def of(system: System, program: Program, seed: int = 1) -> "Probes":
        """For a finished program. By default they are not the rows that it was chosen on."""
        return Probes(system, [binding.port for binding in program.arguments], seed)

    @property
    def space(self) -> int:
        """How many different rows there are."""
        return int(np.prod(self.tops.astype(object) + 1))

    def every(self, start: int, stop: int) -> Integers:
        numbers = np.arange(start, min(stop, self.space))
        return np.column_stack(np.unravel_index(numbers, tuple(self.tops + 1))).astype(np.int64)

    def _with_settings(self, rows: Integers) -> Integers:
        """Many rows share each of a few settings, since the float model takes one at a time."""
        if not len(self.settings):
            return rows
        pool = self.random.integers(0, self.settings + 1, (_SETTINGS, len(self.settings)))
        pool[::2] = self.settings * self.random.integers(0, 2, pool[::2].shape)
        pool[0], pool[2] = 0, self.settings
        return np.hstack([rows, pool[self.random.integers(0, _SETTINGS, len(rows))]])

    def uniform(self, count: int) -> Integers:
        return self._with_settings(self._uniform(count))

    def _uniform(self, count: int) -> Integers:
        return self.random.integers(0, self.tops + 1, (count, len(self.tops)))

    def _offsets(self, count: int, reach: Floats | float = 1.0) -> Integers:
        """Steps of every size from none to `reach` times the bits of the port, evenly by octave."""
        shape = (count, len(self.tops))
        sizes = np.floor((self.tops + 1.0) ** (self.random.random(shape) * reach) - 0.5)
        return np.asarray(sizes * self.random.choice([-1, 1], shape), dtype=np.int64)

    def _some(self, count: int) -> np.ndarray:
        """A mask in which each row picks its own share of the inputs."""
        return self.random.random((count, len(self.tops))) < 1.3 * self.random.random((count, 1))

    def corners(self, count: int) -> Integers:
        if 2 ** len(self.tops) <= count:
            sides = np.arange(2 ** len(self.tops))[:, None] >> np.arange(len(self.tops)) & 1
        else:
            sides = self.random.integers(0, 2, (count, len(self.tops)))
        return self._clamped(self.tops * sides)

    def _clamped(self, rows: Integers) -> Integers:
        return np.asarray(np.clip(rows, 0, self.tops), dtype=np.int64)

    def near_knots(self, count: int) -> Integers:
        knots = np.column_stack([self.random.choice(knots, count) for knots in self.knots])
        moved = knots + self._offsets(count, self.random.choice([0.1, 0.9], (count, 1)))
        return self._clamped(np.where(self._some(count), moved, self._uniform(count)))

    def within_rules(self, count: int) -> Integers:
        """Where some rule fires, often weakly. Few uniform rows do, with many inputs."""
        low, high = np.moveaxis(self.random.choice(self.boxes, count), 2, 0)
        inside, inset = self.random.integers(low, high + 1), self._offsets(count, 0.9)
        rim = np.clip(np.where(inset > 0, low + inset, high + inset), low, high)
        weak = self._some(count) & (self.random.random((count, 1)) < 0.6)
        return self._clamped(np.where(weak, rim, inside))

    def mixed(self, count: int) -> Integers:
        """Corners first, then breakpoints, weak firing and uniform rows in turn."""
        corners = self.corners(max(count // 16, 1))
        each = -(-(count - len(corners)) // 3)
        kinds = [self.near_knots(each), self.within_rules(each), self._uniform(each)]
        rows = np.vstack([corners, np.stack(kinds, axis=1).reshape(-1, len(self.tops))])
        return self._with_settings(rows[:count])

    def astride_jumps(self, measure: Callable[[Integers], Floats], rows: Integers) -> Integers:
        """Neighbouring rows between which a column of `measure` changes by more than 1.

        They are found by halving the way between pairs of `rows`, toward the greater change.
        """
        ends, inputs = np.array([rows, np.roll(rows, len(rows) // 2, axis=0)]), len(self.tops)
        ends[1, :, inputs:] = rows[:, inputs:]
        # Some run along the border, where a jump has no codes beyond to excuse it.
        pinned = self.random.random((len(rows), inputs)) < 0.5 / inputs
        borders = self.tops * self.random.integers(0, 2, pinned.shape)
        ends[..., :inputs] = np.where(pinned, borders, ends[..., :inputs])
        values = np.array([measure(end) for end in ends])
        for _ in range(int(self.tops.max()).bit_length() + 1):
            middle, pairs = ends.sum(axis=0) // 2, np.arange(ends.shape[1])
            found = measure(middle)
            calmer = np.abs(values - found).max(axis=2).argmin(axis=0)
            ends[calmer, pairs], values[calmer, pairs] = middle, found
            abrupt = np.abs(values[0] - values[1]).max(axis=1) > 1
            ends, values = ends[:, abrupt], values[:, abrupt]
            if not abrupt.any():
                break
        return np.unique(np.vstack(list(ends)), axis=0)

    def climb(
        self,
        score: Callable[[Integers], Floats],
        rows: Integers,
        scores: Floats,
        steps: int,
        count: int,
    ) -> Integers:
        """From the best rows, take random steps uphill. Returns where the climbers ended."""
        best = np.argsort(-scores, kind="stable")[: _CLIMBERS * 8]
        best = np.append(best[: _CLIMBERS // 2], self.random.permutation(best)[: _CLIMBERS // 2])
        rows, scores = rows[best], scores[best]
        tries = max(count // (steps * len(rows)), 2)
        for _ in range(steps):
            total = tries * len(rows)
            moves = self._offsets(total, self.random.uniform(0.2, 0.9, (total, 1))) * self._some(
                total
            )
            tried, inputs = np.repeat(rows, tries, axis=0), slice(len(self.tops))
            tried[:, inputs] = self._clamped(tried[:, inputs] + moves)
            found = score(tried).reshape(len(rows), tries)
            winner = np.arange(len(rows)) * tries + found.argmax(axis=1)
            better = found.max(axis=1) > scores
            rows = np.where(better[:, None], tried[winner], rows)
            scores = np.maximum(scores, found.max(axis=1))
        return rows
