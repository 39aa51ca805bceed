"""Guesses about a picture: its transparent colour, where its sprites are, and its true size."""

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.regions import label_regions, region_boxes
from workbench.rotate.sprite import Bounds, enclosing

# Colours as `animation.packed` gives them, indexed `[y, x]`.
Packed = NDArray[np.uint32]

LARGEST_ENLARGEMENT = 16
# A picture up to this size that has no grid is one sprite, however many parts that has.
ALWAYS_ONE_SPRITE = 40
# A part with less than this share of a sprite's pixels belongs to it, if it is near.
SMALL_PART = 0.2
MOST_PARTS = 2000
THICKEST_OUTLINE = 2


def background_of(colours: Packed) -> int | None:
    """Return the colour that an opaque picture has in place of transparency, if it has one."""
    rim = np.concatenate([colours[0], colours[-1], colours[1:-1, 0], colours[1:-1, -1]])
    values, counts = np.unique(rim, return_counts=True)
    corners = colours[[0, 0, -1, -1], [0, -1, 0, -1]]
    colour = corners[0] if (corners == corners[0]).all() else values[counts.argmax()]
    if not (corners == colour).all() and counts.max() < 0.6 * len(rim):
        return None
    drawn = colours != colour
    rows, columns = np.flatnonzero(drawn.any(axis=1)), np.flatnonzero(drawn.any(axis=0))
    if not rows.size:
        return None
    inside = drawn[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    # A thin frame round a full rectangle is the outline of a crate or a tile, unless it is in a
    # colour that nobody draws with, such as pure magenta.
    thin = max(np.subtract(colours.shape, inside.shape)) <= 2 * THICKEST_OUTLINE
    framed = thin and inside[[0, -1]].all() and inside[:, [0, -1]].all()
    garish = set(int(colour).to_bytes(4, "little")[:3]) == {0, 255}
    return None if framed and not garish else int(colour)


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


class Drawings:
    """The sprites of a sheet that has no grid: each large part, with the small ones near it."""

    def __init__(self, drawn: NDArray[np.bool_]) -> None:
        self.size = drawn.shape[1], drawn.shape[0]
        self._labels, count = label_regions(drawn, False)
        self._boxes = region_boxes(self._labels, count)
        self._areas = np.bincount(self._labels[drawn], minlength=count + 1)[1:]
        # For each part, the larger one that it belongs to, or itself.
        self._owners = np.arange(count)
        by_size = np.argsort(-self._areas, kind="stable")[:MOST_PARTS]
        for rank, part in enumerate(by_size):
            self._owners[part] = self._owner(part, by_size[:rank])

    def _owner(self, part: int, larger: NDArray[np.intp]) -> int:
        larger = larger[self._owners[larger] == larger]
        boxes, box = self._boxes[larger], self._boxes[part]
        gaps = np.maximum(boxes[:, :2] - box[2:], box[:2] - boxes[:, 2:]).max(axis=1)
        reach = (boxes[:, 2:] - boxes[:, :2]).max(axis=1) / 6
        inside = (boxes[:, :2] <= box[:2]).all(axis=1) & (boxes[:, 2:] >= box[2:]).all(axis=1)
        owns = inside | (gaps <= reach) & (self._areas[part] < SMALL_PART * self._areas[larger])
        return int(larger[owns][gaps[owns].argmin()]) if owns.any() else part

    def _box_of(self, part: int) -> Bounds:
        return enclosing(self._boxes[self._owners == self._owners[part]].tolist())

    def at(self, x: int, y: int) -> Bounds | None:
        """Return the sprite at a pixel, or the smallest whose rectangle holds it."""
        if part := int(self._labels[y, x]):
            return self._box_of(part - 1)
        boxes = self._boxes
        around = np.flatnonzero(((boxes[:, :2] <= (x, y)) & (boxes[:, 2:] > (x, y))).all(axis=1))
        return self._box_of(around[self._areas[around].argmin()]) if around.size else None

    def first(self) -> Bounds | None:
        """Return the leftmost sprite of the top row, or None if the picture is one sprite."""
        areas = np.bincount(self._owners, self._areas)
        if not areas.size or max(self.size) <= ALWAYS_ONE_SPRITE:
            return None
        largest = areas.max()
        if largest > 0.7 * areas.sum():
            return None
        sprites = np.flatnonzero(areas >= min(largest / 10, 32))
        boxes = self._boxes[sprites]
        top_row = sprites[boxes[:, 1] < boxes[0, 3]]
        return self._box_of(top_row[self._boxes[top_row, 0].argmin()])
