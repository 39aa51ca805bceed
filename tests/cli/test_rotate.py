import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PIL.ImageSequence import Iterator as Frames
from typer.testing import CliRunner

from tests.rotate.samples import (
    FROG,
    GAME,
    SAMPLE,
    SWORD,
    in_tiles,
    ship_cart,
)
from workbench.cli.rotate import app
from workbench.errors import WorkbenchError
from workbench.formats.p8 import read_p8
from workbench.rotate.methods import METHODS
from workbench.rotate.setup_files import encode_setup
from workbench.rotate.sheet import load_sheet
from workbench.rotate.sprite import rgba_of


@pytest.fixture
def rotate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game.p8").write_bytes(ship_cart())

    def run(line):
        result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return run


@pytest.mark.parametrize("method", METHODS)
def test_a_quarter_turn_of_an_odd_selection_is_exact(rotate, method):
    rotate(f"game.p8 --tile 1,1 --span 2.125,0.875 --method {method} --angle 0.25 -o out.png")
    source, turned = (
        SAMPLE.animation.picture(0).crop(8, 8, 17, 7),
        np.asarray(Image.open("out.png").convert("RGBA")),
    )
    assert np.array_equal(turned[..., :3], np.rot90(source.rgba()[..., :3]))
    assert np.array_equal(turned[..., 3] > 0, np.rot90(source.pixels > 0))


def test_baking_into_a_cart_is_a_repeatable_build_step(rotate, tmp_path):
    line = "game.p8 --tile 1,0 --span 3,3 --method rotsprite --bake 16 --name ship -o game.p8"
    assert "16 directions, packed in the code" in rotate(line)
    assert b"function ship(" in read_p8((tmp_path / "game.p8").read_bytes()).code
    assert "up to date" in rotate(line)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["game.p8", "game.p8.bak"]


def test_doubtful_tiles_are_taken_only_on_request(rotate, tmp_path):
    (tmp_path / "busy.p8").write_bytes(ship_cart(b"memcpy(0x6000,0,0x2000)"))
    with pytest.raises(WorkbenchError, match=r"no room that is safe.*--any-blank"):
        rotate("game.p8 --bake 8 --on-sheet -o busy.p8")
    assert "8 directions" in rotate("game.p8 --bake 8 --any-blank -o busy.p8")


def test_a_method_that_runs_in_the_cart_is_written_into_it(rotate, tmp_path):
    assert "draw it with turned_1(x,y,angle,flip_x)" in rotate("game.p8 --method tline -o game.p8")
    assert b"function spr_tline(" in read_p8((tmp_path / "game.p8").read_bytes()).code


def test_a_demo_replaces_only_a_demo(rotate, tmp_path):
    Image.new("RGB", (8, 8), "red").save("red.png")
    for force in "", "--force":
        with pytest.raises(WorkbenchError, match="a demo would replace") as refusal:
            rotate(f"red.png --angle 0 -o game.p8 {force}")
        assert "--force" not in str(refusal.value) and Path("game.p8").read_bytes() == ship_cart()
    rotate("red.png --angle 0 --method tline -o game.p8 --force")
    assert GAME in Path("game.p8").read_bytes()
    assert "in place of the earlier turned_0" in rotate("red.png --bake 4 -o game.p8")

    for options in "--angle 0", "--angle 0.25 --force", "--angle 0.5 --method shears --force":
        rotate(f"red.png {options} -o demo.p8")
    demo = Path("demo.p8").read_bytes()
    assert b"angle,speed=0.5,0" in demo
    Path("demo.p8").write_bytes(demo.replace(b" angle+=speed", b" angle+=speed score=1"))
    with pytest.raises(WorkbenchError, match="a demo would replace"):
        rotate("red.png --angle 0 -o demo.p8 --force")


