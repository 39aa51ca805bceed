"""Points, lines, rectangles and the rounded shapes: all that is drawn with the pen."""

import math

from workbench.kernels import Pointer, helper, kernel
from workbench.machines.pico8.graphics.kernels import layout
from workbench.machines.pico8.graphics.kernels.layout import ABSENT, clip_box, on_screen
from workbench.machines.pico8.graphics.kernels.raster import fill_span, ink_at, pen_brush, plot
from workbench.machines.pico8.graphics.kernels.state import inverts, set_pen
from workbench.machines.pico8.graphics.kernels.words import raw, signed, whole

# As published: a full screen costs what `cls` does. Slanted and curved lines cost a cycle a pixel.
FILLED_PIXELS_PER_CYCLE = 8
# In 16.16: half a pixel, less what a walk's rounded steps can lose across the screen.
HALF_PIXEL = 0x8000 - 0x100

# Values of the `shape` argument of `figure`. Adding FILLED gives the solid version.
RECT, ROUNDED_RECT, OVAL, CIRCLE = 0, 2, 4, 6
FILLED = 1

# Left, top, right and bottom, all inclusive.
Edges = tuple[int, int, int, int]


@kernel("void", "uint8_t*", "double", "double", "double")
def pset(ram: Pointer, x: float, y: float, colour: float) -> None:
    set_pen(ram, colour)
    column, row = on_screen(ram, x, y)
    left, top, right, bottom = clip_box(ram)
    if left <= column < right and top <= row < bottom:
        brush = pen_brush(ram)
        plot(ram, brush[0], column, row, ink_at(brush, column, row))


@helper
def walk_line(ram: Pointer, x0: int, y0: int, x1: int, y1: int) -> tuple[int, ...]:
    """Plan a line, cut to the clip box along its longer axis.

    PICO-8 walks down from the upper end with steps rounded toward zero, which decides the ties.
    Returns how far from (x0, y0) the walk starts, its steps, then x, y, dx and dy in 16.16.
    """
    upwards = y1 < y0
    if upwards:
        x0, y0, x1, y1 = x1, y1, x0, y0
    left, top, right, bottom = clip_box(ram)
    wide = abs(x1 - x0) >= y1 - y0
    start, end, low, high = (x0, x1, left, right - 1) if wide else (y0, y1, top, bottom - 1)
    length = abs(end - start)
    first = max(low - start if end >= start else start - high, 0)
    last = min(high - start if end >= start else start - low, length)
    run, rise, divisor = (x1 - x0) << 16, (y1 - y0) << 16, max(length, 1)
    x = (x0 << 16) + 0x8000 + int(run * first / divisor)
    y = (y0 << 16) + 0x8000 + int(rise * first / divisor)
    distance = length - first if upwards else first
    return distance, max(last - first + 1, 0), x, y, int(run / divisor), int(rise / divisor)


@kernel("int", "uint8_t*", *["double"] * 5)
def line(ram: Pointer, x0: float, y0: float, x1: float, y1: float, colour: float) -> int:
    """Draw a line. With x0 absent, continue the last line. With x1 absent too, end it."""
    set_pen(ram, colour)
    was_broken = ram[layout.LINE_BROKEN]
    ram[layout.LINE_BROKEN] = x1 == ABSENT
    if x1 == ABSENT:
        return 0
    continues = x0 == ABSENT
    if continues:
        x0 = float(layout.read_short(ram, signed(layout.LINE_END)))
        y0 = float(layout.read_short(ram, layout.LINE_END + 2))
    layout.write_short(ram, signed(layout.LINE_END), whole(x1))
    layout.write_short(ram, layout.LINE_END + 2, whole(y1))
    if continues and was_broken:
        return 0

    from_x, from_y = on_screen(ram, x0, y0)
    to_x, to_y = on_screen(ram, x1, y1)
    left, top, right, bottom = clip_box(ram)
    brush = pen_brush(ram)
    drawn = 0
    if from_y == to_y:
        if top <= to_y < bottom:
            start, end = max(min(from_x, to_x), left), min(max(from_x, to_x) + 1, right)
            drawn = fill_span(ram, brush, start, end, to_y)
        return drawn // FILLED_PIXELS_PER_CYCLE
    _, steps, x, y, dx, dy = walk_line(ram, from_x, from_y, to_x, to_y)
    for _ in range(steps):
        column, row = x >> 16, y >> 16
        # PICO-8 cuts a line before it rounds, so a point that would round into the box is left out.
        if (
            left <= x - HALF_PIXEL >> 16
            and top <= y - HALF_PIXEL >> 16
            and column < right
            and row < bottom
        ):
            plot(ram, brush[0], column, row, ink_at(brush, column, row))
            drawn += 1
        x += dx
        y += dy
    return drawn // FILLED_PIXELS_PER_CYCLE if from_x == to_x else drawn


