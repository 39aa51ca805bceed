"""What is plainly wrong with a RIF, and how wide its picture probably is.

A wrong length has many causes, so its findings have no repair. `damage.verdict` weighs them.
"""

import struct
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench.errors import FormatError
from workbench.formats import rif
from workbench.formats.rif import HEADER_FIELDS, FileBytes, Geometry, Header, Layout
from workbench.formats.spans import Span
from workbench.pixels.palettes import RIKO4

LINE_ENDINGS = (b"\n", b"\r\n")
WIDTH_SAMPLE = 2**16
LONGEST_PREFIX = 1024
LENGTH_KINDS = "short_pixels", "short_mask", "surplus_bytes"


@dataclass(frozen=True)
class Repair:
    label: str
    apply: Callable[[bytes], bytes]


@dataclass(frozen=True)
class Finding:
    """One fault of a file.

    `length` bytes from `offset` are at fault. Where bytes are missing, it is those present.
    """

    kind: str
    title: str
    offset: int
    length: int
    expected: str
    found: str
    repair: Repair | None = None
    harmless: bool = False

    @property
    def place(self) -> str:
        return f"{self.title} at offset {self.offset} (0x{self.offset:X})"

    def __str__(self) -> str:
        return f"{self.place}: expected {self.expected}, found {self.found}"


def regions(header: Header | None, geometry: Geometry, length: int) -> list[Span]:
    """Name every byte of the file."""
    fields = HEADER_FIELDS[header.layout] if header else ()
    spans = [replace(span, end=min(span.end, geometry.offset)) for span in fields]
    spans += [
        Span("skipped", fields[-1].end if fields else 0, geometry.offset),
        Span("pixels", geometry.offset, geometry.mask_offset),
        Span("mask", geometry.mask_offset, geometry.end),
        Span("surplus", geometry.end, length),
    ]
    spans = [replace(span, end=min(span.end, length)) for span in spans]
    return [span for span in spans if span.start < span.end]


def diagnose(data: FileBytes) -> list[Finding]:
    """List a file's faults, causes before their effects."""
    try:
        header = rif.read_header(data)
    except FormatError:
        return [_unreadable_header(data)]
    if restored := rif.undo_text_mode(data):
        return [_text_mode(data, restored), *_header_faults(rif.read_header(restored))]
    # The old layout's files end in CR LF, which can hide that a byte is missing.
    if header.layout is Layout.RIF1 and data[header.geometry.end - 1 :] == b"\r\n":
        data = data[:-2]
    faults, lengths = list(_header_faults(header)), list(_length_faults(data, header.geometry))
    if has_wrong_length(lengths) or (any(header.reserved) and header.mask_flag != 1):
        # What looks like a spoilt header may be pixels that have slid into it.
        faults = [replace(fault, repair=None) for fault in faults]
    return faults + lengths


def _writing(label: str, offset: int, new: bytes) -> Repair:
    return Repair(label, lambda data: data[:offset] + new + data[offset + len(new) :])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _bytes(count: int) -> str:
    return counted(count, "byte")


def _unreadable_header(data: FileBytes) -> Finding:
    if rif.is_rif(data):
        size = HEADER_FIELDS[rif.SIGNATURES[bytes(data[:3])]][-1].end
        title = "Short header"
        return Finding("short_header", title, 0, len(data), _bytes(size), _bytes(len(data)))
    repair = None
    for signature in rif.SIGNATURES:
        head = signature + data[3:19].ljust(16, b"\0")
        if rif.is_rif(head) and rif.read_header(head).geometry.end == len(data):
            repair = _writing(f"Write {signature.decode()}", 0, signature)
    # As when an editor puts a byte-order mark in front.
    start = data.find(b"RIV\2", 1, LONGEST_PREFIX)
    rest = data[start:] if start > 0 else b""
    if len(rest) >= 19 and rif.read_header(rest).geometry.end == len(rest):
        repair = Repair(f"Remove the first {_bytes(start)}", lambda long: long[start:])
    found = repr(bytes(data[:4]))[1:] if data else "an empty file"
    return Finding("signature", "Not a RIF", 0, min(len(data), 3), "RIF or RIV", found, repair)


def _text_mode(data: FileBytes, restored: bytes) -> Finding:
    return Finding(
        "crlf",
        "Saved as text (LF became CR LF)",
        data.index(b"\r\n"),
        2,
        _bytes(len(restored)),
        f"{len(data):,}, with a 0D before every 0A",
        Repair("Repair the file", lambda _: restored),
    )


