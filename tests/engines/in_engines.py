"""Our exports, judged by the programs that load them. `run` installs those, and calls this.

Every sprite is turned by quarter turns, so that numpy can say what each frame must show.
"""

import json
import shutil
import struct
import subprocess
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from tests.formats.test_animations import aseprite, layer, text
from tests.formats.test_animations import cel as cel_chunk
from tests.rotate.rigs import FIGHTER, TANK
from tests.rotate.samples import COLOURS, FROG, SWORD
from tests.test_docs import ROOT, blocks
from workbench.cli.rotate import app
from workbench.rotate import turn_rig
from workbench.rotate.sheet import load_sheet
from workbench.rotate.sprite import rgba_of

ENGINES = "phaser3", "phaser", "pixi.js"
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
SIDE, STEP = 64, 20
DURATIONS = [60, 140, 100]
SWORD_RGBA = rgba_of(SWORD.colours, COLOURS)
WALK = [
    np.pad(np.roll(rgba_of(FROG.colours, COLOURS), n, 1), ((0, 3), (1, 0), (0, 0)))
    for n in range(3)
]
# By the name of its animations: a sprite's frames, its pivot, and the zoom.
SPRITES = {
    "ship": (WALK, (8, 8), 1),
    "trimmed": (WALK, (3, 12), 1),
    "zoomed": (WALK, (8, 8), 2),
    "blade": ([SWORD_RGBA], (1.5, 11.5), 1),
    "sword": ([SWORD_RGBA], (6.5, 6.5), 1),
    "walk": (WALK, (8, 8), 1),
}
SHEETS = "ship", "trimmed", "zoomed", "blade", "atlas"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    (folder / "art").mkdir()
    first, *rest = map(Image.fromarray, WALK)
    first.save(folder / "art/walk.png", save_all=True, append_images=rest, duration=DURATIONS)
    slots = Image.fromarray((SWORD.colours % 17).astype(np.uint8))
    slots.putpalette(np.pad(COLOURS[:, :3], ((0, 1), (0, 0))).tobytes())
    slots.save(folder / "art/sword.png", transparency=16)
    # Its tag is a reversed ping-pong, which is direction 3 in Aseprite's specification.
    tag = 0x2018, struct.pack("<H8xHHB12x", 1, 0, 2, 3) + text("back")
    cels = [[cel_chunk(0, each)] for each in WALK]
    (folder / "bounce.aseprite").write_bytes(
        aseprite([layer(), tag, *cels[0]], *cels[1:], size=(16, 16))
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for line in (
            "art/walk.png -o ship.png",
            "art/walk.png --pivot 3,12 --trim -o trimmed.png",
            "art/walk.png --zoom 2 -o zoomed.png",
            "art/sword.png --pivot 1.5,11.5 --trim -o blade.png",
            "art -o atlas.png",
            "art --as aseprite -o .",
            "bounce.aseprite -o bounce.png",
            "bounce.aseprite --separate -o files.png",
        ):
            arguments = [*line.split(), "--bake", "4"]
            assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    return folder


def node(folder, script, *arguments):
    command = ["node", Path(__file__).with_name(script), *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout or "null")


def placed(pixels, corner):
    """Return a square with the pivot in its middle, at two cells a pixel to allow for halves."""
    square, (x, y) = np.zeros((2 * SIDE, 2 * SIDE, 4), np.uint8), np.round(np.multiply(corner, 2))
    doubled = (pixels * (pixels[..., 3:] > 0)).repeat(2, 0).repeat(2, 1)
    square[SIDE + int(y) :, SIDE + int(x) :][: len(doubled), : doubled.shape[1]] = doubled
    return square


def expected(name, direction):
    frames, pivot, zoom = SPRITES[name]
    upright = (
        placed(each.repeat(zoom, 0).repeat(zoom, 1), np.multiply(pivot, -zoom)) for each in frames
    )
    return [np.rot90(each, direction) for each in upright]


@pytest.mark.parametrize("engine", ENGINES)
def test_every_animation_has_its_frames_durations_and_pivot(folder, engine):
    found = dict(node(folder, "load.js", engine, *(f"{each}.json" for each in SHEETS)))

    def shown(name):
        for frame in found[name]:
            x, y, w, h = frame["area"]
            sheet = np.asarray(Image.open(folder / frame["image"]).convert("RGBA"))
            yield placed(sheet[y : y + h, x : x + w], frame["corner"])

    for name, (frames, _, _) in SPRITES.items():
        for direction in range(4):
            key = f"{name}_{direction}"
            assert np.array_equal(list(shown(key)), expected(name, direction)), key
            assert [each["duration"] for each in found[key]] == (DURATIONS if frames[1:] else [500])
    for name in "blade", "sword":
        assert np.array_equal(list(shown(f"{name}_turn")), [expected(name, n)[0] for n in range(4)])


@pytest.mark.parametrize(("name", "depth"), [("walk", 32), ("sword", 8)])
def test_another_reader_opens_our_aseprite_file(folder, name, depth):
    found = node(folder, "load.js", "ase-parser", f"{name}.aseprite")
    palette = np.array([list(each.values())[:4] for each in found["palette"]], np.uint8)
    pivot = found["slices"][0]["keys"][0]["pivot"]
    inset, shown = SPRITES[name][1][0] % 1, []
    for (cel,) in (frame["cels"] for frame in found["frames"]):
        pixels = np.array(cel["pixels"], np.uint8).reshape(cel["h"], cel["w"], depth // 8)
        corner = cel["xpos"] - pivot["x"] - inset, cel["ypos"] - pivot["y"] - inset
        shown.append(placed(pixels if depth == 32 else palette[pixels[..., 0]], corner))
    assert np.array_equal(shown, [each for n in range(4) for each in expected(name, n)])
    tags = [(each["name"], each["from"], each["to"]) for each in found["tags"]]
    if name == "walk":
        assert [each["duration"] for each in found["frames"]] == DURATIONS * 4
        assert tags == [(f"walk_{n}", 3 * n, 3 * n + 2) for n in range(4)]
    else:
        assert tags == [("sword_turn", 0, 3)] and found["paletteIndex"] == 16
        assert np.array_equal(palette[:16], COLOURS)


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
@pytest.mark.parametrize("engine", ENGINES)
def test_the_manuals_lines_play_several_sprites_in_one_game(folder, engine):
    is_pixi = engine == "pixi.js"
    lines = blocks(ROOT / "docs/engines.md", "js")[is_pixi]
    cast = {
        "ship": "ship",
        "trimmed": "trimmed",
        "zoomed": "zoomed",
        "blade": "blade",
        "walk": "atlas",
    }
    sprites = []
    for number, (name, sheet) in enumerate(cast.items()):
        inset = SPRITES[name][1][0] % 1
        code = lines.replace("ship_2", f"{name}_1").replace('"ship', f'"{sheet}')
        code = code.replace("100, 80", f"{(number + 0.5) * SIDE + inset}, {SIDE / 2 + inset}")
        sprites.append(f"async () => {{\n{code}\n{'' if is_pixi else 'return {preload, create}'}}}")
    (folder / "sprites.js").write_text(f"const sprites = [{', '.join(sprites)}];")
    count = 2 * sum(DURATIONS) // STEP
    node(folder, "play.js", CHROMIUM, engine, len(cast) * SIDE, SIDE, STEP, count)

    shots = [np.asarray(Image.open(folder / f"shot_{n}.png").convert("RGBA")) for n in range(count)]
    for number, name in enumerate(cast):
        frames = [each.tobytes() for each in expected(name, 1)]
        shift = int(2 * (SPRITES[name][1][0] % 1))
        squares = (placed(each[:, number * SIDE :][:, :SIDE], [-SIDE / 2] * 2) for each in shots)
        seen = [frames.index(np.roll(each, -shift, (0, 1)).tobytes()) for each in squares]
        held = [(frame, len(list(run)) * STEP) for frame, run in groupby(seen)]
        # The first and the last are cut short.
        assert held[1:-1] == ([(1, 140), (2, 100), (0, 60), (1, 140)] if frames[1:] else []), name


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
@pytest.mark.parametrize("engine", ENGINES[:2])
def test_phaser_plays_a_reversed_ping_pong_from_a_sheet_and_from_numbered_files(folder, engine):
    sprites, (of_sheet, _, of_files) = [], blocks(ROOT / "docs/engines.md", "js")
    for number, (name, lines) in enumerate({"bounce": of_sheet, "files": of_files}.items()):
        code = lines.replace("ship_2", f"{name}_back_1").replace("ship", name)
        code = code.replace("100, 80", f"{(number + 0.5) * SIDE}, {SIDE / 2}")
        sprites.append(f"() => {{\n{code}\nreturn {{preload, create}}}}")
    (folder / "sprites.js").write_text(f"const sprites = [{', '.join(sprites)}];")
    node(folder, "play.js", CHROMIUM, engine, 2 * SIDE, SIDE, STEP, 24)
    shots = [np.asarray(Image.open(folder / f"shot_{n}.png").convert("RGBA")) for n in range(24)]
    frames = [each.tobytes() for each in expected("walk", 1)]
    for number in 0, 1:
        squares = (placed(each[:, number * SIDE :][:, :SIDE], [-SIDE / 2] * 2) for each in shots)
        seen = [frame for frame, _ in groupby(frames.index(each.tobytes()) for each in squares)]
        assert seen[:8] == [2, 1, 0, 1] * 2


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_phaser_puts_a_turret_on_a_hull_by_the_manuals_lines(tmp_path):
    # The hull turns about its corner, so the turret is right only if its point was read.
    setup = json.loads(TANK.read_text()) | {"source": str(TANK.with_suffix(".aseprite"))}
    setup["rig"]["parts"][0]["joint"] = [12, 10]
    setup["rig"]["light"] = None
    (tmp_path / "tank.rotation").write_text(json.dumps(setup))
    line = [tmp_path / "tank.rotation", "--parts", "--bake", 4, "-o", tmp_path / "tank.png"]
    assert CliRunner().invoke(app, list(map(str, line)), catch_exceptions=False).exit_code == 0
    (code,) = blocks(ROOT / "docs/rigs.md", "js")
    (tmp_path / "sprites.js").write_text(
        f"const sprites = [() => {{ {code} return {{preload, create}} }}];"
    )
    node(tmp_path, "play.js", CHROMIUM, "phaser", 160, 128, STEP, 2)

    layers, wanted = (
        load_sheet(TANK.with_suffix(".aseprite")).layered.layers,
        Image.new("RGBA", (160, 128)),
    )
    for name, degrees in ("hull", 90), ("turret", 180):
        canvas, (cel,) = Image.new("RGBA", (32, 32)), layers[name].frames
        canvas.paste(Image.fromarray(cel.pixels), cel.corner)
        wanted.alpha_composite(canvas.rotate(degrees), (100 + 6 - 16, 80 - 4 - 16))
    assert np.array_equal(Image.open(tmp_path / "shot_1.png").convert("RGBA"), wanted)


def test_another_reader_finds_a_rigs_layers_and_points(tmp_path):
    line = [str(FIGHTER), "--tag", "swing", "--angle", "0", "-o", str(tmp_path / "f.aseprite")]
    assert CliRunner().invoke(app, line, catch_exceptions=False).exit_code == 0
    found, turned = (
        node(tmp_path, "load.js", "ase-parser", "f.aseprite"),
        turn_rig(FIGHTER, [0], "swing"),
    )
    assert [len(each["cels"]) for each in found["frames"]] == [7] * 12
    (keys,) = (each["keys"] for each in found["slices"] if each["name"] == "tip")
    assert len(keys) > 8
    for key in keys:
        place = key["x"] + key["pivot"]["x"], key["y"] + key["pivot"]["y"]
        assert np.allclose(place, turned.points["tip"][0, key["frameNumber"]] - 0.5, atol=0.51)
