"""Real numbers as scaled integers, and sums of their multiples."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log2

import numpy as np

from fuzzgen.lower.context import Context
from fuzzgen.lower.plan import Tune
from fuzzgen.model.logarithms import Floats
from fuzzgen.program import Integers, Operand, Port, Range, Wire

# More products than this are a loop even when speed comes first.
_MOST_UNROLLED_PRODUCTS = 24


@dataclass(frozen=True)
class Scale:
    """An integer n stands for offset + n * step."""

    offset: float
    step: float

    @staticmethod
    def spanning(low: float, high: float, bits: int, port: Port | None = None) -> "Scale":
        """Fit low..high into `bits` unsigned bits; with a port, a shift away from its codes."""
        # A constant gets a step too, whose square and inverse must stay finite.
        span = max(high - low, 1e-12 * max(abs(low), abs(high)), 1e-100)
        if port is None:
            return Scale(low, span / ((1 << bits) - 1))
        span = max(span, port.step)
        step = port.step * 2.0 ** ceil(log2(span / port.step / (1 << bits)) - 1e-9)
        if low >= port.low and high <= port.low + step * (1 << bits):
            return Scale(port.low, step)
        return Scale(port.low + ceil((low - port.low) / step - 0.5) * step, step)

    def units(self, values: Floats | float) -> Floats:
        return (np.asarray(values, dtype=np.float64) - self.offset) / self.step


@dataclass(frozen=True)
class Real:
    wire: Wire
    scale: Scale
    port: Port | None = None
    """The input that it is. Its codes then decode to the very floats that the model is given."""

    @staticmethod
    def at_port(code: Wire, port: Port) -> "Real":
        return Real(code, Scale(port.low, port.step), port)

    def decode(self, codes: Integers) -> Floats:
        return self.port.decode(codes) if self.port else self.scale.offset + codes * self.scale.step

    @property
    def bounds(self) -> tuple[float, float]:
        low, high = self.decode(np.array(self.wire.range))
        return float(low), float(high)

    def trimmed(self, bits: int) -> "Real":
        """The same number in exactly `bits` unsigned bits, by a shift."""
        low, step = self.wire.range.low, self.scale.step
        wire, offset = (self.wire - low, low * step) if low < 0 else (self.wire, 0.0)
        places = bits - wire.range.bits
        dropped = max(2.0**-places - 1, 0) / 2
        offset += self.scale.offset + dropped * step
        return Real(wire.scaled(places), Scale(offset, step * 2.0**-places))


def feature_bits(context: Context, real: Real, bits: int) -> int:
    """The width at which a factor enters a product that is wanted to `bits` bits."""
    low, high = real.wire.range
    if context.plan.tune is Tune.ARM:
        # A word has room for more, which may save a shift.
        bits = max(bits, 31 - bits)
    return context.plan.aligned(min((high - min(low, 0)).bit_length(), bits))


def sum_of_products(
    context: Context, total: Wire, terms: Sequence[tuple[Wire, Wire]], shift: int
) -> Wire:
    """total + Σ (a * b >> shift). On AVR, products first add up in runs that fit two bytes."""
    run = context.wire(0)
    for feature, factor in terms:
        if factor.range.constant and factor.range.low < 0:
            total -= feature * -factor >> shift
            continue
        product = feature * factor >> shift
        if context.plan.tune is not Tune.AVR or product.range.signed:
            total += product
        elif (run.range.high + product.range.high) >> 16:
            total, run = total + run, product
        else:
            run += product
    return total + run


class Features:
    """Numbers of which many sums of multiples are taken. Make it outside any loop."""

    def __init__(self, context: Context, reals: Sequence[Real]) -> None:
        self.context, self.reals = context, reals
        self.choose = context.indexed("factor", [real.wire for real in reals] or [0])

    def affine(self, name: str, slopes: Floats, offsets: Floats, row: Operand) -> Wire:
        """offsets[row] + Σ slopes[row, k] * reals[k], to about an integer."""
        context, reals, row = self.context, self.reals, self.context.wire(row)
        rows = slopes[row.range.low : row.range.high + 1]
        used = np.flatnonzero(np.abs(rows).max(axis=0, initial=0)).tolist()
        if not used:
            return row.lookup(name, np.rint(offsets)).named(name)
        shift = context.plan.aligned(max(reals[k].wire.range.bits for k in used))
        exact = slopes * [real.scale.step for real in reals] * 2.0**shift
        factors = np.rint(exact).astype(np.int64)
        middles = np.array([sum(real.wire.range) / 2 for real in reals])
        offsets = offsets + slopes @ [real.scale.offset for real in reals]
        offsets = offsets + (exact - factors) @ middles / 2.0**shift
        # Products add up whole where a word holds them; elsewhere each is cut down first.
        bytewise = context.plan.tune is Tune.AVR and shift == context.plan.value_bits == 8
        late = shift if context.plan.tune is Tune.ARM or bytewise else 0
        if late:
            offsets = (offsets + 0.5) * 2.0**late
        else:
            offsets = (
                offsets + (np.sign(factors) if row.range.constant else factors != 0).sum(1) / 2
            )
        total = context.register(row.lookup(f"{name} offset", np.rint(offsets)))
        if context.unrolls(len(used), _MOST_UNROLLED_PRODUCTS) or row.range.constant:
            labels = [f"{name} per {reals[k].wire.value.name or k}" for k in used]
            pairs = zip(used, labels, strict=True)
            terms = [(reals[k].wire, row.lookup(label, factors[:, k])) for k, label in pairs]
            return (sum_of_products(context, total.wire, terms, shift - late) >> late).named(name)
        first = row * len(reals)

        def add(k: Wire) -> None:
            factor = (first + k).lookup(f"{name} slopes", factors.ravel())
            total.wire += self.choose(k) * factor >> (shift - late)

        context.repeat(len(reals), add, [total], name="k")
        return (total.wire >> late).named(name)


def combine(
    context: Context,
    terms: Sequence[tuple[float, Real]],
    constant: float,
    bits: int,
    port: Port | None = None,
) -> Real:
    """constant + Σ factor * real, in `bits` bits."""
    ends = [sorted(factor * end for end in real.bounds) for factor, real in terms]
    low, high = (constant + sum(end[side] for end in ends) for side in (0, 1))
    scale = Scale.spanning(low, high, bits, port)
    features = [real.trimmed(feature_bits(context, real, bits)) for _, real in terms]
    slopes = np.array([[factor / scale.step for factor, _ in terms]])
    wire = Features(context, features).affine("sum", slopes, scale.units(np.array([constant])), 0)
    return Real(wire.clamp(*Range.unsigned(bits)), scale)


def in_steps_of(context: Context, real: Real, port: Port, bits: int) -> Real:
    """The same number on a scale that `to_port` takes."""
    places = log2(real.scale.step / port.step)
    return (
        real
        if abs(places - round(places)) < 1e-9
        else combine(context, [(1.0, real)], 0.0, bits, port)
    )


def to_port(real: Real, port: Port) -> Wire:
    """The nearest code. The real's step must be the port's times a power of two."""
    places = round(log2(real.scale.step / port.step))
    offset = (real.scale.offset - port.low) / port.step
    if places >= 0:
        code = (real.wire << places) + floor(offset + 0.5 - 1e-6)
    else:
        code = (real.wire + floor((offset + 0.5) * 2**-places + 1e-6)).scaled(places)
    return code.clamp(0, port.top)
