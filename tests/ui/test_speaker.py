import random
import threading

import miniaudio
import numpy as np
import pytest

from workbench.console import SAMPLE_RATE
from workbench.ui.speaker import PERIOD_MILLISECONDS, PERIODS, Speaker, Stream

TONE = (12000 * np.cos(np.arange(40 * SAMPLE_RATE) * 2 * np.pi * 110 / SAMPLE_RATE)).astype("i2")
FRAME, PERIOD = SAMPLE_RATE // 30, SAMPLE_RATE * PERIOD_MILLISECONDS // 1000
# The tone itself moves by up to 377 a sample.
CLICK = 700


def listen(arrivals, seconds, card_speed=1.0, burst=1):
    """Push a frame at each arrival time. Return what is heard, and each frame's wait in ms."""
    stream, heard, waits = Stream(), [], []
    pulls = np.arange(0, seconds, burst * PERIOD / SAMPLE_RATE / card_speed).repeat(burst)
    for _, frame in sorted([(t, -1) for t in pulls] + [(t, n) for n, t in enumerate(arrivals)]):
        if frame < 0:
            heard.append(stream.pull(PERIOD))
        else:
            stream.push(TONE[frame * FRAME : (frame + 1) * FRAME])
            waits.append((stream.backlog - FRAME) / SAMPLE_RATE * 1000)
    return np.concatenate(heard).astype(int), np.array(waits) + PERIODS * PERIOD_MILLISECONDS


@pytest.mark.parametrize("card_speed", [0.999, 1.001])
def test_a_tone_is_unbroken_and_prompt_though_clocks_differ_and_frames_jitter(card_speed):
    chance = random.Random(1)
    heard, waits = listen([n / 30 + chance.uniform(0, 0.012) for n in range(900)], 30, card_speed)
    assert waits.max() <= 60
    assert np.abs(np.diff(heard)).max() < CLICK
    loudness = np.abs(heard[2000 : 29 * SAMPLE_RATE]).reshape(-1, 50)
    assert np.minimum(loudness.max(1), 1).all()


@pytest.mark.parametrize("card_speed", [0.999, 1.001])
def test_a_device_that_asks_in_bursts_of_40_ms_is_soon_kept_supplied(card_speed):
    chance = random.Random(1)
    arrivals = [n / 30 + chance.uniform(0, 0.012) for n in range(900)]
    heard, waits = listen(arrivals, 30, card_speed, burst=4)
    assert np.abs(heard[3 * SAMPLE_RATE : 29 * SAMPLE_RATE]).reshape(-1, 50).max(1).all()
    assert waits.max() < 160


def test_a_device_that_stops_asking_is_opened_again(monkeypatch):
    opened = threading.Semaphore(0)

    class Unplugged(miniaudio.PlaybackDevice):
        def __init__(self, **options):
            super().__init__(**options | {"backends": [miniaudio.Backend.NULL]})

        def start(self, _source):
            opened.release()

    monkeypatch.setattr(miniaudio, "PlaybackDevice", Unplugged)
    monkeypatch.setattr("workbench.ui.speaker.STALL_SECONDS", 0.01)
    speaker = Speaker()
    speaker.start()
    assert opened.acquire(timeout=30) and opened.acquire(timeout=30)
    speaker.close()


def test_a_stall_and_a_flood_make_no_click_and_leave_no_delay():
    arrivals = [n / 30 for n in range(10)] + [0.6] * 9 + [0.6 + n / 30 for n in range(1, 10)]
    heard, waits = listen(arrivals, 1.2)
    assert np.abs(np.diff(heard)).max() < CLICK
    assert waits.max() <= 60.5 and heard[-1] == 0


def test_a_change_of_volume_glides():
    stream = Stream()
    stream.push(np.full(3000, 10000, np.int16))
    heard = [stream.pull(PERIOD) for _ in range(5)]
    stream.gain = 0.25
    heard += [stream.pull(PERIOD) for _ in range(2)]
    assert (heard[4][-1], heard[6][-1]) == (10000, 2500)
    assert np.abs(np.diff(np.concatenate(heard))).max() < 150


def test_the_device_plays_what_it_is_given_and_is_closed_when_stopped(monkeypatch):
    devices, started = [], threading.Event()

    class Silent(miniaudio.PlaybackDevice):
        def __init__(self, **options):
            super().__init__(**options | {"backends": [miniaudio.Backend.NULL]})
            devices.append(self)

        def start(self, source):
            self.source = source
            started.set()

    monkeypatch.setattr(miniaudio, "PlaybackDevice", Silent)
    speaker = Speaker()
    speaker.start()
    assert started.wait(30)
    speaker.play([np.full(1000, 8000, np.int16)] * 2, volume=0.5)
    devices[0].source.send(1000)
    assert set(np.frombuffer(devices[0].source.send(100), np.int16)) == {2000}
    speaker.close()
    assert devices[0]._device is None


def test_with_or_without_a_device_nothing_is_raised_or_printed(capfd):
    speaker = Speaker()
    speaker.start()
    speaker.play([np.zeros(FRAME, np.int16)], 1)
    speaker.close()
    assert capfd.readouterr() == ("", "")
