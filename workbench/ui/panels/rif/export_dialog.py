"""Asks which format to export a picture in."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from imgui_bundle import imgui

from workbench.formats.rif import Layout
from workbench.ui import dialogs, theme
from workbench.ui.theme import em
from workbench.ui.widgets import controls


class ExportFormat(NamedTuple):
    name: str
    suffix: str
    description: str
    keeps_mask: bool = True
    layout: Layout = Layout.RIV2


FORMATS = (
    ExportFormat("PNG", ".png", "Keeps every slot and the mask"),
    ExportFormat("GIF", ".gif", "Keeps the colours and the mask"),
    ExportFormat("BMP", ".bmp", "Keeps the colours and the mask"),
    ExportFormat("PICO-8 sheet", ".p8", "Into a new cart, or one of yours", keeps_mask=False),
    ExportFormat("RIF", ".rif", "For today's Riko4"),
    ExportFormat("RIF, old layout", ".rif", "For the Riko4 of early 2017", False, Layout.RIF1),
)


class ExportChoice:
    title = "Export"

    def __init__(self, transparent_pixels: int, then: Callable[[ExportFormat], object]) -> None:
        self.transparent_pixels, self.then = transparent_pixels, then
        self.chosen = FORMATS[0]

    def draw(self) -> dialogs.Outcome:
        for each in FORMATS:
            if imgui.radio_button(each.name, each is self.chosen):
                self.chosen = each
            imgui.same_line(em(10))
            if self.transparent_pixels and not each.keeps_mask:
                loss = f"{each.description}. Transparent pixels become slot 0"
                controls.caption(loss, theme.WARNING if each is self.chosen else theme.MUTED)
            else:
                controls.caption(each.description)
        if dialogs.confirm("Export…"):
            return partial(self.then, self.chosen)
        imgui.same_line()
        return dialogs.cancel if imgui.button("Cancel") else None
