"""The speed of keeping the light. It opens a window: run it under `xvfb-run` with no display."""

import statistics
from dataclasses import replace

import numpy as np

from tests.benchmarks.rotation import drag_slider, milliseconds, peak_megabytes, timed_panel
from tests.rotate.samples import baked
from tests.ui.driver import drive
from workbench.pixels.animation import Animation
from workbench.resources import asset
from workbench.rotate.light.choices import Light
from workbench.rotate.opening import whole_setup
from workbench.rotate.rig.model import Rig
from workbench.rotate.rig.puppet import puppet_of
from workbench.rotate.sheet import Sheet, load_sheet

BEETLE = load_sheet(asset("rigs/beetle.png")).animation.rgba(0)


def beetles(side):
    sheet = Sheet(Animation(np.tile(BEETLE, (side // 32, side // 32, 1))[np.newaxis]), "")
    return sheet, replace(whole_setup(sheet), rig=Rig(light=Light()))


def drag_times(side):
    """Return the panel's CPU time for each frame of a drag, by slider."""
    drawn, results = [], {}

    def script(driver):
        panel = driver.panel("rotation")
        panel.lab.load(*beetles(side))
        panel.show("Light")
        for window, name in ("sidebar", "Angle"), ("view/light", "Lamp"):
            driver.frames(5)
            driver.until(lambda: panel.light.study and not driver.workspace.jobs)
            results[name] = drag_slider(driver, drawn, f"{window}/##{name}")

    drive(script, panels=[timed_panel(drawn)], panel="rotation", size=(1440, 900))
    return results


def main():
    def show(what, figure):
        print(f"| {what} | {figure} |", flush=True)

    baked(*beetles(32), directions=8)
    took = milliseconds(lambda: baked(*beetles(32), directions=32)) / 1000
    show("32 directions of 32x32, with the study", f"{took:.2f} s")
    for side in 32, 256, 1024:
        took = milliseconds(puppet_of(*beetles(side)).art.lighting.study, Light()) / 1000
        show(f"Studying {side}x{side}", f"{took:.2f} s, {peak_megabytes():.0f} MB")
    for name, times in drag_times(64).items():
        figures = f"{statistics.mean(times):.1f} ms, {np.percentile(times, 99):.1f} ms"
        show(f"Dragging the {name.lower()} on 64x64, mean and p99", figures)


if __name__ == "__main__":
    main()
