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


@helper
def displayed(entry: int) -> int:
    return entry & 15 | entry >> 3 & 16


@compiled
def scan_screen(ram: Bytes, pairs: NDArray[np.uint16], out: NDArray[np.uint16]) -> None:
    """Fill `out` with two pixels an element. `pairs` is room for a table of 256."""
    for byte in range(256):
        left = displayed(signed(ram[layout.DISPLAY_PALETTE + (byte & 15)]))
        pairs[byte] = left | displayed(signed(ram[layout.DISPLAY_PALETTE + (byte >> 4)])) << 8
    screen = ram[layout.SCREEN :]
    for index in range(layout.PICTURE_BYTES):
        out[index] = pairs[screen[index]]


@compiled
def apply_scanlines(ram: Bytes, sources: NDArray[np.int64], pixels: Bytes) -> None:
    """Recolour displayed rows from the secondary palette. `sources` index the screen's pixels."""
    mode = signed(ram[layout.SCANLINE_MODE])
    for y in range(SIZE):
        marked = signed(ram[layout.SCANLINE_BITS + (y >> 3)]) >> (y & 7) & 1
        for x in range(SIZE):
            source = sources[y, x]
            colour = signed(ram[layout.SCREEN + (source >> 1)]) >> (source & 1) * 4 & 15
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
