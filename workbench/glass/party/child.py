"""The effect's process. It reads its source and then a request for each frame, and answers each.

An answer is ANSWER and a pickle. The watchdog is faulthandler's, which needs nothing from the
interpreter: whatever the effect is stuck in, it writes the stack in place of an answer and ends
the process. For the same reason, a stuck effect never outlives the window.
"""

import faulthandler
import os
import sys
import traceback
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from workbench.children import Channel, parent_channel
from workbench.glass.party.draw_list import DrawList
from workbench.glass.party.protocol import (
    ANSWER,
    FILE_NAME,
    FRAME_SECONDS,
    LOAD_SECONDS,
    Failure,
    Request,
)
from workbench.glass.party.vectors import ImVec2, im_col32
from workbench.glass.shapes import Shape


def start_imgui() -> None:
    """Helpers such as `get_color_u32` and `calc_text_size` crash outside a frame."""
    imgui = import_module("imgui_bundle").imgui
    imgui.create_context()
    io = imgui.get_io()
    io.set_ini_filename("")
    io.display_size = 1, 1
    io.backend_flags |= imgui.BackendFlags_.renderer_has_textures
    imgui.new_frame()


def load(module: ModuleType, source: str, path: Path) -> None:
    vars(module).update(__file__=str(path), ImVec2=ImVec2, IM_COL32=im_col32)
    sys.modules[module.__name__] = module
    sys.path.append(str(path.parent))
    if "imgui_bundle" in source:
        start_imgui()
    exec(compile(source, FILE_NAME, "exec"), vars(module))
    if not callable(getattr(module, "fx", None)):
        raise NameError("expected a function fx(d, a, b, sz, mouse, t), found none")


def draw(module: ModuleType, request: Request) -> list[Shape]:
    size, recorder = request.size, DrawList(request.size)
    module.fx(recorder, ImVec2(), ImVec2(*size), ImVec2(*size), request.mouse, request.time)
    return recorder.finish()


def failure_of(error: BaseException, module: ModuleType) -> Failure:
    if isinstance(error, SyntaxError) and error.filename == FILE_NAME:
        return Failure(f"{type(error).__name__}: {error.msg}", error.lineno)
    stack = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in stack if frame.f_code.co_filename == FILE_NAME]
    # With no line of the effect's on the stack, it is fx's own arguments that are wrong.
    code = getattr(getattr(module, "fx", None), "__code__", None)
    line = lines[-1] if lines else code and code.co_firstlineno
    return Failure(f"{type(error).__name__}: {error}".removesuffix(": ")[:500], line)


def answer(parent: Channel, module: ModuleType, work: Callable[[], Any], seconds: float) -> None:
    faulthandler.dump_traceback_later(seconds, exit=True, file=parent.outgoing)
    try:
        result = work()
    except BaseException as error:
        result = failure_of(error, module)
    faulthandler.cancel_dump_traceback_later()
    parent.outgoing.write(ANSWER)
    parent.send(result)


def serve() -> None:
    # What an effect imports from beside itself must leave no caches there.
    sys.dont_write_bytecode = True
    parent, module = parent_channel(), ModuleType("effect")
    faulthandler.enable(parent.outgoing, all_threads=False)
    answer(parent, module, partial(load, module, *parent.receive()), LOAD_SECONDS)
    while True:
        answer(parent, module, partial(draw, module, parent.receive()), FRAME_SECONDS)


if __name__ == "__main__":
    try:
        serve()
    except (EOFError, ConnectionError, KeyboardInterrupt):
        # Threads that the effect started would hold up an ordinary exit.
        os._exit(0)
