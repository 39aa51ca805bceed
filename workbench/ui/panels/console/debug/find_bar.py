"""Finds text in all of a cart's files, and replaces it."""

import re
from collections.abc import Callable, Sequence

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.ui.panels.console.debug.document import Document
from workbench.ui.theme import em
from workbench.ui.widgets import controls

# A document's place among the others, and a line and a column in it.
Match = tuple[int, int, int]


class FindBar:
    def __init__(self, show: Callable[[Document], object]) -> None:
        self.is_open = False
        self._show = show
        self._text = self._replacement = ""
        self._current: Match | None = None
        self._takes_focus = False

    def open(self) -> None:
        self.is_open = self._takes_focus = True

    def draw(self, documents: Sequence[Document], shown: Document) -> None:
        if self._takes_focus:
            self._takes_focus = False
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-em(10.5))
        # Esc would otherwise put back the text that the field had before.
        closes = imgui.is_key_pressed(imgui.Key.escape) and imgui.is_window_focused(
            imgui.FocusedFlags_.child_windows
        )
        changed, text = imgui.input_text_with_hint("##find", "Find in every file", self._text)
        entered = imgui.is_item_deactivated() and imgui.is_key_pressed(imgui.Key.enter)
        self._text, self._takes_focus = self._text if closes else text, entered
        matches = self._matches(documents)
        back = entered and imgui.get_io().key_shift
        imgui.same_line()
        back |= controls.tool(icons.ICON_FA_ANGLE_UP, "Previous", "Shift+Enter", labelled=False)
        imgui.same_line(0, 1)
        on = controls.tool(icons.ICON_FA_ANGLE_DOWN, "Next", "Enter", labelled=False) or entered
        imgui.same_line(0, 1)
        closes |= controls.tool(icons.ICON_FA_XMARK, "Close", "Esc", labelled=False)
        imgui.same_line()
        is_on_match = self._current in matches
        number = matches.index(self._current) + 1 if self._current and is_on_match else 0
        controls.caption(f"{number} of {len(matches)}")
        imgui.set_next_item_width(-em(10.5))
        _, self._replacement = imgui.input_text_with_hint(
            "##replace", "Replace with", self._replacement
        )
        imgui.same_line()
        can_replace = is_on_match and not shown.read_only
        if controls.tool("", "Replace", "Replace this match", False, can_replace) and self._current:
            self._select(documents, self._current).editor.replace_selection(self._replacement)
            matches, on = self._matches(documents), True
        if closes:
            self.is_open = False
            shown.editor.native.set_focus()
        elif matches and (changed or on or back):
            cursor = documents.index(shown), shown.editor.cursor_line, -1
            here = cursor if changed else self._current or cursor
            later = [each for each in matches if each > here] or matches
            earlier = [each for each in matches if each < here] or matches
            self._select(documents, earlier[-1] if back else later[0])

    def _matches(self, documents: Sequence[Document]) -> list[Match]:
        pattern, found = re.compile(re.escape(self._text), re.IGNORECASE), []
        for number, document in enumerate(documents if self._text else ()):
            for line, text in enumerate(document.editor.text.split("\n"), 1):
                found += [(number, line, match.start()) for match in pattern.finditer(text)]
        return found

    def _select(self, documents: Sequence[Document], match: Match) -> Document:
        self._current, (number, line, column) = match, match
        self._show(documents[number])
        documents[number].editor.select(line, column, len(self._text))
        return documents[number]
