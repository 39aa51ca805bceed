import json
import sys
from pathlib import Path

import numpy as np
from imgui_bundle import imgui

from tests.ui.test_console_panel import hurry
from workbench.console import SourceLine
from workbench.console.debugging import FunctionCost, Profile
from workbench.formats.p8 import replace_sheet, write_p8
from workbench.resources import asset
from workbench.runner.debug.debuggee import Reason
from workbench.ui.panels.console.button_track import holds, spell_buttons
from workbench.ui.panels.console.debug import own_editor
from workbench.ui.panels.console.debug.names import path_at
from workbench.ui.panels.console.debug.profile_view import _identity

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
    driver.until(lambda: panel.debugger.code.stops.stop)
    settle(driver, panel)


def show(driver, view):
    driver.workspace.next_focus = view
    driver.frames(2)
    driver.panel("console", view)


def append_code(driver, text):
    show(driver, "code")
    driver.ctx.mouse_move_to_pos(driver.ctx.get_window_by_ref("").rect().get_center())
    driver.ctx.mouse_click(0)
    driver.ctx.key_press(Key.mod_ctrl + Key.end)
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
        settle(driver, panel)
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
        assert [each.name for each in debugger.unsaved()] == ["game.p8"]
        cart.write_bytes(replace_sheet(cart.read_bytes(), sheet + 1))
        driver.ctx.key_press(Key.mod_ctrl + Key.s)
        driver.until(lambda: session.frame.pixels[0, 0] == 0)
        edited = write_p8(b"", GAME + b" cls=function() end")
        assert cart.read_bytes() == replace_sheet(edited, sheet + 1) and session.cursor == frame

        # Code that changed on disk is not overwritten unasked, and a syntax error is marked.
        append_code(driver, " x=")
        theirs = cart.read_bytes().replace(b"n=0", b"n=5")
        cart.write_bytes(theirs)
        driver.ctx.key_press(Key.mod_ctrl + Key.s)
        driver.until(lambda: driver.workspace.dialogs)
        assert cart.read_bytes() == theirs
        driver.answer("Replace it")
        driver.until(lambda: session.problem and code.document.editor.marked_line == 8)
        cart.write_bytes(theirs)
        driver.until(lambda: not session.problem and "n=5" in code.document.editor.text)

        settle(driver, panel)
        session.seek(frame)
        type_line(driver, debugger, "broken=true")
        session.step()
        driver.until(lambda: session.fault and code.document.path == parts)
        assert code.document.editor.marked_line == 2
        driver.until(lambda: code.stops.stop)
        show(driver, "code")
        driver.ctx.item_click("**/###1")
        assert code.pointed == SourceLine(cart, 10)

        # A save brings back a file that was deleted under the edits.
        append_code(driver, " --")
        cart.unlink()
        driver.ctx.key_press(Key.mod_ctrl + Key.s)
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
        driver.ctx.key_press(Key.mod_ctrl + Key.s)
        driver.choose_file(chosen)
        driver.until(lambda: session.sources[0] == copy == panel.debugger.code.document.path)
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


PLANTED = """#include actors.lua
foes={}
for n=1,3 do add(foes,{x=n,solids={}}) end
ticks=0
function _update()
 ticks+=1
 if (ticks==20) deli(foes,1)
 for foe in all(foes) do
  tidy(foe)
  if (ticks%25==0) collide(foe)
 end
end
function _draw() cls() pset(ticks,0,7) end
"""
ACTORS = """function tidy(actor)
 local stale=ticks==37 and actor.x==3 and "solids" or "spare"
 actor[stale]=nil
end
function collide(actor)
 actor.touching=#actor.solids
end
"""


def test_three_clicks_lead_from_an_error_to_the_guilty_line(window, tmp_path):
    (cart := tmp_path / "game.p8").write_text(PLANTED)
    (actors := tmp_path / "actors.lua").write_text(ACTORS)

    def script(driver):
        panel, ctx = driver.panel("console"), driver.ctx
        hurry(panel.session)
        driver.until(lambda: panel.session.fault)
        driver.frames(3)
        ctx.item_click(ctx.window_info("banner").window.get_id("###Debug"))
        driver.until(lambda: panel.debugger and panel.debugger.code.stops.stop)
        debugger = panel.debugger
        driver.until(lambda: "actor" in [each.name for each in debugger.variables.value or ()])
        settle(driver, panel)
        driver.panel("console", "code")
        ctx.item_click("**/###suspect 0")
        driver.until(lambda: debugger.code.pointed == (actors, 3))
        assert panel.session.cursor == 36 and debugger.controls.write[1].text == "{} → nil"

    window(script, panels=["console"], files=[cart], size=SIZE)


