"""Reads the parts of an .aseprite or .ase file. `aseprite.py` makes pictures of them."""

import struct
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.errors import FormatError
from workbench.formats.rif import MOST_PIXELS, check_size
from workbench.pixels.animation import (
    DEFAULT_DURATION,
    DIRECTIONS,
    AlphaPalette,
    check_length,
    played,
)

FILE_MAGIC, FRAME_MAGIC = b"\xe0\xa5", 0xF1FA
HEADER_SIZE = 128
# Flags of the file, of a layer, of a slice and of a tileset.
LAYERS_HAVE_OPACITY, GROUPS_ARE_BLENDED = 1, 2
VISIBLE, BACKGROUND, REFERENCE = 1, 8, 64
NINE_PATCH, HAS_PIVOT = 1, 2
EXTERNAL_TILES, OWN_TILES = 1, 2
# Kinds of layer, of cel and of chunk.
IMAGE_LAYER, GROUP_LAYER, TILEMAP_LAYER = range(3)
RAW_CEL, LINKED_CEL, PACKED_CEL, TILEMAP_CEL = range(4)
OLD_PALETTE, OLD_SIX_BIT_PALETTE, LAYER, CEL = 0x0004, 0x0011, 0x2004, 0x2005
TAGS, PALETTE, USER_DATA, SLICE, TILESET = 0x2018, 0x2019, 0x2020, 0x2022, 0x2023
# A slice's pivot names a pixel, and means its middle. We give a slice this text to mean its corner.
AT_CORNER = "pivot at the top left corner of its pixel"
DEEPEST_GROUP = 100


class Cursor:
    """Reads little-endian fields in order."""

    def __init__(self, data: memoryview) -> None:
        self.data, self.position = data, 0

    def take(self, length: int) -> memoryview:
        if not 0 <= length <= len(self.data) - self.position:
            raise FormatError("the Aseprite file is damaged: a part of it ends early")
        self.position += length
        return self.data[self.position - length : self.position]

    def fields(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f"<{layout}", self.take(struct.calcsize(f"<{layout}")))

    def text(self) -> str:
        return bytes(self.take(*self.fields("H"))).decode(errors="replace")

    def rest(self) -> "Cursor":
        return Cursor(self.data[self.position :])

    def image(self, shape: tuple[int, ...], packed: bool = True) -> NDArray[np.uint8]:
        """Read the rest as an array. Its last side is the bytes in a pixel."""
        size = int(np.prod(shape, dtype=object))
        if size > MOST_PIXELS * shape[-1]:
            raise FormatError(f"a layer is too large: the limit is {MOST_PIXELS:,} pixels")
        data = self.data[self.position :]
        try:
            data = memoryview(zlib.decompressobj().decompress(data, size + 1)) if packed else data
        except zlib.error as error:
            raise FormatError(f"the Aseprite file is damaged: {error}") from error
        return np.frombuffer(Cursor(data).take(size), np.uint8).reshape(shape)


@dataclass(eq=False)
class Layer:
    number: int
    name: str
    flags: int
    kind: int
    mode: int
    opacity: int
    tileset: int | None
    children: list["Layer"] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Cel:
    x: int
    y: int
    opacity: int
    kind: int
    z_index: int
    # What follows the fields that all kinds have.
    body: Cursor


@dataclass(frozen=True, eq=False)
class AsepriteFrame:
    duration: int
    palette: AlphaPalette
    # By layer number.
    cels: dict[int, Cel]


