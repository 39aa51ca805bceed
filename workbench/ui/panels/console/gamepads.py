"""Gamepads, as PICO-8 buttons and as Riko4 events. The first one plugged in is player 1's."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.console import Event
from workbench.ui.panels.console.keys import BUTTON_O, BUTTON_X, DOWN, LEFT, PAUSE, RIGHT, UP

# isort: split
# The keys module has imported the bundle, without which glfw would load a second library.
import glfw

PLAYERS = 8
DEAD_ZONE = 0.5
AXIS_STEPS = 64
# GLFW numbers the buttons A, B, X, Y, two bumpers, back, start, guide, two thumbs, then the pad.
PICO8_BUTTONS = {0: BUTTON_O, 1: BUTTON_X, 2: BUTTON_X, 3: BUTTON_O, 7: PAUSE}
PICO8_BUTTONS |= {11: UP, 12: RIGHT, 13: DOWN, 14: LEFT}
FIRST_DIRECTION = 11


class Pad(NamedTuple):
    """One gamepad's state. Axes run from -1 to 1, starting with the left stick's x and y."""

    buttons: tuple[int, ...] = (0,) * 15
    axes: tuple[float, ...] = (0.0,) * 4

    def mask(self) -> int:
        x, y = self.axes[:2]
        pushed = zip((LEFT, RIGHT, UP, DOWN), (-x, x, -y, y), strict=True)
        held = {bit for bit, amount in pushed if amount > DEAD_ZONE}
        return sum(held | {bit for number, bit in PICO8_BUTTONS.items() if self.buttons[number]})

    def hat(self) -> int:
        """Return the direction pad as SDL's hat bits: up, right, down, left."""
        return sum(held << bit for bit, held in enumerate(self.buttons[FIRST_DIRECTION:]))


def read_pads() -> list[Pad]:
    states = (glfw.get_gamepad_state(j) for j in range(PLAYERS) if glfw.joystick_is_gamepad(j))
    # Coarse steps keep a stick's jitter from making an event in every frame.
    return [
        Pad(tuple(state.buttons), tuple(round(a * AXIS_STEPS) / AXIS_STEPS for a in state.axes[:4]))
        for state in states
        if state
    ]


def pad_events(before: Sequence[Pad], after: Sequence[Pad]) -> Iterator[Event]:
    for device in range(max(len(before), len(after))):
        old, new = (pads[device] if device < len(pads) else Pad() for pads in (before, after))
        for number, held in enumerate(new.buttons[:FIRST_DIRECTION]):
            if held != old.buttons[number]:
                yield "joyButtonDown" if held else "joyButtonUp", number, device
        if new.hat() != old.hat():
            yield "joyHat", new.hat(), 0, device
        for axis, value in enumerate(new.axes):
            if value != old.axes[axis]:
                yield "joyAxis", axis, round(value * 32767), device
