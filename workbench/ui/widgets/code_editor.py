"""The one code editor: syntax colours, an error marker, and a gutter that its owner paints."""

from collections.abc import Callable
from typing import Literal

from imgui_bundle import ImVec2, imgui
from imgui_bundle.imgui_color_text_edit import TextEditor

from workbench.ui import theme
from workbench.ui.commands import Command, Standard
from workbench.ui.widgets import controls

# Paints a visible line's cell of the gutter. It gets the line, and the cell's corner and size.
GutterPainter = Callable[[int, ImVec2, ImVec2], None]
Language = Literal["python", "lua", "cpp"]
# The editor's numbers for our two kinds of tinted text.
ERROR_TINT, HIGHLIGHT_TINT = 0, 1


class CodeEditor:
    """An editor of code.

    Lines count from 1. A start and an end are indices into `text`.
    Ctrl+Z, Ctrl+Y and Ctrl+F are the editor's own while it has the focus.
    """

    def __init__(self, language: Language, read_only: bool = False) -> None:
        self.native = TextEditor()
        self.set_language(language)
        self.native.set_read_only_enabled(read_only)
        self.native.set_show_whitespaces_enabled(False)
        self.native.set_show_scrollbar_mini_map_enabled(False)
        self.native.set_complete_paired_glyphs(False)
        self.text = ""
        self.focused = False
        self.marked_line: int | None = None
        # The line and the column of the character under the mouse.
        self.hovered: tuple[int, int] | None = None
        self._saved = ""

    @property
    def modified(self) -> bool:
        return self.text != self._saved

    @property
    def cursor_line(self) -> int:
        return self.native.get_main_cursor_position().line + 1

    def set_language(self, language: Language) -> None:
        self.native.set_language(getattr(TextEditor.Language, language)())
        self.native.set_tab_size(4 if language == "python" else 2)

    def load(self, text: str, keep_place: bool = False) -> None:
        """Replace the text, and forget its edits and marker."""
        cursor, first = self.native.get_main_cursor_position(), self.native.get_first_visible_row()
        # While this is on, the editor turns the tabs of a text that it is given into spaces.
        self.native.set_insert_spaces_on_tabs(False)
        self.native.set_text(controls.printable(text))
        self.native.set_insert_spaces_on_tabs("\t" not in text)
        self.text = self._saved = self._read()
        self.clear_error()
        if keep_place:
            self.native.set_cursor(cursor)
            self.native.scroll_to_line(self._index(first + 1), TextEditor.Scroll.align_top)

    def load_edited(self, text: str, saved: str) -> None:
        """Like `load`, for a text that has been edited since it was `saved`."""
        self.load(saved)
        if text != saved:
            saved = self.text
            self.load(text)
            self._saved = saved

    def wrap_lines(self) -> None:
        """Fold long lines at the editor's edge, even those with no spaces in them."""
        self.native.set_word_wrap_enabled(True)
        self.native.set_line_break_config(
            TextEditor.LineBreakConfig(break_after=" \t{(;,", break_before="")
        )

    def undo(self) -> None:
        self.native.undo()
        self.text = self._read()

    def redo(self) -> None:
        self.native.redo()
        self.text = self._read()

    def history_commands(self) -> list[Command]:
        return [
            Standard.UNDO(self.undo, self.native.can_undo()),
            Standard.REDO(self.redo, self.native.can_redo()),
        ]

    def mark_saved(self) -> None:
        self._saved = self.text

    def mark_error(self, line: int, message: str, part: tuple[int, int] | None = None) -> None:
        """Tint the line, and more so `part`, with the message as a tooltip. It moves with edits."""
        self.clear_error()
        tint, tip = theme.faded(theme.ERROR, 0.28), controls.printable(message)
        self.native.add_marker(self._index(line), tint, tint, tip, tip)
        self.marked_line = line
        self._tint(part, ERROR_TINT, theme.faded(theme.ERROR, 0.4))

    def clear_error(self) -> None:
        self.native.clear_markers()
        self.native.clear_squiggles(ERROR_TINT)
        self.marked_line = None

    def highlight(self, part: tuple[int, int] | None) -> None:
        """Tint from a start to an end, in place of what was highlighted before."""
        self._tint(part, HIGHLIGHT_TINT, theme.faded(theme.WARNING, 0.24))

    def reveal(self, start: int) -> None:
        self.native.set_cursor(self._position(start))

    def replace(self, start: int, end: int, text: str) -> None:
        """Make an edit that can be undone."""
        self.native.replace_section_text(self._position(start), self._position(end), text)
        self.text = self._read()

    def box_of(self, start: int, end: int) -> tuple[ImVec2, ImVec2] | None:
        """Return the corners on screen of a word that is in sight, once the editor is drawn."""
        # At a fold, the place before a word is on the row above, so go by its second letter.
        if not self.native.is_doc_pos_visible(second := self._position(start + 1)):
            return None
        native = self.native
        low = native.doc_pos2_screen_pos(second) - ImVec2(native.get_glyph_width(), 0)
        return low, low + ImVec2((end - start) * native.get_glyph_width(), native.get_line_height())

    def go_to(self, line: int) -> None:
        """Put the cursor on the line, in the middle of the view."""
        self.native.set_cursor(TextEditor.DocPos(self._index(line), 0))
        self.native.scroll_to_line(self._index(line))

    def select(self, line: int, column: int, length: int) -> None:
        start, end = (
            TextEditor.DocPos(self._index(line), each) for each in (column, column + length)
        )
        self.native.select_region(start, end)
        self.native.scroll_to_line(self._index(line))

    def replace_selection(self, text: str) -> None:
        self.native.replace_text_in_current_cursor(controls.printable(text))
        self.text = self._read()

    def line_text(self, line: int) -> str:
        return self.native.get_line_text(self._index(line))

    def draw(
        self,
        name: str,
        size: tuple[float, float] = (0, 0),
        gutter: GutterPainter | None = None,
        gutter_glyphs: int = 1,
    ) -> bool:
        """Return True when the text was edited."""
        if gutter:
            self.native.set_line_decorator(
                gutter_glyphs,
                lambda cell: gutter(
                    cell.line + 1, imgui.get_cursor_screen_pos(), ImVec2(cell.width, cell.height)
                ),
            )
        theme.push_monospace()
        imgui.begin_child(name, size)
        edited = self.native.render("text")
        # A menu takes the focus, but acts on what had it.
        if not imgui.is_popup_open("", imgui.PopupFlags_.any_popup):
            self.focused = imgui.is_window_focused(imgui.FocusedFlags_.child_windows)
        mouse, self.hovered = imgui.get_mouse_pos(), None
        is_hovered = imgui.is_window_hovered(imgui.HoveredFlags_.child_windows)
        if is_hovered and self.native.is_mouse_pos_over_glyph(mouse):
            place = self.native.get_doc_pos_at_mouse_pos(mouse)
            self.hovered = place.line + 1, place.index
        imgui.end_child()
        imgui.pop_font()
        # Python's collector cannot see a callback that the editor holds.
        self.native.clear_line_decorator()
        if edited:
            self.text = self._read()
        return edited

    def _tint(self, part: tuple[int, int] | None, kind: int, colour: int) -> None:
        self.native.clear_squiggles(kind)
        if part:
            start, end = map(self._position, part)
            self.native.add_squiggle(
                start, end, kind, colour, "", TextEditor.SquiggleStyle.background
            )

    def _position(self, index: int) -> TextEditor.DocPos:
        text = self.text
        return TextEditor.DocPos(text.count("\n", 0, index), index - text.rfind("\n", 0, index) - 1)

    def _read(self) -> str:
        """Return the text. The editor ends an unfinished last line with a line feed of its own."""
        text = self.native.get_text()
        return text[:-1] if text.count("\n") == self.native.get_line_count() else text

    def _index(self, line: int) -> int:
        return min(max(line, 1), self.native.get_line_count()) - 1
