"""Runs a Python effect."""

import random
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from imgui_bundle import imgui

from workbench.glass.party.canvas import Canvas
from workbench.glass.party.mesh import VERTEX, CallList, MadeCall, Mesh, tail
from workbench.glass.party.protocol import (
    FILE_NAME,
    FRAME_SECONDS,
    LISTING_SECONDS,
    LOAD_SECONDS,
    RATE,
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
        # Found out at the first frame of an export.
        self._keeps_state: bool | None = None
        self._source, self._next_tick = "", 0
        self._load(source)

    def draw(self, source: str, request: Request) -> Mesh:
        controls = self._controls
        has_changed, controls.values = request.values != controls.values, request.values
        needs_start = has_changed and (self._top_level_controls or self._keeps_state)
        if source != self._source or needs_start:
            self._load(source)
        calls, ends = list[MadeCall](), [0]
        # The window, whose requests are hurried, has drawn the earlier frames itself.
        if request.as_exported and not request.hurried and self._has_state(request):
            self._run_to(request)
        else:
            self._run(request, request.time, partial(self._note, calls, ends))
        return self._canvas.finish(request)._replace(
            controls=tuple(controls.shown.values()),
            calls=CallList(calls, np.array(ends[1:], np.int64)) if request.lists_calls else None,
        )

    def _run(
        self, request: Request, moment: float, listener: Callable[..., None] | None = None
    ) -> imgui.ImDrawList:
        self._watch(LISTING_SECONDS if request.lists_calls else FRAME_SECONDS)
        DrawList.listener = listener if request.lists_calls else None
        self._controls.shown = dict(self._top_level_controls)
        d, size = self._canvas.begin(request), request.size
        self._module.fx(d, ImVec2(), ImVec2(*size), ImVec2(*size), request.mouse, moment)
        return d

    def _run_to(self, request: Request) -> None:
        """Run every frame up to this time, from the start if it is past."""
        goal = max(round(request.time * RATE), 0)
        if goal < self._next_tick - 1:
            self._load(self._source)
        for tick in range(self._next_tick, goal + 1):
            self._run(request, request.time if tick == goal else tick / RATE)
        self._next_tick = goal + 1

    def _has_state(self, request: Request) -> bool:
        """Tell whether a moment looks different after other frames have been drawn."""
        if self._keeps_state is None:
            self._keeps_state, drawn = False, []
            # A fault in a frame that was not asked for must not stop the export.
            with suppress(Exception):
                for moment in request.time, *(tick / RATE for tick in range(4)), request.time:
                    random.seed(0)
                    vertices = self._run(request, moment).vtx_buffer
                    drawn.append(tail(vertices, len(vertices), VERTEX).tobytes())
                self._keeps_state = drawn[0] != drawn[-1]
            self._load(self._source)
        return self._keeps_state

    def _load(self, source: str) -> None:
        """Run the top level, in a new module."""
        self._watch(LOAD_SECONDS)
        self._source, self._next_tick, self._controls.shown, self._controls.first = "", 0, {}, {}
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
