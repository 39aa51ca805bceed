"""What a sheet opens on, before the user has chosen anything. No guess here may cost a pixel."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from workbench.pixels.animation import opaque, packed
from workbench.pixels.grids import Grid, Point, guess_grid
from workbench.pixels.palettes import PICO8
from workbench.rotate.drawings import Drawings
from workbench.rotate.finding import Packed, background_of, commonest, magenta_of, rim_of
from workbench.rotate.methods import REDRAW, SPR_R
from workbench.rotate.pico8.tiles import blank_colour, first_drawing
from workbench.rotate.selection import Selection
from workbench.rotate.setups import Setup, middle_of
from workbench.rotate.sheet import Sheet
from workbench.rotate.sprite import CLEAR, colour_name

# A square picture up to this size is one sprite, even if its parts line up as cells would.
NEVER_A_SHEET = 32


def whole_setup(sheet: Sheet, transparent: int | str | None = None) -> Setup:
    """Select everything. Without a transparent colour, take the usual one."""
    described = sheet.described is not None and not sheet.is_pico8
    size = sheet.pages(described).size
    key = _usual_transparent(sheet) if transparent is None else transparent
    whole = Selection(((0, 0),), size, key, described=described)
    pivot = sheet.pivot_of(whole) or middle_of(size)
    return Setup(whole, pivot, method=SPR_R if sheet.is_pico8 else REDRAW)


def first_setup(sheet: Sheet, transparent: int | str | None = None) -> Setup:
    """Select the whole picture if it holds one sprite, and otherwise its first sprite."""
    setup = whole_setup(sheet, transparent)
    if sheet.is_pico8:
        colours = sheet.colours(setup.selection)
        corner, size = first_drawing(colours, skip_first=sheet.rom is not None)
        return replace(setup.selecting(corners=(corner,), size=size), pivot=middle_of(size, True))
    return first_sprite(sheet, setup) or setup


def first_sprite(sheet: Sheet, whole: Setup) -> Setup | None:
    """Narrow a whole picture to its first sprite, if it looks like a sheet.

    An Aseprite file, an animation and a described sheet never do: they say what their frames are.
    """
    selection, pages = whole.selection, sheet.pages(whole.selection.described)
    is_small = pages.size[0] == pages.size[1] <= NEVER_A_SHEET
    if pages.durations or len(pages.frames) > 1 or is_small:
        return None
    colours = sheet.colours(selection)
    if grid := guess_grid(colours):
        cell = _drawn_cells(sheet, selection, grid)[:1]
        return whole.selecting(corners=cell, size=grid.cell, grid=grid)
    if box := Drawings(colours).first():
        return whole.selecting(corners=(box[:2],), size=(box[2] - box[0], box[3] - box[1]))
    return None


def _drawn_cells(sheet: Sheet, selection: Selection, grid: Grid) -> tuple[Point, ...]:
    """Return the corner of each cell that is not empty."""
    size = sheet.page_size(selection)
    numbers = np.flatnonzero(grid.totals(sheet.colours(selection) != 0))
    return tuple(grid.corner(number, size) for number in numbers.tolist())


def _usual_transparent(sheet: Sheet) -> int | str:
    """Return `Selection.transparent`: none, unless a convention gives one.

    That is magenta round the drawings, or on a PICO-8 sheet, black or a cart's own choice.
    """
    if sheet.rom is not None:
        return blank_colour(sheet.animation.frames[0])
    return _opaque_colour(sheet, _magenta_or_black if sheet.is_pico8 else magenta_of)


def flat_ground(sheet: Sheet) -> int | str:
    """Return the colour that seems to lie behind an opaque picture's drawings, or CLEAR."""
    return _opaque_colour(sheet, lambda colours: magenta_of(colours) or background_of(colours))


def without_ground(sheet: Sheet, selection: Selection) -> Selection:
    """Clear the ground where it can be reached from the edge, so that white eyes stay."""
    colours = packed(sheet.animation.rgba(0))
    key = _key_of(
        sheet, magenta_of(colours) or background_of(colours) or commonest(rim_of(colours))
    )
    return replace(selection, transparent=key, edge_only=key != CLEAR)


def _magenta_or_black(colours: Packed) -> int | None:
    pico8 = packed(opaque(PICO8))
    return magenta_of(colours) or (int(pico8[0]) if np.isin(colours, pico8).all() else None)


def _opaque_colour(sheet: Sheet, choose: Callable[[Packed], int | None]) -> int | str:
    """Return the colour that is chosen from the first frame. CLEAR if the file has transparency."""
    animation = sheet.animation
    if any((animation.rgba(page)[..., 3] < 255).any() for page in range(len(animation.frames))):
        return CLEAR
    return _key_of(sheet, choose(packed(animation.rgba(0))))


def _key_of(sheet: Sheet, colour: int | None) -> int | str:
    """Spell a colour of the first frame as `Selection.transparent`."""
    animation, rgba = sheet.animation, sheet.animation.rgba(0)
    if not colour or not (matching := packed(rgba) == colour).any():
        return CLEAR
    # The first in reading order lies outside the drawings, where a palette repeats the colour.
    place = np.unravel_index(matching.argmax(), matching.shape)
    if animation.palette is None:
        return colour_name(rgba[place])
    return int(animation.frames[0][place])
