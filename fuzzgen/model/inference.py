"""The float64 meaning of a system."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from weakref import proxy

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fuzzgen.model.aggregate import Aggregate, Rows, with_area
from fuzzgen.model.bands import band
from fuzzgen.model.catalog import MAX, MIN, SUM
from fuzzgen.model.defuzzify import defuzzify
from fuzzgen.model.errors import ModelError
from fuzzgen.model.footprints import Plane, cut
from fuzzgen.model.formula import Formula
from fuzzgen.model.hedges import Hedge
from fuzzgen.model.lobes import tsukamoto
from fuzzgen.model.logarithms import Floats, complement, quietly
from fuzzgen.model.norms import Aggregation
from fuzzgen.model.reducers import Masses, Reducer, Weighted, reduce_type
from fuzzgen.model.rules import And, Condition, Is, Negation, Or, RuleBlock
from fuzzgen.model.shapes import Shape
from fuzzgen.model.sources import Source, joiner, sources
from fuzzgen.model.system import System
from fuzzgen.model.variables import Decision, Defuzzifier, Input, Output

Flags = NDArray[np.bool_]

_CELLS_PER_BATCH = 1 << 22
_ALL = slice(None)


@dataclass(frozen=True)
class Evaluation:
    """One column for each of a system's results."""

    values: Floats
    fired: Flags
    """False where no rule fired, so that the value is the output's fallback."""


@dataclass(frozen=True)
class _Firing:
    """The rows in which a condition holds at all, and the logarithm of its grade there."""

    rows: Rows | slice
    level: Floats

    def pruned(self) -> "_Firing":
        live = self.level > -np.inf
        if live.all():
            return self
        rows = np.flatnonzero(live) if isinstance(self.rows, slice) else self.rows[live]
        return _Firing(rows, self.level[live])


def _hedged(level: Floats, hedges: tuple[Hedge, ...]) -> Floats:
    return reduce(lambda result, hedge: hedge.log_apply(result), hedges, level)


