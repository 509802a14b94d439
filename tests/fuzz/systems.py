"""Hypothesis strategies for whole systems and their build options."""

from dataclasses import fields, replace
from itertools import product
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, assume, given, seed
from hypothesis import settings as configured
from hypothesis import strategies as st
from hypothesis.internal.conjecture.providers import HypothesisProvider

from fuzzgen import model as m
from fuzzgen.model.catalog import SHAPES
from fuzzgen.model.curves import FormulaShape
from fuzzgen.model.settings import settings

RANGES = [(0, 1), (-1, 2), (0, 255), (-40, 165), (3, 1e-6), (1e6, 10), (-1e6, 2e6), (0, 1e-6)]
PARAMETRIC = """lukasiewicz drastic einstein nilpotent hamacher(0) hamacher(0.5) hamacher(6)
yager(0.8) yager(3) dombi(0.5) dombi(2) frank(0.05) frank(20)
schweizer_sklar(-2) schweizer_sklar(0.6)
sugeno_weber(-0.5) sugeno_weber(4) dubois_prade(0.6) mayor_torrens(0.4) monotone_sum(LMMM,0.3)
monotone_sum(DLMLLMMMM,0.2) generator(MMM,add,0.3) generator(MLL,max,0.4)""".split()
HEDGES = [
    (m.Not(),),
    (m.Not(),),
    (m.Power(2),),
    (m.Power(0.5),),
    (m.Contrast(2),),
    (m.Power(2), m.Not()),
]
UNUSUAL = [kind for kind in (*SHAPES, "function") if kind not in ("triangle", "trapezoid")]


def chance(draw, one_in):
    return draw(st.sampled_from(range(one_in))) == one_in - 1


def one_of(draw, choices):
    return draw(st.sampled_from(list(choices)))


def share(draw, low=0.0, high=1.0):
    """Round values, at which knots coincide, are as likely as odd ones."""
    steps = one_of(draw, [997, 10])
    return low + (high - low) * one_of(draw, range(steps + 1)) / steps


def shape(draw, kind, low, span):
    places = sorted(low + span * share(draw, -0.2, 1.2) for _ in range(4))
    width, centre = span * share(draw, 0.08, 0.5), low + span * share(draw)
    slope = one_of(draw, [-2, 2]) / width
    if kind == "points":
        return m.Points(tuple((place, share(draw)) for place in places))
    if kind == "function":
        scaled = m.Linear((("x", 1 / width),), -centre / width)
        bent = m.Call(one_of(draw, ["cos", "tanh", "atan", "abs"]), (scaled,))
        return FormulaShape(m.Call("+", (m.Number(0.1), m.Call("*", (m.Number(0.7), bent)))))
    parameters = {
        "gaussian": [centre, width],
        "gaussian2": [places[1], width, places[2], width / 2],
        "bell": [centre, width, share(draw, 1, 4)],
        "sigmoid": [centre, slope],
        "sigmoid_difference": [places[0], abs(slope), places[3] + width, abs(slope)],
        "sigmoid_product": [places[0], abs(slope), places[3], -abs(slope)],
        "ramp": [centre, centre + 2 / slope],
        "arc": [centre, centre + 2 / slope],
        "concave": [centre, centre + 2 / slope],
        "cosine": [centre, 3 * width],
        "spike": [centre, 6 * width],
        "singleton": [centre],
    }.get(kind)
    count = len(fields(SHAPES[kind]))
    return m.make_shape(kind, parameters or [*places[: count - 1], places[-1]])


def terms(draw, low, span, *, uncertain, spikes=False):
    count, style = (
        one_of(draw, [2, 3, 1, 4]),
        one_of(draw, ["partition", "straight", "any", "gaussian"]),
    )
    inner = sorted(share(draw, 0.1, 0.9) for _ in range(count - 2))
    knots = [low + span * at for at in (-0.5, 0, *inner, 1, 1.5)]
    kinds = {
        "straight": ["triangle", "trapezoid"] + ["singleton"] * spikes,
        "gaussian": ["gaussian"],
        "any": [kind for kind in UNUSUAL if kind != "singleton" or spikes],
    }
    found = []
    for k in range(count):
        if style == "partition":
            meaning = m.Triangle(*knots[k : k + 3])
        else:
            meaning = shape(draw, one_of(draw, kinds[style]), low, span)
        footprint = None
        if uncertain:
            lag = share(draw, 0, 0.4) * (meaning.kind in ("triangle", "trapezoid", "gaussian"))
            lags = lag, lag * one_of(draw, [1, 1, 0.5])
            footprint = m.Footprint(share(draw, 0.5, 1), lags, apex=share(draw))
        height = share(draw, 0.3, 1) if chance(draw, 10) else 1.0
        found.append(m.Term(f"t{k}", meaning, height, footprint))
    return tuple(found)


