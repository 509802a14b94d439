"""Piecewise polynomials fitted to any function of an integer."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from math import log2

import numpy as np
from numpy.typing import ArrayLike

from fuzzgen.lower.plan import Unfit
from fuzzgen.model.logarithms import Floats
from fuzzgen.program import Integers, Range

Curves = Callable[[Integers], tuple[Floats, Floats | float]]
"""For n codes: the targets of several functions, [function, n], and the error each may have."""

_PLACES = (1 - np.cos(np.linspace(0, np.pi, 25))) / 2
_MOST_SEGMENTS = 2048
_MOST_EVEN_SEGMENTS = 256
# The rest of each allowance is for rounding the position within a segment.
_FIT_SHARE = 0.7


@dataclass(frozen=True)
class Fit:
    """Polynomials in t = (code - start) / width, for several functions on the same segments."""

    starts: Integers
    widths: Integers
    coefficients: Floats
    """[function, segment, power]"""
    share_bits: int
    """The bits that t needs."""
    even: bool
    """All segments have one width, a power of two."""

    @property
    def degrees(self) -> Integers:
        used = np.abs(self.coefficients).max(axis=1) > 0
        return np.asarray(used.cumsum(axis=1).argmax(axis=1), dtype=np.int64)

    def cost(self, small: bool) -> float:
        """In rough cycles; a table's entry is worth less of them when speed comes first."""
        count, words = len(self.starts), float((self.degrees + 1).sum())
        work = 22 * float(self.degrees.sum())
        if count > 1:
            work += 9 * words + (0 if self.even else 45 + 7 * log2(count) + 100 * small)
        return work + count * (words + 2 * (not self.even)) * (2.0 if small else 0.12)


