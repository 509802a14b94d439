"""The benchmarks' baseline: plain float C with every rule written out and 101-point sets.

It has the header of the fixed-point build, so it converts codes to floats and back.
"""

import numpy as np

from fuzzgen.driver.measure import TIMED_ROWS, c_folder, emulate
from fuzzgen.driver.probes import Probes
from fuzzgen.model import MIN, And, Call, Input, Is, Linear, Name, Negation, Not, Number, Power
from fuzzgen.model.hedges import Modified
from fuzzgen.model.inference import concluding
from fuzzgen.model.shapes import Polyline, Shape
from fuzzgen.model.sources import joiner, sources

POINTS = 101
PRELUDE = """
#include <math.h>
#define HELPER static __attribute__((noinline, unused)) float
#define least fminf
#define most fmaxf
HELPER gaussian(float x, float c, float s) { float z = (x - c) / s; return expf(-0.5f * z * z); }
HELPER gaussian2(float x, float a, float s, float b, float t) {
    return (x < a ? gaussian(x, a, s) : 1) * (x > b ? gaussian(x, b, t) : 1);
}
HELPER bell(float x, float c, float w, float s) {
    return 1 / (1 + powf(fabsf((x - c) / w), 2 * s));
}
HELPER sigmoid(float x, float c, float s) { return 1 / (1 + expf(-s * (x - c))); }
HELPER s(float x, float a, float b) {
    float t = x <= a ? 0 : x >= b ? 1 : (x - a) / (b - a);
    return t < 0.5f ? 2 * t * t : 1 - 2 * (1 - t) * (1 - t);
}
HELPER z(float x, float a, float b) { return 1 - s(x, a, b); }
HELPER pi(float x, float a, float b, float c, float d) { return s(x, a, b) * z(x, c, d); }
HELPER probor(float a, float b) { return a + b - a * b; }
HELPER einstein(float a, float b) { return a * b / (2 - (a + b - a * b)); }
HELPER einstein_sum(float a, float b) { return (a + b) / (1 + a * b); }
"""
CURVES = ("gaussian", "gaussian2", "bell", "sigmoid", "s", "z", "pi")
ANDS = {"min": "least({}, {})", "product": "({} * {})", "einstein": "einstein({}, {})"}
ORS = {
    "max": "most({}, {})",
    "probor": "probor({}, {})",
    "sum": "({} + {})",
    "bounded_sum": "least(1, {} + {})",
    "einstein": "einstein_sum({}, {})",
}
ENDINGS = {
    "centroid": ("total += m; moment += m * y;", "moment / total"),
    "som": ("if (m > total) { total = m; moment = y; }", "moment"),
    "lom": ("if (m >= total) { total = m; moment = y; }", "moment"),
    "mom": (
        "if (m > total) { total = m; moment = y; count = 1; }"
        " else if (m == total) { moment += y; count += 1; }",
        "moment / count",
    ),
    "bisector": ("total += m; sums[k] = total;", "halfway(sums, total)"),
}


class Inexpressible(Exception):
    """The model has something that the baseline lacks."""


def known(table, key):
    if str(key) not in table:
        raise Inexpressible(str(key))
    return table[str(key)]


def literal(number):
    return f"({float(number)!r}f)"


def hedged(grade, hedges):
    for hedge in hedges:
        if hedge != Not() and type(hedge) is not Power:
            raise Inexpressible(str(hedge))
        grade = f"(1 - {grade})" if hedge == Not() else f"powf({grade}, {literal(hedge.exponent)})"
    return grade


def grade(shape, x):
    if isinstance(shape, Modified):
        height = f"{literal(shape.height)} * " * (shape.height != 1)
        return hedged(f"({height}{grade(shape.shape, x)})", shape.hedges)
    if isinstance(shape, Polyline):
        text = literal(shape.vertices[-1][1])
        for (a, p), (b, q) in reversed([*zip(shape.vertices, shape.vertices[1:], strict=False)]):
            line = f"{literal(p)} + ({x} - {literal(a)}) * {literal((q - p) / (b - a or 1))}"
            text = f"{x} < {literal(b)} ? {line} : {text}" if a < b else text
        return f"({x} < {literal(shape.vertices[0][0])} ? {literal(shape.vertices[0][1])} : {text})"
    if shape.kind not in CURVES:
        raise Inexpressible(shape.kind)
    return f"{shape.kind}({x}, {', '.join(map(literal, shape.parameters))})"


def folded(template, parts, empty="0"):
    text = parts[0] if parts else empty
    for part in parts[1:]:
        text = template.format(text, part)
    return text


