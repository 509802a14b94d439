"""Rules as cells of a grid, with an axis for each input."""

from collections.abc import Sequence
from math import prod

import numpy as np

from fuzzgen.lower.antecedents import Antecedents
from fuzzgen.lower.sinks import Clause
from fuzzgen.model import Is, Shape

MOST_AXES = 24
"""Each is a level of nesting, in the lowering and in the C."""


def grid_terms(antecedents: Antecedents, clause: Clause) -> list[Is]:
    """The clause's terms if it is an AND of plain terms of different inputs, else none."""
    terms = [part for part in clause.parts if isinstance(part, Is) and antecedents.is_plain(part)]
    if len({term.variable for term in terms}) < len(clause.parts):
        return []
    if clause.block.conjunction.associative:
        terms.sort(key=lambda term: antecedents.inputs[term.variable])
    return terms


def full_axes(antecedents: Antecedents, group: Sequence[Clause]) -> list[list[Shape]] | None:
    """The shapes along each axis, if every cell has a clause. All must read the same inputs."""
    cells = dict.fromkeys(tuple(map(antecedents.shape, grid_terms(antecedents, c))) for c in group)
    axes = [list(dict.fromkeys(column)) for column in zip(*cells, strict=True)]
    return axes if len(cells) == prod(map(len, axes)) else None


def rule_table(
    antecedents: Antecedents, group: Sequence[Clause], shapes: Sequence[Sequence[object]]
) -> list[Clause | None]:
    """The clause for each combination of shapes, with the last input's running fastest."""
    ranks = [{shape: rank for rank, shape in enumerate(axis)} for axis in shapes]
    table = np.full([len(axis) for axis in shapes], None, dtype=object)
    for clause in group:
        terms = grid_terms(antecedents, clause)
        cell = [rank.get(antecedents.shape(p)) for rank, p in zip(ranks, terms, strict=True)]
        if None not in cell:
            table[tuple(cell)] = clause
    return list(table.ravel())
