"""Fitted polynomials as integer operations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fuzzgen.lower.context import Context
from fuzzgen.lower.fitting import Curves, Fit
from fuzzgen.lower.plan import ARM_FACTOR, Tune
from fuzzgen.model.logarithms import Floats
from fuzzgen.program import Integers, Operand, Range, Wire


@dataclass(frozen=True)
class Position:
    """A code's segment and its share of the way through, with the polynomials in that share."""

    segment: Wire
    share: Wire
    bits: int
    coefficients: Floats
    """[function, segment, power]"""

    def value(self, name: str, function: Operand, limits: Range) -> Wire:
        """One function's value, clamped to `limits`."""
        function = self.segment.builder.wire(function)
        first, last = function.range
        coefficients = self.coefficients[first : last + 1].reshape(-1, 3)
        index = (function - first) * self.coefficients.shape[1] + self.segment
        ends = _ends(coefficients, limits)
        if index.range.constant:
            return self._constant(ends[index.range.low]).clamp(limits.low, limits.high).named(name)
        # A polynomial may aim below 0 past the end of its domain. A lift keeps the tables unsigned.
        lift: int = (
            -int(ends.min()) if ends.min() < 0 <= limits.low and np.ptp(ends) <= limits.high else 0
        )
        ends = ends + lift
        start = index.lookup(f"{name} start", ends[:, 0])
        if coefficients[:, 1:].any():
            aim = index.lookup(f"{name} aim", ends[:, 1])
            if coefficients[:, 2].any():
                aim = self.share.blend(aim, index.lookup(f"{name} end", ends[:, 2]), self.bits)
            start = self.share.blend(start, aim, self.bits)
        lowered: Wire = start.maximum(lift) - lift if lift else start
        return lowered.clamp(*limits).named(name)

    def _constant(self, ends: Integers) -> Wire:
        """With known signs the multiplies are unsigned, and often narrower."""
        start, aim, end = map(int, ends)
        first, last = aim - start, end - start
        if first * last < 0:
            return self.share.blend(start, self._toward(aim, end - aim), self.bits)
        rise = self._toward(abs(first), abs(last) - abs(first)) * self.share >> self.bits
        return rise + start if first + last >= 0 else start - rise

    def _toward(self, start: int, rise: int) -> Wire:
        step = self.share * abs(rise) >> self.bits
        return start + step if rise >= 0 else start - step


def _ends(coefficients: Floats, limits: Range) -> Integers:
    """a, b, c such that the polynomial is blend(a, blend(b, c, t), t)."""
    sloped = np.abs(coefficients[:, 1:]).sum(axis=1, keepdims=True) > 0.5
    # Blends round down, so sloped segments start half a step higher.
    ends: Integers = np.rint(coefficients.cumsum(axis=1) + 0.49 * sloped).astype(np.int64)
    clipped = np.clip(ends, *limits)
    return np.asarray(np.where(np.abs(ends - clipped) <= 2, clipped, ends), dtype=np.int64)


def _centred(coefficients: Floats, widths: Floats, bits: int) -> Floats:
    """Aim at the middle of the codes that round down to one share."""
    lag = np.maximum(0.5**bits - 1 / widths, 0) / 2
    constant, linear, square = np.moveaxis(coefficients, 2, 0)
    return np.stack([constant + lag * linear, linear + 2 * lag * square, square], axis=2)


def _even_position(context: Context, fits: Sequence[Fit], row: Wire, code: Wire) -> Position:
    first, bits = fits[0], context.plan.aligned(max(one.share_bits for one in fits))
    places = int(first.widths[0]).bit_length() - 1
    if context.plan.tune is Tune.ARM and places <= ARM_FACTOR:
        # Products have room for the whole offset, which saves its shift.
        bits = places
    offset = code - int(first.starts[0])
    segment = row * len(first.starts) + (offset >> places).minimum(len(first.starts) - 1)
    share = offset.scaled(bits - places).low_bits(bits)
    coefficients = np.concatenate([one.coefficients for one in fits], axis=1)
    return Position(segment, share, bits, _centred(coefficients, np.array(2.0**places), bits))


def _searched_position(
    context: Context, fits: Sequence[Fit], row: Wire, code: Wire, name: str
) -> Position:
    plan = context.plan
    starts = np.concatenate([one.starts for one in fits])
    widths = np.concatenate([one.widths for one in fits])
    # The rows' codes are laid end to end, so one search finds any row's segment.
    stride = 1 << plan.aligned((code.range.high - min(code.range.low, 0)).bit_length())
    keys = np.concatenate(
        [
            number * stride + np.append(code.range.low, one.starts[1:])
            for number, one in enumerate(fits)
        ]
    )
    segment = (row * stride + code).locate(f"{name} limits", keys[1:])
    width_bits = int(widths.max() - 1).bit_length()
    offset = (code - segment.lookup(f"{name} origin", starts)).low_bits(plan.aligned(width_bits))
    bits = plan.aligned(max(one.share_bits for one in fits))
    total = plan.aligned(max(width_bits + 4, bits))
    if offset.range.bits + total < 63:
        rates = (1 << total) // np.maximum(widths, 2)
        scaled = (offset * segment.lookup(f"{name} rate", rates)).low_bits(total)
        share, nominal = scaled >> (total - bits), 2.0**total / rates
    else:
        places = np.array([int(width - 1).bit_length() for width in widths])
        share = ((offset << bits) >> segment.lookup(f"{name} scale", places)).low_bits(bits)
        nominal = 2.0**places
    coefficients = np.concatenate([one.coefficients for one in fits], axis=1)
    coefficients = coefficients * (nominal / widths)[:, None] ** np.arange(3)
    return Position(segment, share, bits, _centred(coefficients, nominal, bits))


def position(
    context: Context, fits: Sequence[Fit], row: Operand, code: Wire, name: str
) -> Position:
    """Place a code in `fits[row]`. The code must lie in that fit's domain."""
    row = context.wire(row)
    fits, row = fits[row.range.low : row.range.high + 1], row - row.range.low
    layouts = {(one.even, len(one.starts), one.starts[0], one.widths[0]) for one in fits}
    if len(layouts) == 1 and fits[0].even:
        return _even_position(context, fits, row, code)
    return _searched_position(context, fits, row, code, name)


def approximate(
    context: Context, name: str, curve: Curves, code: Wire, limits: Range, breaks: ArrayLike = ()
) -> Wire:
    """One function of a code, over the code's whole range."""
    found = context.fit(curve, code.range, breaks=breaks)
    return evaluate(context, name, found, code, limits)


def evaluate(context: Context, name: str, found: Fit, code: Wire, limits: Range) -> Wire:
    with context.builder.enumerating(code):
        return position(context, [found], 0, code, name).value(name, 0, limits)
