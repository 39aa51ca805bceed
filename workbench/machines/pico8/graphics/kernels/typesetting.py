"""Sets characters at the cursor: fonts, wrapping and scrolling.

A print in progress is a *job*, an array of 32-bit fields, so that it can stop for a delay or a
sound and go on afterwards.
"""

import numpy as np

from workbench.kernels import Pointer, helper
from workbench.machines.pico8.graphics.kernels import glyphs, layout
from workbench.machines.pico8.graphics.kernels.glyphs import CUSTOM, TALL, WIDE
from workbench.machines.pico8.graphics.kernels.layout import (
    CUSTOM_FONT,
    ROW_BYTES,
    SIZE,
    TEXT_DEFAULTS,
)
from workbench.machines.pico8.graphics.kernels.words import (
    fill_bytes,
    load_word,
    move_bytes,
    signed,
)

# Lua reads the first four fields. PAUSE is 0 at the end, a number of frames, or PLAY_SOUND.
PAUSE, POSITION, RIGHTMOST, LOWEST = range(4)
X, Y, HOME_X, HOME_Y, LAST_X, LAST_Y, LINE_HEIGHT, SCROLLS, LENGTH, CYCLES = range(4, 14)
STYLE, BACKGROUND, OUTLINE, NEIGHBOURS, DELAY, WRAP_AT = range(14, 20)
# Set by control codes, and -1 until then.
WIDTH, HEIGHT, TAB = range(20, 23)
JOB_FIELDS = 23

PLAY_SOUND = -1
# With the two costs in text.py, fitted to three published readings.
CYCLES_PER_GLYPH = 22
DECORATED = WIDE | TALL | glyphs.SOLID | glyphs.INVERTED | glyphs.UNDERLINED | glyphs.HOLLOW

END, REPEAT, SET_BACKGROUND, SHIFT_X, SHIFT_Y, SHIFT_BOTH, COMMAND, SOUND = range(8)
BACKSPACE, TABULATE, NEWLINE, DECORATE, SET_COLOUR, RETURN, USE_CUSTOM, USE_DEFAULT = range(8, 16)


@helper
def take(job: Pointer, text: Pointer) -> int:
    """Return the next byte, or 0 past the end."""
    position = job[POSITION]
    job[POSITION] = position + 1
    return signed(text[position]) if position < job[LENGTH] else 0


@helper
def take_digits(job: Pointer, text: Pointer, count: int) -> int:
    """Read hexadecimal, in which the letters after f go on counting."""
    value = 0
    for _ in range(count):
        digit = take(job, text)
        value = value * 16 + max(digit - (87 if digit >= 97 else 55 if digit >= 65 else 48), 0)
    return value


@helper
def take_number(job: Pointer, text: Pointer) -> int:
    return take_digits(job, text, signed(1))


@helper
def default_nibbles(ram: Pointer, index: int) -> tuple[int, int]:
    """Return the halves of a byte of poked defaults, unless those bytes have their other use."""
    if ram[layout.FEATURES] & layout.CUSTOM_OUTSIDE:
        return 0, 0
    value = signed(ram[TEXT_DEFAULTS + index])
    return value & 15, value >> 4


@helper
def cell_size(ram: Pointer, job: Pointer, character: int) -> tuple[int, int]:
    narrow, wide, height = 4, 8, 6
    if job[STYLE] & CUSTOM:
        narrow, wide = signed(ram[CUSTOM_FONT]), signed(ram[CUSTOM_FONT + 1])
        height = signed(ram[CUSTOM_FONT + 2])
    poked_narrow, poked_height = default_nibbles(ram, signed(1))
    poked_wide, _ = default_nibbles(ram, signed(2))
    narrow, wide, height = poked_narrow or narrow, poked_wide or wide, poked_height or height
    if job[WIDTH] >= 0:
        narrow, wide = signed(job[WIDTH]), max(job[WIDTH] + wide - narrow, 0)
    return narrow if character < 128 else wide, signed(job[HEIGHT]) if job[HEIGHT] >= 0 else height


@helper
def font_height(ram: Pointer, job: Pointer) -> int:
    return cell_size(ram, job, signed(0))[1] * (2 if job[STYLE] & TALL else 1)


@helper
def new_line(ram: Pointer, job: Pointer) -> None:
    job[X] = job[HOME_X]
    job[Y] += job[LINE_HEIGHT] or font_height(ram, job)
    job[LINE_HEIGHT] = 0


