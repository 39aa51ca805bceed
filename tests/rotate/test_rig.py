import json
import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from tests.formats.test_animations import BLUE, RED
from tests.rotate.rigs import (
    ARM_LASSO,
    FIGHTER,
    TANK,
    WAVING_RGBA,
    as_drawn,
    flat,
    layered,
    reel,
    sample,
)
from tests.rotate.samples import COLOURS, baked
from workbench.errors import WorkbenchError
from workbench.pixels.regions import label_regions
from workbench.rotate import turn_rig
from workbench.rotate.methods import METHODS
from workbench.rotate.neighbours import beside, touching
from workbench.rotate.rig import editing, making
from workbench.rotate.rig.model import MOST_PARTS, Part, Rig, RigPoint, Source
from workbench.rotate.rig.plan import plan
from workbench.rotate.rig.puppet import puppet_of
from workbench.rotate.rig.reaching import limbs_above, reach
from workbench.rotate.rig.shapes import inks_of, likely_joint
from workbench.rotate.rig.sources import Reader
from workbench.rotate.rig.tracks import Keyframe, Motion, Track
from workbench.rotate.setup_files import encode_setup, read_setup
from workbench.rotate.sheet import load_sheet
from workbench.rotate.sprite import CLEAR, rgba_of

GLASS = 0, 255, 0, 128
ROBOT = [
    ("base", (2, 2, 12, RED)),
    ("gun", None),
    ("/mount", (5, 5, 5, BLUE)),
    ("/lens", (8, 6, 7, GLASS)),
    ("flag", (1, 1, 3, BLUE)),
]


def posed(setup, **values):
    rig = setup.rig
    for key, value in values.items():
        rig = editing.posed(rig, *key.split("_"), value)
    return replace(setup, rig=rig)


def with_arm(sheet, setup, lasso=ARM_LASSO):
    art, reader = puppet_of(sheet, setup).art, Reader(sheet, setup.selection)
    return replace(setup, rig=making.with_cut(setup.rig, art, reader, lasso)[0])


def test_groups_give_parents_and_slices_give_joints_and_points(tmp_path):
    slices = {"MOUNT": (7, 7), "eye": (9, 7), "tow": (3, 12)}
    sheet, setup = layered(tmp_path / "robot.ase", ROBOT, slices)
    parents = {each.name: each.parent for each in setup.rig.parts}
    assert parents == {"base": "", "mount": "base", "lens": "mount", "flag": "base"}
    art = puppet_of(sheet, setup).art
    assert art.parts["mount"].joint == (7.5, 7.5)
    assert art.points == {"eye": ("lens", (9.5, 7.5)), "tow": ("base", (3.5, 12.5))}


@pytest.mark.parametrize("method", METHODS)
def test_at_rest_a_rig_is_its_picture(tmp_path, method):
    robot = layered(tmp_path / "robot.ase", ROBOT, {"mount": (7, 7)})
    sheet, whole = flat(tmp_path / "waving.png")
    for sheet, setup in robot, (sheet, with_arm(sheet, whole)), sample(FIGHTER, motions=()):  # noqa: B020
        assert np.array_equal(
            as_drawn(sheet, setup.using(METHODS[method])), sheet.animation.rgba(0)
        )


def test_saving_the_art_again_keeps_the_rig(tmp_path):
    path = tmp_path / "robot.ase"
    setup = posed(layered(path, ROBOT)[1], mount_angle=30)
    setup = replace(setup, rig=editing.without_part(setup.rig, "flag"))
    (tmp_path / "robot.rotation").write_bytes(encode_setup(setup, load_sheet(path), tmp_path))
    assert read_setup(tmp_path / "robot.rotation")[1] == setup
    layered(path, [*ROBOT, ("hat", (0, 9, 2, RED))])
    rig = read_setup(tmp_path / "robot.rotation")[1].rig
    assert (list(rig.named), rig.pose) == (["base", "mount", "lens", "hat"], setup.rig.pose)
    layered(path, ROBOT[:3])
    with pytest.raises(WorkbenchError, match=r"'lens'.* has no layer 'gun/lens'"):
        turn_rig(tmp_path / "robot.rotation", [0])


def test_a_quarter_turn_of_a_part_is_that_layer_turned():
    sheet, setup = sample(TANK, motions=())
    cels = (reel(sheet, posed(setup, turret_angle=each)).rendered[0][0] for each in (0, 90))
    before, after = (
        {name: cel.patch.within((-16, -16, 16, 16)) for name, cel in each.cels.items()}
        for each in cels
    )
    assert np.array_equal(after["hull"], before["hull"])
    for name in "turret", "barrel":
        assert np.array_equal(after[name], np.rot90(before[name]))


