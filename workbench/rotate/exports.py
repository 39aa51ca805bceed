"""Turned frames as files: a sheet or an atlas for an engine, an Aseprite file, or a loop."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.errors import WorkbenchError
from workbench.formats.apng import encode_apng
from workbench.formats.atlases import Atlas, AtlasFrame, encode_atlas
from workbench.formats.conversion import fitted
from workbench.formats.godot import encode_sprite_frames
from workbench.formats.palette_files import renewed_palette_files
from workbench.formats.pictures import encode_frame, encode_gif, gif_delays
from workbench.formats.rif import encode_rif
from workbench.formats.sheets import ASEPRITE_SUFFIXES, suffix_of
from workbench.pixels.animation import Animation
from workbench.pixels.grids import Point
from workbench.pixels.palettes import RIKO4
from workbench.progress import Report, unreported
from workbench.rotate.aseprite_export import aseprite_of
from workbench.rotate.bake import MOST_BAKED_PIXELS
from workbench.rotate.half_tones import CHEQUERED, chequered
from workbench.rotate.reel import MILLISECONDS_PER_TURN, FrameStrip, Reel
from workbench.rotate.sheet_making import PlannedSheet, Spacing, pages, sprite_keys
from workbench.rotate.sprite import Patch, nearest

GODOT = ".tres"
SHEET_SUFFIXES, LOOP_SUFFIXES = (".png", GODOT, ".rif"), (".gif", ".apng")
SUFFIXES = (*SHEET_SUFFIXES, *LOOP_SUFFIXES, *ASEPRITE_SUFFIXES)
# The formats that have no partial transparency.
SOLID_SUFFIXES = ".gif", ".rif"
LARGEST_ZOOM, MOST_PADDING = 16, 64
# The side of the largest texture that nearly every phone takes.
ATLAS_SIDE = 4096
Note = Callable[[str], object]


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
    # These three make a Spacing. None takes what suits the export.
    trimmed: bool | None = None
    padding: int | None = None
    largest: int | None = None
    # What the names of the animations start with, if not the file's name.
    name: str = ""

    def __post_init__(self) -> None:
        if not 1 <= self.zoom <= LARGEST_ZOOM:
            raise WorkbenchError(f"expected a zoom of 1 to {LARGEST_ZOOM}, found {self.zoom}")
        if not 0 <= (self.padding or 0) <= MOST_PADDING:
            raise WorkbenchError(f"expected a padding of 0 to {MOST_PADDING}, found {self.padding}")
        if self.largest is not None and self.largest < 1:
            raise WorkbenchError(f"expected a largest size of 1 or more, found {self.largest}")

    def loops(self, path: Path) -> bool:
        return not self.separate and (self.animated or suffix_of(path) in LOOP_SUFFIXES)

    def is_sheet(self, path: Path) -> bool:
        return suffix_of(path) in SHEET_SUFFIXES and not (self.separate or self.animated)

    def spacing(self, path: Path, is_atlas: bool = False) -> Spacing:
        """One sprite's sheet is a plain grid, which any engine can cut up without the JSON."""
        trimmed = is_atlas or suffix_of(path) == GODOT if self.trimmed is None else self.trimmed
        padding = int(trimmed or is_atlas) if self.padding is None else self.padding
        return Spacing(trimmed, padding, self.largest or (ATLAS_SIDE if is_atlas else None))

    def strip(self, reel: Reel, path: Path) -> FrameStrip:
        reel = chequered(reel) if suffix_of(path) in SOLID_SUFFIXES else reel
        is_packed = self.packed and not self.loops(path)
        strip = FrameStrip(reel, self.name or path.stem, self.zoom, is_packed)
        check_pixels(len(strip.frames), strip.size)
        return strip


class Exported(NamedTuple):
    files: dict[Path, bytes]
    # What they hold, in a few words.
    summary: str


