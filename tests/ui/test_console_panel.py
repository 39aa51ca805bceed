import os
import signal
from itertools import groupby
from pathlib import Path
from shutil import copytree

import msgspec
import numpy as np
from imgui_bundle import ImVec2, imgui
from PIL import Image

from tests.runner.test_saves import DIARY
from workbench.console import SourceLine
from workbench.formats.p8 import write_p8
from workbench.formats.rif import encode_rif
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8, RIKO4
from workbench.recordings.history import unpack
from workbench.recordings.replay_files import read_recording
from workbench.ui.destinations import Claim
from workbench.ui.panel import Panel
from workbench.ui.panels.console import programs
from workbench.ui.panels.console.moments import spread
from workbench.ui.panels.console.state import ConsoleState

Key = imgui.Key
SMALL = 880, 440
SYSTEM = Path(__file__).parents[1] / "machines" / "riko4" / "system"

# Prints each event on a line.
ECHO = """
while true do
  local event = {coroutine.yield()}
  if event[1] then print(table.concat(event, " ")) else gpu.swap() end
end
"""
# Sprite 0 on a background that counts the presses of X.
PRESSES = """n=0 first=1
function _update() if (btnp(5)) n+=1
end
function _draw() cls(first+n) spr(0,0,0) pset(9,9,rnd(16)) end
"""


class Inbox(Panel):
    key, title, icon = "rif", "Inbox", ""

    def draw(self):
        imgui.text("Somewhere else to click")

    def claim(self, path):
        return Claim.NO

    def open(self, path):
        raise AssertionError

    def receive(self, image, name):
        self.received = image


def run_frames(driver, session, count):
    target = session.cursor + count
    driver.until(lambda: session.cursor >= target)


def hurry(session):
    """Play many frames for each of the window's, whatever the time."""
    session._pacer.due = lambda *_: 8


def open_file(driver, path, code):
    path.write_text(code)
    driver.workspace.open(path)
    session = driver.workspace.panels["console"].session
    driver.until(lambda: session.frame and session.launch.path == path)


def press(driver, key):
    driver.ctx.key_press(key)
    driver.until(lambda: driver.workspace.panels["console"].session.settled)


def shown(driver):
    driver.ctx.mouse_teleport_to_pos(ImVec2(300, 5))
    return driver.canvas_pixels(driver.workspace.panels["console"].viewport.canvas)


def every_pixel(driver, panel):
    driver.ctx.mouse_teleport_to_pos(ImVec2(300, 5))
    view, picture = panel.viewport.canvas.last_view, driver.screenshot()
    left, top, side = int(view.origin.x), int(view.origin.y), int(128 * view.zoom)
    return picture[top : top + side, left : left + side], int(view.zoom)


def has(picture, slot):
    return (picture == PICO8[slot]).all(axis=-1).any()


