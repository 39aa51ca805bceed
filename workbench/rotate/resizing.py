"""Scales a sprite before it is turned."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from workbench.rotate.finding import enlargement_of
from workbench.rotate.sprite import CLEAR, Pose, Sources, Sprite, nearest

SMALLEST_SCALE, LARGEST_SCALE = 1 / 16, 16


@dataclass(frozen=True, eq=False)
class Resized:
    frames: tuple[Sprite, ...]
    # The source of each of their pixels, and then CLEAR.
    sources: Sources
    scale: float

    def pose(self, pose: Pose) -> Pose:
        """Return the pose that is left to do. Its pivot is a pixel's corner or its middle."""
        if self.scale == 1:
            return pose
        x, y = (nearest(2 * each * self.scale) / 2 for each in pose.pivot)
        pivot = (x, y) if x % 1 == y % 1 else (nearest(x), nearest(y))
        return replace(pose, pivot=pivot, scale=round(pose.scale / self.scale, 9))


@lru_cache(maxsize=2)
def resized(frames: tuple[Sprite, ...], scale: float, can_scale: bool) -> Resized:
    """Repeat or drop rows and columns.

    That is exact at a whole scale, and when it undoes an enlargement. Otherwise, a method that
    `can_scale` is left the last step, between a half and double, where dropped rows would show.
    """
    blocks = scale * enlargement_of(np.stack([frame.colours for frame in frames]))
    if can_scale and not math.isclose(blocks, round(blocks), rel_tol=1e-3) and scale < 2:
        scale = min(2 * scale, 1)
    first = frames[0]
    grid = first.sources[np.ix_(_taken(first.height, scale), _taken(first.width, scale))]
    sprites = tuple(Sprite(frame.lookup[grid], frame.palette) for frame in frames)
    return Resized(sprites, np.append(grid, np.int32(CLEAR)), scale)


def _taken(length: int, scale: float) -> NDArray[np.intp]:
    middles = np.arange(max(nearest(length * scale), 1)) + 0.5
    return np.minimum(middles / scale, length - 1).astype(np.intp)
