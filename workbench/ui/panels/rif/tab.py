"""What the inspector's tabs have in common, and the row of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from imgui_bundle import imgui

from workbench.formats.rif_document import open_rif
from workbench.ui.commands import Command
from workbench.ui.panels.rif.palettes import NamedPalette, Palettes
from workbench.ui.state import Workspace
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import PixelCanvas

_numbers = count()


class Tab(ABC):
    icon = ""

    def __init__(self, tabs: "Tabs", name: str, source: Path | None = None) -> None:
        self.tabs, self.workspace = tabs, tabs.workspace
        self.name = name
        self.number = next(_numbers)
        self.palette = tabs.palettes.default
        self.follow(source)

    def follow(self, source: Path | None) -> None:
        """Make this the file or folder that the tab shows, and reloads when it changes."""
        self.source = source
        self._watch = self.workspace.watch(source) if source else None

    def update(self) -> None:
        if self._watch and self._watch.changed():
            self.reload()

    @property
    def modified(self) -> bool:
        return False

    @property
    def is_ready(self) -> bool:
        return True

    @abstractmethod
    def draw(self) -> None: ...

    @abstractmethod
    def reload(self) -> None: ...

    def draw_picture(self) -> None:
        """For the full screen. A tab with several pictures shows them all."""
        self.draw()

    def set_palette(self, palette: NamedPalette) -> None:
        self.palette = palette
        self.reload()

    def commands(self) -> Sequence[Command]:
        return ()

    def draw_palette_combo(self) -> None:
        self.tabs.palettes.draw_combo(self.palette, self.set_palette)


class DocumentTab(Tab):
    """A tab that holds a RIF."""

    def __init__(self, tabs: "Tabs", name: str, data: bytes, source: Path | None = None) -> None:
        super().__init__(tabs, name, source)
        self.document = open_rif(data, self.palette.colours)

    @property
    def modified(self) -> bool:
        return self.document.modified

    def set_palette(self, palette: NamedPalette) -> None:
        self.palette, self.document.palette = palette, palette.colours
        self.document.refresh()


class Tabs(list[Tab]):
    """The open tabs, and what they share. `key` is their panel's."""

    current: Tab

    def __init__(self, workspace: Workspace, key: str) -> None:
        self.workspace, self.key, self.palettes = workspace, key, Palettes(workspace)
        # ImGui keeps its own idea of the chosen tab, and catches up a frame later.
        self.is_selecting = False

    def add(self, tab: Tab, instead_of: Tab | None = None) -> None:
        if instead_of is not None and instead_of in self:
            self[self.index(instead_of)] = tab
        else:
            self.append(tab)
        self.select(tab)

    def select(self, tab: Tab) -> None:
        self.current, self.is_selecting = tab, True


def side_by_side(panes: Sequence[tuple[str, PixelCanvas]]) -> tuple[int, int] | None:
    """Fill the window with titled canvases that pan and zoom as one. Return the hovered pixel."""
    gap = imgui.get_style().item_spacing.x
    width = (imgui.get_content_region_avail().x - gap * (len(panes) - 1)) / len(panes)
    last_views = [canvas.last_view for _, canvas in panes]
    marked = next((view.hovered for view in last_views if view and view.hovered), None)
    for index, (title, canvas) in enumerate(panes):
        if index:
            imgui.same_line()
        imgui.begin_group()
        controls.caption(controls.shortened(title, width))
        before = canvas.zoom, canvas.centre
        with canvas.view(f"pane {index}", (width, 0), left_pans=True) as view:
            if view.zoom >= 12:
                view.grid()
            if marked:
                view.outline(*marked, 1, 1, 0xFFFFFFFF)
        if before != (canvas.zoom, canvas.centre):
            for _, other in panes:
                other.zoom, other.centre = canvas.zoom, canvas.centre
        imgui.end_group()
    return marked
