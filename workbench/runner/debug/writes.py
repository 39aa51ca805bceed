"""Finds the statement that last changed a variable, a field or a byte of RAM."""

from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workbench.console.debugging import (
    Change,
    DescribeStop,
    Place,
    ReadKeys,
    Sighting,
    Steps,
    Watched,
)
from workbench.errors import WorkbenchError
from workbench.progress import Report, unreported
from workbench.runner.debug import operations
from workbench.runner.debug.stepping import Stepper

# So many of the latest frames are watched at every statement, which takes ten times as long. In
# earlier ones, a change that is undone within its frame goes unseen.
CLOSELY_WATCHED = 300
# The stretches of the run that are watched in turn, from the latest back, are at least this long.
SHORTEST_STRETCH = 64
EARLY_STARTS = 64, 256, 1024


class Trail(NamedTuple):
    """What the watched thing is called at the start of a frame."""

    frame: int
    target: Watched
    # Whether its table got a name only during that frame. The target is then that name.
    is_new: bool = False


class Write(NamedTuple):
    """One change of a value.

    `path` and `line` are None for a change from outside the cart's code, such as the prompt.
    """

    frame: int
    path: Path | None
    line: int | None
    old: Any
    new: Any
    # Both values as the cart would spell them, and the moment just before the statement.
    text: str
    place: Place
    trail: Trail


class _Search:
    def __init__(self, stepper: Stepper, last_frame: int, report: Report) -> None:
        self._stepper, self._report, self._frames = stepper, report, last_frame + 1
        self._closely_from = self._frames - CLOSELY_WATCHED

    def watch(self, trail: Trail, end: Place, wanted: Watched | None, level: int = 0) -> Sighting:
        """Watch the target through a stretch of frames.

        `wanted` is the target as it is called at the end.
        """
        run, done = self._stepper.run, self._frames - end.frame - 1
        inputs, closely_from = run.history.tape.inputs, self._closely_from
        with closing(
            run.spare(trail.frame, lambda *_: self._report(done, self._frames))
        ) as machine:
            machine.call(operations.watch, trail.target, trail.is_new, closely_from)
            for number, _ in enumerate(
                machine.skip(inputs[trail.frame : end.frame + (end.visit is None)])
            ):
                self._report(done + number, self._frames)
            if end.visit is not None:
                machine.call(operations.pause_before, end.visit, inputs[end.frame])
            return machine.call(operations.sighting, wanted, level)

    def stretch(
        self, first: int, end: Place, target: Watched, level: int
    ) -> tuple[Change | None, Trail]:
        """Return the last change in a stretch, and the trail that it was found by.

        A table can change its name, as in a list from which others are deleted. If it had none at
        the start, the stretch is halved, down to the frame in which it got one.
        """
        seen = self.watch(Trail(first, target), end, target, level)
        if seen.is_right_table:
            return seen.change, Trail(first, target)
        if seen.at_start is None and seen.at_end is None:
            raise WorkbenchError("no global or top-level local leads to that table")
        if seen.at_start is not None or first == end.frame:
            trail = Trail(first, seen.at_start or seen.at_end or target, seen.at_start is None)
            return self.watch(trail, end, None).change, trail
        middle = (first + end.frame + 1) // 2
        change, trail = self.stretch(middle, end, target, level)
        if change or trail.is_new:
            return change, trail
        return self.stretch(first, Place(middle - 1), trail.target, 0)

    def _stretch_start(self, end: int) -> int:
        """Choose the first frame of the next stretch to watch.

        A stretch starts at a parked machine where it can, since that takes no replay.

        The first few are short: most tables are made in them, and finding where means halving.
        """
        starts = *EARLY_STARTS, *(each.position for each in self._stepper.run.pool.parked)
        return max((each for each in starts if each <= end - SHORTEST_STRETCH), default=0)

    def back_from(self, change: Change | None, trail: Trail) -> Write | None:
        while not change:
            if trail.is_new or not trail.frame:
                return None
            first = self._stretch_start(trail.frame)
            change, trail = self.stretch(first, Place(trail.frame - 1), trail.target, 0)
        if change.frame < self._closely_from:
            self._closely_from = change.frame
            change = self.watch(trail, Place(change.frame), None).change or change
        steps = self._stepper.steps(change.frame)
        visit = _writer(steps, change.visit, in_ram=isinstance(trail.target, int))
        values = change.old, change.new, change.text
        if visit is None:
            return Write(change.frame, None, None, *values, Place(change.frame - 1), trail)
        place = Place(change.frame, visit)
        _, where = self._stepper.ask(DescribeStop(), place).stack[0]
        return Write(change.frame, where.path, where.line, *values, place, trail)


def last_write(
    stepper: Stepper, what: str | int, before: Place, level: int = 0, report: Report = unreported
) -> Write | None:
    """Return the last change before a moment, or None if the value has always been as it is."""
    if isinstance(what, int) and not 0 <= what < 0x10000:
        raise WorkbenchError(f"expected an address below 0x10000, found {what:#x}")
    if before.frame < 0:
        return None
    target = what if isinstance(what, int) else stepper.ask(ReadKeys(what), before, report)
    search = _Search(stepper, before.frame, report)
    return search.back_from(*search.stretch(before.frame, before, target, level))


def earlier_write(stepper: Stepper, write: Write, report: Report = unreported) -> Write | None:
    search, trail = _Search(stepper, write.frame, report), write.trail
    is_within = write.place.frame >= trail.frame
    return search.back_from(
        search.watch(trail, write.place, None).change if is_within else None, trail
    )


def _writer(steps: Steps, seen_at: int, in_ram: bool) -> int | None:
    """Return the statement that wrote just before this visit.

    That is the latest one, or one that was waiting for a call to return, as in `x=f()`.
    """
    depths = steps.depths[:seen_at]
    if not len(depths):
        return None
    floor = min(depths[-1], steps.depths[seen_at] if seen_at < len(steps.depths) else 0)
    shallowest_since = np.minimum.accumulate(depths[::-1])[::-1]
    is_last_of_its_depth = np.diff(shallowest_since, append=depths[-1] + 1) > 0
    unfinished = np.flatnonzero(is_last_of_its_depth & (depths >= floor))
    statements = unfinished[steps.is_statement[unfinished]]
    able = statements[(steps.writes_ram if in_ram else steps.writes_value)[statements]]
    fallback = np.flatnonzero(steps.is_statement[:seen_at])
    return next((int(each[-1]) for each in (able, statements, fallback) if len(each)), None)
