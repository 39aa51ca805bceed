"""A stack's pictures. Expected ones are slices laid over each other, as any game draws them."""

import math

import numpy as np
import pytest

from tests.rotate.samples import COLOURS, FLIPS, drawn
from workbench.errors import WorkbenchError
from workbench.pixels.animation import packed, unpacked
from workbench.pixels.regions import label_regions
from workbench.rotate.finding import reached_from_edge
from workbench.rotate.rig.paints import Paints
from workbench.rotate.slicing import guess_cells
from workbench.rotate.sprite import CLEAR, Patch, Pose, Sprite, rgba_of
from workbench.rotate.stacks import Solid, Stack

ANGLES = [step / 48 + 0.003 for step in range(48)] + [1 / 8, 1 / 12]
CLAY = unpacked([0xFF5080C0, 0xFF30C030])


def turned(voxels, angle=0, pivot=None, palette=COLOURS, pose=None, **chosen):
    solid = Solid([Sprite(each.astype(np.int32), palette) for each in voxels], Stack(**chosen))
    pivot = pivot or (voxels.shape[2] / 2, voxels.shape[1] / 2)
    paints = Paints(palette)
    return solid.turn(Pose(pivot, angle, **pose or {}), paints).picture, paints.palette


def laid(slices):
    count, height, width = slices.shape
    cells = np.full((height + count - 1, width), CLEAR)
    for number, each in enumerate(slices):
        np.copyto(cells[count - 1 - number :][:height], each, where=each != CLEAR)
    return Patch(cells, 0, 0).cropped().cells


def rubble(shape):
    return np.random.default_rng(3).integers(-12, 16, shape).clip(CLEAR)


def ball(radius):
    """Return each voxel's distance from the middle."""
    return np.linalg.norm(np.indices([2 * radius] * 3) - radius + 0.5, axis=0)


@pytest.mark.parametrize("shape", [(5, 8, 12), (4, 7, 9), (3, 6, 9)])
@pytest.mark.parametrize("flips", FLIPS)
def test_quarter_turns_are_the_slices_themselves(shape, flips):
    voxels, pose = rubble(shape), {"flip_x": flips[0], "flip_y": flips[1]}
    flipped = voxels[:, :: -1 if flips[1] else 1, :: -1 if flips[0] else 1]
    for quarter in range(4):
        picture, _ = turned(voxels, quarter / 4, pose=pose)
        assert np.array_equal(picture.cells, laid(np.rot90(flipped, quarter, (1, 2))))


def test_the_pivot_is_on_the_ground():
    assert turned(np.ones((5, 4, 4)))[0].bounds == (-2, -6, 2, 2)
    odd, _ = turned(np.ones((5, 3, 3)), 0.25)
    assert odd.bounds == (-1, -5, 2, 2) and odd.on_pixel


def test_rise_and_scale():
    voxels = rubble((4, 6, 6))
    assert np.array_equal(turned(voxels, rise=3)[0].cells, laid(voxels.repeat(3, 0)))
    doubled = voxels.repeat(2, 0).repeat(2, 1).repeat(2, 2)
    assert np.array_equal(turned(voxels, pose={"scale": 2})[0].cells, laid(doubled))
    assert turned(np.ones((8, 4, 4)), rise=0.5)[0].cells.shape == (7, 4)


def test_a_box_has_straight_edges_and_even_stripes():
    voxels = np.broadcast_to(np.arange(6)[:, None, None], (6, 12, 24))
    for angle in ANGLES:
        picture, _ = turned(voxels, angle)
        y, x = np.indices(picture.cells.shape) + 0.5
        x, y = x + picture.left, y + picture.top + 5
        cosine, sine = math.cos(angle * math.tau), math.sin(angle * math.tau)
        inside = np.minimum(12 - abs(x * cosine - y * sine), 6 - abs(x * sine + y * cosine))
        assert (picture.cells[inside > 0.5] == 5).all()
        assert (picture.cells[inside < -0.01] != 5).all()
        for column in picture.cells.T:
            assert column[column != CLEAR][-6:].tolist() in ([], [5, 4, 3, 2, 1, 0])


