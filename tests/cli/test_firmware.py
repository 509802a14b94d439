"""`firmware` and `check`, with simavr for a board. Nothing here may reach for a network."""

import json
import random
import re
import shutil

import pytest
import serial
from fuzzgen_hdl.protocol import line

import fuzzgen
from fuzzgen.cli import main
from fuzzgen.driver.firmware import make_firmware
from fuzzgen.driver.folder import BuildFolder
from fuzzgen.emit import c
from fuzzgen.program import Builder, run
from fuzzgen.toolchain import offline, platformio
from fuzzgen.toolchain.process import ToolError, run_tool
from tests import tools
from tests.boards import DIALOGUE, avr_board, bootloader, hex_bytes, terminal
from tests.hardware import write
from tests.models import example
from tests.programs import codes, finish, port, tunable


@pytest.fixture(autouse=True)
def no_network(tmp_path, monkeypatch):
    attempts = tools.refuse_network(tmp_path / "guard", monkeypatch)
    yield
    assert attempts.read_text() == ""


@pytest.fixture(scope="module")
def compiled():
    return fuzzgen.compile(example("pd49_sugeno"))


@pytest.fixture
def folder(compiled, tmp_path):
    return compiled.write(tmp_path / "año de $pruebas").path


def firmware(folder, *options, board="uno"):
    return main(["firmware", str(folder), "--board", board, *options])


def check(folder, board, *options):
    with board as name:
        return main(["check", str(folder), "--port", name, "--vectors", "25", *options])


def for_program(program, folder, board="uno"):
    write(c.sources(program, c.CStyle(narrow=True, small=False)), folder)
    return make_firmware(program, folder, board, lambda n: codes(program, n), offline=True)


def test_an_uno_runs_it_and_agrees_with_the_reference(folder, tmp_path, monkeypatch, capsys):
    scratch = tools.scratch_folder(tmp_path / "más tarde", monkeypatch)
    assert firmware(folder, "--offline", "--json") == 0
    made = json.loads(capsys.readouterr().out)
    image = folder / "firmware" / "uno" / "pd49_sugeno.hex"
    assert (made["firmware"], made["flash"]) == (str(image), len(hex_bytes(image)))
    _, data, zeros = run_tool(["avr-size", image.with_suffix(".elf")]).stdout.split()[6:9]
    assert made["ram"] == int(data) + int(zeros)
    assert BuildFolder.open(folder).measurements()["firmware-uno"]["flash"] == made["flash"]
    assert not list(scratch.iterdir())

    assert check(folder, avr_board(image)) == 0
    said = capsys.readouterr().out
    assert "0 mismatches in 25 samples" in said
    mean, worst = re.search(r"self-test: 0 mis.* mean (\S+) us, worst (\S+) us", said).groups()
    assert 5 < float(mean) <= float(worst) < 100

    other = fuzzgen.compile(example("pd49_sugeno"), output_bits=12)
    assert check(other.write(tmp_path / "other").path, avr_board(image)) == 1
    assert "runs another build" in capsys.readouterr().err


def test_wrong_firmware_fails_the_check_and_its_own_self_test(folder, capsys):
    source = folder / "c" / "pd49_sugeno.c"
    text, count = re.subn(r"out->u = ", "out->u = 1u ^ ", source.read_text("utf-8"))
    assert count
    source.write_text(text, "utf-8")
    assert firmware(folder, "--offline") == 0
    capsys.readouterr()
    assert check(folder, avr_board(folder / "firmware/uno/pd49_sugeno.hex"), "--json") == 1
    found = json.loads(capsys.readouterr().out)
    assert len(found["mismatches"]) == 25
    assert found["self_test"].startswith("self-test: 32 mismatches in 32 samples")


def test_it_answers_each_kind_of_line_on_a_mega(tmp_path):
    program = tunable()
    made = for_program(program, tmp_path, "mega")
    with avr_board(made.firmware, "atmega2560") as name, serial.Serial(name, timeout=60) as board:
        assert board.readline().startswith(b"self-test: 0 mismatches")
        for question, row in DIALOGUE:
            board.write(question)
            wanted = line(run(program, [row])[0], [program.outputs[0].port.bits, 1]) if row else "!"
            assert board.readline().decode() == wanted + "\n"


def test_a_silent_or_missing_port_is_one_line(folder, tmp_path, capsys):
    assert check(folder, terminal(lambda _, stopping: stopping.wait()), "--timeout", "0.3") == 1
    assert main(["check", str(folder), "--port", str(tmp_path / "ttyNone")]) == 1
    silent, missing = capsys.readouterr().err.splitlines()
    assert "upload one with --upload" in silent
    assert "ttyNone" in missing


