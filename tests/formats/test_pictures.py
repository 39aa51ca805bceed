import contextlib
import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from PIL import Image, ImageSequence

from tests.formats.test_rif import images, noise
from workbench.errors import FormatError
from workbench.formats.pictures import (
    decode_picture,
    encode_bmp,
    encode_gif,
    encode_png,
    png_chunks,
)
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8, RIKO4
from workbench.pixels.quantize import index_colours, quantize

GREY, RGB, INDEXED, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
# Adam7's passes: left, top, and the steps across and down.
PASSES = [
    tuple(map(int, each)) for each in ("0088", "4088", "0448", "2044", "0224", "1022", "0112")
]


def png(samples, kind, depth, interlaced, **chunks):
    """Write (height, width, channels) samples as the PNG specification lays them out."""

    def packed(row):
        bits = row.reshape(-1, 1) >> np.arange(depth)[::-1] & 1
        return b"\0" + np.packbits(bits.astype(np.uint8)).tobytes()

    parts = [samples[y::down, x::across] for x, y, across, down in PASSES]
    rows = [row for part in (parts if interlaced else [samples]) if part.size for row in part]
    header = struct.pack(">IIBBxxB", *samples.shape[1::-1], depth, kind, interlaced)
    body = zlib.compress(b"".join(map(packed, rows)))
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        len(data).to_bytes(4) + name.encode() + data + zlib.crc32(name.encode() + data).to_bytes(4)
        for name, data in {"IHDR": header, **chunks, "IDAT": body, "IEND": b""}.items()
    )


