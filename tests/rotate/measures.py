"""Turns test drawings with Redraw, and measures the pictures without the product's own judge."""

from functools import cache

import numpy as np

from tests.rotate.samples import sprite_of
from workbench.pixels.regions import label_regions, region_boxes
from workbench.rotate.methods import REDRAW
from workbench.rotate.opening import whole_setup
from workbench.rotate.setups import middle_of
from workbench.rotate.sheet import load_sheet
from workbench.rotate.sprite import Pose

ANGLES = [step / 48 for step in range(1, 12)]


def sprite_in(path):
    sheet = load_sheet(path)
    return sprite_of(sheet, whole_setup(sheet))


def pose_of(sprite, angle, **more):
    return Pose(middle_of((sprite.width, sprite.height)), angle, **more)


@cache
def sources_of(sprite, angle):
    return REDRAW.turn(sprite, pose_of(sprite, angle))


def turned(sprite, angle):
    return sources_of(sprite, angle).coloured(sprite).cropped().cells


def pieces(mask):
    """Return the connected pieces of a mask, each cropped."""
    labels, count = label_regions(mask, False)
    boxes = enumerate(region_boxes(labels, count), 1)
    return [labels[top:bottom, left:right] == n for n, (left, top, right, bottom) in boxes]


def holes(mask):
    return label_regions(np.pad(mask, 1), True, at_corners=False)[1] - 1


def spurs(mask):
    """Count the pixels that have at most one other beside them."""
    mask = np.pad(mask, 1).astype(int)
    beside = mask[:-2, 1:-1] + mask[2:, 1:-1] + mask[1:-1, :-2] + mask[1:-1, 2:]
    return int((mask[1:-1, 1:-1] * (beside <= 1)).sum())


def doubled_corners(line):
    return int((line[1:, 1:] * 1 + line[1:, :-1] + line[:-1, 1:] + line[:-1, :-1] >= 3).sum())


def dents(mask):
    """Count the other pixels within a mask's convex hull. Straight sides have none."""
    rows = np.flatnonzero(mask.any(axis=1))
    y = np.arange(rows[0], rows[-1] + 1)
    above, below = (rows[each] for each in np.triu_indices(len(rows), 1))
    share = (y[:, np.newaxis] - above) / (below - above)
    margins = []
    for side in mask, mask[:, ::-1]:
        first = side.argmax(axis=1)
        chords = first[above] + share * (first[below] - first[above])
        between = np.where((share >= 0) & (share <= 1), chords, np.inf)
        margins.append(np.ceil(between.min(axis=1, initial=np.inf).round(6)))
    widths = (mask.shape[1] - margins[0] - margins[1]).clip(0)
    return max(int(widths.sum() - mask.sum()), 0)