def test_a_round_of_the_default_cart(window):
    def script(driver):
        panel, ctx = driver.panel("console"), driver.ctx
        session, tape = panel.session, lambda: panel.session.history.tape
        driver.until(panel.ready)
        ctx.window_focus("//###all.rif")
        ctx.key_press(Key.x)
        run_frames(driver, session, 3)
        assert not any(inputs.buttons for inputs in tape().inputs)
        fuel_gauge = np.s_[4:8, 90:120]
        assert not has(shown(driver)[fuel_gauge], 11)

        ctx.item_click("screen")
        for key in Key.x, Key.left_arrow, Key.z, Key.e, Key.tab:
            ctx.key_press(key)
            run_frames(driver, session, 3)
        masks = [mask for mask, _ in groupby(inputs.buttons for inputs in tape().inputs)]
        assert list(filter(None, masks)) == [32, 1, 16, 4 << 8, 32 << 8]
        press(driver, Key.f5)
        assert has(shown(driver)[fuel_gauge], 11)

        paused = session.cursor
        press(driver, Key.f8)
        assert session.cursor == paused + 1
        assert not (session.playing or driver.workspace.animating or panel.speaker.running)
        picture, scale = every_pixel(driver, panel)
        exact = session.frame.image().rgba()[..., :3].repeat(scale, 0).repeat(scale, 1)
        assert scale >= 2 and np.array_equal(picture, exact)

        ctx.item_click("**/###CRT")
        tube = every_pixel(driver, panel)[0].astype(int)
        rows = [tube[row::scale].mean() for row in range(scale)]
        assert min(rows) < 0.85 * max(rows)
        assert np.corrcoef(tube.ravel(), exact.ravel())[0, 1] > 0.85
        ctx.item_click("**/###CRT")

        # Left alone the ship falls into the sun, and red letters say so.
        headline = np.s_[20:30, 30:100]
        hurry(session)
        ctx.key_press(Key.f5)
        driver.until(lambda: (session.frame.pixels[headline] == 8).sum() > 150)
        press(driver, Key.f5)
        assert has(shown(driver)[headline], 8)

        os.kill(session.runner.pid, signal.SIGKILL)
        ctx.key_press(Key.f5)
        driver.until(lambda: session.failure)
        driver.frames(3)
        failed = session.run
        ctx.item_click(ctx.window_info("banner").window.get_id("###Restart"))
        driver.until(lambda: session.run is not failed and session.cursor > 0)
        assert not session.failure
        pids.append(session.runner.pid)

    pids = []
    window(script, panels=[Inbox, "console"], size=SMALL)
    assert not os.path.exists(f"/proc/{pids[0]}")  # noqa: PTH110


def test_rewinding_reloading_capturing_and_recording(window, tmp_path):
    cart = tmp_path / "a ##1 %s é.p8"

    def background(driver):
        return PICO8.tolist().index(shown(driver)[64, 64].tolist())

    def script(driver):
        panel, ctx = driver.panel("console"), driver.ctx
        session = panel.session
        driver.workspace.settings.set("console.captures", str(tmp_path))
        open_file(driver, cart, PRESSES)
        for _ in range(2):
            run_frames(driver, session, 8)
            ctx.key_press(Key.x)
        run_frames(driver, session, 2)
        panel.options.paste_pictures = True
        driver.workspace.send(IndexedImage(np.full((8, 8), 9, np.uint8), PICO8), "tile", "console")
        driver.until(lambda: session.frame.pixels[0, 0] == 9)
        press(driver, Key.f5)
        head = session.cursor
        assert background(driver) == 3

        cart.write_text(PRESSES.replace("first=1", "first=10"))
        driver.until(lambda: session.frame.pixels[64, 64] == 12)
        assert session.cursor == head and has(shown(driver)[:8, :8], 9)

        ctx.key_press(Key.mod_ctrl + Key._2)
        driver.frames(3)
        driver.panel("console", "timeline")
        y = ctx.item_info("strip").rect_full.get_center().y

        def drag(start, end):
            ctx.mouse_move_to_pos(ImVec2(panel.timeline.x_of(start + 0.5), y))
            ctx.mouse_down(0)
            ctx.mouse_move_to_pos(ImVec2(panel.timeline.x_of(end + 0.5), y))
            ctx.mouse_up(0)

        ctx.key_down(Key.mod_shift)
        drag(6, 2)
        ctx.key_up(Key.mod_shift)
        assert (session.cursor, panel.captures.marked, background(driver)) == (2, (2, 6), 10)
        press(driver, Key.f7)
        assert session.cursor == 1
        for key in Key.f6, Key.f6, Key.f9:
            ctx.key_press(key)
        ctx.menu_click("//##MainMenuBar/File/Save the recording…")
        driver.choose_file(tmp_path / "run.replay")
        driver.until(lambda: session.settled and not driver.workspace.jobs)
        png = np.array(Image.open(tmp_path / "a ##1 %s é_2.png").convert("RGBA"))
        assert np.array_equal(png, session.frame.image().enlarged(4).rgba())
        gif = Image.open(tmp_path / "a ##1 %s é_1.gif")
        assert gif.n_frames == 5
        first = unpack(session.history.still(2)).enlarged(4).rgba()
        assert np.array_equal(np.array(gif.convert("RGBA")), first)
        assert read_recording(tmp_path / "run.replay") == session.history.tape

        ctx.key_press(Key.f5)
        run_frames(driver, session, 2)
        assert len(session.history) == session.cursor + 1 and background(driver) == 10

        press(driver, Key.f5)
        driver.panel("console", "timeline")
        ctx.item_click("###Undo")
        driver.until(lambda: session.cursor == head)
        assert background(driver) == 12

        hurry(session)
        driver.workspace.open(tmp_path / "run.replay")
        driver.until(lambda: not (session.loading or session.playing))
        assert (session.cursor, session.divergence, background(driver)) == (head, None, 12)

    window(script, panels=["console"], size=(700, 560))


