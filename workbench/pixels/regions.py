"""Finds the connected regions of a grid."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def label_regions(
    grid: NDArray[Any], background: int, at_corners: bool = True
) -> tuple[NDArray[np.int32], int]:
    """Number the regions of equal cells, from 1 in reading order. Also return how many there are.

    `at_corners` says whether cells that touch at a corner are connected. Every `background` cell
    gets 0.
    """
    starts = np.ones(grid.shape, np.bool_)
    starts[:, 1:] = grid[:, 1:] != grid[:, :-1]
    runs = np.cumsum(starts, dtype=np.int32).reshape(grid.shape) - 1
    pairs = []
    whole, head, tail = np.s_[:], np.s_[:-1], np.s_[1:]
    for upper, lower in [(whole, whole), (head, tail), (tail, head)][: 3 if at_corners else 1]:
        above, below = np.s_[:-1, upper], np.s_[1:, lower]
        joined = (starts[above] | starts[below]) & (grid[above] == grid[below])
        pairs.append((runs[above][joined], runs[below][joined]))
    first = first_of_each_group(int(runs[-1, -1]) + 1, *np.concatenate(pairs, axis=1))
    drawn = grid[starts] != background
    numbers = np.cumsum(drawn & (first == np.arange(len(first))), dtype=np.int32)
    return (numbers[first] * drawn)[runs], int(numbers[-1])


def first_of_each_group(
    count: int, left: NDArray[np.int32], right: NDArray[np.int32]
) -> NDArray[np.int32]:
    """Given pairs of joined items, return the lowest item that each item is connected to."""
    first = np.arange(count, dtype=np.int32)
    while len(left):
        np.minimum.at(first, np.maximum(left, right), np.minimum(left, right))
        while not np.array_equal(further := first[first], first):
            first = further
        left, right = first[left], first[right]
        apart = left != right
        left, right = left[apart], right[apart]
    return first


def region_boxes(labels: NDArray[np.int32], count: int) -> NDArray[np.intp]:
    """Return left, top, right and bottom of regions 1 to `count`. The last two are exclusive."""
    changes = np.diff(labels, axis=1, prepend=0, append=0) != 0
    boxes = np.tile([*labels.shape[::-1], 0, 0], (count + 1, 1))
    for ends, extreme, side in (changes[:, :-1], np.minimum, 0), (changes[:, 1:], np.maximum, 2):
        rows, columns = np.nonzero(ends)
        extreme.at(boxes[:, side], labels[ends], columns + side // 2)
        extreme.at(boxes[:, side + 1], labels[ends], rows + side // 2)
    return boxes[1:]
