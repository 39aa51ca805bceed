"""Gives a window's commands to a Debuggee, one move after another, without blocking."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from functools import partial
from typing import Any, NamedTuple, TypeVar

from workbench.console import Fault, SourceLine
from workbench.console.debugging import Bits, Evaluate, Mention, Place, TraceFrame
from workbench.errors import WorkbenchError
from workbench.progress import Report
from workbench.runner.debug.breakpoints import Breakpoints
from workbench.runner.debug.debuggee import Debuggee, Reason, Stopped, UnfinishedStep
from workbench.runner.debug.pixels import Clause, DrawnPixel
from workbench.runner.debug.replayer import LONGEST_SEARCH
from workbench.runner.debug.stepping import Stride
from workbench.runner.debug.survey import RunSurvey
from workbench.runner.debug.writes import Write
from workbench.runner.playback import Tap
from workbench.runner.session import Session

# How long the survey may work between two of the window's frames, in play and otherwise.
SURVEY_SECONDS = {True: 0.004, False: 0.03}

Result = TypeVar("Result")
# Runs on the worker's thread, from wherever the move before has ended.
Work = Callable[[Debuggee, Place, Report], Result]


class Move(NamedTuple):
    work: Work[Any]
    arrive: Callable[[Any], object]
    label: str = "Replaying"


class Controls:
    """The debugger's commands and answers. Call `update` once per window frame."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.breakpoints = Breakpoints()
        self.pins: list[str] = []
        # The level of the stack whose locals are in sight, from the innermost function's 0.
        self.level = 0
        # What was last asked about and the answer, or a remark in its place.
        self.write: tuple[str, Write] | None = None
        self.remark = ""
        # How many lines have been typed at stops, each of which may have changed something.
        self.typed = 0
        self._debuggee: Debuggee | None = None
        self._stopped: Stopped | None = None
        self._moves: deque[Move] = deque()
        self._moving: Future[Any] | None = None
        # A step that waits for a new frame to be played.
        self._unfinished: UnfinishedStep | None = None
        self._probes: object = None
        # The survey's current slice of work, and a survey that has failed and is not tried again.
        self._reading: Future[None] | None = None
        self._broken: RunSurvey | None = None
        self._failure_shown: object = None

    @property
    def place(self) -> Place:
        return Place(self.session.cursor, self.session.visit)

    @property
    def reason(self) -> Reason | None:
        """Why the debugger stands where it does, unless the user has gone elsewhere since."""
        return self._stopped.reason if self._stopped and self._stopped.place == self.place else None

    @property
    def fault(self) -> Fault | None:
        """The error that the statement at the stop is about to raise, if that led here."""
        return self._stopped.fault if self._stopped and self.reason else None

    @property
    def survey(self) -> RunSurvey | None:
        return self._debuggee.survey if self._debuggee else None

    @property
    def is_moving(self) -> bool:
        return bool(self._moving or self._unfinished)

    def update(self) -> None:
        session, run = self.session, self.session.run
        if run is not (self._debuggee and self._debuggee.run):
            self._debuggee, self._probes = Debuggee(run) if run else None, None
            self.write, self.remark, self._stopped = None, "", None
            self._drop_moves()
        was_cancelled = self._moving and self._moving.cancelled()
        if was_cancelled or (self._unfinished and (session.settled or session.playing)):
            self._drop_moves()
        if session.running or (self.write and self.reason is not Reason.WRITE):
            self.write = None
        if self.place.visit is None:
            self.level = 0
        if session.running:
            self.remark = ""
        self._update_survey()
        if session.fault and self._failure_shown is not session.history.ending:
            self._failure_shown = session.history.ending
            self.go_to_error(len(session.history) - 1)

    def _request(self, work: Callable[[Debuggee, Report], Result]) -> Future[Result]:
        """Have work done about the frame on show. It is cancelled if another is shown first."""
        debuggee = self._debuggee
        assert debuggee
        return self.session.request(lambda _run, _, report: work(debuggee, report))

    def ask(self, question: object) -> Future[Any]:
        place = self.place
        if isinstance(question, DrawnPixel):
            return self._request(partial(self._explain_colour, question))
        if not self._debuggee or place.visit is None or question == TraceFrame():
            return self.session.ask(question)
        return self._request(lambda debuggee, report: debuggee.ask(question, place, report))

    def evaluate(self, code: str) -> Future[Any]:
        """Run a line of Lua where the debugger stands.

        Within a frame, what the code changes lasts only until the next step.
        """
        if self.place.visit is None:
            return self.session.evaluate(code)
        self.typed += 1
        return self.ask(Evaluate(code, self.level))

    def step(self, stride: Stride, forwards: bool) -> None:
        self._queue(
            lambda debuggee, place, report: debuggee.step(place, stride, forwards, report),
            self._arrive_by_step,
        )

    def go_to_breakpoint(self, forwards: bool, start: Place | None = None) -> None:
        """Go to the next breakpoint on one side.

        With none ahead in the recorded frames, play goes on until there is one.
        """

        def work(debuggee: Debuggee, place: Place, report: Report) -> Stopped:
            return debuggee.to_breakpoint(start or place, forwards, report)

        def arrive(stopped: Stopped) -> None:
            self._arrive(stopped)
            if stopped.reason is Reason.OUT_OF_FRAMES:
                self._moves.clear()
                self.session.play()

        self._update_survey()
        self._queue(work, arrive)

    def go_to_error(self, frame: int, where: SourceLine | None = None) -> None:
        self._jump(lambda debuggee, _, report: debuggee.to_error(frame, where, report))

    def go_to_call(self, number: int) -> None:
        """Stop at one of the draw calls of the frame on show."""
        frame = self.session.cursor
        self._jump(lambda debuggee, _, report: debuggee.to_call(frame, number, report))

    def go_to_pixel(self, x: int, y: int) -> None:
        """Stop at the call that drew a pixel, however long ago."""

        def work(debuggee: Debuggee, place: Place, report: Report) -> Stopped:
            if not (drawn := debuggee.last_drawn(place.frame, x, y, report)):
                raise WorkbenchError(f"Nothing has changed pixel {x}, {y}.")
            return debuggee.to_call(drawn.frame, drawn.number, report)

        self._jump(work)

    def find_write(self, what: Mention | Bits, name: str) -> None:
        self._seek_write(name, lambda debuggee, at, report: debuggee.last_write(what, at, report))

    def find_earlier_write(self, name: str, write: Write) -> None:
        self._seek_write(name, lambda debuggee, _, report: debuggee.earlier_write(write, report))

    def let_go(self) -> None:
        """Stop meeting breakpoints in play, until the next `update`."""
        self.session.tap = None

    def _seek_write(self, name: str, find: Work[Write | None]) -> None:
        def arrive(write: Write | None) -> None:
            if write is None:
                self.remark = f"Nothing changed {name} before this."
            else:
                self._arrive(Stopped(write.place, Reason.WRITE))
                self.write = name, write

        self._queue(find, arrive, f"Looking for what wrote {name}")

    def _explain_colour(
        self, drawn: DrawnPixel, debuggee: Debuggee, report: Report
    ) -> list[Clause]:
        """On the worker's thread. This can search the whole run, so it gives way to any move."""

        def give_way(done: int, total: int) -> None:
            if self._moving:
                raise CancelledError
            report(done, total)

        return debuggee.explain_colour(drawn, give_way)

    def _arrive(self, stopped: Stopped, is_step: bool = False) -> None:
        self.level, self.write, self._stopped = 0, None, stopped
        self.session.seek(*stopped.place, is_step)

    def _arrive_by_step(self, stopped: Stopped) -> None:
        self._arrive(stopped, is_step=True)
        if stopped.reason is Reason.GAVE_UP:
            self.remark = f"The step did not come back within {LONGEST_SEARCH} frames."
        elif stopped.reason is Reason.OUT_OF_FRAMES and self.session.can_run:
            self._unfinished = stopped.step
            self.session.step(inside=True)

    def _stopped_in(self, frame: int, is_step: bool) -> None:
        """Learn that play has paused after a frame that has a stop in it."""
        step, self._unfinished = self._unfinished, None
        if not is_step:
            self._moves.clear()
            self.go_to_breakpoint(forwards=True, start=Place(frame - 1))
        elif step:
            finish = Move(lambda each, _, to: each.finish_step(step, to), self._arrive_by_step)
            self._moves.appendleft(finish)
            self._start_move()

    def _jump(self, work: Work[Stopped]) -> None:
        """Make a move in place of any that are waiting."""
        self._moves.clear()
        self._queue(work, self._arrive)

    def _queue(
        self, work: Work[Result], arrive: Callable[[Result], object], label: str = "Replaying"
    ) -> None:
        if self._moving and self._moving.cancelled():
            self._drop_moves()
        self._moves.append(Move(work, arrive, label))
        self._start_move()

    def _drop_moves(self) -> None:
        self._moves.clear()
        self._moving = self._unfinished = None

    def _start_move(self) -> None:
        debuggee, place = self._debuggee, self.place
        if self.is_moving or not (self._moves and debuggee):
            return
        move = self._moves.popleft()

        def attempt(report: Report) -> Callable[[], object]:
            try:
                return partial(move.arrive, move.work(debuggee, place, report))
            except WorkbenchError as error:
                return partial(self._refuse, str(error))

        def finish(arrive: Callable[[], object]) -> None:
            if self._moving is moving:
                self._moving = None
                arrive()
                self._start_move()

        self.session.pause()
        self.remark = ""
        self._moving = moving = self.session.request(
            lambda _run, _, report: attempt(report), False, move.label, needs_frame=False
        )
        self.session.when_done(moving, finish)

    def _refuse(self, reason: str) -> None:
        self._moves.clear()
        self.remark = reason

    def _update_survey(self) -> None:
        session, debuggee = self.session, self._debuggee
        if not debuggee:
            return
        probes = self.breakpoints.listed(), tuple(self.pins)
        if probes != self._probes:
            self._probes = probes
            session.request(lambda *_: debuggee.set_probes(*probes), False, "", needs_frame=False)
        survey = debuggee.survey
        if self._reading and self._reading.done():
            if not self._reading.cancelled() and (error := self._reading.exception()):
                self._broken, self.remark = survey, str(error)
            self._reading = None
        is_sound = survey is None or survey is not self._broken
        session.tap = Tap(debuggee.run, debuggee.first_hit if is_sound else None, self._stopped_in)
        if survey and is_sound and not (self._reading or survey.is_complete):
            seconds = SURVEY_SECONDS[session.running]

            def read(report: Report) -> None:
                if debuggee.survey is survey:
                    survey.read_next(0, seconds, report)

            self._reading = session.request(lambda _run, _, report: read(report), False, "")
