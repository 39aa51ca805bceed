"""Tweaking, taking apart and exporting an effect in the window."""

import numpy as np
from imgui_bundle import ImVec2, imgui
from PIL import Image

from workbench.glass.party.compiler import FIRST_SECONDS
from workbench.ui.panels.glass.panel import Column

CTRL = imgui.Key.mod_ctrl
SIZE = 1100, 640
# One long line, as in a golfed entry.
ENTRY = (
    "void FX(ImDrawList*d,ImVec2 a,ImVec2 b,ImVec2,ImVec4,float t){"
    + "t+=t;" * 30
    + "d->AddRectFilled(a,b,0xff400000);d->AddRectFilled(a,ImVec2(40,90),0xff0000ff);"
    + "d->AddCircleFilled(b/2,30+sin(t/1073741824)*9,0x8000ff00);}"
)


def point_at(driver, editor, word):
    start = editor.text.index(word)
    low, high = editor.box_of(start, start + 1)
    driver.ctx.mouse_teleport_to_pos((low + high) / 2)
    driver.frames()
    return (low + high) / 2


def test_an_entry_is_tweaked_taken_apart_and_exported_as_it_is_shown(window, tmp_path):
    (path := tmp_path / "golf.inl").write_text(ENTRY)

    def script(driver):
        panel, ctx = driver.panel("glass"), driver.ctx
        editor, player, stage = panel.bench.editor, panel.bench.player, panel.bench.stage
        driver.until(lambda: player.mesh, seconds=FIRST_SECONDS)
        panel.clock.playing, panel.clock.time = False, 1.0
        start = point_at(driver, editor, "40,90")
        assert start.x < SIZE[0], "the line is wrapped"
        ctx.mouse_down(0)
        for pixels in 20, -200, 45:
            ctx.mouse_teleport_to_pos(start + ImVec2(pixels, 0))
            driver.frames()
            assert not player.starting
        ctx.mouse_up(0)
        assert editor.text == ENTRY.replace("40,90", "50,90")
        driver.until(lambda: player.mesh.vertices["position"][6].tolist() == [50, 90])
        ctx.key_press(CTRL + imgui.Key.z)
        assert editor.text == ENTRY and not (editor.native.can_undo() or player.starting)
        driver.until(lambda: player.mesh.vertices["position"][6].tolist() == [40, 90])

        point_at(driver, editor, "0xff0000ff")
        ctx.mouse_click(0)
        driver.frames()
        ctx.item_input_value("//$FOCUSED/##colour/##rgb/##Y", 128)
        ctx.key_press(imgui.Key.escape)
        assert editor.text == ENTRY.replace("0xff0000ff", "0xff0080ff")
        driver.until(lambda: player.mesh.vertices["colour"][6].tolist() == [255, 128, 0, 255])

        driver.panel("glass")
        ctx.item_click("###Take apart")
        driver.until(lambda: panel.study.dissection)
        ctx.mouse_teleport_to_pos(stage.corner + ImVec2(20, 20) * stage.zoom)
        ctx.mouse_click(0)
        driver.frames()
        assert panel.study.clicked == 1
        cursor = editor.native.get_main_cursor_position().index
        assert editor.text[cursor:].startswith("AddRectFilled(a,ImVec2(40")
        ctx.key_press(imgui.Key.left_arrow, 2)
        x, y = map(int, stage.corner + ImVec2(20, 20) * stage.zoom)
        assert driver.screenshot()[y, x].tolist() == [0, 0, 0x40]
        ctx.item_click("**/Overdraw")
        driver.until(lambda: driver.screenshot()[y, x].tolist() == [0x30, 0x5A, 0xA0])

        ctx.key_press(CTRL + imgui.Key.e)
        driver.frames()
        width, height = round(320 * stage.zoom), round(180 * stage.zoom)
        panel.exports.picture.set("width", width)
        panel.exports.picture.set("height", height)
        ctx.item_click("**/PNG…")
        driver.choose_file(tmp_path / "a.png")
        driver.until((tmp_path / "a.png").exists)
        left, top = map(int, stage.corner)
        shown = driver.screenshot()[top : top + height, left : left + width].astype(int)
        assert (abs(shown - np.asarray(Image.open(tmp_path / "a.png"))) > 24).mean() < 0.005

    window(script, panels=["glass"], files=[path], panel="glass", size=SIZE)


def test_a_new_effects_control_comes_back_at_the_next_start(window):
    def dots(panel):
        mesh = panel.bench.player.mesh
        return mesh and mesh.controls[0].value

    def first(driver):
        panel = driver.panel("glass")
        driver.ctx.key_press(CTRL + imgui.Key.n)
        driver.answer("C++ effect")
        driver.until(lambda: dots(panel) == (12,), seconds=FIRST_SECONDS)
        driver.panel("glass")
        driver.ctx.item_input_value("**/##value", 5)
        driver.until(lambda: dots(panel) == (5,))
        assert panel.tool == Column.BENCH and panel.bench.edited is None

    def second(driver):
        panel = driver.panel("glass")
        driver.until(lambda: dots(panel))
        assert dots(panel) == (5,)
        driver.ctx.item_click("**/##value", 1)
        driver.until(lambda: dots(panel) == (12,))

    for script in first, second:
        window(script, panels=["glass"], panel="glass", size=SIZE, remember=True)
