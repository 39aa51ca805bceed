"""The three ways that pixels reach the screen. Callers clip first.

A *run* is up to eight neighbouring pixels in one integer, a nibble each, the leftmost lowest.
An *ink* is one pixel's change: the low nibble is or-ed in, after the high one is and-ed.
"""

from workbench.kernels import Pointer, helper, inlined
from workbench.machines.pico8.graphics.kernels import layout
from workbench.machines.pico8.graphics.kernels.layout import ROW_BYTES
from workbench.machines.pico8.graphics.kernels.words import (
    load_word,
    signed,
    store_word,
)

EACH_NIBBLE = 0x11111111
EVERY_PIXEL, EVERY_FOURTH_PIXEL = 0x1111111111111111, 0x0001000100010001
NO_INK = 0xF0

# The screen's address, the fill pattern, and the inks for its clear and its set bits.
Brush = tuple[int, int, int, int]
# The screen's address, then the bit planes that may change and that may be set, as runs.
Planes = tuple[int, int, int]


@helper
def make_ink(ram: Pointer, colour: int) -> int:
    """Apply the bit mask: its low nibble says which planes change, its high one which are set."""
    mask = signed(ram[layout.BIT_MASK])
    changeable, settable = mask & 15, mask >> 4
    kept_bits, set_bits = changeable ^ 15, colour & changeable & settable
    return int(kept_bits << 4 | set_bits)


@helper
def bits_changed(ink: int) -> int:
    return ~ink >> 4 & 15


@helper
def drawn_colour(ram: Pointer, colour: int) -> int:
    return int(signed(ram[layout.DRAW_PALETTE + (colour & 15)]) & 15)


@helper
def pen_brush(ram: Pointer) -> Brush:
    pen, flags = signed(ram[layout.PEN]), ram[layout.PATTERN_FLAGS]
    first = drawn_colour(ram, pen)
    pattern = layout.read_short(ram, signed(layout.PATTERN))
    if pattern == 0 and flags == 0:
        return layout.screen_start(ram), 0, make_ink(ram, first), 0
    second = drawn_colour(ram, pen >> 4)
    if flags & layout.SECONDARY_ON_SHAPES:
        first = signed(ram[layout.SECONDARY_PALETTE + first])
        second = first >> 4
    second_ink = NO_INK if flags & layout.PATTERN_HAS_HOLES else make_ink(ram, second)
    return layout.screen_start(ram), pattern, make_ink(ram, first), second_ink


@helper
def pattern_bit(pattern: int, x: int, y: int) -> int:
    """A pattern is 4x4 bits in reading order, from the highest."""
    place = (y & 3) * 4 + (x & 3)
    return pattern >> (15 - place) & 1


@helper
def ink_at(brush: Brush, x: int, y: int) -> int:
    return brush[3] if pattern_bit(brush[1], x, y) else brush[2]


@helper
def plot(ram: Pointer, screen: int, x: int, y: int, ink: int) -> None:
    address = screen + y * ROW_BYTES + (x >> 1)
    shift = (x & 1) * 4
    kept = signed(ram[address]) & ~(bits_changed(ink) << shift)
    ram[address] = kept | (ink & 15) << shift


@helper
def merged(old: int, new: int, chosen: int) -> int:
    """Take the `chosen` bits from `new`, and the rest from `old`."""
    return old & ~chosen | new & chosen


@helper
def row_inks(brush: Brush, y: int) -> tuple[int, int]:
    """Return sixteen pixels of the brush on a row: their colours, and the bits that they change."""
    _, pattern, ink, other = brush
    colours, changed = (ink & 15) * EVERY_PIXEL, bits_changed(ink) * EVERY_PIXEL
    if pattern:
        four_pixels = 0
        for x in range(4):
            four_pixels |= pattern_bit(pattern, x, y) * 15 << x * 4
        chosen = four_pixels * EVERY_FOURTH_PIXEL
        colours = merged(colours, (other & 15) * EVERY_PIXEL, chosen)
        changed = merged(changed, bits_changed(other) * EVERY_PIXEL, chosen)
    return colours, changed


@inlined
def fill_span(ram: Pointer, brush: Brush, left: int, right: int, y: int) -> int:
    """Fill from `left` up to but not including `right`, and return the number of pixels."""
    if left >= right:
        return 0
    colours, changed = row_inks(brush, y)
    row = brush[0] + y * ROW_BYTES
    address, last = row + (left >> 4) * 8, row + (right - 1 >> 4) * 8
    # A word holds sixteen pixels. The span covers only part of its first and of its last.
    covered = -1 << (left & 15) * 4
    while address < last:
        old = load_word(ram, address)
        store_word(ram, address, merged(old, old & ~changed | colours, covered))
        address, covered = address + 8, -1
    covered &= ~(-16 << (right - 1 & 15) * 4)
    old = load_word(ram, last)
    store_word(ram, last, merged(old, old & ~changed | colours, covered))
    return right - left


@helper
def screen_planes(ram: Pointer) -> Planes:
    mask = signed(ram[layout.BIT_MASK])
    return layout.screen_start(ram), (mask & 15) * EACH_NIBBLE, (mask >> 4) * EACH_NIBBLE


@helper
def run_position(x: int) -> tuple[int, int]:
    """Return the offset in a row of a word that holds a run from x, and the run's shift in it.

    The word never leaves the row, so it never leaves RAM.
    """
    offset = min(x >> 1, ROW_BYTES - 8)
    return offset, (x - offset * 2) * 4


@helper
def write_run(ram: Pointer, planes: Planes, x: int, y: int, colours: int, covered: int) -> None:
    """Write the pixels whose nibble in `covered` is 15."""
    screen, changeable, settable = planes
    offset, shift = run_position(x)
    address = screen + y * ROW_BYTES + offset
    covered &= changeable
    kept = load_word(ram, address) & ~(covered << shift)
    store_word(ram, address, kept | (colours & covered & settable) << shift)
