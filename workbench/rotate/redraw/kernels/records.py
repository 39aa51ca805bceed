"""The arrays of records that the kernels work on."""

from typing import Any

import numpy as np

# To numba, a numpy array of one of the types below, or one record of it.
Records = Any
Record = Any

# Subpixels along each side of a pixel in the smoothed drawing.
FINE = 8
# A screen pixel may show one of the nine pixels nearest to it.
MOST_CHOICES = 9
# The shape number of transparency.
NOTHING = 0
# What a guide can ask of a screen pixel, besides a colour or CLEAR: its side of the silhouette.
INSIDE, OUTSIDE, NO_WISH = -2, -3, -4

# A pixel of the sprite. A shape is a connected region of one colour.
PIXEL = np.dtype(
    [
        # A bit for each colour that the pixel has a side in common with.
        ("touches", np.uint64),
        ("shape", np.int32),
        # In a checkerboard, the offset to a neighbour in the other colour. Otherwise 0.
        ("dither", np.int32),
        # How much it counts where it lies under a screen pixel. Most count 1.
        ("weight", np.float32),
        # Whether it is in a clean one-pixel line, away from its corners and junctions.
        ("line", np.bool_),
        # Whether it is a spur or notch of the silhouette.
        ("bump", np.bool_),
    ],
    align=True,
)

SHAPE = np.dtype(
    [
        # Its colour's bit in `touches`.
        ("bit", np.uint64),
        ("colour", np.int32),
        # Red, green and blue times alpha, then alpha, from 0 to 1.
        ("look", np.float32, 4),
        # How much it stands out from its neighbours, from 0 to 1.
        ("contrast", np.float32),
        # How much its faults count, from 0 to 1. For NOTHING, those of the silhouette.
        ("weight", np.float32),
        # How many pixels it may gain or lose. A line has fewer the more diagonal it is.
        ("slack", np.float32),
        # Whether its loops matter, as those of a thin shape do. To a filled one, every step of a
        # line inside it is one more hole.
        ("keeps_loops", np.bool_),
        # Its pixels and its Euler number (pieces less holes): as drawn, and now on the screen.
        ("wanted_area", np.float32),
        ("wanted_euler", np.int32),
        ("area", np.int64),
        ("euler", np.int64),
    ],
    align=True,
)

# A shape that a screen pixel could show. The screen itself is an array of the chosen ones.
CHOICE = np.dtype(
    [
        ("touches", np.uint64),
        # Its own number among the choices, and its screen pixel's.
        ("number", np.int32),
        ("place", np.int32),
        ("shape", np.int32),
        # The nearest pixel of that shape.
        ("source", np.int32),
        # How unlike the shape is to what lies under the screen pixel.
        ("mismatch", np.float32),
        # What the sketch asks for showing it there. The search finds this added to `mismatch`.
        ("sketched", np.float32),
        # How far that part of the shape is a line, and how out of place a bump would be.
        ("line", np.float32),
        ("no_bump", np.float32),
    ],
    align=True,
)

# The silhouette as a whole.
BODY = np.dtype(
    [
        ("wanted_area", np.float64),
        # The share of it that is not bare lines, whose pixel count rightly changes as they turn.
        ("filled", np.float64),
        # The weight of NOTHING.
        ("neatness", np.float64),
        ("area", np.int64),
        # Its spurs and notches, less those that the sprite has.
        ("extra_bumps", np.int64),
    ],
    align=True,
)