def looks(data):
    return index_colours(decode_picture(data)).rgba()


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize("depth", [1, 2, 4, 8, 16])
def test_grey_with_a_transparent_level(depth, interlaced):
    top = 2**depth - 1
    levels = np.resize([0, top, top // 3, top - 1, 1], (7, 9, 1))
    rgba = looks(png(levels, GREY, depth, interlaced, tRNS=top.to_bytes(2)))
    visible = levels[..., 0] != top
    assert np.array_equal(rgba[..., 3] == 255, visible)
    assert np.abs(rgba[..., :3] - levels * 255 / top)[visible].max() < 1


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize("depth", [8, 16])
def test_colour_with_a_key_or_an_alpha_channel(depth, interlaced):
    image, unit = noise(9, 7), (2**depth - 1) // 255
    colours = RIKO4[image.pixels].astype(int) * unit
    # At 16 bits the key differs from slot 1 in its low byte alone.
    key = RIKO4[1].astype(int) * unit + [0, 0, 1]
    keyed = np.where(image.mask[..., None], key, colours)
    with_alpha = np.dstack([colours, ~image.mask * 255 * unit])
    for data in (
        png(keyed, RGB, depth, interlaced, tRNS=struct.pack(">3H", *key)),
        png(with_alpha, RGBA, depth, interlaced),
    ):
        result = quantize(decode_picture(data), RIKO4)
        assert np.array_equal(result.image.mask, image.mask)
        assert np.array_equal(result.image.pixels, image.pixels * ~image.mask)
        assert result.changed_pixels == 0
    grey = looks(png(with_alpha[..., 2:], GREY_ALPHA, depth, interlaced))
    assert np.array_equal(grey[~image.mask, 0], RIKO4[image.pixels, 2][~image.mask])
    assert np.array_equal(grey[..., 3] == 0, image.mask)


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize("depth", [1, 2, 4, 8])
def test_indexed_in_any_order(depth, interlaced):
    order = np.random.default_rng(depth).permutation(16)[: 2**depth]
    indices = np.resize(np.arange(len(order)), (7, 9))
    chunks = {"PLTE": RIKO4[order].tobytes(), "tRNS": b"\xff\0"}
    data = png(indices[..., None], INDEXED, depth, interlaced, **chunks)
    image = quantize(decode_picture(data), RIKO4).image
    assert np.array_equal(image.mask, indices == 1)
    assert np.array_equal(image.pixels[~image.mask], order[indices][~image.mask])


@given(images)
def test_png_keeps_every_slot_even_hidden_or_of_a_doubled_colour(image):
    palette = RIKO4[np.arange(16) // 2]
    data = encode_png(IndexedImage(image.pixels, palette, image.mask))
    back = quantize(decode_picture(data), palette).image
    assert np.array_equal(back.pixels, image.pixels)
    assert np.array_equal(back.rgba()[..., 3] == 0, image.mask)


@pytest.mark.parametrize("encode", [encode_png, encode_bmp, lambda image: encode_gif([image])])
def test_other_programs_see_the_picture_and_damage_gives_a_clear_error(encode):
    for image in noise(5, 3), IndexedImage(noise(5, 3).pixels, RIKO4):
        data, expected = encode(image), image.rgba()
        seen = np.asarray(Image.open(io.BytesIO(data)).convert("RGBA"))
        assert np.array_equal(seen * (seen[..., 3:] > 0), expected * (expected[..., 3:] > 0))
        for cut in range(len(data)):
            for damaged in data[:cut], data[:cut] + bytes([data[cut] ^ 0x81]) + data[cut + 1 :]:
                with contextlib.suppress(FormatError):
                    decode_picture(damaged)


def test_a_png_over_the_limit_is_refused_by_its_header():
    header = b"IHDR" + struct.pack(">IIBBxxx", 10_000, 10_000, 8, GREY)
    data = png(np.zeros((1, 1, 1), int), GREY, 8, False)
    with pytest.raises(FormatError, match="too large"):
        decode_picture(data[:12] + header + zlib.crc32(header).to_bytes(4) + data[33:])


@pytest.mark.parametrize(("rate", "kept"), [(15, 60), (30, 60), (50, 60), (60, 50)])
def test_gif_lasts_as_long_as_its_frames_with_no_delay_that_players_stretch(rate, kept):
    frames = [IndexedImage(noise(4, 4, seed).pixels, PICO8) for seed in range(60)]
    gif = Image.open(io.BytesIO(encode_gif(frames, 1 / rate)))
    delays = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
    assert (len(delays), sum(delays)) == (kept, 60_000 // rate)
    assert min(delays) >= 20


def test_gif_frames_keep_their_own_palettes_and_small_changes():
    first = noise(9, 7).pixels
    second = first.copy()
    second[3, 4] ^= 1
    pairs = (first, PICO8), (second, PICO8), (second, PICO8), (second, RIKO4)
    frames = [IndexedImage(*pair) for pair in pairs]
    gif = Image.open(io.BytesIO(encode_gif(frames, 0.05)))
    for shown, frame in zip(ImageSequence.Iterator(gif), frames, strict=True):
        assert np.array_equal(shown.convert("RGBA"), frame.rgba())


def test_an_exif_orientation_is_applied():
    exif, stream = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    Image.fromarray(np.array([[10, 20]], np.uint8)).save(stream, "PNG", exif=exif)
    # 6 means that the stored top row is the picture's right-hand side.
    assert decode_picture(stream.getvalue())[..., 0].tolist() == [[10], [20]]


def test_more_alphas_than_colours_are_ignored():
    picture, stream = Image.fromarray(np.array([[0, 1]], np.uint8)), io.BytesIO()
    picture.putpalette([1, 2, 3, 4, 5, 6])
    picture.save(stream, "PNG", transparency=b"\0\xff")
    chunks = [
        (name, body + bytes(9) * (name == b"tRNS")) for name, body in png_chunks(stream.getvalue())
    ]
    data = b"".join(
        struct.pack(">I4s", len(body), name) + body + struct.pack(">I", zlib.crc32(name + body))
        for name, body in chunks
    )
    assert decode_picture(stream.getvalue()[:8] + data).mask.tolist() == [[True, False]]
