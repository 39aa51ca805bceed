"""Shares a list of jobs between the cores. This process does its part, so a short list is quick."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from workbench.children import HUNG_UP, Channel, kill_family, parent_channel, start_child
from workbench.errors import WorkbenchError
from workbench.progress import Report

# More would take too much memory.
MOST_PROCESSES = 8
NO_RESULT = "its process ended without a result"

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], report: Report
) -> list[Result | WorkbenchError]:
    """Return each item's result, or why it has none. `work`, items and results are pickled."""
    waiting, results = deque(enumerate(items)), dict[int, Result | WorkbenchError]()
    finished = threading.Semaphore(0)

    def take() -> Iterator[tuple[int, Item]]:
        with suppress(IndexError):
            while True:
                yield waiting.popleft()

    def finish(number: int, result: Result | WorkbenchError) -> None:
        results[number] = result
        finished.release()
        report(len(results), len(items))

    def feed(channel: Channel) -> None:
        with suppress(*HUNG_UP):
            channel.send(work)
            # Hand out nothing while the child is still starting.
            channel.receive()
            for number, item in take():
                result: Result | WorkbenchError = WorkbenchError(NO_RESULT)
                try:
                    channel.send(item)
                    result = channel.receive()
                finally:
                    finish(number, result)

    helpers = min(os.cpu_count() or 1, MOST_PROCESSES, len(items)) - 1
    children = [start_child(__name__) for _ in range(helpers)]
    try:
        report(0, len(items))
        for _, channel in children:
            threading.Thread(target=feed, args=(channel,), daemon=True).start()
        for number, item in take():
            finish(number, _attempt(work, item))
        for _ in items:
            # With no time limit, Windows would not let Ctrl+C through.
            while not finished.acquire(timeout=0.2):
                pass
    finally:
        waiting.clear()
        for process, channel in children:
            kill_family(process)
            process.wait()
            channel.close()
    return [results[number] for number in range(len(items))]


def _attempt(work: Callable[[Item], Result], item: Item) -> Result | WorkbenchError:
    try:
        return work(item)
    except WorkbenchError as error:
        # A subclass may not survive pickling.
        return WorkbenchError(str(error))


def _serve() -> None:
    channel = parent_channel()
    work = channel.receive()
    channel.send("ready")
    with suppress(EOFError, ConnectionError):
        while True:
            channel.send(_attempt(work, channel.receive()))


if __name__ == "__main__":
    _serve()
