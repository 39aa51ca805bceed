"""Plays the console's sound. The sound card and the window keep different time, and meet here."""

import ctypes
import threading
import time
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from functools import cache

import numpy as np
from numpy.typing import NDArray

from workbench.console import SAMPLE_RATE

# The device holds two periods. With the longest backlog, a sample is heard within 60 ms.
PERIOD_MILLISECONDS = 10
PERIODS = 2
LONGEST_BACKLOG = SAMPLE_RATE * 40 // 1000
USUAL_BACKLOG = SAMPLE_RATE * 24 // 1000
# Playing this much faster or slower holds the backlog steady. It is a twentieth of a semitone.
STRETCH = 0.003
FADE = 96
# Some devices ask for several periods at once. When the queue runs dry for less than SHORT_GAP, it
# is kept longer from then on, by at most MOST_EXTRA. A longer gap is the window's doing.
SHORT_GAP, MOST_EXTRA = SAMPLE_RATE * 50 // 1000, SAMPLE_RATE * 80 // 1000
# A device that asks for nothing for this long has stopped, as when headphones are unplugged.
STALL_SECONDS = 1.0
# How many window frames of sound may wait for a device that has stopped. Older ones are dropped.
MOST_SENT = 64

Samples = NDArray[np.int16]


class Stream:
    """A short queue of samples that never clicks, whether it runs dry or over."""

    def __init__(self) -> None:
        self.gain = 1.0
        # What the window has sent. The device's thread takes it in, to spare the window that work.
        self.inbox: deque[Sequence[Samples]] = deque(maxlen=MOST_SENT)
        self._queued = np.zeros(0)
        self._heard_gain = 0.0
        # The sample before the queue's first, and the size of the step that is being smoothed out.
        self._last = 0.0
        self._jump = np.zeros(0)
        self._broken = True
        self._mean_backlog = float(USUAL_BACKLOG)
        self._extra = 0
        # The samples that the device has gone without since the last push, if there has been one.
        self._gap: int | None = None
        self.pulls = 0

    @property
    def backlog(self) -> int:
        return len(self._queued)

    def push(self, samples: Samples) -> None:
        """Queue samples. Only the thread that pulls may call this; others use `inbox`."""
        if not len(samples):
            return
        if self._gap and self._gap < SHORT_GAP:
            self._extra = min(self._extra + self._gap + SHORT_GAP // 4, MOST_EXTRA)
        usual, self._gap = USUAL_BACKLOG + self._extra, 0
        if self.backlog > LONGEST_BACKLOG + 2 * self._extra:
            self._queued, self._broken = self._queued[-usual:], True
        elif self._broken and not self.backlog:
            self._queued = np.zeros(usual)
            samples = (samples * np.minimum(np.arange(len(samples)) / FADE, 1)).astype(np.int16)
        self._mean_backlog += (self.backlog - self._mean_backlog) / 16
        excess = np.clip(4 * (self._mean_backlog / usual - 1), -1, 1)
        count = round(len(samples) * (1 - STRETCH * excess))
        places = np.linspace(0, len(samples) - 1, count)
        stretched = np.interp(places, np.arange(len(samples)), samples)
        self._queued = np.concatenate([self._queued, stretched])

    def pull(self, count: int) -> Samples:
        while self.inbox:
            self.push(np.concatenate(self.inbox.popleft()))
        out = np.zeros(count)
        ready, self._queued = self._queued[:count], self._queued[count:]
        out[: len(ready)] = ready
        self.pulls += 1
        if self._gap is not None:
            self._gap += count - len(ready)
        if len(ready):
            self._smooth(out[: len(ready)], self._broken)
            self._broken = False
        if len(ready) < count:
            self._smooth(out[len(ready) :], not self._broken)
            self._broken = True
        gains, self._heard_gain = np.linspace(self._heard_gain, self.gain, count), self.gain
        return np.clip(np.rint(out * gains), -32768, 32767).astype(np.int16)

    def _smooth(self, part: NDArray[np.float64], after_gap: bool) -> None:
        """After a gap, start from the last sample heard, and glide to the true ones."""
        if after_gap:
            self._jump = np.linspace(self._last - part[0], 0, FADE)
        glide, self._jump = self._jump[: len(part)], self._jump[len(part) :]
        part[: len(glide)] += glide
        self._last = part[-1]


@cache
def hush_alsa() -> object:
    """Silence ALSA's messages.

    With no card, ALSA writes pages to stderr. The cache keeps the empty handler alive.
    """
    handler = ctypes.CFUNCTYPE(None)(lambda: None)
    with suppress(OSError):
        ctypes.CDLL("libasound.so.2").snd_lib_error_set_handler(handler)
    return handler


class Speaker:
    """The sound device.

    Holds the device open only between `start` and `stop`. With no device it stays silent.
    """

    def __init__(self) -> None:
        self.stream = Stream()
        # False once opening a device has failed. The next `start` tries again.
        self.available = True
        self._stopping: threading.Event | None = None
        self._thread: threading.Thread | None = None

    @property
    def running(self) -> bool:
        return self._stopping is not None

    def start(self) -> None:
        if self._stopping is None:
            self.stream, self._stopping = Stream(), threading.Event()
            # Opening a device can take longer than a frame.
            arguments = self.stream, self._stopping, self._thread
            self._thread = threading.Thread(target=self._run, args=arguments, daemon=True)
            self._thread.start()

    def play(self, frames: Sequence[Samples], volume: float) -> None:
        if frames and self.running and self.available:
            # Loudness follows the square of a slider's position closely enough.
            self.stream.gain = volume**2
            self.stream.inbox.append(frames)

    def stop(self) -> None:
        if self._stopping:
            self.stream.gain = 0
            self._stopping.set()
            self._stopping = None

    def close(self) -> None:
        self.stop()
        if self._thread:
            self._thread.join(2)

    def _run(
        self, stream: Stream, stopping: threading.Event, previous: threading.Thread | None
    ) -> None:
        import miniaudio

        if previous:
            previous.join()
        hush_alsa()
        had_device = False
        while not stopping.is_set():
            try:
                self._play_until_stalled(stream, stopping)
                had_device = True
            except miniaudio.MiniaudioError:
                self.available = False
                if not had_device:
                    return
                stopping.wait(STALL_SECONDS)

    def _play_until_stalled(self, stream: Stream, stopping: threading.Event) -> None:
        import miniaudio

        def supply() -> Generator[bytes, int, None]:
            count = yield b""
            while True:
                count = yield stream.pull(count).tobytes()

        # Left to itself miniaudio would go on to JACK, which is noisy, and then to a null device.
        names = "WASAPI", "DSOUND", "COREAUDIO", "PULSEAUDIO", "ALSA"
        with miniaudio.PlaybackDevice(
            nchannels=1,
            sample_rate=SAMPLE_RATE,
            buffersize_msec=PERIOD_MILLISECONDS,
            callback_periods=PERIODS,
            backends=[miniaudio.Backend[name] for name in names],
            app_name="Pixel Workbench",
        ) as device:
            source, pulls = supply(), -1
            next(source)
            device.start(source)
            self.available = True
            while pulls != stream.pulls and not stopping.is_set():
                pulls = stream.pulls
                stopping.wait(STALL_SECONDS)
            # The fade to silence has to pass through the device's buffer.
            time.sleep((PERIODS + 2) * PERIOD_MILLISECONDS / 1000)
