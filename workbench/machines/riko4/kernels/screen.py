"""Drawing on the screen. It holds RGB, so a pixel keeps its colour when the palette changes."""

from workbench.kernels import Pointer, helper, kernel
from workbench.machines.riko4.kernels.layout import (
    CLEAR,
    CLIP_BOTTOM,
    CLIP_LEFT,
    CLIP_RIGHT,
    CLIP_TOP,
    COLOURS,
    HEIGHT,
    INK_COUNT,
    INK_TABLE,
    INK_TABLE_SIZE,
    INKS,
    MOST_INKS,
    OFFSET_X,
    OFFSET_Y,
    PALETTE,
    PLANES,
    PUBLISHED,
    SCREEN,
    WIDTH,
)


@kernel("void", "int32_t*", "int", "int", "int")
def plot(gpu: Pointer, x: int, y: int, slot: int) -> None:
    column, row = x + gpu[OFFSET_X], y + gpu[OFFSET_Y]
    if gpu[CLIP_LEFT] <= column < gpu[CLIP_RIGHT] and gpu[CLIP_TOP] <= row < gpu[CLIP_BOTTOM]:
        gpu[SCREEN + row * gpu[WIDTH] + column] = gpu[PALETTE + (slot & 15)]


@kernel("void", "int32_t*", *["int"] * 5)
def fill(gpu: Pointer, x: int, y: int, width: int, height: int, slot: int) -> None:
    """Fill a rectangle. A negative size extends left or up."""
    column, row = x + gpu[OFFSET_X], y + gpu[OFFSET_Y]
    left = max(column + min(width, 0), gpu[CLIP_LEFT])
    right = min(column + max(width, 0), gpu[CLIP_RIGHT])
    top = max(row + min(height, 0), gpu[CLIP_TOP])
    bottom = min(row + max(height, 0), gpu[CLIP_BOTTOM])
    colour = gpu[PALETTE + (slot & 15)]
    for line in range(top, bottom):
        start = SCREEN + line * gpu[WIDTH]
        for at in range(start + left, start + right):
            gpu[at] = colour


@kernel("void", "int32_t*", "uint8_t*", *["int"] * 9)
def render(
    gpu: Pointer,
    image: Pointer,
    image_width: int,
    image_height: int,
    x: int,
    y: int,
    source_x: int,
    source_y: int,
    width: int,
    height: int,
    scale: int,
) -> None:
    """Draw a rectangle of the image's published copy."""
    if scale < 1:
        return
    # Where the image's own corner would land.
    corner_x = x + gpu[OFFSET_X] - source_x * scale
    corner_y = y + gpu[OFFSET_Y] - source_y * scale
    left = max(corner_x + max(source_x, 0) * scale, gpu[CLIP_LEFT])
    top = max(corner_y + max(source_y, 0) * scale, gpu[CLIP_TOP])
    right = min(corner_x + max(min(source_x + width, image_width), 0) * scale, gpu[CLIP_RIGHT])
    bottom = min(corner_y + max(min(source_y + height, image_height), 0) * scale, gpu[CLIP_BOTTOM])
    plane = PLANES + PUBLISHED * image_width * image_height
    for row in range(top, bottom):
        target = SCREEN + row * gpu[WIDTH]
        if scale == 1:
            source = plane + (row - corner_y) * image_width - corner_x
            for column in range(left, right):
                slot = image[source + column]
                if slot != CLEAR:
                    gpu[target + column] = gpu[PALETTE + slot]
        else:
            source = plane + (row - corner_y) // scale * image_width
            for column in range(left, right):
                slot = image[source + (column - corner_x) // scale]
                if slot != CLEAR:
                    gpu[target + column] = gpu[PALETTE + slot]


@helper
def find_ink(gpu: Pointer, colour: int) -> int:
    """Return the place in the hash table that holds this colour's ink, or would hold it."""
    place = (colour * 0x9E3779B1 >> 22) % INK_TABLE_SIZE
    while gpu[INK_TABLE + place] >= 0 and gpu[INKS + gpu[INK_TABLE + place]] != colour:
        place = (place + 1) % INK_TABLE_SIZE
    return INK_TABLE + place


@helper
def nearest_ink(gpu: Pointer, colour: int) -> int:
    best, least = 0, 1 << 30
    for ink in range(MOST_INKS):
        distance = 0
        for shift in range(0, 24, 8):
            difference = (colour >> shift & 255) - (gpu[INKS + ink] >> shift & 255)
            distance += difference * difference
        if distance < least:
            best, least = ink, distance
    return best


@kernel("void", "int32_t*", "uint8_t*")
def present(gpu: Pointer, front: Pointer) -> None:
    """Number the screen's colours: the palette first, then those that earlier palettes left."""
    for place in range(INK_TABLE, INK_TABLE + INK_TABLE_SIZE):
        gpu[place] = -1
    for slot in range(COLOURS - 1, -1, -1):
        gpu[INKS + slot] = gpu[PALETTE + slot]
        gpu[find_ink(gpu, gpu[PALETTE + slot])] = slot
    count, previous, ink = COLOURS, -1, 0
    for at in range(gpu[WIDTH] * gpu[HEIGHT]):
        colour = gpu[SCREEN + at]
        if colour != previous:
            previous, place = colour, find_ink(gpu, colour)
            if gpu[place] < 0 and count < MOST_INKS:
                gpu[place], gpu[INKS + count] = count, colour
                count += 1
            ink = gpu[place] if gpu[place] >= 0 else nearest_ink(gpu, colour)
        front[at] = ink
    gpu[INK_COUNT] = count