def test_a_breakpoint_stops_play_and_keys_step_from_it(window, tmp_path):
    (cart := tmp_path / "game.p8").write_text(PLANTED.replace("collide(foe)", "foe.x+=0"))
    (actors := tmp_path / "actors.lua").write_text(ACTORS)

    def script(driver):
        panel, debugger = paused_in_debugger(driver)
        session, code, ctx = panel.session, debugger.code, driver.ctx
        ctx.mouse_move_to_pos(code.gutter.cells[9])
        ctx.mouse_click(1)
        ctx.key_chars(f"ticks=={session.cursor + 9} and foe.x==3")
        ctx.key_press(Key.enter)
        wanted = session.cursor + 8
        session.play()
        driver.until(lambda: code.pointed == (cart, 9))
        assert session.cursor == wanted and not session.playing
        for key, where in (
            (Key.f3, (actors, 2)),
            (Key.f2, (actors, 3)),
            (Key.mod_shift + Key.f12, (cart, 9)),
        ):
            ctx.key_press(key)
            driver.until(lambda where=where: code.pointed == where)

        ctx.key_press(Key.mod_ctrl + Key.f)
        driver.frames(3)
        ctx.key_chars("touching")
        ctx.key_press(Key.escape)
        driver.frames(3)
        assert (code.document.path, code.document.cursor_line, code.find.is_open) == (
            actors,
            6,
            False,
        )

        cart.write_text("-- a new first line\n" + cart.read_text())
        driver.until(lambda: list(debugger.controls.breakpoints) == [(cart, 10)])
        session.seek(len(session.history))
        session.play()
        session.tune("ticks=-500")
        driver.until(lambda: any(each.events for each in session.history.tape.inputs))
        assert session.playing and not driver.workspace.errors

    window(script, panels=["console"], files=[cart], size=SIZE)


SWAPPED = """x=99 sset(8,0,8) mset(1,1,1)
function box(x)
 spr(1,
  x,20)
end
co=cocreate(function() yield() lost=x+speed end)
function _draw()
 cls() pal(8,11)
 box(30) coresume(co)
 pal()
end
"""


def point_at_code(driver, code, line, column):
    """Move along a line until the mouse is on a character."""
    position = imgui.ImVec2(code.gutter.cells[line])
    while code.document.editor.hovered != (line, column):
        position.x += 4
        assert position.x < SIZE[0]
        driver.ctx.mouse_teleport_to_pos(position)
        driver.frames(1)


