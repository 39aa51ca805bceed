"""What passes between an effect's process and its parent."""

import math
from pathlib import Path
from typing import NamedTuple

from workbench.glass.party.controls import ControlValues
from workbench.glass.party.vectors import EffectMouse

FRAME_SECONDS = 1
# The top level runs once, and may import large libraries.
LOAD_SECONDS = 3
# For a frame whose calls are listed, which is slower.
LISTING_SECONDS = 10
# What the effect's code is called in stack traces.
FILE_NAME = "<effect>"
CPP_SUFFIXES = (".inl", ".cpp", ".h")
# An effect may count frames, so it is run at the rate of the contest's screens whatever ours is.
RATE = 60
CONTEST_SIZE = 320, 180
HIGHEST_DENSITY = 8


class Request(NamedTuple):
    time: float
    size: tuple[float, float]
    mouse: EffectMouse = EffectMouse()
    # How many device pixels will show each of the canvas's, and whether edges are to be smoothed.
    density: int = 1
    smooth: bool = True
    # Whether an entry that is far behind this time may answer with the frame that it has reached.
    hurried: bool = False
    # Those of the effect's controls that the user has set. Never changed in place.
    values: ControlValues = {}  # noqa: RUF012
    # Whether the mesh is to list the calls that drew it.
    lists_calls: bool = False
    # Whether the frame must be that of a run from time 0 with these numbers, controls and size.
    as_exported: bool = False


class Failure(NamedTuple):
    message: str
    # Both count from 1.
    line: int | None
    column: int | None = None


class Refusal(Exception):
    """Raised in the effect's process, with a Failure."""


def is_cpp_file(path: Path) -> bool:
    return path.suffix.lower() in CPP_SUFFIXES


def density_for(zoom: float) -> int:
    return min(max(math.ceil(zoom - 0.01), 1), HIGHEST_DENSITY)
