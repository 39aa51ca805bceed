"""What the debugger asks a PICO-8 machine, and what it gets back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from workbench.console.contract import Inputs, SourceLine
from workbench.pixels.image import IndexedImage

Bytes = NDArray[np.uint8]
# Left, top, width and height, in pixels.
Area = tuple[int, int, int, int]

SIZE = 128


@dataclass(frozen=True)
class ReadMemory:
    """Asks for the machine's RAM. The answer is a Memory."""


@dataclass(frozen=True)
class ListVariables:
    """Asks for a list of Variables, with the fields of the tables at these paths."""

    expanded: frozenset[bytes] = frozenset()
    # Text to find in the paths of all variables and fields, which are then listed in its place.
    search: str = ""
    # In the middle of a frame: whose locals to list, from the innermost function's 0.
    level: int = 0


@dataclass(frozen=True)
class ReadPath:
    """Asks for the value of a name or a field, as text. None of the cart's code runs."""

    text: str
    level: int = 0


@dataclass(frozen=True)
class ReadKeys:
    """Asks for the Keys that lead to a name or a field."""

    text: str


@dataclass(frozen=True)
class Evaluate:
    """Runs a line of Lua. The answer is its values, as text."""

    code: str
    level: int = 0


@dataclass(frozen=True)
class DescribeStop:
    """Asks where a paused machine stands. The answer is a Stop."""


@dataclass(frozen=True)
class TraceFrame:
    """Asks what drew each pixel of a frame. The answer is a Trace."""


@dataclass(frozen=True)
class RunProfile:
    """Asks where the cycles of every frame so far went. The answer is a Profile."""


@dataclass(frozen=True, eq=False)
class Memory:
    ram: bytes
    # The sheet's pixels and the map's tiles, from wherever the cart has moved them.
    sheet: Bytes
    tiles: Bytes
    # The last frame's samples, a row for each channel, and each channel's sound or -1.
    scopes: NDArray[np.int16]
    sounds: tuple[int, ...]


class Variable(NamedTuple):
    path: bytes
    depth: int
    name: str
    value: str
    has_children: bool
    # How code would name it, if it can, and its value if that is a number.
    expression: str = ""
    number: float | None = None


class FunctionCost(NamedTuple):
    """One function's row of a profile.

    `cycles` went on its own lines and their built-ins. `inclusive` adds those it called.
    """

    name: str
    where: SourceLine
    cycles: float
    inclusive: float
    calls: float
    tokens: int


@dataclass(frozen=True)
class Profile:
    """Estimated cycles a frame, averaged over `frames`. The costliest function comes first."""

    frames: int
    budget: float
    lines: dict[SourceLine, float]
    functions: list[FunctionCost]

    @property
    def cycles(self) -> float:
        return sum(function.cycles for function in self.functions)


class DrawCall(NamedTuple):
    function: str
    arguments: str
    # The cart's functions and their lines, innermost first.
    stack: tuple[tuple[str, SourceLine], ...]
    # What spr or sspr read from the sheet.
    sprite: Area | None = None
    # For map, where tile (0, 0) would be on the screen.
    map_origin: tuple[int, int] | None = None

    def __str__(self) -> str:
        return f"{self.function}({self.arguments})"


@dataclass(frozen=True, eq=False)
class Trace:
    """Each call that drew in one frame, and each pixel that it wrote, changed or not.

    Call `n` made the writes from `bounds[n]` up to `bounds[n + 1]`. A *place* is `y * 128 + x` in
    screen memory, which a screen mode may display elsewhere.
    """

    calls: list[DrawCall]
    bounds: NDArray[np.int64]
    places: NDArray[np.uint16]
    colours: Bytes
    # False if the frame drew more than a trace holds.
    complete: bool
    # The colour at each place before the frame.
    before: Bytes
    # The place that each displayed pixel shows, and what each colour is displayed as.
    displayed_places: NDArray[np.uint16]
    displayed_colours: Bytes
    profile: Profile
    memory: Memory

    @property
    def size(self) -> int:
        """Roughly the bytes that it takes."""
        return self.places.nbytes + self.colours.nbytes + 256 * len(self.calls)

    def history(self, x: int, y: int) -> list[tuple[int, int]]:
        """Return the number of each call that drew a displayed pixel, and the colour it left."""
        writes = np.flatnonzero(self.places == self.displayed_places[y, x])
        calls = np.searchsorted(self.bounds, writes, side="right") - 1
        return list(zip(calls.tolist(), self.colours[writes].tolist(), strict=True))

    @cached_property
    def overdraw(self) -> NDArray[np.intp]:
        """How many calls drew each displayed pixel."""
        return np.bincount(self.places, minlength=SIZE * SIZE)[self.displayed_places]

    def picture_after(self, call: int) -> Bytes:
        end = self.bounds[call + 1]
        latest = np.full(SIZE * SIZE, -1)
        np.maximum.at(latest, self.places[:end], np.arange(end))
        screen = np.where(latest < 0, self.before, self.colours[latest])
        return self.displayed_colours.take(screen[self.displayed_places])

    def area(self, call: int) -> Area | None:
        """Return the box around the displayed pixels that a call drew."""
        drawn = np.zeros(SIZE * SIZE, np.bool_)
        drawn[self.places[self.bounds[call] : self.bounds[call + 1]]] = True
        rows, columns = np.nonzero(drawn[self.displayed_places])
        if not len(rows):
            return None
        left, top = int(columns.min()), int(rows.min())
        return left, top, int(columns.max()) + 1 - left, int(rows.max()) + 1 - top

    def sprite(self, call: int, pixel: tuple[int, int] | None) -> Area | None:
        """Return what a call read from the sheet: for a map, the tile at a displayed pixel."""
        origin, tiles = self.calls[call].map_origin, self.memory.tiles
        if origin is None or pixel is None:
            return self.calls[call].sprite
        y, x = divmod(int(self.displayed_places[pixel[1], pixel[0]]), SIZE)
        column, row = (x - origin[0]) // 8, (y - origin[1]) // 8
        if not (0 <= row < tiles.shape[0] and 0 <= column < tiles.shape[1]):
            return None
        tile = int(tiles[row, column])
        return tile % 16 * 8, tile // 16 * 8, 8, 8


