"""What the debugger asks a PICO-8 machine, and what it gets back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from workbench.console.contract import Fault, Inputs, SourceLine
from workbench.pixels.image import IndexedImage

Bytes = NDArray[np.uint8]
# Left, top, width and height, in pixels.
Area = tuple[int, int, int, int]

SIZE = 128
DRAW_PALETTE, DISPLAY_PALETTE, SCREEN = 0x5F00, 0x5F10, 0x6000
# A depth is this many times the coroutines within each other, plus the level in the innermost.
LEVELS_PER_THREAD = 1 << 16

# The cart's functions and their lines, innermost first.
Stack = tuple[tuple[str, SourceLine], ...]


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


class Mention(NamedTuple):
    """A name or a field, such as `foes[i].hp`, and the place whose variables it means."""

    text: str
    # A level of the stack, from the innermost function's 0. None is outside all functions.
    level: int | None = 0
    # Where it is written, if it is in the code. The column counts P8SCII characters from 0.
    where: SourceLine | None = None
    column: int = 0


class Readout(NamedTuple):
    # The value, or else why it is not known.
    text: str
    is_known: bool
    # Whether the same words mean the same thing between frames, as a pin's must.
    is_lasting: bool


@dataclass(frozen=True)
class ReadPath:
    """Asks for a Readout, or None if no variable is written there. None of the cart's code runs."""

    mention: Mention


@dataclass(frozen=True)
class ReadKeys:
    """Asks for the Keys that lead to a name or a field, or else for its OwnLocal."""

    mention: Mention


@dataclass(frozen=True)
class ReadPins:
    """Asks for each pin's value and text, as a Reading has them."""

    texts: tuple[str, ...]


@dataclass(frozen=True)
class ListSuspects:
    """Asks which names and fields of the next statement have the value that an error is about."""

    message: str


@dataclass(frozen=True)
class Evaluate:
    """Runs a line of Lua. The answer is its values, as text or else as Python's."""

    code: str
    level: int = 0
    as_values: bool = False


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
    # The address of the sheet, and of each cell of the map.
    sheet_start: int
    tile_addresses: NDArray[np.uint16]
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
    # Whether that name starts at a function's variable.
    is_local: bool = False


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


class Mark(NamedTuple):
    """A moment within a statement, which may have begun in an earlier frame."""

    # How many visits the frame has had.
    visits: int
    # The coroutine, or 0 for none, and the function's level in it, from 1 for the outermost.
    thread: int
    level: int


class DrawCall(NamedTuple):
    function: str
    arguments: str
    stack: Stack
    mark: Mark
    # False if bit planes or the secondary palette changed its colours.
    is_plain: bool = True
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
    # What each write's colour would have been with no draw palette.
    sources: Bytes
    # False if the display keeps an earlier picture, since this frame overran before it was drawn.
    is_shown: bool
    # False if the frame drew more than a trace holds.
    complete: bool
    # The colour at each place before the frame.
    before: Bytes
    # The place that each displayed pixel shows, and what each row displays each colour as.
    displayed_places: NDArray[np.uint16]
    displayed_colours: Bytes
    profile: Profile
    memory: Memory

    @property
    def size(self) -> int:
        """Roughly the bytes that it takes."""
        return self.places.nbytes + 2 * self.colours.nbytes + 400 * len(self.calls)

    def history(self, x: int, y: int) -> list[tuple[int, int]]:
        """Return the number of each call that drew a displayed pixel, and the colour it left."""
        writes = np.flatnonzero(self.places == self.displayed_places[y, x])
        calls = np.searchsorted(self.bounds, writes, side="right") - 1
        return list(zip(calls.tolist(), self.colours[writes].tolist(), strict=True))

    def source(self, call: int, x: int, y: int) -> int:
        """Return the colour that a call asked for at a displayed pixel that it drew."""
        own = slice(self.bounds[call], self.bounds[call + 1])
        return int(self.sources[own][self.places[own] == self.displayed_places[y, x]][0])

    @cached_property
    def overdraw(self) -> NDArray[np.intp]:
        """How many calls drew each displayed pixel."""
        return np.bincount(self.places, minlength=SIZE * SIZE)[self.displayed_places]

    def picture_after(self, call: int) -> Bytes:
        end = self.bounds[call + 1]
        latest = np.full(SIZE * SIZE, -1)
        np.maximum.at(latest, self.places[:end], np.arange(end))
        screen = np.where(latest < 0, self.before, self.colours[latest])
        return np.take_along_axis(self.displayed_colours, screen[self.displayed_places], axis=1)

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
    stack: Stack
    # The screen as drawn so far.
    picture: IndexedImage
    # The built-ins that can write RAM, of those that the statement calls.
    built_ins: tuple[str, ...]


