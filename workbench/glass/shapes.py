"""Colours, and the shapes that the glass is exported from."""

from functools import lru_cache
from typing import NamedTuple

Position = tuple[float, float]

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
