"""Explanations that take two faults. None is ever applied, but each can cast doubt on a repair.

Without them, a file with two faults would be given the single one that fits it least badly.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from workbench.formats import rif
from workbench.formats.damage.causes import Cause, Damage, spliced
from workbench.formats.damage.gaps import gap_rarity, gaps, junk_bits, running_totals
from workbench.formats.damage.headers import KIND_BITS, shape_rarity, slip_rarity
from workbench.formats.damage.pixels import Remains
from workbench.formats.rif_diagnosis import guess_widths

# Some art lines up a little better at another width by chance. This share of its bits is noise.
NOISE = 0.06
# How many pixels are compared in all in the search for a second gap, and how many finds are read.
EFFORT, SEAMS_READ = 10_000_000, 8
WIDTHS_READ = 3


def _total_bits(rarity: float, remains: Remains, handicap: float = 0) -> float:
    """Return what an explanation costs: its damage, its picture's size, and that picture."""
    return rarity + shape_rarity(remains.geometry) + remains.bits() * (1 + handicap)


def second_faults(cause: Cause) -> Iterator[tuple[float, str]]:
    """Yield the bits of each rival to a cause, and what it would mean."""
    if cause.missing:
        yield from _second_gaps(cause)
    if cause.kind not in (Damage.WIDTH, Damage.MASK_FLAG):
        yield from _other_widths(cause)


def _other_widths(cause: Cause) -> Iterator[tuple[float, str]]:
    """Try a gap together with a wrong width."""
    stated, data = cause.geometry, cause.data
    slots = cause.remains().slots
    likely = {width for width, _ in guess_widths(data, replace(stated, masked=False))}
    likely |= {stated.width // 2, *range(stated.width - 3, stated.width + 4)}
    # Rows that line up also line up with every second or third row.
    widths = [each for each in likely if 1 < each < len(slots) and each % stated.width]
    widths.sort(key=lambda width: np.mean(slots[width:] != slots[:-width]))
    for width in widths[:WIDTHS_READ]:
        geometry = replace(stated, width=width)
        if geometry.end != len(data) and geometry.count <= rif.MOST_PIXELS:
            slip = KIND_BITS + slip_rarity(width, stated.width)
            doubt = f"the rows also line up at width {width}, so there may be more damage"
            for rival in gaps(data, geometry, 4, is_thorough=False):
                yield _total_bits(rival.rarity + slip, rival.remains(), NOISE), doubt


def _second_gaps(cause: Cause) -> Iterator[tuple[float, str]]:
    """Try moving a part of the gap to wherever the rows still seem to break."""
    geometry, stored = cause.geometry, np.frombuffer(cause.data, np.uint8).astype(np.int16)
    for offset, part in _seams(cause):
        rest = cause.missing - part
        # From its place in the repaired file to its place in this one.
        offset = offset if offset <= cause.offset else max(offset - cause.missing, cause.offset)
        main = cause.offset - min(part, 0) * (offset < cause.offset)
        (first, early), (second, late) = sorted([(offset, part), (main, rest)])
        if first - min(early, 0) > second or second - min(late, 0) > len(stored):
            continue
        if cause.kind is Damage.CUT_OFF:
            data, rarity = spliced(stored, offset, part), cause.rarity + gap_rarity(part, geometry)
        else:
            data = spliced(spliced(stored, second, late), first, early)
            rarity = gap_rarity(part, geometry) + gap_rarity(rest, geometry)
        if part < 0:
            rarity += junk_bits(cause.data, geometry, -early)[first]
            rarity += junk_bits(cause.data, geometry, -late)[second]
        doubt = f"the rows also break near offset {offset}, so there may be a second gap"
        yield _total_bits(rarity, Remains.of(data, geometry)), doubt


def _seams(cause: Cause) -> list[tuple[int, int]]:
    """Return offsets where the rows line up better if bytes are missing, and how many bytes."""
    remains, width = cause.remains(), cause.geometry.width
    most = min(abs(cause.missing) - 1, width, EFFORT // max(len(remains.slots), 1))
    finds = []
    for part in range(1, most + 1) if cause.missing > 0 else range(-most, 0):
        reach = (width - 2 * part) % width if part > 0 else width - 2 * part
        if reach and (span := min(reach, width)) < len(remains.slots):
            slot, _, seam, _ = remains.costs(reach)
            saved = running_totals(slot - seam)
            gains = saved[span:] - saved[:-span]
            pixel = max(int(gains.argmax()) + 2 * min(part, 0), 0)
            finds.append((-float(gains.max()), cause.geometry.offset + pixel // 2, part))
    return [(offset, part) for _, offset, part in sorted(finds)[:SEAMS_READ]]
