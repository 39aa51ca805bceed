import struct
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from tests.rotate.test_light import INK, PALETTE, egg, egg_normals, quilt
from workbench.errors import WorkbenchError
from workbench.formats.aseprite_writing import Drawn, encode_aseprite
from workbench.rotate import turn_frames
from workbench.rotate.bake import bake
from workbench.rotate.light.choices import Light
from workbench.rotate.opening import whole_setup
from workbench.rotate.reel import Reel
from workbench.rotate.rig.model import Cut, Part, Rig
from workbench.rotate.rig.puppet import puppet_of
from workbench.rotate.setup_files import encode_setup, read_setup
from workbench.rotate.sheet import load_sheet
from workbench.rotate.sprite import CLEAR, rgba_of

BOX = -16, -16, 16, 16


def saved(path, colours):
    Image.fromarray(colours if colours.ndim == 3 else rgba_of(colours, PALETTE)).save(path)
    return path


def opened(path, rig=Rig(light=Light())):  # noqa: B008
    sheet = load_sheet(path)
    return sheet, replace(whole_setup(sheet), pivot=(16, 16), directions=4, rig=rig)


def baked(sheet, setup):
    return bake(puppet_of(sheet, setup), setup)


def likeness(result, direction, colours):
    found = rgba_of(result.pictures[direction][0].within(BOX), result.palette)
    return (found == rgba_of(colours, PALETTE)).all(axis=2)[~np.isin(colours, [CLEAR, INK])].mean()


def test_turn_frames_keeps_the_light_when_asked():
    picture = rgba_of(egg(), PALETTE)
    kept, plain = (turn_frames(picture, [0, 0.5], keep_light=each).frames for each in (True, False))
    assert (kept[0] == plain[0]).all()
    assert (kept[1] == kept[0]).all(axis=-1).mean() > 0.95 > (plain[1] == plain[0]).mean()


def test_a_quarter_turn_is_shaded_afresh_and_stored_by_itself(tmp_path):
    sheet, setup = opened(saved(tmp_path / "egg.png", egg(14, 8)))
    result = baked(sheet, setup)
    assert likeness(result, 1, egg(8, 14)) > 0.9
    assert {0, 1} <= set(Reel.of(result).packing.stored)
    assert Reel.of(baked(sheet, replace(setup, rig=Rig()))).packing.stored == [0]


def test_a_retouch_stays_in_its_own_direction(tmp_path):
    sheet, setup = opened(saved(tmp_path / "egg.png", egg(14, 8)))
    before = baked(sheet, setup)
    after = baked(sheet, replace(setup, retouches=before.painted(1, 0, [(2, 3)], CLEAR)))
    changes = [
        int((old[0].within(BOX) != new[0].within(BOX)).sum())
        for old, new in zip(before.pictures, after.pictures, strict=True)
    ]
    assert changes == [0, 1, 0, 0]


@pytest.mark.parametrize("kind", ["normals", "heights"])
def test_a_map_beside_the_art_is_used(tmp_path, kind):
    colours, picture = quilt(kind)
    sheet, setup = opened(saved(tmp_path / "quilt.png", colours))
    assert likeness(baked(sheet, setup), 1, colours) < 0.6
    saved(tmp_path / "quilt_n.png", picture)
    assert likeness(baked(sheet, setup), 1, colours) > 0.85


def test_a_sprite_that_faces_north_is_not_taken_for_a_map(tmp_path):
    sheet, setup = opened(saved(tmp_path / "egg.png", egg()))
    saved(tmp_path / "egg_n.png", egg(8, 14))
    assert not puppet_of(sheet, setup).art.lighting.maps


def test_a_hidden_height_layer_is_used(tmp_path):
    colours, heights = quilt("heights")
    layers = {"art": [Drawn((0, 0), rgba_of(colours, PALETTE))], "Height": [Drawn((0, 0), heights)]}
    data = bytearray(encode_aseprite((32, 32), layers, [100], PALETTE, None, {}, {}))
    # A layer's flags lie 18 bytes before its name, and the lowest says that it is visible.
    struct.pack_into("<H", data, data.index(b"Height") - 18, 2)
    (tmp_path / "quilt.aseprite").write_bytes(data)
    assert likeness(baked(*opened(tmp_path / "quilt.aseprite")), 1, colours) > 0.85


def test_a_part_that_is_cut_out_takes_its_piece_of_the_map(tmp_path):
    colours, picture = quilt("normals")
    saved(tmp_path / "quilt_normal.png", picture)
    cut = Cut("body", ((18, 0), (32, 0), (32, 32), (18, 32)))
    rig = Rig((Part("body"), Part("side", "body", (18, 16), cut=cut)), light=Light())
    assert likeness(baked(*opened(saved(tmp_path / "quilt.png", colours), rig)), 1, colours) > 0.8


@pytest.mark.parametrize(
    ("picture", "message"),
    [(egg()[:20], "32x32, found 32x20"), (egg(), "expected a normal map")],
)
def test_a_chosen_file_that_is_no_map_is_refused(tmp_path, picture, message):
    light = Light(map_file=str(saved(tmp_path / "other.png", picture)))
    with pytest.raises(WorkbenchError, match=f"other.png: .*{message}"):
        puppet_of(*opened(saved(tmp_path / "egg.png", egg()), Rig(light=light)))


def test_the_choices_are_saved_and_the_map_moves_with_the_project(tmp_path):
    (project := tmp_path / "old").mkdir()
    light = Light(0.25, 0.5, (("#102030", "#405060"),), ("#ffffff",), str(project / "map.png"))
    sheet, setup = opened(saved(project / "egg.png", egg()), Rig(light=light))
    (project / "egg.rotation").write_bytes(encode_setup(setup, sheet, project))
    project = project.rename(tmp_path / "new")
    moved = replace(light, map_file=str(project.resolve() / "map.png"))
    assert read_setup(project / "egg.rotation")[1].rig.light == moved


def test_the_command_keeps_the_light_and_says_when_there_is_none(tmp_path, workbench):
    colours, picture = quilt("normals")
    saved(tmp_path / "quilt.png", colours), saved(tmp_path / "bumps.png", picture)
    saved(tmp_path / "flat.png", np.where(egg_normals()[1], 1, CLEAR))
    options = "--angle", "90deg", "--normal-map", "bumps.png", "--lamp", "up-left"
    result = workbench("rotate", "quilt.png", *options, "-o", "out.png", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    found, art = (Image.open(tmp_path / each).convert("RGBA") for each in ("out.png", "quilt.png"))
    assert np.equal(*(each.crop(each.getbbox()) for each in (found, art))).all(axis=2).mean() > 0.9
    options = "--bake", "4", "--keep-light", "-o", "flats.png"
    result = workbench("rotate", "flat.png", *options, cwd=tmp_path)
    assert result.returncode == 0
    assert "no light" in result.stderr
