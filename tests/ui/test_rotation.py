import json
from dataclasses import replace

import numpy as np
from imgui_bundle import ImVec2, imgui
from PIL import Image

from tests.rotate.samples import (
    FROG,
    SAMPLE,
    SHIP,
    baked,
    on_screen,
    ship_cart,
    sprite_of,
)
from workbench.formats.cart import sheet_of
from workbench.formats.p8 import read_p8, replace_sheet
from workbench.pixels.animation import opaque
from workbench.pixels.palettes import PICO8
from workbench.rotate import spr_r, turn_frames
from workbench.rotate.methods import METHODS
from workbench.rotate.sprite import CLEAR, rgba_of
from workbench.ui import theme
from workbench.ui.destinations import Claim
from workbench.ui.panels.rotation.lab import GROUNDS

# A software OpenGL driver's time goes by the pixel.
SMALL = 900, 560
CTRL = imgui.Key.mod_ctrl
GROUND = np.array([list(GROUNDS["Slate"].to_bytes(4, "little")[:3])], np.uint8)
# The last entry is what CLEAR, which is -1, looks like.
COLOURS = np.concatenate([PICO8, GROUND])


def item(driver, path):
    """Return the name of an item, after entering the child windows on its path."""
    *children, name = path.split("/")
    driver.panel("rotation")
    for child in children:
        driver.ctx.set_ref(driver.ctx.window_info(child).window)
    return name


def click(driver, path):
    driver.ctx.item_click(item(driver, path))
    driver.frames()


def assert_stage_shows_the_call(driver, panel):
    """The call that the Copy button gives, made with the Python `spr_r`, is what is on screen."""
    click(driver, "view/###Copy")
    words = imgui.get_clipboard_text().removeprefix("spr_r(").removesuffix(")").split(",")
    arguments = [word == "true" if word.isalpha() else float(word) for word in words]
    screen = np.full((128, 128), len(PICO8), np.uint8)
    spr_r(screen, panel.lab.sheet.animation.frames[0], *arguments)
    shown = driver.canvas_pixels(panel.stage.canvas)
    left, top, right, bottom = panel.stage.canvas.last_view.visible
    assert (screen != len(PICO8)).sum() > 20
    assert np.array_equal(shown[1:-1, 1:-1], COLOURS[screen[top:bottom, left:right]][1:-1, 1:-1])


def test_the_playground(window):
    def script(driver):
        panel, ctx = driver.panel("rotation"), driver.ctx
        lab, stage = panel.lab, panel.stage.canvas

        before = lab.setup
        driver.drag(stage, (76, 64), (64, 52))
        assert abs(lab.setup.angle - before.angle - 0.25) < 0.01
        ctx.key_press(CTRL + imgui.Key.z)
        assert lab.setup == before
        click(driver, "###Snap")
        driver.drag(stage, (76, 64), (65, 52))
        assert lab.setup.angle == 0.375
        driver.drag(stage, (64, 64), (64 - 4 * 0.5**0.5, 64 - 4 * 0.5**0.5))
        assert (lab.setup.pivot, lab.setup.position) == ((16, 12), (61, 61))
        click(driver, "###Snap")

        lab.stop_at(0.25)
        driver.point_at(stage, 61.5, 58.5)
        assert lab.marked == (18, 12)
        view = panel.sidebar.sprite_canvas.last_view
        corner = view.to_screen(18, 12)
        marked = driver.screenshot()[int(corner.y) - 1, int(corner.x) + 3]
        assert theme.rgb(int.from_bytes(marked.tobytes())) == theme.HIGHLIGHT

        click(driver, "###Overlays")
        for overlay in sorted(panel.stage.overlays):
            ctx.item_click(f"//$FOCUSED/{overlay}")
        ctx.popup_close_all()
        assert_stage_shows_the_call(driver, panel)

        driver.drag(panel.sidebar.picker.canvas, (66, 2), (78, 14))
        assert (lab.setup.selection.tile, lab.setup.selection.span, lab.setup.pivot) == (
            (8, 0),
            (2, 2),
            (8, 8),
        )
        for slider in "Angle", "Pivot x", "Position y":
            before = lab.setup
            ctx.item_drag_with_delta(item(driver, f"sidebar/##{slider}"), ImVec2(-14, 0))
            assert lab.setup != before
        ctx.item_input_value(item(driver, "sidebar/##Span x"), 1.625)
        click(driver, "sidebar/x##flip")
        click(driver, "sidebar/##transparent")
        ctx.item_click("//$FOCUSED/##6")
        assert (lab.setup.selection.span, lab.setup.flip_x, lab.setup.selection.transparent) == (
            (1.625, 2),
            True,
            6,
        )
        assert_stage_shows_the_call(driver, panel)

        angle = lab.setup.angle
        ctx.key_press(imgui.Key.space)
        driver.until(lambda: lab.setup.angle != angle and driver.workspace.animating)
        ctx.key_press(imgui.Key.space)
        driver.frames()
        assert not driver.workspace.animating

        lab.select(corners=((0, 0),), size=(8, 8), transparent=0)
        for view in "Compare", "Artefacts", "Bake", "Lua":
            click(driver, view)
        assert "is empty" in lab.problem and not driver.workspace.errors

    window(script, panels=["rotation"], panel="rotation", size=SMALL)


