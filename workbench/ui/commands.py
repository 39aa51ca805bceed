"""What the user can ask for by menu, shortcut or Ctrl+K."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum

from imgui_bundle import imgui

# Join these to a key with `+`. On Python 3.11.2, which Debian 12 has, `|` between keys raises.
CTRL, SHIFT, ALT = imgui.Key.mod_ctrl, imgui.Key.mod_shift, imgui.Key.mod_alt


@dataclass(frozen=True)
class Command:
    """Ctrl+K finds every command. A panel's menus and shortcuts work while it is in use."""

    label: str
    run: Callable[[], object]
    # A key chord, such as `CTRL + imgui.Key.s`.
    shortcut: int = 0
    enabled: bool = True
    ticked: bool = False
    # Set by `under`.
    menu: str = ""
    starts_group: bool = False


def under(menu: str, *commands: Command) -> list[Command]:
    """Put a group of commands in File, Edit, View, or a menu that is named after their task.

    "View/Palette" names a submenu.
    """
    return [replace(each, menu=menu, starts_group=not n) for n, each in enumerate(commands)]


class Standard(Enum):
    """The commands that File and Edit always list. A panel makes its own by calling one."""

    NEW = "New", CTRL + imgui.Key.n
    SAVE = "Save", CTRL + imgui.Key.s
    SAVE_AS = "Save as…", CTRL + SHIFT + imgui.Key.s
    EXPORT = "Export…", CTRL + imgui.Key.e
    UNDO = "Undo", CTRL + imgui.Key.z
    REDO = "Redo", CTRL + imgui.Key.y

    def __init__(self, label: str, shortcut: int) -> None:
        self.label, self.shortcut = label, shortcut

    def __call__(self, run: Callable[[], object], enabled: bool = True) -> Command:
        return Command(self.label, run, self.shortcut, enabled)
