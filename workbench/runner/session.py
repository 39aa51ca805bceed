"""A run as a window sees it: opened, played, rewound, reloaded and questioned, without blocking."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

from workbench.console import Event, Fault, Frame, Inputs, Launch, LogLine
from workbench.console.debugging import TraceFrame
from workbench.errors import WorkbenchError
from workbench.jobs import Job, Worker, pass_on
from workbench.pixels.image import IndexedImage
from workbench.progress import Report
from workbench.recordings.history import CAP, History, Played
from workbench.recordings.tape import Tape
from workbench.runner import loading
from workbench.runner.loading import Loaded
from workbench.runner.operations import EVALUATE
from workbench.runner.pacing import Pacer
from workbench.runner.process import FRAME_DEADLINE, Runner
from workbench.runner.run import Run
from workbench.saves.backups import Offer

# Seconds that a cancelled job may keep running before we kill the child process.
PATIENCE = 1.5

Result = TypeVar("Result")


class Mode(Enum):
    PAUSED = auto()
    # New frames, which replace any after the cursor: without end, or one.
    PLAYING = auto()
    STEPPING = auto()
    # Along the recorded inputs.
    WATCHING = auto()


class InputSource(Protocol):
    def take(self) -> Inputs:
        """Return the next frame's inputs."""

    def follow(self, past: Sequence[Inputs]) -> None:
        """Learn that play goes on after these inputs, which may leave other keys held."""


