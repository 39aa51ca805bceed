"""A run as a window sees it: played, loaded and questioned, without blocking."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeVar

from workbench.console import Fault, Frame, Kind, Launch
from workbench.console.kinds import MACHINES, MachineType, machine_of
from workbench.jobs import Job
from workbench.pixels.image import IndexedImage
from workbench.progress import Report
from workbench.recordings.history import CAP
from workbench.recordings.tape import Tape
from workbench.runner.loader import Loader
from workbench.runner.playback import InputSource, Playback
from workbench.runner.process import Runner
from workbench.runner.requests import Requests
from workbench.runner.run import Run

# Seconds that a cancelled job may keep running before we kill the child process.
PATIENCE = 1.5

Result = TypeVar("Result")


class Session(Playback):
    """A playback with its process, its `loader`, and the questions that it can be asked.

    Call `poll` at the start of each window frame, and `start_work` at its end. `wake` is called,
    from any thread, when there is news.
    """

    def __init__(self, wake: Callable[[], object], cap: int = CAP) -> None:
        super().__init__(Requests(wake), cap)
        self.runner = Runner()
        self.loader = Loader(self, self.runner)

    @property
    def launch(self) -> Launch | None:
        return self.loader.launch

    @property
    def machine(self) -> MachineType:
        return machine_of(self.launch) if self.launch else MACHINES[Kind.PICO8]

    @property
    def sources(self) -> list[Path]:
        return self.loader.sources

    @property
    def loading(self) -> bool:
        return self.loader.loading

    @property
    def problem(self) -> Fault | None:
        return self.loader.problem

    @property
    def job(self) -> Job[Any] | None:
        return self.requests.worker.current

    @property
    def divergence(self) -> int | None:
        """Return the earliest frame at which a replay differed from the tape."""
        return self.run.pool.divergence if self.run else None

    @property
    def unkept(self) -> list[str]:
        """Name the save files of which the run has its own copy, which is not on disk."""
        return self.run.keeper.unkept if self.run and self.run.keeper else []

    def cancel(self) -> None:
        """Give up whatever is being replayed."""
        self.pause()
        self.requests.worker.stop()

    def keep_saves(self) -> Future[Path | None]:
        """Write the run's own copy of its save data, and get the backup of what was there."""

        def work(run: Run, _position: int, _report: Report) -> Path | None:
            run.store_saves()
            return run.keeper.keep() if run.keeper else None

        return self.request(work, fleeting=False)

    def ask(self, question: object) -> Future[Any]:
        """Ask the debugger about the machine as it is after the frame at the cursor."""
        return self.request(lambda run, position, report: run.ask(question, position, report))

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
        self.requests.when_done(answer, then)

    def poll(self, controller: InputSource, suspended: bool = False) -> list[Frame]:
        """Take in what the child has done, plan new work, and return the frames to be heard."""
        job = self.job
        is_overdue = job and job.stopped and time.perf_counter() > job.stopped + PATIENCE
        if is_overdue and not self.runner.preparing:
            self.runner.kill("the console did not answer, so it was stopped")
        return self.advance(controller, suspended)

    def start_work(self) -> None:
        """Begin what `poll` planned. Any sooner, and its thread would compete with the drawing."""
        self.requests.worker.begin()

    def close(self) -> None:
        self.cancel()
        while not self.requests.worker.close(0.5):
            self.runner.kill("the console was closed")
        with self.runner:
            if self.run:
                self.run.put_saves_aside()
                self.run.close()