class Inference:
    """Every stage of inference for one batch of rows, each computed when first asked for.

    Grades, strengths and heights are natural logarithms. In a system of type 2 or 3 they are the
    upper ones, and `side` has any others.
    """

    def __init__(self, system: System, x: Floats) -> None:
        self.system = system
        self.count = len(x)
        self._rules = list(system.rules_in_blocks())
        self._crisp: dict[str, Floats] = {
            variable.name: np.clip(column, variable.low, variable.high)
            for variable, column in zip(system.arguments, x.T, strict=True)
        }
        self._fired: dict[str, Flags] = {}
        self._grades: dict[Is, Floats] = {}
        self._firings: list[_Firing] = []
        self._prefix: list[tuple[Is, RuleBlock, _Firing]] = []
        self._sides: dict[tuple[Plane, bool], Inference] = {}
        self._reduced: dict[str, Floats] = {}

    def side(self, plane: Plane, *, upper: bool) -> "Inference":
        """The lower or upper grades, strengths and sets in one plane; `Plane()` is the widest."""
        if (plane, upper) not in self._sides:
            self._sides[plane, upper] = _Side(self, plane, upper)
        return self._sides[plane, upper]

    def _seen(self, shape: Shape) -> Shape:
        return shape

    def crisp(self, name: str) -> Floats:
        """The value of an input or an output."""
        if name not in self._crisp:
            variable = self.system.variable(name)
            if isinstance(variable, Input):
                assert variable.source is not None
                value = np.clip(self.crisp(variable.source), variable.low, variable.high)
            else:
                value = self._conclude(variable)
            self._crisp[name] = value
        return self._crisp[name]

    def fired(self, output: str) -> Flags:
        self.crisp(output)
        return self._fired[output]

    def result(self, result: Output | Decision) -> tuple[Floats, Flags]:
        if isinstance(result, Output):
            return self.crisp(result.name), self.fired(result.name)
        winner = np.argmax([self.crisp(score) for score in result.scores], axis=0)
        return winner.astype(np.float64), np.all([self.fired(s) for s in result.scores], axis=0)

    def strength(self, rule: int) -> Floats:
        """A rule's weighted strength."""
        return self._joined(((rule, ()),), MAX)

    def firing_rules(self) -> list[int]:
        """The index of each rule that fires in some row."""
        return [k for k in range(len(self._rules)) if (self._firing(k).level > -np.inf).any()]

    def concluded(
        self, output: Output, source: Source, level: Floats, rows: Rows | slice = _ALL
    ) -> Floats:
        """The value that a weighted output takes from a source of this height."""
        if isinstance(source.meaning, Formula):
            return self._value(output, source, source.meaning, rows)
        return tsukamoto(source.meaning, level[rows])

    def heights(self, output: Output) -> tuple[tuple[Source, ...], Floats]:
        """An output's sources and the height of each: [source, row]."""
        found, join = sources(self.system, output), joiner(output) or MAX
        heights = np.array([self._joined(source.rules, join) for source in found])
        return found, heights.reshape(len(found), self.count)

    def aggregate(self, output: Output) -> Aggregate:
        """The implied sets of a Mamdani output."""
        found, heights = self.heights(output)
        shapes = tuple(self._seen(s.meaning) for s in found if isinstance(s.meaning, Shape))
        return Aggregate(output, shapes, heights)

    def _joined(
        self, rules: tuple[tuple[int, tuple[Hedge, ...]], ...], join: Aggregation
    ) -> Floats:
        total = np.full(self.count, -np.inf)
        for number, (index, hedges) in enumerate(rules):
            firing = self._firing(index)
            if not len(firing.level):
                continue
            level = _hedged(firing.level, hedges)
            total[firing.rows] = join.log_apply(total[firing.rows], level) if number else level
        return total

    def _firing(self, index: int) -> _Firing:
        while len(self._firings) <= index:
            rule, block = self._rules[len(self._firings)]
            firing = self._match(rule.condition, block)
            if rule.weight != 1:
                with quietly():
                    firing = _Firing(firing.rows, firing.level + np.log(rule.weight))
            self._firings.append(firing)
        return self._firings[index]

    def _match(self, condition: Condition, block: RuleBlock) -> _Firing:
        """Evaluate an AND only where it can hold, reusing the start of the previous rule."""
        parts = condition.parts if isinstance(condition, And) and condition.parts else (condition,)
        firing, shared = None, 0
        for part, (known, known_block, known_firing) in zip(parts, self._prefix, strict=False):
            if part != known or block is not known_block:
                break
            firing, shared = known_firing, shared + 1
        del self._prefix[shared:]
        for place, part in enumerate(parts[shared:], shared):
            if firing is not None and not len(firing.level):
                break
            level = self._level(part, block)
            if firing is None:
                firing = _Firing(slice(None), level).pruned()
            else:
                level = block.conjunction.log_apply(firing.level, level[firing.rows])
                firing = _Firing(firing.rows, level).pruned()
            if isinstance(part, Is) and part in self._grades and place == len(self._prefix):
                self._prefix.append((part, block, firing))
        assert firing is not None
        return firing

    def _level(self, condition: Condition, block: RuleBlock) -> Floats:
        match condition:
            case Is():
                return self.grade(condition)
            case Negation(part):
                return complement(self._level(part, block))
            case And(parts) | Or(parts):
                conjoins = isinstance(condition, And)
                if not parts:
                    return np.full(self.count, 0.0 if conjoins else -np.inf)
                norm = block.conjunction if conjoins else block.disjunction
                return reduce(norm.log_apply, (self._level(part, block) for part in parts))

    def grade(self, proposition: Is) -> Floats:
        if proposition in self._grades:
            return self._grades[proposition]
        variable = self.system.variable(proposition.variable)
        if isinstance(variable, Output):
            earlier = concluding(self.system, proposition, before=len(self._firings))
            activation = np.minimum(self._joined(earlier, variable.accumulation), 0.0)
            return _hedged(activation, proposition.hedges)
        shape = self._seen(variable.term(proposition.term).shape(proposition.hedges))
        self._grades[proposition] = shape.log_grade(self.crisp(variable.name))
        return self._grades[proposition]

    def strongest(self, output: Output) -> Floats:
        """The height against which the others count: under most reducers, the top lower one."""
        output = self.system.output(output.end_of or output.name)
        lower = self.system.type > 1 and output.reducer is not Reducer.NIE_TAN
        side = self.side(Plane(), upper=False) if lower else self
        if output.defuzzifier.weighs_values or output.defuzzifier.seeks_maxima:
            top: Floats = side.heights(output)[1].max(axis=0, initial=-np.inf)
            return top
        # However strong a set with no area is, it counts only where no other fires.
        sets = side.aggregate(output)
        top = sets.levels[with_area(output, sets.shapes)].max(axis=0, initial=-np.inf)
        return np.asarray(np.where(top > -np.inf, top, sets.levels.max(axis=0, initial=-np.inf)))

    def reduced(self, output: Output) -> Floats:
        """Three rows: the value, and the ends of its interval. NaN where no rule fires."""
        if output.name not in self._reduced:
            if self.system.type > 1:
                found = self._reduce_stack(output)
            elif output.defuzzifier.weighs_values:
                found = self._weigh(output)
            else:
                found = defuzzify(self.aggregate(output))
            self._reduced[output.name] = np.broadcast_to(found, (3, self.count))
        return self._reduced[output.name]

    def _reduce_stack(self, output: Output) -> Floats:
        planes = self.system.planes
        found = np.array([self._reduce_plane(output, plane) for plane in planes])
        weights = np.array([plane.weight for plane in planes])[:, None, None] * ~np.isnan(found)
        with quietly():
            mean: Floats = np.nansum(weights * found, axis=0) / weights.sum(axis=0)
        return mean

    def _reduce_plane(self, output: Output, plane: Plane) -> Floats:
        lower, upper = (self.side(plane, upper=upper) for upper in (False, True))
        found, heights = upper.heights(output)
        ends: list[Weighted]
        if not found:
            return np.full((3, self.count), np.nan)
        if output.defuzzifier.weighs_values:
            places = np.zeros((2, *heights.shape))
            for number, source in enumerate(found):
                for end, formula in enumerate(source.ends):
                    assert isinstance(formula, Formula)
                    places[end, number] = self._value(output, source, formula, _ALL)
            lows = lower.heights(output)[1]
            ends = [Masses(end, lows, heights) for end in np.sort(places, axis=0)]
        else:
            ends = [band(lower.aggregate(output), upper.aggregate(output))] * 2
        return reduce_type(output.reducer, output.lower_share, *ends)

    def _conclude(self, output: Output) -> Floats:
        whole = self.system.output(output.end_of or output.name)
        value = self.reduced(whole)[1 if output.left_of else 2 if output.right_of else 0]
        fired = self._fired[output.name] = ~np.isnan(value)
        if output.saturate:
            value = np.clip(value, output.low, output.high)
        return np.where(fired, value, output.fallback)

    def _weigh(self, output: Output) -> Floats:
        found, heights = self.heights(output)
        top = heights.max(axis=0, initial=-np.inf)
        fired, averages = top > -np.inf, output.defuzzifier.averages
        weights = np.exp(heights - np.where(fired & averages, top, 0.0))
        total = np.where(fired, 0.0, np.nan)
        for source, level, weight in zip(found, heights, weights, strict=True):
            live = _Firing(slice(None), level).pruned().rows
            total[live] += weight[live] * self.concluded(output, source, level, live)
        with quietly():
            return total / weights.sum(axis=0) if averages else total

    def _value(
        self, output: Output, source: Source, formula: Formula, rows: Rows | slice
    ) -> Floats:
        known = {name: self.crisp(name)[rows] for name in formula.variables}
        value = formula(known)
        if not np.isfinite(value).all():
            row = np.argmin(np.isfinite(value))
            place = ", ".join(
                f"{name} = {column[row]:.15g}" for name, column in sorted(known.items())
            )
            raise ModelError(
                f"term {source.name!r} of {output.name!r} has no finite value at {place or 'all'}"
            )
        return value


