import io

import numpy as np
import pytest
from imgui_bundle import ImVec2, imgui
from PIL import Image

from workbench.glass.bake import bake_frame
from workbench.glass.export import GlassFilm, render_png
from workbench.glass.party.compiler import FIRST_SECONDS
from workbench.glass.profile import PRESETS
from workbench.glass.settings import ORIGINAL
from workbench.pixels.palettes import PICO8
from workbench.resources import asset
from workbench.ui.panels.glass.panel import Column

CTRL = imgui.Key.mod_ctrl
SIZE = 960, 640


def picture_of(driver, scene):
    (left, top), (width, height) = map(int, scene.origin), map(int, scene.size)
    return driver.screenshot()[top : top + height, left : left + width].astype(int)


def drag(driver, start, end):
    driver.ctx.mouse_move_to_pos(start)
    driver.ctx.mouse_down(0)
    driver.ctx.mouse_move_to_pos(end)
    driver.ctx.mouse_up(0)
    driver.frames()


def test_the_glass_plays_turns_and_is_reshaped(window):
    def script(driver):
        panel, ctx = driver.panel("glass"), driver.ctx
        form = panel.form
        assert panel.tool is None
        driver.until(lambda: panel.clock.time > 0.05)
        ctx.item_click("###Play")
        ctx.item_input_value("##Time", 2.5)
        driver.frames()
        assert (panel.clock.time, driver.workspace.animating) == (2.5, False)
        shown = picture_of(driver, panel.scene)
        exported = Image.open(io.BytesIO(render_png(GlassFilm(ORIGINAL), 2.5, shown.shape[1::-1])))
        assert shown[0, 0].tolist() == [0x50, 0xD0, 0xFF]
        assert (np.abs(shown - exported).max(axis=2) > 48).mean() < 0.01
        left, top = map(int, panel.scene.origin)
        assert driver.screenshot()[top + len(shown) + 1, left + 99, 1] < 64, "the ground is clipped"

        drag(driver, ImVec2(300, 300), ImVec2(300 + len(shown) // 8, 300))
        assert (form.value.turn, form.value.tilt) == pytest.approx((30, 0), abs=1)
        ctx.key_press(CTRL + imgui.Key.z)
        assert form.value == ORIGINAL

        ctx.mouse_wheel_y(-1)
        assert form.value.distance == pytest.approx(44)
        ctx.item_click("###Reshape")
        driver.frames()
        at = panel.reshape.section.to_screen
        drag(driver, at(6, 25), at(12, 24))
        assert form.value.profile == "MYHXITGPBMBCGA"
        drag(driver, at(3, 7), at(5, 7))
        assert form.value.profile == "MYHXITGPBMFHBCGA"
        ctx.mouse_move_to_pos(at(8, 19))
        ctx.mouse_click(1)
        assert form.value.profile == "MYHXGPBMFHBCGA"

        ctx.item_input_value("**/##Profile", "kzka")
        ctx.item_input_value("**/##Profile", "abcd1")
        assert form.value.profile == "KZKA"
        assert "'1' at position 5" in form.problems["profile"]
        ctx.item_input_value("**/##Segments", 500)
        assert form.problems["segments"] == "expected 3 to 128, found 500"
        assert len(panel.scene.quads) == 16
        ctx.item_input_value("**/##Segments", 128)
        ctx.item_click("**/Vase")
        assert (form.value.profile, form.value.segments, form.problems) == (
            PRESETS["vase"],
            128,
            {},
        )
        ctx.item_close("**/Motion and camera")
        ctx.item_open("**/Colours")
        ctx.item_click("**/Plain")
        assert picture_of(driver, panel.scene)[0, 0].tolist() == [237, 235, 224]
        ctx.item_click("**/Original")
        ctx.item_click("###Close")
        driver.frames()
        assert (picture_of(driver, panel.scene) == shown).all()

    window(script, panels=["glass"], size=SIZE, panel="glass")


def test_the_glass_is_taken_apart_and_exported(window, tmp_path):
    def script(driver):
        panel, ctx = driver.panel("glass"), driver.ctx
        ctx.item_click("###Take apart")
        driver.frames()
        assert (driver.workspace.layout, panel.clock.playing) == ("glass", False)
        driver.panel("glass")
        panel.clock.time = 1.0
        ctx.item_click("**/Normals")
        ctx.key_press(imgui.Key.right_arrow)
        assert len(np.unique(picture_of(driver, panel.scene)[::3, ::3, 2])) == 1, "no quads yet"
        ctx.key_press(imgui.Key.right_arrow, 3)
        x, y = panel.scene.quads.corners[1].mean(axis=0)
        right, down, away = panel.scene.quads.normals[1]
        expected = (np.array([right, -down, -away]) + 1) * 127.5
        assert driver.screenshot()[int(y), int(x)] == pytest.approx(expected, abs=1)
        ctx.mouse_move_to_pos(ImVec2(x, y))
        driver.frames()
        assert panel.take_apart.hovered == 1

        ctx.key_press(CTRL + imgui.Key.e)
        driver.frames()
        ctx.item_input_value("**/##Width", 64)
        ctx.item_input_value("**/##Height", 48)
        ctx.item_input_value("**/##Length", 0)
        assert "seconds" in panel.exports.loop.problems, "0 is refused, and has no logarithm"
        ctx.item_input_value("**/##Length", 1)
        ctx.item_input_value("**/##GIF", 4)
        for label, name in ("PNG", "a.png"), ("GIF", "a.gif"), ("PICO-8 cart", "a.p8"):
            ctx.item_click(f"**/{label}…")
            driver.choose_file(tmp_path / name)
            driver.until((tmp_path / name).exists)
        film = GlassFilm(ORIGINAL, panel.take_apart.view)
        assert (tmp_path / "a.png").read_bytes() == render_png(film, 1, (64, 48))
        with Image.open(tmp_path / "a.gif") as gif:
            assert gif.n_frames == 4
        inspector, received = driver.workspace.panels["rif"], []
        inspector.receive = lambda image, name: received.append(image.pixels)
        ctx.item_click("**/Send to")
        ctx.item_click(f"//$FOCUSED/{inspector.title}")
        assert np.array_equal(received, [bake_frame(ORIGINAL, 1, 32, PICO8).pixels])

    window(script, panels=["glass", "rif"], size=SIZE)


def test_a_logarithmic_slider_has_its_knob_under_the_mouse(window):
    def script(driver):
        ctx = driver.ctx
        driver.panel("glass").use(Column.EXPORT)
        driver.frames()
        ctx.item_click("**/##Width")
        box = ctx.item_info("**/##Width").rect_full
        row = driver.screenshot()[int(box.max.y) - 2, int(box.min.x) : int(box.max.x)]
        knob = np.flatnonzero((row == (0x5A, 0xAE, 0xFF)).all(axis=1))
        assert knob.mean() + box.min.x == pytest.approx(imgui.get_mouse_pos().x, abs=3)

    window(script, panels=["glass"], panel="glass", size=SIZE)


def test_an_effect_runs_only_on_purpose_and_survives_its_faults(window, tmp_path):
    path, trace = tmp_path / "my ## effect.py", tmp_path / "ran"

    def version(colour, extra="pass"):
        return (
            f"open({str(trace)!r}, 'w').close()\n"
            "def fx(d, a, b, sz, mouse, t):\n"
            f"\t{extra}\n"
            f"\td.add_rect_filled(a - 999, b + 999, {colour} if mouse.w < 0 else ~0)\n"
            "\td.add_concave_poly_filled([a] * 4, ~0); d.add_line(a - 9, a - 1e99, ~0)\n"
            "\td.push_clip_rect(a, a + 20); d.add_text(a, ~0, 'left open')"
        )

    def script(driver):
        panel, ctx = driver.panel("glass"), driver.ctx
        bench = panel.bench

        def shows(*colour):
            return (driver.screenshot() == colour).all(axis=2).sum()

        def save_and_wait(source):
            path.write_text(source)
            driver.until(lambda: bench.player.playing.source == source)

        path.write_text(version(0xFF0000FF))
        driver.until(lambda: bench.editor.text == version(0xFF0000FF))
        assert not (bench.player.starting or bench.player.playing or trace.exists())
        assert bench.draft.byte_count == path.stat().st_size

        ctx.item_click("**/Run as an effect")
        driver.until(lambda: bench.player.mesh)
        assert 320 * 180 <= shows(255, 0, 0) < 200_000
        ctx.item_click("**/Fill")
        driver.until(lambda: shows(255, 0, 0) > 200_000)
        ctx.mouse_move_to_pos(ImVec2(200, 300))
        ctx.mouse_down(1)
        driver.until(lambda: shows(255, 255, 255) > 200_000)
        ctx.mouse_up(1)

        many = "[d.add_line((i % 9, 0), (0, 0), 1) for i in range(9000)]"
        save_and_wait(version(0xFFFF0000, many))
        assert shows(0, 0, 255) > 200_000
        save_and_wait(version(0xFF0000FF))
        assert shows(255, 0, 0) > 200_000
        panel.use(Column.EXPORT)
        driver.until(lambda: bench.player.mesh.size == panel.exports.size)
        panel.use(Column.BENCH)

        path.write_text(version(0xFF00FF00, "while True: pass"))
        driver.until(lambda: bench.editor.marked_line == 3)
        assert "over 1 s" in str(bench.player.error)
        assert shows(255, 0, 0) > 200_000

        ctx.mouse_move_to_pos(ImVec2(800, 400))
        ctx.mouse_click(0)
        bench.editor.native.select_line(2)
        ctx.key_press(imgui.Key.delete)
        ctx.key_press(imgui.Key.end)
        ctx.key_chars(" #")
        ctx.key_press(imgui.Key.space)
        assert panel.clock.playing, "a space in the editor is not the shortcut"
        assert [each.name for each in panel.unsaved()] == [path.name]
        ctx.key_press(CTRL + imgui.Key.s)
        driver.until(lambda: bench.player.playing == bench.draft)
        assert shows(0, 255, 0) > 200_000
        assert "while" not in path.read_text()
        assert (bench.editor.marked_line, panel.unsaved()) == (None, [])

        ctx.key_chars("#mine")
        path.write_text(version(0xFFFF0000))
        driver.until(lambda: bench.edited.conflict)
        assert "#mine" in bench.editor.text
        trace.unlink()
        driver.workspace.open(path)
        driver.answer("Discard")
        assert bench.editor.text == version(0xFFFF0000)
        assert not (bench.player.starting or bench.player.playing or trace.exists())

    path.write_text(version(1))
    window(script, panels=["glass"], size=SIZE, files=[path])


def test_a_dropped_entry_plays_on_in_the_gallery_and_on_the_full_screen(window, tmp_path):
    code = (
        "void FX(ImDrawList*d,ImVec2 a,ImVec2 b,ImVec2,ImVec4,float){\nd->AddRectFilled(a,b,%s);}"
    )
    (path := tmp_path / "a.inl").write_text(code % "0xff0000ff")
    (tmp_path / "b.cpp").write_text(code % "0xff00ff00")
    (tmp_path / "c.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")

    def script(driver):
        panel, ctx = driver.panel("glass"), driver.ctx

        def red_and_green():
            sample = driver.screenshot()[::8, ::8]
            return [(sample == each).all(axis=2).mean() for each in ((255, 0, 0), (0, 255, 0))]

        gallery, player = panel.gallery, panel.bench.player
        driver.until(lambda: player.mesh, seconds=FIRST_SECONDS)
        path.write_text(code % "oops")
        driver.until(lambda: panel.bench.editor.marked_line == 2)
        panel.use(None)
        assert red_and_green()[0] > 0.5
        panel.use(Column.GALLERY)
        path.write_text(code % "0xff0000ff")
        gallery.open(tmp_path)
        driver.until(lambda: sum(bool(t.player.mesh) for t in gallery.thumbnails.values()) == 2)
        assert min(red_and_green()) > 0.1
        width, thumbnails = imgui.get_io().display_size.x, dict(gallery.thumbnails)
        ctx.key_press(imgui.Key.f11)
        driver.until(lambda: imgui.get_io().display_size.x > width)
        driver.until(lambda: min(red_and_green()) > 0.1)
        assert gallery.thumbnails == thumbnails
        ctx.key_press(imgui.Key.page_down, 2)
        driver.until(lambda: player.playing and player.playing.path.name == "b.cpp")
        assert red_and_green()[1] > 0.85
        ctx.key_press(imgui.Key.escape)
        driver.until(lambda: imgui.get_io().display_size.x == width)
        assert not (tmp_path / "ran").exists()

        (tmp_path / "b.cpp").rename(tmp_path / "d.py")
        panel.use(Column.GALLERY)
        assert [each.name for each in panel.gallery.paths] == ["a.inl", "c.py", "d.py"]
        driver.panel("glass")
        ctx.item_click("###Bundled")
        assert panel.gallery.paths[0] == asset("effects/glass.py")

    window(script, panels=["glass"], files=[path], panel="glass", size=(900, 600))
