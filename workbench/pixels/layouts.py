"""Where the frames of a sheet go: in a grid, or packed as tightly as their sizes allow."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import rectpack

from workbench.pixels.grids import Point

# The widths to try, as shares of the side of a square with the frames' area.
WIDTHS = 1.05, 1.2, 1.4


class SheetLayout(NamedTuple):
    size: Point
    corners: list[Point]


def grid_layout(
    count: int, cell: Point, columns: int, padding: int, largest: int | None
) -> SheetLayout | None:
    """Use so many columns, or the nearest number with which no side is over `largest`."""
    across, down = cell[0] + padding, cell[1] + padding
    if largest is not None:
        most_columns, most_rows = (largest + padding) // across, (largest + padding) // down
        if most_columns * most_rows < count:
            return None
        columns = min(max(columns, math.ceil(count / most_rows)), most_columns)
    corners = [(number % columns * across, number // columns * down) for number in range(count)]
    return SheetLayout(
        (columns * across - padding, math.ceil(count / columns) * down - padding), corners
    )


def tight_layout(sizes: Sequence[Point], padding: int, largest: int | None) -> SheetLayout | None:
    """Return a small sheet that is roughly square, or None if a side would be over `largest`."""
    padded = [(width + padding, height + padding) for width, height in sizes]
    side = math.sqrt(sum(width * height for width, height in padded))
    widest = max(width for width, _ in padded)
    room = sum(map(max, padded)) if largest is None else largest + padding
    if max(side, widest) > room:
        return None
    widths = sorted({min(max(math.ceil(side * share), widest), room) for share in WIDTHS})
    fitting = filter(None, (_packed(padded, (each, room), padding) for each in widths))
    smallest = min(fitting, key=lambda each: math.prod(each.size), default=None)
    return smallest or _packed(padded, (room, room), padding)


def _packed(padded: Sequence[Point], room: Point, padding: int) -> SheetLayout | None:
    """Lay frames from the top down, tallest first. None is turned, which few engines could undo."""
    skyline, corners = rectpack.SkylineBl(*room, rot=False), [(0, 0)] * len(padded)
    right = bottom = 0
    for number in sorted(range(len(padded)), key=lambda each: padded[each][::-1], reverse=True):
        if (place := skyline.add_rect(*padded[number])) is None:
            return None
        corners[number] = place.x, place.y
        right, bottom = max(right, place.x + place.width), max(bottom, place.y + place.height)
    return SheetLayout((right - padding, bottom - padding), corners)
