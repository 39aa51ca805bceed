"""Turned frames as files: a sheet with JSON in Aseprite's layout, numbered files, or a loop."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np

from workbench.errors import WorkbenchError
from workbench.formats import aseprite_json as aseprite
from workbench.formats.apng import encode_apng
from workbench.formats.conversion import fitted
from workbench.formats.pictures import encode_frame, encode_gif
from workbench.formats.rif import encode_rif
from workbench.formats.sheets import suffix_of
from workbench.pixels.animation import AlphaPalette, Animation
from workbench.pixels.palettes import RIKO4
from workbench.progress import Report, unreported
from workbench.rotate.bake import MOST_BAKED_PIXELS, Bake, Packing, pack_directions
from workbench.rotate.selection import Clip
from workbench.rotate.sprite import CLEAR, Bounds, Patch, enclosing, nearest, rgba_of

SUFFIXES = (".png", ".gif", ".apng", ".rif")
LOOP_SUFFIXES = (".gif", ".apng")
JSON_VERSION = "1"
MILLISECONDS_PER_TURN = 2000
FRAMES_PER_ROW = 8
LARGEST_ZOOM = 16


@dataclass(frozen=True)
class ExportOptions:
    # Each pixel becomes a square of this side.
    zoom: int = 1
    # Whether a sheet leaves out the directions that flips and quarter turns can make.
    packed: bool = False
    # Whether each frame gets a file of its own.
    separate: bool = False
    # Whether a .png is a loop, as a .gif and an .apng always are.
    animated: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.zoom <= LARGEST_ZOOM:
            raise WorkbenchError(f"expected a zoom of 1 to {LARGEST_ZOOM}, found {self.zoom}")

    def loops(self, path: Path) -> bool:
        return not self.separate and (self.animated or suffix_of(path) in LOOP_SUFFIXES)


@dataclass(frozen=True, eq=False)
class Reel:
    """What is exported: the frames of one direction, or of all."""

    clip: Clip
    palette: AlphaPalette
    pictures: list[list[Patch]]
    # Each direction's angle, in turns.
    angles: list[float]
    reuse: str = "none"

    @classmethod
    def of(cls, bake: Bake) -> "Reel":
        angles = [number / len(bake.pictures) for number in range(len(bake.pictures))]
        return cls(bake.clip, bake.palette, bake.pictures, angles, bake.setup.reuse)

    @property
    def bounds(self) -> Bounds:
        return enclosing(frame.bounds for frames in self.pictures for frame in frames)


def output_paths(path: Path, options: ExportOptions, directions: int, frames: int) -> list[Path]:
    """Return the files that an export may write. With packing, it may leave some out."""
    suffix = suffix_of(path)
    if suffix in (".p8.png", ".p8.rom"):
        raise WorkbenchError(f"{path}: a {suffix} is a cart, and there is none to write into")
    if suffix not in SUFFIXES or (options.animated and suffix == ".rif"):
        known = SUFFIXES[: -1 if options.animated else None]
        raise WorkbenchError(f"{path}: expected a name that ends in {', '.join(known)}")
    if options.loops(path) or directions * frames == 1:
        return [path]
    if not options.separate:
        return [path, path.with_suffix(".json")]
    digits = max(len(str(frames - 1)), 2)
    stems = (
        [f"{path.stem}_{each:02}" for each in range(directions)] if directions > 1 else [path.stem]
    )
    if frames > 1:
        stems = [f"{stem}_{each:0{digits}}" for stem in stems for each in range(frames)]
    return [*map(path.with_stem, stems), path.with_suffix(".json")]


def export(
    reel: Reel,
    path: Path,
    options: ExportOptions,
    note: Callable[[str], object],
    report: Report = unreported,
) -> dict[Path, bytes]:
    """Return what to write. `note` hears of colours that the format could not hold."""
    count = len(reel.clip.frames)
    paths = output_paths(path, options, len(reel.pictures), count)
    printer = _Printer(reel, options.zoom, note)
    if options.loops(path):
        frames, durations = zip(*_loop(reel), strict=True)
        return {path: printer.loop(frames, durations, reel.bounds, path, report)}
    packing = pack_directions(reel.pictures, reel.reuse if options.packed else "none")
    stored = [frame for direction in packing.stored for frame in reel.pictures[direction]]
    cell = enclosing(frame.bounds for frame in stored)
    if options.separate and len(paths) > 1:
        names = [paths[each * count + n] for each in packing.stored for n in range(count)]
        files, columns = {}, 0
        for done, (name, frame) in enumerate(zip(names, stored, strict=True)):
            report(done, len(names))
            files[name] = printer.encoded(printer.sheet([frame], cell, 1), name)
    else:
        columns = count if count > 1 else min(len(stored), FRAMES_PER_ROW)
        files = {path: printer.encoded(printer.sheet(stored, cell, columns), path)}
    if len(paths) > 1:
        indexed = printer.slots is not None
        files[paths[-1]] = _describe(reel, packing, cell, columns, list(files), options, indexed)
    return files


def _loop(reel: Reel) -> list[tuple[Patch, int]]:
    """One turn, with the animation playing a whole number of times. Durations are milliseconds."""
    durations, directions = reel.clip.durations, len(reel.pictures)
    if directions == 1:
        return list(zip(reel.pictures[0], durations, strict=True))
    if len(durations) == 1:
        durations = (MILLISECONDS_PER_TURN,)
    plays = math.ceil(MILLISECONDS_PER_TURN / sum(durations))
    frame_ends = np.cumsum(durations * plays)
    turn_ends = np.array([nearest(frame_ends[-1] * n / directions) for n in range(directions)][1:])
    # A turn waits for a frame that ends at about the same time, so that no step is a mere flash.
    closest = frame_ends[abs(turn_ends[:, np.newaxis] - frame_ends).argmin(axis=1)]
    near = abs(closest - turn_ends) < min(20, frame_ends[-1] / directions / 2)
    turn_ends = np.where(near, closest, turn_ends)
    ends = np.union1d(frame_ends, turn_ends)
    turns, frames = np.searchsorted(turn_ends, ends), np.searchsorted(frame_ends, ends)
    steps = zip(turns, frames % len(durations), np.diff(ends, prepend=0).tolist(), strict=True)
    return [(reel.pictures[turn][frame], length) for turn, frame, length in steps]


class _Printer:
    """Makes pictures of a reel's frames, in the source's own palette if it has one."""

    def __init__(self, reel: Reel, zoom: int, note: Callable[[str], object]) -> None:
        self.zoom, self.note = zoom, note
        self.palette, self.slots = reel.palette, _clear_slot(reel)
        # What each colour is written as. The last entry is for CLEAR.
        self.inks = rgba_of(np.append(np.arange(len(self.palette)), CLEAR), self.palette)
        if self.slots is not None:
            self.inks = np.append(np.arange(len(self.palette)), self.slots).astype(np.uint8)
            self.palette = np.pad(self.palette, ((0, int(self.slots == len(self.palette))), (0, 0)))
            self.palette[self.slots, 3] = 0

    def _check_size(self, count: int, cell: Bounds) -> tuple[int, int]:
        width, height = cell[2] - cell[0], cell[3] - cell[1]
        if count * width * height * self.zoom**2 > MOST_BAKED_PIXELS:
            raise WorkbenchError(
                f"{count} frames of {width * self.zoom}x{height * self.zoom} are over the limit of "
                f"{MOST_BAKED_PIXELS:,} pixels: lower the zoom, or export fewer"
            )
        return width * self.zoom, height * self.zoom

    def sheet(self, frames: Sequence[Patch], cell: Bounds, columns: int) -> Animation:
        width, height = self._check_size(len(frames), cell)
        shape = math.ceil(len(frames) / columns) * height, columns * width, *self.inks.shape[1:]
        sheet = np.full(shape, self.inks[CLEAR], np.uint8)
        for number, frame in enumerate(frames):
            x, y = number % columns * width, number // columns * height
            pixels = self.inks[frame.within(cell)]
            sheet[y : y + height, x : x + width] = pixels.repeat(self.zoom, 0).repeat(self.zoom, 1)
        return Animation(sheet[np.newaxis], None if self.slots is None else self.palette)

    def encoded(self, still: Animation, path: Path, seconds: Sequence[float] = (0.1,)) -> bytes:
        """Return a picture as a file. A GIF may be several frames, each below the last."""
        suffix = suffix_of(path)
        if suffix not in (".gif", ".rif"):
            return encode_frame(still)
        image, notes = fitted(still.picture(0), RIKO4 if suffix == ".rif" else None)
        for each in notes:
            self.note(f"{path.name}: {each}; a PNG would keep them")
        if suffix == ".rif":
            return encode_rif(image)
        height = image.height // len(seconds)
        frames = [image.crop(0, top, image.width, height) for top in range(0, image.height, height)]
        return encode_gif(frames, seconds)

    def loop(
        self,
        frames: Sequence[Patch],
        durations: Sequence[int],
        cell: Bounds,
        path: Path,
        report: Report,
    ) -> bytes:
        column = self.sheet(frames, cell, 1)
        if suffix_of(path) == ".gif":
            return self.encoded(column, path, [each / 1000 for each in durations])
        pages = np.split(column.frames, len(frames), axis=1)
        timed = zip(pages, durations, strict=True)
        return encode_apng([replace(column, frames=a, durations=(b,)) for a, b in timed], report)


def _clear_slot(reel: Reel) -> int | None:
    """Return the slot that stands for transparency in an indexed export, or None to use RGBA."""
    if not reel.clip.indexed:
        return None
    used = np.zeros(257, np.bool_)
    for frames in reel.pictures:
        for frame in frames:
            used[frame.cells] = True
    spare = [reel.clip.clear_slot, len(reel.palette), *range(256)]
    return next((slot for slot in spare if slot not in (None, 256) and not used[slot]), None)


def _describe(
    reel: Reel,
    packing: Packing,
    cell: Bounds,
    columns: int,
    files: list[Path],
    options: ExportOptions,
    indexed: bool,
) -> bytes:
    """Return the sheet's JSON. With no `columns`, each frame is one of `files`."""
    (left, top, right, bottom), zoom, count = cell, options.zoom, len(reel.clip.frames)
    width, height = (right - left) * zoom, (bottom - top) * zoom
    whole, stem = aseprite.JsonRectangle(0, 0, width, height), files[0].stem
    step = nearest(MILLISECONDS_PER_TURN / len(reel.pictures))
    frames = []
    for number in range(len(packing.stored) * count):
        direction, frame = packing.stored[number // count], number % count
        row, column = divmod(number, columns) if columns else (0, 0)
        name = f"{stem} {direction}{f' {frame}' * (count > 1)}" if columns else files[number].name
        entry = aseprite.JsonFrame(
            filename=name,
            frame=aseprite.JsonRectangle(column * width, row * height, width, height),
            sprite_source_size=whole,
            source_size=aseprite.JsonSize(width, height),
            duration=reel.clip.durations[frame] if count > 1 else step,
        )
        frames.append(entry)
    tags = [
        aseprite.Tag(f"{reel.angles[direction] * 360:g}", place * count, (place + 1) * count - 1)
        for place, direction in enumerate(packing.stored)
    ]
    x, y = ((reel.pictures[0][0].inset - edge) * zoom for edge in (left, top))
    pivot = aseprite.JsonPoint(x, y) if x % 1 else aseprite.JsonPoint(int(x), int(y))
    rows = math.ceil(len(frames) / columns) if columns else 1
    meta = aseprite.Meta(
        app=aseprite.OUR_APP,
        version=JSON_VERSION,
        image=files[0].name,
        format="I8" if indexed else "RGBA8888",
        size=aseprite.JsonSize(max(columns, 1) * width, rows * height),
        scale=str(zoom),
        frame_tags=tags if count > 1 else [aseprite.Tag("turn", 0, len(frames) - 1)],
        slices=[aseprite.Slice(name="pivot", keys=[aseprite.SliceKey(0, whole, pivot)])],
    )
    layout = msgspec.to_builtins(aseprite.JsonSheet(frames, meta))
    layout["meta"]["directions"] = [
        {
            "angle": angle,
            "frame": place * count,
            "transpose": symmetry.swap,
            "flipX": symmetry.flip_x,
            "flipY": symmetry.flip_y,
        }
        for angle, (place, symmetry) in zip(reel.angles, packing.recipes, strict=True)
    ]
    return json.dumps(layout, indent=1).encode() + b"\n"
