"""Small systems for tests."""

from dataclasses import replace
from itertools import product

import numpy as np

import fuzzgen
from fuzzgen import model as m
from tests.outside import MODELS

ALL_SHAPES = [
    m.make_shape(kind, parameters)
    for kind, parameters in {
        "triangle": [4, 4, 12],
        "trapezoid": [-2, 1, 5, 7],
        "rectangle": [2, 6],
        "ramp": [8, 3],
        "points": [1, 0, 3, 0.8, 5, 0.2, 8, 1, 9, 0],
        "gaussian": [6, 1.5],
        "gaussian2": [4, 1, 6, 2],
        "bell": [6, 2, 3],
        "sigmoid": [5, 2],
        "sigmoid_difference": [3, 4, 7, 3],
        "sigmoid_product": [3, 4, 7, -3],
        "s": [2, 8],
        "z": [2, 8],
        "pi": [1, 4, 5, 9],
        "concave": [3, 6],
        "cosine": [6, 6],
        "spike": [6, 8],
        "arc": [2, 7],
        "semi_ellipse": [2, 9],
    }.items()
]


def example(name):
    return fuzzgen.load(MODELS / f"{name}.fis")


def rows_for(model, count=20):
    lows, highs = np.array([(v.low, v.high) for v in model.arguments]).T
    return np.random.default_rng(0).uniform(lows, highs, (count, len(lows)))


def _terms(meanings):
    return tuple(t if isinstance(t, m.Term) else m.Term(f"t{k}", t) for k, t in enumerate(meanings))


def system(conditions, conclusions, **options):
    """x from 0 to 1 and y from 0 to 10, with a rule from each term of x to the same term of y."""
    ins, outs = _terms(conditions), _terms(conclusions)
    if outs[0].formulas:
        options.setdefault("defuzzifier", m.Defuzzifier.WEIGHTED_AVERAGE)
    pairs = zip(ins, outs, strict=True)
    rules = tuple(m.Rule(m.Is("x", a.name), (m.Conclusion("y", b.name),)) for a, b in pairs)
    return m.System(
        "small",
        (m.Input("x", 0, 1, ins),),
        (m.Output("y", 0, 10, outs, **options),),
        (m.RuleBlock(rules),),
    )


def one_rule_each(conclusions, **options):
    """Two rules, of strengths 1 - x and x."""
    return system([m.Ramp(1, 0), m.Ramp(0, 1)], conclusions, **options)


def uncertain(model, footprint=None, stack=None, **options):
    """With a footprint on every set, and options for every output."""
    footprint = footprint or m.Footprint(0.8, (0.2, 0.2))

    def blurred(variable):
        terms = (t if t.formulas else replace(t, footprint=footprint) for t in variable.terms)
        return replace(variable, terms=tuple(terms))

    outputs = tuple(replace(blurred(output), **options) for output in model.outputs)
    return replace(model, inputs=tuple(map(blurred, model.inputs)), outputs=outputs, stack=stack)


def with_output(model, **changes):
    return replace(model, outputs=(replace(model.outputs[0], **changes),))


def with_and(model, name):
    return replace(model, blocks=(replace(model.blocks[0], conjunction=m.parse_conjunction(name)),))


def grid(counts, seed=0):
    """A Mamdani system with uneven partitions, and a random conclusion for each cell."""
    random = np.random.default_rng(seed)

    def partition(count):
        knots = np.arange(-1.0, count + 1)
        knots[2:-2] += random.uniform(-0.3, 0.3, count - 2)
        return 0, count - 1, _terms(m.Triangle(*knots[k : k + 3].tolist()) for k in range(count))

    inputs = tuple(m.Input(f"x{k}", *partition(count)) for k, count in enumerate(counts))
    cells = product(*([m.Is(v.name, t.name) for t in v.terms] for v in inputs))
    rules = tuple(
        m.Rule(m.And(cell), (m.Conclusion("y", f"t{random.integers(7)}"),)) for cell in cells
    )
    return m.System("grid", inputs, (m.Output("y", *partition(7)),), (m.RuleBlock(rules),))
