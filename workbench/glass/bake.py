"""The model as 16-colour sprites, for Riko4 and PICO-8."""

import math
from dataclasses import dataclass, replace
from string import Template

import numpy as np

from workbench.errors import WorkbenchError
from workbench.formats.cart import SHEET_SIDE
from workbench.formats.p8 import replace_sheet, write_p8
from workbench.formats.rif import encode_rif
from workbench.glass.model import Floats, lathe
from workbench.glass.raster import OVERSAMPLING, rasterise
from workbench.glass.scene import Band, compose, paint
from workbench.glass.settings import Glass, looped, require_within
from workbench.glass.shapes import Recorder
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8, RIKO4, Palette
from workbench.pixels.quantize import nearest_slots
from workbench.progress import Report, unreported
from workbench.resources import asset

CELL_RANGE = 8, 128
FRAMES_RANGE = 1, 256
# Outlines have their set thickness on a cell this large. At full weight they would fill a sprite.
OUTLINE_CELL = 256
PLAYER = "glass_player.lua"


@dataclass(frozen=True)
class SpriteLoop:
    cell: int = 32
    frames: int = 16

    def __post_init__(self) -> None:
        require_within("cell", self.cell, *CELL_RANGE)
        require_within("frames", self.frames, *FRAMES_RANGE)

    def require_fits_sheet(self) -> None:
        if self.frames > (room := (SHEET_SIDE // self.cell) ** 2):
            raise WorkbenchError(
                f"a PICO-8 sheet has room for {room} of {self.cell}x{self.cell}, "
                f"found {self.frames} frames"
            )


def bake_frame(glass: Glass, time: float, cell: int, palette: Palette) -> IndexedImage:
    """Return the model alone, at a scale that keeps every pose inside the cell.

    Slot 0 is left to the transparent pixels, since PICO-8 does not draw it.
    """
    reach = np.linalg.norm(lathe(glass.profile, glass.segments)[:, :4], axis=0).max()
    height = (cell / 2 - 0.5) * math.sqrt(glass.distance**2 - reach**2) / reach
    scene = compose(glass, time, (cell, height), (0, (cell - height) / 2))
    outline = scene.outline * cell / OUTLINE_CELL
    scene = replace(scene, outline=outline if outline * OVERSAMPLING >= 1 else 0)

    def over(colour: int) -> Floats:
        paint(shapes := Recorder(), replace(scene, bands=(Band(0, cell, colour),)))
        return rasterise(shapes, (cell, cell)).astype(np.float64)

    # How much of the background shows through gives each pixel's opacity, and so its own colour.
    on_black, on_white = over(0xFF000000), over(0xFFFFFFFF)
    opacity = 1 - (on_white - on_black).mean(axis=2) / 255
    mask = opacity <= glass.alpha * 0.4
    colours = (on_black[~mask] / opacity[~mask, np.newaxis]).clip(0, 255).round().astype(np.uint8)
    pixels = np.zeros((cell, cell), np.uint8)
    pixels[~mask] = nearest_slots(colours, palette[1:]) + 1
    return IndexedImage(pixels, palette, mask)


def bake_sheet(
    glass: Glass,
    start: float,
    seconds: float,
    bake: SpriteLoop,
    palette: Palette,
    columns: int,
    report: Report = unreported,
) -> IndexedImage:
    """Lay out the frames of one loop in reading order."""
    cell, glass = bake.cell, looped(glass, seconds, start)
    pixels = np.zeros((math.ceil(bake.frames / columns) * cell, columns * cell), np.uint8)
    for index in range(bake.frames):
        top, left = index // columns * cell, index % columns * cell
        frame = bake_frame(glass, start + seconds * index / bake.frames, cell, palette)
        pixels[top : top + cell, left : left + cell] = frame.pixels
        report(index + 1, bake.frames)
    return IndexedImage(pixels, palette, pixels == 0)


def bake_rif(
    glass: Glass, start: float, seconds: float, bake: SpriteLoop, report: Report = unreported
) -> bytes:
    columns = math.ceil(math.sqrt(bake.frames))
    return encode_rif(bake_sheet(glass, start, seconds, bake, RIKO4, columns, report))


def bake_cart(
    glass: Glass, start: float, seconds: float, bake: SpriteLoop, report: Report = unreported
) -> bytes:
    """Return a .p8 file with the frames on its sheet, and a few lines that play them."""
    bake.require_fits_sheet()
    columns = SHEET_SIDE // bake.cell
    frames = bake_sheet(glass, start, seconds, bake, PICO8, columns, report).pixels
    sheet = np.zeros((SHEET_SIDE, SHEET_SIDE), np.uint8)
    sheet[: frames.shape[0], : frames.shape[1]] = frames
    code = Template(asset(PLAYER).read_text(encoding="ascii")).substitute(
        cell=bake.cell, columns=columns, frames=bake.frames, seconds=f"{seconds:g}"
    )
    return replace_sheet(write_p8(b"", code.encode()), sheet)
