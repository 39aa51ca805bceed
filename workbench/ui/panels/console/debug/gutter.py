"""The editor's left edge: line numbers, a bar for each line's cost, breakpoints and the stop."""

from imgui_bundle import ImVec2, imgui

from workbench.console import SourceLine
from workbench.console.debugging import Profile
from workbench.ui import theme
from workbench.ui.panels.console.debug import parts
from workbench.ui.panels.console.debug.breakpoints_view import BreakpointsView
from workbench.ui.panels.console.debug.document import Document


class Gutter:
    def __init__(self, breakpoints: BreakpointsView) -> None:
        self._breakpoints = breakpoints
        self._heat: tuple[Profile | None, float] = None, 0.0
        # Whether the machine has a debugger, and so breakpoints.
        self.can_stop = True
        # The line that is about to run, and the one that the user was last taken to.
        self.stopped: SourceLine | None = None
        self.pointed: SourceLine | None = None
        # Where each line in sight was drawn.
        self.cells: dict[int, ImVec2] = {}

    @staticmethod
    def glyphs(document: Document) -> int:
        return len(str(document.editor.text.count("\n") + 1 + document.header_lines)) + 2

    def show_costs(self, profile: Profile | None) -> None:
        if profile is not self._heat[0]:
            self._heat = profile, max(profile.lines.values(), default=0) if profile else 0

    def draw_cell(self, document: Document, line: int, low: ImVec2, size: ImVec2) -> None:
        where, lines, high = document.where(line), imgui.get_window_draw_list(), low + size
        (profile, hottest), cost = self._heat, ""
        self.cells[where.line] = low + size / 2
        if profile and (cycles := profile.lines.get(where)):
            length = max((size.x - size.y * 0.8) * (cycles / hottest) ** 0.5, 2)
            lines.add_rect_filled((high.x - length, low.y + 1), high, theme.faded(parts.COST, 0.38))
            cost = f"About {cycles:,.0f} cycles, {cycles / profile.budget:.1%} of the frame.\n"
        is_stop = where == self.stopped
        is_marked = (is_stop or where == self.pointed) and not document.editor.modified
        if is_marked and line != document.editor.marked_line:
            right = imgui.get_window_pos().x + imgui.get_window_width()
            tint = theme.faded(theme.ACCENT, 0.25) if is_stop else theme.faded(theme.TEXT, 0.1)
            lines.add_rect_filled((high.x, low.y), (right, high.y), tint)
        number = str(where.line)
        left = high.x - imgui.calc_text_size(number).x
        lines.add_text((left, low.y), theme.TEXT if is_marked else theme.MUTED, number)
        if self.can_stop:
            self._draw_breakpoint(where, low, size, cost)
        if is_stop and is_marked:
            x, y, side = low.x + size.y * 0.38, low.y + size.y / 2, size.y * 0.22
            corners = (x - side, y - side * 1.2), (x + side * 1.2, y), (x - side, y + side * 1.2)
            is_on_dot = where in self._breakpoints.points
            lines.add_triangle_filled(*corners, theme.BACKDROP if is_on_dot else theme.ACCENT)

    def _draw_breakpoint(self, where: SourceLine, low: ImVec2, size: ImVec2, cost: str) -> None:
        view, points = self._breakpoints, self._breakpoints.points
        flags = imgui.HoveredFlags_.allow_when_blocked_by_active_item
        is_in_window = imgui.is_window_hovered(flags)
        is_hovered = imgui.is_mouse_hovering_rect(low, low + size) and is_in_window
        if where in points or is_hovered:
            colour = theme.WARNING if points.get(where) else theme.ERROR
            shade = theme.faded(colour, 1 if where in points else 0.35)
            middle = low.x + size.y * 0.38, low.y + size.y / 2
            imgui.get_window_draw_list().add_circle_filled(middle, size.y * 0.36, shade)
        if not is_hovered:
            return
        if imgui.begin_tooltip():
            tip = "Click for a breakpoint. Right-click for a condition."
            parts.text(cost + (f"Stops if {points[where]}" if points.get(where) else tip))
            if problem := view.problem(where):
                parts.text(problem, theme.WARNING)
            imgui.end_tooltip()
        if imgui.is_mouse_clicked(0):
            points.toggle(where)
        if imgui.is_mouse_released(1):
            view.edit_condition(where)
