"""Child processes that run strangers' code, and the pickled messages that pass to and fro."""

import atexit
import os
import pickle
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import IO, Any

from workbench import systems

OUT_OF_MEMORY = 12
# Tells a child the number of its end of the lifeline.
LIFELINE = "WORKBENCH_LIFELINE"
# What reading or writing raises once the other end has gone.
HUNG_UP = (OSError, EOFError, ValueError, pickle.UnpicklingError)


class Channel:
    """Two streams. Except on Windows they are one socket, which can also pass on other sockets."""

    def __init__(
        self, incoming: IO[bytes], outgoing: IO[bytes], link: socket.socket | None = None
    ) -> None:
        self.incoming, self.outgoing, self.link = incoming, outgoing, link

    @staticmethod
    def over(link: socket.socket) -> "Channel":
        return Channel(link.makefile("rb"), link.makefile("wb"), link)

    def send(self, message: object) -> None:
        self.outgoing.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        self.outgoing.flush()

    def receive(self) -> Any:
        return pickle.load(self.incoming)

    def close(self) -> None:
        for each in self.incoming, self.outgoing, self.link:
            with suppress(OSError):
                if each:
                    each.close()


@cache
def lifeline() -> int:
    """Return the reading end of a pipe that carries nothing, and that closes when we end.

    A child cannot watch its channel instead: on macOS, `poll` cannot tell a hang-up from data.
    """
    return os.pipe()[0]


def start_child(module: str, *arguments: str) -> tuple[subprocess.Popen[bytes], Channel]:
    """Run one of our modules, which answers through `parent_channel`.

    It ends when this process does, and so does every process that it starts.
    """
    # -P keeps the current folder, which may hold a stranger's files, off the import path.
    command = [sys.executable, "-P", "-m", module, *arguments]
    # The children do no linear algebra, and its threads would only cost time and memory.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}

    def start(end: int, **options: Any) -> subprocess.Popen[bytes]:
        return subprocess.Popen(command, stdin=end, stdout=end, env=environment, **options)

    # A group or a session of its own keeps the user's Ctrl+C from the child.
    if sys.platform == "win32":
        process = start(subprocess.PIPE, creationflags=subprocess.CREATE_NEW_PROCESS_GROUP)
        systems.end_with_us(process.pid)
        assert process.stdin and process.stdout
        return process, Channel(process.stdout, process.stdin)
    ours, theirs = socket.socketpair()
    environment[LIFELINE] = str(lifeline())
    with theirs:
        process = start(theirs.fileno(), start_new_session=True, pass_fds=[lifeline()])
    return process, Channel.over(ours)


def kill_family(child: subprocess.Popen[bytes]) -> None:
    """End a child and all that it started. Call it before `wait`, which frees the child's id."""
    if sys.platform == "win32":
        systems.end_family(child.pid)
    elif child.returncode is None:
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()


def end_with_parent(line: int) -> None:
    """End this process, its forks and its compilers when the parent ends, even while they spin.

    `line` is the parent's `lifeline`. Windows needs none, since it ends a child's job itself.
    """

    def wait() -> None:
        os.read(line, 1)
        os.killpg(0, signal.SIGKILL)

    def check_at_exit() -> None:
        """A child that finds its channel closed may otherwise leave before `wait` wakes."""
        if select.select([line], [], [], 0.02)[0]:
            wait()

    if sys.platform != "win32":
        _keep_running(wait)
        atexit.register(check_at_exit)


def _keep_running(watch: Callable[[], None]) -> None:
    """Run a function on a thread of this process, and of each fork of it."""

    def start() -> None:
        threading.Thread(target=watch, daemon=True).start()

    start()
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=start)


def parent_channel() -> Channel:
    """Take over standard input and output, so that no `print` or `input` meets the messages."""
    if sys.platform == "win32":
        channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    else:
        channel = Channel.over(socket.socket(fileno=os.dup(0)))
        end_with_parent(int(os.environ.pop(LIFELINE)))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return channel


def limit_memory(size: int) -> None:
    """Hold this process to so many bytes.

    On Linux an allocation then fails, also in the processes that it starts. Elsewhere this process
    is watched, and ends with the status OUT_OF_MEMORY.
    """
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > size:
            resource.setrlimit(resource.RLIMIT_DATA, (size, hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    else:
        watch_memory(size)


def watch_memory(size: int) -> None:
    def watch() -> None:
        while systems.peak_memory() <= size:
            time.sleep(0.05)
        os._exit(OUT_OF_MEMORY)

    _keep_running(watch)


def cause_of_death(status: int) -> str:
    return "out of memory" if status == OUT_OF_MEMORY else systems.describe_exit(status)
