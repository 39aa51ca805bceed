"""Chooses the statement at which a step ends, among one frame's visits."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.console.debugging import Steps

ANY_DEPTH = 1 << 30


class Stride(Enum):
    INTO = auto()
    OVER = auto()
    OUT = auto()


class Goal(NamedTuple):
    """Where a step can end: in one coroutine up to a level, or in any up to a depth."""

    thread: int | None = None
    deepest: int = ANY_DEPTH
    # Whether the step must first leave a function that PICO-8 called, for the next that it calls.
    needs_entry: bool = False


def goal_of(steps: Steps, visit: int, stride: Stride, forwards: bool) -> Goal:
    if stride is Stride.INTO:
        return Goal()
    thread, level = int(steps.threads[visit]), int(steps.levels[visit])
    if level > 1:
        leaves = stride is Stride.OUT or (forwards and steps.is_tail_call[visit])
        return Goal(thread, level - bool(leaves))
    if stride is Stride.OUT and thread:
        return Goal(None, int(steps.depths[visit]) - 1)
    return Goal(thread, level, needs_entry=stride is Stride.OUT)


def next_stop(steps: Steps, origin: int | None, goal: Goal) -> tuple[int | None, Goal]:
    """Return the first fitting visit after the origin, if any, and the goal for the next frame."""
    start, fits = -1 if origin is None else origin, _fitting(steps, goal)
    if goal.needs_entry:
        entries = np.flatnonzero(steps.enters & fits)
        start = int(entries[entries > start].min(initial=len(steps)))
    has_ended = bool(goal.thread) and goal.thread in steps.endings
    if goal.thread and has_ended:
        fits[steps.endings[goal.thread] :] = True
    found = np.flatnonzero(steps.is_statement & fits)
    found = found[found > start]
    later = Goal() if has_ended or steps.restarts else goal._replace(needs_entry=False)
    return int(found[0]) if len(found) else None, later


def previous_stop(steps: Steps, origin: int | None, goal: Goal) -> tuple[int | None, Goal]:
    """Like `next_stop`, backwards."""
    end, fits = len(steps) if origin is None else origin, _fitting(steps, goal)
    if goal.needs_entry:
        entries = np.flatnonzero(steps.enters & fits)
        end = int(entries[entries <= end].max(initial=0))
    earlier = goal._replace(needs_entry=False)
    if goal.thread:
        is_own = steps.threads == goal.thread
        starts = np.flatnonzero(is_own & ~np.roll(is_own, 1) & steps.enters & (steps.levels == 1))
        if len(starts):
            earlier = Goal(None, int(steps.depths[starts[0]]) - 1)
            fits[: starts[0]] = _fitting(steps, earlier)[: starts[0]]
    found = np.flatnonzero((steps.is_statement & fits)[:end])
    return int(found[-1]) if len(found) else None, earlier


def ends_at_rest(steps: Steps) -> bool:
    """Tell whether the frame ends with the cart's functions returned, rather than waiting."""
    return not len(steps) or bool(steps.depths[-1] == 1 and steps.leaves[-1])


def _fitting(steps: Steps, goal: Goal) -> NDArray[np.bool_]:
    if goal.thread is None:
        return steps.depths <= goal.deepest
    return np.asarray((steps.threads == goal.thread) & (steps.levels <= goal.deepest))
