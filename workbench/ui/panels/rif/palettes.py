"""The palettes on offer in the inspector: the built-in ones, and those read from files."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from workbench.formats.palette_files import BUILT_IN, PALETTE_SUFFIXES, load_palette
from workbench.pixels.palettes import Palette
from workbench.ui.state import Workspace
from workbench.ui.widgets import controls
from workbench.watching import Watch


@dataclass(frozen=True, eq=False)
class NamedPalette:
    name: str
    colours: Palette
    # Whether it was made from a picture's own colours, and so is in no file yet.
    is_own: bool = False


Use = Callable[[NamedPalette], object]


class Palettes:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.known = [NamedPalette(*each) for each in BUILT_IN.values()]
        self.riko4 = self.known[0]
        # The palette that new tabs start with.
        self.default = self.riko4
        self._watch: Watch | None = None

    def choose(self, palette: NamedPalette, use: Use) -> None:
        self.default = palette
        use(palette)

    def open(self, path: Path, use: Use) -> None:
        self.choose(self._load(path), use)
        self._watch = self.workspace.watch(path)

    def ask_open(self, use: Use) -> None:
        self.workspace.ask_open("Open a palette", partial(self.open, use=use), PALETTE_SUFFIXES)

    def reloaded(self) -> NamedPalette | None:
        """Return the latest palette file's new colours, if it has just changed."""
        return self._load(self._watch.path) if self._watch and self._watch.changed() else None

    def draw_choices(self, current: NamedPalette, use: Use) -> None:
        for palette in self.known:
            if imgui.selectable(controls.plain(palette.name), palette is current)[0]:
                self.choose(palette, use)
        if imgui.selectable("From a file…", False)[0]:
            self.ask_open(use)

    def draw_combo(self, current: NamedPalette, use: Use) -> None:
        if imgui.begin_combo("##palette", controls.plain(current.name)):
            self.draw_choices(current, use)
            imgui.end_combo()
        controls.tooltip("A RIF stores slots only. The palette gives them their colours.")

    def _load(self, path: Path) -> NamedPalette:
        colours, remark = load_palette(path)
        palette = NamedPalette(path.name, colours)
        self.known = [each for each in self.known if each.name != path.name] + [palette]
        self.default = palette if self.default.name == path.name else self.default
        self.workspace.notify(remark or f"Loaded the palette {path.name}")
        return palette
