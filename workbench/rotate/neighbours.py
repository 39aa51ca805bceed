"""Looks from each cell of a grid at the cells round it."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
# Each is an x and a y.
Steps = Iterable[Sequence[int]]

SIDES = (0, 1), (1, 0), (0, -1), (-1, 0)
CORNERS = (1, 1), (1, -1), (-1, 1), (-1, -1)


def beside(grid: NDArray[Any], steps: Steps = SIDES, beyond: float = 0) -> NDArray[Any]:
    """Return each cell's neighbours, indexed `[step, y, x]`. `beyond` lies outside the grid."""
    height, width = grid.shape
    padded = np.full((height + 2, width + 2), beyond, grid.dtype)
    padded[1:-1, 1:-1] = grid
    return np.array([padded[1 + y :, 1 + x :][:height, :width] for x, y in steps])


def touching(mask: Mask, steps: Steps = SIDES) -> Mask:
    return np.asarray(beside(mask, steps).any(axis=0))


def middles(mask: Mask) -> NDArray[np.float64]:
    """Return the x and y of the middle of each True cell."""
    return np.asarray(np.argwhere(mask)[:, ::-1] + 0.5)
