"""Slow work that runs on another thread, with progress and a way to stop it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from workbench.errors import WorkbenchError
from workbench.progress import Report

Value = TypeVar("Value")


class Job(Future[Value]):
    """A Future that does its own work. With a `label`, a front end shows its progress."""

    def __init__(self, label: str, work: Callable[[Report], Value]) -> None:
        super().__init__()
        self.label, self._work = label, work
        self.fraction = 0.0
        # Times on `time.perf_counter`.
        self.started: float | None = None
        self.stopped: float | None = None

    @property
    def age(self) -> float:
        return time.perf_counter() - self.started if self.started else 0.0

    def stop(self) -> None:
        """Ask the work to end at its next report of progress. The Future is then cancelled."""
        self.stopped = self.stopped or time.perf_counter()

    def run(self) -> None:
        """Do the work on this thread."""
        self.started = time.perf_counter()
        try:
            self._report(0, 1)
            self.set_result(self._work(self._report))
        except CancelledError:
            self.cancel()
        except Exception as error:
            self.set_exception(error)

    def start(self, wake: Callable[[], object]) -> "Job[Value]":
        """Do the work on a thread of its own, which calls `wake` at the end."""
        self.add_done_callback(lambda _: wake())
        threading.Thread(target=self.run, daemon=True).start()
        return self

    def _report(self, done: int, total: int) -> None:
        if self.stopped:
            raise CancelledError
        self.fraction = done / max(total, 1)


class Latest(Generic[Value]):
    """Keeps an answer up to date with a changing request, one Future at a time.

    Requests that come and go while one is being answered are skipped.
    """

    def __init__(self) -> None:
        # The newest answer, and the request that it is for.
        self.value: Value | None = None
        self.answered: object = None
        # The newest request that was started, and why it has no answer, if it failed.
        self.asked: object = None
        self.error: WorkbenchError | None = None
        self.pending: Future[Value] | None = None

    def collect(self) -> bool:
        """Return True if an answer has just arrived."""
        pending = self.pending
        if pending is None or not pending.done():
            return False
        self.pending = None
        try:
            self.value, self.answered = pending.result(), self.asked
        except CancelledError:
            self.error = WorkbenchError("It was cancelled")
        except WorkbenchError as error:
            self.error = error
        return self.error is None

    def want(self, request: object, ask: Callable[[], Future[Value]]) -> None:
        """Start on this request, unless it was started before or another is being answered."""
        if self.pending is None and request != self.asked:
            self.asked, self.error, self.pending = request, None, ask()

    def ask_again(self) -> None:
        """Let the next `want` start even on the request that was started last."""
        self.asked = None

    def stop(self) -> None:
        if isinstance(self.pending, Job):
            self.pending.stop()

    def abandon(self, request: object) -> None:
        """Stop a job that is working on any other request."""
        if self.pending and request != self.asked:
            self.stop()
            self.ask_again()


def pass_on(done: Future[Value], to: Future[Value]) -> None:
    if done.cancelled() or to.cancelled():
        to.cancel()
    elif error := done.exception():
        to.set_exception(error)
    else:
        to.set_result(done.result())


class Worker:
    """Runs jobs in rounds, on one thread. Between rounds, its owner may change what they read."""

    def __init__(self, wake: Callable[[], object]) -> None:
        self._wake = wake
        self._round: list[tuple[Job[Any], Callable[[Any], object]]] = []
        self._unbegun: list[Job[Any]] = []
        self._rounds: SimpleQueue[list[Job[Any]]] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def busy(self) -> bool:
        return bool(self._round)

    @property
    def current(self) -> Job[Any] | None:
        return next((job for job, _ in self._round if not job.done()), None)

    def add(self, job: Job[Value], then: Callable[[Job[Value]], object]) -> Job[Value]:
        """`finish` passes the job to `then`, once the whole round is done."""
        self._round.append((job, then))
        self._unbegun.append(job)
        return job

    def begin(self) -> None:
        """Hand the thread the jobs that were added since the last call."""
        if self._unbegun:
            self._rounds.put(self._unbegun)
            self._unbegun = []

    def _serve(self) -> None:
        while jobs := self._rounds.get():
            for job in jobs:
                job.run()
            self._wake()

    def finish(self) -> bool:
        """Tell whether the next round may begin."""
        if self.current:
            return False
        while self._round:
            job, then = self._round.pop(0)
            then(job)
        return True

    def stop(self) -> None:
        for job, _ in self._round:
            job.stop()

    def close(self, seconds: float) -> bool:
        """Let the thread end after this round. Tell whether it did in time."""
        self._rounds.put([])
        self._thread.join(seconds)
        return not self._thread.is_alive()
