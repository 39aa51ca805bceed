"""A compiled entry in WebAssembly's sandbox: its memory, its frames and its time limits."""

import os
import re
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import wasmtime
from numpy.typing import NDArray

from workbench.glass.party.compiler import STACK_SIZE, CompiledEntry
from workbench.glass.party.protocol import Failure, Refusal

MEMORY_LIMIT = 256 << 20
BEATS_A_SECOND = 8
# WASI's EBADF.
BAD_FILE = 8


class Addresses(NamedTuple):
    """As in party_main.h."""

    inputs: int
    numbers: int
    reads: int
    controls: int
    order: int
    tables: int
    pool: int


def _stand_in(name: str, returns: bool, *_: object) -> int | None:
    """Answer a system call.

    There are no files, and the clock and the random bytes are whatever memory held.
    """
    if name == "proc_exit":
        raise Refusal(Failure("the entry called exit", None))
    return (0 if name in ("clock_time_get", "random_get") else BAD_FILE) if returns else None


def overwritten() -> Refusal:
    return Refusal(Failure("crashed: it wrote outside its own arrays", None))


class WasmSandbox:
    """`watch` gives the process so many seconds from now, before its watchdog ends it."""

    addresses: Addresses
    _bytes: NDArray[np.uint8]

    def __init__(self, compiled: CompiledEntry, watch: Callable[[float], None]) -> None:
        # The only way that wasmtime's package has to put lines and columns in its stack traces.
        os.environ["WASMTIME_BACKTRACE_DETAILS"] = "1"
        config = wasmtime.Config()
        config.epoch_interruption = True
        self._engine, self._rewritten = wasmtime.Engine(config), compiled.rewritten
        self._module = wasmtime.Module(self._engine, compiled.module)
        self._watch, self._watched = watch, (0.0, 0)
        threading.Thread(target=self._beat, daemon=True).start()

    def renew(self) -> None:
        """Make a new instance, of which none of the entry's code has run."""
        # The old memory goes with its store.
        self._bytes = np.empty(0, np.uint8)
        self._store = store = wasmtime.Store(self._engine)
        store.set_limits(memory_size=MEMORY_LIMIT)
        imports = [
            wasmtime.Func(store, each.type, partial(_stand_in, each.name, bool(each.type.results)))
            for each in self._module.imports
        ]
        self._exports = self._guarded(wasmtime.Instance, 1, self._module, imports).exports(store)
        start = self.call("addresses", 1)
        self.addresses = Addresses(*self.view(start, len(Addresses._fields), np.uint32).tolist())

    def call(self, name: str, seconds: int) -> Any:
        result = self._guarded(self._exports[name], seconds)
        memory = self._exports["memory"]
        self._bytes = np.frombuffer(memory.get_buffer_ptr(self._store), np.uint8)
        return result

    def view(self, address: int, count: int, kind: Any) -> NDArray[Any]:
        """View part of the memory. The view must not be used after the next call."""
        if address + count * np.dtype(kind).itemsize > len(self._bytes):
            raise overwritten()
        return np.frombuffer(self._bytes.data, kind, count, address)

    def state(self) -> NDArray[np.uint8]:
        """View all that lasts from one frame to the next. The stack comes before it."""
        return self._bytes[STACK_SIZE:]

    def _beat(self) -> None:
        while True:
            time.sleep(1 / BEATS_A_SECOND)
            self._engine.increment_epoch()

    def _guarded(self, function: Callable[..., Any], seconds: int, *arguments: object) -> Any:
        # The watchdog waits longer than the sandbox, whose report has the entry's line. Setting it
        # is slow, so that is done only four times a second.
        if (watched := (time.perf_counter() // 0.25, seconds)) != self._watched:
            self._watched = watched
            self._watch(seconds + 1.5)
        self._store.set_epoch_deadline(seconds * BEATS_A_SECOND + 1)
        try:
            return function(self._store, *arguments)
        except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
            raise Refusal(self._failure(str(error), seconds)) from None

    def _failure(self, report: str, seconds: int) -> Failure:
        cause = report.strip().rpartition("\n")[2].strip().rpartition("wasm trap: ")[2]
        cause = "it aborted, or ran out of memory" if "unreachable" in cause else cause
        is_late = cause.startswith("interrupt")
        message = f"stopped after running for over {seconds} s" if is_late else f"crashed: {cause}"
        place = re.search(r"[ /\\]entry:([1-9]\d*)(?::(\d+))?$", report, re.MULTILINE)
        if place is None:
            return Failure(message, None)
        return Failure(message, *self._rewritten.origin(int(place[1]), int(place[2] or 1)))
