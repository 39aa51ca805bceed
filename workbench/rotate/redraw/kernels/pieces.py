"""How one pixel changes the pieces and holes of a shape."""

from workbench.kernels import helper
from workbench.rotate.redraw.kernels.records import Records

# Pieces are followed for this many pixels. Any that go on further are taken to be joined.
LARGE_PIECE = 80
# A search starts at each neighbour at most, and can overshoot by one pixel's neighbours.
QUEUE_LENGTH = 8 * (LARGE_PIECE + 8)


@helper
def euler_gain(screen: Records, place: int, stride: int, shape: int) -> int:
    """Return what a pixel adds to a shape's Euler number: 1, less the groups that it joins."""
    gain = 1
    for step, turn in ((1, stride), (stride, -1), (-1, -stride), (-stride, 1)):
        if screen[place + step].shape != shape:
            corner, next_side = screen[place + step + turn], screen[place + turn]
            gain -= corner.shape == shape or next_side.shape == shape
    return gain


@helper
def pieces_touching(
    screen: Records, place: int, stride: int, shape: int, seen: Records, queue: Records
) -> int:
    """Return how many pieces of a shape would touch a pixel, if it were not part of the shape.

    `seen` marks each pixel with the search that reached it. It is all 0 before and after.
    """
    around = (1, stride + 1, stride, stride - 1, -1, -1 - stride, -stride, 1 - stride)
    small, large, end = 0, False, 0
    for search in range(1, 9):
        first = place + around[search - 1]
        if screen[first].shape != shape or seen[first]:
            continue
        start = done = end
        queue[end], seen[first], met = first, search, False
        end += 1
        while done < end < start + LARGE_PIECE and not met:
            for step in around:
                at = queue[done] + step
                if screen[at].shape == shape and at != place:
                    if not seen[at]:
                        queue[end], seen[at] = at, search
                        end += 1
                    met |= seen[at] != search
            done += 1
        small += done == end and not met
        large |= done < end
    for number in range(end):
        seen[queue[number]] = 0
    return small + large