class Breakpoint(NamedTuple):
    where: SourceLine
    condition: str = ""


class Reading(NamedTuple):
    """Whether a frame met a breakpoint, and the pins after it."""

    is_hit: bool
    # 1 for true and for whatever is no number, NaN for nil and for a pin that failed.
    values: tuple[float, ...]
    # Each value as the cart would spell it, or why it has none. A number has "".
    texts: tuple[str, ...]
    # Why a breakpoint's condition has failed, by its place among the breakpoints.
    problems: dict[int, str]


class MarkedFault(NamedTuple):
    mark: Mark
    fault: Fault


@dataclass(frozen=True, eq=False)
class Steps:
    """A frame's visits, in order: one before each statement, and at the ends of each function."""

    sites: NDArray[np.int32]
    depths: NDArray[np.int32]
    threads: NDArray[np.int32]
    is_statement: NDArray[np.bool_]
    enters: NDArray[np.bool_]
    leaves: NDArray[np.bool_]
    is_tail_call: NDArray[np.bool_]
    # Whether the statement itself can write a variable or a field, and RAM.
    writes_value: NDArray[np.bool_]
    writes_ram: NDArray[np.bool_]
    # The visits that met a breakpoint.
    hits: list[int]
    # For each coroutine that ended, how many visits there had been.
    endings: dict[int, int]
    # The errors in coroutines, and last any that ended the cart.
    failures: list[MarkedFault]
    # Whether the frame ends with `run` or `load`, which end every coroutine.
    restarts: bool

    def __len__(self) -> int:
        return len(self.sites)

    @cached_property
    def levels(self) -> NDArray[np.int32]:
        """Each visit's level in its own coroutine, as a Mark has it."""
        return self.depths % LEVELS_PER_THREAD


class Bits(NamedTuple):
    """A byte of RAM, or the half of one that holds a colour."""

    address: int
    shift: int = 0
    mask: int = 0xFF

    @classmethod
    def pixel(cls, start: int, x: int, y: int) -> "Bits":
        return cls(start + y * SIZE // 2 + x // 2, x % 2 * 4, 0xF)


class OwnLocal(NamedTuple):
    """A variable of a function that is running. `sites` are the statements that can set it."""

    sites: frozenset[int]
    call: Mark
    value: Any
    text: str


class NewField(NamedTuple):
    """A field of a table that has no name yet: the one that a frame makes as its `number`th."""

    number: int
    key: bytes | float


# A global's name or a top-level local's identity, and then the keys that lead to a field.
Keys = list[bytes | float]
Watched = Keys | Bits | NewField


class Change(NamedTuple):
    """A new value, first seen at this visit. One past the frame's last means its end."""

    frame: int
    visit: int
    old: Any
    new: Any
    text: str
    # For a value that its table was made with, where that happened.
    birth: Mark | None = None


class Sighting(NamedTuple):
    """What watching a stretch of frames has shown."""

    change: Change | None
    # Whether the table that was watched is the one that the target names at the stretch's end.
    is_right_table: bool
    # The target's path at the start and at the end, or None where no path led to its table.
    # A table that the stretch's first frame makes has a NewField for the start.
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
    def watch(self, target: Watched, by_path: bool) -> None: ...
    def sighting(self, wanted: Watched | Mention | None) -> Sighting: ...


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
