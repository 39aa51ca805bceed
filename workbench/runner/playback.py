"""Which frame of a run is on show, and playing on from it. Only the window's thread changes it."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from workbench.console import Event, Fault, Frame, Inputs, Launch
from workbench.errors import WorkbenchError
from workbench.jobs import Job, pass_on
from workbench.progress import Report
from workbench.recordings.history import History, Played
from workbench.recordings.tape import Tape
from workbench.runner.operations import EVALUATE
from workbench.runner.pacing import Pacer
from workbench.runner.requests import Requests
from workbench.runner.run import FindStop, Run

Result = TypeVar("Result")


class Mode(Enum):
    PAUSED = auto()
    # Runs new frames, which replace any after the cursor.
    PLAYING = auto()
    # Runs one new frame. With STEPPING_IN, the debugger then stops inside it.
    STEPPING = auto()
    STEPPING_IN = auto()
    # Replays the recorded inputs.
    WATCHING = auto()


STEPS = Mode.STEPPING, Mode.STEPPING_IN


class InputSource(Protocol):
    def take(self) -> Inputs:
        """Return the next frame's inputs."""

    def follow(self, past: Sequence[Inputs]) -> None:
        """Learn that play goes on after these inputs, which may leave other keys held."""


class Tap(NamedTuple):
    """The callbacks by which the debugger stops one run's play."""

    run: Run
    # Sees frames before they are played, on the worker's thread.
    find_stop: FindStop | None
    # Learns of the frame after which play has paused, and whether a step led into it.
    stopped: Callable[[int, bool], object]


