"""Bytes in hexadecimal, coloured by region. Only the rows in sight cost anything."""

import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from imgui_bundle import ImVec2, imgui
from numpy.typing import NDArray

from workbench.formats.spans import Span
from workbench.ui import theme
from workbench.ui.memo import Memo
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.wheel import Wheel

# A span and the colour to show it in.
Region = tuple[Span, int]
# A byte's offset, and 4 for its high nibble or 0 for its low one.
Nibble = tuple[int, int]
Text = tuple[ImVec2, int, str]

ROWS_PER_NOTCH = 3
PRINTABLE = bytes(code if 32 <= code < 127 else ord(".") for code in range(256))
OWN_SCROLLING = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse
GESTURES = (
    ("Drag, or Shift+click, in the bytes", "Select bytes; Ctrl+C copies them"),
    ("0-9, A-F in the bytes", "Type over the selected byte"),
)


@dataclass
class HexEvents:
    hovered: int | None = None
    # How far across the hovered byte the pointer is, as a bit: from 7 at the left to 0.
    bit: int = 7
    # Offsets and their new values. The view never changes the data itself.
    typed: list[tuple[int, int]] = field(default_factory=list)


@dataclass(frozen=True)
class Page:
    """Where the bytes in sight lie on screen."""

    corner: ImVec2
    glyph: float
    line: float
    digits: int
    columns: int
    rows: int
    start: int
    end: int

    def cell(self, offset: int) -> ImVec2:
        row, column = divmod(offset - self.start, self.columns)
        x = self.corner.x + (self.digits + 2 + 3 * column) * self.glyph
        return ImVec2(x, self.corner.y + row * self.line)

    def runs(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Cut the visible part of a range at the ends of rows."""
        start, end = max(start, self.start), min(end, self.end)
        while start < end:
            stop = min(start - start % self.columns + self.columns, end)
            yield start, stop
            start = stop

    def box(self, start: int, stop: int) -> tuple[ImVec2, ImVec2]:
        low = self.cell(start) - ImVec2(self.glyph / 2, 0)
        return low, low + ImVec2(3 * self.glyph * (stop - start), self.line)

    def texts(
        self, data: bytes | bytearray, regions: Sequence[Region], width: float
    ) -> Iterator[Text]:
        """Yield the addresses, the digits in their regions' colours, and any letters that fit."""
        letters_x = self.corner.x + (self.digits + 3 + 3 * self.columns) * self.glyph
        has_letters = letters_x + (self.columns + 1) * self.glyph <= self.corner.x + width
        faint = theme.faded(theme.MUTED, 0.7)
        for start, stop in self.runs(self.start, self.end):
            y = self.cell(start).y
            yield ImVec2(self.corner.x + self.glyph / 2, y), faint, f"{start:0{self.digits}X}"
            if has_letters:
                yield ImVec2(letters_x, y), faint, data[start:stop].translate(PRINTABLE).decode()
        stretches, done = [], 0
        for span, colour in regions:
            stretches += [(done, span.start, theme.TEXT), (span.start, span.end, colour)]
            done = span.end
        for start, end, colour in (*stretches, (done, self.end, theme.TEXT)):
            for low, high in self.runs(start, end):
                yield self.cell(low), colour, data[low:high].hex(" ").upper()


def _glyph_width() -> float:
    return imgui.calc_text_size("0" * 64).x / 64


def _address_digits(length: int) -> int:
    return max(len(f"{max(length - 1, 0):X}"), 4)


def width_for(length: int, columns: int, text: bool) -> float:
    """Return the width that shows this many bytes in a row, and with `text` their letters."""
    theme.push_monospace()
    glyph = _glyph_width()
    imgui.pop_font()
    return (_address_digits(length) + 2.5 + 3 * columns + text * (columns + 2)) * glyph + em(0.8)


class HexView:
    """A pane of bytes.

    Scrolls by whole rows, since ImGui's own scrolling loses precision in long files.
    """

    def __init__(self) -> None:
        self.selection = range(0)
        self.last_page: Page | None = None
        self._anchor = self._cursor = self._top = 0
        self._wanted: int | None = None
        self._first_digit = ""
        self._wheel = Wheel()
        self._texts: Memo[list[Text]] = Memo()

    def select(self, start: int, end: int) -> None:
        self.selection, self._first_digit = range(start, end), ""
        self._anchor = self._cursor = start
        self.reveal(start)

    def reveal(self, offset: int) -> None:
        """Scroll to a byte, unless it is in sight."""
        self._wanted = offset

    def scroll_to(self, offset: int) -> None:
        """Put a byte in the top row."""
        self._top = offset

    def draw(
        self,
        name: str,
        data: bytes | bytearray,
        regions: Sequence[Region] = (),
        marks: Sequence[Region] = (),
        nibbles: Sequence[Nibble] = (),
        changed: NDArray[np.bool_] | None = None,
        editable: bool = False,
        size: tuple[float, float] = (0, 0),
        footer: bool = True,
    ) -> HexEvents:
        """Draw the rows in sight.

        `regions` are in order and colour the digits; `marks` and `nibbles` frame some of them.

        Bytes that are True in `changed` get a tint. The footer names the byte under the pointer and
        has a field for an address to go to.
        """
        events = HexEvents()
        if imgui.begin_child(name, size, 0, OWN_SCROLLING):
            room = imgui.get_content_region_avail()
            room.y -= imgui.get_frame_height_with_spacing() if footer else 0
            room = ImVec2(max(room.x, em(4)), max(room.y, em(1.5)))
            theme.push_monospace()
            page = self.last_page = self._lay_out(len(data), room)
            draw_list = imgui.get_window_draw_list()
            draw_list.add_rect_filled(page.corner, page.corner + room, theme.BACKDROP)
            imgui.invisible_button("bytes", (room.x - em(0.8), room.y))
            self._point(page, events)
            imgui.same_line(0, 0)
            self._scrollbar(page, len(data), room.y)
            if data and imgui.is_window_focused() and not imgui.get_io().want_text_input:
                self._press_keys(page, data, editable, events)
            self._draw_tints(page, changed, events.hovered)
            self._draw_digits(page, data, regions, room.x)
            self._draw_frames(page, marks, nibbles)
            imgui.pop_font()
            if footer:
                self._draw_footer(data, regions, events.hovered)
        imgui.end_child()
        return events

    def _lay_out(self, length: int, room: ImVec2) -> Page:
        glyph, line, digits = _glyph_width(), round(em(1.15)), _address_digits(length)
        fitting = ((room.x - em(0.8)) / glyph - digits - 2) / 3
        columns = next((count for count in (16, 8, 4) if count <= fitting), 2)
        rows, top = max(int(room.y // line), 1), self._top // columns
        if self._wanted is not None:
            row, self._wanted = self._wanted // columns, None
            if not top - 1 <= row <= top + rows:
                top = row - rows // 2
            top = min(max(top, row - rows + 1), row)
        self._top = max(min(top, -(-length // columns) - rows), 0) * columns
        end = min(self._top + rows * columns, length)
        corner = imgui.get_cursor_screen_pos()
        return Page(corner, glyph, line, digits, columns, rows, self._top, end)

    def _point(self, page: Page, events: HexEvents) -> None:
        io = imgui.get_io()
        imgui.set_item_key_owner(imgui.Key.mouse_wheel_y)
        if not (imgui.is_item_hovered() or imgui.is_item_active()):
            return
        self._top -= self._wheel.notches(io.mouse_wheel * ROWS_PER_NOTCH) * page.columns
        pointer = io.mouse_pos - page.box(page.start, page.start)[0]
        column, within = divmod(pointer.x / (3 * page.glyph), 1)
        offset = page.start + int(pointer.y // page.line) * page.columns + int(column)
        if not (0 <= column < page.columns and page.start <= offset < page.end):
            return
        events.hovered, events.bit = offset, 7 - int(within * 8)
        if imgui.is_item_clicked():
            self._move(offset, extend=io.key_shift)
        elif imgui.is_item_active():
            self._move(offset, extend=True)

    def _move(self, offset: int, extend: bool) -> None:
        self._cursor, self._first_digit = offset, ""
        self._anchor = self._anchor if extend and self.selection else offset
        self.selection = range(min(self._anchor, offset), max(self._anchor, offset) + 1)
        self.reveal(offset)

    def _scrollbar(self, page: Page, length: int, height: float) -> None:
        low = imgui.get_cursor_screen_pos()
        imgui.invisible_button("scrollbar", (em(0.8), height))
        hidden_rows = -(-length // page.columns) - page.rows
        if hidden_rows <= 0:
            return
        grip = min(max(height * page.rows / (hidden_rows + page.rows), em(1.5)), height - 1)
        if imgui.is_item_active():
            fraction = (imgui.get_mouse_pos().y - low.y - grip / 2) / (height - grip)
            self._top = round(min(max(fraction, 0), 1) * hidden_rows) * page.columns
        top = low.y + (height - grip) * page.start / page.columns / hidden_rows
        colour = theme.MUTED if imgui.is_item_hovered() or imgui.is_item_active() else theme.HOVERED
        corners = (low.x + em(0.2), top), (low.x + em(0.6), top + grip)
        imgui.get_window_draw_list().add_rect_filled(*corners, colour, em(0.2))

    def _press_keys(
        self, page: Page, data: bytes | bytearray, editable: bool, events: HexEvents
    ) -> None:
        io, keys, last = imgui.get_io(), imgui.Key, len(data) - 1
        screenful = page.columns * page.rows
        for key, step in (
            (keys.left_arrow, -1),
            (keys.right_arrow, 1),
            (keys.up_arrow, -page.columns),
            (keys.down_arrow, page.columns),
            (keys.page_up, -screenful),
            (keys.page_down, screenful),
            (keys.home, -last),
            (keys.end, last),
        ):
            if imgui.is_key_pressed(key):
                self._move(min(max(self._cursor + step, 0), last), extend=io.key_shift)
        if imgui.is_key_pressed(keys.escape) or imgui.is_key_pressed(keys.backspace):
            self._first_digit = ""
        if imgui.is_key_chord_pressed(keys.mod_ctrl + keys.c):
            chosen = data[self.selection.start : self.selection.stop]
            imgui.set_clipboard_text(chosen.hex(" ").upper())
        if editable and self.selection and self._cursor <= last:
            for digit in map(chr, io.input_queue_characters):
                if digit in string.hexdigits and self._first_digit:
                    events.typed.append((self._cursor, int(self._first_digit + digit, 16)))
                    self._move(min(self._cursor + 1, last), extend=False)
                elif digit in string.hexdigits:
                    self._first_digit = digit.upper()

    def _draw_tints(
        self, page: Page, changed: NDArray[np.bool_] | None, hovered: int | None
    ) -> None:
        tints = [(self.selection.start, self.selection.stop, theme.SELECTED)]
        if changed is not None:
            edges = np.diff(changed[page.start : page.end], prepend=False, append=False)
            stretches = (np.flatnonzero(edges) + page.start).reshape(-1, 2).tolist()
            tints += [(start, end, theme.faded(theme.ERROR, 0.35)) for start, end in stretches]
        if hovered is not None:
            tints.append((hovered, hovered + 1, theme.faded(theme.TEXT, 0.15)))
        draw_list = imgui.get_window_draw_list()
        for start, end, colour in tints:
            for run in page.runs(start, end):
                draw_list.add_rect_filled(*page.box(*run), colour)

    def _draw_digits(
        self, page: Page, data: bytes | bytearray, regions: Sequence[Region], width: float
    ) -> None:
        draw_list = imgui.get_window_draw_list()
        place = page.corner.x, page.corner.y, page.glyph, page.columns, page.start, width
        look = place, page.digits, data[page.start : page.end], regions
        for text in self._texts.get(look, lambda: list(page.texts(data, regions, width))):
            draw_list.add_text(*text)
        if self._first_digit and page.start <= self._cursor < page.end:
            draw_list.add_rect_filled(*page.box(self._cursor, self._cursor + 1), theme.ACCENT)
            draw_list.add_text(page.cell(self._cursor), theme.BACKDROP, f"{self._first_digit}_")

    def _draw_frames(self, page: Page, marks: Sequence[Region], nibbles: Sequence[Nibble]) -> None:
        draw_list = imgui.get_window_draw_list()
        for span, colour in marks:
            for run in page.runs(span.start, span.end):
                draw_list.add_rect(*page.box(*run), colour)
        for offset, shift in nibbles:
            if page.start <= offset < page.end:
                low = page.cell(offset) + ImVec2(0 if shift else page.glyph, 0)
                corners = low - ImVec2(1, 0), low + ImVec2(page.glyph + 1, page.line)
                draw_list.add_rect_filled(*corners, theme.faded(theme.HIGHLIGHT, 0.3))
                draw_list.add_rect(*corners, theme.HIGHLIGHT)

    def _draw_footer(
        self, data: bytes | bytearray, regions: Sequence[Region], hovered: int | None
    ) -> None:
        imgui.set_next_item_width(em(5))
        flags = imgui.InputTextFlags_.enter_returns_true
        entered, address = imgui.input_text_with_hint("##go to", "Go to", "", flags)
        controls.tooltip("Type an address in hexadecimal, and press Enter")
        address = address.strip().lower().removeprefix("0x")
        if entered and address and set(address) <= set(string.hexdigits):
            self._move(max(min(int(address, 16), len(data) - 1), 0), extend=False)
        offset = self._cursor if hovered is None else hovered
        if offset < len(data) and (self.selection or hovered is not None):
            names = [span.name for span, _ in regions if span.start <= offset < span.end]
            value = data[offset]
            imgui.same_line()
            controls.caption("   ".join([f"0x{offset:04X} = {value} = {value:08b}", *names]))
