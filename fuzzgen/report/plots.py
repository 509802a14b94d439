"""What each plot shows, as plain numbers, for the pages and for matplotlib to draw."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np

from fuzzgen.model import Decision, Interval, Shape, System, evaluate
from fuzzgen.model.logarithms import Floats
from fuzzgen.model.variables import Variable

_CURVE_POINTS = 161
_MAP_POINTS = 41


@dataclass(frozen=True)
class Series:
    label: str
    x: Floats
    y: Floats
    lower: Floats | None = None
    """The band down to it is shaded."""
    dots: bool = False


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    y_range: tuple[float, float] | None = None


@dataclass(frozen=True)
class Map:
    """A value over two inputs."""

    title: str
    x_label: str
    y_label: str
    x: Floats
    y: Floats
    values: Floats
    """[y, x], with NaN where no rule fires."""
    note: str
    relief: bool = False
    """Best drawn in three dimensions."""


Plot = Chart | Map


def places_for(variable: Variable, shapes: Sequence[Shape]) -> Floats:
    """Enough places to draw the shapes, vertical edges included."""
    knots = np.array([knot for shape in shapes for knot in shape.knots])
    even = np.linspace(
        variable.low, variable.high, 2 if all(s.straight for s in shapes) else _CURVE_POINTS
    )
    beside = knots[:, None] + np.array([-1e-9, 0, 1e-9]) * variable.span
    return np.unique(np.clip(np.append(even, beside), variable.low, variable.high))


def terms(variable: Variable) -> Chart:
    """Its sets, and its constants as stems. Other formulas are left out."""
    series = []
    for term in variable.terms:
        if not term.formulas:
            shape = term.shape()
            x = places_for(variable, [shape])
            lower = shape.lower(x) if isinstance(shape, Interval) else None
            series.append(Series(term.name, x, shape(x), lower))
        elif not any(formula.variables for formula in term.formulas):
            x = np.repeat(sorted(float(formula({})) for formula in term.formulas), 2)
            y = np.array([0.0, 1.0, 1.0, 0.0])[: len(x)]
            series.append(Series(term.name, x, y, 0 * y if term.footprint else None))
    return Chart(variable.name, variable.name, "grade", tuple(series), (0.0, 1.0))


@dataclass(frozen=True)
class Section:
    """One or two inputs that vary, while the others are held."""

    system: System
    varied: tuple[str, ...]
    held: Mapping[str, float]

    @staticmethod
    def of(
        system: System, varied: Sequence[str] = (), held: Mapping[str, float] | None = None
    ) -> "Section":
        """By default the first two inputs vary, and the others stand in the middle."""
        names = [variable.name for variable in system.arguments]
        if unknown := [name for name in (*varied, *(held or ())) if name not in names]:
            raise ValueError(f"there is no input {unknown[0]!r}; the inputs are {', '.join(names)}")
        middles = {v.name: 0.0 if v.categories else v.low + v.span / 2 for v in system.arguments}
        return Section(
            system, tuple(dict.fromkeys(varied or names))[:2], {**middles, **(held or {})}
        )

    @property
    def axes(self) -> list[Floats]:
        count = _MAP_POINTS if len(self.varied) == 2 else 10 * _MAP_POINTS
        variables = [v for name in self.varied for v in self.system.arguments if v.name == name]
        return [np.linspace(v.low, v.high, len(v.categories) or count) for v in variables]

    @property
    def rows(self) -> Floats:
        grids = dict(zip(self.varied, (g.ravel() for g in np.meshgrid(*self.axes)), strict=True))
        columns = np.broadcast_arrays(*(grids.get(name, at) for name, at in self.held.items()))
        return np.column_stack(columns)

    def plot(self, title: str, values: Floats, *, relief: bool = False) -> Plot:
        """`values` has one for each of `rows`."""
        if len(self.varied) == 1:
            return Chart(title, self.varied[0], title, (Series(title, self.axes[0], values),))
        x, y = self.axes
        held = [
            f"{name} = {self.system.variable(name).text(at, 4)}"
            for name, at in self.held.items()
            if name not in self.varied
        ]
        note = f"at {', '.join(held)}" if held else ""
        return Map(
            title,
            self.varied[0],
            self.varied[1],
            x,
            y,
            values.reshape(len(y), len(x)),
            note,
            relief,
        )


def surfaces(section: Section) -> list[Plot]:
    """Each result, with holes where no rule fires."""
    found = evaluate(section.system, section.rows)
    values = np.where(found.fired, found.values, np.nan)
    return [
        section.plot(result.name, column, relief=not isinstance(result, Decision))
        for result, column in zip(section.system.results, values.T, strict=True)
    ]


def errors(
    section: Section, rounded: Callable[[Floats], Floats], fixed: Callable[[Floats], Floats]
) -> list[Plot]:
    """The fixed-point error of each result. `rounded` moves rows to the inputs of their codes."""
    rows = rounded(section.rows)
    misses = np.abs(fixed(rows) - section.system(rows))
    return [
        section.plot(f"{result.name}: 1 where the class differs", np.minimum(column, 1))
        if isinstance(result, Decision)
        else section.plot(f"{result.name}: error, % of its range", 100 * column / result.span)
        for result, column in zip(section.system.results, misses.T, strict=True)
    ]


def to_json(item: Any) -> Any:
    """Dataclasses and arrays as JSON's types, with null for what is not finite."""
    if is_dataclass(item):
        return {field.name: to_json(getattr(item, field.name)) for field in fields(item)}
    if isinstance(item, np.ndarray):
        return np.where(np.isfinite(item), item, None).tolist()  # type: ignore[call-overload]
    if isinstance(item, Mapping):
        return {key: to_json(value) for key, value in item.items()}
    if isinstance(item, list | tuple):
        return list(map(to_json, item))
    return None if isinstance(item, float) and not np.isfinite(item) else item
