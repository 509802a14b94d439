"""From an input's code to the grades of the terms that can be live there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, log2

import numpy as np

from fuzzgen.lower.axes import Window
from fuzzgen.lower.grades import WIDEST_LINEAR, Grades, Linear, Logarithmic
from fuzzgen.lower.piecewise import position
from fuzzgen.model.logarithms import Floats
from fuzzgen.program import Integers, Range, Wire

Levels = Callable[[Integers], Floats]
"""The logarithms of several grades at each code: [slot, code]."""

_MOST_UNROLLED_SLOTS = 4
# Above this, a linear grade has too few bits to spare for the codes next to a foot.
_MOST_BITS_THROUGH_LINEAR = 18


@dataclass(frozen=True)
class Slots:
    """The grades of the shapes `first`, `first + 1` and so on of a window."""

    window: Window
    first: Wire
    grades: tuple[Wire, ...]


def fuzzify(grades: Grades, window: Window, names: Sequence[str]) -> Slots:
    """`names` has one for each shape."""
    variable = window.axis.variable.name
    if window.size < len(window.shapes):
        names = [f"grade {slot}" for slot in range(window.size)]
    return slots(grades, window, window.levels, [f"{variable} {name}" for name in names])


def slots(grades: Grades, window: Window, levels: Levels, names: Sequence[str]) -> Slots:
    """Any functions of the input that bend only at the window's breaks."""
    context, code = grades.context, window.axis.real.wire
    if not names:
        return Slots(window, context.wire(0), ())
    starts = _straight_segments(window, levels)
    if starts is not None and isinstance(grades, Linear):
        return _straight(grades, window, levels, names, starts)
    if starts is not None and code.range.bits <= _MOST_BITS_THROUGH_LINEAR:
        assert isinstance(grades, Logarithmic)
        linear = _straight(Linear(context, WIDEST_LINEAR), window, levels, names, starts)
        logarithms = (
            _logarithm(grades, grade, name)
            for grade, name in zip(linear.grades, names, strict=True)
        )
        return Slots(window, linear.first, tuple(logarithms))
    return _curved(grades, window, levels, names)


def _logarithm(grades: Logarithmic, grade: Wire, name: str) -> Wire:
    result = grades.context.register(0)

    def convert() -> None:
        result.wire = grades.from_linear(grade, WIDEST_LINEAR)

    grades.context.skipping(grade > 0, convert, [result])
    return result.wire.named(f"log {name}")


def _is_straight(levels: Levels, starts: Integers, lasts: Integers) -> np.ndarray:
    shares = np.array([0, 1, 0, 0, 0.11, 0.37, 0.5, 0.83])
    codes = starts[:, None] + np.rint((lasts - starts)[:, None] * shares).astype(np.int64)
    codes[:, 2], codes[:, 3] = np.minimum(starts + 1, lasts), np.maximum(lasts - 1, starts)
    grades = np.exp(levels(codes.ravel())).reshape(-1, *codes.shape)
    along = (codes - starts[:, None]) / np.maximum(lasts - starts, 1)[:, None]
    line = grades[..., :1] + (grades[..., 1:2] - grades[..., :1]) * along
    return np.asarray(np.abs(grades - line).max(axis=(0, 2)) < 1e-9)


def _straight_segments(window: Window, levels: Levels) -> Integers | None:
    """The starts of the fewest segments on which every slot is a line, if there are such."""
    starts, high = window.breaks, window.axis.domain.high
    lasts = np.append(starts[1:] - 1, high)
    if not all(shape.straight for shape in window.shapes):
        return None
    if not _is_straight(levels, starts, lasts).all():
        return None
    kept = [0]
    for index in range(1, len(starts)):
        start, last = starts[kept[-1:]], lasts[index : index + 1]
        same_window = window.first(start) == window.first(last)
        seam = np.array([max(starts[index] - 2, start[0])]), np.minimum(starts[index] + 1, last)
        if not (same_window & _is_straight(levels, start, last) & _is_straight(levels, *seam)):
            kept.append(index)
    return starts[kept]


def _without_flat_ends(
    grades: Linear, window: Window, levels: Levels, starts: Integers
) -> tuple[Wire, Integers]:
    """The code clamped to where grades change, which is smaller than a segment at each end."""
    code = window.axis.real.wire

    def flat(first: int, last: int) -> bool:
        ends = np.array([first, last])
        found = levels(ends)
        change = np.ptp(grades.encode(found), axis=1) / grades.allowance(found).min(axis=1)
        return bool(change.max() < 0.25 and not np.ptp(window.first(ends)))

    low, high = code.range
    if len(starts) > 1 and flat(low, starts[1] - 1) and flat(low, starts[1]):
        starts = starts[1:]
    if len(starts) > 1 and flat(starts[-1], high) and flat(starts[-1] - 1, high):
        starts, high = starts[:-1], int(starts[-1]) - 1
    return code.clamp(int(starts[0]), high), starts


