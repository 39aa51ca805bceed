"""One search: sets the screen up for a drawing, runs the kernels, and reads the result."""

import math

import numpy as np
from numpy.typing import NDArray

from workbench.progress import Report
from workbench.rotate.redraw.drawing import BORDER, Drawing
from workbench.rotate.redraw.kernels.choices import MOST_CHOICES, list_choices
from workbench.rotate.redraw.kernels.pieces import QUEUE_LENGTH
from workbench.rotate.redraw.kernels.records import BODY, CHOICE, NOTHING, Records
from workbench.rotate.redraw.kernels.search import UNDO_STEPS, Search, sweep
from workbench.rotate.redraw.placement import Placement
from workbench.rotate.sprite import CLEAR, Patch, Sources

HOTTEST, COLDEST = 0.45, 0.1
MOST_SWEEPS, PUSHES = 30, 2
# A large picture gets fewer sweeps, so that it makes about this many offers in all.
OFFERS = 300_000
# The drawing is read this far off its place, so that a line between two rows picks one of them.
TIE_BREAK = 0.1, -0.045

# For each screen pixel: a colour, CLEAR, INSIDE, OUTSIDE or NO_WISH.
Guide = NDArray[np.int32]


def solve(drawing: Drawing, placement: Placement, guide: Guide, report: Report) -> Sources:
    """Return the source of each pixel of a screen that is shaped like `guide`."""
    search = _begin(drawing, placement, guide)
    sweep(search, math.inf, 0)
    counts = np.diff(search.starts)
    undecided = search.twins[counts[search.twins[:, 0]] > 1]
    search.rows[undecided] = np.arange(len(undecided))[:, np.newaxis]
    search = search._replace(twins=undecided)
    sweeps = min(OFFERS // max(int((counts - 1).sum()), 1), MOST_SWEEPS)
    temperatures = [*np.geomspace(COLDEST, HOTTEST, sweeps + 1)[::-1], *[0.0] * PUSHES]
    for number, temperature in enumerate(temperatures[: None if sweeps else -1]):
        report(number, len(temperatures))
        sweep(search, temperature, number)
    y, x = np.divmod(search.screen["source"], drawing.pixels.shape[1])
    sources = (y - BORDER) * drawing.sprite.width + x - BORDER
    return np.where(search.screen["shape"] == NOTHING, CLEAR, sources).reshape(guide.shape)


def _begin(drawing: Drawing, placement: Placement, guide: Guide) -> Search:
    """Return a search whose screen is still empty."""
    shapes = drawing.shapes.copy()
    shapes["wanted_area"] *= placement.area_scale
    starts, choices = _choices(drawing, placement, guide)
    clear = np.flatnonzero(choices["shape"] == NOTHING)
    # The first pixel lies in the margin, so choice 0 is transparency too.
    chosen = np.zeros(guide.size, np.int64)
    chosen[np.searchsorted(starts, clear, "right") - 1] = clear
    in_reach = (np.diff(starts) > 1) | (choices["shape"][starts[:-1]] != NOTHING)
    twins, twin_shapes = _twins(drawing, placement, in_reach.reshape(guide.shape))
    return Search(
        screen=choices[chosen],
        stride=guide.shape[1],
        shapes=shapes,
        body=_body(drawing, placement),
        choices=choices,
        starts=starts,
        twins=twins,
        rows=np.full(guide.size, -1, np.int64),
        twin_shapes=twin_shapes,
        chosen=chosen,
        undo=np.zeros((UNDO_STEPS, 2), np.int64),
        seen=np.zeros(guide.size, np.uint8),
        queue=np.zeros(QUEUE_LENGTH, np.int64),
    )


def _choices(
    drawing: Drawing, placement: Placement, guide: Guide
) -> tuple[NDArray[np.int64], Records]:
    inverse = np.linalg.inv(placement.matrix)
    to_sprite = np.column_stack([inverse, BORDER - inverse @ (placement.shift + TIE_BREAK)])
    starts = np.zeros(guide.size + 1, np.int64)
    # Only the part that gets filled takes up memory.
    choices = np.empty(guide.size * MOST_CHOICES, CHOICE)
    pixels, stride = drawing.pixels.ravel(), drawing.pixels.shape[1]
    work = np.zeros((3, MOST_CHOICES))
    list_choices(
        pixels, drawing.owners, drawing.shapes, stride, to_sprite, guide, starts, choices, work
    )
    return starts, choices[: starts[-1]]


def _body(drawing: Drawing, placement: Placement) -> Records:
    solid, bumps = drawing.pixels["shape"] != NOTHING, drawing.pixels["bump"]
    rows, columns = np.nonzero(solid)
    middle = np.array([float(each.mean()) + 0.5 - BORDER for each in (columns, rows)])
    body = np.zeros(1, BODY)
    body["wanted_area"] = len(rows) * placement.area_scale
    body["filled"] = 1 - bumps[solid].mean()
    body["x"], body["y"] = placement(middle)
    body["extra_bumps"] = -bumps.sum()
    return body


def _twins(
    drawing: Drawing, placement: Placement, in_reach: NDArray[np.bool_]
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Return `Search.twins` and `Search.twin_shapes`."""
    symmetries = placement.symmetries(drawing.sprite.colours)
    if drawing.pixels["dither"].any():
        # A symmetry that swaps a checkerboard's squares would leave a seam along its axis.
        symmetries = [pair for pair in symmetries if pair[1](np.full(2, 0.5)).sum().round() % 2]
    middles = np.argwhere(in_reach)[:, ::-1].astype(np.float64) + 0.5
    images = [move(middles).astype(np.int64) @ (1, in_reach.shape[1]) for _, move in symmetries]
    twins = np.column_stack(images)
    labels = Patch(drawing.pixels["shape"] - 1, 0, 0).cropped()
    twin_shapes = np.zeros((len(symmetries), len(drawing.shapes)), np.int32)
    for row, (symmetry, _) in zip(twin_shapes, symmetries, strict=True):
        row[symmetry.apply(labels).cells + 1] = labels.cells + 1
    return twins[twins[:, 0] == twins.min(axis=1)], twin_shapes
