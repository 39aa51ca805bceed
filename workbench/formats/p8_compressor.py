"""Compresses code in PICO-8's newer format, which `p8_compression` reads.

The format leaves the choice of repeats to the compressor, so PICO-8's own size can differ a little.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from workbench.formats.p8_compression import HEADER_SIZE, NEW_MAGIC

# A run of bits, lowest first: its value and its width.
Bits = tuple[int, int]

SHORTEST_REPEAT, LONGEST_REPEAT = 3, 128
# The bits that start a repeat, by the width of its distance.
REPEAT_MARKS = {5: (0b110, 3), 10: (0b010, 3), 15: (0b00, 2)}
# Plain bytes come between this mark and a zero byte.
PLAIN_MARK, PLAIN_END = (0b010, 13), (0, 8)
# What a step takes in place of a distance: one character by its rank, or a run of plain bytes.
BY_RANK, PLAIN = 0, -1


def _rank_bits(rank: int) -> Bits:
    """Spell a character by its place in the list of recently used ones."""
    width = (rank + 16).bit_length() - 1
    ones = width - 3
    # So many ones and a zero give the width. Then comes the rank, from the first of that width.
    prefix, offset = (1 << ones) - 1, rank + 16 - (1 << width)
    return offset << ones + 1 | prefix, ones + 1 + width


# A rare character is counted a bit short, since spelling it makes its next use cheaper.
RANK_COSTS = [_rank_bits(rank)[1] - (rank >= 16) for rank in range(256)]


def _repeats(code: bytes) -> list[tuple[int, list[int], list[int]]]:
    """For each width of distance: its cost, and the longest repeat and its distance everywhere."""
    characters = np.frombuffer(code, np.uint8)
    lengths, distances = np.zeros((2, len(REPEAT_MARKS), len(code)), np.int64)
    # Places are grouped by the text that starts there, which grows by a character each round.
    places, groups = np.arange(len(code)), np.zeros(len(code), np.int64)
    for length in range(1, LONGEST_REPEAT + 1):
        inside = places + length <= len(code)
        places = places[inside]
        keys: NDArray[np.int64] = groups[inside] * 256 + characters[places + length - 1]
        order = np.argsort(keys, kind="stable")
        places, keys = places[order], keys[order]
        repeated = np.diff(keys, prepend=-1) == 0
        gaps = np.diff(places, prepend=0)
        for row, width in enumerate(REPEAT_MARKS):
            near = repeated & (gaps <= 1 << width)
            lengths[row, places[near]], distances[row, places[near]] = length, gaps[near]
        shared = repeated | np.roll(repeated, -1)
        places, groups = places[shared], np.cumsum(~repeated)[shared]
    costs = (width + mark[1] for width, mark in REPEAT_MARKS.items())
    return list(zip(costs, lengths.tolist(), distances.tolist(), strict=True))


def _cheapest_steps(code: bytes) -> list[tuple[int, int, int]]:
    """Return where each step starts and ends, and its distance, or else BY_RANK or PLAIN."""
    never, repeats = 1 << 30, _repeats(code)
    costs, steps = [0] + [never] * len(code), [(0, BY_RANK)] * (len(code) + 1)
    ranks = [bytes(range(256))] * (len(code) + 1)
    plain_start, plain_cost = 0, never
    for place, character in enumerate(code):
        cost, recent = costs[place], ranks[place]
        if cost + PLAIN_MARK[1] + PLAIN_END[1] < plain_cost:
            plain_start, plain_cost = place, cost + PLAIN_MARK[1] + PLAIN_END[1]
        plain_cost = plain_cost + 8 if character else never
        rank, end = recent.index(character), place + 1
        if cost + RANK_COSTS[rank] <= costs[end]:
            costs[end], steps[end] = cost + RANK_COSTS[rank], (place, BY_RANK)
            ranks[end] = code[place:end] + recent[:rank] + recent[rank + 1 :]
        if plain_cost < costs[end]:
            costs[end], steps[end] = plain_cost, (plain_start, PLAIN)
            ranks[end] = ranks[plain_start]
        longest = SHORTEST_REPEAT - 1
        for mark_cost, lengths, distances in repeats:
            if lengths[place] > longest:
                longest = lengths[place]
                # Every seven characters cost three bits, so one that is cut short may pay.
                sevens = (longest - SHORTEST_REPEAT) // 7
                for length, fields in (longest, sevens + 1), (sevens * 7 + 2, sevens):
                    end, total = place + length, cost + mark_cost + 3 * fields
                    if fields and total < costs[end]:
                        costs[end], steps[end], ranks[end] = (
                            total,
                            (place, distances[place]),
                            recent,
                        )
    found, end = [], len(code)
    while end:
        start, distance = steps[end]
        found.append((start, end, distance))
        end = start
    return found[::-1]


def _bits(code: bytes) -> Iterator[Bits]:
    recent = list(range(256))
    for start, end, distance in _cheapest_steps(code):
        if distance == BY_RANK:
            rank = recent.index(code[start])
            recent.insert(0, recent.pop(rank))
            yield _rank_bits(rank)
        elif distance == PLAIN:
            yield from (PLAIN_MARK, *((each, 8) for each in code[start:end]), PLAIN_END)
        else:
            width = next(each for each in REPEAT_MARKS if distance <= 1 << each)
            sevens, rest = divmod(end - start - SHORTEST_REPEAT, 7)
            yield from (REPEAT_MARKS[width], (distance - 1, width), *[(7, 3)] * sevens, (rest, 3))


def compress(code: bytes) -> bytes:
    """Return the header and the body, for P8SCII code of at most 65,535 characters."""
    digits = "".join(f"{value:0{width}b}"[::-1] for value, width in _bits(code))
    body = int(digits[::-1] or "0", 2).to_bytes(-(-len(digits) // 8), "little")
    sizes = len(code), min(HEADER_SIZE + len(body), 0xFFFF)
    return NEW_MAGIC + b"".join(size.to_bytes(2, "big") for size in sizes) + body
