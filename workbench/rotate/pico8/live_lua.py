"""The Lua of the methods that turn a sprite while the cart runs."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.formats.cart import SHEET_SIDE, sheet_of
from workbench.formats.p8 import sheet_bytes
from workbench.pixels.grids import Point
from workbench.rotate.methods import Method
from workbench.rotate.pico8.colours import cart_slots, colour_remark
from workbench.rotate.pico8.lua import (
    ANGLE,
    ROUTINE,
    Addition,
    Routine,
    call,
    empty_sheet,
    fill,
    literal,
    string_literal,
    transparency,
    with_transparency,
)
from workbench.rotate.pico8.tiles import SHEET_TILES, check_fits, check_string
from workbench.rotate.resizing import resized
from workbench.rotate.selection import Clip
from workbench.rotate.setups import Setup
from workbench.rotate.sheet import Sheet
from workbench.rotate.sprite import CLEAR, TILE

# The routines add a half to these, so that they draw at whole numbers. PICO-8 would round a
# negative fraction down, but FAKE-08 rounds it up.
POSITION = "x-.5&-1|.5", "y-.5&-1|.5"


def _check_runs_in_a_cart(setup: Setup) -> None:
    if not setup.rig.is_plain:
        raise WorkbenchError(
            "a cart can turn only a plain sprite as it runs: bake this one's frames"
        )
    if not setup.method.function:
        raise WorkbenchError(
            f"{setup.method.title} does not run in a cart: bake its frames instead"
        )


def _cart_pixels(clip: Clip) -> tuple[NDArray[np.uint8], int]:
    """Return the frames as a cart holds them, and the colour that is transparent there."""
    colours = np.stack([frame.colours for frame in clip.frames])
    table, clear = cart_slots(clip.palette, [colours], clip.clear_slot)
    return table[colours], clear if clear == clip.clear_slot or clear in table[colours] else CLEAR


def _remark(clip: Clip) -> str:
    return colour_remark(clip.palette, [frame.colours for frame in clip.frames])


def live_routine(sheet: Sheet, setup: Setup, name: str = "") -> Routine:
    """Return the method's function, and the plain call that draws the setup's first frame."""
    method, name = setup.method, name or setup.method.function
    _check_runs_in_a_cart(setup)
    if setup.scale != 1 or setup.heading:
        raise WorkbenchError(f"{method.function} has no scale and no facing: write into a cart")
    check_fits(setup.size, setup.pose)
    clip = sheet.cut(setup.selection)
    (own, *_), clear = _cart_pixels(clip)
    w, h = map(math.ceil, setup.selection.span)
    (i, spare_x), (j, spare_y) = (divmod(each, TILE) for each in setup.selection.corners[0])
    is_on_sheet = not (spare_x or spare_y) and max(i + w, j + h) <= SHEET_TILES
    if not is_on_sheet or not (i or j or sheet.is_pico8):
        i, j = _first_tile(method, setup.size)
    pixels = empty_sheet()
    pixels[j * TILE :, i * TILE :][: own.shape[0], : own.shape[1]] = own
    place = i, j, *setup.position, *setup.selection.span
    pose = setup.flip_x, setup.flip_y, *setup.pivot, ANGLE
    draw: tuple[str, ...] = (call(name, *place, *pose, *[clear] * method.has_disc),)
    if clear and not method.has_disc:
        draw = f"palt({transparency(clear):#06x})", *draw, "palt()"
    definition = fill(method.key, routine=name)
    return Routine(definition, draw, pixels, w * h, clear, _remark(clip))


def _sprite_numbers(clip: Clip, frames: NDArray[np.uint8], rom: bytes) -> list[int] | None:
    """Return the sprite at which each frame starts, if the cart has them all."""
    sheet, (_, height, width) = sheet_of(rom).pixels, frames.shape
    numbers = []
    for (x, y, _), frame in zip(clip.keys, frames, strict=True):
        if x % TILE or y % TILE or not np.array_equal(sheet[y : y + height, x : x + width], frame):
            return None
        numbers.append(y // TILE * SHEET_TILES + x // TILE)
    return numbers


def _first_tile(method: Method, size: Point) -> Point:
    """Return where a sprite goes on the sheet. FAKE-08's `tline` never draws tile 0."""
    if method.key != "tline":
        return 0, 0
    if min(size) > SHEET_SIDE - TILE:
        raise WorkbenchError(
            f"the sprite is {size[0]}x{size[1]}, and tline needs the sheet's first tile left free"
        )
    return (1, 0) if size[0] <= SHEET_SIDE - TILE else (0, 1)


def _lent(frames: NDArray[np.uint8], tile: Point, draw: list[str]) -> str:
    """Return Lua that puts a frame at a tile of the sheet for as long as `draw` takes."""
    count, height, width = frames.shape
    data = sheet_bytes(np.pad(frames, ((0, 0), (0, 0), (0, width % 2))))
    check_string(data)
    return fill(
        "lend",
        size=(tile[1] * TILE + height) * SHEET_SIDE // 2,
        start=f"+{start}" if (start := (tile[1] * SHEET_SIDE + tile[0]) * TILE // 2) else "",
        last_row=height - 1,
        data=string_literal(data),
        row=f"(flr(frame)%{count}*{height}+row)" if count > 1 else "row",
        bytes=(width + 1) // 2,
        draw="\n".join(draw),
    ).rstrip("\n")


def live_addition(sheet: Sheet, setup: Setup, rom: bytes) -> Addition:
    """Return what a cart gains in order to turn the sprite as it runs.

    The sprite is drawn from the sheet in `rom` if it is there. Otherwise it goes in the code.
    """
    method, clip = setup.method, sheet.cut(setup.selection)
    _check_runs_in_a_cart(setup)
    setup.check(clip)
    sized = resized(clip.frames, setup.scale, can_scale=False)
    frames, clear = _cart_pixels(replace(clip, frames=sized.frames))
    pose, (count, height, width) = sized.pose(setup.pose), frames.shape
    check_fits((width, height), pose)
    numbers = _sprite_numbers(clip, frames, rom)

    if numbers and 0 in numbers and method.key == "tline":
        numbers = None
    body, tile = [], divmod(numbers[0], SHEET_TILES)[::-1] if numbers else None
    tile = tile or _first_tile(method, (width, height))
    if numbers and count > 1:
        body.append(f"local n=ord({string_literal(bytes(numbers))},flr(frame)%{count}+1)")
    if heading := literal(float(setup.heading)) if setup.heading else "":
        body.append(f"angle+=flip_x and {heading} or -{heading}")
    place = ["n%16", "n\\16"] if numbers and count > 1 else list(tile)
    flips = "not flip_x" if setup.flip_x else "flip_x", setup.flip_y
    arguments = *place, *POSITION, width / TILE, height / TILE, *flips, *pose.pivot, ANGLE
    draw = [call(ROUTINE, *arguments, *[clear] * method.has_disc)]
    if not method.has_disc:
        draw = with_transparency(draw, clear, shows_black=sheet.rom is None)
    body += draw if numbers else [_lent(frames, tile, draw)]
    parameters = f"x,y,angle,flip_x{',frame' * (count > 1)}"
    pixels = sheet_of(rom).pixels
    return Addition(
        method.key, method.function, parameters, body, count, clear, pixels, remark=_remark(clip)
    )
