"""Baked frames on the sheet of somebody's cart."""

import difflib

import numpy as np
import pytest

from tests.rotate import carts
from tests.rotate.carts import screens
from tests.rotate.samples import (
    GAME,
    SHIP,
    ship_cart,
)
from workbench.errors import WorkbenchError
from workbench.formats.cart import sheet_of
from workbench.formats.p8 import read_p8, replace_bytes, replace_sheet
from workbench.rotate.pico8.cart_write import Target, Way
from workbench.rotate.pico8.placing import DoubtfulRoom
from workbench.rotate.sheet import load_sheet
from workbench.runner.trials import rehearsals

TOP_HALF_FULL = b"\x11" * 0x1000


@pytest.fixture(scope="module")
def rehearse():
    with rehearsals({}) as rehearse:
        yield rehearse


def plan(path, name="", **options):
    return carts.plan(path, name, Way.ON_SHEET, **options)


def space(path):
    return Target(path, load_sheet(path), SHIP).space


def tiles_taken(change):
    return {
        (j + row) * 16 + i + column
        for i, j, w, h in change.addition.blocks
        for row, column in np.ndindex(h, w)
    }


def test_every_other_byte_stays_as_it_was(cart):
    tail = b"__label__\n0123ABC\n__sfx__\n000100001C0501D050\n\n__meta:title__\nmine"
    before = b"\xef\xbb\xbf" + (ship_cart(GAME + b"\n?'\x8e'  \t") + tail).replace(b"\n", b"\r\n")
    cart.write_bytes(before)
    change = plan(cart)
    old, new = before.splitlines(True), change.after.splitlines(True)
    assert all(line.endswith(b"\r\n") for line in new[:-1])
    edits = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    touched = [line for kind, a, b, _, _ in edits if kind != "equal" for line in old[a:b]]
    assert all(len(line) == 130 for line in touched)
    was, now = read_p8(before), read_p8(change.after)
    assert now.code.startswith(was.code) and now.rom[0x1000:] == was.rom[0x1000:]
    rows, columns = np.nonzero(sheet_of(was.rom).pixels != sheet_of(now.rom).pixels)
    assert {*(rows // 8 * 16 + columns // 8)} <= tiles_taken(change)
    assert not sheet_of(was.rom).pixels[rows, columns].any()


def test_blank_tiles_that_the_cart_relies_on_are_kept(cart):
    data = ship_cart(GAME + b"\nspr(8,f(1,2),y,2,2) sspr(104,0,9,8,0,0)")
    cart.write_bytes(replace_bytes(replace_bytes(data, 0x2000, b"\6"), 0x3000 + 11, b"\1"))
    change = plan(cart)
    used = {0, 1, 2, 3, 6, 8, 9, 24, 25, 11, 13, 14}
    assert used <= {*np.flatnonzero(~space(cart).safe)}
    assert not used & tiles_taken(change)


def test_map_rows_in_use_are_kept(cart):
    # Row 40 has one cell, and the rows of sky above it are empty.
    data = replace_bytes(ship_cart(GAME + b"\nmap()"), 0, TOP_HALF_FULL)
    cart.write_bytes(replace_bytes(data, 0x1000 + 8 * 128 + 100, b"\5"))
    assert np.flatnonzero(space(cart).blank)[0] == 11 * 16


@pytest.mark.parametrize(
    "code",
    [
        "map()",
        "mset(x,y,1)",
        "f=mget",
        "tline(0,0,9,9,u,v)",
        "memset(0x1000,0,0x1000)",
        "memcpy(0x6000,0,0x2000)",
        "reload(0,0,0x2000,'level2')",
    ],
)
def test_empty_map_rows_that_code_can_reach_need_the_users_word(cart, code):
    cart.write_bytes(replace_bytes(ship_cart(GAME + b" " + code.encode()), 0, TOP_HALF_FULL))
    with pytest.raises(DoubtfulRoom):
        plan(cart)
    assert min(tiles_taken(plan(cart, any_blank=True))) >= 128


def test_map_rows_that_code_cannot_reach_are_free(cart):
    code = GAME + b" map(0,24,0,0,16,16) mget(x,63) level.map=1 reload()"
    cart.write_bytes(replace_bytes(ship_cart(code), 0, TOP_HALF_FULL))
    assert np.flatnonzero(space(cart).safe).tolist() == [*range(10 * 16, 15 * 16)]


def test_blank_corners_of_large_sprites_are_kept(cart):
    cart.write_bytes(ship_cart(GAME + b" spr(n,x,y,3,2)"))
    free = space(cart).safe
    assert (free[0].tolist().index(True), free[:, 1].tolist().index(True)) == (6, 4)


@pytest.mark.parametrize(
    "code",
    [
        "function _draw() cls() if(btn(5)) for n=64,127 do spr(n,n%16*8,n\\16*8) end\nend",
        "function _draw() n=0 for a=0xc00,0xfff do n+=@a end cls(min(n,1)) end",
        "function _draw() for a=0x800,0xfff do poke(a,0) end end",
    ],
)
def test_tiles_that_only_playing_shows_to_be_in_use_are_kept(cart, code, rehearse):
    cart.write_bytes(ship_cart(code.encode()))
    before, hasty, change = screens(cart), plan(cart), plan(cart, rehearse=rehearse)
    assert not tiles_taken(hasty) & tiles_taken(change)
    change.commit()
    assert screens(cart) == before


def test_a_cart_that_shows_its_whole_sheet_has_no_safe_room(cart, rehearse):
    cart.write_bytes(ship_cart(b"function _draw() for n=0,255 do spr(n,n%16*8,n\\16*8) end end"))
    with pytest.raises(DoubtfulRoom):
        plan(cart, rehearse=rehearse)


def test_a_cart_that_does_not_run_is_not_written_unasked(cart, rehearse):
    cart.write_bytes(ship_cart(GAME + b"\nif"))
    with pytest.raises(DoubtfulRoom, match=r"game.p8:10: syntax error"):
        plan(cart, rehearse=rehearse)
    cart.write_bytes(ship_cart(GAME + b"\nx='"))
    with pytest.raises(WorkbenchError, match=r"^game.p8:10: unclosed string"):
        plan(cart)


def test_no_room_is_reported(cart):
    cart.write_bytes(replace_bytes(ship_cart(), 0, TOP_HALF_FULL + b"\1" * 0xE00))
    with pytest.raises(WorkbenchError, match=r"need \d+ tiles, and 16 are free. Packed"):
        plan(cart)
    cart.write_bytes(ship_cart(GAME + b"\nx=1" * 2700))
    with pytest.raises(WorkbenchError, match=r"no room: the code would be \d+ tokens over"):
        plan(cart)


def test_writing_again_replaces_the_last_bake(cart):
    fresh = read_p8(plan(cart, directions=8).after)
    backups = [plan(cart, directions=count).commit().name for count in (32, 8)]
    assert read_p8(cart.read_bytes()) == fresh
    assert backups == ["game.p8.bak", "game.p8.2.bak"]


def test_frames_edited_since_and_other_bakes_are_not_written_over(cart):
    first = plan(cart)
    pixels = first.cart.sheet().pixels
    i, j, _, _ = first.addition.blocks[0]
    pixels[j * 8, i * 8] = 11
    cart.write_bytes(replace_sheet(first.after, pixels))
    for second in plan(cart), plan(cart, "other"):
        assert not tiles_taken(first) & tiles_taken(second)


def test_the_user_can_say_where_the_frames_start(cart):
    cart.write_bytes(ship_cart(b"memcpy(0x6000,0,0x2000) spr(75,0,0)"))
    taken = tiles_taken(plan(cart, corner=(8, 4)))
    assert min(taken) == 72 and 75 not in taken and min(each % 16 for each in taken) == 8


def test_tiles_in_the_colour_behind_the_sprites_are_blank(cart):
    pixels = sheet_of(read_p8(ship_cart()).rom).pixels
    cart.write_bytes(replace_sheet(ship_cart(), np.where(pixels, pixels, np.uint8(15))))
    before = read_p8(cart.read_bytes()).rom
    assert space(cart).safe.sum() > 200
    plan(cart).commit()
    assert carts.plan(cart).cart.rom == before != read_p8(cart.read_bytes()).rom
