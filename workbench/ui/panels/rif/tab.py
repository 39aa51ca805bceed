"""What the inspector's tabs have in common, and the row of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from imgui_bundle import icons_fontawesome_6 as icons

from workbench.formats.rif_document import open_rif
from workbench.ui import theme
from workbench.ui.commands import Command
from workbench.ui.panels.rif.palettes import NamedPalette, Palettes
from workbench.ui.state import Workspace
from workbench.ui.widgets import controls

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
        self.watch = self.workspace.watch(source) if source else None

    def update(self) -> None:
        if self.watch and self.watch.changed():
            self.reload()

    @property
    def is_gone(self) -> bool:
        """Whether the file or folder that the tab follows has been deleted or moved."""
        return self.watch is not None and self.watch.is_missing

    def draw_gone_notice(self) -> None:
        if self.watch and self.is_gone:
            text = f"{self.watch.path.name} has been deleted or moved."
            controls.caption(f"{icons.ICON_FA_TRIANGLE_EXCLAMATION} {text}", theme.WARNING)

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
