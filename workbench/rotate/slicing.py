"""Finds a file's slices: its layers, its frames, or a strip's cells, which may touch."""

import math
from dataclasses import replace

import numpy as np

from workbench.errors import WorkbenchError
from workbench.pixels.grids import Grid, guess_grid
from workbench.rotate.finding import Packed
from workbench.rotate.selection import Selection
from workbench.rotate.sheet import Sheet
from workbench.rotate.stacks import Stack

# The most that are guessed. It is the height of MagicaVoxel's largest model.
MOST_SLICES = 256
# A picture that is this many times as long as it is broad is a strip, whatever else it holds.
STRIP = 4
# What a cell gains by being square, and loses each time that one side doubles the other.
SQUARE, OBLONG = 0.12, 0.03
# Keeps ratios of small differences from counting for much.
NOISE = 0.05


def find_slices(sheet: Sheet, selection: Selection, stack: Stack) -> tuple[Selection, Stack]:
    """Choose where the slices come from. A selection of several cells is taken as it is."""
    pages = len(sheet.page_numbers(selection))
    if len(selection.corners) > 1:
        return selection, replace(stack, slices="frames")
    if not is_strip(selection.size):
        if len(sheet.layered.layers) > pages:
            return selection, replace(stack, slices="layers")
        if pages > 1:
            return selection, replace(stack, slices="frames")
    return in_cells(sheet, selection), replace(stack, slices="frames")


def is_strip(size: tuple[int, int]) -> bool:
    return max(size) >= STRIP * min(size)


def in_cells(sheet: Sheet, selection: Selection, grid: Grid | None = None) -> Selection:
    """Cut a selection's one rectangle into cells. Empty ones are kept, as gaps in the stack."""
    (x, y), (width, height) = selection.corners[0], selection.size
    if grid is None:
        page = sheet.colours(selection, sheet.page_numbers(selection)[0])
        area = page[max(y, 0) :, max(x, 0) :][:height, :width]
        if not area.size or not (grid := guess_cells(area)):
            raise WorkbenchError(f"{width}x{height} pixels do not divide into slices")
    count = math.prod(grid.counts(selection.size))
    corners = (grid.corner(number, selection.size) for number in range(count))
    return replace(selection, corners=tuple((x + a, y + b) for a, b in corners), size=grid.cell)


def guess_cells(colours: Packed) -> Grid | None:
    """Return the cells of a row, a column or a sheet of slices. Colour 0 is transparency."""
    height, width = colours.shape
    grid = None if is_strip((width, height)) else guess_grid(colours)
    if grid and min(grid.counts((width, height))) > 1:
        return grid
    choices = []
    if not (is_strip((width, height)) and width > height):
        choices += [(doubt, (width, cell)) for doubt, cell in _doubts(colours)]
    if not (is_strip((width, height)) and height > width):
        choices += [(doubt, (cell, height)) for doubt, cell in _doubts(colours.T.copy())]
    return Grid(min(choices)[1]) if choices else None


def _doubts(column: Packed) -> list[tuple[float, int]]:
    """Return each height of cell that fills a column, after a number that is low if it is likely.

    A slice is like the next one, so the column matches itself best when moved by one cell.
    """
    length, breadth = column.shape
    drawn = column != 0

    def difference(shift: int) -> float:
        unlike = np.count_nonzero(column[shift:] != column[:-shift])
        unlike += np.count_nonzero(drawn[shift:] != drawn[:-shift])
        pixels = np.count_nonzero(drawn[shift:]) + np.count_nonzero(drawn[:-shift])
        return int(unlike) / max(int(pixels), 1) + NOISE

    def doubt(cell: int) -> float:
        here, steps = difference(cell), (1, max(cell // 4, 1), cell // 2)
        dips = [2 * here / (difference(cell - step) + difference(cell + step)) for step in steps]
        shape = OBLONG * abs(math.log2(cell / breadth)) - SQUARE * (cell == breadth)
        return float(np.log(dips).mean() + shape)

    counts = range(2, min(length // 2, MOST_SLICES) + 1)
    return [(doubt(length // each), length // each) for each in counts if length % each == 0]