class Playback:
    def __init__(self, requests: Requests, cap: int) -> None:
        self.requests, self.mode = requests, Mode.PAUSED
        self.run: Run | None = None
        # The number of the frame on show, and that frame once its picture is at hand.
        self.cursor = -1
        self.frame: Frame | None = None
        # Where the debugger stands within that frame, or None after it.
        self.visit: int | None = None
        self.tap: Tap | None = None
        # Changes whenever the machine's state after that frame may have.
        self.revision = 0
        # Why the machine is gone.
        self.failure = ""
        # Whether the user has gone back since the last new frame, other than by steps.
        self.has_jumped = False
        self._nothing, self._pacer = History(Tape(Launch(Path()), ""), cap), Pacer()
        self._lacks_picture = False
        # The history and the cursor at which the controller last gave a frame.
        self._controlled: object = None
        self._heard: list[Frame] = []
        # Statements that `tune` adds to the next new frame.
        self._tuning: list[Event] = []

    @property
    def history(self) -> History:
        return self.run.history if self.run else self._nothing

    @property
    def settled(self) -> bool:
        """Tell whether everything that was asked for has been done."""
        is_unstored = self.run is not None and self.run.has_unstored_play
        is_stepping = self.mode in STEPS and self.can_run
        return not (self.requests.busy or is_unstored or is_stepping or self._lacks_picture)

    @property
    def at_head(self) -> bool:
        return self.cursor == len(self.history) - 1

    @property
    def ended(self) -> bool:
        return self.history.ending is not None and self.at_head

    @property
    def can_run(self) -> bool:
        return self.run is not None and not self.ended

    @property
    def playing(self) -> bool:
        return self.mode in (Mode.PLAYING, Mode.WATCHING)

    @property
    def running(self) -> bool:
        return self.playing and self.can_run

    @property
    def wants_input(self) -> bool:
        return self.mode in (Mode.PLAYING, *STEPS) and self.can_run

    @property
    def fault(self) -> Fault | None:
        return self.history.ending.fault if self.history.ending and self.at_head else None

    def play(self, watch: bool = False) -> None:
        self.mode, self.failure, self.visit = Mode.WATCHING if watch else Mode.PLAYING, "", None
        self._pass_stop()

    def pause(self) -> None:
        self.mode = Mode.PAUSED

    def step(self, frames: int = 1, inside: bool = False) -> None:
        """Move through the stored frames, or run a new one at their end.

        `inside` says that the debugger will then stop within the new frame.
        """
        is_new = self.at_head and frames > 0 and self.can_run
        self.seek(self.cursor + frames, is_step=True)
        if is_new:
            self.mode, self.failure = Mode.STEPPING_IN if inside else Mode.STEPPING, ""

    def seek(self, number: int, visit: int | None = None, is_step: bool = False) -> None:
        """Show a frame. Play that goes on from there is a rewind, unless steps led to it."""
        self.pause()
        number = min(max(number, 0), len(self.history) - 1)
        self.has_jumped |= number < self.cursor and not is_step
        if number != self.cursor:
            self.requests.stop_fleeting()
            self.show(number)
        self.visit = visit
        self._pass_stop()

    def show(self, number: int, frame: Frame | None = None) -> None:
        """Move the cursor to a frame.

        A picture that the history has dropped is drawn again. The last one stays until then.
        """
        self.cursor, self.visit, self.revision = number, None, self.revision + 1
        still = b"" if frame or number < 0 else self.history.still(number)
        self._lacks_picture = not (frame or still) and number >= 0
        if not self._lacks_picture:
            self.frame = self.history.frame(number, still) if still else frame

    def adopt(self, run: Run | None, cursor: int | None) -> None:
        """Show another run at this frame, or else at its last."""
        self.run, self.failure = run, ""
        self._pacer.stop()
        last = len(self.history) - 1
        self.show(last if cursor is None else min(cursor, last))

    def request(
        self,
        work: Callable[[Run, int, Report], Result],
        fleeting: bool = True,
        label: str = "Replaying",
        needs_frame: bool = True,
    ) -> Future[Result]:
        """Have `work` done with the run and the position after the cursor's frame.

        It is cancelled if the run is replaced first, or if it is `fleeting` and the cursor moves.
        """
        history, cursor, playing = self.history, self.cursor, self.playing
        answer: Future[Result] = Future()

        def start() -> None:
            moved = fleeting and not playing and cursor != self.cursor
            is_early = needs_frame and self.cursor < 0
            if not self.run or history is not self.history or moved or is_early:
                answer.cancel()
                return
            job = Job(label, partial(work, self.run, self.cursor + 1))
            self.requests.add(job, partial(pass_on, to=answer), fleeting)

        self.requests.waiting.append(start)
        return answer

    def evaluate(self, code: str) -> Future[Any]:
        """Run code in the paused cart. If play goes on from here, replays repeat it."""
        self.pause()
        # Whatever is asked from now on is answered after the code has run.
        self.revision += 1
        return self.request(lambda run, at, report: run.evaluate(code, at, report), fleeting=False)

    def tune(self, code: str) -> None:
        """Run a statement in the cart without pausing it."""
        if self.mode is Mode.PLAYING:
            self._tuning.append((EVALUATE, code))
        else:
            self.evaluate(code)

    def advance(self, controller: InputSource, suspended: bool) -> list[Frame]:
        """Finish the last round of work and plan the next. Return the frames to be heard."""
        if self.requests.plan_round() and self.run:
            self._plan(self.run, controller, suspended)
        self.requests.pass_on_answers()
        heard, self._heard = self._heard, []
        return heard

    def add_job(
        self,
        label: str,
        work: Callable[[Report], Result],
        then: Callable[[Result], object] = lambda _: None,
        fleeting: bool = False,
    ) -> None:
        """Add a job to the round. If it fails, the run pauses and says why."""

        def finish(job: Job[Result]) -> None:
            if job.cancelled():
                return
            try:
                result = job.result()
            except WorkbenchError as error:
                self._lose(str(error))
            else:
                then(result)

        self.requests.add(Job(label, work), finish, fleeting)

    def _lose(self, reason: str) -> None:
        self.pause()
        self.failure = self.failure or reason

    def _pass_stop(self) -> None:
        if self.run and self.run.held is not None and self.at_head and self.visit is None:
            self.request(lambda run, *_: run.pass_stop(), fleeting=False, label="")

    def _plan(self, run: Run, controller: InputSource, suspended: bool) -> None:
        """Add the jobs that show the cursor's frame, and that play on from it."""
        cursor, position, watching = self.cursor, self.cursor + 1, self.mode is Mode.WATCHING
        if self._lacks_picture:
            self._lacks_picture = False
            redraw = partial(run.stills, cursor, position)
            self.add_job("Replaying", redraw, partial(self._redrawn, cursor), fleeting=True)
        if watching and self.at_head:
            self.pause()
        if suspended or self.mode is Mode.PAUSED or self.ended:
            self._pacer.stop()
            if run.has_unstored_play:
                self.add_job("", lambda _: run.store_saves())
        elif not run.pool.is_at(position):
            self._pacer.stop()
            self.add_job("Resuming", partial(run.seek, position), fleeting=True)
        # The tape may be cut only while no other job is about to read it.
        elif self.at_head or watching or not self.requests.worker.busy:
            self._play_due_frames(run, controller)
        if not self.failure and run.pool.has_chore:
            self.add_job("", lambda _: run.pool.do_chore())

    def _play_due_frames(self, run: Run, controller: InputSource) -> None:
        mode, first = self.mode, self.cursor + 1
        if mode in STEPS:
            self.pause()
        rate = self.frame.rate if self.frame else 30
        if not (count := 1 if mode in STEPS else self._pacer.due(time.perf_counter(), rate)):
            return
        if mode is Mode.WATCHING:
            batch, scrubbed = run.history.tape.inputs[first : first + count], False
        else:
            batch = self._new_inputs(run, controller, count)
            scrubbed, self.has_jumped = self.has_jumped, False
        tap = self.tap if self.tap and self.tap.run is run else None
        if batch:
            work = partial(_play, run, first, batch, mode, tap, scrubbed)
            self.add_job("", lambda _: work(), lambda done: self._played(first, mode, tap, *done))

    def _new_inputs(self, run: Run, controller: InputSource, count: int) -> list[Inputs]:
        run.cut(self.cursor + 1)
        if self.history.full:
            self._lose(f"the inputs of this run fill the history's {self.history.cap >> 20} MiB")
            return []
        if self._controlled != (self.history, self.cursor):
            controller.follow(self.history.tape.inputs)
        self._controlled = self.history, self.cursor + count
        first, *rest = (controller.take() for _ in range(count))
        events, self._tuning = (*self._tuning, *first.events), []
        return [first._replace(events=events), *rest]

    def _played(
        self, first: int, mode: Mode, tap: Tap | None, played: list[Played], stop: int | None
    ) -> None:
        if self.run and mode is not Mode.WATCHING:
            self.run.add(played)
        if self.cursor != first - 1:
            return
        self.show(first - 1 + len(played), played[-1].step.frame)
        self._heard += [each.step.frame for each in played]
        if stop is not None and tap and (self.playing or mode is Mode.STEPPING_IN):
            self.pause()
            tap.stopped(stop, mode is Mode.STEPPING_IN)
        elif stop is not None:
            self._pass_stop()

    def _redrawn(self, number: int, stills: list[bytes]) -> None:
        if number == self.cursor:
            self.frame = self.history.frame(number, stills[0])


def _play(
    run: Run, first: int, batch: list[Inputs], mode: Mode, tap: Tap | None, scrubbed: bool
) -> tuple[list[Played], int | None]:
    """Play frames on the worker's thread. Return them, and the one in which the debugger stops."""
    stop = first if mode is Mode.STEPPING_IN else None

    def find_stop(first: int, inputs: list[Inputs]) -> int | None:
        nonlocal stop
        # The frames must be played even if the debugger fails.
        with suppress(WorkbenchError):
            if stop is None and tap and tap.find_stop:
                stop = tap.find_stop(first, inputs)
        return stop

    if mode is not Mode.WATCHING:
        played = run.play(batch, find_stop, scrubbed)
        return played, stop
    find_stop(first, batch)
    return list(run.replay(first, first + len(batch) if stop is None else stop + 1)), stop
