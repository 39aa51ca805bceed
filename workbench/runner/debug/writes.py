"""Finds the statement that last changed a variable, a field or a byte of RAM."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from workbench.console.debugging import (
    LEVELS_PER_THREAD,
    Bits,
    Change,
    DescribeStop,
    Mark,
    Mention,
    NewField,
    OwnLocal,
    Place,
    ReadKeys,
    Sighting,
    Steps,
    Watched,
)
from workbench.errors import WorkbenchError
from workbench.progress import Report, unreported
from workbench.runner.debug import operations
from workbench.runner.debug.replayer import LONGEST_SEARCH, Replayer

# The stretches of the run that are watched in turn, from the latest back, are at least this long.
SHORTEST_STRETCH = 64
EARLY_STARTS = 64, 256, 1024


class Trail(NamedTuple):
    """What the watched thing is called at the start of a frame."""

    frame: int
    target: Watched
    # Whether its table was made or got a name only during that frame, so the trail ends there.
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
    # How to look further back. A function's own local has none.
    trail: Trail | None
    # The built-ins that the statement calls, of those that can write RAM.
    built_ins: tuple[str, ...] = ()


class _Search:
    def __init__(self, replayer: Replayer, last_frame: int, report: Report) -> None:
        self._replayer, self._report, self._frames = replayer, report, last_frame + 1

    def watch(self, trail: Trail, end: Place, wanted: Watched | Mention | None) -> Sighting:
        """Watch the target through a stretch of frames.

        `wanted` is the target as it is called at the end.
        """
        run, done = self._replayer.run, self._frames - end.frame - 1
        inputs = run.history.tape.inputs
        spare = run.spare(trail.frame, lambda *_: self._report(done, self._frames))
        with closing(spare) as machine:
            machine.call(operations.watch, trail.target, trail.is_new)
            whole_frames = inputs[trail.frame : end.frame + (end.visit is None)]
            for number, _ in enumerate(machine.skip(whole_frames)):
                self._report(done + number, self._frames)
            if end.visit is not None:
                machine.call(operations.pause_before, end.visit, inputs[end.frame])
            return machine.call(operations.sighting, wanted)

    def stretch(
        self, first: int, end: Place, target: Watched, wanted: Watched | Mention
    ) -> tuple[Change | None, Trail]:
        """Return the last change in a stretch, and the trail that it was found by.

        `wanted` is what it is called at the end, and `target` a guess at its path at the start.
        A table can change its name, as in a list from which others are deleted. If it had none at
        the start, the stretch is halved, down to the frame in which it was made or got one.
        """
        seen = self.watch(Trail(first, target), end, wanted)
        if seen.is_right_table:
            return seen.change, Trail(first, target)
        if seen.at_start is None and seen.at_end is None:
            raise WorkbenchError("no global or top-level local leads to that table")
        if seen.at_start is not None or first == end.frame:
            is_new = seen.at_start is None or isinstance(seen.at_start, NewField)
            trail = Trail(first, seen.at_start or seen.at_end or target, is_new)
            return self.watch(trail, end, None).change, trail
        middle = (first + end.frame + 1) // 2
        change, trail = self.stretch(middle, end, target, wanted)
        if change or trail.is_new:
            return change, trail
        return self.stretch(first, Place(middle - 1), trail.target, trail.target)

    def _stretch_start(self, end: int) -> int:
        """Choose the first frame of the next stretch to watch.

        A stretch starts at a parked machine where it can, since that takes no replay. Those at
        the start of the run are short: most tables are made there, and finding where is slow.
        """
        starts = *EARLY_STARTS, *(each.position for each in self._replayer.run.pool.parking.parked)
        return max((each for each in starts if each <= end - SHORTEST_STRETCH), default=0)

    def back_from(self, change: Change | None, trail: Trail) -> Write | None:
        while not change:
            if trail.is_new or not trail.frame:
                return None
            first = self._stretch_start(trail.frame)
            change, trail = self.stretch(first, Place(trail.frame - 1), trail.target, trail.target)
        place = _writer(self._replayer, change, isinstance(trail.target, Bits), self._report)
        values = change.old, change.new, change.text
        if place is None:
            return Write(change.frame, None, None, *values, Place(change.frame - 1), trail)
        return _write_at(self._replayer, place, *values, trail)._replace(frame=change.frame)


def _write_at(
    replayer: Replayer, place: Place, old: Any, new: Any, text: str, trail: Trail | None
) -> Write:
    stop = replayer.ask(DescribeStop(), place)
    path, line = stop.stack[0][1]
    return Write(place.frame, path, line, old, new, text, place, trail, stop.built_ins)


def last_write(
    replayer: Replayer, what: Mention | Bits, before: Place, report: Report = unreported
) -> Write | None:
    """Return the last change before a moment, or None if the value has always been as it is."""
    if isinstance(what, Bits) and not 0 <= what.address < 0x10000:
        raise WorkbenchError(f"expected an address below 0x10000, found {what.address:#x}")
    if before.frame < 0:
        return None
    target = what if isinstance(what, Bits) else replayer.ask(ReadKeys(what), before, report)
    if isinstance(target, OwnLocal):
        return _last_assignment(replayer, target, before.frame, report)
    search = _Search(replayer, before.frame, report)
    return search.back_from(*search.stretch(before.frame, before, target, what))


def earlier_write(replayer: Replayer, write: Write, report: Report = unreported) -> Write | None:
    search, trail = _Search(replayer, write.frame, report), write.trail
    if trail is None:
        raise WorkbenchError("a function's own local is followed only to its last assignment")
    is_within = write.place.frame >= trail.frame
    return search.back_from(
        search.watch(trail, write.place, None).change if is_within else None, trail
    )


def _last_assignment(replayer: Replayer, local: OwnLocal, frame: int, report: Report) -> Write:
    """Find the statement that last set a local in this call. For an argument, that is its start."""
    call, is_under_way = local.call, True
    for number, steps, own in replayer.history(frame, call.visits, call.thread, report):
        for visit in own[steps.levels[own] == call.level][::-1].tolist():
            if int(steps.sites[visit]) in local.sites and (steps.enters[visit] or not is_under_way):
                text = f"{'passed as' if steps.enters[visit] else 'set to'} {local.text}"
                return _write_at(replayer, Place(number, visit), None, local.value, text, None)
            is_under_way = False
    raise WorkbenchError(f"that local was set over {LONGEST_SEARCH} frames ago")


def _writer(replayer: Replayer, change: Change, in_ram: bool, report: Report) -> Place | None:
    """Return the statement that made a change: the first candidate that is able to write."""
    if change.birth:
        return replayer.statement_at(change.frame, change.birth, report)
    first = None
    for place, steps in _candidates(replayer, change.frame, change.visit, report):
        if steps.is_statement[place.visit]:
            if (steps.writes_ram if in_ram else steps.writes_value)[place.visit]:
                return place
            first = first or place
    return first


def _candidates(
    replayer: Replayer, frame: int, seen_at: int, report: Report
) -> Iterator[tuple[Place, Steps]]:
    """Yield the statements that ran between a visit and the one before it.

    They are the latest one, and those that were waiting for a call to return, as in `x=f()`.
    """
    steps, last = replayer.steps(frame, report), seen_at - 1
    if last < 0:
        return
    before = Mark(seen_at, int(steps.threads[last]), int(steps.levels[last]))
    if seen_at == len(steps):
        yield from replayer.unfinished(frame, before, 1, report)
        return
    thread, level = int(steps.threads[seen_at]), int(steps.levels[seen_at])
    if thread == before.thread:
        yield from replayer.unfinished(frame, before, level, report)
        return
    has_ended = steps.endings.get(before.thread) == seen_at
    left = replayer.unfinished(frame, before, 1 if has_ended else before.level, report)
    resumed = replayer.unfinished(frame, Mark(seen_at, thread, LEVELS_PER_THREAD), level, report)
    is_new = steps.enters[seen_at] and level == 1
    if steps.depths[seen_at] > steps.depths[last] and not is_new:
        yield from resumed
    yield from left
    if steps.depths[seen_at] < steps.depths[last]:
        yield from resumed
