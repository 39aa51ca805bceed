"""Times a frame of the glass: its geometry, and its calls on a real ImDrawList."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from tests.ui.driver import drive
from workbench.glass.party.effect import read_effect
from workbench.glass.profile import format_profile
from workbench.glass.scene import compose, paint
from workbench.glass.settings import ORIGINAL, Glass

SIZE = 640, 360
FRAMES = 600
DENSE = Glass(format_profile((4 + height * 3 % 7, height) for height in range(24)), segments=128)
PIXELS = """void FX(ImDrawList*d,ImVec2,ImVec2,ImVec2,ImVec4,float t){
for(int i=57600;i--;){ImVec2 p(i%320,i/320);d->AddRectFilled(p,p+ImVec2(1,1),255<<24|int(i*t));}}"""


def milliseconds(glass):
    """Return the median CPU time for the geometry alone, and with the draw calls."""
    geometry, whole = [], []
    for frame in range(FRAMES):
        imgui.new_frame()
        draw_list = imgui.get_background_draw_list()
        start = time.thread_time()
        scene = compose(glass, frame / 60, SIZE)
        geometry.append(time.thread_time() - start)
        paint(draw_list, scene, point=ImVec2)
        whole.append(time.thread_time() - start)
        imgui.render()
    return statistics.median(geometry) * 1000, statistics.median(whole) * 1000


def effect_milliseconds(effect):
    """Return the window's time a frame for an effect that is playing: the median and the most."""
    times = []

    def script(driver):
        panel = driver.panel("glass")
        panel._stage_effect(effect, run=True)
        driver.until(lambda: panel.bench.player.mesh, seconds=600)
        draw = panel.bench.draw_canvas

        def timed(*arguments):
            start = time.thread_time()
            draw(*arguments)
            times.append(time.thread_time() - start)

        panel.bench.draw_canvas = timed
        driver.frames(100)

    drive(script, panels=["glass"], panel="glass", size=(700, 480))
    return f"{statistics.median(times) * 1000:.2f} ms, {max(times) * 1000:.1f} ms"


def main():
    imgui.create_context()
    io = imgui.get_io()
    io.set_ini_filename("")
    io.display_size = SIZE
    io.backend_flags |= imgui.BackendFlags_.renderer_has_textures
    print("| What | Measured | Target |\n|---|---|---|")
    for name, glass, target in (
        ("Default glass", ORIGINAL, 0.4),
        ("128 segments, 24 points", DENSE, 8),
    ):
        geometry, whole = milliseconds(glass)
        print(f"| {name}, a frame | {whole:.2f} ms (geometry {geometry:.2f} ms) | {target} ms |")
    imgui.destroy_context()
    with tempfile.TemporaryDirectory() as folder:
        (heavy := Path(folder, "57,600 rectangles.inl")).write_text(PIXELS)
        for path in heavy, *map(Path, sys.argv[1:]):
            print(f"| {path.name} | {effect_milliseconds(read_effect(path))} | |")


if __name__ == "__main__":
    main()
