"""Finds a drawing's straight edges, and the stripes that lie between parallel ones."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.regions import first_of_each_group
from workbench.rotate.redraw.drawing import Drawing
from workbench.rotate.redraw.kernels.records import NOTHING, Records
from workbench.rotate.redraw.kernels.runs import find_runs

# Each slope that counts as straight, as (rise, run, phase), the simplest first. See `find_runs`.
SLOPES = np.array(
    [
        (rise, run, phase)
        for run in range(1, 9)
        for rise in range(-run, run + 1)
        for phase in range(run)
        if math.gcd(rise, run) == 1 and (run <= 5 or abs(rise) <= 2)
    ]
)
WIDEST_STRIPE = 4

EDGE = np.dtype(
    [
        # In the drawing: its middle, a unit vector along it, and one across it.
        ("middle", np.float64, 2),
        ("along", np.float64, 2),
        ("across", np.float64, 2),
        ("length", np.float64),
        # Its corners. Indexed by the side, before the edge or beyond it, and then by the end:
        # whether what lies on that side wraps round the end.
        ("wraps", np.bool_, (2, 2)),
        # Whether it is part of the silhouette, and whether it is that or the inside of an outline.
        ("outer", np.bool_),
        ("outline", np.bool_),
    ]
)
STRIPE = np.dtype(
    [
        # Its two edges. `across` points from the first to the second.
        ("first", np.intp),
        ("second", np.intp),
        ("length", np.float64),
        # How plainly it is a one-pixel line, from 0 to 1. A fill between two lines is not one.
        ("line", np.float64),
    ]
)


@dataclass(frozen=True, eq=False)
class Straights:
    edges: Records
    stripes: Records
    # A number for each edge, from 0. Edges that stripes join have the same, and are one bundle.
    bundles: NDArray[np.intp]


def counting(counts: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Count from 0 up to each of some counts. Return whose each number is, and the numbers."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def find_straights(drawing: Drawing, pieces: NDArray[np.int32]) -> Straights:
    """Find the straight edges.

    `pieces` numbers the parts that are moved whole, from 1. Their own edges are left out.
    """
    shapes, plain = drawing.pixels["shape"], drawing.pixels["dither"] == 0
    looks = drawing.shapes["look"]
    level, level_stripes = _left_to_right(shapes, pieces, plain, looks, SLOPES)
    # The diagonals have been found already.
    steep = SLOPES[abs(SLOPES[:, 0]) < SLOPES[:, 1]]
    upright, upright_stripes = _left_to_right(shapes.T, pieces.T, plain.T, looks, steep)
    for vector in "middle", "along", "across":
        upright[vector] = upright[vector][:, ::-1]
    for side in "first", "second":
        upright_stripes[side] += len(level)
    edges, stripes = np.append(level, upright), np.append(level_stripes, upright_stripes)
    firsts = first_of_each_group(len(edges), stripes["first"], stripes["second"])
    return Straights(edges, stripes, np.unique(firsts, return_inverse=True)[1])


def _left_to_right(
    shapes: NDArray[np.int32],
    pieces: NDArray[np.int32],
    plain: NDArray[np.bool_],
    looks: NDArray[np.float32],
    slopes: NDArray[np.intp],
) -> tuple[Records, Records]:
    """Return the edges that are no steeper than a diagonal, and their stripes."""
    has_edge = np.zeros(shapes.shape, np.bool_)
    has_edge[1:] = (shapes[1:] != shapes[:-1]) & plain[1:] & plain[:-1]
    stride, flat = shapes.shape[1], shapes.flatten()
    found = np.empty((int(has_edge.sum()), 3), np.intp)
    found = found[: find_runs(flat, has_edge.ravel(), stride, slopes, found)]
    tips = _tips(found, slopes, stride)
    over, under = pieces.take(tips - stride), pieces.take(tips)
    of_one = [(side[0] == side[1]) & (side[0] > 0) for side in (over, under)]
    found = found[~((over != under).all(axis=0) & np.any(of_one, axis=0))]
    found = found[_longest(found, slopes, stride, flat.size)]
    owners, below = _pixels_below(found, slopes, stride)

    (y, x), length = np.divmod(found[:, 0], stride), found[:, 1]
    rise, run, phase = slopes[found[:, 2]].T
    edges = np.zeros(len(found), EDGE)
    fall = (rise * (length - 1) / 2 + phase - (run - 1) / 2) / run
    edges["middle"] = np.column_stack([x + length / 2, y + fall])
    edges["along"] = np.column_stack([run, rise]) / np.hypot(run, rise)[:, np.newaxis]
    edges["across"] = edges["along"][:, ::-1] * (-1, 1)
    edges["length"] = length / edges["along"][:, 0]
    edges["outer"][owners[(flat[below] == NOTHING) | (flat[below - stride] == NOTHING)]] = True
    stripes = _stripes(edges, owners, below, flat, stride, looks)
    edges["outline"], pairs = edges["outer"], np.array([stripes["first"], stripes["second"]])
    edges["outline"][pairs[:, edges["outer"][pairs].any(axis=0) & (stripes["line"] > 0)]] = True
    for end, (last, onward) in enumerate(zip(_tips(found, slopes, stride), (-1, 1), strict=True)):
        for side, (own, other) in enumerate([(last - stride, last), (last, last - stride)]):
            edges["wraps"][:, side, end] = flat[own] == flat[other + onward]
    return edges, stripes


def _pixels_below(
    found: NDArray[np.intp], slopes: NDArray[np.intp], stride: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return a row of `found` for each pixel that lies just below an edge, and those pixels."""
    owners, x = counting(found[:, 1])
    rise, run, phase = slopes[found[owners, 2]].T
    return owners, found[owners, 0] + x + (rise * x + phase) // run * stride


