"""Firing rules: written out one by one, as a loop over a table, or only those that can be live."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from itertools import groupby
from math import prod
from typing import TypeVar

from fuzzgen.lower.antecedents import Antecedents, Reader
from fuzzgen.lower.grids import MOST_AXES, grid_terms, rule_table
from fuzzgen.lower.plan import Method
from fuzzgen.lower.sinks import Clause, Sink, clauses
from fuzzgen.model import MIN, And, Condition, Is, Negation, Or
from fuzzgen.model.rules import propositions
from fuzzgen.model.sentences import rule_text
from fuzzgen.program import Wire

Key = TypeVar("Key", bound=Hashable)

_MOST_UNROLLED_RULES = 100
_MOST_UNROLLED_CORNERS = 16
_FEWEST_LOOPED_RULES = 4
# In a loop, few rules get past the first tests, so later ones would only take up room.
_MOST_TESTS = 4
# A table of rules may have this many cells for each rule that it holds.
_SPARSEST_GRID = 8


def _grouped(items: Iterable[Clause], key: Callable[[Clause], Key]) -> dict[Key, list[Clause]]:
    groups: dict[Key, list[Clause]] = {}
    for clause in items:
        groups.setdefault(key(clause), []).append(clause)
    return groups


def _skeleton(condition: Condition) -> Hashable:
    match condition:
        case Is():
            return None
        case Negation(part):
            return "not", _skeleton(part)
        case And(parts) | Or(parts):
            return isinstance(condition, And), tuple(map(_skeleton, parts))


class Firing:
    def __init__(self, antecedents: Antecedents, sinks: Sequence[Sink]) -> None:
        self.antecedents, self.sinks = antecedents, sinks
        self.grades, self.context = antecedents.grades, antecedents.context
        self.registers = [register for sink in sinks for register in sink.registers]

    def fire(self) -> None:
        rest = clauses(self.antecedents.system, self.sinks)
        ordered = any(sink.ordered for sink in self.sinks)
        if self.context.plan.method is Method.ADDRESSED and not ordered:
            rest = self._address_grids(rest)
        for clause in rest:
            self.antecedents.prepare(clause.condition, clause.rule)
        if self.context.unrolls(len(rest), _MOST_UNROLLED_RULES):
            groups = [[clause] for clause in rest] if ordered else [rest]
            for group in groups:
                self._write_out(group)
            return
        runs = (list(run) for _, run in groupby(rest, self._form))
        for group in runs if ordered else _grouped(rest, self._form).values():
            if len(group) < _FEWEST_LOOPED_RULES:
                for clause in group:
                    self._write_out([clause])
            else:
                self._loop(group)

    def _form(self, clause: Clause) -> Hashable:
        """Clauses of one form differ only in the numbers of a table."""
        missing = tuple(target is None for target in clause.targets)
        return _skeleton(clause.condition), id(clause.block), clause.hedges, missing

    def _deliver(self, grade: Wire, row: Wire, group: Sequence[Clause | None]) -> None:
        """Weigh a condition's grade and pass it to the sinks of `group[row]`."""
        context, sample = self.context, next(filter(None, group))
        one = context.wire(self.grades.one)
        weights = [self.antecedents.weight(clause.rule) if clause else one for clause in group]
        strength = self.grades.multiply(grade, context.pick("rule weight", row, weights))
        strength = self.antecedents.hedged(strength, sample.hedges).named("strength")

        def pass_on() -> None:
            for place, sink in enumerate(self.sinks):
                count = len(sink.sources)
                targets = [clause.targets[place] if clause else None for clause in group]
                source = row.lookup("conclusion", [count if t is None else t for t in targets])
                take = partial(sink.take, strength, source.minimum(count - 1))
                context.when(source < count, take, sink.registers)

        if any(sink.costly for sink in self.sinks):
            context.skipping(strength > 0, pass_on, self.registers)
        else:
            pass_on()

    def _extend(self, clause: Clause, prefix: Wire | None, grade: Wire) -> Wire:
        return grade if prefix is None else self.antecedents.conjoin(clause.block, prefix, grade)

    def _finish(self, clause: Clause, depth: int, prefix: Wire | None, read: Reader) -> Wire:
        """The grade of a condition, from that of its first `depth` parts."""
        for part in clause.parts[depth:]:
            prefix = self._extend(
                clause, prefix, self.antecedents.strength(part, clause.block, read)
            )
        return self.context.wire(self.grades.one) if prefix is None else prefix

    def _write_out(
        self, group: Sequence[Clause], depth: int = 0, prefix: Wire | None = None
    ) -> None:
        """Rules that start alike share that work, and are skipped together where it gives 0."""
        antecedents, context = self.antecedents, self.context

        def next_part(clause: Clause) -> Hashable:
            if depth in (len(clause.parts), MOST_AXES):
                return None
            part = clause.parts[depth]
            reads_output = any(p.variable not in antecedents.inputs for p in propositions(part))
            return part, id(clause.block), clause.rule if reads_output else None

        for key, members in _grouped(group, next_part).items():
            if key is None:
                for clause in members:
                    context.builder.note(rule_text(antecedents.rules[clause.rule][0]))
                    grade = self._finish(clause, depth, prefix, antecedents.reader(clause.rule))
                    self._deliver(grade, context.wire(0), [clause])
                continue
            first = members[0]
            grade = antecedents.strength(
                first.parts[depth], first.block, antecedents.reader(first.rule)
            )

            def rest(grade: Wire = grade, members: list[Clause] = members) -> None:
                self._write_out(members, depth + 1, self._extend(members[0], prefix, grade))

            if antecedents.can_vanish(first.parts[depth]):
                context.skipping(grade > 0, rest, self.registers)
            else:
                rest()

    def _loop(self, group: Sequence[Clause]) -> None:
        antecedents, context, first = self.antecedents, self.context, group[0]
        cells: dict[Hashable, int] = {}
        wires: list[Wire] = []
        table = []
        for clause in group:
            row = []
            for proposition in propositions(clause.condition):
                key = antecedents.key(proposition, clause.rule)
                if key not in cells:
                    cells[key] = len(wires)
                    wires.append(antecedents.reader(clause.rule)(proposition))
                row.append(cells[key])
            table.append(row)
        grade_of = context.indexed("grade", wires or [0])

        def fire(rule: Wire) -> None:
            columns = iter(zip(*table, strict=True))

            def read(_: Is) -> Wire:
                return grade_of(rule.lookup("rule term", next(columns)))

            def extend(depth: int, prefix: Wire | None) -> None:
                if depth in (len(first.parts), _MOST_TESTS):
                    self._deliver(self._finish(first, depth, prefix, read), rule, group)
                    return
                grade = antecedents.strength(first.parts[depth], first.block, read)
                context.skipping(
                    grade > 0 if antecedents.can_vanish(first.parts[depth]) else context.wire(1),
                    lambda: extend(depth + 1, self._extend(first, prefix, grade)),
                    self.registers,
                )

            extend(0, None)

        context.builder.note(
            f"{len(group)} rules such as: {rule_text(antecedents.rules[first.rule][0])}"
        )
        context.repeat(len(group), fire, self.registers, name="rule")

    def _address_grids(self, found: Sequence[Clause]) -> list[Clause]:
        """Fire the clauses that fill tables indexed by terms, and return the others."""
        layers: Counter[Hashable] = Counter()

        def grid(clause: Clause) -> Hashable:
            terms = grid_terms(self.antecedents, clause)
            if not 0 < len(terms) <= MOST_AXES:
                return None
            # A rule that repeats an antecedent goes into a further table.
            cell = (
                id(clause.block),
                clause.hedges,
                tuple((p.variable, self.antecedents.shape(p)) for p in terms),
            )
            layers[cell] += 1
            return tuple(p.variable for p in terms), *cell[:2], layers[cell]

        rest = []
        for key, group in _grouped(found, grid).items():
            if key is None or not self._address(group):
                rest += group
        return sorted(rest, key=lambda clause: clause.rule)

    def _address(self, group: Sequence[Clause]) -> bool:
        antecedents, context, first = self.antecedents, self.context, group[0]
        axes = [antecedents.slots(p.variable) for p in grid_terms(antecedents, first)]
        counts = [len(slots.window.shapes) for slots in axes]
        sizes = [slots.window.size for slots in axes]
        if not 0 < prod(sizes) <= len(group) or prod(counts) > _SPARSEST_GRID * len(group):
            return False
        table = rule_table(antecedents, group, [slots.window.shapes for slots in axes])
        if not any(table):
            return True
        strides = [prod(counts[depth + 1 :]) for depth in range(len(axes))]
        choosers = [context.indexed("grade", slots.grades) for slots in axes]
        base = sum(s.first * stride for s, stride in zip(axes, strides, strict=True))
        context.builder.note(f"The {prod(sizes)} of {len(group)} rules that can fire here")

        def visit(depth: int, cell: Wire, prefix: Wire | None) -> None:
            if depth == len(axes):
                assert prefix is not None
                self._deliver(prefix, cell, table)
                return
            corners = prod(sizes[depth + 1 :])

            def corner(slot: Wire) -> None:
                grade = choosers[depth](slot)
                context.skipping(
                    grade > 0 if corners >= 8 else context.wire(1),
                    lambda: visit(
                        depth + 1, cell + slot * strides[depth], self._extend(first, prefix, grade)
                    ),
                    self.registers,
                )

            unroll = context.unrolls(corners * sizes[depth], _MOST_UNROLLED_CORNERS)
            context.repeat(sizes[depth], corner, self.registers, unroll=unroll, name="slot")

        def branch(depth: int, cell: int) -> None:
            """With each place of the windows written out, all conclusions are known."""
            if depth == len(axes):
                visit(0, context.wire(cell), None)
                return
            place, stride = axes[depth].first, strides[depth]
            low, high = place.range
            context.when(
                place < low + 1, partial(branch, depth + 1, cell + low * stride), self.registers
            )
            context.when(
                place > low, partial(branch, depth + 1, cell + high * stride), self.registers
            )

        places = [slots.first.range.high - slots.first.range.low + 1 for slots in axes]
        few = max(places) <= 2 and context.unrolls(
            prod(places) * prod(sizes), _MOST_UNROLLED_CORNERS
        )
        if (
            few
            and context.skips
            and not any(sink.costly or sink.registers for sink in self.sinks)
            and first.block.conjunction == MIN
        ):
            branch(0, 0)
        else:
            visit(0, context.wire(base).named("rule"), None)
        return True
