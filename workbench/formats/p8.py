"""The .p8 text format and bare code: reading, writing, and edits that leave the rest alone."""

import codecs
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.errors import FormatError
from workbench.formats.p8_sections import MAP, ROM_SIZE, SECTIONS, SHEET, Section, blank_rom
from workbench.formats.p8scii import from_unicode, to_unicode

SIGNATURE = b"pico-8 cartridge"
PREAMBLE = (SIGNATURE + b" // http://www.pico-8.com", b"version 42", b"__lua__")

_ORDER = ("lua", "gfx", "label", "gff", "map", "sfx", "music")
_HEADER = re.compile(rf"__({'|'.join(_ORDER)}|change_mask|meta:.*)__\s*".encode())
_HEX_ROW = re.compile(rb"[0-9a-fA-F]*")
_MUSIC_ROW = re.compile(rb"[0-9a-fA-F]{8}|[0-9a-fA-F]{2} [0-9a-fA-F]*")


@dataclass(frozen=True)
class P8:
    rom: bytes
    # P8SCII with LF between lines and none at the end. `#include` lines are still there.
    code: bytes
    # The line of the file, from 1, on which the code starts.
    first_line: int


class _Document:
    """A file as lines that keep their endings, so that joining them gives it back."""

    def __init__(self, data: bytes) -> None:
        if b"\0" in data and not data.startswith(SIGNATURE):
            raise FormatError("expected a cart or Lua code in UTF-8, found binary data or UTF-16")
        self.mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        self.lines = data[len(self.mark) :].splitlines(keepends=True)
        self.newline = (_ending(self.lines[0]) if self.lines else b"") or b"\n"
        self.open_ended = bool(self.lines) and not _ending(self.lines[-1])
        if self.open_ended:
            self.lines[-1] += self.newline

    def __bytes__(self) -> bytes:
        data = self.mark + b"".join(self.lines)
        return data.removesuffix(self.newline) if self.open_ended else data

    def is_signed(self) -> bool:
        first = next((line for line in self.lines if line.strip()), b"")
        return first.lstrip().lower().startswith(SIGNATURE)

    def sections(self) -> dict[str, range]:
        """Return the lines below each header. In bare code, `lua` is what precedes them all."""
        headers = [
            (match[1].decode("latin-1"), index)
            for index, line in enumerate(self.lines)
            if line.startswith(b"__") and (match := _HEADER.fullmatch(line))
        ]
        ends = [index for _, index in headers] + [len(self.lines)]
        found: dict[str, range] = {}
        for (name, index), end in zip(headers, ends[1:], strict=True):
            if name in found and name in _ORDER:
                raise FormatError(f"line {index + 1}: a second __{name}__ section")
            found[name] = range(index + 1, end)
        if not self.is_signed():
            found.setdefault("lua", range(ends[0]))
        return found

    def open_section(self, name: str) -> range:
        """Return the section's lines, first adding its header in the usual place if need be."""
        found = self.sections()
        if name not in found:
            earlier = _ORDER[: _ORDER.index(name)]
            starts = [span.start - 1 for other, span in found.items() if other not in earlier]
            floor = found["lua"].stop if "lua" in found else 0
            place = min((start for start in starts if start >= floor), default=len(self.lines))
            self.lines.insert(place, f"__{name}__".encode() + self.newline)
        return self.sections()[name]

    def rows(self, span: range) -> list[int]:
        return [index for index in span if self.lines[index].strip()]

    def text(self, span: range) -> list[str]:
        return [_body(self.lines[index]).decode(errors="surrogateescape") for index in span]


def _body(line: bytes) -> bytes:
    return line.rstrip(b"\r\n")


def _ending(line: bytes) -> bytes:
    return line[len(_body(line)) :]


def read_p8(data: bytes) -> P8:
    """Read a cart, or bare code. Short rows end in zeros; missing rows are a new cart's."""
    document = _Document(data)
    found = document.sections()
    rom = blank_rom()
    for name, section in SECTIONS.items():
        for row, index in enumerate(document.rows(found.get(name, range(0)))[: section.rows]):
            digits = document.lines[index].strip()[: section.row_digits]
            if not (_MUSIC_ROW if name == "music" else _HEX_ROW).fullmatch(digits):
                shown = digits[:40].decode(errors="replace")
                raise FormatError(
                    f"line {index + 1}: expected a row of hexadecimal digits in __{name}__, "
                    f"found {shown!r}"
                )
            rom[section.row(row)] = section.decode(digits.decode().ljust(section.row_digits, "0"))
    span = found.get("lua", range(0))
    return P8(bytes(rom), from_unicode("\n".join(document.text(span))), span.start + 1)


