"""The plans worth trying for a system, and the steps between plans."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil, log2
from typing import Any

from fuzzgen.lower import Method, Plan, Tune
from fuzzgen.lower.grades import WIDEST_LINEAR
from fuzzgen.lower.plan import ARM_FACTOR
from fuzzgen.model import System
from fuzzgen.model.inference import has_closed_form

_WIDEST_FACTOR = 28
_MOST_NODES = 512
_LOOSEST_CURVE = 0.02
# Plain linear grades are hopeless below the first, and need no help above the second.
_WEAKEST_PLAIN, _STRONG = 2.0**-12, 2.0**-3


def _rounded(plan: Plan) -> Plan:
    """Widths that suit the target and keep every product within 64 bits."""

    def width(bits: int, most: int) -> int:
        bits = max(bits, ARM_FACTOR) if plan.tune is Tune.ARM else plan.aligned(bits)
        return min(max(bits, 2), most)

    value_bits = width(plan.value_bits, _WIDEST_FACTOR)
    return replace(
        plan,
        grade_bits=min(plan.grade_bits, 22)
        if plan.logarithmic
        else width(plan.grade_bits, WIDEST_LINEAR),
        weight_bits=width(plan.weight_bits, 30),
        value_bits=value_bits,
        quotient_bits=min(plan.quotient_bits, value_bits),
        nodes=min(plan.nodes, _MOST_NODES),
    )


def first_plans(
    system: System,
    tune: Tune,
    *,
    small: bool,
    bound: float,
    spread: float,
    weakest: float,
    input_bits: int,
) -> Iterator[Plan]:
    """One plan for each way that may work.

    `bound` is the error allowed, `spread` how many declared ranges the codes of an output span,
    and `weakest` the least strength that the strongest rule was seen to have.
    """
    need = ceil(log2(1 / bound) - 0.1)
    wide = ceil(log2(max(spread, 1)))
    base = Plan(
        tune, small, Method.GENERAL, floor=1.0, logarithmic=False, grade_bits=need + 2,
        weight_bits=need + 2 + (tune is Tune.FPGA), value_bits=need + 2 + wide,
        quotient_bits=need + 1 + wide, allowance=bound / 4, nodes=ceil(0.25 / bound**0.5),
    )  # fmt: skip
    logarithmic = replace(base, floor=0.0, logarithmic=True, grade_bits=need + 1)
    plans = []
    if len(system.arguments) == 1 or (len(system.arguments) == 2 and bound >= 0.004):
        plans.append(replace(base, method=Method.SURFACE, nodes=8))
    if system.type == 1 and all(o.defuzzifier.weighs_values for o in system.outputs if o.terms):
        plans.append(replace(base, method=Method.INTERPOLATION))
        plans.append(replace(logarithmic, method=Method.EXPONENTS))
    straight = all(term.shape().straight for v in system.inputs for term in v.terms)
    arithmetics = []
    if weakest >= _WEAKEST_PLAIN:
        lost = max(ceil(-log2(weakest)) - 1, 0)
        wider = replace(
            base, grade_bits=base.grade_bits + lost, weight_bits=base.weight_bits + lost
        )
        arithmetics.append(replace(wider, floor=min(weakest, 1.0)))
    if weakest < _STRONG and straight:
        arithmetics.append(replace(base, floor=0.0, grade_bits=max(input_bits, need) + need - 2))
    # A root makes much of a weak strength.
    roots = any(conclusion.hedges for rule in system.rules for conclusion in rule.conclusions)
    if weakest < _STRONG or roots:
        arithmetics.append(logarithmic)
    for plan in arithmetics:
        if plan.weak and system.type > 1:
            # Lower weights may lie far below upper ones.
            plan = replace(plan, weight_bits=2 * plan.weight_bits)
        plans += [replace(plan, method=Method.ADDRESSED), plan]
    return map(_rounded, plans)


def finer(plan: Plan, rung: int) -> Plan:
    """The plan some rungs up a ladder on which everything gets more precise."""
    step = 2 * rung if plan.tune is not Tune.AVR else 8 * (rung // 2)
    return _rounded(
        replace(
            plan,
            grade_bits=plan.grade_bits + (2 * rung if plan.logarithmic else step),
            weight_bits=plan.weight_bits + step,
            value_bits=plan.value_bits + step,
            quotient_bits=plan.quotient_bits + 2 * rung - (rung > 0),
            allowance=plan.allowance / 3**rung,
            nodes=plan.nodes << rung,
        )
    )


def sharpened(plan: Plan, input_bits: int) -> Plan:
    """The plan with grades that tell neighbouring input codes apart.

    A norm such as Łukasiewicz's opens gaps where grades add up to 1, and their rims need that.
    """
    allowance, grade_bits = min(plan.allowance, 2.0**-input_bits / 4), input_bits + 4
    return _rounded(replace(plan, allowance=allowance, grade_bits=max(plan.grade_bits, grade_bits)))


def knobs(system: System, plan: Plan) -> list[str]:
    """What can be made coarser in a plan, and has a say in its program."""
    if plan.method is Method.SURFACE:
        return [
            "value_bits",
            *(["allowance"] if len(system.arguments) == 1 else ["grade_bits", "nodes"]),
        ]
    if plan.method is Method.INTERPOLATION:
        return ["grade_bits", "value_bits", "allowance"]
    if not all(has_closed_form(system, output) for output in system.outputs):
        # Nodes are then most of the cost, and each trial is slow.
        return ["nodes", "grade_bits", "weight_bits", "value_bits"]
    return ["grade_bits", "weight_bits", "value_bits", "allowance", "quotient_bits"]


def coarser(plan: Plan, knob: str, fewest_bits: int) -> Plan:
    """The plan with one thing less precise, or as it is if that would be hopeless."""
    if knob == "allowance":
        return (
            replace(plan, allowance=plan.allowance * 2) if plan.allowance < _LOOSEST_CURVE else plan
        )
    if knob == "nodes":
        return replace(plan, nodes=max(plan.nodes * 2 // 3, 1))
    bytewise = knob != "quotient_bits" and not (knob == "grade_bits" and plan.logarithmic)
    bits = getattr(plan, knob)
    fewer = plan.aligned(bits) - 8 if plan.tune is Tune.AVR and bytewise else bits - 1
    change: dict[str, Any] = {knob: fewer}
    return (
        _rounded(replace(plan, **change))
        if fewer >= max(fewest_bits - 3 * (knob == "grade_bits" and plan.logarithmic), 2)
        else plan
    )
