"""Where the strength of a rule goes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass

from fuzzgen.lower.context import Register
from fuzzgen.lower.grades import Grades
from fuzzgen.lower.norms import disjoin
from fuzzgen.model import MAX, SUM, Aggregation, And, Condition, Hedge, RuleBlock, System
from fuzzgen.model.sources import Source
from fuzzgen.program import Operand, Range, Wire


class Sink(ABC):
    """Takes the strengths of the rules that feed some sources."""

    sources: Sequence[Source]
    registers: Sequence[Register] = ()
    ordered = False
    """Its result depends on the order of the rules."""
    costly = False
    """It is worth a test to skip a strength of 0."""

    @abstractmethod
    def take(self, strength: Wire, source: Wire) -> None: ...


class Heights(Sink):
    """An array with the joined strength of each source."""

    def __init__(
        self,
        grades: Grades,
        name: str,
        sources: Sequence[Source],
        join: Aggregation | None,
        *,
        sides: int = 1,
    ) -> None:
        self.grades, self.name, self.sources = grades, name, sources
        most = max((len(source.rules) for source in sources), default=1)
        self.join = join if most > 1 else None
        self.limit = grades.times(most) if self.join == SUM else grades.one
        self.costly = self.join not in (None, MAX)
        dual = getattr(self.join, "dual", None)
        self.ordered = dual is not None and not dual.associative
        self._first: Operand = 0
        self._empty_at: int | None = grades.context.builder.loop_depth
        """The depth of loops at which every height is still known to be 0."""
        cells = [0] * max(len(sources), 1) * sides
        self.cells = grades.context.builder.array(f"{name} height", cells, Range(0, self.limit))

    def on_side(self, side: Wire) -> "Heights":
        """A view of one side's cells."""
        view = copy(self)
        view._first = side * len(self.sources)
        view._empty_at = self.grades.context.builder.loop_depth
        return view

    def take(self, strength: Wire, source: Wire) -> None:
        source += self._first

        def store(height: Wire) -> None:
            self.cells[source] = height.clamp(0, self.limit)

        empty, self._empty_at = self._empty_at == self.grades.context.builder.loop_depth, None
        if self.join is None or empty:
            store(strength)
        elif self.join == MAX:
            self.grades.context.skipping(
                strength > (old := self.cells[source]),
                lambda: store(self._raised(old, strength)),
                (),
            )
        else:
            store(disjoin(self.grades, self.join, self.cells[source], strength))

    def _raised(self, old: Wire, strength: Wire) -> Wire:
        return strength if self.grades.context.skips else old.maximum(strength)

    def __getitem__(self, source: Operand) -> Wire:
        known = self.grades.context.wire(source).range
        label = self.sources[known.low].name if known.constant else "height"
        return self.cells[self.grades.context.wire(source) + self._first].named(
            f"{self.name} {label}"
        )

    def top(self, among: Sequence[int]) -> Wire | None:
        """The greatest height of some sources, if weights must be taken relative to it."""
        context = self.grades.context
        if not context.plan.weak:
            return None
        highest = Strongest(self.grades, self.sources)
        context.repeat(
            len(among),
            lambda k: highest.take(self[k.lookup("source", among)], k),
            highest.registers,
            unroll=context.unrolls(len(among), 16),
        )
        return highest.top.wire.named(f"{self.name} top")


class Strongest(Sink):
    """The greatest strength."""

    def __init__(self, grades: Grades, sources: Sequence[Source]) -> None:
        self.sources = sources
        self.top = grades.context.register(0)
        self.registers = [self.top]

    def take(self, strength: Wire, source: Wire) -> None:
        self.top.wire = self.top.wire.maximum(strength)


@dataclass
class Direct(Sink):
    """Hands each strength straight to a defuzzifier that only adds."""

    add: Callable[[Wire, Wire], None]
    sources: Sequence[Source]
    registers: Sequence[Register]

    def take(self, strength: Wire, source: Wire) -> None:
        self.add(strength, source)


@dataclass(frozen=True)
class Clause:
    """A rule with at most one source in each sink, and one chain of hedges on its strength."""

    rule: int
    condition: Condition
    block: RuleBlock
    hedges: tuple[Hedge, ...]
    targets: tuple[int | None, ...]

    @property
    def parts(self) -> tuple[Condition, ...]:
        """What must all hold."""
        return self.condition.parts if isinstance(self.condition, And) else (self.condition,)


def clauses(system: System, sinks: Sequence[Sink]) -> list[Clause]:
    """The rules that feed the sinks, in order."""
    found: dict[tuple[int, tuple[Hedge, ...]], list[list[int | None]]] = {}
    for place, sink in enumerate(sinks):
        for number, source in enumerate(sink.sources):
            for key in source.rules:
                rows = found.setdefault(key, [])
                if all(row[place] is not None for row in rows):
                    rows.append([None] * len(sinks))
                next(row for row in rows if row[place] is None)[place] = number
    rules = list(system.rules_in_blocks())
    return [
        Clause(index, rules[index][0].condition, rules[index][1], hedges, tuple(row))
        for (index, hedges), rows in sorted(found.items(), key=lambda item: item[0][0])
        for row in rows
    ]
