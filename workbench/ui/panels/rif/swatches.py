"""The 16 slots and how much each is used: as a strip, or as a table."""

import math
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui

from workbench.formats.rif import SLOTS
from workbench.formats.rif_document import RifDocument
from workbench.ui import theme
from workbench.ui.memo import Memo
from workbench.ui.panels.rif.picture_view import PictureView, ink_on
from workbench.ui.theme import em, packed
from workbench.ui.widgets import controls

# Where the table's columns start, in em. Counts end at its right edge.
COLUMNS = {"slot": 2, "Lua": 4.4, "colour": 6.8}


class Chip(NamedTuple):
    """One slot of the strip, as it is drawn."""

    low: ImVec2
    high: ImVec2
    colour: int
    label: tuple[ImVec2, int, str]
    # The corners and colour of a bar as long as the slot is common.
    use: tuple[ImVec2, ImVec2, int]


class Strip:
    def __init__(self) -> None:
        self._chips: Memo[list[Chip]] = Memo()

    def draw(self, document: RifDocument, picture: PictureView) -> None:
        width, height = max(imgui.get_content_region_avail().x, SLOTS), imgui.get_frame_height()
        corner, draw_list = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
        imgui.invisible_button("slots", ImVec2(width, height))
        if imgui.is_item_hovered():
            slot = min(int((imgui.get_mouse_pos().x - corner.x) / width * SLOTS), SLOTS - 1)
            name, count = document.palette[slot].tobytes().hex().upper(), document.counts[slot]
            imgui.set_tooltip(f"Slot {slot}, Lua colour {slot + 1}\n{name}, {count:,} pixels")
            picture.slot = slot if imgui.is_item_clicked() else picture.slot
        imgui.push_font(None, theme.FONT_SIZE * 0.8)
        box = corner.x, corner.y, width, height
        chips = self._chips.get((document, document.revision, box), lambda: _chips(document, *box))
        for low, high, colour, label, use in chips:
            draw_list.add_rect_filled(low, high, colour, 2)
            draw_list.add_text(*label)
            draw_list.add_rect_filled(*use)
        imgui.pop_font()
        low, high, *_ = chips[picture.slot]
        draw_list.add_rect(low - ImVec2(1, 1), high + ImVec2(1, 1), theme.ACCENT, 2, 2)


def _chips(document: RifDocument, x: float, y: float, width: float, height: float) -> list[Chip]:
    chips = []
    for slot, (colour, count) in enumerate(zip(document.palette, document.counts, strict=False)):
        low = ImVec2(round(x + slot * width / SLOTS), y)
        high = ImVec2(round(x + (slot + 1) * width / SLOTS) - 1, y + height)
        place = (low + high - imgui.calc_text_size(str(slot))) / 2
        ink = theme.faded(ink_on(colour), 0.9 if count else 0.35)
        label = ImVec2(round(place.x), round(place.y)), ink, str(slot)
        length = math.ceil((high.x - low.x - 4) * count / max(*document.counts[:SLOTS], 1))
        use = ImVec2(low.x + 2, high.y - 4), ImVec2(low.x + 2 + length, high.y - 2), ink
        chips.append(Chip(low, high, packed(colour), label, use))
    return chips


def draw_table(document: RifDocument, picture: PictureView) -> None:
    draw_list, width = imgui.get_window_draw_list(), imgui.get_content_region_avail().x
    counts = document.counts

    def write_row(cells: list[str], count: str, ink: int) -> None:
        for x, cell in zip(COLUMNS.values(), cells, strict=False):
            draw_list.add_text((corner.x + round(em(x)), corner.y), ink, cell)
        right = corner.x + width - imgui.calc_text_size(count).x - em(0.3)
        draw_list.add_text((round(right), corner.y), ink, count)

    imgui.push_style_var_y(imgui.StyleVar_.item_spacing, em(0.15))
    corner = imgui.get_cursor_screen_pos()
    imgui.new_line()
    write_row(list(COLUMNS), "pixels", theme.MUTED)
    for slot, colour in enumerate(document.palette):
        corner = imgui.get_cursor_screen_pos()
        if imgui.selectable(f"##slot {slot}", slot == picture.slot)[0]:
            picture.slot = slot
        controls.tooltip("Choose this slot for the pencil and the view of one slot")
        draw_list.add_rect_filled(corner, corner + ImVec2(em(1.5), em()), packed(colour), 2)
        bar = (width - em(11)) * counts[slot] / max(*counts[:SLOTS], 1)
        corners = corner + ImVec2(width - bar, 1), corner + ImVec2(width, em() - 1)
        draw_list.add_rect_filled(*corners, theme.faded(theme.ACCENT, 0.2))
        cells = [str(slot), str(slot + 1), colour.tobytes().hex().upper()]
        write_row(cells, f"{counts[slot]:,}", theme.TEXT if counts[slot] else theme.MUTED)
    corner = imgui.get_cursor_screen_pos()
    imgui.dummy((width, em()))
    write_row(["transparent"], f"{counts[SLOTS]:,}", theme.MUTED)
    imgui.pop_style_var()
