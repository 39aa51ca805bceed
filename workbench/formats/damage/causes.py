"""One explanation of a RIF's damage, and the file that it gives back."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from workbench.formats.damage.pixels import LOST, MOST_ROWS_FILLED, Bytes, Remains
from workbench.formats.rif import Geometry
from workbench.formats.rif_diagnosis import counted


class Damage(StrEnum):
    WIDTH = "wrong_width"
    HEIGHT = "wrong_height"
    SIZE = "wrong_size"
    MASK_FLAG = "wrong_mask_flag"
    MISSING = "missing_bytes"
    ADDED = "added_bytes"
    CUT_OFF = "cut_off"
    TEXT = "crlf"
    LOST_RETURNS = "lost_cr"


def spliced(data: Bytes, offset: int, missing: int) -> Bytes:
    """Open a hole for missing bytes, or with a negative count, take added ones out."""
    hole = np.full(max(missing, 0), LOST, np.int16)
    return np.concatenate([data[:offset], hole, data[offset + max(-missing, 0) :]])


@dataclass(frozen=True, eq=False)
class Cause:
    kind: Damage
    # What happened, and where in `data`.
    title: str
    offset: int
    # How unlikely such damage is, in bits, before the picture is looked at.
    rarity: float
    # The file with a right header, and the picture that this describes.
    data: bytes
    geometry: Geometry
    # How many bytes are missing at the offset. Negative if bytes were added.
    missing: int = 0
    # A line ending that followed the picture, and is kept.
    ending: bytes = b""
    # Whether the file was also saved as text, which `data` has undone.
    was_text: bool = False

    def in_place(self) -> Bytes:
        """Return the surviving bytes where they belong. A cut-off end is not padded."""
        data = np.frombuffer(self.data, np.uint8).astype(np.int16)
        return data if self.kind is Damage.CUT_OFF else spliced(data, self.offset, self.missing)

    def remains(self) -> Remains:
        return Remains.of(self.in_place(), self.geometry)

    def repaired(self) -> bytes:
        """Return the whole file. Every byte that survived is kept as it is."""
        data = self.in_place()
        if self.missing > 0:
            guess = bytes(self.geometry.offset) + self.remains().filled().body()
            data = np.pad(data, (0, len(guess) - len(data)), constant_values=LOST)
            data = np.where(data == LOST, np.frombuffer(guess, np.uint8), data)
            if self.geometry.masked:
                # A long hole is made transparent, though its mask bits may have survived.
                mask = np.s_[self.geometry.mask_offset :]
                data[mask] |= np.frombuffer(guess, np.uint8)[mask]
        return data.astype(np.uint8).tobytes() + self.ending

    @property
    def lost_pixels(self) -> range:
        """The indices of the pixels whose slots are gone."""
        return self._lost(self.geometry.offset, 2)

    @property
    def lost_mask_bits(self) -> range:
        return self._lost(self.geometry.mask_offset, 8) if self.geometry.masked else range(0)

    def _lost(self, start: int, per_byte: int) -> range:
        first, end = ((at - start) * per_byte for at in (self.offset, self.offset + self.missing))
        return range(max(first, 0), min(end, self.geometry.count))

    @property
    def loss(self) -> str:
        """Say what the repair cannot bring back."""
        pixels, bits, width = self.lost_pixels, self.lost_mask_bits, self.geometry.width
        parts = []
        if pixels:
            is_filled = len(pixels) <= MOST_ROWS_FILLED * width and not bits
            empty = "left transparent" if self.geometry.masked else "left as slot 0"
            fate = "filled in from their neighbours" if is_filled else empty
            y, x = divmod(pixels.start, width)
            parts.append(f"{counted(len(pixels), 'pixel')} starting at x {x}, y {y}, {fate}")
        if len(bits) == self.geometry.count:
            parts.append("the mask, so what is left becomes opaque")
        elif bits:
            parts.append(f"the transparency of {counted(len(bits), 'pixel')}, which is guessed")
        return f"Lost: {'; '.join(parts)}" if parts else "No pixel is lost"

    def __str__(self) -> str:
        text = "Saved as text, and then: " * (self.was_text and self.kind is not Damage.TEXT)
        return f"{text}{self.title} at offset {self.offset} (0x{self.offset:X})"
