"""The user's say in how a picture goes into 16 slots."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from PIL import Image

from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import Palette
from workbench.pixels.quantize import Picture, Quantized, count_slots, index_colours, quantize


@dataclass(frozen=True)
class Fitting:
    dither: bool = False
    # The slots that the user chose, by the three bytes of a colour of `index_colours(picture)`.
    choices: Mapping[bytes, int] = field(default_factory=dict)

    def apply(self, picture: Picture, palette: Palette) -> Quantized:
        result = quantize(picture, palette, self.dither)
        if not self.choices:
            return result
        source = index_colours(picture)
        chosen = np.array([self.choices.get(each.tobytes(), -1) for each in source.palette])
        slots = chosen.astype(np.int8)[source.pixels]
        pixels = np.where(slots < 0, result.image.pixels, slots).astype(np.uint8)
        return replace(result, image=replace(result.image, pixels=pixels))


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
