"""What Redraw knows of a sprite before it turns it: shapes, lines, dithering and smooth edges."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.regions import label_regions
from workbench.rotate.redraw.kernels.records import FINE, PIXEL, SHAPE, Records
from workbench.rotate.redraw.kernels.slopes import cut_corners
from workbench.rotate.smoothing import LUMA
from workbench.rotate.sprite import CLEAR, Colours, Sprite, rgba_of

# Clear pixels round the drawing, so that the kernels need no test for its edge.
BORDER = 4
SIDES = (1, 0), (0, 1), (-1, 0), (0, -1)
CORNERS = (1, 1), (-1, 1), (-1, -1), (1, -1)
# How much a pixel at a corner or junction of a one-pixel line counts as line.
CORNER_OF_LINE = 0.35


@dataclass(frozen=True, eq=False)
class Drawing:
    sprite: Sprite
    # The sprite's size, plus BORDER on every side.
    pixels: Records
    shapes: Records
    # See `cut_corners`.
    owners: NDArray[np.uint8]


def _shifted(grid: NDArray[Any]) -> Callable[[int, int], NDArray[Any]]:
    """Return a function that gives each cell's neighbour. The clear border wraps round."""
    return lambda x, y: np.roll(grid, (-y, -x), (0, 1))


def study(sprite: Sprite) -> Drawing:
    colours = np.pad(sprite.colours, BORDER, constant_values=CLEAR)
    labels, count = label_regions(colours, CLEAR)
    alike = {step: _shifted(colours)(*step) == colours for step in SIDES + CORNERS}
    shapes = _shapes(sprite, colours, labels, count, alike)

    pixels = np.zeros(colours.shape, PIXEL)
    pixels["shape"] = labels
    for side in SIDES:
        pixels["touches"] |= _shifted(shapes["bit"][labels])(*side)
    in_squares = [alike[x, 0].astype(np.int8) + alike[0, y] + alike[x, y] for x, y in CORNERS]
    fullest = np.max(in_squares, axis=0)
    pixels["line"] = np.select([fullest < 2, fullest == 2], [1, CORNER_OF_LINE]) * (labels > 0)
    pixels["tip"] = sum(alike[side].astype(np.int8) for side in SIDES) <= 1
    solid = colours != CLEAR
    same = {side: _shifted(solid)(*side) == solid for side in SIDES}
    # A bare line is nothing but spurs once it runs diagonally.
    pixels["bump"] = ~((same[1, 0] | same[-1, 0]) & (same[0, 1] | same[0, -1]))
    pixels["dither"] = _dithering(colours, alike)

    lightness = np.append(sprite.palette[:, :3] @ LUMA, np.inf)
    owners = np.zeros((colours.size, FINE, FINE), np.uint8)
    cut_corners(colours.ravel(), lightness, colours.shape[1], owners)
    return Drawing(sprite, pixels, shapes, owners)


def _shapes(
    sprite: Sprite,
    colours: Colours,
    labels: NDArray[np.int32],
    count: int,
    alike: dict[tuple[int, int], NDArray[np.bool_]],
) -> Records:
    def total(weights: NDArray[Any] | None = None) -> NDArray[Any]:
        return np.bincount(labels.ravel(), None if weights is None else weights.ravel(), count + 1)

    shapes = np.zeros(count + 1, SHAPE)
    shapes["colour"][labels] = colours
    # Colours share 63 bits, and the last bit is transparency's own.
    rank = np.unique(shapes["colour"], return_inverse=True)[1]
    bit = np.where(shapes["colour"] == CLEAR, 63, rank % 63)
    shapes["bit"] = np.uint64(1) << bit.astype(np.uint64)
    look = rgba_of(shapes["colour"], sprite.palette) / np.float32(255)
    look[:, :3] *= look[:, 3:]
    shapes["look"] = look
    shapes["wanted_area"] = total()

    # Each pixel adds 1, unless it joins those before it in reading order.
    before = alike[-1, 0] | alike[-1, -1]
    joins = alike[0, -1] + ~alike[0, -1] * (before.astype(np.int8) + alike[1, -1])
    shapes["wanted_euler"] = total(1 - joins)

    looks = look[labels]
    differences = [np.linalg.norm(_shifted(looks)(*side) - looks, axis=2) for side in SIDES]
    edges = sum((~alike[side]).astype(np.int8) for side in SIDES)
    contrast = total(np.sum(differences, axis=0)) / total(np.asarray(edges)).clip(1)
    # A pixel of a gradient is no feature, whatever lies on its other side.
    likest = np.ones(count + 1, np.float32)
    for side, difference in zip(SIDES, differences, strict=True):
        np.minimum.at(likest, labels[~alike[side]], 5 * difference[~alike[side]])
    shapes["contrast"] = np.minimum(contrast, likest)
    return shapes


def _dithering(
    colours: Colours, alike: dict[tuple[int, int], NDArray[np.bool_]]
) -> NDArray[np.int32]:
    """Find the dithered pixels.

    A pixel is dithered if it lies in a checkerboard of three by three.
    """
    beside = _shifted(colours)
    middles = ~alike[1, 0] & np.all([alike[corner] for corner in CORNERS], axis=0)
    middles &= np.all([beside(*side) == beside(1, 0) for side in SIDES], axis=0)
    # One such square alone is a small cross or ring.
    middles &= np.any([_shifted(middles)(*step) for step in SIDES + CORNERS], axis=0)
    offsets = np.array(middles, np.int32)
    for x, y in CORNERS + SIDES:
        offsets[_shifted(middles)(x, y)] = x if x else y * colours.shape[1]
    return offsets
