"""A window comes back to where the last one was, whether that quit or was killed."""

import json
import shutil
from contextlib import closing
from dataclasses import replace
from fractions import Fraction

import pytest
from imgui_bundle import imgui

from tests.runner.bench import SAVER
from tests.runner.test_saves import tally
from tests.ui.test_from_outside import opened, wait_for
from workbench.console import SourceLine
from workbench.console.kinds import save_folder
from workbench.formats.pictures import encode_png
from workbench.formats.rif import decode_rif
from workbench.glass.glass_files import read_glass
from workbench.glass.settings import ORIGINAL
from workbench.resources import asset, user_folders
from workbench.rotate.methods import SPR_R
from workbench.rotate.setups import Retouch
from workbench.ui.drafts import Drafts, Snapshot, as_it_is
from workbench.ui.panels.rif.compare_tab import CompareTab

CTRL = imgui.Key.mod_ctrl
RETOUCH = Retouch((0, 0, 0), Fraction(1, 8), 3.5, 3.5, "#ff004d")


@pytest.fixture
def visit(window):
    return lambda script, *panels, **options: window(script, panels, remember=True, **options)


@pytest.fixture
def sheet(tmp_path):
    return shutil.copy(asset("rotation/sheet.png"), tmp_path / "ship.png")


def drafts():
    return sorted((user_folders.user_data_path / "drafts").glob("*.json"))


def retouch(ui):
    lab = ui.workspace.panels["rotation"].lab
    lab.change(retouches=(RETOUCH,), method=SPR_R, directions=24, flip_x=True)
    return lab.setup


def test_untouched_panels_keep_nothing(visit):
    visit(lambda ui: ui.until(ui.panel("console").ready), "glass", "rotation", "rif", "console")
    assert drafts() == []


def test_retouches_outlive_quitting_and_a_sheet_that_goes_for_a_while(visit, sheet):
    setups, before = [], sheet.read_bytes()

    def work(ui):
        assert ui.workspace.layout == "rotation"
        setups.append(retouch(ui))
        ui.app.exit = lambda: setups.append("quit")
        ui.ctx.key_press(CTRL + imgui.Key.q)
        assert not ui.workspace.dialogs and setups[-1] == "quit"

    def find_it_gone(ui):
        assert ui.app.comeback.remarks == ["ship.png has gone"]
        assert "could not be brought back" in ui.workspace.errors["rotation"]
        sheet.write_bytes(before)
        ui.ctx.item_click("//top row/###Dismiss")
        ui.ctx.item_click("//top row/Bring them back")
        come_back(ui)

    def come_back(ui):
        panel = ui.workspace.panels["rotation"]
        assert (panel.lab.sheet.path, panel.lab.setup) == (sheet, setups[0])
        assert [each.name for each in panel.unsaved()] == ["the retouches of ship.png"]
        assert not ui.app.comeback.waiting

    visit(work, "glass", "rotation", files=[sheet])
    assert list(sheet.parent.iterdir()) == [sheet] and sheet.read_bytes() == before
    sheet.unlink()
    visit(find_it_gone, "glass", "rotation")
    visit(come_back, "glass", "rotation")
    assert len(drafts()) == 1


def test_a_start_with_a_file_offers_earlier_work_and_keeps_it(visit, sheet):
    def look(ui):
        assert not ui.workspace.panels["rotation"].lab.setup.retouches
        assert [each.unsaved for each in ui.app.comeback.waiting] == [["the retouches of ship.png"]]

    visit(retouch, "rotation", files=[sheet])
    visit(look, "rotation", files=[sheet])
    visit(look, "rotation")


def test_a_setup_follows_its_file_and_never_saves_over_a_change_unasked(window, sheet):
    path = sheet.with_suffix(".rotation")

    def change_on_disk(directions):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"directions": directions}))

    def script(ui):
        lab = ui.panel("rotation").lab
        lab.change(method=SPR_R)
        ui.ctx.key_press(CTRL + imgui.Key.s)
        ui.choose_file(path)
        change_on_disk(5)
        ui.until(lambda: lab.setup.directions == 5)
        retouch(ui)
        change_on_disk(6)
        ui.ctx.key_press(CTRL + imgui.Key.s)
        assert json.loads(path.read_text())["directions"] == 6
        ui.answer("Replace it")
        saved, backup = (
            json.loads(p.read_text()) for p in (path, path.with_suffix(".rotation.bak"))
        )
        assert (saved["directions"], backup["directions"]) == (24, 6)
        ui.workspace.open(sheet)
        assert (lab.setup.directions, lab.setup.retouches) == (24, ())

    window(script, ["rotation"], files=[sheet])


def test_a_run_comes_back_paused_with_its_marks_and_goes_on_saving(visit, tmp_path):
    (cart := tmp_path / "a.p8").write_text(SAVER)
    left = []

    def play(ui):
        panel = ui.panel("console")
        session = panel.session
        ui.until(lambda: session.launch and session.launch.path == cart and session.cursor > 2)
        ui.ctx.key_press(imgui.Key.x)
        ui.until(lambda: session.frame.pixels[0, 0])
        session.pause()
        ui.ctx.key_press(CTRL + imgui.Key._2)
        ui.until(lambda: session.settled and panel.debugger and panel.debugger.code.document)
        panel.debugger.controls.breakpoints[SourceLine(cart, 5)] = "false"
        panel.debugger.controls.pins.append("dget(0)")
        panel.debugger.code.document.editor.replace_selection("--mine")
        left[:] = session.cursor, session.frame.pixels[0, 0]

    def come_back(ui):
        panel = ui.workspace.panels["console"]
        session, debugger = panel.session, panel.debugger
        ui.until(lambda: session.frame and session.settled)
        assert [session.cursor, session.frame.pixels[0, 0]] == left and not session.playing
        assert debugger.controls.breakpoints == {SourceLine(cart, 5): "false"}
        assert debugger.controls.pins == ["dget(0)"]
        assert debugger.code.document.editor.text.startswith("--mine")
        assert (
            ui.app.comeback.remarks == ["a.p8 has changed"] and debugger.code.document.file.conflict
        )
        ui.ctx.key_press(imgui.Key.f5)
        ui.ctx.key_press(imgui.Key.x)
        ui.until(lambda: tally(save_folder(session.launch)) > left[1])

    visit(play, "console", files=[cart])
    cart.write_text(SAVER + "other=1")
    visit(come_back, "console")


