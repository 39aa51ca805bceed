"""A machine that plays as the plain one does, and can account for any of its frames."""

from collections.abc import Sequence

import numpy as np

from workbench.console import Inputs, Launch
from workbench.console.debugging import (
    Breakpoint,
    Mention,
    Profile,
    Reading,
    Sighting,
    Steps,
    Stop,
    Trace,
    Watched,
)
from workbench.errors import WorkbenchError
from workbench.formats.p8scii import to_unicode
from workbench.machines.pico8.debug.probe import Pin, Probe
from workbench.machines.pico8.debug.profile import Tally
from workbench.machines.pico8.debug.state import colours_by_row, picture_at, read_memory
from workbench.machines.pico8.debug.tracer import Tracer
from workbench.machines.pico8.debug.watcher import WriteWatcher
from workbench.machines.pico8.graphics import display
from workbench.machines.pico8.graphics.kernels import layout
from workbench.machines.pico8.machine import Pico8
from workbench.machines.pico8.program import Program
from workbench.p8lua.sites import CHANGES_RAM
from workbench.pixels.image import IndexedImage

NO_PAUSE = -1


class Instrumented(Pico8):
    """A cart under the debugger.

    Breakpoints, pins, a watch or a pause are for a spare copy, which is then thrown away.
    """

    def __init__(self, launch: Launch) -> None:
        self._tracer, self._number = Tracer(), 0
        self._breakpoints: Sequence[Breakpoint] = ()
        self._pin_texts: Sequence[str] = ()
        self._pins: list[Pin] = []
        self._watcher: WriteWatcher | None = None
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
        probe, picture = self.probe, self._picture
        self._tallies.append(tally)
        with tracer.tracing():
            frame = self.step(inputs)
        self._tallies.pop()
        probe.drop_log()
        return Trace(
            tracer.calls,
            np.array(tracer.bounds, np.int64),
            (tracer.writes >> 8).astype(np.uint16),
            (tracer.writes & 15).astype(np.uint8),
            (tracer.writes >> 4 & 15).astype(np.uint8),
            self._picture is not picture,
            tracer.complete,
            screen,
            display.mode_sources(ram.item(layout.SCREEN_MODE)).astype(np.uint16),
            colours_by_row(ram),
            tally.profile(program, frame.rate),
            read_memory(self),
        )

    def set_probes(self, breakpoints: Sequence[Breakpoint], pins: Sequence[str]) -> None:
        self._breakpoints, self._pin_texts = breakpoints, pins
        self._set_probes()

    def read(self, inputs: Inputs) -> Reading:
        """Run a frame, for its breakpoints and pins."""
        self.skip(inputs)
        read = [pin() for pin in self._pins]
        values, texts = zip(*read, strict=True) if read else ((), ())
        return Reading(self._was_hit, values, texts, self.probe.problems)

    def log_steps(self, inputs: Inputs) -> Steps:
        probe, self._logs = self.probe, True
        self.skip(inputs)
        return probe.steps(restarts=probe is not self.probe)

    def describe_stop(self) -> Stop:
        program, site = self.program, self.probe.lua.site
        levels = [list(each.values()) for each in self.probe.tools.scopes.stack().values()]
        # The end of a loop's pass counts as its first line, which LuaJIT cannot know.
        levels[0][1], functions = program.code.sites[site].line, program.code.functions
        stack = tuple(
            (to_unicode(functions[number].name.encode("latin-1")), program.where(line))
            for number, line in levels
        )
        built_ins = tuple(sorted(program.code.site_code[site].called & CHANGES_RAM))
        return Stop(stack, IndexedImage(*display.show(self.ram)), built_ins)

    def pause_before(self, visit: int, inputs: Inputs) -> None:
        """Run into a frame, or further into the one that is paused."""
        if self.program.rt.paused:
            if self.probe.lua.go_on_to(visit) != b"paused":
                raise WorkbenchError("the frame ended before that statement")
        else:
            self._pause_before = visit
            self._advance(inputs)

    def watch(self, target: Watched, by_path: bool) -> None:
        self._watcher = WriteWatcher(self.probe, target, by_path)

    def sighting(self, wanted: Watched | Mention | None) -> Sighting:
        assert self._watcher
        return self._watcher.sighting(wanted)

    def _advance(self, inputs: Inputs) -> None:
        probe, logs = self.probe, self._logs or bool(self._tallies)
        self._number += 1
        if not (logs or self._watcher or self._breakpoints or self._pause_before != NO_PAUSE):
            super()._advance(inputs)
            return
        probe.begin_frame(self._number - 1, logs, bool(self._tallies), self._pause_before)
        super()._advance(inputs)
        probe.visits, self._was_hit = probe.lua.end_frame()
        for tally in self._tallies:
            tally.add(probe)

    def _attach(self, program: Program) -> None:
        self.probe = Probe(program, self.ram)
        self._tracer.attach(self.probe, self.ram)
        self._set_probes()
        if self._watcher:
            self._watcher.carry_over(self.probe)

    def _set_probes(self) -> None:
        if self._breakpoints:
            self.probe.break_at(self._breakpoints)
        self._pins = list(map(self.probe.pin, self._pin_texts))
