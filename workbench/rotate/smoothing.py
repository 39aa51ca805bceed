"""Methods for baking, which guess the drawing's true edges first: RotSprite, and clean edges.

Both enlarge the sprite eight times and sample that. The enlargement holds sources, not colours,
so no colour is invented and every pixel can still be traced.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from workbench.rotate.neighbours import AROUND, beside, shifted
from workbench.rotate.shearing import fold, quarter_turns
from workbench.rotate.sprite import CLEAR, Colours, Patch, Pose, Sources, Sprite

SCALE = 8
# Empty pixels round the enlargement, so that samples near its edge need no test.
BORDER = 2
# RotSprite's candidate offsets, in enlarged pixels. The first wins a tie.
OFFSETS = np.array([(x, y) for y in (0, -1, 1) for x in (0, -1, 1)])
LUMA = (0.299, 0.587, 0.114)
# Rows of the sprite that are enlarged at once, and those beyond them that bear on the result.
BAND, OVERLAP = 160, 3

# Takes some rows of a sprite's sources.
Enlarge = Callable[[Sources, Sprite], Sources]


def _bordered(sprite: Sprite) -> Sources:
    return np.pad(sprite.sources, BORDER, constant_values=CLEAR)


def scale2x(sources: Sources, lookup: Colours) -> Sources:
    """Double the size. A corner takes the colour of the two neighbours there, if they agree."""
    source, colour = shifted(sources, CLEAR), shifted(lookup[sources], CLEAR)
    on_edge = (colour(0, -1) != colour(0, 1)) & (colour(-1, 0) != colour(1, 0))
    doubled = np.empty((2 * sources.shape[0], 2 * sources.shape[1]), np.int32)
    for row, y in enumerate((-1, 1)):
        for column, x in enumerate((-1, 1)):
            rounded = on_edge & (colour(x, 0) == colour(0, y))
            doubled[row::2, column::2] = np.where(rounded, source(x, 0), sources)
    return doubled


def _sample_points(sprite: Sprite, pose: Pose) -> tuple[NDArray[np.intp], int, int]:
    """Return each screen pixel's flat index in the enlargement, and the corner of that grid."""
    left, top, right, bottom = pose.bounds(sprite.width, sprite.height, margin=1)
    across = np.arange(left, right) + 0.5
    down = np.arange(top, bottom)[:, np.newaxis] + 0.5
    x, y = (
        ((a * across + b * down + pivot).clip(-1, side + 1) + BORDER) * SCALE
        for (a, b), pivot, side in zip(
            pose.matrix.T, pose.pivot, (sprite.width, sprite.height), strict=True
        )
    )
    return y.astype(np.intp) * _stride(sprite) + x.astype(np.intp), left, top


def _stride(sprite: Sprite) -> int:
    return (sprite.width + 2 * BORDER) * SCALE


@lru_cache(maxsize=2)
def _lone_pixels(sprite: Sprite) -> NDArray[np.intp]:
    has_like = (beside(sprite.colours, AROUND, CLEAR) == sprite.colours).any(axis=0)
    return np.flatnonzero(~has_like & (sprite.colours != CLEAR))


