"""A PICO-8 cart from any kind of file, with its includes in place."""

import codecs
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.errors import FormatError, WorkbenchError, about
from workbench.files import read_bytes
from workbench.formats import cart_includes
from workbench.formats.p8 import P8, SIGNATURE, read_p8, replace_code, replace_rom, sheet_bytes
from workbench.formats.p8_binary import (
    PNG_MAGIC,
    read_png,
    read_rom,
    replace_in_png,
    replace_in_rom,
)
from workbench.formats.reach import OutsideProject
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8

CART_SUFFIXES = (".p8", ".p8.png", ".p8.rom")
MAX_FILE_BYTES = 4 << 20
# PICO-8 stops at 65,535, but carts that a minifier has yet to shrink are longer.
MAX_CODE_BYTES = 1 << 20
MAX_INCLUDES = 1000
SHEET_SIDE = 128


class Stretch(NamedTuple):
    """Lines of the code, from `line` on, that come from `path`, from `file_line` on."""

    line: int
    path: Path
    file_line: int


@dataclass(frozen=True)
class Cart:
    path: Path
    # Memory from 0 to 0x42ff: sheet, map, flags, music and sounds.
    rom: bytes
    # P8SCII, with includes expanded and LF between lines.
    code: bytes
    stretches: tuple[Stretch, ...]

    @property
    def sources(self) -> tuple[Path, ...]:
        """The cart's own file, then those it includes."""
        return tuple(dict.fromkeys(stretch.path for stretch in self.stretches))

    def origin(self, line: int) -> tuple[Path, int]:
        """Map a line of `code` to the file and line that an editor shows. Both count from 1."""
        index = bisect_right(self.stretches, line, key=lambda stretch: stretch.line)
        stretch = self.stretches[max(index - 1, 0)]
        return stretch.path, stretch.file_line + line - stretch.line

    def sheet(self) -> IndexedImage:
        return sheet_of(self.rom)


def sheet_of(rom: bytes) -> IndexedImage:
    packed = np.frombuffer(rom, np.uint8, 0x2000).reshape(128, 64)
    return IndexedImage(np.dstack([packed & 15, packed >> 4]).reshape(128, 128), PICO8)


def with_sheet(rom: bytes, pixels: NDArray[np.uint8]) -> bytes:
    packed = sheet_bytes(pixels)
    return packed + rom[len(packed) :]


def read_cart_file(path: Path) -> P8:
    """Read one file without following its includes, which is enough for its sprites and sounds."""
    data = read_bytes(path, MAX_FILE_BYTES)
    with about(path):
        return decode_cart(path, data)


def _is_picture(path: Path, data: bytes) -> bool:
    return data.startswith(PNG_MAGIC) or path.suffix.lower() == ".png"


def is_binary(path: Path, data: bytes) -> bool:
    """Tell whether a cart's file holds its code compressed."""
    return _is_picture(path, data) or path.suffix.lower() == ".rom"


def decode_cart(path: Path, data: bytes) -> P8:
    if not data and path.suffix.lower() != ".lua":
        raise FormatError("the file is empty")
    if not is_binary(path, data):
        return read_p8(data)
    return read_png(data) if _is_picture(path, data) else read_rom(data)


def replace_cart(path: Path, data: bytes, own: P8) -> bytes:
    """Return a cart's file with other code and memory, and everything else as it was."""
    if not is_binary(path, data):
        return replace_rom(replace_code(data, own.code), own.rom)
    return (replace_in_png if _is_picture(path, data) else replace_in_rom)(data, own.rom, own.code)


def is_cart(data: bytes) -> bool:
    """Tell whether this is a .p8 file, or a picture with a cart hidden in it."""
    if not data.startswith(PNG_MAGIC):
        return data.removeprefix(codecs.BOM_UTF8).lstrip().lower().startswith(SIGNATURE)
    try:
        code = read_png(data).code
    except FormatError:
        return False
    # The low bits of any picture of that size read as something.
    return len(set(code)) > 8 and any(word in code for word in (b"function", b"end", b"goto"))


def is_cart_file(path: Path) -> bool:
    """Tell whether a file holds a cart.

    A file that is named as a cart counts as one, even if it is damaged.
    """
    with about(path):
        size = path.stat().st_size if path.is_file() else 0
        if not 0 < size <= MAX_FILE_BYTES:
            return False
        return path.name.lower().endswith(CART_SUFFIXES) or is_cart(path.read_bytes())


def load_cart(path: Path) -> Cart:
    """Read a .p8, .p8.png or .p8.rom cart, or bare code."""
    own = read_cart_file(path)
    with about(path):
        if not own.code.strip() and path.suffix.lower() == ".lua":
            raise FormatError("the file is empty")
        return with_includes(path, own)


def included_files(path: Path) -> list[Path]:
    """Return the files that a cart's `#include` lines name, even if the cart does not load."""
    found = []
    with suppress(WorkbenchError):
        for _, name, _ in cart_includes.directives(read_cart_file(path).code):
            found.append(path.parent / name.replace("\\", "/"))
            with suppress(WorkbenchError, OSError):
                found.append(cart_includes.locate(path, name))
    return found


def outside_include(path: Path) -> OutsideProject | None:
    """Find the first file that a cart includes from a folder which is not allowed yet."""
    with suppress(WorkbenchError, OSError):
        for _, name, _ in cart_includes.directives(read_cart_file(path).code):
            try:
                cart_includes.locate(path, name)
            except OutsideProject as refusal:
                return refusal
    return None


def with_includes(path: Path, own: P8) -> Cart:
    own_lines = own.code.split(b"\n")
    lines: list[bytes] = []
    stretches = [Stretch(1, path, own.first_line)]
    size = _checked_size(len(own.code))
    done = 0
    read = cache(_read_included)
    for count, (index, name, tab) in enumerate(cart_includes.directives(own.code)):
        try:
            if count == MAX_INCLUDES:
                raise FormatError(f"the limit is {MAX_INCLUDES:,} includes")
            source = cart_includes.locate(path, name)
            pasted, first_line = read(source, tab)
            size = _checked_size(size + sum(map(len, pasted)) + len(pasted))
        except (WorkbenchError, OSError) as error:
            raise FormatError(f"line {own.first_line + index}: #include {name}: {error}") from error
        lines += own_lines[done:index]
        stretches.append(Stretch(len(lines) + 1, source, first_line))
        lines += pasted
        done = index + 1
        stretches.append(Stretch(len(lines) + 1, path, own.first_line + done))
    return Cart(path, own.rom, b"\n".join(lines + own_lines[done:]), tuple(stretches))


def _read_included(path: Path, tab: int | None) -> tuple[list[bytes], int]:
    """Return the lines to paste, and the line of the file on which they start."""
    included = read_cart_file(path)
    lines = included.code.split(b"\n")
    span = cart_includes.tab_lines(lines, tab)
    lines, first_line = lines[span.start : span.stop], included.first_line + span.start
    code = b"\n".join(lines)
    if not cart_includes.is_closed(code):
        raise FormatError("it ends inside a string or a comment")
    for index, name, _ in cart_includes.directives(code):
        raise FormatError(
            f"its line {first_line + index} includes {name}, but PICO-8 does not nest includes"
        )
    return lines, first_line


def _checked_size(size: int) -> int:
    if size > MAX_CODE_BYTES:
        raise FormatError(f"the code is over the limit of {MAX_CODE_BYTES:,} characters")
    return size
