"""Chooses a file or a folder. The bundle's dialog cuts names at `##` and replaces files unasked."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from workbench.ui import theme
from workbench.ui.dialogs import Outcome, cancel, confirm
from workbench.ui.settings import Settings
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.thumbnails import Thumbnails

# In em.
THUMBNAIL, NARROWEST_COLUMN = 3, 17
# The list's share of the window's width and height.
SHARE = 0.7, 0.58


class FileDialog:
    def __init__(
        self,
        title: str,
        then: Callable[[Path], object],
        settings: Settings,
        thumbnails: Thumbnails,
        suffixes: Sequence[str],
        folders: bool = False,
        save_as: str = "",
    ) -> None:
        self.title, self.then, self.settings, self.thumbnails = title, then, settings, thumbnails
        self.suffixes = tuple(suffixes) or ("",)
        self.folders, self.save_as = folders, save_as
        self.name = controls.printable(save_as)
        self.problem = ""
        self.replacing: Path | None = None
        # Whether each is a file, and its name.
        self.entries: list[tuple[bool, str]] = []
        self._new_folder = ""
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

    def make_folder(self, name: str) -> None:
        try:
            (self.folder / name).mkdir()
        except (OSError, ValueError) as error:
            self.problem = f"{name}: {getattr(error, 'strerror', error)}"
        else:
            self.enter(self.folder / name)

    def draw(self) -> Outcome:
        room = imgui.get_main_viewport().size
        width, height = max(room.x * SHARE[0], em(34)) // 1, max(room.y * SHARE[1], em(9)) // 1
        self._draw_places(width)
        accepted = self._draw_entries(ImVec2(width, height))
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(width)
        flags = imgui.InputTextFlags_.enter_returns_true | imgui.InputTextFlags_.auto_select_all
        entered, self.name = imgui.input_text_with_hint("##name", "Name or path", self.name, flags)
        if imgui.is_item_edited():
            self.problem, self.replacing = "", None
        verb = "Replace" if self.replacing else "Save" if self.save_as else "Open"
        accepted |= confirm(verb) or entered
        imgui.same_line()
        if imgui.button("Cancel"):
            return cancel
        if self.folders:
            imgui.same_line()
            if imgui.button("Choose this folder"):
                return self.choose(self.folder)
        imgui.same_line()
        controls.caption(controls.shortened(self.problem, width - em(18)), theme.WARNING)
        # Last, or the Enter that closes it would confirm the dialog too.
        self._draw_new_folder()
        return self.accept() if accepted and self.name else None

    def _draw_places(self, width: float) -> None:
        if controls.tool(icons.ICON_FA_ARROW_UP, "Up", "Go to the parent folder"):
            self.enter(self.folder.parent)
        imgui.same_line()
        if controls.tool(icons.ICON_FA_HOUSE, "Home", "Go to your home folder"):
            self.enter(Path.home())
        imgui.same_line()
        if controls.tool(icons.ICON_FA_FOLDER_PLUS, "New Folder", "Make a folder in this one"):
            self._new_folder = ""
            imgui.open_popup("new folder")
        imgui.same_line(0, em(0.6))
        self._draw_path(width - imgui.get_cursor_pos_x())

    def _draw_new_folder(self) -> None:
        if imgui.begin_popup("new folder"):
            if imgui.is_window_appearing():
                imgui.set_keyboard_focus_here()
            flags = imgui.InputTextFlags_.enter_returns_true
            entered, name = imgui.input_text_with_hint("##folder", "Name", self._new_folder, flags)
            self._new_folder = name
            imgui.same_line()
            if (controls.primary("Create") or entered) and name.strip():
                self.make_folder(name.strip())
                imgui.close_current_popup()
            imgui.end_popup()

    def _draw_path(self, room: float) -> None:
        """A button for each folder of the path, for as many of the last ones as fit."""
        steps: list[tuple[Path, str]] = []
        for folder in self.folder, *self.folder.parents:
            name = controls.shortened(folder.name or str(folder), em(12))
            room -= imgui.calc_text_size(name).x + em(1.7)
            if room < 0 and steps:
                break
            steps.insert(0, (folder, name))
        imgui.push_style_color(imgui.Col_.button, 0)
        for number, (folder, name) in enumerate(steps):
            if number:
                imgui.same_line(0, 0)
                controls.caption(icons.ICON_FA_ANGLE_RIGHT)
                imgui.same_line(0, 0)
            if imgui.button(f"{controls.plain(name)}###path {len(steps) - number}"):
                self.enter(folder)
        imgui.pop_style_color()

    def _draw_entries(self, size: ImVec2) -> bool:
        """Return True when a file is double-clicked."""
        clicked = None
        imgui.push_style_color(imgui.Col_.child_bg, theme.BACKDROP)
        imgui.begin_child("entries", size, imgui.ChildFlags_.always_use_window_padding)
        if not self.entries and not self.save_as:
            controls.message("This folder has no files of the right kind.")
        for index, width in controls.grid(len(self.entries), em(NARROWEST_COLUMN)):
            if self._draw_entry(index, width):
                clicked = self.entries[index]
        self.thumbnails.load(int(em(THUMBNAIL)))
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

    def _draw_entry(self, index: int, width: float) -> bool:
        (is_file, name), side = self.entries[index], em(THUMBNAIL) // 1
        imgui.begin_group()
        thumbnail = self.thumbnails.draw(self.folder / name, not is_file, f"picture {index}", side)
        clicked = imgui.is_item_clicked()
        imgui.same_line()
        room = width - side - imgui.get_style().item_spacing.x
        imgui.push_style_var(imgui.StyleVar_.selectable_text_align, (0, 0.5))
        label = f"{controls.plain(controls.shortened(name, room))}###entry {index}"
        flags = imgui.SelectableFlags_.allow_double_click
        clicked |= imgui.selectable(label, name == self.name, flags, (room, side))[0]
        imgui.pop_style_var()
        imgui.end_group()
        controls.tooltip(f"{name}\n{thumbnail.description}" if thumbnail else name)
        return clicked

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
