"""The cart's variables as a tree, below those that are pinned."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.console.debugging import ListVariables, Mention, Variable
from workbench.runner.debug.controls import Controls
from workbench.ui import theme
from workbench.ui.panels.console.debug import parts
from workbench.ui.panels.console.debug.pins import PinList
from workbench.ui.panels.console.debug.queries import Query
from workbench.ui.widgets import controls

COLUMNS = {"Name": 9.0, "Value": 0.0}
# Search results are whole paths.
FOUND_COLUMNS = {"Name": 0.0, "Value": 7.0}


class GlobalsView:
    def __init__(self, variables: Query[list[Variable]], debug: Controls, pins: PinList) -> None:
        self._query, self._debug, self._pins = variables, debug, pins
        self._expanded: frozenset[bytes] = frozenset()
        self._search = ""
        # The variable that is being dragged, and its value, which the cart's copy lags behind.
        self._dragged: tuple[str, float] | None = None
        self._is_fraction = False

    def draw(self) -> None:
        debug = self._debug
        self._query.question = ListVariables(self._expanded, self._search, debug.level)
        variables = self._query.get()
        if variables is None:
            self._query.explain()
            return
        imgui.set_next_item_width(-theme.em(2.3))
        _, self._search = imgui.input_text_with_hint(
            "##filter", "Find a name, or type an expression to pin", self._search
        )
        imgui.same_line()
        typed, tip = self._search.strip(), "Plot this expression along the timeline"
        if controls.tool(icons.ICON_FA_THUMBTACK, "Pin", tip, False, bool(typed), False):
            debug.pins[:], self._search = dict.fromkeys([*debug.pins, typed]), ""
        self._pins.draw()
        name, columns = ("found", FOUND_COLUMNS) if typed else ("variables", COLUMNS)
        with parts.table(name, columns, headed=False) as visible:
            for index in parts.rows_in_sight(len(variables)) if visible else ():
                row, *following = variables[index : index + 2]
                self._draw_row(row, is_open=any(each.depth > row.depth for each in following))

    def _draw_row(self, variable: Variable, is_open: bool) -> None:
        start = imgui.get_cursor_pos_x() + theme.em(0.8 * variable.depth)
        if imgui.selectable("##row", False, parts.WHOLE_ROW)[0] and variable.has_children:
            self._expanded ^= {variable.path}
        if variable.value:
            controls.tooltip(f"{variable.expression or variable.name} = {variable.value}")
        if variable.expression and imgui.begin_popup_context_item("menu"):
            self._draw_menu(variable)
            imgui.end_popup()
        if variable.has_children:
            imgui.same_line()
            imgui.set_cursor_pos_x(start)
            caret = icons.ICON_FA_CARET_DOWN if is_open else icons.ICON_FA_CARET_RIGHT
            parts.text(caret, theme.MUTED)
        imgui.same_line()
        imgui.set_cursor_pos_x(start + theme.em(0.9))
        parts.text(variable.name)
        imgui.table_next_column()
        if variable.number is not None and variable.expression and self._debug.place.visit is None:
            self._draw_number(variable, variable.number)
        else:
            is_quiet = variable.has_children or variable.value == "function"
            parts.text(variable.value, theme.MUTED if is_quiet else theme.ACCENT)

    def _draw_menu(self, variable: Variable) -> None:
        text, debug = variable.expression, self._debug
        mention = Mention(text, debug.level if variable.is_local else None)
        parts.value_menu(debug, mention, text, "" if variable.is_local else text)

    def _draw_number(self, variable: Variable, number: float) -> None:
        """Draw a number that can be dragged.

        A whole number stays whole, since it may be a count or an index.
        """
        expression = variable.expression
        is_dragged = self._dragged is not None and self._dragged[0] == expression
        value = self._dragged[1] if self._dragged and is_dragged else number
        is_whole = number % 1 == 0 and not (is_dragged and self._is_fraction)
        imgui.push_style_var(imgui.StyleVar_.frame_padding, (0, 0))
        imgui.push_style_color(imgui.Col_.frame_bg, 0)
        imgui.push_style_color(imgui.Col_.text, theme.ACCENT)
        speed, form = (0.2, "%.0f") if is_whole else (max(abs(value) / 200, 0.001), "%.4f")
        imgui.set_next_item_width(imgui.calc_text_size(form % value).x + 2)
        changed, value = imgui.drag_float(
            "##number", value, speed, -32767, 32767, form, imgui.SliderFlags_.always_clamp
        )
        imgui.pop_style_color(2)
        imgui.pop_style_var()
        if imgui.is_item_active():
            self._dragged, self._is_fraction = (expression, value), not is_whole
        elif is_dragged:
            self._dragged = None
        if changed:
            self._debug.session.tune(f"{expression}={value:.4f}")
        controls.tooltip("Drag to change it in the game. Double-click to type.")
        if imgui.begin_popup_context_item("number menu"):
            self._draw_menu(variable)
            imgui.end_popup()
