"""Puts baked frames and their draw function into somebody's .p8 cart, and nothing else."""

import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError, about
from workbench.files import read_bytes, same_file
from workbench.formats.cart import MAX_FILE_BYTES, Cart, load_cart, sheet_of
from workbench.formats.outputs import change_cart
from workbench.formats.p8 import read_code, read_p8, replace_code, replace_sheet
from workbench.formats.p8scii import from_unicode
from workbench.formats.sheets import suffix_of
from workbench.rotate.bake import Bake
from workbench.rotate.pico8 import cart_code
from workbench.rotate.pico8.baked_lua import (
    BakedRoutine,
    Tiles,
    baked_routine,
    check_name,
    default_name,
    no_room,
    pack,
    pixels_of,
    tiles_of,
)
from workbench.rotate.pico8.cart_space import FIRST_SHARED_ROW, Space, find_space, near
from workbench.rotate.pico8.lua import fill
from workbench.rotate.pico8.tiles import tiles_with
from workbench.rotate.sheet import Sheet

# The gaps to leave round other art, in tiles, from the best to the least that will do.
GAPS = (2, 1, 0)
MOST_REHEARSALS = 5

# Plays a cart under fixed buttons. For each stretch of play it returns a checksum of what was seen
# and heard, and the sheet at the end of it.
Rehearse = Callable[[Cart], Sequence[tuple[int, NDArray[np.uint8]]]]


class DoubtfulRoom(WorkbenchError):
    """The frames fit only in blank tiles that the cart's code may use."""


@dataclass(frozen=True, eq=False)
class CartWrite:
    """A change that can be looked at before it is made."""

    path: Path
    before: bytes
    after: bytes
    routine: BakedRoutine
    name: str
    # The sheet as it will be, the tiles that were free, and the code that is added.
    pixels: NDArray[np.uint8]
    free: Tiles
    code: str
    tokens: int
    replaces: bool
    # Whether the cart shows the sprite turning over its game. None if it cannot.
    turning: bool | None

    def commit(self) -> Path:
        """Write the cart, and return the backup of it as it was."""
        return change_cart(self.path, self.before, self.after)


def plan_write(
    path: Path,
    bake: Bake,
    sheet: Sheet,
    rehearse: Rehearse,
    name: str = "",
    turning: bool | None = False,
    any_blank: bool = False,
) -> CartWrite:
    """Work out the change. With `any_blank`, the user vouches for tiles that the code may use.

    With `turning`, the cart also shows the sprite turning over its game. None means that it does
    so until its own code calls the function.
    """
    name = name or default_name(bake)
    check_name(name)
    with about(path):
        if suffix_of(path) != ".p8":
            raise WorkbenchError("expected a .p8 cart: in PICO-8, save it under such a name first")
        before = read_bytes(path, MAX_FILE_BYTES)
        text, cart = read_code(before), load_cart(path)
        if earlier := cart_code.earlier_write(text, name):
            cart = _without(cart, before, earlier)
        own = cart_code.OwnCode(cart)
        own.check_name(name)

        space = find_space(cart.rom, own.tokens)
        for tiles in _reserved(cart, bake, sheet):
            space.blank[tiles] = space.safe[tiles] = False
        # The cart may call the function already.
        stubbed = replace(cart, code=f"function {name}() end ".encode() + cart.code)
        routine = _place(bake, name, space, stubbed, before, None if any_blank else rehearse)
        pixels = _with_frames(cart, routine)

        if turning is None:
            turning = name not in own.names
        turning = turning if own.can_show else None
        extra = f"\n{fill('baked_preview', name=name)}" if turning else ""
        definition = own.guarded(routine.definition) + extra
        code = cart_code.fenced(name, definition, pixels, routine.blocks)
        total = cart_code.checked_tokens(cart.code, from_unicode(f"\n-->8\n{code}"))
        after = replace_sheet(replace_code(before, own.with_code(text, code, earlier)), pixels)
    free = space.blank if any_blank else space.safe
    return CartWrite(
        path, before, after, routine, name, pixels, free, code, total, bool(earlier), turning
    )


def _with_sheet(cart: Cart, data: bytes, pixels: NDArray[np.uint8]) -> Cart:
    return replace(cart, rom=read_p8(replace_sheet(data, pixels)).rom)


def _without(cart: Cart, data: bytes, earlier: re.Match[str]) -> Cart:
    """Take an earlier write out. Frames edited in PICO-8 since are the user's, and stay."""
    pixels, blocks = sheet_of(cart.rom).pixels.copy(), cart_code.listed_blocks(earlier)
    if cart_code.checksum(pixels, blocks) == earlier[2]:
        for block in blocks:
            pixels[pixels_of(block)] = 0
    code = cart.code.replace(from_unicode(earlier[0]), b"\n" * earlier[0].count("\n"))
    return replace(_with_sheet(cart, data, pixels), code=code)


def _reserved(cart: Cart, bake: Bake, sheet: Sheet) -> Iterator[tuple[slice, slice]]:
    """The blank corners of other baked frames, and of the sprite itself, are drawn too."""
    for fence in re.finditer(cart_code.FENCE_TILES, cart.code.decode("latin-1")):
        yield from map(tiles_of, cart_code.listed_blocks(fence))
    if sheet.path and same_file(sheet.path, cart.path):
        w, h = map(math.ceil, bake.setup.selection.span)
        i, j = map(int, bake.setup.selection.tile)
        yield tiles_of((i, j, w, h))


def _with_frames(cart: Cart, routine: BakedRoutine) -> NDArray[np.uint8]:
    pixels = sheet_of(cart.rom).pixels.copy()
    for place in map(pixels_of, routine.blocks):
        pixels[place] = routine.pixels[place]
    return pixels


def _packed(bake: Bake, name: str, free: Tiles, cart: Cart) -> BakedRoutine | None:
    """Prefer the half of the sheet that the map does not share, and a gap round other art."""
    drawn = tiles_with(sheet_of(cart.rom).pixels != 0)
    upper = free.copy()
    upper[FIRST_SHARED_ROW:] = False
    for tiles, gap in itertools.product((upper, free), GAPS):
        if blocks := pack(bake, tiles & ~near(drawn, gap, gap), from_end=True):
            return baked_routine(bake, name, blocks)
    return None


def _place(
    bake: Bake, name: str, space: Space, cart: Cart, data: bytes, rehearse: Rehearse | None
) -> BakedRoutine:
    """Take safe tiles, and move on to other rows for as long as the cart plays differently."""
    anywhere = _packed(bake, name, space.blank, cart)
    if anywhere is None:
        raise no_room(bake, space.blank)
    if rehearse is None:
        return _packed(bake, name, space.safe, cart) or anywhere
    for _ in range(MOST_REHEARSALS):
        routine = _packed(bake, name, space.safe, cart)
        if routine is None:
            break
        pixels = _with_frames(cart, routine)
        try:
            old, new = rehearse(cart), rehearse(_with_sheet(cart, data, pixels))
        except WorkbenchError as error:
            raise DoubtfulRoom(
                f"the cart must run, to show whether it uses its blank tiles, but: {error}"
            ) from error
        frames = cart_code.checksum(pixels, routine.blocks)
        frames_last = all(cart_code.checksum(each, routine.blocks) == frames for _, each in new)
        if frames_last and [seen for seen, _ in old] == [seen for seen, _ in new]:
            return routine
        for rows, _ in map(tiles_of, routine.blocks):
            space.safe[rows] = False
    raise DoubtfulRoom(
        "no room that is safe: the cart's code may use its blank tiles "
        "as sprites, as map rows 32 to 63 or as memory"
    )
