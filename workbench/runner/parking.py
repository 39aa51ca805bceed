"""Where spare machines wait along a run: as forks of it, or without fork, as its followers.

Distances are in seconds of a machine's work, so a light cart needs few and a heavy one many.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import NamedTuple

from workbench.recordings.tape import Tape
from workbench.runner.process import Machine

# The most work between parked machines: in the run's last minute, and before that.
NEAR, FAR = 0.1, 1.2
MEMORY = 255 << 20
# What a parked machine takes besides its Lua heap.
OVERHEAD = 5 << 19
MOST_FORKS, MOST_NEARBY = 96, 4
# How many followers there may be, and how long they may work between two frames.
MOST_FOLLOWERS, MOST_SPARE, FOLLOWING_SECONDS = 34, 2, 0.006
# The seconds of work between followers, and how many NEARs behind the latest frame more of them
# stand. Each has a JIT of its own and may replay more slowly, so they keep closer than forks.
FOLLOWER_GAP, CLOSE_BEHIND = 0.9, (1, 2, 3, 4, 5, 7, 10)

by_position = attrgetter("position")


class Parking(ABC):
    """Keeps the spare machines of a pool."""

    # How many frames before one that is being stepped through another copy is kept.
    lead = 0
    # How many frames are traced at once, when the user steps back through them.
    look_behind = 1

    def __init__(self) -> None:
        # In the order of their positions.
        self.parked: list[Machine] = []
        # The position at which the run's last minute starts.
        self.recent = 0

    def machines(self) -> list[Machine]:
        return self.parked[:]

    def idle(self) -> list[Machine]:
        return [each for each in self.machines() if not each.process.death]

    def at(self, position: int) -> Machine | None:
        return next((each for each in self.idle() if each.position == position), None)

    def take(self, machine: Machine) -> Machine:
        """Return a machine that can run on from where this one is."""
        self._release(machine)
        return machine

    def remove(self, machine: Machine) -> None:
        self._release(machine)
        machine.close()

    @abstractmethod
    def leave(self, machine: Machine, tape: Tape) -> None:
        """Park or close a machine that was the current one."""

    def note_growth(self, current: Machine) -> None:  # noqa: B027
        """Learn that the run has grown to where this machine is."""

    def keep_nearby(self, current: Machine) -> None:  # noqa: B027
        """Learn that the user is looking at where this machine is."""

    def chore(self, current: Machine | None, tape: Tape) -> Callable[[], None] | None:
        """Return a moment's work that would make later seeks quicker, if there is any."""
        return None

    def _release(self, machine: Machine) -> None:
        self.parked.remove(machine)

    def _add(self, machine: Machine) -> None:
        self.parked = sorted([*self.parked, machine], key=by_position)
        for each in [each for each in self.parked if each.process.death]:
            self.remove(each)


class Forks(Parking):
    """Copies of the process, which stay put and are copied again for each use."""

    lead = 32

    def __init__(self) -> None:
        super().__init__()
        # Copies where the user has been looking, the least recently used first.
        self._nearby: list[Machine] = []

    def machines(self) -> list[Machine]:
        return [*self.parked, *self._nearby]

    def take(self, machine: Machine) -> Machine:
        self._nearby.sort(key=lambda each: each is machine)
        return machine.fork() or super().take(machine)

    def leave(self, machine: Machine, tape: Tape) -> None:
        if all(each.position < machine.position for each in self.parked):
            self._park(machine)
        else:
            machine.close()

    def note_growth(self, current: Machine) -> None:
        is_due = not self.parked or current.work - self.parked[-1].work > NEAR
        if is_due and (twin := _copy(current)):
            self._park(twin)

    def keep_nearby(self, current: Machine) -> None:
        if not self.at(current.position) and (twin := _copy(current)):
            self._nearby.append(twin)
            if len(self._nearby) > MOST_NEARBY:
                self.remove(self._nearby[0])

    def _release(self, machine: Machine) -> None:
        (self.parked if machine in self.parked else self._nearby).remove(machine)

    def _park(self, machine: Machine) -> None:
        """Park a machine. Drop those whose neighbours are close, and more if memory is short."""
        self._add(machine)
        parked = self.parked

        def gap_without(index: int) -> float:
            before, after = parked[index - 1], parked[index + 1]
            return abs(after.work - before.work) / (NEAR if after.position > self.recent else FAR)

        while len(parked) > 2:
            index = min(range(1, len(parked) - 1), key=gap_without)
            size = sum(map(_size, parked)) + MOST_NEARBY * _size(machine)
            if len(parked) <= MOST_FORKS and size <= MEMORY and gap_without(index) > 1:
                break
            self.remove(parked[index])


class Post(NamedTuple):
    """A position at which a follower should wait, and the nearest one before it."""

    place: int
    machine: Machine | None
    is_behind: bool


class Followers(Parking):
    """Machines that replay the run behind it. One seek uses one up."""

    look_behind = 10

    def __init__(self, load: Callable[[], Machine]) -> None:
        super().__init__()
        self._load = load

    def leave(self, machine: Machine, tape: Tape) -> None:
        self._park(machine, machine, tape)

    def chore(self, current: Machine | None, tape: Tape) -> Callable[[], None] | None:
        post = next((each for each in self._posts(current, tape) if each.is_behind), None)
        return post and (lambda: self._follow(post, current, tape))

    def _posts(self, current: Machine | None, tape: Tape) -> Iterator[Post]:
        """Yield the places that followers should hold, the latest first."""
        if not (machines := [each for each in (*self.parked, current) if each and each.work]):
            return
        head, leader = len(tape), max(machines, key=by_position)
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

    def _follow(self, post: Post, current: Machine | None, tape: Tape) -> None:
        place, machine, _ = post
        if machine is None or machine.process.death:
            self._park(self._load(), current, tape)
            return
        pace = machine.work / machine.position if machine.work else FOLLOWING_SECONDS
        end = min(place, machine.position + math.ceil(FOLLOWING_SECONDS / pace))
        for _ in machine.skip(tape.inputs[machine.position : end]):
            pass
        self.parked.sort(key=by_position)

    def _park(self, machine: Machine, current: Machine | None, tape: Tape) -> None:
        self._add(machine)
        # Keep a follower that is heading for a post. Dropping it would only start another.
        posted = [machine, *(post.machine for post in self._posts(current, tape))]
        for each in [each for each in self.parked if each not in posted][:-MOST_SPARE]:
            self.remove(each)


def _copy(machine: Machine) -> Machine | None:
    machine.catch_up()
    return machine.fork()


def _size(machine: Machine) -> int:
    return OVERHEAD + machine.news.heap_bytes
