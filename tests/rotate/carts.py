"""Writing a sprite into a cart, and playing the result."""

from dataclasses import replace

from tests.rotate.samples import SHIP, reeled
from workbench.console import Inputs, Launch
from workbench.machines.pico8.machine import Pico8
from workbench.rotate.pico8.cart_write import Choices, Target, Way
from workbench.rotate.sheet import load_sheet


def plan(
    path,
    name="",
    way=Way.PACKED,
    *,
    sheet=None,
    setup=SHIP,
    any_blank=False,
    corner=None,
    rehearse=lambda _: [],
    **changes,
):
    sheet, setup = sheet or load_sheet(path), replace(setup, **changes)
    reel = None if way is Way.LIVE else reeled(sheet, setup)
    return Target(path, sheet, setup, name).plan(Choices(way, any_blank, corner), reel, rehearse)


def screens(path, frames=40):
    machine = Pico8(Launch(path))
    return [machine.step(Inputs(32)).pixels.tobytes() for _ in range(frames)]


def after_first_draw(path):
    """Return the machine and its picture. A draw can take frames, so it ends in printh."""
    machine = Pico8(Launch(path))
    frames = (machine.step(Inputs()) for _ in range(100))
    frame = next(frame for frame in frames if frame.log or frame.ended)
    assert frame.fault is None
    return machine, frame.pixels
