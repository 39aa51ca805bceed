"""A RIF open for editing. The bytes are the truth, so what is not edited is saved as it came."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.errors import FormatError
from workbench.formats import rif, rif_diagnosis
from workbench.formats.rif import FileBytes, Geometry, Header, Layout
from workbench.formats.rif_diagnosis import Repair
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import RIKO4, Palette
from workbench.pixels.quantize import count_slots
from workbench.pixels.regions import label_regions


class Splice(NamedTuple):
    offset: int
    old: bytes
    new: bytes


class Override(NamedTuple):
    """Another way to read the same bytes."""

    width: int
    offset: int
    high_first: bool


class RifDocument:
    """Opens any bytes as far as they go. Call `refresh` after changing how they are read."""

    def __init__(self, data: bytes, palette: Palette = RIKO4, repair: bool = True) -> None:
        # What saving writes.
        self.data = bytearray(data)
        self.palette = palette
        # Whether text-mode damage is undone in `shown`. Only an edit or a repair changes `data`.
        self.prefer_repaired = repair
        self.override: Override | None = None
        # Goes up whenever the picture may have changed.
        self.revision = 0
        # What `modified` compares with.
        self.saved = data
        self._done: list[list[Splice]] = []
        self._undone: list[list[Splice]] = []
        self._step: list[Splice] = []
        self.refresh()

    def refresh(self) -> None:
        self.restored = rif.undo_text_mode(self.data)
        self.shown: FileBytes = (self.restored if self.prefer_repaired else None) or self.data
        self.findings = rif_diagnosis.diagnose(self.data)
        try:
            self.header: Header | None = rif.read_header(self.shown)
        except FormatError:
            self.header = None
        self.stated = self.header.geometry if self.header else Geometry(0, 0, 0, masked=False)
        self.geometry = self.stated
        if self.override:
            width, offset, high_first = self.override
            self.stated = replace(self.stated, offset=offset, high_first=high_first)
            self.geometry = rif_diagnosis.reshape(self.stated, len(self.shown), width)
        self.regions = rif_diagnosis.regions(self.header, self.geometry, len(self.shown))
        self.pixels_held = self.geometry.pixels_held(len(self.shown))
        self.too_large = self.pixels_held > rif.MOST_PIXELS
        if self.too_large:
            self.pixels_held = 0
        # Only the rows that the file reaches.
        readable = self.shown if self.pixels_held else b""
        self.image = rif.decode_rows(readable, self.geometry, self.palette)
        self._counts: list[int] | None = None
        self.modified = self.data != self.saved
        self.revision += 1

    @property
    def showing_repaired(self) -> bool:
        return self.shown is not self.data

    @property
    def counts(self) -> list[int]:
        """Visible pixels in each of the 16 slots, then transparent pixels."""
        if self._counts is None:
            counts = count_slots(self.image)[: rif.SLOTS].tolist()
            counts[0] -= self.image.pixels.size - self.pixels_held
            self._counts = [*counts, self.pixels_held - sum(counts)]
        return self._counts

    def picture(self) -> IndexedImage:
        """Return a copy of the rows that there are, transparent where the file ends in one."""
        rif.check_size(self.image.width, self.image.height)
        pixels, mask = self.image.pixels.copy(), self.image.mask
        if mask is None and self.pixels_held == pixels.size:
            return IndexedImage(pixels, self.palette)
        mask = np.zeros(pixels.shape, np.bool_) if mask is None else mask.copy()
        mask.ravel()[self.pixels_held :] = True
        return IndexedImage(pixels, self.palette, mask)

    def pixels_in(self, offset: int) -> range:
        """Return the indices of the pixels that a byte describes."""
        geometry = self.geometry
        if geometry.offset <= offset < geometry.mask_offset:
            first, count = (offset - geometry.offset) * 2, 2
        elif geometry.mask_offset <= offset < geometry.end:
            first, count = (offset - geometry.mask_offset) * 8, 8
        else:
            return range(0)
        return range(first, min(first + count, geometry.count))

    def paint(self, x: int, y: int, slot: int | None) -> None:
        """Set a pixel, or erase it with None. Strokes gather until `finish_step`.

        Without a mask, erasing gives slot 0, which the old layout's Riko4 drew see-through.
        """
        geometry, index = self.geometry, y * self.geometry.width + x
        if not (0 <= x < geometry.width and 0 <= index < self.pixels_held):
            return
        offset, shift = geometry.nibble_of(index)
        self._set_byte(offset, self.shown[offset] & ~(15 << shift) | (slot or 0) << shift)
        self.image.pixels[y, x] = slot or 0
        offset, bit = geometry.mask_bit_of(index)
        if self.image.mask is not None and offset < len(self.shown):
            self._set_byte(offset, self.shown[offset] & ~(1 << bit) | (slot is None) << bit)
            self.image.mask[y, x] = slot is None
        self.revision += 1

    def fill(self, x: int, y: int, slot: int) -> None:
        """Give a slot to all that looks like this pixel and is joined to it by sides."""
        image, geometry = self.image, self.geometry
        looks = (
            image.pixels if image.mask is None else np.where(image.mask, rif.SLOTS, image.pixels)
        )
        regions, _ = label_regions(looks, background=rif.SLOTS + 1, at_corners=False)
        chosen = np.flatnonzero(regions.ravel()[: self.pixels_held] == regions[y, x])
        data = np.frombuffer(self.shown, np.uint8).copy()
        for parity in 0, 1:
            first_byte, shift = geometry.nibble_of(parity)
            offsets = first_byte + chosen[chosen % 2 == parity] // 2
            data[offsets] = data[offsets] & (0xF0 >> shift) | slot << shift
        masked = chosen[chosen < geometry.mask_bits_held(len(data))]
        opaque = (255 - (1 << masked % 8)).astype(np.uint8)
        np.bitwise_and.at(data, geometry.mask_offset + masked // 8, opaque)
        if data.tobytes() != self.shown:
            self.replace_all(data.tobytes())

    def crop(self, x: int, y: int, width: int, height: int) -> None:
        layout = self.header.layout if self.header else Layout.RIV2
        data = rif.encode_rif(self.picture().crop(x, y, width, height), layout)
        self.override = None
        self.replace_all(data)

    def write_byte(self, offset: int, value: int) -> None:
        self._set_byte(offset, value)
        self.finish_step()

    def apply(self, repair: Repair) -> None:
        self.replace_all(repair.apply(self.restored or bytes(self.data)))

    def keep_override(self) -> None:
        """Rewrite the file so that its header describes the picture as it is being shown."""
        geometry, layout = self.geometry, self.header.layout if self.header else Layout.RIV2
        stated = self.header.geometry if self.header else None
        sides_only = stated and geometry == replace(
            stated, width=geometry.width, height=geometry.height
        )
        if sides_only and max(geometry.width, geometry.height) <= rif.LONGEST_SIDE:
            data = rif_diagnosis.with_header_sides(
                self.shown, layout, geometry.width, geometry.height
            )
        else:
            data = rif.encode_rif(self.picture(), layout)
        self.override = None
        self.replace_all(data)

    def finish_step(self) -> None:
        """Make the edits since the last call one step to undo."""
        if self._step:
            self._done.append(self._step)
            self._step, self._undone = [], []
            self.refresh()

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def undo(self) -> None:
        self.finish_step()
        if self._done:
            self._undone.append(self._done.pop())
            for offset, old, new in reversed(self._undone[-1]):
                self.data[offset : offset + len(new)] = old
            self.refresh()

    def redo(self) -> None:
        self.finish_step()
        if self._undone:
            self._done.append(self._undone.pop())
            for offset, old, new in self._done[-1]:
                self.data[offset : offset + len(old)] = new
            self.refresh()

    def mark_saved(self) -> None:
        self.saved, self.modified = bytes(self.data), False

    def _set_byte(self, offset: int, value: int) -> None:
        if self.shown[offset] == value:
            return
        if self.showing_repaired:
            self._splice(Splice(0, bytes(self.data), bytes(self.shown)))
            self.shown = self.data
        self._splice(Splice(offset, bytes(self.data[offset : offset + 1]), bytes([value])))

    def replace_all(self, data: bytes) -> None:
        self._splice(Splice(0, bytes(self.data), data))
        self.finish_step()

    def _splice(self, splice: Splice) -> None:
        self.data[splice.offset : splice.offset + len(splice.old)] = splice.new
        self._step.append(splice)
        self.modified = True


def open_rif(data: bytes, palette: Palette = RIKO4, repair: bool = True) -> RifDocument:
    """Open a RIF, however damaged. Only an empty or oversized file is refused."""
    if not data:
        raise FormatError("expected a RIF image, found an empty file")
    document = RifDocument(data, palette, repair)
    if document.too_large:
        rif.check_size(document.geometry.width, document.geometry.height)
    return document
