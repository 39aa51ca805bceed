"""Follows the edges between shapes, to find those that keep to one slope."""

from workbench.kernels import compiled, helper
from workbench.rotate.redraw.kernels.records import Records

# The fewest pixels in a straight edge: a level one, a sloping one, and a level one that steps the
# same way at both ends. Anything shorter is more likely a part of a curve.
SHORTEST_LEVEL, SHORTEST_SLOPE, SHORTEST_CREST = 3, 6, 7


@helper
def _goes_on(shapes: Records, edges: Records, at: int, to: int, stride: int) -> bool:
    """Tell whether the edges above two pixels are parts of the border of one shape."""
    same_shape = shapes[at] == shapes[to] or shapes[at - stride] == shapes[to - stride]
    return bool(edges[at] and edges[to] and same_shape)


@helper
def _next_step(
    shapes: Records, edges: Records, end: int, onward: int, rise: int, stride: int
) -> int:
    """Return the length of the level edge that follows this one, a pixel higher or lower."""
    at, to, length = end, end + onward + rise, 0
    while _goes_on(shapes, edges, at, to, stride):
        at, to, length = to, to + onward, length + 1
    return length


@compiled
def find_runs(shapes: Records, edges: Records, stride: int, slopes: Records, found: Records) -> int:
    """Fill `found` with the straight edges that run from left to right, and return how many.

    `edges` tells which pixels have one above them. A row of `slopes` is (rise, run, phase): after
    x pixels, such an edge has gone down by `(rise * x + phase) // run`. A row of `found` is the
    first pixel, the length, and the row of `slopes`.
    """
    count = 0
    for start in range(len(edges)):
        for number in range(len(slopes) * edges[start]):
            rise, run, phase = slopes[number, 0], slopes[number, 1], slopes[number, 2]
            if _goes_on(shapes, edges, start - 1 + (phase - rise) // run * stride, start, stride):
                continue
            length, end = 0, start
            while True:
                length += 1
                to = start + length + (rise * length + phase) // run * stride
                if not _goes_on(shapes, edges, end, to, stride):
                    break
                end = to
            if rise:
                straight = length >= SHORTEST_SLOPE and length >= 2 * run + 2
            else:
                # Among steps of a like length, it is part of a slope or a curve.
                straight, bend = length >= SHORTEST_LEVEL, 0
                for tip, onward in ((start, -1), (end, 1)):
                    for way in (-1, 1):
                        step = _next_step(shapes, edges, tip, onward, way * stride, stride)
                        straight, bend = (
                            straight and length > 1.5 * step + 1.5,
                            bend + way * (step > 0),
                        )
                straight &= abs(bend) < 2 or length >= SHORTEST_CREST
            if straight and count < len(found):
                found[count, 0], found[count, 1], found[count, 2] = start, length, number
                count += 1
    return count
