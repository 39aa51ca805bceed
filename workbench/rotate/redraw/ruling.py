"""Rules each straight edge afresh on the screen, as an artist would.

An edge gets the simplest slope that stays close to it, so that its steps are even. Parallel edges
take their steps together, so that each stripe is a whole number of one-pixel lines wide.
"""

import itertools
import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from workbench.rotate.neighbours import Mask
from workbench.rotate.redraw.edges import Straights, counting
from workbench.rotate.redraw.kernels.records import Records
from workbench.rotate.redraw.placement import Placement
from workbench.rotate.redraw.sketch import Sketch, Whole

Numbers = NDArray[np.float64]

# How far the end of an edge may move for the sake of a simpler slope, in pixels.
LEEWAY = 0.3
# The cost of a pixel on the wrong side of an edge, which is less for one shorter than LONG.
CROSSING, LONG = 3.0, 6
# Against an edge's wish to stay in its place, which is 1: a line's wish to stay one pixel wide,
# and the wish to take no step just before a corner.
THIN_STAYS, NO_STUB = 12.0, 0.3
# Beside steps of LONG_STEP or more, a short one at a corner looks like an ear, and is cut off.
LONG_STEP, LONGEST_EAR, WIDEST_ROD = 3.5, 3, 7
MOST_PHASES, EASING_ROUNDS = 16, 24


@dataclass(frozen=True, eq=False)
class Rulers:
    """The edges on the screen. Places are counted across them, in widths of a one-pixel line.

    Pixel (x, y) is at the place `normal @ (x, y) / period`.
    """

    normals: Whole
    # Where each edge would lie exactly, and how far that is from the middle of its bundle.
    places: Numbers
    offsets: Numbers
    # The first and the last column of each, or row if it is steep.
    ends: Numbers

    @property
    def periods(self) -> Whole:
        """After this many pixels, an edge's pattern of steps repeats."""
        return np.asarray(abs(self.normals).max(axis=1))

    @property
    def steps(self) -> Numbers:
        """The mean length of each edge's steps."""
        return np.asarray(self.periods / abs(self.normals).min(axis=1).clip(1e-6))

    @property
    def steep(self) -> Whole:
        return np.asarray(abs(self.normals[:, 0]) > abs(self.normals[:, 1]), np.intp)

    @property
    def along_and_across(self) -> tuple[Whole, Whole]:
        """The parts of each normal for the axis that its edge mostly follows, and for the other."""
        rows = np.arange(len(self.normals))
        return self.normals[rows, self.steep], self.normals[rows, 1 - self.steep]


def rule(sketch: Sketch, straights: Straights, mirrored: bool, neatness: float) -> None:
    """Add the cost of showing a pixel on the other side of an edge than it was drawn on.

    With `mirrored`, no bundle leans to one side, since it may be its own mirror image. The less
    `neatness` a drawing has, the less its short edges count.
    """
    edges, rulers = straights.edges, _aim(straights, sketch.placement)
    levels = _settle(straights, rulers, sketch.placement.scale, mirrored) * rulers.periods
    firmness = np.interp(edges["length"], (0, LONG, 2 * LONG), (0, neatness, 1))

    # Walk along each ruler, to a little past its ends, and take two pixels on either side.
    firsts, lasts = np.ceil(rulers.ends[:, 0]), np.floor(rulers.ends[:, 1])
    owners, steps = counting((lasts - firsts).astype(np.intp) + 5)
    along, across = (each[owners] for each in rulers.along_and_across)
    steep, major = rulers.steep[owners], firsts[owners].astype(np.intp) - 2 + steps
    earless = major.clip(*_without_ears(straights, rulers, sketch.placement)[owners].T)
    before = np.floor((levels[owners] - along * earless) / across).astype(np.intp)
    minor = before + np.arange(-1, 3)[:, np.newaxis]
    places = sketch.places(np.where(steep, minor, major), np.where(steep, major, minor))
    # A nearly level outline keeps the tip of a corner. On a slanted one, that would be a spur.
    loose_tips = edges["wraps"] & (edges["outline"] & (rulers.steps < LONG_STEP))[:, None, None]
    spans = edges["length"][:, None, None] / 2 - loose_tips
    for row, beyond in zip(places, (minor > before) == (across > 0), strict=True):
        crossed = _crossed(sketch.near(row), edges[owners], spans[owners, 1 - beyond], beyond)
        costs = CROSSING * firmness[owners, np.newaxis] * crossed
        np.add.at(sketch.costs, row, costs.astype(np.float32))

    # What lies beside an edge, or just past its end, moves with it. A smile keeps its corners.
    inside = major.clip(firsts[owners], lasts[owners])
    ruled = np.floor((levels[owners] - along * inside) / across) + 1
    rows, middles = np.arange(len(owners)), sketch.placement(edges["middle"])[owners]
    directions = (edges["along"] @ sketch.placement.matrix.T)[owners]
    slopes = directions[rows, 1 - steep] / directions[rows, steep]
    exact = middles[rows, 1 - steep] + slopes * (inside + 0.5 - middles[rows, steep])
    sketch.slide(places, 1 - steep, ruled - exact, np.outer((0.6, 1, 1, 0.6), firmness[owners]))


