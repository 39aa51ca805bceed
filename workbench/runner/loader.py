"""Gives a window's playback its runs: opened, reloaded, or brought back by Undo."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from workbench.console import Fault, Launch, LogLine
from workbench.errors import WorkbenchError
from workbench.jobs import Job
from workbench.progress import Report
from workbench.recordings.history import History
from workbench.recordings.tape import Tape
from workbench.runner import loading
from workbench.runner.loading import Load, Loaded
from workbench.runner.playback import Playback
from workbench.runner.process import Runner
from workbench.saves.backups import Offer


class Loader:
    def __init__(self, playback: Playback, runner: Runner) -> None:
        self._playback, self._requests, self._runner = playback, playback.requests, runner
        self.launch: Launch | None = None
        # Why the program on disk does not load.
        self.problem: Fault | None = None
        # What the last load found, and the first frame whose picture the last reload changed.
        self.notices: Sequence[str] = []
        self.first_change: int | None = None
        # Saves of this program that could not be written, the latest first.
        self.offers: Sequence[Offer] = ()
        # Identifies the latest request to open a program, until it is done.
        self._opening: object = None
        # Tries again to open a program that had a mistake in it.
        self._retry: Callable[[], None] | None = None

    @property
    def loading(self) -> bool:
        return self._opening is not None

    @property
    def sources(self) -> list[Path]:
        run = self._playback.run
        return run.sources if run else [self.launch.path] if self.launch else []

    def open(self, launch: Launch, offer: Offer | None = None) -> None:
        """Start a new run of a resolved launch, if wanted with a save that was offered."""
        self._open("Loading", launch, partial(loading.start, launch, offer), self._playback.play)

    def open_recording(self, tape: Tape) -> None:
        """Check the whole recording, and then play it from its start."""

        def watch() -> None:
            self._playback.seek(0)
            self._playback.play(watch=True)

        self._open("Checking the recording", tape.launch, partial(loading.check, tape), watch)

    def resume(self, tape: Tape, saved_to: int, cursor: int, visit: int | None) -> None:
        """Bring back an earlier window's run, paused. `saved_to` is as `Run` had it."""
        load, seek = partial(loading.bring_back, tape, saved_to), self._playback.seek
        self._open("Coming back to your run", tape.launch, load, partial(seek, cursor, visit))

    def reload(self, changed: Launch | None = None) -> None:
        """Load the program again, or else a changed one, and replay all the inputs on it."""
        self.launch = changed or self.launch
        if not self.loading:
            self._requests.worker.stop()
        if self._start_reload not in self._requests.loads:
            self._requests.loads.append(self._start_reload)

    def undo(self, way: int = 1) -> None:
        """Bring back the frames that a restart or a rewind replaced. The new ones are kept.

        A `way` of -1 goes back to those that Undo left.
        """
        self._playback.pause()
        self._requests.loads.append(partial(self._start_undo, way))

    def _open(self, label: str, launch: Launch, load: Load, go_on: Callable[[], object]) -> None:
        """Replace the run. `go_on` finds the new one paused at its last frame."""
        playback, retry = self._playback, partial(self._open, label, launch, load, go_on)

        def start() -> None:
            cap = playback.history.cap
            work = partial(loading.replacing, playback.run, load, self._runner, cap)
            self._requests.add(Job(label, work), then)

        def then(job: Job[Loaded]) -> None:
            if self._opening is start:
                self._opening = None
            if not (playback.run or self.loading):
                self.launch, self._retry = launch, retry
            if _was_cancelled(job):
                playback.failure = "" if playback.run or self.loading else "loading was cancelled"
                return
            loaded = job.result()
            if loaded.run and loaded.run is playback.run:
                self.problem = loaded.problem
                return
            self.launch, self.offers, self._retry = launch, loaded.offers, retry
            self._adopt(loaded, None)
            playback.has_jumped = False
            playback.pause()
            go_on()

        self._requests.worker.stop()
        self._requests.loads.clear()
        self._requests.loads.append(start)
        self._opening = start

    def _start_reload(self) -> None:
        playback, launch = self._playback, self.launch
        if not (launch and playback.run):
            return self._retry() if self._retry else None
        was_at_head = playback.at_head

        def then(job: Job[Loaded]) -> None:
            if _was_cancelled(job):
                if not self._requests.loads:
                    self.problem = Fault("the file has changed, but reloading it was cancelled")
            elif isinstance(error := job.exception(), WorkbenchError):
                self.problem = Fault.located(str(error), [launch.path, *self.sources[1:]])
            else:
                self._adopt(job.result(), None if was_at_head else playback.cursor)
                change = "No picture has changed"
                if self.first_change is not None:
                    change = f"The picture first differs at frame {self.first_change:,}"
                self._log(f"Reloaded. {change}")

        self._requests.add(Job("Reloading", partial(loading.reload, playback.run, launch)), then)

    def _start_undo(self, way: int) -> None:
        playback, run = self._playback, self._playback.run
        if not (run and run.branches and self.launch):
            return
        undone, branches = run.undone + way, run.branches.copy()
        launch, inputs = branches.pop() if way > 0 else branches.popleft()
        (branches.appendleft if way > 0 else branches.append)(run.branch)

        def arrive() -> None:
            if playback.run:
                playback.run.branches, playback.run.undone = branches, undone

        def replay(report: Report) -> History:
            history = run.extended(inputs, report)
            run.rewind_saves(len(history))
            return history

        def adopt(history: History) -> None:
            run.adopt(history, inputs)
            playback.show(len(history) - 1)
            arrive()

        if launch == run.history.tape.launch:
            playback.add_job("Replaying", replay, adopt)
        else:
            tape = Tape(replace(launch, path=self.launch.path, carts=self.launch.carts), "", inputs)
            load = partial(loading.bring_back, tape, len(inputs))
            self._open("Replaying", tape.launch, load, arrive)

    def _adopt(self, loaded: Loaded, cursor: int | None) -> None:
        run, self.problem, self.notices, self.first_change, _ = loaded
        self._playback.adopt(run, cursor)
        for notice in self.notices:
            self._log(notice)

    def _log(self, notice: str) -> None:
        self._playback.history.note(max(self._playback.cursor, 0), LogLine(notice, notice=True))


def _was_cancelled(job: Job[Loaded]) -> bool:
    return job.cancelled() or bool(job.stopped and job.exception())
