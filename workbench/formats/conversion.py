"""From one picture file to another, with a note for everything that did not carry over."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from workbench.errors import FormatError, WorkbenchError, about
from workbench.files import read_bytes, same_file
from workbench.formats import p8, pictures, rif
from workbench.formats.cart import MAX_FILE_BYTES, SHEET_SIDE, sheet_of
from workbench.formats.outputs import Outputs
from workbench.formats.palette_files import renewed_palette_files
from workbench.formats.rif import Layout
from workbench.formats.sheets import PICTURE_SUFFIXES, read_picture, suffix_of
from workbench.pixels.compare import differences, size_of
from workbench.pixels.fitting import Fitting
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8, RIKO4, Palette
from workbench.pixels.quantize import Picture, Quantized, count_slots, index_colours, quantize
from workbench.progress import Report, unreported

TARGET_SUFFIXES = (".png", ".rif", ".gif", ".bmp", ".p8")
# From this row of pixels down, the sheet is also the map: two of them to each of its rows from 32.
FIRST_SHARED_ROW = 64
USES_MAP = re.compile(rb"\b(?:map|mapdraw|mget|mset|tline)\b|#include")
MERGES_SHOWN = 6
FULL_COLOUR = {".png": pictures.encode_png, ".bmp": pictures.encode_bmp}


@dataclass(frozen=True)
class Options:
    layout: Layout = Layout.RIV2
    # The colours of a RIF, whether it is read or written.
    palette: Palette | None = None
    dither: bool = False
    repair: bool = True
    # Whether a picture may replace the map cells that share the lower half of a cart's sheet.
    over_map: bool = False


class CoversMap(WorkbenchError):
    """The picture would replace part of a cart's level."""


def changes(result: Quantized) -> list[str]:
    """Say in words what fitting a picture to a palette did to it."""
    notes = []
    if result.changed_pixels:
        notes.append(
            f"{result.changed_pixels:,} of {result.image.pixels.size:,} pixels changed: "
            f"the palette lacks {result.changed_colours:,} of the picture's colours"
        )
    for slot, colours in list(result.merged.items())[:MERGES_SHOWN]:
        names = [colour.hex().upper() for colour in colours[:MERGES_SHOWN]]
        last = f"{more} more" if (more := len(colours) - len(names)) else names.pop()
        notes.append(f"{', '.join(names)} and {last} were merged into slot {slot}")
    if (more := len(result.merged) - MERGES_SHOWN) > 0:
        notes.append(f"colours were merged in {more} more of the slots")
    if result.hardened_pixels:
        notes.append(f"{result.hardened_pixels:,} partly transparent pixels became clear or solid")
    return notes


def files_for(
    picture: Picture, target: Path, options: Options, note: Callable[[str], object]
) -> dict[Path, bytes]:
    """Return what to write, in the suffix's format. `note` hears of what was lost or touched."""
    with about(target):
        data, notes = _encoded(picture, target, options)
    beside = renewed_palette_files(target, RIKO4 if options.palette is None else options.palette)
    notes += [f"{path.name} held other colours, and now holds these" for path in beside]
    for each in notes:
        note(each)
    return {target: data, **beside}


def _encoded(picture: Picture, target: Path, options: Options) -> tuple[bytes, list[str]]:
    suffix = _target_suffix(target)
    if suffix in FULL_COLOUR and options.palette is None:
        return FULL_COLOUR[suffix](picture), []
    own = RIKO4 if suffix == ".rif" and options.palette is None else options.palette
    image, notes = fitted(picture, PICO8 if suffix == ".p8" else own, options.dither)
    if suffix == ".p8":
        flat = _flattened(image, "a PICO-8 sheet", notes)
        return _cart_with_sheet(flat, target, options.over_map, notes), notes
    if suffix == ".rif":
        if options.layout is Layout.RIF1:
            image = _flattened(image, "the old RIF layout", notes)
        return rif.encode_rif(image, options.layout), notes
    return (pictures.encode_gif([image]) if suffix == ".gif" else FULL_COLOUR[suffix](image)), notes


def _target_suffix(target: Path) -> str:
    if (suffix := suffix_of(target)) not in TARGET_SUFFIXES:
        raise WorkbenchError(
            f"expected a name that ends in one of {' '.join(TARGET_SUFFIXES)}, "
            f"found {suffix or 'no suffix'}"
        )
    return suffix


