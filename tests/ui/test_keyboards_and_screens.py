"""Other people's keyboards and screens."""

import subprocess

import pytest
from imgui_bundle import imgui

from tests.ui.test_from_outside import xdotool
from workbench.ui.commands import Standard
from workbench.ui.finder import chord_name
from workbench.ui.panels.console.keys import key_names
from workbench.ui.theme import FONT_SIZE
from workbench.ui.widgets.controls import RESET_HINT, as_labelled


@pytest.fixture
def french(display):
    # The server gives its layout to xdotool's keyboard when that first types.
    xdotool("key", "shift")
    subprocess.run(["setxkbmap", "fr"], check=True)
    yield
    subprocess.run(["setxkbmap", "us"], check=True)


def test_on_a_french_keyboard_buttons_and_digits_go_by_their_place(window, french):
    def script(ui):
        console = ui.panel("console")
        ui.until(lambda: console.session.running and console.focused)
        # What ImGui is told when the key beside X is pressed, and then the 2.
        ui.ctx.key_down(imgui.Key.w)
        ui.frames(3)
        assert console.controller.buttons.held == 16
        ui.ctx.key_up(imgui.Key.w)
        ui.ctx.key_press(imgui.Key.mod_ctrl + imgui.Key._2)
        ui.until(lambda: ui.workspace.layout == "rotation")
        ui.ctx.key_press(imgui.Key.mod_ctrl + imgui.Key.apostrophe)
        ui.until(lambda: ui.workspace.layout == "console")

    window(script, panel="console")


def test_on_a_mac_shortcuts_say_cmd_and_riko4_gets_the_real_ctrl(window):
    def script(ui):
        imgui.get_io().config_mac_osx_behaviors = True
        assert chord_name(Standard.NEW(print)) == "Cmd+N"
        assert as_labelled(RESET_HINT).endswith("Cmd+click to type.")
        # ImGui's rule for a Mac turns the Ctrl key into Super.
        assert key_names()[imgui.Key.left_super] == "leftCtrl"

    window(script, panels=["glass"])


def test_the_window_follows_the_scale_of_its_screen(window):
    def script(ui):
        padding = imgui.get_style().frame_padding.x
        ui.app.screen_scale = 2.0
        ui.frames(3)
        assert imgui.get_font_size() == 2 * FONT_SIZE
        assert imgui.get_style().frame_padding.x == 2 * padding

    window(script, panels=["glass"])
