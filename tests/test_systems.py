"""What goes differently on Windows and macOS. `tests/windows/run` runs these under Wine."""

import ctypes
import os
import shutil
import stat
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from tests.processes import is_running, wait_for_end
from workbench import files
from workbench.children import OUT_OF_MEMORY, cause_of_death
from workbench.errors import WorkbenchError
from workbench.formats.reach import is_private
from workbench.machines.luajit import MAC_INSTALL
from workbench.resources import asset, cache_folder, user_folders
from workbench.ui.drafts import Drafts

ROOT = Path(__file__).parents[1]
on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows does this")

# Starts a child that evaluates what it is asked.
WITH_A_CHILD = """
import os, signal, sys, time
from workbench.children import kill_family, start_child
child, channel = start_child("workbench.parallel")
def ask(question):
    channel.send(question)
    return channel.receive()
ask(eval)
"""


def python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=900, **options)


def test_tests_use_no_real_user_folder(private_home):
    own = (
        user_folders.user_config_path,
        user_folders.user_data_path,
        user_folders.user_pictures_path,
    )
    assert all(each.is_relative_to(private_home) for each in (*own, Path.home()))
    assert cache_folder().is_relative_to(ROOT)


def test_nothing_is_timed_by_the_clock_that_windows_ticks_64_times_a_second():
    sources = (ROOT / "workbench").rglob("*.py")
    assert not [path.name for path in sources if b"time.monotonic" in path.read_bytes()]


def test_any_name_can_be_printed_into_a_pipe(tmp_path, workbench):
    path = shutil.copy(asset("rif/lighthouse.rif"), tmp_path / "спрайт.rif")
    done = workbench("rif", "info", path, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, "спрайт.rif" in done.stdout) == (0, True)


@on_windows
def test_wildcards_are_expanded(tmp_path, workbench):
    for name in "a.rif", "b.rif":
        shutil.copy(asset("rif/lighthouse.rif"), tmp_path / name)
    done = workbench("rif", "info", "*.rif", cwd=tmp_path)
    assert (done.returncode, "a.rif" in done.stdout, "b.rif" in done.stdout) == (0, True, True)


@on_windows
def test_a_file_that_is_held_open_is_waited_for_and_then_named(tmp_path, monkeypatch):
    path = tmp_path / "ship.rif"
    threading.Timer(0.3, path.open("wb").close).start()
    files.write_atomic(path, b"new")
    monkeypatch.setattr(files, "REPLACE_TRIES", 2)
    with path.open("rb"), pytest.raises(WorkbenchError, match="another program has it open"):
        files.write_atomic(path, b"newer")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"new"]


@contextmanager
def running(code):
    """Yield the first line that some code prints, while it waits. Then kill it."""
    command, pipe = [sys.executable, "-u", "-c", f"{code}\ninput()"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        try:
            yield process.stdout.readline()
        finally:
            process.kill()


@pytest.mark.parametrize("ending", ["", "kill_family(child)"])
def test_what_a_child_starts_ends_with_it_and_with_its_parent(ending):
    sleeper = [sys.executable, "-c", "import time; time.sleep(300)"]
    start = f"__import__('subprocess').Popen({sleeper}).pid"
    with running(f"{WITH_A_CHILD}pid = ask({start!r})\n{ending}\nprint(child.pid, pid)") as line:
        child, grandchild = line.split()
        if ending:
            wait_for_end([child, grandchild])
        else:
            assert is_running(child) and is_running(grandchild)
    wait_for_end([child, grandchild])


def test_redraws_compilers_end_with_their_parent(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path))
    code = "from workbench.rotate.redraw.first_use import _compilers\n"
    with running(f"{code}print(*(each.pid for each in _compilers()))") as line:
        first, second = line.split()
    wait_for_end([first, second], seconds=60)
    assert not list(tmp_path.rglob("*.nbi"))


@on_windows
def test_ctrl_c_reaches_only_the_parent():
    press = """
try:
    os.kill(0, signal.CTRL_C_EVENT)
    time.sleep(30)
except KeyboardInterrupt:
    time.sleep(1)
    print(ask("6 * 7"))
"""
    # The flag gives it a console of its own, which keeps the key from the tests.
    done = python(WITH_A_CHILD + press, creationflags=subprocess.CREATE_NO_WINDOW)
    assert (done.stdout, done.stderr) == ("42\n", "")


