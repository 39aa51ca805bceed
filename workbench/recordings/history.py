"""The past of a run: its tape, and what each frame showed, within a cap in bytes."""

import bisect
import copy
import struct
import zlib
from array import array
from collections import deque
from functools import reduce
from operator import or_
from typing import NamedTuple

import lz4.block
import numpy as np

from workbench.console import Frame, Inputs, LogLine, Step
from workbench.pixels.image import IndexedImage
from workbench.recordings.tape import Tape

CAP = 128 << 20
LOG_LINES = 5000
LOG_LINE_LENGTH = 500
# Upper bounds on what CPython spends: on a frame's slots in the lists and arrays, on inputs that
# differ from the last frame's, on one event, and on a bytes object besides its contents.
FRAME_BYTES, INPUTS_BYTES, EVENT_BYTES, OBJECT_BYTES = 64, 320, 320, 48
HEADER = struct.Struct("<3H")


def pack(frame: Frame) -> bytes:
    header = HEADER.pack(*frame.pixels.shape, len(frame.palette))
    return bytes(lz4.block.compress(header + frame.palette.tobytes() + frame.pixels.tobytes()))


def unpack(still: bytes) -> IndexedImage:
    data = lz4.block.decompress(still)
    height, width, colours = HEADER.unpack_from(data)
    palette, pixels = np.split(np.frombuffer(data, np.uint8, offset=HEADER.size), [colours * 3])
    return IndexedImage(pixels.reshape(height, width), palette.reshape(colours, 3))


class Played(NamedTuple):
    """A frame on its way into the history. `still` is its packed picture, `look` the checksum."""

    inputs: Inputs
    step: Step
    still: bytes
    look: int

    @classmethod
    def of(cls, inputs: Inputs, step: Step) -> "Played":
        still = pack(step.frame)
        return cls(inputs, step, still, zlib.crc32(still))


class History:
    """A run's frames.

    Past the cap the oldest pictures go. Their inputs stay, so a replay can draw them again.
    """

    def __init__(self, tape: Tape, cap: int = CAP) -> None:
        self.tape = tape
        self.cap = cap
        self.size = sum(len(data or b"") for data in tape.launch.saves.values())
        self.cpu = array("f")
        # The buttons that any of the players held, as one player's bits.
        self.buttons = array("B")
        # A checksum of each frame's picture.
        self.looks = array("I")
        # The machine's time at the end of each frame, in seconds.
        self.times = array("d")
        self.log: deque[tuple[int, LogLine]] = deque(maxlen=LOG_LINES)
        # The frame on which the program ended, which is always the last.
        self.ending: Frame | None = None
        # Frames before this one have no picture.
        self.first_still = 0
        self._stills: list[bytes] = []

    def __len__(self) -> int:
        return len(self.tape)

    @property
    def full(self) -> bool:
        """Tell whether the inputs alone fill the cap, which takes many hours."""
        return self.size > self.cap

    def append(self, played: Played) -> None:
        frame, number = played.step.frame, len(self)
        self.tape.append(played.inputs, played.step)
        self.looks.append(played.look)
        self.cpu.append(frame.cpu)
        self.buttons.append(reduce(or_, (played.inputs.buttons & 0xFFFFFFFF).to_bytes(4)))
        self.times.append(self.time_of(number - 1) + 1 / frame.rate)
        self._stills.append(played.still)
        self.size += self._cost(number)
        for line in frame.log[-LOG_LINES:]:
            self.note(number, line)
        self.ending = frame if frame.ended else None
        while self.size > self.cap and self.first_still < number:
            self.size -= len(self._stills[self.first_still]) + OBJECT_BYTES
            self._stills[self.first_still] = b""
            self.first_still += 1

    def note(self, number: int, line: LogLine) -> None:
        for text in line.text.split("\n")[-LOG_LINES:]:
            cut = text if len(text) <= LOG_LINE_LENGTH else f"{text[:LOG_LINE_LENGTH]}…"
            self.log.append((number, line._replace(text=cut)))

    def truncate(self, length: int) -> None:
        if length >= len(self):
            return
        self.size -= sum(map(self._cost, range(length, len(self))))
        self.tape.truncate(length)
        del self.cpu[length:], self.looks[length:], self.times[length:], self._stills[length:]
        del self.buttons[length:]
        self.log = deque((entry for entry in self.log if entry[0] < length), LOG_LINES)
        self.first_still = min(self.first_still, length)
        self.ending = None

    def first(self, length: int) -> "History":
        """Return a copy of the first frames."""
        twin = copy.copy(self)
        twin.tape, twin.log = self.tape.shareable(set(self.tape.launch.saves)), self.log.copy()
        twin.cpu, twin.looks, twin.times = self.cpu[:], self.looks[:], self.times[:]
        twin._stills, twin.buttons = self._stills[:], self.buttons[:]
        twin.truncate(length)
        return twin

    def frame(self, number: int, still: bytes) -> Frame:
        """Return a past frame, without its sound and its log."""
        image, ending = unpack(still), self.ending if number == len(self) - 1 else None
        silent = image.pixels, image.palette, np.zeros(0, np.int16), self.rate_of(number)
        return Frame(*silent, self.cpu[number], (), bool(ending), ending.fault if ending else None)

    def still(self, number: int) -> bytes:
        """Return the frame's packed picture, or nothing if it had to go."""
        return self._stills[number]

    def time_of(self, number: int) -> float:
        return self.times[number] if number >= 0 else 0.0

    def rate_of(self, number: int) -> int:
        return round(1 / (self.times[number] - self.time_of(number - 1)))

    def frame_at(self, seconds: float) -> int:
        return bisect.bisect(self.times, seconds + 1e-6)

    def _cost(self, number: int) -> int:
        inputs, still = self.tape.inputs[number], self._stills[number]
        cost = FRAME_BYTES + (len(still) + OBJECT_BYTES if still else 0)
        if number == 0 or inputs is not self.tape.inputs[number - 1]:
            texts = (value for event in inputs.events for value in event if isinstance(value, str))
            cost += INPUTS_BYTES + EVENT_BYTES * len(inputs.events) + sum(map(len, texts))
        return cost
