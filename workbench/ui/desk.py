"""Draws the panels' windows in the current layout, and keeps one's failure from the others.

Only a floating window fills its background. The others lie on the colour that the frame is
cleared to, which nearly doubles the frame rate of software OpenGL.
"""

from collections.abc import Callable, Mapping

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.ui import layouts, theme
from workbench.ui.panel import Panel, View
from workbench.ui.state import Workspace
from workbench.ui.widgets import controls

FILLS_WINDOW = (
    imgui.WindowFlags_.no_title_bar
    | imgui.WindowFlags_.no_resize
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_docking
    | imgui.WindowFlags_.no_saved_settings
)
DOCKABLE = imgui.WindowFlags_.no_collapse | imgui.WindowFlags_.no_focus_on_appearing


def draw_guarded(workspace: Workspace, key: str, draw: Callable[[], object]) -> None:
    """After an exception, close whatever `draw` left open, so that the frame can go on."""
    state = imgui.internal.ErrorRecoveryState()
    imgui.internal.error_recovery_store_state(state)
    with workspace.acting_for(key):
        draw()
        return
    io = imgui.get_io()
    io.config_error_recovery_enable_assert = io.config_error_recovery_enable_tooltip = False
    imgui.internal.error_recovery_try_to_recover_state(state)
    io.config_error_recovery_enable_assert = True


def _floats() -> bool:
    """Tell whether the current window is outside the layout, alone or docked to others that are."""
    node = imgui.internal.get_window_dock_node()
    return not (node and imgui.internal.dock_node_get_root_node(node).is_dock_space())


class Desk:
    def __init__(self, workspace: Workspace, panels: Mapping[str, Panel]) -> None:
        self.workspace, self.panels = workspace, panels
        self.hovered = self.arrangement = ""
        self._to_rebuild: set[str] = set()
        self._floating: dict[str, bool] = {}

    def reset(self) -> None:
        self._to_rebuild = set(layouts.SPLITS)

    def draw(self) -> None:
        workspace = self.workspace
        layout = "" if workspace.full_screen else workspace.layout
        views = self._views(layout)
        layout = self.arrangement = layouts.arrangement(layout, [view for _, view in views])
        for each in layouts.SPLITS:
            root = layouts.dock_id(each)
            if each != layout:
                if imgui.internal.dock_builder_get_node(root):
                    imgui.dock_space(root, (0, 0), imgui.DockNodeFlags_.keep_alive_only)
                continue
            if each in self._to_rebuild or not imgui.internal.dock_builder_get_node(root):
                self._to_rebuild.discard(each)
                layouts.build(each, [view for _, view in views])
            imgui.set_next_window_bg_alpha(0)
            imgui.dock_space_over_viewport(root)
        self.hovered = ""
        for panel, view in views:
            self._draw_window(panel, view, layout)
        if workspace.full_screen:
            self._draw_full_screen(self.panels[workspace.full_screen])

    def _draw_full_screen(self, panel: Panel) -> None:
        workspace, viewport = self.workspace, imgui.get_main_viewport()
        imgui.set_next_window_pos(viewport.pos)
        imgui.set_next_window_size(viewport.size)
        if workspace.next_focus:
            workspace.next_focus = ""
            imgui.set_next_window_focus()
        imgui.push_style_var(imgui.StyleVar_.window_padding, (0, 0))
        imgui.begin("full screen", None, FILLS_WINDOW | imgui.WindowFlags_.no_background)
        imgui.pop_style_var()
        workspace.focused = self.hovered = panel.key
        draw_error(workspace, panel.key)
        if panel.key in workspace.faults:
            workspace.full_screen = ""
        else:
            draw_guarded(workspace, panel.key, panel.draw_picture)
        imgui.end()

    def _views(self, layout: str) -> list[tuple[Panel, View]]:
        views = []
        for key, panel in self.panels.items():
            if layout and self.workspace.shows(key):
                extra = panel.debug_views() if layout == "debug" else ()
                own = View(key, f"{panel.icon}  {panel.title}", panel.draw, key)
                views += [(panel, view) for view in (own, *extra)]
        return views

    def _draw_window(self, panel: Panel, view: View, layout: str) -> None:
        workspace = self.workspace
        maximised = layout == panel.key
        if maximised:
            viewport = imgui.get_main_viewport()
            imgui.set_next_window_pos(viewport.work_pos)
            imgui.set_next_window_size(viewport.work_size)
        if workspace.next_focus == view.key:
            workspace.next_focus = ""
            imgui.set_next_window_focus()
        imgui.push_style_var(imgui.StyleVar_.window_rounding, 0)
        name = layouts.window_name(view, layout)
        imgui.set_next_window_bg_alpha(float(self._floating.get(name, False)))
        is_drawn, _ = imgui.begin(name, None, FILLS_WINDOW if maximised else DOCKABLE)
        imgui.pop_style_var()
        self._floating[name] = not maximised and _floats()
        if is_drawn:
            if imgui.is_window_focused(imgui.FocusedFlags_.child_windows):
                workspace.focused = panel.key
            if imgui.is_window_hovered(imgui.HoveredFlags_.child_windows):
                self.hovered = panel.key
            if view.key == panel.key:
                self._draw_maximise_button(panel)
                draw_error(workspace, panel.key)
            if panel.key in workspace.faults:
                self._draw_fault(panel)
            else:
                draw_guarded(workspace, panel.key, view.draw)
        imgui.end()

    def _draw_maximise_button(self, panel: Panel) -> None:
        node = imgui.internal.get_window_dock_node()
        if node and imgui.internal.dock_node_begin_amend_tab_bar(node):
            label = f"{icons.ICON_FA_EXPAND}###maximise {panel.key}"
            if imgui.tab_item_button(label, imgui.TabItemFlags_.trailing):
                self.workspace.reveal(panel.key, maximise=True)
            controls.tooltip("Fill the window with this panel")
            imgui.internal.dock_node_end_amend_tab_bar()

    def _draw_fault(self, panel: Panel) -> None:
        fault = self.workspace.faults[panel.key]
        controls.message(f"This panel stopped: {type(fault).__name__}: {fault}", theme.ERROR)
        if controls.primary("Try again"):
            del self.workspace.faults[panel.key]


def draw_error(workspace: Workspace, key: str) -> None:
    if key in workspace.errors:
        text = workspace.errors[key]
        if controls.tool(icons.ICON_FA_XMARK, "Dismiss", "Hide this message", labelled=False):
            del workspace.errors[key]
        imgui.same_line()
        if controls.tool(icons.ICON_FA_COPY, "Copy", "Copy its last line", labelled=False):
            imgui.set_clipboard_text(controls.printable(text.splitlines()[-1]))
        imgui.same_line()
        controls.message(text, theme.ERROR)
