"""A machine that replays a run exactly, and can account for any one of its frames."""

from copy import deepcopy

import numpy as np

from workbench.console import Frame, Inputs, Launch
from workbench.console.debugging import Profile, Trace, displayed_colours
from workbench.machines.pico8.debug.profile import Tally, spent
from workbench.machines.pico8.debug.state import picture_at, read_memory
from workbench.machines.pico8.debug.tracer import Tracer
from workbench.machines.pico8.graphics import display
from workbench.machines.pico8.graphics.kernels import layout
from workbench.machines.pico8.machine import Pico8
from workbench.machines.pico8.program import Program


class Instrumented(Pico8):
    """Charging built-in functions to their lines is slow, so it waits for a trace or a profile."""

    def __init__(self, launch: Launch) -> None:
        self._tracer = Tracer()
        # What programs spent before the cart restarted or loaded another.
        self._earlier = Tally()
        self._stepped, self._last_rate = 0, 30
        self._attributing = False
        super().__init__(launch, profiled=True, adjust=self._attach)

    def step(self, inputs: Inputs) -> Frame:
        if not self._attributing:
            return super().step(inputs)
        program = self.program
        program.rt.attributing = True
        frame = super().step(inputs)
        program.rt.attributing = False
        if self.program is not program:
            self._earlier.add(program, spent(program))
        self._stepped, self._last_rate = self._stepped + 1, frame.rate
        return frame

    def start_profile(self) -> None:
        """Call before the first frame, for `run_profile`."""
        self._attributing = True

    def run_profile(self) -> Profile:
        tally = deepcopy(self._earlier)
        tally.add(self.program, spent(self.program))
        return tally.profile(self.program, self._stepped, self._last_rate)

    def trace(self, inputs: Inputs) -> Trace:
        program, tracer, ram = self.program, self._tracer, self.ram
        screen, spent_before = picture_at(ram, layout.SCREEN).ravel(), spent(program)
        with tracer.tracing():
            program.rt.attributing = True
            frame = self.step(inputs)
            program.rt.attributing = False
        tally = Tally()
        tally.add(program, spent(program) - spent_before)
        return Trace(
            tracer.calls,
            np.array(tracer.bounds, np.int64),
            (tracer.writes >> 4).astype(np.uint16),
            (tracer.writes & 15).astype(np.uint8),
            tracer.complete,
            screen,
            display.mode_sources(ram.item(layout.SCREEN_MODE)).astype(np.uint16),
            displayed_colours(ram[layout.DISPLAY_PALETTE :][:16]),
            tally.profile(program, 1, frame.rate),
            read_memory(self),
        )

    def _attach(self, program: Program) -> None:
        self._tracer.attach(program, self.ram)