def test_fewer_numbered_files_leave_none_of_the_last_export(rotate, tmp_path):
    rotate("game.p8 --bake 8 --separate -o ship.png")
    Path("ship_50.png").write_bytes(b"mine")
    with pytest.raises(WorkbenchError, match="--force"):
        rotate("game.p8 --bake 4 --separate -o ship.png")
    said = rotate("game.p8 --bake 4 --separate -o ship.png --force")
    assert [each.name[5:7] for each in sorted(tmp_path.glob("*.png"))] == "00 01 02 03 50".split()
    assert "left alone: ship_50.png" in said and "last export: ship_04.png" in said


def test_a_saved_setup_can_be_baked(rotate, tmp_path):
    setup = in_tiles((1, 0), (3, 3), (4, 5), reuse="none")
    (tmp_path / "a.rotation").write_bytes(
        encode_setup(setup, load_sheet(tmp_path / "game.p8"), tmp_path)
    )
    rotate("a.rotation --bake 4 -o out.png")
    meta = json.loads((tmp_path / "out.json").read_text())["meta"]
    assert [each["frame"] for each in meta["directions"]] == [0, 1, 2, 3]


@pytest.mark.parametrize("how", ["--bake 4", "--angle 0"])
def test_lua_takes_the_name_that_is_given(rotate, tmp_path, how):
    rotate(f"game.p8 {how} --name ship -o out.lua")
    code = (tmp_path / "out.lua").read_text("utf-8")
    assert "function ship(" in code and code.splitlines()[-1].startswith("ship(")


def test_lua_comes_with_its_call(rotate, tmp_path):
    rotate("game.p8 --pivot 2,3.5 --flip-x --angle 0.1 -o out.lua")
    assert (
        (tmp_path / "out.lua").read_text().endswith("spr_r(1,0,64,64,3,3,true,false,2,3.5,0.1,0)\n")
    )


def test_compare_lists_every_method(rotate):
    *lines, note = rotate("game.p8 --compare").splitlines()
    rows = {line.split()[0]: line.split()[1:] for line in lines[1:]}
    assert list(rows) == [*METHODS, "baked"] and "estimate" in note
    at_30, at_60 = (float(each.rstrip("%")) for each in rows["spr_r"][3:5])
    assert at_60 == pytest.approx(2 * at_30, abs=0.2) and at_60 > 10


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--angle 0", "expected --angle A or --bake N with -o"),
        ("--angle 0 --bake 8 -o a.png", "found both"),
        ("--tile 1 --angle 0 -o a.png", "--tile: expected numbers"),
        ("--tile 9,9 --angle 0 -o a.png", "is empty"),
        ("--pivot 300,0 --angle 0 -o a.lua", "overflow"),
        ("--pivot 1e200,0 --angle 0 -o a.png", "the limit is 2048"),
        ("--angle 30 -o a.png", "for degrees, write 30deg"),
        ("--faces north --compare", "an angle or right, up-right"),
        ("--angle nan -o a.png", "such as 30deg"),
        ("--scale 1/0 --angle 0 -o a.png", "such as 2, 0.75"),
        ("--span 0.3,1 --angle 0 -o a.png", "steps of 0.125"),
        ("--rect -1,0,8,8 --angle 0 -o a.png", "runs off the sheet"),
        ("--tile 1,0 --rect 0,0,8,8 --compare", "found both"),
        ("--cell 8x8 --frames 256 --compare", "there is no cell 256"),
        ("--tag run --compare", "it has no tags"),
        ("--bake 0 -o a.png", "4 to 64"),
        ("--angle 0 -o a.txt", "a name that ends in"),
        ("--angle 0 -o game.p8", "a demo would replace"),
        ("--method rotsprite --angle 0 -o a.lua", "does not run in a cart"),
    ],
)
def test_bad_requests_say_why_and_write_nothing(rotate, tmp_path, line, message):
    with pytest.raises(WorkbenchError, match=message):
        rotate(f"game.p8 {line}")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [ship_cart()]


def test_an_error_is_one_line_and_status_1(rotate, workbench):
    done = workbench("rotate", "game.p8", "--tile", "15,0", "--span", "2,1", "--compare")
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert done.stderr.startswith("game.p8: the selection")


