"""The sprite sheet and the map, as they are in RAM."""

from abc import ABC, abstractmethod

from imgui_bundle import ImVec2, imgui

from workbench.console.debugging import Area, Bits, Bytes, Memory
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8
from workbench.runner.debug.controls import Controls
from workbench.ui import theme
from workbench.ui.panels.console.debug import parts
from workbench.ui.panels.console.debug.queries import Query
from workbench.ui.screen import pixel_density
from workbench.ui.widgets.canvas import PixelCanvas

SPRITE_FLAGS = 0x3000


def map_pixels(memory: Memory) -> Bytes:
    """Draw the whole map. Tile 0 is left empty, as `map` leaves it."""
    sprites = memory.sheet.reshape(16, 8, 16, 8).swapaxes(1, 2).reshape(256, 8, 8).copy()
    sprites[0] = 0
    rows, columns = memory.tiles.shape
    return sprites[memory.tiles].swapaxes(1, 2).reshape(rows * 8, columns * 8)


def flags_of(memory: Memory, sprite: int) -> str:
    flags = memory.ram[SPRITE_FLAGS + sprite]
    names = " ".join(str(flag) for flag in range(8) if flags >> flag & 1)
    return f"flags {names}" if names else "no flags"


class CellView(ABC):
    """A canvas in 8x8 cells, which describes the one under the pointer."""

    def __init__(self, memory: Query[Memory], debug: Controls) -> None:
        self.canvas = PixelCanvas()
        self.marked: Area | None = None
        self._query, self._debug = memory, debug
        # What the menu is about, and its name.
        self._chosen = Bits(0), ""
        self._source = b""

    @abstractmethod
    def pixels(self, memory: Memory) -> Bytes: ...

    @abstractmethod
    def describe(self, memory: Memory, x: int, y: int) -> str: ...

    @abstractmethod
    def locate(self, memory: Memory, x: int, y: int) -> tuple[Bits, str]:
        """Return where in RAM what is shown at a pixel is, and its name."""

    def draw(self) -> None:
        memory = self._query.get()
        if memory is None:
            self._query.explain()
            return
        source = b"%b%b%d" % (memory.sheet.tobytes(), memory.tiles.tobytes(), len(memory.tiles))
        if source != self._source:
            self._source = source
            self.canvas.show(IndexedImage(self.pixels(memory), PICO8))
        with self.canvas.view("picture", left_pans=True) as view:
            if view.zoom >= 3:
                view.grid(8)
            if self.marked:
                view.outline(*self.marked, theme.HIGHLIGHT)
            if view.hovered:
                view.outline(view.hovered[0] & ~7, view.hovered[1] & ~7, 8, 8, theme.ACCENT)
        if view.hovered and not view.held and imgui.begin_tooltip():
            parts.text(self.describe(memory, *view.hovered))
            parts.text("Right-click for who wrote it", theme.MUTED)
            imgui.end_tooltip()
        # The right button also pans.
        was_dragged = imgui.get_mouse_drag_delta(1) != ImVec2(0, 0)
        if view.hovered and imgui.is_mouse_released(1) and not was_dragged:
            self._chosen = self.locate(memory, *view.hovered)
            imgui.open_popup("cell")
        if imgui.begin_popup("cell"):
            parts.memory_menu(self._debug, *self._chosen)
            imgui.end_popup()


class SpritesView(CellView):
    def pixels(self, memory: Memory) -> Bytes:
        return memory.sheet

    def describe(self, memory: Memory, x: int, y: int) -> str:
        sprite = y // 8 * 16 + x // 8
        return (
            f"Sprite {sprite}, {flags_of(memory, sprite)}; pixel {x}, {y} is {memory.sheet[y, x]}"
        )

    def locate(self, memory: Memory, x: int, y: int) -> tuple[Bits, str]:
        return Bits.pixel(memory.sheet_start, x, y), f"pixel {x}, {y} of the sheet"


class MapView(CellView):
    def draw(self) -> None:
        # The whole map is too small to read, so it opens on its corner at full size.
        if self.canvas.image is None:
            room = imgui.get_content_region_avail()
            self.canvas.zoom, self.canvas.centre = round(pixel_density()), (room.x / 2, room.y / 2)
        super().draw()

    def pixels(self, memory: Memory) -> Bytes:
        return map_pixels(memory)

    def describe(self, memory: Memory, x: int, y: int) -> str:
        tile = int(memory.tiles[y // 8, x // 8])
        return f"Cell {x // 8}, {y // 8}: sprite {tile}, {flags_of(memory, tile)}"

    def locate(self, memory: Memory, x: int, y: int) -> tuple[Bits, str]:
        return Bits(int(memory.tile_addresses[y // 8, x // 8])), f"map cell {x // 8}, {y // 8}"
