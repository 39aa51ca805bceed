"""Opens what a released version stored. The files in `stored/` were written by commit 7883cda."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from workbench.console import Launch
from workbench.console.kinds import resolve, save_folder
from workbench.rotate.bake import bake
from workbench.rotate.rig.puppet import puppet_of
from workbench.rotate.setup_files import encode_setup, read_setup
from workbench.rotate.sprite import rgba_of
from workbench.ui.settings import Settings


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(Path(__file__).with_name("stored"), tmp_path / "stored"))


def test_settings(stored):
    settings = Settings()
    settings.path = stored / "settings.json"
    settings.load()
    assert [settings.get("console.volume", 0), settings.get("recent", [])] == [35, ["ship.p8"]]


def test_cartdata(stored, workbench):
    folder = save_folder(resolve(Launch(stored / "tally.p8")))
    folder.mkdir(parents=True)
    shutil.copy(stored / "id-tally.txt", folder)
    assert workbench("run", stored / "tally.p8", "--saves", "--buttons", "2:32,3:0").stdout == "4\n"


def test_a_recording(stored, workbench):
    done = workbench("run", stored / "tally.p8", "--replay", stored / "tally.replay", "--verify")
    assert (done.returncode, done.stdout) == (0, "3\n")


def test_an_overlay(stored, workbench):
    program = stored / "diary" / "diary.lua"
    shutil.copytree(stored / "overlay", save_folder(resolve(Launch(program))))
    program.write_text('print(io.open("diary.txt"):read("*a"), io.open("old.txt") == nil)')
    assert workbench("run", program, "--saves").stdout == "a day\n\ttrue\n"


def test_a_setup_bakes_the_same_frames_with_its_retouches(stored):
    sheet, setup = read_setup(stored / "dim.rotation")
    assert (setup.position, setup.angle, len(setup.retouches)) == ((60, 70), 0.3, 4)
    result = bake(puppet_of(sheet, setup), setup)
    frames = np.hstack([frame.within(result.bounds) for (frame,) in result.pictures])
    then = np.asarray(Image.open(stored / "dim_frames.png").convert("RGBA"))
    assert np.array_equal(rgba_of(frames, result.palette), then * (then[..., 3:] > 0))

    (stored / "new.rotation").write_bytes(encode_setup(setup, sheet, stored))
    assert read_setup(stored / "new.rotation")[1] == setup


def test_a_recording_that_a_correction_changes_says_so(stored, workbench):
    """This cart draws a number that the released version printed wrongly."""
    cart, replay = stored / "tiny.p8", stored / "tiny.replay"
    done = workbench("run", cart, "--replay", replay)
    assert (done.returncode, done.stdout) == (0, "pressed\n")
    assert "made before corrections to the console" in done.stderr
    assert "has changed since" not in done.stderr


def test_a_setup_of_version_2_keeps_what_was_guessed_for_it(stored):
    """Commit c11f563 wrote it and its frames. It took the first sprite, and hid all the white."""
    sheet, setup = read_setup(stored / "frogs.rotation")
    result = bake(puppet_of(sheet, setup), setup)
    frames = np.hstack([frame.within(result.bounds) for (frame,) in result.pictures])
    then = np.asarray(Image.open(stored / "frogs_frames.png"))
    assert np.array_equal(rgba_of(frames, result.palette), then)
