"""The code of one file, open in an editor."""

from pathlib import Path

from imgui_bundle.imgui_color_text_edit import TextEditor

from workbench.console import SourceLine
from workbench.edited import EditedFile
from workbench.errors import about
from workbench.files import read_bytes
from workbench.formats.cart import MAX_FILE_BYTES, read_cart_file
from workbench.formats.p8 import read_code, read_p8, replace_code
from workbench.formats.p8scii import to_unicode
from workbench.ui.panels.console.state import OpenCode
from workbench.ui.widgets.code_editor import CodeEditor
from workbench.watching import Watch

PACKED_SUFFIXES = (".png", ".rom")


class Document:
    """One file's editor. Lines are the file's, in which a cart's code starts below a header."""

    def __init__(self, watch: Watch, kept: OpenCode | None = None) -> None:
        """`kept` is the file as a draft has it."""
        self.path = watch.path
        self.read_only = self.path.suffix.lower() in PACKED_SUFFIXES
        self.editor = CodeEditor("lua", self.read_only)
        self.editor.native.set_show_line_numbers_enabled(False)
        self.editor.native.set_find_replace_enabled(False)
        self.editor.native.set_decoration_left_margin(0)
        self.editor.native.set_text_left_margin(1)
        self.header_lines = 0
        # The whole file, as it was last seen.
        self._data = b""
        self.file = EditedFile(watch, self._read_code, kept.saved if kept else None)
        self.editor.load_edited(kept.text if kept else self.file.content, self.file.content)

    @property
    def cursor_line(self) -> int:
        return self.editor.cursor_line + self.header_lines

    @property
    def lines(self) -> list[str]:
        """The editor's lines, after a blank one for each of the header's."""
        return [""] * self.header_lines + self.editor.text.split("\n")

    def where(self, editor_line: int) -> SourceLine:
        return SourceLine(self.path, editor_line + self.header_lines)

    def show(self, line: int) -> None:
        """Put the cursor on a line of the file. The text moves only if that is out of sight."""
        native, index = self.editor.native, line - self.header_lines - 1
        if native.get_first_visible_row() < index < native.get_last_visible_row() or (
            index == 0 == native.get_first_visible_row()
        ):
            native.set_cursor(TextEditor.DocPos(index, 0))
        else:
            self.editor.go_to(index + 1)

    def revert(self) -> None:
        self.editor.load(self.file.reload() if self.path.exists() else self.file.content, True)

    def follow_file(self) -> None:
        if self.file.poll(self.editor.modified):
            self.editor.load(self.file.content, keep_place=True)

    def contents(self) -> bytes:
        """Return the file as it is now, with the editor's code in it. New sprites are kept."""
        with about(self.path):
            data = read_bytes(self.path, MAX_FILE_BYTES) if self.path.exists() else self._data
            return replace_code(data, self.editor.text)

    def _read_code(self, path: Path) -> str:
        if self.read_only:
            return to_unicode(read_cart_file(path).code)
        self._data = read_bytes(path, MAX_FILE_BYTES)
        self.header_lines = read_p8(self._data).first_line - 1
        return read_code(self._data)
