"""Runs the manual's commands and examples, and follows its links."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from workbench.resources import asset

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SUBCOMMANDS = ("run", "rotate", "rif", "convert", "glass")


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("workbench ")]


def pages_with(find):
    return pytest.mark.parametrize("page", list(filter(find, PAGES)), ids=lambda page: page.name)


@pytest.fixture
def folder(tmp_path):
    """A reader's folder, with the files that the examples suppose."""
    shutil.copytree(ROOT / "assets", tmp_path / "assets")
    shutil.copytree(asset("rif"), tmp_path / "art")
    shutil.copy(asset("rif/lighthouse.rif"), tmp_path / "ship.rif")
    shutil.copy(asset("sun_skimmer.p8"), tmp_path / "game.p8")
    Image.open(asset("rotation/sheet.png")).crop((8, 0, 32, 24)).save(tmp_path / "ship.png")
    Image.radial_gradient("L").save(tmp_path / "photo.png")
    return tmp_path


@pages_with(commands)
def test_commands(page, folder, workbench, display):
    for arguments in commands(page):
        if arguments[0] not in SUBCOMMANDS and "--screenshot" not in arguments:
            arguments += ["--screenshot", "window.png", "--force"]
        result = workbench(*arguments, cwd=folder)
        assert result.returncode == 0, (arguments, result.stderr)


@pages_with(lambda page: blocks(page, "python"))
def test_python_examples(page, folder):
    for code in blocks(page, "python"):
        (folder / "example.py").write_text(code, encoding="utf-8")
        as_effect = ["-m", "workbench", "glass", "--png", "effect.png", "--effect"]
        command = [sys.executable, *as_effect * ("def fx(" in code), "example.py"]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr


@pages_with(lambda page: any("gpu." in code for code in blocks(page, "lua")))
def test_riko4_examples(page, folder, workbench):
    for code in blocks(page, "lua"):
        (folder / "example.lua").write_text(code, encoding="utf-8")
        result = workbench("run", "example.lua", "--png", "last.png", cwd=folder)
        assert result.returncode == 0, result.stderr
        assert len(Image.open(folder / "last.png").getcolors()) > 1


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    links = {
        page: {
            (page.parent / target).resolve()
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
        }
        for page in PAGES
    }
    assert [target for targets in links.values() for target in targets if not target.exists()] == []
    assert set(PAGES[1:]) <= links[PAGES[0]]
