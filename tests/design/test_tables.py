"""Nothing in a table is treated silently."""

import numpy as np
import pytest

from fuzzgen.design import dataset_from
from fuzzgen.formats import FormatError
from fuzzgen.formats.table import Table


def table(**columns):
    columns = {"a": [(7 * row) % 30 / 2 for row in range(30)], "y": np.sin(range(30)), **columns}
    rows = (",".join(map(str, cells)) for cells in zip(*columns.values(), strict=True))
    return Table("\n".join([",".join(columns), *rows]))


@pytest.mark.parametrize(
    ("columns", "note", "inputs"),
    [
        ({"b": [5] * 30}, "left out column 'b': it is constant", "a"),
        ({"b": range(30)}, "left out column 'b': it counts the rows", "a"),
        ({"id": [(row * 11) % 30 for row in range(30)]}, "it looks like an identifier", "a"),
        ({"b": [f"n{row}" for row in range(30)]}, "text that never repeats", "a"),
        ({"b": [1, 2, *[""] * 28]}, "most of its cells are empty", "a"),
        ({"b": ["", "NA", *np.cos(range(28))]}, "filled 2 empty cell(s) with its median", "ab"),
        ({"b": [1e9, *np.cos(range(29))]}, "1 far outlier(s) are clamped", "ab"),
        ({"b": ["Up", "up", "up", "down", "down"] * 6}, "read 'Up' as 'up'", "ab"),
        ({"b": ["Cafe\u0301", *["Café", "tea", "tea"] * 9, "tea", "tea"]}, "as 'Café'", "ab"),
        ({"y": ["up.", "up", *["up", "down"] * 14]}, "only one row has the class 'up.'", "a"),
        ({"y": ["", *np.sin(range(29))]}, "left out 1 row(s) where 'y' is empty", "a"),
        ({"y": [1, 2] * 15}, "only 2 whole values, so they are classes", "a"),
    ],
)
def test_each_treatment_is_stated(columns, note, inputs):
    data, notes = dataset_from(table(**columns), "y")
    assert any(note in each for each in notes)
    assert [feature.name for feature in data.features] == list(inputs)


def test_a_clean_table_has_no_notes_and_a_choice_overrules_a_guess():
    assert dataset_from(table(), "Y ")[1] == []
    data, _ = dataset_from(table(b=range(30), y=[1, 2] * 15), "y", task="regress", inputs=["b"])
    assert ([feature.name for feature in data.features], data.classes) == (["b"], 0)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"y": [1] * 30}, "'y' never varies"),
        ({"y": [1.5, 2.5, *[""] * 28]}, "needs 10 rows with a target, but there are 2"),
        ({"a": [3] * 30}, "no column can be an input; left out column 'a'"),
        ({"a": [*range(29), "12 V"]}, "line 31: the cell under 'a' holds '12 V'"),
        ({"a": [1e200, *range(29)]}, "line 2: the cell under 'a' is beyond"),
    ],
)
def test_faults(columns, message):
    with pytest.raises(FormatError, match=message):
        dataset_from(table(**columns), "y")
