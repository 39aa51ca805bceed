import numpy as np
from imgui_bundle import imgui
from PIL import Image

from tests.rotate.test_light import PALETTE, REDS, egg, quilt
from tests.ui.test_rotation import CTRL, GROUND, click, item
from workbench.rotate import turn_frames
from workbench.rotate.light.choices import Light
from workbench.rotate.sprite import CLEAR, rgba_of

SIZE = 1000, 680


def opened(driver, path, colours):
    Image.fromarray(rgba_of(colours, PALETTE)).save(path)
    driver.workspace.open(path, "rotation")
    panel = driver.panel("rotation")
    panel.show("Light")
    driver.frames()
    click(driver, "sidebar/Keep the light")
    settle(driver, panel)
    return panel


def settle(driver, panel):
    lab = panel.lab
    driver.frames()
    driver.until(lambda: lab.art.lighting.at_hand(lab.setup.rig.light)[1] and panel.ready())
    driver.frames()


def choose(driver, *names):
    for name in names:
        click(driver, f"view/light/ramps/{name[1:]}")


def test_the_lamp_and_the_ramps_can_be_corrected_and_undone(window, tmp_path):
    def script(driver):
        panel = opened(driver, tmp_path / "egg.png", egg(14, 9))
        lab, view = panel.lab, panel.light
        shown = {tuple(each) for each in driver.canvas_pixels(panel.stage.canvas).reshape(-1, 3)}
        assert shown >= {tuple(each) for each in (*PALETTE[:4, :3], *GROUND)}
        right = turn_frames(rgba_of(egg(14, 9), PALETTE), [lab.setup.angle], keep_light=True)
        assert np.array_equal(
            rgba_of(lab.shown.colours.cells, lab.shown.palette), right.frames[0, 0]
        )

        height, width = view.canvas.image.shape[:2]
        driver.drag(view.canvas, (0, 0), (width / 2, -2))
        assert lab.setup.rig.light == Light(lamp=0.25)
        driver.ctx.key_press(CTRL + imgui.Key.z)
        assert lab.setup.rig.light == Light()
        settle(driver, panel)

        choose(driver, *REDS[2:])
        click(driver, "view/light/###Split")
        settle(driver, panel)
        assert {view.study.ramps.names(each) for each in (0, 1)} == {REDS[:2], REDS[2:]}
        choose(driver, REDS[0], REDS[3])
        click(driver, "view/light/###Join")
        settle(driver, panel)
        assert view.study.ramps.names(0) == REDS
        driver.drag(view.canvas, *[(width / 2, height / 2)] * 2)
        click(driver, "view/light/###Unlit")
        assert lab.setup.rig.light.unlit == (REDS[egg(14, 9)[16, 16]],)
        driver.ctx.item_input_value(item(driver, "view/light/##Strength"), 50)
        driver.frames()
        chosen = lab.setup.rig.light
        assert chosen.strength == 0.5

        click(driver, "sidebar/Keep the light")
        assert lab.setup.rig.is_plain
        click(driver, "sidebar/Keep the light")
        assert lab.setup.rig.light == chosen
        for name in "Rig", "Compare", "Bake":
            panel.show(name)
            driver.frames(3)
        driver.until(lambda: lab.ready_bake)
        assert len(lab.reel_of(lab.ready_bake).packing.stored) > lab.setup.directions // 4

    window(script, panel="rotation", size=SIZE)


def test_a_wrong_map_can_be_replaced(window, tmp_path):
    colours, picture = quilt("normals")
    Image.fromarray(picture).save(tmp_path / "bumps.png")
    Image.fromarray(rgba_of(np.full((5, 5), CLEAR), PALETTE)).save(tmp_path / "small.png")

    def script(driver):
        panel = opened(driver, tmp_path / "quilt.png", colours)
        click(driver, "view/light/###Map")
        driver.choose_file(tmp_path / "small.png")
        assert "found 5x5" in panel.lab.problem
        click(driver, "view/###Map")
        driver.choose_file(tmp_path / "bumps.png")
        settle(driver, panel)
        assert panel.lab.art.lighting.map_name == "bumps.png"
        assert panel.light.study.has_light

    window(script, panel="rotation", size=SIZE)
