"""How surprising each pixel of a picture is, in bits, given the pixels before it.

The model learns as it goes, as a compressor does. A picture whose rows line up, and whose mask
lies on its blank pixels, takes fewer bits than the same bytes read in any other way.
"""

import math

import numpy as np
from numpy.typing import NDArray

from workbench.kernels import compiled, inlined

Counts = NDArray[np.float32]
Slots = NDArray[np.int8]

# The rows of the costs: a pixel's slot; the same without the row above; the same with the row
# above at another distance; its mask bit.
SLOT, BLIND, SEAM, MASK = range(4)
# Places in a table of counts: 16 slots, then their total.
TOTAL = 16
# Where each group of rows starts in the one table of counts.
BY_ANY, BY_LEFT, BY_ABOVE, BY_RUN, BY_PAIR, BY_SHAPE = 0, 1, 17, 33, 65, 321
BY_FOUR = BY_SHAPE + 256
FOURS = 1021
# The highest chance of a slanting edge. Otherwise a sheared picture would soon be no surprise.
SLANT = 0.3
# In a row of BY_SHAPE: which neighbour the pixel repeated.
LEFT, ABOVE, AHEAD, BEHIND, NONE = range(5)


@inlined
def _refined(counts: Counts, row: int, slot: int, guess: float, trust: float) -> float:
    """Blend what has been seen in a context with a guess that is worth `trust` sightings."""
    return float((counts[row, slot] + trust * guess) / (counts[row, TOTAL] + trust))


@inlined
def _count(counts: Counts, row: int, slot: int) -> None:
    counts[row, slot] += 1
    counts[row, TOTAL] += 1


@inlined
def _by_colour(counts: Counts, slot: int, left: int, above: int) -> float:
    common = _refined(counts, BY_ANY, slot, 1 / 16, 3)
    return (
        _refined(counts, BY_LEFT + left, slot, common, 12)
        + _refined(counts, BY_ABOVE + above, slot, common, 12)
    ) / 2


@inlined
def _chance(
    counts: Counts, shown: Slots, index: int, x: int, width: int, reach: int, learn: bool
) -> float:
    """Return the chance of a pixel's slot, if the one above it lies `reach` pixels back."""
    slot, up = shown[index], index - reach
    above = shown[up]
    left = shown[index - 1] if x else above
    behind = shown[up - 1] if x and up else above
    ahead = shown[up + 1] if x < width - 1 and reach > 1 else above
    shape = BY_SHAPE + (
        (left == above)
        + 2 * (left == behind)
        + 4 * (above == behind)
        + 8 * (above == ahead)
        + 16 * (left == ahead)
        + 32 * (behind == ahead)
        + 64 * (x == 0)
        + 128 * (up >= width and shown[up - width] == above)
    )
    # Before anything is learnt: edges tend to run on, downwards or across.
    to_left = 4.0 if above == behind else 1.5
    to_above = 4.0 if left == behind else 1.5
    to_ahead, to_behind, to_none = 0.8, 0.2, 1.0
    others = 1.0 - _by_colour(counts, left, left, above)
    if above == left:
        to_left, to_above = to_left + to_above, 0.0
    else:
        others -= _by_colour(counts, above, left, above)
    if ahead == left:
        to_left, to_ahead = to_left + to_ahead, 0.0
    elif ahead == above:
        to_above, to_ahead = to_above + to_ahead, 0.0
    else:
        others -= _by_colour(counts, ahead, left, above)
    if behind in (left, above, ahead):
        to_behind = 0.0
    else:
        others -= _by_colour(counts, behind, left, above)
    if slot == left:
        which, weight = LEFT, to_left
    elif slot == above:
        which, weight = ABOVE, to_above
    elif slot == ahead:
        which, weight = AHEAD, to_ahead
    elif slot == behind:
        which, weight = BEHIND, to_behind
    else:
        which, weight = NONE, to_none
    weights = to_left + to_above + to_ahead + to_behind + to_none
    chance = _refined(counts, shape, which, weight / weights, 6)
    if which == NONE:
        chance *= _by_colour(counts, slot, left, above) / max(others, 1e-9)
    pair = BY_PAIR + left * 16 + above
    four = BY_FOUR + (left * 4096 + above * 256 + behind * 16 + ahead) % FOURS
    chance = 0.85 * chance + 0.15 * _refined(counts, pair, slot, chance, 4)
    chance = _refined(counts, four, slot, chance, 6)
    if slot != above and (slot == ahead) != (slot == behind):
        chance = min(chance, SLANT)
    if learn:
        _count(counts, shape, which)
        _count(counts, pair, slot)
        _count(counts, four, slot)
        _count(counts, BY_ABOVE + above, slot)
    return chance


