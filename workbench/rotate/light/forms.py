"""Guesses the solid that a flat region stands for, or reads it from a map.

Normals are shaped (3, height, width): to the right, downwards, and towards the viewer.
"""

import math

import numpy as np

from workbench.pixels.quantize import Rgba
from workbench.pixels.regions import label_regions
from workbench.rotate.light.grids import Field, Labels, blurred, grown, settled, slope
from workbench.rotate.neighbours import AROUND, Mask, beside
from workbench.rotate.smoothing import LUMA

# A larger grid starts from the answer at half its size, so that time grows with the pixels.
SOLVED_WHOLE = 48
# The directions in which an egg's reach is measured, and how often its bites are filled in.
BEARINGS, MENDS = 32, 12


def guesses(pieces: Labels, ramps: Labels, body: Mask, creases: Mask) -> Field:
    """Return the normals of several solids that the pieces could be. The shading picks one.

    A piece may be a solid of its own, be paint on the body, lie partly under its neighbours, or
    be several lumps with `creases` between. It may be round, ridged or flat.
    """
    whole = label_regions(_closed(body), False, at_corners=False)[0]
    own = _with_markings(pieces)
    alone, together = _cushion(own, np.zeros_like(body)), _cushion(whole, np.zeros_like(body))
    under = _cushion(own, whole > 0)
    lumps = _cushion(own, np.zeros_like(body), creases)
    eggs = _egg(pieces), _egg(ramps + 1)
    flatter = _ridged(alone), _bevel(own), _bevel(whole)
    return np.array([alone, together, under, *eggs, lumps, *flatter], np.float32)


def _closed(body: Mask) -> Mask:
    """Close the lines that are drawn across a body."""
    return np.asarray(body | beside(grown(body), AROUND).all(axis=0))


def _with_markings(pieces: Labels) -> Labels:
    """Give each piece what it surrounds and is not a piece: lines, eyes and other flat paint."""
    gaps, count = label_regions(pieces == 0, False, at_corners=False)
    others = beside(pieces, beyond=-1)
    meets = (gaps > 0) & (others != 0)
    gap, other = np.broadcast_to(gaps, others.shape)[meets], others[meets]
    low, high = np.full(count + 1, pieces.max()), np.full(count + 1, -1)
    np.minimum.at(low, gap, other)
    np.maximum.at(high, gap, other)
    hosts = np.where((low == high) & (low > 0), low, 0)
    return np.where(pieces == 0, hosts[gaps], pieces).astype(np.int32)


def _cushion(regions: Labels, covers: Mask, creases: Mask | bool = False) -> Field:
    """Inflate each region. It comes down to the ground at its edge, except where `covers` is.

    The square root of the solution of Poisson's equation makes a disc into a ball.
    """
    linked, grounded = _edges(regions, covers)
    linked, grounded = linked & ~np.asarray(creases), grounded | creases
    swell = _swell(regions, covers, linked, grounded)
    # The edge is half a pixel away, so the value beyond it is this one's negative.
    rises = (beside(swell) - swell) * linked - 2 * swell * grounded
    known = linked | grounded
    across = (rises[::2] - rises[1::2]) / np.maximum(1.0 * known[::2] + known[1::2], 1)
    across = np.array([blurred(each, linked, 1) for each in across])
    return _unit(np.array([*-across, np.sqrt(2 * np.maximum(swell, 1e-6))]))


def _edges(regions: Labels, covers: Mask) -> tuple[Mask, Mask]:
    linked = (beside(regions) == regions) & (regions > 0)
    return linked, ~linked & (regions > 0) & ~beside(covers)


def _swell(regions: Labels, covers: Mask, linked: Mask, grounded: Mask) -> Field:
    inside, (height, width) = regions > 0, regions.shape
    start = np.zeros(regions.shape)
    if max(height, width) > SOLVED_WHOLE:
        halved = regions[::2, ::2], covers[::2, ::2]
        coarse = _swell(*halved, *_edges(*halved))
        start = 4 * coarse.repeat(2, 0).repeat(2, 1)[:height, :width] * inside
    # A covered edge holds a little, or a region that has no other would swell without end.
    held = 2 * grounded.sum(axis=0) + 0.02 * (~linked).sum(axis=0)
    return settled(inside.astype(float), linked, held, start)


