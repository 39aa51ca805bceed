"""Where sound lives in RAM, and the records that the kernels keep between ticks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# One element of a structured array: kernels reach its fields as attributes.
Record = Any
Records = NDArray[np.void]
Ram = NDArray[np.uint8]
# Constants are passed as np.int64: given a plain one, numba compiles the callee again for it.
Whole = int | np.int64

RATE = 22050
# Samples in a tick. A note lasts as many ticks as its sound's speed.
TICK = 183
CHANNELS = 4
NOTES = 32

PATTERNS, SOUNDS, SOUND_SIZE = 0x3100, 0x3200, 68
# The four bytes that follow a sound's notes.
FILTERS, SPEED, LOOP_START, LOOP_END = 64, 65, 66, 67
PAUSE = 0x5F2F
# Switches with a bit for each channel in both nibbles.
FORCE_SLOW, FORCE_REVERB, FORCE_DISTORT, FORCE_DAMPEN = 0x5F40, 0x5F41, 0x5F42, 0x5F43

# C2: instruments are written relative to it, and a first note slides from it.
MIDDLE_KEY = 24
NONE = -1

# Each channel has three cursors, at these offsets. Music moves on unheard under an effect.
EFFECT, MUSIC, INSTRUMENT = 0, CHANNELS, 2 * CHANNELS

CURSOR = np.dtype(
    [
        ("sfx", np.int64),
        ("note", np.int64),
        # Within the note. A slowed channel moves in half ticks.
        ("tick", np.float64),
        # 0 for no limit.
        ("notes_left", np.int64),
        ("looping", np.int64),
        # The 16 bits of the note before.
        ("previous", np.int64),
    ]
)

SONG = np.dtype(
    [
        ("pattern", np.int64),
        ("played", np.int64),
        ("tick", np.float64),
        # In ticks; 0 until the pattern has been begun.
        ("length", np.int64),
        # The channel whose sound set the length.
        ("leader", np.int64),
        ("volume", np.float64),
        # Volume gained each tick.
        ("fade", np.float64),
    ]
)

# What a channel plays during one tick. Pitch (cycles a sample) and gain move from start to end.
TONE = np.dtype(
    [
        ("wave", np.int64),
        ("key", np.int64),
        ("pitch", np.float64),
        ("end_pitch", np.float64),
        ("gain", np.float64),
        ("end_gain", np.float64),
        ("white", np.int64),
        ("buzz", np.int64),
        ("detune", np.int64),
        ("reverb", np.int64),
        ("dampen", np.int64),
    ]
)

ECHO_TICKS = 4
VOICE = np.dtype(
    [
        # In cycles, never wrapped, so that detuned copies can be derived from it.
        ("phase", np.float64),
        # How many cycles the phaser's second triangle is behind.
        ("phaser_lag", np.float64),
        ("seed", np.int64),
        ("noise", np.float64),
        # Ticks until the last tone and its echo have died away.
        ("ringing", np.int64),
        ("shelf", np.float64, 2),
        ("echo_tick", np.int64),
        ("echo", np.float32, ECHO_TICKS * TICK),
    ]
)
