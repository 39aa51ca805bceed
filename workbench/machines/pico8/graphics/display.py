"""What the machine itself needs from the graphics: the picture, the remapping, and its menu."""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import POINTER, c_int32, c_uint8
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.machines.pico8.graphics.font import default_font
from workbench.machines.pico8.graphics.kernels import layout, memory, scan, shapes, state
from workbench.machines.pico8.graphics.kernels.layout import SIZE
from workbench.machines.pico8.graphics.kernels.scan import Bytes
from workbench.machines.pico8.graphics.kernels.text import print_text
from workbench.machines.pico8.graphics.kernels.typesetting import JOB_FIELDS
from workbench.pixels.palettes import PICO8_ALL, Palette


def pointer(array: Bytes) -> Any:
    return array.ctypes.data_as(POINTER(c_uint8))


def reset_draw_state(ram: Bytes) -> None:
    state.reset.native.ctypes(pointer(ram))


def addresses(ram: Bytes, start: int, length: int) -> NDArray[np.int64] | slice:
    """Return where in `ram` each byte of a range is, given the remapping of sheet and screen."""
    is_remapped = ram.item(layout.SHEET_PAGE) != 0 or ram.item(layout.SCREEN_PAGE) != 0x60
    if not is_remapped and start + length <= len(ram):
        return slice(start, start + max(length, 0))
    size, base = layout.PICTURE_BYTES, pointer(ram)
    blocks = np.array([memory.remapped.native.ctypes(base, at) for at in range(0, len(ram), size)])
    block, offset = np.divmod(np.arange(start, start + length) % len(ram), size)
    return np.asarray(blocks[block] + offset)


@cache
def mode_sources(mode: int) -> NDArray[np.int64]:
    """Return, for each displayed pixel, the index of the screen pixel that a screen mode shows."""
    y, x = np.indices((SIZE, SIZE), np.int64)
    last = SIZE - 1
    mirror_x, mirror_y = np.minimum(x, last - x), np.minimum(y, last - y)
    column, row = {
        1: (x // 2, y),
        2: (x, y // 2),
        3: (x // 2, y // 2),
        5: (mirror_x, y),
        6: (x, mirror_y),
        7: (mirror_x, mirror_y),
        129: (last - x, y),
        130: (x, last - y),
        131: (last - x, last - y),
        133: (y, last - x),
        134: (last - x, last - y),
        135: (last - y, x),
    }.get(mode & 0xBF, (x, y))
    return np.ascontiguousarray(row * SIZE + column)


def show(ram: Bytes) -> tuple[Bytes, Palette]:
    """Return the picture as the display shows it, with the 32 colours that it indexes."""
    pixels = np.empty((SIZE, SIZE), np.uint8)
    scan.scan_screen(ram, pixels)
    mode = ram.item(layout.SCREEN_MODE)
    if mode:
        pixels = pixels.take(mode_sources(mode))
    if ram.item(layout.SCANLINE_MODE):
        scan.apply_scanlines(ram, mode_sources(mode), pixels)
    return pixels, PICO8_ALL


@contextmanager
def default_draw_state(ram: Bytes) -> Iterator[None]:
    draw_state = ram[layout.DRAW_PALETTE : layout.GPIO]
    saved = draw_state.copy()
    reset_draw_state(ram)
    try:
        yield
    finally:
        draw_state[:] = saved


def draw_text(ram: Bytes, text: bytes, x: int, y: int, colour: int) -> None:
    """Print P8SCII on the screen, whatever the cart's draw state, and leave that state alone."""
    job, letters = (c_int32 * JOB_FIELDS)(), pointer(np.frombuffer(text, np.uint8))
    with default_draw_state(ram):
        font = pointer(default_font())
        print_text.native.ctypes(pointer(ram), font, job, letters, len(text), 0, x, y, colour)


def fill_rect(ram: Bytes, x0: int, y0: int, x1: int, y1: int, colour: int) -> None:
    """Fill between two corners, both included, on the same terms as `draw_text`."""
    shape = shapes.RECT + shapes.FILLED
    with default_draw_state(ram):
        shapes.figure.native.ctypes(pointer(ram), shape, x0, y0, x1, y1, 0, colour)
