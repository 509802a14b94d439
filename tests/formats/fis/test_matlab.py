import numpy as np
import pytest

import fuzzgen
from fuzzgen.formats import FormatError, dumps, loads
from fuzzgen.model import Reducer
from tests.corpus import TYPE_2_NAMES
from tests.models import example, rows_for
from tests.outside import external

PLAIN = """[System]
Name='mixer'
Type='sugeno'
NumInputs=1
NumOutputs=1
NumRules=2
AndMethod='prod'
OrMethod='probor'
ImpMethod='prod'
AggMethod='sum'
DefuzzMethod='wtaver'

[Input1]
Name='a'
Range=[0 10]
NumMFs=2
MF1='low':'trimf',[-10 0 10]
MF2='high':'trimf',[0 10 20]

[Output1]
Name='y'
Range=[0 100]
NumMFs=2
MF1='small':'constant',[20]
MF2='large':'constant',[80]

[Rules]
1, 1 (1) : 1
2, 2 (1) : 1
"""
TYPE2 = ("'wtaver'", "'wtaver'\nTypeReductionMethod='ekm'")
TOOLBOX = (
    *("'wtaver'", "'wtaver'\nTypeRedMethod='KM'"),
    *(
        "MF1='low':'trimf',[-10 0 10]",
        "MF1U='lowU':'trimf',[-10 0 10 1]\nMF1L='lowL':'trimf',[-8 0 8 0.5]",
    ),
    *(
        "MF2='high':'trimf',[0 10 20]",
        "MF2U='highU':'trimf',[0 10 20 1]\nMF2L='highL':'trimf',[0 10 20 1]",
    ),
)


def changed(*pairs):
    text = PLAIN
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return loads(text, ".fis")


def average(small, large, low=20):
    return (low * small + 80 * large) / (small + large)


def reduced(lower, upper):
    return (average(lower, 0.4) + average(upper, 0.4)) / 2


@pytest.mark.parametrize(
    ("edits", "wanted"),
    [
        ((), average(0.6, 0.4)),
        (("NumRules=2", "NumRules=9"), average(0.6, 0.4)),
        (("1, 1 (1)", "-1, 1 (0.5)"), average(0.2, 0.4)),
        (("1, 1 (1)", "1.20, 1 (1)"), average(0.36, 0.4)),
        (("1, 1 (1)", "1, 1.20 (1)"), average(0.6**0.5, 0.4)),
        (("1, 1 (1)", "1, 0 (1)"), 80),
        (("Range=[0 100]", "Range=[0 0]"), average(0.6, 0.4)),
        (("'trimf',[-10 0 10]", "'trapmf',[-Inf -Inf 0 10]"), average(0.6, 0.4)),
        (("'trimf',[-10 0 10]", "'linzmf',[0 10]"), average(0.6, 0.4)),
        (("'trimf',[-10 0 10]", "'gbellmf',[2 3 6 0]"), average(0.5, 0.4)),
        (("'constant',[20]", "'linear',[4 4]"), average(0.6, 0.4)),
        (("\n", "\r\n", "=", " = "), average(0.6, 0.4)),
        ((*TYPE2, "[-10 0 10]", "[-10 0 10],[0.5],[0.2 0.2]"), reduced(0.25, 0.6)),
        ((*TYPE2, "'trimf',[-10 0 10]", "'linzmf',[0 10],[0.5],[0.2 0.2]"), reduced(0.25, 0.6)),
        ((*TYPE2, "'trimf',[-10 0 10]", "'sigmf',[1 4],[0.5],[0 0]"), reduced(0.25, 0.5)),
        (TOOLBOX, reduced(0.25, 0.6)),
        ((*TOOLBOX, "[20]", "[10 20]"), (average(0.6, 0.4, 10) + average(0.25, 0.4)) / 2),
        ((*TOOLBOX, "'KM'", "'NT'"), average(0.85, 0.8)),
        (
            (*TOOLBOX, "'KM'", "'BMM(0.25,0.75)'"),
            0.25 * average(0.25, 0.4) + 0.75 * average(0.6, 0.4),
        ),
    ],
)
def test_meaning(edits, wanted):
    assert changed(*edits)([4]) == pytest.approx([wanted])


def test_octaves_hedge_on_a_mamdani_conclusion_narrows_the_set():
    edits = "'sugeno'", "'mamdani'", "'wtaver'", "'centroid'", "1, 1 (1)", "1, 1.20 (1)"
    system = changed(
        *edits, "'constant',[20]", "'trimf',[0 0 60]", "'constant',[80]", "'trimf',[0 1 2]"
    )
    assert system([0]) == pytest.approx([15], abs=1e-3)  # of (1 - y / 60)²
    assert loads(dumps(system)) == system


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        (("'trimf',[-10", "'trim',[-10"), "line 17: unknown shape 'trim'"),
        (("[-10 0 10]", "[10 0 -10]"), "line 17: .* must not decrease"),
        (("[-10 0 10]", "[NaN 0 10]"), "line 17: .* must be finite"),
        (("[-10 0 10]", "[-10,5 0,5 10]"), "line 17: .* decimal commas"),
        (("Range=[0 10]", "Range=[10 0]"), "line 13: the range of 'a' must rise"),
        (("Range=[0 10]", "Range=[0 Inf]"), "line 13: .* must be finite"),
        (("2, 2 (1)", "3, 2 (1)"), "line 29: 'a' has no term 3"),
        (("2, 2 (1)", "2, 2 (7)"), "line 29: a rule's weight"),
        (("2, 2 (1)", "2 1, 2 (1)"), "line 29: a rule needs 1"),
        (("NumInputs=1", "NumInputs=2"), "line 4: NumInputs is 2"),
        ((*TYPE2, "'trimf',[-10 0 10]", "'gaussmf',[1 4],[1],[0.2 0.2]"), "line 18: .* not known"),
        ((*TOOLBOX, "[-8 0 8 0.5]", "[-8 0 18 0.9]"), "the lower function lies above"),
    ],
)
def test_faults_have_their_line(edits, message):
    with pytest.raises(FormatError, match=message):
        changed(*edits)


def test_type2_files_come_back_as_they_were():
    system = example("it2_pd25")
    assert (system.type, system.outputs[0].reducer) == (2, Reducer.KARNIK_MENDEL)
    assert "'NB':'trimf',[-1.6 -1 -0.4],[0.8],[0.2 0.2]" in dumps(system, ".fis")
    assert loads(dumps(system, ".fis"), ".fis") == system


@pytest.mark.parametrize("name", TYPE_2_NAMES)
def test_other_peoples_type2_files_convert(name):
    system = fuzzgen.load(external("corpus") / name)
    x = rows_for(system, 300)
    assert system.type == 2
    assert np.allclose(loads(dumps(system, ".fis"), ".fis")(x), system(x), atol=1e-9)