def _longest_ears(straights: Straights, rulers: Rulers) -> Numbers:
    """Return the length up to which each edge loses a step that sticks out at a corner."""
    edges, stripes, bundles = straights.edges, straights.stripes, straights.bundles
    # The inside of an outline ends a pixel before its outside, and must step with it.
    of_outline = np.minimum(rulers.steps // 2, LONGEST_EAR) - ~edges["outer"]
    # Both sides of a rod or a line must take every step, or its end would be pinched off.
    sides = np.bincount(bundles, edges["outer"] & (abs(rulers.offsets) < WIDEST_ROD / 2))[bundles]
    of_outline *= (edges["length"] > LONG) & (sides < 2)
    lines = stripes[stripes["line"] > 0]
    of_fill = np.isin(np.arange(len(edges)), [lines["first"], lines["second"]], invert=True)
    return np.asarray(np.where(edges["outline"], of_outline, of_fill) * (rulers.steps >= LONG_STEP))


def _without_ears(straights: Straights, rulers: Rulers, placement: Placement) -> Numbers:
    """Return the first and last column where each edge may step, so that no corner has an ear."""
    edges, ears = straights.edges, _longest_ears(straights, rulers)[:, np.newaxis]
    rows, ways = np.arange(len(edges))[:, np.newaxis], np.array([-1, 1])
    backwards = (edges["along"] @ placement.matrix.T)[rows, rulers.steep[:, np.newaxis]] < 0
    heads_beyond = rulers.along_and_across[0][:, np.newaxis] * ways < 0
    sticks_out = edges["wraps"][rows, heads_beyond.astype(np.intp), backwards ^ np.arange(2)]
    furthest = np.where(sticks_out & (ears > 0), np.floor(ways * rulers.ends) - ears, np.inf)
    return np.asarray(furthest * ways)


def _crossed(pixels: tuple[Whole, Whole], edges: Records, spans: Numbers, beyond: Mask) -> Mask:
    """Tell which pixels of the drawing lie along their row's edge, but not on the side asked.

    `spans` is how far each edge reaches from its middle, backwards and forwards.
    """
    x, y = np.array(pixels) + 0.5 - edges["middle"].T[..., np.newaxis]
    along = x * edges["along"][:, :1] + y * edges["along"][:, 1:]
    drawn_beyond = x * edges["across"][:, :1] + y * edges["across"][:, 1:] > 0
    beside = (along > -spans[:, :1]) & (along < spans[:, 1:])
    return np.asarray(beside & (drawn_beyond != beyond[:, np.newaxis]))


def _aim(straights: Straights, placement: Placement) -> Rulers:
    """Turn each bundle as one, about its own middle, to its simplest slope."""
    edges, bundles, scale = straights.edges, straights.bundles, placement.scale
    middles, lengths = placement(edges["middle"]), edges["length"] * scale
    along, across = (edges[name] @ placement.matrix.T / scale for name in ("along", "across"))
    totals = [np.bincount(bundles, lengths * each) for each in (*middles.T, 1)]
    centres = (np.column_stack(totals[:2]) / totals[2][:, np.newaxis])[bundles]
    reaches = np.zeros(bundles.max() + 1)
    np.maximum.at(reaches, bundles, abs(np.vecdot(middles - centres, along)) + lengths / 2)
    one_each = np.unique(bundles, return_index=True)[1]
    wanted = zip(across[one_each].round(9).tolist(), reaches.round(3).round().tolist(), strict=True)
    normals = np.array([_simplest_normal(x, y, reach) for (x, y), reach in wanted])[bundles]

    periods = abs(normals).max(axis=1)
    offsets = np.vecdot(middles - centres, across) * np.hypot(*normals.T) / periods
    places = np.vecdot(centres - 0.5, normals) / periods + offsets
    # Ties go outwards, which keeps a symmetric drawing symmetric.
    places += 1e-4 * np.vecdot(middles - np.average(middles, 0, lengths), across)
    major = np.arange(len(edges)), (abs(normals[:, 0]) > abs(normals[:, 1])).astype(np.intp)
    halves = abs(along[major]) * lengths / 2
    ends = middles[major][:, np.newaxis] - 0.5 + np.outer(halves, (-1, 1))
    return Rulers(normals, places, offsets.round(6), ends)


@lru_cache(maxsize=1024)
def _simplest_normal(x: float, y: float, reach: float) -> tuple[int, int]:
    """Return the shortest whole vector that is close to a unit vector, for an edge so long."""
    shorter, longer = sorted((abs(x), abs(y)))
    for period in itertools.count(1):
        p, q = round(x * period / longer), round(y * period / longer)
        # Long steps are as even at any length, so there is no call to shorten them.
        too_steep = period > 4 and (period + 0.5) * shorter < longer
        if abs(p * y - q * x) * reach <= LEEWAY * math.hypot(p, q) and not too_steep:
            break
    return p, q


def _settle(straights: Straights, rulers: Rulers, scale: float, mirrored: bool) -> Numbers:
    """Return the edges' places, moved as little as will put each bundle's whole lines apart.

    Springs hold each edge to its place, and each stripe to its width.
    """
    edges, stripes, bundles = straights.edges, straights.stripes, straights.bundles
    first, second, places = stripes["first"], stripes["second"], rulers.places
    line = stripes["line"] * (scale < 1.5)
    widths = np.where(line, 1, (places[second] - places[first]).clip(1))
    holds = edges["length"]
    springs = stripes["length"] * (0.5 + THIN_STAYS * line)

    eased, ends, both = places, np.append(first, second), np.tile(springs, 2)
    stiffness = holds + np.bincount(ends, both, len(edges))
    for _ in range(EASING_ROUNDS):
        pulls = both * np.append(eased[second] - widths, eased[first] + widths)
        balanced = (holds * places + np.bincount(ends, pulls, len(edges))) / stiffness
        eased = eased + 0.75 * (balanced - eased)

    # Try each place for the steps, with the bundle as it is, spread a little, or pushed aside.
    numbers = np.arange(min(rulers.periods.max(), MOST_PHASES))[:, np.newaxis]
    phases = (numbers * rulers.periods // len(numbers) + 0.5) / rulers.periods
    leans: list[float | Numbers] = [0, np.sign(rulers.offsets), *([] if mirrored else [-1, 1])]
    tries = np.concatenate([(eased + lean / 4 - phases).round() + phases for lean in leans])

    got = tries[:, second] - tries[:, first]
    # A fill may grow freely. Between two outlines, a one-pixel diagonal would look like dots.
    wrong = np.where(line, got - widths, np.minimum(got - widths, 0))
    vanished = THIN_STAYS * stripes["length"] * (got < 0.5)
    costs = np.zeros((bundles.max() + 1, len(tries)))
    np.add.at(costs, bundles, (holds * ((tries - places) ** 2 + _stubs(rulers, tries))).T)
    np.add.at(costs, bundles[first], (springs * wrong**2 + vanished).T)
    return np.asarray(tries[costs.argmin(axis=1)[bundles], range(len(edges))])


def _stubs(rulers: Rulers, tries: Numbers) -> Numbers:
    """Return the cost of steps close to the ends of nearly level edges, which spoil a corner."""
    slopes = rulers.along_and_across[0] / rulers.periods
    lengths, steps = np.diff(rulers.ends)[:, 0], rulers.steps
    wanted = np.minimum(0.7 * np.minimum(steps, lengths), 6)
    costs = np.zeros(tries.shape)
    for end, inwards in zip(rulers.ends.T, (1, -1), strict=True):
        run = (inwards * np.sign(slopes) * (tries - slopes * (end - inwards / 4))) % 1 * steps
        costs += (1 - run / wanted).clip(0)
    return np.asarray(NO_STUB * costs * ((steps > 3) & (slopes != 0) & (lengths > LONG + 2)))
