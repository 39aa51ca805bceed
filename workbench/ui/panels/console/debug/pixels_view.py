"""Who drew what: a pixel's history, the overdraw map, and the frame one call at a time."""

from collections.abc import Callable

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.console import SourceLine
from workbench.console.debugging import Area, Trace
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8_ALL, from_hex
from workbench.runner.debug.controls import Controls
from workbench.runner.debug.debuggee import Reason
from workbench.runner.debug.pixels import Clause, DrawnPixel
from workbench.ui import theme
from workbench.ui.panels.console.debug import parts
from workbench.ui.panels.console.debug.queries import Query
from workbench.ui.theme import em, packed
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import CanvasView

# For pixels drawn 0 to 7 times, and for the rest.
HEAT = from_hex("101116 1B2A5E 2F6FB5 2FB59B 9AD64A FFD84A FF9238 F5424F FFFFFF")
COLUMNS = {"#": 2.4, "Call": 0.0, "Line": 2.6, "##sheet": 1.2}


class PixelsView:
    def __init__(
        self,
        debug: Controls,
        trace: Query[Trace],
        colour: Query[list[Clause]],
        show_line: Callable[[SourceLine], None],
        show_sprite: Callable[[Area], None],
    ) -> None:
        self._query, self._show_line, self._show_sprite = trace, show_line, show_sprite
        self._debug, self.colour = debug, colour
        self.pixel: tuple[int, int] | None = None
        self.overdraw = False
        # The call that is marked, and whether the picture stops after it.
        self.selected: int | None = None
        self.stepping = False
        # The calls listed, each with the colour that it left in the chosen pixel, or its first.
        self.rows: list[tuple[int, int]] = []
        self.trace: Trace | None = None
        self._area: Area | None = None
        self._picture: IndexedImage | None = None
        # Whether a click is waiting for the trace, and whether the list must scroll to its call.
        self._awaits_jump = self._scrolls = False

    def update(self) -> None:
        if self._query.current is not self.trace:
            self.trace, self.stepping = self._query.current, False
            self._list_calls()
        # The picture as it was after a call belongs to the stop at that call.
        if self.stepping and self._debug.reason is not Reason.DRAW and not self._debug.is_moving:
            self.stepping = False
            self._repaint()
        self.colour.update()

    def picture(self) -> IndexedImage | None:
        if self.overdraw:
            self._query.get()
        return self._picture

    def choose_pixel(self, pixel: tuple[int, int] | None) -> None:
        self.pixel, self._awaits_jump = pixel, pixel is not None
        self._list_calls()

    def toggle_overdraw(self) -> None:
        self.overdraw, self.stepping = not self.overdraw, False
        self._repaint()

    def step(self, calls: int) -> None:
        """Show the frame after the next or the previous draw call.

        From the whole frame, forward is its first call and back is its last.
        """
        if self.trace and self.trace.calls:
            start = -1 if calls > 0 else len(self.trace.calls)
            self._stop_after((start if self.selected is None else self.selected) + calls)

    def overlay(self, view: CanvasView) -> None:
        if view.pressed:
            self.choose_pixel(view.hovered)
        if self.pixel:
            self._query.get()
        if self.trace and view.hovered:
            view.outline(*view.hovered, 1, 1, theme.faded(theme.TEXT, 0.6))
        if self._area:
            view.outline(*self._area, theme.ACCENT)
        if self.pixel:
            view.point_out(*self.pixel, theme.HIGHLIGHT)

    def draw(self) -> None:
        self._query.get()
        trace = self.trace
        if trace is None:
            controls.message("Pause, then click a pixel to see each call that drew it.")
            self._query.explain()
            return
        self._draw_toolbar(trace)
        if self.overdraw:
            self._draw_legend(trace)
        if not trace.complete:
            controls.message("The frame drew too much: later calls are missing.", theme.WARNING)
        if self.pixel:
            if controls.tool(icons.ICON_FA_XMARK, "All calls", "List every call", labelled=False):
                self.choose_pixel(None)
            imgui.same_line()
        controls.caption(self._summary())
        if self.pixel and not (self.rows and trace.is_shown):
            self._offer_earlier_frame(trace, self.pixel)
        elif self.pixel and self.selected in dict(self.rows):
            self._draw_colour(DrawnPixel(*self.pixel, self._debug.session.cursor, self.selected))
        with parts.table("calls", COLUMNS, headed=False) as visible:
            if visible:
                self._draw_rows(trace)

    def _list_calls(self) -> None:
        trace, self.rows = self.trace, []
        if trace and self.pixel:
            self.rows = trace.history(*self.pixel)
        elif trace:
            self.rows = list(enumerate(trace.colours[trace.bounds[:-1]].tolist()))
        shown = [call for call, _ in self.rows if not self.stepping or call <= (self.selected or 0)]
        visit = self._debug.place.visit
        if trace and visit is not None and self._debug.reason is not Reason.DRAW:
            # The picture on show has only what was drawn before the stop.
            shown = [call for call in shown if trace.calls[call].mark.visits <= visit]
        elif trace and self.pixel and self._awaits_jump and not trace.is_shown:
            self._debug.go_to_pixel(*self.pixel)
            shown = []
        self.stepping = False
        self._select(shown[-1] if self.pixel and shown else None, self._awaits_jump)
        self._awaits_jump &= trace is None

    def _select(self, call: int | None, jump: bool = True) -> None:
        self.selected, self._area, self._scrolls = call, None, call is not None
        if self.trace and call is not None:
            self._area = self.trace.area(call)
            if jump:
                self._debug.go_to_call(call)
        self._repaint()

    def _stop_after(self, call: int) -> None:
        assert self.trace
        self.stepping, self.overdraw = True, False
        self._select(min(max(call, 0), len(self.trace.calls) - 1))

    def _repaint(self) -> None:
        trace, self._picture = self.trace, None
        if trace and self.overdraw:
            counts = trace.overdraw.clip(0, len(HEAT) - 1).astype(np.uint8)
            self._picture = IndexedImage(counts, HEAT)
        elif trace and self.stepping and self.selected is not None:
            self._picture = IndexedImage(trace.picture_after(self.selected), PICO8_ALL)

    def _summary(self) -> str:
        count = f"{len(self.rows):,} call{'s' * (len(self.rows) != 1)}"
        if self.pixel is None:
            return f"{count}. Click a pixel to see which drew it."
        pixel = "Pixel {}, {}".format(*self.pixel)
        return f"{pixel}: drawn by {count}" if self.rows else f"{pixel} was not drawn in this frame"

    def _draw_toolbar(self, trace: Trace) -> None:
        tip = "Colour each pixel by how many calls drew it"
        if controls.tool(icons.ICON_FA_LAYER_GROUP, "Overdraw", tip, self.overdraw):
            self.toggle_overdraw()
        count, tip = len(trace.calls), "Show the frame as it was after that call"
        for icon, name, calls in (
            (icons.ICON_FA_CHEVRON_LEFT, "Previous call", -1),
            (icons.ICON_FA_CHEVRON_RIGHT, "Next call", 1),
        ):
            imgui.same_line()
            if controls.tool(icon, name, tip, enabled=count > 0, labelled=False):
                self.step(calls)
        imgui.same_line()
        imgui.set_next_item_width(-1)
        shown = self.selected + 1 if self.stepping and self.selected is not None else count + 1
        form = "Whole frame" if shown > count else f"Call %d of {count}"
        flags = imgui.SliderFlags_.always_clamp
        imgui.begin_disabled(count == 0)
        changed, shown = controls.int_slider("##call", shown, 1, count + 1, form, flags)
        imgui.end_disabled()
        controls.tooltip("Build the frame up one draw call at a time. Right-click shows all of it.")
        if imgui.is_item_clicked(1) or (changed and shown > count):
            self.stepping = False
            self._list_calls()
        elif changed:
            self._stop_after(shown - 1)

    def _draw_legend(self, trace: Trace) -> None:
        draw_list = imgui.get_window_draw_list()
        for times, colour in enumerate(HEAT):
            low, label = imgui.get_cursor_screen_pos(), f"{times}{'+' * (times == len(HEAT) - 1)}"
            imgui.dummy((em(1.4), em(1.1)))
            draw_list.add_rect_filled(low, imgui.get_item_rect_max(), packed(colour))
            left = low.x + (em(1.4) - imgui.calc_text_size(label).x) // 2
            draw_list.add_text((left, low.y), theme.TEXT if times < 3 else theme.BACKDROP, label)
            imgui.same_line(0, 0)
        parts.text(f"  {trace.overdraw.mean():.2f} on average", theme.MUTED)

    def _offer_earlier_frame(self, trace: Trace, pixel: tuple[int, int]) -> None:
        if not trace.is_shown:
            controls.message("This frame ran out of cycles, so an earlier picture is on show.")
        if imgui.small_button("Go to the frame that drew it"):
            self._debug.go_to_pixel(*pixel)

    def _draw_colour(self, drawn: DrawnPixel) -> None:
        """Say how the pixel got its colour, with links to the lines that changed a palette."""
        self.colour.question = drawn
        # The stop and its variables come first, since this may search the whole run.
        if self._debug.session.settled and not self._debug.is_moving:
            self.colour.get()
        clauses = self.colour.current
        if clauses is None:
            parts.text(str(self.colour.error or "…"), theme.MUTED)
            if self.colour.error and not self.colour.pending:
                imgui.same_line()
                if imgui.small_button("Explain the colour"):
                    self.colour.ask_again()
        for number, (words, write) in enumerate(clauses or ()):
            comma = "," * (number + 1 < len(clauses or ()))
            link = f"line {write.line}" if write else ""
            if number:
                controls.flow(imgui.calc_text_size(f"{words} at {link},").x + em(0.5))
            parts.text(f"{words} at " if write else words + comma)
            if write and write.path and write.line:
                imgui.same_line(0, 0)
                if imgui.text_link(f"{link}###palette {number}"):
                    self._show_line(SourceLine(write.path, write.line))
                controls.tooltip(f"{write.path.name}:{write.line}, in frame {write.frame:,}")
                imgui.same_line(0, 0)
                parts.text(comma)

    def _draw_rows(self, trace: Trace) -> None:
        numbers = [call for call, _ in self.rows] if self._scrolls else []
        if self.selected in numbers:
            pitch = imgui.get_text_line_height() + 2 * imgui.get_style().cell_padding.y
            top = numbers.index(self.selected) * pitch
            lowest = top + pitch - imgui.get_window_height()
            imgui.set_scroll_y(min(max(imgui.get_scroll_y(), lowest), top))
        self._scrolls = False
        rows, displayed = self.rows, trace.displayed_colours[self.pixel[1] if self.pixel else 0]
        for index in parts.rows_in_sight(len(rows)):
            number, colour = rows[index]
            call = trace.calls[number]
            if imgui.selectable("##call", number == self.selected, parts.WHOLE_ROW)[0]:
                self._select(number)
            where = f"\n{parts.location(call.stack[0][1])}" if call.stack else ""
            controls.tooltip(f"{call}\nColour {colour}{where}")
            imgui.same_line(0, 0)
            parts.text(str(number + 1), theme.MUTED, right=True)
            imgui.table_next_column()
            parts.swatch(int(displayed[colour]), imgui.get_text_line_height())
            imgui.same_line()
            parts.text(str(call))
            imgui.table_next_column()
            if call.stack:
                parts.text(str(call.stack[0][1].line), theme.ACCENT, right=True)
            imgui.table_next_column()
            if area := trace.sprite(number, self.pixel):
                if imgui.selectable(f"{icons.ICON_FA_IMAGE}###sheet", False)[0]:
                    self._show_sprite(area)
                controls.tooltip("Show it on the sprite sheet")
