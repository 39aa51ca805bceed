"""The built wheel, run from outside the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from workbench.pixels import palettes

ROOT = Path(__file__).parents[1]
FOLDERS = {"workbench": "workbench"} | {n: f"workbench/{n}" for n in ("shaders", "assets", "docs")}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    source = folder / "source"
    for name in FOLDERS:
        shutil.copytree(
            ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__", ".*")
        )
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    site = folder / "site päckages"
    zipfile.ZipFile(next(folder.glob("pixel_workbench-*.whl"))).extractall(site)
    return source, site


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_the_wheel_holds_every_file_and_shows_all_four_panels(installed, display, workbench):
    source, site = installed
    expected = {f"{to}/{name}" for of, to in FOLDERS.items() for name in files_in(source / of)}
    assert expected - files_in(site) == set()

    picture = site.parent / "window.png"
    result = workbench("--screenshot", picture, "--size", "1280x720", cwd=site)
    assert result.returncode == 0, result.stderr
    pixels = np.asarray(Image.open(picture))
    assert pixels.shape == (720, 1280, 3)

    def shows(part, colour):
        return (part == colour).all(axis=-1).sum() > 20

    assert shows(pixels[:330, :530], (0x50, 0xD0, 0xFF)), "the glass's sky"
    assert shows(pixels[:330, 540:], palettes.PICO8[8]), "the ship"
    assert shows(pixels[340:, :740], palettes.RIKO4[13]), "the RIF's sunset"
    assert shows(pixels[340:, 750:], palettes.PICO8[10]), "the game's sun"


def test_without_a_display_one_line_names_the_commands_that_work(workbench):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    result = workbench(env=environment)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert "needs a display" in line
    assert "run, rotate, rif, convert and glass" in line


def test_without_opengl_3_3_one_line_says_so(display, workbench):
    result = workbench(env=os.environ | {"MESA_GL_VERSION_OVERRIDE": "2.1"})
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert "OpenGL 3.3" in line


def test_a_screenshot_of_a_bad_file_fails_with_the_cause(display, workbench, tmp_path):
    (tmp_path / "empty.p8").touch()
    result = workbench("--screenshot", "out.png", "empty.p8", cwd=tmp_path)
    assert result.returncode == 1
    assert "empty.p8: the file is empty" in result.stderr
    assert not (tmp_path / "out.png").exists()
