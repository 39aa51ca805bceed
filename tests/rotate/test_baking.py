from dataclasses import replace

import numpy as np
import pytest

from tests.rotate.samples import (
    NOISE,
    NOISE_PIXELS,
    SAMPLE,
    SHIP,
    baked,
    in_tiles,
    reeled,
    sprite_of,
)
from workbench.pixels.animation import still
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8
from workbench.rotate.methods import METHODS
from workbench.rotate.reel import reel_at
from workbench.rotate.rig.puppet import puppet_of
from workbench.rotate.sheet import Sheet
from workbench.rotate.sprite import CLEAR

LOPSIDED = in_tiles((1, 1), (2, 1), (3, 5))
SWORD = in_tiles((8, 0), (2, 2), (8, 8))
STATION = in_tiles((9, 3), (3, 3), (12, 12))
SQUARE = -30, -30, 30, 30


@pytest.mark.parametrize(
    ("sheet", "setup", "directions", "reuse", "stored"),
    [
        (NOISE, LOPSIDED, 16, "turns", 4),
        (NOISE, LOPSIDED, 16, "flips", 8),
        (NOISE, LOPSIDED, 16, "none", 16),
        (NOISE, LOPSIDED, 6, "turns", 3),
        (NOISE, LOPSIDED, 5, "turns", 5),
        (SAMPLE, SHIP, 16, "turns", 3),
        (SAMPLE, SHIP, 64, "turns", 9),
        (SAMPLE, SHIP, 8, "flips", 3),
        (SAMPLE, replace(SHIP, pivot=(12, 10)), 16, "turns", 4),
    ],
)
def test_only_frames_that_symmetry_cannot_give_are_stored(sheet, setup, directions, reuse, stored):
    assert len(reeled(sheet, setup, directions=directions, reuse=reuse).packing.stored) == stored


def test_one_angle_has_the_retouches_of_its_direction():
    setup = replace(SHIP.using(METHODS["rotsprite"]), directions=8)
    setup = replace(setup, retouches=baked(SAMPLE, setup).painted(1, 0, [(9, 9)], 11))
    puppet = puppet_of(SAMPLE, setup)
    pictures = (reel_at(puppet, setup, [each]).pictures[0][0] for each in (1 / 8, 3 / 8, 0.13))
    assert [(each.at(9, 9), each.at(9, -10)).count(11) for each in pictures] == [1, 1, 0]


@pytest.mark.parametrize("setup", [SHIP, replace(SHIP, pivot=(4, 12), flip_x=True), SWORD, STATION])
def test_a_copied_direction_looks_like_a_real_turn(setup):
    sprite, result = (
        sprite_of(SAMPLE, setup),
        reeled(SAMPLE, setup.using(setup.method), directions=20),
    )
    for direction, (frame, symmetry) in enumerate(result.packing.recipes):
        real = setup.method.draw(sprite, replace(setup.pose, angle=direction / 20))
        copy = symmetry.apply(result.pictures[result.packing.stored[frame]][0])
        assert (copy.within(SQUARE) != real.within(SQUARE)).sum() <= 2


def test_a_retouch_reaches_every_copy_and_survives_a_rebake():
    plain = baked(NOISE, LOPSIDED)
    retouches = plain.painted(5, 0, [(20, 3)], 11)
    for changes in {}, {"bake_method": METHODS["rotsprite"]}, {"directions": 32}, {"reuse": "none"}:
        again = baked(NOISE, LOPSIDED, retouches=retouches, **changes)
        step = len(again.pictures) // 16
        assert (
            again.pictures[5 * step][0].at(20, 3) == again.pictures[13 * step][0].at(-21, -4) == 11
        )
    assert baked(NOISE, LOPSIDED, retouches=retouches, directions=8).spots == [None]
    assert baked(NOISE, LOPSIDED.selecting(corners=((32, 32),)), retouches=retouches).spots == [
        None
    ]
    assert baked(NOISE, LOPSIDED, retouches=retouches).painted(13, 0, [(-21, -4)], None) == ()


def test_a_retouch_moves_with_the_drawing_when_the_pivot_does():
    retouches = baked(SAMPLE, SHIP).painted(0, 0, [(0, 0)], CLEAR)
    assert baked(SAMPLE, SHIP, retouches=retouches, pivot=(10, 12)).pictures[0][0].at(2, 0) == CLEAR


def test_a_retouch_keeps_its_colour_when_the_sheet_is_numbered_afresh():
    retouches = baked(NOISE, LOPSIDED).painted(0, 0, [(0, 0)], 11)
    sheet = Sheet(still(IndexedImage(15 - NOISE_PIXELS, PICO8[::-1])), "")
    assert baked(sheet, LOPSIDED, retouches=retouches).pictures[0][0].at(0, 0) == 15 - 11


def test_a_retouch_belongs_to_one_frame_and_follows_a_change_of_facing():
    setup = LOPSIDED.selecting(corners=((8, 8), (32, 8)))
    retouches = baked(NOISE, setup).painted(1, 1, [(20, 3)], 11)
    first, second = baked(NOISE, setup, retouches=retouches, faces=0.25).pictures[5]
    assert (first.at(20, 3), second.at(20, 3)) == (CLEAR, 11)


def test_a_retouch_lands_where_it_was_painted_about_the_middle_of_a_pixel():
    setup = replace(LOPSIDED, pivot=(3.5, 5.5))
    retouches = baked(NOISE, setup).painted(5, 0, [(20, 3)], 11)
    pictures = baked(NOISE, setup, retouches=retouches).pictures
    assert pictures[5][0].at(20, 3) == pictures[13][0].at(-20, -3) == 11


def test_direction_0_points_right_whichever_way_the_art_faces():
    upright = sprite_of(NOISE, LOPSIDED).colours
    for quarters, faces in enumerate((0, 0.25, 0.5, 0.75)):
        first = baked(NOISE, LOPSIDED, faces=faces, directions=6).pictures[0][0]
        assert np.array_equal(first.cells, np.rot90(upright, -quarters))
