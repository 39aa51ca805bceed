"""Reads breakpoints and pins along a whole run, on machines that the run never uses again."""

import math
import sys
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from workbench.console import Inputs
from workbench.console.debugging import Breakpoint, Place
from workbench.progress import Report, unreported
from workbench.runner.debug import operations
from workbench.runner.debug.replayer import Replayer
from workbench.runner.operations import SLICE_SECONDS
from workbench.runner.process import BATCH, Machine
from workbench.runner.run import Run

UNREAD, READ, HIT = range(3)


class RunSurvey:
    """Each frame's breakpoint hits and pinned values.

    The window's thread reads the arrays while it works, so they are replaced, never resized.
    """

    def __init__(
        self, run: Run, breakpoints: tuple[Breakpoint, ...], pins: tuple[str, ...]
    ) -> None:
        self.run, self.breakpoints, self.pins = run, breakpoints, pins
        self._edits = len(run.edits)
        self._states = np.zeros(0, np.uint8)
        self._values = np.zeros((0, len(pins)))
        self._texts = np.zeros((0, len(pins)), object)
        # Why conditions have failed.
        self.problems: dict[Breakpoint, str] = {}
        # One reads the past while another follows new play.
        self._readers: list[Machine] = []

    @property
    def states(self) -> NDArray[np.uint8]:
        """UNREAD, READ or HIT for each frame."""
        length = len(self.run.history)
        valid = min([length, len(self._states), *self.run.edits[self._edits :]])
        return np.pad(self._states[:valid], (0, length - valid))

    @property
    def is_complete(self) -> bool:
        return bool(self.states.all())

    def values(self, pin: int) -> NDArray[np.float64]:
        """Return a pin's value after each frame. A frame that is not read yet has NaN."""
        states, values = self.states, self._values
        known = np.flatnonzero(states[: len(values)])
        column = np.full(len(states), np.nan)
        column[known] = values[known, pin]
        return column

    def reading(self, pin: int, frame: int) -> tuple[float, str] | None:
        """Return a pin's value and text after a frame, as a Reading has them, once it is read."""
        states, values, texts = self.states, self._values, self._texts
        is_read = 0 <= frame < min(len(states), len(texts)) and states[frame]
        return (float(values[frame, pin]), str(texts[frame, pin])) if is_read else None

    def read(self, first: int, inputs: Sequence[Inputs], seconds: float, report: Report) -> int:
        """Read frames from this one on, for about so long, and return how many that was."""
        self._follow_edits()
        alive = (each for each in self._readers if not each.process.death)
        machine = next((each for each in alive if each.position == first), None)
        if machine is None:
            machine = self.run.spare(first, report)
            for old in self._readers[:-1]:
                old.close()
            self._readers = [*self._readers[-1:], machine]
            machine.call(operations.set_probes, self.breakpoints, self.pins)
        self._readers.sort(key=lambda each: each is machine)
        readings = machine.run_frames(operations.read, inputs, seconds)
        end = machine.position
        if end > len(self._states):
            self._values = np.pad(self._values, ((0, end + BATCH - len(self._values)), (0, 0)))
            self._texts = np.pad(self._texts, ((0, end + BATCH - len(self._texts)), (0, 0)))
            self._states = np.pad(self._states, (0, end + BATCH - len(self._states)))
        self._values[first:end] = [each.values for each in readings]
        self._texts[first:end] = [tuple(map(sys.intern, each.texts)) for each in readings]
        problems = {self.breakpoints[n]: text for n, text in readings[-1].problems.items()}
        self.problems = self.problems | problems
        self._states[first:end] = [HIT if each.is_hit else READ for each in readings]
        return len(readings)

    def read_next(self, start: int, seconds: float, report: Report) -> None:
        """Read from the first unread frame at or after `start`."""
        states = self.states
        if len(unread := np.flatnonzero(states[start:] == UNREAD)):
            first = start + int(unread[0])
            count = int(np.append(states[first : first + BATCH], READ).astype(bool).argmax())
            self.read(first, self.run.history.tape.inputs[first : first + count], seconds, report)

    def first_hit(self, first: int, inputs: Sequence[Inputs]) -> int | None:
        """Read frames that are about to be played, and return the first that meets a breakpoint."""
        self._follow_edits()
        if np.count_nonzero(self._states[first : first + len(inputs)]) < len(inputs):
            self.read(first, inputs, math.inf, unreported)
        hits = np.flatnonzero(self._states[first : first + len(inputs)] == HIT)
        return first + int(hits[0]) if len(hits) else None

    def next_hit(
        self, replayer: Replayer, place: Place, forwards: bool, report: Report
    ) -> Place | None:
        """Return the nearest breakpoint on one side of a moment, reading as much as that takes."""
        frames = np.arange(len(self.run.history))
        after, before = frames[place.frame + (place.visit is None) :], frames[: place.frame + 1]
        ahead = after if forwards else before[::-1]
        while len(ahead := ahead[self.states[ahead] != READ]):
            frame = int(ahead[0])
            report(int(np.count_nonzero(self.states)), len(frames))
            if self.states[frame] == UNREAD:
                self.read_next(frame if forwards else 0, SLICE_SECONDS, report)
                continue
            hits = replayer.steps(frame, report, self.breakpoints).hits
            if frame == place.frame and (visit := place.visit) is not None:
                hits = [hit for hit in hits if (hit > visit if forwards else hit < visit)]
            if hits:
                return Place(frame, hits[0 if forwards else -1])
            ahead = ahead[1:]
        return None

    def close(self) -> None:
        while self._readers:
            self._readers.pop().close()

    def _follow_edits(self) -> None:
        if edits := self.run.edits[self._edits :]:
            self._states[min(edits) :] = UNREAD
            self._edits += len(edits)
            self.close()