def test_riko4_programs_get_events_and_trade_pictures(window, tmp_path):
    def script(driver):
        panel, ctx = driver.panel("console"), driver.ctx
        session = panel.session
        open_file(driver, tmp_path / "echo.lua", ECHO)
        assert session.run.name == "Riko4 (wiki)"
        driver.point_at(panel.viewport.canvas, 30.5, 20.5)
        ctx.mouse_click(1)
        ctx.mouse_wheel_y(-1)
        for key in Key.enter, Key.page_up, Key.space, Key.slash:
            ctx.key_press(key)
        ctx.key_chars("é")
        run_frames(driver, session, 6)
        lines = [line.text for _, line in session.history.log if not line.notice]
        assert [line for line in lines if not line.startswith(("mouseMoved", "keyUp"))] == [
            "mousePressed 30 20 3",
            "mouseReleased 30 20 3",
            "mouseWheel -1 0 30 20",
            "key return",
            "key pageUp",
            "key space",
            "key /",
            "char é",
        ]
        assert "keyUp /" in lines
        ctx.key_press(Key.mod_ctrl + Key.o)
        assert not driver.workspace.dialogs, "Riko4's editors have their own Ctrl+O"

        driver.command("Refresh at 144 Hz")
        driver.until(lambda: session.frame and session.frame.rate == 144)
        driver.command("Run as PICO-8")
        driver.until(lambda: session.fault)
        assert session.fault.where == (tmp_path / "echo.lua", 3)

        lilac = np.array([[0, 0, 0], [201, 157, 233]], np.uint8)
        driver.workspace.send(IndexedImage(np.ones((16, 16), np.uint8), lilac), "lilac", "console")
        driver.until(lambda: session.launch.path.name == "viewer.lua" and session.cursor > 2)
        assert shown(driver)[100, 170].tolist() == [201, 157, 233]

        ctx.item_click("**/###Send to")
        driver.until(lambda: panel.toolbar.images)
        sizes = [(image.width, image.height) for image in panel.toolbar.images.values()]
        ctx.menu_click(f"//$FOCUSED/###{1 + sizes.index((16, 16))}/Inbox")
        assert driver.workspace.panels["rif"].received.pixels.shape == (16, 16)

        system = Path(__file__).parents[1] / "machines" / "riko4" / "system"
        driver.workspace.open(system, "console")
        driver.until(lambda: session.run.name == "Riko4 (today)" and session.cursor > 2)
        driver.workspace.send(IndexedImage(np.ones((16, 16), np.uint8), lilac), "lilac", "console")
        driver.answer("Cancel")
        assert session.launch.path == system

    window(script, panels=[Inbox, "console"], size=SMALL)