class _Side(Inference):
    def __init__(self, whole: Inference, plane: Plane, upper: bool) -> None:
        super().__init__(whole.system, np.empty((0, len(whole.system.arguments))))
        self.count, self._whole, self._plane, self._upper = whole.count, proxy(whole), plane, upper

    def crisp(self, name: str) -> Floats:
        value: Floats = self._whole.crisp(name)
        return value

    def _seen(self, shape: Shape) -> Shape:
        return cut(shape, self._plane, self._upper)


def concluding(
    system: System, proposition: Is, *, before: int
) -> tuple[tuple[int, tuple[Hedge, ...]], ...]:
    """The earlier rules that make up the activation of an output's term."""
    return tuple(
        (index, conclusion.hedges)
        for index, rule in enumerate(system.rules[:before])
        for conclusion in rule.conclusions
        if (conclusion.output, conclusion.term) == (proposition.variable, proposition.term)
        and not conclusion.negated
    )


def has_closed_form(system: System, output: Output) -> bool:
    """Whether the output is found without walking along its set."""
    if output.defuzzifier.weighs_values or output.end_of:
        return True
    if system.type > 1 or output.samples is not None or output.defuzzifier is Defuzzifier.BISECTOR:
        return False
    if output.defuzzifier.seeks_maxima:
        return output.joins_sets_by == MAX
    return output.joins_sets_by == SUM or (output.joins_sets_by, output.implication) == (MAX, MIN)


