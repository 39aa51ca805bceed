"""Two ways to find out what the workbench can do: the command palette and the shortcut sheet."""

from collections.abc import Sequence
from functools import cache

from imgui_bundle import imgui

from workbench.ui import dialogs, theme
from workbench.ui.commands import ALT, CTRL, SHIFT, Command
from workbench.ui.keyboard import as_labelled, split_chord
from workbench.ui.theme import em
from workbench.ui.widgets import controls

MODIFIERS = {"Ctrl": int(CTRL), "Alt": int(ALT), "Shift": int(SHIFT)}

ShortcutGroups = Sequence[tuple[str, Sequence[tuple[str, str]]]]


def chord_name(command: Command) -> str:
    return as_labelled(_spelled(command.shortcut)) if command.shortcut else ""


@cache
def _spelled(chord: int) -> str:
    modifiers, key = split_chord(chord)
    held = [name for name, bit in MODIFIERS.items() if modifiers & bit]
    return "+".join([*held, imgui.get_key_name(key)])


class CommandPalette:
    title = "Commands"

    def __init__(self, commands: Sequence[Command]) -> None:
        self.commands = [command for command in commands if command.enabled]
        self.query = ""
        self.row = 0

    def draw(self) -> dialogs.Outcome:
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(em(32))
        edited, self.query = imgui.input_text_with_hint("##query", "Type to search", self.query)
        words = self.query.casefold().split()
        found = [each for each in self.commands if all(w in each.label.casefold() for w in words)]
        step = imgui.is_key_pressed(imgui.Key.down_arrow) - imgui.is_key_pressed(imgui.Key.up_arrow)
        self.row = 0 if edited or not found else (self.row + step) % len(found)
        outcome = (
            found[self.row].run
            if found and any(map(imgui.is_key_pressed, dialogs.ENTER_KEYS))
            else None
        )
        imgui.begin_child("commands", (em(32), em(20)))
        for row, command in enumerate(found):
            if imgui.selectable(f"{controls.plain(command.label)}##{row}", row == self.row)[0]:
                outcome = command.run
            if row == self.row and (step or edited):
                imgui.set_scroll_here_y()
            imgui.same_line(em(24))
            imgui.text_disabled(chord_name(command))
        imgui.end_child()
        return outcome


class ShortcutSheet:
    title = "Shortcuts"

    def __init__(self, sections: ShortcutGroups) -> None:
        self.sections = sections

    def draw(self) -> dialogs.Outcome:
        imgui.begin_child("sections", (em(40), imgui.get_main_viewport().size.y * 0.7))
        for heading, rows in self.sections:
            imgui.separator_text(heading)
            for keys, meaning in rows:
                controls.message(as_labelled(keys), theme.ACCENT)
                imgui.same_line(em(15))
                controls.message(as_labelled(meaning), theme.TEXT)
        imgui.end_child()
        return dialogs.cancel if dialogs.confirm("Close") else None
