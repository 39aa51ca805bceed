"""Exported Lua: a method's function, the call that matches a setup, and a cart round both."""

import math
import re
from dataclasses import dataclass
from functools import cache, cached_property
from string import Template

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.formats.cart import SHEET_SIDE
from workbench.formats.p8 import replace_sheet, write_p8
from workbench.formats.p8scii import from_unicode
from workbench.p8lua import fixed
from workbench.p8lua.tokens import count_tokens
from workbench.resources import asset
from workbench.rotate.pico8.tiles import MAP_SHAPE, SHEET_TILES, cart_slots, check_fits, map_of
from workbench.rotate.selection import Clip
from workbench.rotate.setups import Setup
from workbench.rotate.sheet import Sheet
from workbench.rotate.sprite import CLEAR, TILE

# With this bit set at this address, `tline` draws sprite 0 like any other.
SPRITE_ZERO = "0x5f36", 8
# Past this many cells a side, an empty margin costs more than cutting the rows does.
LARGEST_MARGIN = 12
SCREEN_CELLS = 16
ANGLE = "angle"


@cache
def _template(name: str) -> Template:
    return Template(asset(f"rotation/{name}.lua").read_text(encoding="utf-8"))


def fill(template: str, /, **values: object) -> str:
    return _template(template).substitute(values)


