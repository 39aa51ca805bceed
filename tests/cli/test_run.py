import json
import wave
from subprocess import CompletedProcess

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from tests.runner.lasting import lasting_runner, quick_start  # noqa: F401
from workbench.cli.run import app
from workbench.errors import WorkbenchError
from workbench.recordings.replay_files import read_recording
from workbench.resources import asset, user_folders

ROUND = "10:32,11:0,20:17,50:2,70:16,110:0"


@pytest.fixture
def run(quick_start):  # noqa: F811
    """Like `workbench("run", ...)`, but in this process, which is many times quicker."""

    def run(*arguments):
        done = CliRunner().invoke(app, list(map(str, arguments)))
        assert isinstance(done.exception, WorkbenchError | SystemExit | None)
        error = f"{done.exception}\n" * isinstance(done.exception, WorkbenchError)
        return CompletedProcess(arguments, done.exit_code, done.stdout, done.stderr + error)

    return run


def test_buttons_outputs_and_printing(workbench, tmp_path):
    (tmp_path / "a.p8").write_text(
        'cartdata("a") dset(0,1) printh("\\27[2j [b]")\n'
        "n=0 function _update() printh(n..':'..btn()) n+=1 end\n"
        "function _draw() cls(n) pal(5,130,1) end"
    )
    outputs = [f"--{kind}=out.{kind}" for kind in ("png", "gif", "wav", "stats")]
    done = workbench("run", "a.p8", "--frames=5", "--buttons=1:32, 3:0x101", *outputs, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    escape, *lines = done.stdout.splitlines()
    assert "\x1b" not in escape and escape.endswith("[2j [b]")
    assert lines == ["0:0", "1:32", "2:32", "3:257", "4:257"]
    picture = np.array(Image.open(tmp_path / "out.png").convert("RGB"))
    assert picture.shape == (128, 128, 3) and (picture == (0x42, 0x21, 0x36)).all()
    assert Image.open(tmp_path / "out.gif").n_frames == 5
    with wave.open(str(tmp_path / "out.wav")) as sound:
        assert sound.getnframes() / sound.getframerate() == pytest.approx(5 / 30)
    stats = json.loads((tmp_path / "out.stats").read_text())
    assert stats["frames"] == 5 and stats["load_ms"] > 0 and stats["p99_ms"] >= stats["mean_ms"] > 0
    assert not user_folders.user_data_path.exists()


def test_save_data_is_used_when_asked_for_and_an_early_end_is_no_error(run, tmp_path):
    (tmp_path / "a.p8").write_text('cartdata("a") dset(0,dget(0)+1) printh(dget(0))')
    runs = [run(tmp_path / "a.p8", "--frames=99", "--saves") for _ in range(2)]
    assert [(done.returncode, done.stdout) for done in runs] == [(0, "1\n"), (0, "2\n")]


def test_an_error_names_the_carts_file_and_line(workbench, tmp_path):
    (tmp_path / "a.p8").write_text("pico-8 cartridge\nversion 42\n__lua__\nx=1\nx()\n")
    done = workbench("run", tmp_path / "a.p8")
    assert done.returncode == 1 and done.stderr.startswith("a.p8:5: attempt to call")


def test_a_recorded_round_replays_in_a_fresh_process_to_the_same_ram(workbench, run, tmp_path):
    cart, recording = tmp_path / "game.p8", tmp_path / "round.replay"
    cart.write_bytes(asset("sun_skimmer.p8").read_bytes())
    run(cart, "--frames=300", "--seed=5", "--buttons", ROUND, "--record", recording)
    assert len(set(read_recording(recording).checksums)) == 300
    done = workbench("run", cart, "--replay", recording, "--verify")
    assert (done.returncode, done.stderr) == (0, "300 frames match the recording\n")

    # The round starts on frame 10, and that is when the ship's position first matters.
    cart.write_bytes(cart.read_bytes().replace(b"x=0,y=-50", b"x=9,y=-50"))
    done = run(cart, "--replay", recording, "--verify")
    assert done.returncode == 1 and done.stderr.endswith(
        "frame 10 differs from the recording, in the screen\n"
    )
    done = run(cart, "--replay", recording, "--record", f"{recording}2")
    assert done.returncode == 0 and "frame 10 differs" in done.stderr


def test_the_machine_and_the_refresh_rate_can_be_chosen(run, tmp_path):
    (tmp_path / "a.lua").write_text("local _draw while true do _G['gpu'].swap() end")
    options = "--machine=wiki", "--refresh-rate=144", "--frames=144"
    assert run(tmp_path / "a.lua", *options, f"--wav={tmp_path / 'a.wav'}").returncode == 0
    with wave.open(str(tmp_path / "a.wav")) as sound:
        assert sound.getnframes() == pytest.approx(sound.getframerate(), abs=1)


def test_the_profile_names_the_busy_function_first(run, tmp_path):
    (tmp_path / "a.p8").write_text(
        "function idle() end\nfunction busy() for i=1,999 do x=i*i end end\n"
        "function _update() idle() busy() end"
    )
    table = run(tmp_path / "a.p8", "--frames=3", "--profile").stdout
    assert table.index("busy") < table.index("idle")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--buttons=30", "frame:mask pairs"),
        ("--buttons=1:2,1:4", "one button mask for frame 1"),
        ("--frames=0", "expected 1 to"),
        ("--frames=99999 --gif=a.gif", "10,000 frames for a GIF"),
        ("--refresh-rate=50", "30, 60 or 144"),
        ("--verify", "name one with --replay"),
        ("--replay=a.p8", "expected a recording"),
        ("--replay=a.replay --seed=1", "a recording has its own"),
        ("--png=a.p8", "this is a cart"),
        ("--png=missing/a.png", "there is no folder"),
        ("--png=.", "found a folder"),
        ("--png=out --gif=out", "two outputs"),
    ],
)
def test_bad_options_are_refused_with_the_cause(tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.p8").write_text("cls()")
    error = CliRunner().invoke(app, ["a.p8", *options.split()]).exception
    assert isinstance(error, WorkbenchError) and cause in str(error)
    assert (tmp_path / "a.p8").read_text() == "cls()"


def test_an_error_in_a_coroutine_goes_to_stderr_once_and_the_cart_goes_on(run, tmp_path):
    code = "function _update()\n coresume(cocreate(function() x.y=1 end)) printh(1)\nend"
    (cart := tmp_path / "a.p8").write_text(code)
    done = run(cart, "--frames=3")
    message = "a.p8:2: a coroutine failed: attempt to index global 'x' (a nil value)\n"
    assert (done.returncode, done.stdout, done.stderr) == (0, "1\n" * 3, message)


def test_a_slow_test_cart_is_reported_or_run_to_its_end(run, tmp_path):
    (cart := tmp_path / "test.p8").write_text("for i=1,99 do flip() end\nassert(false,'wrong')")
    assert "still in its top-level code or _init" in run(cart).stderr
    done = run(cart, "--until-exit")
    assert done.returncode == 1 and "test.p8:2: assertion failed: wrong" in done.stderr
    cart.write_text("function _init() for i=1,99 do flip() end stop('all passed') end")
    done = run(cart, "--until-exit")
    assert (done.returncode, done.stdout, done.stderr) == (0, "all passed\n", "")
    cart.write_text("function _draw() end")
    done = run(cart, "--until-exit", "--time-limit=0.2")
    assert done.returncode == 1 and "still running" in done.stderr


def test_a_cart_over_a_limit_runs_and_is_named(run, tmp_path):
    (cart := tmp_path / "big.p8").write_text("x=1\n" * 2731 + "printh(x)")
    plain, strict = run(cart), run(cart, "--strict")
    assert (plain.returncode, plain.stdout, strict.returncode) == (0, "1\n", 1)
    assert "big.p8 is too large for PICO-8: 4 tokens over" in plain.stderr


def test_scale_cpu_figures_and_what_differs(run, tmp_path):
    cart, png, gif, stats, tape = (
        tmp_path / f"a.{end}" for end in "p8 png gif json replay".split()
    )
    # memset is 2 cycles a byte, and a frame has 279,620.
    cart.write_text("function _draw() if (t()<.05) memset(0x8000,0,0x7000)\ncls(1) end")
    options = "--png", png, "--gif", gif, "--stats", stats, "--record", tape
    run(cart, "--frames=10", "--scale=3", *options)
    assert Image.open(png).size == Image.open(gif).size == (384, 384)
    figures = json.loads(stats.read_text())
    assert figures["peak_cpu"] == pytest.approx(0.213, abs=0.005)
    assert figures["mean_cpu"] == pytest.approx(0.028, abs=0.003)
    cart.write_text("function _draw() cls(2) rnd() end")
    differs = run(cart, "--replay", tape, "--verify").stderr
    assert differs.endswith(
        "frame 0 differs from the recording, in the screen and the random numbers\n"
    )
