"""Finds where an edge that was drawn straight is bent in a turned picture."""

import numpy as np
from numpy.typing import NDArray

from workbench.rotate.redraw.drawing import BORDER
from workbench.rotate.redraw.edges import counting
from workbench.rotate.redraw.kernels.records import Records
from workbench.rotate.redraw.placement import Placement
from workbench.rotate.sprite import CLEAR, Colours

Points = NDArray[np.float64]
Whole = NDArray[np.intp]

SHORTEST = 6
# This much of each end is left out, since a corner may be rounded.
CORNER = 1.5


def bends(edges: Records, drawn: Colours, turned: Colours, place: Placement) -> Points:
    """Return the worst point of each bent edge. `place` takes points of `drawn` to `turned`.

    An edge is straight if some line parts the pixels on one side of it from those on the other.
    """
    # Enlarging makes a slope into a staircase on purpose.
    kept = (edges["along"] == 0).any(axis=1) | (place.scale < 2)
    edges = edges[kept & (edges["length"] * place.scale >= SHORTEST)]
    owners, points, major = _follow(edges, drawn, turned, place)
    if not len(owners):
        return points
    _, firsts, owners = np.unique(owners, return_index=True, return_inverse=True)
    x, y = points[range(len(points)), major], points[range(len(points)), 1 - major]

    def spread(slopes: Points) -> Points:
        heights = y - slopes[owners] * x
        return np.asarray(
            np.maximum.reduceat(heights, firsts) - np.minimum.reduceat(heights, firsts)
        )

    # The spread has one least value, so halving finds the best slope.
    slopes = np.zeros(len(firsts))
    for step in 0.5 ** np.arange(24):
        slopes += np.where(spread(slopes + 1e-8) < spread(slopes), step, -step)
    heights = y - slopes[owners] * x
    misses = abs(heights - (np.bincount(owners, heights) / np.bincount(owners))[owners])
    worst = np.lexsort((-misses, owners))[firsts]
    return np.asarray(points[worst[spread(slopes) > 0.999]])


def _colours_at(colours: Colours, points: Points) -> Colours:
    x, y = np.floor(points).astype(np.intp).T + 1
    padded = np.pad(colours, 1, constant_values=CLEAR)
    return np.asarray(padded.take(np.ravel_multi_index((y, x), padded.shape, mode="clip")))


def _follow(
    edges: Records, drawn: Colours, turned: Colours, place: Placement
) -> tuple[Whole, Points, Whole]:
    """Find each edge in each column that it crosses, or each row if it is steep.

    Return the edges' numbers, the points, and the axes that the edges follow.
    """
    along, middles = edges["along"] @ place.matrix.T / place.scale, place(edges["middle"] - BORDER)
    major, rows = abs(along).argmax(axis=1), np.arange(len(edges))
    halves = (edges["length"] * place.scale / 2 - CORNER) * abs(along[rows, major])
    firsts = np.ceil(middles[rows, major] - halves - 0.5)
    owners, steps = counting(np.floor(middles[rows, major] + halves + 0.5 - firsts).astype(np.intp))
    distances = ((firsts + 0.5 - middles[rows, major])[owners] + steps) / along[rows, major][owners]
    exact = middles[owners] + along[owners] * distances[:, np.newaxis]

    # The colours that were drawn on either side, in the middle of the nearest column or row.
    edges, points = edges[owners], place.undone(exact)
    own_major = np.eye(2)[abs(edges["along"]).argmax(axis=1)]
    slide = np.vecdot(np.floor(points) + 0.5 - points, own_major) / np.vecdot(
        edges["along"], own_major
    )
    points += edges["along"] * slide[:, np.newaxis]
    beyond = (1 - own_major) * np.sign(edges["across"]) / 2
    sides = _colours_at(drawn, points - beyond), _colours_at(drawn, points + beyond)

    # The nearest place on the screen where the same two colours meet.
    minor = np.eye(2)[1 - major[owners]]
    onward = minor * np.sign(edges["across"] @ place.matrix.T)
    nearest = np.where(minor, exact.round(), exact)
    towards = minor * np.where(exact > nearest, 1, -1)
    found = np.full_like(exact, np.nan)
    for point in nearest - towards, nearest + towards, nearest:
        meet = _colours_at(turned, point - onward / 2) == sides[0]
        meet &= _colours_at(turned, point + onward / 2) == sides[1]
        found[meet] = point[meet]
    seen = ~np.isnan(found[:, 0])
    return owners[seen], found[seen], major[owners[seen]]
