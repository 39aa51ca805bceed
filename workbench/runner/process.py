"""Starts the console's processes and talks to them. Every call blocks until the child replies."""

import copy
import itertools
import os
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar

from workbench.children import HUNG_UP, Channel, cause_of_death, kill_family, start_child
from workbench.console import Inputs, Launch, Step
from workbench.console.kinds import resolve
from workbench.errors import WorkbenchError
from workbench.formats.cart import Cart
from workbench.pixels.image import IndexedImage
from workbench.runner import operations
from workbench.runner.operations import Slot

CAN_FORK = hasattr(os, "fork")
FORK = "fork"
# The answer to FORK: the id of the copy.
PID = struct.Struct("i")
# Machines pre-empt their programs. This is for what they cannot interrupt.
FRAME_DEADLINE = 10.0
TICK_SECONDS = 0.25
BATCH = 256

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Reply(Enum):
    RESULT = auto()
    # The value is a message for the user.
    ERROR = auto()
    # Comes before a reply. The value says whether the child is compiling kernels from now on.
    PREPARING = auto()


class ConsoleDied(WorkbenchError):
    """The process is gone, and its machines with it."""


class Process:
    """A child that we started, or a fork of one, which has no `popen`."""

    def __init__(
        self, channel: Channel, pid: int, group: int, popen: subprocess.Popen[bytes] | None = None
    ) -> None:
        """`group` is the id of the child that we started, which its forks share."""
        self.channel, self.pid, self.group, self.popen = channel, pid, group, popen
        # Why the process ended, once it has.
        self.death = ""

    def kill(self, reason: str = "") -> None:
        """End the process, from any thread. Without a reason, it has ended by itself."""
        if not (reason or self.death):
            status = self.popen.wait() if self.popen else 0
            cause = f" ({cause_of_death(status)})" if status else ""
            reason = f"the console's process ended unexpectedly{cause}"
        was_dead, self.death = bool(self.death), self.death or reason
        with suppress(OSError):
            if self.popen:
                self.popen.kill()
            # The id of a fork that ended by itself may be another program's by now.
            elif not was_dead and os.getpgid(self.pid) == self.group:
                os.kill(self.pid, signal.SIGKILL)
        with suppress(OSError):
            if self.channel.link:
                self.channel.link.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.kill("the console was closed")
        self.channel.close()
        if self.popen:
            # On other systems, its forks are still in use. Its helpers end with the last of them.
            if sys.platform == "win32":
                kill_family(self.popen)
            self.popen.wait()


