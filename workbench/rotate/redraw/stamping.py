"""Draws each small feature once for an angle, and stamps that wherever the feature lands.

A stamp does not depend on where it lies between pixels. So like features stay alike, and a
feature changes its shape only a few times in a whole turn.
"""

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.regions import label_regions
from workbench.rotate.neighbours import Mask
from workbench.rotate.redraw.drawing import BORDER, Drawing
from workbench.rotate.redraw.kernels.records import NOTHING
from workbench.rotate.redraw.placement import Placement
from workbench.rotate.redraw.sketch import NEAR_X, NEAR_Y, Sketch, Whole
from workbench.rotate.sprite import CLEAR, Patch

Cells = NDArray[np.int32]
Numbers = NDArray[np.float64]

# The cost of a pixel that departs from a disc or a stamp.
OFF_STAMP = 5.0
# In placing a stamp, against the square of its distance from its place: each pixel of another
# shape that it covers or runs into.
CROWDING = 1.0
# In degrees: just past a slope of one in two.
UPRIGHT_UNTIL = 26.6
# A point goes to one of the four pixels round it.
ROUNDINGS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])


class Landings(NamedTuple):
    """The places where a feature could be stamped, how far each moves it, and what each costs."""

    stamps: list[Patch]
    moves: Numbers
    costs: Numbers


def _middle(cells: Cells) -> Numbers:
    return np.asarray(np.argwhere(cells != CLEAR).mean(axis=0)[::-1] + 0.5)


def pin_disc(sketch: Sketch, disc: Patch) -> None:
    left, top = sketch.placement.upright_corner(disc.bounds).round(6).round().tolist()
    sketch.pin(disc, replace(disc, left=int(left), top=int(top)), OFF_STAMP)


def pin_features(sketch: Sketch, drawing: Drawing, groups: list[list[Patch]], rim: Mask) -> None:
    """Stamp each feature or pair of twins where it fits best, if it fits at all.

    `rim` tells which screen pixels are on the edge of the silhouette or outside it.
    """
    mirrors = sketch.placement.mirrors(drawing.balance)
    # How far each part of the drawing has been moved by a stamp nearby. A mouth follows its eyes.
    moves = np.full((*drawing.colours.shape, 2), np.nan)
    for group in sorted(groups, key=lambda each: (-len(each), each[0].cells.size)):
        # As a diagonal, the one eye of a profile would look like two.
        solid = len(group) == 1 and group[0].cells.size == 2 and not mirrors
        stamps = (_stamp(feature.cells, sketch.placement.matrix, solid) for feature in group)
        landings = [
            _landings(sketch, drawing, feature, stamp, rim, mirrors)
            for feature, stamp in zip(group, stamps, strict=True)
        ]
        if not all(each.stamps for each in landings):
            continue
        costs = [
            each.costs + np.nansum((each.moves - moves[feature.top, feature.left]) ** 2, axis=1)
            for each, feature in zip(landings, group, strict=True)
        ]
        total = costs[0]
        if len(group) == 2:
            apart = landings[0].moves[:, np.newaxis] - landings[1].moves
            total = total[:, np.newaxis] + costs[1] + np.vecdot(apart, apart)
            total[_touch(landings[0].stamps, landings[1].stamps)] = np.inf
        if total.min() == np.inf:
            continue
        chosen = np.unravel_index(total.argmin(), total.shape)
        for feature, each, best in zip(group, landings, chosen, strict=True):
            sketch.pin(feature, each.stamps[best], OFF_STAMP)
            left, top, right, bottom = feature.bounds
            near = moves[top - BORDER : bottom + BORDER, left - BORDER : right + BORDER]
            np.copyto(near, each.moves[best], where=np.isnan(near))


