"""Keeps two shades that touch from becoming one flat colour, where the palette has room."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import Palette
from workbench.pixels.quantize import HUE_FIRST, oklab

# With more colours than this, a picture has gradients, which an odd slot would put bands in.
MOST_COLOURS = 32
# In Oklab: the least difference that an artist means, and the most lightness that a shade may gain
# or lose.
VISIBLE, MOST_LIGHTNESS = 0.01, 0.3
# Colours with less chroma than this are greys. Others are of one hue within this angle.
GREY, SAME_HUE = 0.04, np.radians(35)

Lab = NDArray[np.float64]


def kept_apart(
    image: IndexedImage, slots: Mapping[bytes, int], palette: Palette
) -> dict[bytes, int]:
    """Return a free slot for some of the colours that touch another with the same one of `slots`.

    The longest borders go first. The lighter shade stays the lighter, and a colour that the palette
    has never moves.
    """
    if len(slots) > MOST_COLOURS:
        return {}
    targets = oklab(palette)
    labs = dict(zip(slots, oklab(np.array([list(each) for each in slots], np.uint8)), strict=True))
    moved: dict[bytes, int] = {}
    for pair, _ in _borders(image).most_common():
        slot = slots[pair[0]]
        is_visible = np.linalg.norm(labs[pair[0]] - labs[pair[1]]) >= VISIBLE
        if slot != slots[pair[1]] or moved.keys() & pair or not is_visible:
            continue
        taken = {palette[each].tobytes() for each in (*slots.values(), *moved.values())}
        options = [
            (_distance(labs[mover], target) - _distance(labs[mover], targets[slot]), mover, free)
            for mover, other in (pair, pair[::-1])
            for free, target in enumerate(targets)
            if mover != palette[slot].tobytes()
            and palette[free].tobytes() not in taken
            and _suits(labs[mover], target)
            and (target[0] - targets[slot][0]) * (labs[mover][0] - labs[other][0]) >= 0
        ]
        if options:
            _, mover, free = min(options)
            moved[mover] = free
    return moved


def _distance(first: Lab, second: Lab) -> float:
    return float(np.linalg.norm((first - second) * HUE_FIRST))


def _suits(colour: Lab, slot: Lab) -> bool:
    """Tell whether a slot could pass for a lighter or darker shade of a colour."""
    tint, other = complex(*colour[1:]), complex(*slot[1:])
    if min(abs(tint), abs(other)) < GREY:
        is_alike = abs(tint - other) < GREY
    else:
        is_alike = bool(abs(np.angle(other / tint)) <= SAME_HUE)
    return is_alike and bool(abs(colour[0] - slot[0]) <= MOST_LIGHTNESS)


def _borders(image: IndexedImage) -> Counter[tuple[bytes, bytes]]:
    """Count the sides that each two colours share."""
    shown = np.ones(image.pixels.shape, np.bool_) if image.mask is None else ~image.mask
    borders: Counter[tuple[bytes, bytes]] = Counter()
    for pixels, visible in (image.pixels, shown), (image.pixels.T, shown.T):
        meets = visible[1:] & visible[:-1] & (pixels[1:] != pixels[:-1])
        counts = np.bincount(pixels[1:][meets].astype(np.uint16) * 256 + pixels[:-1][meets])
        for pair in np.flatnonzero(counts).tolist():
            first, second = sorted(image.palette[each].tobytes() for each in divmod(pair, 256))
            borders[first, second] += int(counts[pair])
    return borders
