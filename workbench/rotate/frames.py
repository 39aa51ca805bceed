"""The one call for Python programs: RGBA frames in, turned frames out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.errors import WorkbenchError
from workbench.pixels.animation import Animation
from workbench.rotate.bake import turn_clip
from workbench.rotate.methods import method_named
from workbench.rotate.selection import Selection
from workbench.rotate.setups import Setup, middle_of
from workbench.rotate.sheet import Sheet
from workbench.rotate.sprite import enclosing, rgba_of


@dataclass(frozen=True, eq=False)
class TurnedFrames:
    # RGBA, indexed `[angle, frame, y, x]`. All have one size, and the pivot at one place.
    frames: NDArray[np.uint8]
    pivot: tuple[float, float]


def turn_frames(
    frames: ArrayLike,
    angles: Sequence[float],
    pivot: tuple[float, float] | None = None,
    scale: float = 1,
    method: str = "redraw",
) -> TurnedFrames:
    """Turn each frame to each angle, in turns anticlockwise.

    `frames` is uint8 RGBA, shaped (frames, height, width, 4) or (height, width, 4). The pivot is in
    pixels from the top left corner, and by default in the middle.
    """
    try:
        pixels = np.asarray(frames)
    except ValueError as error:
        raise WorkbenchError("expected frames that all have one size") from error
    if pixels.dtype != np.uint8 or pixels.ndim not in (3, 4) or pixels.shape[-1] != 4:
        raise WorkbenchError(
            f"expected uint8 RGBA shaped (frames, height, width, 4), found {pixels.dtype} "
            f"shaped {pixels.shape}"
        )
    if not pixels.size or not len(angles):
        raise WorkbenchError("expected at least one pixel and one angle")
    animation = Animation(pixels.reshape(-1, *pixels.shape[-3:]))
    selection = Selection(((0, 0),), animation.size)
    clip, turned = Sheet(animation, "").cut(selection), []
    for angle in angles:
        setup = Setup(selection, pivot or middle_of(clip.size), angle=angle, scale=scale)
        turned.append(turn_clip(clip, setup.using(method_named(method))))
    left, top, *_ = bounds = enclosing(each.bounds for row in turned for each in row)
    colours = np.array([[each.within(bounds) for each in row] for row in turned])
    inset = turned[0][0].inset
    return TurnedFrames(rgba_of(colours, clip.palette), (inset - left, inset - top))
