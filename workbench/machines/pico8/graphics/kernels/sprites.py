"""spr, sspr, map and tline: all that is drawn from the sprite sheet.

Each costs two cycles for a pixel inside the clip box, transparent or not.
"""

from workbench.kernels import Pointer, helper, kernel
from workbench.machines.pico8.graphics.kernels import layout
from workbench.machines.pico8.graphics.kernels.layout import (
    ABSENT,
    DRAW_PALETTE,
    HIDING,
    ROW_BYTES,
    SIZE,
    TRANSPARENT,
    clip_box,
    on_screen,
)
from workbench.machines.pico8.graphics.kernels.raster import (
    EACH_NIBBLE,
    make_ink,
    pattern_bit,
    plot,
    run_position,
    screen_planes,
    write_run,
)
from workbench.machines.pico8.graphics.kernels.shapes import walk_line
from workbench.machines.pico8.graphics.kernels.state import IDENTITY_HIGH, IDENTITY_LOW
from workbench.machines.pico8.graphics.kernels.words import load_word, raw, signed, whole

PIXEL_CYCLES = 2

# Bits of a `flips` argument.
FLIP_X, FLIP_Y = 1, 2

# What the draw state does to a sprite's colours, from the quickest case to the slowest. Values
# below ALL_OPAQUE name the one colour that is transparent.
ALL_OPAQUE, RECOLOURED, PATTERNED = range(16, 19)
EACH_BYTE = 0x0101010101010101


@helper
def sprite_treatment(ram: Pointer) -> int:
    if ram[layout.PATTERN_FLAGS] & layout.PATTERN_ON_SPRITES:
        return PATTERNED
    low = load_word(ram, DRAW_PALETTE) ^ IDENTITY_LOW
    high = load_word(ram, DRAW_PALETTE + 8) ^ IDENTITY_HIGH
    changes = low | high
    if changes == 0:
        return ALL_OPAQUE
    if (low and high) or changes & (changes - 1) or not changes & TRANSPARENT * EACH_BYTE:
        return RECOLOURED
    # One bit is set. Multiplying by it shifts the number of its byte to the top.
    return int((changes >> 4) * 0x0001020304050607 >> 56 & 7) + (8 if high else 0)


@helper
def patterned(ram: Pointer, entry: int, x: int, y: int) -> int:
    """Pass an entry of the draw palette through the fill pattern and the secondary palette."""
    pair = signed(ram[layout.SECONDARY_PALETTE + (entry & 15)])
    if not pattern_bit(layout.read_short(ram, signed(layout.PATTERN)), x, y):
        return int(entry & HIDING | pair & 15)
    if ram[layout.PATTERN_FLAGS] & layout.PATTERN_HAS_HOLES:
        return TRANSPARENT
    return int(entry & HIDING | pair >> 4)


@helper
def colour_run(
    ram: Pointer, treatment: int, texels: int, count: int, x: int, y: int
) -> tuple[int, int]:
    """Return the colours of a run from the sheet, and 15 in the nibbles that are opaque."""
    if treatment == ALL_OPAQUE:
        return texels, -1
    if treatment < ALL_OPAQUE:
        differing = texels ^ treatment * EACH_NIBBLE
        pairs = differing | differing >> 2
        return texels, ((pairs | pairs >> 1) & EACH_NIBBLE) * 15
    colours = holes = 0
    for index in range(count):
        entry = signed(ram[DRAW_PALETTE + (texels >> index * 4 & 15)])
        if treatment == PATTERNED:
            entry = patterned(ram, entry, x + index, y)
        colours |= (entry & 15) << index * 4
        holes |= signed(entry > 15) << index * 4
    return colours, ~(holes * 15)


@helper
def mirror_run(run: int) -> int:
    """Reverse eight pixels: swap the two fours, then the pairs in each, then the pixels."""
    run = (run & 0xFFFF) << 16 | run >> 16 & 0xFFFF
    run = (run & 0x00FF00FF) << 8 | run >> 8 & 0x00FF00FF
    return (run & 0x0F0F0F0F) << 4 | run >> 4 & 0x0F0F0F0F


