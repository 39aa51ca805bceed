import numpy as np
from imgui_bundle import imgui
from PIL import Image

from tests.rotate.test_stacks import laid
from tests.ui.test_rotation import CTRL, click
from workbench.pixels.animation import packed
from workbench.resources import asset
from workbench.rotate.rig.model import Source
from workbench.rotate.selection import Selection
from workbench.rotate.shadows import Shadow
from workbench.rotate.sprite import CLEAR, rgba_of
from workbench.rotate.stacks import Stack
from workbench.ui.panels.rotation.rig.editor import POSE


def test_a_column_of_slices_stacks_with_one_click_and_all_can_be_undone(window, tmp_path):
    column = np.array(Image.open(asset("rigs/fire_engine.png")).convert("RGBA"))
    column[-14:][column[-14:, :, 3] == 0] = 0, 0, 40, 90
    Image.fromarray(column).save(tmp_path / "engine.png")
    colours = packed(column).astype(np.int64).reshape(12, 14, 30)[::-1]

    def script(driver):
        panel = driver.panel("rotation")
        driver.workspace.open(tmp_path / "engine.png", "rotation")
        driver.frames(3)
        lab = panel.lab
        opened = lab.setup
        click(driver, "sidebar/Stack")
        assert lab.setup.size == (30, 14) and len(lab.frames) == 1
        click(driver, "sidebar/Shadow")
        click(driver, "sidebar/##painted")
        driver.ctx.item_click("//$FOCUSED/##0000285a")
        driver.frames()
        assert lab.setup.rig.shadow.painted == "#0000285a"
        for label in "Shaded", "Outline", "Reverse":
            click(driver, f"sidebar/{label}")
        assert lab.setup.rig.parts[0].stack == Stack(reverse=True, outline="#000000", shaded=True)
        assert panel.views == ["Turn", "Rig", "Bake"]
        for view in panel.views[::-1]:
            panel.show(view)
            driver.frames(2)
            assert not lab.problem
        for _ in range(4):
            driver.ctx.key_press(CTRL + imgui.Key.z)
        assert lab.setup.rig.shadow == Shadow()
        for _ in range(2):
            driver.ctx.key_press(CTRL + imgui.Key.z)
        assert lab.setup == opened

        click(driver, "sidebar/###Slices")
        lab.stop_at(0)
        driver.frames()
        shown = packed(rgba_of(lab.shown.colours.cells, lab.shown.palette))
        wanted = np.where(colours == 0, CLEAR, np.unique(colours, return_inverse=True)[1])
        assert np.array_equal(shown, np.unique(colours)[laid(wanted).clip(0)])

    window(script, panels=["rotation"], panel="rotation", size=(1000, 700))


def test_a_turret_is_dragged_where_it_is_seen_on_its_hull(window, tmp_path):
    for name, side in ("hull", 16), ("turret", 6):
        Image.new("RGBA", (side, side * 10), "teal").save(tmp_path / f"{name}.png")

    def script(driver):
        panel = driver.panel("rotation")
        driver.workspace.open(tmp_path / "hull.png", "rotation")
        panel.show("Rig")
        driver.frames(3)
        editor, board = panel.rig.editor, panel.rig.board
        click(driver, "sidebar/Stack")
        editor.add_part(Source(str(tmp_path / "turret.png"), Selection(((0, 0),), (6, 6))), "gun")
        driver.frames(2)
        click(driver, "sidebar/Stack")
        assert len(editor.part.source.selection.corners) == 10 and editor.part.joint == (8, 8)
        driver.drag(board.canvas, board.on_canvas((0, -10)), board.on_canvas((2, -9)))
        assert editor.part.joint == (10, 9)
        editor.tool = POSE
        driver.frames(2)
        driver.drag(board.canvas, board.on_canvas((-2, -9)), board.on_canvas((2, -5)))
        assert abs(editor.postures["gun"].angle - 90) < 5

    window(script, panels=["rotation"], panel="rotation", size=(1000, 700))
