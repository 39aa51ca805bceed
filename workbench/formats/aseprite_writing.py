"""Writes an .aseprite file."""

import math
import struct
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.errors import FormatError
from workbench.formats import aseprite_chunks as chunks
from workbench.pixels.animation import DIRECTIONS, AlphaPalette, as_range
from workbench.pixels.grids import Point

# The most that the file's 16-bit fields hold. A cel's place is signed.
MOST, FURTHEST = 0xFFFF, 0x7FFF
EDITABLE = 2
HAS_TEXT = 1
GRID = 16

# A chunk's kind and its body.
Chunk = tuple[int, bytes]


class Drawn(NamedTuple):
    """What one layer shows in one frame: slots indexed `[y, x]`, or else RGBA."""

    corner: Point
    pixels: NDArray[np.uint8]
    # How many layers further forward it is drawn.
    z_index: int = 0


def encode_aseprite(
    size: Point,
    layers: Mapping[str, Sequence[Drawn | None]],
    durations: Sequence[int],
    palette: AlphaPalette,
    transparent_slot: int | None,
    tags: Mapping[str, Sequence[int]],
    points: Mapping[str, Mapping[int, tuple[float, float]]],
    modes: Mapping[str, int] = {},
    once: Collection[str] = (),
) -> bytes:
    """Return the file. It is indexed if it has a `transparent_slot`.

    Layers are listed from the bottom up. Each point becomes a slice with a pivot, and is given by
    the frames at which it moves. `modes` has blend modes, and `once` the tags with no loop.
    """
    if max(len(durations), len(tags)) > MOST or max(size) > FURTHEST:
        raise FormatError(
            f"an Aseprite file holds {MOST:,} frames with sides of {FURTHEST:,}, found "
            f"{len(durations):,} of {size[0]}x{size[1]}"
        )
    opening = [_palette(palette), *(_layer(name, modes.get(name, 0)) for name in layers)]
    opening += [_tags(tags, once)] * bool(tags)
    opening += (each for name, keys in points.items() for each in _slice(name, keys, size))
    body = b"".join(
        _frame(duration, [*opening * (number == 0), *_cels(layers, number)])
        for number, duration in enumerate(durations)
    )
    depth = 32 if transparent_slot is None else 8
    start = chunks.HEADER_SIZE + len(body), chunks.FILE_MAGIC, len(durations), *size, depth
    header = struct.pack("<I2s4HIH", *start, chunks.LAYERS_HAVE_OPACITY, 100)
    header += struct.pack("<8xB3xHBB4xHH", transparent_slot or 0, len(palette), 1, 1, GRID, GRID)
    return header.ljust(chunks.HEADER_SIZE, b"\0") + body


def _text(text: str) -> bytes:
    data = text[: MOST // 4].encode(errors="replace")
    return struct.pack("<H", len(data)) + data


def _frame(duration: int, parts: Sequence[Chunk]) -> bytes:
    body = b"".join(struct.pack("<IH", len(each) + 6, kind) + each for kind, each in parts)
    fields = chunks.FRAME_MAGIC, min(len(parts), MOST), min(duration, MOST), len(parts)
    return struct.pack("<I3H2xI", len(body) + 16, *fields) + body


def _palette(palette: AlphaPalette) -> Chunk:
    entries = np.pad(palette, ((0, 0), (2, 0))).tobytes()
    return chunks.PALETTE, struct.pack("<III8x", len(palette), 0, len(palette) - 1) + entries


def _layer(name: str, mode: int) -> Chunk:
    fields = struct.pack("<HH6xHB3x", chunks.VISIBLE | EDITABLE, chunks.IMAGE_LAYER, mode, 255)
    return chunks.LAYER, fields + _text(name)


def _tags(tags: Mapping[str, Sequence[int]], once: Collection[str]) -> Chunk:
    body = struct.pack("<H8x", len(tags))
    for name, frames in tags.items():
        first, last, direction = as_range(frames)
        body += struct.pack(
            "<HHBH10x", first, last, DIRECTIONS.index(direction), name in once
        ) + _text(name)
    return chunks.TAGS, body


def _slice(name: str, keys: Mapping[int, tuple[float, float]], size: Point) -> Iterator[Chunk]:
    body = struct.pack("<II4x", len(keys), chunks.HAS_PIVOT) + _text(name)
    for frame, point in keys.items():
        body += struct.pack("<I8xIIii", frame, *size, *map(math.floor, point))
    yield chunks.SLICE, body
    if not any(each % 1 for point in keys.values() for each in point):
        yield chunks.USER_DATA, struct.pack("<I", HAS_TEXT) + _text(chunks.AT_CORNER)


def _cels(layers: Mapping[str, Sequence[Drawn | None]], frame: int) -> Iterator[Chunk]:
    for number, frames in enumerate(layers.values()):
        if drawn := frames[frame]:
            height, width = drawn.pixels.shape[:2]
            fields = number, *drawn.corner, 255, chunks.PACKED_CEL, drawn.z_index, width, height
            pixels = zlib.compress(drawn.pixels.tobytes())
            yield chunks.CEL, struct.pack("<HhhBHh5xHH", *fields) + pixels
