"""The Rig view, worked with the mouse and the keys."""

import json
import shutil

import numpy as np
import pytest
from imgui_bundle import ImVec2, imgui
from PIL import Image

from tests.formats.test_animations import BLUE
from tests.rotate.rigs import ARM_LASSO, FIGHTER, TANK, WAVING_RGBA
from tests.ui.test_rotation import CTRL, click, item
from workbench.rotate.setup_files import read_setup

SIZE = 1100, 700


def on_board(panel, place):
    """Return where a place on the art at rest is on the Rig view's canvas."""
    board = panel.rig.board
    return board.on_canvas(board.whole.to_screen(*place))


def drag(driver, panel, *places):
    canvas = panel.rig.board.canvas
    driver.point_at(canvas, *on_board(panel, places[0]))
    driver.ctx.mouse_down(0)
    for place in places[1:]:
        driver.point_at(canvas, *on_board(panel, place))
    driver.ctx.mouse_up(0)
    driver.frames(3)


def point_at_key(driver, panel, frame, row):
    grid = panel.rig.timeline
    driver.ctx.mouse_move_to_pos(grid.corner + grid.cell * ImVec2(frame + 0.5, row + 0.5))
    driver.frames()


def opened(driver, path):
    driver.workspace.reveal("rotation", maximise=True)
    driver.workspace.open(path, "rotation")
    driver.frames(3)
    return driver.panel("rotation")


def test_a_flat_picture_is_cut_keyed_saved_and_exported(window, tmp_path):
    Image.fromarray(WAVING_RGBA).save(tmp_path / "hero.png")
    before = (tmp_path / "hero.png").read_bytes()

    def script(driver):
        panel, ctx = opened(driver, tmp_path / "hero.png"), driver.ctx
        lab = panel.lab
        click(driver, "Rig")
        click(driver, "view/###Lasso")
        drag(driver, panel, *ARM_LASSO)
        ctx.set_ref(ctx.window_info(item(driver, "sidebar")).window)
        ctx.item_input_value("part/##Name", "arm")
        assert list(lab.setup.rig.named) == ["body", "arm"]

        click(driver, "view/###Animate")
        point_at_key(driver, panel, 4, 0)
        ctx.mouse_click(0)
        x, y = lab.setup.rig.named["arm"].joint
        drag(driver, panel, (x + 6, y), (x + 4, y - 4))
        keys = lab.motion.keys_of("arm", "angle")
        assert [each.frame for each in keys] == [0, 4] and keys[1].value == pytest.approx(45, abs=2)

        point_at_key(driver, panel, 4, 0)
        ctx.mouse_down(0)
        point_at_key(driver, panel, 6, 0)
        ctx.mouse_up(0)
        ctx.mouse_click(1)
        ctx.item_click("//$FOCUSED/Hold")
        assert lab.motion.keys_of("arm", "angle")[1:] == (type(keys[1])(6, keys[1].value, "hold"),)
        for _ in range(2):
            ctx.key_press(CTRL + imgui.Key.z)
        assert lab.motion.keys_of("arm", "angle") == keys
        assert [each.name for each in panel.unsaved()] == ["the rig of hero.png"]

        ctx.key_press(CTRL + imgui.Key.s)
        driver.choose_file(tmp_path / "hero.rotation")
        assert read_setup(tmp_path / "hero.rotation")[1] == lab.setup
        ctx.key_press(CTRL + imgui.Key.e)
        driver.answer("Save")
        driver.until((tmp_path / "hero_frames.json").exists)

    window(script, size=SIZE)
    assert len(json.loads((tmp_path / "hero_frames.json").read_text())["frames"]) == 8 * 16
    assert (tmp_path / "hero.png").read_bytes() == before


def test_layers_become_parts_that_go_out_alone(window, tmp_path):
    art = shutil.copy(TANK.with_suffix(".aseprite"), tmp_path / "tank.aseprite")

    def script(driver):
        panel = opened(driver, art)
        click(driver, "sidebar/###Layers")
        assert (panel.view, panel.lab.setup.rig.names) == (
            "Rig",
            ["hull", "barrel", "turret", "muzzle"],
        )
        click(driver, "view/###Point")
        drag(driver, panel, (5.5, 16.5))
        assert panel.lab.puppet.art.points["point"] == ("hull", (5.5, 16.5))
        click(driver, "view/###Joints")
        drag(driver, panel, (5.5, 16.5), (6.5, 12.5))
        assert panel.lab.puppet.art.points["point"] == ("hull", (6.5, 12.5))
        for view in "Turn", "Compare", "Bake":
            click(driver, view)
            driver.until(lambda: panel.ready() and not driver.workspace.jobs)
        driver.ctx.key_press(CTRL + imgui.Key.e)
        driver.answer("Parts alone")
        driver.until(lambda: panel.exports.dialog.preview.value is not None)
        driver.answer("Save")
        driver.until((tmp_path / "tank_parts.json").exists)

    window(script, size=SIZE)
    assert len(json.loads((tmp_path / "tank_parts.json").read_text())["frames"]) == 3 * 16


def test_a_hand_reaches_and_a_sample_is_saved_with_its_art(window, tmp_path):
    def script(driver):
        panel = opened(driver, FIGHTER)
        lab, board = panel.lab, panel.rig.board
        lab.show_frame(0)
        driver.frames(3)
        drag(driver, panel, (26.5, 24.5), (27.5, 18.5))
        driver.until(panel.ready)
        postures = panel.rig.editor.postures
        assert postures["arm"].angle and postures["forearm"].angle and not postures["sword"].angle
        driver.ctx.key_press(CTRL + imgui.Key.s)
        driver.choose_file(tmp_path / "mine.rotation")
        sheet, setup = read_setup(tmp_path / "mine.rotation")
        assert (sheet.path.name, setup) == ("mine.aseprite", lab.setup)
        driver.until(lambda: lab.bake)
        hand = lab.ready_bake.turned.frames[0][0].points["sword"]
        assert np.allclose(hand, board.whole.to_screen(27.5, 18.5), atol=1)

    window(script, size=SIZE)


def test_a_part_and_a_drawing_come_from_files_that_are_followed(window, tmp_path):
    Image.fromarray(WAVING_RGBA).save(tmp_path / "hero.png")
    for name in "hat.png", "slant.png":
        Image.new("RGBA", (3, 3), "red").save(tmp_path / name)

    def script(driver):
        panel = opened(driver, tmp_path / "hero.png")
        lab = panel.lab
        driver.command("Add a drawing")
        driver.choose_file(tmp_path / "slant.png")
        driver.answer("Add")
        click(driver, "Turn")
        driver.until(panel.ready)
        assert lab.setup.angle == 0.125 and lab.shown.colours.cells.shape == (3, 3)

        driver.command("Add a part")
        driver.choose_file(tmp_path / "hat.png")
        driver.answer("Add")
        x, y = lab.setup.rig.named["hat"].joint
        drag(driver, panel, (x + 1, y + 1), (x - 4, y - 2))
        assert lab.setup.rig.named["hat"].joint == (x - 5, y - 3)
        Image.new("RGBA", (3, 3), BLUE).save(tmp_path / "hat.png")
        driver.until(lambda: (lab.puppet.art.palette == BLUE).all(axis=1).any())
        (tmp_path / "hat.png").write_bytes(b"half saved")
        driver.until(lambda: "the part 'hat'" in lab.problem)
        click(driver, "sidebar/###Remove")
        assert not lab.problem

    window(script, size=SIZE)
