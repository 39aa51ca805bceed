"""The oscillators. The tones' shapes are those that zepto8's authors measured from exports."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from workbench.kernels import helper
from workbench.machines.pico8.sound.kernels.state import (
    RATE,
    SOUND_SIZE,
    SOUNDS,
    Ram,
    Record,
    Whole,
)
from workbench.machines.pico8.sound.kernels.tones import DRAWN

Signal = NDArray[np.float32]
Tables = NDArray[np.float32]

TRIANGLE, TILTED_SAW, SAW, SQUARE, PULSE, ORGAN, NOISE, PHASER = range(8)

# A table holds two cycles, because the buzzing saw only repeats after two.
_TABLE_BITS = 12
_TABLE_SIZE = 1 << _TABLE_BITS
# Phases are stepped as whole numbers, with this many bits to a cycle.
_CYCLE_BITS = 32
_CYCLE = float(1 << _CYCLE_BITS)
# The sample value of a wave at 1.0, as in PICO-8's exports. Most waves peak at 0.5.
_FULL = 32768

# The phaser is a triangle plus a quieter, slightly flat one.
_PHASER_LEVEL = 1 / 3
# The second voice's pitch, for each wave and for detune 1 and 2.
_DETUNE = np.tile([200 / 199, 400 / 199], (2 * DRAWN, 1))
_DETUNE[TRIANGLE] = 3 / 4, 3 / 2
_DETUNE[ORGAN, 1] = 800 / 199
_DETUNE[PHASER, 0] = 49 / 50
# Noise is a random walk between two walls, with a step at every other sample. The longest step,
# in walls, grows with the pitch in cycles a sample. All three are fitted to exports.
_NOISE_WALL, _LEAST_STEP, _STEP_PER_PITCH = 0.31 * _FULL, 0.091, 42.7
_TOP_PITCH = 440 / RATE * 2 ** (30 / 12)


@cache
def build_tables() -> Tables:
    """Return every built-in wave, indexed `[wave, buzz, phase]`."""
    cycles = (np.arange(_TABLE_SIZE) + 0.5) * 2 / _TABLE_SIZE
    phase = cycles % 1

    def triangle(peak: float = 0.5, harmonic: int = 1, shift: float = 0) -> NDArray[np.float64]:
        return np.interp((phase * harmonic + shift) % 1, [0, peak, 1], [-1, 1, -1])

    def pulse(duty: float) -> NDArray[np.float64]:
        return np.where(phase < duty, 0.25, -0.25)

    saw = 0.653 * ((phase + 0.5) % 1 - 0.5)
    organ = np.interp(phase, [0, 0.25, 0.5, 0.75, 1], [-3, 3, -3, 1, -3])
    cut = np.where(organ > -2.4375, 0.4 * organ - 0.4, 2 * organ + 3.5)
    overtones = triangle(harmonic=2, shift=0.5) / 4 + triangle(harmonic=4) / 8
    waves = np.zeros((DRAWN, 2, _TABLE_SIZE))
    waves[TRIANGLE] = triangle() / 2, (3 * triangle() + triangle(0.875)) / 8
    waves[TILTED_SAW] = triangle(0.875) / 2, triangle(0.975) / 2
    waves[SAW] = saw, 0.83 * saw - 0.0555 * (abs(cycles - 1) < 0.5)
    waves[SQUARE] = pulse(0.5), pulse(0.4)
    waves[PULSE] = pulse(0.316), pulse(0.255)
    waves[ORGAN] = organ / 9, np.where(phase < 0.5, cut, organ + 0.5) / 9
    waves[PHASER] = triangle() / 3, (2 * triangle() + overtones) / 6
    return np.round(waves * _FULL).astype(np.float32)


@helper
def _add_wave(
    ram: Ram,
    tables: Tables,
    wave: Whole,
    ratio: float,
    level: float,
    tone: Record,
    cycles: float,
    out: Signal,
) -> None:
    """Add one oscillator, `cycles` in, at `ratio` times the tone's pitch and `level` its gain."""
    count = len(out)
    phase = int((cycles - (int(cycles) & ~1)) * _CYCLE)
    glide = int((tone.end_pitch - tone.pitch) * ratio * _CYCLE / count)
    stride = int(tone.pitch * ratio * _CYCLE) + glide // 2
    gain = np.float32(tone.gain * level)
    swell = np.float32((tone.end_gain - tone.gain) * level / count)
    if wave < DRAWN:
        table = tables[wave, tone.buzz]
        for index in range(count):
            place = phase >> (_CYCLE_BITS + 1 - _TABLE_BITS) & _TABLE_SIZE - 1
            out[index] += table[place] * (gain + swell * np.float32(index))
            phase += stride
            stride += glide
        return
    # 64 signed bytes, joined by straight lines.
    address = SOUNDS + (wave - DRAWN) * SOUND_SIZE
    for index in range(count):
        place = phase >> (_CYCLE_BITS - 6)
        left = np.int8(ram[address + (place & 63)])
        right = np.int8(ram[address + (place + 1 & 63)])
        between = phase >> (_CYCLE_BITS - 12) & 63
        out[index] += np.float32(2 * (left * (64 - between) + right * between)) * gain
        phase += stride
        stride += glide
        gain += swell