def read_export(name):
    """Return the JSON, and each frame that it lists as RGBA."""
    layout = json.loads(Path(name).with_suffix(".json").read_text())
    sheet = np.asarray(Image.open(name).convert("RGBA"))
    boxes = (entry["frame"].values() for entry in layout["frames"])
    return layout, [sheet[y : y + h, x : x + w] for x, y, w, h in boxes]


def trimmed(rgba):
    picture = Image.fromarray(rgba * (rgba[..., 3:] > 0))
    return np.asarray(picture.crop(picture.getbbox()))


def test_a_picture_is_taken_whole_with_every_colour_and_alpha(rotate):
    art = np.random.default_rng(0).integers(1, 256, (45, 146, 4), np.uint8)
    Image.fromarray(art).save("art.png")
    rotate("art.png --bake 8 -o out.png")
    layout, frames = read_export("out.png")
    assert len(frames) == len(layout["meta"]["directions"]) == 8
    for quarters in range(4):
        assert np.array_equal(trimmed(frames[2 * quarters]), np.rot90(art, quarters))
    own = {*map(bytes, art.reshape(-1, 4)), bytes(4)}
    assert {*map(bytes, frames[1].reshape(-1, 4))} <= own


def test_an_animation_is_listed_by_direction_and_then_by_frame(rotate):
    pages = [SAMPLE.animation.rgba(0)[:16, x : x + 16] for x in (64, 80, 96)]
    first, *rest = map(Image.fromarray, pages)
    first.save("walk.png", save_all=True, append_images=rest, duration=[70, 130, 250])
    rotate("walk.png --transparent -1 --bake 4 -o out.png")
    layout, frames = read_export("out.png")
    assert [each["duration"] for each in layout["frames"]] == [70, 130, 250] * 4
    tags = [(each["name"], each["from"], each["to"]) for each in layout["meta"]["frameTags"]]
    assert tags == [("out_0", 0, 2), ("out_1", 3, 5), ("out_2", 6, 8), ("out_3", 9, 11)]
    assert [each["frame"] for each in layout["meta"]["directions"]] == [0, 3, 6, 9]
    assert np.array_equal(frames[5], np.rot90(pages[2]))

    rotate("walk.png --transparent -1 --frames 2,0 --angle 90deg --zoom 3 -o out.gif")
    with Image.open("out.gif") as gif:
        shown = [(each.info["duration"], each.convert("RGBA")) for each in Frames(gif)]
    assert [duration for duration, _ in shown] == [250, 70]
    assert np.array_equal(shown[1][1], np.rot90(pages[0]).repeat(3, 0).repeat(3, 1))

    rotate("out.png --transparent -1 --tag out_1 --angle -90deg --separate -o again.png")
    assert np.array_equal(Image.open("again_02.png").convert("RGBA"), pages[2])


def test_cells_become_frames(rotate):
    cells = np.random.default_rng(0).integers(1, 256, (2, 3, 9, 11, 4), np.uint8)
    spaced = np.pad(cells, ((0, 0), (0, 0), (0, 2), (0, 2), (0, 0))).swapaxes(1, 2)
    sheet = np.pad(spaced.reshape(22, 39, 4)[:-2, :-2], ((3, 3), (3, 3), (0, 0)))
    Image.fromarray(sheet).save("sheet.png")
    rotate("sheet.png --cell 11x9 --margin 3 --spacing 2 --frames 2-4 --angle 0 -o out.png")
    assert np.array_equal(read_export("out.png")[1], cells.reshape(6, 9, 11, 4)[2:5])
    rotate("sheet.png --rect 16,14,11,9 --angle 0 -o one.png")
    assert np.array_equal(Image.open("one.png"), cells[1, 1])
    said = rotate("sheet.png --angle 0 -o whole.png")
    assert re.search("looks like a sheet.*--cell .* takes its cells", said)
    assert np.array_equal(Image.open("whole.png"), sheet[3:-3, 3:-3])
    rotate("sheet.png --frames 5 --angle 0 -o last.png")
    assert np.array_equal(Image.open("last.png"), cells[1, 2])


