"""The JSON that Aseprite writes beside a sprite sheet, in its hash layout or its array layout."""

import os
import re
from bisect import bisect_left
from pathlib import Path

import msgspec
import numpy as np

from workbench.errors import FormatError, about
from workbench.files import read_bytes
from workbench.formats.aseprite_chunks import AT_CORNER
from workbench.formats.json_files import fit, parse_json
from workbench.pixels.animation import DEFAULT_DURATION, Animation, check_length, played

LARGEST_JSON = 64 << 20
OUR_APP = "pixel-workbench"
# The number that ends a frame's name, as in "hero 12.aseprite".
FRAME_NUMBER = re.compile(r"(?<!\d)(\d{1,6})(\.[a-z]+)?$", re.ASCII | re.IGNORECASE)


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
    # Where a trimmed frame lies in the whole one, and the size of that.
    sprite_source_size: JsonRectangle | None = None
    source_size: JsonSize | None = None
    duration: int = DEFAULT_DURATION
    # The point to turn about, as shares of the whole frame's sides. PixiJS reads only `anchor`.
    anchor: JsonPoint | None = None
    pivot: JsonPoint | None = None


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
    data: str = ""
    keys: list[SliceKey]


class Meta(msgspec.Struct, rename="camel"):
    app: str = ""
    image: str = ""
    size: JsonSize | None = None
    frame_tags: list[Tag] = []
    slices: list[Slice] = []
    # In our own files, the name of the atlas that this is a sheet of.
    atlas: object = None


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
    own_pivots = _frame_pivots(listed, sizes)
    shifts = _aligning(own_pivots, len(listed))
    ends = [(x + size.w, y + size.h) for (x, y), size in zip(shifts, sizes, strict=True)]
    width, height = map(max, zip(*ends, strict=True))
    check_length(len(listed), width, height)
    pixels, palette, blank = sheet.frames[0], sheet.palette, 0
    if palette is not None and (palette[:, 3] == 0).any():
        blank = int(palette[:, 3].argmin())
    elif any((each.frame.w, each.frame.h) != (width, height) for each in listed):
        pixels, palette = sheet.rgba(0), None
    frames = np.full((len(listed), height, width, *pixels.shape[2:]), blank, np.uint8)
    for number, (entry, (x, y)) in enumerate(zip(listed, shifts, strict=True)):
        box, inset = entry.frame, entry.sprite_source_size or JsonRectangle(0, 0, 0, 0)
        w, h = (box.h, box.w) if entry.rotated else (box.w, box.h)
        part = np.rot90(pixels[box.y : box.y + h, box.x : box.x + w], int(entry.rotated))
        place = frames[number, y + inset.y :, x + inset.x :][: box.h, : box.w]
        if min(box.x, box.y, inset.x, inset.y) < 0 or part.shape[:2] != (box.h, box.w):
            raise FormatError(f"frame {number} lies outside the sheet")
        # With padding inside its cells, Aseprite lists a frame as larger than its source.
        pad = max(min(box.w - inset.w, box.h - inset.h), 0) // 2 if inset.w else 0
        part = part[pad : box.h - pad, pad : box.w - pad][: place.shape[0], : place.shape[1]]
        place[: part.shape[0], : part.shape[1]] = part
    numbers, tags = _original_numbers(listed, layout.meta.frame_tags), dict[str, tuple[int, ...]]()
    for tag in layout.meta.frame_tags:
        first, last = bisect_left(numbers, tag.first), bisect_left(numbers, tag.last + 1) - 1
        if order := played(first, last, tag.direction):
            tags.setdefault(tag.name, order)
    moved = {n: (x + shifts[n][0], y + shifts[n][1]) for n, (x, y) in own_pivots.items()}
    pivots = moved or _slice_pivots(layout.meta, numbers)
    durations = tuple(each.duration if each.duration > 0 else DEFAULT_DURATION for each in listed)
    return Animation(frames, palette, durations, tags, pivots)


def _original_numbers(listed: list[JsonFrame], tags: list[Tag]) -> list[int]:
    """Return the number by which tags and slices know each frame.

    A sheet may leave frames out, and then only the frames' names have their numbers. Those are used
    if they are Aseprite's default names, or if a tag reaches past the last frame.
    """
    places = list(range(len(listed)))
    matches = [FRAME_NUMBER.search(each.filename) for each in listed]
    numbers = [int(each[1]) for each in matches if each]
    if len(numbers) < len(listed) or numbers != sorted(set(numbers)):
        return places
    as_aseprite_names = listed[0].filename.lower().endswith((".ase", ".aseprite"))
    counts_from_one = numbers == [each + 1 for each in places]
    tags_overrun = any(tag.last >= len(listed) for tag in tags)
    return numbers if tags_overrun or (as_aseprite_names and not counts_from_one) else places


def _frame_pivots(listed: list[JsonFrame], sizes: list[JsonSize]) -> dict[int, tuple[float, float]]:
    """Return the frames' own pivots, each at the nearest corner or middle of a pixel."""
    pivots: dict[int, tuple[float, float]] = {}
    for number, (entry, size) in enumerate(zip(listed, sizes, strict=True)):
        if (share := entry.anchor or entry.pivot) and abs(share.x) + abs(share.y) < 1000:
            x, y = round(2 * share.x * size.w) / 2, round(2 * share.y * size.h) / 2
            pivots[number] = (x, y) if x % 1 == y % 1 else (x // 1, y // 1)
    return pivots


def _aligning(pivots: dict[int, tuple[float, float]], count: int) -> list[tuple[int, int]]:
    """Return how far to move each frame so that their pivots meet, as they do in an engine."""
    if len(pivots) < count:
        return [(0, 0)] * count
    pixels = np.floor(list(pivots.values())).astype(int)
    return [(x, y) for x, y in (pixels.max(axis=0) - pixels).tolist()]


def _slice_pivots(meta: Meta, numbers: list[int]) -> dict[int, tuple[float, float]]:
    for each in meta.slices:
        # Version 0.1.0 of the workbench wrote the exact point here.
        inset = 0 if meta.app == OUR_APP or AT_CORNER in each.data else 0.5
        if pivots := {
            bisect_left(numbers, key.frame): (box.x + at.x + inset, box.y + at.y + inset)
            for key in each.keys
            if (at := key.pivot) and (box := key.bounds).w
        }:
            return pivots
    return {}
