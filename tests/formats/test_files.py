"""Models as people save them, the limits, and writing whole or not at all."""

import os
import re
from dataclasses import replace

import pytest

import fuzzgen
from fuzzgen.formats import ConversionWarning, FormatError, dumps, limits, loads
from fuzzgen.model import parse_conjunction
from tests.formats.models import PLAIN, UNCERTAIN, WORDY
from tests.models import example

SUFFIXES = [".toml", ".fis", ".fll", ".fcl"]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_encodings_and_newlines(tmp_path, suffix, encoding, newline):
    text, path = dumps(loads(PLAIN), suffix), tmp_path / f"mödel 1{suffix.upper()}"
    path.write_bytes(text.replace("\n", newline).encode(encoding))
    assert fuzzgen.load(path) == loads(text, suffix)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_empty_file_and_an_old_code_page(tmp_path, suffix):
    path = tmp_path / f"m{suffix}"
    path.write_bytes(b" \n")
    with pytest.raises(FormatError, match=f"m{suffix}: the file is empty"):
        fuzzgen.load(path)
    path.write_bytes("\n# Température\n".encode("cp1252"))
    with pytest.raises(FormatError, match=r"line 2: .* save the file as UTF-8"):
        fuzzgen.load(path)


@pytest.mark.parametrize(
    ("old", "new", "what"),
    [
        ("if a is low", "if " + "(" * 40 + "a is low" + ")" * 40, "32 levels of nesting"),
        ("if a is low", "if a is " + "very " * 40 + "low", "32 hedges"),
        ("large = 80", "large = '" + "(" * 5000 + "1" + ")" * 5000 + "'", "32 levels of nesting"),
        ("large = 80", "large = '" + "a * " * 200 + "1'", "100 operations"),
        ("large = 80", "large = '" + "a + " * 50_000 + "1'", "2,000 operations"),
        ("ramp = [10, 0]", "points = [" + "[0, 1]," * 10_001 + "]", "10,000 points"),
    ],
    ids=lambda text: text[:24],
)
def test_limits(old, new, what):
    with pytest.raises(FormatError, match=f"more than the limit of {what}"):
        loads(PLAIN.replace(old, new))


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("limit", ["RULES", "TERMS", "VARIABLES"])
def test_every_reader_keeps_the_limits(monkeypatch, suffix, limit):
    text = dumps(loads(PLAIN), suffix)
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(FormatError, match=f"more than the limit of 1 {limit.lower()}"):
        loads(text, suffix)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("limit", ["INPUT_SETS", "OUTPUT_SETS"])
def test_too_many_sets_are_refused_with_their_line(monkeypatch, suffix, limit):
    text = dumps(example("fan9"), suffix)
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(FormatError, match=r"line \d+: more than the limit of 1 fuzzy sets in"):
        loads(text, suffix)


def test_a_huge_file_is_refused_unread(tmp_path):
    path = tmp_path / "huge.fis"
    path.touch()
    os.truncate(path, limits.MODEL_BYTES + 1)
    with pytest.raises(FormatError, match="more than the limit of 16,777,216 bytes"):
        fuzzgen.load(path)


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "m.toml"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space left.*m\.toml"):
        fuzzgen.save(loads(PLAIN), path)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("m.toml", "old")]


def test_a_refusal_names_everything_that_does_not_fit():
    with pytest.raises(FormatError) as refusal:
        dumps(loads(WORDY), ".fis")
    assert re.search("rule 1, which is no plain AND.*rule 4", str(refusal.value))
    system = loads(WORDY)
    blocks = (replace(system.blocks[1], conjunction=parse_conjunction("yager(2)")),)
    with pytest.raises(FormatError, match=r"cannot hold the operator yager\(2"):
        dumps(replace(system, blocks=blocks), ".fll")


@pytest.mark.parametrize("suffix", SUFFIXES[1:])
def test_type_3_fits_no_other_format(suffix):
    with pytest.raises(FormatError, match="cannot hold an interval type-3 system"):
        dumps(loads(UNCERTAIN), suffix)


def test_what_is_left_out_is_named():
    system = loads(PLAIN.replace("[output.terms]", "default = 3\n[output.terms]"))
    with pytest.warns(ConversionWarning, match="the default of 'y' is left out"):
        dumps(system, ".fis")
