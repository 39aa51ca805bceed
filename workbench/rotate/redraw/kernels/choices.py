"""Lists the shapes that each screen pixel could show, and how well each fits there."""

import math

from workbench.kernels import compiled, helper
from workbench.rotate.redraw.kernels.records import (
    FINE,
    INSIDE,
    NO_WISH,
    NOTHING,
    OUTSIDE,
    Records,
)

# No colour moves further than this from where it was drawn, in pixels.
REACH = 1.48
# Samples along each side of a screen pixel.
SAMPLES = 5
# The mismatch between the most alike of colours, where black and white have 1.
LEAST_DIFFERENCE = 0.45
# For the square of the distance that a colour moves.
DISTANCE = 0.25
# For leaving the silhouette that was found first, and the colour of an earlier frame.
OFF_SILHOUETTE = 3.0
UNSTEADY = 12.0


@helper
def _difference(shapes: Records, first: int, second: int) -> float:
    if shapes[first].colour == shapes[second].colour:
        return 0.0
    squares = 0.0
    for channel in range(4):
        squares += (shapes[first].look[channel] - shapes[second].look[channel]) ** 2
    return LEAST_DIFFERENCE + (1 - LEAST_DIFFERENCE) * min(math.sqrt(squares / 1.5), 1.0)


@helper
def _gather(
    pixels: Records,
    stride: int,
    u: float,
    v: float,
    sketched: Records,
    found: Records,
    work: Records,
) -> int:
    """Fill `found` with the shapes near a point of the sprite, and return how many there are."""
    count, bump = 0, 0.0
    for y in range(int(v - 1), int(v + 2)):
        for x in range(int(u - 1), int(u + 2)):
            distance = math.sqrt((x + 0.5 - u) ** 2 + (y + 0.5 - v) ** 2)
            if distance > REACH:
                continue
            pixel, number = pixels[y * stride + x], 0
            while number < count and found[number].shape != pixel.shape:
                number += 1
            choice = found[number]
            if number == count:
                count += 1
                choice.shape, choice.touches, choice.line = pixel.shape, 0, 0
                choice.sketched, choice.mismatch = 0, math.inf
                work[0, number] = work[1, number] = 0
            cost, moving = sketched[(y - int(v - 1)) * 3 + x - int(u - 1)], DISTANCE * distance**2
            if cost + moving < choice.sketched + choice.mismatch:
                choice.sketched, choice.mismatch, choice.source = cost, moving, y * stride + x
            weight = REACH + 0.05 - distance
            work[0, number] += weight
            choice.line += weight * pixel.line
            choice.touches |= pixel.touches
            if pixel.bump:
                bump = 1.0
    for number in range(count):
        found[number].line /= work[0, number]
        found[number].no_bump = 1 - bump
    return count


@compiled
def list_choices(
    pixels: Records,
    owners: Records,
    shapes: Records,
    stride: int,
    to_sprite: Records,
    points: Records,
    sketched: Records,
    slides: Records,
    guide: Records,
    starts: Records,
    choices: Records,
    work: Records,
) -> None:
    """Fill `choices`. Those of screen pixel n run from `starts[n]` to `starts[n + 1]`.

    `points`, `sketched` and `slides` are the sketch's. `to_sprite` is a 2x2 matrix. `work` has two
    rows: for each choice of one screen pixel, the weight of its pixels, and how much they cover.
    """
    height, width = guide.shape
    total = 0
    offsets = (0, 1, -1, stride, -stride)
    for place in range(height * width):
        y, x = place // width, place % width
        u, v = points[place, 0], points[place, 1]
        found = choices[total:]
        count = _gather(pixels, stride, u, v, sketched[place], found, work)
        total += count
        starts[place + 1] = total
        for sample in range(SAMPLES * SAMPLES * (count > 1)):
            across = (sample % SAMPLES + 0.5) / SAMPLES - 0.5 - slides[place, 0]
            down = (sample // SAMPLES + 0.5) / SAMPLES - 0.5 - slides[place, 1]
            fine_u = int((u + to_sprite[0, 0] * across + to_sprite[0, 1] * down) * FINE)
            fine_v = int((v + to_sprite[1, 0] * across + to_sprite[1, 1] * down) * FINE)
            at = fine_v // FINE * stride + fine_u // FINE
            other = at + pixels[at].dither
            if other == at:
                at += offsets[owners[at, fine_v % FINE, fine_u % FINE]]
            elif (pixels[at].shape < pixels[other].shape) == bool((x + y) & 1):
                # A checkerboard is laid afresh on the screen's own grid.
                at = other
            for number in range(count):
                if found[number].shape == pixels[at].shape:
                    work[1, number] += pixels[at].weight / SAMPLES**2
        for number in range(count):
            choice, wish = found[number], guide[y, x]
            choice.no_bump *= shapes[NOTHING].weight
            mismatch = float(choice.mismatch)
            for other in range(count):
                mismatch += work[1, other] * _difference(shapes, choice.shape, found[other].shape)
            if wish in (INSIDE, OUTSIDE):
                mismatch += OFF_SILHOUETTE * ((choice.shape == NOTHING) == (wish == INSIDE))
            elif wish != NO_WISH:
                mismatch += UNSTEADY * (shapes[choice.shape].colour != wish)
            choice.mismatch, choice.place, choice.number = mismatch, place, total - count + number