@helper
def blit(ram: Pointer, u: int, v: int, width: int, height: int, x: int, y: int, flips: int) -> int:
    """Copy from (u, v), which is on the sheet. What lies past the sheet's edge is not drawn."""
    left, top, right, bottom = clip_box(ram)
    columns, rows = min(width, SIZE - u), min(height, SIZE - v)
    if flips & FLIP_X:
        x += width - columns
    if flips & FLIP_Y:
        y += height - rows
    left, right = max(left, x), min(right, x + columns)
    top, bottom = max(top, y), min(bottom, y + rows)
    if left >= right or top >= bottom:
        return 0

    planes, treatment = screen_planes(ram), sprite_treatment(ram)
    first_row = v + rows - 1 - (top - y) if flips & FLIP_Y else v + top - y
    stride = -ROW_BYTES if flips & FLIP_Y else ROW_BYTES
    column = left
    while column < right:
        count = min(right - column, 8)
        inside = (1 << count * 4) - 1
        skipped = columns - (column - x) - count if flips & FLIP_X else column - x
        offset, shift = run_position(u + skipped)
        address = layout.sheet_start(ram) + first_row * ROW_BYTES + offset
        for row in range(top, bottom):
            texels = load_word(ram, address) >> shift & inside
            if flips & FLIP_X:
                texels = mirror_run(texels) >> (8 - count) * 4
            colours, opaque = colour_run(ram, treatment, texels, count, column, row)
            write_run(ram, planes, column, row, colours, opaque & inside)
            address += stride
        column += 8
    return (right - left) * (bottom - top) * PIXEL_CYCLES


@kernel("int", "uint8_t*", *["double"] * 5, "int")
def spr(
    ram: Pointer, sprite: float, x: float, y: float, width: float, height: float, flips: int
) -> int:
    if not 0 <= sprite < 256:
        return 0
    number = whole(sprite)
    column, row = on_screen(ram, x, y)
    u, v = (number & 15) * 8, (number >> 4) * 8
    return blit(ram, u, v, raw(width) >> 13, raw(height) >> 13, column, row, signed(flips))


@helper
def stretch(
    source: int, length: int, target: int, size: int, flip: bool, low: int, high: int
) -> tuple[int, int, int, int]:
    """Plan one axis of sspr, which samples at the middle of each screen pixel.

    Returns the range of screen pixels, then the first sheet position and its step in 16.16.
    """
    if size < 0:
        target, size, flip = target + size, -size, not flip
    start, end = max(target, low), min(target + size, high)
    if start >= end or length == 0:
        return 0, 0, 0, 0
    step = int((length << 16) / size)
    offset = (step >> 1) + (start - target) * step
    if flip:
        return start, end, ((source + length) << 16) - offset, -step
    return start, end, (source << 16) + offset, step


@kernel("int", "uint8_t*", *["double"] * 8, "int")
def sspr(
    ram: Pointer,
    source_x: float,
    source_y: float,
    source_width: float,
    source_height: float,
    x: float,
    y: float,
    width: float,
    height: float,
    flips: int,
) -> int:
    column, row = on_screen(ram, x, y)
    left, top, right, bottom = clip_box(ram)
    flip_x, flip_y = flips & FLIP_X != 0, flips & FLIP_Y != 0
    left, right, first_u, du = stretch(
        whole(source_x), whole(source_width), column, whole(width), flip_x, left, right
    )
    top, bottom, first_v, dv = stretch(
        whole(source_y), whole(source_height), row, whole(height), flip_y, top, bottom
    )
    sheet, planes, treatment = layout.sheet_start(ram), screen_planes(ram), sprite_treatment(ram)
    for column in range(left, right, 8):
        count = min(right - column, 8)
        sampled_v = -1
        colours = opaque = 0
        for row in range(top, bottom):
            v = (first_v + (row - top) * dv) >> 16
            if not 0 <= v < SIZE:
                continue
            if v != sampled_v or treatment == PATTERNED:
                sampled_v = v
                texels = inside = 0
                for index in range(count):
                    u = (first_u + (column - left + index) * du) >> 16
                    if 0 <= u < SIZE:
                        texels |= layout.read_pixel(ram, sheet, u, v) << index * 4
                        inside |= 15 << index * 4
                colours, opaque = colour_run(ram, treatment, texels, count, column, row)
                opaque &= inside
            write_run(ram, planes, column, row, colours, opaque)
    return (right - left) * (bottom - top) * PIXEL_CYCLES


