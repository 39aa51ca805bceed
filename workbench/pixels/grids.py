"""The grid of a sprite sheet, and guessing it from where the sheet is drawn on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError

SMALLEST_CELL = 7
WIDEST_GUTTER = 8
# Sprites that touch are told apart only if the cuts between them are this much emptier than the
# average line, and a cell repeats this share of its neighbour's pixels.
THINNEST_CUT, LIKENESS = 0.5, 0.25

Point = tuple[int, int]


@dataclass(frozen=True)
class Grid:
    """Cells of one size.

    `margin` is the pixels round the whole sheet, and `spacing` those between cells.
    """

    cell: tuple[int, int]
    margin: int = 0
    spacing: int = 0

    def __post_init__(self) -> None:
        if min(self.cell) < 1 or min(self.margin, self.spacing) < 0:
            raise WorkbenchError("expected cells of a pixel or more, and no gap of less than 0")

    def counts(self, size: tuple[int, int]) -> tuple[int, int]:
        """Return how many whole cells fit across and down."""
        columns, rows = (
            max((side - self.margin + self.spacing) // (cell + self.spacing), 0)
            for side, cell in zip(size, self.cell, strict=True)
        )
        return columns, rows

    def corner(self, number: int, size: tuple[int, int]) -> Point:
        """Return a cell's top left pixel. Cells are numbered from 0, in reading order."""
        row, column = divmod(number, self.counts(size)[0])
        width, height = (side + self.spacing for side in self.cell)
        return self.margin + column * width, self.margin + row * height

    def number_at(self, x: float, y: float, size: tuple[int, int]) -> int:
        """Return the cell nearest to a point."""
        columns, rows = self.counts(size)
        column, row = (
            min(max(int((place - self.margin) // (cell + self.spacing)), 0), count - 1)
            for place, cell, count in zip((x, y), self.cell, (columns, rows), strict=True)
        )
        return row * columns + column

    def cells(self, drawn: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Cut a sheet up, into an array indexed `[row, y, column, x]`."""
        (columns, rows), (width, height) = self.counts(drawn.shape[::-1]), self.cell
        cells = np.pad(drawn[self.margin :, self.margin :], (0, self.spacing))
        across, down = width + self.spacing, height + self.spacing
        cells = cells[: rows * down, : columns * across].reshape(rows, down, columns, across)
        return cells[:, :height, :, :width]

    def totals(self, drawn: NDArray[np.bool_]) -> NDArray[np.int64]:
        """Count the drawn pixels of each cell, shaped (rows, columns)."""
        return np.asarray(self.cells(drawn).sum(axis=(1, 3)))


class _Axis:
    """The columns of a sheet. Transposed, it serves for the rows."""

    def __init__(self, colours: NDArray[np.uint32]) -> None:
        self.colours, drawn = colours, colours != 0
        self.filled = drawn.sum(axis=0)
        # For each line between columns, the outer two included: the drawn pixels that it parts.
        self.parted = np.pad((drawn[:, 1:] & drawn[:, :-1]).sum(axis=0), 1)

    def splits(self, margin: int, spacing: int) -> Iterator[tuple[int, int]]:
        """Yield each count of cells that fills the sheet with empty gutters, and their size."""
        length = len(self.filled) - 2 * margin + spacing
        if self.filled[:margin].any() or self.filled[len(self.filled) - margin :].any():
            return
        for count in range(length // (SMALLEST_CELL + spacing), 0, -1):
            if length % count == 0:
                strips = np.pad(self.filled, (0, spacing))[margin:][:length].reshape(count, -1)
                cell = length // count - spacing
                used = np.count_nonzero(strips.any(axis=1))
                in_a_row = strips[:used].any(axis=1).all() and (used > 1 or count == 1)
                if in_a_row and not strips[:, cell:].any():
                    yield count, cell

    def is_clean(self, count: int, cell: int, margin: int, spacing: int) -> bool:
        """Whether no cut runs through a drawing, or the drawings that it parts are plainly two."""
        parted = self.parted[margin + (cell + spacing) * np.arange(1, count)]
        if not parted.any():
            return True
        if margin or spacing or parted.mean() > THINNEST_CUT * self.parted[1:-1].mean():
            return False
        before, after = self.colours[:, :-cell], self.colours[:, cell:]
        both = np.count_nonzero((before != 0) & (after != 0))
        return bool(np.count_nonzero((before == after) & (after != 0)) > LIKENESS * both)

    def finest(self, margin: int, spacing: int) -> int | None:
        splits = self.splits(margin, spacing)
        return next((c for n, c in splits if self.is_clean(n, c, margin, spacing)), None)


def guess_grid(colours: NDArray[np.uint32], longest: int = 5) -> Grid | None:
    """Return the grid with the most cells that is plain to see. Colour 0 is transparency.

    A cell is at most `longest` times as long as it is broad.
    """
    axes, drawn = (_Axis(colours), _Axis(colours.T)), colours != 0
    best, best_rank = None, (1, 0)
    for margin, spacing in sorted(product(range(WIDEST_GUTTER + 1), repeat=2), key=sum):
        if best and not best.margin + best.spacing and best_rank[0] > 2:
            break
        width, height = (axis.finest(margin, spacing) for axis in axes)
        if width is None or height is None or max(width, height) > longest * min(width, height):
            continue
        grid = Grid((width, height), margin, spacing)
        if np.prod(grid.counts(drawn.shape[::-1])) < max(best_rank[0], 2):
            continue
        totals = grid.totals(drawn)
        used = totals[totals > 0]
        touching = any(
            axis.parted[margin :: cell + spacing].any()
            for axis, cell in zip(axes, grid.cell, strict=True)
        )
        # Two cells could be luck, and so could a sprite that is parted from its shadow or sparks.
        enough = len(used) >= (3 if touching or margin or spacing else 2)
        if enough and np.sort(used)[(len(used) - 1) // 2] > used.max() / 6:
            # Of two grids with as many cells, the right one has its sprites in the same place.
            rank = len(used), -int(grid.cells(drawn).any(axis=(0, 2)).sum())
            best, best_rank = (grid, rank) if rank > best_rank else (best, best_rank)
    return best
