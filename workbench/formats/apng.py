"""Animated PNG. Pillow blends its frames wrongly where they are partly transparent."""

import struct
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from workbench.errors import FormatError
from workbench.formats.blending import blend
from workbench.formats.pictures import decode_still, encode_frame, png_chunks
from workbench.pixels.animation import DEFAULT_DURATION, Animation, check_length
from workbench.progress import Report, unreported

SIGNATURE = b"\x89PNG\r\n\x1a\n"
# Sequence number, width, height, x, y, the delay as a fraction, disposal, and whether to blend.
FRAME_CONTROL = struct.Struct(">5I2H2B")
KEEP, CLEAR, RESTORE = range(3)


@dataclass
class _Frame:
    control: tuple[int, ...]
    data: list[bytes] = field(default_factory=list)


def is_apng(data: bytes) -> bool:
    return data.startswith(SIGNATURE) and any(name == b"acTL" for name, _ in png_chunks(data))


def _chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I4s", len(body), name) + body + struct.pack(">I", zlib.crc32(name + body))


def _split(data: bytes) -> tuple[dict[bytes, bytes], list[_Frame]]:
    """Return the chunks that all frames share, and the frames."""
    shared: dict[bytes, bytes] = {}
    frames: list[_Frame] = []
    for name, body in png_chunks(data):
        if name == b"fcTL" and len(body) == FRAME_CONTROL.size:
            frames.append(_Frame(FRAME_CONTROL.unpack(body)))
        elif name in (b"IDAT", b"fdAT") and frames:
            frames[-1].data.append(body if name == b"IDAT" else body[4:])
        elif name in (b"IHDR", b"PLTE", b"tRNS", b"acTL"):
            shared[name] = body
    promised = int.from_bytes(shared.pop(b"acTL")[:4])
    if not frames or len(frames) < promised or len(shared.get(b"IHDR", b"")) != 13:
        raise FormatError(f"the animation is damaged: found {len(frames)} of {promised} frames")
    return shared, frames


def decode_apng(data: bytes) -> Animation:
    shared, parts = _split(data)
    header = shared.pop(b"IHDR")
    width, height = struct.unpack_from(">II", header)
    check_length(len(parts), width, height)
    frames = np.zeros((len(parts), height, width, 4), np.uint8)
    canvas, durations = frames[0].copy(), []
    # The first frame as it is stored, and the latest.
    pieces: list[Animation] = []
    for frame, part in zip(frames, parts, strict=True):
        _, w, h, x, y, ticks, per_second, disposal, blended = part.control
        if x + w > width or y + h > height:
            raise FormatError("the animation is damaged: a frame lies outside it")
        alone = [(b"IHDR", struct.pack(">II", w, h) + header[8:]), *shared.items()]
        alone += [(b"IDAT", b"".join(part.data)), (b"IEND", b"")]
        pieces[1:] = [decode_still(SIGNATURE + b"".join(_chunk(*each) for each in alone))]
        window = np.s_[y : y + h, x : x + w]
        frame[:] = canvas
        if not blended:
            frame[window] = 0
        blend(frame[window], pieces[-1].rgba(0))
        if disposal != RESTORE:
            canvas[window] = frame[window] if disposal == KEEP else 0
        durations.append(round(1000 * ticks / (per_second or 100)) or DEFAULT_DURATION)
    animation, first = Animation(frames, None, tuple(durations)), pieces[0]
    return animation if first.palette is None else animation.indexed(first.palette, first.frames)


def encode_apng(frames: Sequence[Animation], report: Report = unreported) -> bytes:
    """Join frames of one size and palette into a loop. Each has its duration."""
    return SIGNATURE + b"".join(_chunk(*each) for each in _chunks(frames, report))


def _chunks(frames: Sequence[Animation], report: Report) -> Iterator[tuple[bytes, bytes]]:
    for number, frame in enumerate(frames):
        report(number, len(frames))
        own = list(png_chunks(encode_frame(frame)))
        pixels = b"".join(body for name, body in own if name == b"IDAT")
        if number == 0:
            yield from (each for each in own if each[0] not in (b"IDAT", b"IEND"))
            yield b"acTL", struct.pack(">II", len(frames), 0)
        delay = min(frame.durations[0], 0xFFFF), 1000
        yield (
            b"fcTL",
            FRAME_CONTROL.pack(max(2 * number - 1, 0), *frame.size, 0, 0, *delay, KEEP, 0),
        )
        yield (b"fdAT", struct.pack(">I", 2 * number) + pixels) if number else (b"IDAT", pixels)
    yield b"IEND", b""
