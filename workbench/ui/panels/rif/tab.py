"""What the inspector's tabs have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from workbench.pixels.palettes import Palette
from workbench.ui.panel import Command
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import PixelCanvas

if TYPE_CHECKING:
    from workbench.ui.panels.rif.panel import InspectorPanel

_numbers = count()


@dataclass(frozen=True, eq=False)
class NamedPalette:
    name: str
    colours: Palette


class Tab(ABC):
    icon = ""

    def __init__(self, panel: "InspectorPanel", name: str, source: Path | None = None) -> None:
        self.panel = panel
        self.workspace = panel.workspace
        self.name = name
        self.number = next(_numbers)
        self.palette = panel.palette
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
