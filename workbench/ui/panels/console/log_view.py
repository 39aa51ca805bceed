"""What the program printed, and what the machine had to say about it."""

import itertools
from collections.abc import Callable

from imgui_bundle import imgui

from workbench.console import SourceLine
from workbench.runner.session import Session
from workbench.ui import theme
from workbench.ui.widgets import controls

LATEST_LINES = 40

# Goes to an error in a coroutine, given its frame and its line.
GoToError = Callable[[int, SourceLine], object]


def follow_the_end() -> None:
    if imgui.get_scroll_y() >= imgui.get_scroll_max_y():
        imgui.set_scroll_here_y(1)


def draw_latest(session: Session, go_to: GoToError) -> None:
    """Fill what is left of the window with the end of the log, wrapped."""
    latest = list(itertools.islice(reversed(session.history.log), LATEST_LINES))
    if not latest:
        return
    imgui.separator()
    imgui.begin_child("latest", (0, max(imgui.get_content_region_avail().y, theme.em(2))))
    for row, (frame, line) in enumerate(reversed(latest)):
        colour = theme.ERROR if line.where else theme.MUTED if line.notice else theme.TEXT
        controls.message(line.text, colour)
        if line.where and imgui.text_link(f"Go to the error###error {row}"):
            go_to(frame, line.where)
    follow_the_end()
    imgui.end_child()


def draw_log(session: Session, go_to: GoToError) -> None:
    """Draw the whole log.

    Lines from after the cursor are dimmed. Clicking a line's frame number goes there.
    """
    log = session.history.log
    imgui.push_style_color(imgui.Col_.child_bg, theme.BACKDROP)
    padded = imgui.ChildFlags_.always_use_window_padding
    imgui.begin_child("log", (0, 0), padded, imgui.WindowFlags_.horizontal_scrollbar)
    imgui.pop_style_color()
    if not log:
        controls.message("What the program prints appears here.")
    theme.push_monospace()
    digits = len(str(len(session.history)))
    clipper = imgui.ListClipper()
    clipper.begin(len(log))
    while clipper.step():
        for row in range(clipper.display_start, clipper.display_end):
            frame, line = log[row]
            imgui.text_disabled(f"{max(frame, 0):>{digits}}")
            controls.tooltip("Go to this frame")
            if imgui.is_item_clicked():
                session.seek(frame)
            imgui.same_line()
            if line.where:
                if imgui.text_link(f"Go to###error {row}"):
                    go_to(frame, line.where)
                imgui.same_line()
            colour = theme.ERROR if line.where else theme.WARNING if line.notice else theme.TEXT
            shown = theme.faded(colour, 0.4) if frame > session.cursor else colour
            imgui.push_style_color(imgui.Col_.text, shown)
            imgui.text_unformatted(controls.printable(line.text))
            imgui.pop_style_color()
    imgui.pop_font()
    follow_the_end()
    if imgui.begin_popup_context_window():
        if imgui.menu_item_simple("Copy all"):
            imgui.set_clipboard_text(controls.printable("\n".join(line.text for _, line in log)))
        if imgui.menu_item_simple("Clear"):
            log.clear()
        imgui.end_popup()
    imgui.end_child()
