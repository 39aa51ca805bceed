"""Rigs that the tests share."""

import struct
from dataclasses import replace

import numpy as np
from PIL import Image

from tests.formats.test_animations import aseprite, cel, text
from tests.rotate.samples import COLOURS, drawn
from workbench.resources import asset
from workbench.rotate.opening import whole_setup
from workbench.rotate.reel import reel_at
from workbench.rotate.rig.layers import from_layers
from workbench.rotate.rig.puppet import puppet_of
from workbench.rotate.setup_files import read_setup
from workbench.rotate.sheet import load_sheet
from workbench.rotate.sprite import rgba_of

TANK, FIGHTER = (asset(f"rigs/{name}.rotation") for name in ("tank", "fighter"))
# A body with an arm that is held out. The two share their outline.
WAVING = drawn("""
    .00000000..............
    0cccccccc0.............
    0cccccccc0.............
    0cccccccc0000000000000.
    0cccccccc99999999998880
    0cccccccc99999999998880
    0cccccccc99999999998880
    0cccccccc0000000000000.
    0cccccccc0.............
    0cccccccc0.............
    .00000000..............
""")
WAVING_RGBA = rgba_of(WAVING.colours, COLOURS)
ARM_LASSO = (9, 1.5), (25, 1.5), (25, 9), (10.2, 9), (10.2, 7), (9, 7)


def sample(path, **changes):
    sheet, setup = read_setup(path)
    return sheet, replace(setup, rig=replace(setup.rig, **{"light": None} | changes))


def flat(path, pixels=WAVING_RGBA):
    Image.fromarray(pixels).save(path)
    sheet = load_sheet(path)
    return sheet, whole_setup(sheet)


def layered(path, layers, slices=(), size=(16, 16)):
    """Write an Aseprite file by its specification, and return it as a rig.

    A layer is its name after a slash for each group that it is in, and a square as x, y, side and
    colour, or None for a group.
    """
    chunks = []
    for number, (name, square) in enumerate(layers):
        fields = struct.pack("<3H4xHB3x", 1, square is None, name.count("/"), 0, 255)
        chunks.append((0x2004, fields + text(name.lstrip("/"))))
        if square:
            x, y, side, colour = square
            chunks.append(cel(number, np.full((side, side, 4), colour), x, y))
    for name, (x, y) in dict(slices).items():
        key = struct.pack("<5I", 0, x, y, 1, 1)
        chunks.append((0x2022, struct.pack("<II4x", 1, 0) + text(name) + key))
    path.write_bytes(aseprite(sorted(chunks, key=lambda each: each[0]), size=size))
    sheet = load_sheet(path)
    return sheet, from_layers(sheet, whole_setup(sheet))


def reel(sheet, setup, *angles):
    return reel_at(puppet_of(sheet, setup), setup, angles or [0])


def as_drawn(sheet, setup, frame=0):
    """Return the rig's RGBA, unturned, on the canvas of its sprite."""
    found, (x, y), (width, height) = reel(sheet, setup), map(int, setup.pivot), setup.size
    return rgba_of(found.pictures[0][frame].within((-x, -y, width - x, height - y)), found.palette)
