import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.formats.test_p8_binary import shrinko8
from tests.rotate.carts import after_first_draw, plan, screens
from tests.rotate.samples import (
    GAME,
    NOISE,
    NOISE_PIXELS,
    SAMPLE,
    SHIP,
    baked,
    in_tiles,
    on_screen,
    ship_cart,
)
from workbench.console import Inputs, Launch
from workbench.errors import WorkbenchError
from workbench.formats.cart import load_cart
from workbench.formats.p8 import read_p8, replace_bytes, replace_sheet, write_p8
from workbench.formats.p8scii import from_unicode
from workbench.machines.pico8.machine import Pico8
from workbench.p8lua.limits import code_size
from workbench.pixels.animation import still
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8
from workbench.rotate.methods import METHODS
from workbench.rotate.pico8.cart_write import Way
from workbench.rotate.pico8.costs import measure
from workbench.rotate.pico8.lua import string_literal
from workbench.rotate.pico8.names import check_name
from workbench.rotate.reel import reel_at
from workbench.rotate.rig.puppet import puppet_of
from workbench.rotate.sheet import Sheet, load_sheet
from workbench.runner.trials import printouts

FRAMES = [frames[0] for frames in baked(SAMPLE, SHIP).pictures]
SQUARE = in_tiles((2, 1), (2, 2), (8, 8), bake_method=METHODS["spr_r"])
# Every way that draws as `spr` does.
LIKE_SPR = [(Way.PACKED, "spr_r"), (Way.ON_SHEET, "spr_r")]
LIKE_SPR += [(Way.LIVE, key) for key in ("tline", "shears", "quarter")]
STATES = [
    "",
    "pal(7,8) pal(12,1)",
    "palt(12,true)",
    "palt(0,false)",
    "camera(-9,20) clip(66,30,20,13)",
    "fillp(0b0101101001011010.01)",
    "poke(0x5f38,2,2,3,3) color(9)",
]


def full_cart(code):
    """Every tile and every map cell is in use."""
    data = replace_sheet(write_p8(b"", code), NOISE_PIXELS)
    return replace_bytes(data, 0x2000, NOISE_PIXELS.tobytes()[:0x1000])


def with_free_half(code):
    return replace_bytes(full_cart(code), 0x1000, bytes(0x2000))


@pytest.mark.parametrize(("way", "method"), LIKE_SPR)
def test_it_draws_as_spr_does_and_leaves_memory_as_it_was(cart, way, method):
    make = with_free_half if way is Way.ON_SHEET else full_cart
    for state in STATES:
        # Flipped and turned upside down, it is spr's flip_y.
        draws = "ship(64,64,.5,true)", "spr(18,56,56,2,2,false,true)"
        results = []
        for draw in draws:
            cart.write_bytes(make(f"function _draw() cls(3) {state} {draw} printh'' end".encode()))
            plan(cart, "ship", way, setup=SQUARE, method=METHODS[method]).commit()
            results.append(after_first_draw(cart)[0].ram)
        assert np.array_equal(*results), state


@pytest.mark.parametrize(("way", "method"), LIKE_SPR)
def test_a_chosen_transparent_colour_is_hidden_for_the_draw_alone(cart, way, method):
    setup, results = SQUARE.selecting(transparent=14), []
    for draw in "ship(64,64,0)", "palt(14,true) spr(18,56,56,2,2) palt(14,false)":
        code = f"function _draw() cls(3) palt(0,false) palt(5,true) {draw} printh'' end"
        cart.write_bytes(with_free_half(code.encode()))
        plan(cart, "ship", way, setup=setup, method=METHODS[method]).commit()
        results.append(after_first_draw(cart)[0].ram)
    assert np.array_equal(*results)


@pytest.mark.parametrize("from_picture", [False, True])
@pytest.mark.parametrize(
    ("way", "method"), [*LIKE_SPR, (Way.LIVE, "spr_r"), (Way.LIVE, "spr_r_fast")]
)
def test_one_function_draws_every_frame_of_an_animation(cart, way, method, from_picture):
    corners = ((8, 8), (40, 16), (24, 0))
    setup = in_tiles((1, 1), (1, 1), (3, 5), directions=8, faces=0.25).using(METHODS[method])
    setup = setup.selecting(corners=corners)
    code = b"function _draw() cls(3) for n=0,3 do walk(20+n*30,64,.375,false,n+.5) end printh'' end"
    cart.write_bytes(write_p8(b"", code) if from_picture else with_free_half(code))
    sheet = NOISE if from_picture else load_sheet(cart)
    change = plan(cart, "walk", way, sheet=sheet, setup=setup)
    change.commit()
    machine, screen = after_first_draw(cart)
    expected, pictures = 3, baked(sheet, setup).pictures[3]
    if way is Way.LIVE:
        pictures = reel_at(puppet_of(sheet, setup), setup, [0.375]).pictures[0]
    for n, picture in enumerate((pictures * 2)[:4]):
        expected = on_screen(picture, (20 + n * 30, 64), expected)
    assert np.array_equal(screen, expected)
    assert machine.ram[:0x4300].tobytes() == change.cart.rom


