"""A sheet as PICO-8 sees it: tiles of eight pixels, and their limits."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.formats.cart import SHEET_SIDE
from workbench.pixels.grids import Point
from workbench.rotate.finding import Packed
from workbench.rotate.sprite import TILE, Pose

SHEET_TILES = SHEET_SIDE // TILE
MAP_ADDRESS = 0x2000
MAP_SHAPE = 32, 128
# A guessed selection has at most this many tiles a side.
LARGEST_GUESS = 4
# The first drawing is looked for this far from the sheet's corner.
SEARCHED_TILES = 64
# PICO-8's numbers stop just short of this, and `spr_r` squares distances from the pivot.
NUMBER_LIMIT = 32768

# A rectangle of the sheet, in tiles: i, j, w, h.
TileBox = tuple[int, int, int, int]
Tiles = NDArray[np.bool_]


class TooLarge(WorkbenchError):
    """One of PICO-8's limits is passed, and something smaller may fit."""


def check_fits(size: tuple[int, int], pose: Pose) -> None:
    """Refuse a sprite that a cart cannot turn as it runs."""
    if max(size) > SHEET_SIDE:
        raise WorkbenchError(
            f"the sprite is {size[0]}x{size[1]}, and a cart's sheet is {SHEET_SIDE}x{SHEET_SIDE}"
        )
    reach = pose.reach(*size)
    if not round(reach * reach, 6) <= NUMBER_LIMIT:
        raise WorkbenchError(
            f"the pivot is {reach:.6g} pixels from the sprite's far corner; "
            f"past {math.isqrt(NUMBER_LIMIT)}, PICO-8's numbers overflow"
        )


def check_string(data: bytes) -> None:
    if len(data) >= NUMBER_LIMIT:
        raise TooLarge(
            f"no room: the frames are {len(data) - NUMBER_LIMIT + 1:,} bytes over the "
            f"{NUMBER_LIMIT - 1:,} that PICO-8 can read from a string"
        )


def tiles_of(block: TileBox) -> tuple[slice, slice]:
    i, j, w, h = block
    return np.s_[j : j + h, i : i + w]


def pixels_of(block: TileBox) -> tuple[slice, slice]:
    i, j, w, h = block
    return np.s_[j * TILE : (j + h) * TILE, i * TILE : (i + w) * TILE]


def _window(colours: Packed, i: int, j: int, columns: int, rows: int) -> Packed:
    part = colours[j * TILE :, i * TILE :][: rows * TILE, : columns * TILE]
    return np.pad(part, ((0, rows * TILE - part.shape[0]), (0, columns * TILE - part.shape[1])))


def drawing_at(colours: Packed, tile: Point) -> TileBox:
    """Grow a tile into the drawing that it is part of, by following colours across edges.

    Where they lead on too far, or along a strip, it is among other sprites and stays alone.
    """
    first_i, first_j = (max(each - LARGEST_GUESS, 0) for each in tile)
    near = _window(colours, first_i, first_j, *[2 * LARGEST_GUESS + 2] * 2)
    i, j, w, h = tile[0] - first_i, tile[1] - first_j, 1, 1
    while True:
        across, down = near[j * TILE : (j + h) * TILE].T, near[:, i * TILE : (i + w) * TILE]
        grown = _grown(across, i, w), _grown(down, j, h)
        if grown == ((i, w), (j, h)):
            break
        (i, w), (j, h) = grown
    if max(w, h) > min(LARGEST_GUESS, 2 * min(w, h)):
        return *tile, 1, 1
    return first_i + i, first_j + j, w, h


def _grown(lines: Packed, start: int, count: int) -> tuple[int, int]:
    """Add a tile to a run of them, at an end where a colour carries on across the edge."""
    for edge, grown in (start + count, (start, count + 1)), (start, (start - 1, count + 1)):
        if edge and count <= LARGEST_GUESS:
            before, after = lines[edge * TILE - 1 : edge * TILE + 1]
            opposite = sliding_window_view(np.pad(after, 1), len(after))
            if ((before == opposite) & (before != 0)).any():
                return grown
    return start, count


def first_drawing(colours: Packed, skip_first: bool) -> tuple[Point, Point]:
    """Return its corner and size in pixels. A cart's sprite 0 is mostly PICO-8's own cross."""
    rows, columns = (min(-(-side // TILE), SEARCHED_TILES) for side in colours.shape)
    used = np.argwhere(tiles_with(_window(colours, 0, 0, columns, rows) != 0))[:2].tolist()
    drawings = [drawing_at(colours, (i, j)) for j, i in used or [[0, 0]]]
    i, j, w, h = drawings[-1 if skip_first and drawings[0] == (0, 0, 1, 1) else 0]
    return (i * TILE, j * TILE), (w * TILE, h * TILE)


def tiles_with(pixels: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return which tiles hold a True pixel."""
    height, width = pixels.shape
    return np.asarray(pixels.reshape(height // TILE, TILE, width // TILE, TILE).any(axis=(1, 3)))


def blank_colour(slots: NDArray[np.uint8]) -> int:
    """Guess a cart's transparent colour: the one at the corners of the tiles that are drawn on."""
    tiles = (
        slots.reshape(SHEET_TILES, TILE, SHEET_TILES, TILE).swapaxes(1, 2).reshape(-1, TILE, TILE)
    )
    # The lower half may be map cells.
    tiles = tiles[: len(tiles) // 2]
    drawn = tiles[tiles.min(axis=(1, 2)) != tiles.max(axis=(1, 2))]
    counts = np.bincount(drawn[:, :: TILE - 1, :: TILE - 1].ravel(), minlength=16)
    return int(counts.argmax()) if counts.max() > 2 * counts[0] else 0


def map_of(rom: bytes) -> NDArray[np.uint8]:
    """Return the half of the map that the sheet does not share."""
    return np.frombuffer(rom, np.uint8, MAP_SHAPE[0] * MAP_SHAPE[1], MAP_ADDRESS).reshape(MAP_SHAPE)