def test_comparing_methods_and_their_artefacts(window, monkeypatch):
    monkeypatch.setattr("workbench.rotate.pico8.costs.PIVOT_MAP_SIDE", 3)

    def script(driver):
        panel = driver.panel("rotation")
        lab = panel.lab
        lab.take(((40, 24),), (8, 8))
        click(driver, "Compare")
        assert driver.workspace.layout == "rotation"
        driver.ctx.item_input_value(item(driver, "sidebar/##Angle"), 0.3)
        driver.until(lambda: not panel.compare.costs.stale)
        costs = panel.compare.costs.value
        assert costs["spr_r"].share > costs["tline"].share > 0
        driver.until(lambda: not driver.workspace.jobs)
        for key, method in METHODS.items():
            shown = driver.canvas_pixels(panel.compare.cards[key].canvas)
            expected = method.draw(lab.sprite, lab.setup.pose).within((-6, -6, 6, 6))
            assert np.array_equal(shown[:10, :10], COLOURS[expected][:10, :10]), key
        click(driver, "view/spr_r_fast")
        assert lab.setup.method.key == "spr_r_fast"

        lab.stop_at(0)
        click(driver, "Artefacts")
        driver.until(
            lambda: (
                panel.artefacts.survey.value
                and not panel.artefacts.survey.stale
                and not panel.artefacts.pivot_costs.stale
            )
        )
        click(driver, "view/###Worst angle")
        worst = sum(mask.sum() for mask in lab.artefacts.values())
        assert worst == panel.artefacts.survey.value.total.max() > 0
        driver.ctx.mouse_move_to_pos(ImVec2(600, 620))
        driver.ctx.mouse_click(0)
        assert 0.5 < lab.setup.angle < 0.75
        assert sum(mask.sum() for mask in lab.artefacts.values()) == worst
        lab.change(pivot=(0, 0))
        click(driver, "view/maps/pivots")
        assert lab.setup.pivot == (4, 4)

    window(script, panels=["rotation"])


def test_retouching_saving_and_reloading(window, tmp_path):
    cart, saved = tmp_path / "my ## game é.p8", tmp_path / "ship.rotation"
    cart.write_bytes(ship_cart())

    def script(driver):
        panel, ctx, workspace = driver.panel("rotation"), driver.ctx, driver.workspace
        lab, baking = panel.lab, panel.baking
        claims = [panel.claim(tmp_path / name) for name in ("a.PNG", "a.p8.png", "a.rif", "a.lua")]
        assert claims == [Claim.PREFERS, Claim.CAN, Claim.CAN, Claim.NO]

        def stroke():
            driver.until(lambda: lab.ready_bake)
            driver.frames(1)
            return driver.canvas_pixels(baking.canvas)[3, 5:10].tolist()

        click(driver, "Bake")
        driver.until(lambda: lab.ready_bake)
        click(driver, "view/##brush 11")
        driver.drag(baking.canvas, (5.5, 3.5), (9.5, 3.5))
        green = [PICO8[11].tolist()] * 5
        assert stroke() == green and panel.unsaved()
        ctx.key_press(CTRL + imgui.Key.z)
        assert stroke() == [COLOURS[CLEAR].tolist()] * 5 and not panel.unsaved()
        ctx.key_press(CTRL + imgui.Key.y)
        ctx.item_input_value(item(driver, "view/##directions"), 32)
        lab.change(bake_method=METHODS["cleanedge"])
        assert stroke() == green and len(lab.bake.pictures) == 32

        ctx.key_press(CTRL + imgui.Key.e)
        driver.answer("GIF")
        driver.answer("Save elsewhere…")
        driver.choose_file(tmp_path / "turn.gif")
        driver.until(lambda: not workspace.jobs)
        with Image.open(tmp_path / "turn.gif") as gif:
            assert gif.n_frames == 32

        retouched = lab.setup
        workspace.send(SAMPLE.animation.picture(0).crop(64, 0, 16, 16), "sword", "rotation")
        driver.answer("Cancel")
        ctx.key_press(CTRL + imgui.Key.s)
        driver.choose_file(saved)
        workspace.send(SAMPLE.animation.picture(0).crop(64, 0, 16, 16), "sword", "rotation")
        assert lab.sheet.name == "sword" and lab.setup.size == (16, 16)
        ctx.key_press(CTRL + imgui.Key.s)
        driver.choose_file(tmp_path / "sword.png")
        driver.choose_file(tmp_path / "sword.rotation")
        assert b'"source": "sword.png"' in (tmp_path / "sword.rotation").read_bytes()
        workspace.open(saved)
        assert lab.setup == retouched and stroke() == green

        pixels = sheet_of(read_p8(ship_cart()).rom).pixels
        cart.write_bytes(replace_sheet(ship_cart(), np.where(pixels == 12, np.uint8(14), pixels)))
        driver.until(lambda: 14 in lab.sprite.colours and lab.ready_bake)
        assert (driver.canvas_pixels(baking.canvas) == PICO8[14]).all(axis=2).any()
        assert stroke() == green and not workspace.errors

    window(script, panels=["rotation"], files=[cart], panel="rotation", size=SMALL)


