"""Opens any file that holds a picture: RIF, PNG, GIF, BMP, Aseprite, or a cart's sprite sheet."""

import math
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.errors import about
from workbench.files import read_bytes
from workbench.formats import rif
from workbench.formats.apng import decode_apng, is_apng
from workbench.formats.aseprite import decode_aseprite
from workbench.formats.cart import CART_SUFFIXES, read_cart_file, sheet_of
from workbench.formats.gif import decode_gif, is_gif
from workbench.formats.palette_files import palette_beside
from workbench.formats.pictures import decode_picture, decode_still, is_animated
from workbench.formats.rif_diagnosis import diagnose
from workbench.pixels.animation import DEFAULT_DURATION, Animation, still
from workbench.pixels.grids import Grid
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import RIKO4, Palette
from workbench.pixels.quantize import Picture, index_colours, quantize

ASEPRITE_SUFFIXES = (".aseprite", ".ase")
PICTURE_SUFFIXES = (".rif", ".png", ".apng", ".gif", ".bmp", *ASEPRITE_SUFFIXES, *CART_SUFFIXES)
# The largest picture, uncompressed at 16 bits a channel.
LARGEST_PICTURE_FILE = 520 * 2**20


def suffix_of(path: Path) -> str:
    """Return the suffix in lower case, counting `.p8.png` and `.p8.rom` as one each."""
    return next(filter(path.name.lower().endswith, CART_SUFFIXES), path.suffix.lower())


def read_rif_file(path: Path) -> bytes:
    """Return the bytes, but refuse a picture over the limit before reading them."""
    with about(path):
        size = path.stat().st_size
        if size > rif.MOST_PIXELS // 2 and path.is_file():
            with path.open("rb") as stream:
                head = stream.read(32)
            # In a text-mode copy the sides cannot be trusted yet.
            if rif.is_rif(head) and b"\r\n" not in head[:10]:
                geometry = rif.read_header(head).geometry
                rif.check_size(geometry.width, geometry.height)
        return read_bytes(path, rif.LARGEST_FILE)


def read_picture(
    path: Path,
    rif_palette: Palette | None = None,
    repair: bool = True,
    note: Callable[[str], object] = lambda _: None,
) -> Picture:
    """Return the picture in its own colours. `note` hears of anything repaired or left out.

    A RIF gets `rif_palette`, or the palette that was saved beside it, or else Riko4's.
    """
    suffix = suffix_of(path)
    with about(path):
        if suffix in CART_SUFFIXES:
            return sheet_of(read_cart_file(path).rom)
        data = read_rif_file(path) if suffix == ".rif" else read_bytes(path, LARGEST_PICTURE_FILE)
        if not rif.is_rif(data):
            layered = decode_aseprite(data) if suffix in ASEPRITE_SUFFIXES else None
            first = decode_gif(data, most=1) if is_gif(data) else layered
            picture = first.picture(0) if first else decode_picture(data)
            if len(layered.frames) > 1 if layered else is_animated(data):
                note("it is an animation, of which this is the first frame")
            return picture
        image = rif.decode_rif(
            data, palette_beside(path, RIKO4) if rif_palette is None else rif_palette, repair
        )
        for finding in diagnose(data):
            if finding.kind == "crlf" and repair:
                note("repaired: it was saved as text, which turned each LF into CR LF")
            elif not finding.harmless:
                note(str(finding))
        return image


def read_animation(path: Path) -> Animation:
    """Return every frame of any file that `read_picture` reads."""
    if suffix_of(path) in (".rif", *CART_SUFFIXES):
        return still(read_picture(path))
    with about(path):
        data = read_bytes(path, LARGEST_PICTURE_FILE)
        if rif.is_rif(data):
            return still(read_picture(path))
        if suffix_of(path) in ASEPRITE_SUFFIXES:
            return decode_aseprite(data)
        if is_apng(data):
            return decode_apng(data)
        return decode_gif(data) if is_gif(data) else decode_still(data)


class FrameSheet(NamedTuple):
    picture: Picture
    # Where the frames lie, if the file had several.
    grid: Grid | None = None
    frames_a_second: int = 10


def read_as_sheet(path: Path, note: Callable[[str], object] = lambda _: None) -> FrameSheet:
    """Return a picture, with an animation's frames laid out in square cells as Riko4 needs them."""
    animation = None if suffix_of(path) in (".rif", *CART_SUFFIXES) else read_animation(path)
    if animation is None or (count := len(animation.frames)) == 1:
        return FrameSheet(read_picture(path, note=note))
    (width, height), side = animation.size, max(animation.size)
    columns = count if count * side <= 512 else math.ceil(math.sqrt(count))
    size = columns * side, math.ceil(count / columns) * side
    with about(path):
        rif.check_size(*size)
    grid, sheet = Grid((side, side)), np.zeros((size[1], size[0], 4), np.uint8)
    for number in range(count):
        x, y = grid.corner(number, size)
        sheet[y : y + height, x : x + width] = animation.rgba(number)
    duration = statistics.median(animation.durations or [DEFAULT_DURATION])
    return FrameSheet(sheet, grid, min(max(round(1000 / max(duration, 1)), 1), 60))


def load_picture(path: Path, palette: Palette | None = None) -> IndexedImage:
    """Return the picture in its own colours, or in the nearest ones of `palette`."""
    picture = read_picture(path)
    return index_colours(picture) if palette is None else quantize(picture, palette).image