def test_a_save_that_could_not_be_written_is_offered_at_the_next_start(window, tmp_path):
    def script(driver):
        session = (panel := driver.panel("console")).session
        open_file(driver, tmp_path / "diary.lua", DIARY)
        driver.until(lambda: session.cursor > 8)
        press(driver, Key.f5)
        session.seek(0)
        # One frame only: a run that caught up with the file on disk would go on saving.
        session._pacer.due = lambda *_: int(session.cursor == 0)
        session.play()
        driver.until(lambda: session.cursor == 1)
        press(driver, Key.f5)
        assert session.unkept
        hurry(session)
        written = "x" * (session.cursor + 1)
        panel.programs.restart()
        driver.until(lambda: session.loader.offers)
        driver.frames(3)
        driver.ctx.item_click("**/Play from that save")
        driver.until(lambda: written in [line.text for _, line in session.history.log])
        assert not session.loader.offers

    window(script, panels=["console"], size=SMALL)


def test_a_crash_offers_going_back_first(window, tmp_path):
    def script(driver):
        session = driver.panel("console").session
        hurry(session)
        open_file(driver, tmp_path / "a.p8", "function _update60() assert(t()<1.1) end")
        driver.until(lambda: session.fault)
        driver.frames(3)
        banner, last = driver.ctx.window_info("banner").window, session.cursor
        buttons = [banner.get_id(f"###{name}") for name in ("Go back", "Debug", "Restart")]
        corners = [driver.ctx.item_info(each).rect_full.min for each in buttons]
        places = [(each.y, each.x) for each in corners]
        assert places == sorted(places)
        driver.ctx.item_click(buttons[0])
        assert (session.fault, session.cursor) == (None, last - 59)

    window(script, panels=["console"], size=SMALL)


def test_a_loose_program_is_asked_about_before_it_reads_anything(window, private_home):
    (folder := private_home / "Downloads").mkdir()
    (folder / "level.txt").write_text("cave")

    def script(driver):
        session = driver.panel("console").session
        open_file(driver, folder / "game.lua", 'print(io.open("level.txt"):read()) gpu.swap()')
        driver.until(lambda: driver.workspace.dialogs)
        assert session.fault and "level.txt" in driver.workspace.dialogs[0][1].text
        driver.answer("Allow this folder")
        driver.until(lambda: "cave" in [line.text for _, line in session.history.log])

    window(script, panels=["console"], size=SMALL)


def test_the_console_claims_programs_recordings_and_a_scripts_folder(tmp_path):
    for name in "A.P8", "a.p8.png", "a.p8.rom", "a.lua", "a.rlua", "a.replay":
        assert programs.claim(tmp_path / name) == Claim.PREFERS
    assert programs.claim(tmp_path / "a.png") == programs.claim(tmp_path) == Claim.NO
    (tmp_path / "boot.lua").touch()
    (tmp_path / "shell.lua").touch()
    (tmp_path / "art").mkdir()
    assert programs.claim(tmp_path) == Claim.INSISTS
    assert programs.claim(tmp_path / "art") == Claim.NO


def test_the_pictures_of_a_run_fill_their_places_and_mostly_stay_put():
    for first, count in (0, 12), (0, 1), (700, 24):
        before = set()
        for end in range(first + count, first + 3000):
            frames = spread(first, end, count)
            assert count - 1 <= len(frames) <= count and all(first <= n < end for n in frames)
            assert not before or len(set(frames) - before) <= 2
            before = set(frames)


def test_a_copy_has_the_code_on_disk_and_a_draft_has_the_inputs_past_an_error(window, tmp_path):
    def script(driver):
        panel, cart, copy = driver.panel("console"), tmp_path / "a.p8", tmp_path / "b.p8"
        session = panel.session
        hurry(session)
        open_file(driver, cart, PRESSES)
        panel.debug()
        driver.until(lambda: panel.debugger and panel.debugger.code.document and session.cursor > 9)
        press(driver, Key.f5)
        panel.debugger.controls.breakpoints[SourceLine(cart, 2)] = "n>5"
        driver.workspace.layout, frames = "console", len(session.history)
        cart.write_text(f"assert(false)\n{PRESSES}")
        driver.until(lambda: session.fault)
        draft = panel.snapshot()
        state = msgspec.convert(msgspec.to_builtins(draft.make(*draft.values)), ConsoleState)
        assert (len(session.history), len(state.tape())) == (1, frames)
        driver.command("Save as")
        driver.choose_file(copy)
        driver.until(lambda: session.sources == [copy])
        assert copy.read_text() == cart.read_text()
        panel.debug()
        driver.until(lambda: panel.debugger.controls.breakpoints == {(copy, 3): "n>5"})

    window(script, panels=["console"], size=SMALL)


