"""A seeded monkey drives the window while its files change beneath it. Needs Linux and a display.

python -m tests.benchmarks.monkey [MINUTES [SEED [WINDOWS]]]

The minutes are shared between several windows, which are killed and quit by turns. Each must find
the work that the last one left unsaved.
"""

import ctypes
import gc
import multiprocessing
import os
import random
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

from imgui_bundle import ImVec2, hello_imgui, imgui

from tests.processes import family, megabytes
from tests.ui.driver import drive
from workbench.resources import asset, user_folders
from workbench.ui.file_dialog import FileDialog

SIZE = 1280, 720
SAMPLES = {
    "game ##1 100%s.p8": "sun_skimmer.p8",
    "маяк ]] [red].rif": "rif/lighthouse.rif",
    "sheet.png": "rotation/sheet.png",
    "viewer.lua": "riko4/viewer.lua",
    "picture.rif": "riko4/demo/owl_up.rif",
    "tank.aseprite": "rigs/tank.aseprite",
    "tank.rotation": "rigs/tank.rotation",
    "effect.py": "effects/ridges.py",
}
KEYS = [*"xzpimavjlok", *"space enter escape tab delete _7 left_arrow up_arrow f4 f5 f8".split()]
KEYS += ["f7", "f10"]
CHORDS = "z y s e k o _0 _1 _2 _3 _4 _5".split()


class Monkey:
    def __init__(self, ui, folder, seed):
        self.ui, self.ctx, self.workspace = ui, ui.ctx, ui.workspace
        self.folder, self.dice = folder, random.Random(seed)
        self.actions = 0

    def play(self, seconds):
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            self.act()
            assert not self.workspace.faults, self.workspace.faults
            assert not self.ctx.is_error()

    def act(self):
        self.actions += 1
        if self.workspace.dialogs and isinstance(self.workspace.dialogs[0][1], FileDialog):
            return self.answer_file_dialog()
        weights = {
            self.click: 10, self.drag: 4, self.wheel: 2, self.key: 4, self.command: 3,
            self.open: 1, self.change_file: 1, self.wait: 3,
        }  # fmt: skip
        self.dice.choices(list(weights), list(weights.values()))[0]()
        self.ui.frames(1)

    def file(self):
        return self.folder / self.dice.choice(list(SAMPLES))

    def point(self):
        # Toolbars lie along the tops of the panels.
        y = self.dice.choice([self.dice.uniform(24, SIZE[1]), self.dice.uniform(24, 110)])
        self.ctx.mouse_teleport_to_pos(ImVec2(self.dice.uniform(0, SIZE[0]), y))

    def click(self):
        self.point()
        self.ctx.mouse_click_multi(self.dice.choice([0, 0, 0, 1]), self.dice.choice([1, 1, 1, 2]))

    def drag(self):
        button = self.dice.choice([0, 0, 1])
        self.point()
        self.ctx.mouse_down(button)
        self.point()
        self.point()
        self.ctx.mouse_up(button)

    def wheel(self):
        self.point()
        self.ctx.mouse_wheel_y(self.dice.choice([-1, 1]))

    def key(self):
        chord = imgui.Key.mod_ctrl + imgui.Key[self.dice.choice(CHORDS)]
        self.ctx.key_press(self.dice.choice([chord, imgui.Key[self.dice.choice(KEYS)]]))

    def command(self):
        key, panel = self.dice.choice(list(self.workspace.panels.items()))
        with self.workspace.acting_for(key):
            self.dice.choice([each for each in panel.commands() if each.enabled]).run()

    def wait(self):
        self.ui.frames(12)

    def open(self):
        self.ui.app.drop([self.dice.choice([self.file(), self.file(), self.file(), self.folder])])

    def change_file(self):
        path = self.file()
        data = bytearray(asset(SAMPLES[path.name]).read_bytes())
        place = self.dice.randrange(len(data))
        change = self.dice.choice(["restore", "restore", "restore", "delete", "cut", "flip"])
        data[place] ^= change == "flip"
        path.write_bytes(data[:place] if change == "cut" else data)
        if change == "delete":
            path.unlink()

    def tidy_up(self):
        """Open pictures and running exports rightly hold memory, so they end before a reading."""
        for _, job, _ in self.workspace.jobs:
            job.stop()
        self.ui.until(lambda: not self.workspace.jobs)
        inspector = self.workspace.panels["rif"]
        for tab in list(inspector.tabs):
            inspector.remove(tab)
        self.ui.frames()

    def answer_file_dialog(self):
        """Never browse, so that nothing is written outside the folder."""
        dialog = self.workspace.dialogs[0][1]
        path = self.folder / f"out {Path(dialog.save_as).suffix}" if dialog.save_as else self.file()
        key, _ = self.workspace.dialogs.pop(0)
        with self.workspace.acting_for(key):
            dialog.then(path)
        self.ui.frames(1)


