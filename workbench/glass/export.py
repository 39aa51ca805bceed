"""Stills and loops, of the glass or of any effect."""

import io
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from workbench.errors import WorkbenchError
from workbench.formats.pictures import encode_gif
from workbench.glass.raster import rasterise
from workbench.glass.scene import Look, compose, paint
from workbench.glass.settings import Glass, require_within
from workbench.glass.shapes import Recorder, Size
from workbench.glass.svg import encode_svg
from workbench.glass.video import encode_video
from workbench.pixels.palettes import Palette
from workbench.pixels.quantize import quantize
from workbench.progress import Report, unreported


class Film(Protocol):
    """Something that can be exported. Each call starts afresh, on a canvas of its own."""

    def pictures(self, times: Iterable[float], size: Size) -> Iterator[NDArray[np.uint8]]:
        """Yield an RGB picture for each of the times."""

    def svg(self, time: float, size: Size) -> bytes: ...


SECONDS_RANGE = 1, 120
FADE_RANGE, USUAL_FADE = (0, 10), 1.0
# Players slow down a GIF that is any faster.
FPS_RANGE = 1, 50
VIDEO_FPS_RANGE = 1, 120
# All frames are held at a byte for each pixel.
MOST_GIF_PIXELS = 600_000_000
PALETTE_SAMPLES = 12
PIXELS_PER_SAMPLE = 40_000


@dataclass(frozen=True)
class Loop:
    seconds: float = 10.0
    fps: int = 25
    video_fps: int = 60
    # The seconds at its end in which it fades into the frames just before its start.
    fade: float = 0.0

    def __post_init__(self) -> None:
        require_within("seconds", self.seconds, *SECONDS_RANGE)
        require_within("fps", self.fps, *FPS_RANGE)
        require_within("fps", self.video_fps, *VIDEO_FPS_RANGE)
        require_within("fade", self.fade, FADE_RANGE[0], min(FADE_RANGE[1], self.seconds))

    def fitted(self, period: float | None) -> "Loop":
        """Return a seamless loop of an effect: whole periods if it has them, or else a fade."""
        if period is None:
            return replace(self, fade=self.fade or USUAL_FADE)
        return replace(self, seconds=period * math.ceil(SECONDS_RANGE[0] / period), fade=0.0)

    def frames(self, fps: int) -> int:
        # Rounded down, since one frame more could take a GIF past its highest rate.
        return math.floor(round(self.seconds * fps, 3))

    def pictures(
        self, film: Film, start: float, size: Size, frames: int
    ) -> Iterator[NDArray[np.uint8]]:
        """Yield evenly spaced frames. The one after the last would be the first again."""
        # An effect that keeps state has no frames before time 0 to fade into.
        start = max(start, self.fade) if self.fade else start
        times = [start + self.seconds * index / frames for index in range(frames)]
        fading_from = start + self.seconds - self.fade
        lead_in = film.pictures([each - self.seconds for each in times if each > fading_from], size)
        for time, picture in zip(times, film.pictures(times, size), strict=True):
            if time > fading_from:
                ending, beginning = Image.fromarray(picture), Image.fromarray(next(lead_in))
                picture = np.asarray(
                    Image.blend(ending, beginning, (time - fading_from) / self.fade)
                )
            yield picture


@dataclass(frozen=True)
class GlassFilm:
    glass: Glass
    view: Look = Look.shaded

    def pictures(self, times: Iterable[float], size: Size) -> Iterator[NDArray[np.uint8]]:
        return (rasterise(self._shapes(time, size), size) for time in times)

    def svg(self, time: float, size: Size) -> bytes:
        return encode_svg(self._shapes(time, size), size)

    def _shapes(self, time: float, size: Size) -> Recorder:
        paint(shapes := Recorder(), compose(self.glass, time, size, view=self.view))
        return shapes


def render_png(film: Film, time: float, size: Size) -> bytes:
    [picture], stream = film.pictures([time], size), io.BytesIO()
    Image.fromarray(picture).save(stream, "PNG")
    return stream.getvalue()


def render_gif(
    film: Film, start: float, size: Size, loop: Loop, report: Report = unreported
) -> bytes:
    """Return the loop as a GIF.

    All frames share one palette, so that what stands still does not flicker.
    """
    count = loop.frames(loop.fps)
    if (pixels := count * size[0] * size[1]) > MOST_GIF_PIXELS:
        raise WorkbenchError(
            f"{count:,} frames of {size[0]}x{size[1]} have {pixels:,} pixels; "
            f"the limit for a GIF is {MOST_GIF_PIXELS:,}"
        )
    samples = loop.pictures(film, start, size, min(count, PALETTE_SAMPLES))
    palette, frames = _palette_of(samples, size, report), []
    for picture in loop.pictures(film, start, size, count):
        rgba = np.asarray(Image.fromarray(picture).convert("RGBA"))
        frames.append(quantize(rgba, palette).image)
        report(len(frames), count)
    return encode_gif(frames, loop.seconds / count)


def render_video(
    kind: str, film: Film, start: float, size: Size, loop: Loop, report: Report = unreported
) -> bytes:
    count = loop.frames(loop.video_fps)

    def pictures() -> Iterator[NDArray[np.uint8]]:
        for index, picture in enumerate(loop.pictures(film, start, size, count)):
            report(index, count)
            yield picture

    return encode_video(kind, pictures(), size, loop.video_fps)


def _palette_of(pictures: Iterable[NDArray[np.uint8]], size: Size, report: Report) -> Palette:
    step = max(math.isqrt(size[0] * size[1] // PIXELS_PER_SAMPLE), 1)
    samples = []
    for picture in pictures:
        samples.append(picture[::step, ::step].copy())
        report(0, 1)
    reduced = Image.fromarray(np.concatenate(samples)).quantize(256, Image.Quantize.MEDIANCUT)
    return np.array(reduced.getpalette(), np.uint8).reshape(-1, 3)
