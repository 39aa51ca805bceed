"""PNG, GIF and BMP."""

import io
import math
import struct
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, GifImagePlugin, Image, ImageFile, UnidentifiedImageError

from workbench.errors import FormatError
from workbench.formats.rif import MOST_PIXELS, check_size
from workbench.pixels.animation import AlphaPalette, Animation
from workbench.pixels.image import IndexedImage
from workbench.pixels.quantize import Picture, Rgba, count_slots
from workbench.progress import Report, unreported

SIGNATURES = b"\x89PNG", b"GIF8", b"BM"
# GIF counts in hundredths of a second, and players stretch a delay under 2 to 10.
SHORTEST_DELAY = 2
LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
KEEP_FRAME, CLEAR_FRAME = 1, 2
PNG_DEPTH_OFFSET = 24
# Text and colour profiles. They change no pixel here, and Pillow refuses a file with large ones.
PNG_NOTES = b"tEXt", b"zTXt", b"iTXt", b"iCCP"
# By a picture's Exif orientation, what sets it upright.
UPRIGHTING = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# What Pillow raises for a damaged file.
DAMAGE = (
    OSError,
    SyntaxError,
    ValueError,
    EOFError,
    IndexError,
    struct.error,
    Image.DecompressionBombError,
)


def decode_picture(data: bytes) -> Picture:
    """Return an indexed file's slots, or any other's colours. Of an animation, frame one."""
    return decode_still(data).picture(0)


def decode_still(data: bytes) -> Animation:
    """Like `decode_picture`, but keep the slots of a palette with partly transparent colours."""
    with _opened(data) as picture:
        palette = None
        if picture.mode == "P":
            pixels, palette = _indexed(picture)
        elif picture.format == "PNG" and picture.mode not in ("LA", "RGBA"):
            pixels = _keyed_png(picture, data)
        else:
            pixels = np.asarray(picture.convert("RGBA"))
        orientation = picture.getexif().get(ExifTags.Base.Orientation)
    if orientation in UPRIGHTING:
        pixels = np.asarray(Image.fromarray(pixels).transpose(UPRIGHTING[orientation]))
    return Animation(pixels[np.newaxis], palette)


@contextmanager
def _opened(data: bytes) -> Iterator[ImageFile.ImageFile]:
    """Open a picture within the size limit, and put whatever goes wrong with it into words."""
    try:
        with _open(data) as picture:
            check_size(*picture.size)
            yield picture
    except UnidentifiedImageError as error:
        if data.startswith(SIGNATURES):
            raise FormatError("the picture is damaged: its header cannot be read") from error
        found = f"one that starts with {repr(data[:4])[1:]}" if data else "an empty file"
        raise FormatError(f"expected a RIF, PNG, GIF or BMP file, found {found}") from error
    except Image.DecompressionBombError as error:
        raise FormatError(f"the image is too large: the limit is {MOST_PIXELS:,} pixels") from error
    except DAMAGE as error:
        raise FormatError(f"the picture is damaged: {error}") from error


def is_animated(data: bytes) -> bool:
    """Tell whether a file that `decode_picture` reads goes on after its first frame."""
    try:
        with _open(data) as picture:
            return bool(getattr(picture, "is_animated", False))
    except DAMAGE:
        return False


def _open(data: bytes) -> ImageFile.ImageFile:
    # Our own limit is lower than the one that Pillow warns about.
    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        return Image.open(io.BytesIO(_without_notes(data)), formats=("PNG", "GIF", "BMP"))


def _without_notes(data: bytes) -> bytes:
    kept, start, position = [], 0, 8
    for name, body in png_chunks(data) if data.startswith(SIGNATURES[0]) else ():
        end = position + len(body) + 12
        if name in PNG_NOTES:
            kept.append(data[start:position])
            start = end
        position = end
    return b"".join([*kept, data[start:]])


