"""The window around the panels, tested with two small panels of its own."""

import json
import threading
import time

import numpy as np
import pytest
from imgui_bundle import imgui
from PIL import Image

from workbench.errors import WorkbenchError
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8
from workbench.ui import app as window
from workbench.ui import theme
from workbench.ui.commands import Command
from workbench.ui.destinations import Claim
from workbench.ui.panel import Panel
from workbench.ui.settings import Settings
from workbench.ui.state import Unsaved
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import PixelCanvas

CTRL = imgui.Key.mod_ctrl


def noise(height, width):
    return IndexedImage(np.random.default_rng(1).integers(0, 16, (height, width), np.uint8), PICO8)


class Left(Panel):
    key, title, icon, suffix = "glass", "Left", "", ".left"

    def __init__(self, workspace):
        super().__init__(workspace)
        self.canvas = PixelCanvas()
        self.canvas.show(noise(23, 31))
        self.opened, self.pings, self.draws, self.work, self.broken = [], 0, 0, [], False

    def claim(self, path):
        return {self.suffix: Claim.PREFERS, ".both": Claim.CAN}.get(path.suffix, Claim.NO)

    def open(self, path):
        if not path.read_bytes():
            raise WorkbenchError("the file is empty")
        self.opened.append(path)

    def commands(self):
        return [Command("Ping", self.ping, CTRL + imgui.Key.s)]

    def ping(self):
        self.pings += 1

    def unsaved(self):
        return self.work

    def draw(self):
        self.draws += 1
        with self.canvas.view("picture"):
            if self.broken:
                imgui.begin_child("left open")
                raise ZeroDivisionError


class Right(Left):
    key, title, suffix = "rotation", "Right", ".right"


@pytest.fixture
def shell(window):
    return lambda script, **options: window(script, [Left, Right], **options)


def written(path, text="x"):
    path.write_text(text)
    return path


def test_the_canvas_is_exact_at_any_zoom_and_size(shell):
    def script(ui):
        canvas = ui.panel("glass").canvas
        view, picture = canvas.last_view, ui.screenshot()
        zoom, x, y = int(view.zoom), int(view.origin.x), int(view.origin.y)
        enlarged = canvas.image.rgba()[..., :3].repeat(zoom, 0).repeat(zoom, 1)
        assert zoom > 1
        assert (picture[y : y + 23 * zoom, x : x + 31 * zoom] == enlarged).all()

        ui.point_at(canvas, 5.5, 7.5)
        for _ in range(3):
            ui.ctx.mouse_wheel_y(1)
        ui.frames()
        assert canvas.last_view.zoom > zoom
        assert canvas.last_view.hovered == (5, 7)
        ui.ctx.mouse_double_click(1)
        ui.frames()
        assert canvas.last_view.zoom == zoom

        canvas.show(noise(9, 65535))
        canvas.zoom, canvas.centre = 4, (65000, 4)
        ui.frames()
        left, _, right, _ = canvas.last_view.visible
        expected = canvas.image.rgba()[:, left + 1 : right - 1, :3]
        assert (ui.canvas_pixels(canvas)[:, 1:-1] == expected).all()

    shell(script)


def test_files_reach_the_right_panel(shell, tmp_path):
    first, odd = written(tmp_path / "a.left"), written(tmp_path / "пёс ##100%s.right")

    def script(ui):
        left, right = ui.workspace.panels.values()
        assert (left.opened, right.opened, ui.workspace.layout) == ([first], [], "glass")
        ui.ctx.key_press(CTRL + imgui.Key._0)
        ui.ctx.key_press(CTRL + imgui.Key.o)
        ui.choose_file(odd)
        assert right.opened == [odd]
        ui.ctx.set_ref("##MainMenuBar")
        ui.ctx.menu_click("File/Recent/###1")
        assert left.opened == [first, first]

        ui.point_at(right.canvas, 1, 1)
        ui.app.drop([written(tmp_path / "b.both"), first])
        ui.frames()
        assert (len(left.opened), right.opened[-1].name) == (3, "b.both")

        ui.app.drop([written(tmp_path / "empty.left", ""), written(tmp_path / "c.txt")])
        ui.frames()
        assert ui.workspace.errors["glass"].endswith("empty.left: the file is empty")
        assert "c.txt: expected an image" in ui.workspace.errors["rotation"]

        ui.ctx.key_press(CTRL + imgui.Key._2)
        ui.ctx.key_press(CTRL + imgui.Key.o)
        ui.choose_file(written(tmp_path / "d.both"))
        assert right.opened[-1].name == "d.both"

    shell(script, files=[first])


