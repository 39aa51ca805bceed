"""Sprites and carts that the rotation tests share."""

from dataclasses import replace

import numpy as np

from workbench.formats.p8 import replace_sheet, write_p8
from workbench.pixels.animation import opaque, still
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8
from workbench.rotate.bake import bake
from workbench.rotate.opening import first_setup
from workbench.rotate.reel import Reel
from workbench.rotate.rig.puppet import puppet_of
from workbench.rotate.selection import Selection, span_size
from workbench.rotate.setups import Setup
from workbench.rotate.sheet import Sheet, load_sheet
from workbench.rotate.sprite import CLEAR, Sprite, nearest

FLIPS = [(False, False), (True, False), (False, True), (True, True)]
COLOURS = opaque(PICO8)
NOISE_PIXELS = np.random.default_rng(1).integers(0, 16, (128, 128), np.uint8)
NOISE = Sheet(still(IndexedImage(NOISE_PIXELS, PICO8)), "", is_pico8=True)
SAMPLE = load_sheet(None)
SAMPLE_PIXELS = SAMPLE.animation.frames[0]
SHIP = first_setup(SAMPLE)
GAME = b"-- my game\n-- by me\nfunction _update() end\nfunction _draw()\n cls(3)\nend"


def in_tiles(tile, span, pivot, *pose, transparent=0, **rest):
    """Return the setup of a sprite on a PICO-8 sheet."""
    selection = Selection(((tile[0] * 8, tile[1] * 8),), span_size(span), transparent)
    return Setup(selection, pivot, *pose, **rest)


def sprite_of(sheet, setup):
    return sheet.cut(setup.selection).frames[0]


def baked(sheet, setup, **changes):
    setup = replace(setup, **changes)
    return bake(puppet_of(sheet, setup), setup)


def reeled(sheet, setup, **changes):
    return Reel.of(baked(sheet, setup, **changes))


def drawn(rows):
    """Make a sprite from rows of hexadecimal digits, with dots for transparency."""
    colours = [[CLEAR if each == "." else int(each, 16) for each in row] for row in rows.split()]
    return Sprite(np.array(colours, np.int32), COLOURS)


def on_screen(colours, position, background):
    x, y = map(nearest, position)
    cells = colours.within((-x, -y, 128 - x, 128 - y))
    return np.where(cells == CLEAR, background, cells)


def ship_cart(code=GAME):
    """Return a .p8 file with the sample ship at tile 1,0."""
    pixels = np.zeros((128, 128), np.uint8)
    pixels[:24, :32] = SAMPLE_PIXELS[:24, :32]
    return replace_sheet(write_p8(b"", code), pixels)


FROG = drawn("""
    ..000.....000..
    .0bbb0...0bbb0.
    0bb7bb000bb7bb0
    0bb1bbbbbbb1bb0
    0bb1bbbbbbb1bb0
    0bbbbbbbbbbbbb0
    0bbbbbbbbbbbbb0
    0bb2bbbbbbb2bb0
    0bbb2222222bbb0
    0bbbbbbbbbbbbb0
    .0333333333330.
    ..03333333330..
    ...000000000...
""")
SWORD = drawn("""
    ..........000
    .........0670
    ........06760
    .......06760.
    ......06760..
    .00..06760...
    .09006760....
    ..096760.....
    ...0960......
    ..04090......
    .040.090.....
    040...00.....
    00...........
""")
