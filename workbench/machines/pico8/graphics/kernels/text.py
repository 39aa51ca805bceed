"""print, and P8SCII's control codes (Appendix A of the manual)."""

import numpy as np

from workbench.kernels import Pointer, helper, kernel
from workbench.machines.pico8.graphics.kernels import glyphs, layout
from workbench.machines.pico8.graphics.kernels import typesetting as t
from workbench.machines.pico8.graphics.kernels.layout import ABSENT
from workbench.machines.pico8.graphics.kernels.memory import locate
from workbench.machines.pico8.graphics.kernels.state import clear_screen, set_pen
from workbench.machines.pico8.graphics.kernels.typesetting import take, take_digits, take_number
from workbench.machines.pico8.graphics.kernels.words import signed, whole

CYCLES_PER_CALL, CYCLES_PER_BYTE = 74, 4


@helper
def style_bits(letter: int) -> int:
    if letter == ord("w"):
        return glyphs.WIDE
    if letter == ord("t"):
        return glyphs.TALL
    if letter == ord("="):
        return glyphs.STRIPEY
    if letter == ord("p"):
        return glyphs.WIDE | glyphs.TALL | glyphs.DOTTED
    if letter == ord("i"):
        return glyphs.INVERTED
    if letter == ord("b"):
        return glyphs.PADDED
    if letter == ord("#"):
        return glyphs.SOLID
    if letter == ord("u"):
        return glyphs.UNDERLINED
    return glyphs.WRAPPED if letter == ord("$") else 0


@helper
def set_outline(job: Pointer, text: Pointer) -> None:
    colour = take(job, text)
    job[t.STYLE] &= ~glyphs.HOLLOW
    if colour == ord("$") or colour == ord("!"):
        job[t.OUTLINE] = -1
        job[t.STYLE] |= glyphs.HOLLOW if colour == ord("!") else 0
    else:
        job[t.POSITION] -= 1
        job[t.OUTLINE] = take_number(job, text)
    job[t.NEIGHBOURS] = take_digits(job, text, signed(2))


@helper
def poke_text(ram: Pointer, job: Pointer, text: Pointer, counted: bool) -> None:
    address = take_digits(job, text, signed(4))
    count = take_digits(job, text, signed(4)) if counted else job[t.LENGTH]
    for index in range(min(count, job[t.LENGTH] - job[t.POSITION])):
        ram[locate(ram, address + index)] = take(job, text)
    if not counted:
        # The text's end is consumed too, so no newline follows.
        job[t.POSITION] += 1


@helper
def take_glyph(job: Pointer, text: Pointer, binary: bool) -> int:
    glyph = 0
    for row in range(8):
        bits = take(job, text) if binary else take_digits(job, text, signed(2))
        glyph |= (bits & 255) << row * 8
    return glyph


@helper
def obey_command(ram: Pointer, job: Pointer, text: Pointer, letter: int) -> None:
    """Obey what follows \\^, other than a one-off glyph."""
    if ord("1") <= letter <= ord("9"):
        job[t.PAUSE] = 1 << (letter - ord("1"))
    elif letter == ord("c"):
        job[t.CYCLES] += clear_screen(ram, take_number(job, text))
        job[t.X] = job[t.Y] = job[t.HOME_X] = job[t.HOME_Y] = 0
    elif letter == ord("d"):
        job[t.DELAY] = take_number(job, text)
    elif letter == ord("g"):
        job[t.X], job[t.Y] = job[t.HOME_X], job[t.HOME_Y]
    elif letter == ord("h"):
        job[t.HOME_X], job[t.HOME_Y] = job[t.X], job[t.Y]
    elif letter == ord("j"):
        job[t.X] = take_number(job, text) * 4
        job[t.Y] = take_number(job, text) * 4
    elif letter == ord("r"):
        job[t.WRAP_AT] = take_number(job, text) * 4
        job[t.STYLE] |= glyphs.WRAPPED
    elif letter == ord("s"):
        job[t.TAB] = take_number(job, text)
    elif letter == ord("x"):
        job[t.WIDTH] = take_number(job, text)
    elif letter == ord("y"):
        job[t.HEIGHT] = take_number(job, text)
    elif letter == ord("o"):
        set_outline(job, text)
    elif letter == ord("@") or letter == ord("!"):
        poke_text(ram, job, text, letter == ord("@"))
    elif letter == ord("-"):
        letter = take(job, text)
        job[t.STYLE] &= ~style_bits(letter)
        if letter == ord("="):
            job[t.STYLE] &= ~glyphs.DOTTED
        if letter == ord("o"):
            job[t.STYLE] &= ~glyphs.HOLLOW
            job[t.NEIGHBOURS] = 0
    else:
        job[t.STYLE] |= style_bits(letter)


