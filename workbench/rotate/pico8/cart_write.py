"""Puts a turning sprite into somebody's cart, and changes nothing else."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from workbench.errors import WorkbenchError, about
from workbench.files import read_bytes, same_file
from workbench.formats import cart as carts
from workbench.formats.cart import CART_SUFFIXES, MAX_FILE_BYTES, Cart, sheet_of, with_sheet
from workbench.formats.outputs import change_file
from workbench.formats.p8 import P8
from workbench.formats.p8scii import from_unicode, to_unicode
from workbench.formats.sheets import suffix_of
from workbench.p8lua.limits import LIMITS, CodeSize, code_size
from workbench.pixels.grids import Point
from workbench.rotate.methods import METHODS
from workbench.rotate.pico8 import placing
from workbench.rotate.pico8.cart_code import OwnCode
from workbench.rotate.pico8.cart_space import Space, find_space
from workbench.rotate.pico8.fences import Fence, tiles_checksum
from workbench.rotate.pico8.live_lua import live_addition
from workbench.rotate.pico8.lua import Addition, Routine
from workbench.rotate.pico8.names import check_name, default_name, source_mark
from workbench.rotate.pico8.packed_lua import packed_addition
from workbench.rotate.pico8.sheet_lua import sheet_addition
from workbench.rotate.pico8.tiles import TooLarge, pixels_of, tiles_of
from workbench.rotate.reel import Reel
from workbench.rotate.setups import FEWEST_DIRECTIONS, Setup
from workbench.rotate.sheet import Sheet


class Way(StrEnum):
    PACKED = "Packed in the code"
    ON_SHEET = "On the sheet"
    LIVE = "Turned as it runs"


@dataclass(frozen=True)
class Choices:
    way: Way = Way.PACKED
    # On the sheet: whether tiles that the code may use will do, or else the tile to start from.
    any_blank: bool = False
    corner: Point | None = None


@dataclass(frozen=True, eq=False)
class CartWrite:
    """A change that can be looked at, or run, before it is made."""

    before: bytes
    after: bytes
    cart: Cart
    addition: Addition
    name: str
    # The code that is written, the size of all the cart's code with it, and how much that grew.
    code: str
    size: CodeSize
    growth: CodeSize
    replaces: bool
    # Whether the cart's own code calls the function yet.
    is_called: bool

    @property
    def routine(self) -> Routine:
        """The new code by itself, to be measured."""
        return self.addition.standing_alone(self.name, (64, 64))

    def commit(self) -> Path:
        """Write the cart, and return the backup of it as it was."""
        return change_file(self.cart.path, self.before, self.after)


class Target:
    """A cart as it is on disk, and the sprite that is to go into it.

    Without a `name`, the sprite's function is named after its first tile.
    """

    def __init__(self, path: Path, sheet: Sheet, setup: Setup, name: str = "") -> None:
        self.path, self.sheet, self.setup = path, sheet, setup
        if name:
            check_name(name)
        with about(path):
            if suffix_of(path) not in CART_SUFFIXES:
                raise WorkbenchError(f"expected a cart: {', '.join(CART_SUFFIXES)}")
            self._data = read_bytes(path, MAX_FILE_BYTES)
            self._own = carts.decode_cart(path, self._data)
            self._cart = carts.with_includes(path, self._own)
            self._code = OwnCode(self._cart)
            self._is_source = bool(sheet.path and same_file(sheet.path, path))
            self._source = source_mark(sheet, setup.selection, path)
            self.name = name or self._code.free_name(default_name(setup), self._source)
            self._code.check_name(self.name)

    @cached_property
    def rom(self) -> bytes:
        """The cart's memory, without the frames that an earlier write left.

        Those that have been edited since are the user's, and stay.
        """
        earlier, pixels = self._code.fences.get(self.name), sheet_of(self._own.rom).pixels
        if earlier and tiles_checksum(pixels, earlier.blocks) == earlier.checksum:
            for block in earlier.blocks:
                pixels[pixels_of(block)] = earlier.blank & 15
        return with_sheet(self._own.rom, pixels)

    @cached_property
    def space(self) -> Space:
        space = find_space(self.rom, self._code.tokens)
        # The blank corners of other baked frames, and of the sprite itself, are drawn too.
        others = (each for name, each in self._code.fences.items() if name != self.name)
        reserved = [block for fence in others for block in fence.blocks]
        if self._is_source:
            width, height = self.setup.size
            for x, y in self.setup.selection.corners:
                across, down = math.ceil((x % 8 + width) / 8), math.ceil((y % 8 + height) / 8)
                reserved.append((x // 8, y // 8, across, down))
        for tiles in map(tiles_of, reserved):
            space.blank[tiles] = space.safe[tiles] = False
        return space

    def plan(self, choices: Choices, reel: Reel | None, rehearse: placing.Rehearse) -> CartWrite:
        """Work out the change. Every way but LIVE needs the `reel` of the setup's directions."""
        with about(self.path):
            try:
                return self._with(self._addition(choices, reel, rehearse))
            except TooLarge as refusal:
                advice = next(self._what_fits(choices, reel), "Shorten the cart's code first")
                raise WorkbenchError(f"{refusal}. {advice}") from None

    def _addition(
        self, choices: Choices, reel: Reel | None, rehearse: placing.Rehearse
    ) -> Addition:
        from_cart = self.sheet.rom is not None
        if choices.way is Way.LIVE:
            return live_addition(self.sheet, self.setup, self.rom)
        assert reel
        if choices.way is Way.PACKED:
            return packed_addition(reel, from_cart, self.setup)
        if choices.corner:
            blocks = placing.place_at(reel, self.space, choices.corner)
        elif choices.any_blank:
            blocks = placing.place_anywhere(reel, self.space, self.rom)
        else:
            blocks = placing.place_safely(reel, self.space, self._stubbed(), rehearse)
        return sheet_addition(reel, from_cart, blocks)

    def _stubbed(self) -> Cart:
        """Return the cart with a function that draws nothing, since its code may call it."""
        code, earlier = self._cart.code, self._code.fences.get(self.name)
        if earlier:
            code = code.replace(from_unicode(str(earlier)), b"\n" * str(earlier).count("\n"))
        return replace(
            self._cart, rom=self.rom, code=f"function {self.name}() end ".encode() + code
        )

    def _with(self, addition: Addition) -> CartWrite:
        rom = placing.with_frames(self.rom, addition)
        sprite = Fence(self.name, "", source=self._source)
        if blocks := tuple(addition.blocks):
            blank = int(sheet_of(self.rom).pixels[pixels_of(blocks[0])][0, 0])
            checksum = tiles_checksum(addition.pixels, blocks)
            sprite = sprite._replace(blocks=blocks, checksum=checksum, blank=blank)
        text, written = self._code.with_sprite(to_unicode(self._own.code), addition, sprite)
        own = P8(rom, from_unicode(text), self._own.first_line)
        cart = carts.with_includes(self.path, own)
        old, new = code_size(self._cart.code), code_size(cart.code)
        # A text cart that is already past a limit will be minified, so that limit is not applied.
        is_text = not carts.is_binary(self.path, self._data)
        pairs = zip(old, new, LIMITS, strict=True)
        limits = CodeSize(*(now if is_text and was > most else most for was, now, most in pairs))
        if excesses := new.excesses(limits):
            raise TooLarge(f"no room: the code would be {' and '.join(excesses)}")
        after = self._data if own == self._own else carts.replace_cart(self.path, self._data, own)
        replaces, is_called = self.name in self._code.fences, self.name in self._code.names
        code = written, new, new.minus(old)
        return CartWrite(self._data, after, cart, addition, self.name, *code, replaces, is_called)

    def _what_fits(self, choices: Choices, reel: Reel | None) -> Iterator[str]:
        """Try smaller things, the most alike first, and describe those that would fit."""
        tries: list[tuple[str, Choices, Reel | None]] = []
        if reel and choices.way is not Way.LIVE:
            quick, count = replace(choices, any_blank=True), len(reel.pictures)
            for frames in dict.fromkeys((reel.frame_count, 1)):
                of_one = " of one frame" * (frames < reel.frame_count)
                for step in range(1, count // FEWEST_DIRECTIONS + 1):
                    if count % step == 0 and (step > 1 or of_one):
                        label = f"{count // step} directions{of_one} would fit"
                        tries.append((label, quick, reel.thinned(step, frames)))
            tries.append(("It would fit on the sheet", replace(quick, way=Way.ON_SHEET), reel))
        for label, smaller, thinned in tries:
            with suppress(WorkbenchError):
                self._with(self._addition(smaller, thinned, lambda _: []))
                yield label
        for method in (each for each in METHODS.values() if each.function):
            with suppress(WorkbenchError):
                self._with(live_addition(self.sheet, replace(self.setup, method=method), self.rom))
                yield f"The method {method.key}, turned as the cart runs, would fit"
