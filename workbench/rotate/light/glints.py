"""Finds the small highlights, which are moved whole since a guessed form would lose their shape."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.regions import label_regions, region_boxes
from workbench.rotate.light.grids import Field, Labels
from workbench.rotate.neighbours import SIDES, Mask, beside
from workbench.rotate.sprite import CLEAR, Colours, Patch

# The most of its piece that a glint covers, and the smallest piece that can have one.
LARGEST_SHARE, SMALLEST_HOST = 0.12, 16
# How much lighter than its surroundings it is, in Oklab.
STANDS_OUT = 0.05
# A glint that is not a shade of its piece is at least this light, and at most this vivid.
PALE, PALE_CHROMA = 0.86, 0.1
MOST_SPOTS = 3


@dataclass(frozen=True, eq=False)
class Glint:
    # Its colours, at its place in the frame.
    patch: Patch
    # The rows and the columns of its piece's pixels beside it, and that piece's middle.
    ring: tuple[NDArray[np.intp], NDArray[np.intp]]
    centre: Field
    host_area: int

    @property
    def mask(self) -> Mask:
        return np.asarray(self.patch.cells != CLEAR)

    @property
    def middle(self) -> Field:
        return np.asarray(np.argwhere(self.mask).mean(axis=0)[::-1] + self.patch.bounds[:2] + 0.5)

    @property
    def side(self) -> Field:
        """Its direction from the middle of its piece."""
        return np.asarray((self.middle - self.centre) / math.dist(self.middle, self.centre))


def find_glints(colours: Colours, lab: Field, pieces: Labels, may_move: Mask) -> list[Glint]:
    """Return the spots that are lighter than all round them, and than the rest of their piece.

    Spots of one colour side by side are eyes or lamps, and stay.
    """
    spots, count = label_regions(np.where(may_move, colours, CLEAR), CLEAR)
    lightness, sizes = lab[..., 0], np.bincount(spots.ravel())
    borders = (beside(spots) != spots) & (spots > 0)
    dimmer = borders & (beside(lightness) > lightness - STANDS_OUT)
    peaks = np.bincount(spots[dimmer.any(axis=0)], minlength=count + 1) == 0
    # A colour that is dotted about is a pattern.
    spot_colours = np.zeros(count + 1, np.int32)
    spot_colours[spots] = colours + 1
    rare = np.bincount(spot_colours)[spot_colours] <= MOST_SPOTS
    is_pale = (lightness > PALE) & (np.hypot(lab[..., 1], lab[..., 2]) < PALE_CHROMA)
    boxes, areas = region_boxes(spots, count), np.bincount(pieces.ravel())
    piece_boxes, others = region_boxes(pieces, len(areas) - 1), beside(pieces)
    sums = [np.bincount(pieces.ravel(), each.ravel()) for each in np.indices(pieces.shape)[::-1]]
    centres = np.transpose(sums / np.maximum(areas, 1)) + 0.5
    found: dict[int, list[Glint]] = {}
    for spot in np.flatnonzero((peaks & rare)[1:]) + 1:
        left, top, right, bottom = boxes[spot - 1].tolist()
        box = np.s_[top:bottom, left:right]
        own = spots[box] == spot
        around = others[:, *box][borders[:, *box] & own]
        host = int(np.bincount(around).argmax())
        is_small = sizes[spot] <= LARGEST_SHARE * areas[host] and areas[host] >= SMALLEST_HOST
        is_shade = (pieces[box][own] == host).any() or is_pale[box][own][0]
        if host and is_small and is_shade and (around == host).mean() >= 0.5:
            patch = Patch(np.where(own, colours[box], CLEAR), left, top)
            steps, rows, columns = np.nonzero((others[:, *box] == host) & borders[:, *box] & own)
            across, down = np.array(SIDES)[steps].T
            ring, centre = (top + rows + down, left + columns + across), centres[host]
            found.setdefault(host, []).append(Glint(patch, ring, centre, int(areas[host])))
    glints = []
    for host, rivals in found.items():
        left, top, right, bottom = piece_boxes[host - 1].tolist()
        box = np.s_[top:bottom, left:right]
        rest = lightness[box][(pieces[box] == host) & ~peaks[spots[box]]].max(initial=0)
        if glint := _chief(rivals, lightness, rest, math.sqrt(areas[host])):
            glints.append(glint)
    return glints


def _chief(rivals: list[Glint], lightness: Field, rest: float, host_side: float) -> Glint | None:
    """Return the one spot that could be the lamp's reflection."""

    def look(glint: Glint) -> float:
        return float(lightness[glint.patch.box][glint.mask][0])

    rivals = [each for each in rivals if look(each) > rest + STANDS_OUT / 2]
    if not 1 <= len(rivals) <= 4:
        return None
    chief, *rest_of_them = sorted(rivals, key=lambda each: (-look(each), -each.mask.sum()))
    for other in rest_of_them:
        if look(other) == look(chief) and other.mask.sum() > 0.3 * chief.mask.sum():
            return None
    is_off_centre = math.dist(chief.middle, chief.centre) > host_side / 9
    return chief if is_off_centre and max(chief.mask.shape) <= 0.55 * host_side else None
