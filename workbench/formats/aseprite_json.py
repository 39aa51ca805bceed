"""The JSON that Aseprite writes beside a sprite sheet, in its hash layout or its array layout."""

import os
from pathlib import Path

import msgspec
import numpy as np

from workbench.errors import FormatError, about
from workbench.files import read_bytes
from workbench.formats.json_files import fit, parse_json
from workbench.pixels.animation import DEFAULT_DURATION, Animation, check_length, played

LARGEST_JSON = 64 << 20
OUR_APP = "pixel-workbench"


class JsonSize(msgspec.Struct):
    w: int
    h: int


class JsonRectangle(msgspec.Struct):
    x: int
    y: int
    w: int
    h: int


class JsonPoint(msgspec.Struct):
    x: float
    y: float


class JsonFrame(msgspec.Struct, rename="camel", kw_only=True):
    filename: str = ""
    frame: JsonRectangle
    rotated: bool = False
    trimmed: bool = False
    # Where a trimmed frame lies in the whole one, and the size of that.
    sprite_source_size: JsonRectangle | None = None
    source_size: JsonSize | None = None
    duration: int = DEFAULT_DURATION


class Tag(msgspec.Struct, rename={"first": "from", "last": "to"}):
    name: str
    first: int
    last: int
    direction: str = "forward"


class SliceKey(msgspec.Struct):
    frame: int
    bounds: JsonRectangle
    pivot: JsonPoint | None = None


class Slice(msgspec.Struct, kw_only=True):
    name: str = ""
    color: str = "#0000ffff"
    keys: list[SliceKey]


class Meta(msgspec.Struct, rename="camel"):
    app: str = ""
    version: str = ""
    image: str = ""
    format: str = ""
    size: JsonSize | None = None
    scale: str | float = "1"
    frame_tags: list[Tag] = []
    slices: list[Slice] = []


class JsonSheet(msgspec.Struct):
    frames: list[JsonFrame] | dict[str, JsonFrame]
    meta: Meta

    @property
    def listed(self) -> list[JsonFrame]:
        """The frames in order, each with its name, whichever the layout."""
        if isinstance(self.frames, list):
            return self.frames
        return [msgspec.structs.replace(each, filename=key) for key, each in self.frames.items()]


def read_layout(path: Path) -> JsonSheet | None:
    """Return None for JSON that is about something else, such as a level."""
    with about(path):
        data = read_bytes(path, LARGEST_JSON)
        is_layout = b'"frames"' in data and b'"sourceSize"' in data
        return fit(parse_json(data), JsonSheet) if is_layout else None


def described_frames(picture: Path, sheet: Animation) -> Animation | None:
    """Cut a sheet as the JSON beside it says. Return None if no such file is about this sheet."""
    paths = (picture.with_suffix(suffix) for suffix in (".json", ".JSON"))
    path = next(filter(Path.is_file, paths), None)
    if path is None or len(sheet.frames) > 1 or not (layout := read_layout(path)):
        return None
    with about(path):
        name = layout.meta.image.replace("\\", "/").rpartition("/")[2]
        named = name.lower() == picture.name.lower()
        if not named and os.path.isfile(picture.parent / name):  # noqa: PTH113
            return None
        size = layout.meta.size
        if size and (size.w, size.h) != sheet.size:
            if not named:
                return None
            raise FormatError(
                f"it describes a sheet of {size.w}x{size.h}, but {picture.name} is "
                f"{sheet.size[0]}x{sheet.size[1]}: export the two again"
            )
        return _cut(layout, sheet)


def _cut(layout: JsonSheet, sheet: Animation) -> Animation:
    listed = layout.listed
    sizes = [each.source_size or JsonSize(each.frame.w, each.frame.h) for each in listed]
    if not sizes or min(min(each.w, each.h) for each in sizes) < 1:
        raise FormatError("expected frames of at least one pixel")
    width, height = max(each.w for each in sizes), max(each.h for each in sizes)
    check_length(len(listed), width, height)
    pixels, palette, blank = sheet.frames[0], sheet.palette, 0
    if palette is not None and (palette[:, 3] == 0).any():
        blank = int(palette[:, 3].argmin())
    elif any((each.frame.w, each.frame.h) != (width, height) for each in listed):
        pixels, palette = sheet.rgba(0), None
    frames = np.full((len(listed), height, width, *pixels.shape[2:]), blank, np.uint8)
    for number, (entry, frame) in enumerate(zip(listed, frames, strict=True)):
        box, inset = entry.frame, entry.sprite_source_size or JsonRectangle(0, 0, 0, 0)
        w, h = (box.h, box.w) if entry.rotated else (box.w, box.h)
        part = np.rot90(pixels[box.y : box.y + h, box.x : box.x + w], int(entry.rotated))
        place = frame[inset.y : inset.y + box.h, inset.x : inset.x + box.w]
        if min(box.x, box.y, inset.x, inset.y) < 0 or part.shape[:2] != (box.h, box.w):
            raise FormatError(f"frame {number} lies outside the sheet")
        # With padding inside its cells, Aseprite lists a frame as larger than its source.
        pad = max(min(box.w - inset.w, box.h - inset.h), 0) // 2 if inset.w else 0
        part = part[pad : box.h - pad, pad : box.w - pad][: place.shape[0], : place.shape[1]]
        place[: part.shape[0], : part.shape[1]] = part
    tags = {
        tag.name: order
        for tag in layout.meta.frame_tags
        if (order := played(max(tag.first, 0), min(tag.last, len(listed) - 1), tag.direction))
    }
    keys = (key for each in layout.meta.slices for key in each.keys[:1])
    pivots = ((k.bounds.x + k.pivot.x, k.bounds.y + k.pivot.y) for k in keys if k.pivot)
    durations = tuple(each.duration if each.duration > 0 else DEFAULT_DURATION for each in listed)
    return Animation(frames, palette, durations, tags, next(pivots, None))