@pytest.mark.parametrize("inside", [CLEAR, 7], ids=["hollow", "filled"])
def test_nothing_under_the_skin_shows(inside):
    solid = np.pad(ball(9) < 9, 1)
    around = [np.roll(solid, step, axis) for step in (-1, 1) for axis in range(3)]
    voxels = np.where(np.all(around, axis=0), inside, np.where(solid, 8, CLEAR))
    voxels[1:4][voxels[1:4] == 8] = 2
    for angle in 0, *ANGLES:
        cells = turned(voxels, angle)[0].cells
        assert np.array_equal(reached_from_edge(cells == CLEAR), cells == CLEAR)
        assert set(cells[:-3].ravel()) == {8, CLEAR}


def test_a_diagonal_fence_has_no_gaps():
    fence = np.where(np.eye(16), np.arange(16) % 2 + 8, CLEAR)
    for angle in ANGLES:
        assert (turned(np.stack([fence] * 4), angle)[0].cells != CLEAR).any(axis=0).all()


def test_a_mast_is_one_pixel_wide_at_every_angle():
    voxels = np.full((7, 12, 12), CLEAR)
    voxels[0], voxels[1:, 3, 8] = 1, 7
    for angle in ANGLES:
        rows, columns = np.nonzero(turned(voxels, angle)[0].cells == 7)
        assert len(rows) == 6 and len(set(columns)) == 1


def test_the_outline_goes_round_the_whole_and_changes_nothing_within():
    voxels = np.where(ball(5) < 5, 8, CLEAR)
    plain, outlined = turned(voxels, 0.1)[0], turned(voxels, 0.1, outline="#000000")[0]
    body = plain.within(outlined.bounds) != CLEAR
    ring = np.any([np.roll(body, step, axis) for step in (-1, 1) for axis in (0, 1)], axis=0)
    assert np.array_equal(outlined.cells, np.where(body, 8, np.where(ring, 0, CLEAR)))


@pytest.mark.parametrize("quarter", range(4))
def test_shaded_sides_are_lighter_on_the_left_whichever_way_it_points(quarter):
    picture, palette = turned(np.zeros((10, 16, 16)), quarter / 4 + 1 / 8, None, CLAY, shaded=True)
    top, left, right = (palette[picture.at(*each)] for each in ((0, -9), (-6, 1), (5, 1)))
    assert top.tolist() == CLAY[0].tolist() and top.sum() > left.sum() > right.sum()
    assert label_regions(picture.cells, CLEAR)[1] == 3


def test_art_in_pico8s_colours_is_shaded_in_them():
    voxels = np.broadcast_to(np.arange(16), (6, 8, 16))
    picture, palette = turned(voxels, shaded=True)
    assert set(packed(palette[picture.cells]).ravel()) <= set(packed(COLOURS))
    assert (picture.cells[-1, 2:] != picture.cells[0, 2:]).all()


def test_glass_shows_what_is_behind_it():
    palette = np.array([(200, 0, 0, 255), (0, 0, 200, 128)], np.uint8)
    picture, palette = turned(np.arange(2).repeat(16).reshape(2, 4, 4), palette=palette)
    assert rgba_of(picture.cells, palette)[2, 2].tolist() == [100, 0, 100, 255]


def test_the_silhouette_is_the_ground_under_every_slice():
    slices = [drawn("... .4. ..."), drawn("bbb b.b .b.")]
    found = Solid(slices, Stack()).turn(Pose((1.5, 1.5)), Paints(COLOURS)).silhouette
    assert (found.cells != CLEAR).tolist() == [[1, 1, 1], [1, 1, 1], [0, 1, 0]]


@pytest.mark.parametrize("rise", [0, 9, math.nan])
def test_a_bad_rise_is_refused(rise):
    with pytest.raises(WorkbenchError, match="expected a rise"):
        Stack(rise=rise)


@pytest.mark.parametrize("shape", [(12, 9, 20), (9, 24, 10), (16, 16, 16), (3, 12, 40)])
def test_cells_are_found_in_rows_and_columns_though_they_touch(shape):
    _, height, width = shape
    z, y, x = np.indices(shape)
    inset = z // 3
    filled = (y >= inset) & (y < height - inset) & (x >= 2 * inset) & (x < width - inset)
    voxels = (filled * (1 + z // 2 + 20 * (x < width // 3) + 40 * (y < 2))).astype(np.uint32)
    assert guess_cells(np.vstack(voxels[::-1])).cell == (width, height)
    assert guess_cells(np.hstack(voxels)).cell == (width, height)
