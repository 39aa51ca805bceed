"""No command destroys a file, and none ends in a traceback. These run the real command."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tests.links import link
from tests.rotate.samples import ship_cart
from workbench.formats.p8 import read_p8, replace_bytes, write_p8
from workbench.resources import asset

COMMAND = [sys.executable, "-m", "workbench"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("game.p8").write_bytes(ship_cart(b"#include ship.lua\nreload(0,0,1,'data.p8')"))
    Path("ship.lua").write_text("-- my code\nfunction _draw() end")
    Path("data.p8").write_bytes(write_p8(b"", b"x=1"))
    Path("cart without suffix").write_bytes(write_p8(b"", b"x=1"))
    Path("game.p8.png").write_bytes(b"a cart, even if it is damaged")
    Path("reader.lua").write_text('io.open("mine.png"):read("*a") gpu.swap()')
    Image.new("RGB", (3, 2), "red").save("mine.png")
    Path("notes.json").write_text("[1]")
    link("link.png", "mine.png") or os.link("mine.png", "link.png")
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rotate game.p8 --angle 0 -o ship.lua --force", "this job reads"),
        ("rotate mine.png --angle 0 -o link.png --force", "this job reads"),
        ("run game.p8 --png game.p8.png --force", "this is a cart"),
        ("run game.p8 --record data.p8 --force", "this is a cart"),
        ("run game.p8 --png ship.lua --force", "this job reads"),
        ("run reader.lua --png mine.png --force", "this job reads"),
        ("run game.p8 --png new.png --gif NEW.png", "two outputs"),
        ("glass --png game.p8.png --force", "this is a cart"),
        ("glass --p8 data.p8", "--force"),
        ("glass --svg new.svg --png mine.png", "--force"),
        ("run game.p8 --wav new.wav --png mine.png", "--force"),
        ("run game.p8 --frames 900000000 --stats notes.json", "--force"),
        ("rotate game.p8 --bake 4 -o notes.png", "notes.json: the file exists already"),
        ("convert game.p8 mine.png", "--force"),
        ("--screenshot data.p8 --force", "this is a cart"),
    ],
)
def test_a_refused_command_changes_nothing(folder, workbench, line, message):
    before, done = contents(folder), workbench(*line.split())
    assert done.returncode == 1 and message in done.stderr.splitlines()[-1]
    assert contents(folder) == before


def test_a_cart_is_known_by_its_contents_too(folder, workbench):
    assert "this is a cart" in workbench("glass", "--svg", "cart without suffix", "--force").stderr


def test_the_same_bytes_are_no_replacement_and_force_replaces(folder, workbench):
    line = ["glass", "--size", "20x20", "--png", "out.png"]
    assert [workbench(*line, *more).returncode for more in ([], [], ["--time", "1"])] == [0, 0, 1]
    first = Path("out.png").read_bytes()
    assert workbench(*line, "--time", "1", "--force").returncode == 0
    assert Path("out.png").read_bytes() != first


@pytest.mark.parametrize(("answer", "replaced"), [(b"y\n", True), (b"\n", False)])
def test_at_a_terminal_it_asks(folder, answer, replaced):
    ours, theirs = pytest.importorskip("pty", reason="Windows has no such terminal").openpty()
    os.write(ours, answer)
    done = subprocess.run([*COMMAND, "glass", "--png", "mine.png"], stdin=theirs, stderr=theirs)
    assert b"Replace?" in os.read(ours, 1 << 16)
    assert (done.returncode == 0, Image.open("mine.png").width > 3) == (replaced, replaced)


def test_a_replaced_cart_keeps_a_backup_with_its_permissions(folder, workbench):
    Path("data.p8").chmod(0o600)
    before, mode = Path("data.p8").read_bytes(), Path("data.p8").stat().st_mode & 0o777
    assert "data.p8.bak" in workbench("glass", "--frames", "1", "--p8", "data.p8", "--force").stderr
    assert Path("data.p8.bak").read_bytes() == before
    assert [Path(each).stat().st_mode & 0o777 for each in ("data.p8", "data.p8.bak")] == [mode] * 2


def test_a_picture_does_not_cover_a_level_unasked(folder, workbench):
    cell = 0x1000 + 8 * 128 + 5
    Path("level.p8").write_bytes(replace_bytes(write_p8(b"", b"map()"), cell, b"\1"))
    Image.new("RGB", (128, 128)).save("tall.png")
    before, refused = contents(folder), workbench("convert", "tall.png", "level.p8", "--force")
    assert "map rows 40 to 40" in refused.stderr and "--over-map" in refused.stderr
    assert contents(folder) == before
    assert workbench("convert", "mine.png", "level.p8", "--force").returncode == 0
    assert read_p8(Path("level.p8").read_bytes()).rom[cell] == 1
    done = workbench("convert", "tall.png", "level.p8", "--force", "--over-map")
    assert "map rows 40 to 40 changed too" in done.stderr
    assert read_p8(Path("level.p8").read_bytes()).rom[cell] == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_no_draft_outlives_a_stopped_write(folder, number):
    stop = f"import os, signal; os.fsync = lambda _: signal.raise_signal({int(number)})"
    code = f"{stop}\nfrom workbench.cli.main import main\nmain()"
    before = contents(folder)
    line = [sys.executable, "-c", code, "glass", "--png", "mine.png", "--force"]
    done = subprocess.run(line, capture_output=True)
    assert (done.returncode, done.stderr) == (128 + number, b"")
    assert contents(folder) == before


@pytest.mark.skipif(os.name == "nt", reason="Windows has no signal for one process group's Ctrl+C")
def test_ctrl_c_in_a_run_says_nothing(folder):
    Path("loud.p8").write_bytes(write_p8(b"", b"printh(1) function _draw() end"))
    line, pipe = [*COMMAND, "run", "loud.p8", "--frames", "900000000"], subprocess.PIPE
    with subprocess.Popen(line, stdout=pipe, stderr=pipe, start_new_session=True) as process:
        process.stdout.readline()
        time.sleep(0.1)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)


def test_a_closed_pipe_says_nothing():
    line = [*COMMAND, "rif", "info", *[asset("rif/lighthouse.rif")] * 50]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_closed_pipe_ends_only_a_run_that_has_nothing_to_write(folder):
    Path("loud.p8").write_bytes(write_p8(b"", b"function _draw() printh(t()) end"))
    for options in ["--profile", "--png", "o.png"], ["--frames", "900000000"]:
        line = [*COMMAND, "run", "loud.p8", *options]
        with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.close()
            assert (process.stderr.read(), process.wait()) == (b"", 0)
    assert Image.open("o.png").size == (128, 128)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a device that is always full")
def test_a_full_disk_gives_one_line():
    line = [*COMMAND, "rif", "info", asset("rif/lighthouse.rif")]
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "the output: No space left on device\n")


def test_a_rom_is_read_as_a_sheet(folder, workbench):
    Path("game.p8.rom").write_bytes(read_p8(ship_cart()).rom.ljust(0x8000, b"\0"))
    for source, target in ("game.p8.rom", "a.png"), ("game.p8", "b.png"):
        assert workbench("rotate", source, "--angle", "0.25", "-o", target).returncode == 0
    assert np.array_equal(Image.open("a.png"), Image.open("b.png"))


def test_each_frame_of_a_gif_lasts_as_long_as_it_did(folder, workbench):
    Path("fast.p8").write_bytes(write_p8(b"", b"function _update60() cls(t()*60) end"))
    Path("slow.p8").write_bytes(
        write_p8(b"", b"function _update() cls(t()*30) if(t()>=.2) load'fast'\nend")
    )
    workbench("run", "slow.p8", "--frames", "30", "--gif", "a.gif")
    delays = [each.info["duration"] for each in ImageSequence.Iterator(Image.open("a.gif"))]
    assert set(delays[:5]) == {30, 40} and set(delays[-5:]) == {20}


def test_a_long_line_is_printed_whole(folder, workbench):
    Path("long.lua").write_text('print(("x"):rep(100000)) gpu.swap()')
    assert workbench("run", "long.lua").stdout == "x" * 100_000 + "\n"
