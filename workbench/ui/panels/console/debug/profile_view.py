"""Where one frame's cycles went, and how close the code is to PICO-8's limits."""

from collections.abc import Callable

from imgui_bundle import imgui

from workbench.console import SourceLine
from workbench.console.debugging import Profile, Trace
from workbench.ui import theme
from workbench.ui.panels.console.debug import parts
from workbench.ui.panels.console.debug.queries import Query
from workbench.ui.widgets import controls

COLUMNS = {"Function": 0.0, "Cycles": 4.0, "Frame": 3.2}


def draw_profile(query: Query[Trace], show_line: Callable[[SourceLine], None]) -> None:
    trace = query.get()
    if trace is None:
        controls.message("Pause on any frame to see which functions and lines its cycles went to.")
        query.explain()
        return
    profile, is_current = trace.profile, query.current is not None
    spent = round(profile.cycles), round(profile.budget)
    draw_meter("cycles (estimated)" if is_current else "cycles when last paused", *spent)
    for unit, (count, limit) in profile.sizes.items():
        draw_meter(unit, count, limit)
    with parts.table("functions", COLUMNS) as visible:
        if visible:
            draw_functions(profile, show_line)


def draw_meter(unit: str, count: int, limit: int) -> None:
    colour = theme.faded(theme.ERROR, 0.6) if count > limit else theme.SELECTED
    imgui.push_style_color(imgui.Col_.plot_histogram, colour)
    low = imgui.get_cursor_screen_pos()
    imgui.progress_bar(count / limit, (-1, imgui.get_text_line_height()), "")
    imgui.pop_style_color()
    label = f"{count:,} of {limit:,} {unit}"
    imgui.get_window_draw_list().add_text((low.x + theme.em(0.4), low.y), theme.TEXT, label)


def draw_functions(profile: Profile, show_line: Callable[[SourceLine], None]) -> None:
    for index in parts.rows_in_sight(len(profile.functions)):
        name, where, cycles = profile.functions[index]
        low = imgui.get_cursor_screen_pos()
        width = imgui.get_content_region_avail().x * cycles / profile.functions[0].cycles
        high = low.x + width, low.y + imgui.get_text_line_height()
        imgui.get_window_draw_list().add_rect_filled(low, high, theme.faded(theme.WARNING, 0.22))
        if imgui.selectable(f"{controls.plain(name)}###function", False, parts.WHOLE_ROW)[0]:
            show_line(where)
        controls.tooltip(
            f"{parts.location(where)}\nIts own lines, and the built-ins that they call"
        )
        imgui.table_next_column()
        parts.text(f"{cycles:,.0f}", right=True)
        imgui.table_next_column()
        parts.text(f"{cycles / profile.budget:.1%}", theme.MUTED, right=True)
