"""Points and colours, and the shapes that the glass is exported from."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Position = tuple[float, float]
Size = tuple[int, int]

# The value of ImDrawFlags_Closed.
CLOSED = 512


@lru_cache(maxsize=64)
def pack(red: float, green: float, blue: float, alpha: float = 1.0) -> int:
    """Turn channels from 0 to 1 into ImGui's 0xAABBGGRR."""
    channels = bytes(int(value * 255 + 0.5) for value in (red, green, blue, alpha))
    return int.from_bytes(channels, "little")


def unpack(colour: int) -> tuple[int, int, int, int]:
    """Return red, green, blue and alpha, from 0 to 255."""
    return colour & 255, colour >> 8 & 255, colour >> 16 & 255, colour >> 24


def covering(polygons: NDArray[Any], x: float, y: float) -> NDArray[np.intp]:
    """Return the places of the convex polygons, shaped (n, corners, 2), that cover a point."""
    start = polygons - (x, y)
    end = np.roll(start, -1, axis=1)
    sides = start[..., 0] * end[..., 1] - start[..., 1] * end[..., 0]
    return np.flatnonzero(((sides >= 0).all(axis=1) | (sides <= 0).all(axis=1)) & sides.any(axis=1))


class Rectangle(NamedTuple):
    """An upright rectangle, from its top left to its bottom right."""

    start: Position
    end: Position
    colour: int


class Fill(NamedTuple):
    points: list[Position]
    colour: int


class Stroke(NamedTuple):
    """A closed outline."""

    points: list[Position]
    colour: int
    thickness: float


Shape = Rectangle | Fill | Stroke


class Recorder(list[Shape]):
    """Takes the three ImDrawList calls that draw the glass, and keeps them as shapes."""

    def add_rect_filled(self, start: Position, end: Position, colour: int) -> None:
        self.append(Rectangle(start, end, colour))

    def add_convex_poly_filled(self, points: Iterable[Position], colour: int) -> None:
        self.append(Fill(list(points), colour))

    def add_polyline(self, points: Iterable[Position], colour: int, width: float, _: int) -> None:
        self.append(Stroke(list(points), colour, width))
