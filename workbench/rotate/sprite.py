"""What every method takes and gives: a sprite, a pose, and where each pixel went."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workbench.p8lua import fixed
from workbench.pixels.animation import AlphaPalette
from workbench.pixels.quantize import Rgba

TILE = 8
# Marks a cell of `Colours` or `Sources` that holds no pixel.
CLEAR = -1
# The row after a palette's last, which CLEAR looks up.
NO_COLOUR = np.zeros((1, 4), np.uint8)

# Palette slots, indexed `[y, x]`.
Colours = NDArray[np.int32]
# Pixels of a sprite, each as `y * width + x`.
Sources = NDArray[np.int32]
# Left, top, right, bottom; the last two are exclusive.
Bounds = tuple[int, int, int, int]


def nearest(value: float) -> int:
    """Round halves up, as `flr(value+.5)` does."""
    return math.floor(value + 0.5)


def colour_name(colour: NDArray[np.uint8]) -> str:
    """Return "#rrggbb", or "#rrggbbaa" for a colour that is partly transparent."""
    return f"#{colour[:3].tobytes().hex()}{colour[3:].tobytes().hex().removesuffix('ff')}"


def packed_colour(name: str) -> int:
    """Turn a colour's name into the number that `animation.packed` gives it."""
    return int.from_bytes(bytes.fromhex(name[1:].ljust(8, "f")), "little")


def rgba_named(name: str) -> NDArray[np.uint8]:
    return np.frombuffer(packed_colour(name).to_bytes(4, "little"), np.uint8)


def slot_counts(pictures: Iterable[Colours], slots: int) -> NDArray[np.int64]:
    """Count the pixels of each slot."""
    counts = (np.bincount(each[each != CLEAR], minlength=slots) for each in pictures)
    return sum(counts, np.zeros(slots, np.int64))


def rgba_of(colours: Colours, palette: AlphaPalette) -> Rgba:
    return np.concatenate((palette, NO_COLOUR)).take(colours, axis=0)


@dataclass(frozen=True, eq=False)
class Sprite:
    """One frame. Its palette may have any number of colours, each with an alpha above 0 if used."""

    colours: Colours
    palette: AlphaPalette

    @property
    def width(self) -> int:
        return int(self.colours.shape[1])

    @property
    def height(self) -> int:
        return int(self.colours.shape[0])

    @property
    def sources(self) -> Sources:
        return np.arange(self.colours.size, dtype=np.int32).reshape(self.colours.shape)

    @cached_property
    def lookup(self) -> Colours:
        """Colours by source. The extra last entry makes CLEAR look up CLEAR."""
        return np.append(self.colours, np.int32(CLEAR))


@dataclass(frozen=True)
class Pose:
    """The sprite is scaled and flipped about the pivot, then turned anticlockwise.

    `angle` is in turns.
    """

    pivot: tuple[float, float]
    angle: float = 0.0
    flip_x: bool = False
    flip_y: bool = False
    scale: float = 1.0

    @property
    def signs(self) -> tuple[int, int]:
        return -1 if self.flip_x else 1, -1 if self.flip_y else 1

    @property
    def on_pixel(self) -> bool:
        """Whether the pivot is the middle of a pixel."""
        return self.pivot[0] % 1 == self.pivot[1] % 1 == 0.5

    @cached_property
    def _rows(self) -> tuple[tuple[float, float], tuple[float, float]]:
        raw = fixed.from_float(self.angle)
        sine, cosine = fixed.sin(raw) / fixed.ONE, fixed.cos(raw) / fixed.ONE
        x, y = (sign * float(self.scale) for sign in self.signs)
        return (cosine * x, -sine * y), (sine * x, cosine * y)

    @cached_property
    def matrix(self) -> NDArray[np.float64]:
        """Takes an offset from the pivot in the sprite to one on the screen."""
        return np.array(self._rows)

    def to_screen(self, x: float, y: float) -> tuple[float, float]:
        (a, b), (c, d) = self._rows
        x, y = x - self.pivot[0], y - self.pivot[1]
        return a * x + b * y, c * x + d * y

    def to_sprite(self, x: float, y: float) -> tuple[float, float]:
        across, down = ((x, y) @ self.matrix / self.scale**2 + self.pivot).tolist()
        return across, down

    def bounds(self, width: float, height: float, margin: int = 0) -> Bounds:
        """Return the screen pixels, counted from the pivot, that a turned rectangle can touch."""
        x, y = self.to_screen(width / 2, height / 2)
        half_x, half_y = ((abs(a) * width + abs(b) * height) / 2 + margin for a, b in self._rows)
        low = math.floor(x - half_x), math.floor(y - half_y)
        return *low, math.ceil(x + half_x), math.ceil(y + half_y)

    def reach(self, width: float, height: float) -> float:
        """Return the distance on the screen from the pivot to the furthest corner."""
        x, y = self.pivot
        return math.hypot(max(x, width - x), max(y, height - y)) * self.scale


