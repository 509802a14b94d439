"""The bit-exact reference in physical units."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from fuzzgen.model import Evaluation, System
from fuzzgen.model.inference import as_rows
from fuzzgen.program import Program, run


def with_settings(program: Program, settings: Mapping[str, float]) -> Program:
    """The program with other defaults for some of its parameters."""
    parameters = {parameter.port.name: parameter for parameter in program.parameters}
    for name, value in settings.items():
        if name not in parameters:
            raise ValueError(f"{name!r} is not tunable in this build; build it with --tunable")
        port = parameters[name].port
        if not port.low <= value <= port.high:
            raise ValueError(
                f"{name!r} is tunable from {port.low:.15g} to {port.high:.15g}, not to {value:.15g}"
            )
        parameters[name] = replace(parameters[name], default=int(port.encode(value)))
    return replace(program, parameters=tuple(parameters.values()))


def evaluate_program(system: System, program: Program, x: ArrayLike) -> Evaluation:
    """Round each input to its nearest code, run the program, and decode its outputs.

    A program has one flag for all its outputs, so `fired` has a single column.
    """
    columns = zip(program.inputs, as_rows(system, x).T, strict=True)
    results = run(program, np.column_stack([binding.port.encode(c) for binding, c in columns]))
    values = np.column_stack([b.port.decode(results[:, k]) for k, b in enumerate(program.outputs)])
    rows = slice(None) if np.ndim(x) == 2 else 0
    return Evaluation(values[rows], results[rows, -1:] == 1)
