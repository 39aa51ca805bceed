import difflib
from dataclasses import replace

import numpy as np
import pytest

from tests.rotate.samples import (
    GAME,
    SAMPLE,
    SHIP,
    baked,
    on_screen,
    ship_cart,
)
from workbench.console import Inputs, Launch
from workbench.errors import WorkbenchError
from workbench.formats.cart import sheet_of
from workbench.formats.p8 import read_p8, replace_bytes, replace_sheet
from workbench.machines.pico8.machine import Pico8
from workbench.rotate.pico8.cart_write import DoubtfulRoom, plan_write
from workbench.rotate.sheet import load_sheet
from workbench.runner.trials import rehearsals

FRAMES = [frames[0] for frames in baked(SAMPLE, SHIP).pictures]
TOP_HALF_FULL = b"\x11" * 0x1000


@pytest.fixture
def cart(tmp_path):
    path = tmp_path / "game.p8"
    path.write_bytes(ship_cart())
    return path


@pytest.fixture(scope="module")
def rehearse():
    with rehearsals({}) as rehearse:
        yield rehearse


def plan(path, name="", turning=False, any_blank=False, rehearse=lambda _: [], **changes):
    setup = replace(SHIP, **changes)
    return plan_write(
        path, baked(SAMPLE, setup), load_sheet(path), rehearse, name, turning, any_blank
    )


def screens(path, frames=40):
    machine = Pico8(Launch(path))
    return [machine.step(Inputs(32)).pixels.tobytes() for _ in range(frames)]


def tiles_taken(change):
    return {
        (j + row) * 16 + i + column
        for i, j, w, h in change.routine.blocks
        for row, column in np.ndindex(h, w)
    }


def test_the_ship_turns_in_the_cart_and_a_backup_is_kept(cart):
    before = cart.read_bytes()
    assert plan(cart, turning=True).commit().read_bytes() == before
    machine = Pico8(Launch(cart))
    pictures = FRAMES
    seen = {machine.step(Inputs()).pixels.astype(np.int32).tobytes() for _ in range(128)}
    assert seen == {on_screen(each, (64, 64), 3).tobytes() for each in pictures}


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
    assert used <= {*np.flatnonzero(~change.free)}
    assert not used & tiles_taken(change)


def test_map_rows_in_use_are_kept(cart):
    # Row 40 has one cell, and the rows of sky above it are empty.
    data = replace_bytes(ship_cart(GAME + b"\nmap()"), 0, TOP_HALF_FULL)
    cart.write_bytes(replace_bytes(data, 0x1000 + 8 * 128 + 100, b"\5"))
    assert np.flatnonzero(plan(cart, any_blank=True).free)[0] == 11 * 16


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
    assert np.flatnonzero(plan(cart).free).tolist() == [*range(10 * 16, 15 * 16)]


def test_blank_corners_of_large_sprites_are_kept(cart):
    cart.write_bytes(ship_cart(GAME + b" spr(n,x,y,3,2)"))
    free = plan(cart).free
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


def test_a_cart_that_replaces_built_in_functions_still_gets_its_ship(cart):
    own = b"function split() end unpack=0 function _draw() cls(3) ship(64,64,.375) end"
    cart.write_bytes(ship_cart())
    plan(cart, "ship").commit()
    cart.write_bytes(cart.read_bytes().replace(b"-->8", own))
    plan(cart, "ship").commit()
    expected = on_screen(FRAMES[6], (64, 64), 3)
    assert np.array_equal(Pico8(Launch(cart)).step(Inputs()).pixels, expected)
    assert plan(cart, "ship").after == cart.read_bytes()


def test_the_turning_sprite_needs_none_of_the_games_names(cart):
    cart.write_bytes(ship_cart(b"camera(9,-30) t,time,camera=0 function _draw() cls(3) end"))
    plan(cart, turning=True).commit()
    expected = on_screen(FRAMES[0], (64, 64), 3)
    assert np.array_equal(Pico8(Launch(cart)).step(Inputs()).pixels, expected)


def test_a_game_that_draws_while_it_updates_is_not_covered(cart):
    cart.write_bytes(ship_cart(b"function _update() cls(3) end"))
    before = screens(cart, 2)
    plan(cart, turning=True).commit()
    assert screens(cart, 2) == before


def test_no_room_is_reported(cart):
    cart.write_bytes(replace_bytes(ship_cart(), 0, TOP_HALF_FULL + b"\1" * 0xE00))
    with pytest.raises(WorkbenchError, match=r"no room: 3 frames need \d+ tiles, and 16 are free"):
        plan(cart)
    cart.write_bytes(ship_cart(GAME + b"\nx=1" * 2700))
    with pytest.raises(WorkbenchError, match=r"no room: the code would have .* tokens"):
        plan(cart)


def test_a_cart_that_changed_meanwhile_is_left_alone(cart):
    change, newer = plan(cart), ship_cart(GAME + b"\n-- saved again")
    cart.write_bytes(newer)
    with pytest.raises(WorkbenchError, match="changed on disk"):
        change.commit()
    assert cart.read_bytes() == newer and list(cart.parent.iterdir()) == [cart]


def test_a_failed_write_loses_nothing(cart, monkeypatch):
    change, rename = plan(cart), type(cart).replace

    def refuse_the_cart(draft, target):
        if target.name == cart.name:
            raise OSError(28, "No space left on device")
        return rename(draft, target)

    monkeypatch.setattr(type(cart), "replace", refuse_the_cart)
    with pytest.raises(WorkbenchError, match="No space left"):
        change.commit()
    assert cart.read_bytes() == change.before and list(cart.parent.iterdir()) == [cart]


def test_writing_again_replaces_the_last_bake(cart):
    fresh = read_p8(plan(cart, directions=8).after)
    backups = [plan(cart, directions=count).commit().name for count in (32, 8)]
    assert read_p8(cart.read_bytes()) == fresh
    assert backups == ["game.p8.bak", "game.p8.2.bak"]


def test_frames_edited_since_and_other_bakes_are_not_written_over(cart):
    first = plan(cart)
    pixels = first.pixels.copy()
    i, j, _, _ = first.routine.blocks[0]
    pixels[j * 8, i * 8] = 11
    cart.write_bytes(replace_sheet(first.after, pixels))
    for second in plan(cart), plan(cart, "other"):
        assert not tiles_taken(first) & tiles_taken(second)


def test_names_cannot_clash_or_carry_code(cart):
    cart.write_bytes(ship_cart(GAME + b"\nfunction ship() end"))
    with pytest.raises(WorkbenchError, match="has its own ship"):
        plan(cart, "ship")
    for name in "end", "a]]b", "x() evil", "spr", "sget", "split", "print", "rnd":
        with pytest.raises(WorkbenchError, match="name"):
            plan(cart, name)


def test_a_cart_with_its_own_loop_can_call_the_function(cart):
    cart.write_bytes(ship_cart(b"-- title\n-- author\n::a:: cls(3) ship(64,64,.5) flip() goto a"))
    plan(cart, "ship").commit()
    assert read_p8(cart.read_bytes()).code.startswith(b"-- title\n-- author\n")
    expected = on_screen(FRAMES[8], (64, 64), 3)
    assert np.array_equal(Pico8(Launch(cart)).step(Inputs()).pixels, expected)