def _with_lone_pixels(turned: Patch, sprite: Sprite, pose: Pose) -> Patch:
    """Put back the eyes and lamps that fell between the samples."""
    lone, shown = _lone_pixels(sprite), np.zeros(len(sprite.lookup), np.bool_)
    shown[turned.cells] = True
    missed = lone[~shown[lone]]
    middles = np.column_stack([missed % sprite.width, missed // sprite.width]) + 0.5
    x, y = np.floor((middles - pose.pivot) @ pose.matrix.T).astype(np.intp).T
    turned.cells[y - turned.top, x - turned.left] = missed
    return turned


def _sampled(sprite: Sprite, enlarge: Enlarge, points: NDArray[np.intp]) -> Sources:
    """Look points up in the enlargement, a band at a time. The whole could take gigabytes."""
    if sprite.height + 2 * BORDER <= BAND:
        return _band(sprite, enlarge, 0).take(points)
    band_size, sources = BAND * SCALE * _stride(sprite), np.empty(points.shape, np.int32)
    bands = points // band_size
    for number in range(bands.max() + 1):
        inside = bands == number
        sources[inside] = _band(sprite, enlarge, number).take(points[inside] % band_size)
    return sources


@lru_cache(maxsize=6)
def _band(sprite: Sprite, enlarge: Enlarge, number: int) -> Sources:
    above = min(number * BAND, OVERLAP)
    rows = _bordered(sprite)[number * BAND - above : (number + 1) * BAND + OVERLAP]
    return enlarge(rows, sprite)[above * SCALE :]


def _thrice_doubled(sources: Sources, sprite: Sprite) -> Sources:
    for _ in range(3):
        sources = scale2x(sources, sprite.lookup)
    return sources


def _on_boundary(sources: Sources, sprite: Sprite) -> Sources:
    """Return 1 where the colours of RotSprite's enlargement meet."""
    big = shifted(sprite.lookup[_thrice_doubled(sources, sprite)], CLEAR)
    return np.asarray((big(-1, 0) != big(1, 0)) | (big(0, -1) != big(0, 1)), np.int32)


def rotsprite(sprite: Sprite, pose: Pose) -> Patch:
    """Xenowhirl's method: sample at the offset that meets fewest boundaries, then mend details."""
    if not fold(pose.angle)[1]:
        return quarter_turns(sprite, pose)
    points, left, top = _sample_points(sprite, pose)
    shifts = OFFSETS @ (1, _stride(sprite))
    doubts = _sampled(sprite, _on_boundary, points.ravel() + shifts[:, np.newaxis]).sum(axis=1)
    sources = _sampled(sprite, _thrice_doubled, points + shifts[doubts.argmin()])
    return _with_lone_pixels(Patch(sources, left, top), sprite, pose)


def _slice_corners(enlarged: Sources, sources: Sources, sprite: Sprite) -> None:
    """Cut the bottom right corner off each pixel that a slope passes by.

    A slope is the same colour to the right and below. It runs at 45 degrees, or at two to one
    where that colour carries on.
    """
    colour, right = shifted(sprite.lookup[sources], CLEAR, 2), shifted(sources, CLEAR)(1, 0)
    own, ink = colour(0, 0), colour(1, 0)
    shallow, steep = colour(-1, 1) == ink, colour(1, -1) == ink
    square_corner = shallow & steep & (colour(1, 1) == ink)

    # Where two diagonals cross, the rarer colour is a line and the other is its background.
    # If they are as common, the darker is an outline.
    crossing = colour(1, 1) == own
    nearby = [colour(x, y) for y in range(-1, 3) for x in range(-1, 3)]
    lead = sum((each == own).astype(np.int8) - (each == ink) for each in nearby)
    lightness = np.append(sprite.palette[:, :3] @ LUMA, np.inf)
    ink_wins = (lead > 0) | ((lead == 0) & (lightness[ink] < lightness[own]))

    sliced = (ink == colour(0, 1)) & (ink != own) & ~square_corner & (~crossing | ink_wins)
    shallow &= sliced & (colour(-1, 0) == own) & ~steep
    steep &= sliced & (colour(0, -1) == own) & (colour(-1, 1) != ink)
    y, x = (np.indices((SCALE, SCALE)) + 0.5) / SCALE
    blocks = enlarged.transpose(0, 2, 1, 3)
    for pixels, cut in (sliced, x + y >= 1.5), (shallow, x / 2 + y > 1), (steep, x + y / 2 > 1):
        blocks[pixels] = np.where(cut, right[pixels, np.newaxis, np.newaxis], blocks[pixels])


def _sliced(sources: Sources, sprite: Sprite) -> Sources:
    height, width = sources.shape
    enlarged = sources.repeat(SCALE, 0).repeat(SCALE, 1).reshape(height, SCALE, width, SCALE)
    for y in 1, -1:
        for x in 1, -1:
            _slice_corners(enlarged[::y, ::y, ::x, ::x], sources[::y, ::x], sprite)
    return enlarged.reshape(height * SCALE, width * SCALE)


def clean_edge(sprite: Sprite, pose: Pose) -> Patch:
    """After torcado's cleanEdge: staircases become straight slopes, and square corners stay."""
    if not fold(pose.angle)[1]:
        return quarter_turns(sprite, pose)
    points, left, top = _sample_points(sprite, pose)
    turned = Patch(_sampled(sprite, _sliced, points), left, top)
    return _with_lone_pixels(turned, sprite, pose)