def _tips(found: NDArray[np.intp], slopes: NDArray[np.intp], stride: int) -> NDArray[np.intp]:
    """Return the first and the last pixel below each edge, as two rows."""
    (rise, run, phase), x = slopes[found[:, 2]].T, (found[:, 1] - 1) * [[0], [1]]
    return np.asarray(found[:, 0] + x + (rise * x + phase) // run * stride)


def _longest(
    found: NDArray[np.intp], slopes: NDArray[np.intp], stride: int, size: int
) -> NDArray[np.bool_]:
    """Tell which edges are the longest, and then the simplest, over most of their length."""
    owners, below = _pixels_below(found, slopes, stride)
    ranks, best = (found[:, 1] * len(slopes) - found[:, 2])[owners], np.zeros(size, np.intp)
    np.maximum.at(best, below, ranks)
    return np.asarray(2 * np.bincount(owners, ranks == best[below], len(found)) > found[:, 1])


def _stripes(
    edges: Records,
    owners: NDArray[np.intp],
    below: NDArray[np.intp],
    shapes: NDArray[np.int32],
    stride: int,
    looks: NDArray[np.float32],
) -> Records:
    """Pair each edge with the parallel ones that come next below it."""
    edge_above = np.full(len(shapes), -1)
    edge_above[below] = owners
    met = edge_above.take(below + stride * np.arange(1, WIDEST_STRIPE + 1)[:, None], mode="clip")
    widths, others = (
        (met >= 0).argmax(axis=0) + 1,
        met[(met >= 0).argmax(axis=0), range(len(below))],
    )
    paired = (others >= 0) & (edges["along"][others] == edges["along"][owners]).all(axis=1)
    first, second, top, widths = owners[paired], others[paired], below[paired], widths[paired]
    bottom = top + stride * widths
    sides = looks[shapes[[top - stride, bottom]]] - looks[shapes[top]]
    contrast = np.linalg.norm(sides, axis=2).min(axis=0).clip(max=1)
    outline = (shapes[[top - stride, bottom]] == NOTHING).any(axis=0)
    darkest = (sides[..., :3].sum(axis=2) > 0).all(axis=0)
    thin = widths == 1
    alone = ~np.isin(first, second[thin]) & ~np.isin(second, first[thin])
    line = np.where(thin & (outline | darkest | alone) & (shapes[top] != NOTHING), contrast, 0)

    _, one_each, groups, lengths = np.unique(
        first * len(edges) + second, return_index=True, return_inverse=True, return_counts=True
    )
    stripes = np.zeros(len(lengths), STRIPE)
    stripes["first"], stripes["second"] = first[one_each], second[one_each]
    stripes["length"], stripes["line"] = lengths, np.bincount(groups, line) / lengths
    return stripes[lengths > 1]