def output_paths(path: Path, options: ExportOptions, directions: int, frames: int) -> list[Path]:
    """Return the files that an export may write. With packing, it may leave some out."""
    suffix = suffix_of(path)
    if suffix in (".p8.png", ".p8.rom"):
        raise WorkbenchError(f"{path}: a {suffix} is a cart, and there is none to write into")
    known: Sequence[str] = SUFFIXES
    if options.animated or options.separate:
        known = (".png", *LOOP_SUFFIXES, *[".rif"] * (not options.animated))
    if suffix not in known:
        raise WorkbenchError(f"{path}: expected a name that ends in {', '.join(known)}")
    if suffix == GODOT:
        return sheet_paths(path)
    if options.loops(path) or suffix in ASEPRITE_SUFFIXES or directions * frames == 1:
        return [path]
    if not options.separate:
        return sheet_paths(path)
    digits = max(len(str(frames - 1)), 2)
    stems = (
        [f"{path.stem}_{each:02}" for each in range(directions)] if directions > 1 else [path.stem]
    )
    if frames > 1:
        stems = [f"{stem}_{each:0{digits}}" for stem in stems for each in range(frames)]
    return [*map(path.with_stem, stems), path.with_suffix(".json")]


def sheet_paths(path: Path) -> list[Path]:
    """Return a sheet's picture and its JSON, and then Godot's file if that is what `path` names."""
    if suffix_of(path) == GODOT:
        return [path.with_suffix(".png"), path.with_suffix(".json"), path]
    return [path, path.with_suffix(".json")]


def page_path(path: Path, page: int) -> Path:
    """Return the name of an atlas's sheet, counted from 0."""
    return path.with_stem(f"{path.stem}_{page + 1}") if page else path


def check_pixels(count: int, size: Point) -> None:
    if count * size[0] * size[1] > MOST_BAKED_PIXELS:
        raise WorkbenchError(
            f"{count} frames of about {size[0]}x{size[1]} are over the limit of "
            f"{MOST_BAKED_PIXELS:,} pixels: lower the zoom, or export fewer"
        )


def export(
    reel: Reel, path: Path, options: ExportOptions, note: Note, report: Report = unreported
) -> Exported:
    """Return what to write. `note` hears of anything that the format could not hold."""
    count, strip = reel.frame_count, options.strip(reel, path)
    paths = output_paths(path, options, len(reel.pictures), count)
    _note_chequers([strip], path, note)
    if options.loops(path):
        data, count = _loop(strip, path, note, report)
        files = {path: data}
    elif suffix_of(path) in ASEPRITE_SUFFIXES:
        files = {path: aseprite_of(strip)}
    elif options.separate and len(paths) > 1:
        files = dict(_numbered(strip, paths, note, report))
    else:
        sheet = fitted_sheet(strip, options.spacing(path))
        files = _sheet_files(sheet, paths, next(sprite_keys([strip])), note)
    files = _with_palettes(files)
    summary = f"{len(reel.pictures)} directions, " * (len(reel.pictures) > 1)
    summary += f"{count} frames, " * (count > 1)
    return Exported(files, summary + "{}x{}, pivot at {:g},{:g}".format(*strip.size, *strip.pivot))


def export_atlas(
    strips: Sequence[FrameStrip], path: Path, spacing: Spacing, note: Note
) -> Exported:
    """Put several sprites on one sheet. Those that overflow it go on NAME_2, and so on."""
    _note_chequers(strips, path, note)
    files, sizes = dict[Path, bytes](), []
    for number, sheet in enumerate(pages(strips, spacing)):
        names = (each.name for each in sheet.strips)
        sprites = dict(zip(names, sprite_keys(sheet.strips), strict=True))
        keys = {"atlas": path.stem, "sprites": sprites}
        files |= _sheet_files(sheet, sheet_paths(page_path(path, number)), keys, note)
        assert sheet.layout
        sizes.append("{}x{}".format(*sheet.layout.size))
    files = _with_palettes(files)
    return Exported(files, f"{len(strips)} sprite{'s' * (len(strips) > 1)} on {', '.join(sizes)}")


def _note_chequers(strips: Sequence[FrameStrip], path: Path, note: Note) -> None:
    if any(each.reel.is_chequered for each in strips):
        note(f"{path.name}: it has no partial transparency, so {CHEQUERED}")


