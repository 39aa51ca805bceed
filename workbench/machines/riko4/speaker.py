"""Riko4's five channels, each with a queue of notes: two pulses, triangle, saw and noise."""

import math
from collections import deque
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.console import SAMPLE_RATE

TRIANGLE, SAW, NOISE = 3, 4, 5
# Waves are made at twice the output rate and averaged, which softens their aliasing.
OVERSAMPLING = 2
RATE = SAMPLE_RATE * OVERSAMPLING
# Riko4 counts the noise's period in samples of its own output.
RIKO4_RATE = 48000
SEQUENCE_STEP = RATE // 60
DUTIES = {0: 1 / 16, 1: 1 / 8, 2: 1 / 4, 3: 3 / 8}
LONGEST_QUEUE = 1 << 16

Waveform = NDArray[np.float64]


class Note(NamedTuple):
    """A note in a queue.

    Times are in seconds. The last four are sequence slots, with 0 for none.
    """

    frequency: int
    shift: int
    volume: float
    time: float
    attack: float
    release: float
    arpeggio: int
    pitch_bend: int
    duty: int
    volume_slide: int

    @property
    def length(self) -> int:
        return max(int(self.time * RATE), 1)


class Sequence(NamedTuple):
    values: list[int]
    # Where it goes on after its end, from 0.
    loop: int

    def at(self, step: int) -> int:
        if step >= len(self.values):
            step = self.loop + (step - self.loop) % (len(self.values) - self.loop)
        return self.values[step]


@dataclass
class Voice:
    queue: deque[Note] = field(default_factory=deque)
    # Samples played of the first note, and what its pitch bend has added so far.
    played: int = 0
    bend: float = 0.0
    phase: float = 0.0


@cache
def noise_table() -> Waveform:
    return np.random.RandomState(4).uniform(-1, 1, 1 << 16)


def noise_period(frequency: int) -> float:
    """Return the noise's period, which is one sample shorter for each semitone up."""
    return 109 - 12 * math.log2(max(frequency, 1) / 16.35)


def waveform(number: int, phases: Waveform, duty: float) -> Waveform:
    if number == NOISE:
        return noise_table().take(phases.astype(np.int64), mode="wrap")
    if number == TRIANGLE:
        return np.where(phases % 1 < 0.5, 4 * (phases % 1) - 1, 3 - 4 * (phases % 1))
    if number == SAW:
        return 2 * ((phases - 0.5) % 1) - 1
    return np.where(phases % 1 > duty, -1.0, 1.0)


class SoundChip:
    def __init__(self) -> None:
        self._channels: dict[int, Voice] = {}
        self._sequences: dict[int, Sequence] = {}

    def play(self, number: int, note: Note) -> None:
        queue = self._channels.setdefault(number, Voice()).queue
        if len(queue) < LONGEST_QUEUE:
            queue.append(note)

    def stop(self, number: int) -> bool:
        """Silence a channel, and tell whether it had anything to play."""
        return bool(self._channels.pop(number, Voice()).queue)

    def load_sequence(self, slot: int, values: list[int], loop: int) -> None:
        """Store a sequence. `loop` counts from 1. With 0, the last value is held."""
        self._sequences[slot] = Sequence(values, (loop or len(values)) - 1)

    def render(self, count: int) -> NDArray[np.int16]:
        if not any(channel.queue for channel in self._channels.values()):
            return np.zeros(count, np.int16)
        mix = np.zeros(count * OVERSAMPLING)
        for number, channel in self._channels.items():
            done = 0
            while channel.queue and done < len(mix):
                samples = self._advance(number, channel, len(mix) - done)
                mix[done : done + len(samples)] += samples
                done += len(samples)
        level = mix.reshape(count, OVERSAMPLING).mean(axis=1).clip(-1, 1)
        output: NDArray[np.int16] = np.rint(level * 32767).astype(np.int16)
        return output

    def _advance(self, number: int, channel: Voice, most: int) -> Waveform:
        """Play on, no further than the note's end or its sequences' next step."""
        note = channel.queue[0]
        step, into_step = divmod(channel.played, SEQUENCE_STEP)

        def value(slot: int, default: int) -> int:
            return self._sequences[slot].at(step) if slot else default

        if into_step == 0:
            channel.bend += value(note.pitch_bend, 0)
        count = min(most, note.length - channel.played, SEQUENCE_STEP - into_step)
        elapsed = np.arange(channel.played, channel.played + count) / RATE

        start: float = note.frequency
        end: float = note.frequency + note.shift
        if number == NOISE:
            start, end = noise_period(note.frequency), noise_period(note.frequency + note.shift)
        pitch = start + (end - start) * elapsed / note.time + channel.bend
        pitch *= 2 ** (min(max(value(note.arpeggio, 0), -240), 240) / 12)
        hertz = RIKO4_RATE / np.maximum(np.abs(pitch), 1) if number == NOISE else pitch
        phases = channel.phase + np.cumsum(hertz / RATE)
        channel.phase = phases[-1] % len(noise_table())

        samples = waveform(number, phases, DUTIES.get(value(note.duty, 1), DUTIES[1]))
        samples *= note.volume * min(max(value(note.volume_slide, 15), 0), 15) / 15
        if note.attack:
            samples *= np.minimum(elapsed, note.attack) / note.attack
        if note.release:
            samples *= np.minimum(note.time - elapsed, note.release) / note.release

        channel.played += count
        if channel.played == note.length:
            channel.queue.popleft()
            channel.played, channel.bend = 0, 0.0
        return samples