def formula(draw, inputs, low, span):
    constant, kind = (
        low + span * share(draw),
        one_of(draw, ["constant"] * 3 + ["linear", "linear", "curved"]),
    )
    if kind == "constant":
        return m.Number(constant)
    slopes = [(v, share(draw, -0.5, 0.5) * span / v.span) for v in inputs]
    line = m.Linear(
        tuple((v.name, s) for v, s in slopes), constant - sum(v.low * s for v, s in slopes)
    )
    if kind == "linear":
        return line
    units = [m.Linear(((v.name, 1 / v.span),), -v.low / v.span) for v in inputs]
    bent = m.Call(one_of(draw, ["sin", "exp", "tanh", "abs"]), (units[0],))
    mixed = m.Call(one_of(draw, ["*", "max", "+"]), (bent, units[-1]))
    return m.Call("+", (m.Number(constant), m.Call("*", (m.Number(span / 4), mixed))))


def conjunction(draw):
    usual = ["min", "product"]
    return m.parse_conjunction(one_of(draw, PARAMETRIC if chance(draw, 3) else usual))


def argument(draw, name, order):
    if chance(draw, 16):
        labels = ("a", "b", "c")
        found = tuple(m.Term(label, m.Singleton(k)) for k, label in enumerate(labels))
        return m.Input(name, 0, 2, found, categories=labels)
    low, span = one_of(draw, RANGES)
    return m.Input(name, low, low + span, terms(draw, low, span, uncertain=order > 1))


def output(draw, name, inputs, order, ranges=RANGES):
    low, span = one_of(draw, ranges)
    ways = ["weighted_average", "centroid", "weighted_average", "center_of_sets"]
    way = m.Defuzzifier(one_of(draw, ways if order > 1 else [*ways, *m.Defuzzifier]))
    options = {"defuzzifier": way, "reducer": one_of(draw, m.Reducer), "saturate": chance(draw, 5)}
    options["default"] = low + span * share(draw) if chance(draw, 4) else None
    if way.weighs_values and way is not m.Defuzzifier.CENTER_OF_SETS:
        if order == 1 and chance(draw, 6):
            kinds = (one_of(draw, ["ramp", "s", "z"]) for _ in range(2))
            ends = (low + span * share(draw, 0, 0.4), low + span * share(draw, 0.6, 1))
            found = [m.Term(f"t{k}", m.make_shape(kind, ends)) for k, kind in enumerate(kinds)]
        else:
            found = []
            for k in range(one_of(draw, [2, 3, 1])):
                wide = order > 1 and chance(draw, 3)
                footprint = m.Footprint(lower=formula(draw, inputs, low, span)) if wide else None
                found.append(m.Term(f"t{k}", formula(draw, inputs, low, span), footprint=footprint))
        options["merge"] = m.MAX if chance(draw, 8) else None
    else:
        found = terms(draw, low, span, uncertain=order > 1, spikes=order == 1)
        options["implication"] = one_of(draw, [m.MIN, m.MIN, m.PRODUCT])
        # The maxima of sets that add up are slow to find, so they are drawn seldom.
        usual = [m.MAX] * (40 if way.seeks_maxima else 6)
        options["aggregation"] = one_of(draw, [*usual, m.SUM, m.PROBOR, m.BOUNDED_SUM, None])
        options["aggregation"] = options["aggregation"] or m.Disjunction(conjunction(draw))
        options["samples"] = one_of(draw, [None] * 5 + [21])
    return m.Output(name, low, low + span, tuple(found), **options)


def proposition(draw, variables):
    variable = one_of(draw, variables)
    hedges = one_of(draw, HEDGES) if chance(draw, 4) else ()
    return m.Is(variable.name, one_of(draw, variable.terms).name, hedges)


