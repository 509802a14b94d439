"""The meaning of type-1 systems, against sums over a fine grid."""

from dataclasses import replace

import numpy as np
import pytest

from fuzzgen import model as m
from fuzzgen.model.ties import tied_range
from tests.models import ALL_SHAPES, one_rule_each, system

PLACES = np.linspace(0, 10, 400_001)
ROWS = np.array([[0.13], [0.5], [0.77]])


def by_grid(model, row):
    output = model.outputs[0]
    total = np.zeros_like(PLACES)
    for strength, term in zip((1 - row, row), output.terms, strict=True):
        implied = output.implication(strength, term.shape()(PLACES))
        total = output.aggregation(total, implied)
    top = PLACES[total >= total.max() * (1 - 1e-10)]
    return {
        "centroid": total @ PLACES / total.sum(),
        "bisector": PLACES[np.searchsorted(total.cumsum(), total.sum() / 2)],
        "som": top[0],
        "mom": top.mean(),
        "lom": top[-1],
    }[output.defuzzifier]


@pytest.mark.parametrize("shape", ALL_SHAPES, ids=lambda shape: shape.kind)
def test_centroid_of_every_shape(shape):
    model = one_rule_each([shape, m.Triangle(1, 3, 9)])
    assert model(ROWS)[:, 0] == pytest.approx([by_grid(model, x) for (x,) in ROWS], abs=1e-4)


@pytest.mark.parametrize("way", ["centroid", "bisector", "som", "mom", "lom"])
@pytest.mark.parametrize("implication", [m.MIN, m.PRODUCT], ids=str)
@pytest.mark.parametrize("aggregation", [m.MAX, m.SUM, m.PROBOR, m.BOUNDED_SUM], ids=str)
def test_defuzzifiers(way, implication, aggregation):
    options = {
        "defuzzifier": m.Defuzzifier(way),
        "implication": implication,
        "aggregation": aggregation,
    }
    model = one_rule_each([m.Trapezoid(0, 1, 2, 6), m.Trapezoid(3, 7, 7.5, 12)], **options)
    rows = ROWS[[0, 2]]
    assert model(rows)[:, 0] == pytest.approx([by_grid(model, x) for (x,) in rows], abs=2e-4)


def test_inputs_are_clamped():
    model = one_rule_each([m.Number(2), m.Number(8)])
    assert model([[-5], [0.25], [np.inf]])[:, 0] == pytest.approx([2, 3.5, 8])


@pytest.mark.parametrize(("default", "wanted"), [(None, 5), (7, 7), (np.nan, 5), (11, 5)])
def test_a_gap_gives_the_default(default, wanted):
    model = system([m.Triangle(0, 0, 0.4)], [m.Number(1)], default=default)
    found = m.evaluate(model, [[0.1], [0.9]])
    assert found.values[:, 0].tolist() == [1, wanted] and found.fired[:, 0].tolist() == [
        True,
        False,
    ]


def test_no_activation_is_too_small():
    model = system([m.Gaussian(0, 0.005), m.Gaussian(1, 0.005)], [m.Number(0), m.Number(10)])
    assert model([0.5 + 0.005**2 * np.log(3)]) == pytest.approx([7.5])


def test_tsukamoto():
    model = one_rule_each(
        [m.Ramp(10, 0), m.make_shape("s", [0, 10])], defuzzifier=m.Defuzzifier.WEIGHTED_AVERAGE
    )
    assert model([0.125]) == pytest.approx([0.875 * 1.25 + 0.125 * 2.5])


def test_center_of_sets():
    model = one_rule_each(
        [m.Triangle(0, 0, 3), m.Triangle(4, 8, 9)], defuzzifier=m.Defuzzifier.CENTER_OF_SETS
    )
    assert model([0.25]) == pytest.approx([0.75 * 1 + 0.25 * 7])


def test_a_removable_singularity_takes_its_limit():
    sinc = m.Call("/", (m.Call("sin", (m.Name("x"),)), m.Name("x")))
    assert one_rule_each([sinc, sinc])([0.0]) == pytest.approx([1])


def test_a_tree_passes_the_crisp_value():
    first = replace(one_rule_each([m.Number(0.2), m.Number(0.6)]), name="a")
    second = replace(one_rule_each([m.Number(0), m.Number(10)]), name="b")
    assert m.connect("tree", [first, second], {"b.x": "a.y"})([0.5]) == pytest.approx([4])


@pytest.mark.parametrize("rows", [[[np.nan]], [[1, 2]], [[[1]]]])
def test_bad_rows_are_refused(rows):
    with pytest.raises(m.ModelError):
        one_rule_each([m.Number(0), m.Number(1)])(rows)


def test_hills_tie_though_the_cut_of_one_holds_that_of_the_other():
    sets = [m.Trapezoid(0, 0, 9, 10), m.Triangle(2, 4, 6)]
    model = one_rule_each(sets, defuzzifier=m.Defuzzifier.SMALLEST_OF_MAXIMA)
    rows = np.array([[0.4999], [0.5001], [0.49]])
    assert model(rows)[:, 0] == pytest.approx([0, 3, 0], abs=1e-3)
    first, last = tied_range(m.Inference(model, rows), model.outputs[0], 0.001)
    assert first[0] <= 3 <= last[0] and np.isnan(first[2])