@pytest.mark.parametrize("method", METHODS)
def test_a_joint_neither_gapes_nor_slips_and_the_rest_holds_still(tmp_path, method):
    sheet, setup = flat(tmp_path / "waving.png")
    setup = with_arm(sheet, setup.using(METHODS[method]))
    keys = Keyframe(0, -80, "linear"), Keyframe(7, 80)
    swing = Motion("swing", 8, tracks=(Track("part", "angle", keys),))
    turned = reel(sheet, replace(setup, rig=replace(setup.rig, motions=(swing,))), 0, 0.06, 0.125)
    for frames in turned.rendered:
        assert len({each.points["part"] for each in frames}) == 1
        for each in frames:
            assert label_regions(each.picture.cells != CLEAR, False)[1] == 1
        bodies = {each.cels["body"].patch.within((-30, -30, 30, 30)).tobytes() for each in frames}
        assert len(bodies) == 1


@pytest.mark.parametrize("quarters", [2, 3, 6])
def test_scaled_parts_show_what_lies_under_each_pixels_middle(quarters):
    sheet, setup = sample(FIGHTER, motions=())
    rows, columns = ((4 * np.arange(n * quarters // 4) + 2) // quarters for n in setup.size[::-1])
    wanted = Image.fromarray(sheet.animation.rgba(0)[np.ix_(rows, columns)])
    found = reel(sheet, replace(setup, scale=quarters / 4).using(METHODS["rotsprite"]))
    shown = rgba_of(found.pictures[0][0].cells, found.palette)
    assert np.array_equal(shown, wanted.crop(wanted.getbbox()))


@pytest.mark.parametrize("offset", [0, 12])
def test_art_that_is_saved_enlarged_is_cut_as_it_was_drawn(tmp_path, offset):
    pictures = []
    for times in 1, 3:
        sheet, setup = flat(tmp_path / "a.png", WAVING_RGBA.repeat(times, 0).repeat(times, 1))
        setup = with_arm(sheet, setup, tuple((x * times, y * times) for x, y in ARM_LASSO))
        found = reel(sheet, posed(replace(setup, scale=1 / times), part_y=offset * times))
        pictures.append(rgba_of(found.pictures[0][0].cells, found.palette))
    assert np.array_equal(*pictures)


def test_a_cut_closes_both_outlines(tmp_path):
    sheet, setup = flat(tmp_path / "waving.png")
    setup = with_arm(sheet, setup)
    assert math.dist(setup.rig.named["part"].joint, (9.5, 5.5)) < 1.5
    body = as_drawn(sheet, posed(setup, part_y=40))
    is_drawn = body[..., 3] > 0
    rim = is_drawn & ~beside(is_drawn).all(axis=0)
    assert (body[rim] == COLOURS[0]).all() and not is_drawn[:, 11:].any()
    assert np.array_equal(body[:, :9], WAVING_RGBA[:, :9])


def test_a_limbs_joint_is_in_the_middle_of_where_it_joins_on():
    body, arm = np.zeros((2, 30, 30), np.bool_)
    body[:, :10], arm[2:8, 10:] = True, True
    assert abs(likely_joint(arm, body)[1] - 5) <= 0.5


def test_an_outline_may_be_in_two_shades_of_black():
    crate = np.full((12, 12), 0xFF3060A0, np.uint32)
    crate[::2], crate[:, ::11], crate[-1] = 0xFF101010, 0xFF101010, 0xFF101010
    crate[:, 6:][crate[:, 6:] == 0xFF101010] = 0xFF212121
    crate[1:-1, 2:10:7] = 0xFF101010, 0xFF212121
    assert set(inks_of(crate)) == {0xFF101010, 0xFF212121}


def test_a_bent_limb_has_a_closed_outline_with_no_whisker(tmp_path):
    sheet, setup = flat(tmp_path / "waving.png")
    setup = with_arm(sheet, setup)
    for angle in range(-80, 81, 20):
        cells = reel(sheet, posed(setup, part_angle=angle)).pictures[0][0].cells
        is_drawn = cells != CLEAR
        assert (cells[is_drawn & ~beside(is_drawn).all(axis=0)] == 0).all(), angle
        assert touching(touching(cells > 0))[cells == 0].all(), angle


def test_the_hole_behind_a_patch_takes_the_colour_round_it(tmp_path):
    pixels = WAVING_RGBA.copy()
    pixels[4:7, 3:6] = COLOURS[10]
    sheet, setup = flat(tmp_path / "badge.png", pixels)
    setup = with_arm(sheet, setup, ((3, 4), (6, 4), (6, 7), (3, 7)))
    assert np.array_equal(as_drawn(sheet, posed(setup, part_y=40)), WAVING_RGBA)


def test_a_cut_takes_along_what_hung_on_its_pixels(tmp_path):
    sheet, setup = flat(tmp_path / "waving.png")
    setup = replace(setup, rig=Rig(points=(RigPoint("elbow", "body", (13.5, 5.5)),)))
    hand = (19, 1), (25, 1), (25, 9), (19, 9)
    rig = with_arm(sheet, with_arm(sheet, setup, hand)).rig
    assert [each.name for each in rig.lineage("part")] == ["part", "part 2", "body"]
    assert rig.points[0].part == "part 2"


def test_keys_ease_hold_and_loop():
    def values(ease, loops, channel="angle"):
        track = Track("body", channel, (Keyframe(0, 0, ease), Keyframe(4, 16, "linear")))
        motion = Motion("", 8, loops=loops, tracks=(track,))
        return [motion.values_at(each)["body", channel] for each in range(8)]

    assert values("linear", True) == [0, 4, 8, 12, 16, 12, 8, 4]
    assert values("in", False) == [0, 1, 4, 9, 16, 16, 16, 16]
    assert values("out", False)[:5] == [0, 7, 12, 15, 16]
    assert values("smooth", False)[:5] == [0, 2.5, 8, 13.5, 16]
    assert values("hold", False) == values("linear", True, "order") == [0] * 4 + [16] * 4


def test_flip_order_limits_and_staying_upright():
    sheet, setup = sample(TANK, motions=())

    def rendered(setup, angle=0):
        return reel(sheet, setup, angle).rendered[0][0]

    assert rendered(setup).points["muzzle"] == (15, 0)
    assert rendered(posed(setup, turret_flip=1)).points["muzzle"] == (-15, 0)
    assert list(rendered(posed(setup, turret_order=-2)).cels) == ["turret", "hull", "barrel"]
    limited = replace(setup, rig=editing.with_part(setup.rig, "turret", limits=(0, 90)))
    assert rendered(posed(limited, turret_angle=170)).points["muzzle"] == (0, -15)
    upright = replace(setup, rig=editing.with_part(setup.rig, "turret", upright=True))
    assert rendered(upright, 0.25).points["muzzle"] == (15, 0)
    assert not upright.rig.turns_rigidly


@pytest.mark.parametrize("goal", [(8, -8), (3, -13), (9, -2)])
def test_two_parts_bend_to_put_a_hand_on_its_goal(goal):
    sheet, setup = sample(FIGHTER, motions=())
    puppet = puppet_of(sheet, setup)
    postures = puppet.postures(0)
    placed = plan(puppet, setup.pose, postures)
    angles = reach(placed, postures, limbs_above(setup.rig, "forearm"), placed["sword"].at, goal)
    bent = postures | {name: postures[name]._replace(angle=each) for name, each in angles.items()}
    assert set(angles) == {"arm", "forearm"}
    assert plan(puppet, setup.pose, bent)["sword"].at == pytest.approx(goal, abs=0.05)


def test_a_part_from_another_file_plays_its_own_frames(tmp_path):
    sheet, setup = flat(tmp_path / "waving.png")
    lights = np.array([[RED, BLUE]], np.uint8)
    cells = flat(tmp_path / "lamp.png", lights)[1].selecting(corners=((0, 0), (1, 0)), size=(1, 1))
    lamp = Part("lamp", "body", (2, 2), Source(str(tmp_path / "lamp.png"), cells.selection), (2, 2))
    setup = replace(setup, rig=Rig((Part("body"), lamp)))
    assert [tuple(as_drawn(sheet, setup, each)[2, 2]) for each in (0, 1)] == [RED, BLUE]
    assert tuple(as_drawn(sheet, posed(setup, lamp_frame=1))[2, 2]) == BLUE
    (tmp_path / "lamp.png").unlink()
    with pytest.raises(WorkbenchError, match=r"the part 'lamp'.*lamp\.png"):
        puppet_of(sheet, setup)


def test_a_retouch_stays_with_its_animation_when_another_goes():
    sheet, setup = sample(TANK)
    setup = replace(setup.using(METHODS["tline"]), directions=4)
    retouches = baked(sheet, setup).painted(0, 17, [(0, 0)], 10)
    again = baked(sheet, setup.playing("fire"), retouches=retouches)
    assert [each.at(0, 0) == 10 for each in again.pictures[0]] == [n == 1 for n in range(6)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda parts: parts[0].update(parent="barrel"), "loop: 'hull' hangs on 'barrel'"),
        (lambda parts: parts[1].update(name="turret"), "two parts or points are called 'turret'"),
        (lambda parts: parts[1].update(parent="tower"), "hangs on the part 'tower'"),
        (lambda parts: parts[2]["source"].update(layer="lid"), "no layer 'lid'"),
        (lambda parts: parts[1].update(joint=[9e4, 0]), "the limit is"),
        (lambda parts: parts.extend({"name": str(n)} for n in range(MOST_PARTS)), "128 parts"),
    ],
)
def test_a_bad_rig_is_refused_with_its_cause(tmp_path, change, message):
    values = json.loads(TANK.read_text()) | {"source": str(TANK.with_suffix(".aseprite"))}
    change(values["rig"]["parts"])
    (tmp_path / "bad.rotation").write_text(json.dumps(values))
    with pytest.raises(WorkbenchError, match=message):
        turn_rig(tmp_path / "bad.rotation", [0])


def test_python_poses_a_layered_file():
    turned = turn_rig(TANK, [0, 0.5], "fire", {"Turret": 0.25})
    assert turned.frames.shape[:2] == (2, 6) and turned.durations == (70,) * 6
    muzzle = turned.points["muzzle"] - turned.pivot
    assert muzzle[:, :2].tolist() == [[[0, -15], [0, -11]], [[0, 15], [0, 11]]]
