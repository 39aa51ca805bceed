"""A list of the cart's functions, to go to one by typing part of its name."""

from collections.abc import Callable

from imgui_bundle import imgui

from workbench.console import SourceLine
from workbench.ui import theme
from workbench.ui.panels.console.debug import parts
from workbench.ui.widgets import controls

Entry = tuple[str, SourceLine]
ROWS_IN_SIGHT = 14


class FunctionList:
    def __init__(self, show: Callable[[SourceLine], None]) -> None:
        self._show = show
        self._entries: list[Entry] = []
        self._search, self._chosen, self._opens = "", 0, False

    def open(self, entries: list[Entry]) -> None:
        self._entries, self._search, self._chosen, self._opens = entries, "", 0, True

    def draw(self, corner: imgui.ImVec2) -> None:
        if self._opens:
            self._opens = False
            imgui.open_popup("functions")
        if imgui.is_popup_open("functions"):
            imgui.set_next_window_pos(corner)
        if not imgui.begin_popup("functions"):
            return
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        width = theme.em(22)
        imgui.set_next_item_width(width)
        changed, self._search = imgui.input_text_with_hint(
            "##name", "Go to a function", self._search
        )
        wanted = self._search.strip().lower()
        found = [each for each in self._entries if wanted in each[0].lower()]
        found.sort(key=lambda each: not each[0].lower().startswith(wanted))
        up, down = map(imgui.is_key_pressed, (imgui.Key.up_arrow, imgui.Key.down_arrow))
        moved = down - up
        self._chosen = 0 if changed else max(min(self._chosen + moved, len(found) - 1), 0)
        picked = found[self._chosen] if found and imgui.is_key_pressed(imgui.Key.enter) else None
        rows = min(max(len(self._entries), 1), ROWS_IN_SIGHT)
        imgui.begin_child("list", (width, rows * imgui.get_text_line_height_with_spacing()))
        if not found:
            parts.text("There is no such function.", theme.MUTED)
        for number, (name, where) in enumerate(found):
            if imgui.selectable(f"{controls.plain(name)}###{number}", number == self._chosen)[0]:
                picked = name, where
            if number == self._chosen and (moved or changed):
                imgui.set_scroll_here_y()
            imgui.same_line()
            parts.text(parts.location(where), theme.MUTED, right=True)
        imgui.end_child()
        if picked:
            self._show(picked[1])
        if picked or imgui.is_key_pressed(imgui.Key.escape):
            imgui.close_current_popup()
        imgui.end_popup()
