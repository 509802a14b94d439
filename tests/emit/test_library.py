"""The C folder as a library for each build system."""

import json
import shutil

import pytest
import serial

import fuzzgen
from fuzzgen.toolchain.platformio import platformio
from fuzzgen.toolchain.process import run_tool
from tests import tools
from tests.boards import arduino_build, avr_board
from tests.hardware import write
from tests.models import example

MAIN = """
#include <stdio.h>
#include "fan9.h"
int main(void)
{
    const fan9_in_t in = {fan9_temperature_to_code(20), fan9_humidity_to_code(50)};
    fan9_out_t out;
    fan9_eval(&in, &out);
    printf("speed = %.4f\\n", fan9_speed_from_code(out.speed));
    return 0;
}
"""
# Each sets `library`'s target up as its own build system would, and names it `model`.
CMAKE = {
    "cmake": """
add_subdirectory("${library}" model)
add_library(model ALIAS fuzzgen_fan9)
get_target_property(found fuzzgen::fan9 NAME)
""",
    "esp-idf": """
set(ESP_PLATFORM 1)
function(idf_component_register)
  cmake_parse_arguments(given "" "" "SRCS;INCLUDE_DIRS" ${ARGN})
  add_library(model ${given_SRCS})
  target_include_directories(model PUBLIC ${given_INCLUDE_DIRS})
endfunction()
add_subdirectory("${library}" model)
""",
    "zephyr": """
add_library(everywhere INTERFACE)
function(zephyr_include_directories)
  target_include_directories(everywhere INTERFACE ${ARGN})
endfunction()
function(zephyr_library_named)
  add_library(model)
  target_link_libraries(model PUBLIC everywhere)
endfunction()
function(zephyr_library_sources)
  target_sources(model PRIVATE ${ARGN})
endfunction()
file(STRINGS "${library}/zephyr/module.yml" entry REGEX "^  cmake: ")
string(REPLACE "  cmake: " "" entry "${entry}")
add_subdirectory("${library}/${entry}" model)
""",
}


@pytest.fixture(scope="module")
def compiled():
    return fuzzgen.compile(example("fan9"))


@pytest.fixture(scope="module")
def library(compiled, tmp_path_factory):
    return compiled.write(tmp_path_factory.mktemp("library") / "año 1").path / "c"


def assert_prints_the_reference(printed, compiled):
    name, value = printed.decode().split(" = ")
    assert (name, float(value)) == ("speed", pytest.approx(compiled([20, 50])[0], abs=1e-4))


def first_line(image):
    with avr_board(image) as name, serial.Serial(name, timeout=60) as board:
        board.readline()
        return board.readline()


@pytest.mark.parametrize("system", CMAKE)
def test_cmake_and_stand_ins_for_esp_idf_and_zephyr(system, library, compiled, tmp_path):
    lists = f"""cmake_minimum_required(VERSION 3.13)
project(user C)
{CMAKE[system]}
add_executable(user main.c)
target_link_libraries(user model)
"""
    write({"CMakeLists.txt": lists, "main.c": MAIN}, tmp_path)
    run_tool(["cmake", f"-Dlibrary={library}", "-B", "out"], cwd=tmp_path)
    run_tool(["cmake", "--build", "out"], cwd=tmp_path)
    assert_prints_the_reference(run_tool([tmp_path / "out" / "user"]).stdout, compiled)


def test_platformio_builds_the_example_with_the_library(library, compiled, tmp_path, monkeypatch):
    from platformio.package.manifest.schema import ManifestSchema

    ManifestSchema().load_manifest(json.loads((library / "library.json").read_text()))
    attempts = tools.refuse_network(tmp_path / "guard", monkeypatch)
    shutil.copytree(library, tmp_path / "lib" / "fan9")
    shutil.copytree(library / "examples" / "fan9_example", tmp_path / "src")
    settings = "[env:firmware]\nplatform = atmelavr\nboard = uno\nframework = arduino\n"
    (tmp_path / "platformio.ini").write_text(settings)
    with platformio(use_network=False) as tool:
        image = tool.build(tmp_path).image
    assert attempts.read_text() == ""
    assert_prints_the_reference(first_line(image), compiled)


def test_arduinos_own_builder_builds_the_example(library, compiled, tmp_path):
    shutil.copytree(library, tmp_path / "libraries" / "fan9")
    sketch = tmp_path / "libraries/fan9/examples/fan9_example/fan9_example.ino"
    assert_prints_the_reference(first_line(arduino_build(sketch, tmp_path)), compiled)
