"""Improves a turned picture pixel by pixel: by annealing, then by pushing edges about."""

import math
from typing import NamedTuple

import numpy as np

from workbench.kernels import compiled, helper
from workbench.rotate.redraw.kernels import faults
from workbench.rotate.redraw.kernels.pieces import euler_gain, pieces_touching
from workbench.rotate.redraw.kernels.records import NOTHING, Records

# A pixel and its eight neighbours, each with up to eight images and a few choices tried.
UNDO_STEPS = 9 * 8 * 9 + 1
# What a change may cost at first, if the changes next to it may yet win that back.
WORTH_A_PUSH = 10.0
# A change may seem this much worse than it is until its mirror image is made too.
TWINS_MAY_SAVE = 2.0


class Search(NamedTuple):
    """The state of one search. Screen pixels are numbered in reading order."""

    # A CHOICE for each screen pixel, and the screen's width.
    screen: Records
    stride: int
    shapes: Records
    # One BODY.
    body: Records
    # The choices of pixel n run from `starts[n]` to `starts[n + 1]`.
    choices: Records
    starts: Records
    # Each row is a pixel, then its images under the picture's symmetries, which change with it.
    twins: Records
    # For each screen pixel, its row of `twins`, or -1.
    rows: Records
    # For each symmetry, the shape that it turns each shape into.
    twin_shapes: Records
    # For each screen pixel, the number of its choice.
    chosen: Records
    # The changes that may be taken back, as (pixel, old choice). Row 0 holds their count.
    undo: Records
    # Working space for `pieces_touching`.
    seen: Records
    queue: Records


@helper
def _bumps_gained(screen: Records, place: int, stride: int, shape: int) -> int:
    old, gained = screen[place].shape, 0
    for sign in (-1, 1):
        screen[place].shape = old if sign < 0 else shape
        for step in (0, 1, -1, stride, -stride):
            gained += sign * faults.bump_at(screen, place + step, stride)
    screen[place].shape = old
    return gained


