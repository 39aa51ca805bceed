"""Redraw beside RotSprite and cleanEdge, with their names hidden, for picking by eye.

python -m tests.benchmarks.contact_sheets FOLDER OUT draws each PNG in FOLDER onto sheets in OUT:
as drawn, then as A, B and C, at 45 degrees and at one other angle.

Add a pick for each sprite, such as `0B 1A 2=`, where = is a tie, to count them instead.
"""

import random
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from workbench.rotate import turn_frames

RIVALS = "redraw", "rotsprite", "cleanedge"
DEGREES = 11.25, 22.5, 33.75, 56.25, 67.5
CELL, ACROSS, DOWN = 160, 2, 3
GROUND = "#8494ad"


def shuffled(folder):
    """Yield each sprite's path, its order of methods, and its angles. These never change."""
    luck, paths = random.Random(0), sorted(folder.glob("*.png"))
    for path in luck.sample(paths, len(paths)):
        yield path, luck.sample(RIVALS, len(RIVALS)), [luck.choice(DEGREES) / 360, 1 / 8]


def card(number, path, methods, angles):
    drawn = np.array(Image.open(path).convert("RGBA"))
    frames = {(0, 0): drawn}
    for column, method in enumerate(methods, 1):
        for row, (frame,) in enumerate(turn_frames(drawn, angles, method=method).frames):
            frames[column, row] = frame
    pictures = {place: Image.fromarray(frame) for place, frame in frames.items()}
    pictures = {place: each.crop(each.getbbox()) for place, each in pictures.items()}
    zoom = max((CELL - 8) // max(max(each.size) for each in pictures.values()), 1)
    whole = Image.new("RGBA", (4 * CELL, 2 * CELL), GROUND)
    for (column, row), picture in pictures.items():
        large = picture.resize((picture.width * zoom, picture.height * zoom), Image.NEAREST)
        x, y = (CELL - large.width) // 2, (CELL - large.height) // 2
        whole.alpha_composite(large, (column * CELL + x, row * CELL + y))
    ImageDraw.Draw(whole).text((CELL // 2, CELL * 3 // 2), str(number), "white", font_size=24)
    return whole


def draw_sheets(entries, out):
    out.mkdir(parents=True, exist_ok=True)
    for first in range(0, len(entries), ACROSS * DOWN):
        sheet = Image.new("RGB", (ACROSS * (4 * CELL + 4), DOWN * (2 * CELL + 4)))
        for place, entry in enumerate(entries[first : first + ACROSS * DOWN]):
            corner = place % ACROSS * (4 * CELL + 4), place // ACROSS * (2 * CELL + 4)
            sheet.paste(card(first + place, *entry), corner)
        sheet.save(out / f"{first:03}.png")


def count_picks(entries, picks):
    winners = Counter()
    for pick in picks:
        path, methods, _ = entries[int(pick[:-1])]
        winner = "tie" if pick[-1] == "=" else methods["ABC".index(pick[-1])]
        winners[winner] += 1
        print(path.name, winner)
    print(dict(winners))


if __name__ == "__main__":
    folder, out, *picks = sys.argv[1:]
    if picks:
        count_picks(list(shuffled(Path(folder))), picks)
    else:
        draw_sheets(list(shuffled(Path(folder))), Path(out))
