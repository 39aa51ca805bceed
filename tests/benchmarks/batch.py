"""Times `workbench rotate` on 100 sprites of 32x32 at 16 directions, from start to exit.

python -m tests.benchmarks.batch [FOLDER] takes the first 100 such PNGs in a folder. Without one,
the sprites are cut from the sample sheet.
"""

import itertools
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from tests.rotate.samples import SAMPLE, SHIP

COUNT, SIDE, RUNS = 100, 32, 3


def fill(folder, source):
    if source:
        fitting = (each for each in sorted(source.rglob("*.png")) if size_of(each) == (SIDE, SIDE))
        for number, path in enumerate(itertools.islice(fitting, COUNT)):
            shutil.copy(path, folder / f"{number}.png")
        return
    row = SAMPLE.colours(SHIP.selection)[:SIDE, :, np.newaxis].view(np.uint8)
    for number in range(COUNT):
        Image.fromarray(np.roll(row, -number, axis=1)[:, :SIDE]).save(folder / f"{number}.png")


def size_of(path):
    with Image.open(path) as picture:
        return picture.size


def seconds(folder, output):
    """Return the time on the clock, and that of the cores together."""
    command = [sys.executable, "-m", "workbench", "rotate", "art", "--bake", "16", "-o", output]
    start, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
    return time.perf_counter() - start, cpu


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "art").mkdir()
        fill(folder / "art", Path(sys.argv[1]) if sys.argv[1:] else None)
        # The first run may have to compile Redraw.
        seconds(folder, "first.png")
        print(f"| {len(list((folder / 'art').iterdir()))} sprites | Seconds | CPU seconds |")
        print("|---|--:|--:|")
        for title, suffix in ("A sheet each", ""), ("One atlas", ".png"):
            runs = [seconds(folder, f"out{each}{suffix}") for each in range(RUNS)]
            wall, cpu = map(statistics.median, zip(*runs, strict=True))
            print(f"| {title} | {wall:.1f} | {cpu:.1f} |", flush=True)


if __name__ == "__main__":
    main()
