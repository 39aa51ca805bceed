"""`workbench rotate --stack` and `--shadow`, through each kind of export."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PIL.ImageSequence import Iterator as Frames

from tests.cli.test_rotate import rotate  # noqa: F401
from tests.rotate.carts import after_first_draw
from tests.rotate.samples import COLOURS, FROG, ship_cart
from tests.rotate.test_stacks import laid
from workbench.errors import WorkbenchError
from workbench.formats.aseprite_layers import decode_layers
from workbench.formats.aseprite_writing import Drawn, encode_aseprite
from workbench.formats.sheets import load_picture
from workbench.rotate.bake import bake
from workbench.rotate.opening import whole_setup
from workbench.rotate.rig.model import Part, Rig, RigPoint, Source
from workbench.rotate.rig.puppet import puppet_of
from workbench.rotate.rig.sources import Reader
from workbench.rotate.setup_files import encode_setup, read_setup
from workbench.rotate.shadows import Shadow
from workbench.rotate.sheet import load_sheet
from workbench.rotate.slicing import stacked
from workbench.rotate.sprite import CLEAR, rgba_of

pytestmark = pytest.mark.usefixtures("rotate")

# A van, whose slices are not square and touch each other in a strip.
VAN = np.full((6, 8, 14), CLEAR, np.int32)
VAN[:3], VAN[3:5, 1:7, 1:9], VAN[5, 1:7, 1:9] = 8, 12, 7
VAN[:, :2, :2], VAN[1, :, -1] = 9, 10


def save(name, colours):
    Image.fromarray(rgba_of(colours, COLOURS)).save(name)


def save_aseprite(name, layers):
    """`layers` is indexed `[layer, frame, y, x]`."""
    cels = {
        f"layer {n}": [Drawn((0, 0), rgba_of(each, COLOURS)) for each in frames]
        for n, frames in enumerate(layers)
    }
    durations = [100] * layers.shape[1]
    Path(name).write_bytes(encode_aseprite((14, 8), cels, durations, COLOURS, None, {}, {}))


def pixels(image):
    """Return RGBA with no empty edges, and zeros where it is transparent."""
    image = image.convert("RGBA")
    rgba = np.array(image.crop(image.getbbox()))
    return rgba * (rgba[..., 3:] > 0)


def assert_shows(image, slices):
    assert np.array_equal(pixels(image), rgba_of(laid(slices), COLOURS))


@pytest.fixture
def run(request):
    save_all = request.getfixturevalue("rotate")
    save("column.png", np.vstack(VAN[::-1]))
    save("row.png", np.hstack(VAN))
    save_aseprite("layers.aseprite", VAN[:, np.newaxis])
    save_aseprite("frames.aseprite", VAN[np.newaxis])
    save("frog.png", FROG.colours)
    return save_all


@pytest.mark.parametrize("name", ["column.png", "row.png", "layers.aseprite", "frames.aseprite"])
def test_slices_open_as_they_are(run, name):
    assert "looks like" not in run(f"{name} --stack --angle 90deg -o a.png")
    assert_shows(Image.open("a.png"), np.rot90(VAN, 1, (1, 2)))
    run(f"{name} --stack --reverse --rise 2 --angle 0 -o b.png")
    assert_shows(Image.open("b.png"), VAN[::-1].repeat(2, 0))


def test_cells_can_be_given_and_an_empty_one_is_a_gap(run):
    gapped = VAN.copy()
    gapped[2] = CLEAR
    save("gapped.png", np.vstack(gapped[::-1]))
    run("gapped.png --stack --cell 14x8 --angle 0 -o a.png")
    assert_shows(Image.open("a.png"), gapped)
    run("row.png --stack --frames 0-3 --angle 0 -o b.png")
    assert_shows(Image.open("b.png"), VAN[:4])


def test_layers_stay_an_animation_in_a_gif(run):
    frames = np.stack([VAN, VAN[:, :, ::-1]], axis=1)
    save_aseprite("drive.aseprite", frames)
    run("drive.aseprite --stack --angle 0 -o a.gif")
    for number, frame in zip((0, 1), Frames(Image.open("a.gif")), strict=True):
        assert_shows(frame, frames[:, number])


@pytest.mark.parametrize("line", ["row.png --stack", "frog.png --shadow-at 3,1"])
def test_packing_takes_no_direction_for_a_quarter_turn_of_another(run, line):
    run(f"{line} --bake 4 --pack -o a.png")
    assert len(json.loads(Path("a.json").read_text())["frames"]) == 4


def test_a_shadow_falls_the_same_way_in_every_direction_on_a_layer_of_its_own(run):
    run("frog.png --shadow-at 3,-1 --bake 8 -o a.aseprite")
    shadow, body = decode_layers(Path("a.aseprite").read_bytes()).layers.values()
    assert shadow.path == ("shadow",) and len(body.frames) == 8
    for cast, frame in zip(shadow.frames, body.frames, strict=True):
        assert np.subtract(cast.corner, frame.corner).tolist() == [3, -1]
        assert np.array_equal(cast.pixels[..., 3], 128 * (frame.pixels[..., 3] > 0))


def test_a_painted_shadow_does_not_turn(run):
    run("frog.png --shadow-at 1,3 --shadow-colour 10203060 --angle 0 -o painted.png")
    run("frog.png --shadow-at 1,3 --shadow-colour 10203060 --angle 90deg -o cast.png")
    run("painted.png --painted-shadow 102030 --angle 90deg -o marked.png")
    assert np.array_equal(pixels(Image.open("marked.png")), pixels(Image.open("cast.png")))


def test_a_shadow_in_the_lowest_slice_can_be_marked_though_the_others_cover_it(run):
    slices = rgba_of(np.concatenate([VAN[:1], VAN]), COLOURS)
    slices[0] = 0
    Image.fromarray(np.hstack(slices)).save("bare.png")
    slices[0] = 0, 0, 0, 98
    Image.fromarray(np.hstack(slices)).save("painted.png")
    run("painted.png --stack --painted-shadow 000000 --angle 30deg -o a.png")
    run("bare.png --stack --shadow-colour 00000062 --angle 30deg -o b.png")
    assert np.array_equal(pixels(Image.open("a.png")), pixels(Image.open("b.png")))


def test_a_cart_draws_the_stack_and_its_shadow(run):
    Path("van.p8").write_bytes(ship_cart(b"function _draw() cls(3) van(64,64,.25) printh(1) end"))
    assert "are solid" in run("row.png --stack --shadow --bake 8 --name van -o van.p8")
    run("row.png --stack --shadow --angle 90deg -o a.png")
    screen, wanted = after_first_draw(Path("van.p8"))[1], pixels(Image.open("a.png"))
    shown = Image.fromarray(rgba_of(np.where(screen == 3, CLEAR, screen.astype(int)), COLOURS))
    assert (wanted[..., 3] == 128).any()
    wanted[wanted[..., 3] == 128, 3] = 255
    assert np.array_equal(pixels(shown), wanted)


@pytest.mark.parametrize("place", ["", "--at 0,4"])
@pytest.mark.parametrize("art", ["block.png --shadow-colour 00000040", "painted.png"])
def test_a_cart_draws_a_faint_shadow_on_every_other_pixel(run, art, place):
    painted = np.zeros((10, 10, 4), np.uint8)
    painted[2:, 2:, 3], painted[:8, :8] = 64, COLOURS[8]
    Image.fromarray(painted).save("painted.png")
    Image.fromarray(painted[:8, :8]).save("block.png")
    Path("a.p8").write_bytes(ship_cart(b"function _draw() cls(3) box(64,64,0) printh(1) end"))
    said = run(f"{art} {place} --pivot 0,0 --bake 4 --name box -o a.p8")
    assert "are drawn on every other pixel" in said and "left out" not in said
    y, x = np.indices((10, 10))
    wanted = np.where((painted[..., 3] == 64) & ((x + y) % 2 == 0), 0, 3)
    wanted[:8, :8] = 8
    assert np.array_equal(after_first_draw(Path("a.p8"))[1][64:74, 64:74], wanted)


@pytest.mark.parametrize("name", ["a.gif", "a.rif"])
def test_a_gif_and_a_rif_draw_a_faint_shadow_on_every_other_pixel(run, name):
    save("block.png", np.full((8, 8), 8))
    said = run(f"block.png --shadow-colour 00000040 --pivot 0,0 --angle 0 -o {name}")
    y, x = np.indices((10, 10))
    wanted = (np.maximum(x, y) < 8) | (np.minimum(x, y) >= 2) & ((x + y) % 2 == 0)
    assert np.array_equal(~load_picture(Path(name)).mask, wanted) and "every other pixel" in said


def test_a_cart_leaves_a_soft_edge_out_and_says_what_changed(run):
    soft = np.full((8, 8, 4), (250, 0, 70, 64), np.uint8)
    soft[1:-1, 1:-1, 3] = 255
    Image.fromarray(soft).save("soft.png")
    for how in "--bake 4 -o game.p8", "--method spr_r -o game.p8", "--angle 0 -o a.lua":
        said = run(f"soft.png {how}")
        assert "so faint pixels are left out; PICO-8 lacks 1 of the colours" in said
    assert "PICO-8 lacks" not in run("frog.png --bake 4 -o game.p8")


@pytest.fixture
def tank(run):
    """A turret of two slices, drawn two slices up, on the van's bonnet; saved and reopened."""
    turret = np.full((4, 4, 4), CLEAR, np.int32)
    turret[2:] = 11
    save("turret.png", np.hstack(turret))
    sheet = load_sheet(Path("row.png"))
    setup = whole_setup(sheet)
    parts = Part("hull"), Part("turret", "hull", (11, 4), Source("turret.png"))
    setup = replace(setup, rig=Rig(parts, (RigPoint("hatch", "turret", (11, 4)),)), directions=4)
    for name in "hull", "turret":
        setup = stacked(setup, Reader(sheet, setup.selection), name)
    setup = replace(setup, rig=replace(setup.rig, shadow=Shadow((0, 0))))
    Path("tank.rotation").write_bytes(encode_setup(setup, sheet, Path()))
    return read_setup(Path("tank.rotation"))


