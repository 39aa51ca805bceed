"""What a sheet opens on, and what is guessed about it."""

from itertools import product

import numpy as np
import pytest

from tests.rotate.samples import COLOURS, FROG, SWORD
from workbench.pixels.animation import Animation, packed
from workbench.pixels.grids import Grid
from workbench.pixels.regions import label_regions, region_boxes
from workbench.rotate.drawings import Drawings
from workbench.rotate.finding import enlargement_of
from workbench.rotate.opening import first_setup, flat_ground, without_ground
from workbench.rotate.sheet import Sheet, load_sheet
from workbench.rotate.sprite import CLEAR, Sprite, rgba_of

MAGENTA = 255, 0, 255, 255


def picture(size, *placed, ground=(0, 0, 0, 0)):
    rgba = np.full((*size[::-1], 4), ground, np.uint8)
    for sprite, x, y in placed:
        solid = sprite.colours != CLEAR
        rgba[y : y + sprite.height, x : x + sprite.width][solid] = COLOURS[sprite.colours[solid]]
    return rgba


def opened(rgba):
    return first_setup(Sheet(Animation(rgba[np.newaxis]), ""))


def test_regions_join_at_corners_and_round_bends():
    grid = np.array([[1, 0, 1, 0, 2], [1, 0, 1, 2, 0], [0, 1, 0, 0, 1]])
    labels, count = label_regions(grid, 0)
    assert (labels.tolist(), count) == ([[1, 0, 1, 0, 2], [1, 0, 1, 2, 0], [0, 1, 0, 0, 3]], 3)
    assert region_boxes(labels, count).tolist() == [[0, 0, 3, 3], [3, 0, 5, 2], [4, 2, 5, 3]]


def test_one_sprite_with_loose_sparks_is_taken_whole():
    rgba = picture((60, 50), (FROG, 8, 8))
    rgba[[2, 30, 44], [50, 3, 40]] = 255
    assert opened(rgba).size == (60, 50)


def test_scattered_sprites_open_on_the_leftmost_of_the_top_row():
    rgba = picture((71, 47), (SWORD, 40, 2), (FROG, 5, 6), (FROG, 27, 29))
    rgba[4, 10] = 255
    selection = opened(rgba).selection
    assert (selection.corners, selection.size) == (((5, 4),), (15, 15))
    assert Drawings(packed(rgba)).at(41, 3) == (40, 2, 53, 15)
    assert Drawings(packed(rgba)).at(70, 46) is None


@pytest.mark.parametrize(
    ("size", "corners", "grid"),
    [
        ((75, 52), [(3, 4), (31, 9), (55, 2), (6, 30)], Grid((25, 26))),
        ((15, 39), [(0, 0), (0, 13), (0, 26)], Grid((15, 13))),
        ((53, 19), [(3, 3), (19, 3), (35, 3)], Grid((15, 13), 3, 1)),
    ],
)
def test_a_plain_grid_is_guessed(size, corners, grid):
    rgba = picture(size, *((FROG, x, y) for x, y in corners))
    guessed = opened(rgba).selection.grid
    assert guessed.counts(size) == grid.counts(size)
    assert guessed.cell[0] + guessed.spacing == grid.cell[0] + grid.spacing


@pytest.mark.parametrize(
    ("ground", "key"),
    [
        (MAGENTA, "#ff00ff"),
        ((248, 0, 248, 255), "#f800f8"),
        ((255, 255, 255, 255), CLEAR),
        ((0, 0, 0, 255), CLEAR),
        ((0, 255, 0, 255), CLEAR),
    ],
)
def test_only_magenta_is_keyed_out_unasked(ground, key):
    assert opened(picture((128, 17), (FROG, 2, 2), ground=ground)).selection.transparent == key


def test_a_crates_frame_is_no_background():
    crate = rgba_of(np.pad(np.full((10, 10), 4), 1), COLOURS)
    assert flat_ground(Sheet(Animation(crate[np.newaxis]), "")) == CLEAR


@pytest.mark.parametrize("indexed", [False, True])
def test_the_ground_is_cleared_only_where_the_edge_reaches_it(indexed):
    """The frog's eyes have the ground's colour, and its outline holds only at corners."""
    slots = np.pad(FROG.colours, 2, constant_values=CLEAR)
    on_white = np.where(slots == CLEAR, 7, slots).astype(np.uint8)[np.newaxis]
    sheet = Sheet(Animation(on_white, COLOURS) if indexed else Animation(COLOURS[on_white]), "")
    clip = sheet.cut(without_ground(sheet, first_setup(sheet).selection))
    assert np.array_equal(rgba_of(clip.frames[0].colours, clip.palette), rgba_of(slots, COLOURS))


def test_a_file_that_says_what_its_frames_are_is_never_cut():
    rgba = picture((75, 26), (FROG, 3, 4), (FROG, 31, 9), (FROG, 55, 2))
    assert opened(rgba).size == (25, 26)
    as_aseprite = Sheet(Animation(rgba[np.newaxis], durations=(100,)), "")
    assert first_setup(as_aseprite).size == (75, 26)


def test_a_click_takes_one_sprite_of_a_tightly_packed_sheet():
    """An L of ground tiles holds a crowd. The frogs of one column stand on each other's heads."""
    frog = Sprite(np.pad(FROG.colours, ((3, 0), (0, 0)), constant_values=CLEAR), COLOURS)
    frog.colours[:3, 3:5] = 0
    apart = [(FROG, x, y + 3) for x in (32, 48, 64) for y in (32, 48, 64)]
    rgba = picture((112, 96), *apart, *((frog, 96, y) for y in (32, 48, 64)))
    for number, (x, y) in enumerate(product(range(0, 112, 16), range(0, 96, 16))):
        if not x or not y:
            rgba[y : y + 16, x : x + 16] = COLOURS[1 + number % 13]
    drawings = Drawings(packed(rgba))
    assert drawings.at(55, 57) == (48, 51, 63, 64)
    assert drawings.at(103, 57) == (96, 48, 111, 64)
    assert drawings.at(40, 5) == (32, 0, 48, 16)
    assert drawings.at(24, 24) is None


def test_a_click_takes_the_car_of_a_real_sheet(shared):
    sheet = load_sheet(shared / "cases/sprites/urban_rpg.png")
    colours = sheet.colours(first_setup(sheet).selection)
    assert Drawings(colours).at(280, 285) == (272, 275, 288, 296)


@pytest.mark.parametrize("times", [1, 2, 3, 16])
def test_enlarged_art_is_recognised_even_off_the_grid(times):
    colours = FROG.colours.repeat(times, 0).repeat(times, 1)
    assert enlargement_of(np.pad(colours, (1, 2), constant_values=CLEAR)[np.newaxis]) == times