def heap_megabytes():
    """Return what malloc has handed out. Resident memory also has what it keeps for reuse."""

    class Usage(ctypes.Structure):
        _fields_ = [("sizes", ctypes.c_size_t * 10)]

    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = Usage
    sizes = mallinfo().sizes
    mapped, in_arenas = sizes[4], sizes[7]
    return (mapped + in_arenas) / 1e6


def gl_objects():
    gl = ctypes.CDLL("libGL.so.1")
    tests = gl.glIsTexture, gl.glIsFramebuffer, gl.glIsBuffer, gl.glIsProgram, gl.glIsVertexArray
    return sum(test(name) & 1 for test in tests for name in range(1, 100_000))


def unsaved(ui):
    shown = (each.name for panel in ui.workspace.panels.values() for each in panel.unsaved())
    return {*shown, *(name for draft in ui.app.comeback.waiting for name in draft.unsaved)}


def live(ui, folder, minutes, seed, is_killed):
    record = folder.with_name("unsaved.txt")
    left = set(record.read_text().splitlines()) if record.exists() else set()
    assert left <= unsaved(ui), f"lost {left - unsaved(ui)}"
    print(f"\nCame back to {sorted(left)}\n")
    roam(ui, folder, minutes, seed)
    settled = time.monotonic() + 4
    ui.until(lambda: time.monotonic() > settled)
    record.write_text("\n".join(unsaved(ui)))
    if is_killed:
        os.kill(os.getpid(), signal.SIGKILL)


def roam(ui, folder, minutes, seed):
    engine = imgui.test_engine.get_io(hello_imgui.get_imgui_test_engine())
    # The engine's own log would grow all the while.
    quiet = imgui.test_engine.TestVerboseLevel.error
    engine.config_verbose_level = engine.config_verbose_level_on_error = quiet
    ui.app.exit = lambda: None
    monkey, counts = Monkey(ui, folder, seed), []
    print(
        "| Minute | Actions | Heap, MB | Resident | With its processes | Processes | GL objects |"
    )
    print("|--:|--:|--:|--:|--:|--:|--:|")
    for minute in range(1, minutes + 1):
        monkey.play(45)
        monkey.tidy_up()
        gc.collect()
        # OpenGL answers only on the window's own thread, which is where captures run.
        counts.clear()
        ui.app.capture(lambda _: counts.append(gl_objects()))
        ui.until(lambda: counts)
        pids = family(os.getpid())
        memory = f"{heap_megabytes():.0f} | {megabytes(pids[:1]):.0f} | {megabytes(pids):.0f}"
        print(f"| {minute} | {monkey.actions} | {memory} | {len(pids)} | {counts[0]} |", flush=True)
        monkey.play(15)


def open_window(*arguments):
    drive(lambda ui: live(ui, *arguments), size=SIZE, remember=True)


def main(minutes=10, seed=1, windows=5):
    with tempfile.TemporaryDirectory() as home:
        folder = Path(home, "my art")
        folder.mkdir()
        for name, sample in SAMPLES.items():
            shutil.copy(asset(sample), folder / name)
        # With no PATH, the commands that reveal a folder find no file manager to start.
        cache = str(user_folders.user_cache_path.parent)
        os.environ.update(HOME=home, PATH="", XDG_CACHE_HOME=cache)
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
        os.chdir(folder)
        for number in range(windows):
            is_killed = number % 2 == 0 and number < windows - 1
            arguments = folder, minutes // windows, seed * 100 + number, is_killed
            window = multiprocessing.get_context("spawn").Process(
                None, open_window, None, arguments
            )
            window.start()
            window.join()
            assert window.exitcode == -signal.SIGKILL * is_killed


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
