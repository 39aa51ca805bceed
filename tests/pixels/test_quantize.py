import numpy as np
import pytest

from workbench.pixels.compare import differences
from workbench.pixels.fitting import Fitting, own_palette
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8, RIKO4, from_hex
from workbench.pixels.quantize import index_colours, oklab, quantize


def opaque(rgb):
    return np.dstack([rgb, np.full(np.shape(rgb)[:2], 255)]).astype(np.uint8)


def test_oklab_gives_the_values_of_css_color_4():
    published = [[0.628, 0.2249, 0.1258], [0.8664, -0.2339, 0.1795], [0.452, -0.0325, -0.3115]]
    assert np.allclose(oklab(from_hex("FF0000 00FF00 0000FF")), published, atol=2e-4)


def test_palette_colours_stay_and_changes_are_counted():
    rgb = np.random.default_rng(0).integers(0, 256, (150, 150, 3))
    rgb[0, :16] = RIKO4
    result = quantize(opaque(rgb), RIKO4)
    assert result.image.pixels[0, :16].tolist() == list(range(16))
    assert result.changed_pixels == 150 * 150 - 16


def test_no_sage_green_becomes_purple():
    sages = from_hex("87AE73 9CAF88 8A9A5B 7A9A7A 8FA382 6B8E6B")
    red, green, blue = quantize(opaque(sages[None]), RIKO4).image.rgba()[0, :, :3].T.astype(int)
    assert (green >= np.minimum(red, blue)).all()


def test_a_chosen_slot_overrides_the_nearest():
    picture = opaque(from_hex("FE0101 0101FE FE0101")[None])
    fitting = Fitting(choices={bytes.fromhex("FE0101"): 3})
    assert fitting.apply(
        picture, from_hex("FF0000 0000FF 000000 00FF00")
    ).image.pixels.tolist() == [[3, 1, 3]]


def test_a_picture_of_16_colours_loses_nothing_in_its_own_palette():
    rng = np.random.default_rng(2)
    picture = opaque(rng.integers(0, 256, (16, 3))[rng.integers(0, 16, (20, 20))])
    assert np.array_equal(quantize(picture, own_palette(picture, 16)).image.rgba(), picture)


def test_alpha_is_cut_at_a_half():
    rgba = np.array([[[24, 24, 24, alpha] for alpha in (0, 127, 128, 255)]], np.uint8)
    result = quantize(rgba, RIKO4)
    assert result.image.mask.tolist() == [[True, True, False, False]]
    assert (result.hardened_pixels, result.changed_pixels) == (2, 0)


def test_dithering_keeps_the_average_and_leaves_palette_colours_alone():
    rgb = np.full((64, 64, 3), 64)
    rgb[:, 48:] = 0
    pixels = quantize(opaque(rgb), from_hex("000000 FFFFFF"), dither=True).image.pixels
    assert abs(pixels[:, :48].mean() - 0.25) < 0.02
    assert not pixels[:, 48:].any()


def test_riko4_to_pico8_and_back_merges_no_colours():
    image = IndexedImage(np.arange(16, dtype=np.uint8)[None], RIKO4)
    there = quantize(image, PICO8).image
    assert there.pixels[0, [7, 15]].tolist() == [8, 7]
    assert np.array_equal(quantize(there, RIKO4).image.pixels, image.pixels)


def test_own_colours_are_kept_up_to_256():
    rgba = opaque(np.random.default_rng(1).integers(0, 256, (32, 16, 3)))
    assert np.array_equal(index_colours(rgba[:16]).rgba(), rgba[:16])
    assert len(index_colours(rgba).palette) <= 256


def test_differences_go_by_looks_and_count_unshared_pixels():
    mask = np.array([[False, False, True]])
    first = IndexedImage(np.array([[1, 2, 3]], np.uint8), RIKO4, mask)
    second = IndexedImage(np.array([[14, 2, 9]] * 2, np.uint8), RIKO4[::-1], mask.repeat(2, 0))
    different, count = differences(first, second)
    assert (different.tolist(), count) == ([[False, True, False]], 4)


@pytest.mark.parametrize(
    ("colours", "slots"),
    [
        # Riko4's greens are slots 3 and 10, and its greys 0, 5, 6 and 15.
        ("2E8B3E 3A9E4A", [3, 10]),
        ("30E060 20C850", [10, 3]),
        ("008651 0A9660", [3, 10]),
        ("8C8C8C A8A8A8", [5, 6]),
        # They do not touch; the other green is taken; nobody can see the difference.
        ("2E8B3E FF004C 3A9E4A", [3, 7, 3]),
        ("2E8B3E 3A9E4A 00E755", [3, 3, 10]),
        ("2E8B3E 2E8B3F", [3, 3]),
        # The only free green would make the darker shade the lighter.
        ("008651 007040", [3, 3]),
    ],
)
def test_shades_that_touch_stay_apart_if_a_slot_of_their_hue_is_free(colours, slots):
    result = Fitting().apply(opaque(from_hex(colours)[None]), RIKO4)
    assert result.image.pixels.tolist() == [slots]
    assert list(result.merged) == [3] * (slots.count(3) == 2)
