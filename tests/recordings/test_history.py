import tracemalloc
from pathlib import Path

import numpy as np

from workbench.console import Frame, Inputs, Launch, LogLine, Mouse, Step
from workbench.pixels.palettes import PICO8
from workbench.recordings.history import History, Played, unpack
from workbench.recordings.tape import Tape


def noise(number, inputs=None, rate=30):
    pixels = np.random.default_rng(number).integers(0, 16, (24, 40), np.uint8)
    frame = Frame(pixels, PICO8, np.zeros(0, np.int16), rate, log=(LogLine(f"line {number}"),))
    return Played.of(inputs or Inputs(), Step(frame, 0, number))


def empty_history(cap):
    return History(Tape(Launch(Path("a.p8")), ""), cap)


def test_past_the_cap_pictures_go_and_inputs_stay():
    history = empty_history(20_000)
    for number in range(100):
        history.append(noise(number))
        assert history.size <= 20_000
    assert len(history) == 100 and not history.full
    assert 0 < history.first_still < 99 and not history.still(history.first_still - 1)
    image = unpack(history.still(99))
    assert np.array_equal(image.pixels, noise(99).step.frame.pixels)
    assert np.array_equal(image.palette, PICO8)


def test_the_size_is_no_less_than_the_memory_in_use():
    history = empty_history(1 << 30)
    history.append(noise(0))
    tracemalloc.start()
    for number in range(500):
        events = (("mouseMoved", 300 + number, 400 + number, 1, 1),)
        played = noise(number, Inputs(number + 300, Mouse(300 + number, 400 + number), events))
        history.append(played._replace(step=Step(played.step.frame._replace(log=()), 0)))
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert used <= history.size < 2 * used


def test_truncating_forgets_the_later_frames_and_their_lines():
    short, long = empty_history(1 << 20), empty_history(1 << 20)
    for number in range(10):
        long.append(noise(number, Inputs(number // 3), rate=60))
        if number < 4:
            short.append(noise(number, Inputs(number // 3), rate=60))
    long.truncate(4)
    assert (long.size, long.log, long.tape) == (short.size, short.log, short.tape)
    assert (long.rate_of(3), long.frame_at(2 / 60)) == (60, 2)
