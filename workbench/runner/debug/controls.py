"""The debugger as a window sees it: stepping, breakpoints, pins and writes, without blocking."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from workbench.console import Inputs, SourceLine
from workbench.console.debugging import Breakpoint, Evaluate, Place, TraceFrame
from workbench.errors import WorkbenchError
from workbench.progress import Report
from workbench.runner.debug import writes
from workbench.runner.debug.stepping import Stepper, Stride
from workbench.runner.debug.survey import RunSurvey
from workbench.runner.debug.writes import Write
from workbench.runner.run import Run
from workbench.runner.session import Session

# How long the survey may work between two of the window's frames, in play and otherwise.
SURVEY_SECONDS = {True: 0.004, False: 0.03}

Result = TypeVar("Result")


class Controls:
    """The debugger's commands and answers. Call `update` once per window frame."""

    def __init__(self, session: Session) -> None:
        self.session = session
        # Conditions by line, "" for none, and the expressions that are plotted.
        self.breakpoints: dict[SourceLine, str] = {}
        self.pins: list[str] = []
        self.survey: RunSurvey | None = None
        # The level of the stack whose locals are in sight, from the innermost function's 0.
        self.level = 0
        # What was last asked about and the answer, or a remark in its place.
        self.write: tuple[str, Write] | None = None
        self.remark = ""
        self._stepper: Stepper | None = None
        self._moving: Future[Any] | None = None
        self._reading: Future[None] | None = None
        self._broken: RunSurvey | None = None
        self._step_after_frame: Stride | None = None
        self._failure_shown: object = None

    @property
    def place(self) -> Place:
        return Place(self.session.cursor, self.session.visit)

    @property
    def is_moving(self) -> bool:
        return self._moving is not None and not self._moving.done()

    def update(self) -> None:
        session, run = self.session, self.session.run
        if run and not (self._stepper and self._stepper.run is run):
            self._stepper, self.write, self.remark = Stepper(run), None, ""
            run.dependants.callback(self._stepper.close)
        self._update_survey(run)
        if session.running:
            self.write, self.remark = None, ""
        if (frame := session.tapped) is not None:
            session.tapped = None
            self.go_to_breakpoint(forwards=True, start=Place(frame - 1))
        if self._step_after_frame and session.settled:
            stride, self._step_after_frame = self._step_after_frame, None
            self.step(stride, True, Place(session.cursor - 1))
        if session.fault and self._failure_shown is not session.history.ending:
            self._failure_shown = session.history.ending
            self.go_to_failure()

    def ask(self, question: object) -> Future[Any]:
        stepper, place = self._stepper, self.place
        if not stepper or place.visit is None or question == TraceFrame():
            return self.session.ask(question)
        return self.session.request(lambda _run, _, report: stepper.ask(question, place, report))

    def evaluate(self, code: str) -> Future[Any]:
        """Run a line of Lua where the debugger stands.

        Within a frame, what the code changes lasts only until the next step.
        """
        if self.place.visit is None:
            return self.session.evaluate(code)
        self.session.revision += 1
        return self.ask(Evaluate(code, self.level))

    def step(self, stride: Stride, forwards: bool, start: Place | None = None) -> None:
        session, place = self.session, start or self.place
        if forwards and place == Place(len(session.history) - 1) and session.can_run and not start:
            self._step_after_frame = stride
            session.step(inside=True)
        else:
            self._move(
                lambda stepper, report: stepper.step(place, stride, forwards, report),
                partial(self._go, is_step=True),
            )

    def go_to_breakpoint(self, forwards: bool, start: Place | None = None) -> None:
        """Go to the next breakpoint on one side.

        With none ahead in the recorded frames, play goes on until there is one.
        """
        session, survey, place = self.session, self.survey, start or self.place

        def arrive(found: Place | None) -> None:
            if found:
                self._go(found)
            elif forwards:
                session.seek(len(session.history))
                session.play()
            else:
                self.remark = "No breakpoint was met before this."

        if survey and survey.breakpoints:
            self._move(
                lambda stepper, report: survey.next_hit(stepper, place, forwards, report), arrive
            )
        else:
            arrive(None)

    def go_to_failure(self) -> None:
        frame = len(self.session.history) - 1
        self._move(
            lambda stepper, report: Place(frame, stepper.steps(frame, report).failure), self._go
        )

    def find_write(self, what: str | int) -> None:
        name, place, level = (
            what if isinstance(what, str) else f"{what:#06x}",
            self.place,
            self.level,
        )
        self._move(
            lambda stepper, report: writes.last_write(stepper, what, place, level, report),
            partial(self._show_write, name),
            f"Looking for what wrote {name}",
        )

    def find_earlier_write(self) -> None:
        if self.write:
            name, write = self.write
            self._move(
                lambda stepper, report: writes.earlier_write(stepper, write, report),
                partial(self._show_write, name),
                f"Looking for what wrote {name}",
            )

    def _show_write(self, name: str, write: Write | None) -> None:
        if write is None:
            self.remark = f"Nothing changed {name} before this."
        else:
            self._go(write.place)
            self.write = name, write

    def _go(self, place: Place, is_step: bool = False) -> None:
        self.level, self.write = 0, None
        self.session.seek(*place, is_step)

    def _move(
        self,
        work: Callable[[Stepper, Report], Result],
        then: Callable[[Result], object],
        label: str = "Replaying",
    ) -> None:
        """Start a move to another statement.

        One move at a time, since each starts where the last one ended.
        """
        stepper = self._stepper
        if self.is_moving or not stepper:
            return

        def attempt(_run: Run, _position: int, report: Report) -> Callable[[], object]:
            try:
                return partial(then, work(stepper, report))
            except WorkbenchError as error:
                return partial(setattr, self, "remark", str(error))

        self.session.pause()
        self.remark, self._moving = "", self.session.request(attempt, False, label)
        self.session.when_done(self._moving, lambda finish: finish())

    def _update_survey(self, run: Run | None) -> None:
        session, old = self.session, self.survey
        breakpoints = tuple(Breakpoint(*each) for each in self.breakpoints.items())
        wanted = (
            (run, breakpoints, tuple(self.pins)) if run and (breakpoints or self.pins) else None
        )
        if wanted != (old and (old.run, old.breakpoints, old.pins)):
            self.survey = RunSurvey(*wanted) if wanted else None
            if run and self.survey:
                run.dependants.callback(self.survey.close)
            if old and old.run is run:
                session.request(lambda *_: old.close(), False, "")
        if self._reading and self._reading.done():
            if not self._reading.cancelled() and (error := self._reading.exception()):
                self._broken, self.remark = old, str(error)
            self._reading = None
        survey = None if self.survey is self._broken else self.survey
        session.tap = partial(_first_hit, survey) if survey else None
        if survey and not (self._reading or survey.is_complete):
            seconds = SURVEY_SECONDS[session.running]
            self._reading = session.request(
                lambda _run, _, report: survey.read_next(0, seconds, report), False, ""
            )


def _first_hit(survey: RunSurvey, run: Run, first: int, inputs: list[Inputs]) -> int | None:
    return survey.first_hit(first, inputs) if survey.run is run else None
