"""Explanations that lose no byte: a wrong header, or a transfer that turned CR LF into LF."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

from workbench.formats import rif
from workbench.formats.damage.causes import Cause, Damage
from workbench.formats.rif import Geometry, Header, Layout
from workbench.formats.rif_diagnosis import counted, exact_fit, guess_widths, with_header_sides

# Each kind of damage is about as likely as any other.
KIND_BITS = 3
# Riko4's encoders always write a mask.
NO_MASK_BITS = 5
MOST_CHOICES_OF_LF = 64


def shape_rarity(geometry: Geometry) -> float:
    """Return how unusual a picture's size is, in bits. People choose squares and round numbers."""

    def chance(side: int) -> float:
        return (5 if side % 8 == 0 else 1 if side % 2 == 0 else 0.5) / (8 * max(side, 8))

    is_square = geometry.width == geometry.height
    bits = -math.log2(chance(geometry.width) * (0.4 * is_square + 0.6 * chance(geometry.height)))
    could_be_masked = geometry.offset > rif.HEADER_FIELDS[Layout.RIF1][-1].end
    return bits + NO_MASK_BITS * (could_be_masked and not geometry.masked)


def slip_rarity(true: int, stated: int) -> float:
    """Return the bits of one side turning into another: a near miss, one wrong byte, or both."""
    one_byte = true >> 8 == stated >> 8 or true & 255 == stated & 255
    return -math.log2(0.06 / (true - stated) ** 2 + 0.4 * one_byte / 512 + 0.1 / 2**16)


def wrong_headers(data: bytes, header: Header) -> Iterator[Cause]:
    """Yield each header that differs in one field, or in its sides, and fits the file exactly."""
    stated, layout, length = header.geometry, header.layout, len(data)
    sides = next(span.start for span in rif.HEADER_FIELDS[layout] if span.name == "width")
    for fit in _fitting_sizes(data, stated):
        pairs = (fit.width, stated.width), (fit.height, stated.height)
        rarity = KIND_BITS + sum(slip_rarity(*pair) for pair in pairs if pair[0] != pair[1])
        if fit.height == stated.height:
            kind, offset = Damage.WIDTH, sides
            title = f"width ({stated.width} should be {fit.width})"
        elif fit.width == stated.width:
            kind, offset = Damage.HEIGHT, sides + 2
            title = f"height ({stated.height} should be {fit.height})"
        else:
            kind, offset, rarity = Damage.SIZE, sides, rarity + 2 * KIND_BITS
            title = f"size ({stated.width}x{stated.height} should be {fit.width}x{fit.height})"
        mended = with_header_sides(data, layout, fit.width, fit.height)
        yield Cause(kind, f"Wrong {title}", offset, rarity, mended, fit)
    if not stated.count:
        return
    for flag in (0, 1) * (layout is Layout.RIV2):
        if (fit := replace(stated, masked=bool(flag))).end == length:
            title = f"Wrong mask flag ({header.mask_flag} should be {flag})"
            mended = data[:8] + bytes([flag]) + data[9:]
            yield Cause(Damage.MASK_FLAG, title, 8, KIND_BITS, mended, fit)


def _fitting_sizes(data: bytes, stated: Geometry) -> set[Geometry]:
    pixels = (len(data) - stated.offset) * 8 // (5 if stated.masked else 4)
    counts = range(max(pixels - 3, 1), pixels + 1)
    fits = {exact_fit(stated, len(data), width) for width, _ in guess_widths(data, stated)}
    for count in counts:
        if stated.height and count % stated.height == 0:
            fits.add(replace(stated, width=count // stated.height))
        if stated.width and count % stated.width == 0:
            fits.add(replace(stated, height=count // stated.width))
    return {
        fit
        for fit in fits
        if fit and fit.end == len(data) and max(fit.width, fit.height) <= rif.LONGEST_SIDE
    }


def lost_returns(data: bytes, geometry: Geometry) -> Iterator[Cause]:
    """Yield the ways in which each missing byte could be a CR that stood before an LF."""
    missing, feeds = geometry.end - len(data), data.count(b"\n", geometry.offset)
    if not 0 < missing <= min(feeds, MOST_CHOICES_OF_LF) or b"\r\n" in data:
        return
    if math.comb(feeds, missing) > MOST_CHOICES_OF_LF:
        return
    head, *lines = data[geometry.offset :].split(b"\n")
    head = data[: geometry.offset] + head
    title = f"Copied as text (CR LF became LF, {counted(missing, 'time')})"
    for chosen in itertools.combinations(range(feeds), missing):
        mended = head + b"".join(
            b"\r" * (n in chosen) + b"\n" + each for n, each in enumerate(lines)
        )
        offset = mended.index(b"\r\n")
        yield Cause(Damage.LOST_RETURNS, title, offset, KIND_BITS + 1, mended, geometry)