def fitted(
    picture: Picture, palette: Palette | None, dither: bool = False
) -> tuple[IndexedImage, list[str]]:
    """Index a picture in this palette, or with None, in its own colours. Also say what changed."""
    if palette is not None:
        result = Fitting(dither).apply(picture, palette)
        return result.image, changes(result)
    image = index_colours(picture)
    if len(image.palette) == 256 and image.mask is not None and count_slots(image).all():
        # A GIF needs a slot for transparency.
        image = quantize(picture, np.delete(image.palette, count_slots(image).argmin(), 0)).image
    count = 0 if image is picture else differences(picture, image)[1]
    return image, [f"{count:,} pixels changed to fit 256 solid colours"] if count else []


def _flattened(image: IndexedImage, holder: str, notes: list[str]) -> IndexedImage:
    if image.mask is None or not (count := np.count_nonzero(image.mask)):
        return image
    notes.append(f"transparency is lost: {holder} has no mask, so {count:,} pixels became slot 0")
    return IndexedImage(image.pixels * ~image.mask, image.palette)


def _cart_with_sheet(image: IndexedImage, target: Path, over_map: bool, notes: list[str]) -> bytes:
    """Return a cart with the picture on its sheet.

    An existing cart keeps its code, its sounds and whatever the picture does not cover.
    """
    if max(size_of(image)) > SHEET_SIDE:
        raise FormatError(f"a PICO-8 sheet is 128x128, found {image.width}x{image.height}")
    data = read_bytes(target, MAX_FILE_BYTES) if target.exists() else p8.write_p8(b"", b"")
    cart = p8.read_p8(data)
    old = sheet_of(cart.rom).pixels
    sheet = old.copy()
    sheet[: image.height, : image.width] = image.pixels
    changed = np.flatnonzero((sheet != old)[FIRST_SHARED_ROW:].any(axis=1)) // 2 + 32
    if changed.size and target.exists():
        rows = f"map rows {changed[0]} to {changed[-1]}"
        has_map = any(cart.rom[0x2000:0x3000]) or USES_MAP.search(cart.code)
        if has_map and old[FIRST_SHARED_ROW:].any() and not over_map:
            raise CoversMap(
                f"the picture would change {rows}, which share the sheet's lower half and are in "
                f"use. Crop it to {FIRST_SHARED_ROW} pixels high to keep them"
            )
        notes.append(f"{rows} changed too, since they share the sheet's lower half")
    return p8.replace_sheet(data, sheet)


def outputs_for(target: Path, reads: Sequence[Path], force: bool) -> Outputs:
    with about(target):
        is_cart = _target_suffix(target) == ".p8"
    return Outputs([target], reads, force, [target] * is_cart)


def convert(
    source: Path, target: Path, options: Options, note: Callable[[str], object]
) -> dict[Path, bytes]:
    """Return what to write for one file. `note` hears of what was repaired or lost."""
    return files_for(
        read_picture(source, options.palette, options.repair, note), target, options, note
    )


def files_under(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    """List the files with these suffixes in a folder and those below it, hidden ones aside."""

    def unreadable(error: OSError) -> None:
        raise WorkbenchError(f"{error.filename}: {error.strerror}")

    found = []
    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(path for path in found if suffix_of(path) in suffixes)


def convert_all(
    pairs: Sequence[tuple[Path, Path]], options: Options, force: bool, report: Report = unreported
) -> Iterator[list[str] | WorkbenchError]:
    """Convert each source to its target, going on past failures. Yield notes, or the error."""
    # In lower case, since some file systems ignore it.
    taken = {os.path.realpath(path).lower(): f"the input {path}" for path, _ in pairs}
    for done, (path, output) in enumerate(pairs):
        report(done, len(pairs))
        try:
            key = os.path.realpath(output).lower()
            if key in taken:
                raise WorkbenchError(f"{path}: converting it would replace {taken[key]}")
            taken[key] = f"the result of {path}"
            with about(output.parent):
                output.parent.mkdir(parents=True, exist_ok=True)
            outputs, notes = outputs_for(output, [path], force), list[str]()
            backups = outputs.write(convert(path, output, options, notes.append))
            yield notes + backups
        except WorkbenchError as error:
            yield error


def plan_folder(source: Path, target: Path, suffix: str | None) -> list[tuple[Path, Path]]:
    """Pair each picture with its result. Without a suffix, RIF and the rest swap."""
    pairs = []
    results = target.resolve()
    nested = source.resolve() in results.parents
    for path in files_under(source, PICTURE_SUFFIXES):
        old = suffix_of(path)
        name = path.name[: -len(old)] + (suffix or (".png" if old == ".rif" else ".rif"))
        output = target / path.parent.relative_to(source) / name
        earlier_result = nested and results in path.resolve().parents
        if not (earlier_result or same_file(path, output)):
            pairs.append((path, output))
    if not pairs:
        raise WorkbenchError(f"{source}: found no pictures to convert")
    return pairs
