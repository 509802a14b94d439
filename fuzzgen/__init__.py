"""A compiler from fuzzy inference systems to fixed-point C and FPGA cores."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fuzzgen.design import FuzzyClassifier, FuzzyRegressor
    from fuzzgen.formats import load, save
    from fuzzgen.report.build import compile

# Names load on first use, so that the command line starts at once.
_HOMES = {
    "FuzzyClassifier": "design",
    "FuzzyRegressor": "design",
    "compile": "report.build",
    "load": "formats",
    "save": "formats",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"fuzzgen.{_HOMES[name]}"), name)
    if name in ("cluster", "model"):
        return import_module(f"fuzzgen.{name}")
    raise AttributeError(f"module 'fuzzgen' has no attribute {name!r}")
