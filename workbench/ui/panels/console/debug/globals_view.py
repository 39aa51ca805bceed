"""The cart's variables as a tree."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.console.debugging import ListVariables, Variable
from workbench.ui import theme
from workbench.ui.panels.console.debug import parts
from workbench.ui.panels.console.debug.queries import Query
from workbench.ui.widgets import controls

COLUMNS = {"Name": 9.0, "Value": 0.0}


class GlobalsView:
    def __init__(self, variables: Query[list[Variable]]) -> None:
        self._query = variables
        self._expanded: frozenset[bytes] = frozenset()
        self._filter = ""

    def draw(self) -> None:
        variables = self._query.get()
        if variables is None:
            self._query.explain()
            return
        imgui.set_next_item_width(-1)
        _, self._filter = imgui.input_text_with_hint("##filter", "Find a name", self._filter)
        if wanted := self._filter.strip().lower().encode():
            variables = [each for each in variables if wanted in each.path.lower()]
        with parts.table("variables", COLUMNS, headed=False) as visible:
            for index in parts.rows_in_sight(len(variables)) if visible else ():
                self._draw_row(variables[index])

    def _draw_row(self, variable: Variable) -> None:
        start = imgui.get_cursor_pos_x() + theme.em(0.8 * variable.depth)
        if imgui.selectable("##row", False, parts.WHOLE_ROW)[0] and variable.has_children:
            self._expanded ^= {variable.path}
            self._query.question = ListVariables(self._expanded)
        controls.tooltip(f"{variable.name} = {variable.value}")
        if variable.has_children:
            is_open = variable.path in self._expanded
            imgui.same_line()
            imgui.set_cursor_pos_x(start)
            parts.text(
                icons.ICON_FA_CARET_DOWN if is_open else icons.ICON_FA_CARET_RIGHT, theme.MUTED
            )
        imgui.same_line()
        imgui.set_cursor_pos_x(start + theme.em(0.9))
        parts.text(variable.name)
        imgui.table_next_column()
        is_quiet = variable.has_children or variable.value == "function"
        parts.text(variable.value, theme.MUTED if is_quiet else theme.ACCENT)