def test_a_full_cart_gains_only_code_and_plays_the_same(cart):
    cart.write_bytes(full_cart(b"function _draw() memcpy(0x6000,rnd(0x1000),0x2000) end"))
    before, played = cart.read_bytes(), screens(cart)
    assert plan(cart, setup=SQUARE).commit().read_bytes() == before
    assert load_cart(cart).rom == read_p8(before).rom and screens(cart) == played


def test_sprites_share_a_routine_within_the_budgets(cart):
    cart.write_bytes(full_cart(GAME))
    setup = SQUARE.selecting(transparent=14)
    first = plan(cart, setup=setup)
    first.commit()
    second = plan(cart, setup=setup.selecting(corners=((0, 0), (16, 0))))
    assert first.growth.tokens <= 200 and second.growth.tokens <= 30
    with printouts() as run:
        assert (
            measure(run, plan(cart, setup=SQUARE).addition.standing_alone("f", (64, 64))) <= 0.025
        )


def test_a_routine_goes_when_its_last_sprite_does(cart):
    fresh = plan(cart).cart.code
    plan(cart, way=Way.LIVE).commit()
    assert b"function spr_r(" in load_cart(cart).code
    assert plan(cart).cart.code == fresh


def test_the_carts_own_routine_of_that_name_is_left_alone(cart):
    own = b"a,spr_r=1,2 function _draw() cls(3) ship(64,64,0) printh(spr_r) end"
    cart.write_bytes(ship_cart(own))
    plan(cart, "ship", Way.LIVE).commit()
    frame = Pico8(Launch(cart)).step(Inputs())
    assert frame.log[0].text == "2"
    assert np.array_equal(frame.pixels, on_screen(FRAMES[0], (64, 64), 3))


def test_sprites_of_two_files_do_not_replace_each_other(cart):
    other = replace(SAMPLE, name="boss ]]\n.png")
    for sheet in None, other, None, other:
        plan(cart, sheet=sheet, directions=4).commit()
    code = load_cart(cart).code
    assert [code.count(b"function " + name) for name in (b"turned_1(", b"turned_1_2(")] == [1, 1]


@pytest.mark.parametrize(
    "sprites",
    [
        [("hero/idle.png", ""), ("foe/idle.png", "")],
        [("hero.aseprite", "walk"), ("hero.aseprite", "run")],
        [("勇者.png", ""), ("魔王.png", "")],
        [("ship.png", ""), ("ship.gif", "")],
    ],
)
def test_each_sprite_replaces_only_itself(cart, sprites):
    tagged = replace(SAMPLE.animation, tags={"walk": (0,), "run": (0,)})
    writes = []
    for name, tag in sprites * 2:
        sheet = Sheet(tagged, Path(name).name, cart.parent / name)
        change = plan(cart, sheet=sheet, setup=SQUARE.selecting(tag=tag), directions=4)
        change.commit()
        writes.append((change.name, change.replaces))
    names = "turned_18", "turned_18_2"
    assert writes == [(name, replaces) for replaces in (False, True) for name in names]


@pytest.mark.parametrize(("way", "method"), [*LIKE_SPR, (Way.LIVE, "spr_r_fast")])
def test_a_picture_with_all_16_colours_keeps_its_black(cart, way, method):
    pixels = np.arange(64, dtype=np.uint8).reshape(8, 8) % 16
    sheet = Sheet(still(IndexedImage(pixels, PICO8)), "all.png")
    cart.write_bytes(write_p8(b"", b"function _draw() cls(3) ship(64,64,0) printh'' end"))
    setup = in_tiles((0, 0), (1, 1), (4, 4), transparent=-1, directions=4)
    plan(cart, "ship", way, sheet=sheet, setup=setup, method=METHODS[method]).commit()
    assert np.array_equal(after_first_draw(cart)[1][60:68, 60:68], pixels)


