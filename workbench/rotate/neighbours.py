"""Looks from each cell of a grid at the cells round it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
# Each is an x and a y.
Steps = Iterable[Sequence[int]]

# Right, left, down and up. Code that takes slopes relies on their being opposite pairs.
SIDES = (1, 0), (-1, 0), (0, 1), (0, -1)
CORNERS = (1, 1), (1, -1), (-1, 1), (-1, -1)
AROUND = SIDES + CORNERS


def shifted(
    grid: NDArray[Any], beyond: float, reach: int = 1
) -> Callable[[int, int], NDArray[Any]]:
    """Return a function from a step of up to `reach` to each cell's neighbour there.

    The grid's last two axes are y and x. `beyond` lies outside it.
    """
    *layers, height, width = grid.shape
    padded = np.full((*layers, height + 2 * reach, width + 2 * reach), beyond, grid.dtype)
    padded[..., reach:-reach, reach:-reach] = grid
    return lambda x, y: padded[..., reach + y : reach + y + height, reach + x : reach + x + width]


def beside(grid: NDArray[Any], steps: Steps = SIDES, beyond: float = 0) -> NDArray[Any]:
    """Return each cell's neighbours, indexed `[step, y, x]`."""
    return np.array([*starmap(shifted(grid, beyond), steps)])


def rim(mask: Mask) -> Mask:
    """Return the True cells that have a False one, or the grid's edge, at a side."""
    return np.asarray(mask & ~beside(mask).all(axis=0))


def touching(mask: Mask, steps: Steps = SIDES) -> Mask:
    return np.asarray(beside(mask, steps).any(axis=0))


def row_ends(mask: Mask) -> NDArray[np.float64]:
    """Return the x and y of the middles of the first and the last True cell of each row."""
    rows = np.flatnonzero(mask.any(axis=1))
    ends = mask[rows].argmax(axis=1), mask.shape[1] - 1 - mask[rows, ::-1].argmax(axis=1)
    return np.asarray(np.column_stack([np.concatenate(ends), np.tile(rows, 2)]) + 0.5)


def middles(mask: Mask) -> NDArray[np.float64]:
    """Return the x and y of the middle of each True cell."""
    return np.asarray(np.argwhere(mask)[:, ::-1] + 0.5)
