"""Lets the parts of the window that stand still keep their triangles, while other parts move.

ImGui itself keeps them, through its refresh policy. This module decides when that is safe.
"""

import time
from collections.abc import Callable, Iterator

from imgui_bundle import ImVec2, imgui

# ImGui settles a new layout over its first few frames.
SETTLING_FRAMES = 4
# Time for a tooltip to open and for a tab bar to scroll, after the last input.
SETTLING_SECONDS = 1.0
KEEP_TRIANGLES = int(imgui.internal.WindowRefreshFlags_.try_to_avoid_refresh)
CHILD_WINDOW = int(imgui.WindowFlags_.child_window)
NO_SCROLLBAR = int(imgui.WindowFlags_.no_scrollbar)
# Tab moves between the fields of such a child window and those of its parent.
JOINED = int(imgui.ChildFlags_.nav_flattened)
FITTED = JOINED | int(imgui.ChildFlags_.auto_resize_y)
# The mouse's buttons are among these.
EVERY_KEY = [key for key in imgui.Key if imgui.Key.named_key_begin <= key < imgui.Key.named_key_end]


class Calm:
    """Holds while nothing happens but animation: no input, and no news from a job or a file."""

    def __init__(self) -> None:
        self._disturbed_at = time.perf_counter()
        self._settled_since: float | None = None
        self._frames_to_settle = SETTLING_FRAMES
        self._surroundings: object = None
        # By window: what it shows, and for how many frames that has stayed the same.
        self._windows: dict[str | int, tuple[object, int]] = {}
        self._pointed_at: set[str | int] = set()

    @property
    def holds(self) -> bool:
        return self._settled_since == self._disturbed_at

    def disturb(self) -> None:
        """Have every window drawn afresh for a while. Any thread may call this."""
        self._disturbed_at, self._frames_to_settle = time.perf_counter(), SETTLING_FRAMES

    def begin_frame(self) -> None:
        context, io = imgui.get_current_context(), imgui.get_io()
        size, density = io.display_size, io.display_framebuffer_scale.x
        # When new glyphs outgrow the font's texture, ImGui frees the one that kept triangles use.
        surroundings = size.x, size.y, density, imgui.get_font_size(), io.fonts.tex_data.unique_id
        if len(context.input_events_trail) or surroundings != self._surroundings:
            self._surroundings = surroundings
            self.disturb()

    def end_frame(self) -> None:
        if self.holds:
            return
        since = self._disturbed_at
        self._frames_to_settle -= 1
        if self._frames_to_settle <= 0 and time.perf_counter() > since + SETTLING_SECONDS:
            if _is_in_use():
                self.disturb()
            else:
                self._settled_since, self._pointed_at = since, set(_pointed_at())

    def allow_rest(self, name: str | int, shows: object = None) -> None:
        """Let the next window rest, which makes its `begin` return False. A child goes by its ID.

        `shows` must change whenever animation alone changes the window's contents. Call
        `is_resting` once, after beginning a docked or a child window.
        """
        shown, frames = self._windows.get(name, (None, 0))
        if shows != shown:
            self._windows[name] = shows, 0
        elif frames < SETTLING_FRAMES:
            self._windows[name] = shows, frames + 1
        elif self.holds and name not in self._pointed_at:
            imgui.internal.set_next_window_refresh_policy(KEEP_TRIANGLES)

    def rows(
        self, name: str, draw: Callable[[], object], shows: object = None, height: float = 0
    ) -> None:
        """Draw rows of controls in a child window, unless that rests.

        Without a `height` it fits them. Their IDs are as if they were in the parent window.
        """
        corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
        self.allow_rest(imgui.get_id(name), (shows, corner.x, corner.y, width, height))
        ids = imgui.get_id("")
        imgui.begin_child(name, ImVec2(width, height), JOINED if height else FITTED, NO_SCROLLBAR)
        if not is_resting():
            imgui.internal.push_override_id(ids)
            draw()
            imgui.pop_id()
        imgui.end_child()


def is_resting() -> bool:
    """Tell whether the window just begun rests, and if so list it among its parent's children.

    ImGui leaves it out of that list, and then asserts at the end of the frame.
    """
    window = imgui.internal.get_current_window_read()
    if window.skip_refresh and window.flags & CHILD_WINDOW:
        window.parent_window.dc.child_windows.push_back(window)
    return window.skip_refresh


def _is_in_use() -> bool:
    """Tell whether something is held or open that lasts only while its window is being drawn."""
    context = imgui.get_current_context()
    is_key_down = any(map(imgui.is_key_down, EVERY_KEY))
    return bool(context.active_id or len(context.open_popup_stack) or is_key_down)


def _pointed_at() -> Iterator[str | int]:
    """Yield the windows that hold a control that the mouse points at.

    At rest its tooltip would close, and a tab, which must be hovered first, would miss a click.
    """
    context = imgui.get_current_context()
    if context.hovered_id or context.tooltip_previous_window:
        window = context.hovered_window
        while window:
            yield from (window.name, window.child_id)
            window = window.parent_window
