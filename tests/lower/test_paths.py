"""Each way of lowering meets the tolerance, on rows that the compiler has not seen."""

from dataclasses import replace

import numpy as np
import pytest

import fuzzgen
from fuzzgen import model as m
from fuzzgen.lower import Method
from fuzzgen.lower.places import _comparators
from fuzzgen.model.settings import tuned
from fuzzgen.program import run
from tests.checks import assert_within_tolerance, probes_of
from tests.fuzz.systems import PARAMETRIC
from tests.models import ALL_SHAPES, example, grid, uncertain, with_and, with_output

slow = pytest.mark.slow
TUNABLE_NORMS = {
    "hamacher(0.5)": (0, 2),
    "yager(2)": (1.5, 5),
    "dombi(2)": (0.5, 4),
    "frank(2)": (1.5, 50),
    "frank(0.2)": (0.01, 0.8),
    "schweizer_sklar(-1)": (-3, -0.3),
    "schweizer_sklar(0.5)": (0.2, 0.8),
    "sugeno_weber(2)": (1, 10),
    "dubois_prade(0.5)": (0, 1),
    "mayor_torrens(0.3)": (0, 0.8),
    "monotone_sum(LMMM,0.3)": (0.1, 0.4),
    "generator(MMM,add,0.3)": (0, 0.6),
}


def first_quick(cases, quick=1):
    return [pytest.param(case, marks=[slow] * (k >= quick)) for k, case in enumerate(cases)]


def check(model, **options):
    compiled = fuzzgen.compile(model, **options)
    assert_within_tolerance(compiled, 10_000)
    run(compiled.program, probes_of(compiled, seed=5).mixed(500), checked=True)
    return compiled


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("fan9", Method.ADDRESSED),
        ("pd49_sugeno", Method.INTERPOLATION),
        ("anfis16", Method.INTERPOLATION),
        ("cluster8x6", Method.EXPONENTS),
        ("it2_pd25", Method.ADDRESSED),
    ],
)
def test_fast_paths_are_taken(name, method):
    assert check(example(name)).plan.method is method


@pytest.mark.parametrize("tune", ["avr", "arm", "fpga"])
@pytest.mark.parametrize("optimize", ["speed", "size"])
@pytest.mark.parametrize(
    "name", first_quick(["fan9", "pd49_mamdani", "anfis16", "cluster8x6", "it2_pd25"])
)
def test_targets(name, optimize, tune):
    check(example(name), tune=tune, optimize=optimize)


@pytest.mark.parametrize(
    "name", first_quick(["fan9", "pd49_sugeno", "boiler125", "anfis16", "cluster8x6", "it2_pd25"])
)
def test_a_wider_tolerance_is_cheaper(name):
    costs = [check(example(name), tolerance=share).cost.time for share in (0.02, 0.001, 0.00005)]
    assert costs[0] < 0.8 * costs[1] and costs[1] <= costs[2]


@pytest.mark.parametrize("shape", first_quick(ALL_SHAPES[::-1], 2), ids=lambda shape: shape.kind)
def test_every_shape_as_an_input_and_as_an_output(shape):
    model = example("fan9")

    def reshaped(variable):
        others = zip(variable.terms[1:], [m.Triangle(-1, 3, 9), m.Ramp(4, 9)], strict=True)
        terms = (m.Term(variable.terms[0].name, shape), *(m.Term(t.name, s) for t, s in others))
        return replace(variable, low=0, high=10, terms=terms)

    check(
        replace(
            model,
            inputs=tuple(map(reshaped, model.inputs)),
            outputs=tuple(map(reshaped, model.outputs)),
        )
    )


@pytest.mark.parametrize(
    "way", ["bisector", "som", "mom", "lom", "weighted_area", "center_of_sets"]
)
@pytest.mark.parametrize("aggregation", first_quick(["max", "sum", "probor", "bounded_sum"]))
def test_defuzzifiers(way, aggregation):
    changes = {"defuzzifier": m.Defuzzifier(way), "aggregation": m.parse_aggregation(aggregation)}
    check(with_output(example("fan9"), **changes), tolerance=0.005)


@pytest.mark.parametrize("norm", first_quick(PARAMETRIC[2:] + PARAMETRIC[:2]))
def test_norms(norm):
    check(with_and(example("pd49_sugeno"), norm))


@pytest.mark.parametrize("reducer", m.Reducer)
@pytest.mark.parametrize("stack", first_quick([None, m.Stack(2, 3), m.Stack(3, 2)]), ids=str)
def test_reducers(reducer, stack):
    model = uncertain(example("pd49_sugeno"), stack=stack, reducer=reducer)
    check(model.with_ends() if reducer.has_ends else model)


@pytest.mark.parametrize("reducer", first_quick(m.Reducer))
@pytest.mark.parametrize("way", first_quick(["center_of_sets", "centroid"]))
def test_type_2_mamdani(way, reducer):
    check(uncertain(example("fan9"), defuzzifier=m.Defuzzifier(way), reducer=reducer))


def test_type_3():
    check(uncertain(example("pd49_sugeno"), stack=m.Stack(3, 2)), tolerance=0.005)


@slow
def test_type_2_with_weak_rules_and_linear_conclusions():
    check(uncertain(example("cluster8x6")))


@pytest.mark.parametrize("count", range(1, 13))
def test_the_sorting_network_sorts(count):
    rows = (np.arange(1 << count)[:, None] >> np.arange(count) & 1).T
    for a, b in _comparators(count):
        rows[a], rows[b] = np.minimum(rows[a], rows[b]), np.maximum(rows[a], rows[b])
    assert (np.diff(rows, axis=0) >= 0).all()


@pytest.mark.parametrize("norm", first_quick(TUNABLE_NORMS))
def test_a_tunable_norm(norm):
    check(with_and(example("pd49_sugeno"), norm), tunable={"and": TUNABLE_NORMS[norm]})


def test_tunable_weights_and_constants():
    model = example("pd49_sugeno")
    compiled = check(model, tunable={"rule25": (0, 1), "u.PS": (-0.5, 1.5)})
    settings, rows = (
        {"rule25": 0.3, "u.PS": 1.4},
        np.random.default_rng(0).uniform(-0.4, 0.4, (200, 2)),
    )
    assert compiled(rows, settings) == pytest.approx(tuned(model, settings)(rows), abs=0.003)
    assert compiled(rows) == pytest.approx(model(rows), abs=0.003)
    assert np.abs(compiled(rows, settings) - compiled(rows)).max() > 0.5


def test_tunable_constants_keep_the_interpolation():
    assert (
        check(example("pd49_sugeno"), tunable={"u.NB": (-1, 0)}).plan.method is Method.INTERPOLATION
    )


@pytest.mark.parametrize(
    ("norm", "tunable", "cause"),
    [
        ("product", {"and": (0, 1)}, "no setting 'and'"),
        ("product", {"rule1": (0.5, 2)}, "between 0 and 1"),
        ("product", {"rule1": (0.2, 0.5)}, "hold the model's own 1"),
        ("frank(2)", {"and": (0.5, 3)}, "one side"),
    ],
)
def test_a_range_that_cannot_hold_is_refused(norm, tunable, cause):
    with pytest.raises(ValueError, match=cause):
        fuzzgen.compile(with_and(example("pd49_sugeno"), norm), tunable=tunable)


@slow
def test_ten_thousand_rules():
    assert check(grid([10] * 4)).plan.method is Method.ADDRESSED
