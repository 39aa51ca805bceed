"""What becomes of a sprite's colours in a cart, which has 16 and no partial transparency."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.animation import AlphaPalette, packed
from workbench.pixels.palettes import PICO8
from workbench.pixels.quantize import OPAQUE_FROM
from workbench.rotate.bake import Bake
from workbench.rotate.sprite import CLEAR, Colours, Patch, packed_colour

# An area of the art with less alpha than this is too faint to draw at half strength.
FAINTEST_AREA = 32


def chequered(bake: Bake, patches: Sequence[Patch]) -> tuple[AlphaPalette, list[Patch], str]:
    """Draw the faint parts of some of a bake's frames on every other pixel.

    Return a palette in which those are opaque, the frames, and a remark on the colours.
    """
    cells, palette = [each.cells for each in patches], bake.palette.copy()
    is_half = _half_tones(bake, cells)
    palette[is_half[:-1], 3] = 255
    # Counted from the pivot, so that the pattern stands still as the sprite turns.
    odd = [(np.indices(it.cells.shape).sum(axis=0) + it.left + it.top) % 2 == 1 for it in patches]
    thinned = [
        replace(patch, cells=np.where(is_half[patch.cells] & gaps, np.int32(CLEAR), patch.cells))
        for patch, gaps in zip(patches, odd, strict=True)
    ]
    return palette, thinned, colour_remark(palette, cells, has_chequers=bool(is_half.any()))


def colour_remark(
    palette: AlphaPalette, pictures: Sequence[Colours], has_chequers: bool = False
) -> str:
    """Say how these pictures will differ in a cart. It is empty if they will not."""
    used = palette[_counts(pictures, len(palette)) > 0]
    alpha, own = used[:, 3], set(map(bytes, PICO8))
    lacking = len(set(map(bytes, used[alpha >= OPAQUE_FROM, :3])) - own)
    fates = {
        "faint areas, such as a shadow, are drawn on every other pixel": has_chequers,
        "pixels that are at least half opaque are solid": np.any(
            (alpha >= OPAQUE_FROM) & (alpha < 255)
        ),
        f"{'other ' * has_chequers}faint pixels are left out": np.any(
            (alpha > 0) & (alpha < OPAQUE_FROM)
        ),
    }
    changes = ", and ".join(text for text, happens in fates.items() if happens)
    remarks = [f"a cart has no partial transparency, so {changes}"] * bool(changes)
    remarks += [f"PICO-8 lacks {lacking:,} of the colours, which get its nearest"] * bool(lacking)
    return "; ".join(remarks)


def _half_tones(bake: Bake, pictures: Sequence[Colours]) -> NDArray[np.bool_]:
    """Return which faint colours are the cast shadow's, or fill areas as a painted one does.

    The rest are soft edges, which would look ragged. The last entry is for CLEAR.
    """
    palette, shadow = bake.palette, bake.setup.rig.shadow
    counts, alpha = _counts(pictures, len(palette)), palette[:, 3]
    in_areas = _counts([each[_in_squares(each)] for each in pictures], len(palette))
    is_wanted = (2 * in_areas > counts) & (alpha >= FAINTEST_AREA)
    if shadow:
        is_wanted |= packed(palette) == packed_colour(shadow.colour)
    return np.append(is_wanted & (counts > 0) & (alpha > 0) & (alpha < OPAQUE_FROM), False)


def _in_squares(cells: Colours) -> NDArray[np.bool_]:
    """Return the pixels that are part of a 2x2 square of one colour."""
    corner = cells[:-1, :-1]
    whole = (corner == cells[1:, :-1]) & (corner == cells[:-1, 1:]) & (corner == cells[1:, 1:])
    padded = np.pad(whole, 1)
    return np.asarray(padded[:-1, :-1] | padded[1:, :-1] | padded[:-1, 1:] | padded[1:, 1:])


def _counts(pictures: Sequence[Colours], slots: int) -> NDArray[np.int64]:
    counts = (np.bincount(each[each != CLEAR], minlength=slots) for each in pictures)
    return sum(counts, np.zeros(slots, np.int64))
