"""Methods that only move pixels, and so lose none: quarter turns and three shears."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workbench.p8lua.fixed import ONE, QUARTER_TURN, cos, from_float, sin
from workbench.rotate.sprite import CLEAR, Patch, Pose, Sprite, nearest


@dataclass(frozen=True)
class Symmetry:
    """One of a square's eight symmetries, about the pivot: swap x and y if asked, then flip."""

    flip_x: bool = False
    flip_y: bool = False
    swap: bool = False

    @cached_property
    def matrix(self) -> NDArray[np.int64]:
        signs = np.diag([1 - 2 * self.flip_x, 1 - 2 * self.flip_y])
        return signs[:, ::-1] if self.swap else signs

    @property
    def mirrors(self) -> bool:
        return self.flip_x ^ self.flip_y ^ self.swap

    def apply(self, patch: Patch) -> Patch:
        cells, left, top = patch.cells, patch.left, patch.top
        if self.swap:
            cells, left, top = cells.T, top, left
        if self.flip_x:
            cells, left = cells[:, ::-1], patch.on_pixel - left - cells.shape[1]
        if self.flip_y:
            cells, top = cells[::-1], patch.on_pixel - top - cells.shape[0]
        return Patch(cells, left, top, patch.on_pixel)


# Anticlockwise, from no turn to three quarters.
QUARTERS = (
    Symmetry(),
    Symmetry(flip_y=True, swap=True),
    Symmetry(flip_x=True, flip_y=True),
    Symmetry(flip_x=True, swap=True),
)
MIRRORS = (
    Symmetry(flip_x=True),
    Symmetry(flip_y=True),
    Symmetry(swap=True),
    Symmetry(flip_x=True, flip_y=True, swap=True),
)


def fold(angle: float) -> tuple[int, int]:
    """Return the nearest quarter turn, 0 to 3, and the raw angle that is left over."""
    quarters, rest = divmod(from_float(angle) + QUARTER_TURN // 2, QUARTER_TURN)
    return quarters % 4, rest - QUARTER_TURN // 2


def fold_forwards(angle: float) -> tuple[int, float]:
    """Return the whole quarter turns in an angle, 0 to 3, and the turns that are left over."""
    quarters, rest = divmod(round(angle * 4, 9), 1)
    return int(quarters) % 4, round(rest, 9) / 4


def quarter_turns(sprite: Sprite, pose: Pose, on_pixel: bool = False) -> Patch:
    """Turn by the nearest quarter.

    The pivot is rounded to a corner, or with `on_pixel`, to the middle of a pixel.
    """
    x, y = (math.floor(each) if on_pixel else nearest(each) for each in pose.pivot)
    upright = Patch(sprite.sources, -x, -y, on_pixel)
    return QUARTERS[fold(pose.angle)[0]].apply(Symmetry(pose.flip_x, pose.flip_y).apply(upright))


def three_shears(sprite: Sprite, pose: Pose, on_pixel: bool = False) -> Patch:
    """Paeth's rotation: slide rows, then columns, then rows, each by whole pixels."""

    def slide(slope: int, cells: NDArray[np.int64]) -> NDArray[np.int64]:
        return (slope * (2 * cells + 1 - on_pixel) >> 1) + ONE // 2 >> 16

    folded = quarter_turns(sprite, pose, on_pixel)
    rest = fold(pose.angle)[1]
    slant = int(-sin(rest) * ONE / (ONE + cos(rest)))
    left, top, right, bottom = folded.bounds
    y = np.arange(top, bottom, dtype=np.int64)[:, np.newaxis]
    x = np.arange(left, right, dtype=np.int64) + slide(slant, y)
    y = y + slide(sin(rest), x)
    x = x + slide(slant, y)
    left, top = int(x.min()), int(y.min())
    sources = np.full((y.max() + 1 - top, x.max() + 1 - left), CLEAR, np.int32)
    sources[y - top, x - left] = folded.cells
    return Patch(sources, left, top, on_pixel)
