"""A program's statements as the body of a C function."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise
from textwrap import wrap
from typing import assert_never

from fuzzgen.emit.c.expressions import Expressions
from fuzzgen.emit.c.types import STANDARD_SIZES, CStyle, CType, Expression
from fuzzgen.emit.names import Namer, comment_text
from fuzzgen.program import Port, Program, Range, Value
from fuzzgen.program import operations as ops
from fuzzgen.program.statements import (
    Array,
    Assign,
    Binding,
    Declare,
    Guard,
    Load,
    Loop,
    Note,
    Statement,
    Store,
    reads,
    walk,
)

_MOST_BRANCHES = 16
# Values that each wait for the next are printed by recursion.
_LONGEST_WAIT = 64
_MOST_CELLS_CLEARED_SINGLY = 16


def port_type(port: Port) -> CType:
    return CType.holding(Range.unsigned(port.bits), STANDARD_SIZES)


class Body:
    def __init__(self, program: Program, style: CStyle) -> None:
        self.style, self.lines, self.depth = style, list[str](), 1
        self.namer = Namer([f"{program.name}_eval"])
        self.c = Expressions(style, self.namer, self.declare)
        self.arrays: dict[Array, str] = {}
        self.uses = Counter(value for s in walk(program.body) for value in reads(s))
        self.uses.update(program.results)
        self.read_ports("in", program.inputs)
        if program.parameters:
            self.read_ports("params", program.parameters)
        self.block(program.body, program.results)
        for output in program.outputs:
            code = self.c.of(output.value).to(port_type(output.port))
            self.line(f"out->{output.port.field} = {code.text};")
        fired = self.c.of(program.fired)
        self.line(
            f"return {fired.test if fired.number is None else str(bool(fired.number)).lower()};"
        )

    def line(self, text: str) -> None:
        indent = "    " * self.depth
        parts = wrap(
            text,
            max(100 - len(indent), 60),
            subsequent_indent="    ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        self.lines += [indent + part for part in parts]

    @contextmanager
    def braces(self, head: str) -> Iterator[None]:
        self.line(f"{head} {{")
        self.depth += 1
        yield
        self.depth -= 1
        self.line("}")

    def variable(self, value: Value, kind: CType, hint: str = "") -> Expression:
        self.c.known[value] = Expression(self.namer(value.name or hint, "v"), kind)
        return self.c.known[value]

    def declare(self, value: Value, expression: Expression) -> Expression:
        name = self.variable(value, expression.type)
        self.line(f"const {name.type} {name.text} = {expression.text};")
        return name

    def read_ports(self, struct: str, bindings: Sequence[Binding]) -> None:
        used = [binding for binding in bindings if self.uses[binding.value]]
        if not used:
            self.line(f"(void){struct};")
        for binding in used:
            port, kind = binding.port, port_type(binding.port)
            code = Expression(f"{struct}->{port.field}", kind)
            if port.bits < kind.bits:
                text = f"({code.text} < {port.top}u) ? {code.text} : {port.top}u"
                code = Expression(text, kind, atomic=False).cast(self.c.type(binding.value.range))
            self.declare(binding.value, code.to(self.c.type(binding.value.range)))

    def block(
        self, body: Sequence[Statement], afterwards: Sequence[Value], carried: Sequence[Value] = ()
    ) -> None:
        """`afterwards` holds values that are read right after the last statement."""
        local, variables = {*afterwards}, {*carried}
        for statement in body:
            if isinstance(statement, Guard):
                local.update([statement.flag, *(merge.skipped for merge in statement.merges)])
            elif not isinstance(statement, Loop):
                local.update(reads(statement))
        chains: dict[Value, int] = {}

        def waiting(statement: Assign) -> int:
            return max(chains.get(operand, 0) for operand in statement.operands)

        for statement in body:
            match statement:
                case Assign(result) if result in self.c.known:
                    pass
                case Assign(operation=ops.Locate(limits)) if self._branches(len(limits.entries)):
                    self.compare_tree(statement, limits.entries, body)
                case Assign(result) if (
                    self.uses[result] == 1
                    and result in local
                    and waiting(statement) < _LONGEST_WAIT
                    and (not result.name or (result in afterwards and self.depth > 1))
                ):
                    self.c.pending[result], chains[result] = statement, waiting(statement) + 1
                case Assign(result):
                    self.declare(result, self.c.assign(statement))
                case Declare():
                    self.array(statement)
                case Load(result, array, index):
                    cell = Expression(self.cell(array, index), self.c.type(array.range))
                    self.declare(result, cell.to(self.c.type(result.range)))
                case Store(array, index, value):
                    stored = self.c.of(value).to(self.c.type(array.range))
                    self.line(f"{self.cell(array, index)} = {stored.text};")
                case Loop():
                    self.loop(statement)
                case Guard():
                    self.guard(statement, variables)
                    variables.update(merge.result for merge in statement.merges)
                case Note(text):
                    self.lines += [""] * (not self.lines[-1].endswith("{"))
                    self.line(f"/* {comment_text(text)} */")
                case _:
                    assert_never(statement)

    def _branches(self, limits: int) -> bool:
        return limits <= (3 if self.style.small else _MOST_BRANCHES)

    def compare_tree(
        self, locate: Assign, limits: Sequence[int], body: Sequence[Statement]
    ) -> None:
        """Find a segment by branching, and load there every constant that depends on it alone."""
        segment, subject = locate.result, self.c.of(locate.operands[0], repeated=True)
        tables = {
            s.result: s.operation.table
            for s in body
            if isinstance(s, Assign) and isinstance(s.operation, ops.Lookup)
            if s.operands[0] is segment
        }
        columns = {value: table.entries for value, table in tables.items()}
        if self.uses[segment] > len(columns):
            columns[segment] = tuple(range(len(limits) + 1))
        for value in columns:
            hint = tables[value].name if value in tables else "segment"
            name = self.variable(value, self.c.type(value.range), hint)
            self.line(f"{name.type} {name.text};")
        low, high = locate.operands[0].range
        edges = [low, *(min(max(limit, low), high) for limit in limits), high]
        # Wide segments are met most often, so they lie nearest the root.
        floor = (high - low) / (4 * len(edges))
        before = [0, *accumulate(end - start + floor for start, end in pairwise(edges))]

        def branch(first: int, last: int) -> None:
            if first == last:
                known = (self.c.known[value] for value in columns)
                pairs = zip(known, columns.values(), strict=True)
                self.line(" ".join(f"{v.text} = {v.type.literal(row[first])};" for v, row in pairs))
                return
            middle = (before[first] + before[last + 1]) / 2
            split = min(range(first + 1, last + 1), key=lambda k: abs(before[k] - middle))
            limit = Expression.constant(limits[split - 1], subject.type).to(subject.type)
            with self.braces(f"if ({subject.operand} < {limit.operand})"):
                branch(first, split - 1)
            self.lines.pop()
            with self.braces("} else"):
                branch(split, last)

        branch(*segment.range)

    def cell(self, array: Array, index: Value) -> str:
        return f"{self.arrays[array]}[{self.c.index(index)}]"

    def array(self, declare: Declare) -> None:
        """Cells are set one by one: an initialiser could be copied from static RAM."""
        array, kind = declare.array, self.c.type(declare.array.range)
        name = self.arrays[array] = self.namer(array.name, "cells")
        self.line(f"{kind} {name}[{array.size}];")
        zeros = sum(value.range == (0, 0) for value in declare.initial)
        clears = zeros > (3 if self.style.small else _MOST_CELLS_CLEARED_SINGLY)
        if clears:
            cell = self.namer("cell")
            with self.braces(self.counting(cell, array.size)):
                self.line(f"{name}[{cell}] = {kind.literal(0)};")
        for index, value in enumerate(declare.initial):
            if not (clears and value.range == (0, 0)):
                self.line(f"{name}[{index}] = {self.c.of(value).to(kind).text};")

    def counting(self, name: str, count: int) -> str:
        return f"for ({self.c.type(Range(0, count))} {name} = 0u; {name} < {count}u; ++{name})"

    def loop(self, loop: Loop) -> None:
        carried = []
        for carry in loop.carries:
            kind = self.c.type(carry.current.range.hull(carry.final.range))
            initial = self.c.of(carry.initial).to(kind)
            carried.append(self.variable(carry.current, kind, carry.next.name))
            self.c.known[carry.final] = carried[-1]
            self.line(f"{kind} {carried[-1].text} = {initial.text};")
        counter = self.variable(loop.counter, self.c.type(Range(0, loop.count)))
        with self.braces(self.counting(counter.text, loop.count)):
            self.block(loop.body, [c.next for c in loop.carries], [c.current for c in loop.carries])
            self.update([(v, c.next) for v, c in zip(carried, loop.carries, strict=True)])

    def update(self, changes: Sequence[tuple[Expression, Value]]) -> None:
        """Set variables all at once: a value that reads an earlier one of them is found first."""
        texts: list[str] = []
        for place, (variable, value) in enumerate(changes):
            new = self.c.of(value)
            if {earlier.text for earlier, _ in changes[:place]} & set(re.findall(r"\w+", new.text)):
                new = self.declare(Value(value.range), new)
            texts.append(new.to(variable.type).text)
        for (variable, _), text in zip(changes, texts, strict=True):
            if text != variable.text:
                self.line(f"{variable.text} = {text};")

    def guard(self, guard: Guard, variables: set[Value]) -> None:
        """One of the block's `variables` that only this guard reads is updated in place."""
        test = self.c.of(guard.flag).test
        inside = Counter(value for statement in walk([guard]) for value in reads(statement))
        for merge in guard.merges:
            kind, old = self.c.type(merge.result.range.hull(merge.skipped.range)), merge.skipped
            alone = (
                inside[old] == self.uses[old] and sum(m.skipped is old for m in guard.merges) == 1
            )
            if old in variables and alone and str(self.c.known[old].type) == str(kind):
                self.c.known[merge.result] = self.c.known[old].to(kind)
            else:
                skipped = self.c.of(old).to(kind)
                self.line(f"{kind} {self.variable(merge.result, kind).text} = {skipped.text};")
        with self.braces(f"if ({test})"):
            self.block(guard.body, [merge.taken for merge in guard.merges])
            self.update([(self.c.known[merge.result], merge.taken) for merge in guard.merges])
