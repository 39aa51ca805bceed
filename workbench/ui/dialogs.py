"""Modal dialogs. The bundle's file dialog cuts names at `##` and replaces files unasked."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.ui import theme
from workbench.ui.settings import Settings
from workbench.ui.theme import em
from workbench.ui.widgets import controls

Outcome = Callable[[], object] | None


class Dialog(Protocol):
    title: str

    def draw(self) -> Outcome:
        """Return None while the dialog stays open, and then what to do once it has closed."""


def cancel() -> None:
    """The outcome of a dialog that was dismissed."""


class Question:
    def __init__(self, title: str, text: str, answers: Mapping[str, Callable[[], object]]) -> None:
        self.title, self.text = title, text
        self.answers = {**answers, "Cancel": cancel}

    def draw(self) -> Outcome:
        imgui.push_text_wrap_pos(em(30))
        imgui.text_unformatted(controls.printable(self.text))
        imgui.pop_text_wrap_pos()
        imgui.spacing()
        outcome = None
        for label, action in self.answers.items():
            if imgui.button(label):
                outcome = action
            imgui.same_line()
        return outcome


class FileDialog:
    def __init__(
        self,
        title: str,
        then: Callable[[Path], object],
        settings: Settings,
        suffixes: Sequence[str],
        folders: bool = False,
        save_as: str = "",
    ) -> None:
        self.title = title
        self.then = then
        self.settings = settings
        self.suffixes = tuple(suffixes) or ("",)
        self.folders = folders
        self.save_as = save_as
        self.name = controls.printable(save_as)
        self.problem = ""
        self.replacing: Path | None = None
        self.entries: list[tuple[bool, str]] = []
        self.folder = Path(settings.get("folder", ".")).absolute()
        self.enter(self.folder if os.path.isdir(self.folder) else Path.home())  # noqa: PTH112

    def enter(self, folder: Path) -> None:
        try:
            with os.scandir(folder) as listing:
                found = [(each.is_file(), each.name) for each in listing if each.name[0] != "."]
        except OSError as error:
            self.problem = f"{folder}: {error.strerror}"
            return
        self.folder, self.problem = folder.resolve(), ""
        self.entries = sorted(
            (entry for entry in found if not entry[0] or entry[1].lower().endswith(self.suffixes)),
            key=lambda entry: (entry[0], entry[1].casefold()),
        )

    def draw(self) -> Outcome:
        if controls.tool(icons.ICON_FA_ARROW_UP, "Up", "Go to the parent folder"):
            self.enter(self.folder.parent)
        imgui.same_line()
        if controls.tool(icons.ICON_FA_HOUSE, "Home", "Go to your home folder"):
            self.enter(Path.home())
        imgui.same_line()
        controls.caption(controls.shortened(str(self.folder), em(28)))
        accepted = self.draw_entries()
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(em(38))
        flags = imgui.InputTextFlags_.enter_returns_true | imgui.InputTextFlags_.auto_select_all
        entered, self.name = imgui.input_text_with_hint("##name", "Name or path", self.name, flags)
        if imgui.is_item_edited():
            self.problem, self.replacing = "", None
        verb = "Replace" if self.replacing else "Save" if self.save_as else "Open"
        accepted |= controls.primary(verb) or entered
        imgui.same_line()
        if imgui.button("Cancel"):
            return cancel
        if self.folders:
            imgui.same_line()
            if imgui.button("Choose this folder"):
                return self.choose(self.folder)
        imgui.same_line()
        controls.caption(controls.shortened(self.problem, em(22)), theme.WARNING)
        return self.accept() if accepted and self.name else None

    def draw_entries(self) -> bool:
        """Return True when a file is double-clicked."""
        clicked = None
        imgui.push_style_color(imgui.Col_.child_bg, theme.BACKDROP)
        imgui.begin_child("entries", (em(38), em(20)), imgui.ChildFlags_.always_use_window_padding)
        clipper = imgui.ListClipper()
        clipper.begin(len(self.entries))
        while clipper.step():
            for is_file, name in self.entries[clipper.display_start : clipper.display_end]:
                icon = icons.ICON_FA_FILE if is_file else icons.ICON_FA_FOLDER
                label = f"{icon}  {controls.plain(name)}"
                flags = imgui.SelectableFlags_.allow_double_click
                if imgui.selectable(label, name == self.name, flags)[0]:
                    clicked = is_file, name
        imgui.end_child()
        imgui.pop_style_color()
        if clicked is None:
            return False
        is_file, name = clicked
        twice = imgui.is_mouse_double_clicked(0)
        if is_file:
            self.name, self.replacing = controls.printable(name), None
        elif twice:
            self.enter(self.folder / name)
        return is_file and twice

    def accept(self) -> Outcome:
        # Unlike Path's methods, these never raise for a name that cannot exist.
        path = self.folder / os.path.expanduser(self.name)  # noqa: PTH111
        if os.path.isdir(path):  # noqa: PTH112
            self.enter(path)
            self.name = controls.printable(self.save_as)
            return None
        if self.save_as and not path.suffix:
            path = path.with_suffix(Path(self.save_as).suffix)
        exists = os.path.lexists(path)
        if self.save_as and exists and self.replacing != path:
            self.problem, self.replacing = f"{path.name} exists already", path
        elif self.save_as or exists:
            return self.choose(path)
        else:
            self.problem = f"There is no {path.name} here"
        return None

    def choose(self, path: Path) -> Outcome:
        self.settings.set("folder", str(path.parent))
        return partial(self.then, path)
