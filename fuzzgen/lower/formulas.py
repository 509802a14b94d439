"""Formulas in fixed point. Any function of one number is a fitted curve."""

from collections.abc import Callable
from functools import cache

import numpy as np

from fuzzgen.lower.context import Context
from fuzzgen.lower.piecewise import approximate
from fuzzgen.lower.plan import Unfit
from fuzzgen.lower.reals import Real, Scale, combine
from fuzzgen.model import Call, Formula, Linear, Name, Number
from fuzzgen.model.logarithms import Floats
from fuzzgen.model.sentences import formula_text
from fuzzgen.program import Integers, Range

_SCANNED_CODES = 1 << 16
_ARGUMENT = Name("x")


def as_linear(formula: Formula) -> Linear | None:
    """The formula as a sum of multiples of variables, if it is one."""
    if not formula.variables:
        return Linear((), float(formula({})))
    match formula:
        case Linear():
            return formula
        case Name(name):
            return Linear(((name, 1.0),), 0.0)
        case Call() if terms := _weighted_terms(formula):
            slopes: dict[str, float] = {}
            offset = 0.0
            for factor, part in terms:
                if (linear := as_linear(part)) is None:
                    return None
                offset += factor * linear.offset
                for name, slope in linear.coefficients:
                    slopes[name] = slopes.get(name, 0.0) + factor * slope
            return Linear(tuple(slopes.items()), offset)
    return None


def _weighted_terms(call: Call) -> list[tuple[float, Formula]]:
    """The call as a sum of constant multiples of its arguments; empty if it is none."""
    first, last = call.arguments[0], call.arguments[-1]
    match call.function:
        case "+" | "-":
            return [(1.0, first), (1.0 if call.function == "+" else -1.0, last)]
        case "neg":
            return [(-1.0, first)]
        case "*" if not first.variables:
            return [(float(first({})), last)]
        case "*" | "/" if not last.variables and (factor := float(last({}))):
            return [(factor if call.function == "*" else 1 / factor, first)]
    return []


class Formulas:
    def __init__(self, context: Context, crisp: Callable[[str], Real], bits: int) -> None:
        self.context, self.crisp, self.bits = context, crisp, bits
        # A minimum or a maximum names its first argument twice.
        self.lower = cache(self._lower)

    def _lower(self, formula: Formula) -> Real:
        if (linear := as_linear(formula)) is not None:
            terms = [(slope, self.crisp(name)) for name, slope in linear.coefficients]
            return combine(self.context, terms, linear.offset, self.bits)
        assert isinstance(formula, Call)
        if len(formula.variables) == 1:
            (name,) = formula.variables
            return self._curve(formula, name, self.crisp(name))
        if weighted := _weighted_terms(formula):
            terms = [(factor, self.lower(part)) for factor, part in weighted]
            return combine(self.context, terms, 0.0, self.bits)
        varying = [part for part in formula.arguments if part.variables]
        if len(varying) == 1:
            arguments = (_ARGUMENT if part.variables else part for part in formula.arguments)
            outer = Call(formula.function, tuple(arguments))
            return self._curve(outer, _ARGUMENT.name, self.lower(varying[0]))
        if formula.function == "*":
            return self._product(*map(self.lower, formula.arguments))
        return self.lower(_in_simpler_terms(formula))

    def _product(self, left: Real, right: Real) -> Real:
        bits = min(self.bits, 30)
        a, b = left.trimmed(bits), right.trimmed(bits)
        cross = Real(a.wire * b.wire, Scale(0.0, a.scale.step * b.scale.step))
        terms = [(1.0, cross), (b.scale.offset, a), (a.scale.offset, b)]
        return combine(self.context, terms, -a.scale.offset * b.scale.offset, self.bits)

    def _curve(self, formula: Formula, name: str, argument: Real) -> Real:
        def exact(codes: Integers) -> Floats:
            return formula({name: argument.decode(codes)})

        low, high = argument.wire.range
        scanned = exact(
            np.linspace(low, high, min(high - low + 1, _SCANNED_CODES)).astype(np.int64)
        )
        if not np.isfinite(scanned).all():
            start, end = argument.bounds
            raise Unfit(
                f"{formula_text(formula)} is not finite for every {name} "
                f"from {start:.15g} to {end:.15g}"
            )
        scale = Scale.spanning(float(scanned.min()), float(scanned.max()), self.bits)
        allowed = max(self.context.plan.allowance / 4, 2.0**-self.bits) * 2**self.bits
        wire = approximate(
            self.context,
            formula_text(formula),
            lambda codes: (scale.units(exact(codes))[None], allowed),
            argument.wire,
            Range.unsigned(self.bits),
        )
        return Real(wire, scale)


def _in_simpler_terms(call: Call) -> Formula:
    """A function of two varying numbers, from sums, products and functions of one."""
    a, b = call.arguments
    if call.function == "/":
        return Call("*", (a, Call("/", (Number(1), b))))
    if call.function == "^":
        return Call("exp", (Call("*", (b, Call("log", (a,)))),))
    return Call("+", (a, Call(call.function, (Call("-", (b, a)), Number(0)))))
