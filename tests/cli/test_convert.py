import numpy as np

import fuzzgen
from fuzzgen.cli import main
from tests.corpus import expected
from tests.formats.models import WORDY
from tests.models import example
from tests.outside import MODELS


def test_through_every_format_and_back(tmp_path):
    path = MODELS / "fan9.fis"
    for suffix in (".fll", ".fcl", ".fis", ".toml"):
        source, path = path, tmp_path / f"fan{suffix}"
        assert main(["convert", str(source), "-o", str(path)]) == 0
    first, last = example("fan9"), fuzzgen.load(path)
    x = expected(MODELS / "fan9.fis").inputs
    assert last.rules == first.rules and np.allclose(last(x), first(x), rtol=1e-12)


def test_names_what_does_not_fit(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.toml").write_text(WORDY, "utf-8")
    (tmp_path / "m.fis").write_text("old")
    assert main(["convert", "m.toml", "m.fll"]) == 0
    assert "note: .fll: names were changed" in capsys.readouterr().err
    assert main(["convert", "m.toml", "m.fis"]) == 1
    assert capsys.readouterr().err.startswith("fuzzgen: m.fis: a .fis file cannot hold rule 1")
    assert main(["convert", "m.toml", "m.toml"]) == 1
    assert (tmp_path / "m.fis").read_text() == "old"
    assert (tmp_path / "m.toml").read_text("utf-8") == WORDY
