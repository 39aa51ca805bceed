"""Fits pictures to a palette."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8, RIKO4, Palette

# Colours shaped (height, width, 4).
Rgba = NDArray[np.uint8]
Picture = IndexedImage | Rgba

# A mask has no half tones: a pixel with less alpha than this becomes transparent.
OPAQUE_FROM = 128
COLOURS_AT_ONCE = 2**14
# Riko4's colours are PICO-8's, retouched and reordered. By distance alone, two would merge.
PICO8_TWIN_OF_RIKO4 = np.array([0, 1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14, 15, 7], np.uint8)
_LEVELS = np.arange(256) / 255
LINEAR_LIGHT = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
TO_CONES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ]
)
TO_OKLAB = np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ]
)
# With only 16 colours to choose from, a wrong hue is worse than a wrong lightness.
HUE_FIRST = np.array([1, 2, 2])


@dataclass(frozen=True)
class Quantized:
    image: IndexedImage
    # Visible pixels whose colour the palette lacks, and how many different colours those had.
    changed_pixels: int = 0
    changed_colours: int = 0
    # Partly transparent pixels, which are now one thing or the other.
    hardened_pixels: int = 0
    # The RGB bytes of the colours that share a slot, by slot. Only `Fitting` fills it in.
    merged: Mapping[int, list[bytes]] = field(default_factory=dict)


def quantize(picture: Picture, palette: Palette, dither: bool = False) -> Quantized:
    """Give each pixel the colour that looks nearest. Colours that the palette has never change."""
    if not isinstance(picture, IndexedImage):
        return _quantize_colours(picture, palette, dither)
    slots = _slot_table(picture.palette, palette)
    strangers = (palette[slots] != picture.palette).any(axis=1)
    counts = count_slots(picture)[: len(slots)] * strangers
    if dither and counts.any():
        return _quantize_colours(picture.rgba(), palette, dither)
    pixels = slots[picture.pixels]
    if picture.mask is not None:
        pixels[picture.mask & strangers[picture.pixels]] = 0
    colours = len(np.unique(picture.palette[counts > 0], axis=0))
    return Quantized(IndexedImage(pixels, palette, picture.mask), int(counts.sum()), colours)


def index_colours(picture: Picture) -> IndexedImage:
    """Keep a picture's own colours, reduced to 256 if it has more."""
    if isinstance(picture, IndexedImage):
        return picture
    visible = picture[..., 3] >= OPAQUE_FROM
    palette = _colours_of(_distinct(_keys(picture)[visible]))
    if len(palette) > 256:
        reduced = Image.fromarray(picture[..., :3]).quantize(256, Image.Quantize.FASTOCTREE)
        palette = np.array(reduced.getpalette(), np.uint8).reshape(-1, 3)
    return quantize(picture, palette if len(palette) else PICO8[:1]).image


def count_slots(image: IndexedImage) -> NDArray[np.int64]:
    """Count the visible pixels in each of the 256 slots."""
    if not image.pixels.size:
        return np.zeros(256, np.int64)
    # `np.bincount` would first widen every pixel to eight bytes.
    visible = None if image.mask is None else Image.fromarray((~image.mask).view(np.uint8))
    return np.array(Image.fromarray(image.pixels).histogram(visible), np.int64)


def oklab(colours: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Place (n, 3) sRGB colours in Björn Ottosson's Oklab, where distance follows the eye."""
    return np.asarray(np.cbrt(LINEAR_LIGHT[colours] @ TO_CONES.T) @ TO_OKLAB.T)


def nearest_slots(colours: NDArray[np.uint8], palette: Palette) -> NDArray[np.uint8]:
    """Return the slot that looks closest to each of (n, 3) colours; the first of them on a tie."""
    _, distinct = np.unique(palette, axis=0, return_index=True)
    targets = oklab(palette[distinct]) * HUE_FIRST
    # Squared distances, less the part that all slots share.
    lengths = (targets**2).sum(axis=1)
    slots = np.empty(len(colours), np.uint8)
    for start in range(0, len(colours), COLOURS_AT_ONCE):
        part = np.s_[start : start + COLOURS_AT_ONCE]
        distances = lengths - 2 * (oklab(colours[part]) * HUE_FIRST) @ targets.T
        slots[part] = distinct[distances.argmin(axis=1)]
    return slots


def _slot_table(source: Palette, target: Palette) -> NDArray[np.uint8]:
    """Map one palette to another. An entry that is already in its place stays, even if doubled."""
    # Our PNGs repeat the palette for the slots that lie under transparent pixels.
    places = (np.arange(len(source)) % len(target)).astype(np.uint8)
    if np.array_equal(target, PICO8) and np.array_equal(source, RIKO4[places]):
        return PICO8_TWIN_OF_RIKO4[places]
    in_place = (target[places] == source).all(axis=1)
    return np.where(in_place, places, nearest_slots(source, target))


def _quantize_colours(rgba: Rgba, palette: Palette, dither: bool) -> Quantized:
    alpha, keys = rgba[..., 3], _keys(rgba)
    mask = alpha < OPAQUE_FROM
    distinct = _distinct(keys[~mask])
    colours = _colours_of(distinct)
    slots = nearest_slots(colours, palette)
    strangers = distinct[(palette[slots] != colours).any(axis=1)]
    slot_of, is_stranger = np.zeros(2**24, np.uint8), np.zeros(2**24, np.bool_)
    slot_of[distinct], is_stranger[strangers] = slots, True
    pixels, changed = slot_of[keys], is_stranger[keys] & ~mask
    pixels[mask] = 0
    if dither and len(strangers):
        # Hidden colours must not bleed their error into visible neighbours.
        source = np.where(mask[..., np.newaxis], palette[0], rgba[..., :3])
        pixels[changed] = _floyd_steinberg(source, palette)[changed]
    image = IndexedImage(pixels, palette, mask if mask.any() else None)
    hardened = np.count_nonzero((alpha > 0) & (alpha < 255))
    return Quantized(image, int(np.count_nonzero(changed)), len(strangers), int(hardened))


def _floyd_steinberg(rgb: NDArray[np.uint8], palette: Palette) -> NDArray[np.uint8]:
    swatch = Image.new("P", (1, 1))
    swatch.putpalette(palette.tobytes())
    return np.asarray(Image.fromarray(rgb).quantize(palette=swatch))


def _keys(rgba: Rgba) -> NDArray[np.uint32]:
    """Return each pixel's colour as one number, 0xBBGGRR."""
    words: NDArray[np.uint32] = np.ascontiguousarray(rgba).view("<u4")
    return words[..., 0] & np.uint32(0xFFFFFF)


def _distinct(keys: NDArray[np.uint32]) -> NDArray[np.uint32]:
    seen = np.zeros(2**24, np.bool_)
    seen[keys] = True
    return np.flatnonzero(seen).astype("<u4")


def _colours_of(keys: NDArray[np.uint32]) -> Palette:
    return np.ascontiguousarray(keys.view(np.uint8).reshape(-1, 4)[:, :3])
