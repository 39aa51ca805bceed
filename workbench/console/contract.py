"""What goes into a machine and what comes out. A launch and the inputs fix a whole run."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from workbench.formats.reach import OutsideProject
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import Palette

SAMPLE_RATE = 22050

# Its name, then its values, such as Riko4's ("key", "left") or ("char", "a"). A cart takes
# ("poke", address, hex digits), and ("overlay", function, palt bits, x, y, angle, frame) with
# numbers in 16.16, which draws a turning sprite over every picture from then on.
Event = tuple[str | int | float, ...]
# Save data by relative path, with forward slashes. None stands for a folder.
SaveFiles = Mapping[str, bytes | None]


class Kind(StrEnum):
    """Which machine runs a program, and with which profile."""

    PICO8 = "pico8"
    WIKI = "wiki"
    RIKO4 = "riko4"


@dataclass(frozen=True)
class Launch:
    """Everything besides the inputs that a run depends on."""

    path: Path
    seed: int = 0
    # Seconds since 1970 on the machine's calendar at frame 0, and local time's lead over UTC.
    date: int = 0
    utc_offset: int = 0
    # The save data at the start. A machine changes only its own copy.
    saves: SaveFiles = field(default_factory=dict, hash=False)
    # Riko4 only.
    system: Path | None = None
    refresh_rate: int = 60
    # None leaves the choice to `kinds.resolve`.
    kind: Kind | None = None
    # PICO-8 only: carts that stand in for their files.
    carts: Mapping[Path, Any] = field(default_factory=dict, compare=False)


class Mouse(NamedTuple):
    """Position in console pixels. Button bits: 1 left, 2 right, 4 middle."""

    x: int = 0
    y: int = 0
    buttons: int = 0
    wheel: int = 0


class Inputs(NamedTuple):
    """One frame of input. Each machine reads the parts that it has.

    `buttons` has a byte per player, player 0 lowest. From bit 0: left, right, up, down, O, X,
    pause. `events` holds what happened on the keyboard, mouse and gamepads since the last frame.
    """

    buttons: int = 0
    mouse: Mouse = Mouse()
    events: tuple[Event, ...] = ()


class SourceLine(NamedTuple):
    """A line of a file as an editor counts it, from 1."""

    path: Path
    line: int


@dataclass(frozen=True)
class Fault:
    """Why a program stopped. `stack` lists function names and their lines, innermost first."""

    message: str
    where: SourceLine | None = None
    stack: tuple[tuple[str, SourceLine], ...] = ()

    def __str__(self) -> str:
        if self.where is None:
            return self.message
        return f"{self.where.path.name}:{self.where.line}: {self.message}"

    @staticmethod
    def located(message: str, sources: Sequence[Path]) -> "Fault":
        """Find the file and line in the message of a program that did not load.

        `sources` starts with the program's main file, beside which others are looked for.
        """
        main = sources[0]
        if match := re.fullmatch(r"(?s)(.+?):(\d{1,9}): (.*)", message.removeprefix(f"{main}: ")):
            name, line, text = match.groups()
            for path in (*(each for each in sources if each.name == name), main.parent / name):
                if os.path.isfile(path):  # noqa: PTH113
                    return Fault(text, SourceLine(path, int(line)))
        return Fault(message)


class LogLine(NamedTuple):
    """A line that the program printed, or a notice from the machine about the program."""

    text: str
    notice: bool = False
    # For the notice of an error in a coroutine, the line that failed.
    where: SourceLine | None = None


class Frame(NamedTuple):
    """What the machine shows and plays for `1 / rate` seconds. It shares no memory with it."""

    pixels: NDArray[np.uint8]
    palette: Palette
    # Mono, at SAMPLE_RATE.
    audio: NDArray[np.int16]
    rate: int
    # Estimated share of the frame's cycles, on a machine that has a budget.
    cpu: float = 0.0
    log: tuple[LogLine, ...] = ()
    # True once the program has returned, stopped or failed. Later frames repeat the picture.
    ended: bool = False
    fault: Fault | None = None
    # True while a cart has yet to finish its top-level code and `_init`, or start its own loop.
    starting: bool = False

    def image(self) -> IndexedImage:
        return IndexedImage(self.pixels, self.palette)


class Step(NamedTuple):
    """A frame and the machine's own time for it.

    If it was checked, also its checksum, and a byte of checksum for each of the machine's `parts`.
    """

    frame: Frame
    seconds: float
    checksum: int = 0
    parts: int = 0


class Console(Protocol):
    """What every machine offers.

    A machine with a program in it. Loading raises WorkbenchError; running never does.
    """

    name: str
    # The carts that it has read, as it read them.
    carts: dict[Path, Any]

    @property
    def sources(self) -> Sequence[Path]:
        """Return the files that hold the program's code."""

    @property
    def files_read(self) -> Sequence[Path]:
        """Return every file of the user's that the program has read so far."""

    @property
    def withheld(self) -> OutsideProject | None:
        """Return the first file that the program would have read, had its folder been allowed."""

    def step(self, inputs: Inputs) -> Frame: ...

    def skip(self, inputs: Inputs) -> None:
        """Advance exactly as `step` does, without making the picture or the sound."""

    def checksum(self) -> int:
        """Return a CRC-32 of the machine's memory, for checking a replay."""

    def images(self) -> dict[str, IndexedImage]:
        """Return copies of the program's live pictures by name, such as its sprite sheet."""

    def parts(self) -> dict[str, memoryview]:
        """Return that memory as at most eight named parts, to say where a replay differs."""

    def saves(self) -> SaveFiles:
        """Return the launch's save data, with the program's changes."""

    def saves_used(self) -> set[str]:
        """Name the save files that are this program's."""

    def heap_bytes(self) -> int:
        """Return how much memory its Lua state holds."""
