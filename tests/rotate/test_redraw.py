"""What Redraw promises an artist, on drawings of our own."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from tests.rotate.drawings import (
    BLADE,
    CONFETTI,
    CRATE,
    CURL,
    EGG,
    IMP,
    KEY,
    MELON,
    OWL,
    PALE_EGG,
    ROBOT,
    SNAIL,
    outlined,
    oval,
    sprite_from,
    striped,
)
from tests.rotate.measures import (
    ANGLES,
    dents,
    doubled_corners,
    holes,
    pieces,
    pose_of,
    sources_of,
    spurs,
    turned,
)
from tests.rotate.samples import COLOURS, FROG, SAMPLE, SHIP, SWORD, baked, sprite_of
from workbench.errors import WorkbenchError
from workbench.pixels.animation import Animation
from workbench.pixels.regions import label_regions
from workbench.rotate import turn_frames
from workbench.rotate.artefacts import survey
from workbench.rotate.flaws import judge
from workbench.rotate.methods import METHODS, REDRAW
from workbench.rotate.opening import whole_setup
from workbench.rotate.setups import Retouch
from workbench.rotate.sheet import Sheet
from workbench.rotate.sprite import CLEAR, Pose, Sprite, rgba_of

SHIP_SPRITE = sprite_of(SAMPLE, SHIP)


def through_a_spin(measure, *sprites):
    """Add up a measure of each picture of a quarter turn."""
    return sum(measure(turned(sprite, angle), sprite) for sprite in sprites for angle in ANGLES)


def shape_areas(sprite, sources):
    shapes, count = label_regions(sprite.colours, CLEAR)
    return np.bincount(np.append(shapes, 0)[sources].ravel(), minlength=count + 1)[1:]


@pytest.mark.parametrize("sprite", [FROG, SWORD])
def test_outlines_stay_closed_and_nothing_breaks_or_vanishes(sprite):
    def flaws(method):
        poses = (pose_of(sprite, angle) for angle in ANGLES)
        return np.sum(
            [
                list(judge(sprite, pose, method.turn(sprite, pose)).counts.values())[:4]
                for pose in poses
            ],
            axis=0,
        )

    gaps, bumps, breaks, lost = flaws(REDRAW)
    assert gaps == lost == 0 and bumps + breaks <= 0.3 * len(ANGLES)
    assert flaws(METHODS["rotsprite"]).sum() > len(ANGLES)


def test_eyes_keep_their_size_through_a_spin():
    for angle in ANGLES:
        cells = turned(FROG, angle)
        assert ((cells == 7).sum(), (cells == 1).sum()) == (2, 4)


def test_a_thin_outline_has_few_doubled_corners():
    assert through_a_spin(lambda cells, _: doubled_corners(cells == 0), MELON) <= len(ANGLES)
    plank = outlined(striped(20, 0, 7, 6, 13, 5, 4, 0))
    assert sum(doubled_corners(turned(plank, angle) == 0) for angle in ANGLES[3:8]) <= 3 * 5


def test_a_thick_outline_stays_thick():
    ball = sprite_from(oval(24, 20, lambda x, y: np.where(np.hypot(x / 9, y / 7) < 1, 8, 0)))
    for angle in ANGLES:
        assert (turned(ball, angle) == 0).sum() == pytest.approx((ball.colours == 0).sum(), rel=0.1)


def test_a_curve_stays_even():
    assert through_a_spin(lambda cells, _: dents(cells != CLEAR), MELON) == 0
    assert through_a_spin(lambda cells, _: dents(cells != CLEAR), OWL) <= 3 * len(ANGLES)


def test_a_neat_silhouette_grows_no_spurs():
    def bumps(cells, _):
        solid = np.pad(cells != CLEAR, 2)
        return spurs(solid) + spurs(~solid)

    assert through_a_spin(bumps, CRATE, BLADE) == 0
    # These have notches between their limbs, which must not turn up elsewhere.
    assert through_a_spin(bumps, ROBOT, OWL) <= 2 * len(ANGLES)
    assert through_a_spin(bumps, SHIP_SPRITE, SWORD) <= 2.5 * len(ANGLES)


def test_no_pixel_floats_off_to_save_itself():
    spin = (turned(SHIP_SPRITE, step / 36) for step in range(1, 9))
    assert [len(pieces(cells != CLEAR)) for cells in spin] == [1] * 8


def test_the_edge_between_two_close_colours_stays_smooth():
    assert through_a_spin(lambda cells, _: spurs(cells == 9), PALE_EGG) <= len(ANGLES)


def test_the_area_stays_within_a_hundredth():
    def change(cells, sprite):
        return abs((cells != CLEAR).sum() / (sprite.colours != CLEAR).sum() - 1)

    assert through_a_spin(change, EGG, SHIP_SPRITE) / (2 * len(ANGLES)) < 0.01


def test_a_curved_line_is_not_worn_away():
    assert through_a_spin(lambda cells, _: (cells == 7).sum(), CURL) == pytest.approx(
        (CURL.colours == 7).sum() * len(ANGLES), rel=0.03
    )


def test_a_spiral_neither_breaks_nor_closes():
    def changes(cells, sprite):
        counts = [[holes(each == 9), len(pieces(each == 4))] for each in (cells, sprite.colours)]
        return abs(np.subtract(*counts)).sum()

    assert through_a_spin(changes, SNAIL) <= 3


def test_the_ring_of_a_small_key_stays_open_inside_and_closed_round():
    assert through_a_spin(lambda cells, _: holes(cells != CLEAR) != 1, KEY) <= 1

    def hole(cells, _):
        regions = label_regions(
            np.pad(cells == CLEAR, 1, constant_values=True), False, at_corners=False
        )[0]
        return (regions > 1).sum()

    assert through_a_spin(hole, KEY) >= 0.9 * hole(KEY.colours, KEY) * len(ANGLES)


def test_shapes_of_one_colour_seldom_run_together():
    def merged(cells, sprite):
        return label_regions(sprite.colours, CLEAR)[1] - label_regions(cells, CLEAR)[1]

    assert through_a_spin(merged, SHIP_SPRITE) <= len(ANGLES)


def test_small_shapes_keep_their_size():
    drawn = shape_areas(SHIP_SPRITE, SHIP_SPRITE.sources)
    spin = np.array([shape_areas(SHIP_SPRITE, sources_of(SHIP_SPRITE, a).cells) for a in ANGLES])
    assert abs(spin - drawn)[:, drawn <= 8].sum(axis=1).mean() < 4


def test_a_thin_handle_keeps_its_length():
    assert through_a_spin(lambda cells, _: (cells == 4).sum(), SWORD) >= 2.8 * len(ANGLES)


def test_hardly_a_pixel_of_confetti_is_lost():
    spin = np.array([shape_areas(CONFETTI, sources_of(CONFETTI, a).cells) for a in ANGLES])
    assert (spin == 0).mean() < 0.01


def test_each_pixel_names_a_source_close_under_it():
    for angle in ANGLES:
        pose, sources = pose_of(CRATE, angle), sources_of(CRATE, angle)
        y, x = np.divmod(sources.cells[sources.cells != CLEAR], CRATE.width)
        wanted = (np.column_stack([x, y]) + 0.5 - pose.pivot) @ pose.matrix.T
        places = np.argwhere(sources.cells != CLEAR)[:, ::-1] + 0.5 + sources.bounds[:2]
        assert np.hypot(*(places - wanted).T).mean() < 0.5


def test_a_tiny_sprite_without_an_outline_keeps_its_limbs():
    for angle in ANGLES:
        cells = turned(IMP, angle)
        assert [len(pieces(cells == colour)) for colour in (10, 15, 1)] == [2, 2, 2]


@pytest.mark.parametrize("line", [np.eye(17), np.ones((1, 20)), np.eye(8).repeat(2, 1)])
def test_a_bare_line_stays_joined_thin_and_as_long(line):
    sprite = Sprite(np.where(line, 7, CLEAR).astype(np.int32), COLOURS)
    for angle in ANGLES:
        cells = turned(sprite, angle)
        assert label_regions(cells, CLEAR)[1] == 1 and not doubled_corners(cells == 7)
        assert np.hypot(*cells.shape) == pytest.approx(np.hypot(*line.shape), abs=2.5)


def test_a_symmetric_sprite_is_symmetric_at_45_degrees_about_any_pivot():
    for pivot in (7.5, 6.5), (7, 6), (0, 13):
        cells = REDRAW.draw(FROG, Pose(pivot, 0.125)).cropped().cells
        assert np.array_equal(cells, cells.T)
    upright = turned(SWORD, 0.125)
    assert np.array_equal(upright, upright[:, ::-1]) and (upright == 7).sum(axis=1).max() == 1


def test_dithering_stays_a_checkerboard():
    ball = sprite_from(oval(24, 24, lambda x, y: np.where((x + y) % 2, 1, 12)))
    for angle in ANGLES:
        middle = turned(ball, angle)[6:-6, 6:-6]
        assert (middle[1:] != middle[:-1]).all() and (middle[:, 1:] != middle[:, :-1]).all()


def test_a_spin_does_not_wobble_even_with_odd_sides():
    assert survey(FROG, pose_of(FROG, 0), REDRAW).largest_wobble < 0.3


def test_what_stands_still_in_an_animation_does_not_shimmer():
    ship = SHIP_SPRITE
    blinking = replace(ship, colours=ship.colours.copy())
    blinking.colours[11:13, 21:23] = 11
    pose = Pose((12, 12), 0.09)
    first, second, third = REDRAW.turn_all((ship, blinking, ship), pose)
    rows, columns = np.nonzero(first.coloured(ship).cells != second.coloured(blinking).cells)
    x, y = pose.to_screen(22, 12)
    assert 0 < np.hypot(columns + first.left + 0.5 - x, rows + first.top + 0.5 - y).max() < 5
    assert np.array_equal(first.cells, third.cells)


@pytest.mark.parametrize("scale", [0.4, 0.75, 1.5, 2, 2.5])
def test_scaling_keeps_the_outline_closed(scale):
    pose = pose_of(FROG, 0.06, scale=scale)
    sources = REDRAW.turn(FROG, pose)
    area = (sources.coloured(FROG).cells != CLEAR).sum()
    assert area == pytest.approx((FROG.colours != CLEAR).sum() * scale**2, rel=0.15)
    assert judge(FROG, pose, sources).counts["gaps"] == 0 or scale < 0.5


def test_the_python_call_takes_rgba_and_gives_rgba():
    rgba = rgba_of(FROG.colours, COLOURS)
    rgba[..., 3] //= 2
    result = turn_frames([rgba, rgba[::-1]], [0.25, 0.1])
    left, top = int(result.pivot[0] - 6.5), int(result.pivot[1] - 7.5)
    assert result.frames.shape[:2] == (2, 2)
    assert np.array_equal(result.frames[0, 0, top : top + 15, left : left + 13], np.rot90(rgba))
    assert set(np.unique(result.frames[1, ..., 3])) == {0, 127}
    with pytest.raises(WorkbenchError, match="expected uint8 RGBA"):
        turn_frames(rgba[..., :3], [0])


def test_retouches_that_an_earlier_version_saved_stay_on_their_pixels():
    """The numbers are what version 0.1.0 stored for pixels painted on 16 directions."""
    painted = {(1, 3, -2): (1, 11.04, 5.8), (2, -4, 1): (2, 3.96, 4.38), (7, 0, 5): (1, 9.41, 1.88)}
    retouches = [
        Retouch((0, 0, 0), Fraction(step, 16), x, y, "#123456") for step, x, y in painted.values()
    ]
    sheet = Sheet(Animation(rgba_of(FROG.colours, COLOURS)[np.newaxis]), "frog.png")
    setup = replace(whole_setup(sheet), directions=16)
    plain, bake = baked(sheet, setup), baked(sheet, setup, retouches=tuple(retouches))
    for direction, x, y in painted:
        before, after = (
            each.palette[each.pictures[direction][0].at(x, y)] for each in (plain, bake)
        )
        assert before.tolist() != after.tolist() == [0x12, 0x34, 0x56, 255]
