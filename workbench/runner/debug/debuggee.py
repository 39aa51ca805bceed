"""Stops a run's cart and moves it from statement to statement. Every call blocks.

It only reads the run. Where a move needs frames that have yet to be played, it says so, and its
owner plays them.
"""

from collections.abc import Iterable
from enum import Enum, auto
from typing import Any, NamedTuple

from workbench.console import Fault, Inputs, SourceLine
from workbench.console.debugging import Bits, Breakpoint, Mention, Place
from workbench.errors import WorkbenchError
from workbench.progress import Report, unreported
from workbench.runner.debug import pixels, stepping, writes
from workbench.runner.debug.pixels import Clause, DrawnPixel
from workbench.runner.debug.replayer import LONGEST_SEARCH, Replayer
from workbench.runner.debug.stepping import Goal, Stride
from workbench.runner.debug.survey import RunSurvey
from workbench.runner.debug.writes import Write
from workbench.runner.run import Run


class Reason(Enum):
    STEP = auto()
    BREAKPOINT = auto()
    ERROR = auto()
    DRAW = auto()
    WRITE = auto()
    # The rest are between frames. This is for a step that left the latest frame's last function.
    FRAME_END = auto()
    # The move would go on if there were more frames.
    OUT_OF_FRAMES = auto()
    # A step has looked through LONGEST_SEARCH frames.
    GAVE_UP = auto()


class UnfinishedStep(NamedTuple):
    goal: Goal
    # The first frame that it has not looked through, and the one at which it gives up.
    frame: int
    limit: int


class Stopped(NamedTuple):
    place: Place
    reason: Reason
    # For `finish_step`.
    step: UnfinishedStep | None = None
    # The error that the statement is about to raise.
    fault: Fault | None = None


class Debuggee:
    def __init__(self, run: Run) -> None:
        self.run, self._replayer = run, Replayer(run)
        self.survey: RunSurvey | None = None
        run.dependants.callback(self.close)

    def close(self) -> None:
        self._replayer.close()
        self.set_probes((), ())

    def ask(self, question: object, place: Place, report: Report = unreported) -> Any:
        """Put one of `console.debugging`'s questions about any moment."""
        return self._replayer.ask(question, place, report)

    def set_probes(self, breakpoints: Iterable[Breakpoint], pins: Iterable[str]) -> None:
        old, wanted = self.survey, (tuple(breakpoints), tuple(pins))
        if not old or (old.breakpoints, old.pins) != wanted:
            self.survey = RunSurvey(self.run, *wanted) if any(wanted) else None
            if old:
                old.close()

    def first_hit(self, first: int, inputs: list[Inputs]) -> int | None:
        """Return the first of the frames about to be played that meets a breakpoint."""
        return self.survey.first_hit(first, inputs) if self.survey else None

    def step(
        self, place: Place, stride: Stride, forwards: bool = True, report: Report = unreported
    ) -> Stopped:
        """Go to the next statement on one side. Over and Out keep to their own coroutine."""
        goal = Goal()
        if place.visit is not None:
            steps = self._replayer.steps(place.frame, report)
            goal = stepping.goal_of(steps, place.visit, stride, forwards)
        if not forwards:
            return self._step_back(place, goal, report)
        first = place.frame + (place.visit is None)
        step = UnfinishedStep(goal, first, first + LONGEST_SEARCH)
        return self._step_on(step, place.visit, report)

    def finish_step(self, step: UnfinishedStep, report: Report = unreported) -> Stopped:
        """Go on with a step, now that there are more frames."""
        return self._step_on(step, None, report)

    def to_breakpoint(
        self, place: Place, forwards: bool = True, report: Report = unreported
    ) -> Stopped:
        survey, found = self.survey, None
        if survey and survey.breakpoints:
            found = survey.next_hit(self._replayer, place, forwards, report)
        if found:
            return Stopped(found, Reason.BREAKPOINT)
        if not forwards:
            raise WorkbenchError("No breakpoint was met before this.")
        return Stopped(Place(len(self.run.history) - 1), Reason.OUT_OF_FRAMES)

    def to_error(
        self, frame: int, where: SourceLine | None, report: Report = unreported
    ) -> Stopped:
        """Go to the statement that failed in a frame: a coroutine's at this line, or the cart's."""
        for mark, fault in self._replayer.steps(frame, report).failures:
            if fault.stack and (fault.where == where if where else not mark.thread):
                place = self._replayer.statement_at(frame, mark, report)
                return Stopped(place, Reason.ERROR, fault=fault)
        return Stopped(Place(frame), Reason.ERROR)

    def to_call(self, frame: int, number: int, report: Report = unreported) -> Stopped:
        """Go to the statement that made one of a frame's draw calls."""
        mark = pixels.trace_of(self._replayer, frame, report).calls[number].mark
        return Stopped(self._replayer.statement_at(frame, mark, report), Reason.DRAW)

    def last_drawn(
        self, frame: int, x: int, y: int, report: Report = unreported
    ) -> DrawnPixel | None:
        return pixels.last_drawn(self._replayer, frame, x, y, report)

    def explain_colour(self, drawn: DrawnPixel, report: Report = unreported) -> list[Clause]:
        return pixels.explain_colour(self._replayer, drawn, report)

    def last_write(
        self, what: Mention | Bits, before: Place, report: Report = unreported
    ) -> Write | None:
        return writes.last_write(self._replayer, what, before, report)

    def earlier_write(self, write: Write, report: Report = unreported) -> Write | None:
        return writes.earlier_write(self._replayer, write, report)

    def _step_on(self, step: UnfinishedStep, origin: int | None, report: Report) -> Stopped:
        goal, first, limit = step
        end, is_at_rest = min(limit, len(self.run.history)), False
        for frame in range(first, end):
            steps = self._replayer.steps(frame, report)
            visit, goal = stepping.next_stop(steps, origin if frame == first else None, goal)
            if visit is not None:
                return Stopped(Place(frame, visit), Reason.STEP)
            is_at_rest = not goal.thread and stepping.ends_at_rest(steps)
            report(frame - first, LONGEST_SEARCH)
        if end == limit:
            return Stopped(Place(end - 1), Reason.GAVE_UP)
        reason = Reason.FRAME_END if is_at_rest else Reason.OUT_OF_FRAMES
        return Stopped(Place(end - 1), reason, UnfinishedStep(goal, end, limit))

    def _step_back(self, place: Place, goal: Goal, report: Report) -> Stopped:
        for frame in range(place.frame, max(place.frame - LONGEST_SEARCH, -1), -1):
            origin = place.visit if frame == place.frame else None
            visit, goal = stepping.previous_stop(self._replayer.steps(frame, report), origin, goal)
            if visit is not None:
                return Stopped(Place(frame, visit), Reason.STEP)
            report(place.frame - frame, LONGEST_SEARCH)
        within = f" in the last {LONGEST_SEARCH} frames" * (place.frame >= LONGEST_SEARCH)
        raise WorkbenchError(f"There is no earlier statement to step to{within}.")
