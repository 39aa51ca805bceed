"""Sorts the art's colours into ramps: the shades of one material, from dark to light."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.animation import AlphaPalette, packed
from workbench.pixels.quantize import oklab
from workbench.rotate.light.choices import Light, Ramp
from workbench.rotate.light.grids import Field, Labels
from workbench.rotate.neighbours import SIDES, Mask, beside
from workbench.rotate.sprite import CLEAR, NO_COLOUR, Sprite, colour_name, packed_colour

# The ramp of a colour that is in none: the outline, what the user marked, or a half-clear colour.
UNLIT = -1
# Art with more colours, or with colours closer than ALIKE in Oklab, is shaded in its commonest.
MOST_SHADES, ALIKE = 64, 0.022
# The largest step of lightness in a ramp, and the least that makes another level.
LARGEST_STEP, LEAST_STEP = 0.3, 0.015
# Chroma below GREY is no tint. A grey is not a shade of anything above VIVID.
GREY, VIVID = 0.02, 0.075
# How far two shades of a ramp may differ in tint: at one lightness, and for each unit between them.
TINT_SLACK, HUE_SHIFT = 0.03, 0.36
# The furthest that the tint may go back the way that it came.
ZIGZAG = 0.024


@dataclass(frozen=True, eq=False)
class Ramps:
    """The arrays are indexed by palette slot, and have one more entry, for CLEAR."""

    palette: AlphaPalette
    # How many pixels have it.
    counts: NDArray[np.int64]
    # In Oklab.
    lab: Field
    # The slot that stands for it: itself, unless a commoner colour is nearly the same.
    shade: Labels
    ramp: Labels
    level: Labels
    is_outline: Mask
    # For each ramp, the largest first: the commonest slot of each level, from dark to light.
    ladders: list[Labels]

    def shades_of(self, sprite: Sprite) -> NDArray[np.uint32]:
        """Return the packed colour that stands for each pixel's, or 0 if that is not solid.

        The sprite's palette may have grown since the ramps were found.
        """
        slots = np.minimum(sprite.colours, len(self.palette))
        return np.asarray(np.append(packed(self.palette), np.uint32(0))[self.shade[slots]])

    def names(self, ramp: int) -> Ramp:
        """Return the shades of a ramp, or the solid colours that are UNLIT, from dark to light."""
        stands = (self.shade == np.arange(len(self.shade))) & (self.counts > 0)
        slots = np.flatnonzero(stands & (self.ramp == ramp))
        colours = self.palette[slots[np.argsort(self.lab[slots, 0])]]
        return tuple(colour_name(each) for each in colours if each[3] == 255)


def find_ramps(frames: Sequence[Sprite], light: Light) -> Ramps:
    palette = max((each.palette for each in frames), key=len)
    rgba = np.concatenate([palette, NO_COLOUR])
    drawn = np.concatenate([each.colours[each.colours != CLEAR] for each in frames])
    counts = np.bincount(drawn, minlength=len(rgba))
    lab, solid = oklab(rgba[:, :3]), (rgba[:, 3] == 255) & (counts > 0)
    *made, unlit = (
        np.isin(packed(rgba), [packed_colour(name) for name in names]) & solid
        for names in (*light.ramps, light.unlit)
    )
    chosen = np.any([*made, unlit], axis=0)
    shade = _shades(lab, counts, solid, chosen)
    shades, shade_number = np.unique(shade, return_inverse=True)
    grids = [np.where(each.colours == CLEAR, CLEAR, shade_number[each.colours]) for each in frames]
    is_outline = _outlines(grids, np.where(solid, lab[:, 0], 0)[shades]) | ~solid[shades]
    free = ~is_outline & ~chosen[shades]
    groups = _grouped(lab[shades], _borders(grids, len(shades)), free)
    for number, members in enumerate(made):
        groups[members[shades]] = len(shades) + number
    groups[unlit[shades]] = UNLIT
    group = groups[shade_number]
    ramp, level = np.full_like(shade, UNLIT), np.zeros_like(shade)
    ladders: list[Labels] = []
    for each in sorted(set(groups.tolist()) - {UNLIT}, key=lambda n: -counts[group == n].sum()):
        ramp[group == each] = len(ladders)
        levels = _levels(shades[groups == each], lab[:, 0])
        for number, slots in enumerate(levels):
            level[slots] = number
        ladders.append(_even([max(slots, key=counts.item) for slots in levels], lab))
    outline = is_outline[shade_number] & (ramp == UNLIT)
    return Ramps(palette, counts, lab, shade, ramp, level[shade], outline, ladders)


def _even(ladder: list[int], lab: Field) -> Labels:
    """Replace each shade that is off tint and can be spared, so that the light never spreads it."""
    looks = lab[ladder]
    for number in range(1, len(ladder)):
        near = looks[abs(looks[:, 0] - looks[number, 0]) < 0.1, 1:]
        away = np.linalg.norm(near - np.median(near, axis=0), axis=1)
        own = math.dist(looks[number, 1:], np.median(near, axis=0))
        if len(near) >= 4 and own > 2 * np.median(away) + 0.008:
            ladder[number] = ladder[number - 1]
    return np.array(ladder, np.int32)


def _levels(slots: Labels, lightness: Field) -> list[list[int]]:
    levels: list[list[int]] = []
    for slot in sorted(slots.tolist(), key=lightness.item):
        if not levels or lightness[slot] - lightness[levels[-1][0]] >= LEAST_STEP:
            levels.append([])
        levels[-1].append(slot)
    return levels


def _shades(lab: Field, counts: NDArray[np.int64], solid: Mask, chosen: Mask) -> Labels:
    """Return the colour that stands for each colour. CLEAR's does if it is not solid."""
    shade = np.full(len(lab), len(lab) - 1, np.int32)
    distance = np.where(solid, np.inf, 0)
    for taken in range(MOST_SHADES + int(chosen.sum())):
        waiting = chosen & (distance > 0)
        needs = waiting if waiting.any() else counts * (distance >= ALIKE)
        if not needs.any():
            break
        # The last few places go to colours far from any so far, however rare.
        colour = np.argmax(needs * (distance**2 if taken > MOST_SHADES // 2 else 1))
        away = np.linalg.norm(lab - lab[colour], axis=1)
        shade[away < distance] = colour
        distance = np.minimum(distance, away)
    return shade


def _borders(grids: Sequence[Labels], count: int) -> Field:
    """Count the sides that each two shades share."""
    borders = np.zeros(count * count)
    for grid in grids:
        others = beside(grid, beyond=CLEAR)
        meets = (grid != CLEAR) & (others != CLEAR) & (others != grid)
        borders += np.bincount((grid * count + others)[meets], minlength=count * count)
    return borders.reshape(count, count)


def _outlines(grids: Sequence[Labels], lightness: Field) -> Mask:
    """Find the shades that run round the silhouette. A shadow lies along one side only."""
    count = len(lightness)
    sides, on_rim, area = np.zeros((len(SIDES), count)), np.zeros(count), np.zeros(count)
    for grid in grids:
        exposed = (beside(grid, beyond=CLEAR) == CLEAR) & (grid != CLEAR)
        sides += [np.bincount(grid[each], minlength=count) for each in exposed]
        on_rim += np.bincount(grid[exposed.any(axis=0)], minlength=count)
        area += np.bincount(grid[grid != CLEAR], minlength=count)
    share = sides / np.maximum(sides.sum(axis=1, keepdims=True), 1)
    is_dark = lightness < (lightness @ area) / max(area.sum(), 1) - 0.05
    is_thin = on_rim > 0.6 * area
    all_round = (share.min(axis=0) > 0.5) & (is_dark | is_thin)
    mostly = (share.min(axis=0) > 0.1) & (share.mean(axis=0) > 0.25) & is_dark & is_thin
    return np.asarray(all_round | mostly | ((lightness < 0.12) & (on_rim > 0)))


def _gaps(lab: Field) -> Field:
    """Tell how unlike each two colours are, where 1 is the most for neighbours in a ramp.

    Artists shift the hue along a ramp, so colours far apart in lightness may differ more in tint.
    """
    tint = lab[:, 1] + 1j * lab[:, 2]
    chroma, steps = abs(tint), abs(lab[:, :1] - lab[:, 0])
    paler = abs(chroma[:, None] - chroma)
    hue = np.sqrt(np.maximum(abs(tint[:, None] - tint) ** 2 - paler**2, 0))
    gaps = np.hypot(hue, 0.45 * paler) / (TINT_SLACK + HUE_SHIFT * np.minimum(steps, 0.4))
    clash = (chroma[:, None] < GREY) & (chroma > VIVID)
    clash |= ((tint[:, None] * tint.conj()).real < 0) & (np.minimum.outer(chroma, chroma) > 0.045)
    return np.asarray(np.where(clash | clash.T, np.maximum(gaps, 2), gaps))


def _zigzag(lab: Field) -> float:
    """Tell how far the tint swings to and fro from dark to light, as it does in two mixed ramps."""
    steps = np.diff(lab[np.argsort(lab[:, 0])], axis=0)
    rises, tints = steps[:, 0], steps[:, 1:]
    lengths = np.linalg.norm(tints, axis=1)
    backwards = -(tints[1:] * tints[:-1]).sum(axis=1) / (
        np.maximum(lengths[1:], lengths[:-1]) + 1e-9
    )
    # Many a ramp is most vivid in its middle, and turns there between well-spaced shades.
    return float((backwards - 0.2 * np.minimum(rises[1:], rises[:-1])).max(initial=0))


def _grouped(lab: Field, borders: Field, free: Mask) -> Labels:
    """Join the shades that touch, the likeliest first, while each group still looks like a ramp."""
    gaps, groups = _gaps(lab), np.where(free, np.arange(len(lab)), UNLIT).astype(np.int32)
    lengths = np.maximum(borders.sum(axis=1), 1)
    closeness = borders / np.sqrt(np.outer(lengths, lengths))
    may_join = (closeness > 0.03) & (gaps < 1) & (abs(lab[:, :1] - lab[:, 0]) < LARGEST_STEP)
    pairs = np.argwhere(np.triu(may_join & np.outer(free, free)))
    for first, second in sorted(pairs.tolist(), key=lambda p: gaps[*p] - closeness[*p]):
        ours, theirs = groups == groups[first], groups == groups[second]
        between = gaps[np.ix_(ours, theirs)]
        if between.max() < 1.5 and between.mean() < 1 and _zigzag(lab[ours | theirs]) < ZIGZAG:
            groups[theirs] = groups[first]
    return groups