def test_a_fault_stops_one_panel_until_it_is_tried_again(shell):
    def script(ui):
        right, left = ui.panel("rotation"), ui.panel("glass")
        left.broken = True
        ui.frames()
        before = left.draws, right.draws
        ui.frames(3)
        assert isinstance(ui.workspace.faults["glass"], ZeroDivisionError)
        assert (left.draws, right.draws) == (before[0], before[1] + 3)
        left.broken = False
        ui.ctx.item_click("Try again")
        ui.frames()
        assert left.draws > before[0]

    shell(script)


def test_commands_dialogs_and_jobs(shell, tmp_path):
    def script(ui):
        left, right = ui.workspace.panels.values()
        ui.ctx.key_press(CTRL + imgui.Key.k)
        ui.frames(3)
        ui.ctx.key_chars("right ping")
        ui.ctx.key_press(imgui.Key.enter)
        ui.point_at(left.canvas, 1, 1)
        ui.ctx.mouse_click(0)
        ui.ctx.key_press(CTRL + imgui.Key.s)
        assert (left.pings, right.pings) == (1, 1)

        chosen = []
        ui.workspace.ask_save("Save", chosen.append, "new.png")
        ui.choose_file(written(tmp_path / "old.png").with_suffix(""))
        assert not chosen
        ui.answer("Replace")
        assert chosen == [tmp_path / "old.png"]

        results, stopped = [], threading.Event()

        def endless(report):
            try:
                while not stopped.wait(0.005):
                    report(1, 2)
            finally:
                stopped.set()

        job = ui.workspace.start("Working", endless, results.append)
        ui.workspace.start("", lambda _: 7, results.append)
        ui.frames()
        ui.ctx.item_click(f"//status/##MenuBar/Cancel##{id(job)}")
        ui.until(lambda: not ui.workspace.jobs)
        assert results == [7]

        watch = ui.workspace.watch(chosen[0])
        written(chosen[0], "changed")
        ui.until(watch.changed)

    shell(script)


def test_quitting_offers_to_save_and_stays_if_saving_fails(shell):
    saved = []

    def save(then):
        saved.append("ship")
        then()

    def fail(_then):
        raise WorkbenchError("the disk is full")

    def script(ui):
        left, right = ui.workspace.panels.values()
        left.work = [Unsaved("ship.rif", save)]
        ui.ctx.key_press(CTRL + imgui.Key.q)
        assert ui.workspace.dialogs[0][1].title == "Save ship.rif?"
        ui.answer("Cancel")
        right.work = [Unsaved("boat.rif", fail)]
        ui.ctx.key_press(CTRL + imgui.Key.q)
        ui.answer("Save")
        assert (saved, list(ui.workspace.errors.values())) == (["ship"], ["the disk is full"])
        assert not ui.app.params.app_shall_exit

    shell(script)


def test_a_failed_action_does_not_report_success(shell):
    def script(ui):
        ui.workspace.notify("Saved the first")
        with ui.workspace.acting_for("glass"):
            raise WorkbenchError("the second failed")
        ui.workspace.notify("Done")
        assert not ui.workspace.notice

    shell(script)


def test_escape_closes_a_menu(shell):
    def script(ui):
        ui.ctx.menu_click("//##MainMenuBar/Help")
        assert len(imgui.get_current_context().open_popup_stack) == 1
        ui.ctx.key_press(imgui.Key.escape)
        ui.frames()
        assert len(imgui.get_current_context().open_popup_stack) == 0

    shell(script)


