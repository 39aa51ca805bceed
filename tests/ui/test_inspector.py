import numpy as np
from imgui_bundle import ImVec2, imgui
from PIL import Image

from tests.formats.test_rif import SAMPLE, as_text, noise
from workbench.formats.rif import Layout, decode_rif, encode_rif
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8, PICO8_ALL, RIKO4
from workbench.ui.destinations import Claim
from workbench.ui.panel import Panel

CTRL = imgui.Key.mod_ctrl
ART = IndexedImage(noise(10, 7).pixels, RIKO4)


class Receiver(Panel):
    key, title, icon = "console", "Console", ""
    received = None

    def draw(self):
        pass

    def claim(self, path):
        return Claim.NO

    def open(self, path):
        pass

    def receive(self, image, name):
        self.received = image


def inspect(window, script, *files):
    window(script, panels=["rif", Receiver], panel="rif", files=files, size=(1100, 560))


def written(path, data):
    path.write_bytes(data)
    return path


def shown(driver, panel):
    driver.ctx.mouse_teleport_to_pos(ImVec2(1000, 5))
    driver.frames()
    return driver.canvas_pixels(panel.current.picture.canvas)


def point_at_byte(driver, hex_view, offset, across=0.5):
    low, high = hex_view.last_page.box(offset, offset + 1)
    driver.ctx.mouse_move_to_pos(ImVec2(low.x + (high.x - low.x) * across, (low.y + high.y) / 2))
    driver.frames()


def click_inside(driver, child, item):
    inner = driver.ctx.window_info(child).window
    driver.ctx.item_click(f"//{inner.name.replace('/', chr(92) + '/')}/{item}")
    driver.frames()


def test_pointing_editing_and_saving(window, tmp_path):
    path = written(tmp_path / "a##b.rif", encode_rif(ART) + b"\r\n")

    def script(driver):
        panel, ctx = driver.panel("rif"), driver.ctx
        tab, original = panel.current, path.read_bytes()
        canvas, hex_view = tab.picture.canvas, tab.bytes.hex
        assert np.array_equal(shown(driver, panel), RIKO4[ART.pixels])

        low, high = hex_view.last_page.box(25, 26)
        cell = np.s_[int(low.y) : int(high.y), int(low.x) : int(high.x)]
        unmarked = driver.screenshot()[cell]
        driver.point_at(canvas, 3.5, 1.5)
        assert not np.array_equal(driver.screenshot()[cell], unmarked)
        point_at_byte(driver, hex_view, 25, 0.7)
        assert (tab.bytes.pixel, tab.bytes.pixels) == (13, range(12, 14))
        point_at_byte(driver, hex_view, 55, 0.3)
        assert (tab.bytes.pixel, tab.bytes.pixels) == (13, range(8, 16))

        point_at_byte(driver, hex_view, 19)
        ctx.mouse_click(0)
        ctx.key_chars("7c")
        driver.frames()
        assert np.array_equal(shown(driver, panel)[0, :2], RIKO4[[7, 12]])
        ctx.item_click("###Picker")
        driver.drag(canvas, (0.5, 0.5), (0.5, 0.5))
        ctx.key_press(imgui.Key.p)
        driver.drag(canvas, (0.5, 3.5), (9.5, 3.5))
        assert (shown(driver, panel)[3] == RIKO4[7]).all()
        ctx.item_click("###Eraser")
        driver.drag(canvas, (2.5, 5.5), (2.5, 5.5))
        ctx.key_press(CTRL + imgui.Key.s)
        saved = decode_rif(path.read_bytes())
        assert (np.argwhere(saved.mask).tolist(), set(saved.pixels[3])) == ([[5, 2]], {7})

        ctx.key_press(CTRL + imgui.Key.z, 3)
        assert [each.name for each in panel.unsaved()] == ["a##b.rif"]
        ctx.key_press(CTRL + imgui.Key.w)
        driver.answer("Save")
        assert path.read_bytes() == original
        assert tab not in panel.tabs

    inspect(window, script, path)


def test_damage_overrides_and_reloading(window, tmp_path):
    text = written(tmp_path / "text.rif", as_text(encode_rif(ART)))
    short = written(tmp_path / "short.rif", encode_rif(ART, Layout.RIF1)[:22])
    claim = written(tmp_path / "claim.rif", b"RIV\2\xff\xff\xff\xff\1" + bytes(99))
    stripes = np.resize(np.arange(16, dtype=np.uint8), (2, 40_000))
    wide = written(tmp_path / "wide.rif", encode_rif(IndexedImage(stripes, RIKO4)))

    def script(driver):
        panel, ctx = driver.panel("rif"), driver.ctx
        assert np.array_equal(shown(driver, panel), RIKO4[ART.pixels])
        click_inside(driver, "findings", "crlf/As Riko4 sees it")
        assert panel.current.document.geometry.width == 13
        click_inside(driver, "findings", "crlf/select")
        assert panel.current.bytes.hex.selection == range(5, 7)
        click_inside(driver, "findings", "crlf/Repair the file")
        ctx.key_press(CTRL + imgui.Key.s)
        assert text.read_bytes() == encode_rif(ART)

        driver.workspace.open(short)
        tab = panel.current
        driver.until(lambda: tab.repair.offers)
        driver.frames()
        click_inside(driver, "causes", "###Before and after")
        assert np.array_equal(shown(driver, panel), RIKO4[ART.pixels[:3]])
        gap = tab.picture.canvas.last_view.to_screen(1, 5)
        row = driver.screenshot()[int(gap.y), int(gap.x) : int(gap.x) + 40].astype(int)
        assert (row[:, 0] - row[:, 1]).max() > 30
        ctx.item_click("###Read as")
        ctx.item_input_value("//$FOCUSED/##Width", 6)
        ctx.popup_close_all()
        assert np.array_equal(shown(driver, panel), RIKO4[ART.pixels[:3].reshape(5, 6)])

        short.write_bytes(SAMPLE)
        driver.until(lambda: tab.document.data == SAMPLE)
        tab.document.write_byte(30, 0x12)
        short.write_bytes(encode_rif(ART))
        driver.until(lambda: tab.files.edited.conflict)
        ctx.key_press(CTRL + imgui.Key.s)
        driver.answer("Cancel")
        assert (tab.document.data[30], short.read_bytes()) == (0x12, encode_rif(ART))

        for path in claim, written(tmp_path / "stub.rif", b"RIV"), wide:
            driver.workspace.open(path)
            for mode in "Mask", "One slot", "Colours":
                panel.current.picture.mode = mode
                driver.frames()
        canvas = panel.current.picture.canvas
        canvas.zoom, canvas.centre = 8, (39_999, 1)
        assert np.array_equal(shown(driver, panel)[0, -16:], RIKO4)
        assert not driver.workspace.errors

    inspect(window, script, text)


