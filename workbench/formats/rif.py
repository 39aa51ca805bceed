"""Riko4's RIF pictures, in both layouts. docs/formats.md describes the bytes."""

import struct
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from workbench.errors import FormatError
from workbench.formats.spans import Span
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import RIKO4, Palette

SLOTS = 16
VERSION = 2
LONGEST_SIDE = 65535
MOST_PIXELS = 8192 * 8192
# Room for the largest picture even if a text-mode copy doubled every byte.
LARGEST_FILE = 128 * 2**20

FileBytes = bytes | bytearray


class Layout(StrEnum):
    RIF1 = "rif1"
    RIV2 = "riv2"

    @property
    def label(self) -> str:
        return "RIF" if self is Layout.RIF1 else "RIV 2"


SIGNATURES = {b"RIF": Layout.RIF1, b"RIV": Layout.RIV2}
HEADER_FIELDS = {
    Layout.RIF1: (Span("signature", 0, 3), Span("width", 3, 5), Span("height", 5, 7)),
    Layout.RIV2: (
        Span("signature", 0, 3),
        Span("version", 3, 4),
        Span("width", 4, 6),
        Span("height", 6, 8),
        Span("mask flag", 8, 9),
        Span("reserved", 9, 19),
    ),
}


@dataclass(frozen=True)
class Geometry:
    """Where a picture lies in its file. A header gives one, and a user may override it."""

    width: int
    height: int
    offset: int
    masked: bool
    high_first: bool = True

    @property
    def count(self) -> int:
        return self.width * self.height

    @property
    def mask_offset(self) -> int:
        return self.offset + (self.count + 1) // 2

    @property
    def end(self) -> int:
        return self.mask_offset + ((self.count + 7) // 8 if self.masked else 0)

    def nibble_of(self, index: int) -> tuple[int, int]:
        """Return the offset of a pixel's byte, and how far its nibble is shifted in it."""
        return self.offset + index // 2, 4 if (index % 2 == 0) == self.high_first else 0

    def mask_bit_of(self, index: int) -> tuple[int, int]:
        return self.mask_offset + index // 8, index % 8

    def pixels_held(self, length: int) -> int:
        """Count the pixels that a file of this length has a nibble for."""
        return min(max(length - self.offset, 0) * 2, self.count)

    def mask_bits_held(self, length: int) -> int:
        return min(max(length - self.mask_offset, 0) * 8, self.count) if self.masked else 0


@dataclass(frozen=True)
class Header:
    layout: Layout
    geometry: Geometry
    version: int = VERSION
    mask_flag: int = 0
    reserved: bytes = b""


def is_rif(data: FileBytes) -> bool:
    """Tell whether a file starts as a RIF does.

    WAV, AVI and WebP files start with `RIFF`, which would read as a width near 18,000.
    """
    other = data[:4] == b"RIFF" and data[8:12] in (b"WAVE", b"AVI ", b"WEBP")
    return bytes(data[:3]) in SIGNATURES and not other


def read_header(data: FileBytes) -> Header:
    if not is_rif(data):
        found = repr(bytes(data[:4]))[1:] if data else "an empty file"
        raise FormatError(f"not a RIF image: expected the signature RIF or RIV, found {found}")
    layout = SIGNATURES[bytes(data[:3])]
    size = HEADER_FIELDS[layout][-1].end
    if len(data) < size:
        raise FormatError(f"the header ends early: expected {size} bytes, found {len(data)}")
    if layout is Layout.RIF1:
        width, height = struct.unpack_from(">HH", data, 3)
        return Header(layout, Geometry(width, height, size, masked=False))
    version, width, height, flag, reserved = struct.unpack_from(">BHHB10s", data, 3)
    return Header(layout, Geometry(width, height, size, flag == 1), version, flag, reserved)


def undo_text_mode(data: FileBytes) -> bytes | None:
    """Return the file as it was before each LF became CR LF, or None if that is not its trouble.

    Healthy pixels hold both bytes too, so it takes proof: no LF stands alone, and undoing the
    change gives exactly the length that the restored header asks for.
    """
    try:
        stored = read_header(data)
        if stored.geometry.end == len(data) and stored.mask_flag <= 1:
            return None
        restored = bytes(data).replace(b"\r\n", b"\n")
        header = read_header(restored)
    except FormatError:
        return None
    picture, rest = restored[: header.geometry.end], restored[header.geometry.end :]
    # The old layout's paint program ended its files with a newline.
    endings = (b"", b"\n") if header.layout is Layout.RIF1 else (b"",)
    fits = len(picture) == header.geometry.end and rest in endings
    every_lf_grew = len(data) - len(restored) == data.count(b"\n")
    # In the old layout, an LF at the very end is more likely a newline than two pixels.
    has_lf = b"\n" in (picture if rest or header.layout is Layout.RIV2 else picture[:-1])
    return restored if fits and every_lf_grew and has_lf else None


def check_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise FormatError(
            f"the image is too large: {width}x{height} is {width * height:,} pixels, "
            f"and the limit is {MOST_PIXELS:,}"
        )
    if not width or not height:
        raise FormatError(f"the image is empty: expected at least 1x1, found {width}x{height}")


def check_complete(geometry: Geometry, length: int) -> None:
    check_size(geometry.width, geometry.height)
    for part, start, end in (
        ("pixel data", geometry.offset, geometry.mask_offset),
        ("the mask", geometry.mask_offset, geometry.end),
    ):
        if length < end:
            raise FormatError(
                f"{part} ends early: a {geometry.width}x{geometry.height} image "
                f"needs {end - start} bytes, found {length - start}"
            )


def decode_rif(data: FileBytes, palette: Palette = RIKO4, repair: bool = True) -> IndexedImage:
    """Return the whole picture. With `repair` off, text-mode damage shows as it does in Riko4."""
    data = (undo_text_mode(data) if repair else None) or data
    geometry = read_header(data).geometry
    check_complete(geometry, len(data))
    return decode_rows(data, geometry, palette)


def decode_rows(data: FileBytes, geometry: Geometry, palette: Palette) -> IndexedImage:
    """Return the rows that the data reaches. A missing nibble is slot 0, a missing bit opaque.

    Rows are not padded, so one byte of pixels or of mask can straddle two of them.
    """
    width = geometry.width
    rows = -(-geometry.pixels_held(len(data)) // max(width, 1))
    count, stored = rows * width, np.frombuffer(data, np.uint8)
    nibbles = stored[geometry.offset : geometry.mask_offset]
    pixels = unpack_nibbles(nibbles, count, geometry.high_first).reshape(rows, width)
    if not geometry.masked:
        return IndexedImage(pixels, palette)
    bits = stored[geometry.mask_offset : geometry.end]
    if not bits.size:
        # From an empty array, `unpackbits` pads with whatever was in memory.
        return IndexedImage(pixels, palette, np.zeros((rows, width), np.bool_))
    mask = np.unpackbits(bits, count=count, bitorder="little").view(np.bool_)
    return IndexedImage(pixels, palette, mask.reshape(rows, width))


def unpack_nibbles(packed: NDArray[np.uint8], count: int, high_first: bool) -> NDArray[np.uint8]:
    """Return `count` slots. RIF puts the high nibble first, the reverse of PICO-8 memory."""
    pairs = np.empty((count + 1) // 2, "<u2")
    pairs[len(packed) :] = 0
    # In 16 bits, 0x00HL times 0x1001 is 0xL0HL, and a shift leaves 0x0L0H: bytes H and L.
    np.multiply(packed, np.uint16(0x1001), out=pairs[: len(packed)])
    pairs >>= 4
    if not high_first:
        pairs.byteswap(inplace=True)
    return pairs.view(np.uint8)[:count]


def encode_rif(image: IndexedImage, layout: Layout = Layout.RIV2) -> bytes:
    """Return a RIF with the picture's slots. The old layout has no room for the mask."""
    check_size(image.width, image.height)
    if max(image.width, image.height) > LONGEST_SIDE:
        raise FormatError(
            f"a RIF has sides of at most {LONGEST_SIDE:,}, found {image.width}x{image.height}"
        )
    slots = image.pixels.ravel()
    if slots.max() >= SLOTS:
        raise FormatError(f"a RIF holds slots 0 to 15, found slot {slots.max()}")
    packed = slots[::2] << 4
    packed[: slots.size // 2] |= slots[1::2]
    if layout is Layout.RIF1:
        return struct.pack(">3sHH", b"RIF", image.width, image.height) + packed.tobytes()
    header = struct.pack(">3sBHHB10x", b"RIV", VERSION, image.width, image.height, 1)
    mask = np.zeros(slots.size, np.bool_) if image.mask is None else image.mask
    return header + packed.tobytes() + np.packbits(mask, bitorder="little").tobytes()
