import hashlib

import numpy as np
import pytest

from tests.recorded import recorded
from tests.rotate.samples import (
    COLOURS,
    FLIPS,
    NOISE,
    NOISE_PIXELS,
    SAMPLE,
    SAMPLE_PIXELS,
    SHIP,
    drawn,
    in_tiles,
    on_screen,
    sprite_of,
)
from workbench.rotate import spr_r
from workbench.rotate.artefacts import find_artefacts, survey
from workbench.rotate.methods import METHODS
from workbench.rotate.pico8.tiles import drawing_at
from workbench.rotate.smoothing import scale2x
from workbench.rotate.sprite import CLEAR, Patch, Pose, Sprite


def checksum(arguments):
    y, x = np.indices((128, 128))
    sheet = ((x * 3 + y * 5 + (x // 4) * (y // 2)) % 16).astype(np.uint8)
    screen = np.full((128, 128), 255, np.uint8)
    spr_r(screen, sheet, *arguments)
    return hashlib.sha256(screen.tobytes()).hexdigest()[:16]


def solid(side):
    return Sprite(np.full((side, side), 7, np.int32), COLOURS)


def test_spr_r_matches_recordings_of_the_original():
    cases = recorded("spr_r")
    assert len(cases) == 240
    assert [checksum(arguments) for arguments, _ in cases] == [each for _, each in cases]


def test_spr_r_reads_colour_0_off_the_sheet():
    screen, sheet = np.full((8, 16), 9, np.uint8), np.full((8, 8), 7, np.uint8)
    spr_r(screen, sheet, 0, 0, 0, 0, 2, 1, False, False, 0, 0, 0, -1)
    assert screen.tolist() == [[7] * 8 + [0] * 8] * 8


def test_the_preview_is_what_spr_r_draws():
    setup = in_tiles((2, 3), (1.5, 2), (-2, 5.5), (60.5, 70.25), 0.37, True, False, transparent=4)
    screen = np.full((128, 128), 99, np.uint8)
    spr_r(screen, NOISE_PIXELS, 2, 3, 60.5, 70.25, 1.5, 2, True, False, -2, 5.5, 0.37, 4)
    preview = setup.method.draw(sprite_of(NOISE, setup), setup.pose)
    assert np.array_equal(on_screen(preview, setup.position, 99), screen)


@pytest.mark.parametrize("key", METHODS)
def test_quarter_turns_and_flips_are_exact_for_odd_and_even_sizes(key):
    for width, height in (8, 8), (7, 5), (16, 9), (1, 1), (2, 13):
        sprite = Sprite(NOISE_PIXELS[:height, :width].astype(np.int32), COLOURS)
        for pivot in (width // 2, height // 2), (0, 0), (width + 2, -3):
            # In a square with the pivot in its middle, numpy's turns and flips are about it.
            square = -24, -24, 24, 24
            upright = Patch(sprite.colours, -pivot[0], -pivot[1]).within(square)
            for flip_x, flip_y in FLIPS:
                flipped = upright[:: -1 if flip_y else 1, :: -1 if flip_x else 1]
                for quarters in range(-1, 5):
                    turned = METHODS[key].draw(sprite, Pose(pivot, quarters / 4, flip_x, flip_y))
                    assert np.array_equal(turned.within(square), np.rot90(flipped, quarters))


@pytest.mark.parametrize("key", [key for key, method in METHODS.items() if not method.has_disc])
def test_quarter_turns_are_exact_about_the_middle_of_a_pixel(key):
    sprite = Sprite(NOISE_PIXELS[:5, :7].astype(np.int32), COLOURS)
    for quarters in range(4):
        turned = METHODS[key].draw(sprite, Pose((3.5, 2.5), quarters / 4)).cropped()
        assert np.array_equal(turned.cells, np.rot90(sprite.colours, quarters))


@pytest.mark.parametrize("key", [key for key in METHODS if key != "quarter"])
def test_every_pixel_lands_near_where_geometry_puts_it(key):
    sprite = sprite_of(SAMPLE, SHIP)
    for step in range(1, 24):
        flip_x, flip_y = FLIPS[step % 4]
        turned = METHODS[key].turn(sprite, Pose((5, 9), step / 24, flip_x, flip_y))
        rows, columns = np.nonzero(turned.coloured(sprite).cells != CLEAR)
        y, x = np.divmod(turned.cells[rows, columns], sprite.width)
        offsets = (x + 0.5 - 5) * (-1) ** flip_x + 1j * (y + 0.5 - 9) * (-1) ** flip_y
        landed = columns + turned.left + 0.5 + 1j * (rows + turned.top + 0.5)
        # Redraw may move a symmetric sprite by a third of a pixel, to keep it symmetric.
        limit = 1.96 if key == "redraw" else 1.6
        assert abs(landed - offsets * np.exp(-2j * np.pi * step / 24)).max() < limit
        assert len(rows) == pytest.approx((sprite.colours != CLEAR).sum(), rel=0.08)


def test_shears_lose_and_double_nothing():
    found = survey(solid(15), Pose((3, 11), flip_x=True), METHODS["shears"])
    assert not found.total.any()


def test_scale2x_rounds_a_diagonal():
    sources = np.arange(4, dtype=np.int32).reshape(2, 2)
    lookup = drawn("7. .7").lookup
    expected = drawn("77.. 777. .777 ..77").colours
    assert np.array_equal(lookup[scale2x(sources, lookup)], expected)


@pytest.mark.parametrize("key", ["rotsprite", "cleanedge"])
def test_smoothing_keeps_lone_pixels_that_sampling_drops(key):
    colours = np.full((16, 16), 1, np.int32)
    colours[1::3, 1::3] = 7
    sprite, pose = Sprite(colours, COLOURS), Pose((8, 8), 0.125)

    def dots_shown(key):
        return len(
            set(METHODS[key].turn(sprite, pose).cells.flat) & {*np.flatnonzero(colours == 7)}
        )

    assert dots_shown("spr_r") < dots_shown(key) == 25


@pytest.mark.parametrize("key", ["rotsprite", "cleanedge"])
def test_smoothing_turns_a_staircase_into_an_unbroken_line(key):
    sprite = Sprite(np.where(np.eye(16), 7, CLEAR).astype(np.int32), COLOURS)

    def gaps(method):
        line = method.draw(sprite, Pose((8, 8.5), 0.125)).cropped().cells
        return (line == CLEAR).all(axis=0).sum()

    assert gaps(METHODS["spr_r"]) > gaps(METHODS[key]) == 0


@pytest.mark.parametrize(("side", "percent"), [(8, 20), (16, 16), (32, 18)])
def test_spr_r_loses_about_a_sixth_of_a_sprite_at_45_degrees(side, percent):
    sprite, pose, method = solid(side), Pose((side / 2, side / 2), 0.125), METHODS["spr_r"]
    found = find_artefacts(sprite, pose, method, method.turn(sprite, pose))
    assert 100 * (found["Skipped"] | found["Trimmed"]).mean() == pytest.approx(percent, abs=1.5)


def test_the_disc_trims_up_to_four_corner_pixels():
    found = survey(solid(8), Pose((4, 4)), METHODS["spr_r"])
    assert found.counts["Trimmed"].max() == 4
    assert not found.total[::32].any()
    assert found.total[round(found.worst_angle * 128)] == found.total.max()


def test_wobble_is_the_distance_from_a_perfect_turn():
    found = survey(drawn("7"), Pose((-9.5, 0.5)), METHODS["quarter"])
    # 10 pixels out, and up to 45 degrees off, give or take the rounded pivot.
    assert found.largest_wobble == pytest.approx(20 * np.sin(np.pi / 8), abs=0.8)
    assert survey(solid(8), Pose((4, 4)), METHODS["spr_r"]).largest_wobble < 0.1


def test_a_click_on_any_tile_finds_the_whole_drawing():
    assert (SHIP.selection.tile, SHIP.selection.span, SHIP.pivot) == ((1, 0), (3, 3), (12, 12))
    assert drawing_at(SAMPLE_PIXELS, (3, 1)) == (1, 0, 3, 3)
    assert drawing_at(SAMPLE_PIXELS, (5, 3)) == (5, 3, 1, 1)


def test_a_click_among_sprites_that_touch_takes_one_tile():
    pixels = np.zeros((128, 128), np.uint8)
    pixels[:8, 8:32] = pixels[32:96, 32:96] = 8
    pixels[112:120, :8], pixels[120:, :8] = 8, 9
    assert drawing_at(pixels, (0, 14)) == (0, 14, 1, 1)
    assert drawing_at(pixels, (2, 0)) == (2, 0, 1, 1)
    assert drawing_at(pixels, (4, 4)) == (4, 4, 1, 1)


@pytest.mark.parametrize("key", ["rotsprite", "cleanedge"])
def test_smoothing_in_bands_gives_the_same_pixels(key, monkeypatch):
    whole = METHODS[key].turn(sprite_of(SAMPLE, SHIP), Pose((12, 12), 0.1))
    monkeypatch.setattr("workbench.rotate.smoothing.BAND", 5)
    banded = METHODS[key].turn(sprite_of(SAMPLE, SHIP), Pose((12, 12), 0.1))
    assert np.array_equal(banded.cells, whole.cells)


@pytest.mark.parametrize("key", ["redraw", "rotsprite", "cleanedge"])
def test_smoothing_comes_closer_than_sampling_to_the_shape_that_was_drawn(key):
    def shape(x, y):
        inner, diamond = np.hypot(x - 1, y) < 4.2, abs(x) + 2 * abs(y) < 15
        return np.select([inner, diamond, np.hypot(x, y) < 11.3], [7, 8, 12], CLEAR)

    y, x = np.indices((32, 32)) - 15.5
    sprite = Sprite(shape(x, y).astype(np.int32), COLOURS)

    def wrong_pixels(method):
        poses = [Pose((16, 16), step / 100) for step in range(1, 25)]
        return sum(
            np.count_nonzero(
                method.draw(sprite, pose).within((-16, -16, 16, 16))
                != shape(*np.moveaxis(np.dstack([x, y]) @ pose.matrix, 2, 0))
            )
            for pose in poses
        )

    # Redraw moves the inner disc by whole pixels, to keep it round.
    share = 0.6 if key == "redraw" else 0.5
    assert wrong_pixels(METHODS[key]) < share * wrong_pixels(METHODS["spr_r"])


def test_spr_r_turns_a_picture_that_would_overflow_in_a_cart():
    square = Sprite(np.zeros((300, 300), np.int32), COLOURS)
    turned = METHODS["spr_r"].draw(square, Pose((150, 150), 0.1))
    assert np.count_nonzero(turned.cells != CLEAR) == pytest.approx(300**2, rel=0.001)
