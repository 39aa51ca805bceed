"""Sampled sound, which a cart sends through `serial(0x808)`: unsigned bytes at 5,512.5 Hz."""

import numpy as np
from numpy.typing import NDArray

CHANNEL = 0x808
# Carts fill the queue up to `stat(109)`, which must outlast a frame.
CAPACITY, ADVISED = 2048, 512
STRETCH = 4
SILENCE, GAIN = 128, 128


class SampleQueue:
    def __init__(self) -> None:
        # Stretched to the output's rate.
        self._queue = np.zeros(0, np.int16)

    def __len__(self) -> int:
        return len(self._queue) // STRETCH

    def write(self, data: NDArray[np.uint8]) -> int:
        """Queue as much as there is room for, and return how much that was."""
        samples = (data[: CAPACITY - len(self)].astype(np.int16) - SILENCE) * GAIN
        self._queue = np.concatenate((self._queue, samples.repeat(STRETCH)))
        return len(samples)

    def mix_into(self, audio: NDArray[np.int16]) -> None:
        if len(self._queue):
            due = self.take(len(audio))
            audio[: len(due)] = np.clip(audio[: len(due)] + due.astype(np.int32), -32768, 32767)

    def take(self, count: int) -> NDArray[np.int16]:
        due, self._queue = self._queue[:count], self._queue[count:]
        return due
