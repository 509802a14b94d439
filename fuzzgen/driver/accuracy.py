"""The search for a program's worst input."""

from dataclasses import dataclass

import numpy as np

from fuzzgen.driver.judge import Judge, Truth
from fuzzgen.driver.probes import Probes
from fuzzgen.model import System
from fuzzgen.model.inference import has_closed_form
from fuzzgen.model.logarithms import Floats
from fuzzgen.program import Integers, Program, run

MOST_EXHAUSTIVE_CODES = 1 << 24
# A sampled search may miss the very worst input, so what it finds must leave this much room.
SAMPLED_LIMIT = 0.9
_ROWS_AT_ONCE = 1 << 18
_CLIMBING_STEPS = 10
_ROWS_FOR_A_JUMP = 16


@dataclass(frozen=True)
class Worst:
    """One output at the input where it erred most."""

    output: str
    error: float
    """As a share of the declared range."""
    bound: float
    span: float
    place: str


@dataclass(frozen=True)
class Accuracy:
    worst: tuple[Worst, ...]
    tried: int
    exhaustive: bool
    excused: int
    """Inputs at a jump or a tie, where the program took the other side."""

    @property
    def max_error(self) -> float:
        return max(worst.error for worst in self.worst)

    @property
    def miss(self) -> Worst:
        """The output that comes nearest to its bound, or passes it most."""
        return max(self.worst, key=lambda worst: worst.error / worst.bound)


def affordable_rows(system: System) -> int:
    """How many rows take about a twentieth of a second. No clock is read, so builds repeat."""
    work = (
        30.0 + len(system.rules) * 0.6 + sum(len(v.terms) for v in system.inputs + system.outputs)
    )
    for output in system.outputs:
        if not has_closed_form(system, output):
            work += 1000 + 20 * (output.samples or 0) / 10
    work *= 1 if system.type == 1 else 3 * len(system.planes)
    return int(np.clip(2.5e6 / work, 1500, 20_000))


class Search:
    """Runs a program on batches of rows and keeps the worst of each output."""

    def __init__(self, judge: Judge, program: Program, limit: float) -> None:
        self.judge, self.program, self.limit = judge, program, limit
        self.errors = np.full(len(judge.outputs), -1.0)
        self.rows: list[Truth | None] = [None] * len(judge.outputs)
        self.tried = self.excused = 0

    @property
    def passes(self) -> bool:
        return bool((self.errors <= self.limit * self.judge.bounds).all())

    @property
    def disagrees_on_firing(self) -> bool:
        worst = self.rows[int(np.argmax(self.errors / self.judge.bounds))]
        return worst is not None and run(self.program, worst.codes)[0, -1] != worst.fired[0]

    def try_truth(self, truth: Truth) -> Floats:
        verdict = self.judge.verdict(self.program, truth, self.limit)
        self.tried += len(truth.codes)
        self.excused += int(verdict.excused.sum())
        for column, row in enumerate(verdict.errors.argmax(axis=0)):
            if verdict.errors[row, column] > self.errors[column]:
                self.errors[column], self.rows[column] = (
                    verdict.errors[row, column],
                    truth[row : row + 1],
                )
        return verdict.ratios

    def try_codes(self, codes: Integers) -> Floats:
        return self.try_truth(self.judge.truth(codes))

    def everywhere(self, probes: Probes) -> None:
        for start in range(0, probes.space, _ROWS_AT_ONCE):
            if self.passes:
                self.try_codes(probes.every(start, start + _ROWS_AT_ONCE))

    def sample(self, probes: Probes, fresh: Truth, climbing_rows: int) -> None:
        """Fresh rows, local refinement from the worst of them, and both sides of any jump."""
        ratios = self.try_truth(fresh)
        if self.passes:
            probes.climb(self.try_codes, fresh.codes, ratios, _CLIMBING_STEPS, climbing_rows)
        if self.passes:
            # A jump that is out of place errs on a strip too thin for sampling, next to the jump.
            starts = fresh.codes[: climbing_rows // _ROWS_FOR_A_JUMP]
            if len(sides := probes.astride_jumps(self._in_jumps, starts)):
                self.try_codes(sides)

    def _in_jumps(self, codes: Integers) -> Floats:
        """The program's values, in units of the least change that rounding cannot explain."""
        judge, results = self.judge, run(self.program, codes)
        shares = np.column_stack([judge.values(results) / judge.spans, 2 * results[:, -1]])
        return np.asarray(shares / (2 * np.append(judge.bounds, judge.bounds.min())))

    def accuracy(self, *, exhaustive: bool) -> Accuracy:
        judge, worst = self.judge, []
        for column, (output, row) in enumerate(zip(judge.outputs, self.rows, strict=True)):
            assert row is not None
            error, bound = float(self.errors[column]), float(judge.bounds[column])
            worst.append(
                Worst(output.name, error, bound, output.span, judge.describe(row.codes[0]))
            )
        return Accuracy(tuple(worst), self.tried, exhaustive, self.excused)
