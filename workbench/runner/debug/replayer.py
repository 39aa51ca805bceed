"""Runs frames again on spare machines, to list their statements or to pause among them."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.console import Inputs
from workbench.console.debugging import Breakpoint, Evaluate, Mark, Place, Steps
from workbench.progress import Report, unreported
from workbench.runner.debug import operations
from workbench.runner.operations import answer
from workbench.runner.process import Machine
from workbench.runner.run import Run

KEPT_LOGS = 8
# A search for a statement gives up after this many frames.
LONGEST_SEARCH = 300


class Replayer:
    def __init__(self, run: Run) -> None:
        self.run, self._edits = run, len(run.edits)
        self._logs: dict[tuple[int, tuple[Breakpoint, ...]], Steps] = {}
        # The machine that made the last log without breakpoints, which can go on to the next.
        self._logger: Machine | None = None
        # A machine that is paused in the middle of a frame, and where it can go on from.
        self._paused: Machine | None = None
        self._place: Place | None = None
        # Whether a line typed at the prompt may have changed that machine.
        self._is_spoilt = False

    def steps(
        self, frame: int, report: Report = unreported, breakpoints: tuple[Breakpoint, ...] = ()
    ) -> Steps:
        self._follow_edits()
        key = frame, breakpoints
        if key not in self._logs:
            steps = self._log(frame, report, breakpoints)
            self._logs = {**dict(list(self._logs.items())[-KEPT_LOGS:]), key: steps}
        return self._logs[key]

    def history(
        self, frame: int, visits: int, thread: int, report: Report = unreported
    ) -> Iterator[tuple[int, Steps, NDArray[np.intp]]]:
        """Yield frames from this one back, each with its Steps and a coroutine's visits in it."""
        for number in range(frame, max(frame - LONGEST_SEARCH, -1), -1):
            report(frame - number, LONGEST_SEARCH)
            steps = self.steps(number, report)
            threads = steps.threads[: visits if number == frame else None]
            yield number, steps, np.flatnonzero(threads == thread)

    def unfinished(
        self, frame: int, mark: Mark, floor: int, report: Report = unreported
    ) -> Iterator[tuple[Place, Steps]]:
        """Yield the statement that each function on a mark's stack is in, down to level `floor`."""
        above = mark.level + 1
        for number, steps, own in self.history(frame, mark.visits, mark.thread, report):
            while len(own := own[steps.levels[own] < above]):
                above = int(steps.levels[own[-1]])
                yield Place(number, int(own[-1])), steps
                if above <= floor:
                    return

    def statement_at(self, frame: int, mark: Mark, report: Report = unreported) -> Place:
        """Return the start of the statement that a mark is in, or failing that the frame's end."""
        found = self.unfinished(frame, mark, mark.level, report)
        return next((place for place, _ in found), Place(frame))

    def ask(self, question: object, place: Place, report: Report = unreported) -> Any:
        """Put one of `console.debugging`'s questions about any moment."""
        if place.visit is None:
            return self.run.ask(question, place.frame + 1, report)
        machine = self._machine_at(place, report)
        self._is_spoilt |= isinstance(question, Evaluate)
        return machine.call(answer, question)

    def close(self) -> None:
        self._close_paused()
        machine, self._logger = self._logger, None
        if machine:
            machine.close()

    def _close_paused(self) -> None:
        machine, self._paused, self._place = self._paused, None, None
        if machine:
            machine.close()

    def _follow_edits(self) -> None:
        if self._edits != len(self.run.edits):
            self._edits, self._logs = len(self.run.edits), {}
            self.close()

    def _log(self, frame: int, report: Report, breakpoints: tuple[Breakpoint, ...]) -> Steps:
        inputs = self.run.history.tape.inputs[frame]
        if breakpoints:
            with closing(self.run.spare(frame, report, pinned=True)) as spare:
                spare.call(operations.set_probes, breakpoints, ())
                return spare.run_frame(operations.log_steps, inputs)
        machine = self._logger
        if not machine or machine.position != frame or machine.process.death:
            old, machine = machine, self.run.spare(frame, report, pinned=True)
            self._logger = machine
            if old:
                old.close()
        return machine.run_frame(operations.log_steps, inputs)

    def _machine_at(self, place: Place, report: Report) -> Machine:
        """Return a machine that is paused at a statement.

        A step forwards goes on with the paused machine. Any other runs the frame again.
        """
        self._follow_edits()
        assert place.visit is not None
        machine, was = self._paused, self._place
        if machine and machine.process.death:
            was = None
        if machine and was == place:
            return machine
        inputs = Inputs()
        if not (machine and was and was.frame == place.frame and was < place) or self._is_spoilt:
            self._close_paused()
            machine = self._paused = self.run.spare(place.frame, report, pinned=True)
            inputs = self.run.history.tape.inputs[place.frame]
        self._place, self._is_spoilt = None, False
        machine.call(operations.pause_before, place.visit, inputs)
        self._place = place
        return machine
