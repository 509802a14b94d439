"""Grades as integers. In both forms 0 is "not at all", `one` is "fully", and order is kept."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from math import ceil, log, log2

import numpy as np

from fuzzgen.lower.context import Context
from fuzzgen.lower.fitting import Curves, Fit
from fuzzgen.lower.piecewise import evaluate
from fuzzgen.model import Hedge, Not, Power
from fuzzgen.model.logarithms import Floats
from fuzzgen.model.logarithms import log as log_of
from fuzzgen.program import Integers, Range, Wire

Weigher = Callable[[Wire], tuple[Wire, Callable[[], Wire]]]
"""From a grade to a flag that it counts, and the work that then gives its linear weight."""

# A relative error in one weight moves a weighted mean by at most a quarter as much.
_RELATIVE_GAIN = 2.0
WIDEST_LINEAR = 31


class Grades(ABC):
    one: int

    def __init__(self, context: Context) -> None:
        self.context = context
        self.weight_step = 1 / ((1 << context.plan.weight_bits) - 1)
        """The grade that a weight of 1 stands for, where weights are not relative."""
        self.relative = context.plan.allowance * _RELATIVE_GAIN
        self._fits: dict[tuple[Hashable, Range], Fit] = {}

    @property
    def range(self) -> Range:
        return Range(0, self.one)

    @abstractmethod
    def encode(self, levels: Floats) -> Floats:
        """From natural logarithms of grades, unrounded."""

    @abstractmethod
    def decode(self, codes: Integers | Floats) -> Floats:
        """To natural logarithms."""

    @abstractmethod
    def allowance(self, levels: Floats) -> Floats:
        """The error that these grades may have, in integer steps."""

    @abstractmethod
    def multiply(self, a: Wire, b: Wire) -> Wire: ...

    @abstractmethod
    def add(self, a: Wire, b: Wire) -> Wire:
        """The sum, which may pass `one`."""

    @abstractmethod
    def multiple(self, grade: Wire, count: int) -> Wire:
        """At least `count` times a grade."""

    def times(self, count: int) -> int:
        """A bound on the sum of `count` grades."""
        return self.multiple(self.context.wire(self.one), count).range.high

    @abstractmethod
    def weigher(self, top: Wire | None, *, throughout: bool = False) -> Weigher:
        """Weights of `weight_bits` bits: relative to the grade `top`, or else to 1.

        `throughout` asks that small weights too be right in every bit that they have.
        """

    def constant(self, level: float) -> int:
        code = round(float(self.encode(np.array(level))))
        return max(code, 1) if level > -np.inf else 0

    def curve(
        self, key: Hashable, name: str, curve: Curves, code: Wire, limits: Range, domain: Range
    ) -> Wire:
        """A function of a code clamped to `domain`; `key` identifies it, so it is fitted once."""
        if (key, domain) not in self._fits:
            self._fits[key, domain] = self.context.fit(
                curve, domain, breaks=(domain.low + 1, domain.high)
            )
        return evaluate(self.context, name, self._fits[key, domain], code.clamp(*domain), limits)

    def hedge(self, hedge: Hedge, grade: Wire) -> Wire:
        if hedge == Power(2):
            return self.multiply(grade, grade)

        def hedged(codes: Integers) -> tuple[Floats, Floats]:
            levels = hedge.log_apply(self.decode(codes))[None]
            return self.encode(levels), self.allowance(levels)

        result = self.curve(hedge, "hedged", hedged, grade, self.range, self.range)
        if hedge == Not():
            return (grade < self.one).select(result.maximum(1), 0)
        return (grade > 0).select(result.maximum(1), 0)


class Linear(Grades):
    """grade * (2^bits - 1)"""

    def __init__(self, context: Context, bits: int) -> None:
        super().__init__(context)
        self.bits = bits
        self.one = (1 << bits) - 1
        self.weight_step = 2.0 ** (bits - context.plan.weight_bits) / self.one

    def encode(self, levels: Floats) -> Floats:
        return np.exp(levels) * self.one

    def decode(self, codes: Integers | Floats) -> Floats:
        return log_of(np.asarray(codes / self.one, dtype=np.float64))

    def allowance(self, levels: Floats) -> Floats:
        return self.relative * self.one * np.maximum(np.exp(levels), self.context.plan.floor)

    def multiply(self, a: Wire, b: Wire) -> Wire:
        if (self.one, self.one) in (a.range, b.range):
            return b if a.range == (self.one, self.one) else a
        # Rounding up makes 1 an exact identity, and keeps a product of two live grades alive.
        return a * b + (self.one if self.context.plan.weak else 0) >> self.bits

    def add(self, a: Wire, b: Wire) -> Wire:
        return a + b

    def multiple(self, grade: Wire, count: int) -> Wire:
        return grade * count

    def hedge(self, hedge: Hedge, grade: Wire) -> Wire:
        return self.one - grade if hedge == Not() else super().hedge(hedge, grade)

    def weigher(self, top: Wire | None, *, throughout: bool = False) -> Weigher:
        bits = self.context.plan.weight_bits
        if top is None or not self.context.plan.weak:
            return lambda grade: (grade > 0, lambda: grade.scaled(bits - self.bits))
        width = self.context.plan.aligned(top.range.bits)
        width = width if width <= WIDEST_LINEAR else top.range.bits
        shift = top.maximum(1).leading_zeros(width).named("shift")
        # No grade passes `top`, so the shift drops no bit.
        return lambda grade: (
            grade > 0,
            lambda: (grade << shift).low_bits(width).scaled(bits - width),
        )


class Logarithmic(Grades):
    """one + log2(grade) * 2^fraction, with 0 kept for a grade of 0."""

    def __init__(self, context: Context, fraction: int, octaves: float) -> None:
        """`octaves` bounds -log2 of every strength that is not 0."""
        super().__init__(context)
        self.fraction = fraction
        self.per_level = 2**fraction / log(2)
        self.reach = (
            min(max(ceil(log2(4 / self.relative)), 2), context.plan.weight_bits + 1) << fraction
        )
        self.one = (ceil(octaves) << fraction) + 2 * self.reach

    def encode(self, levels: Floats) -> Floats:
        return np.where(levels > -np.inf, np.maximum(self.one + levels * self.per_level, 1), 0)

    def decode(self, codes: Integers | Floats) -> Floats:
        return np.where(codes > 0, (codes - self.one) / self.per_level, -np.inf)

    def allowance(self, levels: Floats) -> Floats:
        return np.where(levels > -np.inf, self.relative * self.per_level, 0.0)

    def multiply(self, a: Wire, b: Wire) -> Wire:
        if b.range == (self.one, self.one):
            return a
        result = (a + b - self.one).maximum(0)
        # A sum above `one` must not lift a 0.
        passes_one = max(a.range.high, b.range.high) > self.one
        return (a.minimum(b) > 0).select(result, 0) if passes_one else result

    def add(self, a: Wire, b: Wire) -> Wire:
        def gain(gaps: Integers) -> tuple[Floats, float]:
            gained = np.log1p(np.exp(-gaps[None] / self.per_level)) * self.per_level
            return gained, self.relative * self.per_level / 4

        low, high = a.minimum(b), a.maximum(b)
        total = self.context.register(high)

        def lift() -> None:
            limits, domain = Range(0, 1 << self.fraction), Range(0, self.reach)
            total.wire = high + self.curve("sum", "log sum", gain, high - low, limits, domain)

        self.context.when(low > 0, lift, [total])
        return total.wire

    def multiple(self, grade: Wire, count: int) -> Wire:
        return grade + (count.bit_length() << self.fraction)

    def hedge(self, hedge: Hedge, grade: Wire) -> Wire:
        if type(hedge) is not Power:
            return super().hedge(hedge, grade)
        places = 0 if hedge.exponent == round(hedge.exponent) else 16
        depth = ((self.one - grade) * round(hedge.exponent * 2**places)).rounded(-places)
        return (grade > 0).select((self.one - depth).maximum(1), 0)

    def exponential(
        self, depth: Wire, bits: int, relative: float, reach: int, *, guarded: bool = False
    ) -> Wire:
        """2^-depth in `bits` bits, to within `relative` of full scale; 0 from `reach` on.

        `guarded` promises that the result is not used there.
        """
        full = (1 << bits) - 1

        def power(depths: Integers) -> tuple[Floats, float]:
            return full * np.exp(-depths[None] / self.per_level), relative * full

        domain = Range(0, reach - 1)
        if guarded:
            # A mask is faster than a clamp, for a longer table.
            depth = depth.low_bits(domain.bits)
            domain = domain if self.context.plan.small else Range.unsigned(domain.bits)
        weight = self.curve(("exp", bits), "weight", power, depth, Range(0, full), domain)
        return weight if guarded else (depth < reach).select(weight, 0)

    def weigher(self, top: Wire | None, *, throughout: bool = False) -> Weigher:
        bits = self.context.plan.weight_bits
        width = self.context.plan.wrapping((self.range if top is None else top.range).bits)

        def weigh(grade: Wire) -> tuple[Wire, Callable[[], Wire]]:
            # No grade passes `top`. Where even that is 0, the weights are not used.
            depth = ((self.one if top is None else top) - grade).low_bits(width)
            if throughout:
                return depth < bits << self.fraction, lambda: self.to_linear(depth, bits)
            return depth < self.reach, lambda: self.exponential(
                depth, bits, self.relative / 2, self.reach, guarded=self.context.skips
            )

        return weigh

    def to_linear(self, depth: Wire, bits: int) -> Wire:
        """2^-depth in `bits` bits: a table for its fraction, and a shift for its whole octaves."""
        kept = min(self.context.plan.aligned(self.fraction + 3), bits)
        full = (1 << kept) - 1

        def power(depths: Integers) -> tuple[Floats, float]:
            return full * np.exp(-depths[None] / self.per_level), self.relative * full / 4

        rest, domain = depth.low_bits(self.fraction), Range.unsigned(self.fraction)
        mantissa = self.curve(("power", kept), "power", power, rest, Range(0, full), domain)
        return mantissa << (bits - kept) >> (depth >> self.fraction).minimum(bits)

    def from_linear(self, grade: Wire, bits: int) -> Wire:
        """The logarithm of a grade of `bits` bits: its leading zeros, and a table for the rest."""
        zeros = grade.maximum(1).leading_zeros(bits)
        kept = min(self.context.plan.aligned(self.fraction + 2), bits - 1)
        mantissa = (grade << zeros).low_bits(bits - 1) >> (bits - 1 - kept)

        def deficit(mantissas: Integers) -> tuple[Floats, float]:
            share = (1 + (mantissas[None] + 1) / 2**kept) / 2
            return -np.log(share) * self.per_level, self.relative * self.per_level / 2

        limits = Range(0, 1 << self.fraction)
        rest = self.curve("log", "log", deficit, mantissa, limits, Range.unsigned(kept))
        level = (self.one - (zeros << self.fraction) - rest).maximum(1)
        return (grade > 0).select((grade < (1 << bits) - 1).select(level, self.one), 0)
