"""What surrounds the panels: menus, shortcuts, the status bar and dialogs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.ui import dialogs, theme
from workbench.ui.comeback import Comeback
from workbench.ui.commands import CTRL, Command, under
from workbench.ui.desk import Desk, draw_guarded
from workbench.ui.finder import CommandPalette, ShortcutSheet, chord_name
from workbench.ui.keyboard import as_labelled, in_place_of, split_chord
from workbench.ui.manual import LESSONS, About, Manual, title_of
from workbench.ui.menus import MenuBar, draw_layout_switch
from workbench.ui.panel import Panel
from workbench.ui.state import Workspace
from workbench.ui.tabbing import NAVIGATION_KEYS, is_tabbing
from workbench.ui.theme import em
from workbench.ui.top_row import TopRow
from workbench.ui.widgets import canvas, controls

HINT = "Drop a file on any panel  ·  Ctrl+K commands  ·  F1 shortcuts"
BAR = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.menu_bar


class Chrome:
    def __init__(
        self, workspace: Workspace, desk: Desk, leave: Callable[[], None], comeback: Comeback | None
    ) -> None:
        self.workspace, self.panels = workspace, desk.panels
        self._last_modifiers, self._escape_is_spent = 0, False
        self.manual = Manual()
        self._top_row = TopRow(workspace, list(self.panels.values()), self.manual, comeback)
        self._menus = MenuBar(workspace, self._own_commands, self._commands_in_use)
        titles = {key: panel.title for key, panel in self.panels.items()}
        self.layouts = {
            key: Command(title, partial(self._switch, key), CTRL + imgui.Key[f"_{digit}"])
            for digit, (key, title) in enumerate({"all": "All", **titles, "debug": "Debug"}.items())
        }
        self._leave, self._reset = leave, desk.reset

    def _own_commands(self) -> list[Command]:
        shown, manual = self.workspace.layout, self.manual
        lessons = (f"lessons/{name}.md" for name in LESSONS)
        return [
            Command("Open…", self._ask_open, CTRL + imgui.Key.o),
            *under("File", Command("Quit", self._leave, CTRL + imgui.Key.q)),
            *under("View", *(replace(c, ticked=key == shown) for key, c in self.layouts.items())),
            *under(
                "View",
                Command("Full screen", self._toggle_full_screen, imgui.Key.f11),
                Command("Reset the layout", self._reset),
            ),
            *under(
                "Help", *(Command(title_of(each), partial(manual.show, each)) for each in lessons)
            ),
            *under(
                "Help",
                Command("Manual", manual.show),
                Command("Commands…", self._show_palette, CTRL + imgui.Key.k),
                Command("Shortcuts…", self._show_shortcuts, imgui.Key.f1),
            ),
            *under("Help", Command("About", lambda: self.workspace.show(About(manual)))),
        ]

    def _commands_in_use(self) -> list[Command]:
        panel = self.panels.get(self.workspace.in_use)
        return self._commands_of(panel) if panel else []

    def draw_bars(self) -> None:
        if imgui.begin_main_menu_bar():
            panel = self.panels.get(self.workspace.in_use)
            self._menus.draw(panel.tasks if panel else ())
            draw_layout_switch(self.layouts, self.workspace.layout)
            imgui.end_main_menu_bar()
        self._top_row.draw()
        viewport, height = imgui.get_main_viewport(), imgui.get_frame_height()
        side_bar = imgui.internal.begin_viewport_side_bar
        if side_bar("status", viewport, imgui.Dir.down, height, BAR) and imgui.begin_menu_bar():
            self._draw_status()
            imgui.end_menu_bar()
        imgui.end()
        self.manual.draw()

    def run_shortcuts(self) -> None:
        self._escape_is_spent = False
        if not has_key_event():
            return
        io = imgui.get_io()
        # In a slow frame, a chord's key and the release of its modifier arrive together.
        modifiers, self._last_modifiers = io.key_mods or self._last_modifiers, io.key_mods
        escapes = imgui.is_key_pressed(imgui.Key.escape, repeat=False)
        depth = len(imgui.get_current_context().open_popup_stack)
        # A dialog is a popup too, and has its own way to end.
        self._escape_is_spent = escapes and depth > bool(self.workspace.dialogs)
        if self._escape_is_spent:
            imgui.internal.close_popup_to_level(depth - 1, True)
        if self.workspace.dialogs or self._escape_is_spent:
            return
        panel = self.panels.get(self.workspace.in_use)
        takes_letters = panel is not None and panel.takes_every_key()
        if escapes and not takes_letters:
            self.workspace.full_screen = ""
        for command in (*self._own_commands(), *self._commands_in_use()):
            chord = command.shortcut
            needed, key = split_chord(chord)
            if not chord or needed != modifiers or not command.enabled:
                continue
            if takes_letters and imgui.Key.a <= key <= imgui.Key.z:
                continue
            if is_tabbing() and key.name in NAVIGATION_KEYS:
                continue
            # Some keyboards type digits only with Shift, so those go by their place.
            key = in_place_of(key) if imgui.Key._0 <= key <= imgui.Key._9 else key
            pressed = imgui.is_key_pressed(key, repeat=False)
            if pressed and not (io.want_text_input and types(chord)):
                command.run()

    def draw_dialog(self) -> None:
        if not self.workspace.dialogs:
            return
        key, dialog = self.workspace.dialogs[0]
        name = f"{controls.plain(dialog.title)}###dialog"
        if not imgui.is_popup_open(name):
            imgui.open_popup(name)
        if not _begin_modal(name):
            return
        # A dialog that raises is closed, or it would raise again on every frame.
        outcomes: list[dialogs.Outcome] = [dialogs.cancel]
        if self._escape_is_spent or not imgui.is_key_pressed(imgui.Key.escape, repeat=False):
            draw_guarded(self.workspace, key, lambda: outcomes.append(dialog.draw()))
        outcome = outcomes[-1]
        if outcome:
            imgui.close_current_popup()
        imgui.end_popup()
        if outcome:
            del self.workspace.dialogs[0]
            self.workspace.animate()
            self._run_for(key, outcome)

    def _run_for(self, key: str, action: Callable[[], object]) -> None:
        with self.workspace.acting_for(key):
            action()

    def _commands_of(self, panel: Panel) -> list[Command]:
        """Return the panel's commands, made to run on its behalf."""
        with self.workspace.acting_for(panel.key):
            if panel.key not in self.workspace.faults:
                return [
                    replace(each, run=partial(self._run_for, panel.key, each.run))
                    for each in panel.commands()
                ]
        return []

    def _draw_status(self) -> None:
        workspace = self.workspace
        for _, job, _ in workspace.jobs:
            if job.label and not job.stopped:
                workspace.animate()
                controls.caption(job.label, theme.TEXT)
                imgui.progress_bar(job.fraction, (em(12), 0))
                if imgui.button(f"Cancel##{id(job)}"):
                    job.stop()
        problem = workspace.errors.get("") or workspace.faults.get("")
        if problem:
            if controls.tool(icons.ICON_FA_XMARK, "Dismiss", "Hide this message", labelled=False):
                workspace.errors.pop("", None)
                workspace.faults.pop("", None)
            text, colour = str(problem), theme.ERROR
        elif workspace.notice:
            text, colour = workspace.notice, theme.GOOD
        else:
            text, colour = as_labelled(HINT), theme.MUTED
        controls.caption(controls.shortened(text, imgui.get_content_region_avail().x), colour)

    def _toggle_full_screen(self) -> None:
        workspace = self.workspace
        key = workspace.in_use
        workspace.full_screen, workspace.next_focus = "" if workspace.full_screen else key, key

    def _switch(self, layout: str) -> None:
        self.workspace.layout, self.workspace.full_screen = layout, ""
        self.workspace.next_focus = "console" if layout == "debug" else layout

    def _ask_open(self) -> None:
        workspace = self.workspace
        maximised = workspace.layout if workspace.layout in self.panels else ""
        workspace.ask_open("Open", partial(workspace.open, panel=maximised), folders=True)

    def _show_palette(self) -> None:
        commands = [
            replace(command, label=f"{panel.title}: {command.label}")
            for panel in sorted(
                self.panels.values(), key=lambda it: it.key != self.workspace.in_use
            )
            for command in self._commands_of(panel)
        ]
        own = (
            replace(each, label=f"View: {each.label}") if each.menu == "View" else each
            for each in self._own_commands()
        )
        self.workspace.show(CommandPalette([*own, *commands]))

    def _show_shortcuts(self) -> None:
        sections = [
            ("Everywhere", keys_of(self._own_commands())),
            ("Pictures", list(canvas.GESTURES)),
        ]
        for panel in self.panels.values():
            sections.append((panel.title, [*keys_of(self._commands_of(panel)), *panel.gestures]))
        self.workspace.show(ShortcutSheet(sections))


