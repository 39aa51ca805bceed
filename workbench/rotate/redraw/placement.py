"""Where a drawing lies on the screen, and the symmetries that it has there."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.rotate.shearing import MIRRORS, QUARTERS, Symmetry
from workbench.rotate.sprite import CLEAR, Bounds, Colours, Patch, Pose

Matrix = NDArray[np.float64]


class Balance(NamedTuple):
    """The box round what was drawn, and the turns and mirrors that leave it as it is."""

    box: Bounds
    symmetries: list[Symmetry]

    @classmethod
    def of(cls, cells: Colours) -> "Balance":
        drawn = Patch(cells, 0, 0).cropped()
        ways = QUARTERS[1:] + MIRRORS
        alike = [way for way in ways if np.array_equal(way.apply(drawn).cells, drawn.cells)]
        return cls(drawn.bounds, alike)


@dataclass(frozen=True, eq=False)
class Placement:
    """Takes a point of the sprite to `matrix @ point + shift` on the screen."""

    matrix: Matrix
    shift: Matrix

    @classmethod
    def of(cls, pose: Pose) -> "Placement":
        """Return a pose's placement.

        `pose.matrix` has PICO-8's sines, which are not exact enough to keep a symmetry.
        """
        cosine, sine = math.cos(pose.angle * math.tau), math.sin(pose.angle * math.tau)
        matrix = np.array([[cosine, sine], [-sine, cosine]]) * pose.signs * pose.scale
        return cls(matrix, 0.5 * pose.on_pixel - matrix @ pose.pivot)

    def __call__(self, points: Matrix) -> Matrix:
        return points @ self.matrix.T + self.shift

    def undone(self, points: Matrix) -> Matrix:
        return (points - self.shift) @ self.inverse.T

    @property
    def inverse(self) -> Matrix:
        return self.matrix.T / self.scale**2

    @property
    def scale(self) -> float:
        return math.hypot(*self.matrix[0])

    @property
    def area_scale(self) -> float:
        return round(self.scale**2, 6)

    def middle(self, box: Bounds) -> Matrix:
        return self(np.add(box[:2], box[2:]) / 2)

    def upright_corner(self, box: Bounds) -> Matrix:
        """Return the top left corner of a box that is moved to its place, but not turned."""
        return self.middle(box) - np.subtract(box[2:], box[:2]) / 2

    def bounds(self, box: Bounds, margin: float) -> Bounds:
        """Return the screen pixels within `margin` of a box of the sprite."""
        half = abs(self.matrix) @ (np.subtract(box[2:], box[:2]) / 2 + margin) + margin
        left, top = np.floor(self.middle(box) - half).astype(int).tolist()
        right, bottom = np.ceil(self.middle(box) + half).astype(int).tolist()
        return left, top, right, bottom

    def _turned_symmetries(self, balance: Balance) -> Iterator[tuple[Symmetry, "Placement"]]:
        """Yield the drawing's symmetries whose axes are level or diagonal on the screen."""
        for each in balance.symmetries:
            matrix = self.matrix @ each.matrix @ self.inverse
            if _whole(matrix):
                middle = self.middle(balance.box)
                yield each, Placement(matrix.round(), middle - matrix.round() @ middle)

    def symmetries(self, balance: Balance) -> list[tuple[Symmetry, "Placement"]]:
        """Return each symmetry that takes screen pixels to screen pixels, and how it does so."""
        return [pair for pair in self._turned_symmetries(balance) if _whole(pair[1].shift)]

    def mirrors(self, balance: Balance) -> list["Placement"]:
        return [move for each, move in self.symmetries(balance) if each.mirrors]

    def aligned(self, balance: Balance, like: Colours) -> "Placement":
        """Move by up to half a pixel, so that a silhouette's axes of symmetry are the screen's own.

        If `like`, the same drawing in colour, has a line along an axis, that goes through pixels.
        """
        shift = self.shift
        mirrors = [pair for pair in self._turned_symmetries(balance) if pair[0].mirrors]
        # Of four mirrors, the first two are at right angles, and they settle the others.
        for each, mirror in mirrors[:2]:
            # Both parts of a diagonal mirror's shift must round the same way.
            wanted = np.sign(mirror.shift) * np.round(abs(mirror.shift).round(6))
            if each.swap and not mirror.matrix[0, 1] and _has_spine(like, each):
                wanted = np.where(np.diag(mirror.matrix) < 0, mirror.shift // 2 * 2 + 1, 0)
            shift = shift + (wanted - mirror.shift) / 2
        return replace(self, shift=shift)


def _has_spine(colours: Colours, mirror: Symmetry) -> bool:
    """Whether a one-pixel line runs along a diagonal axis, as it does down many a sword."""
    square = Patch(colours, 0, 0).cropped().cells[:, :: -1 if mirror.flip_x else 1]
    middle = np.diagonal(square)[:-1]
    return int(((middle != np.diagonal(square, 1)) & (middle != CLEAR)).sum()) > 2


def _whole(numbers: Matrix) -> bool:
    return bool(abs(numbers - numbers.round()).max() < 1e-6)