def literal(value: float | str) -> str:
    """Spell a value for PICO-8. A number gets the fewest digits that give the same 16.16 bits."""
    if isinstance(value, bool | str):
        return str(value).lower()
    raw = fixed.from_float(value)
    scaled = ((-(-abs(raw) * 10**digits // fixed.ONE), digits) for digits in range(6))
    return next(
        f"{'-' * (raw < 0)}{whole / 10**digits:.{digits}f}"
        for whole, digits in scaled
        if whole * fixed.ONE // 10**digits == abs(raw)
    )


def call(function: str, *arguments: float | str) -> str:
    return f"{function}({','.join(map(literal, arguments))})"


def transparency(clear: int) -> str:
    """Return `palt`'s bit field for one transparent colour."""
    return f"{0 if clear == CLEAR else 0x8000 >> clear:#06x}"


@dataclass(frozen=True, eq=False)
class Routine:
    """One way to draw a sprite in a cart."""

    definition: str
    # The statements that draw it, at the angle in the variable ANGLE.
    draw: tuple[str, ...]
    # The sheet that they expect, and how much of it and of the map they use.
    pixels: NDArray[np.uint8]
    tiles: int
    map_cells: int = 0

    @cached_property
    def tokens(self) -> int:
        """The tokens paid once, however many calls there are."""
        return count_tokens(from_unicode(self.definition))

    def calls(self, angle: float) -> str:
        return re.sub(rf"\b{ANGLE}\b", literal(angle), "\n".join(self.draw))

    def snippet(self, angle: float) -> str:
        return fill("snippet", definition=self.definition, draw=self.calls(angle))

    def cart(self, template: str, **values: object) -> bytes:
        """Return a .p8 file whose code is a template, given `$definition` and `$draw`."""
        code = fill(template, definition=self.definition, draw="\n ".join(self.draw), **values)
        return replace_sheet(write_p8(b"", from_unicode(code.rstrip())), self.pixels)

    def demo(self, angle: float) -> bytes:
        used = set(np.unique(self.pixels).tolist())
        background = next((slot for slot in (1, 5, 13, 2, 3, 12) if slot not in used), 0)
        return self.cart("demo", angle=literal(angle), background=background)


def _pose_arguments(setup: Setup) -> tuple[float | str, ...]:
    return setup.flip_x, setup.flip_y, *setup.pivot, ANGLE


def _cart_pixels(clip: Clip) -> tuple[NDArray[np.uint8], int]:
    """Return the sprite as a cart holds it, and the colour that is transparent there."""
    colours = clip.frames[0].colours
    table, clear = cart_slots(clip.palette, [colours], clip.clear_slot)
    return table[colours], clear if clear == clip.clear_slot or clear in table[colours] else CLEAR


def live_routine(sheet: Sheet, setup: Setup) -> Routine:
    """Return the Lua of the setup's method, which turns the sprite while the cart runs."""
    method = setup.method
    if not method.function:
        raise WorkbenchError(f"{method.title} does not run in a cart: bake its frames instead")
    if setup.scale != 1 or setup.heading:
        raise WorkbenchError(f"in a cart, {method.title} has no scale and no facing: bake instead")
    check_fits(setup.size, setup.pose)
    own, clear = _cart_pixels(sheet.cut(setup.selection))
    w, h = map(math.ceil, setup.selection.span)
    (i, spare_x), (j, spare_y) = (divmod(each, TILE) for each in setup.selection.corners[0])
    if spare_x or spare_y or i + w > SHEET_TILES or j + h > SHEET_TILES:
        i, j = 0, 0
    pixels = np.zeros((SHEET_SIDE, SHEET_SIDE), np.uint8)
    pixels[j * TILE :, i * TILE :][: own.shape[0], : own.shape[1]] = own
    if method.key == "tline":
        return _tline_routine(sheet, setup, pixels, j * SHEET_TILES + i, clear)
    draw = call(
        method.function,
        i,
        j,
        *setup.position,
        *setup.selection.span,
        *_pose_arguments(setup),
        clear,
    )
    return Routine(fill(method.key), (draw,), pixels, w * h)


def _tline_routine(
    sheet: Sheet, setup: Setup, pixels: NDArray[np.uint8], first: int, clear: int
) -> Routine:
    """The short function samples a square round the pivot, so it needs whole tiles and a margin."""
    w, h = map(math.ceil, setup.selection.span)
    radius = math.ceil(setup.pose.reach(*setup.size))
    left, top = (math.floor((each - radius * math.sqrt(2)) / TILE) for each in setup.pivot)
    right, bottom = (math.ceil((each + radius * math.sqrt(2)) / TILE) for each in setup.pivot)
    size = right - left, bottom - top
    reach: tuple[float, ...] = (radius,)
    template = "tline"
    if first == 0 or (w, h) != setup.selection.span or max(size) > LARGEST_MARGIN:
        template, reach, size, left, top = "tline_clipped", setup.selection.span, (w, h), 0, 0
    corner = _empty_cells(sheet, size)
    i, j = corner[0] - left, corner[1] - top
    cells = fill(
        "tline_cells",
        cells=f"{size[0]}x{size[1]}",
        corner=f"{corner[0]},{corner[1]}",
        last_row=h - 1,
        last_column=w - 1,
        i=i,
        j=j,
        first=first,
    )
    pose = _pose_arguments(setup)
    draw: tuple[str, ...] = (call(setup.method.function, i, j, *setup.position, *reach, *pose),)
    if clear != 0:
        draw = call("palt", transparency(clear)), *draw, call("palt")
    if first == 0:
        draw = call("poke", *SPRITE_ZERO), *draw, call("poke", SPRITE_ZERO[0], 0)
    return Routine(f"{fill(template)}\n{cells}", draw, pixels, w * h, size[0] * size[1])


def _empty_cells(sheet: Sheet, size: tuple[int, int]) -> tuple[int, int]:
    """Return the corner of the empty block that lies furthest from the start of the map.

    Empty cells on a screen that holds anything are the sky of a level, where the sprite would show.
    """
    cells = map_of(sheet.rom) if sheet.rom else np.zeros(MAP_SHAPE, np.uint8)
    screens = cells.reshape(MAP_SHAPE[0] // SCREEN_CELLS, SCREEN_CELLS, -1, SCREEN_CELLS)
    taken = screens.any(axis=(1, 3)).repeat(SCREEN_CELLS, 0).repeat(SCREEN_CELLS, 1)
    found = np.argwhere(~sliding_window_view(taken.T, size).any(axis=(2, 3)))
    if not len(found):
        raise WorkbenchError("tline needs an empty screen of the map, and the cart has none")
    return int(found[-1, 0]), int(found[-1, 1])