def _landings(
    sketch: Sketch,
    drawing: Drawing,
    feature: Patch,
    cells: Cells | None,
    rim: Mask,
    mirrors: list[Placement],
) -> Landings:
    # A horn or a foot would fall apart as a diagonal. The search keeps it solid.
    if cells is None or (
        _is_limb(drawing, feature) and _is_slanted(sketch.placement.matrix, feature.cells)
    ):
        return Landings([], np.zeros((0, 2)), np.zeros(0))
    middle = sketch.placement(_middle(feature.cells) + feature.bounds[:2])
    exact = middle - _middle(cells)
    corners = np.floor(exact).astype(np.intp) + ROUNDINGS
    moves = corners - exact
    costs = np.vecdot(moves, moves) + _crowding(sketch, drawing, feature, cells, corners, rim)
    # What was drawn on an axis of symmetry must stay on it.
    for mirror in mirrors:
        if _on_axis(mirror, middle):
            costs[~_on_axis(mirror, middle + moves)] = np.inf
    return Landings([Patch(cells, *corner) for corner in corners.tolist()], moves, costs)


def _is_limb(drawing: Drawing, feature: Patch) -> bool:
    touches = drawing.pixels["touches"][feature.box][feature.cells != CLEAR]
    return bool((touches & drawing.shapes["bit"][NOTHING]).any())


def _is_slanted(matrix: Numbers, cells: Cells) -> bool:
    return cells.size > 1 and abs(matrix).min() > math.sin(math.radians(UPRIGHT_UNTIL))


def _touch(firsts: list[Patch], seconds: list[Patch]) -> Mask:
    """Tell, for each place of one stamp and each of another, whether the two would touch."""
    one, other = (
        np.argwhere(tried[0].cells != CLEAR) + np.array([[(each.top, each.left)] for each in tried])
        for tried in (firsts, seconds)
    )
    apart = abs(one[:, None, :, None] - other[None, :, None, :]).max(axis=-1)
    return np.asarray(apart.min(axis=(2, 3)) <= 1)


def _on_axis(mirror: Placement, points: Numbers) -> Mask:
    return np.asarray(abs(mirror(points) - points).max(axis=-1) < 1e-6)


def _crowding(
    sketch: Sketch, drawing: Drawing, feature: Patch, stamp: Cells, corners: Whole, rim: Mask
) -> Numbers:
    """Return the cost of what is in a stamp's way, for each top left corner that it could have."""
    shapes, colours = drawing.pixels["shape"], drawing.shapes["colour"]
    left, top, right, bottom = feature.bounds
    neighbours = shapes[top - 1 : bottom + 1, left - 1 : right + 1].ravel()
    down, across = np.nonzero(stamp != CLEAR)
    own, parts = stamp[down, across, np.newaxis], shapes[feature.box][feature.cells != CLEAR]
    # These are indexed by corner, by pixel of the stamp, and by the nine pixels round that.
    x, y = corners[:, :1, None] + across[:, None], corners[:, 1:, None] + down[:, None]
    around = sketch.places(x + NEAR_X, y + NEAR_Y)
    places, likely = around[..., 4], drawing.pixels[sketch.likeliest(around)[::-1]]
    found, under = likely["shape"], likely[..., 4]
    against_sketch = np.where(
        drawing.colours[sketch.near(places)[::-1]] == own, sketch.costs[places], np.inf
    )

    on_a_line = under["line"] * drawing.shapes["contrast"][under["shape"]]
    covers = np.where((under["shape"][..., np.newaxis] == neighbours).any(axis=2), on_a_line, 1)
    covers *= (under["shape"][..., np.newaxis] != parts).all(axis=2)
    runs_into = ((colours[found] == own) & (found[..., np.newaxis] != parts).all(axis=3)).any(
        axis=2
    )
    costs = CROWDING * (covers + 2 * runs_into) + against_sketch.min(axis=2) / OFF_STAMP
    # What was drawn close to the edge may push the outline out, but keeps off it if it can.
    on_rim = 2 * CROWDING * (not _is_limb(drawing, feature)) if NOTHING in neighbours else np.inf
    return np.asarray((costs + np.where(rim.take(places), on_rim, 0)).sum(axis=1))