class _Fitter:
    def __init__(self, curves: Curves, domain: Range, landmarks: Integers) -> None:
        self.curves = curves
        self.domain = domain
        self.check_at(landmarks)

    def sample(self, codes: Integers) -> tuple[Floats, Floats]:
        targets, allowed = self.curves(codes.ravel())
        if not np.isfinite(targets).all():
            raise Unfit("a curve has no finite value somewhere in its range")
        allowed = np.maximum(np.broadcast_to(allowed, targets.shape) * _FIT_SHARE, 0.6)
        shape = (len(targets), *codes.shape)
        return targets.reshape(shape), allowed.reshape(shape)

    def check_at(self, codes: Integers) -> None:
        """Fix the codes that every segment must meet, beside its own samples."""
        self.checks = np.unique(np.clip(np.append(codes, self.domain), *self.domain))
        self.wanted, self.allowed = self.sample(self.checks)

    def points(self, starts: Integers, lasts: Integers) -> Integers:
        return np.asarray(starts[:, None] + np.rint((lasts - starts)[:, None] * _PLACES), np.int64)

    def solve(
        self, starts: Integers, lasts: Integers, degree: int
    ) -> tuple[Floats, Floats, Floats]:
        """Coefficients per code, worst error over allowance, and least allowance, by segment."""
        codes = self.points(starts, lasts)
        targets, allowed = self.sample(codes)
        lengths = np.maximum(lasts - starts, 1).astype(np.float64)
        powers = np.arange(degree + 1)
        basis = ((codes - starts[:, None]) / lengths[:, None])[..., None] ** powers
        tightest = allowed.min(axis=2)
        weighted = basis * ((tightest[..., None] / allowed) ** 2)[..., None]
        normal = weighted.swapaxes(2, 3) @ basis + np.diag(1e-13 * 100.0**powers * (powers > 0))
        rises = (targets - targets[..., :1])[..., None]
        solution = np.linalg.solve(normal, weighted.swapaxes(2, 3) @ rises)
        misses = (np.abs(basis @ solution - rises)[..., 0] / allowed).max(axis=2)
        coefficients = solution[..., 0] / lengths[:, None] ** powers
        coefficients[..., 0] += targets[..., 0]

        segment = np.maximum(np.searchsorted(starts, self.checks, side="right") - 1, 0)
        inside = np.flatnonzero((starts[segment] <= self.checks) & (self.checks <= lasts[segment]))
        segment = segment[inside]
        offsets = (self.checks[inside] - starts[segment]).astype(np.float64)
        fitted = np.zeros((len(targets), len(inside)))
        for power in reversed(powers):
            fitted = fitted * offsets + coefficients[:, segment, power]
        errors = np.abs(fitted - self.wanted[:, inside]) / self.allowed[:, inside]
        if len(inside):
            firsts = np.flatnonzero(np.diff(segment, prepend=-1))
            worst = np.maximum.reduceat(errors, firsts, axis=1)
            misses[:, segment[firsts]] = np.maximum(misses[:, segment[firsts]], worst)
        return coefficients, misses, tightest

    def passes(self, starts: Integers, lasts: Integers, degree: int) -> np.ndarray:
        return np.asarray(self.solve(starts, lasts, degree)[1].max(axis=0) <= 1)

    def lasts(self, starts: Integers) -> Integers:
        return np.append(starts[1:] - 1, self.domain.high)

    def split(self, breaks: Integers, degree: int, most: int) -> Integers | None:
        """Halve segments until each fits, then join neighbours again where they can be."""
        starts, done = breaks, []
        lasts = self.lasts(starts)
        while len(starts):
            good = self.passes(starts, lasts, degree) | (starts == lasts)
            done.append(starts[good])
            starts, lasts = starts[~good], lasts[~good]
            middles = starts + (lasts - starts) // 2
            starts = np.column_stack([starts, middles + 1]).ravel()
            lasts = np.column_stack([middles, lasts]).ravel()
            if len(starts) + sum(map(len, done)) > most:
                return None
        starts = np.sort(np.concatenate(done))
        if degree == 2:
            self.check_at(np.append(self.checks, self.points(starts, self.lasts(starts))[:, ::4]))
        idle = turn = 0
        while idle < 2 and len(starts) > 1:
            left = np.arange(turn % 2, len(starts) - 1, 2)
            if len(left):
                left = left[self.passes(starts[left], self.lasts(starts)[left + 1], degree)]
            starts = np.delete(starts, left + 1)
            idle, turn = 0 if len(left) else idle + 1, turn + 1
        return starts

    def finish(self, starts: Integers, degree: int, width: int | None) -> Fit | None:
        """Give each function the lowest degree that fits these segments."""
        lasts = self.lasts(starts)
        best, misses, tightest = self.solve(starts, lasts, degree)
        if width is not None and misses.max() > 1:
            return None
        coefficients = np.zeros((*best.shape[:2], 3))
        coefficients[..., : degree + 1] = best
        for lower in reversed(range(degree)):
            simpler, misses, _ = self.solve(starts, lasts, lower)
            enough = misses.max(axis=1) <= 1
            coefficients[enough] = 0
            coefficients[enough, :, : lower + 1] = simpler[enough]
        widths = lasts - starts + 1 if width is None else np.full(len(starts), width)
        coefficients *= widths[:, None].astype(np.float64) ** np.arange(3)
        _, linear, square = np.moveaxis(coefficients, 2, 0)
        steepest = np.maximum(
            np.abs(linear), np.abs(linear + 2 * square * (lasts - starts) / widths)
        )
        steps = np.minimum(steepest / (2 * tightest * (1 / _FIT_SHARE - 1)), widths).max()
        return Fit(
            starts, widths, coefficients, int(np.ceil(log2(max(steps, 2)))), width is not None
        )

    def even(self, bits: int, degree: int, fewest: int, most: int) -> Fit | None:
        for places in range(bits, -1, -1):
            count = ((self.domain.high - self.domain.low) >> places) + 1
            if count > most:
                break
            if count >= fewest:
                starts = self.domain.low + (np.arange(count, dtype=np.int64) << places)
                if found := self.finish(starts, degree, 1 << places):
                    return found
        return None

    def candidates(self, breaks: Integers, bits: int) -> Iterator[Fit | None]:
        if single := self.even(bits, 2, 1, 1):
            yield single
            return
        if (starts := self.split(breaks, 2, _MOST_SEGMENTS)) is None:
            raise Unfit(f"a curve needs more than {_MOST_SEGMENTS} segments")
        yield self.finish(starts, 2, None)
        most = min(16 * len(starts), _MOST_EVEN_SEGMENTS)
        for degree in (1, 2):
            yield self.even(bits, degree, len(starts), most)
        if (straight := self.split(starts, 1, 3 * len(starts))) is not None:
            yield self.finish(straight, 1, None)
        if bits <= 8:
            yield self.even(0, 0, 1, _MOST_EVEN_SEGMENTS)


def fit(
    curves: Curves,
    domain: Range,
    breaks: ArrayLike,
    checks: ArrayLike,
    bits: int | None,
    *,
    small: bool,
    known: dict[Hashable, Fit],
) -> Fit:
    """The cheapest fit, of degree at most 2, within each curve's allowance.

    `breaks` are codes at which a curve may jump or bend, and `checks` further codes to test.
    Even segments divide a span of 2^bits codes, by default the least that holds the domain.
    `known` keeps the fits of one system, whose plans share many curves.
    """
    cuts = np.asarray(breaks, dtype=np.int64)
    spread = np.linspace(domain.low, domain.high, 129).astype(np.int64)
    landmarks = np.concatenate([cuts - 1, cuts, spread, np.asarray(checks, dtype=np.int64)])
    fitter = _Fitter(curves, domain, landmarks)
    starts = np.unique(np.append(np.clip(cuts, *domain), domain.low))
    samples = (array.tobytes() for array in (starts, fitter.checks, fitter.wanted, fitter.allowed))
    if (key := (small, bits, *samples)) not in known:
        found = fitter.candidates(starts, bits or (domain.high - domain.low).bit_length())
        known[key] = min(filter(None, found), key=lambda candidate: candidate.cost(small))
    return known[key]
