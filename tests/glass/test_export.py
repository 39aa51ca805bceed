import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence

from workbench.errors import WorkbenchError
from workbench.formats.p8 import read_p8
from workbench.formats.rif import decode_rif
from workbench.glass.bake import SpriteLoop, bake_cart, bake_frame, bake_rif
from workbench.glass.export import GlassFilm, Loop, render_gif, render_png
from workbench.glass.scene import compose, original_calls
from workbench.glass.settings import ORIGINAL, Glass, looped
from workbench.pixels.palettes import PICO8, RIKO4

SVG = "{http://www.w3.org/2000/svg}"


def pixels_of(png):
    return np.asarray(Image.open(io.BytesIO(png))).astype(int)


def test_png_blends_the_originals_colour_over_its_sky():
    # Tilted to face the camera, this disc gets no light from above: only the ambient 0.1.
    disc = Glass("AMKM", tilt=90, outline=0)
    picture = pixels_of(render_png(GlassFilm(disc), 0, (320, 180)))
    sky = np.array([0x50, 0xD0, 0xFF])
    glass = np.sqrt(1 - np.exp(-np.array([0.1, 0.3, 1]) * 0.1)) * 255
    assert picture.shape == (180, 320, 3)
    assert picture[0, 0].tolist() == sky.tolist()
    assert picture[60, 165] == pytest.approx(0.8 * glass + 0.2 * sky, abs=1.5)
    # Its radius is 10 * 180 / 40 pixels.
    assert (picture[88, :, 1] < 128).sum() == pytest.approx(90, abs=2)


def test_svg_holds_the_quads_in_painters_order():
    root = ElementTree.fromstring(GlassFilm(ORIGINAL).svg(2.5, (320, 180)))
    fills = [each for each in root.iter(f"{SVG}polygon") if each.get("fill") != "none"]
    calls = [
        call for call in original_calls(compose(ORIGINAL, 2.5, (320, 180))) if call[0] == "quad"
    ]
    assert root.get("viewBox") == "0 0 320 180"
    for fill, (_, corners, colour) in zip(fills, calls, strict=True):
        numbers = map(float, fill.get("points").replace(",", " ").split())
        assert sorted(numbers) == pytest.approx(sorted(corners), abs=0.001)
        assert fill.get("fill") == "#" + colour.to_bytes(4, "little")[:3].hex()
        assert fill.get("fill-opacity") == "0.8"


def test_gif_frames_are_the_stills_and_lead_back_to_the_first():
    film, size, reports = GlassFilm(looped(ORIGINAL, 1)), (96, 54), []
    data = render_gif(film, 0.5, size, Loop(1, 6), lambda *step: reports.append(step))
    with Image.open(io.BytesIO(data)) as gif:
        assert gif.info["loop"] == 0
        frames = [
            (np.asarray(f.convert("RGB")), f.info["duration"]) for f in ImageSequence.Iterator(gif)
        ]
    assert (len(frames), sum(delay for _, delay in frames), reports[-1]) == (6, 1000, (6, 6))
    for index in range(7):
        still = pixels_of(render_png(film, 0.5 + index / 6, size))
        assert np.abs(frames[index % 6][0] - still).mean() < 0.5
        assert np.abs(frames[(index + 1) % 6][0] - still).mean() > 2


def test_an_oversized_gif_is_refused_before_any_work():
    with pytest.raises(WorkbenchError, match="limit for a GIF"):
        render_gif(None, 0, (8192, 8192), Loop())


@pytest.mark.parametrize("profile", [ORIGINAL.profile, "ZZZA"])
def test_a_baked_frame_fills_its_cell_without_being_cut(profile):
    for time in range(6):
        frame = bake_frame(Glass(profile, distance=60), time, 32, PICO8)
        rows, columns = np.nonzero(~frame.mask)
        assert max(np.ptp(rows), np.ptp(columns)) >= 16
        assert np.hypot(rows - 15.5, columns - 15.5).max() < 16.5
        assert ((frame.pixels == 0) == frame.mask).all()


def test_bakes_lay_a_loop_out_in_reading_order():
    fitted, bake = looped(ORIGINAL, 4, 1), SpriteLoop(cell=24, frames=7)
    atlas = decode_rif(bake_rif(ORIGINAL, 1, 4, bake))
    cart = read_p8(bake_cart(ORIGINAL, 1, 4, bake))
    packed = np.frombuffer(cart.rom[:0x2000], np.uint8)
    sheet = np.stack([packed & 15, packed >> 4], axis=1).reshape(128, 128)
    assert atlas.pixels.shape == (72, 72)
    assert b"cell=24\ncolumns=5\nframes=7\nseconds=4\n" in cart.code
    time = 1 + 4 * 5 / 7
    assert (atlas.pixels[24:48, 48:] == bake_frame(fitted, time, 24, RIKO4).pixels).all()
    assert (atlas.mask == (atlas.pixels == 0)).all()
    assert (sheet[24:48, :24] == bake_frame(fitted, time, 24, PICO8).pixels).all()
