"""Lays baked frames on a cart's sheet. `on_sheet.lua` draws them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workbench.errors import WorkbenchError
from workbench.rotate.half_tones import chequered
from workbench.rotate.pico8.colours import cart_slots, colour_remark
from workbench.rotate.pico8.lua import ROUTINE, Addition, empty_sheet, with_transparency
from workbench.rotate.pico8.tiles import SHEET_TILES, TileBox, Tiles, pixels_of, tiles_of
from workbench.rotate.reel import Reel
from workbench.rotate.sprite import TILE


def _sizes_in_tiles(reel: Reel) -> list[tuple[int, int]]:
    shapes = (frame.cells.shape for each in reel.packing.stored for frame in reel.pictures[each])
    return [(-(-width // TILE), -(-height // TILE)) for height, width in shapes]


def tiles_needed(reel: Reel) -> int:
    return sum(w * h for w, h in _sizes_in_tiles(reel))


def pack(reel: Reel, free: Tiles, from_end: bool = False) -> list[TileBox] | None:
    """Give each frame the first place that it fits, or the last, the tallest frame first."""
    free = free.copy()
    sizes, blocks = _sizes_in_tiles(reel), {}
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


def no_room(reel: Reel, free: Tiles) -> WorkbenchError:
    needed, count = tiles_needed(reel), int(free.sum())
    scattered = ", but not side by side" if count >= needed else ""
    return WorkbenchError(
        f"no room on the sheet: the frames need {needed} tiles, and {count} are free{scattered}. "
        "Packed in the code, they need none"
    )


def sheet_addition(reel: Reel, from_cart: bool, blocks: list[TileBox] | None = None) -> Addition:
    """Return what a cart gains when the frames go on its sheet.

    Without `blocks`, the frames go on an empty sheet.
    """
    empty = np.ones((SHEET_TILES, SHEET_TILES), np.bool_)
    if not (blocks := blocks or pack(reel, empty)):
        raise no_room(reel, empty)
    packing, frames, reel = reel.packing, reel.frame_count, chequered(reel)
    stored = [frame for direction in packing.stored for frame in reel.pictures[direction]]
    shown = [each.cells for each in stored]
    table, clear = cart_slots(reel.palette, shown, reel.clear_slot if from_cart else None)
    remark = colour_remark(reel.palette, shown, reel.is_chequered)
    pixels = empty_sheet()
    for patch, block in zip(stored, blocks, strict=True):
        height, width = patch.cells.shape
        pixels[pixels_of(block)] = max(clear, 0)
        pixels[pixels_of(block)][:height, :width] = table[patch.cells]
    rows = []
    for frame in range(frames):
        for place, symmetry in packing.recipes:
            patch, (i, j, _, _) = stored[place * frames + frame], blocks[place * frames + frame]
            area = i * TILE, j * TILE, *patch.cells.shape[::-1]
            pivot = patch.inset - patch.left, patch.inset - patch.top
            signs = 1 - 2 * symmetry.flip_x, 1 - 2 * symmetry.flip_y
            rows.append(",".join(f"{each:g}" for each in (*area, *pivot, *signs, symmetry.swap)))
    table_text = "\\n".join(rows)
    draw = [f'{ROUTINE}("{table_text}",{len(reel.pictures)},{frames},...)']
    body = with_transparency(draw, clear, shows_black=not from_cart)
    return Addition("on_sheet", "turn_sheet", "...", body, frames, clear, pixels, blocks, remark)
