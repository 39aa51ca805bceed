"""Finds the sprites of a sheet that has no plain grid."""

from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.grids import Point
from workbench.pixels.regions import label_regions, region_boxes
from workbench.rotate.finding import Packed
from workbench.rotate.sprite import Bounds, enclosing

# A picture up to this size that has no grid is one sprite, however many parts that has.
ALWAYS_ONE_SPRITE = 40
# A part with less than this share of a sprite's pixels belongs to it, if it is near.
SMALL_PART = 0.2
# A part with fewer pixels than this is a speck, which is seldom a sprite by itself.
SPECK = 32
# A part with more sprites than this inside its rectangle is a mass of tiles.
MOST_INSIDE = 3
MOST_PARTS = 2000
TILE_SIDES = 8, 10, 12, 16, 18, 20, 24, 32, 48, 64
# How well the sheet's edges must repeat from tile to tile, where 1 is exactly.
PLAIN_RHYTHM = 0.15
# A drawing that runs on over more tiles than this, across or down, is taken for separate tiles.
MOST_TILES = 4
# With more than this share of its part, a drawing is the whole part.
MOST_OF_A_PART = 0.7


class Drawings:
    """The sprites of a sheet: each large part, with the small ones near it."""

    def __init__(self, colours: Packed) -> None:
        """Colour 0 is the ground between them."""
        self._colours, drawn = colours, colours != 0
        self._labels, count = label_regions(drawn, False)
        self._boxes = region_boxes(self._labels, count)
        self._areas = np.bincount(self._labels[drawn], minlength=count + 1)[1:]
        by_size = np.argsort(-self._areas, kind="stable")[:MOST_PARTS]
        self._large = by_size[self._areas[by_size] >= SPECK]
        # For each part, the larger one that it belongs to, or itself.
        self._owners = np.arange(count)
        may_own = np.zeros(count, np.bool_)
        for part in by_size:
            self._owners[part] = self._owner(part, by_size[may_own[by_size]])
            may_own[part] = self._owners[part] == part and not self._is_mass(part)

    def _gaps(self, part: int, others: NDArray[np.intp]) -> NDArray[np.intp]:
        boxes, box = self._boxes[others], self._boxes[part]
        return np.asarray(np.maximum(boxes[:, :2] - box[2:], box[:2] - boxes[:, 2:]).max(axis=1))

    def _owner(self, part: int, larger: NDArray[np.intp]) -> int:
        boxes, gaps = self._boxes[larger], self._gaps(part, larger)
        reach = (boxes[:, 2:] - boxes[:, :2]).max(axis=1) / 6
        near = (gaps <= reach) & (self._areas[part] < SMALL_PART * self._areas[larger])
        if not (owns := near | _holds(boxes, self._boxes[part])).any():
            return part
        # Where others are as close, the sheet is tightly packed, and being near means nothing.
        neighbours = self._gaps(part, self._large) <= 2 * max(gaps[owns].min(), 1) + 2
        if self._areas[part] >= SPECK and neighbours.sum() > 2:
            return part
        return int(larger[owns][gaps[owns].argmin()])

    def _box_of(self, part: int) -> Bounds:
        return enclosing(self._boxes[self._owners == self._owners[part]].tolist())

    def at(self, x: int, y: int) -> Bounds | None:
        """Return the sprite at a pixel, or the smallest whose rectangle holds it."""
        if part := int(self._labels[y, x]):
            return self._among_touching(part - 1, (x, y)) or self._box_of(part - 1)
        around = np.flatnonzero(_holds(self._boxes, np.array([x, y, x + 1, y + 1])))
        smallest = int(around[self._areas[around].argmin()]) if around.size else None
        return None if smallest is None or self._is_mass(smallest) else self._box_of(smallest)

    def _is_mass(self, part: int) -> bool:
        return bool(_holds(self._boxes[part], self._boxes[self._large]).sum() - 1 > MOST_INSIDE)

    def _is_slab(self, part: int) -> bool:
        """Tell whether a part nearly fills its rectangle, as tiles side by side do."""
        left, top, right, bottom = self._boxes[part]
        return bool(self._areas[part] > 0.9 * (right - left) * (bottom - top))

    def first(self) -> Bounds | None:
        """Return the leftmost sprite of the top row, or None if the picture is one sprite."""
        areas = np.bincount(self._owners, self._areas)
        if not areas.size or max(self._colours.shape) <= ALWAYS_ONE_SPRITE:
            return None
        largest = areas.max()
        if largest > 0.7 * areas.sum():
            return None
        sprites = np.flatnonzero(areas >= min(largest / 10, SPECK))
        sprites = np.array([each for each in sprites[:MOST_PARTS] if not self._is_mass(each)])
        if not sprites.size:
            return None
        boxes = self._boxes[sprites]
        top_row = sprites[boxes[:, 1] < boxes[0, 3]]
        return self._box_of(top_row[self._boxes[top_row, 0].argmin()])

    @cached_property
    def _tiling(self) -> tuple[int, Point] | None:
        """The side of the tiles that the sheet is laid out in, and the corner of one."""
        edges = [_edges(each) for each in (self._colours, self._colours.T)]
        rhythms = {
            side: min(_rhythm(each, side) for each in edges)
            for side in TILE_SIDES
            if 4 * side <= min(self._colours.shape) and any(len(each) % side == 0 for each in edges)
        }
        best = max(rhythms.values(), default=0)
        if best < PLAIN_RHYTHM:
            return None
        side = next(side for side, rhythm in rhythms.items() if rhythm > 0.75 * best)
        # What is left over of a side may be a header, or a margin at the far end.
        x, y = (
            max((0, len(each) % side), key=lambda start: each[start::side].mean()) for each in edges
        )
        return side, (x, y)

    def _among_touching(self, part: int, pixel: Point) -> Bounds | None:
        """Tell one sprite from those that it touches. None if the part is one drawing."""
        if self._tiling is None:
            return None
        side, corner = self._tiling
        x, y = np.subtract(pixel, np.subtract(pixel, corner) % side + MOST_TILES * side).tolist()
        length = (2 * MOST_TILES + 1) * side
        own = np.pad(np.where(self._labels == part + 1, self._colours, 0), length)
        near = own[y + length :, x + length :][:length, :length]
        tiles, is_mass = _joined_tiles(near, side), self._is_mass(part) or self._is_slab(part)
        if max(tiles.any(axis=0).sum(), tiles.any(axis=1).sum()) > MOST_TILES:
            if not is_mass:
                return None
            tiles = np.pad([[True]], MOST_TILES)
        taken = tiles.repeat(side, 0).repeat(side, 1) & (near != 0)
        is_drawing = taken.sum() >= SPECK and len(np.unique(near[taken])) > 2
        if taken.sum() > MOST_OF_A_PART * self._areas[part] or not (is_mass or is_drawing):
            return None
        left, top, right, bottom = region_boxes(taken.astype(np.int32), 1)[0].tolist()
        return x + left, y + top, x + right, y + bottom


