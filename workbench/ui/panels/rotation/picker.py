"""The sheet, on which a click or a drag selects the sprite and its frames."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np
from imgui_bundle import imgui

from workbench.pixels.animation import MOST_FRAMES
from workbench.pixels.grids import Grid, Point
from workbench.rotate.drawings import Drawings
from workbench.rotate.finding import Packed
from workbench.rotate.opening import flat_ground
from workbench.rotate.pico8.tiles import drawing_at
from workbench.rotate.sprite import CLEAR, TILE
from workbench.ui import theme
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.panels.rotation.pictures import Follower
from workbench.ui.screen import pixel_density
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import CanvasView

# Round the sheet, so that a selection at its edge shows whole.
MARGIN = 2
# The size of one of the sheet's pixels, in em. Any smaller, and a tile is hard to hit.
SMALLEST_PIXEL, LARGEST_PIXEL = 1 / 8, 1 / 2
MOST_CELLS_OUTLINED = 1000
HOVER = theme.rgb(0xFFFFFF, 0.2)

Pair = tuple[float, float]


@lru_cache(maxsize=8)
def _fitted(
    sheet: tuple[int, int], room: Pair, has_tiles: bool, font_size: float, density: float
) -> tuple[float, Pair]:
    """Return the zoom that suits the room, and the size of the sheet with its margin at that."""
    width, height = sheet[0] + 2 * MARGIN, sheet[1] + 2 * MARGIN
    fitting = min(room[0] / width, room[1] / height, font_size * LARGEST_PIXEL)
    smallest = max(round(font_size * SMALLEST_PIXEL * density), 1) * has_tiles
    whole = max(fitting * density // 1, smallest)
    zoom = (whole or 2.0 ** math.floor(math.log2(max(fitting * density, 1 / 512)))) / density
    return zoom, (width * zoom, height * zoom)


class Picker:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.canvas = Follower()
        self._shown: Memo[None] = Memo()
        self._colours: Memo[Packed] = Memo()
        self._drawings: Memo[Drawings] = Memo()
        # The pixel at which the button went down.
        self._anchor: Point | None = None

    def wanted_size(self, room: Pair) -> Pair:
        """Return the size of the whole sheet at the zoom that suits this room. It may not fit."""
        return _fitted(self._size, room, self.lab.sheet.is_pico8, em(), pixel_density())[1]

    @property
    def _size(self) -> tuple[int, int]:
        return self.lab.page_size

    @property
    def _page(self) -> int:
        cut = self.lab.cut
        return 0 if isinstance(cut, str) else cut.keys[self.lab.own_frame][2]

    @property
    def _look(self) -> object:
        """What `_packed` depends on."""
        selection = self.lab.setup.selection
        key = selection.transparent, selection.edge_only
        return self.lab.sheet, selection.described, key, self._page

    @property
    def _packed(self) -> Packed:
        sheet, selection = self.lab.sheet, self.lab.setup.selection
        return self._colours.get(self._look, lambda: sheet.colours(selection, self._page))

    def draw(self, size: Pair) -> bool:
        """Return True when the user lets go of a selection."""
        lab, setup = self.lab, self.lab.setup
        self._show()
        x, y = setup.selection.corners[0]
        if self._anchor is None:
            self._follow(size, (x + setup.size[0] / 2, y + setup.size[1] / 2))
        grid = setup.selection.grid
        grid = grid if grid and all(grid.counts(lab.page_size)) else None
        with self.canvas.view("sheet", size) as view:
            self._draw_marks(view, grid)
            if view.pressed and view.hovered:
                self._anchor = view.hovered
                self._click(view.hovered, grid)
            elif self._anchor and imgui.is_mouse_dragging(0, 3) and not imgui.get_io().key_ctrl:
                x, y = np.clip(view.mouse, 0, np.subtract(self._size, 1)).astype(int).tolist()
                self._drag(self._anchor, (x, y), grid)
        picked = self._anchor is not None and not view.held and not imgui.get_io().key_ctrl
        if not view.held:
            self._anchor = None
            drag = "over its tiles" if lab.sheet.is_pico8 else "a rectangle"
            how = "a cell, or drag over several" if grid else f"a sprite, or drag {drag}"
            controls.tooltip(f"{lab.sheet.name}\nClick {how}. Ctrl+click adds or removes a frame.")
        return picked

    def _show(self) -> None:
        lab = self.lab
        if lab.sheet.is_pico8:
            pages, self.canvas.ground = lab.sheet.animation, None
            self._shown.get(
                (pages, self._page), lambda: self.canvas.show(pages.picture(self._page))
            )
        else:
            colours, self.canvas.ground = self._packed, lab.ground
            rgba = colours[..., np.newaxis].view(np.uint8)
            self._shown.get(self._look, lambda: self.canvas.show(rgba))

    def _draw_marks(self, view: CanvasView, grid: Grid | None) -> None:
        lab, size = self.lab, self.lab.setup.size
        hovered = None if view.held else view.hovered
        if grid:
            count = int(np.prod(grid.counts(self._size)))
            for number in range(count if count <= MOST_CELLS_OUTLINED else 0):
                x, y = grid.corner(number, self._size)
                low, high = view.to_screen(x, y), view.to_screen(*np.add((x, y), grid.cell))
                view.draw_list.add_rect(low, high, theme.rgb(0xFFFFFF, 0.12))
            if hovered:
                view.fill(*self._cell_at(hovered, grid), *grid.cell, HOVER)
        elif lab.sheet.is_pico8:
            view.grid(TILE, theme.rgb(0xFFFFFF, 0.07))
            if hovered:
                view.fill(hovered[0] // TILE * TILE, hovered[1] // TILE * TILE, TILE, TILE, HOVER)
        corners = lab.setup.selection.corners
        for corner in corners[:MOST_CELLS_OUTLINED]:
            view.outline(*corner, *size, theme.ACCENT)
        x, y = corners[lab.own_frame % len(corners)]
        view.outline(x, y, *size, theme.TEXT)
        if lab.marked:
            view.outline(x + lab.marked[0], y + lab.marked[1], 1, 1, theme.HIGHLIGHT)

    def _cell_at(self, pixel: Point, grid: Grid) -> Point:
        return grid.corner(grid.number_at(*pixel, self._size), self._size)

    def _click(self, pixel: Point, grid: Grid | None) -> None:
        lab, colours = self.lab, self._packed
        if grid:
            corner, size = self._cell_at(pixel, grid), grid.cell
        elif lab.sheet.is_pico8:
            i, j, w, h = drawing_at(colours, (pixel[0] // TILE, pixel[1] // TILE))
            corner, size = (i * TILE, j * TILE), (w * TILE, h * TILE)
        elif box := self._drawings.get(self._look, self._find_drawings).at(*pixel):
            corner, size = box[:2], (box[2] - box[0], box[3] - box[1])
        else:
            return
        if imgui.get_io().key_ctrl:
            self._toggle_frame(pixel, corner, size)
        else:
            lab.take((corner,), size)

    def _find_drawings(self) -> Drawings:
        """A flat ground parts the sprites, even while it is kept."""
        sheet, selection = self.lab.sheet, self.lab.setup.selection
        if selection.transparent == CLEAR:
            selection = replace(selection, transparent=flat_ground(sheet), edge_only=True)
        return Drawings(sheet.colours(selection, self._page))

    def _toggle_frame(self, pixel: Point, corner: Point, size: Point) -> None:
        """Add a frame, or take it away.

        A sprite of another size is taken in a rectangle of this size, round its middle.
        """
        lab, own = self.lab, self.lab.setup.size
        corners = lab.setup.selection.corners
        others = tuple(
            (x, y)
            for x, y in corners
            if not (0 <= pixel[0] - x < own[0] and 0 <= pixel[1] - y < own[1])
        )
        if others == corners:
            shift = 0 if lab.sheet.is_pico8 else np.subtract(size, own) // 2
            x, y = np.minimum(np.add(corner, shift), np.subtract(self._size, own)).clip(0).tolist()
            others += ((x, y),)
        lab.select(corners=others or corners)

    def _drag(self, start: Point, end: Point, grid: Grid | None) -> None:
        if grid:
            first, last = (grid.number_at(*each, self._size) for each in (start, end))
            step = 1 if last >= first else -1
            numbers = range(first, last + step, step)[:MOST_FRAMES]
            self.lab.take(tuple(grid.corner(each, self._size) for each in numbers), grid.cell)
            return
        unit = TILE if self.lab.sheet.is_pico8 else 1
        x, y = (min(pair) // unit * unit for pair in zip(start, end, strict=True))
        right, bottom = ((max(pair) // unit + 1) * unit for pair in zip(start, end, strict=True))
        self.lab.take(((x, y),), (right - x, bottom - y))

    def _follow(self, size: Pair, middle: Pair) -> None:
        zoom, _ = _fitted(self._size, size, self.lab.sheet.is_pico8, em(), pixel_density())

        def within_sheet(axis: int) -> float:
            length = self._size[axis] + 2 * MARGIN
            half = min(size[axis] / zoom, length) / 2
            return min(max(middle[axis], half - MARGIN), length - MARGIN - half)

        self.canvas.follow(zoom, (within_sheet(0), within_sheet(1)))