def read_code(data: bytes) -> str:
    """Return the code as the file spells it, for an editor. `replace_code` takes it back."""
    document = _Document(data)
    text = "\n".join(document.text(document.sections().get("lua", range(0))))
    # Bytes that are not UTF-8 mean their own P8SCII codes.
    return re.sub("[\udc80-\udcff]", lambda match: to_unicode(from_unicode(match[0])), text)


def write_p8(rom: bytes, code: bytes) -> bytes:
    """Return a new .p8 file. A short `rom` ends like a new cart's."""
    empty = b"\n".join((*PREAMBLE, b""))
    return replace_rom(replace_code(empty, code), rom + blank_rom()[len(rom) :])


def replace_code(data: bytes, code: bytes | str) -> bytes:
    """Return the file with other code, given as P8SCII or as text.

    Lines whose meaning has not changed keep their spelling and their endings.
    """
    text = to_unicode(code) if isinstance(code, bytes) else code
    if "\0" in text:
        raise FormatError("a .p8 file cannot hold a raw zero byte: write it as \\0")
    document = _Document(data)
    span = document.open_section("lua")
    old = document.lines[span.start : span.stop]
    spellings: dict[bytes, list[bytes]] = {}
    for line, spelled in zip(reversed(old), reversed(document.text(span)), strict=True):
        spellings.setdefault(from_unicode(spelled), []).append(line)
    new = []
    for spelled in re.split(r"\r\n?|\n", text) if text or old else []:
        line = spelled.encode(errors="surrogateescape")
        if _HEADER.fullmatch(line):
            raise FormatError(f"the code has a line, {spelled}, that would start a section")
        kept = spellings.get(from_unicode(spelled))
        new.append(kept.pop() if kept else line + document.newline)
    document.lines[span.start : span.stop] = new
    return bytes(document)


def replace_rom(data: bytes, rom: bytes) -> bytes:
    """Return the file with other sprites, flags, map, sounds and music.

    Only digits that differ are rewritten. Rows and sections are added where they are needed, and
    bare code gains the header without which PICO-8 would not read them.
    """
    if len(rom) != ROM_SIZE:
        raise FormatError(f"cart memory has {ROM_SIZE} bytes, found {len(rom)}")
    old = read_p8(data).rom
    if old == rom:
        return data
    document = _Document(data)
    if not document.is_signed():
        has_lua_header = document.sections()["lua"].start > 0
        preamble = PREAMBLE[:2] if has_lua_header else PREAMBLE
        document.lines[:0] = [line + document.newline for line in preamble]
    for name, section in SECTIONS.items():
        changed = [n for n in range(section.rows) if old[section.row(n)] != rom[section.row(n)]]
        if changed:
            _rewrite_rows(document, document.open_section(name), section, rom, changed)
    return bytes(document)


def _rewrite_rows(
    document: _Document, span: range, section: Section, rom: bytes, changed: list[int]
) -> None:
    def spell(row: int) -> bytes:
        return section.encode(rom[section.row(row)]).encode()

    present = document.rows(span)
    for row in changed:
        if row < len(present):
            document.lines[present[row]] = _overwrite(document.lines[present[row]], spell(row))
    end = present[-1] + 1 if present else span.start
    missing = range(len(present), changed[-1] + 1)
    document.lines[end:end] = [spell(row) + document.newline for row in missing]


def _overwrite(line: bytes, digits: bytes) -> bytes:
    """Put `digits` in the row, keeping its padding and the case of digits that stay."""
    old = line.strip()
    merged = bytes(
        old[index] if old[index : index + 1].lower() == bytes([digit]) else digit
        for index, digit in enumerate(digits)
    )
    return line.replace(old, merged + old[len(digits) :], 1)


def sheet_bytes(pixels: NDArray[np.uint8]) -> bytes:
    """Pack rows of an even width as PICO-8 does: the left pixel of a pair is the low nibble."""
    return (pixels[..., ::2] & 15 | pixels[..., 1::2] << 4).astype(np.uint8).tobytes()


def replace_sheet(data: bytes, pixels: NDArray[np.uint8]) -> bytes:
    """Return the file with a 128x128 sheet, whose lower half is also map rows 32 to 63."""
    return replace_bytes(data, SHEET, sheet_bytes(pixels))


def replace_map(data: bytes, cells: NDArray[np.uint8]) -> bytes:
    """Return the file with other map rows 0 to 31, given as sprite numbers shaped (32, 128)."""
    return replace_bytes(data, MAP, cells.astype(np.uint8).tobytes())


def replace_bytes(data: bytes, address: int, patch: bytes) -> bytes:
    rom = read_p8(data).rom
    return replace_rom(data, rom[:address] + patch + rom[address + len(patch) :])
