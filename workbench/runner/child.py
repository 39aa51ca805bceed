"""The console's process. A request is a machine's number, an operation and its arguments."""

import ctypes
import gc
import os
import signal
import socket
import sys
import traceback
import warnings
from collections import defaultdict
from pathlib import Path

from workbench.children import HUNG_UP, Channel, limit_memory, parent_channel
from workbench.errors import WorkbenchError
from workbench.runner.operations import Slot
from workbench.runner.process import FORK, PID, Reply

MEMORY_LIMIT = 1 << 30
PR_SET_CHILD_SUBREAPER = 36


def report_compiling(parent: Channel) -> None:
    """Tell the parent while numba is at work, which can be in any frame of the first run."""
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        depth = 0

        def on_start(self, _event: object) -> None:
            self.depth += 1
            if self.depth == 1:
                parent.send((Reply.PREPARING, True))

        def on_end(self, _event: object) -> None:
            self.depth -= 1
            if self.depth == 0:
                parent.send((Reply.PREPARING, False))

    event.register("numba:compiler_lock", Listener())


def confine() -> None:
    """Limit this process's memory, and have its forks cleared away when they end."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    limit_memory(MEMORY_LIMIT)


def release_free_memory() -> None:
    """Give freed memory back to the system before a fork.

    A copy would otherwise keep every page of freed memory that the original goes on to reuse.
    """
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def fork(link: socket.socket) -> None:
    """Copy this process, machines and all. The parent is sent the copy's id and socket."""
    theirs, ours = socket.socketpair()
    # The only other threads sleep, and hold no lock.
    with theirs, ours, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        if (pid := os.fork()) == 0:
            os.dup2(ours.fileno(), link.fileno())
            release_free_memory()
        else:
            socket.send_fds(link, [PID.pack(pid)], [theirs.fileno()])


def serve(parent: Channel) -> None:
    slots: dict[int, Slot] = defaultdict(Slot)
    while True:
        request = parent.receive()
        if request == FORK and parent.link:
            try:
                fork(parent.link)
            except OSError:
                parent.link.send(PID.pack(0))
            continue
        number, operation, arguments = request
        try:
            parent.send((Reply.RESULT, operation(slots[number], *arguments)))
        except WorkbenchError as error:
            parent.send((Reply.ERROR, str(error)))
        except MemoryError:
            parent.send((Reply.ERROR, f"the console ran out of its {MEMORY_LIMIT >> 20} MiB"))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{Path(place.filename).name}:{place.lineno}"
            parent.send((Reply.ERROR, f"the console failed in {where}: {error!r}"))


def main() -> None:
    confine()
    parent = parent_channel()
    gc.disable()
    try:
        report_compiling(parent)
        serve(parent)
    except HUNG_UP:
        os._exit(0)


if __name__ == "__main__":
    main()