def block(draw, inputs, outputs, order):
    conditions = []
    if not chance(draw, 3):
        cells = product(*([m.Is(v.name, t.name) for t in v.terms] for v in inputs))
        sparse = chance(draw, 3)
        conditions = [m.And(cell) for cell in cells if not (sparse and chance(draw, 3))][:16]
    for _ in range(one_of(draw, [0, 0, 1, 3]) if conditions else one_of(draw, [2, 4, 1])):
        variables = [*inputs, *outputs[: order == 1 and chance(draw, 5)]]
        parts = tuple(proposition(draw, variables) for _ in range(one_of(draw, [2, 1, 3])))
        condition = one_of(draw, [m.And, m.Or])(parts)
        conditions.append(m.Negation(condition) if order == 1 and chance(draw, 8) else condition)

    def conclusion(output):
        negated = not output.defuzzifier.weighs_values and chance(draw, 16)
        hedges = (m.Power(one_of(draw, [2, 0.5])),) * chance(draw, 24)
        return m.Conclusion(output.name, one_of(draw, output.terms).name, negated, hedges)

    weighted = chance(draw, 4)
    rules = [
        m.Rule(c, tuple(map(conclusion, outputs)), share(draw) if weighted else 1.0)
        for c in conditions
    ]
    return m.RuleBlock(tuple(rules), conjunction(draw), m.Disjunction(conjunction(draw)))


@st.composite
def systems(draw):
    order = one_of(draw, [1] * 9 + [2, 2, 3])
    inputs = [argument(draw, f"x{k}", order) for k in range(one_of(draw, [2, 1, 2, 3, 2, 4]))]
    outputs = [output(draw, f"y{k}", inputs, order) for k in range(1 + chance(draw, 8))]
    decisions = ()
    if chance(draw, 16):
        labels = ("a", "b", "c")[: one_of(draw, [2, 3])]
        scores = (output(draw, label, inputs, order, RANGES[:1]) for label in labels)
        outputs = [replace(score, hidden=True) for score in scores]
        decisions = (m.Decision("class", labels, labels),)
    blocks = [block(draw, inputs, outputs, order)]
    if chance(draw, 12):
        first = outputs[0]
        fed = terms(draw, first.low, first.span, uncertain=False)
        inputs.append(m.Input("fed", first.low, first.high, fed, source=first.name))
        outputs.append(output(draw, "z", inputs[:1], order))
        blocks.append(block(draw, [inputs[0], inputs[-1]], outputs[-1:], order))
    sliced = order == 3 or (order == 2 and chance(draw, 4))
    stack = m.Stack(order, one_of(draw, [2, 2, 1, 3])) if sliced else None
    try:
        system = m.System("drawn", tuple(inputs), tuple(outputs), tuple(blocks), decisions, stack)
    except m.ModelError as error:
        # An uncertain set of no width has no centroid.
        assume("has no width" not in str(error))
        raise
    has_ends = order > 1 and all(output.reducer.has_ends for output in outputs)
    return system.with_ends() if has_ends and chance(draw, 4) else system


@st.composite
def builds(draw):
    """A system, and keywords for `fuzzgen.compile`."""
    system = draw(systems())
    options = {
        "tolerance": one_of(draw, [0.01, 0.02, 0.02, 0.005, 0.001]),
        "input_bits": one_of(draw, [5, 4, 6, 3, 5, 4, 16, 8, 12, 1, 24]),
        "output_bits": one_of(draw, [None, 8, 12, 3, 24]),
        "tune": one_of(draw, ["avr", "arm", "fpga", "avr"]),
        "optimize": one_of(draw, ["speed", "size", "speed"]),
        "interval": one_of(draw, [100_000, None, 100_000, 40]),
        "bus": one_of(draw, ["stream"] * 9 + ["axi-stream", "axi-lite", "wishbone"]),
    }
    if chance(draw, 16) and not system.decisions:
        first = system.outputs[0]
        options["ranges"] = {first.name: (first.low + first.span / 4, first.high + first.span)}
    if chance(draw, 10) and (known := settings(system)):
        name, value = one_of(draw, known.items())
        if name.startswith("rule"):
            options["tunable"] = {name: (value / 2, 1.0)}
        elif "." in name:
            reach = system.output(name.partition(".")[0]).span / 4
            options["tunable"] = {name: (value - reach, value + reach)}
        elif value:
            options["tunable"] = {name: tuple(sorted((value, value * 0.7)))}
    return system, options


def numbered_build(number):
    """The same for the same number.

    Each has a run of its own. In one long run, Hypothesis makes many near copies of each example.
    """
    found = []

    @seed(number)
    @configured(
        max_examples=2,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(builds())
    def draw(build):
        found.append(build)

    # Hypothesis would mix in constants from whichever of our modules earlier tests have imported.
    with patch.object(HypothesisProvider, "_maybe_draw_constant", return_value=None):
        draw()
    # The first is always the plainest.
    return found[-1]
