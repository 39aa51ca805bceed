"""What happens to a channel's samples after the oscillators: echo, dampening, distortion."""

import numpy as np

from workbench.kernels import helper
from workbench.machines.pico8.sound.kernels.state import (
    ECHO_TICKS,
    FORCE_DAMPEN,
    FORCE_DISTORT,
    FORCE_REVERB,
    RATE,
    TICK,
    Ram,
    Record,
)
from workbench.machines.pico8.sound.kernels.waves import Signal


def _high_shelf(hertz: float, decibels: float) -> list[float]:
    """Return b0, b1, b2, a1 and a2, by Robert Bristow-Johnson's formulae."""
    gain = 10 ** (decibels / 40)
    angle = 2 * np.pi * hertz / RATE
    width = np.sqrt(2 * gain) * np.sin(angle)

    def polynomial(sign: int) -> list[float]:
        base = gain + 1 + sign * (gain - 1) * np.cos(angle)
        middle = -2 * (sign * (gain - 1) + (gain + 1) * np.cos(angle))
        return [base + width, middle, base - width]

    zeros, poles = polynomial(1), polynomial(-1)
    return [gain * b / poles[0] for b in zeros] + [a / poles[0] for a in poles[1:]]


_SHELVES = np.array([_high_shelf(2400, -6), _high_shelf(1000, -12)])
_DISTORT_STEP, _DISTORTED_STEP = 0x1000, 0x1249


@helper
def _forced(switch: int, channel: int) -> int:
    """Return the level that a hardware switch asks for: the low nibble is the stronger."""
    bits = switch >> channel
    return 2 if bits & 1 else bits >> 4 & 1


@helper
def apply_filters(ram: Ram, channel: int, tone: Record, voice: Record, out: Signal) -> bool:
    """Filter one tick in place, and tell whether it will echo."""
    reverb = max(tone.reverb, _forced(ram[FORCE_REVERB], channel))
    dampen = max(tone.dampen, _forced(ram[FORCE_DAMPEN], channel))
    distort = _forced(ram[FORCE_DISTORT], channel)
    echo = voice.echo
    voice.echo_tick = (voice.echo_tick + 1) % ECHO_TICKS
    if reverb:
        past = (voice.echo_tick - 2 * reverb) % ECHO_TICKS * TICK
        for index in range(TICK):
            out[index] += echo[np.uint64(past + index)] * np.float32(0.5)
    now = voice.echo_tick * TICK
    for index in range(TICK):
        echo[np.uint64(now + index)] = out[index]
    first, second = voice.shelf[0], voice.shelf[1]
    if dampen:
        shelf = _SHELVES[dampen - 1]
        for index in range(TICK):
            dry = out[index]
            wet = shelf[0] * dry + first
            first = shelf[1] * dry + second - shelf[3] * wet
            second = shelf[2] * dry - shelf[4] * wet
            out[index] = wet
    else:
        first = second = 0.0
    voice.shelf[0], voice.shelf[1] = first, second
    if distort:
        for index in range(TICK):
            steps = out[index] / _DISTORT_STEP
            out[index] = _DISTORTED_STEP * (int(steps) - (distort == 1 and out[index] <= -1))
    return reverb != 0