def _stamp(cells: Cells, matrix: Numbers, solid: bool) -> Cells | None:
    """Return a feature as it is drawn at an angle, or None if no drawing keeps all its parts.

    A `solid` one is only given whole quarter turns.
    """
    if matrix[0, 0] * matrix[1, 1] < matrix[0, 1] * matrix[1, 0]:
        cells, matrix = cells[:, ::-1], matrix * (-1, 1)
    # At 45 degrees, the drawing's own direction is the one to keep.
    quarters, rest = divmod(math.atan2(matrix[0, 1], matrix[0, 0]) / math.tau * 4 + 0.499999, 1)
    if max(cells.shape) <= 3:
        # Three pixels can only point eight ways. Upright they read best, so they stay so longest.
        angle = math.copysign(1 / 8, rest - 0.5) * (abs(rest - 0.5) * 90 > UPRIGHT_UNTIL)
    else:
        angle = round((rest - 0.5) * 4) / 16
    cells = np.rot90(cells, int(quarters))
    if not angle or cells.size == 1 or solid:
        return cells
    # Features that differ only in their colours share the work.
    colours, parts = np.unique(np.append(cells, CLEAR), return_inverse=True)
    turned = _turned((parts[:-1] - 1).astype(np.int32).tobytes(), len(cells), angle)
    return None if turned is None else colours[turned + 1].astype(np.int32)


def _slant(mask: NDArray[np.bool_]) -> complex:
    """Return twice a mask's direction, as a number that is 1 long for a line and 0 for a disc."""
    points = np.argwhere(mask) @ (-1j, 1)
    points -= points.mean()
    return complex((points**2).sum() / max((abs(points) ** 2).sum(), 1e-9))


@lru_cache(maxsize=4096)
def _turned(pattern: bytes, height: int, angle: float) -> Cells | None:
    """Try a feature on pixels, between them and at each size, and keep the best likeness."""
    cells = np.frombuffer(pattern, np.int32).reshape(height, -1)
    drawn, turn = cells != CLEAR, np.exp(-1j * angle * math.tau)
    y, x = np.nonzero(drawn)
    pixels = (x - (cells.shape[1] - 1) / 2 + 1j * (y - (height - 1) / 2)) * turn
    in_part = cells[drawn][:, np.newaxis] == np.arange(cells.max() + 1)
    slant, pieces = _slant(drawn) / turn**2, label_regions(cells, CLEAR)[1]
    grid = np.arange(-3, 4) + 1j * np.arange(-3, 4)[:, np.newaxis]
    tries = []
    for phase in 0, 0.5, 0.5j, 0.5 + 0.5j:
        points = (grid + phase)[..., np.newaxis]
        cover = np.exp(-2 * abs(points - pixels) ** 2).sum(axis=2).round(6)
        # Turned a little less, so that a pixel halfway between two parts picks one of them.
        nearness = np.exp(-3 * abs(points - pixels / turn**0.05) ** 2) @ in_part
        parts = (nearness / in_part.sum(axis=0) ** 0.25).argmax(axis=2)
        for least in np.unique(cover[cover > 0.15]):
            mask = cover >= least
            growth = abs(mask.sum() / len(pixels) - 1)
            if growth < 0.34:
                stray = abs(points[mask] - pixels).min(axis=1)
                unlike = growth + abs(_slant(mask) - slant) + (stray**2).mean()
                tries.append((unlike, np.where(mask, parts, CLEAR).astype(np.int32)))
    for _, stamp in sorted(tries, key=lambda each: round(each[0], 6)):
        if label_regions(stamp, CLEAR)[1] == pieces and len(np.unique(stamp)) == cells.max() + 2:
            return Patch(stamp, 0, 0).cropped().cells
    return None
