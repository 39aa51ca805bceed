"""Decoding beside a plain copy, and the inspector's own work in a frame. Needs a display."""

import statistics
import time
import timeit

import numpy as np
from imgui_bundle import ImVec2

from tests.ui.driver import drive, painting
from workbench.formats.rif import decode_rif, encode_rif
from workbench.formats.rif_document import open_rif
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import RIKO4
from workbench.ui.widgets.hex_view import HexView

SIDE = 4096


def noise(side):
    pixels = np.random.default_rng(0).integers(0, 16, (side, side), np.uint8)
    return IndexedImage(pixels, RIKO4, pixels == 0)


def best_ms(work):
    return min(timeit.repeat(work, number=1, repeat=15, timer=time.thread_time)) * 1000


def decoding():
    image = noise(SIDE)
    data = encode_rif(image)
    damaged = data.replace(b"\n", b"\r\n")
    decode = best_ms(lambda: decode_rif(data))
    copy = best_ms(lambda: (image.pixels.copy(), image.mask.copy()))
    return [
        ("Decode 4096x4096 with its mask", f"{decode:.1f} ms", "under 100 ms"),
        ("Copy as many output bytes", f"{copy:.1f} ms", ""),
        ("Decode against copy", f"{decode / copy:.1f}x", "5x or better"),
        ("Decode it with CR LF damage", f"{best_ms(lambda: decode_rif(damaged)):.1f} ms", ""),
        ("Diagnose it and count its slots", f"{best_ms(lambda: open_rif(data).counts):.1f} ms", ""),
    ]


def timed(function, samples):
    def run(*arguments, **options):
        start = time.thread_time()
        result = function(*arguments, **options)
        samples.append((time.thread_time() - start) * 1000)
        return result

    return run


def drawing():
    rows, panel_ms, hex_ms = [], [], []

    def median(driver, samples, each_frame=lambda _: None):
        driver.frames(2)
        samples.clear()
        for frame in range(15):
            each_frame(frame)
            driver.frames(1)
        return f"{statistics.median(samples):.2f} ms"

    def script(driver):
        panel = driver.panel("rif")
        panel.draw = timed(painting(panel.draw), panel_ms)
        driver.ctx.mouse_teleport_to_pos(ImVec2(900, 5))
        rows.append(("Inspector, maximised, at rest", median(driver, panel_ms), ""))
        for side in 64, SIDE:
            driver.workspace.send(noise(side), "noise", "rif")
            view = panel.current.bytes.hex
            view.draw = timed(HexView.draw.__get__(view), hex_ms)
            size = len(panel.current.document.data)
            rows.append(
                (f"Hex view of {size:,} bytes", median(driver, hex_ms), "the same for both")
            )
        canvas = panel.current.picture.canvas

        def pan(frame):
            canvas.centre = SIDE / 2 + frame * 9, SIDE / 2

        for canvas.zoom in 0.125, 1, 8, 24:
            what = f"Panning 4096x4096 at {canvas.zoom}x"
            rows.append((f"{what}, own work", median(driver, panel_ms, pan), "under 16.7 ms"))
        # The driver leaves frames unpainted unless it is told otherwise.
        driver._painting, canvas.zoom = True, 1
        for what, each_frame in ("at rest", lambda _: None), ("panning", pan):
            ticks = []
            for frame in range(60):
                each_frame(frame)
                driver.frames(1)
                ticks.append(time.perf_counter() * 1000)
            whole = f"{np.median(np.diff(ticks)):.1f} ms"
            rows.append((f"Whole 1280x720 frame, 4096x4096 at 1x, {what}", whole, "under 16.7 ms"))

    drive(script, panels=["rif"], panel="rif")
    return rows


if __name__ == "__main__":
    table = [("What", "Measured", "Target"), ("---",) * 3, *decoding(), *drawing()]
    print("\n".join(f"| {' | '.join(row)} |" for row in table))
