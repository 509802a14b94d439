"""Columns of numbers and labels from a file."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from fuzzgen.formats import limits
from fuzzgen.formats.errors import FormatError, at
from fuzzgen.formats.files import PathLike, decode, read_bytes, with_plain_newlines
from fuzzgen.formats.table.cells import cell_value, is_missing, readings
from fuzzgen.formats.table.layout import Row, filled_width, find_layout, lines_of, rows_of
from fuzzgen.formats.table.workbook import workbook_text
from fuzzgen.model import System
from fuzzgen.model.logarithms import Floats

_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum:?|average:?|mean:?", re.IGNORECASE)


def loose(name: str) -> str:
    """The same for all the ways in which people and keyboards spell one name."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name).casefold()).strip()


def matches(name: str, names: Sequence[str]) -> list[int]:
    """Where a name stands: exactly, or else but for letter case, spaces and underscores."""
    exact = [index for index, other in enumerate(names) if other.strip() == name.strip()]
    return exact or [index for index, other in enumerate(names) if loose(other) == loose(name)]


class Table:
    """Named columns. A column is given by its name or its index, and is read when asked for."""

    def __init__(self, text: str, path: PathLike | None = None) -> None:
        self.path = path
        self._text = with_plain_newlines(text)
        with at(path=path):
            self._layout = find_layout(self._text)
            limits.require_at_most(limits.COLUMNS, len(self._layout.names), "columns")
        self.names = self._layout.names
        self._mark = self._layout.mark

    def __len__(self) -> int:
        return len(self._cells[0]) if self._plain is None else len(self._plain)

    def _rows(self) -> Iterator[Row]:
        width = len(self.names)
        with at(path=self.path):
            for line, cells in rows_of(self._text, self._layout.separator):
                if line <= self._layout.header_line:
                    continue
                if len(cells) > width and filled_width(cells) > width:
                    cause = f"this row has {filled_width(cells)} cells, but the header has {width}"
                    raise FormatError(cause, line)
                if len(cells) < width:
                    cause = f"this row has {len(cells)} cell(s), but the header has {width}"
                    raise FormatError(cause, line)
                yield line, cells if len(cells) == width else cells[:width]

    @cached_property
    def _cells(self) -> list[tuple[str, ...]]:
        rows = [cells for _, cells in self._rows()]
        last = rows[-1][0] if len(rows) > 1 else ""
        if _SUMMARY.fullmatch(last.strip()) and sum(cells[0] == last for cells in rows) == 1:
            raise self.fault(len(rows) - 1, f"{last!r} is no row of data; remove it")
        return list(zip(*rows, strict=True)) or [()] * len(self.names)

    @cached_property
    def _plain(self) -> Floats | None:
        """The whole table at once, if each column is all plain numbers or begins with text."""
        layout = self._layout
        if not layout.sample or self._mark is None or layout.separator == " ":
            return None
        if _SUMMARY.match(self._text[-10_000:].rstrip().rpartition("\n")[2].lstrip('" ')):
            return None
        text = self._text if self._mark == "." else self._text.translate({44: ".", 46: "x"})
        words: dict[int | str, Callable[[str], float]] = {
            k: lambda _: math.nan for k, cell in enumerate(layout.sample[0]) if not readings(cell)
        }
        with suppress(ValueError):
            values: Floats = np.loadtxt(
                lines_of(text),
                delimiter=layout.separator,
                skiprows=layout.header_line,
                comments=None,
                quotechar='"',
                converters=words,
                ndmin=2,
            )
            if values.shape[1] == len(self.names) > len(words):
                return values
        return None

    def fault(self, row: int, cause: str) -> FormatError:
        """An error at a row of data, counted from 0."""
        return FormatError(cause, next(islice(self._rows(), row, None))[0], self.path)

    def index(self, column: str | int) -> int:
        if isinstance(column, int):
            return column
        found = matches(column, self.names)
        if len(found) == 1:
            return found[0]
        cause = f"there is no column {column!r}; the columns are {', '.join(self.names[:30])}"
        if found:
            cause = f"{len(found)} columns are named {column!r}"
        raise FormatError(cause, self._layout.header_line, self.path)

    def texts(self, column: str | int) -> list[str]:
        """The cells, without the spaces around them."""
        index = self.index(column)
        if self._plain is not None:  # keep no other column's text in memory
            return [cells[index].strip() for _, cells in self._rows()]
        return [cell.strip() for cell in self._cells[index]]

    def _values(self, index: int) -> tuple[Floats, list[int]]:
        """NaN for a missing value or text, and the rows that hold text."""
        if self._plain is not None and np.isfinite(self._plain[:, index]).all():
            return self._plain[:, index], []
        cells = self.texts(index)
        if self._mark == "." and "_" not in "".join(cells):
            with suppress(ValueError):
                values = np.array([cell or "nan" for cell in cells], dtype=np.float64)
                if not np.isinf(values).any():
                    return values, []
        known: dict[str, float | None] = {}
        for row, cell in enumerate(cells):
            if cell not in known:
                try:
                    value = cell_value(cell, self._mark)
                except FormatError as error:
                    raise self.fault(row, f"{self.names[index]!r}: {error}") from None
                known[cell] = None if value is None or math.isinf(value) else value
        values = np.array([known[cell] for cell in cells], dtype=np.float64)
        return values, [row for row, cell in enumerate(cells) if known[cell] is None]

    def is_numeric(self, column: str | int) -> bool:
        """Whether numbers outweigh text. Then any text is a fault, and no category."""
        values, words = self._values(self.index(column))
        return int(np.isfinite(values).sum()) >= len(words)

    def numbers(self, column: str | int, *, allow_missing: bool = False) -> Floats:
        """A missing value is NaN if it is allowed."""
        index = self.index(column)
        values, faults = self._values(index)
        if not allow_missing:
            faults = np.flatnonzero(np.isnan(values))[:1].tolist()
        if faults:
            cell = self.texts(index)[faults[0]]
            cause = f"holds {cell[:60]!r}, which is no finite number" if cell else "is empty"
            raise self.fault(faults[0], f"the cell under {self.names[index]!r} {cause}")
        return values

    def codes(self, column: str | int, labels: Sequence[str]) -> Floats:
        """The place of each cell among the labels."""
        cells = self.texts(column)
        known = dict.fromkeys(cells, 0)
        for cell in known:
            found = matches(cell, labels) or matches(cell.removeprefix("'"), labels)
            if not found and (value := readings(cell)):
                same = set(value.values())
                found = [k for k, text in enumerate(labels) if readings(text).get(".") in same]
            if len(found) != 1:
                name = self.names[self.index(column)]
                cause = "is empty" if is_missing(cell) else f"holds {cell[:60]!r}"
                cause += f"; its categories are {', '.join(labels[:30])}"
                raise self.fault(cells.index(cell), f"the cell under {name!r} {cause}")
            known[cell] = found[0]
        return np.array([known[cell] for cell in cells], dtype=np.float64)

    def inputs_for(self, system: System) -> Floats:
        """One column for each of a system's arguments, matched by name."""
        indices = [self.index(variable.name) for variable in system.arguments]
        columns = []
        for index, variable in zip(indices, system.arguments, strict=True):
            if indices.count(index) > 1:
                cause = f"the column {self.names[index]!r} matches more than one input"
                raise FormatError(cause, self._layout.header_line, self.path)
            labels = variable.categories
            columns.append(self.codes(index, labels) if labels else self.numbers(index))
        return np.column_stack(columns)


def read_table(path: PathLike) -> Table:
    """Open a CSV file or an .xlsx workbook. A fault raises `FormatError` with its line."""
    with at(path=path):
        data = read_bytes(path, limits.TABLE_BYTES)
        text = workbook_text(data) if Path(path).suffix.lower() == ".xlsx" else decode(data)
    del data
    return Table(text, path)
