"""Pinned expressions: their list, and their plots and the breakpoints' hits on the timeline."""

from collections.abc import Callable
from itertools import cycle

import numpy as np
from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons
from numpy.typing import NDArray

from workbench.runner.debug.controls import Controls
from workbench.runner.debug.survey import HIT, UNREAD
from workbench.ui import theme
from workbench.ui.theme import em
from workbench.ui.widgets import controls

COLOURS = theme.GOOD, theme.WARNING, theme.HIGHLIGHT, theme.TEXT


def _series(debug: Controls) -> list[tuple[str, NDArray[np.float32], int]]:
    survey = debug.survey
    pinned = zip(enumerate(survey.pins if survey else ()), cycle(COLOURS))
    return [(text, survey.values(number), colour) for (number, text), colour in pinned if survey]


def draw_list(debug: Controls) -> None:
    session = debug.session
    for text, values, colour in _series(debug):
        imgui.push_id(text)
        if controls.tool(icons.ICON_FA_XMARK, "Unpin", "Stop plotting it", labelled=False):
            debug.pins[:] = [each for each in debug.pins if each != text]
        imgui.same_line()
        holds, tip = (
            np.flatnonzero(np.nan_to_num(values)),
            "Go to the first frame where it is true, or not 0",
        )
        if controls.tool(icons.ICON_FA_FLAG, "First", tip, False, bool(len(holds)), False):
            session.seek(int(holds[0]))
        imgui.same_line()
        now = values[session.cursor] if 0 <= session.cursor < len(values) else np.nan
        label = text if np.isnan(now) else f"{text} = {now:g}"
        controls.caption(controls.shortened(label, imgui.get_content_region_avail().x), colour)
        imgui.pop_id()


def draw_on_timeline(
    debug: Controls, low: ImVec2, high: ImVec2, x_of: Callable[[float], float]
) -> None:
    """Plot the pins and the hits.

    Each column of the strip shows the range of its frames, so that no spike is lost.
    """
    survey, lines = debug.survey, imgui.get_window_draw_list()
    if survey is None or not len(states := survey.states):
        return
    per_column = max(int(em(0.2) / (x_of(1) - x_of(0))), 1)
    starts = np.arange(0, len(states), per_column)
    edges = [x_of(each) for each in (*starts.tolist(), len(states))]
    for column in np.flatnonzero(np.maximum.reduceat(states, starts) == HIT).tolist():
        right = max(edges[column + 1] - 1, edges[column] + 2)
        lines.add_rect_filled((edges[column], low.y), (right, low.y + em(0.45)), theme.ERROR)
    if len(unread := np.flatnonzero(states == UNREAD)):
        corners = (x_of(unread[0]), low.y), (x_of(unread[-1] + 1), low.y + em(0.2))
        lines.add_rect_filled(*corners, theme.MUTED)
    label_x, top, height = high.x, low.y + em(0.6), high.y - low.y - em(0.9)
    for text, values, colour in _series(debug):
        lows, highs = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
        if np.isnan(lows).all():
            continue
        least, most = float(np.nanmin(lows)), float(np.nanmax(highs))
        # Reaching to the last value of the column before joins the columns into a line.
        before = values[np.maximum(starts - 1, 0)]
        tops, bottoms = (
            top + height * (most - each) / (most - least or 1)
            for each in (np.fmax(highs, before), np.fmin(lows, before))
        )
        for column in np.flatnonzero(~np.isnan(lows)).tolist():
            lines.add_rect_filled(
                (edges[column], float(tops[column])),
                (edges[column + 1], float(bottoms[column]) + 1.5),
                colour,
            )
        label = controls.shortened(f"{text}: {least:g} to {most:g}", em(16))
        size = imgui.calc_text_size(label)
        label_x -= size.x + em(0.6)
        lines.add_rect_filled(
            (label_x, top), (label_x + size.x, top + size.y), theme.faded(theme.BACKDROP, 0.75)
        )
        lines.add_text((label_x, top), colour, label)
