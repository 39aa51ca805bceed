"""Measures of a part's pixels: its outline's colours, its thickness, and a likely joint."""

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.animation import unpacked
from workbench.rotate.finding import Packed
from workbench.rotate.neighbours import AROUND, SIDES, Mask, beside, middles, rim, touching
from workbench.rotate.smoothing import LUMA
from workbench.rotate.sprite import nearest

# An outline's colours make up at least this share of the silhouette's rim.
OUTLINED = 0.6
# An outline may be drawn in several colours whose channels differ by no more than this.
SAME_INK = 24
# A part that has more than this share of its pixels over its parent turns on it, as a turret does.
LIES_ON = 0.65
# The share of its length for which a limb touches its parent, if it lies along that.
LIES_ALONG = 0.7


def lightness(colours: Packed) -> NDArray[np.float64]:
    return np.asarray(unpacked(colours.ravel())[:, :3] @ LUMA).reshape(colours.shape)


def inks_of(colours: Packed) -> Packed:
    """Return the colours of a picture's outline, the commonest first, or none if it has none."""
    edge = rim(colours != 0)
    if not (inner := (colours != 0) & ~edge).any():
        return colours[:0, 0]
    found, on_rim = np.unique(colours[edge], return_counts=True)
    inside = np.array([np.count_nonzero(colours[inner] == each) for each in found[:256]])
    found, on_rim = found[:256], on_rim[:256]
    is_dark = lightness(found) < np.percentile(lightness(colours[inner]), 60)
    rgba = unpacked(found).astype(int)
    alike = abs(rgba[:, np.newaxis] - rgba).max(axis=2) <= SAME_INK
    is_ink = is_dark & ((on_rim > inside) | (alike @ on_rim > OUTLINED * on_rim.sum()))
    if on_rim[is_ink].sum() < OUTLINED * edge.sum():
        return colours[:0, 0]
    return np.asarray(found[is_ink][np.argsort(-on_rim[is_ink], kind="stable")])


def depths(mask: Mask) -> NDArray[np.int32]:
    """Return about how many pixels each cell lies inside a shape, from 1 at its rim."""
    depth, left = np.zeros(mask.shape, np.int32), mask
    while left.any():
        depth += left
        # By turns, so that the distances grow as an octagon and not as a diamond.
        steps = SIDES if depth.max() % 2 else AROUND
        left = left & beside(left, steps).all(axis=0)
    return depth


def on_lattice(x: float, y: float, on_pixel: bool | None = None) -> tuple[float, float]:
    """Return the nearest corner or middle of a pixel, about which quarter turns are exact."""
    corner, middle = (nearest(x), nearest(y)), (x // 1 + 0.5, y // 1 + 0.5)
    if on_pixel is None:
        on_pixel = abs(middle[0] - x) + abs(middle[1] - y) < 0.5
    return middle if on_pixel else corner


def likely_joint(part: Mask, parent: Mask) -> tuple[float, float]:
    """Guess where a part turns: a turret about its thickest place, a limb where it joins on."""
    points, depth = middles(part), depths(part)
    thickness, centre = int(depth.max()), points.mean(axis=0)
    axis = np.linalg.eigh(np.cov(points.T, bias=True).reshape(2, 2))[1][:, 1]
    along = (points - centre) @ axis
    core = middles(depth == thickness)
    has_hub = np.ptp((core - centre) @ axis) <= thickness
    if (has_hub and (part & parent).sum() > LIES_ON * len(points)) or not parent.any():
        return on_lattice(*core.mean(axis=0).tolist())
    contact = middles(part & (parent | touching(parent, AROUND)))
    contact, towards = contact if len(contact) else points, middles(parent).mean(axis=0)
    if (part & parent).any() and np.ptp(contact @ axis) > LIES_ALONG * np.ptp(along):
        # A limb that lies along its parent hangs from its upper end, or from its inner one.
        way = np.sign(-axis[1] if abs(axis[1]) > 0.5 else (towards - centre) @ axis) or 1
        end = points[along * way >= (along * way).max() - (2 * thickness - 1)]
        return on_lattice(*end.mean(axis=0).tolist())
    # Start from the innermost contact, which may be an armpit, and move to the middle of its seam.
    joint = contact[np.hypot(*(contact - towards).T).argmin()]
    for _ in range(3):
        joint = contact[np.hypot(*(contact - joint).T) <= thickness + 1].mean(axis=0)
    return on_lattice(*joint.tolist())
