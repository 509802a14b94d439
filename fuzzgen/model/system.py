"""A whole fuzzy system, checked when it is made."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from numpy.typing import ArrayLike

from fuzzgen.model.errors import ModelError
from fuzzgen.model.footprints import Plane, Stack
from fuzzgen.model.hedges import Not
from fuzzgen.model.lobes import is_point
from fuzzgen.model.logarithms import Floats
from fuzzgen.model.rules import And, Condition, Is, Or, Rule, RuleBlock, propositions
from fuzzgen.model.variables import Decision, Defuzzifier, Input, Output, require_distinct

MOST_STAGES = 32
"""Of outputs that each feed the next."""


class RuleError(ModelError):
    """A fault in one rule, which a file's reader can trace to its line."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(f"rule {index + 1}: {cause}")
        self.index = index
        self.cause = cause


@dataclass(frozen=True)
class System:
    """Variables and rules. Call it on rows of inputs to get rows of results.

    Rules fire in order. A fuzzy tree is one system in which some inputs name an output as their
    `source`.
    """

    name: str
    inputs: tuple[Input, ...]
    outputs: tuple[Output, ...]
    blocks: tuple[RuleBlock, ...]
    decisions: tuple[Decision, ...] = ()
    stack: Stack | None = None
    """Without it, a system whose terms have footprints is interval type-2."""
    build: tuple[tuple[str, float | int | str], ...] = ()
    """Options with which to compile it, unless the caller gives others."""

    def __post_init__(self) -> None:
        named: tuple[Input | Output | Decision, ...] = self.inputs + self.outputs + self.decisions
        require_distinct("variables", (variable.name for variable in named))
        if not self.arguments or not self.results:
            raise ModelError("a system needs at least one input and one output")
        for decision in self.decisions:
            for score in decision.scores:
                self.output(score)
        if not self.blocks:
            raise ModelError("the model has no rules, nor an empty block for them")
        self.feeders  # noqa: B018 - it refuses a cycle
        for output in self.outputs:
            self._check_reduction(output)
        last_rule = {
            conclusion.output: index
            for index, rule in enumerate(self.rules)
            for conclusion in rule.conclusions
        }
        for index, rule in enumerate(self.rules):
            try:
                self._check_rule(rule, index, last_rule)
            except ModelError as error:
                raise RuleError(index, str(error)) from None
        self._check_stages()

    def _check_stages(self) -> None:
        """Evaluation and lowering follow a chain of outputs by recursion."""
        needs = {name: set(direct) for name, direct in self._needs.items()}
        fed = {variable.name for variable in self.inputs if variable.source}
        for rule in self.rules if fed else ():
            for conclusion in rule.conclusions:
                needs[conclusion.output] |= fed & {p.variable for p in propositions(rule.condition)}
        stages: dict[str, int] = {}
        for name in TopologicalSorter(needs).static_order():
            before = max((stages[other] for other in needs[name]), default=0)
            stages[name] = before + isinstance(self.variable(name), Output)
            if stages[name] > MOST_STAGES:
                raise ModelError(
                    f"{name!r} ends a chain of more than the limit of {MOST_STAGES} outputs"
                )

    def _check_reduction(self, output: Output) -> None:
        name, way = output.name, output.defuzzifier
        if output.end_of:
            whole = self.output(output.end_of)
            if whole.end_of or not whole.reducer.has_ends:
                raise ModelError(f"{name!r}: {whole.name!r} has no interval under {whole.reducer}")
        elif self.type == 1:
            return
        elif way is Defuzzifier.CENTROID:
            for term in output.terms:
                if is_point(term.shape(), output.low, output.high):
                    raise ModelError(
                        f"term {term.name!r} of {name!r} has no width; in a system of type "
                        f"{self.type}, use center_of_sets for it"
                    )
        elif not way.averages or (
            way is Defuzzifier.WEIGHTED_AVERAGE and not all(t.formulas for t in output.terms)
        ):
            raise ModelError(
                f"{name!r}: a system of type {self.type} takes the centroid, center_of_sets, or a "
                "weighted_average of formulas"
            )

    def _reads_inputs_plainly(self, condition: Condition) -> bool:
        if isinstance(condition, And | Or):
            return all(map(self._reads_inputs_plainly, condition.parts))
        return isinstance(condition, Is) and isinstance(self.variable(condition.variable), Input)

    def _check_rule(self, rule: Rule, index: int, last_rule: dict[str, int]) -> None:
        if self.type > 1 and not self._reads_inputs_plainly(rule.condition):
            raise ModelError(
                f"in a system of type {self.type}, conditions read inputs alone, and 'not' stands "
                "next to a term"
            )
        for proposition in propositions(rule.condition):
            variable = self.variable(proposition.variable)
            variable.term(proposition.term)
            if isinstance(variable, Input) and variable.source:
                for feeder in sorted(self.feeders[variable.name]):
                    if last_rule.get(feeder, -1) >= index:
                        raise ModelError(
                            f"it reads {variable.name!r}, so it must follow every rule "
                            f"that concludes {feeder!r}"
                        )
        if not rule.conclusions:
            raise ModelError("it concludes nothing")
        for conclusion in rule.conclusions:
            output = self.output(conclusion.output)
            output.term(conclusion.term)
            if Not() in conclusion.hedges:
                raise ModelError("'not' in a conclusion must stand next to the term")
            if conclusion.negated and output.defuzzifier.weighs_values:
                raise ModelError(f"{output.name!r} weighs values, and a value has no complement")

    @cached_property
    def _needs(self) -> dict[str, set[str]]:
        needs = {v.name: {self.output(v.source).name} if v.source else set() for v in self.inputs}
        for output in self.outputs:
            named = {name for t in output.terms for f in t.formulas for name in f.variables}
            named.update(filter(None, [output.end_of]))
            needs[output.name] = {self.variable(name).name for name in sorted(named)}
        return needs

    @cached_property
    def feeders(self) -> dict[str, set[str]]:
        """The variables whose crisp values each one needs, directly or not. They come before it."""
        needs, found = self._needs, dict[str, set[str]]()
        try:
            for name in TopologicalSorter({n: sorted(d) for n, d in needs.items()}).static_order():
                found[name] = needs[name].union(*(found[other] for other in needs[name]))
        except CycleError as error:
            cycle = error.args[1][::-1]
            raise ModelError(f"{cycle[0]!r} depends on itself: {' -> '.join(cycle)}") from None
        return found

    @cached_property
    def type(self) -> int:
        """1, 2 or 3."""
        if self.stack:
            return self.stack.type
        return 2 if any(t.footprint for v in self.inputs + self.outputs for t in v.terms) else 1

    @property
    def planes(self) -> tuple[Plane, ...]:
        return self.stack.planes if self.stack else (Plane(),)

    def with_ends(self) -> "System":
        """With NAME_left and NAME_right after each output: the ends of its interval."""
        outputs = []
        for output in self.outputs:
            outputs.append(output)
            if not (
                output.hidden
                or any(output.name in (o.end_of, o.end_of and o.name) for o in self.outputs)
            ):
                bare = Output(output.name, output.low, output.high, (), default=output.default)
                bare = replace(bare, saturate=output.saturate)
                outputs.append(replace(bare, name=f"{output.name}_left", left_of=output.name))
                outputs.append(replace(bare, name=f"{output.name}_right", right_of=output.name))
        return replace(self, outputs=tuple(outputs))

    @cached_property
    def _variables(self) -> dict[str, Input | Output]:
        variables: tuple[Input | Output, ...] = self.inputs + self.outputs
        return {variable.name: variable for variable in variables}

    def variable(self, name: str) -> Input | Output:
        if name not in self._variables:
            known = ", ".join(list(self._variables)[:12])
            raise ModelError(f"there is no variable {name!r}; the variables are {known}")
        return self._variables[name]

    def output(self, name: str) -> Output:
        variable = self.variable(name)
        if not isinstance(variable, Output):
            raise ModelError(f"{name!r} is an input, where an output is needed")
        return variable

    @cached_property
    def arguments(self) -> tuple[Input, ...]:
        """The inputs that the caller gives, in the order of the columns."""
        return tuple(variable for variable in self.inputs if variable.source is None)

    @cached_property
    def results(self) -> tuple[Output | Decision, ...]:
        """What the caller gets, in the order of the columns."""
        return (*(output for output in self.outputs if not output.hidden), *self.decisions)

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(rule for rule, _ in self.rules_in_blocks())

    def rules_in_blocks(self) -> Iterator[tuple[Rule, RuleBlock]]:
        return ((rule, block) for block in self.blocks for rule in block.rules)

    def __call__(self, x: ArrayLike) -> Floats:
        """Results in float64: one row for one row, a table for a table.

        A category or a class is its number. `evaluate` also tells where no rule fires.
        """
        from fuzzgen.model.inference import evaluate  # it imports this module

        return evaluate(self, x).values
