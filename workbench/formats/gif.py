"""Reads a GIF as browsers show it. Pillow unpacks each frame, but it disposes of them wrongly."""

import struct
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.errors import FormatError
from workbench.formats.pictures import decode_still
from workbench.formats.rif import check_size
from workbench.pixels.animation import (
    DEFAULT_DURATION,
    MOST_FRAMES,
    AlphaPalette,
    Animation,
    check_length,
    packed,
)

EXTENSION, IMAGE, END = b"!,;"
FRAME_CONTROL = 0xF9
HAS_PALETTE, INTERLACED = 0x80, 0x40
# What becomes of a frame before the next is drawn. Early writers used 4 for 3.
CLEARED, RESTORED = (2,), (3, 4)
GREYS = np.arange(256, dtype=np.uint8).repeat(3).tobytes()


class _Frame(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    colours: bytes
    transparent: int | None
    disposal: int
    duration: int
    # The frame's flag for interlacing, and then its compressed pixels.
    body: bytes


def is_gif(data: bytes) -> bool:
    return data.startswith(b"GIF8")


def _blocks_end(data: bytes, position: int) -> int:
    while position < len(data) and data[position]:
        position += data[position] + 1
    return position + 1


def _colour_table(data: bytes, position: int, flags: int) -> bytes:
    return data[position : position + (6 << (flags & 7))] if flags & HAS_PALETTE else b""


def _frames(data: bytes) -> Iterator[_Frame]:
    shared = _colour_table(data, 13, data[10])
    position, control = 13 + len(shared), (0, 0, 0)
    while position < len(data) and data[position] != END:
        kind, position = data[position], position + 1
        if kind == EXTENSION:
            if data[position] == FRAME_CONTROL:
                control = struct.unpack_from("<BHB", data, position + 2)
            position = _blocks_end(data, position + 1)
        elif kind == IMAGE:
            x, y, width, height, flags = struct.unpack_from("<4HB", data, position)
            own = _colour_table(data, position + 9, flags)
            start = position + 9 + len(own)
            position = _blocks_end(data, start + 1)
            (options, delay, slot), control = control, (0, 0, 0)
            shown = own or shared or GREYS, slot if options & 1 else None, options >> 2 & 7
            body = bytes([flags & INTERLACED]) + data[start:position]
            yield _Frame(x, y, width, height, *shown, 10 * delay or DEFAULT_DURATION, body)


def _unpacked(frame: _Frame) -> tuple[NDArray[np.uint8], AlphaPalette]:
    """Return a frame's slots and its palette. A slot past the palette's end is black."""
    slots = np.zeros((frame.height, frame.width), np.uint8)
    if slots.size:
        # Alone and with no palette, a frame is read as greys, which are its slots.
        size = struct.pack("<HH", frame.width, frame.height)
        alone = b"GIF89a" + size + bytes(3) + b"," + bytes(4) + size + frame.body + b";"
        slots = decode_still(alone).rgba(0)[..., 0]
    count = len(frame.colours) // 3
    palette = np.full((max(count, int(slots.max(initial=0)) + 1), 4), (0, 0, 0, 255), np.uint8)
    palette[:count, :3] = np.frombuffer(frame.colours, np.uint8, 3 * count).reshape(-1, 3)
    palette[np.arange(len(palette)) == frame.transparent, 3] = 0
    return slots, palette


def decode_gif(data: bytes, most: int = MOST_FRAMES + 1) -> Animation:
    """Return the frames, or the first few. They keep their slots if one palette serves them all."""
    try:
        parts = list(islice(_frames(data), most))
        screen = struct.unpack_from("<HH", data, 6)
        first = parts[0]
    except (struct.error, IndexError) as error:
        raise FormatError("the picture is damaged: it ends early") from error
    width, height = max(screen[0], first.x + first.width), max(screen[1], first.y + first.height)
    if not width or not height:
        raise FormatError("the picture is damaged: its header describes no picture")
    widest, tallest = max(each.width for each in parts), max(each.height for each in parts)
    check_size(max(width, widest), max(height, tallest))
    check_length(len(parts), max(width, widest), max(height, tallest))
    slots, palette = _unpacked(first)
    if len(parts) == 1 and slots.shape == (height, width):
        return Animation(slots[np.newaxis], palette)
    frames = _composed(parts, width, height)
    durations = tuple(each.duration for each in parts) if len(parts) > 1 else ()
    if palette[:, 3].all() and not frames[..., 3].all():
        palette = _with_transparency(palette, frames)
    return Animation(frames, None, durations).indexed(palette, slots)


def _composed(parts: list[_Frame], width: int, height: int) -> NDArray[np.uint8]:
    frames = np.zeros((len(parts), height, width), "<u4")
    canvas = frames[0].copy()
    for frame, part in zip(frames, parts, strict=True):
        window = np.s_[part.y : part.y + part.height, part.x : part.x + part.width]
        (slots, palette), (rows, columns) = _unpacked(part), frame[window].shape
        colours = packed(palette)[slots[:rows, :columns]]
        frame[:] = canvas
        np.copyto(frame[window], colours, where=colours != 0)
        if part.disposal not in RESTORED:
            canvas[window] = 0 if part.disposal in CLEARED else frame[window]
    return frames[..., np.newaxis].view(np.uint8)


def _with_transparency(palette: AlphaPalette, frames: NDArray[np.uint8]) -> AlphaPalette:
    """Add a transparent entry. A full palette gives up a repeated colour, or one that is unused."""
    if len(palette) < 256:
        return np.pad(palette, ((0, 1), (0, 0)))
    colours, firsts = np.unique(packed(palette), return_index=True)
    needed = firsts[np.isin(colours, packed(frames))]
    palette = palette.copy()
    palette[np.setdiff1d(np.arange(256), needed)[-1:], 3] = 0
    return palette