def _egg(regions: Labels) -> Field:
    """Return the egg that each region is a part of, whatever covers the rest of it.

    An egg is known by how far it reaches in each direction, and a bite changes that little.
    """
    rows, columns = np.nonzero(regions)
    owners, places = regions[rows, columns], np.array([columns, rows], float)
    angles = np.arange(BEARINGS) * math.tau / BEARINGS
    x, y = bearings = np.array([np.cos(angles), np.sin(angles)])
    reach = np.full((BEARINGS, regions.max() + 1), -1e6)
    for furthest, bearing in zip(reach, bearings.T, strict=True):
        np.maximum.at(furthest, owners, bearing @ places + 0.2)
    terms = np.array([x * x, 2 * x * y, y * y]).T
    for _ in range(MENDS):
        centres = bearings @ reach * 2 / BEARINGS
        xx, xy, yy = np.linalg.pinv(terms) @ (reach - bearings.T @ centres) ** 2
        fitted = np.sqrt(np.maximum(terms @ [xx, xy, yy], 0)) + bearings.T @ centres
        reach = np.maximum(reach, fitted - 0.1)
    determinant = np.maximum(xx * yy - xy**2, 1e-3)
    across, down = places - centres[:, owners]
    a, b, c = (each[owners] / determinant[owners] for each in (yy, -xy, xx))
    outwards = np.array([a * across + b * down, b * across + c * down])
    depth = 1 - outwards[0] * across - outwards[1] * down
    thickness = np.sqrt(np.maximum((xx + yy) / 2 - np.hypot((xx - yy) / 2, xy), 0.1))[owners]
    normals = np.zeros((3, *regions.shape))
    normals[:, rows, columns] = [*outwards * thickness, np.sqrt(np.maximum(depth, 0.01))]
    return _unit(normals)


def _ridged(normals: Field) -> Field:
    """Flatten a cushion's sides into slopes that meet at a ridge, as on a blade or a gem."""
    tilt = np.hypot(*normals[:2])
    return _unit(np.array([*normals[:2] / (tilt + 0.12), np.ones_like(tilt)]))


def _bevel(regions: Labels) -> Field:
    """Return a flat plate with a narrow rounded edge."""
    linked, grounded = _edges(regions, np.zeros(regions.shape, np.bool_))
    outwards = 1.0 * grounded[::2] - grounded[1::2]
    across = [2.5 * blurred(each, linked, 3) for each in outwards]
    return _unit(np.array([*across, np.ones(regions.shape)]))


def is_map(pixels: Rgba) -> bool:
    """Tell whether pixels, shaped (n, 4), are nearly all drawn, and either greys or normals."""
    colours = pixels[pixels[:, 3] > 0, :3] / 255
    normals = 2 * colours - 1
    is_normal = (abs(np.linalg.norm(normals, axis=1) - 1) < 0.25) & (normals[:, 2] > -0.1)
    enough = 0.6 * len(pixels)
    return bool(is_normal.sum() > enough or (_are_greys(colours) and len(colours) > enough))


def _are_greys(colours: Field) -> bool:
    return bool(np.ptp(colours, axis=1).max(initial=0) < 0.05)


def from_map(picture: Rgba) -> Field:
    """Read a normal map whose green is up, or a grey height map in which white is high."""
    drawn, colours = picture[..., 3] > 0, picture[..., :3] / 255
    if not _are_greys(colours[drawn]):
        normals = np.moveaxis(2 * colours - 1, 2, 0) * np.reshape([1, -1, 1], (3, 1, 1))
        return _unit(np.where(drawn, normals, np.reshape([0, 0, 1], (3, 1, 1))))
    linked = beside(drawn) & drawn
    rise = slope(blurred(colours @ LUMA, linked, 2), linked)
    # A height map has no scale, so its usual slope is taken to be that of a ball.
    usual = np.hypot(*rise)[drawn].mean() if drawn.any() else 0
    return _unit(np.array([*-rise, np.full(drawn.shape, 0.8 * usual + 1e-6)]))


def _unit(normals: Field) -> Field:
    return np.asarray(normals / np.maximum(np.linalg.norm(normals, axis=0), 1e-9))
