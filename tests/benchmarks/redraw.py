"""How clean each method's frames are: the table of docs/redraw.md.

python -m tests.benchmarks.redraw [FOLDER] judges each PNG in a folder, as one whole sprite.
"""

import sys
from pathlib import Path

import numpy as np

from tests.conftest import SHARED
from tests.rotate.measures import sprite_in
from workbench.rotate.flaws import KINDS, judge
from workbench.rotate.methods import METHODS
from workbench.rotate.sprite import CLEAR, Pose

# Those of 16 directions that are not quarter turns.
ANGLES = [step / 16 for step in range(16) if step % 4]
HEADS = [*(plural.capitalize() for _, plural in KINDS.values()), "Closed", "Area", "Drift"]
FORMATS = ["{:.2f}"] * len(KINDS) + ["{:.0%}", "{:.1%}", "{:.2f} px"]


def middle(cells):
    return np.argwhere(cells != CLEAR).mean(axis=0)[::-1] + 0.5


def figures(method, sprite, angle):
    pose = Pose((sprite.width / 2, sprite.height / 2), angle)
    sources = method.turn(sprite, pose)
    counts, cells = judge(sprite, pose, sources).counts, sources.coloured(sprite).cells
    growth = (cells != CLEAR).sum() / (sprite.colours != CLEAR).sum() - 1
    shown = middle(cells) + sources.bounds[:2] - sources.inset
    drift = np.hypot(*shown - pose.to_screen(*middle(sprite.colours)))
    return *counts.values(), not counts["gaps"], abs(growth), drift


def main():
    folder = Path(sys.argv[1]) if sys.argv[1:] else SHARED / "sprites" / "outlined"
    sprites = [sprite_in(path) for path in sorted(folder.glob("*.png"))]
    if not sprites:
        sys.exit(f"expected PNG files in {folder}")
    print(f"| {len(sprites)} sprites | {' | '.join(HEADS)} |\n|---|{'--:|' * len(HEADS)}")
    for method in map(METHODS.get, ("spr_r", "cleanedge", "rotsprite", "redraw")):
        means = np.mean([figures(method, each, angle) for each in sprites for angle in ANGLES], 0)
        print(f"| {method.title} | {' | '.join(map(str.format, FORMATS, means))} |")


if __name__ == "__main__":
    main()
