"""Every model that has expected values: the examples, the cases and the external corpus."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import fuzzgen
from tests.outside import EXTERNAL, MODELS, ROOT, external

CASES = ROOT / "tests" / "cases"
SUFFIXES = (".fis", ".t2fis", ".fll", ".fcl", ".toml")
TYPE_2_NAMES = (
    "it2_aquaponic_ph.t2fis",
    "it2_fuzzy_pid.t2fis",
    "type2_pd_sugeno.fis",
    "type2_pid_scaled.fis",
)
"""Of the external corpus."""


@dataclass(frozen=True)
class Expected:
    """`outputs` has a column for each result, with NaN where no rule fires."""

    path: Path
    inputs: np.ndarray
    outputs: np.ndarray


def is_type2(path):
    return path.name.startswith(("it2_", "type2_"))


def model_paths(folder):
    return sorted(path for path in folder.glob("*") if path.suffix in SUFFIXES)


def expected(path):
    """The rows beside a model. Its parent is the external corpus, if that is absent."""
    if path.parent == EXTERNAL / "corpus":
        external("corpus")
    table = np.loadtxt(
        path.with_suffix(".expected.csv"), delimiter=",", skiprows=1, ndmin=2, encoding="utf-8"
    )
    count = len(fuzzgen.load(path).arguments)
    return Expected(path, table[:, :count], table[:, count:])


def paths(*, type2=False, own=True, outside=True):
    """Parameters for a test, which calls `expected(path)`. It skips if the corpus is absent."""
    folders = [MODELS, CASES] * own + [EXTERNAL / "corpus"] * outside
    found = [
        path
        for folder in folders
        for path in model_paths(folder)
        if path.with_suffix(".expected.csv").exists() and is_type2(path) == type2
    ]
    if outside and not (EXTERNAL / "corpus").exists():
        found.append(EXTERNAL / "corpus" / "absent.fis")
    return [pytest.param(path, id=path.name) for path in found]