class Place(NamedTuple):
    """A moment of a run: just before a visit of a frame's `Steps`, or else after the frame."""

    frame: int
    visit: int | None = None


class Stop(NamedTuple):
    # The cart's functions and their lines, innermost first, and the screen as drawn so far.
    stack: tuple[tuple[str, SourceLine], ...]
    picture: IndexedImage


class Breakpoint(NamedTuple):
    where: SourceLine
    condition: str = ""


class Reading(NamedTuple):
    """Whether a frame met a breakpoint, and each pin's value after it: 1 for true, NaN for nil."""

    is_hit: bool
    values: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Steps:
    """A frame's visits, in order: one before each statement, and at the ends of each function."""

    depths: NDArray[np.int32]
    is_statement: NDArray[np.bool_]
    enters: NDArray[np.bool_]
    is_tail_call: NDArray[np.bool_]
    # Whether the statement itself can write a variable or a field, and RAM.
    writes_value: NDArray[np.bool_]
    writes_ram: NDArray[np.bool_]
    # The visits that met a breakpoint, and the statement that failed.
    hits: list[int]
    failure: int | None


# A global or a top-level local, and then the keys that lead to a field.
Keys = tuple[bytes | float, ...]
# Those, or an address.
Watched = Keys | int


class Change(NamedTuple):
    """A new value, first seen at this visit. One past the frame's last means its end."""

    frame: int
    visit: int
    old: Any
    new: Any
    text: str


class Sighting(NamedTuple):
    """What watching a stretch of frames has shown."""

    change: Change | None
    # Whether the table that was watched is the one that the target names at the stretch's end.
    is_right_table: bool
    # The target's path at the start and at the end, or None where no path led to its table.
    at_start: Watched | None
    at_end: Watched | None


class Debuggable(Protocol):
    """A machine that the debugger has loaded. Those methods that take inputs run a frame."""

    def start_profile(self) -> None: ...
    def trace(self, inputs: Inputs) -> Trace: ...
    def set_probes(self, breakpoints: Sequence[Breakpoint], pins: Sequence[str]) -> None: ...
    def read(self, inputs: Inputs) -> Reading: ...
    def log_steps(self, inputs: Inputs) -> Steps: ...
    def pause_before(self, visit: int, inputs: Inputs) -> None: ...
    def watch(self, target: Watched, by_path: bool, closely_from: int) -> None: ...
    def sighting(self, target: Watched | None, level: int) -> Sighting: ...


def profile_table(profile: Profile) -> str:
    def row(cycles: float, rest: str) -> str:
        return f"{cycles:>16,.0f} {cycles / profile.budget:>7.1%} {rest}"

    rows = [
        row(
            each.cycles,
            f"{each.inclusive:>10,.0f} {each.calls:>8,.1f} {each.tokens:>6,}  "
            f"{each.name}  {each.where.path.name}:{each.where.line}",
        )
        for each in profile.functions
        if each.inclusive
    ]
    span = f"averaged over {profile.frames:,} frames" if profile.frames > 1 else "in one frame"
    heading = (
        f"{'estimated cycles':>16} {'frame':>7} {'inclusive':>10} {'calls':>8} tokens  function"
    )
    return "\n".join([heading, *rows, row(profile.cycles, f"{'':>27} in all, {span}")])


def displayed_colours(entries: Bytes) -> Bytes:
    """Turn entries of the display palette into indices of PICO-8's 32 colours."""
    is_hidden = entries >= 128
    return (entries % 16 + 16 * is_hidden).astype(np.uint8)