@helper
def make_room(ram: Pointer, job: Pointer, height: int) -> None:
    """Scroll the screen until a line of this height fits at the cursor."""
    excess = job[Y] - max(layout.camera(ram)[1], 0) + height - SIZE
    if job[SCROLLS] and excess > 0:
        screen, moved = layout.screen_start(ram), min(excess, SIZE) * ROW_BYTES
        move_bytes(ram, screen, screen + moved, layout.PICTURE_BYTES - moved)
        fill_bytes(ram, screen + layout.PICTURE_BYTES - moved, moved, signed(0))
        job[Y] -= excess


@helper
def draw_glyph(ram: Pointer, job: Pointer, glyph: int, cell: glyphs.GlyphBox, style: int) -> None:
    camera_x, camera_y = layout.camera(ram)
    offset_x, offset_y = default_nibbles(ram, signed(3))
    cell = (cell[0] + offset_x - camera_x, cell[1] + offset_y - camera_y, cell[2], cell[3])
    pen = signed(ram[layout.PEN])
    if style & DECORATED or job[NEIGHBOURS]:
        outline = pen if job[OUTLINE] < 0 else signed(job[OUTLINE])
        colours = (pen, signed(job[BACKGROUND]), outline)
        glyphs.draw_styled(ram, glyph, cell, style, colours, signed(job[NEIGHBOURS]))
    else:
        glyphs.draw_plain(ram, glyph, cell, pen)
    job[CYCLES] += CYCLES_PER_GLYPH * (2 if job[NEIGHBOURS] else 1)


@helper
def put_glyph(ram: Pointer, job: Pointer, glyph: int, shape: glyphs.GlyphBox, style: int) -> None:
    """Draw at the cursor and move it on. `shape` is a cell relative to the cursor."""
    offset_x, offset_y, width, height = shape
    advance = width * (2 if style & WIDE else 1)
    if style & glyphs.WRAPPED and job[X] + advance > job[WRAP_AT] and job[X] > job[HOME_X]:
        new_line(ram, job)
    job[LINE_HEIGHT] = max(job[LINE_HEIGHT], height * (2 if style & TALL else 1))
    if job[SCROLLS]:
        make_room(ram, job, signed(job[LINE_HEIGHT]))
    draw_glyph(ram, job, glyph, (job[X] + offset_x, job[Y] + offset_y, width, height), style)
    job[LAST_X], job[LAST_Y] = job[X], job[Y]
    job[X] += advance
    job[RIGHTMOST] = max(job[RIGHTMOST], job[X])
    job[PAUSE] += job[DELAY]


@helper
def look_up(
    ram: Pointer, font: Pointer, job: Pointer, character: int
) -> tuple[int, glyphs.GlyphBox]:
    """Return a character's glyph, and its cell relative to the cursor."""
    width, height = cell_size(ram, job, character)
    if not job[STYLE] & CUSTOM:
        return load_word(font, character * 8), (0, 0, width, height)
    offset_x, offset_y = (
        signed(np.int8(ram[CUSTOM_FONT + 3])),
        signed(np.int8(ram[CUSTOM_FONT + 4])),
    )
    if ram[CUSTOM_FONT + 5] & 1:
        adjustment = signed(ram[CUSTOM_FONT + (character >> 1)]) >> (character & 1) * 4
        width = max(width + ((adjustment + 4) & 7) - 4, 0)
        offset_y -= adjustment >> 3 & 1
    return load_word(ram, CUSTOM_FONT + character * 8), (offset_x, offset_y, width, height)


@helper
def move_cursor(ram: Pointer, job: Pointer, character: int) -> None:
    if character == NEWLINE:
        new_line(ram, job)
    elif character == RETURN:
        job[X] = job[HOME_X]
    elif character == BACKSPACE:
        job[X] -= cell_size(ram, job, character)[0] * (2 if job[STYLE] & WIDE else 1)
    elif character == TABULATE:
        stop, origin = default_nibbles(ram, signed(2))[1] * 4 or 16, 0
        if job[STYLE] & CUSTOM:
            stop = signed(ram[CUSTOM_FONT + 6]) or stop
            origin = job[HOME_X] if ram[CUSTOM_FONT + 5] & 2 else 0
        if job[TAB] > 0:
            stop = job[TAB]
        job[X] += stop - (job[X] - origin) % stop
