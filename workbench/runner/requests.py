"""Work on a run, done in the order of asking, in rounds on one thread."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from workbench.jobs import Job, Worker

Result = TypeVar("Result")
# Adds jobs to a round. It is called between rounds, since only then is the run at rest.
Start = Callable[[], None]


class Requests:
    """All its methods belong to the window's thread."""

    def __init__(self, wake: Callable[[], object]) -> None:
        self.worker = Worker(wake)
        # A load replaces the run or its history, so it goes first and has a round to itself.
        self.loads: deque[Start] = deque()
        self._has_loaded = False
        self.waiting: deque[Start] = deque()
        # The jobs that are of no use once another frame is shown.
        self._fleeting: list[Job[Any]] = []
        self._awaited: dict[Future[Any], Callable[[Any], object]] = {}

    @property
    def busy(self) -> bool:
        return bool(self.worker.busy or self.loads or self.waiting or self._awaited)

    def add(
        self, job: Job[Result], then: Callable[[Job[Result]], object], fleeting: bool = False
    ) -> None:
        """Add a job to the round that is being planned. `then` gets it once the round is done."""
        self.worker.add(job, then)
        self._fleeting += [job] * fleeting

    def stop_fleeting(self) -> None:
        for job in self._fleeting:
            job.stop()

    def when_done(self, answer: Future[Result], then: Callable[[Result], object]) -> None:
        self._awaited[answer] = then

    def plan_round(self) -> bool:
        """Finish the last round and plan the next. Tell whether that has room for playing."""
        if not self.worker.finish():
            return False
        self._fleeting.clear()
        if self.loads:
            self._has_loaded = True
            self.loads.popleft()()
            return False
        if self._has_loaded:
            # Let the debugger meet a new run before its first frame is played.
            self._has_loaded = False
            return False
        while self.waiting:
            self.waiting.popleft()()
        return True

    def pass_on_answers(self) -> None:
        for answer in [each for each in self._awaited if each.done()]:
            then = self._awaited.pop(answer)
            if not answer.cancelled():
                then(answer.result())
