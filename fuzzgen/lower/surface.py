"""A system of one or two inputs as a table of its whole surface."""

from collections.abc import Sequence
from math import ceil, log2

import numpy as np

from fuzzgen.lower.axes import Axis
from fuzzgen.lower.context import Context
from fuzzgen.lower.mean import Crisp
from fuzzgen.lower.piecewise import position
from fuzzgen.lower.plan import Unfit
from fuzzgen.lower.reals import Real, Scale
from fuzzgen.model import Inference, Output, System
from fuzzgen.model.inference import batches
from fuzzgen.model.logarithms import Floats
from fuzzgen.program import Integers, Port, Range, Wire

_CHECKED_CODES = 2049
_MOST_CELL_BITS = 12


def _results(system: System, outputs: Sequence[Output], rows: Floats) -> tuple[Floats, Floats]:
    """Values and fired flags: [output, row]."""

    def columns(inference: Inference) -> list[list[np.ndarray]]:
        return [list(inference.result(output)) for output in outputs]

    found = np.concatenate([columns(inference) for inference in batches(system, rows)], axis=2)
    return found[:, 0], found[:, 1]


def tabulate(
    context: Context, system: System, axes: Sequence[Axis], ports: dict[str, Port]
) -> dict[str, Crisp]:
    """Every output that has a port in `ports`."""
    outputs = [system.output(name) for name in ports]
    bits = context.plan.value_bits
    scales = [Scale.spanning(port.low, port.high, bits, port) for port in ports.values()]
    context.builder.note("The whole surface, from a table")
    if len(axes) == 1:
        wires = _curve(context, system, axes[0], outputs, scales)
    elif len(axes) == 2:
        wires = _grid(context, system, axes, outputs, scales)
    else:
        raise Unfit("a table holds one or two inputs")
    pairs = zip(outputs, scales, wires, strict=True)
    return {output.name: Crisp(Real(wire, scale), fired) for output, scale, (wire, fired) in pairs}


def _curve(
    context: Context, system: System, axis: Axis, outputs: Sequence[Output], scales: Sequence[Scale]
) -> list[tuple[Wire, Wire]]:
    plan, code = context.plan, axis.real.wire
    limits = Range.unsigned(plan.value_bits)
    allowed = [[2 * plan.allowance * o.span / s.step] for o, s in zip(outputs, scales, strict=True)]

    def curves(codes: Integers) -> tuple[Floats, Floats]:
        values, fired = _results(system, outputs, axis.places(codes)[:, None])
        units = [np.clip(s.units(row), *limits) for s, row in zip(scales, values, strict=True)]
        # A flag is fitted as a step of 16, which no rounding can blur.
        return np.vstack([units, 16 * fired]), np.vstack([allowed, np.ones((len(outputs), 1))])

    breaks = axis.breaks([term.shape() for term in axis.variable.terms])
    checks = np.linspace(*code.range, _CHECKED_CODES)
    found = context.fit(curves, code.range, breaks=breaks, checks=checks)
    with context.builder.enumerating(code):
        at = position(context, [found], 0, code, axis.variable.name)
        return [
            (
                at.value(output.name, k, limits),
                at.value("fired", len(outputs) + k, Range(0, 16)) > 7,
            )
            for k, output in enumerate(outputs)
        ]


def _grid(
    context: Context,
    system: System,
    axes: Sequence[Axis],
    outputs: Sequence[Output],
    scales: Sequence[Scale],
) -> list[tuple[Wire, Wire]]:
    """Bilinear interpolation, with `nodes` cells along each input."""
    plan = context.plan
    limits = Range.unsigned(plan.value_bits)
    cell_bits = [min(ceil(log2(plan.nodes)), axis.domain.bits) for axis in axes]
    if sum(cell_bits) > _MOST_CELL_BITS:
        raise Unfit("the table would fill a small chip")
    places = [
        axis.places(np.arange((1 << bits) + 1, dtype=np.int64) << (axis.domain.bits - bits))
        for axis, bits in zip(axes, cell_bits, strict=True)
    ]
    rows = np.stack(np.meshgrid(*places, indexing="ij"), axis=-1).reshape(-1, 2)
    values, fired = _results(system, outputs, rows)
    if not fired.all():
        raise Unfit("the surface has a gap")
    bits, stride = plan.grade_bits, len(places[1])
    cells, shares = [], []
    for axis, used in zip(axes, cell_bits, strict=True):
        rest = axis.domain.bits - used
        cells.append(axis.real.wire >> rest)
        shares.append(axis.real.wire.scaled(bits - rest).low_bits(bits))
    corner = (cells[0] * stride + cells[1]).named("cell")
    found = []
    for output, scale, row in zip(outputs, scales, values, strict=True):
        table = np.clip(np.rint(scale.units(row) + 0.5), *limits)
        a, b, c, d = ((corner + k).lookup(output.name, table) for k in (0, 1, stride, stride + 1))
        near, far = shares[1].blend(a, b, bits), shares[1].blend(c, d, bits)
        found.append((shares[0].blend(near, far, bits), context.wire(1)))
    return found