def test_a_newcomer_goes_from_their_cart_to_a_turning_ship(window, tmp_path):
    cart = tmp_path / "game.p8"
    cart.write_bytes(ship_cart())

    def directions_seen(driver, pictures, background, rows):
        """Wait until the console's viewport has shown three of the pictures."""
        canvas, seen = driver.workspace.panels["console"].viewport.canvas, set()
        known = {PICO8[on_screen(each, (64, 64), background)][:rows].tobytes() for each in pictures}

        def enough():
            if canvas.last_view:
                seen.add(driver.canvas_pixels(canvas)[:rows].tobytes())
            return len(seen & known) >= 3

        driver.until(enough)

    def script(driver):
        click(driver, "###Open…")
        driver.choose_file(cart)
        lab, picker = (panel := driver.panel("rotation")).lab, panel.toolbar.picker
        lab.take(((72, 72),), (8, 8))
        click(driver, "###Sheet")
        view = picker.canvas.last_view
        assert view.visible == (0, 0, 128, 128) and view.zoom >= 3
        driver.point_at(picker.canvas, 20, 12)
        driver.ctx.mouse_click(0)
        assert (lab.setup.selection.tile, lab.setup.selection.span) == ((1, 0), (3, 3))
        click(driver, "Bake")
        click(driver, "view/###Write into cart")
        driver.until(lambda: (shown := driver.workspace.dialogs) and shown[0][1].change)
        driver.answer("Try it in my game")
        assert driver.workspace.layout == "trial" and lab.setup.method is lab.setup.bake_method
        lab.spinning, sprite = True, sprite_of(SAMPLE, SHIP)
        for pivot in SHIP.pivot, (5, 7):
            lab.change(pivot=pivot)
            frames = [each for (each,) in baked(SAMPLE, SHIP, pivot=pivot).pictures]
            directions_seen(driver, frames, background=3, rows=128)
        lab.stop_at(0)
        lab.change(pivot=SHIP.pivot)
        assert cart.read_bytes() == ship_cart()
        panel.exports.write_into_cart()
        driver.until(lambda: (shown := driver.workspace.dialogs) and shown[0][1].change)
        driver.answer("Write")
        assert (tmp_path / "game.p8.bak").read_bytes() == ship_cart()
        assert cart.read_bytes().count(b"_draw") == 1 and b"turned_1" in cart.read_bytes()

        driver.workspace.reveal("rotation", maximise=True)
        driver.frames()
        lab.change(method=SHIP.method)
        click(driver, "Lua")
        click(driver, "view/###Run in console")
        poses = (replace(SHIP.pose, angle=step / 256) for step in range(256))
        turned = [SHIP.method.draw(sprite, pose) for pose in poses]
        directions_seen(driver, turned, background=3, rows=120)

    window(script, panels=["rotation", "console"], size=SMALL)


