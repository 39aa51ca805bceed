"""What a sheet opens on, before the user has clicked anything."""

from dataclasses import replace

import numpy as np

from workbench.formats.cart import SHEET_SIDE
from workbench.pixels.animation import opaque, packed
from workbench.pixels.grids import Grid, Point, guess_grid
from workbench.pixels.palettes import PICO8
from workbench.rotate.finding import Drawings, background_of
from workbench.rotate.methods import REDRAW, SPR_R
from workbench.rotate.pico8.tiles import blank_colour, first_drawing
from workbench.rotate.selection import Selection
from workbench.rotate.setups import Setup, middle_of
from workbench.rotate.sheet import Sheet
from workbench.rotate.sprite import CLEAR, colour_name


def whole_setup(
    sheet: Sheet, playground: bool = False, transparent: int | str | None = None
) -> Setup:
    """Select everything. Without a transparent colour, guess it."""
    described = sheet.described is not None and not playground
    pages = sheet.pages(described)
    key = guess_transparent(sheet) if transparent is None else transparent
    whole = Selection(((0, 0),), pages.size, key, described=described)
    method = SPR_R if playground else REDRAW
    return Setup(whole, pages.pivot or middle_of(pages.size), method=method, playground=playground)


def first_setup(sheet: Sheet, playground: bool, transparent: int | str | None = None) -> Setup:
    """Select the whole picture if it holds one sprite, and otherwise its first sprite."""
    setup = whole_setup(sheet, playground, transparent)
    whole, pages = setup.selection, sheet.pages(setup.selection.described)
    if playground:
        corner, size = first_drawing(sheet.colours(whole), skip_first=sheet.rom is not None)
        return replace(setup.selecting(corners=(corner,), size=size), pivot=middle_of(size, True))
    if len(pages.frames) > 1 or pages.pivot or whole.described:
        return setup
    colours = sheet.colours(whole)
    if grid := guess_grid(colours):
        cell = drawn_cells(sheet, whole, grid)[:1]
        return replace(setup.selecting(corners=cell, size=grid.cell), grid=grid)
    if box := Drawings(colours != 0).first():
        return setup.selecting(corners=(box[:2],), size=(box[2] - box[0], box[3] - box[1]))
    return setup


def drawn_cells(sheet: Sheet, selection: Selection, grid: Grid) -> tuple[Point, ...]:
    """Return the corner of each cell that is not empty."""
    size = sheet.pages(selection.described).size
    numbers = np.flatnonzero(grid.totals(sheet.colours(selection) != 0))
    return tuple(grid.corner(number, size) for number in numbers.tolist())


def guess_transparent(sheet: Sheet) -> int | str:
    """Return `Selection.transparent`. A file with any transparency of its own needs none."""
    animation = sheet.animation
    if sheet.rom is not None:
        return blank_colour(animation.frames[0])
    rgba = animation.rgba(0)
    if any((animation.rgba(page)[..., 3] < 255).any() for page in range(len(animation.frames))):
        return CLEAR
    colours = packed(rgba)
    found = background_of(colours)
    pico8 = packed(opaque(PICO8))
    if found is None and animation.size[0] == SHEET_SIDE and np.isin(colours, pico8).all():
        found = int(pico8[0])
    if found is None or not (matching := colours == found).any():
        return CLEAR
    # The first in reading order lies outside the drawings, where a palette repeats the colour.
    place = np.unravel_index(matching.argmax(), colours.shape)
    return (
        colour_name(rgba[place]) if animation.palette is None else int(animation.frames[0][place])
    )
