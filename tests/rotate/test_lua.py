"""The exported Lua, run on the console."""

import itertools
import re
from dataclasses import replace

import numpy as np
import pytest

from tests.rotate.samples import (
    FLIPS,
    NOISE,
    NOISE_PIXELS,
    SAMPLE,
    SHIP,
    in_tiles,
    on_screen,
    reeled,
    sprite_of,
)
from workbench.console import Inputs, Launch
from workbench.formats.p8 import replace_sheet, write_p8
from workbench.formats.p8scii import from_unicode
from workbench.machines.pico8.machine import Pico8
from workbench.p8lua import fixed
from workbench.p8lua.lexer import number_value
from workbench.pixels.animation import still
from workbench.pixels.image import IndexedImage
from workbench.rotate.methods import METHODS
from workbench.rotate.opening import first_setup
from workbench.rotate.pico8.costs import BAKED, compare_costs, measure, pivot_costs
from workbench.rotate.pico8.live_lua import live_routine
from workbench.rotate.pico8.lua import Routine, literal
from workbench.rotate.pico8.packed_lua import packed_addition
from workbench.rotate.pico8.sheet_lua import sheet_addition
from workbench.rotate.setups import REUSES
from workbench.rotate.sheet import Sheet
from workbench.rotate.sprite import CLEAR, Patch

BACKGROUND = 3
LIVE = [key for key, method in METHODS.items() if method.function]
SETUPS = [
    in_tiles((2, 1), (2, 2), (8, 8)),
    in_tiles((5, 2), (2, 1), (-1.5, 6.25), (120.5, 3.25), transparent=14),
    in_tiles((0, 0), (0.875, 1.625), (7, 0), (40.75, 60), transparent=CLEAR),
    in_tiles((9, 3), (1, 1.5), (-20, 33), (64, 64), transparent=5),
]


@pytest.fixture
def screens(tmp_path):
    """Yield the screen after a routine's call at each angle."""

    def run(routine, angles, pixels=None):
        draw = "\n".join(routine.draw)
        code = f"""{routine.definition}
            angles=split"{",".join(map(literal, angles))}"
            function _draw() cls({BACKGROUND}) angle=deli(angles,1)\n{draw}\nprinth(1) end"""
        path = tmp_path / "test.p8"
        sheet = routine.pixels if pixels is None else pixels
        path.write_bytes(replace_sheet(write_p8(b"", from_unicode(code)), sheet))
        machine = Pico8(Launch(path))
        for _ in angles:
            # A dear call takes several frames.
            steps = (machine.step(Inputs()) for _ in range(100))
            frame = next(frame for frame in steps if frame.log or frame.ended)
            assert frame.fault is None
            yield frame.pixels

    return run


def run_cart(path, frames):
    machine, lines = Pico8(Launch(path)), []
    for _ in range(frames):
        frame = machine.step(Inputs())
        assert frame.fault is None
        lines += [line.text for line in frame.log if not line.notice]
        if frame.ended:
            return lines
    raise AssertionError("the cart did not end")


@pytest.mark.parametrize("key", LIVE)
def test_the_console_draws_the_preview_at_64_angles_and_all_flips(key, screens):
    angles = [step / 64 for step in range(64)] + [0.013, -0.3, 1.777, 0.2501, 0.9999]
    for setup, (flip_x, flip_y) in itertools.product(SETUPS, FLIPS):
        setup = replace(setup, method=METHODS[key], flip_x=flip_x, flip_y=flip_y)
        sprite = sprite_of(NOISE, setup)
        # The whole sheet goes in, so that a stray sample would show a neighbour's pixel.
        shown = screens(live_routine(NOISE, setup), angles, NOISE_PIXELS)
        for angle, screen in zip(angles, shown, strict=True):
            preview = setup.method.draw(sprite, replace(setup.pose, angle=angle))
            expected = on_screen(preview, setup.position, BACKGROUND)
            assert np.array_equal(screen, expected), (setup, angle)


