"""Moves from statement to statement, in either direction."""

from contextlib import closing
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.console import Inputs
from workbench.console.debugging import Breakpoint, Evaluate, Place, Steps
from workbench.progress import Report, unreported
from workbench.runner.debug import operations
from workbench.runner.operations import answer
from workbench.runner.process import Machine
from workbench.runner.run import Run

KEPT_LOGS = 8
# A step gives up on finding its statement after this many frames.
LONGEST_STEP = 300


class Stride(Enum):
    INTO = auto()
    OVER = auto()
    OUT = auto()


class Stepper:
    def __init__(self, run: Run) -> None:
        self.run, self._edits = run, len(run.edits)
        self._logs: dict[tuple[int, tuple[Breakpoint, ...]], Steps] = {}
        # A machine that is paused in the middle of a frame, and where it can go on from.
        self._paused: Machine | None = None
        self._place: Place | None = None
        self._is_spoilt = False

    def steps(
        self, frame: int, report: Report = unreported, breakpoints: tuple[Breakpoint, ...] = ()
    ) -> Steps:
        self._follow_edits()
        if (frame, breakpoints) not in self._logs:
            with closing(self.run.spare(frame, report, pinned=True)) as machine:
                machine.call(operations.set_probes, breakpoints, ())
                steps = machine.call(operations.log_steps, self.run.history.tape.inputs[frame])
            self._logs = {
                **dict(list(self._logs.items())[-KEPT_LOGS:]),
                (frame, breakpoints): steps,
            }
        return self._logs[frame, breakpoints]

    def ask(self, question: object, place: Place, report: Report = unreported) -> Any:
        """Put one of `console.debugging`'s questions about any moment."""
        if place.visit is None:
            return self.run.ask(question, place.frame + 1, report)
        machine = self._machine_at(place, report)
        self._is_spoilt |= isinstance(question, Evaluate)
        return machine.call(answer, question)

    def step(
        self, place: Place, stride: Stride, forwards: bool, report: Report = unreported
    ) -> Place:
        """Return the next statement on one side.

        Past the last statement there is the end of its frame. Before the first, nothing.
        """
        frame, start, deepest, needs_entry = place.frame, place.visit, np.inf, False
        if start is not None and stride is not Stride.INTO:
            steps = self.steps(frame, report)
            deepest = int(steps.depths[start])
            # A function that PICO-8 called has no caller. The next one that it calls will do.
            has_caller = deepest > steps.depths.min()
            leaves = stride is Stride.OUT or (forwards and steps.is_tail_call[start])
            deepest -= bool(leaves and has_caller)
            needs_entry = stride is Stride.OUT and not has_caller
        if start is None and forwards:
            frame += 1
        end = (
            min(frame + LONGEST_STEP, len(self.run.history))
            if forwards
            else max(frame - LONGEST_STEP, -1)
        )
        for number in range(frame, end, 1 if forwards else -1):
            steps = self.steps(number, report)
            origin = start if number == place.frame else None
            if len(found := _candidates(steps, origin, forwards, deepest, needs_entry)):
                return Place(number, int(found[0 if forwards else -1]))
            report(abs(number - frame), LONGEST_STEP)
        return Place(end - 1) if forwards else place

    def close(self) -> None:
        machine, self._paused, self._place = self._paused, None, None
        if machine:
            machine.close()

    def _follow_edits(self) -> None:
        if self._edits != len(self.run.edits):
            self._edits, self._logs = len(self.run.edits), {}
            self.close()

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
            self.close()
            machine = self._paused = self.run.spare(place.frame, report, pinned=True)
            inputs = self.run.history.tape.inputs[place.frame]
        self._place, self._is_spoilt = None, False
        machine.call(operations.pause_before, place.visit, inputs)
        self._place = place
        return machine


def _candidates(
    steps: Steps, origin: int | None, forwards: bool, deepest: float, needs_entry: bool
) -> NDArray[np.intp]:
    """Return the statements on one side of the origin that are no deeper than this."""
    shallow = steps.depths <= max(deepest, steps.depths.min(initial=1 << 30))
    found = np.flatnonzero(steps.is_statement & shallow)
    if origin is None:
        return found
    if needs_entry:
        entries = np.flatnonzero(steps.enters & shallow)
        if forwards:
            origin = int(entries[entries > origin].min(initial=len(shallow)))
        else:
            origin = int(entries[entries < origin].max(initial=0))
    return found[found > origin] if forwards else found[found < origin]
