"""Scales a sprite before it is turned."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.grids import Point
from workbench.rotate.finding import enlargement_of
from workbench.rotate.sprite import CLEAR, Pose, Sources, Sprite, nearest

SMALLEST_SCALE, LARGEST_SCALE = 1 / 16, 16


class Cutout(NamedTuple):
    """Where a rig's part lies in its picture. All the parts are resized on that picture's grid."""

    corner: Point
    # How many times larger than it was drawn the picture is saved.
    enlargement: int


@dataclass(frozen=True, eq=False)
class Resized:
    frames: tuple[Sprite, ...]
    # The source of each of their pixels, and then CLEAR.
    sources: Sources
    scale: float
    # Where they start in the picture that they are a part of, before and after.
    old_corner: Point
    new_corner: Point

    def pose(self, pose: Pose) -> Pose:
        """Return the pose that is left to do."""
        x, y = scaled_pivot(np.add(pose.pivot, self.old_corner).tolist(), self.scale)
        pivot = x - self.new_corner[0], y - self.new_corner[1]
        return replace(pose, pivot=pivot, scale=round(pose.scale / self.scale, 9))


def scaled_pivot(pivot: Sequence[float], scale: float) -> tuple[float, float]:
    """Return where a pivot is in a resized picture: on a pixel's corner, or in its middle."""
    if scale == 1:
        return pivot[0], pivot[1]
    x, y = (nearest(2 * each * scale) / 2 for each in pivot)
    return (x, y) if x % 1 == y % 1 else (nearest(x), nearest(y))


def row_scale(scale: float, enlargement: int, can_scale: bool) -> float:
    """Return how much of a scale is done by repeating or dropping rows and columns.

    That is exact at a whole scale, and when it undoes an enlargement. Otherwise, a method that
    `can_scale` is left the last step, between a half and double, where dropped rows would show.
    """
    is_exact = math.isclose(scale * enlargement, round(scale * enlargement), rel_tol=1e-3)
    return min(2 * scale, 1) if can_scale and not is_exact and scale < 2 else scale


@lru_cache(maxsize=2)
def resized(
    frames: tuple[Sprite, ...], scale: float, can_scale: bool, cutout: Cutout | None = None
) -> Resized:
    first = frames[0]
    corner, enlargement = cutout or ((0, 0), enlargement_of(np.stack([f.colours for f in frames])))
    scale = row_scale(scale, enlargement, can_scale)
    (left, columns), (top, rows) = (
        _taken(start, length, scale, is_whole=cutout is None)
        for start, length in zip(corner, (first.width, first.height), strict=True)
    )
    grid = first.sources[np.ix_(rows, columns)]
    sprites = tuple(Sprite(frame.lookup[grid], frame.palette) for frame in frames)
    return Resized(sprites, np.append(grid, np.int32(CLEAR)), scale, corner, (left, top))


def _taken(start: int, length: int, scale: float, is_whole: bool) -> tuple[int, NDArray[np.intp]]:
    """Return the first of the new rows, and the old row under the middle of each.

    A whole picture also keeps a last row whose middle is on its very edge.
    """
    first, end = (math.ceil(round(each * scale, 6) - 0.5) for each in (start, start + length))
    middles = np.arange(first, max(nearest(length * scale) if is_whole else end, first + 1)) + 0.5
    return first, (middles / scale - start).clip(0, length - 1).astype(np.intp)
