"""The console's process. It is the only module outside `machines` that imports a machine."""

import ctypes
import gc
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from queue import SimpleQueue
from types import ModuleType
from typing import IO, Any

from workbench.console import Console, Inputs, Kind, Launch
from workbench.console.debugging import Trace
from workbench.console.kinds import MACHINES, machine_of
from workbench.errors import WorkbenchError
from workbench.formats.cart import Cart
from workbench.pixels.image import IndexedImage
from workbench.runner.messages import EVALUATE, MEMORY_LIMIT, Reply, Step, send

# A batch is cut short after this long, so that the parent can show progress and cancel.
SLICE_SECONDS = 0.05
PR_SET_PDEATHSIG = 1


def debugger() -> ModuleType:
    return import_module("workbench.machines.pico8.debug")


def builder(kind: Kind, instrumented: bool) -> Callable[[Launch], Console]:
    machine = MACHINES[kind]
    name = f"{machine.debugger}:load" if instrumented and machine.debugger else machine.console
    return resolve_name(name)  # type: ignore[no-any-return]


class Host:
    """Holds machines by number: the one being played, and any that replay its past."""

    def __init__(self) -> None:
        self.machines: dict[int, Console] = {}
        self._pico8: set[int] = set()

    def prepare(self, kind: Kind, instrumented: bool) -> None:
        # Importing numba makes a great many objects that never die. The collector skips them.
        gc.disable()
        try:
            builder(kind, instrumented)
        finally:
            if not gc.get_freeze_count():
                gc.freeze()
            gc.enable()

    def load(self, number: int, launch: Launch, instrumented: bool) -> tuple[str, float]:
        assert launch.kind
        started = time.perf_counter()
        machine = self.machines[number] = builder(launch.kind, instrumented)(launch)
        if machine_of(launch).debugger:
            self._pico8.add(number)
        return machine.name, time.perf_counter() - started

    def step(self, number: int, batch: Sequence[Inputs], checked: bool) -> list[Step]:
        machine, steps = self.machines[number], []
        for inputs in self._slice(number, batch):
            started = time.perf_counter()
            frame = machine.step(inputs)
            seconds = time.perf_counter() - started
            steps.append(Step(frame, seconds, machine.checksum() if checked else 0))
            if frame.ended:
                break
        return steps

    def skip(self, number: int, batch: Sequence[Inputs]) -> list[int]:
        machine, checksums = self.machines[number], []
        for inputs in self._slice(number, batch):
            machine.skip(inputs)
            checksums.append(machine.checksum())
        return checksums

    def images(self, number: int) -> dict[str, IndexedImage]:
        return self.machines[number].images()

    def sources(self, number: int) -> list[Path]:
        return list(self.machines[number].sources)

    def files_read(self, number: int) -> list[Path]:
        return list(self.machines[number].files_read)

    def carts(self, number: int) -> dict[Path, Cart]:
        return dict(getattr(self.machines[number], "carts", {}))

    def save_names(self, number: int) -> set[str]:
        return set(getattr(self.machines[number], "save_names", ()))

    def answer(self, number: int, question: object) -> object:
        return debugger().answer(self._cart(number), question)

    def trace(self, number: int, inputs: Inputs) -> tuple[Trace, int]:
        machine = self._cart(number)
        answer = debugger().trace(machine, self._after_prompt(number, inputs))
        return answer, machine.checksum()

    def evaluate(self, number: int, code: str) -> object:
        return debugger().evaluate(self._cart(number), code)

    def unload(self, number: int) -> None:
        self._pico8.discard(number)
        self.machines.pop(number).close()
        # A machine and its Lua state refer to each other.
        gc.collect()

    def close(self) -> None:
        while self.machines:
            self.machines.popitem()[1].close()

    def _cart(self, number: int) -> Console:
        if number not in self._pico8:
            raise WorkbenchError("this works with PICO-8 carts only")
        return self.machines[number]

    def _slice(self, number: int, batch: Sequence[Inputs]) -> Iterator[Inputs]:
        deadline = time.perf_counter() + SLICE_SECONDS
        for inputs in batch:
            yield self._after_prompt(number, inputs) if inputs.events else inputs
            if time.perf_counter() > deadline:
                return

    def _after_prompt(self, number: int, inputs: Inputs) -> Inputs:
        """Repeat what was typed at the prompt before a frame, and return its other inputs."""
        for event in inputs.events:
            if event[0] == EVALUATE:
                # A line that failed may have changed something first, so it is repeated too.
                with suppress(WorkbenchError):
                    self.evaluate(number, str(event[-1]))
        return inputs._replace(events=tuple(e for e in inputs.events if e[0] != EVALUATE))


def report_compiling(replies: IO[bytes]) -> None:
    """Tell the parent while numba is at work, which can be in any frame of the first run."""
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        depth = 0

        def on_start(self, _event: object) -> None:
            self.depth += 1
            if self.depth == 1:
                send(replies, Reply.PREPARING, True)

        def on_end(self, _event: object) -> None:
            self.depth -= 1
            if self.depth == 0:
                send(replies, Reply.PREPARING, False)

    event.register("numba:compiler_lock", Listener())


def confine() -> None:
    """Tie this process to its parent, and limit its memory."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import resource

        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > MEMORY_LIMIT:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def listen(requests: SimpleQueue[Any]) -> None:
    """Runs on a thread, so that the parent's end is noticed even while Lua spins."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def main() -> None:
    confine()
    # Nothing that a library prints may get in among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=listen, args=(requests,), daemon=True).start()
    gc.disable()
    report_compiling(replies)
    host = Host()
    while True:
        method, *arguments = requests.get()
        try:
            send(replies, Reply.RESULT, getattr(host, method)(*arguments))
        except WorkbenchError as error:
            send(replies, Reply.ERROR, str(error))
        except MemoryError:
            send(replies, Reply.ERROR, f"the console ran out of its {MEMORY_LIMIT >> 20} MiB")
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{Path(place.filename).name}:{place.lineno}"
            send(replies, Reply.ERROR, f"the console failed in {where}: {error!r}")


if __name__ == "__main__":
    main()
