"""A console as a window sees it: programs opened, reloaded and questioned, without blocking."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any

from workbench.console import Fault, Frame, Launch, LogLine
from workbench.console.debugging import TraceFrame
from workbench.errors import WorkbenchError
from workbench.pixels.image import IndexedImage
from workbench.progress import Report
from workbench.runner.engine import Loaded
from workbench.runner.faults import locate
from workbench.runner.history import CAP, History
from workbench.runner.playback import Controller, Playback, Result
from workbench.runner.process import FRAME_DEADLINE
from workbench.runner.tape import Tape
from workbench.runner.worker import Task

# A cancelled task that has not let go after this many seconds costs the child its life.
PATIENCE = 1.5


class Session(Playback):
    """Call `poll` once per window frame. `wake` is called, from any thread, when there is news."""

    def __init__(
        self, wake: Callable[[], object], deadline: float = FRAME_DEADLINE, cap: int = CAP
    ) -> None:
        super().__init__(wake, deadline, cap)
        self.launch: Launch | None = None
        # Why the program on disk does not load.
        self.problem: Fault | None = None
        self._opening: Task | None = None
        self._reloading = False
        self._requests: list[Callable[[], Task]] = []
        self._awaited: dict[Future[Any], Callable[[Any], object]] = {}
        # The inputs of the last reload, if an error in the new code stopped it short of their end.
        self._unfinished: Tape | None = None

    @property
    def task(self) -> Task | None:
        """Return what the child is busy with."""
        return self._worker.current

    @property
    def loading(self) -> bool:
        return self._opening is not None

    @property
    def preparing(self) -> bool:
        return self._engine.runner is not None and self._engine.runner.preparing

    @property
    def settled(self) -> bool:
        """Tell whether everything that was asked for has been done."""
        waiting = self._opening or self._reloading or self._requests or self._awaited
        return not (self._worker.round or waiting or self._stepping or self._redrawing)

    @property
    def pid(self) -> int | None:
        return self._engine.runner.pid if self._engine.runner else None

    def open(self, launch: Launch) -> None:
        """Start a new run of a resolved launch."""
        self._open("Loading", launch, lambda _: self._engine.start(launch), recorded=False)

    def open_recording(self, tape: Tape) -> None:
        """Check the whole recording, and then play it from its start."""
        work = partial(self._engine.rebuild, tape, len(tape), True)
        self._open("Checking the recording", tape.launch, work, recorded=True)

    def reload(self, changed: Launch | None = None) -> None:
        """Load the program again, or else a changed one, and replay the inputs up to the cursor."""
        self.launch = changed or self.launch
        if self._opening is None:
            self._interrupt()
        self._reloading = True

    def cancel(self) -> None:
        """Give up whatever is being replayed."""
        self.pause()
        self._interrupt()

    def ask(self, question: object) -> Future[Any]:
        """Ask the debugger about the machine as it is after the frame at the cursor."""
        if question != TraceFrame():
            return self._request(partial(self._engine.ask, question))
        answer = self._request(self._engine.scout.trace)
        # A trace leaves the scout where other questions want it. After them it would start over.
        self._requests.insert(0, self._requests.pop())
        return answer

    def evaluate(self, code: str) -> Future[Any]:
        """Run code in the paused cart. If play goes on from here, replays repeat it."""
        self.pause()
        return self._request(partial(self._engine.evaluate, code), False, changes_state=True)

    def images(self) -> Future[dict[str, IndexedImage]]:
        return self._request(self._engine.images)

    def stills(self, first: int, last: int) -> Future[list[bytes]]:
        """Get the packed pictures of a range of frames, by replay if they are not stored."""
        history = self.history

        def work(tape: Tape, _position: int, report: Report) -> list[bytes]:
            end = min(last + 1, len(tape))
            stored = min(max(first, history.first_still), end)
            older = self._engine.redraw(first, tape, stored, report) if first < stored else []
            return older + [history.still(number) for number in range(stored, end)]

        return self._request(work, fleeting=False)

    def recording(self) -> Future[Tape]:
        """Get a copy of the whole tape that is fit to be saved."""

        def work(tape: Tape, _position: int, report: Report) -> Tape:
            saves = tape.saves and self._engine.used_saves(tape, len(tape), report)
            return replace(tape, saves=saves, inputs=tape.inputs[:], checksums=tape.checksums[:])

        return self._request(work, fleeting=False)

    def when_done(self, answer: Future[Result], then: Callable[[Result], object]) -> None:
        """Have `poll` pass an answer on, or raise its error."""
        self._awaited[answer] = then

    def poll(self, controller: Controller, suspended: bool = False) -> list[Frame]:
        """Take in what the child has done, set it new work, and return the frames to be heard."""
        runner, task = self._engine.runner, self.task
        overdue = task and task.cancelled and time.monotonic() > task.cancelled + PATIENCE
        if runner and overdue and not runner.preparing:
            runner.kill("the console did not answer, so it was stopped")
        if self._worker.finish():
            if (runner := self._engine.runner) and runner.death:
                self._lose(runner.death)
                self._engine.close()
            self._worker.begin(self._next_round(controller, suspended))
        for answer in [each for each in self._awaited if each.done()]:
            then = self._awaited.pop(answer)
            if not answer.cancelled():
                then(answer.result())
        heard, self._heard = self._heard, []
        return heard

    def close(self) -> None:
        self.cancel()
        if not self._worker.stop(0.5) and self._engine.runner:
            self._engine.runner.kill()
            self._worker.stop(5)
        self._engine.close()

    def _interrupt(self) -> None:
        for task in self._worker.round:
            task.cancel()

    def _next_round(self, controller: Controller, suspended: bool) -> list[Task]:
        if self._reloading and not self._opening and self.launch:
            self._reloading = False
            if self.name:
                return [self._reload_task(self.launch)]
            self.open(self.launch)
        if self._opening:
            self._reloading = False
            return [self._opening]
        tasks = [request() for request in self._requests]
        self._requests.clear()
        self._add_tasks(tasks, controller, suspended)
        return tasks

    def _request(
        self,
        work: Callable[[Tape, int, Report], Result],
        fleeting: bool = True,
        changes_state: bool = False,
    ) -> Future[Result]:
        answer: Future[Result] = Future()
        history, cursor, playing = self.history, self.cursor, self.playing

        def then(outcome: Future[Result]) -> None:
            self.revision += changes_state
            if outcome.cancelled() or answer.cancelled():
                answer.cancel()
            elif error := outcome.exception():
                answer.set_exception(error)
            else:
                answer.set_result(outcome.result())

        def task() -> Task:
            made = Task("Replaying", partial(work, history.tape, self.cursor + 1), then, fleeting)
            moved = fleeting and not playing and cursor != self.cursor
            if moved or history is not self.history or self.cursor < 0 or answer.cancelled():
                made.cancel()
            return made

        self._requests.append(task)
        return answer

    def _open(
        self, label: str, launch: Launch, work: Callable[[Report], Loaded], recorded: bool
    ) -> None:
        def then(outcome: Future[Loaded]) -> None:
            superseded = self._opening is not task
            if not superseded:
                self._opening = None
            if not outcome.cancelled() and not (superseded and outcome.exception()):
                self._opened(launch, recorded, outcome)

        self._interrupt()
        task = self._opening = Task(label, work, then)

    def _opened(self, launch: Launch, recorded: bool, outcome: Future[Loaded]) -> None:
        problem = None
        try:
            loaded = outcome.result()
        except WorkbenchError as error:
            problem = locate(str(error), [launch.path])
            if problem.where is None:
                self.launch = self.launch or launch
                raise
            # Code with a mistake in it still opens, so that it runs as soon as that is mended.
            self._engine.unload()
            loaded = Loaded(History(Tape(launch, ""), self.history.cap), "", [launch.path])
        self.launch, self.problem, self._unfinished = launch, problem, None
        self._adopt(loaded, 0 if len(loaded.history) else -1)
        self.play(watch=recorded)

    def _reload_task(self, launch: Launch) -> Task:
        tape = self.history.tape
        goal = replace(tape, launch=launch, inputs=tape.inputs[: self.cursor + 1])
        if self._unfinished and not self._continuous:
            goal = replace(self._unfinished, launch=launch)
        work = partial(self._engine.rebuild, goal, len(goal), False)
        return Task("Reloading", work, partial(self._reloaded, goal))

    def _reloaded(self, goal: Tape, outcome: Future[Loaded]) -> None:
        if outcome.cancelled():
            if not (self._reloading or self._opening):
                self.problem = Fault("the file has changed, but reloading it was cancelled")
            return
        try:
            loaded = outcome.result()
        except WorkbenchError as error:
            self.problem = locate(str(error), [goal.launch.path, *self.sources[1:]])
            return
        self.problem, self._unfinished = None, goal if len(loaded.history) < len(goal) else None
        self._adopt(loaded, len(loaded.history) - 1)
        self.history.note(self.cursor, LogLine("Reloaded, and replayed to this frame", True))
