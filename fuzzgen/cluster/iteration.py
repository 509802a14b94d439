"""The one iteration of the c-means family: weigh the rows, then move the centres."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fuzzgen.cluster.points import Floats, Points, by_fours

Weigh = Callable[[Floats], Sequence[Floats]]
"""From squared distances to one matrix of weights, or to a lower and an upper one."""
Step = Callable[[Points, Floats, Weigh], Floats]
"""Moves `bounds`, [bound, cluster, feature], whose mean is the centres."""


def _quotient(sums: Floats, masses: Floats, old: Floats) -> Floats:
    """A centre that no row supports stays where it is."""
    moved: Floats = np.divide(sums, masses, out=old.copy(), where=masses > 1e-300)
    return moved


def weighted_means(points: Points, bounds: Floats, weigh: Weigh) -> Floats:
    sums, masses = np.zeros(bounds.shape), np.zeros((*bounds.shape[:2], 1))
    for rows, distances in points.distances(bounds.mean(axis=0)):
        x = points.x[rows]
        for bound, weights in enumerate(weigh(distances)):
            sums[bound] += (by_fours(weights, x.shape[1]) @ x)[: len(weights)]
            masses[bound, :, 0] += weights.sum(axis=1)
    return _quotient(sums, masses, bounds)


def karnik_mendel(points: Points, bounds: Floats, weigh: Weigh) -> Floats:
    """One Karnik-Mendel step toward the least and the greatest mean that the weights allow.

    It starts from the last bounds, so it converges along with the centres and needs no sorting.
    """
    sums, masses = np.zeros((2, *bounds.shape))
    for rows, distances in points.distances(bounds.mean(axis=0)):
        x = points.x[rows]
        lower, upper = weigh(distances)
        sums += lower @ x
        masses += lower.sum(axis=1, keepdims=True)
        for cluster, extra in enumerate(upper - lower):
            for bound, outside in enumerate((x <= bounds[0, cluster], x >= bounds[1, cluster])):
                chosen = outside.astype(np.float64)
                masses[bound, cluster] += extra @ chosen
                chosen *= x
                sums[bound, cluster] += extra @ chosen
    return _quotient(sums, masses, bounds)


@dataclass(frozen=True)
class Run:
    bounds: Floats
    iterations: int
    converged: bool

    @property
    def centers(self) -> Floats:
        centers: Floats = self.bounds.mean(axis=0)
        return centers


def iterate(
    points: Points,
    bounds: Floats,
    weigher: Callable[[Floats], Weigh],
    *,
    step: Step = weighted_means,
    max_iter: int,
    tol: float,
) -> Run:
    """Until no centre moves by `tol` times the data's spread. `weigher` gets the centres."""
    for iteration in range(1, max_iter + 1):
        before, bounds = bounds, step(points, bounds, weigher(bounds.mean(axis=0)))
        if ((bounds - before) ** 2).sum(axis=2).max() < tol**2 * points.variance:
            return Run(bounds, iteration, converged=True)
    return Run(bounds, max_iter, converged=False)
