"""Drawing into images, which have no clip and no offset."""

from workbench.kernels import Pointer, kernel
from workbench.machines.riko4.kernels.layout import CLEAR, DRAWN, PLANES, PUBLISHED, WORKING


@kernel("void", "uint8_t*", *["int"] * 7)
def paint(
    image: Pointer,
    image_width: int,
    image_height: int,
    x: int,
    y: int,
    width: int,
    height: int,
    slot: int,
) -> None:
    size, remapped = image_width * image_height, image[slot & 15]
    for row in range(max(y, 0), min(y + height, image_height)):
        start = PLANES + row * image_width
        for at in range(start + max(x, 0), start + min(x + width, image_width)):
            image[at + DRAWN * size] = slot & 15
            image[at + WORKING * size] = remapped


@kernel("void", "uint8_t*", "int")
def republish(image: Pointer, size: int) -> None:
    """Rebuild both visible copies from the slots as drawn."""
    for at in range(PLANES, PLANES + size):
        slot = image[at + DRAWN * size]
        shown = CLEAR if slot == CLEAR else image[slot]
        image[at + WORKING * size] = image[at + PUBLISHED * size] = shown


@kernel("void", "uint8_t*", "int", "int", "uint8_t*", *["int"] * 8)
def copy(
    source: Pointer,
    source_width: int,
    source_height: int,
    target: Pointer,
    target_width: int,
    target_height: int,
    x: int,
    y: int,
    width: int,
    height: int,
    source_x: int,
    source_y: int,
) -> None:
    """Copy the two unpublished planes, leaving out transparent pixels."""
    left, right = max(0, -x, -source_x), min(width, target_width - x, source_width - source_x)
    top, bottom = max(0, -y, -source_y), min(height, target_height - y, source_height - source_y)
    for plane in range(PUBLISHED):
        for row in range(top, bottom):
            read = PLANES + (plane * source_height + source_y + row) * source_width + source_x
            write = PLANES + (plane * target_height + y + row) * target_width + x
            for column in range(left, right):
                if source[read + column] != CLEAR:
                    target[write + column] = source[read + column]
