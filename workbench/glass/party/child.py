"""The effect's process. It reads its source and then a request for each frame, and answers each.

The watchdog is faulthandler's, which needs nothing from the interpreter: whatever the effect is
stuck in, it writes the stack to a report and ends the process. The report is a file of its own,
since on Windows faulthandler also writes about exceptions that native code goes on to handle.
"""

import faulthandler
import os
import pickle
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any, Protocol

from workbench.children import limit_memory, parent_channel
from workbench.glass.party import compiler
from workbench.glass.party.mesh import Mesh
from workbench.glass.party.protocol import (
    FRAME_SECONDS,
    LOAD_SECONDS,
    Refusal,
    Request,
    is_cpp_file,
)
from workbench.glass.party.script import Script, failure_of

# For a C++ entry's process, and for its compiler.
MEMORY_LIMIT = 2 << 30


class LoadedEffect(Protocol):
    def draw(self, source: str, request: Request) -> Mesh:
        """`source` differs at most in its numbers from the one that was loaded."""


def load_cpp(report: IO[bytes], source: str) -> LoadedEffect:
    # None of the entry's code runs yet, and the compiler has its own time limit.
    faulthandler.cancel_dump_traceback_later()
    from workbench.glass.party.entry import Entry

    limit_memory(MEMORY_LIMIT)
    compiled = compiler.compile_entry(source)
    allow(report, compiler.COMPILE_SECONDS)
    return Entry(compiled, partial(allow, report))


def allow(report: IO[bytes], seconds: float) -> None:
    faulthandler.dump_traceback_later(seconds, exit=True, file=report)


def serve() -> None:
    # What an effect imports from beside itself must leave no caches there.
    sys.dont_write_bytecode = True
    parent = parent_channel()
    report = Path(sys.argv[1]).open("ab")  # noqa: SIM115
    faulthandler.enable(report, all_threads=False)
    loaded, watch = list[LoadedEffect](), partial(allow, report)

    def answer(work: Callable[[], Any], seconds: float) -> None:
        allow(report, seconds)
        try:
            result = work()
        except Refusal as refusal:
            result = refusal.args[0]
        except BaseException as error:
            result = failure_of(error)
        faulthandler.cancel_dump_traceback_later()
        report.truncate(0)
        # `send` would first copy the triangles, which may be megabytes.
        pickle.dump(result, parent.outgoing, pickle.HIGHEST_PROTOCOL)
        parent.outgoing.flush()

    def load(source: str, path: Path) -> None:
        is_cpp = is_cpp_file(path)
        loaded.append(load_cpp(report, source) if is_cpp else Script(source, path, watch))

    answer(partial(load, *parent.receive()), LOAD_SECONDS)
    while loaded:
        answer(partial(loaded[0].draw, *parent.receive()), FRAME_SECONDS)


if __name__ == "__main__":
    try:
        serve()
    except (EOFError, ConnectionError, KeyboardInterrupt):
        # Threads that the effect started would hold up an ordinary exit.
        os._exit(0)