@helper
def corner_inset(radius_x: int, radius_y: int, depth: int) -> int:
    """Return how many pixels an elliptical corner cuts from the row `depth` rows inside its edge.

    This is the midpoint algorithm in closed form, so rows off the screen cost nothing: a pixel is
    inside if the middle of its inner side, across or down, is inside the ellipse.
    """
    height = radius_y - depth
    if height <= 0 or radius_x == 0:
        return 0
    aspect = 1.0 if radius_x == radius_y else radius_x / radius_y
    across = aspect * math.sqrt(radius_y * radius_y - height * height) + 0.5
    down = aspect * math.sqrt(radius_y * radius_y - (height - 0.5) * (height - 0.5))
    return radius_x + 1 - math.ceil(max(across, down))


@helper
def draw_rows(
    ram: Pointer, box: Edges, radius_x: int, radius_y: int, filled: bool, inverted: bool
) -> int:
    """Draw a box with elliptical corners, each pixel once, and return the number of pixels."""
    x0, y0, x1, y1 = box
    left, top, right, bottom = clip_box(ram)
    if not inverted and (x1 < left or x0 >= right):
        return 0
    brush = pen_brush(ram)
    drawn = 0
    if filled and not inverted and radius_x == 0:
        for y in range(max(top, y0), min(bottom, y1 + 1)):
            drawn += fill_span(ram, brush, max(left, x0), min(right, x1 + 1), y)
        return drawn
    if inverted:
        for y in range(top, bottom):
            if not y0 <= y <= y1:
                drawn += fill_span(ram, brush, left, right, y)
    # Rows pair up, one from the top and one from the bottom, by their depth inside the box.
    shallowest = max(min(top - y0, y1 - bottom + 1), 0)
    deepest = min((y1 - y0) >> 1, bottom - 1 - y0, y1 - top)
    widest_inset, outer = (x1 - x0) >> 1, corner_inset(radius_x, radius_y, max(shallowest - 1, 0))
    for depth in range(shallowest, deepest + 1):
        cut = corner_inset(radius_x, radius_y, depth)
        inset = min(cut, widest_inset)
        # The row is drawn from `start` to `end`, apart from a gap.
        start, end, gap_start, gap_end = (
            max(left, x0 + inset),
            min(right, x1 + 1 - inset),
            right,
            right,
        )
        if inverted:
            start, end, gap_start, gap_end = left, right, x0 + inset, x1 + 1 - inset
        elif not filled and depth > 0:
            inner = max(outer, inset + 1)
            gap_start, gap_end = x0 + inner, max(x1 + 1 - inner, x0 + inner)
        outer = cut
        for side in range(2):
            y = y1 - depth if side else y0 + depth
            if top <= y < bottom and not (side and y == y0 + depth):
                drawn += fill_span(ram, brush, start, min(gap_start, end), y)
                drawn += fill_span(ram, brush, max(gap_end, start), end, y)
    return drawn


@kernel("int", "uint8_t*", "int", *["double"] * 6)
def figure(
    ram: Pointer, shape: int, x: float, y: float, a: float, b: float, radius: float, colour: float
) -> int:
    """Draw a rectangle, a circle, an oval or a rounded rectangle.

    (a, b) is the opposite corner of a RECT or an OVAL, and the size of a ROUNDED_RECT.
    """
    set_pen(ram, colour)
    filled, kind = shape & FILLED != 0, shape & ~FILLED
    x0, y0 = on_screen(ram, x, y)
    radius_x = radius_y = 0
    if kind == CIRCLE:
        radius_x = radius_y = whole(radius)
        extra = raw(radius) >> 15 & 1 if ram[layout.FEATURES] & layout.EVEN_CIRCLES else 0
        x1, y1 = x0 + radius_x + extra, y0 + radius_y + extra
        x0, y0 = x0 - radius_x, y0 - radius_y
    elif kind == ROUNDED_RECT:
        x1, y1 = x0 + whole(a) - 1, y0 + whole(b) - 1
        rounding = min(whole(radius), min(whole(a), whole(b)) >> 1)
        # A radius of 2 cuts three pixels from a corner, as a circle of radius 3 does.
        radius_x = radius_y = rounding + 1 if rounding > 0 else 0
    else:
        x1, y1 = on_screen(ram, a, b)
        x0, y0, x1, y1 = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
        if kind == OVAL:
            radius_x, radius_y = (x1 - x0) >> 1, (y1 - y0) >> 1
    if x1 < x0:
        y1 = y0 - 1
    drawn = draw_rows(
        ram, (x0, y0, x1, y1), radius_x, radius_y, filled, filled and inverts(ram, colour)
    )
    return drawn // FILLED_PIXELS_PER_CYCLE if filled or kind == RECT else drawn
