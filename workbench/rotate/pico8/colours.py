"""What becomes of a sprite's colours in a cart, which has 16 and no partial transparency."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.pixels.animation import AlphaPalette
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8
from workbench.pixels.quantize import OPAQUE_FROM, nearest_slots, quantize
from workbench.rotate.half_tones import CHEQUERED
from workbench.rotate.sprite import CLEAR, Colours, slot_counts


def pico8_slots(palette: AlphaPalette) -> Colours:
    """Return a table from colours to PICO-8's nearest. Faint colours, and CLEAR, give CLEAR."""
    colours = np.ascontiguousarray(palette[:, :3])
    if len(colours) > 256:
        slots = nearest_slots(colours, PICO8)
    else:
        every_slot = np.arange(len(colours), dtype=np.uint8)[np.newaxis]
        slots = quantize(IndexedImage(every_slot, colours), PICO8).image.pixels[0]
    table = np.where(palette[:, 3] < OPAQUE_FROM, CLEAR, slots.astype(np.int32))
    return np.append(table, np.int32(CLEAR))


def cart_slots(
    palette: AlphaPalette, shown: list[Colours], wanted: int | None
) -> tuple[NDArray[np.uint8], int]:
    """Return a table from colours to PICO-8's nearest, and the slot that it gives to CLEAR.

    That slot is `wanted` if no visible pixel needs it. It is CLEAR if no slot is needed or free.
    """
    table = pico8_slots(palette)
    taken = {slot for each in shown for slot in np.unique(table[each]).tolist()}
    free = [slot for slot in (wanted or 0, *range(16)) if 0 <= slot < 16 and slot not in taken]
    if not free and CLEAR in taken:
        raise WorkbenchError(
            "the sprite shows all 16 of PICO-8's colours, but a cart needs one for transparency"
        )
    key = free[0] if free else CLEAR
    return np.where(table == CLEAR, max(key, 0), table).astype(np.uint8), key


def colour_remark(
    palette: AlphaPalette, pictures: Sequence[Colours], has_chequers: bool = False
) -> str:
    """Say how these pictures will differ in a cart. It is empty if they will not."""
    used = palette[slot_counts(pictures, len(palette)) > 0]
    alpha, own = used[:, 3], set(map(bytes, PICO8))
    lacking = len(set(map(bytes, used[alpha >= OPAQUE_FROM, :3])) - own)
    is_faint = alpha < OPAQUE_FROM
    fates = {
        CHEQUERED: has_chequers,
        "pixels that are at least half opaque are solid": (alpha[~is_faint] < 255).any(),
        f"{'other ' * has_chequers}faint pixels are left out": alpha[is_faint].any(),
    }
    changes = ", and ".join(text for text, happens in fates.items() if happens)
    remarks = [f"a cart has no partial transparency, so {changes}"] * bool(changes)
    remarks += [f"PICO-8 lacks {lacking:,} of the colours, which get its nearest"] * bool(lacking)
    return "; ".join(remarks)
