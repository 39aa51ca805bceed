"""The effect's process. It reads its source and then a request for each frame, and answers each.

The watchdog is faulthandler's, which needs nothing from the interpreter: whatever the effect is
stuck in, it writes the stack to a report and ends the process. The report is a file of its own,
since on Windows faulthandler also writes about exceptions that native code goes on to handle.
"""

import faulthandler
import os
import random
import sys
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import IO, Any

from imgui_bundle import imgui

from workbench.children import limit_memory, parent_channel
from workbench.glass.party import compiler
from workbench.glass.party.canvas import Canvas
from workbench.glass.party.mesh import Mesh
from workbench.glass.party.protocol import (
    FILE_NAME,
    FRAME_SECONDS,
    LOAD_SECONDS,
    Failure,
    Refusal,
    Request,
    is_cpp_file,
)
from workbench.glass.party.vectors import ImVec2, im_col32

# For a C++ entry's process, and for its compiler.
MEMORY_LIMIT = 2 << 30

# Draws a frame, and tells whether it is behind the wanted time.
Draw = Callable[[imgui.ImDrawList, Request], bool]


def load_python(module: ModuleType, source: str, path: Path) -> Draw:
    vars(module).update(__file__=str(path), ImVec2=ImVec2, IM_COL32=im_col32, ImColor=imgui.ImColor)
    sys.modules[module.__name__] = module
    sys.path.append(str(path.parent))
    random.seed(0)
    exec(compile(source, FILE_NAME, "exec"), vars(module))
    if not callable(getattr(module, "fx", None)):
        raise NameError("expected a function fx(d, a, b, sz, mouse, t), found none")

    def draw(d: imgui.ImDrawList, request: Request) -> bool:
        size = request.size
        module.fx(d, ImVec2(), ImVec2(*size), ImVec2(*size), request.mouse, request.time)
        return False

    return draw


def load_cpp(report: IO[bytes], source: str) -> Draw:
    from workbench.glass.party.entry import Entry

    limit_memory(MEMORY_LIMIT)
    # The compiler has its own time limit.
    faulthandler.cancel_dump_traceback_later()
    module = compiler.compile_entry(source)
    allow(report, LOAD_SECONDS)
    return Entry(module, partial(allow, report, FRAME_SECONDS)).draw


def allow(report: IO[bytes], seconds: float) -> None:
    faulthandler.dump_traceback_later(seconds, exit=True, file=report)


def failure_of(error: BaseException, module: ModuleType) -> Failure:
    if isinstance(error, Refusal):
        return Failure(*error.args[0])
    if isinstance(error, SyntaxError) and error.filename == FILE_NAME:
        return Failure(f"{type(error).__name__}: {error.msg}", error.lineno)
    stack = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in stack if frame.f_code.co_filename == FILE_NAME]
    # With no line of the effect's on the stack, it is fx's own arguments that are wrong.
    code = getattr(getattr(module, "fx", None), "__code__", None)
    line = lines[-1] if lines else code and code.co_firstlineno
    return Failure(f"{type(error).__name__}: {error}".removesuffix(": ")[:500], line)


def serve() -> None:
    # What an effect imports from beside itself must leave no caches there.
    sys.dont_write_bytecode = True
    parent, module = parent_channel(), ModuleType("effect")
    report = Path(sys.argv[1]).open("ab")  # noqa: SIM115
    faulthandler.enable(report, all_threads=False)
    canvas, loaded = Canvas(), list[Draw]()

    def answer(work: Callable[[], Any], seconds: float) -> None:
        allow(report, seconds)
        try:
            result = work()
        except BaseException as error:
            result = failure_of(error, module)
        faulthandler.cancel_dump_traceback_later()
        report.truncate(0)
        parent.send(result)

    def load(source: str, path: Path) -> None:
        is_cpp = is_cpp_file(path)
        loaded.append(load_cpp(report, source) if is_cpp else load_python(module, source, path))

    def draw(request: Request) -> Mesh:
        is_behind = loaded[0](canvas.begin(request), request)
        return canvas.finish(request)._replace(is_behind=is_behind)

    answer(partial(load, *parent.receive()), LOAD_SECONDS)
    while True:
        answer(partial(draw, parent.receive()), FRAME_SECONDS)


if __name__ == "__main__":
    try:
        serve()
    except (EOFError, ConnectionError, KeyboardInterrupt):
        # Threads that the effect started would hold up an ordinary exit.
        os._exit(0)
