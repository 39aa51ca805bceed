"""Colours, and the shapes that the glass is exported from."""

from typing import NamedTuple

Point = tuple[float, float]

# The value of ImDrawFlags_Closed.
CLOSED = 512


def pack(red: float, green: float, blue: float, alpha: float = 1.0) -> int:
    """Turn channels from 0 to 1 into ImGui's 0xAABBGGRR."""
    channels = bytes(int(value * 255 + 0.5) for value in (red, green, blue, alpha))
    return int.from_bytes(channels, "little")


def unpack(colour: int) -> tuple[int, int, int, int]:
    """Return red, green, blue and alpha, from 0 to 255."""
    return colour & 255, colour >> 8 & 255, colour >> 16 & 255, colour >> 24


class Box(NamedTuple):
    """An upright rectangle, from its top left to its bottom right."""

    start: Point
    end: Point
    colour: int


class Fill(NamedTuple):
    points: list[Point]
    colour: int


class Stroke(NamedTuple):
    """A closed outline."""

    points: list[Point]
    colour: int
    thickness: float


Shape = Box | Fill | Stroke