def test_a_background_is_kept_and_named_unless_it_is_magenta(rotate):
    frog = Image.fromarray(rgba_of(FROG.colours, FROG.palette))
    for name, ground in ("white", "#fff1e8"), ("magenta", "magenta"):
        picture = Image.new("RGBA", (21, 19), ground)
        picture.alpha_composite(frog, (3, 3))
        picture.save(f"{name}.png")
    assert "--transparent edge" in rotate("white.png --angle 0 -o a.png")
    assert np.array_equal(Image.open("a.png"), Image.open("white.png"))
    assert "background" not in rotate("white.png --transparent edge --angle 0 -o b.png")
    assert "#ff00ff is taken as transparent" in rotate("magenta.png --angle 0 -o c.png")
    assert np.array_equal(Image.open("b.png"), frog) and np.array_equal(Image.open("c.png"), frog)


def test_art_may_face_any_way(rotate):
    Image.fromarray(sword := rgba_of(SWORD.colours, SWORD.palette)).save("sword.png")
    for faces, directions, as_drawn in ("up-right", 8, 1), ("20deg", 18, 1), ("-0.125", 8, 7):
        rotate(f"sword.png --faces {faces} --bake {directions} -o out.png --force")
        assert np.array_equal(trimmed(read_export("out.png")[1][as_drawn]), sword)


def test_enlarged_art_is_recognised_and_its_true_size_is_exact(rotate):
    art = SAMPLE.animation.rgba(0)[:24, 8:32]
    Image.fromarray(art.repeat(3, 0).repeat(3, 1)).save("big.png")
    Image.fromarray(art).save("small.png")
    assert "--scale 1/3" in rotate("big.png --angle 0 -o a.png")
    rotate("big.png --scale 1/3 --angle 30deg -o b.png")
    rotate("small.png --angle 30deg -o c.png")
    assert np.array_equal(Image.open("b.png"), Image.open("c.png"))
    rotate("small.png --scale 3 --angle 0 -o d.png")
    assert np.array_equal(Image.open("a.png"), Image.open("d.png"))


def test_a_sprite_past_the_limit_is_refused_with_the_reason(rotate):
    Image.new("RGBA", (1025, 30), "red").save("long.png")
    with pytest.raises(WorkbenchError, match="1025x30, and the limit is 1024"):
        rotate("long.png --bake 8 -o out.png")
    assert "1024x30" in rotate("long.png --rect 0,0,1024,30 --angle 0 -o out.png")


def test_compare_counts_flaws_for_a_picture(rotate):
    Image.fromarray(SAMPLE.animation.rgba(0)[:24, 8:32]).save("ship.png")
    head, *rows, _ = (
        line.split() for line in rotate("ship.png --transparent 0 --compare").splitlines()
    )
    totals = {name: sum(map(float, counts)) for name, *counts in rows}
    assert head[1:] == ["gaps", "bumps", "breaks", "lost", "bent", "unlike", "off"]
    assert totals["redraw"] < totals["rotsprite"] < totals["spr_r"] and totals["quarter"] > 20


def test_every_real_sprite_gives_its_first_cell_with_all_its_frames(rotate, shared):
    for path in (shared / "sprites/as-saved").iterdir():
        named = re.search(r"(\d+)x(\d+)", path.name)
        rotate(f"{path} {'--frames 0' * bool(named)} --bake 4 -o {path.stem}.png")
        _, frames = read_export(f"{path.stem}.png")
        with Image.open(path) as source:
            box = (0, 0, *(map(int, named.groups()) if named else source.size))
            pages = [np.asarray(each.convert("RGBA").crop(box)) for each in Frames(source)]
        assert len(frames) == 4 * len(pages), path
        for page, frame in zip(pages, frames[len(pages) :], strict=False):
            assert np.array_equal(trimmed(frame), np.rot90(trimmed(page))), path
