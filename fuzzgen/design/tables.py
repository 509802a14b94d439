"""From a table to a data set, with a note for everything that is not taken as it stands."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from fuzzgen.design.axes import fences
from fuzzgen.design.dataset import Dataset, Feature, Ints
from fuzzgen.formats.errors import FormatError
from fuzzgen.formats.table import Table
from fuzzgen.formats.table.cells import is_missing, readings
from fuzzgen.formats.table.reader import loose, matches
from fuzzgen.model import Decision, System
from fuzzgen.model.logarithms import Floats

FEWEST_ROWS = 10
MOST_INPUTS = 128
MOST_LABELS = 32
LARGEST_VALUE = 1e100

_IDENTIFIER = re.compile(r"(.*[ _.-])?(id|index|idx|row|serial|no|nr|#)|unnamed.*", re.IGNORECASE)


def _coded(cells: list[str]) -> tuple[tuple[str, ...], Floats, list[str]]:
    """Labels, codes, and the spellings that were merged as they read the same."""
    spelling: dict[object, str] = {}
    label_of = {}
    for cell, _ in Counter(cells).most_common():
        if not is_missing(cell):
            label_of[cell] = spelling.setdefault(readings(cell).get(".", loose(cell)), cell)
    keys = sorted(spelling, key=lambda key: (isinstance(key, str), key))
    code = {spelling[key]: float(index) for index, key in enumerate(keys)}
    codes = np.array([code[label_of[cell]] if cell in label_of else np.nan for cell in cells])
    merged = [f"{cell!r} as {label!r}" for cell, label in label_of.items() if cell != label]
    return tuple(code), codes, merged


def _column(table: Table, index: int, labelled: bool, notes: list[str]) -> tuple[Feature, Floats]:
    name = table.names[index]
    if not labelled:
        values = table.numbers(index, allow_missing=True)
        if (huge := np.flatnonzero(np.abs(values) > LARGEST_VALUE)).size:
            raise table.fault(huge[0], f"the cell under {name!r} is beyond {LARGEST_VALUE:g}")
        return Feature(name), values
    labels, codes, merged = _coded(table.texts(index))
    if merged and len(labels) <= MOST_LABELS:
        notes.append(f"{name!r}: read {', '.join(merged[:5])}")
    return Feature(name, labels), codes


def _is_counter(values: Floats) -> bool:
    return bool((np.diff(values) == 1).all() and values[0] % 1 == 0)


def _unfit(feature: Feature, values: Floats, *, chosen: bool, alone: bool) -> str | None:
    """Why a column is no input. One that the user has chosen is never taken for an identifier."""
    known = values[~np.isnan(values)]
    if not feature.name:
        return "it has no name"
    if not len(known) or known.min() == known.max():
        return "it is constant" if len(known) else "it is empty"
    if len(feature.labels) > MOST_LABELS:
        return f"it is text with over {MOST_LABELS} different values"
    if chosen:
        return None
    if 2 * len(known) < len(values):
        return "most of its cells are empty"
    if len(feature.labels) == len(known):
        return "it is text that never repeats, like an identifier"
    if not feature.labels and not alone and _is_counter(values):
        return "it counts the rows (name it in --inputs to keep it)"
    whole = _IDENTIFIER.fullmatch(feature.name) and not (known % 1).any()
    if whole and not alone and len(np.unique(known)) == len(known):
        return "it looks like an identifier (name it in --inputs to keep it)"
    return None


def _target(table: Table, index: int, task: str | None, notes: list[str]) -> tuple[Feature, Floats]:
    classifies = task == "classify" or (task is None and not table.is_numeric(index))
    if task is None and not classifies:
        values = table.numbers(index, allow_missing=True)
        distinct = np.unique(values[~np.isnan(values)])
        whole = not (distinct % 1).any()
        consecutive = whole and 2 <= len(distinct) <= 5 and np.ptp(distinct) < len(distinct)
        if classifies := bool(consecutive or (whole and len(distinct) == 2)):
            notes.append(
                f"{table.names[index]!r} has only {len(distinct)} whole values, so they are "
                "classes (--task regress reads them as quantities)"
            )
    target, y = _column(table, index, classifies, notes)
    if len(target.labels) > MOST_LABELS:
        cause = f"{target.name!r} has {len(target.labels)} classes, and the limit is {MOST_LABELS}"
        raise FormatError(cause, path=table.path)
    # A slip of the keyboard would otherwise pass for a class.
    if lone := [repr(label) for k, label in enumerate(target.labels) if (y == k).sum() == 1]:
        notes.append(f"{target.name!r}: only one row has the class {', '.join(lone)}")
    return target, y


def rows_with_target(table: Table, target: Feature, y: Floats, notes: list[str]) -> slice | Ints:
    known = ~np.isnan(y)
    if known.sum() < FEWEST_ROWS:
        cause = f"a design needs {FEWEST_ROWS} rows with a target, but there are {known.sum()}"
        raise FormatError(cause, path=table.path)
    if np.nanmin(y) == np.nanmax(y):
        raise FormatError(
            f"{target.name!r} never varies: there is nothing to learn", path=table.path
        )
    if known.all():
        return slice(None)
    notes.append(f"left out {(~known).sum():,} row(s) where {target.name!r} is empty")
    return np.flatnonzero(known)


def note_missing(feature: Feature, values: Floats, notes: list[str]) -> None:
    if missing := np.isnan(values).sum():
        filling = "its most frequent category" if feature.labels else "its median"
        notes.append(f"{feature.name!r}: filled {missing:,} empty cell(s) with {filling}")


def _note_outliers(feature: Feature, values: Floats, notes: list[str]) -> None:
    low, high = fences(values[~np.isnan(values)])
    if wild := np.sum((values < low) | (values > high)):
        notes.append(f"{feature.name!r}: {wild:,} far outlier(s) are clamped to the input's range")


def _inputs(
    table: Table,
    indices: list[int],
    rows: slice | Ints,
    notes: list[str],
    *,
    chosen: bool,
    categorical: Collection[int] = (),
) -> tuple[tuple[Feature, ...], Floats]:
    features, columns = [], []
    for index in indices:
        if table.names[index]:
            table.index(table.names[index])  # refuses a name that two columns have
        labelled = index in categorical or not table.is_numeric(index)
        feature, values = _column(table, index, labelled, notes)
        if reason := _unfit(feature, values[rows], chosen=chosen, alone=len(indices) == 1):
            if chosen:
                raise FormatError(f"{feature.name!r} cannot be an input: {reason}", path=table.path)
            notes.append(f"left out column {feature.name or index + 1!r}: {reason}")
            continue
        if labelled:
            notes.append(f"{feature.name!r} has the categories {', '.join(feature.labels)}")
        note_missing(feature, values[rows], notes)
        features.append(feature)
        columns.append(values[rows])
    if not features:
        raise FormatError("; ".join(["no column can be an input", *notes]), path=table.path)
    return tuple(features), np.column_stack(columns)


def points_from(
    table: Table, *, inputs: Sequence[str] = (), ignore: Sequence[str] = ()
) -> tuple[list[str], Floats, list[str]]:
    """The names and rows of the columns that can be clustered, and what was done to get them."""
    chosen, skipped = list(dict.fromkeys(map(table.index, inputs))), set(map(table.index, ignore))
    indices, notes = [], []
    for index in (index for index in chosen or range(len(table.names)) if index not in skipped):
        if table.is_numeric(index):
            indices.append(index)
        elif chosen:
            table.numbers(index)  # names the first cell that is no number
        else:
            notes.append(f"left out column {table.names[index]!r}: it is text")
    features, x = _inputs(table, indices, slice(None), notes, chosen=bool(chosen))
    filled = Dataset(features, x, Feature(""), np.zeros(len(x))).filled()
    return [feature.name for feature in features], filled.x, notes


def dataset_from(
    table: Table,
    target: str,
    *,
    task: str | None = None,
    inputs: Sequence[str] = (),
    ignore: Sequence[str] = (),
    categorical: Sequence[str] = (),
) -> tuple[Dataset, list[str]]:
    """The data set, and what was done to get it. `task` is "regress", "classify" or None."""
    notes: list[str] = []
    target_index = table.index(target)
    goal, y = _target(table, target_index, task, notes)
    rows = rows_with_target(table, goal, y, notes)
    chosen = list(dict.fromkeys(map(table.index, inputs)))
    if target_index in chosen:
        raise ValueError(f"the target {goal.name!r} cannot be an input too")
    skipped, forced = {target_index, *map(table.index, ignore)}, set(map(table.index, categorical))
    indices = [index for index in chosen or range(len(table.names)) if index not in skipped]
    features, x = _inputs(table, indices, rows, notes, chosen=bool(chosen), categorical=forced)
    if len(features) > MOST_INPUTS:
        cause = f"{len(features)} inputs pass the limit of {MOST_INPUTS}; choose with --inputs"
        raise FormatError(cause, path=table.path)
    for feature, values in zip(features, x.T, strict=True):
        if not feature.labels:
            _note_outliers(feature, values, notes)
    name = Path(table.path).stem if table.path else "model"
    return Dataset(features, x, goal, y[rows], name), notes


def dataset_for(system: System, table: Table, target: str) -> tuple[Dataset, list[str]]:
    """The columns that a given system takes, and one that it should give."""
    found = matches(target, [result.name for result in system.results])
    if not found and len(system.results) > 1:
        names = ", ".join(result.name for result in system.results)
        raise ValueError(f"the target must be named like one of the model's outputs: {names}")
    result, notes = system.results[found[0] if found else 0], list[str]()
    labels = result.labels if isinstance(result, Decision) else ()
    goal = Feature(result.name, labels)
    y = table.codes(target, labels) if labels else table.numbers(target, allow_missing=True)
    rows = rows_with_target(table, goal, y, notes)
    features, columns = [], []
    for variable in system.arguments:
        if table.index(variable.name) == table.index(target):
            raise ValueError(f"the target {target!r} is an input of the model")
        features.append(Feature(variable.name, variable.categories))
        if variable.categories:
            columns.append(table.codes(variable.name, variable.categories)[rows])
            continue
        columns.append(table.numbers(variable.name, allow_missing=True)[rows])
        note_missing(features[-1], columns[-1], notes)
        if outside := np.sum((columns[-1] < variable.low) | (columns[-1] > variable.high)):
            notes.append(
                f"{variable.name!r}: {outside:,} value(s) are clamped to the model's range"
            )
    if len(system.results) > 1:
        notes.append(
            f"other outputs share the inputs, so only the terms of {result.name!r} are tuned"
        )
    return Dataset(tuple(features), np.column_stack(columns), goal, y[rows], system.name), notes
