"""Keeps a faint shadow in a GIF, a RIF or a cart, which have no partial transparency."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.animation import packed
from workbench.pixels.quantize import OPAQUE_FROM
from workbench.rotate.reel import Reel
from workbench.rotate.sprite import CLEAR, Colours, Patch, packed_colour, slot_counts

# An area of the art with less alpha than this is too faint to draw at half strength.
FAINTEST_AREA = 32
CHEQUERED = "faint areas, such as a shadow, are drawn on every other pixel"


def chequered(reel: Reel) -> Reel:
    """Draw the faint areas solid, on every other pixel."""
    is_half = _half_tones(reel)
    if not is_half.any():
        return reel

    def thinned(patch: Patch) -> Patch:
        # Counted from the pivot, so that the pattern stands still as the sprite turns.
        is_gap = (np.indices(patch.cells.shape).sum(axis=0) + patch.left + patch.top) % 2 == 1
        cells = np.where(is_half[patch.cells] & is_gap, np.int32(CLEAR), patch.cells)
        return replace(patch, cells=cells)

    palette = reel.palette.copy()
    palette[is_half[:-1], 3] = 255
    pictures = [list(map(thinned, frames)) for frames in reel.pictures]
    return replace(reel, palette=palette, pictures=pictures, is_chequered=True)


def _half_tones(reel: Reel) -> NDArray[np.bool_]:
    """Return which faint colours are the cast shadow's, or fill areas as a painted one does.

    The rest are soft edges, which would look ragged. The last entry is for CLEAR.
    """
    palette, alpha = reel.palette, reel.palette[:, 3]
    is_half = (alpha > 0) & (alpha < OPAQUE_FROM)
    if is_half.any():
        pictures = [each.cells for frames in reel.pictures for each in frames]
        counts = slot_counts(pictures, len(palette))
        in_areas = slot_counts((each[_in_squares(each)] for each in pictures), len(palette))
        is_wanted = (2 * in_areas > counts) & (alpha >= FAINTEST_AREA)
        if reel.shadow:
            is_wanted |= packed(palette) == packed_colour(reel.shadow)
        is_half &= is_wanted & (counts > 0)
    return np.append(is_half, False)


def _in_squares(cells: Colours) -> NDArray[np.bool_]:
    """Return the pixels that are part of a 2x2 square of one colour."""
    corner = cells[:-1, :-1]
    whole = (corner == cells[1:, :-1]) & (corner == cells[:-1, 1:]) & (corner == cells[1:, 1:])
    padded = np.pad(whole, 1)
    return np.asarray(padded[:-1, :-1] | padded[1:, :-1] | padded[:-1, 1:] | padded[1:, 1:])