def test_a_turret_sits_on_the_hull_where_its_joint_is(tank):
    whole = VAN.copy()
    whole[3:5, 2:6, 9:13] = 11
    baked = bake(puppet_of(*tank), tank[1])
    # Pointing up, the bonnet is behind the roof, which a drawing order cannot show.
    for quarter in 0, 2, 3:
        assert np.array_equal(
            baked.pictures[quarter][0].cells, laid(np.rot90(whole, quarter, (1, 2)))
        )
    assert baked.turned.frames[0][0].points == {"hull": (0, 0), "turret": (4, -3), "hatch": (4, -5)}


def test_a_retouch_stays_in_its_own_direction(tank):
    sheet, setup = tank
    before = bake(puppet_of(sheet, setup), setup)
    setup = replace(setup, retouches=before.painted(1, 0, [(2, -3)], 14))
    after = bake(puppet_of(sheet, setup), setup)
    assert [(each.cells == 14).sum() for (each,) in after.pictures] == [0, 1, 0, 0]
    assert after.pictures[1][0].at(2, -3) == 14


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("row.png --rise 2", "add --stack"),
        ("row.png --stack --rise 40", "expected a rise of 0.25 to 8"),
        ("row.png --stack --outline red", "expected RRGGBB"),
        ("row.png --stack --slices layers", "no layers to stack"),
        ("row.png --stack --rect 0,0,7,5", "do not divide into slices"),
        ("row.png --stack --rise 8 --scale 16", "lower its scale or its rise"),
        ("frog.png --shadow-at 500,0", "within 128 pixels"),
        ("frog.png --painted-shadow 123456", "the colours at the edge are #000000"),
    ],
)
def test_bad_requests_name_their_cause(run, line, message):
    save("row.png", np.hstack(VAN).repeat(2, 0).repeat(2, 1))
    with pytest.raises(WorkbenchError, match=message):
        run(f"{line} --angle 0 -o a.png")
    assert not Path("a.png").exists()
