"""Two pictures side by side, and where they differ."""

from pathlib import Path

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from numpy.typing import NDArray

from workbench.formats.sheets import PICTURE_SUFFIXES, read_picture
from workbench.pixels.compare import differences
from workbench.pixels.image import IndexedImage
from workbench.pixels.quantize import Picture, index_colours
from workbench.ui import theme
from workbench.ui.panels.rif.palettes import NamedPalette
from workbench.ui.panels.rif.panes import Pane, draw_panes
from workbench.ui.panels.rif.tab import DocumentTab, Tab
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import PixelCanvas

MARK_SLOT = 64
MARK_COLOUR = 255, 64, 160


class CompareTab(Tab):
    """Follows edits in the tabs that it compares, and changes to a file."""

    icon = icons.ICON_FA_CODE_COMPARE

    def __init__(self, first: DocumentTab, second: DocumentTab | Path) -> None:
        super().__init__(first.tabs, f"{first.name} and {second.name}")
        self.first, self.second = first, second
        self.palette = first.palette
        self.watch = self.workspace.watch(second) if isinstance(second, Path) else None
        self.canvases = PixelCanvas(), PixelCanvas(), PixelCanvas()
        self.reload()

    def _state(self) -> object:
        tabs = [side for side in (self.first, self.second) if not isinstance(side, Path)]
        return [(tab.document, tab.document.revision) for tab in tabs]

    def set_palette(self, palette: NamedPalette) -> None:
        for side in self.first, self.second:
            if not isinstance(side, Path):
                side.set_palette(palette)
        super().set_palette(palette)

    def reload(self) -> None:
        self._compared = self._state()
        first = self.first.document.picture()
        second: Picture
        if isinstance(self.second, Path):
            second = read_picture(self.second, first.palette)
        else:
            second = self.second.document.picture()
        different, self.count = differences(first, second)
        self.images = first, index_colours(second)
        self.total = sum(image.pixels.size for image in self.images) - different.size
        shown = *self.images, overlay(first, different)
        for canvas, image in zip(self.canvases, shown, strict=True):
            canvas.show(image)

    def draw(self) -> None:
        if self._state() != self._compared:
            self.reload()
        if self.count:
            controls.caption(f"{self.count:,} of {self.total:,} pixels differ", theme.HIGHLIGHT)
        else:
            controls.caption(f"All {self.total:,} pixels are alike", theme.GOOD)
        imgui.same_line()
        after_count = imgui.get_cursor_pos()
        imgui.new_line()
        names = self.first.name, self.second.name
        titles = [
            f"{name}, {image.width} × {image.height}"
            for name, image in zip(names, self.images, strict=True)
        ]
        point = draw_panes(list(map(Pane, [*titles, "Differences"], self.canvases)))
        if point:
            imgui.set_cursor_pos(after_count)
            first, second = (describe(image, *point) for image in self.images)
            controls.caption(f"   {point[0]}, {point[1]}: {first} against {second}")


def describe(image: IndexedImage, x: int, y: int) -> str:
    if x >= image.width or y >= image.height:
        return "nothing"
    if image.mask is not None and image.mask[y, x]:
        return "transparent"
    slot = image.pixels[y, x]
    return f"{image.palette[slot].tobytes().hex().upper()} (slot {slot})"


def overlay(image: IndexedImage, different: NDArray[np.bool_]) -> IndexedImage:
    """Return the picture in dim greys, marked where it differs or the other one does not reach."""
    greys = np.repeat(np.arange(MARK_SLOT, dtype=np.uint8) + 24, 3).reshape(-1, 3)
    palette = np.vstack([greys, np.array([MARK_COLOUR], np.uint8)])
    marked = np.ones(image.pixels.shape, np.bool_)
    marked[: different.shape[0], : different.shape[1]] = different
    pixels = (image.palette.mean(axis=1) // 4).astype(np.uint8)[image.pixels]
    pixels[marked] = MARK_SLOT
    return IndexedImage(pixels, palette, None if image.mask is None else image.mask & ~marked)


def ask_to_compare(tab: DocumentTab) -> None:
    def compare(path: Path) -> None:
        tab.tabs.add(CompareTab(tab, path))

    tab.workspace.ask_open("Compare with", compare, PICTURE_SUFFIXES)


def draw_compare_choices(tab: DocumentTab) -> None:
    for other in list(tab.tabs):
        if other is not tab and isinstance(other, DocumentTab):
            label = f"{controls.plain(other.name)}###{other.number}"
            if imgui.menu_item_simple(label):
                tab.tabs.add(CompareTab(tab, other))
    if imgui.menu_item_simple("A file…"):
        ask_to_compare(tab)
