"""A machine that plays as the plain one does, and can account for any of its frames."""

import math
from collections.abc import Sequence

import numpy as np

from workbench.console import Inputs, Launch
from workbench.console.debugging import (
    Breakpoint,
    Profile,
    Reading,
    Sighting,
    Steps,
    Trace,
    Watched,
    displayed_colours,
)
from workbench.errors import WorkbenchError
from workbench.machines.pico8.debug.probe import Probe
from workbench.machines.pico8.debug.profile import Tally
from workbench.machines.pico8.debug.state import picture_at, read_memory
from workbench.machines.pico8.debug.tracer import Tracer
from workbench.machines.pico8.debug.watcher import WriteWatcher
from workbench.machines.pico8.graphics import display
from workbench.machines.pico8.graphics.kernels import layout
from workbench.machines.pico8.machine import Pico8
from workbench.machines.pico8.program import Program
from workbench.machines.sandbox import LuaValue

NO_PAUSE = -1


class Instrumented(Pico8):
    """A cart under the debugger.

    Breakpoints, pins, a watch or a pause are for a spare copy, which is then thrown away.
    """

    def __init__(self, launch: Launch) -> None:
        self._tracer, self._number = Tracer(), 0
        self._breakpoints: Sequence[Breakpoint] = ()
        self._pin_texts: Sequence[str] = ()
        self._pins: list[LuaValue] = []
        self._watcher: WriteWatcher | None = None
        self._closely_from = 0
        # The tally of the whole run, if that is wanted, and of the frame that is being traced.
        self._tallies: list[Tally] = []
        self._logs, self._pause_before, self._was_hit = False, NO_PAUSE, False
        super().__init__(launch, self._attach)

    def start_profile(self) -> None:
        self._tallies.append(Tally())

    def run_profile(self) -> Profile:
        return self._tallies[0].profile(self.program, self._rate)

    def trace(self, inputs: Inputs) -> Trace:
        program, tracer, ram, tally = self.program, self._tracer, self.ram, Tally()
        screen = picture_at(ram, layout.SCREEN).ravel()
        probe = self._probe
        self._tallies.append(tally)
        with tracer.tracing():
            frame = self.step(inputs)
        self._tallies.pop()
        probe.drop_log()
        return Trace(
            tracer.calls,
            np.array(tracer.bounds, np.int64),
            (tracer.writes >> 4).astype(np.uint16),
            (tracer.writes & 15).astype(np.uint8),
            tracer.complete,
            screen,
            display.mode_sources(ram.item(layout.SCREEN_MODE)).astype(np.uint16),
            displayed_colours(ram[layout.DISPLAY_PALETTE :][:16]),
            tally.profile(program, frame.rate),
            read_memory(self),
        )

    def set_probes(self, breakpoints: Sequence[Breakpoint], pins: Sequence[str]) -> None:
        self._breakpoints, self._pin_texts = breakpoints, pins
        self._set_probes()

    def read(self, inputs: Inputs) -> Reading:
        """Run a frame, for its breakpoints and pins."""
        self.skip(inputs)
        values = (pin() for pin in self._pins)
        return Reading(self._was_hit, tuple(map(_plotted, values)))

    def log_steps(self, inputs: Inputs) -> Steps:
        probe, self._logs = self._probe, True
        self.skip(inputs)
        where = self._fault and self._fault.where
        lines = range(1, probe.program.code.functions[0].last_line + 1) if where else ()
        return probe.steps(next((n for n in lines if probe.program.where(n) == where), None))

    def pause_before(self, visit: int, inputs: Inputs) -> None:
        """Run into a frame, or further into the one that is paused."""
        if self.program.rt.paused:
            if self._probe.lua.go_on_to(visit) != b"paused":
                raise WorkbenchError("the frame ended before that statement")
        else:
            self._pause_before = visit
            self._advance(inputs)

    def watch(self, target: Watched, by_path: bool, closely_from: int) -> None:
        """Start to watch a value.

        Before the frame `closely_from`, only the ends of frames are compared.
        """
        self._closely_from = closely_from
        self._watcher = WriteWatcher(self._probe, target, by_path)

    def sighting(self, target: Watched | None, level: int) -> Sighting:
        assert self._watcher
        return self._watcher.sighting(target, level)

    def _advance(self, inputs: Inputs) -> None:
        probe, logs = self._probe, self._logs or bool(self._tallies)
        self._number += 1
        if not (logs or self._watcher or self._breakpoints or self._pause_before != NO_PAUSE):
            super()._advance(inputs)
            return
        visits = self._number > self._closely_from
        probe.begin_frame(self._number - 1, visits, logs, bool(self._tallies), self._pause_before)
        super()._advance(inputs)
        probe.visits, self._was_hit = probe.lua.end_frame()
        for tally in self._tallies:
            tally.add(probe)

    def _attach(self, program: Program) -> None:
        self._tracer.attach(program, self.ram)
        self._probe = Probe(program, self.ram)
        self._set_probes()
        if self._watcher:
            self._watcher.carry_over(self._probe)

    def _set_probes(self) -> None:
        if self._breakpoints:
            self._probe.break_at(self._breakpoints)
        self._pins = [self._probe.expression(each, sees_locals=False) for each in self._pin_texts]


def _plotted(value: object) -> float:
    """Turn a pin's value into a number. Whatever is neither a number nor nil counts as true."""
    return math.nan if value is None else float(value) if isinstance(value, int | float) else 1.0
