"""Pinned expressions: their list, and their plots and the breakpoints' hits on the timeline."""

import math
from collections.abc import Callable
from itertools import cycle

import numpy as np
from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons
from numpy.typing import NDArray

from workbench.console.debugging import ReadPins
from workbench.runner.debug.controls import Controls
from workbench.runner.debug.survey import HIT, UNREAD
from workbench.ui import theme
from workbench.ui.panels.console.debug.queries import Query
from workbench.ui.theme import em
from workbench.ui.widgets import controls

COLOURS = theme.GOOD, theme.WARNING, theme.HIGHLIGHT, theme.TEXT


def _series(debug: Controls) -> list[tuple[str, NDArray[np.float64], int]]:
    survey = debug.survey
    pinned = zip(enumerate(survey.pins if survey else ()), cycle(COLOURS))
    return [(text, survey.values(number), colour) for (number, text), colour in pinned if survey]


def describe(pin: str, reading: tuple[float, str] | None) -> tuple[str, bool]:
    """Return a pin's label, with its value or its error, and whether it has failed."""
    if reading is None:
        return pin, False
    value, text = reading
    if math.isnan(value) and text != "nil":
        return f"{pin}: {text}", True
    return f"{pin} = {text or f'{value:.4f}'.rstrip('0').rstrip('.')}", False


class PinList:
    def __init__(self, debug: Controls, at_stop: Query[list[tuple[float, str]]]) -> None:
        self._debug, self._at_stop = debug, at_stop

    def readings(self) -> list[tuple[float, str] | None]:
        """Return each pin's reading where the debugger stands, if that is at hand."""
        survey, (frame, visit) = self._debug.survey, self._debug.place
        if not (survey and survey.pins):
            return []
        if visit is None:
            return [survey.reading(number, frame) for number in range(len(survey.pins))]
        self._at_stop.question = ReadPins(survey.pins)
        self._at_stop.get()
        return list(now) if (now := self._at_stop.current) else [None] * len(survey.pins)

    def draw(self) -> None:
        debug = self._debug
        for (text, values, colour), reading in zip(_series(debug), self.readings(), strict=False):
            imgui.push_id(text)
            if controls.tool(icons.ICON_FA_XMARK, "Unpin", "Stop plotting it", labelled=False):
                debug.pins[:] = [each for each in debug.pins if each != text]
            imgui.same_line()
            holds = np.flatnonzero(np.nan_to_num(values))
            tip = "Go to the first frame where it is true, or not 0"
            if controls.tool(icons.ICON_FA_FLAG, "First", tip, False, bool(len(holds)), False):
                debug.session.seek(int(holds[0]))
            imgui.same_line()
            label, has_failed = describe(text, reading)
            if has_failed:
                imgui.align_text_to_frame_padding()
                controls.message(label[:300], theme.MUTED)
            else:
                controls.caption(
                    controls.shortened(label, imgui.get_content_region_avail().x), colour
                )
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

    def draw_label(text: str, colour: int) -> None:
        nonlocal label_x
        label = controls.shortened(text, em(30))
        size = imgui.calc_text_size(label)
        label_x -= size.x + em(0.6)
        corners = (label_x, top), (label_x + size.x, top + size.y)
        lines.add_rect_filled(*corners, theme.faded(theme.BACKDROP, 0.75))
        lines.add_text((label_x, top), colour, label)

    for number, (text, values, colour) in enumerate(_series(debug)):
        lows, highs = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
        if np.isnan(lows).all():
            draw_label(describe(text, survey.reading(number, debug.session.cursor))[0], theme.MUTED)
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
        draw_label(f"{text}: {least:g} to {most:g}", colour)
