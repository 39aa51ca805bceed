"""Draws one character. A glyph is eight rows in one integer, a byte each, top and left lowest."""

from workbench.kernels import Pointer, helper
from workbench.machines.pico8.graphics.kernels import layout
from workbench.machines.pico8.graphics.kernels.raster import (
    EACH_NIBBLE,
    drawn_colour,
    fill_span,
    make_ink,
    plot,
    screen_planes,
    write_run,
)
from workbench.machines.pico8.graphics.kernels.words import signed

# Bits of a text style. The low eight are as a cart pokes them at TEXT_DEFAULTS.
PADDED = 0x02
WIDE = 0x04
TALL = 0x08
SOLID = 0x10
INVERTED = 0x20
DOTTED = 0x40
CUSTOM = 0x80
UNDERLINED = 0x100
WRAPPED = 0x200
HOLLOW = 0x400
STRIPEY = 0x800

# Left, top, width and height on the screen, with the size as it is before WIDE and TALL.
GlyphBox = tuple[int, int, int, int]


@helper
def spread_bits(bits: int) -> int:
    """Move each of eight bits to the bottom of a nibble."""
    bits = (bits | bits << 12) & 0x000F000F
    bits = (bits | bits << 6) & 0x03030303
    return (bits | bits << 3) & EACH_NIBBLE


@helper
def draw_plain(ram: Pointer, glyph: int, cell: GlyphBox, colour: int) -> None:
    x, y, width, height = cell
    left, top, right, bottom = layout.clip_box(ram)
    left, right = max(left, x), min(right, x + min(width, 8))
    if left < right:
        planes, colours = screen_planes(ram), drawn_colour(ram, colour) * EACH_NIBBLE
        visible = (1 << (right - left)) - 1
        for row in range(max(top, y), min(bottom, y + min(height, 8))):
            bits = glyph >> ((row - y) * 8 + left - x) & visible
            write_run(ram, planes, left, row, colours, spread_bits(bits) * 15)


@helper
def scaled_row(glyph: int, cell: GlyphBox, style: int, row: int) -> int:
    """Return a screen row of the enlarged glyph, with a spare bit on the left."""
    if style & TALL:
        if style & (DOTTED | STRIPEY) and row & 1:
            return 0
        row >>= 1
    if not 0 <= row < min(cell[3], 8):
        return 0
    bits = glyph >> row * 8 & (1 << min(cell[2], 8)) - 1
    if style & WIDE:
        bits = (bits | bits << 4) & 0x0F0F
        bits = (bits | bits << 2) & 0x3333
        bits = (bits | bits << 1) & 0x5555
        if not (style & DOTTED or (style & STRIPEY and not style & TALL)):
            bits *= 3
    return bits << 1


@helper
def outline_row(glyph: int, cell: GlyphBox, style: int, row: int, neighbours: int) -> int:
    bits = 0
    for index in range(8):
        if neighbours >> index & 1:
            # Reading order in a 3x3 square, passing over its middle.
            place = index + (index >> 2)
            bits |= scaled_row(glyph, cell, style, row + 1 - place // 3) << place % 3 >> 1
    return bits


@helper
def paint_bits(ram: Pointer, x: int, y: int, bits: int, colour: int) -> None:
    left, _, right, _ = layout.clip_box(ram)
    screen, ink = layout.screen_start(ram), make_ink(ram, drawn_colour(ram, colour))
    while bits > 0:
        if bits & 1 and left <= x < right:
            plot(ram, screen, x, y, ink)
        bits >>= 1
        x += 1


@helper
def paint_span(ram: Pointer, start: int, end: int, y: int, colour: int) -> None:
    left, _, right, _ = layout.clip_box(ram)
    brush = (
        layout.screen_start(ram),
        signed(0),
        make_ink(ram, drawn_colour(ram, colour)),
        signed(0),
    )
    fill_span(ram, brush, max(start, left), min(end, right), y)


@helper
def draw_styled(
    ram: Pointer,
    glyph: int,
    cell: GlyphBox,
    style: int,
    colours: tuple[int, int, int],
    neighbours: int,
) -> None:
    """Draw a glyph with any decoration.

    `colours` are those of the text, its background and its outline.
    """
    x, y, width, height = cell
    foreground, background, outline = colours
    width *= 2 if style & WIDE else 1
    height *= 2 if style & TALL else 1
    padding = 1 if style & PADDED else 0
    _, top, _, bottom = layout.clip_box(ram)
    for line in range(max(top, y - 1), min(bottom, y + height + 1)):
        row = line - y
        bits = scaled_row(glyph, cell, style, row)
        if -padding <= row < height:
            if style & SOLID:
                paint_span(ram, x - padding, x + width, line, background)
            if style & INVERTED:
                bits ^= (2 << min(width, 60)) - 2 + padding
        if neighbours:
            around = outline_row(glyph, cell, style, row, neighbours)
            paint_bits(ram, x - 1, line, around & ~bits, outline)
        if not style & HOLLOW:
            paint_bits(ram, x - 1, line, bits, foreground)
        if style & UNDERLINED and row == height:
            paint_span(ram, x - 1, x + width, line, foreground)