class AsepriteFile:
    def __init__(self, data: bytes) -> None:
        if data[4:6] != FILE_MAGIC:
            found = "an Adobe swatch file" if data.startswith(b"ASEF") else "another kind of file"
            raise FormatError(f"expected an Aseprite file, found {found}")
        file = Cursor(memoryview(data))
        header = Cursor(file.take(HEADER_SIZE))
        count, self.width, self.height, depth, self.flags, speed = header.fields("6x4HIH")
        self.transparent_slot, *ratio = header.fields("8xB5xBB")
        if depth not in (8, 16, 32) or not (count and self.width and self.height):
            raise FormatError("the Aseprite file is damaged: its header describes no picture")
        if all(ratio) and ratio[0] != ratio[1]:
            raise FormatError(
                f"its pixel aspect ratio is {ratio[0]}:{ratio[1]}, and only square pixels can be "
                "shown: export it from Aseprite with the ratio applied"
            )
        check_size(self.width, self.height)
        check_length(count, self.width, self.height)
        self.pixel_bytes: int = depth // 8
        # The layers that are in no group, from the bottom up.
        self.layers: list[Layer] = []
        self.frames: list[AsepriteFrame] = []
        self.tags: dict[str, tuple[int, ...]] = {}
        self.pivots: dict[int, tuple[float, float]] = {}
        # Where each slice first is: its pivot, or else its middle.
        self.slices: dict[str, tuple[float, float]] = {}
        # By ID: the shape of its pixels and where they are, or None if they are in another file.
        self.tilesets: dict[int, tuple[tuple[int, ...], Cursor] | None] = {}
        self._count, self._layer_count, self._open_groups = count, 0, [self.layers]
        self._palette: AlphaPalette = np.zeros((0, 4), np.uint8)
        self._has_new_palette = False
        for _ in range(count):
            self._read_frame(Cursor(file.take(file.fields("I")[0] - 4)), speed)

    def _read_frame(self, frame: Cursor, speed: int) -> None:
        magic, old_count, duration, new_count = frame.fields("HHH2xI")
        if magic != FRAME_MAGIC:
            raise FormatError(f"the Aseprite file is damaged at frame {len(self.frames)}")
        cels: dict[int, Cel] = {}
        # User data belongs to the chunk before it. If that was a slice, this is its name.
        name: str | None = None
        has_pivots = False
        for _ in range(new_count or old_count):
            size, kind = frame.fields("IH")
            chunk = Cursor(frame.take(size - 6))
            if kind in (OLD_PALETTE, OLD_SIX_BIT_PALETTE) and not self._has_new_palette:
                self._read_old_palette(chunk, six_bits=kind == OLD_SIX_BIT_PALETTE)
            elif kind == LAYER:
                self._read_layer(chunk)
            elif kind == CEL:
                layer, x, y, opacity, cel_kind, z_index = chunk.fields("HhhBHh5x")
                cels[layer] = Cel(x, y, opacity, cel_kind, z_index, chunk.rest())
            elif kind == TAGS:
                self._read_tags(chunk)
            elif kind == PALETTE:
                self._read_palette(chunk)
            elif kind == TILESET:
                self._read_tileset(chunk)
            elif (
                kind == USER_DATA
                and name in self.slices
                and AT_CORNER.encode() in bytes(chunk.data)
            ):
                x, y = self.slices[name]
                self.slices[name] = x - 0.5, y - 0.5
                if has_pivots:
                    self.pivots = {key: (x - 0.5, y - 0.5) for key, (x, y) in self.pivots.items()}
            name, has_pivots = self._read_slice(chunk) if kind == SLICE else (None, False)
        self.frames.append(
            AsepriteFrame(duration or speed or DEFAULT_DURATION, self._palette, cels)
        )

    def _resize_palette(self, size: int) -> None:
        """Give the palette a new size.

        Earlier frames keep the array that they have. No pixel can name a slot past 255.
        """
        old, self._palette = self._palette, np.full((min(size, 256), 4), (0, 0, 0, 255), np.uint8)
        self._palette[: len(old)] = old[: len(self._palette)]

    def _read_old_palette(self, chunk: Cursor, six_bits: bool) -> None:
        slot = 0
        for _ in range(*chunk.fields("H")):
            skipped, count = chunk.fields("BB")
            colours = np.frombuffer(chunk.take(3 * (count or 256)), np.uint8).reshape(-1, 3)
            slot += skipped
            self._resize_palette(max(slot + len(colours), len(self._palette)))
            place = self._palette[slot : slot + len(colours), :3]
            place[:] = (colours << 2 | colours >> 4 if six_bits else colours)[: len(place)]
            slot += len(colours)

    def _read_palette(self, chunk: Cursor) -> None:
        size, first, last = chunk.fields("III8x")
        self._has_new_palette = True
        self._resize_palette(size)
        for slot in range(first, min(last + 1, len(self._palette))):
            named, *self._palette[slot] = chunk.fields("H4B")
            if named & 1:
                chunk.text()

    def _read_layer(self, chunk: Cursor) -> None:
        flags, kind, level, mode, opacity = chunk.fields("HHH4xHB3x")
        name = chunk.text()
        if level >= min(len(self._open_groups), DEEPEST_GROUP):
            raise FormatError(f"the Aseprite file is damaged: layer {name!r} is in no group")
        tileset = chunk.fields("I")[0] if kind == TILEMAP_LAYER else None
        opacity = opacity if self.flags & LAYERS_HAVE_OPACITY else 255
        layer = Layer(self._layer_count, name, flags, kind, mode, opacity, tileset)
        self._layer_count += 1
        self._open_groups[level].append(layer)
        self._open_groups[level + 1 :] = [layer.children] if kind == GROUP_LAYER else []

    def _read_tags(self, chunk: Cursor) -> None:
        for _ in range(*chunk.fields("H8x")):
            first, last, direction = chunk.fields("HHB12x")
            frames = played(first, min(last, self._count - 1), DIRECTIONS[direction % 4])
            if (name := chunk.text()) not in self.tags and frames:
                self.tags[name] = frames

    def _read_slice(self, chunk: Cursor) -> tuple[str, bool]:
        """Return a slice's name, and whether it is the first that has a pivot."""
        keys, flags = chunk.fields("II4x")
        name, places = chunk.text(), {}
        for _ in range(keys):
            frame, x, y, width, height = chunk.fields("IiiII" + "16x" * (flags & NINE_PATCH))
            across, down = width / 2, height / 2
            if flags & HAS_PIVOT:
                across, down = (each + 0.5 for each in chunk.fields("ii"))
            # A key with no width only hides the slice.
            if width:
                places[frame] = x + across, y + down
        if places:
            self.slices.setdefault(name, places[min(places)])
        is_first = bool(places and flags & HAS_PIVOT and not self.pivots)
        self.pivots = places if is_first else self.pivots
        return name, is_first

    def _read_tileset(self, chunk: Cursor) -> None:
        number, flags, count, width, height = chunk.fields("IIIHH16x")
        chunk.text()
        self.tilesets[number] = None
        if flags & OWN_TILES:
            chunk.fields("8x" * (flags & EXTERNAL_TILES) + "4x")
            self.tilesets[number] = (count, height, width, self.pixel_bytes), chunk.rest()
