"""The build folder: written whole or not at all, and opened by the later commands."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fuzzgen.driver.probes import Probes
from fuzzgen.driver.publish import publish
from fuzzgen.formats import load, loads
from fuzzgen.formats.files import write_atomically
from fuzzgen.model import System
from fuzzgen.program import Integers, Program
from fuzzgen.program.storage import from_data

if TYPE_CHECKING:
    from fuzzgen.emit.hardware import HardwareOptions

SUMMARY_FILE, MODEL_FILE, PROGRAM_FILE = "build.json", "model.toml", "program.json"
REPORT_FILE = "report.html"
_MEASUREMENTS = "measurements"


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]


def _read_summary(folder: Path) -> dict[str, Any] | None:
    """The summary, if the folder has one of ours."""
    try:
        summary = json.loads((folder / SUMMARY_FILE).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    return summary if isinstance(summary, dict) and {"files", "plan"} <= summary.keys() else None


def _holds_model(path: Path, text: str) -> bool:
    try:
        return load(path) == loads(text, ".toml")
    except (OSError, ValueError):
        return False


def write_folder(folder: Path, files: Mapping[str, str], summary: Mapping[str, Any]) -> None:
    """Replace an earlier build, and touch no file that no build wrote."""
    earlier = _read_summary(folder)
    ours: dict[str, str] = {SUMMARY_FILE: "", **earlier["files"]} if earlier else {}
    contents = {name: text.encode() for name, text in files.items()}
    model = folder / MODEL_FILE
    if model.exists() and _digest(model.read_bytes()) != ours.get(MODEL_FILE):
        # Someone wrote or edited this model. It stays theirs, comments and all.
        ours.pop(MODEL_FILE, None)
        if _holds_model(model, files[MODEL_FILE]):
            del contents[MODEL_FILE]
    digests = {name: _digest(content) for name, content in sorted(contents.items())}
    contents[SUMMARY_FILE] = (json.dumps({**summary, "files": digests}, indent=2) + "\n").encode()
    for name, content in contents.items():
        path = folder / name
        if path.exists() and name not in ours and (path.is_dir() or path.read_bytes() != content):
            raise FileExistsError(
                f"{path} was not written by a build; move it, or choose another folder"
            )

    stale = (
        name for name in ours.keys() - contents.keys() if _is_as_built(folder, name, ours[name])
    )
    publish(folder, contents, [folder / name for name in stale])


def _is_as_built(folder: Path, name: str, digest: str) -> bool:
    path = (folder / name).resolve()
    inside = path.is_relative_to(folder.resolve())
    return inside and path.is_file() and _digest(path.read_bytes()) == digest


@dataclass(frozen=True)
class BuildFolder:
    path: Path
    summary: dict[str, Any]
    """The content of build.json."""

    @staticmethod
    def open(path: str | PathLike[str]) -> "BuildFolder":
        if (summary := _read_summary(Path(path))) is None:
            raise ValueError(
                f"{path} is no build folder; make one with: fuzzgen build MODEL -o DIR"
            )
        return BuildFolder(Path(path), summary)

    @cached_property
    def program(self) -> Program:
        content = (self.path / PROGRAM_FILE).read_bytes()
        if _digest(content) != self.summary["files"].get(PROGRAM_FILE):
            raise ValueError(f"{self.path / PROGRAM_FILE} has changed since the build; build again")
        return from_data(json.loads(content))

    @cached_property
    def system(self) -> System:
        return load(self.path / MODEL_FILE)

    @property
    def hardware(self) -> "HardwareOptions":
        from fuzzgen.emit.hardware import HardwareOptions

        return HardwareOptions(**self.summary["hardware"])

    def probes(self) -> Probes:
        return Probes.of(self.system, self.program)

    def vectors(self, count: int) -> Integers:
        """Corner, breakpoint, weakly firing and random codes for `program.arguments`."""
        return self.probes().mixed(count)

    @property
    def _fingerprint(self) -> str:
        sources = {name: d for name, d in self.summary["files"].items() if name != REPORT_FILE}
        return _digest(json.dumps(sources).encode())

    def record(self, name: str, data: Mapping[str, Any]) -> None:
        """Keep a measurement of this build."""
        path = self.path / _MEASUREMENTS / f"{name}.json"
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, json.dumps({"build": self._fingerprint, **data}, indent=2) + "\n")

    def measurements(self) -> dict[str, dict[str, Any]]:
        """What was recorded for this build, leaving out what was for an earlier one."""
        paths = sorted((self.path / _MEASUREMENTS).glob("*.json"))
        found = {path.stem: json.loads(path.read_bytes()) for path in paths}
        return {
            name: data for name, data in found.items() if data.pop("build", "") == self._fingerprint
        }
