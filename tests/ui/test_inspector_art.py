"""The inspector at work on art: sheets, imports, new pictures and whole folders."""

import numpy as np
from imgui_bundle import imgui
from PIL import Image

from tests.formats.test_rif import as_text
from tests.ui.test_inspector import ART, CTRL, click_inside, inspect, shown, written
from workbench.formats.rif import decode_rif, encode_rif
from workbench.formats.sheets import load_picture
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import RIKO4, from_hex
from workbench.runner import play

FOREST = from_hex("87AE73 2F4F3A C9B98B")[np.arange(12).reshape(3, 4) % 3]


def test_cells_are_counted_as_riko4_does_and_go_to_rotation_as_frames(window, tmp_path):
    # Three columns and two rows of 8 pixels, with a margin of 2 and a spacing of 1.
    pixels = np.zeros((21, 30), np.uint8)
    for number in range(5):
        y, x = 2 + number // 3 * 9, 2 + number % 3 * 9
        pixels[y : y + 8, x : x + 8] = 5 + number
    path = written(tmp_path / "walk.rif", encode_rif(IndexedImage(pixels, RIKO4, pixels == 0)))

    def script(driver):
        tab, ctx = driver.panel("rif").current, driver.ctx
        sheet, image = tab.sheet, tab.document.image
        assert sheet.is_on
        assert sheet.call(tab.name) == 'sheet("walk.rif", 8, 2, 1)'
        assert [sheet.cell_at(x, 12, image) for x in (1, 2, 10, 11)] == [None, 3, None, 4]
        assert sheet.describe(4, image) == "cell 5: spr(2, 2, x, y)"
        ctx.item_click("###Play")
        driver.until(lambda: sheet.cell == 4)
        assert set(sheet.player.image.pixels.ravel()) == {9}
        ctx.item_click("###To Rotation")
        lab = driver.workspace.panels["rotation"].lab
        driver.until(lambda: len(lab.clip.frames) == 5)
        for number, frame in enumerate(lab.clip.frames):
            assert frame.palette[frame.colours, :3].tolist() == [[list(RIKO4[5 + number])] * 8] * 8

    window(script, panels=["rif", "rotation"], panel="rif", files=[path], size=(1100, 560))


def test_an_animation_opens_as_a_sheet(window, tmp_path):
    first, *rest = (Image.new("RGB", (4, 4), tuple(RIKO4[slot])) for slot in (7, 8, 9))
    first.save(tmp_path / "blink.gif", save_all=True, append_images=rest, duration=200)

    def script(driver):
        panel = driver.panel("rif")
        driver.until(lambda: panel.current.name == "blink.gif")
        tab = panel.current
        assert tab.document.image.pixels[0, ::4].tolist() == [7, 8, 9]
        assert (tab.sheet.grid.cell, tab.sheet.frames_a_second) == ((4, 4), 5)

    inspect(window, script, tmp_path / "blink.gif")


def test_any_colour_can_be_given_another_slot(window, tmp_path):
    Image.fromarray(FOREST).save(tmp_path / "forest.png")

    def script(driver):
        panel = driver.panel("rif")
        driver.until(lambda: panel.current.name == "forest.png")
        tab = panel.current
        colour = list(tab.preview.rows[1].colour)
        driver.frames()
        click_inside(driver, "colours", "$$1/###slot")
        driver.ctx.item_click("//$FOCUSED/slot 11")
        driver.until(panel.ready)
        driver.ctx.item_click("###Import")
        chosen = panel.current.document.image.pixels == 11
        assert np.array_equal(chosen, (colour == FOREST).all(axis=2))

    inspect(window, script, tmp_path / "forest.png")


def test_a_pictures_own_colours_are_saved_beside_it_and_reach_riko4(window, tmp_path):
    Image.fromarray(FOREST).save(tmp_path / "forest.png")

    def script(driver):
        panel = driver.panel("rif")
        driver.until(lambda: panel.current.name == "forest.png")
        driver.frames()
        driver.ctx.item_click("###Use this picture's own colours")
        driver.until(panel.ready)
        driver.ctx.item_click("###Import")
        driver.ctx.key_press(CTRL + imgui.Key.s)
        driver.choose_file(tmp_path / "forest.rif")
        driver.ctx.key_press(CTRL + imgui.Key.w)
        driver.workspace.open(tmp_path / "forest.rif")
        assert np.array_equal(shown(driver, panel), FOREST)

    inspect(window, script, tmp_path / "forest.png")
    assert np.array_equal(load_picture(tmp_path / "forest.rif").rgba()[..., :3], FOREST)
    slot = decode_rif((tmp_path / "forest.rif").read_bytes()).pixels[0, 0]
    program = f'dofile("forest.rif.lua") gpu.drawPixel(0, 0, {slot}) gpu.swap()'
    with play(written(tmp_path / "show.lua", program.encode())) as game:
        game.step()
        assert game.image.rgba()[0, 0, :3].tolist() == FOREST[0, 0].tolist()


def test_new_fill_and_crop(window, tmp_path):
    def script(driver):
        panel, ctx = driver.panel("rif"), driver.ctx
        ctx.key_press(CTRL + imgui.Key.n)
        ctx.item_click("//###dialog/##Width")
        ctx.key_chars_replace("6")
        ctx.item_input_value("//###dialog/##Height", 6)
        picture = panel.current.picture
        assert not picture.shows_numbers
        driver.drag(picture.canvas, (0.5, 0.5), (5.5, 5.5))
        picture.slot = 7
        ctx.item_click("###Fill")
        driver.drag(picture.canvas, (4.5, 1.5), (4.5, 1.5))
        ctx.item_click("###Select")
        driver.drag(picture.canvas, (1.5, 1.5), (3.5, 2.5))
        ctx.item_click("###Crop")
        ctx.key_press(CTRL + imgui.Key.s)
        driver.choose_file(tmp_path / "new.rif")
        saved = decode_rif((tmp_path / "new.rif").read_bytes())
        assert saved.pixels.tolist() == [[15, 7, 7], [0, 15, 7]]
        assert np.argwhere(saved.mask).tolist() == [[1, 0]]
        ctx.key_press(CTRL + imgui.Key.z, 2)
        assert np.array_equal(panel.current.document.image.mask, ~np.eye(6, dtype=bool))

    inspect(window, script)


def test_a_folder_is_repaired_and_converted(window, tmp_path):
    (folder := tmp_path / "art").mkdir()
    (tmp_path / "out").mkdir()
    good, damaged = encode_rif(ART), as_text(encode_rif(ART))
    for name, data in ("good.rif", good), ("text.rif", damaged), ("stub.rif", b"RIV"):
        written(folder / name, data)

    def script(driver):
        tab = driver.panel("rif").current
        driver.ctx.item_click("###Repair all…")
        driver.answer("Repair")
        driver.until(lambda: tab.report)
        assert tab.report[0][0].startswith("Repaired 1 of 3 files; 1 left")
        assert (folder / "text.rif").read_bytes() == good
        assert [each.read_bytes() for each in folder.glob("*.bak")] == [damaged]
        driver.command("Convert all to PNG")
        driver.choose_file(tmp_path / "out")
        driver.answer("Choose this folder")
        driver.until(lambda: tab.report[0][0].startswith("Converted 2 of 3"))
        assert np.array_equal(load_picture(tmp_path / "out" / "text.png").rgba(), ART.rgba())

    inspect(window, script, folder)
