"""A jump that is out of place errs on few inputs, and the search must find them."""

import numpy as np
import pytest

import fuzzgen
from fuzzgen import model as m
from fuzzgen.driver.accuracy import Search
from fuzzgen.driver.judge import Judge
from fuzzgen.driver.ports import interface
from fuzzgen.formats import loads
from tests.checks import probes_of
from tests.models import system

# The nilpotent AND jumps along curves, some of which meet the border at a shallow angle.
CURVED_JUMPS = """
format = 1
type = 2

[[input]]
name = "a"
range = [-1000000, 1000000]
terms.p = { concave = [-877632.8986960882, -1241524.5737211634], lower_scale = 1 }
terms.q = { function = "0.1 + 0.7 * cos(1.47885345 + 3.50217788e-06 * x)", lower_scale = 0.5 }

[[input]]
name = "b"
range = [1000000, 1000010]
terms.p = { gaussian = [1000010, 3.32], lower_scale = 0.9, lower_lag = 0.32 }
terms.q = { gaussian = [1000009.65897693, 1.22], lower_scale = 0.5, lower_lag = 0.20541625 }
terms.r = { gaussian = [1000007.20160481, 4.57873621], lower_scale = 0.58174524, lower_lag = 0.36 }

[[output]]
name = "y"
range = [-1000000, 1000000]
defuzzifier = "weighted_average"
merge = "max"
reducer = "nie_tan"
saturate = true
terms.p = "39999200000 + 0.2 * a - 40000 * b"
terms.q = "500000 * (sin(0.5 + 5e-07 * a) * (-100000 + 0.1 * b))"

[[block]]
and = "nilpotent"
rules = [
  "if a is p and b is p then y is p with 0.24373119",
  "if a is p and b is q then y is q with 0.07121364",
  "if a is p and b is r then y is q with 0.9",
  "if a is q and b is p then y is q with 0.3",
  "if a is q and b is q then y is p with 0.67602808",
  "if a is q and b is r then y is p with 0.6",
]
"""


def search_of(model, compiled):
    options = compiled.options
    judge = Judge(model, interface(model, options), options.tolerance)
    return Search(judge, compiled.program, 1.0)


@pytest.mark.parametrize("gap", [False, True])
@pytest.mark.parametrize("codes_off", [0, 3])
def test_the_search_finds_a_jump_three_codes_off_in_sixteen_million(gap, codes_off):
    def step(place):
        sides = [m.Trapezoid(0, 0, place, place), m.Trapezoid(place, place, 1, 1)][: 2 - gap]
        return system(sides, [m.Triangle(1, 2, 3), m.Triangle(7, 8, 9)][: 2 - gap])

    compiled = fuzzgen.compile(step(0.3 + codes_off / 2**24), input_bits=24)
    search = search_of(step(0.3), compiled)
    # Probes of a model with no breakpoint there, as for a jump that a norm makes.
    probes = probes_of(fuzzgen.compile(step(0.9), input_bits=24), seed=1)
    search.sample(probes, search.judge.truth(probes.uniform(4000)), 2000)
    assert search.passes == (codes_off == 0)


def test_curved_jumps_are_in_place_along_the_border():
    model = loads(CURVED_JUMPS)
    options = {"input_bits": 12, "output_bits": 12, "tune": "arm", "optimize": "size"}
    search = search_of(model, fuzzgen.compile(model, tolerance=0.01, **options))
    for end in (0, 4095):
        side = np.column_stack([np.arange(4096), np.full(4096, end)])
        search.try_codes(np.vstack([side, side[:, ::-1]]))
    assert search.passes, search.accuracy(exhaustive=False).miss
