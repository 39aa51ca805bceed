"""Chooses the tiles of somebody's cart in which baked frames go."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.formats.cart import Cart, sheet_of, with_sheet
from workbench.pixels.grids import Point
from workbench.rotate.pico8.cart_space import FIRST_SHARED_ROW, Space, drawn_tiles, near
from workbench.rotate.pico8.fences import tiles_checksum
from workbench.rotate.pico8.lua import Addition
from workbench.rotate.pico8.sheet_lua import no_room, pack, sheet_addition
from workbench.rotate.pico8.tiles import TileBox, Tiles, pixels_of, tiles_of
from workbench.rotate.reel import Reel

# The gaps to leave round other art, in tiles, from the best to the least that will do.
GAPS = (2, 1, 0)
MOST_REHEARSALS = 5

# Plays a cart under fixed buttons. For each stretch of play it returns a checksum of what was seen
# and heard, and the sheet at the end of it.
Rehearse = Callable[[Cart], Sequence[tuple[int, NDArray[np.uint8]]]]


class DoubtfulRoom(WorkbenchError):
    """The frames fit only in blank tiles that the cart's code may use."""


def with_frames(rom: bytes, addition: Addition) -> bytes:
    pixels = sheet_of(rom).pixels
    for place in map(pixels_of, addition.blocks):
        pixels[place] = addition.pixels[place]
    return with_sheet(rom, pixels)


def _spread(reel: Reel, free: Tiles, rom: bytes) -> list[TileBox] | None:
    """Prefer the half of the sheet that the map does not share, and a gap round other art."""
    drawn, upper = drawn_tiles(rom), free.copy()
    upper[FIRST_SHARED_ROW:] = False
    for tiles, gap in itertools.product((upper, free), GAPS):
        if blocks := pack(reel, tiles & ~near(drawn, gap, gap), from_end=True):
            return blocks
    return None


def place_at(reel: Reel, space: Space, corner: Point) -> list[TileBox]:
    """Fill blank tiles to the right of this one and below it. The user vouches for them."""
    free = np.zeros_like(space.blank)
    free[corner[1] :, corner[0] :] = space.blank[corner[1] :, corner[0] :]
    if not (blocks := pack(reel, free)):
        raise no_room(reel, free)
    return blocks


def place_anywhere(reel: Reel, space: Space, rom: bytes) -> list[TileBox]:
    if not (blocks := _spread(reel, space.safe, rom) or _spread(reel, space.blank, rom)):
        raise no_room(reel, space.blank)
    return blocks


def place_safely(reel: Reel, space: Space, cart: Cart, rehearse: Rehearse) -> list[TileBox]:
    """Take safe tiles, and move on to other rows for as long as the cart plays differently."""
    place_anywhere(reel, space, cart.rom)
    safe = space.safe.copy()
    for _ in range(MOST_REHEARSALS):
        if not (blocks := _spread(reel, safe, cart.rom)):
            break
        rom = with_frames(cart.rom, sheet_addition(reel, True, blocks))
        try:
            old, new = rehearse(cart), rehearse(replace(cart, rom=rom))
        except WorkbenchError as error:
            raise DoubtfulRoom(
                f"the cart must run, to show whether it uses its blank tiles, but: {error}"
            ) from error
        frames = tiles_checksum(sheet_of(rom).pixels, blocks)
        frames_last = all(tiles_checksum(each, blocks) == frames for _, each in new)
        if frames_last and [seen for seen, _ in old] == [seen for seen, _ in new]:
            return blocks
        for rows, _ in map(tiles_of, blocks):
            safe[rows] = False
    raise DoubtfulRoom(
        "no room that is safe: the cart's code may use its blank tiles "
        "as sprites, as map rows 32 to 63 or as memory"
    )
