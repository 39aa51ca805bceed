"""Brings a machine to any frame of a tape, by a short replay from one that is parked.

A `position` is a number of frames run: the state after frame 9 is position 10.
"""

from dataclasses import replace

from workbench.progress import Report, unreported
from workbench.recordings.tape import Tape
from workbench.runner import parking, process
from workbench.runner.parking import Followers, Forks, Parking, by_position
from workbench.runner.process import Machine, Runner


class Pool:
    """The current machine, and the spare ones."""

    def __init__(self, runner: Runner, tape: Tape, debuggable: bool) -> None:
        self.runner, self.tape, self._debuggable = runner, tape, debuggable
        # The first frame at which a replay differed from the tape.
        self.divergence: int | None = None
        self.parking: Parking = Forks() if process.CAN_FORK else Followers(self._new)
        self.current: Machine | None = self._new()

    def is_at(self, position: int) -> bool:
        current = self.current
        return current is not None and current.position == position and not current.process.death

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
                if machine.work - kept_at > parking.NEAR > work_left / 2 > 0:
                    kept_at = machine.work
                    self.parking.keep_nearby(machine)
                report(frame + 1 - start, position - start)
        return machine

    def check(self, frame: int, checksum: int) -> None:
        if checksum != self.tape.checksums[frame]:
            self.divergence = min(frame, frame if self.divergence is None else self.divergence)

    def drop_current(self) -> None:
        machine, self.current = self.current, None
        if machine:
            machine.close()

    def forget(self, after: int) -> None:
        """Drop the machines beyond this position, since the tape changes there."""
        for machine in self.parking.machines():
            if machine.position > after:
                self.parking.remove(machine)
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

    @property
    def has_chore(self) -> bool:
        return self.parking.chore(self.current, self.tape) is not None

    def do_chore(self) -> None:
        """Work for a moment on the spare machines, if they need it."""
        if chore := self.parking.chore(self.current, self.tape):
            chore()

    def _new(self) -> Machine:
        machine = self.runner.load(self.tape.launch, self._debuggable)
        self.keep_carts(machine)
        return machine

    def _start_nearest(self, position: int) -> None:
        old = self.current if self.current and not self.current.process.death else None
        usable = [
            each for each in (old, *self.parking.idle()) if each and each.position <= position
        ]
        nearest = max(usable, key=by_position, default=None)
        if nearest is old is not None:
            return
        fresh = self.parking.take(nearest) if nearest else self._new()
        if old:
            self.parking.leave(old, self.tape)
        else:
            self.drop_current()
        self.current = fresh
