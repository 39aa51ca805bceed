"""What counts against a turned picture. A pixel in a very wrong colour costs about 1."""

import math

from workbench.kernels import helper
from workbench.rotate.redraw.kernels.records import NOTHING, Record, Records

# A colour on the silhouette's edge where the sprite keeps it inside: a gap in the outline.
OPEN_OUTLINE = 14.0
# Two shapes of one colour that have run together, such as an eye and the outline.
MERGED = 1.0
# Each pair of neighbours on either side of the silhouette's edge. It keeps curves even.
OUTER_EDGE = 0.18
# Three pixels of a one-pixel line in a square of four.
DOUBLED_CORNER = 0.7
# A spur or notch where the sprite has none, and each one beyond the number that the sprite has.
BUMP, EXTRA_BUMP = 0.7, 3.0
# A shape that falls apart, that opens or closes a loop, that vanishes, or that changes its size.
EXTRA_PIECE, LOOP, LOST, RESIZED = 8.0, 1.5, 8.0, 6.0
# A silhouette that changes its size, which makes a spin throb.
BULK = 0.16


@helper
def bump_at(screen: Records, place: int, stride: int) -> bool:
    """Whether a pixel is a spur or a notch of the silhouette."""
    clear, alike = screen[place].shape == NOTHING, 0
    for step in (1, -1, stride, -stride):
        alike += (screen[place + step].shape == NOTHING) == clear
    return alike <= 1


@helper
def bumps_gained(screen: Records, place: int, stride: int, shape: int) -> int:
    """Return how many more bumps there would be if a pixel showed another shape."""
    gained = 0
    for shown, sign in ((shape, 1), (screen[place].shape, -1)):
        screen[place].shape = shown
        for step in (0, 1, -1, stride, -stride):
            gained += sign * bump_at(screen, place + step, stride)
    return gained


@helper
def _meeting(shapes: Records, own: Record, other: Record, side_by_side: bool) -> float:
    """Return the cost of two neighbouring pixels."""
    if own.shape == other.shape:
        return 0.0
    first, second = shapes[own.shape], shapes[other.shape]
    if first.colour == second.colour:
        return float(MERGED * (first.contrast + second.contrast))
    if own.shape != NOTHING and other.shape != NOTHING:
        return 0.0
    # A line is all edge, and would be worn away from its ends.
    cost = OUTER_EDGE * (1 - max(own.line, other.line))
    if side_by_side and not (own.touches & second.bit or other.touches & first.bit):
        cost += OPEN_OUTLINE
    return float(cost * shapes[NOTHING].weight)


@helper
def _doubling(shapes: Records, own: Record, side: Record, corner: Record, third: Record) -> float:
    """Return the cost of a square of four pixels, given in order round it."""
    shape = own.shape if own.shape == side.shape or own.shape == corner.shape else side.shape
    count, line = 0, 0.0
    for each in (own, side, corner, third):
        if each.shape == shape:
            count, line = count + 1, line + each.line
    if count < 3:
        return 0.0
    return float(DOUBLED_CORNER * (0.3 + shapes[shape].contrast) * line / (6 - count))


@helper
def around(screen: Records, shapes: Records, place: int, stride: int) -> float:
    """Return the cost of every nearby fault that this pixel can have a part in."""
    own = screen[place]
    adrift = own.shape != NOTHING
    cost = own.mismatch + BUMP * own.no_bump * bump_at(screen, place, stride)
    for step, turn in ((1, stride), (stride, -1), (-1, -stride), (-stride, 1)):
        side, corner = screen[place + step], screen[place + step + turn]
        cost += BUMP * side.no_bump * bump_at(screen, place + step, stride)
        cost += _doubling(shapes, own, side, corner, screen[place + turn])
        for offset in (step, step + turn):
            cost += _meeting(shapes, own, screen[place + offset], offset == step)
        adrift &= side.shape == NOTHING and corner.shape == NOTHING
    # A speck that floats off by itself is worse than one that is lost.
    return float(cost + adrift * 2 * LOST * own.no_bump)


@helper
def of_shape(shape: Record, area: int, euler: int) -> float:
    """Return the cost of a shape's wrong size and loops.

    Size matters most to the smallest shapes, and loops to a shape that has few.
    """
    wanted = shape.wanted_area
    excess = max(abs(area - wanted) - shape.slack, 0.0)
    cost = RESIZED * shape.contrast * excess**2 / (1 + wanted**2 / 2 + wanted**3 / 8)
    if wanted >= 1:
        loops = shape.keeps_loops * abs(euler - shape.wanted_euler)
        cost += LOOP * loops / (1 + abs(shape.wanted_euler) / 6)
        cost += LOST * (area == 0)
    return float(cost * shape.weight)


@helper
def of_body(body: Record, area: int, extra_bumps: int) -> float:
    """Return the cost of the silhouette's wrong size, and of its bumps.

    The first levels off, so that it is never worth a lump on a smooth edge.
    """
    bulk = math.sqrt((area - body.wanted_area) ** 2 + 0.03 * body.wanted_area)
    return float(body.filled * (BULK * bulk + EXTRA_BUMP * body.neatness * max(extra_bumps, 0)))
