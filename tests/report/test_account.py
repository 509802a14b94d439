import numpy as np
import pytest

import fuzzgen
from fuzzgen.cli import main
from fuzzgen.model.renaming import renamed
from fuzzgen.report import figures
from fuzzgen.report.account import explain
from tests.models import example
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
