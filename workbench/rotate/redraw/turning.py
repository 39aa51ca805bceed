"""Sketches what was recognised in a frame, then searches for its silhouette and its colours."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from workbench.progress import Report, part_of
from workbench.rotate.neighbours import touching
from workbench.rotate.redraw.drawing import Drawing, silhouette_of, study
from workbench.rotate.redraw.kernels.records import INSIDE, NO_WISH, OUTSIDE
from workbench.rotate.redraw.placement import Balance, Placement
from workbench.rotate.redraw.recognition import figures_of
from workbench.rotate.redraw.ruling import rule
from workbench.rotate.redraw.sketch import Sketch
from workbench.rotate.redraw.solving import Guide, solve
from workbench.rotate.redraw.stamping import pin_disc, pin_features
from workbench.rotate.sprite import CLEAR, Patch, Pose, Sources, Sprite

# Screen pixels round the turned drawing: colours reach 1.5 out, and the search reads 3 further.
MARGIN = 2.5
# A pixel keeps an earlier frame's colour if nothing within this many pixels has changed.
STEADY_RADIUS = 2


def solve_frames(frames: Sequence[Sprite], pose: Pose, report: Report) -> Iterator[Patch]:
    """Yield each frame's sources. What stands still in the animation is turned only once."""
    everything = Patch(np.maximum.reduce([each.colours for each in frames]), 0, 0).cropped()
    drawing = _studied(frames[0])
    placement = _on_the_grid(Placement.of(pose), frames[0], drawing)
    left, top, right, bottom = placement.bounds(everything.bounds, MARGIN)
    placement = Placement(placement.matrix, placement.shift - (left, top))
    done: list[tuple[Sprite, Sources]] = []
    for number, sprite in enumerate(frames):
        sources = next((old for like, old in done if _same(like, sprite)), None)
        if sources is None:
            guide = np.full((bottom - top, right - left), NO_WISH, np.int32)
            for earlier, turned in done[-1:] + done[:-1][:1]:
                steady = _unchanged(earlier, sprite, placement, guide.shape)
                guide[steady] = earlier.lookup[turned[steady]]
            drawing = _studied(sprite) if number else drawing
            sources = _turn(drawing, placement, guide, part_of(report, number, len(frames)))
            done.append((sprite, sources))
        yield Patch(sources, left, top, pose.on_pixel)


def _studied(sprite: Sprite) -> Drawing | None:
    return study(sprite) if (sprite.colours != CLEAR).any() else None


def _on_the_grid(exact: Placement, sprite: Sprite, drawing: Drawing | None) -> Placement:
    """Move a round sprite onto whole pixels, and any other so that it keeps its symmetry."""
    balance = Balance.of(np.minimum(sprite.colours, 0))
    left, top, right, bottom = balance.box
    discs = figures_of(sprite, drawing).discs if drawing and exact.area_scale == 1 else []
    if any(disc.cells.shape == (bottom - top, right - left) for disc in discs):
        corner = exact.upright_corner(balance.box)
        return Placement(exact.matrix, exact.shift + corner.round(6).round() - corner)
    return exact.aligned(balance, like=sprite.colours)


def _same(first: Sprite, second: Sprite) -> bool:
    return np.array_equal(first.colours, second.colours)


def _turn(drawing: Drawing | None, placement: Placement, guide: Guide, report: Report) -> Sources:
    if drawing is None:
        return np.full_like(guide, CLEAR)
    silhouette, figures = silhouette_of(drawing), figures_of(drawing.sprite, drawing)
    # At another size, a disc or a feature cannot be the same pixels.
    discs, features = (figures.discs, figures.features) if placement.area_scale == 1 else ([], [])

    sketch = Sketch(placement, guide.shape, drawing.pixels.shape)
    if len(figures.straights.edges):
        mirrored = bool(sketch.placement.mirrors(silhouette.balance))
        rule(sketch, figures.straights, mirrored, drawing.neatness)
    for disc in discs:
        pin_disc(sketch, disc)
    body = solve(silhouette, sketch.without_slides(), np.minimum(guide, 0), part_of(report, 0, 2))

    outside = body == CLEAR
    rim = outside | touching(outside)
    pin_features(sketch, drawing, features, rim)
    guide = np.where(guide == NO_WISH, np.where(outside, OUTSIDE, INSIDE), guide).astype(np.int32)
    return solve(drawing, sketch, guide, part_of(report, 1, 2))


def _unchanged(
    earlier: Sprite, sprite: Sprite, placement: Placement, shape: tuple[int, ...]
) -> NDArray[np.bool_]:
    """Return the screen pixels that lie well away from any difference between two frames."""
    side = 2 * STEADY_RADIUS + 1
    changed = np.pad(earlier.colours != sprite.colours, side)
    for axis in 0, 1:
        changed = np.asarray(sliding_window_view(changed, side, axis).any(axis=2))
    middles = np.moveaxis(np.indices(shape, np.float64)[::-1], 0, 2) + 0.5
    points = placement.undone(middles) + STEADY_RADIUS + 1
    x, y = np.moveaxis(points.clip(0, np.subtract(changed.shape[::-1], 1)).astype(np.intp), 2, 0)
    return np.asarray(~changed[y, x])
