"""Windows that stand still are not drawn again, and nobody can tell."""

import shutil

import numpy as np
import pytest
from imgui_bundle import ImVec2, imgui

from workbench.formats.rif import encode_rif
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import RIKO4
from workbench.resources import asset
from workbench.ui import resting, state
from workbench.ui.destinations import Claim
from workbench.ui.panel import Panel


@pytest.fixture(autouse=True)
def settle_quickly(monkeypatch):
    monkeypatch.setattr(resting, "SETTLING_SECONDS", 0)


def count_calls(owner, name):
    calls, method = [], getattr(owner, name)
    setattr(owner, name, lambda *arguments: calls.append(None) or method(*arguments))
    return calls


def rests(ui, key):
    return imgui.internal.find_window_by_name(f"###all.{key}").skip_refresh


def assert_nothing_is_stale(ui):
    ui.rest()
    kept = ui.screenshot()
    assert ui.workspace.calm.holds
    ui.lets_rest = False
    ui.frames()
    assert np.array_equal(kept, ui.screenshot())


def test_a_resting_window_looks_as_it_would_if_drawn(window):
    def script(ui):
        panels = ui.workspace.panels
        ui.until(panels["console"].ready)
        ui.rest()
        assert [rests(ui, key) for key in panels] == [False, True, True, False]
        panels["glass"].clock.toggle()
        panels["console"].session.pause()
        ui.until(lambda: panels["console"].session.settled)
        assert_nothing_is_stale(ui)

    window(script)


def test_a_spinning_sprite_keeps_only_its_angle_live(window):
    def script(ui):
        panel = ui.panel("rotation")
        angles = count_calls(panel.sidebar, "_draw_angle")
        pivots = count_calls(panel.sidebar, "_draw_pivot")
        ui.ctx.item_click("###Spin")
        ui.rest()
        before = len(angles), len(pivots), panel.lab.setup.angle
        ui.until(lambda: panel.lab.setup.angle != before[2])
        assert len(angles) > before[0] and len(pivots) == before[1]
        assert not panel.lab.history.can_undo

    window(script, ["rotation"])


def test_a_file_that_changes_wakes_its_panel(window, tmp_path):
    path = tmp_path / "a.rif"
    shutil.copy(asset("rif/lighthouse.rif"), path)

    def script(ui):
        ui.rest()
        assert rests(ui, "rif")
        path.write_bytes(encode_rif(IndexedImage(np.full((4, 6), 7, np.uint8), RIKO4)))
        canvas = ui.workspace.panels["rif"].current.picture.canvas
        ui.until(lambda: canvas.last_view.visible == (0, 0, 6, 4))
        assert_nothing_is_stale(ui)

    window(script, ["rif"], files=[path])


def test_a_cart_that_ends_changes_the_resting_buttons(window, tmp_path):
    path = tmp_path / "a.p8"
    path.write_text("pico-8 cartridge\nversion 42\n__lua__\nfunction _update() assert(t()<1) end\n")

    def script(ui):
        session = ui.workspace.panels["console"].session
        ui.until(lambda: session.launch and session.launch.path == path and not session.loading)
        ui.rest()
        ui.until(lambda: session.ended and session.settled)
        assert_nothing_is_stale(ui)

    window(script, ["console"], files=[path], panel="console")


def test_a_notice_leaves_the_resting_status_bar(window, monkeypatch):
    def script(ui):
        before = ui.screenshot()
        ui.rest()
        ui.workspace.notify("Saved")
        assert not np.array_equal(before, ui.screenshot())
        monkeypatch.setattr(state, "NOTICE_SECONDS", 0)
        ui.workspace.notify("Saved")
        assert np.array_equal(before, ui.screenshot())

    window(script, ["rif"])


def test_a_pane_is_awake_under_the_mouse_and_keeps_the_keys_at_rest(window):
    def script(ui):
        tab = ui.panel("rif").current
        cell = tab.bytes.hex.last_page.cell(30)
        ui.ctx.mouse_move_to_pos(cell + ImVec2(3, 3))
        ui.rest()
        assert not rests(ui, "rif")
        ui.ctx.mouse_click(0)
        ui.ctx.mouse_move_to_pos(ImVec2(1000, 5))
        ui.rest()
        assert rests(ui, "rif")
        ui.ctx.key_chars("5a")
        ui.frames()
        assert tab.document.shown[30] == 0x5A

    window(script, ["rif"])


def hold_a_key(ui):
    ui.ctx.key_down(imgui.Key.down_arrow)


def open_a_list(ui):
    ui.ctx.item_click("##view")


@pytest.mark.parametrize("use", [hold_a_key, open_a_list])
def test_nothing_rests_while_it_is_in_use(window, use):
    def script(ui):
        ui.panel("rif")
        use(ui)
        ui.lets_rest = True
        for _ in range(5 * resting.SETTLING_FRAMES):
            ui.frames(1)
            assert not rests(ui, "rif")

    window(script, ["rif"])


@pytest.mark.parametrize(
    ("item", "resting_panels"),
    [
        ("//###all.rif/###Save", ["rotation"]),
        ("//###all.rotation/###Spin", ["rif"]),
        ("//##MainMenuBar/##MenuBar/###layout all", ["rotation", "rif"]),
    ],
)
def test_a_tooltip_stays_open_while_other_windows_rest(window, item, resting_panels):
    def script(ui):
        ui.ctx.mouse_move(item)
        ui.until(lambda: imgui.get_current_context().hover_item_delay_timer > 0.6)
        ui.rest()
        assert imgui.internal.find_window_by_name("##Tooltip_00").active
        assert [key for key in ui.workspace.panels if rests(ui, key)] == resting_panels

    window(script, ["rotation", "rif"])


class Letters(Panel):
    """Fills the font's texture with larger and larger glyphs, out of sight."""

    key, title, icon, size = "glass", "Letters", "", 15

    def claim(self, path):
        return Claim.NO

    def open(self, path):
        raise NotImplementedError

    def draw(self):
        imgui.push_font(None, self.size)
        imgui.calc_text_size("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
        imgui.get_window_draw_list().add_text((-9999, 0), 0xFFFFFFFF, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
        imgui.pop_font()


def test_resting_text_survives_a_new_font_texture(window):
    def script(ui):
        before, fonts = ui.screenshot(), imgui.get_io().fonts
        ui.rest()
        texture, letters = fonts.tex_data.unique_id, ui.workspace.panels["glass"]
        while fonts.tex_data.unique_id == texture:
            letters.size += 20
            ui.frames(1)
        assert np.array_equal(before, ui.screenshot())

    window(script, [Letters, "rif"])


def test_tab_goes_from_the_angle_into_the_rows_that_can_rest(window):
    def script(ui):
        lab = ui.panel("rotation").lab
        ui.ctx.set_ref(ui.ctx.window_info("sidebar").window)
        ui.ctx.item_input("##Angle")
        ui.ctx.key_press(imgui.Key.tab)
        ui.ctx.key_chars_replace_enter("5")
        ui.frames()
        assert lab.setup.pivot[0] == 5

    window(script, ["rotation"])