def _indexed(picture: Image.Image) -> tuple[NDArray[np.uint8], AlphaPalette]:
    pixels = np.asarray(picture)
    listed = np.array(picture.getpalette("RGB") or [], np.uint8).reshape(-1, 3)
    alphas = picture.info.get("transparency", b"")
    if isinstance(alphas, int):
        alphas = b"\xff" * alphas + b"\0"
    # Viewers show an index past the palette's end as black, and ignore alphas past it.
    palette = np.full((max(len(listed), int(pixels.max()) + 1), 4), (0, 0, 0, 255), np.uint8)
    palette[: len(listed), :3] = listed
    palette[: len(alphas), 3] = list(alphas[: len(palette)])
    return pixels, palette


def _keyed_png(picture: Image.Image, data: bytes) -> Rgba:
    """Read grey or RGB. Pillow would clip 16-bit grey, and misses a tRNS colour unless 8-bit."""
    depth = data[PNG_DEPTH_OFFSET]
    picture.info.pop("transparency", None)
    samples = np.atleast_3d(np.asarray(picture.convert("L") if picture.mode == "1" else picture))
    rgba = np.full((*samples.shape[:2], 4), 255, np.uint8)
    rgba[..., :3] = samples if samples.dtype == np.uint8 else samples >> 8
    stored_key = next((body for name, body in png_chunks(data) if name == b"tRNS"), b"")
    key = np.frombuffer(stored_key, ">u2") & np.uint16(2**depth - 1)
    if len(key) == samples.shape[2]:
        if depth < 8:
            samples = samples // (255 // (2**depth - 1))
        elif depth == 16 and picture.mode == "RGB":
            samples = samples.astype(np.uint16) << 8 | _low_bytes(data)
        rgba[(samples == key).all(axis=2), 3] = 0
    return rgba


def _low_bytes(data: bytes) -> NDArray[np.uint8]:
    """Return the low bytes of 16-bit RGB.

    Pillow keeps the high byte of 16-bit RGB. Told the wrong byte order, it keeps the other.
    """
    with _open(data) as picture:
        picture.tile = [tile._replace(args="RGB;16L") for tile in picture.tile]
        return np.asarray(picture)


