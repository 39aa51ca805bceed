"""Times a frame of the glass, of each effect, and a video. Name more effects to time them too."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from tests.ui.driver import drive
from workbench.glass.party.effect import EffectProcess, effects_in, read_effect
from workbench.glass.party.protocol import CONTEST_SIZE, Request
from workbench.glass.profile import format_profile
from workbench.glass.scene import compose, paint
from workbench.glass.settings import ORIGINAL, Glass
from workbench.resources import asset

SIZE = 640, 360
FRAMES = 600
DENSE = Glass(format_profile((4 + height * 3 % 7, height) for height in range(24)), segments=128)
PIXELS = """void FX(ImDrawList*d,ImVec2,ImVec2,ImVec2,ImVec4,float t){
for(int i=57600;i--;){ImVec2 p(i%320,i/320);d->AddRectFilled(p,p+ImVec2(1,1),255<<24|int(i*t));}}"""
CIRCLES = """void FX(ImDrawList*d,ImVec2,ImVec2,ImVec2 s,ImVec4,float t){
for(int i=6000;i--;)d->AddCircleFilled(s/2+ImVec2(cos(i*.7+t),sin(i-t))*85,2,255<<24|i*99);}"""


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
        draw = panel.bench.stage.draw

        def timed(*arguments):
            start = time.thread_time()
            draw(*arguments)
            times.append(time.thread_time() - start)

        panel.bench.stage.draw = timed
        driver.frames(100)

    drive(script, panels=["glass"], panel="glass", size=(700, 480))
    return f"{statistics.median(times) * 1000:.2f} ms, {max(times) * 1000:.1f} ms"


def request_cost(effect):
    """Return the median time from a request to its triangles, and the CPU of both processes."""
    wall, cpu = [], []
    with closing(EffectProcess(effect)) as process:
        counter = Path(f"/proc/{process._process.pid}/schedstat")
        for frame in range(240):
            cpu.append(time.thread_time() + int(counter.read_text().split()[0]) / 1e9)
            start = time.perf_counter()
            process.draw(Request(frame / 60, CONTEST_SIZE))
            wall.append(time.perf_counter() - start)
    return (
        f"{statistics.median(wall[120:]) * 1000:.1f} ms (CPU {(cpu[-1] - cpu[-101]) * 10:.1f} ms)"
    )


def video_cost(path, seconds):
    """Return the command's wall time and the most memory that one of its processes took."""
    line = f"-m workbench glass --size 1280x720 --fade 1 --force --seconds {seconds}".split()
    line += [f"-{path.suffix.replace('.', '-')}", path, "--effect", asset("effects/tree.py")]
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *line]) as command:
        _, status, usage = os.wait4(command.pid, 0)
    assert status == 0
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return f"{wall:.1f} s (CPU {cpu:.1f} s), {usage.ru_maxrss / 1024:.0f} MB"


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
        (circles := Path(folder, "6,000 circles.inl")).write_text(CIRCLES)
        for path in heavy, circles, *effects_in(asset("effects")), *map(Path, sys.argv[1:]):
            measured, target = request_cost(read_effect(path)), 4 if path == circles else 8
            print(f"| {path.name}, from request to triangles | {measured} | {target} ms |")
        print(f"| {heavy.name}, the window's CPU | {effect_milliseconds(read_effect(heavy))} | |")
        for name, seconds, target in (
            ("a.mp4", 10, "30 s"),
            ("a.webm", 10, "30 s"),
            ("a.mp4", 40, ""),
        ):
            cost = video_cost(Path(folder, name), seconds)
            print(f"| {seconds} s at 1280x720 and 60 a second, as {name[2:]} | {cost} | {target} |")


if __name__ == "__main__":
    main()
