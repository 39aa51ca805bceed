"""Runs a few lines of PICO-8 code on the real machine."""

import tempfile
from pathlib import Path

from workbench.console import Inputs, Launch
from workbench.machines.pico8.machine import Pico8


def boot(code, **launch):
    """The code is written as a bare cart, so that its first line is line 1."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "test.lua")
        path.write_bytes(code.encode())
        return Pico8(Launch(path, **launch))


def play(machine, buttons):
    return [machine.step(Inputs(mask)) for mask in buttons]


def to_end(machine, most_frames=2000):
    frames = [machine.step(Inputs())]
    while not frames[-1].ended:
        assert len(frames) < most_frames, "the cart never ended"
        frames.append(machine.step(Inputs()))
    return frames


def lines(frames):
    assert frames[-1].fault is None, frames[-1].fault
    return [line.text for frame in frames for line in frame.log if not line.notice]


def notices(frames):
    return [line.text for frame in frames for line in frame.log if line.notice]


def printed(code, **launch):
    """Run the code to its end, and return what it gave `printh`."""
    return lines(to_end(boot(code, **launch)))


def fault_of(code):
    return to_end(boot(code))[-1].fault
