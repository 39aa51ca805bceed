"""Lays baked frames on a cart's sheet, and writes the function that draws them."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.formats.cart import SHEET_SIDE
from workbench.p8lua.lexer import KEYWORDS
from workbench.p8lua.scopes import BUILT_IN_LOCALS
from workbench.rotate.bake import Bake
from workbench.rotate.pico8.lua import (
    ANGLE,
    Routine,
    call,
    fill,
    transparency,
)
from workbench.rotate.pico8.tiles import SHEET_TILES, Block, cart_slots
from workbench.rotate.sprite import TILE, Patch

Tiles = NDArray[np.bool_]
# The templates' variables, and the functions of PICO-8 that a user's name could replace.
TAKEN_NAMES = frozenset(
    f"{ANGLE} game_draw x y _draw _init _update _update60 abs all assert btn btnp camera cartdata "
    "cls cocreate coresume costatus count cstore cursor dget dset extcmd flip foreach getmetatable "
    "inext ipairs load map mapdraw menuitem music next pack pairs print printh reload reset rnd "
    "run select setmetatable sfx sgn split sqrt stat stop t type unpack yield".split()
).union(BUILT_IN_LOCALS)


@dataclass(frozen=True, eq=False)
class BakedRoutine(Routine):
    blocks: tuple[Block, ...] = ()


def default_name(bake: Bake) -> str:
    i, j = map(int, bake.setup.selection.tile)
    return f"turned_{j * SHEET_TILES + i}"


def tiles_of(block: Block) -> tuple[slice, slice]:
    i, j, w, h = block
    return np.s_[j : j + h, i : i + w]


def pixels_of(block: Block) -> tuple[slice, slice]:
    i, j, w, h = block
    return np.s_[j * TILE : (j + h) * TILE, i * TILE : (i + w) * TILE]


def _size_in_tiles(frame: Patch) -> tuple[int, int]:
    height, width = frame.cells.shape
    return -(-width // TILE), -(-height // TILE)


def stored_frames(bake: Bake) -> list[Patch]:
    return [bake.pictures[direction][0] for direction in bake.packing.stored]


def tiles_needed(bake: Bake) -> int:
    return sum(w * h for w, h in map(_size_in_tiles, stored_frames(bake)))


def pack(bake: Bake, free: Tiles, from_end: bool = False) -> list[Block] | None:
    """Give each frame the first place that it fits, or the last, the tallest frame first."""
    free = free.copy()
    sizes = [_size_in_tiles(frame) for frame in stored_frames(bake)]
    blocks = {}
    for number in sorted(range(len(sizes)), key=lambda each: (-sizes[each][1], -sizes[each][0])):
        w, h = sizes[number]
        if max(w, h) > SHEET_TILES:
            return None
        places = np.argwhere(sliding_window_view(free, (h, w)).all(axis=(2, 3)))
        if not len(places):
            return None
        j, i = places[-1 if from_end else 0].tolist()
        blocks[number] = i, j, w, h
        free[tiles_of(blocks[number])] = False
    return [blocks[number] for number in range(len(sizes))]


def no_room(bake: Bake, free: Tiles) -> WorkbenchError:
    needed, count = tiles_needed(bake), int(free.sum())
    scattered = ", but not side by side" if count >= needed else ""
    reuse = "" if bake.setup.reuse == "turns" else "reuse flips and turns, "
    advice = f"Bake fewer directions, {reuse}or export" if count else "Export"
    return WorkbenchError(
        f"no room: {len(bake.packing.stored)} frames need {needed} tiles, "
        f"and {count} are free{scattered}. "
        f"{advice} spr_r's Lua, which needs no more tiles"
    )


def check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z_][a-z0-9_]{0,39}", name):
        raise WorkbenchError(f"expected a name in lower case, such as draw_ship, found {name!r}")
    if name in KEYWORDS or name in TAKEN_NAMES:
        raise WorkbenchError(f"PICO-8 or the exported code uses {name}: choose another name")


def baked_routine(bake: Bake, name: str = "", blocks: list[Block] | None = None) -> BakedRoutine:
    """Without `blocks`, the frames go on an empty sheet."""
    name = name or default_name(bake)
    if blocks is None:
        empty = np.ones((SHEET_TILES, SHEET_TILES), np.bool_)
        blocks = pack(bake, empty)
        if blocks is None:
            raise no_room(bake, empty)
    frames = stored_frames(bake)
    table, clear = cart_slots(bake.palette, [each.cells for each in frames], bake.clip.clear_slot)
    pixels = np.zeros((SHEET_SIDE, SHEET_SIDE), np.uint8)
    for frame, block in zip(frames, blocks, strict=True):
        height, width = frame.cells.shape
        pixels[pixels_of(block)][:height, :width] = table[frame.cells]
    rows = []
    for number, symmetry in bake.packing.recipes:
        frame, (i, j, _, _) = frames[number], blocks[number]
        signs = 1 - 2 * symmetry.flip_x, 1 - 2 * symmetry.flip_y
        place = (
            i * TILE,
            j * TILE,
            *frame.cells.shape[::-1],
            frame.inset - frame.left,
            frame.inset - frame.top,
        )
        rows.append(",".join(map(str, (*place, *signs, int(symmetry.swap)))))
    swaps = any(symmetry.swap for _, symmetry in bake.packing.recipes)
    definition = fill(
        "baked",
        name=name,
        count=len(rows),
        rows="\n".join(rows),
        transparency=transparency(clear),
        swapped=fill("baked_swapped", clear=clear) if swaps else "",
    )
    draw = call(name, *bake.setup.position, ANGLE)
    return BakedRoutine(definition, (draw,), pixels, tiles_needed(bake), blocks=tuple(blocks))