def test_a_draft_is_free_once_its_process_is_killed():
    code = """from workbench.ui.drafts import Drafts, Snapshot, as_it_is
drafts = Drafts()
drafts.keep({"rif": Snapshot(as_it_is, ("work",))})
print(drafts.flush())"""
    with closing(Drafts()) as drafts:
        with running(code) as line:
            assert (line, drafts.left_behind()) == ("True\n", [])
        # Windows frees a killed process's locks a moment later.
        deadline = time.monotonic() + 10
        while not (left := drafts.left_behind()):
            assert time.monotonic() < deadline
        with drafts.taking_over(left[0]):
            assert (left[0].state, drafts.left_behind()) == ("work", [])


@on_windows
def test_a_folder_that_a_flag_hides_is_private(tmp_path):
    (tmp_path / "AppData").mkdir()
    path = tmp_path / "AppData/notes.txt"
    path.touch()
    assert not is_private(path, tmp_path)
    ctypes.windll.kernel32.SetFileAttributesW(str(path.parent), stat.FILE_ATTRIBUTE_HIDDEN)
    assert is_private(path, tmp_path)


def test_a_missing_cpp_runtime_is_named_with_its_remedy():
    code = "import workbench.systems as s, workbench.cli.main as m\n"
    done = python(f"{code}s.lacks_cpp_runtime = lambda: True\nm.main()")
    assert done.returncode == 1 and "MSVCP140.dll" in done.stderr and "winget" in done.stderr


def test_a_crash_is_named():
    assert cause_of_death(3221225477) == "access violation"


def test_memory_is_capped_where_the_system_has_no_limit_for_it():
    grow = "while True: held.append(b'x' * 10**7); time.sleep(0.01); assert len(held) < 100"
    watch = "import time, workbench.children as c; c.watch_memory(c.systems.peak_memory() + 10**8)"
    # Linux starts a process's peak at its parent's, so a small parent stands in for pytest.
    parent = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))"
    done = python(parent, sys.executable, "-c", f"{watch}; held = []\n{grow}")
    assert done.returncode == OUT_OF_MEMORY


@on_windows
def test_an_effect_outlives_a_handled_native_exception_and_names_a_crash(tmp_path):
    from tests.glass.effects import meshes
    from workbench.glass.party.effect import Effect, EffectError

    source = """import ctypes, faulthandler
def fx(d, a, b, sz, mouse, t):
    try:
        ctypes.windll.kernel32.RaiseException(0xC0000005, 0, 0, None)
    except OSError:
        pass
    if t:
        faulthandler._read_null()
"""
    with pytest.raises(EffectError, match=r"party\.py:8: crashed"):
        meshes(Effect(tmp_path / "party.py", source), 0, 0, 1)


def test_without_luajit_the_console_gives_the_readmes_command(tmp_path, workbench):
    (tmp_path / "lupa").mkdir()
    (tmp_path / "lupa/__init__.py").touch()
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")]).rstrip(os.pathsep)
    done = workbench("run", asset("sun_skimmer.p8"), env=os.environ | {"PYTHONPATH": path})
    assert done.returncode == 1 and done.stderr.strip().endswith(MAC_INSTALL)
    assert MAC_INSTALL in (ROOT / "README.md").read_text("utf-8")


def test_both_machines_and_the_debugger_run_on_the_systems_own_luajit():
    """This is the way that a Mac gets its console. `tests/run` builds that lupa."""
    folder = Path(sys.prefix, "system-lupa")
    if not folder.is_dir():
        pytest.skip("needs the system's LuaJIT, with its headers")
    code = """import sys
from workbench.machines.luajit import luajit
from workbench.runner import play
print(luajit().__name__)
for path in sys.argv[1:]:
    with play(path) as game:
        game.step(90, buttons=32)
        print(game.image.pixels.sum(), path.endswith(".p8") and game.eval("{1.5*3,'a'}"))
"""
    programs = asset("sun_skimmer.p8"), asset("riko4/demo/fireflies.lua")
    wheel = python(code, *programs).stdout.splitlines()
    system = python(code, *programs, env=os.environ | {"PYTHONPATH": str(folder)})
    assert system.stdout.splitlines() == ["lupa.lua", *wheel[1:]], system.stderr
    assert wheel[1].endswith("[4.5, 'a']") and len(wheel) == 3