@helper
def _put(search: Search, place: int, choice: int) -> None:
    screen, stride, body = search.screen, search.stride, search.body[0]
    old, new = screen[place].shape, search.choices[choice].shape
    for shape, sign in ((old, -1), (new, 1)):
        search.shapes[shape].area += sign
        search.shapes[shape].euler += sign * euler_gain(screen, place, stride, shape)
    growth = int(old == NOTHING) - int(new == NOTHING)
    if growth:
        body.extra_bumps += _bumps_gained(screen, place, stride, new)
        body.area += growth
        body.lean_x += growth * (place % stride + 0.5 - body.x)
        body.lean_y += growth * (place // stride + 0.5 - body.y)
    screen[place], search.chosen[place] = search.choices[choice], choice


@helper
def _cost(search: Search, place: int, choice: int, limit: float) -> float:
    """Return what a change would add to the faults. Above `limit`, it may be too low."""
    screen, stride, shapes = search.screen, search.stride, search.shapes
    old, new = screen[place].shape, search.choices[choice].shape
    cost = -faults.around(screen, shapes, place, stride)
    screen[place] = search.choices[choice]
    cost += faults.around(screen, shapes, place, stride)
    screen[place] = search.choices[search.chosen[place]]
    if NOTHING in (old, new):
        x, y, growth = place % stride + 0.5, place // stride + 0.5, 1 if old == NOTHING else -1
        bumps = _bumps_gained(screen, place, stride, new)
        cost += faults.body_change(search.body[0], x, y, growth, bumps)
    for shape, sign in ((new, 1), (old, -1)):
        if shape != NOTHING:
            gain = euler_gain(screen, place, stride, shape)
            cost += faults.shape_change(shapes[shape], sign, gain)
            others = shapes[shape].area - int(sign < 0)
            if gain > 0 and others and screen[place + 1].shape != shape:
                cost += sign * faults.EXTRA_PIECE
            elif gain < 0 and cost + (sign > 0) * gain * faults.EXTRA_PIECE < limit + faults.LOST:
                joined = pieces_touching(screen, place, stride, shape, search.seen, search.queue)
                cost += sign * faults.EXTRA_PIECE * (1 - joined)
    return cost


@helper
def _take_back(search: Search, kept: int) -> None:
    undo = search.undo
    while undo[0, 0] > kept:
        _put(search, undo[undo[0, 0], 0], undo[undo[0, 0], 1])
        undo[0, 0] -= 1


@helper
def _attempt(search: Search, row: int, offer: int, limit: float) -> float:
    """Change a pixel and its twins, and return the cost a pixel. At `limit`, change nothing."""
    undo, count = search.undo, search.twins.shape[1]
    kept, total, shape = undo[0, 0], 0.0, search.choices[offer].shape
    for twin in range(count):
        place, wanted = search.twins[row, twin], search.twin_shapes[twin, shape]
        choice, end = search.starts[place], search.starts[place + 1]
        while choice < end and search.choices[choice].shape != wanted:
            choice += 1
        if choice == end or (place == search.twins[row, 0] and wanted != shape):
            total = np.inf
        elif search.screen[place].shape != wanted:
            slack = 0.0 if count == 1 else TWINS_MAY_SAVE
            if limit < np.inf:
                total += _cost(search, place, choice, limit + slack if twin == 0 else np.inf)
            if twin == 0 and total >= limit + slack:
                return np.inf
            undo[0, 0] += 1
            undo[undo[0, 0], 0], undo[undo[0, 0], 1] = place, search.chosen[place]
            _put(search, place, choice)
    if total / count < limit:
        return float(total / count)
    _take_back(search, kept)
    return np.inf


@helper
def _could_help(search: Search, place: int, offer: int) -> bool:
    """Tell whether a choice is worth trying.

    A shape grows from where it is. Only a tiny one may appear from nowhere.
    """
    shape, screen, stride = search.choices[offer].shape, search.screen, search.stride
    if shape == screen[place].shape:
        return False
    for step in (1, -1, stride, -stride, stride + 1, stride - 1, 1 - stride, -1 - stride):
        if screen[place + step].shape == shape:
            return True
    return bool(shape != NOTHING and search.shapes[shape].area <= 2)


@helper
def _settle(search: Search, row: int, limit: float) -> float:
    """Make each change to a pixel that costs less than `limit`, and return their cost."""
    place, total = search.twins[row, 0], 0.0
    for offer in range(search.starts[place], search.starts[place + 1]):
        if _could_help(search, place, offer):
            cost = _attempt(search, row, offer, limit)
            total += cost if cost < limit else 0.0
    return total


@helper
def _push(search: Search, row: int) -> None:
    """Try each change together with its neighbours' best answers, so that a line can move."""
    place, stride = search.twins[row, 0], search.stride
    for offer in range(search.starts[place], search.starts[place + 1]):
        if not _could_help(search, place, offer):
            continue
        search.undo[0, 0] = 0
        total = _attempt(search, row, offer, WORTH_A_PUSH)
        for step in (1, stride, -1, -stride, stride + 1, stride - 1, -1 - stride, 1 - stride):
            other = search.rows[place + step]
            if 0 <= total < np.inf and other not in (-1, row):
                total += _settle(search, other, 0.0)
        if total > -1e-6:
            _take_back(search, 0)


@helper
def _chance(seed: int) -> float:
    """Hash a number to one above 0 and at most 1."""
    mixed = (seed ^ seed >> 15) * 0x2C1B3C6D & 0xFFFFFFFF
    mixed = (mixed ^ mixed >> 12) * 0x297A2D39 & 0xFFFFFFFF
    return ((mixed ^ mixed >> 15) + 1) / 2**32


@helper
def _fill(search: Search, row: int) -> None:
    place, best = search.twins[row, 0], np.inf
    for offer in range(search.starts[place], search.starts[place + 1]):
        mismatch = search.choices[offer].mismatch
        if mismatch < best and _attempt(search, row, offer, np.inf) == 0:
            best = mismatch


@compiled
def sweep(search: Search, temperature: float, number: int) -> None:
    """Visit each pixel once. At an infinite temperature, give it its closest colour. At 0, push."""
    for row in range(len(search.twins)):
        search.undo[0, 0] = 0
        if math.isinf(temperature):
            _fill(search, row)
        elif temperature == 0:
            _push(search, row)
        else:
            luck = _chance((row * 7919 + number * 104729) & 0xFFFFFFF)
            _settle(search, row, -temperature * math.log(luck))
