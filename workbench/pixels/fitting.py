"""The user's say in how a picture goes into 16 slots."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from PIL import Image

from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import Palette
from workbench.pixels.quantize import Picture, Quantized, count_slots, index_colours, quantize
from workbench.pixels.shades import kept_apart

MOST_SHADES = 256


@dataclass(frozen=True)
class Fitting:
    dither: bool = False
    # The slots that the user chose, by the three bytes of a colour of `index_colours(picture)`.
    choices: Mapping[bytes, int] = field(default_factory=dict)

    def apply(self, picture: Picture, palette: Palette) -> Quantized:
        result = quantize(picture, palette, self.dither)
        # Dithering tells shades apart in its own way, and a photograph has too many to list.
        has_shades = 0 < result.changed_colours <= MOST_SHADES and not self.dither
        if not (has_shades or self.choices):
            return result
        source, choices = index_colours(picture), self.choices
        if has_shades:
            nearest = slots_given(source, result.image)
            choices = {**kept_apart(source, nearest, palette), **choices}
            result = replace(result, merged=_merged({**nearest, **choices}))
        chosen = np.array([choices.get(each.tobytes(), -1) for each in source.palette], np.int16)
        slots = chosen[source.pixels]
        if source.mask is not None:
            slots[source.mask] = -1
        pixels = np.where(slots < 0, result.image.pixels, slots).astype(np.uint8)
        return replace(result, image=replace(result.image, pixels=pixels))


def slots_given(before: IndexedImage, after: IndexedImage) -> dict[bytes, int]:
    """Return the slot that most pixels of each colour got, the commonest colour first."""
    shown = np.ones(before.pixels.shape, np.bool_) if before.mask is None else ~before.mask
    pairs = before.pixels[shown].astype(np.uint16) * 256 + after.pixels[shown]
    counts = np.bincount(pairs, minlength=256 * 256).reshape(256, 256)
    used = np.flatnonzero(counts.any(axis=1))
    slots = {before.palette[each].tobytes(): int(counts[each].argmax()) for each in used}
    return {colour: slots[colour] for colour in colours_by_use(before)}


def _merged(slots: Mapping[bytes, int]) -> dict[int, list[bytes]]:
    groups: dict[int, list[bytes]] = {}
    for colour, slot in slots.items():
        groups.setdefault(slot, []).append(colour)
    return {slot: colours for slot, colours in groups.items() if len(colours) > 1}


def colours_by_use(image: IndexedImage) -> dict[bytes, int]:
    """Count the visible pixels of each colour, the commonest first."""
    counts: dict[bytes, int] = {}
    for colour, count in zip(image.palette, count_slots(image).tolist(), strict=False):
        if count:
            counts[colour.tobytes()] = counts.get(colour.tobytes(), 0) + count
    return dict(sorted(counts.items(), key=lambda item: -item[1]))


def own_palette(picture: Picture, slots: int) -> Palette:
    """Return the picture's own colours, or the best few if it has too many.

    A palette that fits keeps its order. Other colours go from dark to light. The last one fills
    the spare slots.
    """
    image = index_colours(picture)
    counts = colours_by_use(image)
    if isinstance(picture, IndexedImage) and not count_slots(image)[slots:].any():
        colours = image.palette[:slots]
    else:
        colours = np.frombuffer(b"".join(counts) or bytes(3), np.uint8).reshape(-1, 3)
        if len(colours) > slots:
            # By the root of its count, so that a small bright detail is not outvoted.
            sample = colours.repeat(np.sqrt(list(counts.values())).astype(int), axis=0)
            reduced = Image.fromarray(sample[np.newaxis]).quantize(slots, kmeans=8)
            colours = np.array(reduced.getpalette(), np.uint8).reshape(-1, 3)[:slots]
        colours = colours[np.argsort(colours @ (3, 6, 1), kind="stable")]
    return colours.take(range(slots), axis=0, mode="clip")
