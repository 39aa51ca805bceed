"""Pictures that other panels send: shown by a Riko4 program, or poked into a cart's sheet."""

from pathlib import Path

import numpy as np

from workbench.console import Event
from workbench.errors import about
from workbench.formats.cart import SHEET_SIDE
from workbench.formats.p8 import sheet_bytes
from workbench.formats.rif import encode_rif
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8, RIKO4
from workbench.pixels.quantize import count_slots, quantize
from workbench.resources import asset

SPRITE_SIDE = 8


def in_sixteen_colours(image: IndexedImage) -> IndexedImage:
    """Keep the picture's own colours if it uses few enough, since the palette is programmable."""
    used = np.flatnonzero(count_slots(image))
    if len(used) > 16:
        return quantize(image, RIKO4).image
    if len(image.palette) <= 16:
        used = np.arange(len(image.palette))
    slots, palette = np.zeros(256, np.uint8), RIKO4.copy()
    slots[used], palette[: len(used)] = np.arange(len(used)), image.palette[used]
    return IndexedImage(slots[image.pixels], palette, image.mask)


def stage_viewer(image: IndexedImage, folder: Path) -> Path:
    """Put the viewer and the picture in a folder, and return the program to run."""
    image, viewer = in_sixteen_colours(image), folder / "viewer.lua"
    with about(folder):
        (folder / "picture.rif").write_bytes(encode_rif(image))
        (folder / "picture.pal").write_bytes(image.palette.tobytes())
        if not viewer.exists():
            viewer.write_bytes(asset("riko4/viewer.lua").read_bytes())
    return viewer


def sheet_pokes(image: IndexedImage) -> list[Event]:
    """Return the events that paste a picture at the sheet's corner, as whole sprites."""
    image = quantize(image.crop(0, 0, SHEET_SIDE, SHEET_SIDE), PICO8).image
    pixels = image.pixels if image.mask is None else np.where(image.mask, 0, image.pixels)
    pixels = np.pad(pixels, [(0, -side % SPRITE_SIDE) for side in pixels.shape]).astype(np.uint8)
    return [("poke", y * SHEET_SIDE // 2, sheet_bytes(row).hex()) for y, row in enumerate(pixels)]
