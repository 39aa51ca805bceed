"""Stills and loops, of the glass or of any effect."""

import io
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from workbench.errors import WorkbenchError
from workbench.formats.pictures import encode_gif
from workbench.glass.party.effect import Effect
from workbench.glass.raster import Size, rasterise
from workbench.glass.recorder import Recorder
from workbench.glass.scene import Look, compose, paint
from workbench.glass.settings import Glass, require_within
from workbench.glass.shapes import Shape
from workbench.glass.svg import encode_svg
from workbench.pixels.palettes import Palette
from workbench.pixels.quantize import quantize
from workbench.progress import Report, unreported


class Film(NamedTuple):
    """Something that can be exported. Each call starts afresh, on a canvas of its own."""

    # RGB pictures, one for each of the times.
    pictures: Callable[[Iterable[float], Size], Iterator[NDArray[np.uint8]]]
    svg: Callable[[float, Size], bytes]


CONTEST_SIZE = 320, 180
SECONDS_RANGE = 1, 120
# Players slow down a GIF that is any faster.
FPS_RANGE = 1, 50
# All frames are held at a byte for each pixel.
MOST_GIF_PIXELS = 600_000_000
PALETTE_SAMPLES = 12
PIXELS_PER_SAMPLE = 40_000


@dataclass(frozen=True)
class Loop:
    seconds: float = 10.0
    fps: int = 25

    def __post_init__(self) -> None:
        require_within("seconds", self.seconds, *SECONDS_RANGE)
        require_within("fps", self.fps, *FPS_RANGE)

    @property
    def frames(self) -> int:
        # Rounding up could pass the highest rate.
        return math.floor(round(self.seconds * self.fps, 3))

    def times(self, start: float) -> list[float]:
        """Return the time of each frame of a loop.

        The frame after the last is the first one again, so it is left out.
        """
        return [start + self.seconds * index / self.frames for index in range(self.frames)]


def glass_film(glass: Glass, view: Look = Look.shaded) -> Film:
    def shapes(time: float, size: Size) -> list[Shape]:
        paint(recorder := Recorder(), compose(glass, time, size, view=view))
        return recorder.shapes

    return Film(
        lambda times, size: (rasterise(shapes(time, size), size) for time in times),
        lambda time, size: encode_svg(shapes(time, size), size),
    )


def effect_film(effect: Effect) -> Film:
    # This brings in the kernels' compiler, which the window has no other need of at its start.
    from workbench.glass.party.triangles import mesh_as_svg, rasterise_mesh

    return Film(
        lambda times, size: map(rasterise_mesh, effect.film(times, size)),
        lambda time, size: mesh_as_svg(*effect.film([time], size, smooth=False)),
    )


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
    pixels = loop.frames * size[0] * size[1]
    if pixels > MOST_GIF_PIXELS:
        raise WorkbenchError(
            f"{loop.frames:,} frames of {size[0]}x{size[1]} have {pixels:,} pixels; "
            f"the limit for a GIF is {MOST_GIF_PIXELS:,}"
        )
    times = loop.times(start)
    palette = _palette_of(film, times[:: max(len(times) // PALETTE_SAMPLES, 1)], size, report)
    frames = []
    for picture in film.pictures(times, size):
        rgba = np.asarray(Image.fromarray(picture).convert("RGBA"))
        frames.append(quantize(rgba, palette).image)
        report(len(frames), len(times))
    return encode_gif(frames, loop.seconds / loop.frames)


def _palette_of(film: Film, times: list[float], size: Size, report: Report) -> Palette:
    step = max(math.isqrt(size[0] * size[1] // PIXELS_PER_SAMPLE), 1)
    samples = []
    for picture in film.pictures(times, size):
        samples.append(picture[::step, ::step].copy())
        report(0, 1)
    reduced = Image.fromarray(np.concatenate(samples)).quantize(256, Image.Quantize.MEDIANCUT)
    return np.array(reduced.getpalette(), np.uint8).reshape(-1, 3)
