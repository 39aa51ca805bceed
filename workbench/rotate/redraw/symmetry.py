"""Ties each choice to its images under the drawing's symmetries, so that they are made together."""

import numpy as np
from numpy.typing import NDArray

from workbench.rotate.redraw.drawing import Drawing
from workbench.rotate.redraw.kernels.records import Records
from workbench.rotate.redraw.placement import Placement
from workbench.rotate.redraw.sketch import Sketch
from workbench.rotate.shearing import Symmetry
from workbench.rotate.sprite import Patch

Numbers = NDArray[np.int64]


def images_of(choices: Records, drawing: Drawing, sketch: Sketch) -> Numbers:
    """Return `Search.images`."""
    symmetries = sketch.placement.symmetries(drawing.balance)
    if drawing.pixels["dither"].any():
        # A symmetry that swaps a checkerboard's squares would leave a seam along its axis.
        symmetries = [pair for pair in symmetries if pair[1](np.full(2, 0.5)).sum().round() % 2]
    columns = [_image(choices, drawing, sketch, *pair) for pair in symmetries]
    mirrored = any(each.mirrors for each, _ in symmetries)
    # To keep a half turn, a line through the middle might need an uneven step there.
    if not mirrored and any(_upsets_sketch(choices, each) for each in columns):
        columns = []
    images = np.column_stack([np.arange(len(choices)), *columns])
    images[(images < 0).any(axis=1)] = -1
    return images


def _image(
    choices: Records, drawing: Drawing, sketch: Sketch, symmetry: Symmetry, move: Placement
) -> Numbers:
    """Return the choice that one symmetry turns each choice into, or -1 if there is none."""
    labels, count = Patch(drawing.pixels["shape"] - 1, 0, 0).cropped(), len(drawing.shapes)
    twin_shapes = np.zeros(count, np.int64)
    twin_shapes[symmetry.apply(labels).cells + 1] = labels.cells + 1
    own_places = choices["place"].astype(np.int64)
    middles = np.column_stack(np.divmod(own_places, sketch.shape[1])[::-1]) + 0.5
    places = sketch.places(*np.floor(move(middles)).astype(np.intp).T)
    keys = own_places * count + choices["shape"]
    wanted, order = places * count + twin_shapes[choices["shape"]], keys.argsort(kind="stable")
    found = order.take(np.searchsorted(keys, wanted, sorter=order), mode="clip")
    # A pixel on an axis is its own image, and so must its shape be.
    fits = (keys[found] == wanted) & ((places != own_places) | (keys == wanted))
    return np.where(fits, found, -1)


def _upsets_sketch(choices: Records, image: Numbers) -> bool:
    """Tell whether there is a pixel where each choice, or its image, is against the sketch."""
    against = np.where(
        image < 0, np.inf, np.maximum(choices["sketched"], choices["sketched"][image])
    )
    firsts = np.flatnonzero(np.diff(choices["place"], prepend=-1))
    least = np.minimum.reduceat(choices["sketched"], firsts)
    tied = np.minimum.reduceat(against, firsts)
    return bool(((tied > 0) & (tied < np.inf) & (least == 0)).any())
