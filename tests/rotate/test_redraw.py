"""What Redraw promises an artist, on drawings of our own."""

from dataclasses import replace

import numpy as np
import pytest

from tests.rotate.samples import COLOURS, FROG, SAMPLE, SHIP, SWORD, sprite_of
from workbench.errors import WorkbenchError
from workbench.pixels.regions import label_regions
from workbench.rotate import turn_frames
from workbench.rotate.artefacts import survey
from workbench.rotate.flaws import judge
from workbench.rotate.methods import METHODS, REDRAW
from workbench.rotate.setups import middle_of
from workbench.rotate.sprite import CLEAR, Pose, Sprite, rgba_of

ANGLES = [step / 48 for step in range(1, 12)]


def pose_of(sprite, angle, **more):
    return Pose(middle_of((sprite.width, sprite.height)), angle, **more)


def turned(sprite, angle, **more):
    return REDRAW.draw(sprite, pose_of(sprite, angle, **more)).cropped().cells


def disc(radius, paint):
    y, x = np.indices((2 * radius, 2 * radius)) - radius + 0.5
    colours = np.where(np.hypot(x, y) < radius, paint(x, y), CLEAR)
    return Sprite(colours.astype(np.int32), COLOURS)


def doubled_corners(line):
    return int((line[1:, 1:] * 1 + line[1:, :-1] + line[:-1, 1:] + line[:-1, :-1] >= 3).sum())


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


def test_a_thin_outline_has_no_doubled_corners():
    solid = disc(11, lambda x, y: 8).colours != CLEAR
    padded = np.pad(solid, 1)
    inner = padded[:-2, 1:-1] & padded[2:, 1:-1] & padded[1:-1, :-2] & padded[1:-1, 2:]
    ball = Sprite(np.select([solid & inner, solid], [8, 0], CLEAR).astype(np.int32), COLOURS)
    assert [doubled_corners(turned(ball, angle) == 0) for angle in ANGLES] == [0] * len(ANGLES)


def test_a_thick_outline_stays_thick():
    ball = disc(12, lambda x, y: np.where(np.hypot(x, y) < 9, 8, 0))
    for angle in ANGLES:
        assert (turned(ball, angle) == 0).sum() == pytest.approx((ball.colours == 0).sum(), rel=0.1)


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
    ball = disc(12, lambda x, y: np.where((x + y) % 2, 1, 12))
    for angle in ANGLES:
        middle = turned(ball, angle)[6:-6, 6:-6]
        assert (middle[1:] != middle[:-1]).all() and (middle[:, 1:] != middle[:, :-1]).all()


def test_a_spin_does_not_wobble_even_with_odd_sides():
    assert survey(FROG, pose_of(FROG, 0), REDRAW).largest_wobble < 0.3


def test_what_stands_still_in_an_animation_does_not_shimmer():
    ship = sprite_of(SAMPLE, SHIP)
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
