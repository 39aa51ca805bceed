"""Finds the time after which an effect repeats, by comparing its pictures."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from workbench.progress import Report

Picture = NDArray[np.uint8]
PictureAt = Callable[[float], Picture]

# Just over 20π, the period of sin(t / 10).
LONGEST_PERIOD = 64
# Three frames of a C++ entry, so that one which counts its frames is met exactly.
STEP = 1 / 20
# Many effects are blank or still at time 0.
HEAD_START = 7 * STEP
MOST_CANDIDATES = 16
# Two frames are the same if they differ by this share of what one step changes, plus NOISE.
SAME, NOISE = 0.03, 0.01


def _distance(first: Picture, second: Picture) -> float:
    return float((np.maximum(first, second) - np.minimum(first, second)).sum()) / first.size


def repeats(picture_at: PictureAt, start: float, seconds: float) -> bool:
    """Compare a few moments of one loop with those of the next."""
    moments = [start + round(seconds * share / STEP) * STEP for share in (0, 0.23, 0.52, 0.81)]
    pairs = [(picture_at(each), picture_at(each + STEP)) for each in moments]
    return all(
        _distance(now, picture_at(moment + seconds)) <= SAME * _distance(now, soon) + NOISE
        for moment, (now, soon) in zip(moments, pairs, strict=True)
    )


def _closest(picture_at: PictureAt, wanted: Picture, time: float, change: float) -> float | None:
    """Return when, within a step of this time, the wanted picture comes again."""
    for reach in STEP, STEP / 6, STEP / 36:
        # Each sweep runs forward, since a C++ entry has to start again to go back.
        offsets = np.linspace(-reach, reach, 13).tolist()
        distance, _, offset = min(
            (_distance(wanted, picture_at(time + each)), abs(each), each) for each in offsets
        )
        time += offset
        if distance > change * (SAME + reach / STEP / 2) + NOISE:
            return None
    return time


def find_period(scan: PictureAt, probe: PictureAt, start: float, report: Report) -> float | None:
    """`scan` only ever goes forward, while `probe` looks closely at the likely periods."""
    origin, steps = round(start / STEP) * STEP + HEAD_START, round(LONGEST_PERIOD / STEP)
    first = previous = scan(origin)
    distances, tried = [0.0], 0
    for step in range(1, steps + 1):
        report(step, steps)
        picture = scan(origin + step * STEP)
        distances.append(_distance(first, picture))
        # How much a step changes, near the first frame or near this one.
        change, previous = max(distances[1], _distance(previous, picture)), picture
        before, lowest, after = [0, *distances][-3:]
        if step > 2 and before > lowest <= after and lowest < 0.8 * change + NOISE:
            again = _closest(probe, first, origin + (step - 1) * STEP, change)
            if again is not None and repeats(probe, origin - HEAD_START, again - origin):
                return round(again - origin, 4)
            if (tried := tried + 1) == MOST_CANDIDATES:
                break
    return None