def _holds(outer: NDArray[np.intp], inner: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Tell which rectangles hold which. Either may be one rectangle or a list."""
    inside = (outer[..., :2] <= inner[..., :2]) & (outer[..., 2:] >= inner[..., 2:])
    return np.asarray(inside.all(axis=-1))


def _edges(colours: Packed) -> NDArray[np.float64]:
    """Count, for each column, the pixels that differ from their neighbour on the left."""
    return np.pad((colours[:, 1:] != colours[:, :-1]).sum(axis=0), (1, 0)).astype(np.float64)


def _rhythm(edges: NDArray[np.float64], side: int) -> float:
    steps = np.diff(edges)
    return float(steps[side:] @ steps[:-side]) / max(float(steps @ steps), 1)


def _joined_tiles(near: Packed, side: int) -> NDArray[np.bool_]:
    """Return the tiles that the middle one's drawing runs on into.

    Where two sprites only touch, at most one colour carries on across: that of their outlines.
    """
    count = len(near) // side
    # A tile is at even coordinates here, and its joints with its neighbours are between.
    joined = np.zeros((2 * count - 1, 2 * count - 1), np.bool_)
    joined[::2, ::2] = True
    for colours, joints in (near, joined), (near.T, joined.T):
        for row, column in product(range(count), range(1, count)):
            before, after = colours[row * side :, column * side - 1 :][:side, :2].T
            carried = before[(before == after) & (before != 0)]
            joints[2 * row, 2 * column - 1] = len(np.unique(carried)) > 1
    labels = label_regions(joined, False, at_corners=False)[0][::2, ::2]
    return np.asarray(labels == labels[MOST_TILES, MOST_TILES])
