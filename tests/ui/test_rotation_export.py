import json

from PIL import Image

from tests.rotate.samples import FROG, ship_cart
from tests.ui.test_rotation import SMALL, click
from workbench.formats.sheets import read_animation
from workbench.rotate.sprite import rgba_of


def test_one_export_writes_every_kind_beside_the_sprite(window, tmp_path):
    Image.fromarray(rgba_of(FROG.colours, FROG.palette)).save(tmp_path / "frog.png")
    (tmp_path / "frog_demo.p8").write_bytes(ship_cart())

    def script(driver):
        panel, workspace = driver.panel("rotation"), driver.workspace

        def export(*labels):
            click(driver, "###Export…")
            for label in *labels, "Save":
                driver.answer(label)
            driver.until(lambda: not workspace.jobs)

        click(driver, "###Export…")
        driver.answer("Trim")
        preview = panel.exports.dialog.preview
        driver.until(lambda: preview.value is not None and not preview.stale)
        driver.answer("Cancel")
        export()
        assert Image.open(tmp_path / "frog_frames.png").size == preview.value.shape[1::-1]
        assert json.loads((tmp_path / "frog_frames.json").read_text())["frames"][0]["trimmed"]
        for kind in "Godot", "Aseprite", "Lua":
            export(kind)
        assert "SpriteFrames" in (tmp_path / "frog_frames.tres").read_text()
        assert len(read_animation(tmp_path / "frog_frames.aseprite").frames) == 16
        assert "function turned_0(" in (tmp_path / "frog_turn.lua").read_text("utf-8")

        for directions in 8, 4:
            panel.lab.change(directions=directions)
            export("Numbered files")
            driver.answer("Replace")
        assert len(list(tmp_path.glob("frog_frames_*.png"))) == 4

        export("Demo cart")
        assert "a demo would replace" in workspace.errors["rotation"]
        assert (tmp_path / "frog_demo.p8").read_bytes() == ship_cart()

    window(script, panels=["rotation"], files=[tmp_path / "frog.png"], panel="rotation", size=SMALL)
