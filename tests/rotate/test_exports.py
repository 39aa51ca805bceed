import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tests.rotate.samples import NOISE, SAMPLE, SHIP, baked
from workbench.errors import WorkbenchError
from workbench.formats.rif import decode_rif
from workbench.pixels.animation import Animation
from workbench.pixels.grids import Grid
from workbench.rotate.exports import ExportOptions, export
from workbench.rotate.methods import METHODS
from workbench.rotate.opening import whole_setup
from workbench.rotate.reel import Reel
from workbench.rotate.setup_files import encode_setup, read_setup
from workbench.rotate.sheet import Sheet, load_sheet
from workbench.rotate.sprite import CLEAR, rgba_of

SQUARE = -30, -30, 30, 30


def exported(bake, name, notes=None, **options):
    note = pytest.fail if notes is None else notes.append
    files = export(Reel.of(bake), Path(name), ExportOptions(**options), note).files
    return {path.name: io.BytesIO(data) for path, data in files.items()}


@pytest.mark.parametrize(("packed", "stored"), [(False, 40), (True, 6)])
def test_the_json_says_how_to_make_every_direction_from_the_png(packed, stored):
    result = baked(SAMPLE, SHIP, pivot=(7, 12), directions=40)
    files = exported(result, "ship.png", packed=packed)
    sheet, described = Image.open(files["ship.png"]).convert("RGBA"), json.load(files["ship.json"])
    pivot = described["meta"]["slices"][0]["keys"][0]["pivot"]
    assert len(described["frames"]) == stored
    for (expected,), direction in zip(
        result.pictures, described["meta"]["directions"], strict=True
    ):
        x, y, w, h = described["frames"][direction["frame"]]["frame"].values()
        square = Image.new("RGBA", (60, 60))
        square.paste(sheet.crop((x, y, x + w, y + h)), (30 - pivot["x"], 30 - pivot["y"]))
        pixels = np.asarray(square)
        pixels = pixels.swapaxes(0, 1) if direction["transpose"] else pixels
        pixels = pixels[:: -1 if direction["flipY"] else 1, :: -1 if direction["flipX"] else 1]
        assert np.array_equal(pixels, rgba_of(expected.within(SQUARE), result.palette))


def test_a_gif_and_a_rif_have_every_direction():
    result = baked(SAMPLE, SHIP, directions=8)
    assert Image.open(exported(result, "a.gif")["a.gif"]).n_frames == 8
    solid = sum((frame.cells != CLEAR).sum() for (frame,) in result.pictures)
    assert (~decode_rif(exported(result, "a.rif", [])["a.rif"].read()).mask).sum() == solid


def test_an_indexed_source_keeps_its_palette_its_order_and_its_alphas():
    palette = np.array(
        [[9, 9, 9, 255], [1, 2, 3, 0], [9, 9, 9, 255], [200, 0, 0, 90], [5, 5, 5, 255]]
    )
    slots = np.array([[[0, 2, 3], [1, 3, 2]]], np.uint8)
    sheet = Sheet(Animation(slots, palette.astype(np.uint8)), "")
    files = exported(baked(sheet, whole_setup(sheet), directions=4), "a.png", separate=True)
    assert list(files) == ["a_00.png", "a_01.png", "a_02.png", "a_03.png", "a.json"]
    picture = Image.open(files["a_00.png"])
    assert np.array_equal(np.asarray(picture)[1:3, 1:4], slots[0])
    picture.apply_transparency()
    assert picture.getpalette("RGBA") == palette.ravel().tolist()


def test_a_loop_plays_the_animation_at_its_own_speed_while_it_turns():
    frames = np.zeros((2, 4, 4, 4), np.uint8)
    frames[0], frames[1] = (255, 0, 0, 100), (0, 0, 255, 200)
    sheet, notes = Sheet(Animation(frames, durations=(300, 150)), ""), []
    result = baked(sheet, whole_setup(sheet), directions=4)
    loop = ImageSequence.Iterator(Image.open(exported(result, "a.apng", zoom=2)["a.apng"]))
    shown = [each.getpixel((3, 3))[3] for each in loop for _ in range(round(each.info["duration"]))]
    assert shown == ([100] * 300 + [200] * 150) * 5
    exported(result, "a.gif", notes)
    assert "every other pixel" in notes[0] and "a PNG would keep them" in notes[1]


def test_a_setup_comes_back_as_saved_even_from_a_windows_editor(tmp_path):
    source, path = tmp_path / "art" / "ship é.png", tmp_path / "ship.rotation"
    source.parent.mkdir()
    Image.fromarray(NOISE.animation.rgba(0)).save(source)
    setup = replace(
        SHIP.selecting(
            corners=((3, 4), (9, 9)),
            transparent="#ff004d",
            duration=40,
            edge_only=True,
            grid=Grid((5, 6), 1, 2),
        ),
        retouches=baked(SAMPLE, SHIP).painted(3, 0, [(1, 2), (2, 2)], 9),
        method=METHODS["cleanedge"],
        flip_y=True,
        angle=0.3,
        scale=1.5,
        faces=20 / 360,
    )
    data = encode_setup(setup, load_sheet(source), tmp_path)
    assert str(tmp_path).encode() not in data
    for saved in data, b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n"):
        path.write_bytes(saved)
        sheet, read = read_setup(path)
        assert (sheet.path, read) == (source, setup)
    for is_pico8 in True, False:
        path.write_bytes(encode_setup(setup, replace(sheet, is_pico8=is_pico8), tmp_path))
        assert read_setup(path)[0].is_pico8 == is_pico8


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"version": 3', b'"version": 4', "expected version 1 to 3, found 4"),
        (b"}", b"", "expected JSON"),
        (b'"corners"', b'"corner"', "missing required field `corners`"),
        (b"[12, 12]", b"[12, NaN]", r"\$.pivot"),
        (b'"spr_r"', b'"magic"', "one of the methods"),
        (b'"source": null', b'"source": "\\ud800"', "not valid Unicode"),
        (b'"retouches": []', b'"retouches": [[1, 0, 0, "1/0", 1, 1, null]]', r"\$.retouches"),
    ],
)
def test_a_damaged_setup_says_what_is_wrong(tmp_path, old, new, message):
    path = tmp_path / "ship.rotation"
    path.write_bytes(encode_setup(SHIP, SAMPLE, tmp_path).replace(old, new))
    with pytest.raises(WorkbenchError, match=message):
        read_setup(path)
