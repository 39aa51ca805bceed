"""How fast rigs are dragged and baked. It opens a window, so it may need `xvfb-run`."""

import math
import statistics
from dataclasses import replace

import numpy as np

from tests.benchmarks.rotation import bake_seconds, busy_picture, timed_panel
from tests.ui.driver import drive
from workbench.rotate.opening import whole_setup
from workbench.rotate.rig.model import Part, Rig, Source
from workbench.rotate.rig.tracks import Keyframe, Motion, Track


def chain(side, columns, rows, frames=0):
    """Cut a busy picture into a grid of parts. Each hangs on the last, and all of them swing."""
    sheet = busy_picture(side)
    setup, size, parts = whole_setup(sheet), (side // columns, side // rows), []
    for number in range(columns * rows):
        x, y = number % columns * size[0], number // columns * size[1]
        source = Source(selection=replace(setup.selection, corners=((x, y),), size=size))
        parent = str(number - 1) if number else ""
        parts.append(Part(str(number), parent, (x + 2, y + size[1] // 2), source, (x, y)))
    keys = Keyframe(0, -7), Keyframe(frames // 2 or 1, 23, "linear")
    tracks = tuple(Track(each.name, "angle", keys) for each in parts)
    motions = (Motion("swing", frames, tracks=tracks),) if frames else ()
    return sheet, replace(setup, rig=Rig(tuple(parts), motions=motions))


def drag_times():
    """Turn the first part, so that all twelve move. Return the panel's CPU time for each frame."""
    times = []

    def script(driver):
        panel = driver.panel("rotation")
        panel.lab.load(*chain(64, 3, 4))
        panel.show("Rig")
        driver.frames(5)
        board, panel.rig.editor.chosen = panel.rig.board, "0"
        x, y = board.on_canvas(board.whole.to_screen(2, 8))
        driver.point_at(board.canvas, x - 8, y)
        driver.ctx.mouse_down(0)
        times.clear()
        for step in range(160):
            turn = math.radians(step * 2)
            place = board.canvas.last_view.to_screen(x - 8 * math.cos(turn), y + 8 * math.sin(turn))
            driver.ctx.mouse_teleport_to_pos(place)
        assert abs(panel.rig.editor.postures["0"].angle) > 300
        times.append(None)

    drive(script, panels=[timed_panel(times)], panel="rotation", size=(1440, 900))
    return [each for _, each in times[: times.index(None)]]


def main():
    bake_seconds(*chain(32, 2, 3), 8)
    for side in 32, 64, 128:
        seconds = bake_seconds(*chain(side, 2, 3, frames=12), 8)
        print(
            f"| Six parts on {side}x{side}, 12 frames, 8 directions | {seconds:.1f} s |", flush=True
        )
    times = drag_times()
    figures = f"{statistics.mean(times):.1f} ms, {np.percentile(times, 99):.1f} ms"
    print(f"| Dragging 12 parts on 64x64, CPU a frame, mean and p99 | {figures} |")


if __name__ == "__main__":
    main()