class Writer:
    def __init__(self, compiled):
        self.system, self.program = compiled.system, compiled.program
        if (
            self.system.type > 1
            or self.system.decisions
            or self.system.inputs != self.system.arguments
        ):
            raise Inexpressible("no plain type-1 system")
        self.lines, self.grades = [], {}
        self.crisp = {
            b.port.name: self.let(
                f"{literal(b.port.low)} + in->{b.port.field} * {literal(b.port.step)}"
            )
            for b in self.program.inputs
        }
        self.strengths = []
        for rule, block in self.system.rules_in_blocks():
            weight = f" * {literal(rule.weight)}" * (rule.weight != 1)
            self.strengths.append(self.let(self.condition(rule.condition, block) + weight))
        for binding in self.program.outputs:
            port, value = binding.port, self.value(binding.port.name)
            code = f"({value} - {literal(port.low)}) * {literal(1 / port.step)} + 0.5f"
            self.lines.append(f"out->{port.field} = most(0, least({port.top}, {code}));")

    def let(self, text):
        self.lines.append(f"const float v{len(self.lines)} = {text};")
        return f"v{len(self.lines) - 1}"

    def joined(self, rules, join):
        parts = [hedged(self.strengths[index], hedges) for index, hedges in rules]
        return folded(known(ORS, join or "max"), parts)

    def condition(self, part, block):
        if isinstance(part, Negation):
            return f"(1 - {self.condition(part.part, block)})"
        if not isinstance(part, Is):
            both = isinstance(part, And)
            norm = known(ANDS, block.conjunction) if both else known(ORS, block.disjunction)
            return folded(norm, [self.condition(p, block) for p in part.parts], str(int(both)))
        variable = self.system.variable(part.variable)
        if not isinstance(variable, Input):
            earlier = concluding(self.system, part, before=len(self.strengths))
            return hedged(f"least(1, {self.joined(earlier, variable.accumulation)})", part.hedges)
        key = part.variable, part.term
        if key not in self.grades:
            self.grades[key] = self.let(grade(variable.term(part.term).shape(), self.crisp[key[0]]))
        return hedged(self.grades[key], part.hedges)

    def formula(self, formula):
        match formula:
            case Number(value):
                return literal(value)
            case Name(name):
                return self.value(name)
            case Linear(slopes, offset):
                terms = (
                    f" + {literal(slope)} * {self.value(name)}" for name, slope in slopes if slope
                )
                return f"({literal(offset)}{''.join(terms)})"
            case Call("+" | "-" | "*" | "/" as sign, (a, b)):
                return f"({self.formula(a)} {sign} {self.formula(b)})"
            case Call(function, arguments):
                names = {"neg": "-", "abs": "fabsf", "^": "powf", "min": "least", "max": "most"}
                listed = ", ".join(map(self.formula, arguments))
                return f"{names.get(function, function + 'f')}({listed})"
        raise Inexpressible("Tsukamoto")

    def value(self, name):
        if name not in self.crisp:
            output = self.system.output(name)
            found = sources(self.system, output)
            heights = [self.let(self.joined(source.rules, joiner(output))) for source in found]
            way = self.weighted if output.defuzzifier.weighs_values else self.sampled
            total, value = way(output, found, heights)
            self.crisp[name] = self.let(f"{total} > 0 ? {value} : {literal(output.fallback)}")
        return self.crisp[name]

    def weighted(self, output, found, heights):
        total = self.let(" + ".join(heights) or "0")
        terms = [f"{h} * {self.formula(s.meaning)}" for h, s in zip(heights, found, strict=True)]
        return total, f"({' + '.join(terms) or 0})" + f" / {total}" * output.defuzzifier.averages

    def sampled(self, output, found, heights):
        step, result = known(ENDINGS, output.defuzzifier)
        implied = ANDS["min" if output.implication == MIN else "product"]
        pairs = zip(heights, found, strict=True)
        parts = [
            implied.format(h, grade(s.meaning, "y"))
            for h, s in pairs
            if isinstance(s.meaning, Shape)
        ]
        place = f"{literal(output.low)} + k * {literal(output.span / (POINTS - 1))}"
        total, value = f"total{len(self.lines)}", f"value{len(self.lines)}"
        if "halfway" in result:
            result = f"({{ int k = 0; while (sums[k] < total / 2) ++k; {place}; }})"
        self.lines.append(
            f"float {total}, {value}; {{ float total = 0, moment = 0, count = 0, sums[{POINTS}];\n"
            f"for (int k = 0; k < {POINTS}; ++k) {{ const float y = {place};\n"
            f"const float m = {folded(known(ORS, output.joins_sets_by), parts)};\n{step} }}\n"
            f"{total} = total; {value} = {result}; }}"
        )
        return total, value


def measure_baseline(compiled, mcu, rows=TIMED_ROWS):
    """Its measurement, and its median error as a share of the range, which shows that it works."""
    program, name = compiled.program, compiled.program.name
    body = "\n".join(Writer(compiled).lines)
    signature = f"bool {name}_eval(const {name}_in_t *in, {name}_out_t *out)"
    source = f'#include "{name}.h"\n{PRELUDE}\n{signature}\n{{\n{body}\nreturn true;\n}}\n'
    codes = Probes.of(compiled.system, program).uniform(rows)
    with c_folder({**compiled.c_sources(), f"c/{name}.c": source}) as folder:
        results, measurement = emulate(program, folder, mcu, codes)
    wanted = compiled.system(
        np.column_stack([b.port.decode(c) for b, c in zip(program.inputs, codes.T, strict=True)])
    )
    errors = [
        np.abs(b.port.decode(results[:, k]) - wanted[:, k]) / (b.port.high - b.port.low)
        for k, b in enumerate(program.outputs)
    ]
    return measurement, float(np.median(np.max(errors, axis=0)))
