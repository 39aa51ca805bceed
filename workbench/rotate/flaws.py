"""Finds what an artist would have to mend in a turned picture."""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.regions import label_regions, region_boxes
from workbench.progress import Report, unreported
from workbench.rotate.neighbours import Mask, beside, middles, rim
from workbench.rotate.redraw.first_use import wait_for_kernels
from workbench.rotate.redraw.placement import Placement
from workbench.rotate.shearing import MIRRORS, QUARTERS
from workbench.rotate.sprite import CLEAR, Colours, Patch, Pose, Sprite, enclosing

# What each kind is called, for one and for several.
KINDS = {
    "gaps": ("gap", "gaps"),
    "bumps": ("bump", "bumps"),
    "breaks": ("break", "breaks"),
    "lost": ("lost", "lost"),
    "bent": ("bent line", "bent lines"),
    "unlike": ("unlike pair", "unlike pairs"),
}
# A picture is at the wrong angle if that moves its furthest pixel by more than this.
ASKEW = 0.6

# Rows of left, top, right and bottom on the screen.
Boxes = NDArray[np.intp]
Points = NDArray[np.float64]


class Flaws(NamedTuple):
    """Where each flaw is."""

    # Pixels on the edge in a colour that the sprite's edge does not have.
    gaps: Boxes
    # One-pixel spurs and notches of the silhouette, beyond the number that the sprite has.
    bumps: Boxes
    # Extra pieces that lines and other shapes have fallen into.
    breaks: Boxes
    # Shapes of which no pixel is left.
    lost: Boxes
    # Edges that were drawn straight, and no longer are.
    bent: Boxes
    # Pairs of like features, such as eyes, that now differ.
    unlike: Boxes


@dataclass(frozen=True, eq=False)
class Verdict:
    flaws: Flaws
    # How far the picture is from the angle that was asked for, or 0 if that does not show.
    degrees_off: float

    @property
    def counts(self) -> dict[str, int]:
        return {kind: len(boxes) for kind, boxes in self.flaws._asdict().items()}

    @property
    def is_clean(self) -> bool:
        return not self.degrees_off and not any(self.counts.values())

    def __str__(self) -> str:
        words = [
            f"{count} {KINDS[kind][count > 1]}" for kind, count in self.counts.items() if count
        ]
        off = [f"{max(round(self.degrees_off), 1)}° off"] if self.degrees_off else []
        return ", ".join(off + words) or "No flaws"


def judge(sprite: Sprite, pose: Pose, sources: Patch, report: Report = unreported) -> Verdict:
    """Judge the sources that any method gave for a pose."""
    if (sprite.colours == CLEAR).all():
        return Verdict(Flaws(*np.zeros((len(KINDS), 0, 4), np.intp)), 0)
    wait_for_kernels(report)
    # These import the compiler, which the window's start cannot spare the time for.
    from workbench.rotate.bends import bends
    from workbench.rotate.redraw.recognition import figures_of

    figures, turned = figures_of(sprite), sources.coloured(sprite).cells
    # Takes a point of the sprite to one of `turned`.
    place = Placement(pose.matrix, sources.inset - pose.matrix @ pose.pivot - sources.bounds[:2])
    shapes, count = label_regions(sprite.colours, CLEAR)
    shown = np.append(shapes, 0)[sources.cells]
    lost = region_boxes(shapes, count)[np.bincount(shown.ravel(), minlength=count + 1)[1:] == 0]
    strange = np.isin(turned, sprite.colours[rim(sprite.colours != CLEAR)], invert=True)
    degrees_off = _degrees_off(sprite, sources, place)
    # At the wrong angle, the edges are not where they would be looked for.
    edges = figures.straights.edges[: 0 if degrees_off else None]
    found = Flaws(
        gaps=_pixels(middles(rim(turned != CLEAR) & strange)),
        bumps=_pixels(_extra_bumps(place(middles(_bumps(sprite.colours))), _bumps(turned))),
        breaks=_extra_pieces(turned, shown),
        lost=_pixels(place((lost[:, :2] + lost[:, 2:]) / 2)),
        bent=_pixels(bends(edges, sprite.colours, turned, place)),
        unlike=_unlike(figures.twins, sprite, sources),
    )
    flaws = Flaws(*(boxes + sources.bounds[:2] * 2 for boxes in found))
    return Verdict(flaws, degrees_off)


