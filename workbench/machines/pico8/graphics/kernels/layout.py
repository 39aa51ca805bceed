"""Where things live in RAM, and how the draw state moves them."""

import numpy as np

from workbench.kernels import Pointer, helper
from workbench.machines.pico8.graphics.kernels.words import signed, whole

# Stands for an argument that the cart left out. No 16.16 number is this large.
ABSENT = 65536.0

SIZE = 128
ROW_BYTES = 64
PICTURE_BYTES = 0x2000

SPRITE_FLAGS = 0x3000
CUSTOM_FONT = 0x5600
DRAW_PALETTE = 0x5F00
DISPLAY_PALETTE = 0x5F10
CLIP = 0x5F20
CURSOR_HOME = 0x5F24
PEN = 0x5F25
CURSOR = 0x5F26
CAMERA = 0x5F28
SCREEN_MODE = 0x5F2C
PATTERN = 0x5F31
PATTERN_FLAGS = 0x5F33
COLOUR_FLAGS = 0x5F34
LINE_BROKEN = 0x5F35
FEATURES = 0x5F36
TLINE_LOOP = 0x5F38
TLINE_OFFSET = 0x5F3A
LINE_END = 0x5F3C
RANDOM_STATE = 0x5F44
SHEET_PAGE = 0x5F54
SCREEN_PAGE = 0x5F55
MAP_PAGE = 0x5F56
MAP_WIDTH = 0x5F57
TEXT_DEFAULTS = 0x5F58
OUTSIDE_SHEET = 0x5F59
OUTSIDE_MAP = 0x5F5A
OUTSIDE_SCREEN = 0x5F5B
BIT_MASK = 0x5F5E
SCANLINE_MODE = 0x5F5F
SECONDARY_PALETTE = 0x5F60
SCANLINE_BITS = 0x5F70
GPIO = 0x5F80
SCREEN = 0x6000

# In an entry of the draw palette: the bit that `palt` sets, and all that have its effect.
TRANSPARENT, HIDING = 0x10, 0xF0

# At PATTERN_FLAGS.
PATTERN_HAS_HOLES = 0x1
PATTERN_ON_SPRITES = 0x2
SECONDARY_ON_SHAPES = 0x4

# At FEATURES.
EVEN_CIRCLES = 0x02
NO_NEWLINE = 0x04
DRAW_TILE_ZERO = 0x08
CUSTOM_OUTSIDE = 0x10
NO_SCROLL = 0x40
WRAP_TEXT = 0x80


@helper
def read_short(ram: Pointer, address: int) -> int:
    return int(signed(np.int16(signed(ram[address]) | signed(ram[address + 1]) << 8)))


@helper
def write_short(ram: Pointer, address: int, value: int) -> None:
    ram[address] = value
    ram[address + 1] = value >> 8


@helper
def picture_start(ram: Pointer, page: int, default: int) -> int:
    if page == 0 or page == 0x60:
        return page << 8
    page &= 0xE0
    # A map in upper memory runs to the end of RAM, and pushes pictures out.
    if page < 0x80 or 0x80 <= ram[MAP_PAGE] < page + 0x20:
        return default
    return page << 8


@helper
def sheet_start(ram: Pointer) -> int:
    return picture_start(ram, signed(ram[SHEET_PAGE]), signed(0))


@helper
def screen_start(ram: Pointer) -> int:
    return picture_start(ram, signed(ram[SCREEN_PAGE]), signed(SCREEN))


@helper
def map_shape(ram: Pointer) -> tuple[int, int, int]:
    """Return the map's first address, width and height."""
    page = signed(ram[MAP_PAGE])
    if 0x30 <= page < 0x40:
        page -= 0x20
    elif page < 0x10 or 0x40 <= page < 0x80:
        page = 0x20
    end = 0x100 if page >= 0x80 else 0x40 if page >= 0x20 else 0x30
    width = signed(ram[MAP_WIDTH]) or 256
    size = (end - page) << 8
    return page << 8, width, size >> 7 if width == 128 else size // width


@helper
def tile_address(shape: tuple[int, int, int], x: int, y: int) -> int:
    """Return a map cell's address, or -1 outside the map.

    Its lower half is the lower half of the sprite sheet.
    """
    start, width, height = shape
    if not (0 <= x < width and 0 <= y < height):
        return -1
    address = start + y * width + x
    return address - 0x2000 if address >> 12 == 3 else address


@helper
def outside(ram: Pointer, address: int) -> int:
    """Return what reading beyond the edge of the sheet, map or screen gives."""
    return signed(ram[address]) if ram[FEATURES] & CUSTOM_OUTSIDE else 0


@helper
def read_tile(ram: Pointer, shape: tuple[int, int, int], x: int, y: int) -> int:
    address = tile_address(shape, x, y)
    return signed(ram[address]) if address >= 0 else outside(ram, signed(OUTSIDE_MAP))


@helper
def read_pixel(ram: Pointer, start: int, x: int, y: int) -> int:
    pair, shift = signed(ram[start + y * ROW_BYTES + (x >> 1)]), (x & 1) * 4
    return int(pair >> shift & 15)


@helper
def camera(ram: Pointer) -> tuple[int, int]:
    return read_short(ram, signed(CAMERA)), read_short(ram, CAMERA + 2)


@helper
def on_screen(ram: Pointer, x: float, y: float) -> tuple[int, int]:
    camera_x, camera_y = camera(ram)
    return whole(x) - camera_x, whole(y) - camera_y


@helper
def clip_box(ram: Pointer) -> tuple[int, int, int, int]:
    """Return left, top, right, bottom. The last two are exclusive, and never past the screen."""
    return (
        signed(ram[CLIP]),
        signed(ram[CLIP + 1]),
        min(signed(ram[CLIP + 2]), SIZE),
        min(signed(ram[CLIP + 3]), SIZE),
    )
