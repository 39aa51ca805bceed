"""From one picture file to another, with a note for everything that did not carry over."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from workbench.errors import FormatError, WorkbenchError, about
from workbench.files import read_bytes, same_file, write_atomic
from workbench.formats import p8, pictures, rif
from workbench.formats.cart import MAX_FILE_BYTES, SHEET_SIDE, sheet_of
from workbench.formats.rif import Layout
from workbench.formats.sheets import PICTURE_SUFFIXES, read_picture, suffix_of
from workbench.pixels.compare import differences, size_of
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8, RIKO4, Palette
from workbench.pixels.quantize import Picture, Quantized, count_slots, index_colours, quantize
from workbench.progress import Report, unreported

TARGET_SUFFIXES = (".png", ".rif", ".gif", ".bmp", ".p8")
FULL_COLOUR = {".png": pictures.encode_png, ".bmp": pictures.encode_bmp}


@dataclass(frozen=True)
class Options:
    layout: Layout = Layout.RIV2
    # The colours of a RIF, whether it is read or written.
    palette: Palette | None = None
    dither: bool = False
    repair: bool = True
    force: bool = False


def changes(result: Quantized) -> list[str]:
    """Say in words what fitting a picture to a palette did to it."""
    notes = []
    if result.changed_pixels:
        notes.append(
            f"{result.changed_pixels:,} of {result.image.pixels.size:,} pixels changed: "
            f"the palette lacks {result.changed_colours:,} of the picture's colours"
        )
    if result.hardened_pixels:
        notes.append(f"{result.hardened_pixels:,} partly transparent pixels became clear or solid")
    return notes


def export(picture: Picture, target: Path, options: Options) -> list[str]:
    """Write the format that the suffix names, and return notes on what was lost."""
    with about(target):
        data, notes = _encoded(picture, target, options)
    write_atomic(target, data)
    return notes


def _encoded(picture: Picture, target: Path, options: Options) -> tuple[bytes, list[str]]:
    suffix = _target_suffix(target)
    if suffix in FULL_COLOUR and options.palette is None:
        return FULL_COLOUR[suffix](picture), []
    own = RIKO4 if suffix == ".rif" and options.palette is None else options.palette
    image, notes = fitted(picture, PICO8 if suffix == ".p8" else own, options.dither)
    if suffix == ".p8":
        return _cart_with_sheet(_flattened(image, "a PICO-8 sheet", notes), target), notes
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
        result = quantize(picture, palette, dither)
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


def _cart_with_sheet(image: IndexedImage, target: Path) -> bytes:
    """An existing cart keeps its code, its sounds and whatever the picture does not cover."""
    if max(size_of(image)) > SHEET_SIDE:
        raise FormatError(f"a PICO-8 sheet is 128x128, found {image.width}x{image.height}")
    data = read_bytes(target, MAX_FILE_BYTES) if target.exists() else p8.write_p8(b"", b"")
    sheet = sheet_of(p8.read_p8(data).rom).pixels
    sheet[: image.height, : image.width] = image.pixels
    return p8.replace_sheet(data, sheet)


def convert(source: Path, target: Path, options: Options) -> list[str]:
    """Convert one file, and return notes on what was repaired or lost."""
    with about(target):
        _target_suffix(target)
        if same_file(source, target):
            raise WorkbenchError("this is the input itself: choose another name")
        if os.path.lexists(target) and not options.force:
            raise WorkbenchError("the file exists already: --force replaces it")
    notes: list[str] = []
    palette = RIKO4 if options.palette is None else options.palette
    picture = read_picture(source, palette, options.repair, notes.append)
    return notes + export(picture, target, options)


def files_under(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    """List the files with these suffixes in a folder and those below it, hidden ones aside."""

    def unreadable(error: OSError) -> None:
        raise WorkbenchError(f"{error.filename}: {error.strerror}")

    found = []
    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(path for path in found if suffix_of(path) in suffixes)


def convert_folder(
    source: Path, target: Path, suffix: str | None, options: Options, report: Report = unreported
) -> Iterator[tuple[Path, list[str] | WorkbenchError]]:
    """Convert each picture, going on past failures. Without a suffix, RIF and the rest swap."""
    pairs = _planned(source, target, suffix)
    if not pairs:
        raise WorkbenchError(f"{source}: found no pictures to convert")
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
            yield path, convert(path, output, options)
        except WorkbenchError as error:
            yield path, error


def _planned(source: Path, target: Path, suffix: str | None) -> list[tuple[Path, Path]]:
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
    return pairs
