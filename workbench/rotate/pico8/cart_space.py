"""Works out which tiles of somebody's cart are free, from its data and from reading its code."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workbench.formats.cart import SHEET_SIDE, sheet_of
from workbench.p8lua.lexer import Token, number_value
from workbench.rotate.pico8.tiles import (
    MAP_SHAPE,
    SHEET_TILES,
    Tiles,
    blank_colour,
    map_of,
    tiles_with,
)
from workbench.rotate.sprite import TILE

SHARED_MEMORY = slice(0x1000, 0x2000)
FLAGS = slice(0x3000, 0x3100)
# From this row of tiles down, the sheet is also the map: four of its rows to a row of tiles.
FIRST_SHARED_ROW = 8
MAP_ROWS_PER_ROW = 4
BYTES_PER_LINE = SHEET_SIDE // 2
MAP_FUNCTIONS = {"map", "mapdraw", "mget", "mset", "tline"}
FUNCTIONS = {*MAP_FUNCTIONS, "spr", "sspr", "sget", "sset", "memcpy", "memset", "reload"}
# No call that matters is longer, and unclosed ones must not each scan the whole cart.
LONGEST_CALL = 200

# A function's name, then its arguments: None for each that is more than a plain number.
SeenCall = tuple[str | float | None, ...]


class Space(NamedTuple):
    # Tiles that nothing is known to use, and those of them that computed code is unlikely to reach.
    blank: Tiles
    safe: Tiles


def drawn_tiles(rom: bytes) -> Tiles:
    """Return which tiles are drawn on.

    A tile is blank if it is all black, or all in the colour behind the cart's sprites.
    """
    pixels = sheet_of(rom).pixels
    return tiles_with(pixels != 0) & tiles_with(pixels != blank_colour(pixels))


def find_space(rom: bytes, tokens: list[Token]) -> Space:
    calls, drawn = list(_calls(tokens)), drawn_tiles(rom)
    used = _used_by_data(rom, drawn, any(name in MAP_FUNCTIONS for name, *_ in calls))
    doubtful = np.zeros_like(used)
    for call in calls:
        _mark_named(used, call)
        _mark_reachable(doubtful, call)
    for across, down in set(map(_overhang, calls)):
        doubtful |= near(drawn, across, down)
    return Space(~used, ~used & ~doubtful)


def near(tiles: Tiles, across: int, down: int) -> Tiles:
    padded = np.pad(tiles, ((down, down), (across, across)))
    return np.asarray(sliding_window_view(padded, tiles.shape).any(axis=(0, 1)))


def _used_by_data(rom: bytes, drawn: Tiles, uses_map: bool) -> Tiles:
    used = drawn | (np.frombuffer(rom[FLAGS], np.uint8) != 0).reshape(drawn.shape)
    cells, shared = map_of(rom), used[FIRST_SHARED_ROW:]
    # An empty cell of the map is sprite 0.
    used.flat[[0, *np.unique(cells)]] = True

    # Sprites and map cells look alike down here, so a row with either is left alone.
    rows = np.flatnonzero(drawn[FIRST_SHARED_ROW:].any(axis=1))
    shared[rows] = True
    if rows.size and (uses_map or cells.any()):
        # Empty rows above are the sky of that level.
        shared[: rows[-1]] = True
        used.flat[np.unique(np.frombuffer(rom[SHARED_MEMORY], np.uint8))] = True
    return np.asarray(used)


def _mark(tiles: Tiles, x: float, y: float, width: float, height: float) -> None:
    """Mark the tiles under a rectangle of pixels."""
    right, bottom = (max(math.ceil(edge / TILE), 0) for edge in (x + width, y + height))
    tiles[max(int(y // TILE), 0) : bottom, max(int(x // TILE), 0) : right] = True


def _mark_sprite(tiles: Tiles, number: float, w: float = 1, h: float = 1) -> None:
    j, i = divmod(int(number), SHEET_TILES)
    _mark(tiles, i * TILE, j * TILE, w * TILE, h * TILE)


def _mark_named(used: Tiles, call: SeenCall) -> None:
    match call:
        case "spr", float(number), *rest:
            _mark_sprite(used, number, *(float(side or 1) for side in rest[2:4]))
        case "mset", _, _, float(number):
            _mark_sprite(used, number)
        case "sspr", float(x), float(y), float(width), float(height), *_:
            _mark(used, x, y, width, height)
        case "sget" | "sset", float(x), float(y), *_:
            _mark(used, x, y, 1, 1)
    match call:
        case "map" | "mapdraw", _, float(row), _, _, _, float(count), *_:
            _mark_map_rows(used, row, count)
        case "mget" | "mset", _, float(row), *_:
            _mark_map_rows(used, row, 1)


def _mark_map_rows(tiles: Tiles, first: float, count: float) -> None:
    top, lines = first - MAP_SHAPE[0], TILE // MAP_ROWS_PER_ROW
    _mark(tiles[FIRST_SHARED_ROW:], 0, top * lines, SHEET_SIDE, count * lines)


def _mark_reachable(doubtful: Tiles, call: SeenCall) -> None:
    match call:
        case "map" | "mapdraw", _, float(), _, _, _, float(), *_:
            pass
        case "mget" | "mset", _, float(), *_:
            pass
        case name, *_ if name in MAP_FUNCTIONS:
            # A level that is made as the game runs, or a fall through the floor, can reach any row.
            doubtful[FIRST_SHARED_ROW:] = True
        case "memcpy", target, source, float(length):
            _mark_memory(doubtful, target, length)
            _mark_memory(doubtful, source, length)
        case ("memset", target, _, float(length)) | ("reload", target, _, float(length), _):
            _mark_memory(doubtful, target, length)


def _mark_memory(tiles: Tiles, address: object, length: float) -> None:
    if isinstance(address, float) and address >= 0:
        _mark(tiles, 0, address / BYTES_PER_LINE, SHEET_SIDE, length / BYTES_PER_LINE)


def _overhang(call: SeenCall) -> tuple[int, int]:
    """Return how many blank tiles beside and above or below a drawing this call may draw too."""
    match call:
        case ("spr", float(), *_) | ("sspr", float(), float(), float(), float(), *_):
            return 0, 0
        case "spr", _, _, _, w, h, *_:
            return _further_tiles(w, 1), _further_tiles(h, 1)
        case "sspr", _, _, width, height, *_:
            return _further_tiles(width, TILE), _further_tiles(height, TILE)
        case "spr", _, _, _:
            return 0, 0
    return (1, 1) if call[0] in ("spr", "sspr") else (0, 0)


def _further_tiles(side: object, unit: int) -> int:
    """Return how many tiles a sprite has beyond its first.

    A side that is computed counts as two tiles.
    """
    return min(max(math.ceil(side / unit), 1), SHEET_TILES) - 1 if isinstance(side, float) else 1


def _calls(tokens: list[Token]) -> Iterator[SeenCall]:
    """Yield the calls in the code that can reach the sheet.

    A function that is passed on, or given another name, counts as a call with no arguments.
    """
    for index, token in enumerate(tokens[:-1]):
        if token.kind != "<name>" or token.text not in FUNCTIONS:
            continue
        before, after = tokens[index - 1].kind, tokens[index + 1].kind
        if before not in (".", ":") and after != "=":
            yield token.text, *(_numbers(tokens, index + 2) if after == "(" else ())


def _numbers(tokens: list[Token], start: int) -> Iterator[float | None]:
    depth, first = 0, start
    for index, token in enumerate(tokens[start : start + LONGEST_CALL], start):
        if depth == 0 and token.kind in (",", ")"):
            plain = index == first + 1 and tokens[first].kind == "<number>"
            yield float(number_value(tokens[first].text)) if plain else None
            if token.kind == ")":
                return
            first = index + 1
        depth += (token.kind in ("(", "[", "{")) - (token.kind in (")", "]", "}"))
