"""What is wrong with a RIF, how to mend it, and how wide its picture probably is."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench.errors import FormatError
from workbench.formats import rif
from workbench.formats.rif import HEADER_FIELDS, FileBytes, Geometry, Header, Layout
from workbench.formats.spans import Span
from workbench.pixels.palettes import RIKO4

LINE_ENDINGS = (b"\n", b"\r\n")
WIDTH_SAMPLE = 2**16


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

    def __str__(self) -> str:
        place = f"offset {self.offset} (0x{self.offset:X})"
        return f"{self.title} at {place}: expected {self.expected}, found {self.found}"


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
        faults = _header_faults(rif.read_header(restored), len(restored))
        return [_text_mode(data, restored), *faults]
    return [*_header_faults(header, len(data)), *_length_faults(data, header)]


def _writing(label: str, offset: int, new: bytes) -> Repair:
    return Repair(label, lambda data: data[:offset] + new + data[offset + len(new) :])


def _bytes(count: int) -> str:
    return "1 byte" if count == 1 else f"{count:,} bytes"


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


def _header_faults(header: Header, length: int) -> Iterator[Finding]:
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
        flag = int(length > header.geometry.end)
        repair = _writing(f"Write flag {flag}", 8, bytes([flag]))
        found = str(header.mask_flag)
        yield Finding("unknown_mask_flag", "Unknown mask flag", 8, 1, "0 or 1", found, repair)
    if used := header.reserved.strip(b"\0"):
        start, found = 9 + header.reserved.index(used), used.hex(" ").upper()
        repair = _writing("Clear them", start, bytes(len(used)))
        title = "Reserved bytes in use"
        yield Finding("reserved_in_use", title, start, len(used), "zeros", found, repair)


def _length_faults(data: FileBytes, header: Header) -> Iterator[Finding]:
    geometry, repair = header.geometry, None
    if geometry.count <= rif.MOST_PIXELS:
        repair = Repair("Fill in the rest", lambda short: _filled(short, geometry))
    for kind, title, start, end in (
        ("short_pixels", "Short pixel data", geometry.offset, geometry.mask_offset),
        ("short_mask", "Short mask", geometry.mask_offset, geometry.end),
    ):
        if start < end > len(data):
            held = max(len(data) - start, 0)
            yield Finding(kind, title, start, held, _bytes(end - start), _bytes(held), repair)
            repair = None
    if (surplus := len(data) - geometry.end) > 0:
        harmless = surplus <= 2 and data[geometry.end :] in LINE_ENDINGS
        found = "a harmless line ending" if harmless else f"{_bytes(surplus)} more"
        repair = Repair("Cut them off", lambda long: long[: geometry.end])
        fits_a_mask = replace(geometry, masked=True).end == len(data)
        if header.layout is Layout.RIV2 and fits_a_mask and not harmless:
            found, repair = (
                f"{found}, the size of a mask",
                _writing("Use them as the mask", 8, b"\1"),
            )
        title, expected = "Surplus bytes", "the end of the file"
        yield Finding(
            "surplus_bytes", title, geometry.end, surplus, expected, found, repair, harmless
        )


def _filled(data: bytes, geometry: Geometry) -> bytes:
    """Return a short file at its full length.

    Missing pixels become transparent, and pixels that only lack a mask bit become opaque.
    """
    if len(data) >= geometry.mask_offset or not geometry.masked:
        return data.ljust(geometry.end, b"\0")
    mask = np.zeros(geometry.count, np.bool_)
    mask[geometry.pixels_held(len(data)) :] = True
    return data.ljust(geometry.mask_offset, b"\0") + np.packbits(mask, bitorder="little").tobytes()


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
