"""Shadows that are cast, and those that were painted in."""

import numpy as np
import pytest

from tests.rotate.samples import FROG
from workbench.pixels.animation import packed
from workbench.rotate.shadows import Shadow, marked, painted_pixels, rim_colours
from workbench.rotate.sprite import packed_colour, rgba_of

BODY = np.pad(packed(rgba_of(FROG.colours, FROG.palette)), 6)


def with_shadow(colour, offset, body=BODY):
    """Return a frame with a drop shadow painted under it, and that shadow's pixels."""
    shade = np.roll(body != 0, offset[::-1], (0, 1)) & (body == 0)
    return np.where(shade, np.uint32(packed_colour(colour)), body), shade


@pytest.mark.parametrize("offset", [(2, 3), (-4, 1), (0, 2)])
@pytest.mark.parametrize("colour", ["#00000060", "#303040", "#000000"])
def test_a_marked_shadow_is_found_with_its_offset(colour, offset):
    frame, shade = with_shadow(colour, offset)
    assert colour in rim_colours(frame)[:2]
    found = painted_pixels(frame, colour)
    # In the outline's own colour, a pixel in a corner could be either, and is kept.
    assert not (found & ~shade).any() and (shade & ~found).sum() <= 2 * (colour == "#000000")
    assert marked(frame, Shadow(), colour) == Shadow(offset, colour, colour)


def test_eyes_in_the_shadows_colour_stay():
    frame, shade = with_shadow("#1d2b53", (2, 2))
    assert (packed_colour("#1d2b53") == BODY).any()
    assert np.array_equal(painted_pixels(frame, "#1d2b53"), shade)


def test_a_soft_shadow_goes_whole_but_tyres_over_a_flat_one_stay():
    car = np.zeros((16, 20), np.uint32)
    car[2:8, 2:14], car[8:10, 3:6] = packed_colour("#ff0000"), packed_colour("#000000")
    flat, shade = with_shadow("#00000060", (3, 3), car)
    assert np.array_equal(painted_pixels(flat, "#00000060"), shade)
    soft, shade = with_shadow("#000000", (4, 4))
    rows = np.nonzero(shade)[0]
    soft[shade] = np.where(rows % 2, 255, rows * 9).astype(np.uint32) << 24
    assert np.array_equal(painted_pixels(soft, "#00000040"), shade)
