"""The verdict that Compare gives, on pictures whose flaws are known."""

from dataclasses import replace

import numpy as np
import pytest

from tests.rotate.samples import COLOURS, FROG, SWORD, drawn
from workbench.rotate.flaws import judge
from workbench.rotate.methods import METHODS
from workbench.rotate.sprite import CLEAR, Patch, Pose, Sprite

LINE = Sprite(np.full((1, 20), 7, np.int32), COLOURS)
ONE_IN_TWO = np.arctan(0.5) / (2 * np.pi)
FACE = drawn("bbbbbbb bbbbbbb b1bbb1b b1bbb1b bbbbbbb bbbbbbb")


def rising_line(steps):
    """Return LINE's sources, drawn up and to the right from the pivot in these steps."""
    rows = np.repeat(np.arange(len(steps))[::-1], steps)
    cells = np.full((len(steps), len(rows)), CLEAR, np.int32)
    cells[rows, range(len(rows))] = np.linspace(0, 19, len(rows)).round()
    return Patch(cells, 0, -len(steps))


def test_each_flaw_is_found_where_it_is():
    ring = drawn("00000 07770 07870 07770 00000")
    sources = np.pad(ring.sources, 1, constant_values=CLEAR)
    # A white pixel in two places of the outline, the red one painted over, and a spur.
    sources[1, 2] = sources[5, 2] = sources[3, 3] = 6
    sources[3, 6] = 4
    verdict = judge(ring, Pose((2, 2)), Patch(sources, -3, -3))
    assert str(verdict) == "2 gaps, 1 bump, 1 break, 1 lost"
    assert [boxes.tolist() for boxes in verdict.flaws[:4]] == [
        [[-1, -2, 0, -1], [-1, 2, 0, 3]],
        [[3, 0, 4, 1]],
        [[-2, -2, -1, 3]],
        [[0, 0, 1, 1]],
    ]


@pytest.mark.parametrize(
    ("steps", "bent"),
    [([2] * 9, False), ([2, 2, 2, 2, 1, 2, 2, 2, 2], False), ([2, 2, 1, 3, 1, 3, 2, 2, 2], True)],
)
def test_a_line_is_bent_if_no_ruler_gives_its_steps(steps, bent):
    verdict = judge(LINE, Pose((0, 0.5), ONE_IN_TWO), rising_line(steps))
    assert bool(verdict.counts["bent"]) == bent
    assert all(4 <= left <= 12 for left, *_ in verdict.flaws.bent)


@pytest.mark.parametrize("flip_x", [False, True])
def test_plain_sampling_bends_no_level_edge(flip_x):
    bar = Sprite(np.repeat(np.array([[0], [7], [6], [6], [0]], np.int32), 30, 1), COLOURS)
    for step in range(1, 40):
        pose = Pose((15, 2), step / 41, flip_x)
        assert not judge(bar, pose, METHODS["tline"].turn(bar, pose)).counts["bent"]


def test_twins_that_differ_are_marked_together():
    sources = FACE.sources
    sources[3, 5], sources[2, 4] = sources[2, 4], sources[3, 5]
    verdict = judge(FACE, Pose((0, 0)), Patch(sources, 0, 0))
    assert (str(verdict), verdict.flaws.unlike.tolist()) == ("1 unlike pair", [[1, 2, 6, 4]])


def test_twins_may_face_each_other():
    face = drawn("bbbbbbbb b11bb11b b1bbbb1b bbbbbbbb")
    assert judge(face, Pose((0, 0)), Patch(face.sources, 0, 0)).is_clean


@pytest.mark.parametrize("sprite", [FROG, SWORD])
def test_a_picture_at_the_wrong_angle_says_so(sprite):
    for degrees, words in (0, "No flaws"), (90, "No flaws"), (10, "10° off"), (240, "30° off"):
        pose = Pose((6, 6), degrees / 360)
        assert str(judge(sprite, pose, METHODS["quarter"].turn(sprite, pose))) == words
        for key in "redraw", "rotsprite", "shears":
            assert not judge(sprite, pose, METHODS[key].turn(sprite, pose)).degrees_off


def test_an_empty_frame_has_no_flaws():
    empty, pose = replace(FACE, colours=np.full((3, 3), CLEAR, np.int32)), Pose((1, 1), 0.1)
    assert judge(empty, pose, METHODS["redraw"].turn(empty, pose)).is_clean
