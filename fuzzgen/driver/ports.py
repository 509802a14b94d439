"""The ports of a build: their names, widths and ranges."""

from collections.abc import Iterable, Mapping, Sequence
from math import ceil, isfinite, log2

import numpy as np

from fuzzgen.driver.options import WIDEST_PORT, Bits, Options, ToleranceError
from fuzzgen.emit.names import Namer, program_name
from fuzzgen.lower import Interface
from fuzzgen.lower.bounds import Interval, value_ranges
from fuzzgen.model import Output, System
from fuzzgen.model.inference import batches
from fuzzgen.model.settings import AND, settings, tuned, weight_name
from fuzzgen.program import Port

_DEFAULT_BITS = 16


def _widths(bits: Bits, names: Sequence[str], what: str) -> dict[str, int | None]:
    given = dict(bits) if isinstance(bits, Mapping) else {} if bits is None else {"*": bits}
    for name, width in given.items():
        if name != "*" and name not in names:
            raise ValueError(f"there is no {what} {name!r}; the {what}s are {', '.join(names)}")
        if not (isinstance(width, int | np.integer) and 1 <= width <= WIDEST_PORT):
            raise ValueError(f"a port has 1 to {WIDEST_PORT} bits, not {width}")
    return {name: given.get(name, given.get("*")) for name in names}


def _labelled(name: str, field: str, labels: tuple[str, ...]) -> Port:
    """Its code is the label's number."""
    bits = (len(labels) - 1).bit_length()
    return Port(name, field, bits, 0.0, float((1 << bits) - 1), labels)


def _code_range(
    system: System, output: Output, proven: Interval, inputs: Sequence[Port]
) -> Interval:
    low, high = proven
    if len(inputs) == 1 and inputs[0].bits <= 16 and (low, high) != (output.low, output.high):
        # Trying every code is a proof too, and a much tighter one.
        values = np.concatenate(
            [
                batch.crisp(output.name)
                for batch in batches(
                    system, inputs[0].decode(np.arange(inputs[0].top + 1))[:, None]
                )
            ]
        )
        low, high = min(output.low, values.min()), max(output.high, values.max())
    return float(low), float(high)


def _setting_ports(system: System, options: Options, namer: Namer) -> tuple[Port, ...]:
    ports = []
    for name, (low, high) in options.tunable.items():
        for end in (low, high):
            tuned(system, {name: end})
        if not low <= (value := settings(system)[name]) <= high or low == high:
            raise ValueError(
                f"the range of {name!r} must rise and hold the model's own {value:.15g}, "
                f"not {low:.15g}:{high:.15g}"
            )
        field = namer("and parameter" if name == AND else name, "setting")
        ports.append(Port(name, field, _DEFAULT_BITS, float(low), float(high)))
    return tuple(ports)


def _hull(ranges: Iterable[tuple[float, float]]) -> tuple[float, float]:
    lows, highs = zip(*ranges, strict=True)
    return min(lows), max(highs)


def interface(system: System, options: Options) -> Interface:
    """Ports for the system. Its results are the system's, followed by the scores of its classes."""
    namer, ports = Namer(), {}
    input_bits = _widths(options.input_bits, [v.name for v in system.arguments], "input")
    for variable in system.arguments:
        name, field = variable.name, namer(variable.name, "input")
        bits = int(input_bits[name] or _DEFAULT_BITS)
        ports[name] = Port(name, field, bits, float(variable.low), float(variable.high))
        if variable.categories:
            ports[name] = _labelled(name, field, variable.categories)
        elif ports[name].step < 4 * np.spacing(max(abs(variable.low), abs(variable.high))):
            raise ValueError(f"the range of {name!r} is too narrow for {bits} bits in float64")
    tunable = _setting_ports(system, options, namer)
    inputs = [*ports.values(), *tunable]
    # An output is monotone in each constant, and a weight above 0 brings its rule in.
    weights = {weight_name(index) for index in range(len(system.rules))}
    systems = {
        tuned(system, {p.name: p.high if upper or p.name in weights else p.low for p in tunable})
        for upper in (False, True)
    }
    extremes = [(one, value_ranges(one)) for one in systems]

    shown = [output.name for output in system.outputs if not output.hidden]
    output_bits = _widths(options.output_bits, shown, "output")
    for name, (low, high) in options.ranges.items():
        if name not in shown:
            raise ValueError(f"a range is for an output, one of {', '.join(shown)}; not {name!r}")
        if not (isfinite(high - low) and low < high):
            raise ValueError(
                f"the range of {name!r} must be finite and rise, not {low:.15g}:{high:.15g}"
            )
    for decision in system.decisions:
        ports[decision.name] = _labelled(
            decision.name, namer(decision.name, "class"), decision.labels
        )
    for output in sorted(system.outputs, key=lambda output: output.hidden):
        name = output.name
        low, high = options.ranges.get(name) or _hull(
            _code_range(one, one.output(name), proven[name], inputs) for one, proven in extremes
        )
        for decision in system.decisions:
            if name in decision.scores:
                # Scores are compared by their codes, so they share one range.
                low, high = _hull(proven[s] for _, proven in extremes for s in decision.scores)
        needed = ceil(log2((high - low) / output.span / options.tolerance) + 1 + 2 * output.hidden)
        if needed > WIDEST_PORT + 1 and name in shown and not output_bits[name]:
            raise ToleranceError(
                f"{name!r} may run from {output.text(low)} to {output.text(high)}, for which the "
                f"tolerance needs more than {WIDEST_PORT} bits; narrow it with --range, "
                "or raise --tolerance"
            )
        bits = output_bits.get(name) or min(max(needed, _DEFAULT_BITS), WIDEST_PORT)
        ports[name] = Port(name, namer(name, "output"), int(bits), float(low), float(high))
    results = [result.name for result in system.results]
    scores = [score for decision in system.decisions for score in decision.scores]
    return Interface(
        program_name(system.name), ports, tuple(dict.fromkeys(results + scores)), tunable
    )