@compiled
def slot_costs(slots: Slots, width: int, reach: int, costs: Counts) -> None:
    """Fill in rows SLOT and BLIND of the costs, and with a `reach` over 0, SEAM.

    A slot of -1 is lost. It costs nothing, and its neighbours are predicted less boldly.
    """
    counts = np.zeros((BY_FOUR + FOURS, TOTAL + 1), np.float32)
    shown = slots.copy()
    # For each column, how many rows in a row have been lost.
    lost_rows = np.zeros(width, np.int32)
    x = -1
    for index in range(len(slots)):
        x = x + 1 if x < width - 1 else 0
        slot, left = slots[index], shown[index - 1] if index else 0
        if slot < 0:
            shown[index] = shown[index - width] if index >= width else left
            lost_rows[x] += 1
            continue
        common = _refined(counts, BY_ANY, slot, 1 / 16, 3)
        run = BY_RUN + left * 2 + (index > 1 and shown[index - 2] == left)
        blind = _refined(counts, run, slot, 0.45 * common + 0.55 * (slot == left), 4)
        after_loss = index == 0 or slots[index - 1] < 0
        if after_loss:
            blind = common
        chance = seam = blind
        if 0 < reach <= index:
            seam = _chance(counts, shown, index, x, width, reach, False)
        if index >= width:
            whole = not (lost_rows[x] or after_loss)
            chance = _chance(counts, shown, index, 0 if after_loss else x, width, width, whole)
            if not whole:
                trust = 0.8 / (1 + 0.5 * lost_rows[x])
                chance = trust * chance + (1 - trust) * blind
        costs[SLOT, index] = -math.log2(chance)
        costs[BLIND, index] = -math.log2(blind)
        costs[SEAM, index] = -math.log2(seam)
        lost_rows[x] = 0
        _count(counts, BY_ANY, slot)
        _count(counts, BY_LEFT + left, slot)
        _count(counts, run, slot)


@compiled
def mask_costs(slots: Slots, mask: Slots, width: int, blank: int, costs: Counts) -> None:
    """Fill in row MASK of the costs. Encoders put one slot, `blank`, under transparent pixels."""
    seen = np.zeros((3 * 25 * 3, 2), np.float32)
    # For coloured, blank and lost pixels: how many were opaque, and how many transparent.
    overall = np.array([[1.0, 0.0002], [0.1, 0.1], [0.5, 0.5]], np.float32)
    for index in range(len(slots)):
        bit = mask[index]
        if bit < 0:
            continue
        kind = 2 if slots[index] < 0 else int(slots[index] == blank)
        context, clear, solid = kind, 0, 0
        for back in (1, width):
            other = index - back
            state = 4
            if other >= 0 and mask[other] >= 0 and (back > 1 or index % width):
                is_coloured = slots[other] >= 0 and slots[other] != blank
                state = mask[other] + 2 * is_coloured
                clear += mask[other]
                solid += mask[other] == 0 and (kind == 2 or not is_coloured)
            context = context * 5 + state
        ahead = index - width + 1
        context = context * 3 + (mask[ahead] + 1 if 0 <= ahead < index else 0)
        guess = overall[kind, bit] / (overall[kind, 0] + overall[kind, 1])
        if kind:
            guess = (3 * (clear if bit else solid) + guess) / (3 * (clear + solid) + 1)
            guess = (seen[context, bit] + 2 * guess) / (seen[context, 0] + seen[context, 1] + 2)
        costs[MASK, index] = -math.log2(guess)
        seen[context, bit] += 1
        overall[kind, bit] += 1
