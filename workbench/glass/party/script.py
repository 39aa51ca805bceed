"""Runs a Python effect."""

import random
import sys
import traceback
from collections.abc import Callable
from functools import cache, partial
from itertools import islice
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from imgui_bundle import imgui

from workbench.glass.party.canvas import Canvas
from workbench.glass.party.mesh import CallList, MadeCall, Mesh
from workbench.glass.party.protocol import (
    FILE_NAME,
    FRAME_SECONDS,
    LISTING_SECONDS,
    LOAD_SECONDS,
    Failure,
    Request,
)
from workbench.glass.party.script_calls import DrawList, ScriptControls, described
from workbench.glass.party.tokens import column_of_byte
from workbench.glass.party.vectors import ImVec2, im_col32

MODULE_NAME = "effect"


@cache
def _place(code: CodeType, instruction: int) -> tuple[int, int]:
    """Return an instruction's line, and its column in bytes."""
    line, _, byte, _ = next(islice(code.co_positions(), instruction // 2, None))
    return line or 0, (byte or 0) + 1


def failure_of(error: BaseException) -> Failure:
    """Describe an exception, at the innermost of the effect's own lines that it passed."""
    if isinstance(error, SyntaxError) and error.filename == FILE_NAME:
        return Failure(f"{type(error).__name__}: {error.msg}", error.lineno, error.offset)
    message = f"{type(error).__name__}: {error}".removesuffix(": ")[:500]
    effect, stack = sys.modules.get(MODULE_NAME), traceback.extract_tb(error.__traceback__)
    for frame in reversed(stack):
        if frame.filename == FILE_NAME and frame.lineno:
            source, byte = getattr(effect, "__source__", ""), (frame.colno or 0) + 1
            return Failure(message, frame.lineno, column_of_byte(source, frame.lineno, byte))
    # No line of the effect is on the stack, so fx was declared with the wrong arguments.
    code = getattr(getattr(effect, "fx", None), "__code__", None)
    return Failure(message, code and code.co_firstlineno)


class Script:
    """`watch` gives the process so many seconds from now, before its watchdog ends it."""

    def __init__(self, source: str, path: Path, watch: Callable[[float], None]) -> None:
        self._path, self._watch = path, watch
        self._canvas, self._controls = Canvas(DrawList), ScriptControls()
        sys.path.append(str(path.parent))
        self._load(source)

    def draw(self, source: str, request: Request) -> Mesh:
        controls, size = self._controls, request.size
        has_changed, controls.values = request.values != controls.values, request.values
        if source != self._source or (has_changed and self._top_level_controls):
            self._watch(LOAD_SECONDS)
            self._load(source)
            self._watch(FRAME_SECONDS)
        controls.shown, calls, ends = dict(self._top_level_controls), list[MadeCall](), [0]
        DrawList.listener = None
        if request.lists_calls:
            self._watch(LISTING_SECONDS)
            DrawList.listener = partial(self._note, calls, ends)
        d = self._canvas.begin(request)
        self._module.fx(d, ImVec2(), ImVec2(*size), ImVec2(*size), request.mouse, request.time)
        return self._canvas.finish(request)._replace(
            controls=tuple(controls.shown.values()),
            calls=CallList(calls, np.array(ends[1:], np.int64)) if request.lists_calls else None,
        )

    def _load(self, source: str) -> None:
        """Run the top level, in a new module."""
        self._source, self._controls.shown, self._controls.first = "", {}, {}
        sys.modules[MODULE_NAME] = self._module = module = ModuleType(MODULE_NAME)
        vars(module).update(__file__=str(self._path), __source__=source, imgui=imgui)
        vars(module).update(ImVec2=ImVec2, IM_COL32=im_col32, ImColor=imgui.ImColor)
        random.seed(0)
        exec(compile(source, FILE_NAME, "exec"), vars(module))
        if not callable(getattr(module, "fx", None)):
            raise NameError("expected a function fx(d, a, b, sz, mouse, t), found none")
        self._source, self._top_level_controls = source, self._controls.shown
        self._column = cache(partial(column_of_byte, source))

    def _note(
        self, calls: list[MadeCall], ends: list[int], d: DrawList, name: str, *given: Any
    ) -> None:
        if (end := d._vtx_current_idx) > ends[-1]:
            frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
            own = next((each for each in frames if each.f_code.co_filename == FILE_NAME), None)
            line, byte = _place(own.f_code, own.f_lasti) if own else (0, 1)
            calls.append(MadeCall(name, described(name, *given), line, self._column(line, byte)))
            ends.append(end)
