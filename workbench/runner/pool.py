"""Machines parked along a tape, so that any frame is a short replay away.

A `position` is a number of frames run: the state after frame 9 is position 10. Distances are in
seconds of a machine's work, so a light cart needs few parked machines and a heavy one many.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

from workbench.progress import Report, unreported
from workbench.recordings.tape import Tape
from workbench.runner import process
from workbench.runner.process import Machine, Runner

# The most work between parked machines: in the run's last minute, and before that.
NEAR, FAR = 0.1, 1.2
MEMORY = 255 << 20
# What a parked machine takes besides its Lua heap.
OVERHEAD = 5 << 19
MOST_PARKED, MOST_NEARBY, MOST_SPARE = 96, 4, 2
# Without fork: how many machines trail the run, and how long they may work between two frames.
MOST_FOLLOWERS, FOLLOWING_SECONDS = 34, 0.006
# The seconds of work between followers, and how many NEARs behind the latest frame more of them
# stand. Each has a JIT of its own and may replay more slowly, so they keep closer than forks.
FOLLOWER_GAP, CLOSE_BEHIND = 0.9, (1, 2, 3, 4, 5, 7, 10)

by_position = attrgetter("position")


class Post(NamedTuple):
    """Without fork: a place along the run, and the follower that is nearest before it."""

    place: int
    machine: Machine | None
    is_behind: bool


class Pool:
    """Brings a machine to any position of a tape.

    Parked machines are forks that stay put, or without fork, followers that trail the run.
    """

    def __init__(self, runner: Runner, tape: Tape, debuggable: bool) -> None:
        self.runner, self.tape, self._debuggable = runner, tape, debuggable
        # The first frame at which a replay differed from the tape.
        self.divergence: int | None = None
        # The position at which the run's last minute starts.
        self.recent = 0
        self.parked: list[Machine] = []
        self._nearby: list[Machine] = []
        self.current: Machine | None = self._new()

    def is_at(self, position: int) -> bool:
        current = self.current
        return current is not None and current.position == position and not current.process.death

    def parked_at(self, position: int) -> Machine | None:
        return next((each for each in self._idle() if each.position == position), None)

    def seek(self, position: int, report: Report = unreported) -> Machine:
        """Return the current machine, brought to this position. Cancelling loses nothing."""
        if not self.is_at(position):
            self._start_nearest(position)
        machine = self.current
        assert machine
        start, kept_at = machine.position, machine.work
        for frame, checksum in enumerate(machine.skip(self.tape.inputs[start:position]), start):
            self.check(frame, checksum)
            if frame + 1 == machine.position:
                work_left = machine.work / machine.position * (position - machine.position)
                if machine.work - kept_at > NEAR > work_left / 2 > 0:
                    kept_at = machine.work
                    self.keep_nearby()
                report(frame + 1 - start, position - start)
        return machine

    def check(self, frame: int, checksum: int) -> None:
        if checksum != self.tape.checksums[frame]:
            self.divergence = min(frame, frame if self.divergence is None else self.divergence)

    def park_copy(self) -> None:
        """Leave a copy of the current machine behind, if one is due. Call as the run grows."""
        machine = self.current
        assert machine
        is_due = not self.parked or machine.work - self.parked[-1].work > NEAR
        if is_due and (twin := self._copy()):
            self._park(twin)

    def keep_nearby(self) -> None:
        """Keep a copy of the current machine for a while, since the user is looking here."""
        if self.current and not self.parked_at(self.current.position) and (twin := self._copy()):
            self._nearby.append(twin)
            if len(self._nearby) > MOST_NEARBY:
                self._remove(self._nearby[0])

    def drop_current(self) -> None:
        machine, self.current = self.current, None
        if machine:
            machine.close()

    def forget(self, after: int) -> None:
        """Drop the machines beyond this position, since the tape changes there."""
        for machine in [each for each in (*self.parked, *self._nearby) if each.position > after]:
            self._remove(machine)
        if self.current and self.current.position > after:
            self.drop_current()
        if self.divergence is not None and self.divergence >= after:
            self.divergence = None

    def keep_carts(self, machine: Machine) -> None:
        """Put the carts that a machine has read on the tape.

        Replays run the carts as this machine read them, whatever is on disk by then.
        """
        launch = self.tape.launch
        if not machine.carts.keys() <= launch.carts.keys():
            self.tape.launch = replace(launch, carts={**machine.carts, **launch.carts})

    def next_follower(self) -> Post | None:
        """Without fork: return a post whose machine lags or is missing."""
        return next((post for post in self._posts() if post.is_behind), None)

    def _posts(self) -> Iterator[Post]:
        """Without fork: yield the places that followers should hold, the latest first."""
        machines = [each for each in (*self.parked, self.current) if each and each.work]
        if process.CAN_FORK or not machines:
            return
        head, leader = len(self.tape), max(machines, key=by_position)
        near = max(int(NEAR * leader.position / leader.work), 1)
        most = min(MOST_FOLLOWERS, MEMORY // _size(leader) - len(CLOSE_BEHIND) - MOST_SPARE)
        count = min(math.ceil(head / near * NEAR / FOLLOWER_GAP), most)
        places = {head - near * each for each in CLOSE_BEHIND}
        places |= {head * each // count for each in range(1, count)}
        waiting = self.parked[:]
        for place in sorted((each for each in places if each > near), reverse=True):
            waiting = [each for each in waiting if each.position <= place]
            machine = waiting.pop() if waiting else None
            yield Post(place, machine, not machine or place - machine.position > near // 2)

    def follow(self) -> None:
        """Let the next follower work for a moment."""
        if not (wanted := self.next_follower()):
            return
        place, machine, _ = wanted
        if machine is None or machine.process.death:
            if machine:
                self._remove(machine)
            self._park(self._new())
            return
        pace = machine.work / machine.position if machine.work else FOLLOWING_SECONDS
        end = min(place, machine.position + math.ceil(FOLLOWING_SECONDS / pace))
        for _ in machine.skip(self.tape.inputs[machine.position : end]):
            pass
        self.parked.sort(key=by_position)

    def _new(self) -> Machine:
        machine = self.runner.load(self.tape.launch, self._debuggable)
        self.keep_carts(machine)
        return machine

    def _copy(self) -> Machine | None:
        if not (process.CAN_FORK and self.current):
            return None
        self.current.catch_up()
        return self.current.fork()

    def _idle(self) -> list[Machine]:
        return [each for each in (*self.parked, *self._nearby) if not each.process.death]

    def _start_nearest(self, position: int) -> None:
        old = self.current if self.current and not self.current.process.death else None
        usable = [each for each in (old, *self._idle()) if each and each.position <= position]
        nearest = max(usable, key=by_position, default=None)
        if nearest is old is not None:
            return
        fresh = (nearest.fork() or nearest) if nearest else self._new()
        if fresh is nearest:
            (self.parked if fresh in self.parked else self._nearby).remove(fresh)
        # The copy that was last of use is dropped last.
        self._nearby.sort(key=lambda each: each is nearest)
        is_furthest = old and all(each.position < old.position for each in self.parked)
        if old and (is_furthest or not process.CAN_FORK):
            self._park(old)
        else:
            self.drop_current()
        self.current = fresh

    def _park(self, machine: Machine) -> None:
        """Park a machine.

        Then drop those whose neighbours are close enough, and more if memory is short.
        """
        self.parked = parked = sorted([*self.parked, machine], key=by_position)
        for each in [each for each in parked if each.process.death]:
            self._remove(each)
        if not process.CAN_FORK:
            # Dropping a follower that has a post would only start another on its way there.
            posted = [machine, *(post.machine for post in self._posts())]
            for each in [each for each in parked if each not in posted][:-MOST_SPARE]:
                self._remove(each)
            return

        def strain(index: int) -> float:
            before, after = parked[index - 1], parked[index + 1]
            return abs(after.work - before.work) / (NEAR if after.position > self.recent else FAR)

        while len(parked) > 2:
            index = min(range(1, len(parked) - 1), key=strain)
            size = sum(map(_size, parked)) + MOST_NEARBY * _size(machine)
            if len(parked) <= MOST_PARKED and size <= MEMORY and strain(index) > 1:
                break
            self._remove(parked[index])

    def _remove(self, machine: Machine) -> None:
        (self.parked if machine in self.parked else self._nearby).remove(machine)
        machine.close()


def _size(machine: Machine) -> int:
    return OVERHEAD + machine.news.heap_bytes