class Session:
    """The window's run.

    Call `poll` at the start of each window frame, and `start_work` at its end. `wake` is called,
    from any thread, when there is news.
    """

    def __init__(
        self, wake: Callable[[], object], deadline: float = FRAME_DEADLINE, cap: int = CAP
    ) -> None:
        self.runner, self.mode = Runner(deadline), Mode.PAUSED
        self.launch: Launch | None = None
        self.run: Run | None = None
        self.loading = False
        # The number of the frame on show, and that frame once its picture is at hand.
        self.cursor = -1
        self.frame: Frame | None = None
        # Where the debugger stands within that frame, or None after it.
        self.visit: int | None = None
        # Sees frames before they are played, on the worker's thread. It may name one to pause at.
        self.tap: Callable[[Run, int, list[Inputs]], int | None] | None = None
        self.tapped: int | None = None
        # Changes whenever the machine's state at the cursor may have.
        self.revision = 0
        # Why the program on disk does not load, and why the machine is gone.
        self.problem: Fault | None = None
        self.failure = ""
        # What the last load found, and the first frame whose picture the last reload changed.
        self.notices: Sequence[str] = []
        self.first_change: int | None = None
        # Saves of this program that could not be written, the latest first.
        self.offers: Sequence[Offer] = ()
        self._nothing = History(Tape(Launch(Path()), ""), cap)
        self._worker, self._pacer = Worker(wake), Pacer()
        # Each starts its job when the worker is next idle, since only then is the run at rest.
        self._loads: list[Callable[[], None]] = []
        self._requests: list[Callable[[], None]] = []
        self._latest_open: object = None
        # Tries again to open a program that had a mistake in it.
        self._retry: Callable[[], None] | None = None
        # How many branches Undo has gone back through.
        self.undone = 0
        self._lacks_picture = False
        self._pause_at: int | None = None
        # Whether the cursor has jumped back since the last new frame, which steps do not count as.
        self._has_jumped = False
        # Whether the debugger will stop inside the frame that is being stepped.
        self._steps_inside = False
        # The jobs that are of no use once another frame is shown.
        self._fleeting: list[Job[Any]] = []
        self._awaited: dict[Future[Any], Callable[[Any], object]] = {}
        # The history and the cursor at which the controller last gave a frame.
        self._controlled: object = None
        self._heard: list[Frame] = []
        self._tuning: list[Event] = []

    @property
    def history(self) -> History:
        return self.run.history if self.run else self._nothing

    @property
    def sources(self) -> list[Path]:
        return self.run.sources if self.run else [self.launch.path] if self.launch else []

    @property
    def job(self) -> Job[Any] | None:
        return self._worker.current

    @property
    def settled(self) -> bool:
        """Tell whether everything that was asked for has been done."""
        is_unstored = self.run is not None and self.run.has_unstored_play
        waiting = self._worker.busy or self._loads or self._requests or self._awaited
        is_stepping = self.mode is Mode.STEPPING and self.can_run
        return not (waiting or is_unstored or is_stepping or self._lacks_picture)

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
        return self.mode in (Mode.PLAYING, Mode.STEPPING) and self.can_run

    @property
    def fault(self) -> Fault | None:
        return self.history.ending.fault if self.history.ending and self.at_head else None

    @property
    def divergence(self) -> int | None:
        """Return the earliest frame at which a replay differed from the tape."""
        return self.run.pool.divergence if self.run else None

    @property
    def unkept(self) -> list[str]:
        """Name the save files of which the run has its own copy, which is not on disk."""
        return self.run.keeper.unkept if self.run and self.run.keeper else []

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
            self.mode, self.failure, self._steps_inside = Mode.STEPPING, "", inside

    def seek(self, number: int, visit: int | None = None, is_step: bool = False) -> None:
        """Show a frame. Play that goes on from there is a rewind, unless steps led to it."""
        self.pause()
        number = min(max(number, 0), len(self.history) - 1)
        self._has_jumped |= number < self.cursor and not is_step
        if number != self.cursor:
            for job in self._fleeting:
                job.stop()
            self._show(number)
        if visit != self.visit:
            self.visit, self.revision = visit, self.revision + 1
        self._pass_stop()

    def _pass_stop(self) -> None:
        if self.run and self.run.held is not None and self.at_head and self.visit is None:
            self.request(lambda run, *_: run.pass_stop(), fleeting=False, label="")

    def cancel(self) -> None:
        """Give up whatever is being replayed."""
        self.pause()
        self._worker.stop()

    def open(self, launch: Launch, offer: Offer | None = None) -> None:
        """Start a new run of a resolved launch, if wanted with a save that was offered."""
        self._open("Loading", launch, partial(loading.start, launch, offer), self.play)

    def open_recording(self, tape: Tape) -> None:
        """Check the whole recording, and then play it from its start."""

        def watch() -> None:
            self.seek(0)
            self.play(watch=True)

        self._open("Checking the recording", tape.launch, partial(loading.check, tape), watch)

    def resume(self, tape: Tape, saved_to: int, cursor: int, visit: int | None) -> None:
        """Bring back an earlier window's run, paused. `saved_to` is as `Run` had it."""
        load = partial(loading.bring_back, tape, saved_to)
        self._open("Coming back to your run", tape.launch, load, partial(self.seek, cursor, visit))

    def reload(self, changed: Launch | None = None) -> None:
        """Load the program again, or else a changed one, and replay all the inputs on it."""
        self.launch = changed or self.launch
        if not self.loading:
            self._worker.stop()
        if self._start_reload not in self._loads:
            self._loads.append(self._start_reload)

    def undo(self) -> None:
        """Bring back the frames that a restart or a rewind replaced. The new ones are kept."""
        self.pause()
        self._loads.append(partial(self._start_undo, 1))

    def redo(self) -> None:
        self.pause()
        self._loads.append(partial(self._start_undo, -1))

    def keep_saves(self) -> Future[Path | None]:
        """Write the run's own copy of its save data, and get the backup of what was there."""

        def work(run: Run, _position: int, _report: Report) -> Path | None:
            run.store_saves()
            return run.keeper.keep() if run.keeper else None

        return self.request(work, fleeting=False)

    def ask(self, question: object) -> Future[Any]:
        """Ask the debugger about the machine as it is after the frame at the cursor."""
        answer = self.request(lambda run, position, report: run.ask(question, position, report))
        if question == TraceFrame():
            # A trace leaves the machine where other questions want it.
            self._requests.insert(0, self._requests.pop())
        return answer

    def evaluate(self, code: str) -> Future[Any]:
        """Run code in the paused cart. If play goes on from here, replays repeat it."""

        def work(run: Run, position: int, report: Report) -> object:
            try:
                return run.evaluate(code, position, report)
            finally:
                self.revision += 1

        self.pause()
        return self.request(work, fleeting=False)

    def tune(self, code: str) -> None:
        """Run a statement in the cart without pausing it."""
        if self.mode is Mode.PLAYING:
            self._tuning.append((EVALUATE, code))
        else:
            self.evaluate(code)

    def images(self) -> Future[dict[str, IndexedImage]]:
        return self.request(lambda run, position, report: run.seek(position, report).images())

    def stills(self, first: int, last: int) -> Future[list[bytes]]:
        return self.request(
            lambda run, _, report: run.stills(first, min(last + 1, len(run.history)), report), False
        )

    def recording(self) -> Future[Tape]:
        """Get a copy of the whole tape that is fit to be saved."""
        return self.request(lambda run, _, report: run.recording(report), fleeting=False)

    def when_done(self, answer: Future[Result], then: Callable[[Result], object]) -> None:
        """Have `poll` pass an answer on, or raise its error."""
        self._awaited[answer] = then

    def poll(self, controller: InputSource, suspended: bool = False) -> list[Frame]:
        """Take in what the child has done, plan new work, and return the frames to be heard."""
        job = self.job
        is_overdue = job and job.stopped and time.perf_counter() > job.stopped + PATIENCE
        if is_overdue and not self.runner.preparing:
            self.runner.kill("the console did not answer, so it was stopped")
        if self._worker.finish():
            self._fleeting.clear()
            self._plan_round(controller, suspended)
        for answer in [each for each in self._awaited if each.done()]:
            then = self._awaited.pop(answer)
            if not answer.cancelled():
                then(answer.result())
        heard, self._heard = self._heard, []
        return heard

    def start_work(self) -> None:
        """Begin what `poll` planned. Any sooner, and its thread would compete with the drawing."""
        self._worker.begin()

    def close(self) -> None:
        self.cancel()
        while not self._worker.close(0.5):
            self.runner.kill("the console was closed")
        with self.runner:
            if self.run:
                self.run.put_saves_aside()
                self.run.close()

    def _plan_round(self, controller: InputSource, suspended: bool) -> None:
        """Give the worker its next jobs.

        A job that replaces the run or its history has a round to itself.
        """
        if self._loads:
            self._loads.pop(0)()
        else:
            while self._requests:
                self._requests.pop(0)()
            if self.run:
                self._advance(self.run, controller, suspended)

    def _add(
        self,
        label: str,
        work: Callable[[Report], Result],
        then: Callable[[Result], object] = lambda _: None,
    ) -> Job[Result]:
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

        return self._worker.add(Job(label, work), finish)

    def _lose(self, reason: str) -> None:
        self.pause()
        self.failure = self.failure or reason

    def request(
        self,
        work: Callable[[Run, int, Report], Result],
        fleeting: bool = True,
        label: str = "Replaying",
    ) -> Future[Result]:
        """Have `work` done with the run and the position after the cursor's frame."""
        history, cursor, playing = self.history, self.cursor, self.playing
        answer: Future[Result] = Future()

        def start() -> None:
            moved = fleeting and not playing and cursor != self.cursor
            if not self.run or history is not self.history or moved or self.cursor < 0:
                answer.cancel()
                return
            job = Job(label, partial(work, self.run, self.cursor + 1))
            self._fleeting += [self._worker.add(job, partial(pass_on, to=answer))] * fleeting

        self._requests.append(start)
        return answer

    def _advance(self, run: Run, controller: InputSource, suspended: bool) -> None:
        """Add what it takes to show the cursor's frame, and to go on from it."""
        cursor, position, watching = self.cursor, self.cursor + 1, self.mode is Mode.WATCHING
        if self._lacks_picture:
            self._lacks_picture = False
            redraw = partial(run.stills, cursor, position)
            self._fleeting.append(self._add("Replaying", redraw, partial(self._redrawn, cursor)))
        if watching and self.at_head:
            self.pause()
        if suspended or self.mode is Mode.PAUSED or self.ended:
            self._pacer.stop()
            if run.has_unstored_play:
                self._add("", lambda _: run.store_saves())
        elif not run.pool.is_at(position):
            self._pacer.stop()
            self._fleeting.append(self._add("Resuming", partial(run.seek, position)))
        # The tape may be cut only while no other job is about to read it.
        elif (self.at_head or watching or not self._worker.busy) and (count := self._frames_due()):
            then = partial(self._played, cursor, watching)
            if watching:
                self._add("", lambda _: self._watch(run, position, count), then)
            elif batch := self._new_inputs(run, controller, count):
                # A step leaves the mode at PAUSED.
                inside = self._steps_inside and not self.playing
                find_stop = (lambda first, _: first) if inside else partial(self._find_stop, run)
                scrubbed, self._has_jumped = self._has_jumped, False
                self._add("", lambda _: run.play(batch, find_stop, scrubbed), then)
        if not self.failure and run.pool.next_follower():
            self._add("", lambda _: run.pool.follow())

    def _frames_due(self) -> int:
        if self.mode is Mode.STEPPING:
            self.pause()
            return 1
        return self._pacer.due(time.perf_counter(), self.frame.rate if self.frame else 30)

    def _new_inputs(self, run: Run, controller: InputSource, count: int) -> list[Inputs]:
        self.undone *= self.at_head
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

    def _watch(self, run: Run, first: int, count: int) -> list[Played]:
        stop = self._find_stop(run, first, run.history.tape.inputs[first : first + count])
        return list(run.replay(first, first + count if stop is None else stop + 1))

    def _find_stop(self, run: Run, first: int, inputs: list[Inputs]) -> int | None:
        self._pause_at, tap = None, self.tap
        # The frames must be played even if the debugger fails.
        with suppress(WorkbenchError):
            self._pause_at = tap(run, first, inputs) if tap else None
        return self._pause_at

    def _played(self, before: int, watched: bool, played: list[Played]) -> None:
        if self.run and not watched:
            self.run.add(played)
        if self.cursor == before:
            self._show(before + len(played), played[-1].step.frame)
            self._heard += [each.step.frame for each in played]
            if self._pause_at is not None and self.playing:
                self.pause()
                self.tapped = self._pause_at
            elif self._pause_at is not None:
                self._pass_stop()
        self._pause_at = None

    def _show(self, number: int, frame: Frame | None = None) -> None:
        """Move the cursor to a frame.

        A picture that the history has dropped is drawn again. The last one stays until then.
        """
        self.cursor, self.visit, self.revision = number, None, self.revision + 1
        still = b"" if frame or number < 0 else self.history.still(number)
        self._lacks_picture = not (frame or still) and number >= 0
        if not self._lacks_picture:
            self.frame = self.history.frame(number, still) if still else frame

    def _redrawn(self, number: int, stills: list[bytes]) -> None:
        if number == self.cursor:
            self.frame = self.history.frame(number, stills[0])

    def _open(
        self, label: str, launch: Launch, load: loading.Load, go_on: Callable[[], object]
    ) -> None:
        """Replace the run. `go_on` finds the new one paused at its last frame."""
        retry = partial(self._open, label, launch, load, go_on)

        def then(job: Job[Loaded]) -> None:
            self.loading = self._latest_open is not start
            if not (self.run or self.loading):
                self.launch, self._retry = launch, retry
            if job.cancelled() or (job.stopped and job.exception()):
                self.failure = "" if self.run or self.loading else "loading was cancelled"
                return
            loaded = job.result()
            if loaded.run and loaded.run is self.run:
                self.problem = loaded.problem
                return
            self.launch, self.offers, self._retry = launch, loaded.offers, retry
            self._has_jumped, self.undone = False, 0
            self._adopt(loaded, None)
            self.pause()
            go_on()

        def start() -> None:
            work = partial(loading.replacing, self.run, load, self.runner, self._nothing.cap)
            self._worker.add(Job(label, work), then)

        self._worker.stop()
        self._loads, self._latest_open, self.loading = [start], start, True

    def _start_reload(self) -> None:
        launch, old, cursor = self.launch, self.run, None if self.at_head else self.cursor
        if not (launch and old):
            return self._retry() if self._retry else None

        def then(job: Job[Loaded]) -> None:
            if job.cancelled() or (job.stopped and job.exception()):
                if not self._loads:
                    self.problem = Fault("the file has changed, but reloading it was cancelled")
            elif isinstance(error := job.exception(), WorkbenchError):
                self.problem = Fault.located(str(error), [launch.path, *self.sources[1:]])
            else:
                self._adopt(job.result(), None if cursor is None else self.cursor)

        self._worker.add(Job("Reloading", partial(loading.reload, old, launch)), then)

    def _start_undo(self, way: int) -> None:
        """Swap the run for its latest branch, or with a `way` of -1, for the one that Undo left."""
        if not (self.run and self.run.branches and self.launch):
            return
        run, undone, branches = self.run, self.undone + way, self.run.branches.copy()
        launch, inputs = branches.pop() if way > 0 else branches.popleft()
        (branches.appendleft if way > 0 else branches.append)(run.branch)

        def arrive() -> None:
            if self.run:
                self.run.branches, self.undone = branches, undone

        def replay(report: Report) -> History:
            history = run.extended(inputs, report)
            run.rewind_saves(len(history))
            return history

        def adopt(history: History) -> None:
            run.adopt(history, inputs)
            self._show(len(history) - 1)
            arrive()

        if launch == run.history.tape.launch:
            self._add("Replaying", replay, adopt)
        else:
            tape = Tape(replace(launch, carts=self.launch.carts), "", inputs)
            self._open(
                "Replaying", tape.launch, partial(loading.bring_back, tape, len(inputs)), arrive
            )

    def _adopt(self, loaded: Loaded, cursor: int | None) -> None:
        """Show the loaded run at this frame, or else at its last."""
        self.run, self.problem, self.notices, self.first_change, _ = loaded
        self.failure, last = "", len(self.history) - 1
        self._pacer.stop()
        self._show(last if cursor is None else min(cursor, last))
        for notice in self.notices:
            self.history.note(max(self.cursor, 0), LogLine(notice, notice=True))
