"""Palette files, in each form that Lospec gives, and the one that can lie beside a RIF."""

import re
import struct
from contextlib import suppress
from pathlib import Path

import numpy as np

from workbench.errors import FormatError, WorkbenchError, about
from workbench.files import read_bytes
from workbench.formats.pictures import SIGNATURES, decode_still
from workbench.formats.rif import SLOTS
from workbench.pixels.palettes import PICO8, RIKO4, RIKO4_JANUARY_2017, Palette

PALETTE_SUFFIXES = (".hex", ".gpl", ".pal", ".txt", ".png", ".ase")
SWATCHES = b"ASEF"
# How Lospec names a palette's pictures.
STRIP_NAME = re.compile(r"-(1|8|32)x\.png$", re.IGNORECASE)
LARGEST_PALETTE_FILE = 2**20
# By the name on the command line: the name in the window, and the colours.
BUILT_IN = {
    "riko4": ("Riko4", RIKO4),
    "riko4-2017": ("Riko4, January 2017", RIKO4_JANUARY_2017),
    "pico8": ("PICO-8", PICO8),
}

# Paint.NET puts two digits of alpha in front.
HEX_COLOUR = re.compile(r"(?:#|0x|[0-9a-f]{2})?([0-9a-f]{6})", re.IGNORECASE)
DECIMAL_COLOUR = re.compile(r"([0-9]{1,3})\s+([0-9]{1,3})\s+([0-9]{1,3})(?:\s.*)?")

NumberedLine = tuple[int, str]


def decode_palette(data: bytes) -> Palette:
    """Return every colour of the file, whose start tells its format."""
    if data.startswith(SIGNATURES):
        return _colours_of_picture(data)
    if data.startswith(SWATCHES):
        return _swatches(data)
    text = data.decode("utf-8-sig", errors="replace")
    lines = [(n, line.strip()) for n, line in enumerate(text.splitlines(), 1) if line.strip()]
    first = lines[0][1].lower() if lines else ""
    if first == "gimp palette":
        notes = ("#", "name:", "columns:", "channels:")
        colours = [_decimal(line) for line in lines[1:] if not line[1].lower().startswith(notes)]
    elif first == "jasc-pal":
        colours = [_decimal(line) for line in lines[3:]]
        if len(lines) > 2 and lines[2][1].lstrip("0") != str(len(colours)):
            raise FormatError(f"expected {lines[2][1][:20]} colours, found {len(colours)}")
    else:
        colours = [_hexadecimal(line) for line in lines if not line[1].startswith(";")]
    if not colours:
        raise FormatError("expected a palette, found no colours")
    return np.array(colours, np.uint8)


def _colours_of_picture(data: bytes) -> Palette:
    """Take each colour where it first appears, in reading order."""
    rgba = decode_still(data).rgba(0).reshape(-1, 4)
    colours = rgba[rgba[:, 3] > 0, :3]
    firsts = np.sort(np.unique(colours @ (1 << 16, 1 << 8, 1), return_index=True)[1])
    if not 1 <= len(firsts) <= 256:
        raise FormatError(f"expected a picture of 1 to 256 colours, found {len(firsts):,}")
    return np.asarray(colours[firsts])


def _swatches(data: bytes) -> Palette:
    """Adobe's format: blocks of a kind and a length. A colour's has a name, a model and floats."""
    colours, offset = [], 12
    try:
        while offset < len(data):
            kind, length = struct.unpack_from(">HI", data, offset)
            if kind == 1:
                (letters,) = struct.unpack_from(">H", data, offset + 6)
                model, *channels = struct.unpack_from(">4s3f", data, offset + 8 + 2 * letters)
                if model != b"RGB ":
                    raise FormatError(f"expected RGB swatches, found {model.decode('latin-1')}")
                colours.append(channels)
            offset += 6 + length
    except struct.error as error:
        raise FormatError("the swatches end early") from error
    if not colours:
        raise FormatError("expected a palette, found no colours")
    return np.array(np.rint(np.nan_to_num(colours).clip(0, 1) * 255), np.uint8)


def _decimal(line: NumberedLine) -> list[int]:
    match = DECIMAL_COLOUR.fullmatch(line[1])
    if not match or any(int(channel) > 255 for channel in match.groups()):
        raise _unreadable(line, "red, green and blue from 0 to 255")
    return [int(channel) for channel in match.groups()]


def _hexadecimal(line: NumberedLine) -> list[int]:
    if not (match := HEX_COLOUR.fullmatch(line[1])):
        raise _unreadable(line, "a colour such as 1D2B52, or a GIMP or JASC header, in UTF-8")
    return list(bytes.fromhex(match[1]))


def _unreadable(line: NumberedLine, expected: str) -> FormatError:
    return FormatError(f"line {line[0]}: expected {expected}, found {line[1][:30]!r}")


def load_palette(path: Path) -> tuple[Palette, str]:
    """Return 16 slots, and a remark if the file had another number of colours."""
    with about(path):
        colours = decode_palette(read_bytes(path, LARGEST_PALETTE_FILE))
    remark = ""
    if len(colours) != SLOTS:
        remedy = "the first 16 are used" if len(colours) > SLOTS else "the last fills the rest"
        remark = f"{path.name} has {len(colours)} colours for 16 slots: {remedy}"
    return colours.take(range(SLOTS), axis=0, mode="clip"), remark


def is_palette_file(path: Path) -> bool:
    """Tell whether a file is meant as a palette.

    A .png or an .ase may just as well be a picture.
    """
    suffix = path.suffix.lower()
    if suffix == ".ase" and path.is_file():
        with about(path), path.open("rb") as file:
            return file.read(len(SWATCHES)) == SWATCHES
    return bool(STRIP_NAME.search(path.name)) if suffix == ".png" else suffix in PALETTE_SUFFIXES


def palette_path(rif: Path) -> Path:
    return rif.with_name(f"{rif.name}.hex")


def palette_beside(rif: Path, otherwise: Palette) -> Palette:
    """Return the colours that were saved with a RIF, if any were."""
    return load_palette(palette_path(rif))[0] if palette_path(rif).is_file() else otherwise


def palette_files(rif: Path, palette: Palette) -> dict[Path, bytes]:
    """Return the files that keep a RIF's colours: for us to read, and for Riko4 to run."""
    digits = "".join(f"{colour.tobytes().hex()}\n" for colour in palette)
    rows = "".join(f"  {{{red}, {green}, {blue}}},\n" for red, green, blue in palette.tolist())
    lua = f"-- Run this with dofile before you draw the picture.\ngpu.blitPalette({{\n{rows}}})\n"
    return {palette_path(rif): digits.encode(), rif.with_name(f"{rif.name}.lua"): lua.encode()}


def renewed_palette_files(target: Path, palette: Palette) -> dict[Path, bytes]:
    """Return new contents for any palette files beside a RIF that hold other colours.

    Left as they are, they would give the new picture an older one's colours.
    """
    if target.suffix.lower() != ".rif":
        return {}
    with suppress(WorkbenchError):
        if np.array_equal(palette_beside(target, palette), palette):
            return {}
    return {path: data for path, data in palette_files(target, palette).items() if path.exists()}
