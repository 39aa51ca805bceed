"""The sketch of a turned picture: what it costs to show each pixel of the drawing in each place."""

from copy import copy

import numpy as np
from numpy.typing import NDArray

from workbench.rotate.redraw.drawing import BORDER
from workbench.rotate.redraw.placement import Placement
from workbench.rotate.sprite import Patch

Numbers = NDArray[np.float64]
Whole = NDArray[np.intp]

# From a pixel to itself and its eight neighbours, in reading order.
NEAR_Y, NEAR_X = np.mgrid[-1:2, -1:2].reshape(2, 9)
# A screen pixel is read a little off its middle, so that a line between two rows picks one of them.
READ_AT = 0.46, 0.518
# In pixels of the drawing. Much more, and the kernels would read beyond its border.
FURTHEST_SLIDE = 0.7


def _grown(patch: Patch, margin: int) -> Patch:
    left, top, right, bottom = patch.bounds
    bounds = left - margin, top - margin, right + margin, bottom + margin
    return Patch(patch.within(bounds), *bounds[:2])


class Sketch:
    """Screen pixels are numbered in reading order. Points of the drawing include its border."""

    def __init__(self, placement: Placement, shape: tuple[int, ...], drawn: tuple[int, ...]):
        """`shape` is the screen's, and `drawn` is the drawing's."""
        self.shape = shape
        self.placement = Placement(placement.matrix, placement(np.full(2, -BORDER)))
        # The point of the drawing under each screen pixel.
        corners = np.indices(shape, np.float64).reshape(2, -1)[::-1].T
        points = self.placement.undone(corners + READ_AT)
        self.points = np.ascontiguousarray(points.clip(2, np.subtract(drawn[::-1], 2.2)))
        # For each screen pixel, the cost of showing each of the nine pixels round that point.
        self.costs = np.zeros((len(points), 9), np.float32)
        # How far the drawing has been slid there, in x and y on the screen.
        self.slides = np.zeros((len(points), 2), np.float32)

    def slide(self, places: Whole, axes: Whole, distances: Numbers, weights: Numbers) -> None:
        """Slide the drawing at some places. Where several slides meet, their mean is taken."""
        entries, numbers = np.unique((2 * places + axes).ravel(), return_inverse=True)
        totals = np.bincount(numbers, (weights * distances).ravel())
        means = totals / np.bincount(numbers, weights.ravel()).clip(1)
        furthest = FURTHEST_SLIDE * min(self.placement.scale, 1)
        self.slides.put(entries, means.clip(-furthest, furthest))

    def without_slides(self) -> "Sketch":
        """For the silhouette, where a slide would leave a lump at each end of a flat side."""
        plain = copy(self)
        plain.slides = np.zeros_like(self.slides)
        return plain

    def places(self, x: Whole, y: Whole) -> Whole:
        """Return the numbers of screen pixels. One that is off the screen counts as on its edge."""
        return np.ravel_multi_index((y, x), self.shape, mode="clip")

    def near(self, places: Whole) -> tuple[Whole, Whole]:
        """Return x and y of the nine pixels of the drawing that each screen pixel could show."""
        under = self.points[places].astype(np.intp)
        return under[..., :1] + NEAR_X, under[..., 1:] + NEAR_Y

    def likeliest(self, places: Whole) -> tuple[Whole, Whole]:
        """Return x and y of the pixel that the sketch so far would show at each place."""
        best = (self.costs[places] + 0.01 * np.hypot(NEAR_X, NEAR_Y)).argmin(axis=-1)
        under = self.points[places].astype(np.intp)
        return under[..., 0] + NEAR_X[best], under[..., 1] + NEAR_Y[best]

    def pin(self, drawn: Patch, shown: Patch, cost: float) -> None:
        """Ask for the numbered parts of the drawing to show just where `shown` has them."""
        shown, parts = _grown(shown, 2), _grown(drawn, 1)
        left, top, right, bottom = shown.bounds
        places = self.places(np.arange(left, right), np.arange(top, bottom)[:, np.newaxis])
        x, y = self.near(places)
        at = np.ravel_multi_index((y - parts.top, x - parts.left), parts.cells.shape, mode="clip")
        self.costs[places] += cost * (parts.cells.take(at) != shown.cells[..., np.newaxis])
