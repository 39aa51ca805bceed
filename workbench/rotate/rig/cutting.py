"""Cuts a part out of a flat picture, fills the hole behind it, and closes both outlines.

Whatever is painted on the picture stays inside the hole, so at rest the part hides all of it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from workbench.pixels.regions import label_regions
from workbench.rotate.finding import Packed
from workbench.rotate.neighbours import AROUND, CORNERS, Mask, beside, middles, rim, touching
from workbench.rotate.rig.shapes import inks_of

# A lasso is drawn this many times larger, to find the pixels whose middles it holds.
FINENESS = 3
# Directions in which the hole's surroundings are measured, to find the area that they span.
SPANS = 16
# A speck of up to this many pixels was caught by accident.
CRUMB = 3
# The cells that decide a filled pixel's colour. The sides count twice, and the first wins a tie.
VOTERS = 2 * ((0, 1), (1, 0), (0, -1), (-1, 0)) + CORNERS


class Severed(NamedTuple):
    part: Packed
    # What is left of the picture.
    rest: Packed


def lassoed(lasso: Sequence[tuple[float, float]], shape: tuple[int, ...]) -> Mask:
    picture = Image.new("1", (shape[1] * FINENESS, shape[0] * FINENESS))
    if len(lasso) > 2:
        corners = [(x * FINENESS - 0.5, y * FINENESS - 0.5) for x, y in lasso]
        ImageDraw.Draw(picture).polygon(corners, fill=1)
    return np.asarray(picture)[FINENESS // 2 :: FINENESS, FINENESS // 2 :: FINENESS]


def sever(colours: Packed, lasso: Mask) -> Severed:
    drawn, inks = colours != 0, inks_of(colours)
    ink = np.isin(colours, inks)
    paint = drawn & ~ink
    # The part takes its outline along, wherever exactly the lasso ran.
    hole = (lasso & drawn) | (ink & touching(lasso & paint))
    # Outline that borders only the rest stays behind, or it would stick out of the part.
    hole &= ~(_stranded(ink, paint & hole) & touching(paint & ~hole))
    hole |= _stranded(ink & ~hole, paint & ~hole) & touching(hole, AROUND)
    hole |= _shreds(ink & ~hole, hole, drawn)
    hole &= ~_crumbs(hole, lasso)
    filled = hole & (_spanned(paint & ~hole & touching(hole, AROUND)) | _enclosed(hole, drawn))
    rest = _grown(colours * (paint & ~hole), filled, fallback=colours)
    rest = np.where(hole, rest * filled, colours)
    if len(inks):
        border = filled & rim(drawn)
        border |= hole & ~filled & touching((paint & ~hole) | (filled & ~border))
        rest = np.where(border, _grown(colours * ink, border, fallback=inks[0]), rest)
    return Severed(colours * hole, rest)


def closed(part: Packed, whole: Packed, at_joint: Mask) -> Packed:
    """Outline a part where it was cut, except `at_joint`, where it still merges with the rest.

    `whole` is the picture that it was cut from.
    """
    inks = inks_of(whole)
    if not len(inks):
        return part
    gaps = (part == 0) & (whole != 0) & touching((part != 0) & ~np.isin(part, inks)) & ~at_joint
    return np.where(gaps, _grown(part * np.isin(part, inks), gaps, fallback=inks[0]), part)


def _shreds(ink: Mask, hole: Mask, drawn: Mask) -> Mask:
    """Return the scraps of a thick outline that would be left lying on what was behind it."""
    labels, _ = label_regions(ink, False)
    belongs = ~touching(touching(hole, AROUND)) | rim(drawn)
    return ink & ~np.isin(labels, labels[ink & belongs])


def _crumbs(hole: Mask, lasso: Mask) -> Mask:
    """Return the specks that a lasso has shaved off something else in passing."""
    labels, _ = label_regions(hole, False, at_corners=False)
    sizes = np.bincount(labels[hole & lasso], minlength=labels.max() + 1)
    specks = hole & (sizes[labels] <= min(CRUMB, sizes.max() // 8))
    return specks & ~touching(hole & ~specks, CORNERS)


def _stranded(ink: Mask, paint: Mask) -> Mask:
    """Return the pixels of outline that no longer lie beside anything to outline."""
    return ink & ~touching(paint, AROUND)


def _spanned(mask: Mask) -> Mask:
    """Return the cells within the convex hull of these."""
    spanned, points = np.zeros(mask.shape, np.bool_), middles(mask)
    if len(points):
        turns = np.arange(SPANS) * 2 * np.pi / SPANS
        ways = np.array([np.cos(turns), np.sin(turns)])
        left, top = points.min(axis=0).astype(int)
        right, bottom = points.max(axis=0).astype(int) + 1
        box = spanned[top:bottom, left:right]
        cells = middles(np.ones_like(box)) + np.array([left, top])
        box[:] = (cells @ ways <= (points @ ways).max(axis=0) + 0.01).all(axis=1).reshape(box.shape)
    return spanned


def _enclosed(hole: Mask, drawn: Mask) -> Mask:
    """Return the parts of a hole that have the picture all round them."""
    labels, _ = label_regions(hole, False, at_corners=False)
    return hole & ~np.isin(labels, labels[hole & rim(drawn)])


def _grown(known: Packed, wanted: Mask, fallback: Packed) -> Packed:
    """Spread colours into these cells, each taking the commonest beside it."""
    known, wanted = known * ~wanted, wanted.copy()
    while (front := wanted & touching(known != 0, AROUND)).any():
        near = beside(known, VOTERS)[:, front]
        votes = (near[:, np.newaxis] == near).sum(axis=1) * (near != 0)
        known[front] = np.take_along_axis(near, votes.argmax(axis=0)[np.newaxis], 0)[0]
        wanted &= ~front
    return np.where(wanted, fallback, known)
