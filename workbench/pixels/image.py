"""The picture that every room passes around."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.palettes import Palette


@dataclass(frozen=True, eq=False)
class IndexedImage:
    """Palette slots indexed `[y, x]`. `mask`, where there is one, is True at transparent pixels."""

    pixels: NDArray[np.uint8]
    palette: Palette
    mask: NDArray[np.bool_] | None = None

    @property
    def width(self) -> int:
        return int(self.pixels.shape[1])

    @property
    def height(self) -> int:
        return int(self.pixels.shape[0])

    def crop(self, x: int, y: int, width: int, height: int) -> "IndexedImage":
        window = np.s_[y : y + height, x : x + width]
        mask = None if self.mask is None else self.mask[window]
        return IndexedImage(self.pixels[window], self.palette, mask)

    def enlarged(self, times: int) -> "IndexedImage":
        mask = None if self.mask is None else self.mask.repeat(times, 0).repeat(times, 1)
        return IndexedImage(self.pixels.repeat(times, 0).repeat(times, 1), self.palette, mask)

    def rgba(self) -> NDArray[np.uint8]:
        """Return colours shaped (height, width, 4)."""
        opaque = np.full((len(self.palette), 4), 255, np.uint8)
        opaque[:, :3] = self.palette
        colours = opaque.take(self.pixels, axis=0)
        if self.mask is not None:
            colours[self.mask, 3] = 0
        return colours
