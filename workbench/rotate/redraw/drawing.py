"""What Redraw knows of a sprite before it turns it: shapes, lines, dithering and smooth edges."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.regions import label_regions
from workbench.rotate.neighbours import AROUND, CORNERS, SIDES, Mask, beside, rim, shifted, touching
from workbench.rotate.redraw.kernels.records import FINE, NOTHING, PIXEL, SHAPE, Records
from workbench.rotate.redraw.kernels.slopes import cut_corners
from workbench.rotate.redraw.placement import Balance
from workbench.rotate.smoothing import LUMA
from workbench.rotate.sprite import CLEAR, Colours, Sprite, rgba_of

# Clear pixels round the drawing, so that the kernels need no test for its edge.
BORDER = 4
# A line covers less of the pixels that it runs through than a filled area does.
LINE_BOOST = 1.8
# Smoothing the silhouette would fill its hollows, such as a neck or a keyhole.
HOLLOW_BOOST = 1.0
BLACK = np.array([[0, 0, 0, 255]], np.uint8)


@dataclass(frozen=True, eq=False)
class Drawing:
    sprite: Sprite
    # These two have the sprite's size, plus BORDER on every side.
    colours: Colours
    pixels: Records
    shapes: Records
    # Two rows of shapes. Each side that unlike pixels share has a column, once from either pixel.
    borders: NDArray[np.int32]
    # See `cut_corners`.
    owners: NDArray[np.uint8]
    balance: Balance

    @property
    def neatness(self) -> float:
        """1 if the silhouette is outlined or smooth, and near 0 if it is all limbs and notches."""
        return float(self.shapes["weight"][NOTHING])


def study(sprite: Sprite) -> Drawing:
    colours = np.pad(sprite.colours, BORDER, constant_values=CLEAR)
    labels, count = label_regions(colours, CLEAR)
    colour_at = shifted(colours, CLEAR)
    alike = {step: colour_at(*step) == colours for step in AROUND}
    others = beside(labels)
    unlike = others != labels
    borders = np.array([np.broadcast_to(labels, others.shape)[unlike], others[unlike]])
    shapes = _shapes(sprite, colours, labels, count, alike, borders)

    pixels = np.zeros(colours.shape, PIXEL)
    pixels["shape"] = labels
    pixels["touches"] = np.bitwise_or.reduce(shapes["bit"][others])
    in_squares = [alike[x, 0].astype(np.int8) + alike[0, y] + alike[x, y] for x, y in CORNERS]
    fullest = np.max(in_squares, axis=0)
    # A thin pixel is in no square of four of its colour. One in a line is in no corner of three.
    thin, pixels["line"] = fullest < 3, fullest < 2
    solid = colours != CLEAR
    same = dict(zip(SIDES, (others != NOTHING) == solid, strict=True))
    # A bare line is nothing but spurs once it runs diagonally.
    pixels["bump"] = ~((same[1, 0] | same[-1, 0]) & (same[0, 1] | same[0, -1]))
    pixels["dither"] = _dithering(colours, alike)
    pixels["weight"] = 1 + LINE_BOOST * pixels["line"] + HOLLOW_BOOST * _hollows(solid)

    shapes["keeps_loops"] = np.bincount(labels.ravel(), np.where(thin, 1, -1).ravel()) > 0
    shapes["slack"] = 0.4 * (np.bincount(labels.ravel(), pixels["line"].ravel()) - 2).clip(0)
    shapes["weight"] = _weights(shapes, pixels, thin)

    lightness = np.append(sprite.palette[:, :3] @ LUMA, np.inf)
    owners = np.zeros((colours.size, FINE, FINE), np.uint8)
    cut_corners(colours.ravel(), lightness, colours.shape[1], owners)
    return Drawing(sprite, colours, pixels, shapes, borders, owners, Balance.of(colours))


def _hollows(solid: Mask) -> NDArray[np.float64]:
    """Rate each clear pixel, from 0 beside a straight edge to 1 deep in an inner corner."""
    share = solid.astype(np.float32)
    for _ in range(2):
        share = (share + beside(share, AROUND).sum(axis=0)) / 9
    return np.asarray(np.interp(share, (0.35, 0.55), (0, 1)) * ~solid)


def _shapes(
    sprite: Sprite,
    colours: Colours,
    labels: NDArray[np.int32],
    count: int,
    alike: dict[tuple[int, int], NDArray[np.bool_]],
    borders: NDArray[np.int32],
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

    own, other = borders
    differences = np.linalg.norm(look[other] - look[own], axis=1)
    contrast = np.bincount(own, differences, count + 1) / np.bincount(own, None, count + 1).clip(1)
    # A pixel of a gradient is no feature, whatever lies on its other side.
    likest = np.ones(count + 1, np.float32)
    np.minimum.at(likest, own, 5 * differences)
    shapes["contrast"] = np.minimum(contrast, likest)
    return shapes


def silhouette_of(drawing: Drawing) -> Drawing:
    silhouette = study(Sprite(np.minimum(drawing.sprite.colours, 0), BLACK))
    silhouette.shapes["weight"][NOTHING] = drawing.neatness
    silhouette.shapes["keeps_loops"] = True
    return silhouette


def _weights(shapes: Records, pixels: Records, thin: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Return how much each shape's faults count."""
    areas = shapes["wanted_area"]
    weights = np.interp(shapes["contrast"], (0, 0.25), (0.2, 1))
    # With many colours, and a shape for every two or three pixels, the specks are texture.
    sparse = np.interp(len(areas) / areas[1:].sum(), (0.25, 0.5), (1, 0.1))
    few_colours = np.interp(len(np.unique(shapes["colour"])), (12, 32), (1, 0))
    weights[areas <= 2] *= max(sparse, few_colours)
    # Without an outline, bumps are feet and horns, and tidying them up would leave a blob.
    edge = rim(pixels["shape"] != NOTHING)
    one_line = np.bincount(shapes["colour"][pixels["shape"][edge]], thin[edge]).max() / edge.sum()
    smooth = np.interp((pixels["bump"].sum() + 2) / edge.sum(), (0.07, 0.17), (1, 0.15))
    weights[NOTHING] = max(np.interp(one_line, (0.45, 0.65), (0, 1)), smooth)
    return np.asarray(weights)


def _dithering(
    colours: Colours, alike: dict[tuple[int, int], NDArray[np.bool_]]
) -> NDArray[np.int32]:
    """Find the dithered pixels.

    A pixel is dithered if it lies in a checkerboard of three by three.
    """
    sides = beside(colours, SIDES, CLEAR)
    middles = ~alike[1, 0] & np.all([alike[corner] for corner in CORNERS], axis=0)
    middles &= (sides == sides[0]).all(axis=0)
    # One such square alone is a small cross or ring.
    middles &= touching(middles, AROUND)
    offsets = np.array(middles, np.int32)
    if middles.any():
        middle_at = shifted(middles, False)
        for x, y in CORNERS + SIDES:
            offsets[middle_at(x, y)] = x if x else y * colours.shape[1]
    return offsets
