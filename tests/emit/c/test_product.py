"""What a firmware engineer needs of the C: no warnings, safe names, and several models at once."""

import re
from dataclasses import replace

import pytest

import fuzzgen
from fuzzgen import model as m
from fuzzgen.driver.measure import c_folder, measure_mcu
from fuzzgen.driver.simulate import simulate
from fuzzgen.model.renaming import renamed
from fuzzgen.toolchain.process import run_tool
from tests.checks import WARNINGS, assert_no_warnings
from tests.models import example
from tests.outside import ROOT

BUILDS = [
    ("fan9", {}),
    ("pd49_sugeno", {"tunable": {"u.NB": (-1, 0)}, "input_bits": 10}),
    ("it2_pd25", {"optimize": "size"}),
    ("anfis16", {"tune": "arm"}),
    ("cluster8x6", {"optimize": "size", "tolerance": 0.0002}),
]
AWKWARD = [
    ("int", "module", "*/ #error x /*"),
    ("温度", "Влажность", "Lüfter 100%"),
    ("a b", "a-b", "A_B"),
    ("1st", "\\\n??/", 'in"; $finish; `x'),
]


@pytest.fixture(scope="module", params=BUILDS, ids=lambda build: build[0])
def compiled(request):
    name, options = request.param
    return fuzzgen.compile(example(name), **options)


def test_no_warnings(compiled):
    assert_no_warnings(compiled)


@pytest.mark.parametrize("mcu", ["uno", "mega", "m0+", "m4", "rv32imc"])
def test_bits_match_on_every_chip_with_no_static_ram(compiled, mcu):
    measured = measure_mcu(compiled, mcu)
    assert measured.static_ram == 0 and 0 < measured.mean <= measured.worst


def cppcheck(compiled, *flags):
    with c_folder(compiled.c_sources()) as folder:
        command = ["cppcheck", "--quiet", "--std=c99", "--template={id}", *flags, "c"]
        return set(run_tool(command, cwd=folder).stderr.decode().split())


def test_cppcheck_is_clean(compiled):
    assert cppcheck(compiled, "--enable=warning,portability,performance") == set()


def test_every_misra_deviation_is_documented(compiled):
    found = {name.removeprefix("misra-c2012-") for name in cppcheck(compiled, "--addon=misra")}
    page = (ROOT / "docs" / "microcontrollers.md").read_text("utf-8").partition("## MISRA")[2]
    documented = {
        r for cell in re.findall(r"^\| ([\d., ]+) \|", page, re.M) for r in cell.split(", ")
    }
    assert found and found <= documented


@pytest.mark.parametrize("names", AWKWARD)
def test_names_stay_text(names, tmp_path):
    model = renamed(
        example("fan9"), dict(zip(("temperature", "humidity", "speed"), names, strict=True))
    )
    compiled = fuzzgen.compile(replace(model, name=names[0]), tolerance=0.01)
    assert_no_warnings(compiled)
    folder = compiled.write(tmp_path / "build")
    assert [port["name"] for port in folder.summary["inputs"]] == list(names[:2])
    assert [check.mismatches for check in simulate(folder, rows=20)] == [0, 0]


def test_two_models_link_into_one_cpp_program():
    first, second = (
        fuzzgen.compile(example(name), input_bits=10) for name in ("fan9", "pd49_sugeno")
    )
    main = """
        #include <cstdio>
        #include "fan9.h"
        #include "pd49_sugeno.h"
        int main() {
            const fan9_in_t a = {fan9_temperature_to_code(25), 60000};
            const pd49_sugeno_in_t b = {
                pd49_sugeno_error_to_code(0.3), pd49_sugeno_delta_to_code(-7)};
            fan9_out_t x;
            pd49_sugeno_out_t y;
            if (fan9_eval(&a, &x) && pd49_sugeno_eval(&b, &y))
                std::printf("%.9f %.9f",
                    fan9_speed_from_code(x.speed), pd49_sugeno_u_from_code(y.u));
        }"""
    with c_folder({**first.c_sources(), **second.c_sources(), "c/main.cpp": main}) as folder:
        run_tool(["cc", "-c", "fan9.c", "pd49_sugeno.c"], cwd=folder / "c")
        run_tool(["c++", *WARNINGS, "main.cpp", "fan9.o", "pd49_sugeno.o"], cwd=folder / "c")
        printed = run_tool([folder / "c" / "a.out"]).stdout.split()
    assert list(map(float, printed)) == pytest.approx([*first([25, 1e9]), *second([0.3, -7])])


def test_a_classifiers_codes_are_named():
    model = example("pd49_sugeno")
    flat = replace(model.outputs[0], name="v", terms=(m.Term("ZE", m.Number(0.1)),), hidden=True)
    always = m.RuleBlock((m.Rule(m.And(()), (m.Conclusion("v", "ZE"),)),))
    decision = m.Decision("verdict", ("go up", "stay"), ("u", "v"))
    outputs = (replace(model.outputs[0], hidden=True), flat)
    compiled = fuzzgen.compile(
        replace(model, outputs=outputs, blocks=(*model.blocks, always), decisions=(decision,))
    )
    assert compiled([[0.5, 0.5], [0, 0]])[:, 0].tolist() == [0, 1]
    assert "pd49_sugeno_VERDICT_GO_UP = 0" in compiled.c_sources()["c/pd49_sugeno.h"]
    assert '"verdict": 0 is "go up", 1 is "stay"' in compiled.files()["hdl/pd49_sugeno.v"]
