"""Squared distances from rows to centres, one cache-sized chunk of rows at a time."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_CELLS_PER_CHUNK = 1 << 17


def chunks(count: int, width: int) -> Iterator[slice]:
    size = max(_CELLS_PER_CHUNK // width, 512)
    return (slice(start, start + size) for start in range(0, count, size))


def by_fours(clusters: Floats, features: int) -> Floats:
    """With a spare row where it pays: BLAS takes them by fours, and three cost more than four."""
    spare = len(clusters) % 4 == 3 and features >= 16
    return np.concatenate([clusters, clusters[:1]]) if spare else clusters


class Points:
    """Rows of data, never copied. Matrices over them are [cluster, row]."""

    def __init__(self, x: Floats) -> None:
        self.x = x
        self.mean: Floats = x.mean(axis=0)
        self._norms = np.empty(len(x))
        for rows in chunks(*x.shape):
            centred = x[rows] - self.mean
            self._norms[rows] = np.einsum("ij,ij->i", centred, centred)
        self.variance = float(self._norms.mean()) or 1.0
        """The mean squared distance from the mean: the scale of every threshold."""

    def __len__(self) -> int:
        return len(self.x)

    def sample(self, count: int, random: np.random.RandomState) -> "Points":
        if len(self) <= count:
            return self
        return Points(self.x[np.sort(random.choice(len(self), count, replace=False))])

    def distances(self, centers: Floats) -> Iterator[tuple[slice, Floats]]:
        """Never 0. Expanded about the mean, so that an offset in the data cancels nothing."""
        centred = centers - self.mean
        constant = np.einsum("ij,ij->i", centred, centred + 2 * self.mean)[:, None]
        # With rows on the left, BLAS reads them where they lie, and does not repack them first.
        scaled = np.ascontiguousarray(-2 * by_fours(centred, self.x.shape[1]).T)
        for rows in chunks(len(self), len(centers) + self.x.shape[1]):
            squared = np.add((self.x[rows] @ scaled).T[: len(centers)], constant, order="C")
            squared += self._norms[rows]
            yield rows, np.maximum(squared, 1e-30 * self.variance, out=squared)


def separations(centers: Floats) -> Floats:
    """Squared distances between centres; infinite from a centre to itself."""
    squared: Floats = np.array([((centers - center) ** 2).sum(axis=1) for center in centers])
    np.fill_diagonal(squared, np.inf)
    return squared
