"""The speed of stacks. It opens a window: run it under `xvfb-run` if there is no display."""

import statistics
from dataclasses import replace

import numpy as np

from tests.benchmarks.rotation import busy_picture, drag_times, milliseconds
from workbench.pixels.animation import Animation
from workbench.pixels.grids import Grid
from workbench.rotate.bake import bake
from workbench.rotate.opening import whole_setup
from workbench.rotate.rig.editing import with_part
from workbench.rotate.rig.puppet import puppet_of
from workbench.rotate.rig.sources import Reader
from workbench.rotate.shadows import Shadow
from workbench.rotate.sheet import Sheet
from workbench.rotate.slicing import stacked
from workbench.rotate.stacks import Stack


def stack(count, side):
    """Slices full of detail, with shaded sides, an outline and a shadow."""
    picture = busy_picture(side).animation.rgba(0)
    column = np.vstack([np.roll(picture, n // 3, axis=1) for n in range(count)])
    sheet = Sheet(Animation(column[np.newaxis]), "slices.png")
    setup = whole_setup(sheet)
    setup = stacked(setup, Reader(sheet, setup.selection), "body", grid=Grid((side, side)))
    rig = with_part(setup.rig, "body", stack=Stack(outline="#000000", shaded=True))
    return sheet, replace(setup, rig=replace(rig, shadow=Shadow()), directions=32)


def bake_seconds(sheet, setup):
    return milliseconds(lambda: bake(puppet_of(sheet, setup), setup)) / 1000


def main():
    for count, side in (16, 32), (64, 64), (128, 128):
        seconds = bake_seconds(*stack(count, side))
        print(f"| 32 directions of {count} slices of {side}x{side} | {seconds:.2f} s |", flush=True)
    for count, side in (16, 32), (64, 64):
        for view, times in drag_times(*stack(count, side), ["Turn"]).items():
            figures = f"{statistics.mean(times):.1f} ms, {np.percentile(times, 99):.1f} ms"
            what = f"Dragging {count} slices of {side}x{side} in {view}, mean and p99"
            print(f"| {what} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
