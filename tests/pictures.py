"""Remakes the manual's pictures from the real window: python -m tests.pictures"""

import os
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from imgui_bundle import imgui
from PIL import Image, ImageDraw, ImageFont

from tests.rotate.rigs import FIGHTER, TANK
from tests.rotate.samples import FROG, SAMPLE, SHIP, SWORD, sprite_of
from tests.ui.driver import drive
from workbench.resources import asset
from workbench.rotate import turn_frames
from workbench.rotate.methods import METHODS
from workbench.rotate.reel import FrameStrip, turn_reel
from workbench.rotate.rig.puppet import puppet_of
from workbench.rotate.rig.render import Renderer
from workbench.rotate.rig.tracks import Keyframe, Motion, Track
from workbench.rotate.setup_files import read_setup
from workbench.rotate.shadows import Shadow
from workbench.rotate.sprite import rgba_of

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
SIZE = 1280, 800
FRAMES, SECONDS_A_FRAME = 50, 0.08


def run(ui, panel, label):
    with ui.workspace.acting_for(panel):
        commands = ui.workspace.panels[panel].commands()
        next(each for each in commands if label in each.label.lower()).run()
    ui.frames(3)


def save(ui, name):
    session = ui.workspace.panels["console"].session
    ui.until(lambda: not ui.workspace.jobs and (session.settled or session.running))
    ui.frames(5)
    picture = Image.fromarray(ui.screenshot())
    picture.save(FOLDER / f"{name}.png", optimize=True)


