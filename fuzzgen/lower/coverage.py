"""A proof that some rule always fires firmly, so that no test for a gap is needed."""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce

import numpy as np

from fuzzgen.lower.antecedents import Antecedents
from fuzzgen.lower.grids import full_axes, grid_terms
from fuzzgen.lower.sinks import Clause, Strongest, clauses
from fuzzgen.model import Shape
from fuzzgen.model.sources import Source

# Far above any rounding of a strength in a plan that meets its tolerance.
_FIRM = np.log(1 / 64)


def _least_best(antecedents: Antecedents, name: str, shapes: Sequence[Shape]) -> float:
    """A level that some shape reaches at every code. Between its breaks, a shape is monotone."""
    axis = antecedents.axis(name)
    breaks = axis.breaks(shapes)
    even = np.linspace(*axis.domain, 513).astype(np.int64)
    codes = np.unique(np.clip(np.concatenate([breaks - 1, breaks, even]), *axis.domain))
    levels = np.array([shape.log_grade(axis.places(codes)) for shape in shapes])
    between = np.minimum(levels[:, 1:], levels[:, :-1]).max(axis=0)[np.diff(codes) > 1]
    return float(np.append(between, levels.max(axis=0)).min())


def always_fires(antecedents: Antecedents, sources: Sequence[Source]) -> bool:
    """Whether the sources' rules hold a full grid of terms that cover their inputs."""
    if antecedents.settings or antecedents.context.plan.weak:
        return False
    grids: dict[tuple[object, ...], list[Clause]] = defaultdict(list)
    for clause in clauses(antecedents.system, [Strongest(antecedents.grades, sources)]):
        if (terms := grid_terms(antecedents, clause)) and not clause.hedges:
            grids[clause.block.conjunction, *(term.variable for term in terms)].append(clause)
    for group in grids.values():
        axes = full_axes(antecedents, group)
        if not axes or not all(shape.knots for axis in axes for shape in axis):
            continue
        pairs = zip(grid_terms(antecedents, group[0]), axes, strict=True)
        levels = (np.array(_least_best(antecedents, term.variable, axis)) for term, axis in pairs)
        weight = min(antecedents.rules[clause.rule][0].weight for clause in group)
        if reduce(group[0].block.conjunction.log_apply, levels) + np.log(weight) >= _FIRM:
            return True
    return False
