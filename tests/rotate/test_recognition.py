"""Redraw recognises straight edges, discs and small features, and draws them again."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from tests.rotate.drawings import BALL, BLADE, CRATE, OWL, outlined, oval, sprite_from
from tests.rotate.measures import ANGLES, dents, pieces, sprite_in, spurs, turned
from tests.rotate.samples import FROG, drawn
from workbench.rotate.methods import REDRAW
from workbench.rotate.sprite import CLEAR, Patch, Pose

ONE_IN_TWO, ONE_IN_THREE = (math.atan(1 / run) / math.tau for run in (2, 3))


def steps(cells):
    """Return how many pixels a shallow line has in each row, without its two ends."""
    return (cells != CLEAR).sum(axis=1)[1:-1].tolist()


@pytest.mark.parametrize("length", [20, 31])
@pytest.mark.parametrize(("angle", "step"), [(1 / 8, 1), (ONE_IN_TWO, 2), (ONE_IN_THREE, 3)])
def test_a_line_at_a_simple_slope_has_equal_steps(length, angle, step):
    assert set(steps(turned(sprite_from(np.full((1, length), 7)), angle))) == {step}


def test_a_short_line_near_a_simple_slope_takes_that_slope():
    assert set(steps(turned(sprite_from(np.full((1, 20), 7)), 25 / 360))) == {2}


def test_a_drawn_slope_is_straight_once_it_is_turned():
    for run in 1, 2, 3:
        line = sprite_from(np.where(np.eye(24 // run).repeat(run, 1), 7, CLEAR))
        assert [dents(turned(line, angle) == 7) for angle in ANGLES] == [0] * len(ANGLES)


@pytest.mark.parametrize("angle", [1 / 32, 1 / 16, ONE_IN_TWO, 1 / 8, 3 / 16, 7 / 32])
def test_stripes_stay_straight_and_their_outline_thin(angle):
    cells = turned(BLADE, angle)
    assert [dents(mask) for mask in (cells != CLEAR, cells == 7, cells == 6, cells == 13)] == [
        0
    ] * 4
    across = (cells if angle <= 1 / 8 else cells.T)[:, 6:-6]
    assert set((across == 0).sum(axis=0)) == {2}
    assert all(len(set((across == colour).sum(axis=0))) == 1 for colour in (7, 6, 13))


def test_a_box_keeps_its_window_and_its_size():
    for angle in ANGLES:
        cells = turned(CRATE, angle)
        assert dents(cells != CLEAR) == dents(cells == 12) == 0
    areas = np.array([(turned(CRATE, angle) != CLEAR).sum() for angle in ANGLES])
    assert abs(areas / CRATE.colours.size - 1).mean() <= 0.03


@pytest.mark.parametrize("size", [(12, 12), (16, 16), (14, 24), (13, 31)])
def test_a_slight_turn_puts_no_ears_on_a_box(size):
    box = outlined(np.full(size, 4))
    for degrees in range(3, 11):
        solid = turned(box, degrees / 360) != CLEAR
        outermost = solid[0], solid[-1], solid[:, 0], solid[:, -1]
        assert min(map(np.sum, outermost)) >= (4 if degrees < 8 else 3)


@pytest.mark.parametrize("size", [(12, 12), (10, 16), (15, 15)])
def test_a_turn_too_slight_for_a_step_leaves_a_box_its_corners(size):
    box = outlined(np.full(size, 4))
    assert np.array_equal(turned(box, 3 / 360), box.colours)


def test_a_window_keeps_its_corners_free_of_spurs():
    assert sum(spurs(turned(CRATE, degrees / 360) == 12) for degrees in range(3, 16)) <= 2


@pytest.mark.parametrize("degrees", [4.5, 6])
def test_a_box_takes_its_first_step_along_a_side_and_not_at_a_corner(degrees):
    solid = turned(outlined(np.full((15, 15), 4)), degrees / 360) != CLEAR
    assert 5 <= solid[0].sum() <= 10


@pytest.mark.parametrize("size", [6, 9, 16, 23])
def test_a_disc_is_the_same_pixels_at_any_angle_about_any_pivot(size):
    ball = outlined(oval(size, size))
    for angle, pivot in itertools.product(ANGLES[::2], [(size / 2, size / 2), (0, 3)]):
        assert np.array_equal(REDRAW.draw(ball, Pose(pivot, angle)).cropped().cells, ball.colours)


def test_what_is_painted_on_a_disc_turns():
    half = replace(BALL, colours=BALL.colours.copy())
    half.colours[8:][half.colours[8:] == 8] = 2
    cells = turned(half, 1 / 8)
    assert np.array_equal(cells == 0, BALL.colours == 0)
    assert (cells[2, 10], cells[4, 4], cells[5, 13], cells[11, 11]) == (8, 8, 2, 2)


@pytest.mark.parametrize("size", [8, 9, 12])
def test_a_ring_with_a_diagonal_mark_stays_the_same_ring(size):
    ring = outlined(oval(size, size)).colours == 0
    marked = np.eye(size, dtype=bool) & (oval(size, size) != CLEAR)
    marked[size // 2 :] = False
    sprite = sprite_from(np.where(ring, 0, np.where(marked, 7, CLEAR)))
    for pivot in (size / 2, size / 2), (0, 3), (2.5, 1.5):
        assert np.array_equal(REDRAW.draw(sprite, Pose(pivot, 1 / 8)).cropped().cells == 0, ring)


def test_a_small_square_is_no_disc():
    cells = turned(sprite_from(np.full((6, 6), 8)), 1 / 8)
    assert (cells[[0, 0, -1, -1], [0, -1, 0, -1]] == CLEAR).all() and min(cells.shape) >= 7


@pytest.mark.parametrize(("sprite", "colours"), [(FROG, (1, 7)), (OWL, (7,))])
def test_eyes_stay_alike_and_change_their_shape_only_twice_in_a_quarter_turn(sprite, colours):
    looks = []
    for degrees in range(3, 90, 4):
        cells = turned(sprite, degrees / 360)
        left, right = pieces(np.isin(cells, colours))
        assert np.array_equal(left, right)
        looks.append(left.tolist())
    assert len(list(itertools.groupby(looks))) <= 3


def test_a_pupil_keeps_clear_of_an_outline_in_its_own_colour():
    apart = [sum(piece.size == 1 for piece in pieces(turned(OWL, angle) == 0)) for angle in ANGLES]
    assert apart == [2] * len(ANGLES)


def test_a_smile_keeps_its_corners_at_a_slight_turn():
    for degrees in 5, 7.5, 10:
        mouth = Patch(np.where(turned(FROG, degrees / 360) == 2, 2, CLEAR), 0, 0).cropped().cells
        heights = (mouth == 2).argmax(axis=0)
        assert heights[0] < heights[1] and heights[-1] < heights[-2]


def test_eyes_one_pixel_apart_never_run_together():
    face = drawn(".bbbbb. bbbbbbb bb1b1bb bbbbbbb bbbbbbb .bbbbb.")
    assert [len(pieces(turned(face, angle) == 1)) for angle in ANGLES] == [2] * len(ANGLES)


def test_the_one_eye_of_a_profile_stays_in_one_piece():
    face = drawn("..ffff.. .ffffff. ffffffff fffff1ff fffff1ff ffffffff .ffffff. .fffff..")
    eyes = [pieces(turned(face, angle) == 1)[0].tolist() for angle in ANGLES]
    assert eyes == [[[1], [1]]] * 6 + [[[1, 1]]] * 5


def test_the_pictures_of_strangers(shared):
    """A line, a striped blade, a circle, and Kenney's car and person."""
    line, blade, circle, car, person = (
        sprite_in(shared / "cases" / "sprites" / f"{name}.png")
        for name in ("line31", "blade31x5", "circle16", "kenney_car", "kenney_person")
    )
    assert set(steps(turned(line, ONE_IN_TWO))) == {2}
    assert np.array_equal(turned(circle, 1 / 8), circle.colours)
    cells = turned(blade, 1 / 8)
    assert not any(dents(cells == colour) for colour in blade.colours[1:-1, 15])
    glass = np.flatnonzero(car.palette[:, 2] > 220)
    assert dents(max(pieces(np.isin(turned(car, 1 / 8), glass)), key=np.sum)) == 0
    eye = np.where(
        np.isin(range(len(person.palette)), person.colours), person.palette[:, :3].sum(axis=1), 999
    ).argmin()
    assert [each.tolist() for each in pieces(turned(person, 1 / 8) == eye)] == [
        [[1, 0], [0, 1]]
    ] * 2
