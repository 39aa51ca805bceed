"""Pictures in full colour, with one frame or more."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.errors import FormatError
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import Palette
from workbench.pixels.quantize import Picture, Rgba

# Red, green, blue and alpha, shaped (colours, 4).
AlphaPalette = NDArray[np.uint8]

# Milliseconds, for a frame whose file gives none.
DEFAULT_DURATION = 100
MOST_FRAMES = 4096
# The ways to play a range of frames, by Aseprite's names and in the order of its numbers.
DIRECTIONS = ("forward", "reverse", "pingpong", "pingpong_reverse")
# Of all the frames together.
MOST_ANIMATION_PIXELS = 2**27


@dataclass(frozen=True, eq=False)
class Animation:
    """Frames of one size: RGBA shaped (frames, y, x, 4), or else slots of `palette`."""

    frames: NDArray[np.uint8]
    palette: AlphaPalette | None = None
    # In milliseconds. Empty for a still picture.
    durations: tuple[int, ...] = ()
    # The frames that each name plays, in order.
    tags: dict[str, tuple[int, ...]] = field(default_factory=dict)
    # The point to turn about, by frame. Each holds until the next one.
    pivots: dict[int, tuple[float, float]] = field(default_factory=dict)
    # The palette that an artist paints RGBA frames with, if the file has one.
    paints: AlphaPalette | None = None

    @property
    def size(self) -> tuple[int, int]:
        return int(self.frames.shape[2]), int(self.frames.shape[1])

    def pivot_at(self, frame: int) -> tuple[float, float] | None:
        """Return the pivot that holds at a frame. Before any does, that is the first."""
        since = (each for each in self.pivots if each <= frame)
        return self.pivots.get(max(since, default=min(self.pivots, default=0)))

    def rgba(self, frame: int) -> Rgba:
        pixels: NDArray[np.uint8] = self.frames[frame]
        return pixels if self.palette is None else self.palette.take(pixels, axis=0)

    def picture(self, frame: int) -> Picture:
        """Return a frame as an IndexedImage, if that can hold it."""
        if self.palette is None or (self.palette[:, 3] % 255).any():
            return self.rgba(frame)
        pixels, hidden = self.frames[frame], self.palette[:, 3] == 0
        colours = np.ascontiguousarray(self.palette[:, :3])
        return IndexedImage(pixels, colours, hidden[pixels] if hidden.any() else None)

    def indexed(self, palette: AlphaPalette, preferred: NDArray[np.uint8]) -> "Animation":
        """Turn RGBA frames into slots of this palette, unless it lacks one of their colours.

        Where the palette repeats a colour, a slot among `preferred` is taken.
        """
        order = np.argsort(~np.isin(np.arange(len(palette)), preferred), kind="stable")
        known, first = np.unique(packed(palette)[order], return_index=True)
        slots = np.empty(self.frames.shape[:3], np.uint8)
        for frame, colours in zip(slots, map(packed, self.frames), strict=True):
            found = np.searchsorted(known, colours).clip(max=len(known) - 1)
            if not np.array_equal(known[found], colours):
                return self
            frame[:] = order[first][found]
        return replace(self, frames=slots, palette=palette)


def packed(rgba: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """Return each colour as one number, 0xAABBGGRR. Every fully transparent one is 0."""
    words: NDArray[np.uint32] = np.ascontiguousarray(rgba).view("<u4")[..., 0]
    return words * (rgba[..., 3] > 0)


def unpacked(colours: ArrayLike) -> AlphaPalette:
    return np.asarray(colours, "<u4").view(np.uint8).reshape(-1, 4)


def opaque(palette: Palette) -> AlphaPalette:
    return np.pad(palette, ((0, 0), (0, 1)), constant_values=255)


def still(picture: Picture) -> Animation:
    """Return a picture as an animation of one frame.

    A mask becomes one more entry of the palette, if there is room.
    """
    if not isinstance(picture, IndexedImage):
        return Animation(picture[np.newaxis])
    pixels, palette = picture.pixels, opaque(picture.palette)
    if picture.mask is not None and picture.mask.any():
        if len(palette) == 256:
            return still(picture.rgba())
        pixels = np.where(picture.mask, np.uint8(len(palette)), pixels)
        palette = np.pad(palette, ((0, 1), (0, 0)))
    return Animation(pixels[np.newaxis], palette)


def played(first: int, last: int, direction: str) -> tuple[int, ...]:
    """Return one loop of a range of frames, given Aseprite's name for its direction."""
    frames = tuple(range(first, last + 1))[:: -1 if direction.endswith("reverse") else 1]
    return frames + frames[-2:0:-1] if direction.startswith("pingpong") else frames


def as_range(frames: Sequence[int]) -> tuple[int, int, str]:
    """Return the first frame, the last and the direction for which `played` gives these frames."""
    first, last = min(frames), max(frames)
    fitting = (each for each in DIRECTIONS if played(first, last, each) == tuple(frames))
    return first, last, next(fitting, DIRECTIONS[0])


def check_length(frames: int, width: int, height: int) -> None:
    if frames > MOST_FRAMES or frames * width * height > MOST_ANIMATION_PIXELS:
        raise FormatError(
            f"the animation has {frames:,} frames of {width}x{height}; the limits are "
            f"{MOST_FRAMES:,} frames and {MOST_ANIMATION_PIXELS:,} pixels in all"
        )