def png_chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Yield the name and the body of each chunk."""
    position = 8
    while position + 8 <= len(data):
        length, name = struct.unpack_from(">I4s", data, position)
        yield name, data[position + 8 : position + 8 + length]
        position += length + 12


def _paletted(pixels: NDArray[np.uint8], palette: NDArray[np.uint8]) -> Image.Image:
    picture = Image.fromarray(pixels)
    picture.putpalette(palette.tobytes())
    return picture


def _saved(picture: Image.Image, kind: str, **options: object) -> bytes:
    stream = io.BytesIO()
    picture.save(stream, kind, **options)
    return stream.getvalue()


def encode_png(image: Picture) -> bytes:
    """Return a PNG.

    An indexed picture keeps its slots. Those under transparent pixels go to a see-through repeat of
    the palette.
    """
    if not isinstance(image, IndexedImage):
        return _saved(Image.fromarray(image), "PNG")
    if image.mask is None or not image.mask.any():
        return _saved(_paletted(image.pixels, image.palette), "PNG")
    size, hidden = len(image.palette), int(image.pixels[image.mask].max()) + 1
    if size + hidden > 256:
        return _saved(Image.fromarray(image.rgba()), "PNG")
    palette = np.concatenate([image.palette, image.palette[:hidden]])
    picture = _paletted(image.pixels + image.mask * np.uint8(size), palette)
    return _saved(picture, "PNG", transparency=b"\xff" * size + bytes(hidden))


def encode_frame(still: Animation) -> bytes:
    """Return the first frame as a PNG, with its own palette if it has one."""
    if still.palette is None:
        return encode_png(still.frames[0])
    picture = _paletted(still.frames[0], still.palette[:, :3])
    return _saved(
        picture, "PNG", transparency=still.palette[:, 3].tobytes().rstrip(b"\xff") or None
    )


def encode_bmp(image: Picture) -> bytes:
    """Return a BMP.

    Transparency takes 32 bits a pixel and a version 4 header, which Pillow does not write.
    """
    if isinstance(image, IndexedImage):
        if image.mask is None or not image.mask.any():
            return _saved(_paletted(image.pixels, image.palette), "BMP")
        image = image.rgba()
    rows, (height, width, _) = image[::-1, :, [2, 1, 0, 3]].tobytes(), image.shape
    info = struct.pack("<IiiHHII16x", 108, width, height, 1, 32, 3, len(rows))
    info += struct.pack("<4I4s48x", 0xFF0000, 0xFF00, 0xFF, 0xFF000000, b"BGRs")
    start = 14 + len(info)
    return struct.pack("<2sI4xI", b"BM", start + len(rows), start) + info + rows


def gif_delays(durations: Sequence[float]) -> list[int]:
    """Turn seconds into each frame's delay in hundredths, with 0 for a frame to leave out.

    Rounding errors never add up. Above 50 frames a second, frames are dropped evenly.
    """
    delays, shown = [], 0
    for duration, end in zip(durations, accumulate(durations), strict=True):
        step = SHORTEST_DELAY if duration * 100 < SHORTEST_DELAY else 1
        delay = math.floor((end * 100 - shown) / step + 0.5 + 1e-6) * step
        delays.append(delay if delay >= SHORTEST_DELAY else 0 if shown else SHORTEST_DELAY)
        shown += delays[-1]
    return delays


def encode_gif(
    frames: Sequence[IndexedImage],
    seconds: float | Sequence[float] = 0.1,
    report: Report = unreported,
    scale: int = 1,
) -> bytes:
    """Return a looping animation of frames of one size, each with its own palette.

    `seconds` is how long every frame lasts, or each one.
    """
    if not frames:
        raise FormatError("a GIF needs at least one frame")
    width, height = frames[0].width * scale, frames[0].height * scale
    if max(width, height) > 0xFFFF:
        raise FormatError(f"a GIF has sides of at most 65,535, found {width}x{height}")
    parts = [struct.pack("<6sHHBxx", b"GIF89a", width, height, 0x70)]
    if len(frames) > 1:
        parts.append(LOOP_FOREVER)
    see_through = any(frame.mask is not None and frame.mask.any() for frame in frames)
    previous = None
    durations = seconds if isinstance(seconds, Sequence) else [seconds] * len(frames)
    for index, delay in enumerate(gif_delays(durations)):
        if delay:
            frame = frames[index].enlarged(scale)
            parts += _gif_frame(frame, None if see_through else previous, delay, see_through)
            previous = frame
        report(index + 1, len(frames))
    return b"".join(parts) + b";"


def _gif_frame(
    frame: IndexedImage, previous: IndexedImage | None, delay: int, see_through: bool
) -> Iterator[bytes]:
    left = top = 0
    if previous is not None and np.array_equal(previous.palette, frame.palette):
        changed = Image.fromarray((frame.pixels != previous.pixels).view(np.uint8))
        left, top, right, bottom = changed.getbbox() or (0, 0, 1, 1)
        frame = frame.crop(left, top, right - left, bottom - top)
    pixels, palette = frame.pixels, frame.palette
    options = {
        "duration": min(delay, 0xFFFF) * 10,
        "disposal": CLEAR_FRAME if see_through else KEEP_FRAME,
    }
    if see_through:
        clear = len(palette) if len(palette) < 256 else int(count_slots(frame).argmin())
        if clear < len(palette) and count_slots(frame)[clear]:
            raise FormatError("a GIF with transparency holds 255 colours, found 256")
        pixels = pixels if frame.mask is None else np.where(frame.mask, np.uint8(clear), pixels)
        palette = np.concatenate([palette, palette[:1]])[:256]
        options["transparency"] = clear
    picture = _paletted(pixels, palette)
    yield from GifImagePlugin.getdata(picture, (left, top), include_color_table=True, **options)
