"""Small pieces that several of the panel's views draw with."""

import math
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from workbench.pixels.animation import AlphaPalette
from workbench.pixels.quantize import Rgba
from workbench.rotate.methods import METHODS, Method
from workbench.rotate.sheet import Sheet
from workbench.rotate.sprite import Bounds, Patch, rgba_of
from workbench.ui import theme
from workbench.ui.screen import pixel_density
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import CanvasView, PixelCanvas, crosshair
from workbench.ui.widgets.code_editor import CodeEditor

ARTEFACT_COLOURS = {"Skipped": theme.ERROR, "Repeated": theme.ACCENT, "Trimmed": theme.WARNING}
# For a picture. The others differ from `spr_r` only in what they cost a cart.
PICTURE_METHODS = ("redraw", "rotsprite", "cleanedge", "spr_r", "shears", "quarter")
# Below this zoom, a mark on each pixel would hide the picture.
MARKS_FROM_ZOOM = 4
SWATCHES_PER_ROW = 8

Key = TypeVar("Key")


def methods_for(sheet: Sheet) -> list[Method]:
    return [METHODS[key] for key in (METHODS if sheet.is_pico8 else PICTURE_METHODS)]


def picture_within(colours: Patch, palette: AlphaPalette, bounds: Bounds) -> Rgba:
    """Return a patch's colours within these bounds.

    The bounds may be far larger than the patch, at no cost.
    """
    left, top, right, bottom = bounds
    picture = np.zeros((bottom - top, right - left, 4), np.uint8)
    place, part = colours.overlap(bounds)
    picture[place] = rgba_of(part, palette)
    return picture


def points_in_sight(view: CanvasView, points: NDArray[Any]) -> list[list[float]]:
    """Return those of some (x, y) points that are worth a mark."""
    if view.zoom < MARKS_FROM_ZOOM:
        return []
    seen = ((points >= view.visible[:2]) & (points < view.visible[2:])).all(axis=1)
    return list(points[seen].tolist())


def marked_pixels(view: CanvasView, mask: NDArray[np.bool_]) -> list[list[float]]:
    return points_in_sight(view, np.argwhere(mask)[:, ::-1])


class Follower(PixelCanvas):
    """Keeps a part of its picture in view, until the user zooms or pans. Fitting resumes that."""

    def __init__(self) -> None:
        super().__init__()
        self._placed: object = None, None

    def follow(self, zoom: float, centre: tuple[float, float]) -> None:
        if self.zoom is None or (self.zoom, self.centre) == self._placed:
            zoom *= pixel_density()
            whole = int(zoom) or 2.0 ** math.floor(math.log2(max(zoom, 1 / 512)))
            self.zoom, self.centre = self._placed = whole, centre


def mark_pivot(view: CanvasView, x: float, y: float, lit: bool = False) -> None:
    centre, radius = view.to_screen(x, y), em(0.5 if lit else 0.36)
    ticks = crosshair(centre.x - 0.5, centre.y - 0.5, radius, radius + em(0.3))
    for colour, thickness in (theme.rgb(0, 0.7), em(0.26)), (theme.WARNING, em(0.12)):
        view.draw_list.add_circle(centre, radius, colour, 0, thickness)
        for start, end in ticks:
            view.draw_list.add_line(start, end, colour, thickness)


def swatch(name: str, colour: NDArray[np.uint8] | None, tip: str, chosen: bool = False) -> bool:
    """A button in an RGBA colour, or chequered for None."""
    shown: list[float] = [0, 0, 0, 0] if colour is None else (colour / 255).tolist()
    pressed = imgui.color_button(name, shown, imgui.ColorEditFlags_.no_tooltip)
    if chosen:
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        imgui.get_window_draw_list().add_rect(low, high, theme.TEXT, em(0.2), thickness=em(0.14))
    controls.tooltip(tip)
    return pressed


def swatch_menu(colours: Mapping[Key, NDArray[np.uint8] | None], now: Key) -> Key | None:
    """Fill a popup with colours, the last of them None. Return the key of one that is clicked."""
    chosen = None
    for place, (key, colour) in enumerate(colours.items()):
        if place % SWATCHES_PER_ROW and colour is not None:
            imgui.same_line()
        tip = "None" if colour is None else f"Colour {key}"
        if swatch(f"##{str(key).lstrip('#')}", colour, tip, key == now):
            chosen = key
            imgui.close_current_popup()
    imgui.same_line()
    controls.caption("None")
    return chosen


def corner_note(view: CanvasView, text: str) -> None:
    """Write in the top left corner of a canvas."""
    low, size = imgui.get_item_rect_min(), imgui.calc_text_size(text)
    high = low.x + size.x + em(0.8), low.y + size.y + em(0.4)
    view.draw_list.add_rect_filled(low, high, theme.faded(theme.BACKDROP, 0.85))
    view.draw_list.add_text((low.x + em(0.4), low.y + em(0.2)), theme.TEXT, text)


class Listing:
    """Lua to read and copy."""

    def __init__(self) -> None:
        self._editor = CodeEditor("lua", read_only=True)
        self._shown = ""

    def draw(self, code: str, size: tuple[float, float]) -> None:
        if code != self._shown:
            self._editor.load(code, keep_place=True)
            self._shown = code
        self._editor.draw("##lua", size)


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
