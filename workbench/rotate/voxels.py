"""Gets a stack's slices ready to be seen from any side. A voxel is a pixel of a slice."""

from itertools import starmap

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.animation import AlphaPalette, opaque, packed
from workbench.pixels.palettes import PICO8
from workbench.pixels.quantize import HUE_FIRST, oklab
from workbench.pixels.regions import first_of_each_group, label_regions
from workbench.rotate.neighbours import AROUND, CORNERS, Mask, rim, shifted, touching
from workbench.rotate.sprite import CLEAR, Colours

# Palette slots, indexed `[slice, y, x]` from the ground up, or `[y, x]` for one slice.
Voxels = NDArray[np.signedinteger]
Places = NDArray[np.float64]

# A bridge covers what lies this far towards its corner from a voxel's middle, across plus down.
# That makes a diagonal line of voxels a whole pixel thick.
BRIDGE = 0.29
# A colour is a model's filling if less than this share of its voxels is on the surface.
FILLING = 0.05
# A sealed space of fewer voxels is a part of the drawing.
SMALLEST_HOLLOW = 12
# How many voxels deep a slope can let us see.
LINING = 2
# Where a hidden voxel looks for the skin's colour. The first that has one wins.
FROM_SKIN = (-1, 0), (1, 0), (0, -1), (0, 1)
# Red, green and blue are multiplied by these for the two shades, which lean to blue.
DIMMING = np.array([(0.82, 0.82, 0.88), (0.62, 0.62, 0.72)])
# In Oklab: a colour of the art's own stands in for a shade that is this near.
NEAR = 0.04


def lined(cells: Voxels, is_opaque: Mask) -> Voxels:
    """Thicken a model's skin inwards, over its filling and into its hollows.

    Slices that step back on a slope show what is just under the surface, as speckle or holes.
    `is_opaque` is by slot, with a last entry for CLEAR. Each slice needs an empty rim.
    """
    solid = is_opaque[cells]
    enclosed = _enclosed(~solid)
    solid |= enclosed
    buried = solid & ~rim(solid)
    buried[:-1] &= solid[1:]
    buried[-1] = False
    inner, outer = (
        np.bincount(cells[each & (cells != CLEAR)], minlength=len(is_opaque))
        for each in (buried, ~buried)
    )
    hidden = enclosed | (outer < FILLING * (inner + outer))[cells] & buried
    cells = cells.copy()
    for _ in range(LINING if hidden.any() else 0):
        for skin in starmap(shifted(np.where(hidden, CLEAR, cells), CLEAR), FROM_SKIN):
            reached = hidden & (skin != CLEAR)
            cells[reached], hidden[reached] = skin[reached], False
    return cells


def _enclosed(empty: Mask) -> Mask:
    """Return the empty voxels that cannot be reached from the sides or from above."""
    # The slices' rims join up, so all that is outside any of them gets the first label.
    labels, count = label_regions(empty.reshape(-1, empty.shape[2]), False, at_corners=False)
    labels = labels.reshape(empty.shape)
    joined = empty[:-1] & empty[1:] & (labels[:-1] != labels[1:])
    groups = first_of_each_group(count + 1, labels[:-1][joined], labels[1:][joined])
    sizes = np.bincount(groups, np.bincount(labels.ravel()), count + 1)
    sizes[0] = sizes[groups[labels[-1]]] = 0
    return np.asarray((sizes >= SMALLEST_HOLLOW)[groups][labels])


class Samples:
    """Places on a slice. If `exact`, each takes its voxel's own colour, as quarter turns need."""

    def __init__(self, x: Places, y: Places, width: int, exact: bool) -> None:
        # Flat indices into a slice.
        self.cells = y.astype(np.intp) * width + x.astype(np.intp)
        leans = np.stack([(x % 1 - 0.5) * a + (y % 1 - 0.5) * b for a, b in CORNERS]) * (not exact)
        # The middle of each voxel is its region 0, and its corners follow.
        region = (leans.max(axis=0) > 0.5) * (1 + leans.argmax(axis=0))
        self.regions = self.cells * (1 + len(CORNERS)) + region
        # A bit for each corner that the place is near enough to lie on a bridge over.
        self.near = np.packbits(leans > BRIDGE, axis=0)[0]


class StraightSlice:
    """A slice with its slopes made straight, so that they do not turn as ragged stairs."""

    def __init__(self, cells: Voxels) -> None:
        self.cells = cells
        at = shifted(cells, CLEAR)
        regions, gaps, drawn = [cells], [], cells != CLEAR
        self._bridges = cells.copy()
        for x, y in CORNERS:
            # A corner takes the colour of the two neighbours there, if they are steps of a slope.
            ink, is_across = at(x, 0), at(x, y) != CLEAR
            is_slope = (ink == at(0, y)) & (at(-x, 0) != ink) & (at(0, -y) != ink)
            is_square = (at(x, y) == ink) & (at(x, -y) == ink) & (at(-x, y) == ink)
            is_link = (ink == CLEAR) & is_across
            regions.append(np.where(is_slope & ~is_square & ~is_link, ink, cells))
            # Two voxels that meet only at a corner are joined by a bridge.
            gaps.append(~drawn & ~is_across & (ink != CLEAR) & (at(0, y) != CLEAR))
            np.copyto(self._bridges, ink, where=gaps[-1])
        self._regions, self._gaps = np.stack(regions, axis=-1), np.packbits(gaps, axis=0)[0]
        self._has_gaps = self._gaps.any()
        # The voxels that no other touches.
        self.posts = drawn & ~touching(drawn, AROUND)
        self.post_places = np.argwhere(self.posts)

    def sampled(self, samples: Samples) -> Colours:
        colours: Colours = self._regions.take(samples.regions).astype(np.int32)
        if self._has_gaps:
            bridged = self._gaps.take(samples.cells) & samples.near != 0
            colours[bridged] = self._bridges.take(samples.cells[bridged])
        return colours


def shades(palette: AlphaPalette, cells: Voxels) -> NDArray[np.uint32]:
    """Return each slot's packed colour and its two shades, shaped (slots, 3).

    The palette's own colours are used where they are near. Art in PICO-8's gets no others.
    """
    used = np.flatnonzero(np.bincount(cells[cells != CLEAR], minlength=len(palette)))
    is_pico8 = np.isin(packed(palette[used]), packed(opaque(PICO8))).all()
    own = opaque(PICO8) if is_pico8 else palette[palette[:, 3] == 255][:256]
    found, labs = np.repeat(palette[:, np.newaxis], 3, axis=1), oklab(own[:, :3])
    for slot in used[palette[used, 3] == 255]:
        lightness = oklab(palette[slot, :3])[0]
        for shade, dimming in enumerate(DIMMING, 1):
            wanted = (palette[slot, :3] * dimming).round().astype(np.uint8)
            distances = np.linalg.norm((labs - oklab(wanted)) * HUE_FIRST, axis=1)
            # PICO-8 has too few colours for two shades of each, so the first may be none.
            least = -1e-6 if is_pico8 and shade == 1 else 0.01 * shade
            distances[labs[:, 0] > lightness - least] = np.inf
            is_near = distances.min(initial=np.inf) < (np.inf if is_pico8 else NEAR)
            found[slot, shade, :3] = own[distances.argmin(), :3] if is_near else wanted
    return packed(found)
