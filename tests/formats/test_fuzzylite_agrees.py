"""Debian's fuzzylite reads what we write, and gives our results."""

import re
import subprocess
import warnings

import numpy as np
import pytest

import fuzzgen
from fuzzgen.formats import FormatError, loads
from fuzzgen.model import Inference, evaluate
from fuzzgen.model.lobes import lobes
from fuzzgen.model.rules import propositions
from fuzzgen.toolchain.process import require
from tests import corpus
from tests.formats.models import EVERY_SHAPE, SHAPE_MODEL, WORDY
from tests.models import example, rows_for

SUFFIXES = [".fis", ".fll", ".fcl"]


def fuzzylite(*arguments):
    require("fuzzylite")
    done = subprocess.run(
        ["fuzzylite", *map(str, arguments), "-decimals", "15"], capture_output=True, timeout=120
    )
    assert done.returncode == 0 and not done.stdout.strip(), done.stdout.decode(errors="replace")


def fuzzylite_values(path, x):
    """By way of its own FLL, the only format in which the resolution can be raised."""
    engine, rows, results = (path.with_name(name) for name in ("own.fll", "in.fld", "out.fld"))
    fuzzylite("-i", path, "-of", "fll", "-o", engine)
    text = re.sub(r"(defuzzifier: \w+) \d+", r"\1 5000", engine.read_text())
    engine.write_text(text.replace("lock-previous: true", "lock-previous: false"))
    np.savetxt(rows, x, fmt="%.15f")
    fuzzylite("-i", engine, "-of", "fld", "-d", rows, "-o", results, "-dheader", "false")
    return np.loadtxt(results, ndmin=2)[:, x.shape[1] :]


def converted(system, path):
    """The notes on what was left out."""
    with warnings.catch_warnings(record=True, action="always") as notes:
        fuzzgen.save(system, path)
    return " ".join(str(note.message) for note in notes)


def firm(system, x):
    """[row, output]: some rule fires well above 1e-6, below which fuzzylite drops it."""
    inference = Inference(system, x)
    tops = [inference.heights(output)[1].max(axis=0, initial=-np.inf) for output in system.outputs]
    return np.transpose(tops) > np.log(1e-2)


def assert_agrees(system, path, x):
    spans = [output.span for output in system.results]
    assert (np.abs(fuzzylite_values(path, x) - system(x)) / spans)[firm(system, x)].max() < 1e-3


REFUSED = {
    # The models with expected values that each format cannot hold.
    ".fis": "fl_approximation fl_hybrid_tipper fl_laundry game_ai jfl_pendulum jfl_credit "
    "octave_sugeno_tip fispro",
    ".fll": "octave_sugeno_tip",
    ".fcl": "octave_sugeno_tip",
}
FUZZYLITE_DIFFERS = "misses|after version 6|otherwise than MATLAB"


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("path", corpus.paths())
def test_converted_models(path, suffix, tmp_path):
    x, system, written = (
        corpus.expected(path).inputs[:12],
        fuzzgen.load(path),
        tmp_path / f"m{suffix}",
    )
    if path.stem.startswith(tuple(REFUSED[suffix].split())):
        with pytest.raises(FormatError, match="cannot hold"):
            fuzzgen.save(system, written)
        assert not written.exists()
        return
    notes = converted(system, written)
    ours, again = evaluate(system, x), evaluate(fuzzgen.load(written), x)
    assert np.array_equal(ours.fired, again.fired)
    errors = np.abs(ours.values - again.values) / [output.span for output in system.results]
    assert errors[ours.fired].max(initial=0) < (1e-4 if "is sampled at" in notes else 1e-7)
    if not firm(system, x).any():  # among many inputs, go to the peaks of the first rule's terms
        shapes = {
            p.variable: system.variable(p.variable).term(p.term).shape()
            for p in propositions(system.rules[0].condition)
        }
        x = np.array([[lobes(shapes[v.name], v.low, v.high)[0].peak for v in system.inputs]])
    if not re.search(FUZZYLITE_DIFFERS, notes):
        assert_agrees(system, written, x)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("shape", EVERY_SHAPE)
def test_every_shape(shape, suffix, tmp_path):
    system, written = loads(SHAPE_MODEL.format(shape)), tmp_path / f"m{suffix}"
    if suffix == ".fis" and re.search("function|height|arc|ellipse", shape):
        with pytest.raises(FormatError, match=r"cannot hold the .* 'odd'"):
            fuzzgen.save(system, written)
        return
    notes, x = converted(system, written), rows_for(system, 40)
    assert np.allclose(fuzzgen.load(written)(x), system(x), atol=1e-9)
    if "needs fuzzylite 7" not in notes:
        assert_agrees(system, written, x)


@pytest.mark.parametrize("suffix", [".fll", ".fcl"])
def test_hedges_formulas_chains_and_awkward_names(suffix, tmp_path):
    system, written = loads(WORDY), tmp_path / f"m{suffix}"
    assert "'Температура' is now Temperatura" in converted(system, written)
    x = rows_for(system, 40)
    assert np.allclose(fuzzgen.load(written)(x), system(x), atol=1e-7)
    assert_agrees(system, written, x)


@pytest.mark.parametrize("suffix", [".fis", ".fcl"])
def test_we_read_what_fuzzylite_writes(suffix, tmp_path):
    system = example("fan9")
    text = fuzzgen.formats.dumps(system, ".fll")
    for hedge in ("extremely", "seldom", "not very", "somewhat"):
        text = re.sub(r"(rule: if \w+ is) (\w+ and)", rf"\1 {hedge} \2", text, count=1)
    (tmp_path / "a.fll").write_text(text)
    fuzzylite("-i", tmp_path / "a.fll", "-of", suffix[1:], "-o", tmp_path / f"b{suffix}")
    x = rows_for(system, 200)
    hedged = fuzzgen.load(tmp_path / "a.fll")(x)
    assert not np.allclose(hedged, system(x))
    assert np.allclose(fuzzgen.load(tmp_path / f"b{suffix}")(x), hedged)
