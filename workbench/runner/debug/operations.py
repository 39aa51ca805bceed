"""What the child does to a machine for the debugger. Each is passed to `Machine.call`."""

from collections.abc import Sequence
from typing import cast

from workbench.console import Inputs
from workbench.console.debugging import (
    Breakpoint,
    Debuggable,
    Mention,
    Reading,
    Sighting,
    Steps,
    Trace,
    Watched,
)
from workbench.runner.operations import Slot, after_prompt, debugger_of, time_slice


def _debuggable(slot: Slot) -> Debuggable:
    debugger_of(slot)
    return cast(Debuggable, slot.console)


def trace(slot: Slot, inputs: Inputs) -> tuple[Trace, int]:
    """Run a frame with the tracer on, and return its checksum too."""
    return _debuggable(slot).trace(after_prompt(slot, inputs)), slot.console.checksum()


def start_profile(slot: Slot) -> None:
    _debuggable(slot).start_profile()


def set_probes(slot: Slot, breakpoints: Sequence[Breakpoint], pins: Sequence[str]) -> None:
    _debuggable(slot).set_probes(breakpoints, pins)


def read(slot: Slot, batch: Sequence[Inputs], seconds: float) -> list[Reading]:
    return [_debuggable(slot).read(inputs) for inputs in time_slice(slot, batch, seconds)]


def log_steps(slot: Slot, inputs: Inputs) -> Steps:
    return _debuggable(slot).log_steps(after_prompt(slot, inputs))


def pause_before(slot: Slot, visit: int, inputs: Inputs) -> None:
    _debuggable(slot).pause_before(visit, after_prompt(slot, inputs))


def watch(slot: Slot, target: Watched, by_path: bool) -> None:
    _debuggable(slot).watch(target, by_path)


def sighting(slot: Slot, wanted: Watched | Mention | None) -> Sighting:
    return _debuggable(slot).sighting(wanted)
