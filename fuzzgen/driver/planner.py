"""Choosing the cheapest program that meets the tolerance."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import zip_longest

import numpy as np

from fuzzgen.driver.accuracy import (
    MOST_EXHAUSTIVE_CODES,
    SAMPLED_LIMIT,
    Accuracy,
    Search,
    affordable_rows,
)
from fuzzgen.driver.candidates import coarser, finer, first_plans, knobs, sharpened
from fuzzgen.driver.judge import Judge, Truth
from fuzzgen.driver.options import TOLERANCES, Options, ToleranceError
from fuzzgen.driver.probes import Probes
from fuzzgen.lower import Interface, Method, Plan, Tune, Unfit, lower
from fuzzgen.lower.cost import Cost, estimate
from fuzzgen.model import System
from fuzzgen.model.inference import has_closed_form
from fuzzgen.program import Program, ProgramError

_RUNGS = 6
_FEWEST_ROWS = 256
_SCREENING_LIMIT = 0.84
_SEARCH_FACTOR = 8
_MOST_SEARCHES = 12
# Where screening misleads again and again, trimming must leave more room, and at last stop.
_TRIMMING_MARGINS = (1.0, 1.0, 1.0, 0.9, 0.8, 0.7)
_MOST_DESCENT_STEPS = 24
# Beyond this many rules, writing out or looping over all of them cannot beat addressing.
_MANY_RULES = 200


@dataclass(frozen=True)
class Candidate:
    plan: Plan
    program: Program
    cost: Cost

    @property
    def score(self) -> float:
        return self.cost.score(self.plan)


class Planner:
    """Candidates are screened on fixed rows. The winner then faces a search on fresh ones."""

    def __init__(self, system: System, interface: Interface, options: Options) -> None:
        self.system, self.options = system, options
        judge = self.judge = Judge(system, interface, options.tolerance)
        probes = self.probes = Probes(system, judge.inputs, seed=0)
        self.rows = affordable_rows(system)
        if not interface.settings:
            self.rows = min(self.rows, max(probes.space, _FEWEST_ROWS))
        if options.exhaustive and interface.settings:
            raise ValueError("a build with tunable settings cannot be checked exhaustively")
        few = probes.space <= self.rows * _SEARCH_FACTOR and not interface.settings
        self.exhaustive = options.exhaustive or few
        if self.exhaustive and probes.space > MOST_EXHAUSTIVE_CODES:
            raise ValueError(
                f"an exhaustive check takes at most 2^24 inputs, and these ports have "
                f"2^{probes.space.bit_length() - 1}; use fewer --input-bits"
            )
        codes = probes.mixed(self.rows)
        weakness = judge.weakness(codes)
        weak = probes.climb(judge.weakness, codes, weakness, 8, self.rows // 2)
        self.weakest = float(np.exp(-np.append(weakness, judge.weakness(weak)).max()))
        self.screen = judge.truth(np.vstack([weak, codes]))
        self.typical = probes.uniform(200)
        self._lower = partial(lower, system, interface, fits={})
        self._candidates: dict[Plan, Candidate | None] = {}
        self._screened: dict[tuple[Plan, float], int | None] = {}
        """How many rows of the screen a plan has passed at a limit; None once it has failed."""
        self._nearest: Search | None = None
        self._obstacle = ""
        # Maxima that are found node by node err in rare spikes, of which a search sees few.
        spiky = any(
            o.defuzzifier.seeks_maxima and not has_closed_form(system, o) for o in system.outputs
        )
        self._cautions = (0.6, 1.0) if spiky and not self.exhaustive else (1.0,)
        self._caution = self._cautions[0]

    def _candidate(self, plan: Plan) -> Candidate | None:
        if plan not in self._candidates:
            try:
                program = self._lower(plan)
                cost = estimate(program, plan.tune, self.typical)
                self._candidates[plan] = Candidate(plan, program, cost)
            except (Unfit, ProgramError) as error:
                self._candidates[plan] = None
                if plan.method in (Method.GENERAL, Method.ADDRESSED):
                    self._obstacle = self._obstacle or str(error)
        return self._candidates[plan]

    def _remember(self, search: Search) -> None:
        if self._nearest is None or search.errors.max() < self._nearest.errors.max():
            self._nearest = search

    def _passes(self, candidate: Candidate, margin: float = 1.0) -> bool:
        limit, rows = _SCREENING_LIMIT * self._caution * margin, len(self.screen.codes)
        trial = (candidate.plan, limit)
        passed = self._screened.get(trial, 0)
        if passed is not None and passed < rows:
            search = Search(self.judge, candidate.program, limit)
            search.try_truth(self.screen[passed:])
            self._screened[trial] = rows if search.passes else None
            if not search.passes:
                self._remember(search)
        return self._screened[trial] is not None

    def _starts(self, *, sharp: bool) -> list[Candidate]:
        judge, options = self.judge, self.options
        spreads = [
            (port.high - port.low) / span
            for port, span in zip(judge.ports, judge.spans, strict=True)
        ]
        input_bits = max(port.bits for port in judge.inputs)
        plans = first_plans(
            self.system,
            Tune(options.tune),
            small=options.optimize == "size",
            bound=min(float(judge.bounds.min()), TOLERANCES[1]),
            spread=max(spreads),
            weakest=self.weakest,
            input_bits=input_bits,
        )
        if sharp:
            plans = (sharpened(plan, input_bits) for plan in plans)
        if len(self.system.rules) > _MANY_RULES:
            plans = (plan for plan in plans if plan.method is not Method.GENERAL)
        # Where no rule can be addressed, two methods give one program.
        distinct: dict[Cost, Candidate] = {}
        for found in filter(None, map(self._candidate, plans)):
            distinct.setdefault(found.cost, found)
        return sorted(distinct.values(), key=lambda found: found.score)

    def _cheapest(self, starts: list[Candidate]) -> Candidate | None:
        """Climb each way's ladder until it passes, or costs more than one that has."""
        best = None
        ladders = [(start, start.plan, 0) for start in starts]
        while ladders and best is None:
            ladders.sort(key=lambda ladder: ladder[0].score * 1.15 ** ladder[2])
            candidate, first, rung = ladders.pop(0)
            if self._passes(candidate):
                best = candidate
            elif rung + 1 < _RUNGS and (higher := self._candidate(finer(first, rung + 1))):
                ladders.append((higher, first, rung + 1))
        return best

    def _descend(self, best: Candidate, margin: float) -> Candidate:
        """Make one thing after another coarser, while that passes and pays."""
        steps = max(min(_MOST_DESCENT_STEPS, 6000 // len(self.system.rules)), 3)
        fewest_bits = int(-np.log2(self.judge.bounds.min()))
        for knob in knobs(self.system, best.plan):
            # Strides double while they succeed, as a high rung leaves much to spare.
            stride, tried_twice = 1, False
            while steps and stride:
                plan = best.plan
                for _ in range(stride):
                    plan = coarser(plan, knob, fewest_bits)
                if plan == best.plan:
                    break
                steps -= 1
                candidate = self._candidate(plan)
                if candidate and candidate.score < best.score and self._passes(candidate, margin):
                    best, stride = candidate, stride * 2
                elif (
                    candidate and candidate.score == best.score and stride == 1 and not tried_twice
                ):
                    stride, tried_twice = 2, True
                else:
                    stride = int(stride > 1)
        return best

    @cached_property
    def _fresh(self) -> Truth:
        return self.judge.truth(self.probes.mixed(self.rows * _SEARCH_FACTOR))

    def _search(self, program: Program) -> Search:
        if self.exhaustive:
            search = Search(self.judge, program, 1.0)
            search.everywhere(self.probes)
        else:
            search = Search(self.judge, program, SAMPLED_LIMIT * self._caution)
            search.sample(self.probes, self.screen + self._fresh, self.rows * _SEARCH_FACTOR // 2)
        return search

    def _winners(self) -> Iterator[Candidate]:
        """The best by the screen as it grows: under each margin, and last with sharp grades."""
        for caution, sharp in [*((c, False) for c in self._cautions), (1.0, True)]:
            self._caution, starts = caution, self._starts(sharp=sharp)
            for _, margin in zip_longest(range(_MOST_SEARCHES), _TRIMMING_MARGINS):
                if (best := self._cheapest(starts)) is None:
                    break
                yield self._descend(best, margin) if margin else best

    def choose(self) -> tuple[Candidate, Accuracy]:
        for best in self._winners():
            if (search := self._search(best.program)).passes:
                return best, search.accuracy(exhaustive=self.exhaustive)
            self._remember(search)
            for row in filter(None, search.rows):
                self.screen += row
        raise ToleranceError(self._refusal())

    def _refusal(self) -> str:
        name = self.system.name
        if self._nearest is None:
            return f"{name} cannot be compiled: {self._obstacle or 'it needs more than 64 bits'}"
        miss = self._nearest.accuracy(exhaustive=False).miss
        if self._nearest.disagrees_on_firing:
            return (
                f"{name} cannot be compiled: at {miss.place}, fixed point cannot tell within one "
                "input code whether any rule fires. Use fewer --input-bits, or close the gap "
                "with a rule that always fires a little"
            )
        margin = ", which leaves too little margin" * (miss.error <= miss.bound)
        return (
            f"{name} cannot meet a tolerance of {100 * miss.bound:.3g}%: at {miss.place}, "
            f"{miss.output} is off by {100 * miss.error:.3g}% of its range{margin}. "
            "Raise --tolerance, narrow the output with --range or a setting with --tunable, "
            "or make the model less abrupt there"
        )