@helper
def obey_control(ram: Pointer, font: Pointer, job: Pointer, text: Pointer, code: int) -> None:
    if code == t.COMMAND:
        letter = take(job, text)
        binary = letter == ord(".") or letter == ord(",")
        if binary or letter == ord(":") or letter == ord(";"):
            style = signed(job[t.STYLE])
            if letter == ord(".") or letter == ord(":"):
                style &= ~glyphs.PADDED
            shape = (signed(0), signed(0), signed(8), signed(8))
            t.put_glyph(ram, job, take_glyph(job, text, binary), shape, style)
        else:
            obey_command(ram, job, text, letter)
    elif code == t.SET_COLOUR:
        ram[layout.PEN] = take_number(job, text)
    elif code == t.SET_BACKGROUND:
        job[t.BACKGROUND] = take_number(job, text)
        job[t.STYLE] |= glyphs.SOLID
    elif t.SHIFT_X <= code <= t.SHIFT_BOTH:
        if code != t.SHIFT_Y:
            job[t.X] += take_number(job, text) - 16
        if code != t.SHIFT_X:
            job[t.Y] += take_number(job, text) - 16
    elif code == t.SOUND:
        job[t.PAUSE] = t.PLAY_SOUND
    elif code == t.DECORATE:
        offset = take_number(job, text)
        glyph, (x, y, width, height) = t.look_up(ram, font, job, take(job, text))
        x += job[t.LAST_X] + (offset & 3) - 2
        y += job[t.LAST_Y] + (offset >> 2) - 8
        t.draw_glyph(ram, job, glyph, (x, y, width, height), job[t.STYLE] & ~glyphs.SOLID)
    elif code == t.USE_CUSTOM:
        job[t.STYLE] |= glyphs.CUSTOM
    elif code == t.USE_DEFAULT:
        job[t.STYLE] &= ~glyphs.CUSTOM
    else:
        t.move_cursor(ram, job, code)


@helper
def begin(ram: Pointer, job: Pointer, x: float, y: float) -> None:
    for field in range(t.JOB_FIELDS):
        job[field] = 0 if field < t.WIDTH else -1
    if y == ABSENT:
        job[t.HOME_X] = ram[layout.CURSOR_HOME]
        job[t.X], job[t.Y] = ram[layout.CURSOR], ram[layout.CURSOR + 1]
        job[t.SCROLLS] = not ram[layout.FEATURES] & layout.NO_SCROLL
    else:
        job[t.X], job[t.Y] = whole(x), whole(y)
        job[t.HOME_X] = job[t.X]
    job[t.RIGHTMOST] = job[t.LAST_X] = job[t.X]
    job[t.LOWEST] = job[t.LAST_Y] = job[t.HOME_Y] = job[t.Y]
    defaults = ram[layout.TEXT_DEFAULTS]
    job[t.STYLE] = defaults if defaults & 1 else glyphs.PADDED
    job[t.STYLE] |= glyphs.WRAPPED if ram[layout.FEATURES] & layout.WRAP_TEXT else 0
    job[t.WRAP_AT] = layout.SIZE
    job[t.CYCLES] = CYCLES_PER_CALL


@helper
def finish(ram: Pointer, job: Pointer, adds_newline: bool) -> None:
    bottom = job[t.Y] + job[t.LINE_HEIGHT]
    if adds_newline and not ram[layout.FEATURES] & layout.NO_NEWLINE:
        t.new_line(ram, job)
        bottom = job[t.Y]
        t.make_room(ram, job, t.font_height(ram, job))
    # Both go back to the cart, whose numbers have 16 integer bits.
    job[t.LOWEST] = np.int16(max(job[t.LOWEST], bottom))
    job[t.RIGHTMOST] = np.int16(job[t.RIGHTMOST])
    ram[layout.CURSOR_HOME] = job[t.HOME_X]
    ram[layout.CURSOR], ram[layout.CURSOR + 1] = job[t.X], job[t.Y]


@kernel("int", "uint8_t*", "uint8_t*", "int32_t*", "const uint8_t*", "int", "int", *["double"] * 3)
def print_text(
    ram: Pointer,
    font: Pointer,
    job: Pointer,
    text: Pointer,
    length: int,
    position: int,
    x: float,
    y: float,
    colour: float,
) -> int:
    """Print until the end or a pause. A `position` above 0 goes on with a paused job."""
    job[t.CYCLES] = 0
    if position == 0:
        set_pen(ram, colour)
        begin(ram, job, x, y)
        job[t.CYCLES] += length * CYCLES_PER_BYTE
    job[t.PAUSE], job[t.POSITION], job[t.LENGTH] = 0, position, length
    while job[t.PAUSE] == 0:
        character, times = take(job, text), 1
        if character == t.END:
            finish(ram, job, job[t.POSITION] == length + 1)
            break
        if character == t.REPEAT:
            times = take_number(job, text)
            character = take(job, text)
        if character >= 16:
            glyph, shape = t.look_up(ram, font, job, character)
            for _ in range(times):
                t.put_glyph(ram, job, glyph, shape, signed(job[t.STYLE]))
            continue
        for _ in range(times):
            obey_control(ram, font, job, text, character)
        job[t.RIGHTMOST] = max(job[t.RIGHTMOST], job[t.X])
        job[t.LOWEST] = max(job[t.LOWEST], job[t.Y])
    return int(job[t.CYCLES] & 0x7FFFFFFF)
