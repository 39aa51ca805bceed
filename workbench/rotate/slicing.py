"""Finds a file's slices: its layers, its frames, or a strip's cells, which may touch."""

import math
from dataclasses import replace

import numpy as np

from workbench.errors import WorkbenchError
from workbench.pixels.grids import Grid, guess_grid
from workbench.rotate.finding import Packed
from workbench.rotate.rig.editing import with_part
from workbench.rotate.rig.sources import Reader
from workbench.rotate.selection import Selection
from workbench.rotate.setups import Setup, middle_of
from workbench.rotate.sprite import enclosing
from workbench.rotate.stacks import Slices, Stack

# The most that are guessed. It is the height of MagicaVoxel's largest model.
MOST_SLICES = 256
# A picture that is this many times as long as it is broad is a strip, whatever else it holds.
STRIP = 4
# What a cell gains by being square, and loses each time that one side doubles the other.
SQUARE, OBLONG = 0.12, 0.03
# Keeps ratios of small differences from counting for much.
NOISE = 0.05


def stacked(
    setup: Setup, reader: Reader, name: str, slices: Slices | None = None, grid: Grid | None = None
) -> Setup:
    """Make a part a stack. `grid` is laid over all that it selects. Without one, that is guessed.

    A selection of several cells is then taken as it is.
    """
    part = setup.rig.named[name]
    sheet, old = reader.sheet(part.source), reader.selection(part.source)
    pages, is_one = len(sheet.page_numbers(old)), len(old.corners) == 1
    if slices is None:
        has_layers = len(sheet.layered.layers) > pages and not part.source.layer
        slices = "layers" if has_layers and is_one and not is_strip(old.size) else "frames"
    if not grid and is_one and slices == "frames" and (pages == 1 or is_strip(old.size)):
        (x, y), (width, height) = old.corners[0], old.size
        page = sheet.colours(old, sheet.page_numbers(old)[0])[max(y, 0) :, max(x, 0) :]
        if not page.size or not (grid := guess_cells(page[:height, :width])):
            raise WorkbenchError(f"{width}x{height} pixels do not divide into slices")
    new = _in_cells(area_of(old), grid) if grid else old
    rig = with_part(setup.rig, name, stack=replace(part.stack or Stack(), slices=slices))
    if new == old:
        return replace(setup, rig=rig)
    if part.source.file or part.source.selection:
        # The middle of its new cell goes on its joint.
        at, (across, down) = part.joint or setup.pivot, middle_of(new.size)
        corner = round(at[0] - across), round(at[1] - down)
        joint = part.joint and (corner[0] + across, corner[1] + down)
        source = replace(part.source, selection=new)
        return replace(setup, rig=with_part(rig, name, source=source, corner=corner, joint=joint))
    is_whole = area_of(old).corners == ((0, 0),) and len(new.corners) > 1 and not sheet.is_pico8
    setup = setup.selecting(corners=new.corners, size=new.size, grid=grid if is_whole else None)
    return replace(setup, rig=rig)


def is_strip(size: tuple[int, int]) -> bool:
    return max(size) >= STRIP * min(size)


def area_of(selection: Selection) -> Selection:
    """Return the one rectangle that holds all of a selection's cells."""
    width, height = selection.size
    left, top, right, bottom = enclosing(
        (x, y, x + width, y + height) for x, y in selection.corners
    )
    return replace(selection, corners=((left, top),), size=(right - left, bottom - top))


def divisions(size: tuple[int, int]) -> list[tuple[int, tuple[int, int]]]:
    """Return each way to cut a rectangle into a column or a row: how many cells, and their size."""
    width, height = size
    column = [(n, (width, height // n)) for n in _counts(height)]
    row = [(n, (width // n, height)) for n in _counts(width)]
    return (column if height > width else row) if is_strip(size) else column + row


def _counts(length: int) -> list[int]:
    return [n for n in range(2, min(length // 2, MOST_SLICES) + 1) if length % n == 0]


def _in_cells(area: Selection, grid: Grid) -> Selection:
    """Empty cells are kept, as gaps in the stack."""
    (x, y), count = area.corners[0], math.prod(grid.counts(area.size))
    corners = (grid.corner(number, area.size) for number in range(count))
    return replace(area, corners=tuple((x + a, y + b) for a, b in corners), size=grid.cell)


def guess_cells(colours: Packed) -> Grid | None:
    """Return the cells of a row, a column or a sheet of slices. Colour 0 is transparency."""
    height, width = colours.shape
    grid = None if is_strip((width, height)) else guess_grid(colours)
    if grid and min(grid.counts((width, height))) > 1:
        return grid
    row = colours.T.copy()

    def doubt(cell: tuple[int, int]) -> float:
        return _doubt(colours, cell[1]) if cell[0] == width else _doubt(row, cell[0])

    cells = [cell for _, cell in divisions((width, height))]
    return Grid(min(cells, key=doubt)) if cells else None


def _doubt(column: Packed, cell: int) -> float:
    """Return a number that is low if a column's cells are likely to be this high.

    A slice is like the next one, so the column matches itself best when moved by one cell.
    """
    drawn, breadth = column != 0, column.shape[1]

    def difference(shift: int) -> float:
        unlike = np.count_nonzero(column[shift:] != column[:-shift])
        unlike += np.count_nonzero(drawn[shift:] != drawn[:-shift])
        pixels = np.count_nonzero(drawn[shift:]) + np.count_nonzero(drawn[:-shift])
        return int(unlike) / max(int(pixels), 1) + NOISE

    here, steps = difference(cell), (1, max(cell // 4, 1), cell // 2)
    dips = [2 * here / (difference(cell - step) + difference(cell + step)) for step in steps]
    shape = OBLONG * abs(math.log2(cell / breadth)) - SQUARE * (cell == breadth)
    return float(np.log(dips).mean() + shape)
