"""Only the conclusions that can be live together, for hardware, which cannot skip the others.

The inputs lie in one cell of a grid of rules, and the rules at its corners conclude few sources.
Those are listed for each cell, in a given order, and one datapath serves each rank of the lists.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import product
from math import prod

import numpy as np
from numpy.typing import NDArray

from fuzzgen.lower.antecedents import Antecedents
from fuzzgen.lower.axes import Window
from fuzzgen.lower.grids import MOST_AXES, grid_terms, rule_table
from fuzzgen.lower.norms import disjoin
from fuzzgen.lower.plan import Method, Tune
from fuzzgen.lower.sinks import Clause, Strongest, clauses
from fuzzgen.model import MAX, Aggregation
from fuzzgen.model.sources import Source
from fuzzgen.program import Integers, Wire

_MOST_CORNERS = 16
_MOST_CELL_BITS = 8


def _bits(window: Window) -> int:
    return (len(window.shapes) - window.size).bit_length()


@dataclass(frozen=True)
class Ranks:
    antecedents: Antecedents
    windows: Sequence[Window]
    join: Aggregation
    corners: Sequence[Sequence[Clause | None]]
    """[cell, corner]"""
    members: Integers
    """[cell, rank]: a source. A short list repeats its last, which no rule feeds there."""

    @property
    def count(self) -> int:
        return int(self.members.shape[1])

    @property
    def filled(self) -> NDArray[np.bool_]:
        """[cell, rank]: whether the cell's list is that long."""
        return np.asarray(np.diff(self.members, prepend=-1) != 0)

    def lookup(self, name: str, entries: Iterable[int]) -> Wire:
        """The present cell's entry."""
        cell = self.antecedents.context.wire(0)
        for window in self.windows:
            cell = (cell << _bits(window)) + self.antecedents.slots(window.axis.variable.name).first
        return cell.named("cell").lookup(name, entries)

    def _strength(self, column: Sequence[Clause | None], grades: Sequence[Wire]) -> Wire:
        antecedents, sample = self.antecedents, next(filter(None, column))
        grade = reduce(partial(antecedents.conjoin, sample.block), grades)
        weights = [antecedents.weight((clause or sample).rule) for clause in column]
        cell = self.lookup("cell", range(len(column)))
        weight = antecedents.context.pick("rule weight", cell, weights)
        strength = antecedents.grades.multiply(grade, weight)
        return antecedents.hedged(strength, sample.hedges).named("strength")

    def heights(self) -> list[Wire]:
        """Fire the corners, and join their strengths for each rank."""
        antecedents = self.antecedents
        axes = [antecedents.slots(window.axis.variable.name).grades for window in self.windows]
        heights = [antecedents.context.wire(0)] * self.count
        for column, grades in zip(zip(*self.corners, strict=True), product(*axes), strict=True):
            if not any(column):
                continue
            strength = self._strength(column, grades)
            ranks = [
                listed.index(clause.targets[0]) if clause else None
                for clause, listed in zip(column, self.members.tolist(), strict=True)
            ]
            for rank, height in enumerate(heights):
                share = self.lookup("feeds", (fed == rank for fed in ranks)).select(strength, 0)
                heights[rank] = disjoin(antecedents.grades, self.join, height, share)
        return [height.named("height") for height in heights]


def ranked(
    antecedents: Antecedents,
    sources: Sequence[Source],
    join: Aggregation | None,
    order: Sequence[float],
) -> Ranks | None:
    """The ranks by rising `order`, if the rules form one grid and fewer ranks than sources do."""
    plan, dual = antecedents.context.plan, getattr(join, "dual", None)
    if plan.tune is not Tune.FPGA or plan.method is not Method.ADDRESSED or plan.small:
        return None
    group = clauses(antecedents.system, [Strongest(antecedents.grades, sources)])
    terms = [grid_terms(antecedents, clause) for clause in group]
    forms = {
        (id(clause.block), clause.hedges, *(term.variable for term in own))
        for clause, own in zip(group, terms, strict=True)
    }
    repeats = len({tuple(map(antecedents.shape, own)) for own in terms}) < len(group)
    if (
        len(forms) != 1
        or not 0 < len(terms[0]) <= MOST_AXES
        or repeats
        or (dual and not dual.associative)
    ):
        return None
    windows = [antecedents.window(term) for term in terms[0]]
    if not 0 < prod(window.size for window in windows) <= _MOST_CORNERS:
        return None
    if sum(map(_bits, windows)) > _MOST_CELL_BITS:
        return None
    table = np.array(rule_table(antecedents, group, [w.shapes for w in windows]), dtype=object)
    table = table.reshape([len(window.shapes) for window in windows])
    # A cell's number joins the bits of each first term. Numbers that never occur copy a neighbour.
    spans = [
        [
            slice(first, first + w.size)
            for first in np.arange(1 << _bits(w)).clip(max=len(w.shapes) - w.size)
        ]
        for w in windows
    ]
    corners = [list(table[cell].ravel()) for cell in product(*spans)]
    lists = [
        sorted({clause.targets[0] for clause in cell if clause} or {0}, key=lambda k: (order[k], k))
        for cell in corners
    ]
    if (count := max(map(len, lists))) >= len(sources):
        return None
    members = np.array([listed + listed[-1:] * (count - len(listed)) for listed in lists])
    return Ranks(antecedents, windows, join or MAX, corners, members)