def test_a_picture_speaks_pixels_and_degrees(window, tmp_path):
    """Three cells with soft alpha, saved at 2x."""
    cell = np.pad(rgba_of(FROG.colours, opaque(PICO8)), ((2, 2), (2, 2), (0, 0)))
    cell[8, 6:13, 3] = 128
    sheet = np.hstack([cell, cell[::-1], cell]).repeat(2, 0).repeat(2, 1)
    Image.fromarray(sheet).save(tmp_path / "frog.png")

    def script(driver):
        panel, ctx = driver.panel("rotation"), driver.ctx
        lab, cards = panel.lab, panel.compare.cards
        assert (lab.setup.size, lab.setup.method.key) == ((38, 34), "redraw")
        assert "Lua" not in panel.views
        assert not ctx.item_exists(item(driver, "sidebar/##Position x"))
        click(driver, "sidebar/###True size")
        ctx.item_input_value(item(driver, "sidebar/##Angle"), 30)
        assert (lab.setup.scale, lab.setup.angle * 360) == (0.5, 30)

        driver.point_at(panel.sidebar.picker.canvas, 5, 5)
        driver.until(lambda: lab.preview.exact)
        expected = turn_frames(cell, [30 / 360]).frames[0, 0]
        alpha = expected[..., 3:] / 255
        over_ground = (expected[..., :3] * alpha + GROUND * (1 - alpha)).round()
        panel.stage.overlays.clear()
        x, y = np.subtract(lab.sources.bounds[:2], panel.stage.bounds[:2])
        shown = driver.canvas_pixels(panel.stage.canvas)[y:, x:][: len(alpha), : alpha.shape[1]]
        assert abs(shown - over_ground).max() <= 1 and 128 in expected[..., 3]

        ctx.key_press(imgui.Key.mod_shift + imgui.Key.right_arrow)
        assert (lab.setup.pivot, lab.setup.angle * 360) == ((20, 17), 30)
        driver.drag(panel.sidebar.picker.canvas, (5, 5), (100, 5))
        assert lab.setup.selection.corners == ((0, 0), (38, 0), (76, 0))
        driver.until(lambda: lab.frame == 2)
        ctx.key_press(imgui.Key.p)

        click(driver, "Compare")
        driver.until(lambda: cards["redraw"].flaws.value and cards["spr_r"].flaws.value)
        best, worst = (sum(cards[key].flaws.value.counts.values()) for key in ("redraw", "spr_r"))
        assert best < worst
        driver.until(lambda: str(cards["quarter"].flaws.value) == "30° off")
        driver.point_at(cards["shears"].canvas, 9, 9)
        ctx.mouse_wheel_y(1)
        assert cards["redraw"].canvas.zoom == cards["shears"].canvas.zoom is not None

        (tmp_path / "out.json").write_text("mine")
        click(driver, "###Export…")
        ctx.item_input_value("//###dialog/##Name", "out")
        driver.until(lambda: driver.workspace.dialogs)
        assert not (tmp_path / "out.png").exists()
        driver.answer("Replace")
        assert len(json.loads((tmp_path / "out.json").read_text())["frames"]) == 16 * 3

        click(driver, "sidebar/###Sprite")
        ctx.item_click("//$FOCUSED/Grid")
        ctx.popup_close_all()
        driver.drag(panel.sidebar.picker.canvas, (3.5, 2.5), (20.5, 12.5))
        assert (lab.setup.selection.corners, lab.setup.size) == (((3, 2),), (18, 11))
        driver.point_at(panel.sidebar.picker.canvas, 56, 16)
        ctx.mouse_click(0)
        assert (lab.setup.selection.corners, lab.setup.size) == (((42, 4),), (30, 26))

        as_picture = lab.setup
        driver.command("Treat as a PICO-8 sheet")
        assert "Lua" in panel.views and lab.setup.method.key == "spr_r"
        ctx.key_press(CTRL + imgui.Key.z)
        assert "Lua" not in panel.views and lab.setup == as_picture
        driver.command("Copy Lua")
        driver.until(lambda: "no partial transparency" in driver.workspace.notice)

    window(script, panels=["rotation"], files=[tmp_path / "frog.png"], panel="rotation", size=SMALL)


def test_a_guess_is_in_sight_and_one_click_from_undone(window, tmp_path):
    cell = np.pad(FROG.colours, 3, constant_values=CLEAR)
    sheet = np.hstack([cell] * 3)
    Image.fromarray(rgba_of(sheet, FROG.palette)).save(tmp_path / "clear.png")
    Image.fromarray(PICO8[np.where(sheet == CLEAR, 7, sheet)]).save(tmp_path / "white.png")

    def script(driver):
        panel, ctx = driver.panel("rotation"), driver.ctx
        lab = panel.lab
        assert lab.setup.size == (21, 19)
        click(driver, "sidebar/###Whole")
        assert lab.setup.size == (63, 19)

        driver.workspace.open(tmp_path / "white.png")
        driver.frames()
        assert lab.sprite.colours.shape == sheet.shape and CLEAR not in lab.sprite.colours
        driver.point_at(panel.sidebar.picker.canvas, 31, 9)
        ctx.mouse_click(0)
        click(driver, "sidebar/###Background")
        assert np.array_equal(lab.sprite.colours, FROG.colours)

        click(driver, "sidebar/##Faces")
        ctx.item_input_value("//$FOCUSED/##degrees", 22.5)
        assert lab.setup.faces == 1 / 16
        ctx.item_click("//$FOCUSED/###up-right")
        assert lab.setup.faces == 1 / 8

    window(
        script, panels=["rotation"], files=[tmp_path / "clear.png"], panel="rotation", size=SMALL
    )
