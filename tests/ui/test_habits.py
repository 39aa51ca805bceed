"""What people expect of any window: its menus, its keys, and a trackpad."""

import threading
from importlib import metadata

import numpy as np
import pytest
from imgui_bundle import ImVec2, imgui

from tests.ui.test_shell import Left, Right
from workbench.resources import asset, manual_folder
from workbench.ui import theme
from workbench.ui.widgets.wheel import Wheel

Key = imgui.Key


def test_the_menus_act_on_the_panel_in_use(window):
    def script(ui):
        glass, lab = ui.workspace.panels["glass"], ui.workspace.panels["rotation"].lab
        glass.form.set("segments", 5)
        lab.change(flip_x=True)
        ui.ctx.window_focus("//###all.rotation")
        ui.ctx.menu_click("//##MainMenuBar/Edit/Undo")
        assert (glass.form.value.segments, lab.setup.flip_x) == (5, False)
        ui.ctx.window_focus("//###all.glass")
        ui.ctx.menu_click("//##MainMenuBar/Edit/Undo")
        assert glass.form.value.segments == 16

    window(script, ["glass", "rotation"])


def test_every_panel_has_the_standard_commands_and_short_menus(window):
    def script(ui):
        ui.until(ui.workspace.panels["console"].ready)
        for panel in ui.workspace.panels.values():
            labels = [each.label for each in panel.commands()]
            assert {"New", "Save", "Save as…", "Export…", "Undo", "Redo"} <= set(labels)
            assert len(labels) == len(set(labels))
            menus = [each.menu for each in panel.commands() if each.menu]
            assert max(map(menus.count, menus)) <= 12
            assert {each.partition("/")[0] for each in menus} <= {
                "File",
                "Edit",
                "View",
                *panel.tasks,
            }

    window(script, ["glass", "rotation", "rif", "console"])


def test_the_welcome_row_leads_to_the_party_and_can_be_dismissed_for_good(window):
    def first(ui):
        ui.ctx.item_click("//top row/###Watch the party")
        assert (ui.workspace.layout, ui.workspace.panels["glass"].tool.label) == (
            "glass",
            "Gallery",
        )
        ui.workspace.panels["glass"].use(None)
        ui.ctx.key_press(Key.mod_ctrl + Key._0)
        ui.ctx.item_click("//top row/###Dismiss")

    def second(ui):
        assert imgui.internal.find_window_by_name("top row") is None

    window(first, ["glass"], remember=True)
    window(second, ["glass"], remember=True)


def test_help_shows_a_lesson_and_follows_its_links(window):
    def script(ui):
        manual, before = ui.app.chrome.manual, ui.screenshot()
        ui.ctx.menu_click("//##MainMenuBar/Help/Lesson: find a bug")
        assert not np.array_equal(before[100:, 900:], ui.screenshot()[100:, 900:])
        manual.follow("../debugger.md#stepping")
        ui.frames()
        assert manual.trail[-1] == manual_folder() / "debugger.md"
        manual.follow("#stepping")
        assert manual.trail[1:] == [manual_folder() / "debugger.md"] * 2
        ui.ctx.item_click("//manual/###Back")
        ui.ctx.item_click("//manual/###Back")
        assert manual.trail == [manual_folder() / "lessons/debugger.md"]

    window(script, [Left, Right])


def test_a_dialog_is_whole_while_a_lesson_is_open(window):
    def script(ui):
        ui.app.chrome.manual.show()
        ui.workspace.ask_save("Save as", print, "a.rif", [".rif"])
        ui.frames(5)
        assert imgui.internal.find_window_by_name("###dialog").scroll_max.x == 0

    window(script, [Left, Right])


def test_the_manuals_contents_lead_to_every_lesson():
    contents = (manual_folder() / "index.md").read_text("utf-8")
    assert all(
        f"(lessons/{each.name})" in contents for each in manual_folder().glob("lessons/*.md")
    )


def test_the_version_is_printed(workbench):
    assert workbench("--version").stdout.split()[-1] == metadata.version("pixel-workbench")


def test_enter_confirms_esc_cancels_and_tab_chooses(window):
    def script(ui):
        said = []

        def answer(*keys):
            answers = {word: lambda word=word: said.append(word) for word in ("Yes", "No")}
            ui.workspace.ask("Sure?", "Are you sure?", answers)
            ui.frames(3)
            for key in keys:
                ui.ctx.key_press(key)
                ui.frames()
            assert not ui.workspace.dialogs

        answer(Key.enter)
        answer(Key.escape)
        answer(Key.tab, Key.tab, Key.enter)
        assert said == ["Yes", "No"]

    window(script, [Left, Right])


@pytest.mark.parametrize(("moves", "notches"), [([0.1] * 25, 2), ([0.6, -1], -1), ([3], 3)])
def test_fractions_of_a_notch_add_up(moves, notches):
    assert sum(map(Wheel().notches, moves)) == notches


def test_a_touch_of_the_trackpad_zooms_by_one_step(window):
    def script(ui):
        canvas = ui.panel("glass").canvas
        canvas.zoom = 2
        ui.frames()
        ui.point_at(canvas, 5, 5)
        for _ in range(12):
            ui.ctx.mouse_wheel_y(0.1)
        assert canvas.zoom == 3

    window(script, [Left, Right])


def test_a_chosen_button_stays_lit_under_the_pointer(window):
    def script(ui):
        ui.panel("rotation")
        ui.ctx.mouse_move("Turn")
        corner = ui.ctx.item_info("Turn").rect_full.min + ImVec2(3, 5)
        red, _, blue = ui.screenshot()[int(corner.y), int(corner.x)].tolist()
        assert blue - red >= (theme.SELECTED >> 16 & 255) - (theme.SELECTED & 255)

    window(script, ["rotation"])


def test_riko4_in_debug_has_a_large_game_and_no_empty_panes(window):
    def script(ui):
        panel = ui.workspace.panels["console"]
        ui.until(lambda: panel.session.frame and panel.session.frame.pixels.shape == (200, 340))
        ui.ctx.key_press(Key.mod_ctrl + Key._2)
        ui.frames(4)
        assert [each.key for each in panel.debug_views()] == ["timeline", "log", "code"]
        assert panel.viewport.canvas.last_view.zoom == 2

    window(script, ["console"], files=[asset("riko4/demo/fireflies.lua")])


def test_quitting_asks_while_an_export_is_under_way(window):
    def script(ui):
        done, exits, leave = threading.Event(), [], ui.app.exit
        ui.app.exit = lambda: exits.append(True)
        ui.workspace.start("Exporting ship.png", lambda _: done.wait(60), print)
        ui.app.leave()
        assert not exits
        ui.answer("Quit")
        assert exits
        ui.app.exit = leave
        done.set()

    window(script, ["glass"])