@dataclass(frozen=True, eq=False)
class Patch:
    """A grid of colours or of sources, whose first cell is screen pixel (`left`, `top`).

    The pivot is the top left corner of screen pixel (0, 0), or with `on_pixel`, its middle.
    """

    cells: NDArray[np.int32]
    left: int
    top: int
    on_pixel: bool = False

    @property
    def bounds(self) -> Bounds:
        height, width = self.cells.shape
        return self.left, self.top, self.left + width, self.top + height

    @property
    def box(self) -> tuple[slice, slice]:
        """Its rows and columns, in a grid that starts at (0, 0) and holds all of it."""
        left, top, right, bottom = self.bounds
        return slice(top, bottom), slice(left, right)

    @property
    def inset(self) -> float:
        """How far the pivot is from the corner of screen pixel (0, 0), along each axis."""
        return 0.5 if self.on_pixel else 0

    def at(self, x: int, y: int) -> int:
        left, top, right, bottom = self.bounds
        inside = left <= x < right and top <= y < bottom
        return int(self.cells[y - top, x - left]) if inside else CLEAR

    def within(self, bounds: Bounds) -> NDArray[np.int32]:
        """Return the cells, cropped and padded to these bounds."""
        left, top, right, bottom = bounds
        grid = np.full((bottom - top, right - left), CLEAR, np.int32)
        place, part = self.overlap(bounds)
        grid[place] = part
        return grid

    def overlap(self, bounds: Bounds) -> tuple[tuple[slice, slice], NDArray[np.int32]]:
        """Return where the patch lies on a grid with these bounds, and its cells that fit there."""
        left, top, right, bottom = bounds
        x, y = max(self.left, left), max(self.top, top)
        part = self.cells[y - self.top :, x - self.left :][
            : max(bottom - y, 0), : max(right - x, 0)
        ]
        row, column, (height, width) = y - top, x - left, part.shape
        return (slice(row, row + height), slice(column, column + width)), part

    def cropped(self) -> "Patch":
        """Drop empty edges. One cell stays if all are empty."""
        drawn = self.cells != CLEAR
        rows, columns = np.flatnonzero(drawn.any(axis=1)), np.flatnonzero(drawn.any(axis=0))
        if not rows.size:
            return replace(self, cells=np.full((1, 1), CLEAR, np.int32), left=0, top=0)
        x, y = int(columns[0]), int(rows[0])
        cells = self.cells[y : rows[-1] + 1, x : columns[-1] + 1]
        return replace(self, cells=cells, left=self.left + x, top=self.top + y)

    def coloured(self, sprite: Sprite) -> "Patch":
        """Turn sources into colours."""
        return Patch(sprite.lookup[self.cells], self.left, self.top, self.on_pixel)


def enclosing(boxes: Iterable[Bounds]) -> Bounds:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
