"""The timeline: the run from its first frame to its last, with its CPU use and its buttons."""

from collections.abc import Callable

import numpy as np
from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from workbench.runner.playback import Mode
from workbench.runner.session import Session
from workbench.ui import theme
from workbench.ui.panels.console.button_track import TRACK_HEIGHT, draw_track, spell_buttons
from workbench.ui.panels.console.captures import Captures
from workbench.ui.tabbing import is_tabbing
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.wheel import Wheel

# A short run takes up only the start of the strip, so that its frames do not balloon.
FEWEST_FRAMES = 120
# The plot's guide line is at the first of these shares of a frame that covers most of the run.
GUIDES = 0.05, 0.1, 0.25, 0.5
HEADROOM = 1.25
# In em: the margin on the left of the strip, which names its rows.
MARGIN = 4.6
GESTURES = (
    ("Drag on the timeline", "Scrub through the run"),
    ("Wheel, Left, Right on the timeline", "Move by one frame"),
    ("Shift+drag on the timeline", "Mark a range for the GIF"),
)


def clock(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"


class Timeline:
    def __init__(self, session: Session, captures: Captures) -> None:
        self.session = session
        self.captures = captures
        self._low = self._high = ImVec2()
        self._anchor: int | None = None
        self._wheel = Wheel()
        # The debugger's marks. It gets the strip's corners, and `x_of`.
        self.draw_over: Callable[[ImVec2, ImVec2, Callable[[float], float]], None] | None = None

    def draw(self, height: float = 0) -> None:
        """Draw the buttons, and a strip of this height, or else one that fills the window."""
        self._draw_transport()
        has_rows = self.session.machine.counts_cycles or self.session.machine.has_buttons
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + em(MARGIN) * has_rows)
        room, self._low = imgui.get_content_region_avail(), imgui.get_cursor_screen_pos()
        size = ImVec2(max(room.x, em(4)), height or max(room.y, em(1.2)))
        self._high = self._low + size
        imgui.invisible_button("strip", size)
        imgui.get_window_draw_list().add_rect_filled(self._low, self._high, theme.BACKDROP)
        if len(self.session.history):
            self._navigate()
            plot_high = self._high - ImVec2(0, em(TRACK_HEIGHT) * self._has_track)
            self._draw_plot(plot_high.y)
            if self._has_track:
                self._name_row("Buttons", plot_high.y + em(TRACK_HEIGHT / 2))
                draw_track(np.array(self.session.history.buttons), plot_high.y + 1, self.x_of)
            self._draw_marks()
            if self.draw_over:
                self.draw_over(self._low, plot_high, self.x_of)

    @property
    def _has_track(self) -> bool:
        has_room = self._high.y - self._low.y > em(TRACK_HEIGHT + 1)
        return has_room and self.session.machine.has_buttons

    def x_of(self, frame: float) -> float:
        """Return where a frame starts on the screen."""
        return self._low.x + (self._high.x - self._low.x) * frame / self._span()

    def _span(self) -> int:
        return max(len(self.session.history), FEWEST_FRAMES)

    def _name_row(self, name: str, middle: float) -> None:
        size = imgui.calc_text_size(name)
        corner = round(self._low.x - size.x - em(0.3)), round(middle - size.y / 2)
        imgui.get_window_draw_list().add_text(corner, theme.MUTED, name)

    def _draw_transport(self) -> None:
        session, history = self.session, self.session.history
        back, ahead = session.cursor > 0, not session.at_head

        def button(icon: str, name: str, tip: str, enabled: bool, labelled: bool = False) -> bool:
            if name != "Start":
                controls.flow(f"{icon} {name}" if labelled else icon)
            return controls.tool(icon, name, tip, enabled=enabled, labelled=labelled)

        if button(icons.ICON_FA_BACKWARD_FAST, "Start", "Go to the first frame", back):
            session.seek(0)
        imgui.push_item_flag(imgui.ItemFlags_.button_repeat, True)
        if button(icons.ICON_FA_BACKWARD_STEP, "Back", "One frame back (F7)", back):
            session.step(-1)
        if button(icons.ICON_FA_FORWARD_STEP, "Step", "One frame on (F8)", not session.ended):
            session.step()
        imgui.pop_item_flag()
        if button(icons.ICON_FA_FORWARD_FAST, "End", "Go to the latest frame", ahead):
            session.seek(len(history))
        tip = "Play the recorded inputs from here, and keep them"
        if session.mode is Mode.WATCHING:
            if button(icons.ICON_FA_PAUSE, "Pause", "Stop playing back", True, labelled=True):
                session.pause()
        elif button(icons.ICON_FA_EYE, "Play back", tip, ahead, labelled=True):
            session.play(watch=True)
        tip = "Bring back the frames that a restart or a rewind replaced"
        can_undo = session.run and session.run.branches
        if can_undo and button(icons.ICON_FA_ROTATE_LEFT, "Undo", tip, True, True):
            session.loader.undo()
        marked = self.captures.marked
        if marked and button(icons.ICON_FA_XMARK, "Unmark", "Clear the range", True, True):
            self.captures.mark(0, 0)
        place = f"Frame {session.cursor:,} of {len(history) - 1:,}" if len(history) else "No frames"
        controls.flow(em(14))
        controls.caption(f"{place}  ·  {clock(history.time_of(session.cursor))}", theme.TEXT)
        controls.tooltip(
            f"The history takes {history.size / 2**20:.1f} of {history.cap >> 20} MiB. "
            "Past that the oldest pictures go, and a replay draws them when needed."
        )
        if session.divergence is not None:
            controls.flow(em(12))
            controls.caption(f"Differs from frame {session.divergence:,}", theme.WARNING)
        if session.loader.first_change is not None:
            controls.flow(em(15))
            if imgui.text_link(f"New code differs from frame {session.loader.first_change:,}"):
                session.seek(session.loader.first_change)

    def _navigate(self) -> None:
        session, history, io = self.session, self.session.history, imgui.get_io()
        share = (io.mouse_pos.x - self._low.x) / (self._high.x - self._low.x)
        pointed = int(min(max(share * self._span(), 0), len(history) - 1))
        if imgui.is_item_activated():
            self._anchor = pointed if io.key_shift else None
        if imgui.is_item_active():
            session.seek(pointed)
            if self._anchor is not None:
                self.captures.mark(self._anchor, pointed)
        elif imgui.is_item_hovered():
            cpu = f"  ·  CPU {history.cpu[pointed]:.0%} (estimate)" if history.cpu[pointed] else ""
            held = spell_buttons(history.tape.inputs[pointed].buttons)
            held = f"\nHolding {held}" if held and self._has_track else ""
            controls.tooltip(f"Frame {pointed:,}  ·  {clock(history.time_of(pointed))}{cpu}{held}")
            imgui.set_item_key_owner(imgui.Key.mouse_wheel_y)
            if notches := self._wheel.notches(io.mouse_wheel):
                session.seek(session.cursor - notches, is_step=True)
        if imgui.is_window_focused() and not (session.running or is_tabbing()):
            for key, frames in (imgui.Key.left_arrow, -1), (imgui.Key.right_arrow, 1):
                if imgui.is_key_pressed(key):
                    session.step(frames)

    def _draw_plot(self, bottom: float) -> None:
        """Plot the CPU use. Each bar shows the worst of its frames, so that no spike is lost."""
        draw_list, cpu = imgui.get_window_draw_list(), np.array(self.session.history.cpu)
        height = bottom - self._low.y
        draw_list.add_rect_filled(self._low, (self.x_of(len(cpu)), bottom), theme.RAISED)
        if not cpu.any():
            return
        frames_per_bar = -int(-self._span() * em(0.25) // (self._high.x - self._low.x))
        starts = np.arange(0, len(cpu), frames_per_bar)
        peaks = np.maximum.reduceat(cpu, starts)
        edges = [round(self.x_of(frame)) for frame in (*starts.tolist(), len(cpu))]
        usual = np.percentile(peaks, 98)
        guide = next((share for share in GUIDES if usual <= share), 1.0)
        calm = theme.faded(theme.ACCENT, 0.5)
        for left, right, peak in zip(edges, edges[1:], peaks.tolist(), strict=False):
            top = bottom - max(round(height * min(peak / guide / HEADROOM, 1)), 1)
            colour = theme.ERROR if peak > 1 else calm
            draw_list.add_rect_filled((left, top), (right, bottom), colour)
        level = round(bottom - height / HEADROOM)
        faint = theme.faded(theme.MUTED, 0.5)
        draw_list.add_rect_filled((self._low.x, level), (self._high.x, level + 1), faint)
        self._name_row(f"CPU {guide:.0%}", level)

    def _draw_marks(self) -> None:
        session, draw_list = self.session, imgui.get_window_draw_list()

        def shade(left: float, right: float, colour: int) -> None:
            corners = (round(left), self._low.y), (round(right), self._high.y)
            draw_list.add_rect_filled(*corners, colour)

        cursor, end = self.x_of(session.cursor + 0.5), self.x_of(len(session.history))
        if not session.at_head:
            shade(cursor, end, theme.faded(theme.BACKDROP, 0.45))
        if marked := self.captures.marked:
            left, right = self.x_of(marked[0]), self.x_of(marked[1] + 1)
            shade(left, right, theme.faded(theme.HIGHLIGHT, 0.25))
        if session.history.ending and session.history.ending.fault:
            shade(end - em(0.3), end, theme.ERROR)
        if session.divergence is not None:
            shade(self.x_of(session.divergence), end, theme.faded(theme.WARNING, 0.2))
        if session.loader.first_change is not None:
            change = self.x_of(session.loader.first_change + 0.5)
            shade(change - em(0.1), change + em(0.1), theme.GOOD)
        shade(cursor - em(0.07), cursor + em(0.07), theme.TEXT)