@pytest.mark.parametrize(("way", "method"), [*LIKE_SPR, (Way.LIVE, "spr_r")])
def test_the_code_asks_for_nothing_that_fake_08_lacks(cart, way, method):
    """There, `peek2` and `peek4` give one value, and `tline` never draws tile 0."""
    setup = in_tiles((0, 0), (2, 2), (8, 8), directions=4).using(METHODS[method])
    cart.write_bytes(write_p8(b"", b"function _draw() cls(3) ship(64,64,0) printh'' end"))
    plan(cart, "ship", way, sheet=NOISE, setup=setup).commit()
    expected, data = after_first_draw(cart)[1], cart.read_bytes()
    assert not re.search(rb"peek[24]\([^)]*,", data)
    cart.write_bytes(data.replace(b"mode|8", b"mode"))
    assert np.array_equal(after_first_draw(cart)[1], expected)


def test_no_name_of_the_console_can_be_taken(cart):
    for name in Pico8(Launch(cart)).program.api:
        with pytest.raises(WorkbenchError, match="name"):
            check_name(name.decode("latin-1"))


def test_a_cart_that_an_earlier_release_wrote_is_baked_again(cart):
    shutil.copy(Path(__file__).parents[1] / "stored/baked.p8", cart)
    change = plan(cart, setup=in_tiles((1, 0), (2, 2), (8, 8)))
    assert change.replaces and b"turned_1_frames" not in change.cart.code
    assert not change.cart.sheet().pixels[24:].any() and load_cart(cart).sheet().pixels[24:].any()


@pytest.mark.parametrize("suffix", [".p8.png", ".p8.rom"])
def test_a_binary_cart_is_written_as_shrinko8_reads_it(cart, suffix):
    binary, text = cart.with_suffix(suffix), cart.with_name("back.p8")
    shrinko8(cart, binary)
    change = plan(binary)
    change.commit()
    shrinko8(binary, text)
    assert (load_cart(text).code, load_cart(text).rom) == (change.cart.code, change.cart.rom)
    assert change.cart.code.startswith(GAME) and b"turned_1" in change.cart.code


def test_every_byte_survives_in_a_string(cart):
    data = bytes(range(256)) + b"\x001\n2A3"
    code = f"poke(0x4300,ord({string_literal(data)},1,{len(data)})) printh''"
    cart.write_bytes(write_p8(b"", from_unicode(code)))
    assert after_first_draw(cart)[0].ram[0x4300:][: len(data)].tobytes() == data


def test_a_refusal_says_by_how_much_and_what_would_fit(cart):
    noise = np.random.default_rng(3).integers(128, 256, 16000, np.uint8).tobytes()
    cart.write_bytes(full_cart(GAME + b"\n--" + noise[:13900]))
    with pytest.raises(
        WorkbenchError, match=r"\d+ compressed bytes over.*directions would fit"
    ) as no:
        plan(cart, setup=SQUARE, directions=32)
    fewer = int(str(no.value).split()[-4])
    assert code_size(plan(cart, setup=SQUARE, directions=fewer).cart.code).compressed <= 15616

    cart.write_bytes(ship_cart(GAME + b"\nx=1" * 2675))
    with pytest.raises(WorkbenchError, match=r"\d+ tokens over the limit of 8,192. .* would fit"):
        plan(cart)


def test_a_cart_that_is_due_for_a_minifier_is_not_refused(cart):
    cart.write_bytes(ship_cart(GAME + b"\nx=1" * 3000))
    assert plan(cart).size.tokens > 9000


def test_the_overlay_shows_in_the_picture_and_never_in_memory(cart):
    cart.write_bytes(ship_cart(b"function _init() camera(9,9) _draw=function() cls(3) end end"))
    change = plan(cart)
    plain, tried = (Pico8(Launch(cart, carts=each)) for each in ({}, {cart: change.cart}))
    event = "overlay", "turned_1", -1 << 31, 64 << 16, 64 << 16, 1 << 14, 0
    plain.step(Inputs())
    picture = tried.step(Inputs(events=(event,))).pixels
    assert np.array_equal(picture, on_screen(FRAMES[4], (64, 64), 3))
    assert tried.checksum() == plain.checksum()


def test_a_cart_that_replaces_built_in_functions_still_gets_its_ship(cart):
    own = b"function ord() end unpack=0 function _draw() cls(3) ship(64,64,.375) end"
    cart.write_bytes(ship_cart())
    plan(cart, "ship").commit()
    cart.write_bytes(cart.read_bytes().replace(b"-->8", own))
    plan(cart, "ship").commit()
    expected = on_screen(FRAMES[6], (64, 64), 3)
    assert np.array_equal(Pico8(Launch(cart)).step(Inputs()).pixels, expected)
    assert plan(cart, "ship").after == cart.read_bytes()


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