def _straight(
    grades: Linear, window: Window, levels: Levels, names: Sequence[str], starts: Integers
) -> Slots:
    """Each grade is measured from its lower end, so a weak one keeps its relative precision."""
    context, code, name = grades.context, window.axis.real.wire, window.axis.variable.name
    plan = context.plan
    if plan.small and not plan.weak:
        code, starts = _without_flat_ends(grades, window, levels, starts)
    lasts = np.append(starts[1:] - 1, code.range.high)
    lengths = np.maximum(lasts - starts, 1)
    at_start, at_last = grades.encode(levels(starts)), grades.encode(levels(lasts))
    partition = len(names) == 2
    partition &= all(
        np.abs(ends.sum(axis=0) - grades.one).max() < 0.5 for ends in (at_start, at_last)
    )
    found: list[Wire] = []
    with context.builder.enumerating(code):
        segment = code.locate(f"{name} limits", starts[1:]).named(f"{name} segment")
        first = segment.lookup(f"{name} first", window.first(starts)).named(f"{name} first")
        for slot in reversed(range(len(names))):
            label, rises = names[slot], at_last[slot] - at_start[slot]
            if partition and found:
                found.append((grades.one - found[0]).named(label))
                continue
            rates = np.abs(rises) / lengths
            sloped = np.abs(rises) > 0.5
            # Rounding a slope costs its share of the rise: half a step, or a whole one if capped.
            slowest = rates[sloped].min(initial=np.inf) if sloped.any() else 1.0
            # A weak grade that is found as 1 less its neighbour needs every bit of that one.
            precision = max(0 if partition and plan.weak else grades.relative, 2.0**-grades.bits)
            shift = plan.aligned(ceil(-log2(slowest * precision * (1 if plan.weak else 2))))
            falls = rises < -0.5
            if (rises > 0.5).any() and falls.any():
                anchor = segment.lookup(f"{label} anchor", np.where(falls, lasts, starts))
                distance = abs(code - anchor)
            elif falls.any():
                distance = segment.lookup(f"{name} last", lasts) - code
            else:
                distance = code - segment.lookup(f"{name} start", starts)
            distance = distance.low_bits(plan.aligned(int(lengths.max()).bit_length()))
            lowest = np.minimum(at_start[slot], at_last[slot])
            base = np.where(lowest > 0, np.maximum(np.rint(lowest), int(plan.weak)), 0)
            if not plan.weak:
                base[base <= grades.relative * plan.floor * grades.one] = 0
            slopes, room = rates * sloped, grades.one - base + 1
            if partition and plan.weak:
                # That grade must vanish at its foot, and not before.
                live = levels(np.where(falls, starts, lasts))[0] > -np.inf
                slopes, room = (
                    np.where(sloped & ~live, np.inf, slopes),
                    np.maximum(room - live, 1e-9),
                )
            slopes = _slopes(slopes * 2.0**shift, room * 2.0**shift, lengths)
            product = distance * segment.lookup(f"{label} slope", slopes)
            rise = product.low_bits(plan.aligned(grades.bits + shift)) >> shift
            grade = segment.lookup(f"{label} base", base) + rise
            found.append(grade.minimum(grades.one).named(label))
    return Slots(window, first, tuple(reversed(found)))


def _slopes(exact: Floats, room: Floats, lengths: Integers) -> Floats:
    """The nearest slopes that stay under `room` at the end of their segments."""
    return np.asarray(np.minimum(np.rint(exact), np.ceil(room / lengths) - 1), dtype=np.float64)


def _curved(grades: Grades, window: Window, levels: Levels, names: Sequence[str]) -> Slots:
    context, code, name = grades.context, window.axis.real.wire, window.axis.variable.name

    def curves(codes: Integers) -> tuple[Floats, Floats]:
        wanted = levels(codes)
        # Aimed a little below, a grade of 0 stays 0 under any rounding.
        below = 2 * context.plan.weak * (wanted == -np.inf)
        return grades.encode(wanted) - below, grades.allowance(wanted)

    found = context.fit(curves, code.range, breaks=window.breaks)
    moves = window.rims[1:][np.diff(window.first(window.rims)) != 0]
    first = code.locate(f"{name} moves", moves)
    first = first.lookup(f"{name} first", window.first(np.append(code.range.low, moves)))
    with context.builder.enumerating(code):
        at = position(context, [found], 0, code, name)
        if context.unrolls(len(names), _MOST_UNROLLED_SLOTS) or len(names) == 1:
            values = [at.value(label, slot, grades.range) for slot, label in enumerate(names)]
            return Slots(window, first, tuple(values))
    cells = context.builder.array(f"{name} grades", [0] * len(names), Range(0, grades.one))

    def store(slot: Wire) -> None:
        cells[slot] = at.value(f"{name} grade", slot, grades.range)

    context.repeat(len(names), store, name="term")
    return Slots(window, first, tuple(cells[k].named(label) for k, label in enumerate(names)))
