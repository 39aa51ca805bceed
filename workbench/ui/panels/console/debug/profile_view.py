"""Where one frame's cycles went, by function, and what the last edit did to them."""

from collections.abc import Callable

from imgui_bundle import imgui

from workbench.console import SourceLine
from workbench.console.debugging import FunctionCost, Profile, Trace
from workbench.runner.session import Session
from workbench.ui import theme
from workbench.ui.panels.console.debug import parts
from workbench.ui.panels.console.debug.queries import Query
from workbench.ui.widgets import controls

# Each figure's heading, its width in em, and its field of FunctionCost.
FIGURES = (
    ("Own", 3.4, "cycles"),
    ("Total", 3.4, "inclusive"),
    ("Calls", 2.4, "calls"),
    ("Tokens", 3.0, "tokens"),
)


# A function's name, and how many of that name come before it. Its line and its file can change.
Identity = tuple[str, int]


def _identity(profile: Profile, function: FunctionCost) -> Identity:
    namesakes = (each for each in profile.functions if each.name == function.name)
    return function.name, sum(each.where < function.where for each in namesakes)


class ProfileView:
    def __init__(
        self, session: Session, query: Query[Trace], show_line: Callable[[SourceLine], None]
    ) -> None:
        self._session, self._query, self._show_line = session, query, show_line
        self._order = FIGURES[0][2]
        # The latest profile with its run and frame, and the last one of the run before.
        self._latest: tuple[object, int, Profile] | None = None
        self._before: tuple[int, dict[Identity, float]] | None = None

    def update(self) -> None:
        session, trace = self._session, self._query.current
        if self._latest and self._latest[0] is not session.run:
            (_, frame, old), self._latest = self._latest, None
            cycles = {_identity(old, each): each.cycles for each in old.functions}
            self._before = (frame, cycles) if session.run and session.run.is_reload else None
        if trace:
            self._latest = session.run, session.cursor, trace.profile

    def _cycles_before(self) -> dict[Identity, float]:
        """Return the functions' cycles in this frame before the last edit, if they are known."""
        frame, cycles = self._before or (None, {})
        return cycles if self._query.current and frame == self._session.cursor else {}

    def draw(self) -> None:
        trace = self._query.get()
        if trace is None:
            controls.message("Pause on any frame to see where its cycles went.")
            self._query.explain()
            return
        profile, before = trace.profile, self._cycles_before()
        when = "" if self._query.current else ", when last paused"
        since = f", {profile.cycles - sum(before.values()):+,.0f} since the edit" if before else ""
        label = f"{profile.cycles:,.0f} cycles, {profile.cycles / profile.budget:.0%}{when}{since}"
        parts.text(label, theme.ERROR if profile.cycles > profile.budget else theme.TEXT)
        controls.tooltip(f"An estimate. A frame has {profile.budget:,.0f}.")
        columns = {"Function": 0.0, **{title: width for title, width, _ in FIGURES}}
        with parts.table("functions", columns) as visible:
            if visible:
                self._draw_rows(profile, before)

    def _draw_rows(self, profile: Profile, before: dict[Identity, float]) -> None:
        row, column = imgui.internal.table_get_hovered_row(), imgui.table_get_hovered_column()
        if imgui.is_mouse_clicked(0) and row == 0 and 0 < column <= len(FIGURES):
            self._order = FIGURES[column - 1][2]
        functions = sorted(profile.functions, key=lambda each: -getattr(each, self._order))
        has_includes = len({each.where.path for each in functions}) > 1
        for index in parts.rows_in_sight(len(functions)):
            function, low = functions[index], imgui.get_cursor_screen_pos()
            share = getattr(function, self._order) / (getattr(functions[0], self._order) or 1)
            width = imgui.get_content_region_avail().x
            high = low.x + width * share, low.y + imgui.get_text_line_height()
            imgui.get_window_draw_list().add_rect_filled(low, high, theme.faded(parts.COST, 0.3))
            label = f"{controls.plain(function.name)}###function"
            if imgui.selectable(label, False, parts.WHOLE_ROW)[0]:
                self._show_line(function.where)
            controls.tooltip(
                f"{function.name}, {parts.location(function.where)}\nOwn cycles are its lines and "
                "their built-ins. The total adds what it calls. Click a heading to sort."
            )
            if gain := before and function.cycles - before.get(_identity(profile, function), 0):
                imgui.same_line()
                parts.text(f"{gain:+,.0f}", theme.ERROR if gain > 0 else theme.GOOD)
            imgui.same_line()
            path, line = function.where
            parts.text(path.stem if has_includes else f":{line}", theme.MUTED)
            for _, _, field in FIGURES:
                imgui.table_next_column()
                colour = theme.TEXT if field == self._order else theme.MUTED
                parts.text(f"{getattr(function, field):,.0f}", colour, right=True)
