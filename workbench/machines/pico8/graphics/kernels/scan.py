"""Turns screen memory into displayed colours: 0-15, and 16-31 for the hidden ones."""

import numpy as np
from numpy.typing import NDArray

from workbench.kernels import compiled, helper
from workbench.machines.pico8.graphics.kernels import layout
from workbench.machines.pico8.graphics.kernels.layout import SIZE
from workbench.machines.pico8.graphics.kernels.words import signed

Bytes = NDArray[np.uint8]

# At SCANLINE_MODE. A gradient's low nibble is the colour that it replaces.
SECOND_PALETTE, GRADIENT = 0x10, 0x30
# Marks a pixel for a moment, so that it is not replaced twice.
REPLACED = 0x80


@helper
def displayed(entry: int) -> int:
    """Turn a palette's entry into a colour from 0 to 31. Its top bit picks the hidden ones."""
    return (entry & 15) + 16 * (entry >> 7 & 1)


@compiled
def scan_screen(ram: Bytes, out: Bytes) -> None:
    """Fill `out`, shaped (128, 128), with the screen as the display palette shows it."""
    screen, pixels = ram[layout.SCREEN :], out.reshape(SIZE * SIZE)
    for index in range(layout.PICTURE_BYTES):
        pixels[2 * index], pixels[2 * index + 1] = screen[index] & 15, screen[index] >> 4
    # Few colours are ever replaced, and a pass for each is quicker than looking every pixel up.
    is_marked = False
    for colour in range(16):
        shown = displayed(signed(ram[layout.DISPLAY_PALETTE + colour]))
        if shown != colour:
            old, new, is_marked = np.uint8(colour), np.uint8(shown | REPLACED), True
            for index in range(SIZE * SIZE):
                pixels[index] = max(pixels[index], np.uint8(new * (pixels[index] == old)))
    if is_marked:
        for index in range(SIZE * SIZE):
            pixels[index] &= REPLACED - 1


@compiled
def apply_scanlines(ram: Bytes, sources: NDArray[np.int64], pixels: Bytes) -> None:
    """Recolour displayed rows from the secondary palette. `sources` index the screen's pixels."""
    mode = signed(ram[layout.SCANLINE_MODE])
    for y in range(SIZE):
        marks = signed(ram[layout.SCANLINE_BITS + y // 8])
        marked = marks >> y % 8 & 1
        for x in range(SIZE):
            source = sources[y, x]
            pair, shift = signed(ram[layout.SCREEN + (source >> 1)]), (source & 1) * 4
            colour = pair >> shift & 15
            if mode == SECOND_PALETTE and marked:
                pixels[y, x] = displayed(signed(ram[layout.SECONDARY_PALETTE + colour]))
            elif mode == GRADIENT + colour:
                band = ((y >> 3) + marked) & 15
                pixels[y, x] = displayed(signed(ram[layout.SECONDARY_PALETTE + band]))


@compiled
def locate_sheet_and_map(ram: Bytes) -> tuple[int, int, int, int]:
    """Return the sheet's address, then the map's with its width and height."""
    start, width, height = layout.map_shape(ram)
    return layout.sheet_start(ram), start, width, height
