"""What a sheet opens on, and what is guessed about it."""

import numpy as np
import pytest

from tests.rotate.samples import COLOURS, FROG, SWORD
from workbench.pixels.animation import Animation
from workbench.pixels.grids import Grid
from workbench.pixels.regions import label_regions, region_boxes
from workbench.rotate.finding import Drawings, enlargement_of
from workbench.rotate.opening import first_setup
from workbench.rotate.sheet import Sheet
from workbench.rotate.sprite import CLEAR, rgba_of

MAGENTA = 255, 0, 255, 255


def picture(size, *placed, ground=(0, 0, 0, 0)):
    rgba = np.full((*size[::-1], 4), ground, np.uint8)
    for sprite, x, y in placed:
        solid = sprite.colours != CLEAR
        rgba[y : y + sprite.height, x : x + sprite.width][solid] = COLOURS[sprite.colours[solid]]
    return rgba


def opened(rgba):
    return first_setup(Sheet(Animation(rgba[np.newaxis]), ""), playground=False)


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
    assert Drawings(rgba[..., 3] > 0).at(41, 3) == (40, 2, 53, 15)
    assert Drawings(rgba[..., 3] > 0).at(70, 46) is None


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
    guessed = opened(rgba).grid
    assert guessed.counts(size) == grid.counts(size)
    assert guessed.cell[0] + guessed.spacing == grid.cell[0] + grid.spacing


def test_the_ground_of_an_opaque_sheet_is_transparent_but_a_crates_frame_is_not():
    setup = opened(picture((15, 13), (FROG, 0, 0), ground=MAGENTA))
    assert setup.selection.transparent == "#ff00ff"
    crate = rgba_of(np.pad(np.full((10, 10), 4), 1), COLOURS)
    assert opened(crate).selection.transparent == CLEAR


@pytest.mark.parametrize("times", [1, 2, 3, 16])
def test_enlarged_art_is_recognised_even_off_the_grid(times):
    colours = FROG.colours.repeat(times, 0).repeat(times, 1)
    assert enlargement_of(np.pad(colours, (1, 2), constant_values=CLEAR)[np.newaxis]) == times
