"""What the workspace needs of a panel in order to pass it files and pictures."""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol

from workbench.pixels.grids import Grid
from workbench.pixels.image import IndexedImage


class Claim(IntEnum):
    """How much a panel wants a file. The highest claim gets it, unless it is dropped on a panel."""

    NO = 0
    CAN = 1
    PREFERS = 2
    INSISTS = 3


class Cells(NamedTuple):
    """Cells of a sprite sheet as the frames of an animation. `duration` is in milliseconds."""

    grid: Grid
    numbers: Sequence[int]
    duration: int


class Destination(Protocol):
    title: ClassVar[str]

    @property
    def takes_pictures(self) -> bool: ...

    def claim(self, path: Path) -> Claim: ...

    def open(self, path: Path) -> None: ...

    def receive(self, image: IndexedImage, name: str) -> None: ...

    def receive_cells(self, sheet: IndexedImage, name: str, cells: Cells) -> None: ...

    def close(self) -> None: ...
