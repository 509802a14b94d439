"""Numbers as spreadsheets in any country write them."""

import math
import re
import unicodedata
from collections.abc import Iterable

from fuzzgen.formats.errors import FormatError

_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "?", "-", "–", "—"})


def _pattern(mark: str, separators: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{separators}][0-9]{{3}})+"
    digits = rf"(?:{grouped}|[0-9]++)(?:[{mark}][0-9]*+)?|[{mark}][0-9]++"
    return re.compile(rf"[-+]?(?:{digits})(?:[eE][-+]?[0-9]++)?")


_PATTERNS = {".": _pattern(".", ", '’"), ",": _pattern(",", ". '’")}


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in _MISSING


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark with which it is a number."""
    text = unicodedata.normalize("NFKC", cell) if not re.search("[²³¹⁰-₟]", cell) else cell
    text = text.strip().replace("−", "-")
    return {
        mark: float(re.sub(rf"[^-+0-9eE{mark}]", "", text).replace(",", "."))
        for mark, pattern in _PATTERNS.items()
        if pattern.fullmatch(text)
    }


def decimal_mark(cells: Iterable[str], default: str | None) -> str | None:
    """The mark that the cells show. None if they show both."""
    marks = {next(iter(found)) for found in map(readings, cells) if len(found) == 1}
    return default if not marks else marks.pop() if len(marks) == 1 else None


def cell_value(cell: str, mark: str | None) -> float | None:
    """NaN for a missing value, and None for text."""
    found = readings(cell)
    if not found:
        return math.nan if is_missing(cell) else None
    if len(set(found.values())) == 1:
        return next(iter(found.values()))
    if mark is None:
        raise FormatError(
            f"{cell.strip()!r} may mean {found['.']:.15g} or {found[',']:.15g}; "
            "save the table with decimal points, commas between cells and no thousands marks"
        )
    return found[mark]