def as_rows(system: System, x: ArrayLike) -> Floats:
    """Check inputs and shape them as a table."""
    rows = np.atleast_2d(np.asarray(x, dtype=np.float64))
    names = [variable.name for variable in system.arguments]
    if rows.ndim != 2 or rows.shape[1] != len(names):
        raise ModelError(
            f"{system.name} takes rows of {len(names)} value(s) ({', '.join(names)}), "
            f"not an array of shape {np.shape(x)}"
        )
    if np.isnan(rows).any():
        row, column = np.argwhere(np.isnan(rows))[0]
        raise ModelError(f"row {row + 1}: {names[column]!r} is not a number")
    return rows


def batches(system: System, rows: Floats) -> Iterator[Inference]:
    """Inferences over consecutive slices of the rows, each small enough for memory."""
    walks = (max(o.samples or 0, 1000) for o in system.outputs if not has_closed_form(system, o))
    terms = sum(len(variable.terms) for variable in system.inputs + system.outputs)
    width = max(terms + min(len(system.rules), 1024), *walks, 128)
    sides = 1 if system.type == 1 else 2 * len(system.planes)
    size = max(_CELLS_PER_BATCH // (width * sides), 256)
    for start in range(0, max(len(rows), 1), size):
        yield Inference(system, rows[start : start + size])


def evaluate(system: System, x: ArrayLike) -> Evaluation:
    """The results for one row or a table of rows, and where rules fired."""
    values, fired = [], []
    for inference in batches(system, as_rows(system, x)):
        columns = [inference.result(result) for result in system.results]
        values.append(np.column_stack([value for value, _ in columns]))
        fired.append(np.column_stack([flag for _, flag in columns]))
    rows = slice(None) if np.ndim(x) == 2 else 0
    return Evaluation(np.concatenate(values)[rows], np.concatenate(fired)[rows])
