"""What surrounds the panels: menus, shortcuts, the status bar and dialogs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.ui import dialogs, theme
from workbench.ui.desk import Desk, draw_guarded
from workbench.ui.finder import CommandPalette, ShortcutSheet, chord_name
from workbench.ui.keyboard import as_labelled, in_place_of, split_chord
from workbench.ui.panel import CTRL, Command, Panel
from workbench.ui.state import Workspace
from workbench.ui.theme import em
from workbench.ui.widgets import canvas, controls

HINT = "Drop a file on any panel  ·  Ctrl+K commands  ·  F1 shortcuts"
BAR = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.menu_bar


class Chrome:
    def __init__(self, workspace: Workspace, desk: Desk, leave: Callable[[], None]) -> None:
        self.workspace, self.panels = workspace, desk.panels
        self._last_modifiers, self._escape_is_spent = 0, False
        self.open = Command("Open…", self._ask_open, CTRL + imgui.Key.o)
        self.quit = Command("Quit", leave, CTRL + imgui.Key.q)
        self.reset = Command("Reset the layout", desk.reset)
        self.full_screen = Command("Full screen", self._toggle_full_screen, imgui.Key.f11)
        self.help = [
            Command("Commands…", self._show_palette, CTRL + imgui.Key.k),
            Command("Shortcuts…", self._show_shortcuts, imgui.Key.f1),
        ]
        titles = {key: panel.title for key, panel in self.panels.items()}
        self.layouts = {
            key: Command(title, partial(self._switch, key), CTRL + imgui.Key[f"_{digit}"])
            for digit, (key, title) in enumerate({"all": "All", **titles, "debug": "Debug"}.items())
        }
        shown = [replace(each, label=f"View: {each.label}") for each in self.layouts.values()]
        self.commands = [self.open, *shown, self.full_screen, self.reset, *self.help, self.quit]
        self._unlettered = [*shown, self.full_screen, self.help[-1]]

    def draw_bars(self) -> None:
        if imgui.begin_main_menu_bar():
            self._draw_menus()
            self._draw_layout_switch()
            imgui.end_main_menu_bar()
        viewport, height = imgui.get_main_viewport(), imgui.get_frame_height()
        side_bar = imgui.internal.begin_viewport_side_bar
        if side_bar("status", viewport, imgui.Dir.down, height, BAR) and imgui.begin_menu_bar():
            self._draw_status()
            imgui.end_menu_bar()
        imgui.end()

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
        panel = self.panels.get(self.workspace.focused)
        if escapes and not (panel and panel.takes_every_key()):
            self.workspace.full_screen = ""
        own = self._unlettered if panel and panel.takes_every_key() else self.commands
        for command in (*own, *(self._commands_of(panel) if panel else ())):
            chord = command.shortcut
            needed, key = split_chord(chord)
            if not chord or needed != modifiers or not command.enabled:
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
        imgui.set_next_window_pos(imgui.get_main_viewport().get_center(), pivot=(0.5, 0.5))
        flags = imgui.WindowFlags_.always_auto_resize | imgui.WindowFlags_.no_saved_settings
        if not imgui.begin_popup_modal(name, None, flags)[0]:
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
                    Command(
                        c.label, partial(self._run_for, panel.key, c.run), c.shortcut, c.enabled
                    )
                    for c in panel.commands()
                ]
        return []

    def _draw_menus(self) -> None:
        if imgui.begin_menu("File"):
            menu_items([self.open])
            if imgui.begin_menu("Recent", bool(self.workspace.recent)):
                for row, path in enumerate(self.workspace.recent):
                    folder = controls.shortened(str(path.parent), em(20))
                    if imgui.menu_item_simple(f"{controls.plain(path.name)}###{row}", folder):
                        self.workspace.open(path)
                imgui.end_menu()
            imgui.separator()
            menu_items([self.quit])
            imgui.end_menu()
        if imgui.begin_menu("Panel"):
            for panel in self.panels.values():
                if imgui.begin_menu(panel.title):
                    menu_items(self._commands_of(panel))
                    imgui.end_menu()
            imgui.end_menu()
        for title, commands in (
            ("View", [*self.layouts.values(), self.full_screen, self.reset]),
            ("Help", self.help),
        ):
            if imgui.begin_menu(title):
                menu_items(commands)
                imgui.end_menu()

    def _draw_layout_switch(self) -> None:
        labels = "".join(command.label for command in self.layouts.values())
        width = imgui.calc_text_size(labels).x + em(1.4) * len(self.layouts)
        imgui.set_cursor_pos_x(
            max(imgui.get_cursor_pos_x(), (imgui.get_window_width() - width) / 2)
        )
        for key, command in self.layouts.items():
            lit = key == self.workspace.layout
            imgui.push_style_color(imgui.Col_.button, theme.RAISED if lit else 0)
            imgui.push_style_color(imgui.Col_.text, theme.TEXT if lit else theme.MUTED)
            if imgui.button(f"{command.label}###layout {key}"):
                command.run()
            imgui.pop_style_color(2)
            controls.tooltip(chord_name(command))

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
        candidates = workspace.layout, workspace.focused, *self.panels
        key = next(each for each in candidates if each in self.panels)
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
            for panel in self.panels.values()
            for command in self._commands_of(panel)
        ]
        self.workspace.show(CommandPalette([*self.commands, *commands]))

    def _show_shortcuts(self) -> None:
        sections = [("Everywhere", keys_of(self.commands)), ("Pictures", list(canvas.GESTURES))]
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


def keys_of(commands: Sequence[Command]) -> list[tuple[str, str]]:
    return [(chord_name(command), command.label) for command in commands if command.shortcut]


def menu_items(commands: Sequence[Command]) -> None:
    for command in commands:
        if imgui.menu_item_simple(command.label, chord_name(command), False, command.enabled):
            command.run()