class Runner:
    """Loads machines. One thread at a time may use it and them, and any thread may `kill`."""

    def __init__(self, deadline: float = FRAME_DEADLINE) -> None:
        self.deadline = deadline
        # Whether the child is importing or compiling, which no deadline counts.
        self.preparing = False
        self.processes: list[Process] = []
        self._root = self._start()
        self._waiting: list[Process] | None = None
        self._numbers = itertools.count()
        self._closed = threading.Event()
        threading.Thread(target=self._supervise, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int:
        return self._root.pid

    def load(self, launch: Launch, debuggable: bool = False) -> "Machine":
        launch = resolve(launch)
        if self._root.death and not self._closed.is_set():
            self.end(self._root)
            self._root = self._start()
        return Machine(self, self._root, next(self._numbers), launch, debuggable)

    @contextmanager
    def waiting_for(self, process: Process) -> Iterator[Channel]:
        """Wrap one request and its reply, to which the deadline applies."""
        # A new list each time, by which the supervisor tells one request from the next.
        self._waiting = [process]
        try:
            yield process.channel
        except HUNG_UP:
            process.kill()
            raise ConsoleDied(process.death) from None
        except BaseException:
            # After Ctrl+C, the next reply read would belong to this request.
            process.kill("the console was interrupted")
            raise
        finally:
            self._waiting, self.preparing = None, False

    def kill(self, reason: str) -> None:
        """End the process that is being waited for, if there is one."""
        for process in self._waiting or ():
            process.kill(reason)

    def end(self, process: Process) -> None:
        process.close()
        with suppress(ValueError):
            self.processes.remove(process)

    def close(self) -> None:
        self._closed.set()
        for process in self.processes[::-1]:
            self.end(process)

    def _start(self) -> Process:
        try:
            popen, channel = start_child("workbench.runner.child")
        except OSError as error:
            raise ConsoleDied(f"the console could not start: {error.strerror}") from error
        self.processes.append(Process(channel, popen.pid, popen.pid, popen))
        return self.processes[-1]

    def _supervise(self) -> None:
        """End a process that passes its deadline.

        Counting ticks, rather than reading a clock, leaves out any time that we are suspended.
        """
        watched, waited = None, 0.0
        while not self._closed.wait(TICK_SECONDS):
            waiting = None if self.preparing else self._waiting
            watched, waited = waiting, waited + TICK_SECONDS if waiting is watched else 0
            if waiting and waited >= (deadline := self.deadline):
                waiting[0].kill(f"one frame took over {deadline:g} s, so the console was stopped")


class Machine:
    """A machine in a child. `position` counts the frames that it has run."""

    def __init__(
        self, runner: Runner, process: Process, number: int, launch: Launch, debuggable: bool
    ) -> None:
        self.runner, self.process, self._number = runner, process, number
        self.position = 0
        # The seconds that those frames took, which is about what replaying them would.
        self.work = 0.0
        self.carts: dict[Path, Cart] = {}
        self.saves = launch.saves
        runner.preparing = True
        self.call(operations.prepare, launch, debuggable)
        self.name, self.parts, self.load_seconds = self.call(operations.load, launch, debuggable)
        self.catch_up()

    def call(
        self,
        operation: Callable[Concatenate[Slot, Arguments], Result],
        *arguments: Arguments.args,
        **_: Arguments.kwargs,
    ) -> Result:
        with self.runner.waiting_for(self.process) as channel:
            channel.send((self._number, operation, arguments))
            reply, value = channel.receive()
            while reply is Reply.PREPARING:
                self.runner.preparing = value or operation is operations.prepare
                reply, value = channel.receive()
        if reply is Reply.ERROR:
            raise WorkbenchError(value)
        return value  # type: ignore[no-any-return]

    def catch_up(self) -> None:
        """Bring `news`, `carts` and `saves` up to date."""
        self.news = news = self.call(operations.news)
        self.carts = self.carts | news.carts
        if news.saved or news.removed:
            files = {**self.saves, **news.saved}
            self.saves = {name: data for name, data in files.items() if name not in news.removed}

    def play(self, inputs: Iterable[Inputs], checked: bool = False) -> Iterator[Step]:
        """Yield a step for each input, up to the frame on which the program ends."""
        steps = self._batched(lambda each: self.run_frames(operations.step, each, checked), inputs)
        for step in steps:
            self.work += step.seconds
            yield step
            if step.frame.ended:
                return

    def skip(self, inputs: Iterable[Inputs]) -> Iterator[int]:
        """Run without picture or sound, and yield each frame's checksum."""

        def run(batch: list[Inputs]) -> list[int]:
            started, checksums = time.perf_counter(), self.run_frames(operations.skip, batch)
            self.work += time.perf_counter() - started
            return checksums

        return self._batched(run, inputs)

    def run_frame(self, operation: Callable[[Slot, Inputs], Result], inputs: Inputs) -> Result:
        """Call an operation that runs one frame."""
        result = self.call(operation, inputs)
        self.position += 1
        return result

    def run_frames(
        self,
        operation: Callable[Concatenate[Slot, Arguments], list[Result]],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> list[Result]:
        """Call an operation that has a result for each frame that it runs."""
        results = self.call(operation, *arguments, **options)
        self.position += len(results)
        return results

    def images(self) -> dict[str, IndexedImage]:
        return self.call(operations.images)

    def fork(self) -> "Machine | None":
        """Return a copy in a process of its own, or None if the system gives us no process."""
        with self.runner.waiting_for(self.process) as channel:
            if not (CAN_FORK and channel.link):
                return None
            channel.send(FORK)
            answer, descriptors, *_ = socket.recv_fds(channel.link, PID.size, 1)
            if not answer:
                raise EOFError
        if not descriptors:
            return None
        os.set_inheritable(descriptors[0], False)
        twin = copy.copy(self)
        link = socket.socket(fileno=descriptors[0])
        twin.process = Process(Channel.over(link), PID.unpack(answer)[0], self.process.group)
        self.runner.processes.append(twin.process)
        return twin

    def close(self) -> None:
        if not self.process.popen:
            self.runner.end(self.process)
        elif not self.process.death:
            with suppress(ConsoleDied):
                self.call(operations.unload)

    def _batched(
        self, run: Callable[[list[Inputs]], list[Result]], inputs: Iterable[Inputs]
    ) -> Iterator[Result]:
        """Send inputs in batches, and yield the results.

        The child may finish only the start of a batch. The rest is sent again.
        """
        remaining = iter(inputs)
        batch: list[Inputs] = []
        while batch := [*batch, *itertools.islice(remaining, BATCH - len(batch))]:
            results = run(batch)
            del batch[: len(results)]
            yield from results