def test_a_python_effect_comes_back_shown_and_a_glass_saved(visit, tmp_path):
    (effect := tmp_path / "fx.py").write_text("def fx(d, a, b, sz, mouse, t): pass\n")
    reshaped = replace(ORIGINAL, segments=7, background=(0.5, 0.25, 0))

    def work(ui):
        panel = ui.workspace.panels["glass"]
        panel.form.reset(reshaped)
        ui.ctx.key_press(CTRL + imgui.Key.s)
        ui.choose_file(tmp_path / "seven")
        assert read_glass(tmp_path / "seven.glass") == reshaped and not panel.unsaved()
        panel.gallery.enter(tmp_path)
        ui.workspace.open(effect)
        panel.bench.editor.replace_selection("# mine\n")
        panel.bench.run()

    def come_back(ui):
        panel = ui.workspace.panels["glass"]
        assert (panel.form.value, panel.gallery.paths) == (reshaped, [effect])
        assert panel.bench.editor.text.startswith("# mine") and panel.bench.editor.modified
        assert not (panel.bench.running or panel.bench.player.starting)
        assert list(ui.workspace.recent)[:2] == [effect, tmp_path / "seven.glass"]

    visit(work, "glass")
    visit(come_back, "glass")


def test_a_killed_window_leaves_its_draft(visit, display, sheet):
    with opened(sheet):
        wait_for(drafts)

    def come_back(ui):
        assert ui.workspace.panels["rotation"].lab.sheet.path == sheet

    visit(come_back, "rotation")


def test_a_window_never_takes_a_running_ones_drafts():
    with closing(Drafts()) as second:
        with closing(Drafts()) as first:
            for window, text in (first, "one"), (second, "two"):
                window.keep({"rif": Snapshot(as_it_is, (text,))})
                assert window.flush()
            assert first.left_behind() == second.left_behind() == []
        assert [each.state for each in second.left_behind()] == ["one"]


def test_quitting_asks_if_no_draft_can_be_written(visit, sheet):
    user_folders.user_data_path.mkdir(parents=True)
    (user_folders.user_data_path / "drafts").touch()

    def script(ui):
        retouch(ui)
        ui.ctx.key_press(CTRL + imgui.Key.q)
        assert "retouches" in ui.workspace.dialogs[0][1].title
        assert "not being kept" in ui.workspace.errors[""]

    visit(script, "rotation", files=[sheet])


def test_the_inspectors_tabs_and_edits_outlive_files_that_change_or_go(visit, tmp_path):
    names = "changed.rif", "gone.rif", "plain.rif"
    changed, gone, plain = (shutil.copy(asset("rif/lighthouse.rif"), tmp_path / it) for it in names)
    edits = []

    def work(ui):
        panel = ui.panel("rif")
        for path in changed, gone, plain, tmp_path:
            panel.open(path)
        for tab in panel.tabs[1:3]:
            tab.document.write_byte(40, tab.document.data[40] ^ 1)
            edits.append(bytes(tab.document.data))
        panel.tabs[3].set_palette(panel.tabs.palettes.known[1])
        panel.tabs.add(CompareTab(panel.tabs[1], plain))
        panel.tabs.select(panel.tabs[1])
        ui.frames(3)

    def come_back(ui):
        panel = ui.panel("rif")
        assert [tab.name for tab in panel.tabs][1:] == [
            *names,
            tmp_path.name,
            "changed.rif and plain.rif",
        ]
        assert [tab.document.data for tab in panel.tabs[1:3]] == edits
        assert [each.name for each in panel.unsaved()] == ["changed.rif", "gone.rif"]
        assert panel.tabs[3].palette is panel.tabs.palettes.known[1]
        assert panel.current is panel.tabs[1] and panel.current.files.edited.conflict

    visit(work, "rif")
    changed.write_bytes(changed.read_bytes() + b"\n")
    gone.unlink()
    visit(come_back, "rif")


def test_an_imported_picture_comes_back_or_if_unreadable_costs_no_other_tab(visit, tmp_path):
    picture, image = tmp_path / "a.png", decode_rif(asset("rif/lighthouse.rif").read_bytes())
    picture.write_bytes(encode_png(image))

    def work(ui):
        panel = ui.panel("rif")
        panel.current.document.write_byte(40, panel.current.document.data[40] ^ 1)
        panel.open(picture)
        ui.until(lambda: len(panel.tabs) == 2)
        ui.frames(3)

    def with_it(ui):
        assert ui.panel("rif").current.document.image.pixels.tolist() == image.pixels.tolist()
        assert ui.panel("rif").current.name == "a.png" and not ui.workspace.errors

    def without_it(ui):
        assert len(ui.panel("rif").unsaved()) == 1
        assert "a.png" in ui.workspace.errors["rif"]

    visit(work, "rif")
    visit(with_it, "rif")
    picture.write_bytes(b"half saved")
    visit(without_it, "rif")