def has_key_event() -> bool:
    events = imgui.get_current_context().input_events_trail
    return any(each.type == imgui.internal.InputEventType.key for each in events)


def types(chord: int) -> bool:
    """Tell whether a text field has its own use for the chord."""
    modifiers, key = split_chord(chord)
    if modifiers & int(CTRL):
        return key.name in ("a", "c", "v", "x", "y", "z", "left_arrow", "right_arrow")
    return not imgui.Key.f1 <= key <= imgui.Key.f12


def _begin_modal(name: str) -> bool:
    """Begin a dialog that may cover the manual too. ImGui would cut it to the room beside that."""
    viewport = imgui.get_main_viewport()
    width, height = viewport.work_size
    imgui.set_next_window_pos(viewport.get_center(), pivot=(0.5, 0.5))
    viewport.work_size = imgui.ImVec2(viewport.size.x, height)
    flags = imgui.WindowFlags_.always_auto_resize | imgui.WindowFlags_.no_saved_settings
    is_open, _ = imgui.begin_popup_modal(name, None, flags)
    viewport.work_size = imgui.ImVec2(width, height)
    return is_open


def keys_of(commands: Sequence[Command]) -> list[tuple[str, str]]:
    return [(chord_name(command), command.label) for command in commands if command.shortcut]
