"""The menu bar. File, Edit and View act on the panel in use, which may add menus for its tasks."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

from imgui_bundle import imgui

from workbench.ui import theme
from workbench.ui.commands import Command, Standard
from workbench.ui.finder import chord_name
from workbench.ui.state import Workspace, nothing
from workbench.ui.theme import em
from workbench.ui.widgets import controls

EVERYWHERE = "File", "Edit", "View", "Help"


class MenuBar:
    def __init__(
        self,
        workspace: Workspace,
        own: Callable[[], Sequence[Command]],
        of_panel: Callable[[], Sequence[Command]],
    ) -> None:
        """`own` gives the window's commands, and `of_panel` those of the panel in use."""
        self._workspace, self._own, self._of_panel = workspace, own, of_panel

    def draw(self, tasks: Sequence[str]) -> None:
        """Draw the menus. Commands are made only for one that is open."""
        for title in *EVERYWHERE[:-1], *tasks, EVERYWHERE[-1]:
            if imgui.begin_menu(title):
                self._draw_menu(title, self._own(), self._of_panel())
                imgui.end_menu()

    def _draw_menu(self, title: str, own: Sequence[Command], panels: Sequence[Command]) -> None:
        labelled = {each.label: each for each in (*panels, *own)}

        def draw(*wanted: Standard) -> None:
            draw_items([labelled.get(each.label) or each(nothing, False) for each in wanted])

        if title in ("File", "Edit") and (panel := self._workspace.in_use):
            imgui.separator_text(self._workspace.panels[panel].title)
        if title == "File":
            draw(Standard.NEW)
            draw_items([labelled["Open…"]])
            self._draw_recent()
            imgui.separator()
            draw(Standard.SAVE, Standard.SAVE_AS, Standard.EXPORT)
        elif title == "Edit":
            draw(Standard.UNDO, Standard.REDO)
        listed = (*own, *panels) if title == "View" else (*panels, *own)
        chosen = [each for each in listed if each.menu.partition("/")[0] == title]
        draw_items(chosen, ruled=title in ("File", "Edit"))

    def _draw_recent(self) -> None:
        workspace = self._workspace
        if imgui.begin_menu("Recent", bool(workspace.recent)):
            for row, (path, panel) in enumerate(workspace.recent.items()):
                folder = controls.shortened(str(path.parent), em(20))
                name = controls.plain(controls.shortened(path.name, em(20)))
                if imgui.menu_item_simple(f"{name}###{row}", folder):
                    workspace.open(path, panel)
            imgui.end_menu()


def draw_items(commands: Sequence[Command], ruled: bool = False) -> None:
    """Draw commands as menu items. `ruled` puts a line above the first group too."""
    for submenu, members in groupby(commands, lambda each: each.menu.partition("/")[2]):
        if submenu and not imgui.begin_menu(submenu):
            ruled = True
            continue
        for number, command in enumerate(members):
            if command.starts_group and (number or (ruled and not submenu)):
                imgui.separator()
            label, chord = controls.plain(command.label), chord_name(command)
            if imgui.menu_item_simple(label, chord, command.ticked, command.enabled):
                command.run()
        if submenu:
            imgui.end_menu()
        ruled = True


def draw_layout_switch(layouts: Mapping[str, Command], current: str) -> None:
    labels = "".join(command.label for command in layouts.values())
    width = imgui.calc_text_size(labels).x + em(1.4) * len(layouts)
    imgui.set_cursor_pos_x(max(imgui.get_cursor_pos_x(), (imgui.get_window_width() - width) / 2))
    imgui.push_style_color(imgui.Col_.button, 0)
    for key, command in layouts.items():
        imgui.push_style_color(imgui.Col_.text, theme.TEXT if key == current else theme.MUTED)
        if (controls.primary if key == current else imgui.button)(
            f"{command.label}###layout {key}"
        ):
            command.run()
        imgui.pop_style_color()
        controls.tooltip(chord_name(command))
    imgui.pop_style_color()