@helper
def is_drawn(ram: Pointer, tile: int, layers: int) -> bool:
    if tile == 0 and not ram[layout.FEATURES] & layout.DRAW_TILE_ZERO:
        return False
    return layers == 0 or signed(ram[layout.SPRITE_FLAGS + tile]) & layers != 0


@kernel("int", "uint8_t*", *["double"] * 7)
def draw_map(
    ram: Pointer,
    tile_x: float,
    tile_y: float,
    x: float,
    y: float,
    width: float,
    height: float,
    layers: float,
) -> int:
    shape = layout.map_shape(ram)
    columns = shape[1] if width == ABSENT else whole(width)
    rows = shape[2] if height == ABSENT else whole(height)
    origin_x, origin_y = on_screen(ram, x, y)
    left, top, right, bottom = clip_box(ram)
    first_column = max((left - origin_x) >> 3, 0)
    end_column = min((right - origin_x + 7) >> 3, columns)
    side, unflipped = signed(8), signed(0)
    cycles = 0
    for row in range(max((top - origin_y) >> 3, 0), min((bottom - origin_y + 7) >> 3, rows)):
        for column in range(first_column, end_column):
            tile = layout.read_tile(ram, shape, whole(tile_x) + column, whole(tile_y) + row)
            if is_drawn(ram, tile, whole(layers)):
                u, v = (tile & 15) * 8, (tile >> 4) * 8
                at_x, at_y = origin_x + column * 8, origin_y + row * 8
                cycles += blit(ram, u, v, side, side, at_x, at_y, unflipped)
    return cycles


@kernel("int", "uint8_t*", *["double"] * 8, "int", "int")
def tline(
    ram: Pointer,
    x0: float,
    y0: float,
    x1: float,
    y1: float,
    map_x: float,
    map_y: float,
    map_dx: float,
    map_dy: float,
    layers: int,
    precision: int,
) -> int:
    """Draw a line with the map as its texture.

    `precision` is the number of fraction bits in a map coordinate that counts pixels.
    """
    from_x, from_y = on_screen(ram, x0, y0)
    to_x, to_y = on_screen(ram, x1, y1)
    distance, steps, x, y, dx, dy = walk_line(ram, from_x, from_y, to_x, to_y)
    left, top, right, bottom = clip_box(ram)
    sheet, screen, shape = layout.sheet_start(ram), layout.screen_start(ram), layout.map_shape(ram)
    has_pattern = ram[layout.PATTERN_FLAGS] & layout.PATTERN_ON_SPRITES
    loop_x = (signed(ram[layout.TLINE_LOOP]) - 1) & 255
    loop_y = (signed(ram[layout.TLINE_LOOP + 1]) - 1) & 255
    offset_x, offset_y = signed(ram[layout.TLINE_OFFSET]), signed(ram[layout.TLINE_OFFSET + 1])
    du, dv = raw(map_dx), raw(map_dy)
    next_u, next_v = raw(map_x) + distance * du, raw(map_y) + distance * dv
    if to_y < from_y:
        du, dv = -du, -dv
    white_ink = make_ink(ram, signed(15))
    cycles, place, corner = 0, -1, -1
    for _ in range(steps):
        column, row = x >> 16, y >> 16
        u, v = next_u >> (precision & 31), next_v >> (precision & 31)
        x, y, next_u, next_v = x + dx, y + dy, next_u + du, next_v + dv
        if not (left <= column < right and top <= row < bottom):
            continue
        cycles += PIXEL_CYCLES
        map_column, map_row = u >> 3 & loop_x, v >> 3 & loop_y
        if map_row << 8 | map_column != place:
            place = map_row << 8 | map_column
            tile = layout.read_tile(ram, shape, map_column + offset_x, map_row + offset_y)
            corner = sheet + (tile >> 4) * 8 * ROW_BYTES + (tile & 15) * 4
            corner = corner if is_drawn(ram, tile, signed(layers)) else -1
        if corner < 0:
            continue
        texel = layout.read_pixel(ram, corner, u & 7, v & 7)
        entry = signed(ram[DRAW_PALETTE + texel])
        if has_pattern:
            entry = patterned(ram, entry, column, row)
        if not entry & HIDING:
            plot(ram, screen, column, row, white_ink & (entry | 0xF0))
    return cycles