@helper
def phaser_ratio(tone: Record) -> float:
    """Return the pitch of the phaser's second triangle, as a share of the first one's.

    That is 254/256, with both rounded down to whole 65,536ths of a cycle a sample. So they beat
    once in 97 cycles at C0, and once in 127 at C5.
    """
    stride = max(int(tone.pitch * 65536), 1)
    return stride * 254 // 256 / stride


@helper
def _add_noise(tone: Record, voice: Record, out: Signal) -> None:
    pitch = (tone.pitch + tone.end_pitch) / 2
    level, longest_step = _NOISE_WALL, _LEAST_STEP + _STEP_PER_PITCH * pitch
    if tone.white:
        level = (0.2 + 0.3 * min(max(tone.key, 0), 63) / 63) * _FULL
    elif tone.buzz:
        longest_step /= 2
    gain, swell = tone.gain * level, (tone.end_gain - tone.gain) * level / len(out)
    seed, value, held = voice.seed, voice.noise, 1.0
    for index in range(len(out)):
        seed = seed * 1664525 + 1013904223 & 0xFFFFFFFF
        fresh = seed / 2**31 - 1
        if not tone.white:
            # A step past a wall is heard, and taken back at the next sample. The seed's lowest
            # bit alternates.
            value = value + fresh * longest_step if seed & 1 else min(max(value, -1.0), 1.0)
        elif held >= 1:
            # Unsmoothed values, each held for as long as the pitch asks.
            value, held = fresh, held - 1
        held += pitch / _TOP_PITCH
        out[index] += value * gain
        gain += swell
    voice.seed, voice.noise = seed, value


@helper
def generate(ram: Ram, tables: Tables, tone: Record, voice: Record, out: Signal) -> None:
    """Fill `out` with the tone, from the voice's phase on."""
    for index in range(len(out)):
        out[index] = 0
    if tone.gain == 0 and tone.end_gain == 0:
        return
    if tone.wave == NOISE:
        _add_noise(tone, voice, out)
        return
    wave, ratio, level = tone.wave, 1.0, 1.0
    for _ in range(2 if tone.detune else 1):
        _add_wave(ram, tables, wave, ratio, level, tone, voice.phase * ratio, out)
        if wave == PHASER:
            flat, quiet = ratio * phaser_ratio(tone), level * _PHASER_LEVEL
            cycles = (voice.phase - voice.phaser_lag) * ratio
            _add_wave(ram, tables, np.int64(TRIANGLE), flat, quiet, tone, cycles, out)
        ratio, level = _DETUNE[wave, tone.detune >> 1], 0.5
        if wave == ORGAN and tone.detune == 2:
            wave = TRIANGLE
