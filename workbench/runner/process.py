"""Starts the console's process and talks to it. Every call here blocks until the child replies."""

import itertools
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from workbench.console import Inputs, Launch
from workbench.console.kinds import resolve
from workbench.errors import WorkbenchError
from workbench.pixels.image import IndexedImage
from workbench.runner.messages import Reply, Step, send

# -P keeps the current folder, which may hold a stranger's files, off the import path.
CHILD = (sys.executable, "-P", "-m", "workbench.runner.child")
# Machines pre-empt their programs. This is for what they cannot interrupt.
FRAME_DEADLINE = 10.0
TICK_SECONDS = 0.25
BATCH = 512


class ConsoleDied(WorkbenchError):
    """The process is gone, and its machines with it."""


class Runner:
    """The child process. One thread at a time may call it, and any thread may `kill` it."""

    def __init__(
        self, deadline: float = FRAME_DEADLINE, on_death: Callable[[], object] = lambda: None
    ) -> None:
        # Why the process ended, once it has.
        self.death = ""
        self._importing = self._compiling = False
        self._deadline = deadline
        # The request that awaits its reply, as an object that no other request shares.
        self._pending: object = None
        self._numbers = itertools.count()
        self._stopping = threading.Event()
        started: Future[subprocess.Popen[bytes]] = Future()
        threading.Thread(target=self._supervise, args=(started, on_death), daemon=True).start()
        self._process = started.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def preparing(self) -> bool:
        """Tell whether the child is importing or compiling, which no deadline counts."""
        return self._importing or self._compiling

    def load(self, launch: Launch, instrumented: bool = False) -> "Machine":
        launch = resolve(launch)
        self._importing = True
        try:
            self.call("prepare", launch.kind, instrumented)
        finally:
            self._importing = False
        return Machine(self, next(self._numbers), launch, instrumented)

    def call(self, method: str, *arguments: object) -> Any:
        """Call a method of the child's Host."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        self._pending = object()
        try:
            send(requests, method, *arguments)
            reply, value = pickle.load(replies)
            while reply is Reply.PREPARING:
                self._compiling = value
                reply, value = pickle.load(replies)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.kill(describe_exit(self._process.wait()))
            raise ConsoleDied(self.death) from None
        except BaseException:
            # After Ctrl+C, the next reply read would belong to this request.
            self.kill("the console was interrupted")
            raise
        finally:
            self._pending, self._compiling = None, False
        if reply is Reply.ERROR:
            raise WorkbenchError(value)
        return value

    def kill(self, reason: str = "the console was closed") -> None:
        self.death = self.death or reason
        self._process.kill()

    def close(self) -> None:
        """Let the machines write their save data, and end the process."""
        try:
            if not self.death:
                with suppress(ConsoleDied):
                    self.call("close")
        finally:
            self.kill()
            self._stopping.set()
            with suppress(OSError), self._process:
                pass

    def _supervise(
        self, started: Future[subprocess.Popen[bytes]], on_death: Callable[[], object]
    ) -> None:
        """Linux kills the child when the thread that started it ends, so this one starts it."""
        # The machines do no linear algebra, and its threads would only cost time and memory.
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        try:
            pipe = subprocess.PIPE
            process = subprocess.Popen(
                CHILD, stdin=pipe, stdout=pipe, env=environment, start_new_session=True
            )
        except OSError as error:
            started.set_exception(ConsoleDied(f"the console could not start: {error.strerror}"))
            return
        started.set_result(process)
        # Counting ticks, not reading a clock, leaves out any time that the program is suspended.
        watched, waited = None, 0.0
        while not self._stopping.wait(TICK_SECONDS):
            if (status := process.poll()) is not None:
                self.kill(describe_exit(status))
                on_death()
                return
            pending = None if self.preparing else self._pending
            watched, waited = pending, waited + TICK_SECONDS if pending is watched else 0
            if pending and waited >= self._deadline:
                self.kill(f"one frame took over {self._deadline:g} s, so the console was stopped")


def describe_exit(status: int) -> str:
    cause = signal.strsignal(-status) if status < 0 else f"status {status}"
    return f"the console's process ended unexpectedly ({cause})"


class Machine:
    """A machine in the child. `position` counts the frames that it has run."""

    def __init__(self, runner: Runner, number: int, launch: Launch, instrumented: bool) -> None:
        self.runner = runner
        self.launch = launch
        self.position = 0
        self._number = number
        self.name, self.load_seconds = self.call("load", launch, instrumented)
        self.sources: list[Path] = self.call("sources")

    def call(self, method: str, *arguments: object) -> Any:
        return self.runner.call(method, self._number, *arguments)

    def play(self, inputs: Iterable[Inputs], checked: bool = False) -> Iterator[Step]:
        """Yield a step for each input, up to the frame on which the program ends."""
        for step in self._batched("step", inputs, checked):
            yield step
            if step.frame.ended:
                return

    def skip(self, inputs: Iterable[Inputs]) -> Iterator[int]:
        """Run without picture or sound, and yield each frame's checksum."""
        return self._batched("skip", inputs)

    def images(self) -> dict[str, IndexedImage]:
        return dict(self.call("images"))

    def close(self) -> None:
        if not self.runner.death:
            self.call("unload")

    def _batched(self, method: str, inputs: Iterable[Inputs], *options: object) -> Iterator[Any]:
        """The child may finish only the start of a batch. The rest is sent again."""
        remaining = iter(inputs)
        batch: list[Inputs] = []
        while batch := [*batch, *itertools.islice(remaining, BATCH - len(batch))]:
            results = self.call(method, batch, *options)
            del batch[: len(results)]
            self.position += len(results)
            yield from results
