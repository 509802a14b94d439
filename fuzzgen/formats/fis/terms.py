"""Terms of MATLAB's dialect: type-1, MATLAB's own type-2, and the pairs of the IT2-FLS Toolbox."""

import re

from fuzzgen.formats.assemble import distinct
from fuzzgen.formats.errors import FormatError, at, choose
from fuzzgen.formats.fis import vocabulary
from fuzzgen.formats.fis.sections import Section, TermLine
from fuzzgen.formats.shapes import open_ended, step
from fuzzgen.model import (
    Footprint,
    Formula,
    Linear,
    Number,
    Points,
    Ramp,
    Shape,
    Term,
    Trapezoid,
    Triangle,
    make_shape,
)

_NOTHING = Points(((0.0, 0.0),))


def _shape(kind: str, numbers: list[float]) -> Shape:
    if kind == "discretemf":
        return make_shape("points", numbers)
    ours, order = choose("shape", kind, vocabulary.SHAPES)
    # Old versions of MATLAB pad every list to four numbers with zeros.
    padded = len(numbers) == 4 and not any(numbers[len(order) :])
    if len(numbers) != len(order) and not padded:
        raise FormatError(f"{kind} takes {len(order)} parameters, not {len(numbers)}")
    if kind.lower() in ("linsmf", "linzmf"):
        if numbers[0] > numbers[1]:
            raise FormatError(f"the parameters of {kind} must not decrease")
        if numbers[0] == numbers[1]:  # a step, whose direction a ramp cannot hold
            return step(numbers[0], rises=kind.lower() == "linsmf")
    return open_ended(ours, [numbers[place] for place in order])


def _formula(numbers: list[float], inputs: list[str]) -> Formula:
    if len(numbers) == 1:
        return Number(numbers[0])
    return Linear(tuple(zip(inputs, numbers, strict=False)), numbers[-1])


def _value(term: TermLine, inputs: list[str], *, intervals: bool) -> Term:
    """With `intervals`, the numbers may be those of one end followed by those of the other."""
    numbers, count = term.vectors[0], 1 if term.kind.lower() == "constant" else len(inputs) + 1
    if len(term.vectors) > 1 or len(numbers) not in (count, 2 * count if intervals else count):
        raise FormatError(f"{term.kind} takes {count} number(s), not {sum(map(len, term.vectors))}")
    first, last = _formula(numbers[:count], inputs), _formula(numbers[-count:], inputs)
    return Term(term.name, last, footprint=Footprint(lower=first) if first != last else None)


def _lagged(term: TermLine, shape: Shape) -> Footprint:
    match term.vectors[1:]:
        case [[scale], [left]]:
            right = left
        case [[scale], [left, right]]:
            pass
        case _:
            raise FormatError("a type-2 term ends in [lower scale],[left lag right lag]")
    if scale == 0:
        return Footprint(lower=_NOTHING)
    if isinstance(shape, Triangle | Trapezoid) or not (left or right):
        return Footprint(scale, (left, right))
    if isinstance(shape, Ramp):
        lag = left if shape.foot < shape.shoulder else right
        if 0 <= lag < 1:
            foot = shape.foot + lag * (shape.shoulder - shape.foot)
            return Footprint(scale, lower=Ramp(foot, shape.shoulder))
    raise FormatError(
        f"what MATLAB makes of a lag on a {term.kind} is not known; set the lag to 0, or give "
        "the lower function in a .toml model"
    )


def _pair(name: str, upper: TermLine, lower: TermLine) -> Term:
    shapes = []
    for term in (upper, lower):
        with at(term.line):
            if len(term.vectors) > 1 or not term.vectors[0]:
                raise FormatError("expected one list of numbers, with the height last")
            shapes.append(_shape(term.kind, term.vectors[0][:-1]))
    height, lower_height = upper.vectors[0][-1], lower.vectors[0][-1]
    with at(lower.line):
        if not 0 <= lower_height <= height <= 1 or not height:
            raise FormatError(f"the heights must be 0 <= {lower_height:.15g} <= {height:.15g} <= 1")
        share, function = (lower_height / height, shapes[1]) if lower_height else (1, _NOTHING)
        return Term(name, shapes[0], height, Footprint(share, lower=function))


def _pairs(section: Section) -> tuple[Term, ...]:
    uppers, lowers = section.terms("u"), section.terms("l")
    if len(uppers) != len(lowers) or section.terms():
        raise FormatError(f"each term of [{section.title}] needs an MFnU line and an MFnL line")
    names = distinct(re.sub(r"(?<=.)_U$|(?<=[a-z0-9])U$", "", upper.name) for upper in uppers)
    return tuple(map(_pair, names, uppers, lowers))


def terms_of(section: Section, inputs: list[str], *, intervals: bool) -> tuple[Term, ...]:
    section.allow("Name", "Range", "NumMFs", "CrispInterval")
    if section.terms("u") or section.terms("l"):
        return _pairs(section)
    terms = []
    for term in section.terms():
        with at(term.line):
            if term.kind.lower() in ("constant", "linear"):
                terms.append(_value(term, inputs, intervals=intervals))
                continue
            shape = _shape(term.kind, term.vectors[0])
            footprint = _lagged(term, shape) if len(term.vectors) > 1 else None
            terms.append(Term(term.name, shape, footprint=footprint))
    return tuple(terms)
