import numpy as np
from imgui_bundle import imgui

from workbench.console import SourceLine
from workbench.formats.p8 import replace_sheet, write_p8
from workbench.resources import asset

Key = imgui.Key
SIZE = 1000, 600

# Its comment has every glyph, and they must all come through the editor.
GAME = b"""#include parts.lua
n=0\t-- %b
function _update() n+=1 end
function _draw()
 cls(1)
 hero(60,60)
 if (broken) hero()
end""" % bytes([*range(1, 9), *range(14, 256)])
PARTS = "function hero(x,y)\r\n spr(1,x+0,y)\r\nend\r\n"


def paused_in_debugger(driver):
    panel = driver.panel("console")
    driver.workspace.layout = "debug"
    driver.until(lambda: panel.session.cursor > 3)
    panel.session.pause()
    settle(driver, panel)
    return panel, panel.debugger


def settle(driver, panel):
    driver.frames()
    driver.until(lambda: panel.session.settled and panel.debugger.pixels.trace)


def click_pixel(driver, panel, x, y):
    driver.point_at(panel.viewport.canvas, x + 0.5, y + 0.5)
    driver.ctx.mouse_click(0)
    driver.frames()


def show(driver, view):
    driver.workspace.next_focus = view
    driver.frames(2)
    driver.panel("console", view)


def append_code(driver, text):
    show(driver, "code")
    driver.ctx.mouse_move_to_pos(imgui.ImVec2(SIZE[0] / 2, SIZE[1] / 2))
    driver.ctx.mouse_click(0)
    driver.ctx.key_press(Key.mod_ctrl | Key.end)
    driver.ctx.key_chars(text)
    driver.frames()


def test_clicking_the_ship_lands_on_the_line_that_drew_it(window):
    def script(driver):
        panel, debugger = paused_in_debugger(driver)
        # The title screen's camera is at -64, -70.
        answer = panel.session.evaluate("flr(ship.x)+64, flr(ship.y)+70")
        driver.until(answer.done)
        settle(driver, panel)
        x, y = map(int, answer.result().split(","))
        click_pixel(driver, panel, x, y)

        code = asset("sun_skimmer.p8").read_text(encoding="utf-8").splitlines()
        line = debugger.code.document.cursor_line
        assert "pset(ship.x+x,ship.y+y,colour)" in code[line - 1]
        pixels, frame = debugger.pixels, panel.session.frame
        number, colour = pixels.rows[-1]
        assert pixels.trace.calls[number].stack[0][0] == "draw_ship"
        assert colour == frame.pixels[y, x]

        show(driver, "pixels")
        driver.ctx.item_click("###Previous call")
        driver.frames()
        assert pixels.selected == number - 1
        assert panel.viewport.image.pixels[y, x] == pixels.rows[-2][1]
        driver.ctx.item_click("###Overdraw")
        driver.frames()
        assert panel.viewport.image.pixels[y, x] == len(pixels.rows)

        for view in "profile", "map", "palettes", "ram", "globals", "sound":
            show(driver, view)
            driver.until(lambda: panel.session.settled)
        assert "ship" in [each.name for each in debugger.variables.value]
        driver.until(lambda: not driver.workspace.animating)
        assert not driver.workspace.errors

    window(script, panels=["console"], size=SIZE)


def test_a_cart_is_questioned_edited_and_stopped_on_its_error(window, tmp_path):
    cart, parts = tmp_path / "game.p8", tmp_path / "parts.lua"
    sheet = np.full((128, 128), 9, np.uint8)
    cart.write_bytes(replace_sheet(write_p8(b"", GAME), sheet))
    parts.write_bytes(PARTS.encode())

    def type_line(driver, debugger, line):
        show(driver, "prompt")
        driver.ctx.item_input_value("##line", line)
        driver.until(lambda: driver.workspace.panels["console"].session.settled)
        driver.frames()
        return debugger.prompt.transcript[-1][0]

    def script(driver):
        panel, debugger = paused_in_debugger(driver)
        session, code = panel.session, debugger.code
        frame = session.cursor
        click_pixel(driver, panel, 62, 62)
        assert code.pointed == SourceLine(parts, 2) and code.document.path == parts
        show(driver, "pixels")
        driver.ctx.item_click("**/###sheet")
        assert debugger.sheet.marked == (8, 0, 8, 8)
        assert type_line(driver, debugger, "n") == str(frame + 1)

        # A save keeps sprites that were changed on disk in the meantime, and replays to here.
        code.show(SourceLine(cart, 1))
        append_code(driver, " cls=function() end")
        assert debugger.unsaved() == ["edits to game.p8"]
        cart.write_bytes(replace_sheet(cart.read_bytes(), sheet + 1))
        driver.ctx.key_press(Key.mod_ctrl | Key.s)
        driver.until(lambda: session.frame.pixels[0, 0] == 0)
        edited = write_p8(b"", GAME + b" cls=function() end")
        assert cart.read_bytes() == replace_sheet(edited, sheet + 1) and session.cursor == frame

        # Code that changed on disk is not overwritten unasked, and a syntax error is marked.
        append_code(driver, " x=")
        theirs = cart.read_bytes().replace(b"n=0", b"n=5")
        cart.write_bytes(theirs)
        driver.ctx.key_press(Key.mod_ctrl | Key.s)
        driver.until(lambda: driver.workspace.dialogs)
        assert cart.read_bytes() == theirs
        driver.answer("Replace it")
        driver.until(lambda: session.problem and code.document.editor.marked_line == 8)
        cart.write_bytes(theirs)
        driver.until(lambda: not session.problem and "n=5" in code.document.editor.text)

        settle(driver, panel)
        type_line(driver, debugger, "broken=true")
        session.step()
        driver.until(lambda: session.fault and code.document.path == parts)
        assert code.document.editor.marked_line == 2
        show(driver, "code")
        driver.ctx.item_click("**/###1")
        assert code.pointed == SourceLine(cart, 10)

        # A save brings back a file that was deleted under the edits.
        append_code(driver, " --")
        cart.unlink()
        driver.ctx.key_press(Key.mod_ctrl | Key.s)
        driver.until(cart.exists)
        assert cart.read_bytes() == theirs.replace(b"cls=function() end", b"cls=function() end --")
        assert not driver.workspace.errors

    window(script, panels=["console"], size=SIZE, files=[cart])


def test_an_edited_sample_is_saved_as_a_copy_and_goes_on_from_the_same_frame(window, tmp_path):
    def save_copy(driver, sample, chosen, copy):
        panel, original = driver.panel("console"), sample.read_bytes()
        session = panel.session
        driver.until(lambda: session.sources[:1] == [sample] and session.cursor > 3)
        session.pause()
        driver.until(lambda: session.settled)
        frame, pixels = session.cursor, session.frame.pixels
        append_code(driver, " -- mine")
        driver.ctx.key_press(Key.mod_ctrl | Key.s)
        driver.choose_file(chosen)
        driver.until(lambda: panel.debugger.code.document.path == copy)
        assert b" -- mine" in copy.read_bytes() and sample.read_bytes() == original
        assert session.cursor == frame and np.array_equal(session.frame.pixels, pixels)
        assert not (session.fault or panel.unsaved() or driver.workspace.errors)

    def script(driver):
        paused_in_debugger(driver)
        save_copy(driver, asset("sun_skimmer.p8"), tmp_path / "my game", tmp_path / "my game.p8")
        demo = asset("riko4/demo/fireflies.lua")
        driver.workspace.open(demo, "console")
        save_copy(driver, demo, tmp_path / "owl", tmp_path / "owl" / demo.name)

    window(script, panels=["console"], size=SIZE)
