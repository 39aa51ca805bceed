"""Reads and writes that ignore the palettes. Only `pget` heeds the clip box."""

import numpy as np

from workbench.kernels import Pointer, helper, kernel
from workbench.machines.pico8.graphics.kernels import layout
from workbench.machines.pico8.graphics.kernels.layout import ABSENT, PICTURE_BYTES, SIZE
from workbench.machines.pico8.graphics.kernels.words import (
    fill_bytes,
    load_word,
    move_bytes,
    raw,
    signed,
    whole,
)

CYCLES_PER_BYTE = 2


@helper
def locate(ram: Pointer, address: int) -> int:
    """Follow the remapping of the sheet and the screen. Addresses wrap at 64 KiB."""
    address &= 0xFFFF
    if ram[layout.SHEET_PAGE] == 0 and ram[layout.SCREEN_PAGE] == 0x60:
        return address
    if address < PICTURE_BYTES:
        return layout.sheet_start(ram) + address
    if layout.SCREEN <= address < layout.SCREEN + PICTURE_BYTES:
        return layout.screen_start(ram) + address - layout.SCREEN
    return address


@kernel("int", "uint8_t*", "int")
def remapped(ram: Pointer, address: int) -> int:
    return locate(ram, signed(address))


@kernel("double", "uint8_t*", "double", "int")
def peek(ram: Pointer, address: float, size: int) -> float:
    """Read a byte, a signed 16-bit integer or a 16.16 number, by `size` in bytes."""
    start = whole(address)
    value = signed(ram[locate(ram, start)])
    if size == 1:
        return float(value)
    if start & 0x1FFF <= PICTURE_BYTES - 8:
        value = load_word(ram, locate(ram, start))
    else:
        for index in range(1, size):
            value |= signed(ram[locate(ram, start + index)]) << index * 8
    return float(np.int16(value)) if size == 2 else float(np.int32(value)) / 65536.0


@kernel("void", "uint8_t*", "double", "double", "int")
def poke(ram: Pointer, address: float, value: float, size: int) -> None:
    start = whole(address)
    bits = raw(value) if size == 4 else whole(value)
    first, is_in_one_block = locate(ram, start), start & 0x1FFF <= PICTURE_BYTES - 4
    ram[first] = bits
    if size == 4 and is_in_one_block:
        ram[first + 1], ram[first + 2], ram[first + 3] = bits >> 8, bits >> 16, bits >> 24
        return
    for index in range(1, size):
        ram[locate(ram, start + index)] = bits >> index * 8


@kernel("int", "uint8_t*", "double", "double", "double")
def memcpy(ram: Pointer, target: float, source: float, length: float) -> int:
    """Copy in runs that stay inside one 8 KiB block, since each block may be remapped."""
    to, start, count = whole(target), whole(source), whole(length)
    backwards = (to - start) & 0xFFFF < count
    left = count
    while left > 0:
        if backwards:
            run = min(left, ((to + left - 1) & 0x1FFF) + 1, ((start + left - 1) & 0x1FFF) + 1)
            offset = left - run
        else:
            offset = count - left
            run = min(left, PICTURE_BYTES - max((to + offset) & 0x1FFF, (start + offset) & 0x1FFF))
        move_bytes(ram, locate(ram, to + offset), locate(ram, start + offset), run)
        left -= run
    return max(count, 0) * CYCLES_PER_BYTE


@kernel("int", "uint8_t*", "double", "double", "double")
def memset(ram: Pointer, target: float, value: float, length: float) -> int:
    address, count = whole(target), whole(length)
    end = address + count
    while address < end:
        run = min(end - address, PICTURE_BYTES - (address & 0x1FFF))
        fill_bytes(ram, locate(ram, address), run, whole(value))
        address += run
    return max(count, 0) * CYCLES_PER_BYTE


@kernel("int", "uint8_t*", "double", "double")
def pget(ram: Pointer, x: float, y: float) -> int:
    column, row = layout.on_screen(ram, x, y)
    left, top, right, bottom = layout.clip_box(ram)
    if left <= column < right and top <= row < bottom:
        return layout.read_pixel(ram, layout.screen_start(ram), column, row)
    return layout.outside(ram, signed(layout.OUTSIDE_SCREEN))


@kernel("int", "uint8_t*", "double", "double")
def sget(ram: Pointer, x: float, y: float) -> int:
    column, row = whole(x), whole(y)
    if 0 <= column < SIZE and 0 <= row < SIZE:
        return layout.read_pixel(ram, layout.sheet_start(ram), column, row)
    return layout.outside(ram, signed(layout.OUTSIDE_SHEET))


@kernel("void", "uint8_t*", "double", "double", "double")
def sset(ram: Pointer, x: float, y: float, colour: float) -> None:
    column, row = whole(x), whole(y)
    if 0 <= column < SIZE and 0 <= row < SIZE:
        value = signed(ram[layout.PEN]) if colour == ABSENT else whole(colour)
        address = layout.sheet_start(ram) + row * layout.ROW_BYTES + (column >> 1)
        shift = (column & 1) * 4
        neighbour = signed(ram[address]) & ~(15 << shift)
        ram[address] = neighbour | (value & 15) << shift


@kernel("int", "uint8_t*", "double", "double")
def mget(ram: Pointer, x: float, y: float) -> int:
    return layout.read_tile(ram, layout.map_shape(ram), whole(x), whole(y))


@kernel("void", "uint8_t*", "double", "double", "double")
def mset(ram: Pointer, x: float, y: float, tile: float) -> None:
    address = layout.tile_address(layout.map_shape(ram), whole(x), whole(y))
    if address >= 0:
        ram[address] = whole(tile)


@kernel("int", "uint8_t*", "double", "double")
def fget(ram: Pointer, sprite: float, flag: float) -> int:
    """Return all eight flags, or one as 0 or 1."""
    flags = signed(ram[layout.SPRITE_FLAGS + whole(sprite)]) if 0 <= sprite < 256 else 0
    if flag == ABSENT:
        return flags
    return flags >> whole(flag) & 1 if 0 <= flag < 8 else 0


@kernel("void", "uint8_t*", "double", "double", "double")
def fset(ram: Pointer, sprite: float, flag: float, value: float) -> None:
    """Set all eight flags, or one to 0 or 1."""
    if 0 <= sprite < 256:
        address = layout.SPRITE_FLAGS + whole(sprite)
        if flag == ABSENT:
            ram[address] = whole(value)
        elif 0 <= flag < 8:
            others = signed(ram[address]) & ~(1 << whole(flag))
            ram[address] = others | whole(value) << whole(flag)
