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


def _cycles_by_name(profile: Profile) -> dict[tuple[object, ...], float]:
    """Key each function's cycles for comparing two profiles.

    An edit moves lines, so functions of one name and file are told apart by their order.
    """
    return {_key(profile, each): each.cycles for each in profile.functions}


def _key(profile: Profile, function: FunctionCost) -> tuple[object, ...]:
    name, (path, line) = function.name, function.where
    earlier = (each for each in profile.functions if each.name == name and each.where.path == path)
    return name, path, sum(each.where.line < line for each in earlier)


class ProfileView:
    def __init__(
        self, session: Session, query: Query[Trace], show_line: Callable[[SourceLine], None]
    ) -> None:
        self._session, self._query, self._show_line = session, query, show_line
        self._order = FIGURES[0][2]
        # The latest profile with its run and frame, and the last one of the run before.
        self._latest: tuple[object, int, Profile] | None = None
        self._before: tuple[int, Profile, dict[tuple[object, ...], float]] | None = None

    def update(self) -> None:
        session, trace, latest = self._session, self._query.current, self._latest
        if latest and latest[0] is not session.run:
            is_edit = session.run and session.run.is_reload
            self._before = (latest[1], latest[2], _cycles_by_name(latest[2])) if is_edit else None
            self._latest = None
        if trace:
            self._latest = session.run, session.cursor, trace.profile

    @property
    def change(self) -> float | None:
        """The frame's cycles, less those that it had before the last edit."""
        before, trace = self._before, self._query.current
        is_comparable = before and trace and before[0] == self._session.cursor
        return (
            trace.profile.cycles - before[1].cycles if before and trace and is_comparable else None
        )

    def draw(self) -> None:
        trace = self._query.get()
        if trace is None:
            controls.message(
                "Pause on any frame to see which functions and lines its cycles went to."
            )
            self._query.explain()
            return
        profile, change = trace.profile, self.change
        when = "" if self._query.current else ", when last paused"
        since = "" if change is None else f", {change:+,.0f} since the edit"
        label = f"{profile.cycles:,.0f} cycles, {profile.cycles / profile.budget:.0%}{when}{since}"
        parts.text(label, theme.ERROR if profile.cycles > profile.budget else theme.TEXT)
        controls.tooltip(f"An estimate. A frame has {profile.budget:,.0f}.")
        columns = {"Function": 0.0, **{title: width for title, width, _ in FIGURES}}
        with parts.table("functions", columns) as visible:
            if visible:
                self._draw_rows(
                    profile, self._before[2] if self._before and change is not None else {}
                )

    def _draw_rows(self, profile: Profile, before: dict[tuple[object, ...], float]) -> None:
        hovered = imgui.table_get_hovered_column()
        if (
            imgui.is_mouse_clicked(0)
            and imgui.internal.table_get_hovered_row() == 0
            and 0 < hovered <= len(FIGURES)
        ):
            self._order = FIGURES[hovered - 1][2]
        functions = sorted(profile.functions, key=lambda each: -getattr(each, self._order))
        has_includes = len({each.where.path for each in functions}) > 1
        for index in parts.rows_in_sight(len(functions)):
            function, low = functions[index], imgui.get_cursor_screen_pos()
            share = getattr(function, self._order) / (getattr(functions[0], self._order) or 1)
            high = (
                low.x + imgui.get_content_region_avail().x * share,
                low.y + imgui.get_text_line_height(),
            )
            imgui.get_window_draw_list().add_rect_filled(
                low, high, theme.faded(theme.WARNING, 0.22)
            )
            if imgui.selectable(
                f"{controls.plain(function.name)}###function", False, parts.WHOLE_ROW
            )[0]:
                self._show_line(function.where)
            controls.tooltip(
                f"{function.name}, {parts.location(function.where)}\nOwn cycles are its lines and "
                "their built-ins. The total adds what it calls. Click a heading to sort."
            )
            if gain := before and function.cycles - before.get(_key(profile, function), 0):
                imgui.same_line()
                parts.text(f"{gain:+,.0f}", theme.ERROR if gain > 0 else theme.GOOD)
            imgui.same_line()
            parts.text(
                function.where.path.stem if has_includes else f":{function.where.line}", theme.MUTED
            )
            for _, _, field in FIGURES:
                imgui.table_next_column()
                parts.text(
                    f"{getattr(function, field):,.0f}",
                    theme.TEXT if field == self._order else theme.MUTED,
                    right=True,
                )
