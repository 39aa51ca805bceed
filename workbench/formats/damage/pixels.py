"""A picture of which some pixels are lost: how well it hangs together, and what fills its holes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workbench.formats.rif import SLOTS, Geometry

LOST = -1
# A hole of more rows than this stays empty. Filling it would only draw streaks.
MOST_ROWS_FILLED = 2
# What it costs that transparent pixels lie on a slot other than 0, as from an indexed PNG.
OTHER_BLANK_BITS = 8

# The picture model is too sure of itself, so its bits count for less.
CAUTION = 1.3

# A file's bytes, or LOST.
Bytes = NDArray[np.int16]
Costs = NDArray[np.float32]

# For each byte, and last for LOST.
_NIBBLES = np.array([*(divmod(byte, 16) for byte in range(256)), [LOST] * 2], np.int8)
_BITS = np.array([*([byte >> n & 1 for n in range(8)] for byte in range(256)), [LOST] * 8], np.int8)


@dataclass(frozen=True, eq=False)
class Remains:
    """Each pixel's slot and mask bit in reading order, or LOST. Without a mask, all bits are 0."""

    slots: NDArray[np.int8]
    mask: NDArray[np.int8]
    geometry: Geometry

    @classmethod
    def of(cls, data: Bytes, geometry: Geometry) -> "Remains":
        """Read the pixels that the data reaches."""
        slots = _NIBBLES.take(data[geometry.offset : geometry.mask_offset], axis=0).ravel()
        slots = slots[: geometry.count]
        mask = np.full(len(slots), LOST if geometry.masked else 0, np.int8)
        bits = _BITS.take(data[geometry.mask_offset : geometry.end], axis=0).ravel()[: len(slots)]
        mask[: len(bits)] = bits
        return cls(slots, mask, geometry)

    @cached_property
    def blank(self) -> int:
        """The slot that lies under transparent pixels."""
        counts = np.bincount(self.slots[self.mask == 1] + 1, minlength=SLOTS + 1)[1:]
        return int(counts.argmax()) if counts.max() > 4 * counts[0] + SLOTS else 0

    @property
    def hidden_colours(self) -> int:
        """Count transparent pixels that have a colour: a sign that the mask is out of place."""
        coloured = (self.slots != LOST) & (self.slots != self.blank)
        return int(np.count_nonzero(coloured & (self.mask == 1)))

    def costs(self, reach: int = 0) -> Costs:
        """Return the bits of each pixel, in the four rows that `surprise` names."""
        # Numba takes a second to load, which healthy files should not wait for.
        from workbench.formats.damage.kernels import surprise

        costs, width = np.zeros((4, len(self.slots)), np.float32), self.geometry.width
        surprise.slot_costs(self.slots, width, reach, costs)
        if self.geometry.masked:
            surprise.mask_costs(self.slots, self.mask, width, self.blank, costs)
        return costs

    def bits(self) -> float:
        """Return how unlikely the picture is."""
        slot, _, _, mask = self.costs()
        total = float((slot + mask).sum(dtype=np.float64))
        return total / CAUTION + OTHER_BLANK_BITS * bool(self.blank)

    def looks(self) -> NDArray[np.int8]:
        """Return each pixel's slot, 16 if it is transparent, or LOST if either half of it is."""
        looks = np.where(self.mask == 1, np.int8(SLOTS), self.slots)
        unsure = (self.mask == LOST) & (self.slots == self.blank)
        looks[unsure | (self.slots == LOST)] = LOST
        return looks

    def filled(self) -> "Remains":
        """Return the whole picture, with nothing LOST.

        A short hole takes the colours above or below it. A long one, and a missing end, stay empty.
        """
        geometry, blank = self.geometry, self.blank
        slots, mask = (np.full(geometry.count, LOST, np.int8) for _ in range(2))
        slots[: len(self.slots)], mask[: len(self.mask)] = self.slots, self.mask
        blank_bits = mask[slots == blank]
        is_clear = np.count_nonzero(blank_bits == 1) > np.count_nonzero(blank_bits == 0)
        guessed = (mask == LOST) & (slots != LOST)
        mask[guessed] = (slots[guessed] == blank) & is_clear
        hole = np.flatnonzero(slots == LOST)
        if len(hole) <= MOST_ROWS_FILLED * geometry.width:
            visible, todo = (slots != LOST) & (mask == 0), hole[mask[hole] == 0]
            for step in (*(geometry.width * rows for rows in (-1, 1, -2, 2)), -1, 1):
                source = (todo + step).clip(0, geometry.count - 1)
                found = visible[source]
                slots[todo[found]], todo = slots[source[found]], todo[~found]
            mask[mask == LOST] = geometry.masked
        else:
            mask[hole] = geometry.masked
        slots[slots == LOST] = blank
        return Remains(slots, mask, geometry)

    def body(self) -> bytes:
        """Return the bytes that follow the header. Nothing may be LOST."""
        slots = np.append(self.slots, np.zeros(len(self.slots) % 2, np.int8)).view(np.uint8)
        mask = np.packbits(self.mask, bitorder="little").tobytes() * self.geometry.masked
        return (slots[::2] << 4 | slots[1::2]).tobytes() + mask