def animate(ui):
    run(ui, "rotation", "spin")
    frames, started = [], time.monotonic()
    while len(frames) < FRAMES:
        ui.until(lambda: time.monotonic() >= started + len(frames) * SECONDS_A_FRAME)
        frames.append(Image.fromarray(ui.screenshot()))
    run(ui, "rotation", "spin")
    # With one palette for all, a frame stores only what moved.
    sample = Image.new("RGB", (SIZE[0], SIZE[1] * 3))
    for row in range(3):
        sample.paste(frames[row * FRAMES // 3], (0, row * SIZE[1]))
    palette = sample.quantize(255, Image.Quantize.MEDIANCUT)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    timing = {"duration": SECONDS_A_FRAME * 1000, "loop": 0}
    first.save(FOLDER / "workbench.gif", save_all=True, append_images=rest, **timing)


def click(ui, panel, *items, view=None):
    for item in items:
        ui.panel(panel, view)
        ui.ctx.item_click(item)
        ui.frames(3)


def look_away(ui):
    ui.ctx.mouse_teleport_to_pos(imgui.ImVec2(SIZE[0] - 1, 1))


def photograph_rotation(ui, folder):
    Image.fromarray(rgba_of(FROG.colours, FROG.palette)).save(folder / "frog.png")
    ui.workspace.reveal("rotation", maximise=True)
    ui.workspace.open(folder / "frog.png")
    ui.workspace.panels["rotation"].lab.stop_at(30 / 360)
    save(ui, "turn")
    click(ui, "rotation", "Compare")
    look_away(ui)
    save(ui, "rotation")
    click(ui, "rotation", "Bake")
    ui.until(lambda: ui.workspace.panels["rotation"].lab.ready_bake)
    look_away(ui)
    save(ui, "bake")


def photograph_rig(ui):
    ui.workspace.open(FIGHTER)
    panel = ui.workspace.panels["rotation"]
    panel.show("Rig")
    panel.lab.show_frame(5)
    panel.rig.editor.chosen = "sword"
    ui.frames(3)
    ui.until(panel.ready)
    save(ui, "rig")


def photograph_light(ui):
    panel = ui.workspace.panels["rotation"]
    panel.lab.open_sample("beetle")
    panel.show("Light")
    ui.frames(3)
    ui.until(lambda: panel.light.study and panel.ready())
    save(ui, "light")


def photograph_inspector(ui, folder):
    ui.workspace.reveal("rif", maximise=True)
    panel = ui.panel("rif")
    ui.frames(3)
    ui.point_at(panel.current.picture.canvas, 25.5, 8.5)
    save(ui, "pixel")
    whole = asset("rif/lighthouse.rif").read_bytes()
    (folder / "damaged.rif").write_bytes(whole[:1500] + whole[1507:])
    ui.workspace.open(folder / "damaged.rif")
    ui.until(lambda: panel.current.repair.offers)
    look_away(ui)
    save(ui, "inspector")
    ui.workspace.open(folder / "frog.png", "rif")
    look_away(ui)
    save(ui, "import")


def photograph_party(ui):
    ui.workspace.reveal("glass", maximise=True)
    run(ui, "glass", "reshape")
    panel = ui.workspace.panels["glass"]
    panel.clock.time, panel.clock.playing = 2.5, False
    save(ui, "glass")
    run(ui, "glass", "gallery")
    live = panel.gallery.thumbnails
    ui.until(lambda: sum(bool(each.player.mesh) for each in live.values()) == 8, 300)
    started = time.monotonic()
    ui.until(lambda: time.monotonic() > started + 3)
    save(ui, "gallery")
    panel.gallery.choose(asset("effects/tree.py"))
    ui.until(lambda: panel.bench.player.mesh)
    run(ui, "glass", "bench")
    save(ui, "bench")
    run(ui, "glass", "take apart")
    ui.until(lambda: panel.study.dissection)
    stage = panel.bench.stage
    ui.ctx.mouse_move_to_pos(stage.corner + imgui.ImVec2(255, 135) * stage.zoom)
    ui.ctx.mouse_click(0)
    save(ui, "apart")
    look_away(ui)


def photograph_console(ui):
    console = ui.workspace.panels["console"]
    session = console.session
    ui.workspace.reveal("console", maximise=True)
    run(ui, "console", "riko4 demo")
    ui.until(lambda: session.launch.path.suffix == ".lua" and session.cursor > 90)
    save(ui, "riko4")

    run(ui, "console", "sun skimmer")
    ui.until(lambda: session.launch.path.suffix == ".p8" and session.cursor > 150)
    run(ui, "console", "debug")
    session.pause()
    ship = session.evaluate("flr(ship.x)+64, flr(ship.y)+70")
    ui.until(lambda: ship.done() and console.debugger.pixels.trace)
    ui.point_at(console.viewport.canvas, *(int(each) + 0.5 for each in ship.result().split(",")))
    ui.ctx.mouse_click(0)
    look_away(ui)
    ui.until(lambda: console.debugger.pixels.colour.current)
    save(ui, "debugger")

    run(ui, "console", "with a bug")
    ui.until(lambda: console.debugger.controls.fault and console.debugger.code.stops.stop)
    ui.frames(3)
    save(ui, "error")
    click(ui, "console", "**/###suspect 0", view="code")
    ui.until(lambda: console.debugger.controls.write)
    look_away(ui)
    save(ui, "who-wrote")


def draw_methods():
    """The sample sheet's sprites, and below each, how three methods turn it."""
    font, zoom, side = ImageFont.load_default(17), 4, 28
    picture = Image.new("RGBA", (130 + 12 * side * zoom, 4 * side * zoom), "#8494ad")
    sprites = [
        rgba_of(each.colours, each.palette) for each in (FROG, SWORD, sprite_of(SAMPLE, SHIP))
    ]
    for row, key in enumerate((None, "rotsprite", "cleanedge", "redraw")):
        title = METHODS[key].title if key else "As drawn"
        ImageDraw.Draw(picture).text((12, (row + 0.5) * side * zoom), title, "#101116", font, "lm")
        angles = [step / 18 for step in range(1, 5)] if key else [0]
        for number, sprite in enumerate(sprites):
            turned = turn_frames(sprite, angles, method=key or "redraw")
            for column, (frame,) in enumerate(turned.frames, 4 * number):
                x, y = (round((side / 2 - each) * zoom) for each in turned.pivot)
                enlarged = Image.fromarray(frame.repeat(zoom, 0).repeat(zoom, 1))
                picture.alpha_composite(
                    enlarged, (130 + column * side * zoom + x, row * side * zoom + y)
                )
    picture.convert("RGB").save(FOLDER / "methods.png", optimize=True)


def draw_stack():
    sheet, setup = read_setup(asset("rigs/fire_engine.rotation"))
    strip = FrameStrip(turn_reel(puppet_of(sheet, setup), setup, True), "", zoom=5)
    frames = []
    for patch in strip.frames:
        frames.append(Image.new("RGBA", (strip.size[0] + 40, strip.size[1] + 40), "#9db59a"))
        frames[-1].alpha_composite(Image.fromarray(strip.pixels(patch, False, False)), (20, 20))
    save_loop("stack.gif", frames, 90)


def draw_light():
    beetle, zoom, side, steps = Image.open(asset("rigs/beetle.png")), 6, 44, 48
    frames = [
        Image.new("RGBA", (2 * side * zoom, side * zoom + 20), "#9db59a") for _ in range(steps)
    ]
    angles, font = [step / steps for step in range(steps)], ImageFont.load_default(18)
    for column, title in enumerate(("Turned plainly", "With the light kept")):
        turned = turn_frames(beetle, angles, keep_light=bool(column))
        x, y = (round((side / 2 - each) * zoom) for each in turned.pivot)
        for frame, (pixels,) in zip(frames, turned.frames, strict=True):
            enlarged = Image.fromarray(pixels.repeat(zoom, 0).repeat(zoom, 1))
            frame.alpha_composite(enlarged, (column * side * zoom + x, y))
            place = (column + 0.5) * side * zoom, side * zoom
            ImageDraw.Draw(frame).text(place, title, "#101116", font, "mm")
    save_loop("light.gif", frames, 80)


def draw_hero():
    """The README's first picture: the sample tank, by RotSprite and as we would have it."""
    sheet, setup = read_setup(TANK)
    zoom, side, steps, font = 7, 42, 64, ImageFont.load_default(18)
    sweep = Track(
        "turret",
        "angle",
        (
            Keyframe(0, -60),
            Keyframe(steps // 4, 60),
            Keyframe(steps // 2, -60),
            Keyframe(3 * steps // 4, 60),
        ),
    )
    rig = replace(setup.rig, motions=(Motion("sweep", steps, tracks=(sweep,)),), shadow=Shadow())
    frames = [
        Image.new("RGBA", (2 * side * zoom, side * zoom + 24), "#c9b98f") for _ in range(steps)
    ]
    for column, (title, method, own) in enumerate(
        [
            ("RotSprite", "rotsprite", replace(rig, light=None)),
            ("Redraw, with the light kept", "redraw", rig),
        ]
    ):
        puppet = puppet_of(sheet, replace(setup, rig=own))
        renderer = Renderer(puppet.art, METHODS[method])
        for step, frame in enumerate(frames):
            pose, postures = (
                replace(setup, angle=step / steps).pose,
                puppet.postures(step),
            )
            cells = renderer.render(puppet, pose, postures).picture.within((-21, -21, 21, 21))
            pixels = rgba_of(cells, renderer.paints.palette).repeat(zoom, 0).repeat(zoom, 1)
            frame.alpha_composite(Image.fromarray(pixels), (column * side * zoom, 0))
            place = (column + 0.5) * side * zoom, side * zoom + 4
            ImageDraw.Draw(frame).text(place, title, "#101116", font, "mm")
    save_loop("tank.gif", frames, 90)


def save_loop(name, frames, milliseconds):
    first, *rest = (each.convert("RGB") for each in frames)
    first.save(FOLDER / name, save_all=True, append_images=rest, duration=milliseconds, loop=0)


def script(ui, folder):
    ui.screenshot()
    animate(ui)
    photograph_rotation(ui, folder)
    photograph_rig(ui)
    photograph_light(ui)
    photograph_inspector(ui, folder)
    photograph_party(ui)
    photograph_console(ui)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    draw_methods()
    draw_stack()
    draw_light()
    draw_hero()
    with tempfile.TemporaryDirectory() as os.environ["XDG_DATA_HOME"]:
        drive(partial(script, folder=Path(os.environ["XDG_DATA_HOME"])), size=SIZE)