def test_the_file_dialog_shows_pictures_and_makes_and_climbs_folders(shell, tmp_path):
    art = noise(9, 9)
    (tmp_path / "art").mkdir()
    Image.fromarray(art.rgba()).save(path := tmp_path / "art" / "noise.png")

    def script(ui):
        ui.workspace.settings.set("folder", str(path.parent))
        ui.workspace.ask_save("Save", print, "new.png")
        dialog = ui.workspace.dialogs[0][1]
        ui.until(lambda: (cell := dialog.thumbnails.cells.get(path)) and cell.thumbnail)
        ui.frames()
        shown = ui.canvas_pixels(dialog.thumbnails.cells[path].canvas)
        assert np.array_equal(shown, PICO8[art.pixels])
        ui.answer("###New Folder")
        ui.ctx.item_input_value("//$FOCUSED/##folder", "ships")
        assert dialog.folder == tmp_path / "art" / "ships"
        assert dialog.folder.is_dir()
        ui.answer("###path 3")
        assert dialog.folder == tmp_path

    shell(script)


def test_the_layout_is_remembered_and_can_be_reset(shell):
    def width(ui):
        return ui.ctx.get_window_by_ref("//###all.glass").size.x

    widths = []

    def rearrange(ui):
        widths.append(width(ui))
        edge = imgui.ImVec2(widths[0] + 1, 300)
        ui.ctx.mouse_move_to_pos(edge)
        ui.ctx.mouse_drag_with_delta((150, 0))
        ui.frames()
        widths.append(width(ui))
        ui.ctx.key_press(CTRL + imgui.Key._2)

    def come_back(ui):
        assert ui.workspace.layout == "rotation"
        assert ui.workspace.panels["glass"].draws == 0
        ui.ctx.key_press(CTRL + imgui.Key._0)
        ui.frames(3)
        assert width(ui) == widths[1] > widths[0] + 100
        ui.command("reset the layout")
        assert width(ui) == pytest.approx(widths[0], abs=3)

    shell(rearrange, remember=True)
    shell(come_back, remember=True)


def test_damaged_settings_are_set_aside(shell):
    path = Settings().path
    path.parent.mkdir(parents=True)
    path.write_text('{"version": 1, "rec')
    app = shell(lambda ui: None, remember=True)
    assert "damaged" in app.workspace.errors[""]
    assert path.with_suffix(".damaged.json").read_text() == '{"version": 1, "rec'
    assert json.loads(path.read_text())["version"] == 1


def test_two_windows_keep_each_others_settings_and_newer_ones_are_left_alone():
    first, second = Settings(), Settings()
    first.set("a", 1)
    second.set("b", "text")
    first.save()
    second.save()
    first.load()
    assert (first.get("a", 0), first.get("b", ""), first.get("b", 5)) == (1, "text", 5)

    first.path.write_text('{"version": 2}')
    first.set("a", 3)
    with pytest.raises(WorkbenchError, match="expected version 1, found 2"):
        first.save()
    assert first.path.read_text() == '{"version": 2}'


def test_a_label_keeps_what_follows_two_hashes(shell):
    def script(ui):
        shown = imgui.calc_text_size(controls.plain("a##b###c"), True).x
        assert shown == imgui.calc_text_size("a##b###c").x

    shell(script)


@pytest.mark.parametrize(
    ("frame_seconds", "is_compiling", "waits"), [(0.1, True, 1), (0.004, True, 0), (0.1, False, 0)]
)
def test_only_costly_frames_make_way_for_compiling(monkeypatch, frame_seconds, is_compiling, waits):
    app, waited = window.App([], remember=False), []
    app.workspace.is_compiling = is_compiling
    monkeypatch.setattr(time, "process_time", lambda: frame_seconds)
    monkeypatch.setattr(window.glfw, "wait_events_timeout", waited.append)
    app.params.callbacks.after_swap()
    app.workspace.close()
    assert len(waited) == waits


def test_a_floating_panel_hides_what_lies_beneath(shell):
    def script(ui):
        left, top, right, bottom = 20, 100, 26, 200
        ui.ctx.undock_window("//###all.rotation")
        ui.frames()
        beneath = ui.screenshot()[top:bottom, left:right]
        # Its padding, where it draws nothing, comes to lie on the other panel's canvas.
        ui.ctx.window_move("//###all.rotation", imgui.ImVec2(left - 1, 50))
        ui.ctx.mouse_teleport_to_pos(imgui.ImVec2(1000, 5))
        surface = theme.SURFACE.to_bytes(4, "little")[:3]
        assert (beneath != list(surface)).any()
        assert (ui.screenshot()[top:bottom, left:right] == list(surface)).all()

    shell(script)
