"""The row under the menus: where to start, or what became of the work that you left."""

import time
from collections.abc import Callable
from functools import partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.ui import theme
from workbench.ui.comeback import Comeback
from workbench.ui.drafts import Draft
from workbench.ui.manual import Manual
from workbench.ui.panel import Panel
from workbench.ui.state import Workspace
from workbench.ui.theme import em
from workbench.ui.widgets import controls

DISMISSED = "welcome.dismissed"
FLAGS = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse


class TopRow:
    def __init__(
        self, workspace: Workspace, panels: list[Panel], manual: Manual, comeback: Comeback | None
    ) -> None:
        self._workspace, self._manual, self._comeback = workspace, manual, comeback
        self._inviting = sorted(filter(lambda each: each.invitation, panels), key=_goes_last)

    def draw(self) -> None:
        if not (contents := self._contents()):
            return
        height, viewport = imgui.get_frame_height() + em(0.6) // 1, imgui.get_main_viewport()
        imgui.push_style_var(imgui.StyleVar_.window_padding, (em(0.5), em(0.3) // 1))
        imgui.push_style_var(imgui.StyleVar_.window_rounding, 0)
        is_drawn = imgui.internal.begin_viewport_side_bar(
            "top row", viewport, imgui.Dir.up, height, FLAGS
        )
        imgui.pop_style_var(2)
        if is_drawn:
            with self._workspace.acting_for(""):
                contents()
        imgui.end()

    def _contents(self) -> Callable[[], None] | None:
        comeback, workspace = self._comeback, self._workspace
        if comeback and comeback.remarks:
            return partial(self._draw_remarks, comeback.remarks)
        if comeback and comeback.waiting:
            return partial(self._draw_waiting, comeback, comeback.waiting[0])
        is_new = workspace.layout == "all" and not workspace.settings.get(DISMISSED, False)
        return self._draw_welcome if is_new and self._inviting else None

    def _draw_welcome(self) -> None:
        workspace = self._workspace
        controls.caption("Start here", theme.TEXT)
        for panel in self._inviting:
            imgui.same_line()
            if controls.tool(panel.icon, panel.invitation, "", on=True):
                workspace.reveal(panel.key, maximise=True)
                with workspace.acting_for(panel.key):
                    panel.begin()
        imgui.same_line()
        if controls.tool(icons.ICON_FA_BOOK_OPEN, "Lessons", "Each takes two minutes"):
            self._manual.show()
        if _dismissed("Hide this row for good"):
            workspace.settings.set(DISMISSED, True)

    def _draw_remarks(self, remarks: list[str]) -> None:
        _say(f"Since you left, {'; '.join(remarks)}.", em(7))
        if _dismissed("Hide this message"):
            remarks.clear()

    def _draw_waiting(self, comeback: Comeback, draft: Draft) -> None:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(draft.time))
        changes = f"changes to {', '.join(draft.unsaved)}"
        _say(f"An earlier window left unsaved {changes} ({when}).", em(21))
        imgui.same_line()
        if controls.primary("Bring them back"):
            comeback.recover(draft)
        imgui.same_line()
        if imgui.button("Discard…"):
            answers = {"Discard": partial(comeback.discard, draft)}
            self._workspace.ask("Discard the draft?", f"The {changes} will be lost.", answers)
        if _dismissed("Ask again at the next start"):
            comeback.waiting.remove(draft)


def _goes_last(panel: Panel) -> bool:
    """Put the glass last: it is the one that needs no file of the user's."""
    return panel.key == "glass"


def _say(text: str, beside: float) -> None:
    room = imgui.get_content_region_avail().x - beside
    controls.caption(controls.shortened(text, room), theme.WARNING)
    controls.tooltip(text)


def _dismissed(tip: str) -> bool:
    imgui.same_line()
    imgui.same_line(max(imgui.get_cursor_pos_x(), imgui.get_window_width() - em(6.2)))
    return controls.tool(icons.ICON_FA_XMARK, "Dismiss", tip)
