"""What the window asks of a panel."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

from imgui_bundle import imgui

from workbench.pixels.image import IndexedImage
from workbench.ui.destinations import Cells, Claim
from workbench.ui.state import Unsaved, Workspace

# Join these to a key with `+`. On Python 3.11.2, which Debian 12 has, `|` between keys raises.
CTRL, SHIFT, ALT = imgui.Key.mod_ctrl, imgui.Key.mod_shift, imgui.Key.mod_alt


@dataclass(frozen=True)
class Command:
    """An entry in the menus and the palette. A panel's shortcuts work while it has the focus."""

    label: str
    run: Callable[[], object]
    # A key chord, such as `CTRL + imgui.Key.s`.
    shortcut: int = 0
    enabled: bool = True


class View(NamedTuple):
    """A dockable window. `place` names a region of its layout in `layouts.py`."""

    key: str
    title: str
    draw: Callable[[], None]
    place: str


class Panel(ABC):
    """Owns its view settings, calls the core when they change, and draws.

    A WorkbenchError raised by any method becomes a message above the panel. Any other exception
    stops this panel alone, and shows in its place.
    """

    key: ClassVar[str]
    title: ClassVar[str]
    icon: ClassVar[str]
    # Gestures and keys that are not commands, with what they do, for the sheet of shortcuts.
    gestures: ClassVar[Sequence[tuple[str, str]]] = ()

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @abstractmethod
    def draw(self) -> None:
        """Fill the current window. Called only while the panel is visible."""

    @abstractmethod
    def claim(self, path: Path) -> Claim: ...

    @abstractmethod
    def open(self, path: Path) -> None: ...

    def draw_picture(self) -> None:
        """Fill the current window with the panel's picture alone, for the full screen."""
        self.draw()

    def receive(self, image: IndexedImage, name: str) -> None:
        """Take a picture that another panel sends."""
        raise NotImplementedError(f"{self.title} takes no pictures")

    def receive_cells(self, sheet: IndexedImage, name: str, cells: Cells) -> None:
        """Take a sprite sheet, with the cells that make an animation."""
        self.receive(sheet, name)

    @property
    def takes_pictures(self) -> bool:
        return type(self).receive is not Panel.receive

    def update(self) -> None:  # noqa: B027
        """Called once a frame, visible or not, before anything is drawn."""

    def end_frame(self) -> None:  # noqa: B027
        """Called once a frame, when everything has been drawn. It must not raise."""

    def commands(self) -> Sequence[Command]:
        return ()

    def takes_every_key(self) -> bool:
        """Return True while the window's own Ctrl+letter shortcuts should stand down."""
        return False

    def debug_views(self) -> Sequence[View]:
        """Return the windows that this panel adds to the Debug layout."""
        return ()

    def unsaved(self) -> Sequence[Unsaved]:
        """Return the work that closing the window would lose."""
        return ()

    def ready(self) -> bool:
        """Return False while the first picture is still on its way. Screenshots wait for it."""
        return True

    def close(self) -> None:  # noqa: B027
        """Stop any process or device that the panel started."""