def _header_faults(header: Header) -> Iterator[Finding]:
    if header.version != rif.VERSION:
        repair = _writing("Write version 2", 3, bytes([rif.VERSION]))
        yield Finding("unknown_version", "Unknown version", 3, 1, "2", str(header.version), repair)
    width, height = header.geometry.width, header.geometry.height
    sides, size = 3 if header.layout is Layout.RIF1 else 4, f"{width}x{height}"
    if not width * height:
        yield Finding("empty", "No pixels", sides, 4, "at least 1x1", size)
    elif width * height > rif.MOST_PIXELS:
        limit = f"at most {rif.MOST_PIXELS:,} pixels"
        yield Finding("too_large", "Too large", sides, 4, limit, size)
    if header.mask_flag > 1:
        repair = _writing("Write flag 0", 8, b"\0")
        found = str(header.mask_flag)
        yield Finding("unknown_mask_flag", "Unknown mask flag", 8, 1, "0 or 1", found, repair)
    if used := header.reserved.strip(b"\0"):
        start, found = 9 + header.reserved.index(used), used.hex(" ").upper()
        repair = _writing("Clear them", start, bytes(len(used)))
        title = "Reserved bytes in use"
        yield Finding("reserved_in_use", title, start, len(used), "zeros", found, repair)


def _length_faults(data: FileBytes, geometry: Geometry) -> Iterator[Finding]:
    for kind, title, start, end in (
        ("short_pixels", "Short pixel data", geometry.offset, geometry.mask_offset),
        ("short_mask", "Short mask", geometry.mask_offset, geometry.end),
    ):
        if start < end > len(data):
            held = max(len(data) - start, 0)
            yield Finding(kind, title, start, held, _bytes(end - start), _bytes(held))
    if (surplus := len(data) - geometry.end) > 0:
        harmless = surplus <= 2 and data[geometry.end :] in LINE_ENDINGS
        found = "a harmless line ending" if harmless else f"{_bytes(surplus)} more"
        repair = Repair("Cut it off", lambda long: long[: geometry.end]) if harmless else None
        title, expected = "Surplus bytes", "the end of the file"
        yield Finding(
            "surplus_bytes", title, geometry.end, surplus, expected, found, repair, harmless
        )


def has_wrong_length(findings: Iterable[Finding]) -> bool:
    return any(each.kind in LENGTH_KINDS and not each.harmless for each in findings)


def with_header_sides(data: FileBytes, layout: Layout, width: int, height: int) -> bytes:
    start = 3 if layout is Layout.RIF1 else 4
    return bytes(data[:start]) + struct.pack(">HH", width, height) + data[start + 4 :]


def exact_fit(stated: Geometry, length: int, width: int) -> Geometry | None:
    """Return the picture of this width that ends just where the file does, if there is one."""
    pixels = (length - stated.offset) * 8 // (5 if stated.masked else 4)
    for height in stated.height, pixels // width, pixels // width - 1:
        geometry = replace(stated, width=width, height=height)
        if height > 0 and geometry.end == length:
            return geometry
    return None


def reshape(stated: Geometry, length: int, width: int) -> Geometry:
    """Read the file at another width. Unless that fits exactly, nobody knows where the mask is."""
    if width == stated.width and stated.height:
        return stated
    if exact := exact_fit(stated, length, width):
        return exact
    whole = stated.count if stated.end == length else (length - stated.offset) * 2
    return replace(stated, width=width, height=max(whole // width, 1), masked=False)


def guess_widths(data: FileBytes, stated: Geometry, count: int = 5) -> list[tuple[int, float]]:
    """Rank widths by how much each row then resembles the one above. The scores add up to 1."""
    body = np.frombuffer(data, np.uint8)[stated.offset :]
    body = body[: len(body) * 4 // 5] if stated.masked and stated.end <= len(data) else body
    sample = body[max(len(body) - WIDTH_SAMPLE // 2, 0) // 2 :][: WIDTH_SAMPLE // 2]
    slots = rif.unpack_nibbles(sample, len(sample) * 2, stated.high_first)
    if len(slots) < 12:
        return []
    # For every distance at once, how like each pixel is to the one that far behind.
    channels = RIKO4[slots].T.astype(np.float64)
    spectra = np.fft.rfft(channels - channels.mean(axis=1, keepdims=True), 2 * len(slots))
    likeness = np.fft.irfft((np.abs(spectra) ** 2).sum(axis=0))
    # Dithering makes neighbours unlike on purpose, so blur. Then look for what stands out.
    likeness = np.convolve(likeness, [1, 4, 6, 4, 1], "same")
    nearby = np.convolve(np.pad(likeness, 8, "reflect"), np.full(17, 1 / 17), "valid")
    scores = (likeness - nearby)[: len(slots) // 2 + 1]
    ranked = {
        width: float(scores[width]) * (5 if exact_fit(stated, len(data), width) else 1)
        for width in np.argsort(-scores, kind="stable")[:64].tolist()
        if width > 2 and scores[width] > 1
    }
    best = sorted(ranked, key=lambda width: -ranked[width])[:count]
    return [(width, ranked[width] / sum(ranked[each] for each in best)) for width in best]
