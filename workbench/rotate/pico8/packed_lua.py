"""Packs baked frames into a string, so that they need no tile. `packed.lua` draws them.

The string starts with an ENTRY for each direction of each frame. Each stored picture follows: two
bytes for each row, its first column and its width, and then the pixels of those spans. They are
laid end to end in lines of 128, as they will be on the sheet, and no span is split between lines.

The routine reads memory with `peek` and `%`, since FAKE-08's `peek2` and `peek4` give one value.
It rounds places down with `&-1`, since FAKE-08 rounds a negative one up.
"""

import struct
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.formats.cart import SHEET_SIDE
from workbench.formats.p8 import sheet_bytes
from workbench.rotate.half_tones import chequered
from workbench.rotate.packing import pack_directions
from workbench.rotate.pico8.colours import cart_slots, colour_remark
from workbench.rotate.pico8.lua import ROUTINE, Addition, Routine, string_literal, with_transparency
from workbench.rotate.pico8.names import default_name
from workbench.rotate.pico8.tiles import check_string
from workbench.rotate.reel import Reel
from workbench.rotate.setups import Setup
from workbench.rotate.sheet import Sheet
from workbench.rotate.sprite import CLEAR, Patch, enclosing

# Where the first and the last row's span are, from 1; the bytes of pixels; the left and the top in
# half pixels from the pivot; the sign of x; and the step between rows, in half pixels.
ENTRY = struct.Struct("<7h")


class Spans(NamedTuple):
    """A picture, and which of its cells are drawn: one unbroken run in each row."""

    patch: Patch
    drawn: NDArray[np.bool_]


def _spans(patch: Patch, covered: NDArray[np.bool_]) -> Spans:
    from_left = np.maximum.accumulate(covered, axis=1)
    return Spans(patch, from_left & np.maximum.accumulate(covered[:, ::-1], axis=1)[:, ::-1])


def _trimmed(patch: Patch) -> Spans:
    return _spans(patch, patch.cells != CLEAR)


def _whole(patch: Patch, setup: Setup) -> Spans:
    """Cover the sprite's turned rectangle, which a game sees after `palt(0,false)`."""
    pose, half = setup.pose, np.divide(setup.size, 2)
    left, top, right, bottom = bounds = enclosing([patch.bounds, pose.bounds(*setup.size, 1)])
    middles = np.mgrid[left:right, top:bottom].T + 0.5 - patch.inset
    in_sprite = middles @ pose.matrix / pose.scale**2 + pose.pivot
    cells = patch.within(bounds)
    covered = (abs(in_sprite - half) < half).all(axis=2) | (cells != CLEAR)
    outline = replace(patch, cells=np.where(covered, np.int32(0), CLEAR), left=left, top=top)
    outline = outline.cropped()
    return _spans(replace(outline, cells=patch.within(outline.bounds)), outline.cells != CLEAR)


def _encoded(spans: Spans, table: NDArray[np.uint8]) -> tuple[bytes, bytes]:
    """Return the rows' spans, and their pixels."""
    starts, widths = spans.drawn.argmax(axis=1), spans.drawn.sum(axis=1)
    line: list[int] = []
    for row, drawn in zip(table[spans.patch.cells], spans.drawn, strict=True):
        pixels = row[drawn].tolist()
        if len(line) % SHEET_SIDE + len(pixels) > SHEET_SIDE:
            line += [0] * (-len(line) % SHEET_SIDE)
        line += pixels
    if widths.max() > SHEET_SIDE or starts.max() > 255 or len(line) > SHEET_SIDE**2:
        height, width = spans.drawn.shape
        raise WorkbenchError(
            f"a turned frame is {width}x{height}, and a cart's sheet is "
            f"{SHEET_SIDE}x{SHEET_SIDE}: lower the scale"
        )
    # `ord` returns a character even when it is asked for none, so there is always one.
    padded = np.array(line + [0] * (len(line) % 2 if line else 2), np.uint8)
    return np.stack([starts, widths], axis=1).astype(np.uint8).tobytes(), sheet_bytes(padded)


def packed_addition(reel: Reel, from_cart: bool, setup: Setup) -> Addition:
    """Return what a cart gains when the frames go in its code. `setup` is what they were baked by.

    A sprite `from_cart` keeps its transparent colour, and leaves black to the game's `palt`.
    """
    packing, reel = pack_directions(reel.pictures, "flips"), chequered(reel)
    count, frames = len(reel.pictures), reel.frame_count
    stored = {
        (place, frame): _trimmed(patch)
        for place, direction in enumerate(packing.stored)
        for frame, patch in enumerate(reel.pictures[direction])
    }
    shown = [each.patch.cells[each.drawn] for each in stored.values()]
    table, clear = cart_slots(reel.palette, shown, reel.clear_slot if from_cart else None)
    if clear == 0 == reel.clear_slot and from_cart and setup.rig.is_plain:
        for (place, frame), spans in stored.items():
            turned = replace(setup, angle=reel.angles[packing.stored[place]])
            stored[place, frame] = _whole(spans.patch, turned)

    pictures, places = bytearray(), {}
    for key, spans in stored.items():
        rows, pixels = _encoded(spans, table)
        first = ENTRY.size * count * frames + len(pictures) + 1
        places[key] = first, first + len(rows) - 2, len(pixels)
        pictures += rows + pixels
    check_string(bytes(ENTRY.size * count * frames) + pictures)
    entries = []
    for frame in range(frames):
        for place, symmetry in packing.recipes:
            patch = stored[place, frame].patch
            left, top = (int(2 * (edge - patch.inset)) for edge in (patch.left, patch.top))
            # The routine adds a half to x alone. Here y gets it, so that both round to the nearest.
            rows_from = (-top - 1, -2) if symmetry.flip_y else (top + 1, 2)
            across = -1 if symmetry.flip_x else 1
            entries.append(
                ENTRY.pack(*places[place, frame], left, rows_from[0], across, rows_from[1])
            )

    borrowed = max(ENTRY.size, *(size for _, _, size in places.values()))
    data = string_literal(b"".join(entries) + pictures)
    draw = [f"{ROUTINE}({data},{count},{frames},{borrowed},...)"]
    body = with_transparency(draw, clear, shows_black=not from_cart)
    remark = colour_remark(reel.palette, shown, reel.is_chequered)
    return Addition("packed", "turn_packed", "...", body, frames, clear, remark=remark)


def packed_routine(reel: Reel, sheet: Sheet, setup: Setup, name: str = "") -> Routine:
    addition = packed_addition(reel, sheet.rom is not None, setup)
    return addition.standing_alone(name or default_name(setup), setup.position)
