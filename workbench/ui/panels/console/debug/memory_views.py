"""RAM as bytes, and the palettes in it as colours."""

from itertools import cycle, pairwise

import numpy as np
from imgui_bundle import ImVec2, imgui
from numpy.typing import NDArray

from workbench.console.debugging import Bits, Memory, displayed_colours
from workbench.formats.spans import Span
from workbench.pixels.palettes import PICO8
from workbench.runner.debug.controls import Controls
from workbench.ui import theme
from workbench.ui.panels.console.debug import parts
from workbench.ui.panels.console.debug.queries import Query
from workbench.ui.theme import packed
from workbench.ui.widgets import controls
from workbench.ui.widgets.hex_view import HexView

STARTS = {
    "Sprite sheet": 0x0000,
    "Sheet and map, shared": 0x1000,
    "Map": 0x2000,
    "Sprite flags": 0x3000,
    "Music": 0x3100,
    "Sound effects": 0x3200,
    "User data": 0x4300,
    "Custom font": 0x5600,
    "Cart data": 0x5E00,
    "Draw palette": 0x5F00,
    "Display palette": 0x5F10,
    "Draw state": 0x5F20,
    "Hardware state": 0x5F40,
    "Secondary palette": 0x5F60,
    "Scanline bits": 0x5F70,
    "GPIO pins": 0x5F80,
    "Screen": 0x6000,
    "Upper memory": 0x8000,
}
SPANS = [
    Span(name, start, end)
    for name, (start, end) in zip(STARTS, pairwise([*STARTS.values(), 0x10000]), strict=True)
]
REGIONS = list(zip(SPANS, cycle((theme.ACCENT, theme.GOOD, theme.TEXT, theme.HIGHLIGHT))))


class RamView:
    def __init__(self, memory: Query[Memory], debug: Controls) -> None:
        self.hex, self._debug, self._address = HexView(), debug, 0
        # The bytes that differ from when this view last looked.
        self.changed: NDArray[np.bool_] | None = None
        self._query = memory
        self._shown: Memory | None = None

    def draw(self) -> None:
        memory = self._query.get()
        if memory is not self._shown:
            self.changed = None
            if memory and self._shown:
                old, new = (np.frombuffer(each.ram, np.uint8) for each in (self._shown, memory))
                self.changed = old != new
            self._shown = memory
        if memory is None:
            self._query.explain()
            return
        imgui.set_next_item_width(-1)
        if imgui.begin_combo("##region", "Go to a region", imgui.ComboFlags_.height_largest):
            for span in SPANS:
                if imgui.selectable(span.name, False)[0]:
                    self.hex.scroll_to(span.start)
                imgui.same_line()
                changed = self.changed is not None and self.changed[span.start : span.end].any()
                parts.text(f"0x{span.start:04x}", theme.WARNING if changed else theme.MUTED, True)
            imgui.end_combo()
        controls.tooltip("Tinted bytes have changed since the frame that this view showed before")
        hovered = self.hex.draw("ram", memory.ram, REGIONS, changed=self.changed).hovered
        if hovered is not None and imgui.is_mouse_released(1):
            self._address = hovered
            imgui.open_popup("byte")
        if imgui.begin_popup("byte"):
            parts.memory_menu(self._debug, Bits(self._address), f"{self._address:#06x}")
            imgui.end_popup()


def draw_palettes(query: Query[Memory], debug: Controls) -> None:
    memory = query.get()
    if memory is None:
        query.explain()
        return
    draw, display, secondary = (
        np.frombuffer(memory.ram, np.uint8, 16, STARTS[f"{name} palette"]).tolist()
        for name in ("Draw", "Display", "Secondary")
    )
    shown = displayed_colours(np.array(display, np.uint8)).tolist()
    side = max(min(imgui.get_content_region_avail().x // 16, theme.em(2.5) // 1), 4)
    draw_list = imgui.get_window_draw_list()

    def cell(index: int, colour: int, tip: str, palette: str = "") -> ImVec2:
        if index:
            imgui.same_line(0, 0)
        low = parts.swatch(colour, side)
        controls.tooltip(tip + "\nRight-click for who wrote it" * bool(palette))
        if palette and imgui.begin_popup_context_item(f"{palette} {index}"):
            bits = Bits(STARTS[f"{palette} palette"] + index)
            parts.memory_menu(debug, bits, f"colour {index} of the {palette.lower()} palette")
            imgui.end_popup()
        return low

    parts.text("Colours 0 to 15", theme.MUTED)
    for index in range(16):
        cell(index, index, f"Colour {index}")
    parts.text("Drawn as (a cross is transparent)", theme.MUTED)
    for index, entry in enumerate(draw):
        low = cell(index, entry & 15, f"pal({index}, {entry & 15})", "Draw")
        for start, end in ((0, side), (side, 0)) if entry & 16 else ():
            for shade, thickness in (theme.BACKDROP, 3), (theme.TEXT, 1):
                draw_list.add_line(
                    low + ImVec2(start, 0), low + ImVec2(end, side), shade, thickness
                )
    parts.text("Displayed as", theme.MUTED)
    for index, entry in enumerate(display):
        cell(index, shown[index], f"pal({index}, {entry}, 1)", "Display")
    parts.text("Secondary pairs, for fill patterns", theme.MUTED)
    for index, entry in enumerate(secondary):
        low = cell(index, entry & 15, f"pal({index}, 0x{entry:02x}, 2)", "Secondary")
        corners = low + ImVec2(side, 0), low + ImVec2(side, side), low + ImVec2(0, side)
        draw_list.add_triangle_filled(*corners, packed(PICO8[entry >> 4]))
