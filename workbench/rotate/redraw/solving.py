"""One search: sets the screen up for a drawing, runs the kernels, and reads the result."""

import numpy as np
from numpy.typing import NDArray

from workbench.progress import Report
from workbench.rotate.redraw.drawing import BORDER, Drawing
from workbench.rotate.redraw.kernels.choices import list_choices
from workbench.rotate.redraw.kernels.pieces import QUEUE_LENGTH
from workbench.rotate.redraw.kernels.records import BODY, CHOICE, MOST_CHOICES, NOTHING, Records
from workbench.rotate.redraw.kernels.search import UNDO_STEPS, Search, sweep
from workbench.rotate.redraw.sketch import Sketch
from workbench.rotate.redraw.symmetry import images_of
from workbench.rotate.sprite import CLEAR, Sources

# A large picture is pushed only once, since that takes most of the time.
PUSHES, MANY_OFFERS = 2, 300_000
# What a change may cost at first, if the changes next to it may yet win that back.
WORTH_A_PUSH = 12.0

# For each screen pixel: a colour, CLEAR, INSIDE, OUTSIDE or NO_WISH.
Guide = NDArray[np.int32]
Numbers = NDArray[np.int64]


def solve(drawing: Drawing, sketch: Sketch, guide: Guide, report: Report) -> Sources:
    """Return the source of each screen pixel."""
    search = begin_search(drawing, sketch, guide)
    offers, closest = _offers(search)
    sweep(search, closest, np.inf, False)
    pushes = PUSHES if len(offers) < MANY_OFFERS else 1
    report(0, 1 + pushes)
    sweep(search, offers, 0.0, False)
    for number in range(pushes):
        report(1 + number, 1 + pushes)
        sweep(search, offers, WORTH_A_PUSH, True)
    y, x = np.divmod(search.screen["source"], drawing.pixels.shape[1])
    sources = (y - BORDER) * drawing.sprite.width + x - BORDER
    return np.where(search.screen["shape"] == NOTHING, CLEAR, sources).reshape(guide.shape)


def begin_search(drawing: Drawing, sketch: Sketch, guide: Guide) -> Search:
    """Return a search whose screen is still empty."""
    shapes = drawing.shapes.copy()
    shapes["wanted_area"] *= sketch.placement.area_scale
    starts, choices = _choices(drawing, sketch, guide)
    images = images_of(choices, drawing, sketch)
    # Where a mirror shows the sketch at odds with itself, its first half is followed.
    choices["mismatch"] += choices["sketched"][images.min(axis=1)]
    clear = np.flatnonzero(choices["shape"] == NOTHING)
    # The first pixel lies in the margin, so choice 0 is transparency too.
    chosen = np.zeros(guide.size, np.int64)
    chosen[choices["place"][clear]] = clear
    return Search(
        screen=choices[chosen],
        stride=guide.shape[1],
        shapes=shapes,
        body=_body(drawing, sketch),
        choices=choices,
        starts=starts,
        images=images,
        undo=np.zeros(UNDO_STEPS, np.int64),
        seen=np.zeros(guide.size, np.uint8),
        queue=np.zeros(QUEUE_LENGTH, np.int64),
    )


def _choices(drawing: Drawing, sketch: Sketch, guide: Guide) -> tuple[Numbers, Records]:
    to_drawing = np.ascontiguousarray(sketch.placement.inverse)
    starts = np.zeros(guide.size + 1, np.int64)
    # Only the part that gets filled takes up memory.
    choices = np.empty(guide.size * MOST_CHOICES, CHOICE)
    pixels, stride = drawing.pixels.ravel(), drawing.pixels.shape[1]
    work = np.zeros((2, MOST_CHOICES))
    list_choices(
        pixels,
        drawing.owners,
        drawing.shapes,
        stride,
        to_drawing,
        sketch.points,
        sketch.costs,
        sketch.slides,
        guide,
        starts,
        choices,
        work,
    )
    return starts, choices[: starts[-1]]


def _body(drawing: Drawing, sketch: Sketch) -> Records:
    solid, bumps = drawing.pixels["shape"] != NOTHING, drawing.pixels["bump"]
    body = np.zeros(1, BODY)
    body["wanted_area"] = solid.sum() * sketch.placement.area_scale
    body["filled"] = 1 - bumps[solid].mean()
    body["neatness"] = drawing.neatness
    body["extra_bumps"] = -bumps.sum()
    return body


def _offers(search: Search) -> tuple[Numbers, Numbers]:
    """Return the choices that are open to the search, and the closest one for each drawn pixel.

    Of a choice and its images, only the first is offered.
    """
    choices, images = search.choices, search.images
    offers = np.flatnonzero((images[:, 0] >= 0) & (images[:, 0] == images.min(axis=1)))
    places, mismatches = choices["place"][offers], choices["mismatch"][images[offers]].sum(axis=1)
    least = np.full(len(search.screen), np.inf, np.float32)
    np.minimum.at(least, places, mismatches)
    closest = offers[(mismatches == least[places]) & (choices["shape"][offers] != NOTHING)]
    return offers[np.diff(search.starts)[places] > 1], closest