def test_a_minimised_window_stands_still_and_silent(window, monkeypatch):
    def script(driver):
        panel = driver.panel("console")
        session = panel.session
        driver.until(lambda: session.cursor > 0 and panel.speaker.running)
        # Without a window manager, nothing can really be minimised.
        with monkeypatch.context() as patch:
            patch.setattr(driver.app, "is_minimised", True)
            driver.until(lambda: not driver.workspace.animating)
            frame = session.cursor
            driver.frames(20)
            assert session.cursor == frame and not panel.speaker.running
        driver.until(lambda: session.cursor > frame and panel.speaker.running)

    window(script, panels=["console"], size=SMALL)


def test_a_saved_picture_is_offered_to_the_inspector_and_the_users_folder(window, tmp_path):
    data = encode_rif(IndexedImage(np.arange(16, dtype=np.uint8).reshape(4, 4), RIKO4))
    escaped = "".join(f"\\{byte}" for byte in data)
    save = f'local file = io.open(name, "wb") file:write("{escaped}") file:close()'
    code = ECHO.replace('print(table.concat(event, " "))', f"local name = event[2] {save}")
    code = code.replace("if event[1] then", 'if event[1] == "char" then')

    def save_as(driver, session, name, button):
        driver.workspace.panels["console"].controller.send([("char", name)])
        driver.until(lambda: (picture := session.run.keeper.picture) and name in picture[0])
        driver.frames(3)
        driver.ctx.item_click(f"**/{button}")

    def script(driver):
        session = driver.panel("console").session
        open_file(driver, tmp_path / "paint.lua", code)
        save_as(driver, session, "a.rif", "Save among my files…")
        driver.choose_file(tmp_path / "mine.rif")
        assert (tmp_path / "mine.rif").read_bytes() == data
        save_as(driver, session, "b.rif", "Open in the inspector")
        tab = driver.workspace.panels["rif"].current
        assert (tab.name, tab.document.data) == ("b.rif", data)

    window(script, panels=["rif", "console"], panel="console", size=SMALL)


def test_a_program_gets_the_desktops_text_only_when_the_user_pastes(window, tmp_path):
    code = ECHO.replace('table.concat(event, " ")', "tostring(fs.getClipboard())")

    def script(driver):
        session = driver.panel("console").session
        open_file(driver, copytree(SYSTEM, tmp_path / "scripts") / "editor.lua", code)
        imgui.set_clipboard_text("secret")
        press(driver, Key.v)
        run_frames(driver, session, 3)
        assert {line.text for _, line in session.history.log if not line.notice} == {"nil"}
        press(driver, Key.mod_ctrl + Key.v)
        driver.until(lambda: "secret" in [line.text for _, line in session.history.log])

    window(script, panels=["console"], size=SMALL)


def test_an_include_from_outside_the_project_is_asked_about_once(window, tmp_path):
    for folder in "game", "library":
        (tmp_path / folder).mkdir()
    (tmp_path / "library" / "hello.lua").write_text("printh('hello')")
    cart = tmp_path / "game" / "game.p8"
    cart.write_bytes(write_p8(b"", b"#include ../library/hello.lua"))

    def script(driver):
        session = driver.panel("console").session
        driver.workspace.open(cart)
        assert "hello.lua" in driver.workspace.dialogs[0][1].text
        driver.answer("Allow this folder")
        driver.until(lambda: "hello" in [line.text for _, line in session.history.log])
        driver.workspace.open(cart)
        assert not driver.workspace.dialogs

    window(script, panels=["console"], size=SMALL)
