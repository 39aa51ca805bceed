"""Finds the parts of a drawing that are best moved whole: discs, and small features like eyes."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.regions import first_of_each_group, label_regions, region_boxes
from workbench.rotate.neighbours import Mask
from workbench.rotate.redraw.drawing import Drawing
from workbench.rotate.redraw.kernels.records import NOTHING
from workbench.rotate.smoothing import LUMA
from workbench.rotate.sprite import CLEAR, Patch

SMALLEST_DISC = 4
# How far a disc's edge may be from a true circle, in pixels.
OUT_OF_ROUND = 0.3
# The longest side of a feature, and the difference of colour that makes a shape stand out.
LARGEST_FEATURE, STANDS_OUT = 4, 0.4
# The most pixels in a spot, and how far apart twins may be.
LARGEST_SPOT, FURTHEST_TWIN = 6, 12


def find_discs(drawing: Drawing) -> list[Patch]:
    """Return the discs and rings. A disc is part 0, and a ring's hole is part 1."""
    shapes = drawing.pixels["shape"]
    bodies = label_regions(shapes != NOTHING, False)
    return [*_discs(*bodies), *_discs(shapes, len(drawing.shapes) - 1)]


def _discs(labels: NDArray[np.int32], count: int) -> Iterator[Patch]:
    boxes = region_boxes(labels, count)
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    for number in np.flatnonzero((widths == heights) & (widths >= SMALLEST_DISC)):
        left, top, right, bottom = boxes[number].tolist()
        own = labels[top:bottom, left:right] == number + 1
        filled = (own.cumsum(axis=1) > 0) & (own[:, ::-1].cumsum(axis=1) > 0)[:, ::-1]
        if _is_round(filled):
            hole = filled & ~own if _is_even(own) else 0
            yield Patch(np.where(filled, hole, CLEAR).astype(np.int32), left, top)


def _is_even(mask: Mask) -> bool:
    """Tell whether a mask has all the symmetries of a square."""
    return bool((mask == mask.T).all() and (mask == mask[::-1]).all())


def _is_round(mask: Mask) -> bool:
    if mask.all() or not _is_even(mask):
        return False
    padded = np.pad(mask, 1)
    radii = np.hypot(*np.indices(padded.shape) - (len(padded) - 1) / 2)
    # A small square or diamond can fit between two circles too, but has the wrong area.
    wrong_size = abs(math.sqrt(mask.sum() / math.pi) - len(mask) / 2) - len(mask) / 200
    return bool(max(radii[padded].max() - radii[~padded].min(), wrong_size) <= OUT_OF_ROUND)


def find_features(drawing: Drawing, discs: list[Patch]) -> list[list[Patch]]:
    """Return the colours of the small features, in groups: twins together, any other alone."""
    shapes = drawing.pixels["shape"]
    firsts, needs_twin = _feature_numbers(drawing, discs)
    firsts, numbers = np.unique(firsts, return_inverse=True)
    labels = numbers.astype(np.int32)[shapes]
    boxes = region_boxes(labels, int(numbers.max()))
    rows: dict[object, list[list[Patch]]] = defaultdict(list)
    doubtful = set()
    for number in np.argsort(boxes[:, 0], kind="stable"):
        left, top, right, bottom = boxes[number].tolist()
        box = np.s_[top:bottom, left:right]
        look = np.where(labels[box] == number + 1, drawing.colours[box], CLEAR)
        # Twins lie side by side, and one may be the mirror image of the other.
        row = rows[top, bottom, min(look.tobytes(), look[:, ::-1].tobytes())]
        if not row or len(row[-1]) == 2 or left - row[-1][0].left > FURTHEST_TWIN:
            row.append([])
        row[-1].append(Patch(look, left, top))
        if needs_twin[firsts[number + 1]]:
            doubtful.add(row[-1][-1])
    groups = (group for row in rows.values() for group in row)
    return [group for group in groups if len(group) == 2 or group[0] not in doubtful]


def _feature_numbers(drawing: Drawing, discs: list[Patch]) -> tuple[NDArray[np.int32], Mask]:
    """Return a number for each shape: the same for the shapes of one feature, and 0 for none.

    A feature is the first of these that fits: all the small shapes that one shape surrounds;
    neighbours that each stand out sharply, like an eye and its pupil; a dark or light spot.

    Also tell which shapes count only with a twin. Alone, they are more likely a limb or the lit
    side of something, and must turn along with it.
    """
    shapes, looks = drawing.pixels["shape"], drawing.shapes["look"]
    count, (own, other) = len(looks), drawing.borders
    boxes = np.insert(region_boxes(shapes, count - 1), NOTHING, (0, 0, *shapes.shape), axis=0)

    def always(true: Mask, of: NDArray[np.int32] = own) -> Mask:
        return np.asarray(np.bincount(of, ~true, count) == 0)

    def clusters(chosen: Mask) -> NDArray[np.int32]:
        """Number the chosen shapes by the first that they are joined to, unless that is too big."""
        firsts = first_of_each_group(count, *drawing.borders[:, chosen[own] & chosen[other]])
        low, high = boxes[:, :2].copy(), boxes[:, 2:].copy()
        np.minimum.at(low, firsts, boxes[:, :2])
        np.maximum.at(high, firsts, boxes[:, 2:])
        return np.where(chosen & ((high - low).max(axis=1) <= LARGEST_FEATURE)[firsts], firsts, 0)

    small = (boxes[:, 2:] - boxes[:, :2]).max(axis=1) <= LARGEST_FEATURE
    small[shapes[drawing.pixels["dither"] != 0]] = False
    for disc in discs:
        inside = shapes[disc.box][disc.cells == 0]
        small[inside[0]] &= (inside != inside[0]).any()

    islands, hosts = clusters(small), np.zeros(count, np.int32)
    inner, outer = islands[own[~small[other]]], other[~small[other]]
    hosts[inner] = outer
    islands *= always(hosts[inner] == outer, inner)[islands]

    # A neat silhouette has the last word on what lies along it.
    beside_clear, neat = other == NOTHING, drawing.neatness > 0.5
    free = small & (islands == 0) & always(~(beside_clear & neat))
    differences = looks[other] - looks[own]
    distances, lighter = np.linalg.norm(differences, axis=1), differences[:, :3] @ LUMA > 0
    sharp = clusters(free & always(distances >= STANDS_OUT))

    areas = drawing.shapes["wanted_area"]
    spots = free & (areas <= LARGEST_SPOT)
    spots &= np.bincount(own, distances - STANDS_OUT, count) >= 0
    spots &= always(lighter | beside_clear) | always(~lighter | beside_clear)
    numbers = np.select([islands > 0, sharp > 0, spots], [islands, sharp, np.arange(count)])
    lit = always(~lighter) & (np.bincount(numbers)[numbers] == 1) & (areas > 2)
    return numbers, (islands == 0) & (lit | ~always(~beside_clear))