def test_upload_writes_the_image_through_avrdude(folder):
    flash = bytearray(b"\xff" * 32768)
    with bootloader(flash) as name:
        assert firmware(folder, "--offline", "--upload", "--port", name) == 0
    assert flash.startswith(hex_bytes(folder / "firmware/uno/pd49_sugeno.hex"))


def test_any_board_that_the_users_platformio_has(folder, tmp_path, monkeypatch, capsys):
    home = tmp_path / "home"
    offline.prepare_home(home)
    boards = home / "platforms" / "atmelavr" / "boards"
    manifest = json.loads((boards / "uno.json").read_text())
    (boards / "our_own.json").write_text(json.dumps(manifest))
    (boards / "bare.json").write_text(json.dumps(manifest | {"frameworks": []}))
    monkeypatch.setenv("PLATFORMIO_CORE_DIR", str(home))
    assert firmware(folder, board="our_own") == 0
    project = folder / "firmware" / "our_own"
    assert "platform = atmelavr\nboard = our_own\n" in (project / "platformio.ini").read_text()
    assert check(folder, avr_board(project / "pd49_sugeno.hex")) == 0
    assert firmware(folder, board="bare") == 1
    assert "bare has no Arduino core" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("board", offline.BOARDS)
def test_each_offline_board_builds_and_runs(board, folder, tmp_path):
    assert firmware(folder, "--offline", board=board) == 0
    offline.prepare_home(tmp_path / "home")
    manifest = tmp_path / "home" / "platforms" / "atmelavr" / "boards" / f"{board}.json"
    mcu = json.loads(manifest.read_text())["build"]["mcu"]
    assert check(folder, avr_board(folder / "firmware" / board / "pd49_sugeno.hex", mcu)) == 0


@pytest.mark.parametrize("board", ["esp32dev", "../uno"])
def test_a_board_that_offline_lacks_is_refused(board, folder, capsys):
    assert firmware(folder, "--offline", board=board) == 1
    assert "--offline builds for uno, " in capsys.readouterr().err


def tables():
    builder, rng = Builder(), random.Random(0)
    x = builder.input(port("x", 13))
    parts = [x.lookup(name, (rng.getrandbits(16) for _ in range(1 << 13))) for name in "ab"]
    return finish(builder, "large", parts)


def cells():
    builder = Builder()
    x = builder.input(port("x", 10))
    array = builder.array("cell", [0] * 1024, x.range)
    array[x] = x
    return finish(builder, "large", [array[1023 - (x >> 1)]])


@pytest.mark.parametrize(
    ("program", "sizes"),
    [(tables, r"32,\d+ B of flash .* has 32,256 B"), (cells, r"2,0\d+ B of RAM .* has 2,048 B")],
)
def test_too_large_a_model_is_refused_before_linking(program, sizes, tmp_path):
    with pytest.raises(ToolError, match=rf"does not fit the uno: .*{sizes}.*--optimize size"):
        for_program(program(), tmp_path)
    assert not (tmp_path / "firmware").exists()


def test_a_compiler_that_crashes_hangs_or_is_interrupted_leaves_the_last_firmware(
    folder, tmp_path, monkeypatch, capsys
):
    scratch = tools.scratch_folder(tmp_path / "scratch", monkeypatch)
    assert firmware(folder, "--offline") == 0
    with (folder / "c" / "pd49_sugeno.c").open("a") as source:
        source.write("/* changed */\n")
    before = tools.contents(folder)

    tools.fake_tool(tmp_path / "crashing", "avr-g++", "kill -SEGV $$", monkeypatch)
    assert firmware(folder, "--offline") == 1
    assert "PlatformIO failed" in capsys.readouterr().err

    hung = tools.HungTool(tmp_path / "interrupted", "avr-g++", monkeypatch)
    arguments = ["firmware", folder, "--board", "uno", "--offline"]
    assert tools.interrupt(arguments, hung) == "fuzzgen: interrupted"

    hung = tools.HungTool(tmp_path / "hung", "avr-g++", monkeypatch)
    monkeypatch.setattr(platformio, "PATIENCE", 4)
    assert firmware(folder, "--offline") == 1
    assert "PlatformIO did not finish in 4 s" in capsys.readouterr().err
    hung.assert_gone()
    assert tools.contents(folder) == before
    assert not list(scratch.iterdir())

    shutil.rmtree(folder / "firmware")
    tools.fake_tool(tmp_path / "absent", "avr-g++", "exit 127", monkeypatch)
    monkeypatch.setattr(platformio, "PATIENCE", 600)
    assert firmware(folder, "--offline") == 1
    assert (folder / "firmware" / "uno" / "platformio.ini").exists()