def _with_palettes(files: dict[Path, bytes]) -> dict[Path, bytes]:
    """Replace any palette that an older picture left beside a RIF."""
    return files | {
        side: data for path in files for side, data in renewed_palette_files(path, RIKO4).items()
    }


def fitted_sheet(strip: FrameStrip, spacing: Spacing) -> PlannedSheet:
    """Plan one sprite's sheet, or say that it is too large."""
    sheet = PlannedSheet([strip], spacing)
    if not sheet.layout:
        advice = "export fewer" if spacing.trimmed else "trim them"
        raise WorkbenchError(
            f"{len(strip.frames)} frames of {strip.size[0]}x{strip.size[1]} do not fit on a sheet "
            f"of {spacing.largest}x{spacing.largest}: raise the largest size, or {advice}"
        )
    check_pixels(1, sheet.layout.size)
    return sheet


def _sheet_files(
    sheet: PlannedSheet, paths: Sequence[Path], own_keys: Mapping[str, object], note: Note
) -> dict[Path, bytes]:
    files, atlas = {paths[0]: _encoded(sheet.picture(), paths[0], note)}, sheet.atlas(paths[0].name)
    for path in paths[1:]:
        is_godots = suffix_of(path) == GODOT
        files[path] = encode_sprite_frames(atlas) if is_godots else encode_atlas(atlas, own_keys)
    return files


def _numbered(
    strip: FrameStrip, paths: Sequence[Path], note: Note, report: Report
) -> Iterator[tuple[Path, bytes]]:
    count, palette, listed = strip.reel.frame_count, strip.reel.file_palette, list[AtlasFrame]()
    names = [paths[each * count + n] for each in strip.packing.stored for n in range(count)]
    for name, frame, duration in zip(names, strip.frames, strip.durations, strict=True):
        report(len(listed), len(names))
        yield name, _encoded(Animation(strip.pixels(frame, False)[np.newaxis], palette), name, note)
        whole = (0, 0, *strip.size), (0, 0), strip.size
        listed.append(
            AtlasFrame(*whole, strip.pivot, duration, name.name, strip.points(len(listed)))
        )
    atlas = Atlas(
        names[0].name, strip.size, palette is not None, listed, strip.animations, strip.once
    )
    yield paths[-1], encode_atlas(atlas, next(sprite_keys([strip])))


def _encoded(still: Animation, path: Path, note: Note, seconds: Sequence[float] = (0.1,)) -> bytes:
    """Return a picture as a file. A GIF may be several frames, each below the last."""
    suffix = suffix_of(path)
    if suffix not in SOLID_SUFFIXES:
        return encode_frame(still)
    image, notes = fitted(still.picture(0), RIKO4 if suffix == ".rif" else None)
    for each in notes:
        note(f"{path.name}: {each}; a PNG would keep them")
    if suffix == ".rif":
        return encode_rif(image)
    height = image.height // len(seconds)
    frames = [image.crop(0, top, image.width, height) for top in range(0, image.height, height)]
    return encode_gif(frames, seconds)


def _loop(strip: FrameStrip, path: Path, note: Note, report: Report) -> tuple[bytes, int]:
    """Return a GIF or an APNG, and how many frames it has."""
    steps, palette = _loop_steps(strip.reel), strip.reel.file_palette
    check_pixels(len(steps), strip.size)
    timed = [
        Animation(strip.pixels(frame, False)[np.newaxis], palette, (duration,))
        for frame, duration in steps
    ]
    if suffix_of(path) != ".gif":
        return encode_apng(timed, report), len(steps)
    seconds = [duration / 1000 for _, duration in steps]
    if (count := int(np.count_nonzero(gif_delays(seconds)))) < len(steps):
        note(
            f"{path.name}: a GIF plays at most 50 frames a second, so it has {count} of the "
            f"{len(steps)} frames; an APNG would keep them"
        )
    column = Animation(np.concatenate([each.frames for each in timed], axis=1), palette)
    del timed
    return _encoded(column, path, note, seconds), count


def _loop_steps(reel: Reel) -> list[tuple[Patch, int]]:
    """One turn, with the animation playing a whole number of times. Durations are milliseconds."""
    durations, directions = reel.durations, len(reel.pictures)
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
