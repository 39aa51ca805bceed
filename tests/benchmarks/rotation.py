"""Rotation's speed. It opens a window: run it under `xvfb-run` if there is no display.

python -m tests.benchmarks.rotation [ANIMATION] also bakes 32 directions of that file.
"""

import itertools
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from imgui_bundle import ImVec2

from tests.rotate.samples import NOISE, NOISE_PIXELS, SAMPLE, baked, in_tiles
from tests.ui.driver import drive, painting
from tests.ui.test_rotation import item
from workbench.pixels.animation import Animation
from workbench.rotate import spr_r
from workbench.rotate.opening import first_setup, whole_setup
from workbench.rotate.pico8.costs import compare_costs
from workbench.rotate.sheet import Sheet, load_sheet
from workbench.runner.trials import printouts
from workbench.ui.panels.rotation import PANEL


def milliseconds(work, *arguments):
    """Return this thread's time, which leaves out a software OpenGL driver's own threads."""
    start = time.thread_time()
    work(*arguments)
    return (time.thread_time() - start) * 1000


def busy_picture(side):
    """The sample sheet's sprites, side by side: far more detail than a sprite of this size has."""
    tiled = np.tile(SAMPLE.animation.rgba(0)[:24, 8:120], (side // 24 + 1, side // 112 + 1, 1))
    return Sheet(Animation(tiled[np.newaxis, :side, :side]), f"{side}.png")


def spr_r_time():
    screen = np.zeros((128, 128), np.uint8)
    arguments = screen, NOISE_PIXELS, 1, 1, 64, 64, 4, 4, False, False, 16, 16
    return statistics.median(milliseconds(spr_r, *arguments, n / 500, 0) for n in range(500))


def bake_seconds(sheet, setup, directions):
    return milliseconds(lambda: baked(sheet, setup, directions=directions)) / 1000


def first_use_seconds():
    """Return how much longer a first turn takes with an empty cache, by the clock."""
    code = "import numpy, workbench.rotate as r; r.turn_frames(numpy.ones((9, 9, 4), 'u1'), [0.1])"
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(2):
            start, environment = time.perf_counter(), os.environ | {"WORKBENCH_CACHE": folder}
            subprocess.run([sys.executable, "-c", code], env=environment, check=True)
            times.append(time.perf_counter() - start)
    return times[0] - times[1]


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def timed_panel(drawn):
    """Return a Rotation panel that adds each frame's setup and CPU time to `drawn`."""

    class Timed(PANEL):
        def draw(self):
            # The sliders are drawn last, so pictures follow the setup that a frame starts with.
            drawn.append((self.lab.setup, milliseconds(painting(super().draw))))

    return Timed


def drag_slider(driver, drawn, path):
    """Return the times of the frames that a drag changes. `drawn` gathers setups and times."""
    ctx, name = driver.ctx, item(driver, path)
    ctx.mouse_move(name)
    middle = ctx.item_info(name).rect_full.get_center()
    ctx.mouse_down(0)
    drawn.clear()
    for step in range(160):
        ctx.mouse_teleport_to_pos(middle + ImVec2(abs(step - 80) - 40, 0))
    times = [now[1] for before, now in itertools.pairwise(drawn) if now[0] != before[0]]
    ctx.mouse_up(0)
    return times


def drag_times(sheet, setup, views=("Turn", "Compare")):
    """Return the panel's CPU time for each frame of a drag of the angle, by view."""
    drawn, results = [], {}

    def script(driver):
        panel = driver.panel("rotation")
        panel.lab.load(sheet, setup)
        for view in views:
            panel.show(view)
            driver.frames(5)
            driver.until(lambda: not driver.workspace.jobs)
            results[view] = drag_slider(driver, drawn, "sidebar/##Angle")

    drive(script, panels=[timed_panel(drawn)], panel="rotation", size=(1440, 900))
    return results


def main():
    def show(what, figure):
        print(f"| {what} | {figure} |", flush=True)

    show("Redraw's first use", f"{first_use_seconds():.1f} s")
    small = busy_picture(32)
    bake_seconds(busy_picture(32), whole_setup(small), 8)
    show("`spr_r`, 32x32", f"{spr_r_time():.2f} ms")
    show("16 directions of 32x32", f"{bake_seconds(small, whole_setup(small), 16):.2f} s")
    for sheet in map(load_sheet, map(Path, sys.argv[1:])):
        seconds = bake_seconds(sheet, first_setup(sheet), 32)
        show(f"32 directions of {sheet.name}", f"{seconds:.1f} s, {peak_megabytes():.0f} MB")
    for sheet in map(busy_picture, (256, 512, 1024)):
        seconds = bake_seconds(sheet, whole_setup(sheet), 8)
        show(f"8 directions of {sheet.name}", f"{seconds:.1f} s, {peak_megabytes():.0f} MB")
    sheet = busy_picture(64)
    for view, times in drag_times(sheet, whole_setup(sheet)).items():
        figures = f"{statistics.mean(times):.1f} ms, {np.percentile(times, 99):.1f} ms"
        show(f"Dragging the angle on 64x64 in {view}, mean and p99", figures)
    with printouts() as run:
        costs = compare_costs(run, NOISE, in_tiles((1, 1), (2, 2), (0, 0)))
    ratio = costs["spr_r"].share / costs["spr_r_fast"].share
    show("Cycles of `spr_r` over the fast one's, 16x16, corner pivot", f"{ratio:.1f}x")


if __name__ == "__main__":
    main()
