"""The panel's time, and the row that plays and scrubs it."""

import math

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.glass.settings import TIME_RANGE
from workbench.ui.theme import em
from workbench.ui.widgets import controls

SCRUBBER_STEP = 30
FASTEST = 4
SPEED_WIDTH = 8
# A longer gap between frames means that the window slept, or that the panel was hidden.
LONGEST_TICK = 0.25


class Clock:
    def __init__(self) -> None:
        self.time = 0.0
        self.speed = 1.0
        self.playing = True
        self._span = 0.0, float(SCRUBBER_STEP)
        self._scrubbing = False

    def toggle(self) -> None:
        self.playing = not self.playing

    def rewind(self) -> None:
        self.time = 0.0

    def tick(self) -> None:
        if self.playing and not self._scrubbing:
            self._go_to(self.time + min(imgui.get_io().delta_time, LONGEST_TICK) * self.speed)

    def draw(self) -> None:
        icon = icons.ICON_FA_PAUSE if self.playing else icons.ICON_FA_PLAY
        if imgui.button(f"{icon}###Play", (em(2), 0)):
            self.toggle()
        controls.tooltip("Pause (Space)" if self.playing else "Play (Space)")
        imgui.same_line()
        has_room = imgui.get_content_region_avail().x > em(2 * SPEED_WIDTH)
        imgui.set_next_item_width(-em(SPEED_WIDTH) if has_room else -1)
        self._draw_scrubber()
        if has_room:
            imgui.same_line()
            self._draw_speed()

    def _draw_speed(self) -> None:
        imgui.set_next_item_width(-1)
        clamp = imgui.SliderFlags_.always_clamp
        _, self.speed = controls.float_slider(
            "##Speed", self.speed, -FASTEST, FASTEST, "%.2f× speed", clamp
        )
        controls.tooltip(f"How fast time passes\n{controls.RESET_HINT}")
        if imgui.is_item_clicked(1):
            self.speed = 1.0

    def _draw_scrubber(self) -> None:
        """Draw the time slider, from zero to past the present. It keeps its scale while held."""
        if not self._scrubbing:
            start = math.floor(self.time / SCRUBBER_STEP) * SCRUBBER_STEP
            self._span = min(start, 0), max(start, 0) + SCRUBBER_STEP
        changed, time = controls.float_slider("##Time", self.time, *self._span, "%.2f s")
        self._scrubbing = imgui.is_item_active()
        controls.tooltip(f"Time\n{controls.RESET_HINT}")
        if imgui.is_item_clicked(1):
            self.rewind()
        elif changed and not math.isnan(time):
            self._go_to(time)

    def _go_to(self, time: float) -> None:
        self.time = min(max(time, TIME_RANGE[0]), TIME_RANGE[1])