def _pixels(points: Points) -> Boxes:
    corners = np.floor(points).astype(np.intp)
    return np.hstack([corners, corners + 1])


def _bumps(colours: Colours) -> Mask:
    sides = beside(colours != CLEAR).sum(axis=0)
    return np.asarray(np.where(colours != CLEAR, sides <= 1, sides >= 3))


def _extra_bumps(drawn: Points, bumps: Mask) -> Points:
    """Return the bumps beyond the number that were drawn: first those far from any drawn one."""
    near = np.zeros(bumps.shape, np.bool_)
    for step in itertools.product((-0.7, 0.7), repeat=2):
        x, y = (drawn + step).astype(np.intp).T
        near.put(np.ravel_multi_index((y, x), near.shape, mode="clip"), True)
    ordered = np.vstack([middles(bumps & ~near), middles(bumps & near)])
    return ordered[: max(len(ordered) - len(drawn), 0)]


def _extra_pieces(turned: Colours, shown: NDArray[np.int32]) -> Boxes:
    """Return the pieces of one colour that are not the largest piece of any shape."""
    pieces, count = label_regions(turned, CLEAR)
    ranks = (np.bincount(pieces.ravel()) * (count + 1) + np.arange(count + 1))[pieces]
    largest = np.zeros(shown.max() + 1, np.intp)
    np.maximum.at(largest, shown, ranks)
    return region_boxes(pieces, count)[~np.isin(np.arange(1, count + 1), largest % (count + 1))]


def _unlike(twins: list[list[Patch]], sprite: Sprite, sources: Patch) -> Boxes:
    """Return a box round each pair of twins that differ. One that is gone counts as lost."""
    numbers = np.zeros(sprite.colours.shape, np.int32)
    for number, feature in enumerate(itertools.chain(*twins), 1):
        numbers[feature.box][feature.cells != CLEAR] = number
    shown, turned = np.append(numbers, 0)[sources.cells], sprite.lookup[sources.cells]
    boxes, found = region_boxes(shown, 2 * len(twins)).tolist(), []

    def look(number: int) -> Patch:
        left, top, right, bottom = boxes[number]
        box = np.s_[top:bottom, left:right]
        return Patch(np.where(shown[box] == number + 1, turned[box], CLEAR), left, top)

    for number, (drawn, other_drawn) in enumerate(twins):
        one, other = look(2 * number), look(2 * number + 1)
        # Twins that were drawn facing each other still should.
        ways = QUARTERS[:1] if np.array_equal(drawn.cells, other_drawn.cells) else MIRRORS
        alike = any(np.array_equal(way.apply(one).cells, other.cells) for way in ways)
        if one.cells.size and other.cells.size and not alike:
            found.append(enclosing([one.bounds, other.bounds]))
    return np.array(found, np.intp).reshape(-1, 4)


def _degrees_off(sprite: Sprite, sources: Patch, place: Placement) -> float:
    """Return the angle between where the pixels are and where their sources belong."""
    drawn = sprite.lookup[sources.cells] != CLEAR
    if not drawn.any():
        return 0.0
    y, x = np.divmod(sources.cells[drawn], sprite.width)
    points = place(np.column_stack([x, y]) + 0.5), middles(drawn)
    wanted, got = ((each - each.mean(axis=0)) @ (1, 1j) for each in points)
    angle = abs(float(np.angle(np.vdot(wanted, got))))
    return math.degrees(angle) if angle * abs(wanted).max() > ASKEW else 0.0
