from dataclasses import replace

import numpy as np
import pytest

import fuzzgen
from fuzzgen import model as m
from fuzzgen.cli import main
from fuzzgen.model.renaming import renamed
from fuzzgen.report import figures
from fuzzgen.report.account import account_lines, explain
from fuzzgen.report.edits import set_defuzzifier
from tests.models import example, system
from tests.outside import MODELS


def test_explain_in_the_terminal(tmp_path, capsys):
    (tmp_path / "rows.csv").write_text("error,delta\n0.1,0\n")
    assert (
        main(["eval", str(MODELS / "it2_pd25.fis"), str(tmp_path / "rows.csv"), "--explain"]) == 0
    )
    lines = [line.strip() for line in capsys.readouterr().out.splitlines()]
    assert lines[1] == "error = 0.1 (ZE 0.55 to 0.75, PS 0.05 to 0.25)"
    assert lines[3] == "rule 13 fires at 0.44 to 0.75: if error is ZE and delta is ZE then u is ZE"
    assert len(lines) == 6 and lines[5].startswith(f"u = {example('it2_pd25')([0.1, 0])[0]:.6g}")


def test_the_aggregated_set_has_the_centroid():
    (result,) = explain(example("fan9"), [17, 62]).results
    x, y = result.chart.series[0].x, result.chart.series[0].y
    assert np.trapezoid(x * y, x) / np.trapezoid(y, x) == pytest.approx(result.value, abs=0.02)


def test_figures(tmp_path):
    model = renamed(example("it2_pd25"), {"error": "$\\oops{$"})
    compiled = fuzzgen.compile(model, tolerance=0.02)
    drawn = [figures.terms(model), figures.surface(model), figures.error(compiled)]
    assert [len(figure.axes) for figure in drawn] == [3, 1, 2]
    assert len(drawn[0].axes[0].collections) == 5, "footprints are shaded"
    assert 0 < drawn[2].axes[0].collections[0].get_array().max() <= 2
    for figure in drawn:
        figures.save(figure, tmp_path / "plot.png")
        assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_numbers_keep_their_digits_in_a_range_far_from_zero():
    sides = m.Term("low", m.Ramp(1e6 + 1, 1e6)), m.Term("high", m.Ramp(1e6, 1e6 + 1))
    peaks = [m.Triangle(1e6 + at - 0.25, 1e6 + at, 1e6 + at + 0.25) for at in (0.25, 0.75)]
    plain = system(sides, peaks)
    far = {"low": 1e6, "high": 1e6 + 1}
    inputs, outputs = (replace(plain.inputs[0], **far),), (replace(plain.outputs[0], **far),)
    model = set_defuzzifier(replace(plain, inputs=inputs, outputs=outputs), "y", "weighted_average")
    assert [term.meaning.value for term in model.outputs[0].terms] == [1e6 + 0.25, 1e6 + 0.75]
    lines = list(account_lines(model, explain(model, [1e6 + 0.125])))
    assert lines[0].startswith("x = 1000000.125 ") and lines[-1].startswith("y = 1000000.3125 ")
    compiled = fuzzgen.compile(model, bus="wishbone")
    port, place = compiled.program.inputs[0].port, compiled.accuracy.miss.place
    worst = float(place.removeprefix("x = "))
    assert port.low < worst < port.high and abs(port.decode(port.encode(worst)) - worst) < 1e-7
    files = compiled.files()
    for name in ("c/model_small.h", "hdl/model_small.v", "hdl/model_small_bus.h"):
        assert '"y": 0 is 1000000 and 65535 is 1000001' in files[name]
    with pytest.raises(m.ModelError, match=r"from 1000000\.5 to 1000000\.25"):
        m.Input("x", 1e6 + 0.5, 1e6 + 0.25, ())
