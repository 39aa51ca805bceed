"""The picture of a RIF: its views, its overlays and the tools that work on it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.formats.rif import SLOTS
from workbench.formats.rif_document import RifDocument
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import Palette, from_hex
from workbench.pixels.quantize import Picture
from workbench.ui import theme
from workbench.ui.panels.rif.bytes_view import BytesView
from workbench.ui.panels.rif.sheet_view import SheetView
from workbench.ui.theme import em
from workbench.ui.widgets.canvas import Box, CanvasView, PixelCanvas

MODES = "Colours", "Mask", "One slot"
# Opaque, then transparent.
MASK_COLOURS = from_hex("E4E6EE 242733")
NUMBERS_FROM_EM = 1.1
BOTH_NUMBERS_FROM_EM = 3.2
INSET_FROM_ZOOM = 5


@dataclass(frozen=True)
class Tool:
    name: str
    icon: str
    # None of A to F, which type into the bytes.
    key: imgui.Key
    tip: str


MOVE = Tool("Move", icons.ICON_FA_HAND, imgui.Key.h, "Drag to pan, or click to select a byte")
SELECT = Tool(
    "Select", icons.ICON_FA_VECTOR_SQUARE, imgui.Key.m, "Drag over a part to crop, play or send"
)
PENCIL = Tool("Pencil", icons.ICON_FA_PENCIL, imgui.Key.p, "Draw in the chosen slot")
FILL = Tool("Fill", icons.ICON_FA_FILL_DRIP, imgui.Key.g, "Fill an area with the chosen slot")
ERASER = Tool("Eraser", icons.ICON_FA_ERASER, imgui.Key.x, "Make transparent, or slot 0 if no mask")
PICKER = Tool("Picker", icons.ICON_FA_EYE_DROPPER, imgui.Key.i, "Choose a pixel's slot")
TOOLS = MOVE, SELECT, PENCIL, FILL, ERASER, PICKER


def ink_on(colour: Palette) -> int:
    """Return a text colour that can be read on this one."""
    red, green, blue = colour.tolist()
    return theme.rgb(0) if 3 * red + 6 * green + blue > 1200 else theme.rgb(0xFFFFFF)


class PartialCanvas(PixelCanvas):
    """Lays out the size that a header claims, while holding only the rows that there are."""

    def show_rows(self, rows: IndexedImage, width: int, height: int) -> None:
        self._rows = rows
        claim = np.broadcast_to(np.uint8(0), (max(height, 1), max(width, 1)))
        self.show(IndexedImage(claim, rows.palette))

    def _render(
        self, image: Picture, area: tuple[int, int], zoom: float, corner: tuple[int, int]
    ) -> Box:
        return super()._render(self._rows, area, zoom, corner)


class PictureView:
    def __init__(self) -> None:
        self.canvas = PartialCanvas()
        self.tool = MOVE
        self.mode = MODES[0]
        self.slot = SLOTS - 1
        self.shows_numbers = False
        # The index of the pixel under the pointer.
        self.hovered: int | None = None
        self._corners: Box | None = None
        self._stroke_end: tuple[int, int] | None = None
        self._shown: object = None

    def use(self, tool: Tool) -> None:
        self.tool = tool

    def toggle_numbers(self) -> None:
        self.shows_numbers = not self.shows_numbers

    def deselect(self) -> None:
        self._corners = None

    def show_mode(self, mode: str) -> None:
        self.mode = mode

    def selection_in(self, image: IndexedImage) -> Box | None:
        """Return the part of the selection that is on the image, as x, y, width and height."""
        if self._corners is None:
            return None
        (left, right), (top, bottom) = sorted(self._corners[::2]), sorted(self._corners[1::2])
        left, top = max(left, 0), max(top, 0)
        width, height = min(right + 1, image.width) - left, min(bottom + 1, image.height) - top
        return (left, top, width, height) if width > 0 and height > 0 else None

    def draw(
        self,
        document: RifDocument,
        bytes_view: BytesView,
        sheet: SheetView,
        size: tuple[float, float],
    ) -> None:
        geometry = document.geometry
        state = document, document.revision, self.mode, self.slot
        if state != self._shown:
            self._shown = state
            self.canvas.show_rows(self._viewed(document.image), geometry.width, geometry.height)
        with self.canvas.view("picture", size, left_pans=self.tool is MOVE) as view:
            self.hovered = None
            if view.hovered and geometry.count:
                self.hovered = view.hovered[1] * geometry.width + view.hovered[0]
            if view.zoom >= 12:
                view.grid(colour=theme.rgb(0, 0.2))
            if self.shows_numbers and view.zoom >= em(NUMBERS_FROM_EM):
                self._draw_slot_numbers(view, document)
            draw_missing(view, document)
            sheet.draw_grid(view, document.image)
            if selection := self.selection_in(document.image):
                view.outline(*selection, theme.ACCENT)
            for box in boxes(bytes_view.pixels, geometry.width):
                view.outline(*box, theme.TEXT)
            if bytes_view.pixel is not None and geometry.width:
                y, x = divmod(bytes_view.pixel, geometry.width)
                if self.hovered is None or self.tool is MOVE:
                    view.point_out(x, y, theme.HIGHLIGHT)
                else:
                    view.outline(x, y, 1, 1, theme.HIGHLIGHT)
            if document.pixels_held == geometry.count > 0 and view.zoom >= INSET_FROM_ZOOM:
                self.canvas.draw_true_size(document.image)
            self._use_tool(view, document, bytes_view)

    def _viewed(self, image: IndexedImage) -> IndexedImage:
        """Return the picture as the chosen view shows it.

        Every view is the same arrays under other colours, so none costs a copy.
        """
        if self.mode == "Mask":
            bits = np.broadcast_to(False, image.pixels.shape) if image.mask is None else image.mask
            return IndexedImage(bits.view(np.uint8), MASK_COLOURS)
        if self.mode == "One slot":
            colour = image.palette[self.slot]
            # A dark slot would not show among dimmed ones, so for it the others turn pale.
            floor = 200 if colour.max() < 100 else 20
            greys = (image.palette.mean(axis=1) / 8 + floor).astype(np.uint8)
            palette = np.repeat(greys[:, np.newaxis], 3, axis=1)
            palette[self.slot] = colour
            return IndexedImage(image.pixels, palette, image.mask)
        return image

    def _draw_slot_numbers(self, view: CanvasView, document: RifDocument) -> None:
        image, zoom = document.image, view.zoom
        viewed = self._viewed(image)
        both = zoom >= em(BOTH_NUMBERS_FROM_EM)
        labels = [f"{slot}\nLua {slot + 1}" if both else str(slot) for slot in range(SLOTS)]
        inks = [theme.faded(ink_on(colour), 0.75) for colour in viewed.palette]
        left, top, right, bottom = view.visible
        corner = view.to_screen(left, top)
        xs = [corner.x + em(0.2) + column * zoom for column in range(right - left)]
        for y in range(top, bottom):
            row = y, slice(left, min(right, document.pixels_held - y * image.width))
            slots, shades = image.pixels[row].tolist(), viewed.pixels[row].tolist()
            hidden = [False] * len(slots) if viewed.mask is None else viewed.mask[row].tolist()
            text_y = corner.y + em(0.1) + (y - top) * zoom
            for x, slot, shade, clear in zip(xs, slots, shades, hidden, strict=False):
                ink = theme.faded(theme.MUTED, 0.6) if clear else inks[shade]
                view.draw_list.add_text((x, text_y), ink, labels[slot])

    def _use_tool(self, view: CanvasView, document: RifDocument, bytes_view: BytesView) -> None:
        x, y = int(view.mouse[0] // 1), int(view.mouse[1] // 1)
        held = self.hovered if self.hovered is not None else document.pixels_held
        on_pixel = held < document.pixels_held
        if self.tool is PICKER or imgui.get_io().key_alt:
            if view.held and on_pixel:
                self.slot = int(document.image.pixels[y, x])
        elif self.tool is MOVE:
            if view.pressed and on_pixel:
                offset = document.geometry.nibble_of(held)[0]
                bytes_view.hex.select(offset, offset + 1)
        elif self.tool is SELECT:
            if view.pressed:
                self._corners = x, y, x, y
            elif view.held and self._corners:
                self._corners = *self._corners[:2], x, y
            elif view.released and self._corners and self._corners[:2] == self._corners[2:]:
                self._corners = None
        elif self.tool is FILL:
            if view.pressed and on_pixel:
                document.fill(x, y, self.slot)
        elif view.held:
            for column, row in line(self._stroke_end or (x, y), (x, y)):
                document.paint(column, row, self.slot if self.tool is PENCIL else None)
            self._stroke_end = x, y
        if self._stroke_end and not view.held:
            self._stroke_end = None
            document.finish_step()


def line(start: tuple[int, int], end: tuple[int, int]) -> list[list[int]]:
    steps = max(abs(end[0] - start[0]), abs(end[1] - start[1]))
    points: list[list[int]] = np.linspace(start, end, steps + 1).round().astype(int).tolist()
    return points


def boxes(pixels: range, width: int) -> Iterator[Box]:
    """Cover a run of pixels with at most three rectangles: a row's end, whole rows, a start."""
    start = pixels.start
    while width and start < pixels.stop:
        (y, x), left = divmod(start, width), pixels.stop - start
        size = (width, left // width) if x == 0 and left >= width else (min(width - x, left), 1)
        yield x, y, *size
        start += size[0] * size[1]


def draw_missing(view: CanvasView, document: RifDocument) -> None:
    """Hatch the pixels that the file lacks, and more lightly those that only lack a mask bit."""
    geometry, held = document.geometry, document.pixels_held
    for box in boxes(range(held, geometry.count), geometry.width):
        hatch(view, box, theme.faded(theme.ERROR, 0.6), theme.SURFACE, em(0.6))
    if geometry.masked:
        for box in boxes(range(geometry.mask_bits_held(len(document.shown)), held), geometry.width):
            hatch(view, box, theme.faded(theme.WARNING, 0.35), 0, em(1.2))


def hatch(view: CanvasView, box: Box, ink: int, ground: int, spacing: float) -> None:
    x, y, width, height = box
    draw_list = view.draw_list
    draw_list.push_clip_rect(view.to_screen(x, y), view.to_screen(x + width, y + height), True)
    low, high = draw_list.get_clip_rect_min(), draw_list.get_clip_rect_max()
    if low.x < high.x and low.y < high.y:
        draw_list.add_rect_filled(low, high, ground)
        # Along each line x + y is constant, so the lines of neighbouring boxes join up.
        for step in range(int((low.x + low.y) // spacing), int((high.x + high.y) // spacing) + 1):
            total = step * spacing
            draw_list.add_line((total - low.y, low.y), (total - high.y, high.y), ink)
    draw_list.pop_clip_rect()
