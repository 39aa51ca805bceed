"""Collects the draw calls of one frame."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from numpy.typing import NDArray

from workbench.console.debugging import SIZE, Bytes, DrawCall, Mark, Stack
from workbench.formats.p8scii import to_unicode
from workbench.machines.pico8.debug.probe import Probe
from workbench.machines.pico8.debug.state import LUA_FOLDER
from workbench.machines.pico8.graphics.kernels.typesetting import JOB_FIELDS
from workbench.machines.pico8.program import Program

# Room for 128 layers over the whole screen.
MOST_WRITES = 129 * SIZE * SIZE
# All the machines of a process write here, so read it before another one is traced.
_LOG = np.zeros(MOST_WRITES + 1, np.int32)


class Tracer:
    def __init__(self) -> None:
        self.calls: list[DrawCall] = []
        self.bounds = [0]
        self._stacks: dict[bytes, Stack] = {}

    @property
    def writes(self) -> NDArray[np.int32]:
        """The pixels written. Each is its place times 256, its source times 16, and its colour."""
        return _LOG[1 : _LOG.item(0) + 1]

    @property
    def complete(self) -> bool:
        return len(self.writes) + SIZE * SIZE < MOST_WRITES

    def attach(self, probe: Probe, ram: Bytes) -> None:
        """Put the tracer into a program.

        Call before the cart's code runs, since it may copy the functions that it calls.
        """
        program, sandbox = probe.program, probe.program.sandbox
        self._stacks = {}
        self._switch = sandbox.run(
            LUA_FOLDER / "tracer.lua",
            program.rt,
            program.api,
            probe.tools.values,
            sandbox.pointer(ram),
            sandbox.pointer(_LOG, "int32_t*"),
            MOST_WRITES,
            partial(self._report, program),
            JOB_FIELDS,
            probe.lua.mark,
        )

    @contextmanager
    def tracing(self) -> Iterator[None]:
        self.calls, self.bounds, _LOG[0] = [], [0], 0
        switch = self._switch
        switch(True)
        try:
            yield
        finally:
            switch(False)

    def _report(
        self,
        program: Program,
        end: int,
        name: bytes,
        arguments: bytes,
        stack: bytes,
        visits: int,
        thread: int,
        level: int,
        is_plain: bool,
        camera_x: int,
        camera_y: int,
        *numbers: float,
    ) -> None:
        """Note one draw call.

        `numbers` are the kernel's arguments, with their defaults, if it reads the sheet.
        """
        if stack not in self._stacks:
            self._stacks[stack] = named_stack(program, stack)
        mark = Mark(visits, thread, level)
        call = DrawCall(name.decode(), to_unicode(arguments), self._stacks[stack], mark, is_plain)
        a, b, c, d = (*map(math.floor, numbers[:4]),) or (0, 0, 0, 0)
        if name == b"spr":
            size = math.floor(numbers[3] * 8), math.floor(numbers[4] * 8)
            call = call._replace(sprite=(a % 16 * 8, a // 16 * 8, *size))
        elif name == b"sspr":
            call = call._replace(sprite=(a, b, c, d))
        elif name == b"map":
            call = call._replace(map_origin=(c - camera_x - a * 8, d - camera_y - b * 8))
        self.calls.append(call)
        self.bounds.append(end)


def named_stack(program: Program, stack: bytes) -> Stack:
    frames = (map(int, frame.split()) for frame in stack.split(b",") if frame)
    return tuple(
        (to_unicode(program.code.function_at(first, last).encode("latin-1")), program.where(line))
        for line, first, last in frames
    )
