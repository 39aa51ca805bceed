"""The real command in its own process, under real key presses."""

import json
import subprocess
import sys
import sysconfig
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.processes import family, status
from workbench.ui.settings import Settings


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def xdotool(*arguments):
    return subprocess.run(["xdotool", *map(str, arguments)], capture_output=True, text=True).stdout


@contextmanager
def opened(*arguments):
    command = [sys.executable, "-m", "workbench", "--size", "800x500", *arguments]
    with subprocess.Popen(command) as process:
        try:
            yield process
        finally:
            process.kill()


def quit_by_keys(process):
    window = wait_for(lambda: xdotool("search", "--onlyvisible", "--pid", process.pid)).split()[0]

    def press():
        xdotool("windowfocus", window, "key", "ctrl+q")
        return process.poll() is not None

    wait_for(press)


def test_no_child_outlives_a_killed_window(display, tmp_path):
    program = tmp_path / "spin.lua"
    program.write_text("gpu.swap() while true do end")
    with opened(program) as process:
        children = wait_for(lambda: family(process.pid)[1:])
        wait_for(lambda: sum(int(status(pid)[11]) for pid in children) > 150)
    wait_for(lambda: not any(map(status, children)))


def test_two_windows_run_side_by_side_and_quit_cleanly(display):
    with opened("--panel", "rif") as first, opened("--panel", "rotation") as second:
        quit_by_keys(second)
        quit_by_keys(first)
    assert (first.returncode, second.returncode) == (0, 0)
    assert json.loads(Settings().path.read_text())["window.layout"] == "rif"


def test_the_window_opens_on_the_systems_own_python(display, tmp_path):
    """Debian 12 has Python 3.11.2, whose enums refuse what later ones allow."""
    python = Path("/usr/bin/python{}.{}".format(*sys.version_info))
    if not python.exists():
        pytest.skip("the system has no Python that can use our packages")
    subprocess.run([python, "-m", "venv", "--without-pip", tmp_path], check=True)
    (packages,) = tmp_path.glob("lib/*/site-packages")
    ours = sysconfig.get_path("purelib")
    (packages / "ours.pth").write_text(f"import site; site.addsitedir({ours!r})")
    picture = tmp_path / "window.png"
    options = "--panel", "rif", "--size", "800x500", "--screenshot", picture
    subprocess.run([tmp_path / "bin/python", "-m", "workbench", *options], check=True, timeout=300)
    assert picture.read_bytes().startswith(b"\x89PNG")
