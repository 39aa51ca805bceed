"""A picture as a sprite sheet: its grid, the cell under the pointer, and cells as an animation."""

from dataclasses import replace

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.pixels.grids import Grid, guess_grid
from workbench.pixels.image import IndexedImage
from workbench.ui import theme
from workbench.ui.destinations import Cells
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import Box, CanvasView, PixelCanvas

# What Riko4's `sheet` takes when it is given only a file.
USUAL_GRID = Grid((8, 8))
LARGEST_GUESS = 1024 * 1024
LARGEST_CELL, MOST_FRAMES = 4096, 4096


def drawn_colours(image: IndexedImage) -> np.ndarray:
    """Return each slot plus 1, and 0 where nothing is drawn: under the mask, or else in slot 0."""
    hidden = image.pixels == 0 if image.mask is None else image.mask
    return np.where(hidden, 0, image.pixels + 1).astype(np.uint32)


def plain_grid(image: IndexedImage) -> Grid | None:
    """Return the grid that is plain to see, if it has square cells, as Riko4's must."""
    if not 0 < image.pixels.size <= LARGEST_GUESS:
        return None
    colours = drawn_colours(image)
    if grid := guess_grid(colours, longest=1):
        # Two drawings in opposite corners of a tile set say nothing about its tiles.
        totals = grid.totals(colours != 0)
        return grid if np.count_nonzero(totals) >= min(totals.size, 3) else None
    return None


class SheetView:
    def __init__(self, grid: Grid | None, frames_a_second: int = 10) -> None:
        self.is_on, self.grid = grid is not None, grid or USUAL_GRID
        self.playing, self.frames_a_second = False, frames_a_second
        self.player = PixelCanvas()
        # The number of the cell that is playing.
        self.cell: int | None = None
        self._cells: tuple[object, list[int]] = None, []
        self._played: object = None

    def toggle(self) -> None:
        self.is_on, self.playing = not self.is_on, False

    def cells(self, image: IndexedImage, selection: Box | None) -> Cells:
        """Return the cells that the selection touches, or without one, all that are drawn on."""
        if self._cells[0] != (image, selection, self.grid):
            chosen = drawn_colours(image) != 0 if selection is None else inside(selection, image)
            numbers = np.flatnonzero(self.grid.totals(chosen))[:MOST_FRAMES].tolist()
            self._cells = (image, selection, self.grid), numbers
        return Cells(self.grid, self._cells[1], round(1000 / self.frames_a_second))

    def cell_at(self, x: int, y: int, image: IndexedImage) -> int | None:
        """Return the cell at a pixel, or None in a margin or between cells."""
        size = image.width, image.height
        if not (self.is_on and all(self.grid.counts(size))):
            return None
        left, top, width, height = self._box(number := self.grid.number_at(x, y, size), image)
        return number if left <= x < left + width and top <= y < top + height else None

    def describe(self, number: int, image: IndexedImage) -> str:
        """Name a cell. Riko4's `spr` takes a column and a row, counted from 1."""
        row, column = divmod(number, self.grid.counts((image.width, image.height))[0])
        return f"cell {number + 1}: spr({column + 1}, {row + 1}, x, y)"

    def call(self, name: str) -> str:
        """Return the Lua that loads this sheet in Riko4."""
        quoted = "".join(
            chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03}"
            for byte in name.encode(errors="surrogateescape")
        )
        return f'sheet("{quoted}", {self.grid.cell[0]}, {self.grid.margin}, {self.grid.spacing})'

    def draw_controls(self, name: str) -> None:
        grid = self.grid
        size = controls.number_box(
            "Cell size", grid.cell[0], 1, LARGEST_CELL, "A cell's side, in pixels"
        )
        controls.flow(em(7))
        margin = controls.number_box("Margin", grid.margin, 0, 255, "Pixels round the whole sheet")
        controls.flow(em(7))
        spacing = controls.number_box("Spacing", grid.spacing, 0, 255, "Pixels between cells")
        self.grid = replace(grid, cell=(size, size), margin=margin, spacing=spacing)
        controls.flow(em(5))
        icon = icons.ICON_FA_PAUSE if self.playing else icons.ICON_FA_PLAY
        tip = "Play the cells that are drawn on, or those that Select has marked"
        self.playing ^= controls.tool(icon, "Play", tip, self.playing)
        controls.flow(em(11))
        self.frames_a_second = controls.number_box(
            "Frames a second", self.frames_a_second, 1, 60, "How fast Play goes"
        )
        controls.flow(em(7))
        if controls.tool(icons.ICON_FA_COPY, "Copy Lua", self.call(name)):
            imgui.set_clipboard_text(self.call(name))

    def draw_grid(self, view: CanvasView, image: IndexedImage) -> None:
        grid, line = self.grid, 1 / view.zoom
        side, stride = grid.cell[0], grid.cell[0] + grid.spacing
        columns, rows = grid.counts((image.width, image.height))
        if not self.is_on or stride * view.zoom < 6 or not (columns and rows):
            return
        left, top, right, bottom = view.visible
        across, down = (count * stride - grid.spacing for count in (columns, rows))
        colour = theme.faded(theme.ACCENT, 0.7)
        for x in edges(grid.margin, side, stride, columns, range(left, right + 1)):
            view.fill(x, grid.margin, line, down, colour)
        for y in edges(grid.margin, side, stride, rows, range(top, bottom + 1)):
            view.fill(grid.margin, y, across, line, colour)
        hovered = self.cell_at(*view.hovered, image) if view.hovered else None
        for number, shade in (hovered, theme.TEXT), (self.cell, theme.WARNING):
            if number is not None:
                view.outline(*self._box(number, image), shade)

    def draw_player(self, image: IndexedImage, cells: Cells, size: tuple[float, float]) -> None:
        """Draw the cell whose turn it is. There must be at least one."""
        frame = int(imgui.get_time() * self.frames_a_second) % len(cells.numbers)
        self.cell = cells.numbers[frame]
        if self._played != (image, cells.grid, self.cell):
            self._played = image, cells.grid, self.cell
            self.player.show(image.crop(*self._box(self.cell, image)))
        self.player.draw("player", size, still=True)

    def _box(self, number: int, image: IndexedImage) -> Box:
        return *self.grid.corner(number, (image.width, image.height)), *self.grid.cell


def inside(box: Box, image: IndexedImage) -> np.ndarray:
    x, y, width, height = box
    chosen = np.zeros(image.pixels.shape, np.bool_)
    chosen[y : y + height, x : x + width] = True
    return chosen


def edges(margin: int, side: int, stride: int, count: int, in_sight: range) -> set[int]:
    """Return where cells start and end along one axis."""
    first = max((in_sight.start - margin) // stride, 0)
    starts = range(margin + first * stride, min(margin + count * stride, in_sight.stop), stride)
    return {*starts, *(each + side for each in starts)}