@pytest.mark.parametrize(
    ("make", "reuse"), [(packed_addition, "turns"), *((sheet_addition, each) for each in REUSES)]
)
def test_baked_frames_are_drawn_right_facing_either_way(make, reuse, screens):
    lopsided = in_tiles((2, 1), (1.5, 0.875), (2, 5), (60.5, 70.25), transparent=14, directions=12)
    odd = in_tiles((2, 1), (0.875, 0.625), (3.5, 2.5), (60, 70), transparent=14)
    large = in_tiles((0, 0), (8, 7), (32, 28), directions=8, bake_method=METHODS["spr_r"])
    ship = replace(SHIP, pivot=(5, 12))
    cases = (NOISE, lopsided), (NOISE, odd), (SAMPLE, ship), (SAMPLE, SHIP), (NOISE, large)
    for sheet, setup in cases[: None if make is packed_addition else -1]:
        result = reeled(sheet, setup, reuse=reuse)
        routine = make(result, False, *[setup] * (make is packed_addition)).standing_alone(
            "f", setup.position
        )
        count = setup.directions
        angles = [(step - 0.3) / count for step in range(count)]
        left = replace(routine, draw=(routine.draw[0].replace(")", ",true)"),))
        right_screens = list(screens(routine, angles))
        for step, screen in enumerate(screens(left, angles)):
            expected = on_screen(result.pictures[step][0], setup.position, BACKGROUND)
            assert np.array_equal(right_screens[step], expected)
            other = result.pictures[-step][0]
            mirrored = Patch(other.cells[:, ::-1], other.on_pixel - other.bounds[2], other.top)
            assert np.array_equal(screen, on_screen(mirrored, setup.position, BACKGROUND))


def test_a_picture_with_real_transparency_keeps_its_black(screens):
    colours = np.array([[0, 0, 0], [250, 0, 70]], np.uint8)
    pixels = np.tile(np.array([0, 1], np.uint8), (8, 4))
    sheet = Sheet(
        still(IndexedImage(pixels, colours, np.tri(8, dtype=bool))), "mine", is_pico8=True
    )
    setup = replace(first_setup(sheet), position=(4, 4))
    (screen,) = screens(live_routine(sheet, setup), [0])
    assert np.array_equal(screen[:8, :8], np.where(np.tri(8), BACKGROUND, pixels * 8))


def test_the_demo_starts_at_the_setups_angle_and_then_turns(tmp_path):
    setup = replace(SHIP, angle=0.3)
    path = tmp_path / "demo.p8"
    path.write_bytes(live_routine(SAMPLE, setup).demo(setup.angle))
    machine = Pico8(Launch(path))
    first, *_, last = (machine.step(Inputs()).pixels[:120] for _ in range(8))
    preview = setup.method.draw(sprite_of(SAMPLE, setup), setup.pose)
    assert np.array_equal(first, on_screen(preview, (64, 64), first[0, 0])[:120])
    assert not np.array_equal(first, last)


def test_literals_read_back_as_the_same_number():
    assert [literal(each) for each in (0.125, 0.102, -3, 64.0, True)] == [
        *("0.125", "0.102", "-3", "64", "true")
    ]
    for value in np.random.default_rng(2).uniform(0, 300, 500).tolist():
        assert number_value(literal(value)) * fixed.ONE == fixed.from_float(value)


def test_measuring_reports_known_work():
    # memset is 2 cycles a byte, and a 60 fps frame has 139,810.
    routine = Routine("", ("memset(0x6000,0,0x2000)",), NOISE_PIXELS, 0)
    assert measure(run_cart, routine, [0]) == pytest.approx(0x4000 / 139810, abs=0.001)


def test_the_fast_spr_r_is_twice_as_cheap_with_a_corner_pivot():
    costs = compare_costs(
        run_cart, replace(NOISE, rom=b"\1" * 0x4300), in_tiles((1, 1), (2, 2), (0, 0))
    )
    assert costs["spr_r"].share > 2 * costs["spr_r_fast"].share > 2 * costs["tline"].share > 0
    # The original has 198 tokens.
    assert costs["spr_r"].size.tokens < 198
    assert (costs["tline"].tiles, costs[BAKED].tiles) == (4, 0)


def test_the_fast_spr_r_is_twice_as_cheap_as_the_original(shared):
    setup = in_tiles((1, 1), (2, 2), (0, 0), method=METHODS["spr_r_fast"])
    fast = live_routine(NOISE, setup)
    source = re.sub(r"\.\s*$", "", (shared / "originals/sprite.lua").read_text())
    original = replace(fast, definition=f"tile_size=8\n{source}\n")
    assert measure(run_cart, original) > 2 * measure(run_cart, fast)


def test_spr_r_costs_least_about_the_middle():
    shares = pivot_costs(run_cart, NOISE, in_tiles((1, 1), (1, 1), (0, 0)))
    assert shares[4, 4] == shares.min() < shares[0, 0] / 2
