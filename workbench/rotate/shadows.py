"""A shadow that falls the same way in every direction, and finding one that was painted in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.pixels.animation import unpacked
from workbench.pixels.regions import label_regions
from workbench.rotate.finding import Packed
from workbench.rotate.neighbours import CORNERS, Mask, rim, touching
from workbench.rotate.rig.shapes import lightness
from workbench.rotate.selection import ColourName
from workbench.rotate.sprite import CLEAR, Patch, colour_name, enclosing, nearest, packed_colour

FURTHEST_OFFSET = 128
# The shadow's colour is also the outline's if it leaves less than this share of the rim uncovered.
BARE = 0.2
# A shadow with this many alphas has a soft edge.
SOFT_FROM = 4
MOST_CANDIDATES = 16
# The alpha's bits, in a packed colour.
OPAQUE = 0xFF000000


@dataclass(frozen=True)
class Shadow:
    """What the user chose."""

    # Right and down, in the sprite's pixels.
    offset: tuple[int, int] = (2, 2)
    # This is the faintest that a GIF or a cart draws solid. A thin chequered shadow looks frayed.
    colour: ColourName = "#00000080"
    # The colour of a shadow that is painted into the art, which is taken out before turning.
    painted: ColourName | None = None

    def __post_init__(self) -> None:
        if max(map(abs, self.offset)) > FURTHEST_OFFSET:
            raise WorkbenchError(
                f"expected a shadow within {FURTHEST_OFFSET} pixels, "
                f"found {self.offset[0]},{self.offset[1]}"
            )


def cast(silhouettes: Sequence[Patch], shadow: Shadow, scale: float, slot: int) -> Patch:
    """Return the one shadow of all these. Where two overlap, it is no darker."""
    left, top, right, bottom = bounds = enclosing(each.bounds for each in silhouettes)
    cells = np.full((bottom - top, right - left), CLEAR, np.int32)
    for each in silhouettes:
        cells[each.overlap(bounds)[0]][each.cells != CLEAR] = slot
    x, y = (nearest(each * scale) for each in shadow.offset)
    return Patch(cells, left + x, top + y, silhouettes[0].on_pixel).cropped()


def without_painted(frames: Packed, painted: str) -> Packed:
    """Take the painted shadow out of frames that are indexed `[frame, y, x]`."""
    return np.stack([each * ~painted_pixels(each, painted) for each in frames])


def painted_pixels(colours: Packed, painted: str) -> Mask:
    """Return the pixels of a frame that are its painted shadow.

    Where the colour is translucent, at any alpha, it is shadow. Where it is opaque, it is so only
    outside the drawing: eyes and an outline of that colour stay.
    """
    colour = packed_colour(painted)
    inked = colours == colour | OPAQUE
    faint = (colours | OPAQUE == colour | OPAQUE) & ~inked & (colours != 0)
    # Only a soft shadow has an opaque core. Over a flat one, such pixels are tyres or boots.
    if colour < OPAQUE and len(np.unique(colours[faint])) < SOFT_FROM:
        return np.asarray(faint)
    clear = np.pad(faint | (colours == 0), 1, constant_values=True)
    return np.asarray(faint | _outside(np.pad(inked, 1), clear)[1:-1, 1:-1])


def _outside(inked: Mask, clear: Mask) -> Mask:
    """Return the inked pixels that lie outside the drawing and its outline."""
    body = ~inked & ~clear
    if (body & touching(clear)).sum() < BARE * (body & touching(~body)).sum():
        inked = inked & ~touching(body)
        # An outline's square corner is not shadow either. It is known by casting some.
        x, y = _fall(~clear & ~inked, inked)
        height, width = clear.shape
        casts = Patch(np.where(clear, CLEAR, 0), -x, -y).within((0, 0, width, height)) != CLEAR
        inked &= ~(touching(body, CORNERS) & casts)
    labels, _ = label_regions(inked, False)
    return np.isin(labels, labels[inked & touching(clear)])


def rim_colours(colours: Packed) -> list[str]:
    """Return the colours at a frame's edge, which could be its shadow, the likeliest first."""
    edge = colours[rim(colours != 0)]
    # All the alphas of a translucent colour are one choice.
    kinds = np.where(edge < OPAQUE, edge & ~np.uint32(OPAQUE), edge)
    _, firsts, counts = np.unique(kinds, return_index=True, return_counts=True)
    found = edge[firsts[np.argsort(-counts, kind="stable")][:MOST_CANDIDATES]]
    return [
        colour_name(each)
        for each in unpacked(found[np.lexsort((lightness(found), found >= OPAQUE))])
    ]


def marked(colours: Packed, shadow: Shadow, painted: str) -> Shadow:
    """Mark a colour of a frame as its painted shadow. The new one takes its colour and offset."""
    shade = painted_pixels(colours, painted)
    if not shade.any():
        return replace(shadow, painted=painted)
    offset = _fall((colours != 0) & ~shade, shade)
    # Of a soft shadow, this is an alpha from near its middle.
    colour = colour_name(unpacked([np.percentile(colours[shade], 80, method="nearest")])[0])
    return Shadow(offset if any(offset) else shadow.offset, colour, painted)


def _fall(body: Mask, shade: Mask) -> tuple[int, int]:
    """Return the offset at which the body's silhouette best explains a shadow."""
    shape = 2 * body.shape[0], 2 * body.shape[1]
    moved = np.fft.rfft2(body, shape).conj()

    def overlaps(mask: Mask) -> NDArray[np.float64]:
        return np.fft.irfft2(np.fft.rfft2(mask, shape) * moved, shape).round()

    explained = overlaps(shade)
    stray = body.sum() - overlaps(body) - explained
    likeness = explained / np.maximum(shade.sum() + stray, 1)
    down, across = np.meshgrid(*(np.fft.fftfreq(side, 1 / side) for side in shape), indexing="ij")
    likeness[np.maximum(abs(down), abs(across)) > FURTHEST_OFFSET] = 0
    # Of two that are as good, the nearer wins.
    best = np.unravel_index((likeness - 1e-4 * np.hypot(down, across)).argmax(), shape)
    return round(across[best].item()), round(down[best].item())
