"""Repair in the window, and the inspector's files when other programs change them."""

import numpy as np
from imgui_bundle import imgui

from tests.formats.test_repair import PART, UNCLEAR, with_byte
from tests.formats.test_rif import SAMPLE
from tests.ui.test_inspector import ART, CTRL, click_inside, inspect, shown, written
from workbench.formats.repairs import repaired
from workbench.formats.rif import decode_rif, encode_rif
from workbench.formats.sheets import load_picture
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import RIKO4
from workbench.ui.panels.rif.compare_tab import CompareTab

GREYS = b"\n".join(b"%02x" % n * 3 for n in range(16))


def test_a_cause_is_shown_before_and_after_and_a_candidate_can_be_chosen(window, tmp_path):
    wide = written(tmp_path / "wide.rif", with_byte(SAMPLE, 5, 96))
    unclear = written(tmp_path / "unclear.rif", UNCLEAR)

    def script(driver):
        panel, picture = driver.panel("rif"), decode_rif(SAMPLE)
        tab = panel.current
        driver.until(lambda: tab.repair.canvases)
        (after,) = map(driver.canvas_pixels, tab.repair.canvases)
        assert np.array_equal(after[~picture.mask], RIKO4[picture.pixels][~picture.mask])
        assert driver.canvas_pixels(tab.repair.before).shape == (53, 96, 3)
        click_inside(driver, "causes", "select")
        assert tab.bytes.hex.selection == range(4, 5)
        click_inside(driver, "causes", "###Repair")
        assert (tab.document.data, tab.repair.offers) == (SAMPLE, [])
        driver.ctx.key_press(CTRL + imgui.Key.z)
        driver.until(lambda: tab.repair.offers)
        driver.command("Repair")
        driver.ctx.key_press(CTRL + imgui.Key.s)
        assert wide.read_bytes() == SAMPLE

        driver.workspace.open(unclear)
        tab = panel.current
        driver.until(lambda: tab.repair.canvases)
        driver.frames(4)
        driver.drag(tab.repair.canvases[1], (1, 1), (1, 1))
        click_inside(driver, "causes", "###Repair")
        assert tab.document.data == repaired(UNCLEAR, choice=2)[0]

    inspect(window, script, wide)


def test_repairing_a_folder_reloads_its_tabs_and_spares_their_edits(window, tmp_path):
    damaged = with_byte(PART, 5, 43)
    paths = [written(tmp_path / name, damaged) for name in ("clean.rif", "edited.rif")]
    unclear = written(tmp_path / "unclear.rif", UNCLEAR)

    def script(driver):
        panel = driver.panel("rif")
        clean, edited, folder = panel.tabs[-3:]
        edited.document.write_byte(30, 0x12)
        driver.ctx.item_click("###Repair all…")
        driver.answer("Repair")
        driver.until(lambda: clean.document.data == PART and edited.files.edited.conflict)
        driver.until(lambda: folder.report)
        assert (folder.report[1].path, unclear.read_bytes()) == (unclear, UNCLEAR)
        assert edited.document.data == with_byte(damaged, 30, 0x12)

        driver.workspace.open(paths[1])
        driver.command("Save as")
        driver.choose_file(paths[1])
        driver.answer("Replace")
        assert paths[1].read_bytes() == PART
        driver.answer("Replace it")
        assert paths[1].read_bytes() == edited.document.data
        assert (tmp_path / "edited.rif.2.bak").read_bytes() == PART

    inspect(window, script, *paths, tmp_path)


def test_a_tab_follows_its_palette_and_says_when_its_file_is_gone(window, tmp_path):
    art = written(tmp_path / "art.rif", encode_rif(ART))

    def script(driver):
        panel = driver.panel("rif")
        tab = panel.current
        written(tmp_path / "other.rif.hex", GREYS)
        driver.ctx.item_click("###Export…")
        driver.answer("RIF")
        driver.answer("Export…")
        driver.choose_file(tmp_path / "other.rif")
        driver.until(panel.ready)
        driver.answer("Replace")
        assert np.array_equal(load_picture(tmp_path / "other.rif").rgba(), ART.rgba())

        written(tmp_path / "art.rif.hex", GREYS)
        driver.until(lambda: tab.palette.name == "art.rif.hex")
        assert np.array_equal(shown(driver, panel)[..., 0], ART.pixels)

        art.unlink()
        driver.until(lambda: tab.is_gone)
        driver.frames()
        assert [each.name for each in panel.unsaved()] == ["art.rif"]
        driver.ctx.item_click("Save it again")
        assert (art.read_bytes(), panel.unsaved()) == (encode_rif(ART), [])

    inspect(window, script, art)


def test_compare_stacks_wide_pictures_and_follows_the_file(window, tmp_path):
    strip = np.resize(np.arange(16, dtype=np.uint8), (8, 96))
    paths = [written(tmp_path / f"{n}.rif", encode_rif(IndexedImage(strip, RIKO4))) for n in "ab"]

    def script(driver):
        panel = driver.panel("rif")
        panel.tabs.add(tab := CompareTab(panel.current, paths[1]))
        driver.frames(4)
        assert len({canvas.last_view.origin.x for canvas in tab.canvases}) == 1
        paths[1].write_bytes(with_byte(paths[0].read_bytes(), 19, 0xFF))
        driver.until(lambda: tab.count == 2)

    inspect(window, script, paths[0])
