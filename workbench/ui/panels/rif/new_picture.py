"""Asks for the size of a new picture."""

from collections.abc import Callable
from functools import partial

import numpy as np
from imgui_bundle import imgui

from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import RIKO4
from workbench.ui import dialogs
from workbench.ui.widgets import controls

LONGEST_SIDE = 4096


class NewPicture:
    title = "New picture"

    def __init__(self, then: Callable[[IndexedImage], object]) -> None:
        self.then = then
        self.width, self.height, self.is_transparent = 32, 32, True

    def draw(self) -> dialogs.Outcome:
        self.width = controls.number_box("Width", self.width, 1, LONGEST_SIDE, "In pixels")
        imgui.same_line()
        self.height = controls.number_box("Height", self.height, 1, LONGEST_SIDE, "In pixels")
        self.is_transparent = imgui.checkbox("Transparent", self.is_transparent)[1]
        if dialogs.confirm("Create"):
            shape = self.height, self.width
            mask = np.ones(shape, np.bool_) if self.is_transparent else None
            return partial(self.then, IndexedImage(np.zeros(shape, np.uint8), RIKO4, mask))
        imgui.same_line()
        return dialogs.cancel if imgui.button("Cancel") else None
