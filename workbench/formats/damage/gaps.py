"""Explanations in which bytes went missing or were added: finds the offsets worth a close look."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from workbench.formats.damage.causes import Cause, Damage
from workbench.formats.damage.headers import KIND_BITS
from workbench.formats.damage.pixels import CAUTION, LOST, Costs, Remains
from workbench.formats.rif import Geometry
from workbench.formats.rif_diagnosis import counted

Bits = NDArray[np.float64]

# Before this offset of the newer layout, a gap would have spoilt the sides.
FIRST_RESERVED = 9
# Added bytes that look like more of the picture cost their bits as pixels, plus this.
STRAY_ROWS_BITS = 12


def gaps(data: bytes, geometry: Geometry, most: int, is_thorough: bool = True) -> Iterator[Cause]:
    """Yield the file's end, and about `most` offsets inside it.

    The offsets in between are not tried. Their chances are added to those of the ones that are.
    """
    missing = geometry.end - len(data)
    amount = counted(abs(missing), "byte")
    if missing > 0:
        kind, title, last = Damage.MISSING, f"{amount} missing", len(data)
        # It is the commonest damage, and may happen anywhere.
        rarity = 1 - math.log2((_chance_of_count(missing, geometry) + 1 / geometry.end) / 2)
        yield Cause(
            Damage.CUT_OFF, f"Cut off ({amount} short)", last, rarity, data, geometry, missing
        )
        junk = np.zeros(last + 1)
    else:
        kind, title, last = Damage.ADDED, f"{amount} added", geometry.end
        junk = junk_bits(data, geometry, -missing)
        rarity = KIND_BITS - math.log2(_chance_of_count(missing, geometry)) + junk[last]
        yield Cause(kind, f"{title} after the picture", last, rarity, data, geometry, missing)
    if missing > len(data) or last <= geometry.offset:
        return
    inside = Cause(kind, title, 0, gap_rarity(missing, geometry), data, geometry, missing)
    for offset in range(FIRST_RESERVED, geometry.offset):
        cause = replace(inside, offset=offset, rarity=inside.rarity + junk[offset])
        if (cause.in_place()[FIRST_RESERVED : geometry.offset] <= 0).all():
            yield cause
    offsets = np.arange(geometry.offset, last)
    estimates = _estimates(data, geometry, offsets) / CAUTION + junk[offsets]
    shares = {int(offsets[index]): share for index, share in _shortlist(estimates, most)}
    if is_thorough and len(offsets) > most:

        def bits(offset: int) -> float:
            return float(replace(inside, offset=offset).remains().bits() + junk[offset])

        start, places = next(iter(shares)), range(geometry.offset, last)
        shares = dict.fromkeys(_downhill(bits, start, places, 2 * geometry.width), 1.0) | shares
    for offset, share in shares.items():
        yield replace(inside, offset=offset, rarity=inside.rarity + junk[offset] + math.log2(share))


def _downhill(bits: Callable[[int], float], start: int, places: range, step: int) -> list[int]:
    """Return the offsets tried on the way to the fewest bits nearby, in ever smaller steps.

    An estimate can be some rows out, since the model learns from the misplaced part too.
    """
    found, best = {start: bits(start)}, start
    while step:
        near = (each for each in (best - step, best + step) if each in places and each not in found)
        found |= {each: bits(each) for each in near}
        best, step = min(found, key=found.__getitem__), step // 2
    return list(found)


def _chance_of_count(missing: int, geometry: Geometry) -> float:
    """Short gaps are likelier than long ones, and those over a quarter of the file are rare."""
    count = abs(missing)
    return 1 / (count * math.log(geometry.end) * (1 + (4 * count / geometry.end) ** 4))


def gap_rarity(missing: int, geometry: Geometry) -> float:
    return KIND_BITS + math.log2(geometry.end / _chance_of_count(missing, geometry))


def junk_bits(data: bytes, geometry: Geometry, count: int) -> Bits:
    """For each offset, the bits of `count` stray bytes there.

    They may be noise, a run of one byte, a block written twice, or more of such a picture.
    """
    stored = np.frombuffer(data, np.uint8)

    def summed(bits: Costs | Bits) -> Bits:
        totals = running_totals(bits)
        return totals[count:] - totals[:-count]

    def repeats(distance: int) -> NDArray[np.bool_]:
        return np.append(np.zeros(distance, np.bool_), stored[distance:] == stored[:-distance])

    changes = np.where(repeats(1), 0.0, 16.0)
    run = summed(changes) - changes[: len(data) - count + 1] + 8
    twice = summed(np.where(repeats(count), 0.0, 16.0))
    endless = replace(geometry, height=2 * len(data), offset=0, masked=False)
    pixels = Remains.of(stored.astype(np.int16), endless).costs()[0]
    alike = summed(pixels[::2] + pixels[1::2]) / CAUTION + STRAY_ROWS_BITS
    return np.asarray(np.minimum.reduce([run, twice, alike]).clip(max=8 * count / CAUTION) + 1)


def running_totals(costs: Costs | Bits) -> Bits:
    return np.append(0, costs.cumsum(dtype=np.float64))


def _estimates(data: bytes, geometry: Geometry, offsets: NDArray[np.int64]) -> Bits:
    """Estimate the picture's bits for a gap at each offset, from three readings of the file.

    Before the gap, bytes lie where they would counted from the file's start. After it, they lie
    where they would counted from the end. The first row after it meets a row above that has moved.
    """
    missing, width = geometry.end - len(data), geometry.width
    stored = np.frombuffer(data, np.uint8).astype(np.int16)
    hole = np.full(max(missing, 0), LOST, np.int16)
    from_start = np.append(stored, hole)[: geometry.end]
    from_end = np.append(hole, stored[geometry.offset :])[geometry.offset - geometry.end :]
    from_end = np.append(from_start[: geometry.offset], from_end)
    split = np.append(from_start[: geometry.mask_offset], from_end[geometry.mask_offset :])
    reach = max(width - 2 * missing, 0)
    early_slot, _, _, early_mask = map(running_totals, Remains.of(from_start, geometry).costs())
    split_mask = running_totals(Remains.of(split, geometry).costs()[-1])
    slot, blind, seam, mask = map(running_totals, Remains.of(from_end, geometry).costs(reach))

    def pixel(index: NDArray[np.int64]) -> NDArray[np.int64]:
        return index.clip(0, geometry.count)

    ends = offsets + len(hole)
    before, after = (pixel((each - geometry.offset) * 2) for each in (offsets, ends))
    seam_end, row_end = pixel(after + min(reach, width)), pixel(after + width)
    slots = early_slot[before] + slot[-1] - slot[row_end]
    slots += seam[seam_end] - seam[after] + blind[row_end] - blind[seam_end]
    mask_before, mask_after = (pixel((each - geometry.mask_offset) * 8) for each in (offsets, ends))
    masks = np.where(
        ends <= geometry.mask_offset,
        split_mask[before] + mask[-1] - mask[after],
        early_mask[mask_before] + split_mask[-1] - split_mask[mask_after],
    )
    return np.asarray(slots + masks)


def _shortlist(estimates: Bits, most: int) -> Iterator[tuple[int, float]]:
    """Yield the best indices, then the best of the rest in each stretch of the file.

    With each comes its share of its whole stretch's chance.
    """
    best = np.argsort(estimates, kind="stable")[: most // 2]
    yield from ((int(index), 1.0) for index in best)
    rest = np.delete(np.arange(len(estimates)), best)
    for stretch in np.array_split(rest, most // 2):
        if len(stretch):
            bits = estimates[stretch]
            yield int(stretch[bits.argmin()]), 1 / float(np.exp2(bits.min() - bits).sum())
