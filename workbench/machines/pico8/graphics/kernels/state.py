"""The pen, the fill pattern and the three palettes. Setters return the value that they replace."""

import numpy as np

from workbench.kernels import Pointer, helper, kernel
from workbench.machines.pico8.graphics.kernels import layout
from workbench.machines.pico8.graphics.kernels.layout import ABSENT, HIDING, TRANSPARENT
from workbench.machines.pico8.graphics.kernels.words import (
    fill_bytes,
    raw,
    signed,
    store_word,
    whole,
)

DEFAULT_PEN = 6
CLS_CYCLES = 2048

# Palettes as two little-endian words each. The secondary one pairs a colour with a darker one.
IDENTITY_LOW, IDENTITY_HIGH = 0x0706050403020100, 0x0F0E0D0C0B0A0908
SHADES_LOW, SHADES_HIGH = 0x67D6152413120100, 0xEF8E5DDC3B9A4948 - (1 << 64)

# In the integer part of a colour, obeyed if the matching bit at COLOUR_FLAGS is set.
CARRIES_PATTERN = 0x1000
INVERTS = 0x1800


@helper
def set_pen(ram: Pointer, colour: float) -> None:
    if colour != ABSENT:
        bits = raw(colour)
        ram[layout.PEN] = bits >> 16
        if ram[layout.COLOUR_FLAGS] & 1 and bits >> 16 & CARRIES_PATTERN:
            layout.write_short(ram, signed(layout.PATTERN), bits)
            ram[layout.PATTERN_FLAGS] = bits >> 24 & 7


@helper
def inverts(ram: Pointer, colour: float) -> bool:
    return bool(ram[layout.COLOUR_FLAGS] & 2) and whole(colour) & INVERTS == INVERTS


@helper
def reset_palette(ram: Pointer, which: int) -> None:
    if which == 0:
        store_word(ram, layout.DRAW_PALETTE, IDENTITY_LOW | TRANSPARENT)
        store_word(ram, layout.DRAW_PALETTE + 8, IDENTITY_HIGH)
    elif which == 1:
        store_word(ram, layout.DISPLAY_PALETTE, IDENTITY_LOW)
        store_word(ram, layout.DISPLAY_PALETTE + 8, IDENTITY_HIGH)
    elif which == 2:
        store_word(ram, layout.SECONDARY_PALETTE, SHADES_LOW)
        store_word(ram, layout.SECONDARY_PALETTE + 8, SHADES_HIGH)


@helper
def clear_screen(ram: Pointer, colour: int) -> int:
    fill_bytes(ram, layout.screen_start(ram), signed(layout.PICTURE_BYTES), (colour & 15) * 0x11)
    ram[layout.CLIP] = ram[layout.CLIP + 1] = 0
    ram[layout.CLIP + 2] = ram[layout.CLIP + 3] = layout.SIZE
    ram[layout.CURSOR_HOME] = ram[layout.CURSOR] = ram[layout.CURSOR + 1] = 0
    return CLS_CYCLES


@kernel("int", "uint8_t*", "double")
def cls(ram: Pointer, colour: float) -> int:
    return clear_screen(ram, whole(colour))


@kernel("void", "uint8_t*")
def reset(ram: Pointer) -> None:
    """Restore 0x5f00-0x5f7f, apart from the random numbers and the buttons."""
    for address in range(layout.DRAW_PALETTE, layout.GPIO):
        if not layout.RANDOM_STATE <= address < layout.SHEET_PAGE:
            ram[address] = 0
    for which in range(3):
        reset_palette(ram, which)
    ram[layout.CLIP + 2] = ram[layout.CLIP + 3] = layout.SIZE
    ram[layout.PEN] = DEFAULT_PEN
    ram[layout.LINE_BROKEN] = 1
    ram[layout.SCREEN_PAGE] = 0x60
    ram[layout.MAP_PAGE] = 0x20
    ram[layout.MAP_WIDTH] = 128
    ram[layout.BIT_MASK] = 0xFF


@kernel("int", "uint8_t*", "double")
def color(ram: Pointer, colour: float) -> int:
    previous = int(ram[layout.PEN])
    set_pen(ram, float(DEFAULT_PEN) if colour == ABSENT else colour)
    return previous


@helper
def reverse_three_bits(bits: int) -> int:
    return (bits & 1) << 2 | bits & 2 | bits >> 2 & 1


@kernel("double", "uint8_t*", "double")
def fillp(ram: Pointer, pattern: float) -> float:
    previous = layout.read_short(ram, signed(layout.PATTERN))
    previous_flags = reverse_three_bits(signed(ram[layout.PATTERN_FLAGS]))
    layout.write_short(ram, signed(layout.PATTERN), whole(pattern))
    ram[layout.PATTERN_FLAGS] = reverse_three_bits(raw(pattern) >> 13)
    return previous + previous_flags / 8


@kernel("int", "uint8_t*", "double", "double", "double")
def pal(ram: Pointer, colour: float, replacement: float, palette: float) -> int:
    index, value, which = whole(colour) & 15, whole(replacement), whole(palette)
    if which == 1 or which == 2:
        address = index + (layout.DISPLAY_PALETTE if which == 1 else layout.SECONDARY_PALETTE)
        previous = signed(ram[address])
        ram[address] = value
        return int(previous)
    previous = signed(ram[layout.DRAW_PALETTE + index])
    ram[layout.DRAW_PALETTE + index] = previous & HIDING | value & 15
    return int(previous & 15)


@kernel("void", "uint8_t*", "double")
def reset_palettes(ram: Pointer, palette: float) -> None:
    for which in range(3):
        if palette == ABSENT or whole(palette) == which:
            reset_palette(ram, which)


@helper
def set_transparent(ram: Pointer, colour: int, transparent: int) -> int:
    entry = signed(ram[layout.DRAW_PALETTE + colour])
    ram[layout.DRAW_PALETTE + colour] = entry & 15 | transparent * TRANSPARENT
    return int(entry > 15)


@kernel("int", "uint8_t*", "double", "double")
def palt(ram: Pointer, colour: float, transparent: float) -> int:
    """Set one colour to 0 or 1, or all sixteen from a bit field with colour 0 highest."""
    if transparent != ABSENT:
        return set_transparent(ram, whole(colour) & 15, whole(transparent))
    bits = 0x8000 if colour == ABSENT else whole(colour)
    previous = 0
    for index in range(16):
        previous = previous << 1 | set_transparent(ram, index, bits >> (15 - index) & 1)
    return int(np.int16(previous))
