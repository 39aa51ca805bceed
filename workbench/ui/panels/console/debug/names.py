"""The names in the editor: a value under the mouse, its menu, and going to a definition."""

import re
from collections.abc import Callable

from imgui_bundle import imgui

from workbench.console import SourceLine
from workbench.console.debugging import Mention, Readout, ReadPath
from workbench.formats.p8scii import from_unicode
from workbench.p8lua.lexer import KEYWORDS
from workbench.runner.debug.controls import Controls
from workbench.ui import theme
from workbench.ui.panels.console.debug import own_editor, parts
from workbench.ui.panels.console.debug.code_map import CodeMap
from workbench.ui.panels.console.debug.document import Document
from workbench.ui.panels.console.debug.function_list import FunctionList
from workbench.ui.panels.console.debug.queries import Query, has_cart
from workbench.ui.state import Workspace

_NAME = r"[A-Za-z_\x80-\U0010ffff][\w\x80-\U0010ffff]*"
_KEY = rf"[.:]{_NAME}|\[(?:-?\d+|{_NAME}(?:\.{_NAME})*)\]"
NAME, KEY = re.compile(_NAME), re.compile(_KEY)


def path_at(line: str, column: int) -> tuple[str, int]:
    """Return the name or the field at a column, such as `foes[i].hp`, and where it starts."""
    if (dots := line.find("...", max(column - 2, 0), column + 3)) >= 0:
        return "...", dots
    for name in reversed([each for each in NAME.finditer(line) if each.start() <= column]):
        start, end = name.span()
        is_field = line[:start].endswith((".", ":")) and not line[:start].endswith("..")
        while end <= column and (key := KEY.match(line, end)):
            end = key.end()
        if end > column and not is_field and name[0] not in KEYWORDS:
            return line[start:end].replace(":", "."), start
    return "", 0


class CodeNames:
    def __init__(
        self,
        workspace: Workspace,
        debug: Controls,
        code_map: CodeMap,
        functions: FunctionList,
        show: Callable[[SourceLine], None],
    ) -> None:
        self._workspace, self._debug, self._map = workspace, debug, code_map
        self._functions, self._show = functions, show
        self.hover = Query[Readout | None](workspace, debug, None, True)
        # The line that the menu is for, and the name there.
        self._menu: tuple[SourceLine, Mention | None] | None = None

    def mention(self, document: Document, line: int, column: int) -> Mention | None:
        """Return what is written at a place in the editor, if it is a variable or its field."""
        outline, where = self._map.outline(document), document.where(line)
        code = document.editor.line_text(line)
        text, start = path_at(code, column)
        start = len(from_unicode(code[:start]))
        is_variable = text and outline and outline.mention(where, start)
        return Mention(text, self._debug.level, where, start) if is_variable else None

    def at_cursor(self, document: Document) -> Mention | None:
        cursor = document.editor.native.get_main_cursor_position()
        columns = cursor.index, max(cursor.index - 1, 0)
        found = (self.mention(document, cursor.line + 1, column) for column in columns)
        return next(filter(None, found), None)

    def go_to_definition(self, document: Document, mention: Mention | None) -> None:
        outline = self._map.outline(document)
        if not (outline and mention and mention.where):
            self._workspace.notify("Put the cursor on a name, in code that has been saved")
            return
        names = from_unicode(mention.text).decode("latin-1").split(".")
        found = outline.definitions(mention.where, mention.column, names)
        if len(found) == 1:
            self._show(SourceLine(*found[0]))
        elif found:
            self._functions.open([each for each in self._map.functions() if each[1] in found])
        else:
            self._workspace.notify(f"The cart has no definition of {mention.text}")

    def draw(self, document: Document, is_over_text: bool) -> None:
        editor = document.editor
        mention = self.mention(document, *editor.hovered) if editor.hovered else None
        if mention and not imgui.is_mouse_down(0):
            self._draw_tooltip(mention)
        if is_over_text and imgui.is_mouse_released(1):
            line = editor.native.get_doc_pos_at_mouse_pos(imgui.get_mouse_pos()).line + 1
            self._menu = document.where(line), mention
            imgui.open_popup("name")
        if self._menu and imgui.begin_popup("name"):
            self._draw_menu(document, *self._menu)
            imgui.end_popup()

    def _readout(self, mention: Mention) -> Readout | None:
        self.hover.question = ReadPath(mention)
        self.hover.get()
        return self.hover.latest if has_cart(self._debug.session) else None

    def _draw_tooltip(self, mention: Mention) -> None:
        if (readout := self._readout(mention)) and imgui.begin_tooltip():
            if readout.is_known:
                parts.text(f"{mention.text} = {readout.text}")
            else:
                parts.text(readout.text, theme.MUTED)
            imgui.end_tooltip()

    def _draw_menu(self, document: Document, where: SourceLine, mention: Mention | None) -> None:
        if mention and mention.text != "...":
            readout = self._readout(mention)
            pin = mention.text if readout and readout.is_lasting else ""
            parts.value_menu(self._debug, mention, mention.text, pin)
            if imgui.menu_item_simple("Go to the definition", "Ctrl+B"):
                self.go_to_definition(document, mention)
            imgui.separator()
        if imgui.menu_item_simple("Open this line in my editor", enabled=not document.read_only):
            own_editor.open_line(self._workspace, where)
