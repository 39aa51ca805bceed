"""Guesses about a picture: its background, and its true size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.regions import label_regions

# Colours as `animation.packed` gives them, indexed `[y, x]`.
Packed = NDArray[np.uint32]

LARGEST_ENLARGEMENT = 16
THICKEST_OUTLINE = 2


def rim_of(colours: Packed) -> Packed:
    return np.concatenate([colours[0], colours[-1], colours[1:-1, 0], colours[1:-1, -1]])


def commonest(colours: Packed) -> int:
    values, counts = np.unique(colours, return_counts=True)
    return int(values[counts.argmax()])


def background_of(colours: Packed) -> int | None:
    """Return the flat colour that an opaque picture's drawings seem to lie on."""
    rim, corners = rim_of(colours), colours[[0, 0, -1, -1], [0, -1, 0, -1]]
    colour = int(corners[0]) if (corners == corners[0]).all() else commonest(rim)
    if not (corners == colour).all() and (rim == colour).mean() < 0.6:
        return None
    drawn = colours != colour
    rows, columns = np.flatnonzero(drawn.any(axis=1)), np.flatnonzero(drawn.any(axis=0))
    if not rows.size:
        return None
    inside = drawn[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    # A thin frame round a full rectangle is the outline of a crate or a tile.
    thin = max(np.subtract(colours.shape, inside.shape)) <= 2 * THICKEST_OUTLINE
    return None if thin and inside[[0, -1]].all() and inside[:, [0, -1]].all() else colour


def magenta_of(colours: Packed) -> int | None:
    """Return the magenta that an opaque picture has in place of transparency, if it has one.

    Nobody draws with it. It is #f800f8 in art that was made in 15-bit colour.
    """
    magenta = colours & 0xFFF8F8F8 == 0xFFF800F8
    if not magenta.any() or magenta.all():
        return None
    colour = commonest(colours[magenta])
    is_ground = (rim_of(colours) == colour).mean() >= 0.1 or (colours == colour).mean() >= 0.2
    return colour if is_ground else None


def reached_from_edge(cells: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return the True cells that a path of them joins to the edge. It takes no diagonal step."""
    labels, _ = label_regions(np.pad(cells, 1, constant_values=True), False, at_corners=False)
    return np.asarray(labels[1:-1, 1:-1] == 1)


class Blocks:
    """The squares that art which is saved enlarged is made of. The first may be cut short."""

    def __init__(self, frames: NDArray[Any], side: int) -> None:
        """`frames` is `[n, y, x]`."""
        self.side, numbers = side, []
        for lines in frames, frames.swapaxes(1, 2):
            changes = np.append((lines[:, 1:] != lines[:, :-1]).any(axis=(0, 2)), True)
            numbers.append((np.arange(lines.shape[1]) + -(changes.argmax() + 1) % side) // side)
        # The block of each row and of each column, and a row or a column in each block's middle.
        self._numbers = np.ix_(*numbers)
        counts = [np.bincount(each) for each in numbers]
        self._middles = np.ix_(*(each.cumsum() - (each + 1) // 2 for each in counts))

    def shrunk(self, grid: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(grid[self._middles])

    def enlarged(self, grid: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(grid[self._numbers])


def enlargement_of(frames: NDArray[np.int32]) -> int:
    """Return how many times larger than it was drawn the art is saved. `frames` is `[n, y, x]`."""
    steps = []
    for changes in (
        (frames[:, 1:] != frames[:, :-1]).any(axis=(0, 2)),
        (frames[:, :, 1:] != frames[:, :, :-1]).any(axis=(0, 1)),
    ):
        steps.append(np.diff(np.flatnonzero(changes)))
    if min(map(len, steps)) < 2:
        return 1
    block = int(np.gcd.reduce(np.concatenate(steps)))
    return max(each for each in range(1, LARGEST_ENLARGEMENT + 1) if block % each == 0)
