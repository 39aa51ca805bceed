"""Drags the numbers and picks the colours in an effect's editor."""

from collections.abc import Sequence
from dataclasses import dataclass

from imgui_bundle import ImVec2, imgui

from workbench.glass.party.numerals import (
    Numeral,
    WrittenColour,
    colours_in,
    numerals_in,
    respelled,
)
from workbench.glass.party.tokens import offset_of
from workbench.ui import theme
from workbench.ui.memo import Memo
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.code_editor import CodeEditor

# In em.
STEP_WIDTH = 0.3
# Finding the numbers of a longer text at each change would make typing slow.
LONGEST_TEXT = 64 << 10
PICKER = "colour picker"


@dataclass
class _Gesture:
    """One drag, or one use of the picker. However long it lasts, it is one step to undo."""

    editor: CodeEditor
    numerals: Sequence[Numeral]
    # The text when it began, and after its latest change.
    before: str
    after: str
    has_moved: bool = False

    def write(self, texts: Sequence[str]) -> None:
        start, end = self.numerals[0].start, self.numerals[-1].end
        middle = respelled(self.before, self.numerals, texts)
        wanted = self.before[:start] + middle + self.before[end:]
        if wanted != self.after:
            if self.after != self.before:
                self.editor.undo()
            if wanted != self.before:
                self.editor.replace(start, end, middle)
            self.after = self.editor.text


class Tweaker:
    def __init__(self, editor: CodeEditor) -> None:
        self._editor = editor
        self._gesture: _Gesture | None = None
        # The colour that was pressed, and its channels while the picker is open.
        self._colour: WrittenColour | None = None
        self._channels: list[float] = []
        self._swatches = Memo[list[tuple[int, int, int]]]()

    def draw(self, size: tuple[float, float], is_cpp: bool) -> bool:
        """Draw the editor. Return True when a gesture has just made its first change."""
        editor, corner = self._editor, imgui.get_cursor_screen_pos()
        editor.draw("code", size)
        if len(editor.text) > LONGEST_TEXT:
            return False
        hovered = None
        if self._gesture and self._gesture.after != editor.text:
            self._gesture, self._channels = None, []
        gesture, had_moved = self._gesture, bool(self._gesture and self._gesture.has_moved)
        if gesture and self._channels:
            self._pick(gesture)
        elif gesture:
            self._drag(gesture)
        elif editor.hovered and not imgui.is_any_item_active():
            hovered = self._hover(
                offset_of(editor.text, editor.hovered[0], editor.hovered[1] + 1), is_cpp
            )
        self._draw_underlines(corner, size, is_cpp, hovered)
        return bool(gesture and gesture.has_moved and not had_moved)

    def _hover(self, offset: int, is_cpp: bool) -> Numeral | None:
        text = self._editor.text
        colour = next((c for c in colours_in(text, is_cpp) if c.start <= offset < c.end), None)
        numeral = next((n for n in numerals_in(text, is_cpp) if n.start <= offset < n.end), None)
        numerals = colour.numerals if colour else (numeral,) if numeral else ()
        if numerals and not imgui.is_mouse_down(0):
            imgui.set_mouse_cursor(imgui.MouseCursor_["hand" if colour else "resize_ew"])
        io = imgui.get_io()
        if numerals and io.mouse_clicked_count[0] == 1 and not (io.key_ctrl or io.key_alt):
            self._gesture, self._colour = _Gesture(self._editor, numerals, text, text), colour
            # While another item is active, the editor does not take the drag for a selection.
            imgui.internal.set_active_id(
                imgui.get_id("number"), imgui.internal.get_current_window()
            )
        return None if colour else numeral

    def _drag(self, gesture: _Gesture) -> None:
        moved, is_down = imgui.get_mouse_drag_delta(0), imgui.is_mouse_down(0)
        if gesture.has_moved:
            # The editor may have selected what the mouse crossed, and a key would then replace it.
            gesture.editor.reveal(gesture.numerals[0].start)
        is_selecting = abs(moved.y) > abs(moved.x) or (self._colour and moved.x)
        if is_down and (gesture.has_moved or not is_selecting):
            imgui.internal.keep_alive_id(imgui.get_id("number"))
            if moved.x or gesture.has_moved:
                imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ew)
                steps, gesture.has_moved = round(moved.x / em(STEP_WIDTH)), True
                gesture.write([gesture.numerals[0].nudged(steps, imgui.get_io().key_shift)])
            return
        imgui.internal.clear_active_id()
        if self._colour and not is_down:
            self._channels = self._colour.channels
            imgui.open_popup(PICKER)
        else:
            self._gesture = None

    def _pick(self, gesture: _Gesture) -> None:
        if self._colour and (box := self._editor.box_of(self._colour.start, self._colour.end)):
            # Below the line, so that the text can be seen to change.
            imgui.set_next_window_pos((box[0].x, box[1].y + em(0.4)), imgui.Cond_.appearing)
        if not (self._colour and imgui.begin_popup(PICKER)):
            self._gesture, self._channels = None, []
            return
        flags = imgui.ColorEditFlags_.alpha_bar | imgui.ColorEditFlags_.no_side_preview
        flags |= imgui.ColorEditFlags_.display_rgb | imgui.ColorEditFlags_.no_options
        picker = imgui.color_picker4 if len(self._channels) == 4 else imgui.color_picker3
        controls.keep_in_sight()
        imgui.set_next_item_width(em(15))
        changed, channels = picker("##colour", self._channels, flags)
        if changed:
            self._channels, gesture.has_moved = list(channels), True
            gesture.write(self._colour.spelled(self._channels))
        if imgui.is_key_pressed(imgui.Key.escape):
            imgui.close_current_popup()
        imgui.end_popup()

    def _draw_underlines(
        self, corner: ImVec2, size: tuple[float, float], is_cpp: bool, hovered: Numeral | None
    ) -> None:
        """Underline each colour in itself, in a window that lies over the editor's."""
        text = self._editor.text

        def find() -> list[tuple[int, int, int]]:
            pack = imgui.color_convert_float4_to_u32
            return [(c.start, c.end, pack([*c.channels[:3], 1])) for c in colours_in(text, is_cpp)]

        lines = self._swatches.get(text, find)
        lines = [*lines, (hovered.start, hovered.end, theme.ACCENT)] if hovered else lines
        imgui.set_cursor_screen_pos(corner)
        unseen = imgui.WindowFlags_.no_inputs | imgui.WindowFlags_.no_background
        imgui.begin_child("underlines", size, 0, unseen)
        draw_list = imgui.get_window_draw_list()
        for start, end, colour in lines:
            if box := self._editor.box_of(start, end):
                low, high = ImVec2(box[0].x, box[1].y - em(0.04)), box[1] + ImVec2(0, em(0.14))
                draw_list.add_rect_filled(low - ImVec2(1, 1), high + ImVec2(1, 1), theme.HOVERED)
                draw_list.add_rect_filled(low, high, colour)
        imgui.end_child()
