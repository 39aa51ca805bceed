"""Finds the normal map or the height map that goes with a sheet."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.errors import WorkbenchError
from workbench.pixels.animation import Animation
from workbench.pixels.quantize import Rgba
from workbench.rotate.light.forms import is_map
from workbench.rotate.selection import Clip
from workbench.rotate.sheet import Sheet
from workbench.rotate.sprite import CLEAR

# What tools that make such maps add to the sprite's name.
ENDINGS = "_n", "_normal", "_height"


class FormMap(NamedTuple):
    name: str
    # None for a layer.
    path: Path | None
    # One for each frame of the sprite, of its size.
    frames: list[Rgba]


def find_map(sheet: Sheet, clip: Clip, file: str, load: Callable[[Path], Sheet]) -> FormMap | None:
    """Read the `file` that the user chose, or else a hidden layer or a file beside the sheet.

    A name alone proves nothing, since `_n` may mean north: what it holds must be a map too.
    """
    if file:
        return _chosen(Path(file), load(Path(file)).animation, sheet, clip)
    for name, pixels in sheet.layered.maps.items():
        if (frames := _cut(Animation(pixels), sheet, clip)) and _maps(frames, clip):
            return FormMap(f"The layer {name}", None, frames)
    for ending in ENDINGS:
        path = sheet.path and sheet.path.with_name(f"{sheet.path.stem}{ending}.png")
        if path and path.is_file():
            with suppress(WorkbenchError):
                return _chosen(path, load(path).animation, sheet, clip)
    return None


def _chosen(path: Path, animation: Animation, sheet: Sheet, clip: Clip) -> FormMap:
    if (frames := _cut(animation, sheet, clip)) is None:
        wanted, found = (f"{width}x{height}" for width, height in (clip.size, animation.size))
        raise WorkbenchError(
            f"{path.name}: expected a map of the sheet's size or the sprite's, {wanted}, "
            f"found {found}"
        )
    if not _maps(frames, clip):
        raise WorkbenchError(
            f"{path.name}: expected a normal map, or a height map in greys, that covers the sprite"
        )
    return FormMap(path.name, path, frames)


def _cut(animation: Animation, sheet: Sheet, clip: Clip) -> list[Rgba] | None:
    (width, height), count = clip.size, len(animation.frames)
    if animation.size == clip.size:
        return [animation.rgba(page % count) for *_, page in clip.keys]
    if animation.size != sheet.animation.size:
        return None
    pages = {page: animation.rgba(page % count) for page in {key[2] for key in clip.keys}}
    return [laid(pages[page], (x, y), (height, width)) for x, y, page in clip.keys]


def laid(picture: Rgba, corner: tuple[int, int], shape: tuple[int, ...]) -> Rgba:
    """Return a rectangle of a picture, which is clear where it lies outside."""
    rows, columns = np.arange(shape[0]) + corner[1], np.arange(shape[1]) + corner[0]
    height, width = picture.shape[:2]
    inside = np.outer((rows >= 0) & (rows < height), (columns >= 0) & (columns < width))
    taken = picture.take(rows, 0, mode="clip").take(columns, 1, mode="clip")
    return np.asarray(taken * inside[..., None])


def _maps(frames: list[Rgba], clip: Clip) -> bool:
    pairs = zip(frames, clip.frames, strict=True)
    return is_map(np.concatenate([each[sprite.colours != CLEAR] for each, sprite in pairs]))