def test_a_pixel_is_a_stop_and_the_code_leads_on_from_it(window, tmp_path):
    (cart := tmp_path / "a; $(b) &c.p8").write_text(SWAPPED)
    (editor := tmp_path / "my editor.py").write_text(
        "import json, sys, pathlib\n"
        "pathlib.Path(__file__).with_suffix('.json').write_text(json.dumps(sys.argv[1:]))"
    )

    def script(driver):
        panel, debugger = paused_in_debugger(driver)
        code, debug, ctx = debugger.code, debugger.controls, driver.ctx
        cells = {line: (cell.x, cell.y) for line, cell in code.gutter.cells.items()}
        click_pixel(driver, panel, 30, 20)
        assert code.stops.line == (cart, 3) and panel.viewport.image.pixels[20, 30] == 11
        assert {line: (cell.x, cell.y) for line, cell in code.gutter.cells.items()} == cells
        point_at_code(driver, code, 4, 2)
        driver.until(lambda: code.names.hover.current)
        assert code.names.hover.current == ("30", True, False)
        driver.until(lambda: debugger.pixels.colour.current)
        show(driver, "pixels")
        ctx.item_click("###palette 1")
        assert (code.pointed, code.stops.line) == ((cart, 8), (cart, 3))

        ctx.mouse_move_to_pos(code.gutter.cells[4])
        ctx.mouse_click(0)
        driver.until(lambda: list(debug.breakpoints) == [(cart, 3)])
        assert "moved to line 3" in driver.workspace.notice
        show(driver, "code")
        ctx.item_click("###Breakpoints")
        ctx.item_click("**/###remove")
        assert not debug.breakpoints

        point_at_code(driver, code, 9, 2)
        ctx.mouse_click(0)
        ctx.key_press(Key.mod_ctrl + Key.b)
        driver.until(lambda: code.pointed == (cart, 2))
        ctx.key_press(Key.mod_ctrl + Key.r)
        driver.frames(3)
        ctx.key_chars("dra")
        ctx.key_press(Key.enter)
        driver.until(lambda: code.pointed == (cart, 7))
        command = f'"{sys.executable}" "{editor}" +{{line}}'
        driver.workspace.settings.set(own_editor.SETTING, command)
        ctx.item_click("###Open in my editor")
        told = editor.with_suffix(".json")
        driver.until(lambda: told.exists() and told.read_text())
        assert json.loads(told.read_text()) == ["+7", str(cart)]

        show(driver, "log")
        ctx.item_click("**/###error 0")
        driver.until(lambda: code.stops.line == (cart, 6))
        assert (panel.session.cursor, "speed" in debug.fault.message) == (1, True)

        for view, canvas, at, name in (
            ("sheet", debugger.sheet.canvas, (8.5, 0.5), "pixel 8, 0 of the sheet"),
            ("map", debugger.map.canvas, (12, 12), "map cell 1, 1"),
        ):
            show(driver, view)
            settle(driver, panel)
            driver.point_at(canvas, *at)
            ctx.mouse_click(1)
            ctx.item_click("//$FOCUSED/Who wrote this?")
            driver.until(lambda name=name: debug.write and debug.write[0] == name)
            assert debug.write[1].line == 1
            panel.session.seek(3)

        debug.breakpoints[SourceLine(cart, 1)] = ""
        ctx.key_press(Key.f4)
        driver.until(lambda: debug.reason is Reason.BREAKPOINT and code.stops.line == (cart, 1))
        assert len(panel.session.history) == 1 and not driver.workspace.errors

    window(script, panels=["console"], files=[cart], size=SIZE)


def test_a_riko4_program_is_offered_no_breakpoints(window):
    def script(driver):
        panel = driver.panel("console")
        driver.workspace.layout = "debug"
        driver.until(
            lambda: panel.debugger and panel.debugger.code.gutter.cells and panel.session.frame
        )
        driver.frames(3)
        driver.ctx.mouse_move_to_pos(panel.debugger.code.gutter.cells[3])
        driver.ctx.mouse_click(0)
        assert not panel.debugger.controls.breakpoints

    window(script, panels=["console"], files=[asset("riko4/demo/fireflies.lua")], size=SIZE)


def test_the_path_under_the_mouse_ends_at_the_part_that_is_pointed_at():
    line = "s=foes[p.i].hp..é:go(...) and f().y"
    found = [
        path_at(line, line.index(each))[0] for each in ("foes", "p.", "i]", "hp", "go", "...)")
    ]
    assert found == ["foes", "p", "p.i", "foes[p.i].hp", "é.go", "..."]
    assert [path_at(line, line.index(each))[0] for each in ("and", "y", "=")] == [""] * 3


def test_a_profile_knows_its_functions_again_in_an_edited_copy():
    def identities(path, *lines):
        functions = [FunctionCost("f", SourceLine(path, line), 1, 1, 1, 1) for line in lines]
        return [_identity(Profile(1, 1, {}, functions), each) for each in functions]

    assert identities(Path("a.p8"), 9, 2) == identities(Path("b.p8"), 12, 3) == [("f", 1), ("f", 0)]


def test_the_track_of_buttons_loses_no_press():
    buttons = np.array([0, 2, 2, 0, 0, 0, 0, 1], np.uint8)
    assert holds(buttons, 1) == [(1, 3, 2), (7, 8, 1)]
    assert holds(buttons, 3) == [(0, 3, 2), (6, 8, 1)]
    assert spell_buttons(0x0421) == "Left X  ·  Player 2: Up"
