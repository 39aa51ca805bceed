"""Lays the frames of one sprite, or of several, out on a sheet."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.formats.atlases import Atlas, AtlasFrame
from workbench.pixels.animation import AlphaPalette, Animation
from workbench.pixels.layouts import SheetLayout, grid_layout, tight_layout
from workbench.rotate.reel import FrameStrip

FRAMES_PER_ROW = 8


class Spacing(NamedTuple):
    # Whether each frame loses its empty edges.
    trimmed: bool
    # The pixels between frames, and the most that a side of the sheet may have.
    padding: int
    largest: int | None


class PlannedSheet:
    """One sprite's untrimmed frames make a grid. Any others are packed, and equal ones shared."""

    def __init__(self, strips: Sequence[FrameStrip], spacing: Spacing) -> None:
        self.strips, self._trimmed = strips, spacing.trimmed
        self._palette = _shared_palette(strips)
        self._pictures: list[NDArray[np.uint8]] = []
        # For each frame of each strip, which of the pictures it is.
        self._shown: list[int] = []
        is_grid, known = len(strips) == 1 and not spacing.trimmed, dict[object, int]()
        for strip in strips:
            for frame in strip.frames:
                pixels = strip.pixels(frame, spacing.trimmed, self._palette is not None)
                key = len(self._shown) if is_grid else (pixels.shape, pixels.tobytes())
                self._shown.append(known.setdefault(key, len(known)))
                self._pictures += [pixels] * (len(known) > len(self._pictures))
        sizes = [(each.shape[1], each.shape[0]) for each in self._pictures]
        count = strips[0].reel.frame_count
        columns = count if count > 1 else min(len(sizes), FRAMES_PER_ROW)
        # None if they do not fit.
        self.layout: SheetLayout | None = (
            grid_layout(len(sizes), sizes[0], columns, spacing.padding, spacing.largest)
            if is_grid
            else tight_layout(sizes, spacing.padding, spacing.largest)
        )

    def picture(self) -> Animation:
        assert self.layout
        blank = 0 if self._palette is None else self.strips[0].reel.transparent_slot
        sheet = np.full((*self.layout.size[::-1], *self._pictures[0].shape[2:]), blank, np.uint8)
        for pixels, (x, y) in zip(self._pictures, self.layout.corners, strict=True):
            sheet[y : y + pixels.shape[0], x : x + pixels.shape[1]] = pixels
        return Animation(sheet[np.newaxis], self._palette)

    def atlas(self, image: str) -> Atlas:
        assert self.layout
        frames, animations, shown = list[AtlasFrame](), {}, iter(self._shown)
        for strip in self.strips:
            for name, order in strip.animations.items():
                animations[name] = [len(frames) + each for each in order]
            for place, (frame, duration) in enumerate(
                zip(strip.frames, strip.durations, strict=True)
            ):
                number = next(shown)
                height, width = self._pictures[number].shape[:2]
                area = *self.layout.corners[number], width, height
                offset = strip.offset(frame) if self._trimmed else (0, 0)
                frames.append(
                    AtlasFrame(
                        area, offset, strip.size, strip.pivot, duration, "", strip.points(place)
                    )
                )
        once = {name for strip in self.strips for name in strip.once}
        return Atlas(image, self.layout.size, self._palette is not None, frames, animations, once)


def _shared_palette(strips: Sequence[FrameStrip]) -> AlphaPalette | None:
    first = strips[0].reel
    for reel in (each.reel for each in strips):
        if reel.file_palette is None or reel.transparent_slot != first.transparent_slot:
            return None
        if first.file_palette is None or not np.array_equal(reel.file_palette, first.file_palette):
            return None
    return first.file_palette


def pages(strips: Sequence[FrameStrip], spacing: Spacing) -> Iterator[PlannedSheet]:
    """Fill sheets with whole sprites, in order. Each sprite must fit on a sheet by itself."""
    while strips:
        # So many are known to fit, and so many not to.
        fitting, too_many = 1, len(strips) + 1
        count, page = len(strips), None
        while count > fitting:
            if (tried := PlannedSheet(strips[:count], spacing)).layout:
                fitting, page = count, tried
            else:
                too_many = count
            count = (fitting + too_many) // 2
        yield page or PlannedSheet(strips[:1], spacing)
        strips = strips[fitting:]


def sprite_keys(strips: Sequence[FrameStrip]) -> Iterator[dict[str, object]]:
    """Yield what Aseprite's layout cannot say of each sprite: its exact pivot and directions."""
    first = 0
    for strip in strips:
        count, (x, y) = strip.reel.frame_count, strip.pivot
        directions = [
            {
                "angle": angle,
                "frame": first + place * count,
                "transpose": symmetry.swap,
                "flipX": symmetry.flip_x,
                "flipY": symmetry.flip_y,
            }
            for angle, (place, symmetry) in zip(
                strip.reel.angles, strip.packing.recipes, strict=True
            )
        ]
        yield {"pivot": {"x": x, "y": y}, "directions": directions}
        first += len(strip.frames)
