"""Carts with a screenshot of one frame each: NAME.p8, and screenshots/NAME_fNN.png."""

import re

import numpy as np
from PIL import Image

from workbench.console import Inputs, Launch
from workbench.machines.pico8.machine import Pico8

# Some versions of PICO-8 save black as this.
OFF_BLACK = (2, 4, 8)


def difference(cart, frames, screenshot):
    machine = Pico8(Launch(cart))
    frame = [machine.step(Inputs()) for _ in range(frames)][-1]
    if frame.fault:
        return str(frame.fault)
    expected = np.array(Image.open(screenshot).convert("RGB"))
    expected[(expected == OFF_BLACK).all(axis=2)] = 0
    wrong = np.argwhere((frame.palette[frame.pixels] != expected).any(axis=2))
    return f"{len(wrong)} pixels differ, from {wrong[0][::-1].tolist()}" if len(wrong) else ""


def checks(repository):
    folder = repository / "test/carts"
    for screenshot in sorted((folder / "screenshots").glob("*.png")):
        if name := re.fullmatch(r"(.+)_f(\d+)", screenshot.stem):
            yield name[1], difference(folder / f"{name[1]}.p8", int(name[2]), screenshot)
