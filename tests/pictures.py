"""Remakes the manual's pictures from the real window: python -m tests.pictures"""

import os
import tempfile
import time
from pathlib import Path

from imgui_bundle import imgui
from PIL import Image, ImageDraw, ImageFont

from tests.rotate.samples import FROG, SAMPLE, SHIP, SWORD, sprite_of
from tests.ui.driver import drive
from workbench.resources import asset
from workbench.rotate import turn_frames
from workbench.rotate.methods import METHODS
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


def photograph_debugger(ui):
    console = ui.workspace.panels["console"]
    run(ui, "console", "debug")
    console.session.pause()
    ship = console.session.evaluate("flr(ship.x)+64, flr(ship.y)+70")
    ui.until(lambda: ship.done() and console.debugger.pixels.trace)
    ui.point_at(console.viewport.canvas, *(int(each) + 0.5 for each in ship.result().split(",")))
    ui.ctx.mouse_click(0)
    ui.ctx.mouse_teleport_to_pos(imgui.ImVec2(SIZE[0] - 1, 1))
    save(ui, "debugger")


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


def script(ui):
    ui.screenshot()
    animate(ui)
    for panel, command in ("glass", "reshape"), ("rotation", "compare"):
        ui.workspace.reveal(panel, maximise=True)
        run(ui, panel, command)
        save(ui, panel)
    ui.workspace.reveal("rif", maximise=True)
    save(ui, "inspector")
    ui.workspace.reveal("console", maximise=True)
    ui.workspace.open(asset("riko4/demo/fireflies.lua"))
    session = ui.workspace.panels["console"].session
    ui.until(lambda: session.launch.path.suffix == ".lua" and session.cursor > 90)
    save(ui, "riko4")
    ui.workspace.open(asset("sun_skimmer.p8"))
    ui.until(lambda: session.launch.path.suffix == ".p8" and session.cursor > 150)
    photograph_debugger(ui)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    draw_methods()
    with tempfile.TemporaryDirectory() as os.environ["XDG_DATA_HOME"]:
        drive(script, size=SIZE)
