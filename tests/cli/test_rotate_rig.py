"""Rigs and second drawings on the command line."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.cli.test_rotate import rotate, trimmed  # noqa: F401
from tests.rotate.rigs import TANK
from tests.rotate.samples import COLOURS, FROG, SWORD
from workbench.errors import WorkbenchError
from workbench.formats.p8 import write_p8
from workbench.formats.sheets import read_animation
from workbench.rotate import turn_rig
from workbench.rotate.sheet import load_sheet
from workbench.rotate.sprite import rgba_of
from workbench.runner import play


@pytest.fixture
def run(rotate):  # noqa: F811
    for each in TANK, TANK.with_suffix(".aseprite"):
        shutil.copy(each, each.name)
    return rotate


def point(sheet, name, frame):
    """Return a slice's place from the pivot, as a game reads it from the JSON."""
    data = json.loads(Path(sheet).read_text())
    (keys,) = (each["keys"] for each in data["meta"]["slices"] if each["name"] == name)
    (key,) = (each for each in keys if each["frame"] == frame)
    anchor, size = data["frames"][frame]["anchor"], data["frames"][frame]["sourceSize"]
    return tuple(round(key["exact"][a] - anchor[a] * size[side], 2) for a, side in ("xw", "yh"))


def test_a_pose_turns_a_layer_by_its_name(run):
    run("tank.aseprite --pose barrel=90deg --pose TURRET=0.25 --angle 0 -o up.png")
    layers = load_sheet(Path("tank.aseprite")).layered.layers
    expected = Image.new("RGBA", (32, 32))
    for name, layer in layers.items():
        canvas = Image.new("RGBA", (32, 32))
        canvas.paste(Image.fromarray(layer.frames[0].pixels), layer.frames[0].corner)
        expected.alpha_composite(canvas.rotate(0 if name == "hull" else 90))
    assert np.array_equal(
        trimmed(read_animation(Path("up.png")).rgba(0)), trimmed(np.array(expected))
    )
    with pytest.raises(WorkbenchError, match="no part 'gun': they are hull, barrel, turret"):
        run("tank.aseprite --pose gun=90deg --angle 0 -o up.png")


def test_a_sheet_has_every_animation_and_a_key_of_each_point_for_each_frame(run):
    run("tank.rotation --bake 4 -o t.png")
    data = json.loads(Path("t.json").read_text())
    assert len(data["frames"]) == 88 and len(data["animations"]["t_scan_3"]) == 16
    first, second = (data["animations"][f"t_fire_{each}"] for each in (0, 1))
    assert [point("t.json", "muzzle", int(each)) for each in first[:2]] == [(15, 0), (11, 0)]
    assert point("t.json", "muzzle", int(second[0])) == (0, -15)


def test_parts_alone_are_few_frames_with_their_points(run):
    run("tank.rotation --bake 4 --parts -o t.png")
    data = json.loads(Path("t.json").read_text())
    assert len(data["frames"]) == 12
    assert point("t.json", "muzzle", int(data["animations"]["t_barrel_2"][0])) == (-15, 0)
    assert point("t.json", "turret", int(data["animations"]["t_hull_1"][0])) == (0, 0)


def test_an_aseprite_export_has_a_layer_for_each_part(run):
    run("tank.rotation --tag scan --angle 30deg -o t.aseprite")
    found, turned = load_sheet(Path("t.aseprite")), turn_rig("tank.rotation", [30 / 360], "scan")
    assert list(found.layered.layers) == ["hull", "barrel", "turret"]
    assert np.array_equal([found.animation.rgba(n) for n in range(16)], turned.frames[0])


def test_a_cart_draws_an_animation_by_its_frame(run):
    Path("game.p8").write_bytes(
        write_p8(b"", b"function _draw() cls(14) t1(64,64,.25,false,17) end")
    )
    assert "scan 0-15, fire 16-21" in run("tank.rotation --bake 4 --name t1 -o game.p8")
    turned = turn_rig("tank.rotation", [0.25], "fire")
    (x, y), drawn = map(int, turned.pivot), turned.frames[0, 1, ..., 3] > 0
    with play("game.p8") as game:
        game.step(2)
        assert np.array_equal(
            np.argwhere(game.screen != 14), np.add(np.argwhere(drawn), (64 - y, 64 - x))
        )


def test_each_direction_is_turned_from_the_nearest_drawing(run):
    frog, sword = (rgba_of(each.colours, COLOURS) for each in (FROG, SWORD))
    Image.fromarray(frog).save("frog.png")
    Image.fromarray(sword).save("sword.png")
    run("frog.png --faces up --drawing 135deg=sword.png --bake 32 --separate -o d.png")
    frames = [trimmed(read_animation(Path(f"d_{each:02}.png")).rgba(0)) for each in range(32)]
    for quarters in range(4):
        assert np.array_equal(frames[(8 + 8 * quarters) % 32], np.rot90(trimmed(frog), quarters))
        assert np.array_equal(frames[(12 + 8 * quarters) % 32], np.rot90(trimmed(sword), quarters))
    is_frog = [(each == COLOURS[11]).all(axis=-1).any() for each in frames]
    assert is_frog[7:10] == [True] * 3 and is_frog[11:14] == [False] * 3
    with pytest.raises(WorkbenchError, match=r"sword\.png"):
        run("frog.png --drawing 45deg=sword.png --angle 0 -o sword.png --force")