def test_browsing_importing_and_comparing(window, tmp_path):
    art = written(tmp_path / "art.rif", encode_rif(ART))
    colours = RIKO4[ART.pixels]
    colours[0, 0] = 250, 0, 70
    Image.fromarray(colours).save(tmp_path / "paint.BMP")

    def script(driver):
        panel, ctx = driver.panel("rif"), driver.ctx
        folder = panel.current
        driver.until(lambda: (cell := folder.thumbnails.cells.get(art)) and cell.thumbnail)
        driver.frames()
        thumbnail = folder.thumbnails.cells[art].canvas
        assert np.array_equal(driver.canvas_pixels(thumbnail), RIKO4[ART.pixels])
        click_inside(driver, "thumbnails", "cell 1")
        driver.until(lambda: panel.current is not folder)
        driver.frames()
        assert np.array_equal(driver.canvas_pixels(panel.current.before), colours)
        assert panel.current.preview.result.changed_pixels == 1
        ctx.item_click("###Import")
        assert np.array_equal(shown(driver, panel)[0, 0], RIKO4[7])
        ctx.key_press(CTRL + imgui.Key.e)
        driver.answer("Export…")
        driver.choose_file(tmp_path / "out.png")
        driver.until(panel.ready)
        assert Image.open(tmp_path / "out.png").getpixel((0, 0)) == 7

        driver.command("Compare with a file")
        driver.choose_file(art)
        marks = driver.canvas_pixels(panel.current.canvases[2])[..., 0] == 255
        assert (panel.current.count, np.argwhere(marks).tolist()) == (1, [[0, 0]])

    inspect(window, script, tmp_path)


def test_views_palettes_and_sending(window, tmp_path):
    art = written(tmp_path / "art.rif", encode_rif(ART))
    greys = written(tmp_path / "greys.hex", b"\n".join(b"%02x" % n * 3 for n in range(16)))

    def script(driver):
        panel, ctx, workspace = driver.panel("rif"), driver.ctx, driver.workspace
        driver.command("View: One slot")
        lit = (shown(driver, panel) == RIKO4[15]).all(axis=2)
        assert np.array_equal(lit, ART.pixels == 15)
        driver.command("View: Colour")
        workspace.open(greys)
        assert np.array_equal(shown(driver, panel)[..., 0], ART.pixels)
        ctx.item_click("###Select")
        driver.drag(panel.current.picture.canvas, (6.5, 4.5), (2.5, 1.5))
        driver.command("Send to Console")
        assert np.array_equal(workspace.panels["console"].received.pixels, ART.pixels[1:5, 2:7])

        for image in IndexedImage(ART.pixels + 9, PICO8_ALL), IndexedImage(ART.pixels, PICO8):
            workspace.send(image, "screen", "rif")
            assert np.array_equal(shown(driver, panel), image.rgba()[..., :3])
        ctx.key_press(CTRL + imgui.Key.s)
        driver.answer("Fit to Riko4's colours")
        driver.choose_file(tmp_path / "screen.rif")
        saved = decode_rif((tmp_path / "screen.rif").read_bytes())
        assert set(saved.pixels[ART.pixels == 8]) == {7}
        assert not workspace.errors

        tab = panel.current
        workspace.layout = "all"
        driver.frames(4)
        assert panel.current is tab, "another layout shows the same tab"

    inspect(window, script, art)


def test_a_picture_goes_round_the_real_panels(window, tmp_path):
    art = written(tmp_path / "art.rif", encode_rif(ART))

    def script(driver):
        panel, workspace = driver.panel("rif"), driver.workspace
        session = workspace.panels["console"].session
        driver.command("Send to Console")
        driver.until(lambda: session.frame and session.cursor > 2)
        assert session.launch.path.name == "viewer.lua"
        workspace.send(session.frame.image(), "screen", "rif")
        screen = panel.current.document.image.rgba()[..., :3]
        assert {tuple(each) for each in RIKO4[ART.pixels.ravel()]} <= {
            tuple(each) for each in screen.reshape(-1, 3)
        }
        workspace.open(art)
        driver.command("Send to Rotation")
        sheet = workspace.panels["rotation"].lab.sheet.animation
        assert np.array_equal(sheet.rgba(0)[:7, :10], ART.rgba())
        assert not workspace.errors

    window(script, panels=["rif", "rotation", "console"], panel="rif", files=[art], size=(900, 500))
