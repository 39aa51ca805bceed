"""The calls for Python programs: RGBA frames or a rig in, turned frames out."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.errors import WorkbenchError, about
from workbench.formats.sheets import suffix_of
from workbench.pixels.animation import Animation
from workbench.rotate.light.choices import Light
from workbench.rotate.methods import method_named
from workbench.rotate.opening import whole_setup
from workbench.rotate.reel import reel_at
from workbench.rotate.rig.editing import held
from workbench.rotate.rig.layers import from_layers
from workbench.rotate.rig.model import Rig
from workbench.rotate.rig.puppet import puppet_of
from workbench.rotate.selection import Selection
from workbench.rotate.setup_files import SUFFIX, read_setup
from workbench.rotate.setups import Setup, middle_of
from workbench.rotate.sheet import Sheet, load_sheet
from workbench.rotate.sprite import rgba_of


@dataclass(frozen=True, eq=False)
class TurnedFrames:
    # RGBA, indexed `[angle, frame, y, x]`. All have one size, and the pivot at one place.
    frames: NDArray[np.uint8]
    pivot: tuple[float, float]
    # Of each frame, in milliseconds.
    durations: tuple[int, ...]
    # A rig's joints and points by name, each indexed `[angle, frame]` and then x or y.
    points: dict[str, NDArray[np.float64]]


def turn_frames(
    frames: ArrayLike,
    angles: Sequence[float],
    pivot: tuple[float, float] | None = None,
    scale: float = 1,
    method: str = "redraw",
    keep_light: bool = False,
) -> TurnedFrames:
    """Turn each frame to each angle, in turns anticlockwise.

    `frames` is uint8 RGBA, shaped (frames, height, width, 4) or (height, width, 4). The pivot is in
    pixels from the top left corner, and by default in the middle. With `keep_light`, each angle is
    shaded again under the art's own lamp.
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
    rig = Rig(light=Light() if keep_light else None)
    setup = Setup(selection, pivot or middle_of(animation.size), scale=scale, rig=rig)
    return _turned(Sheet(animation, ""), setup.using(method_named(method)), angles)


def turn_rig(
    path: str | os.PathLike[str],
    angles: Sequence[float],
    animation: str = "",
    pose: Mapping[str, float] | None = None,
) -> TurnedFrames:
    """Turn a saved rig, or the layers of an Aseprite file, to each angle.

    `animation` names the one to take, in place of them all. `pose` holds parts at angles, by name.
    All angles are in turns anticlockwise. Retouches show if each angle is a baked direction.
    """
    path = Path(path)
    if suffix_of(path) == SUFFIX:
        sheet, setup = read_setup(path)
    else:
        sheet = load_sheet(path)
        setup = from_layers(sheet, whole_setup(sheet))
    with about(path):
        if not len(angles):
            raise WorkbenchError("expected at least one angle")
        setup = setup.playing(animation) if animation else setup
        for part, turns in (pose or {}).items():
            setup = replace(setup, rig=held(setup.rig, part, turns * 360))
        return _turned(sheet, setup.using(setup.bake_method), angles)


def _turned(sheet: Sheet, setup: Setup, angles: Sequence[float]) -> TurnedFrames:
    reel = reel_at(puppet_of(sheet, setup), setup, angles)
    left, top, *_ = bounds = reel.bounds
    colours = np.array([[each.within(bounds) for each in row] for row in reel.pictures])
    inset = reel.pictures[0][0].inset
    pivot, names = (inset - left, inset - top), reel.rendered[0][0].points if reel.rendered else ()
    points = {
        name: np.add([[each.points[name] for each in row] for row in reel.rendered], pivot)
        for name in names
    }
    return TurnedFrames(rgba_of(colours, reel.palette), pivot, reel.durations, points)
