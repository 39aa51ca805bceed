"""What the window asks of a panel."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

from workbench.pixels.image import IndexedImage
from workbench.ui.commands import Command
from workbench.ui.destinations import Cells, Claim
from workbench.ui.drafts import Snapshot
from workbench.ui.state import Unsaved, Workspace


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
    # The menus that its commands name, besides File, Edit and View.
    tasks: Sequence[str] = ()
    # The label of the first start's button that calls `begin`, if it has one.
    invitation: ClassVar[str] = ""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @abstractmethod
    def draw(self) -> None:
        """Fill the current window. Called only while the panel is visible."""

    @abstractmethod
    def claim(self, path: Path) -> Claim: ...

    @abstractmethod
    def open(self, path: Path) -> None: ...

    def begin(self) -> None:  # noqa: B027
        """Lead a new user to the first thing to do here."""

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
        """Return True while Ctrl+letter keys are the panel's, and not shortcuts."""
        return False

    def takes_tab(self) -> bool:
        """Return True while Tab should not move the focus."""
        return False

    def debug_views(self) -> Sequence[View]:
        """Return the windows that this panel adds to the Debug layout."""
        return ()

    def unsaved(self) -> Sequence[Unsaved]:
        """Return the work that is in no file of the user's yet."""
        return ()

    def snapshot(self) -> Snapshot | None:
        """Return what `restore` needs, or None if the panel is as it starts. Keep it quick."""
        return None

    def restore(self, state: object, files_changed: bool) -> None:
        """Come back to a snapshot, which has been through JSON."""
        raise NotImplementedError(f"{self.title} takes no snapshots")

    def ready(self) -> bool:
        """Return False while the first picture is still on its way. Screenshots wait for it."""
        return True

    def close(self) -> None:  # noqa: B027
        """Stop any process or device that the panel started."""
