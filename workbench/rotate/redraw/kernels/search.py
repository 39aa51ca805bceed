"""Improves a turned picture pixel by pixel.

Numba optimises a function again inside each of its callers, so every further level of calls here
adds half a second to the first use.
"""

from typing import NamedTuple

import numpy as np

from workbench.kernels import compiled, helper
from workbench.rotate.redraw.kernels import faults
from workbench.rotate.redraw.kernels.pieces import euler_gain, pieces_touching
from workbench.rotate.redraw.kernels.records import MOST_CHOICES, NOTHING, Records

# A pixel and its eight neighbours, each with up to eight images and all its choices tried.
UNDO_STEPS = 9 * 8 * MOST_CHOICES + 1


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
    # For each choice: itself, then its images under the picture's symmetries, which are made with
    # it. The row starts with -1 if the choice has no such images.
    images: Records
    # The choices that were replaced, and may be brought back. Entry 0 holds their count.
    undo: Records
    # Working space for `pieces_touching`.
    seen: Records
    queue: Records


@helper
def _put(screen: Records, stride: int, shapes: Records, body: Records, new: Records) -> None:
    """Make a choice, and keep count of what it changes."""
    place, old = new.place, screen[new.place].shape
    shapes[old].area -= 1
    shapes[old].euler -= euler_gain(screen, place, stride, old)
    shapes[new.shape].area += 1
    shapes[new.shape].euler += euler_gain(screen, place, stride, new.shape)
    growth = (old == NOTHING) - (new.shape == NOTHING)
    if growth:
        body.extra_bumps += faults.bumps_gained(screen, place, stride, new.shape)
        body.area += growth
    screen[place] = new


@helper
def _take_back(search: Search, kept: int) -> None:
    undo = search.undo
    while undo[0] > kept:
        _put(
            search.screen,
            search.stride,
            search.shapes,
            search.body[0],
            search.choices[undo[undo[0]]],
        )
        undo[0] -= 1


@helper
def _cost(search: Search, choice: int, limit: float) -> float:
    """Return what a choice would add to the faults. Above `limit`, it may be too low."""
    screen, stride, shapes = search.screen, search.stride, search.shapes
    place, new = search.choices[choice].place, search.choices[choice].shape
    before, old, cost = screen[place].number, screen[place].shape, 0.0
    for number, sign in ((choice, 1), (np.int64(before), -1)):
        screen[place] = search.choices[number]
        cost += sign * faults.around(screen, shapes, place, stride)
    if old == NOTHING or new == NOTHING:
        body, growth = search.body[0], 1 if old == NOTHING else -1
        bumps = body.extra_bumps + faults.bumps_gained(screen, place, stride, new)
        cost += faults.of_body(body, body.area + growth, bumps)
        cost -= faults.of_body(body, body.area, body.extra_bumps)
    for shape, sign in ((new, 1), (old, -1)):
        if shape != NOTHING:
            gain = euler_gain(screen, place, stride, shape)
            own = shapes[shape]
            cost += faults.of_shape(own, own.area + sign, own.euler + sign * gain)
            cost -= faults.of_shape(own, own.area, own.euler)
            piece = faults.EXTRA_PIECE * own.weight
            alone = gain > 0 and screen[place + 1].shape != shape
            if alone and own.area > (sign < 0):
                cost += sign * piece
            elif gain < 0 and cost + (sign > 0) * gain * piece < limit + faults.LOST:
                joined = pieces_touching(screen, place, stride, shape, search.seen, search.queue)
                cost += sign * piece * (1 - joined)
    return cost


@helper
def _could_help(screen: Records, stride: int, shapes: Records, choice: Records) -> bool:
    """Tell whether a choice is worth trying.

    A shape grows from where it is. Only a tiny one may appear from nowhere.
    """
    shape, place = choice.shape, choice.place
    if shape == screen[place].shape:
        return False
    for step in (1, -1, stride, -stride, stride + 1, stride - 1, 1 - stride, -1 - stride):
        if screen[place + step].shape == shape:
            return True
    return shape != NOTHING and shapes[shape].area <= 2  # type: ignore[no-any-return]


@helper
def _attempt(search: Search, offer: int, limit: float) -> float:
    """Make a choice and its images if that costs less than `limit` a pixel, and return the cost."""
    screen, stride, shapes, body = search.screen, search.stride, search.shapes, search.body[0]
    choices, undo, count = search.choices, search.undo, search.images.shape[1]
    kept, total = undo[0], 0.0
    # A change may seem worse than it is until its mirror image is made too.
    first_limit = limit + 2.0 * (count > 1)
    for twin in range(count):
        image = search.images[offer, twin]
        old = screen[choices[image].place].number
        if old != image:
            if limit < np.inf:
                total += _cost(search, image, np.inf if twin else first_limit)
            if twin == 0 and total >= first_limit:
                return np.inf
            undo[0] += 1
            undo[undo[0]] = old
            _put(screen, stride, shapes, body, choices[image])
    if total / count < limit:
        return total / count  # type: ignore[no-any-return]
    _take_back(search, kept)
    return np.inf


@compiled
def sweep(search: Search, offers: Records, limit: float, pushing: bool) -> None:
    """Make each offered choice that costs less than `limit`. An infinite limit forces it.

    When `pushing`, the neighbours answer with their own best changes, and all of that is kept only
    if it pays in the end. That is the only way that a line can move.
    """
    screen, stride, shapes, choices = search.screen, search.stride, search.shapes, search.choices
    for offer in offers:
        if limit < np.inf and not _could_help(screen, stride, shapes, choices[offer]):
            continue
        search.undo[0] = 0
        kept = search.undo[0]
        total = _attempt(search, offer, limit)
        if not pushing or total == np.inf:
            continue
        for step in (1, stride, -1, -stride, stride + 1, stride - 1, -1 - stride, 1 - stride):
            place = choices[offer].place + step
            for answer in range(search.starts[place], search.starts[place + 1] * (total >= 0)):
                if search.images[answer, 0] >= 0 and _could_help(
                    screen, stride, shapes, choices[answer]
                ):
                    cost = _attempt(search, answer, 0.0)
                    total += cost if cost < 0 else 0.0
        if total > -1e-6:
            _take_back(search, kept)
