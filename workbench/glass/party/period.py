"""Finds the time after which an effect repeats, by comparing its pictures."""

from collections.abc import Callable, Sequence
from itertools import chain, count, islice, pairwise, starmap
from statistics import median_low

import numpy as np
from numpy.typing import NDArray

from workbench.progress import Report

Picture = NDArray[np.uint8]
PictureAt = Callable[[float], Picture]

# Just over 20π, the period of sin(t / 10).
LONGEST_PERIOD = 64
# Three frames of a C++ entry, so that one which counts its frames is met exactly.
STEP = 1 / 20
# Many effects are blank or still at first. Of these steps, the one that changes most is matched.
OPENING_STEPS = 24
MOST_CANDIDATES = 24
# Two frames are the same if they differ by this share of what one step changes, plus NOISE.
SAME, NOISE = 0.03, 0.01


def _distance(first: Picture, second: Picture) -> float:
    return float((np.maximum(first, second) - np.minimum(first, second)).sum()) / first.size


class _Samples:
    """A few moments of a loop, each with its picture and how much a step changes that."""

    def __init__(self, picture_at: PictureAt, start: float, seconds: float) -> None:
        self._picture_at, self.pictures, changes = picture_at, dict[float, Picture](), []
        for step in sorted({round(seconds * share / STEP) for share in (0, 0.23, 0.52, 0.81)}):
            moment = start + step * STEP
            self.pictures[moment] = picture_at(moment)
            changes.append(_distance(self.pictures[moment], picture_at(moment + STEP)))
        self.changes = np.array(changes)

    def distances(self, delays: Sequence[float]) -> NDArray[np.float64]:
        """Compare each moment with what comes so much later. Returns a row for each delay."""
        # In order of time, since a C++ entry has to start again to go back.
        wanted = sorted(
            (moment + delay, moment, delay) for moment in self.pictures for delay in delays
        )
        found = {
            (moment, delay): _distance(self.pictures[moment], self._picture_at(time))
            for time, moment, delay in wanted
        }
        return np.array([[found[moment, delay] for moment in self.pictures] for delay in delays])

    def are_same(self, distances: NDArray[np.float64], slack: float = 0) -> bool:
        # The mean is used, since one of the moments may be still.
        return bool((distances <= (SAME + slack) * self.changes.mean() + NOISE).all())


def repeats(picture_at: PictureAt, start: float, seconds: float) -> bool:
    samples = _Samples(picture_at, start, seconds)
    return samples.are_same(samples.distances([seconds]))


def _refined(picture_at: PictureAt, start: float, guess: float) -> float | None:
    """Return the period that is within a step of this guess, if there is one."""
    samples = _Samples(picture_at, start, guess)
    for reach, slack in (STEP, 1), (STEP / 4, 0.4), (STEP / 16, 0.2), (STEP / 64, 0):
        delays = (guess + np.linspace(-reach, reach, 9)).tolist()
        distances = samples.distances(delays)
        totals = distances.sum(axis=1)
        best = median_low(np.flatnonzero(totals == totals.min()).tolist())
        if not samples.are_same(distances[best], slack):
            return None
        guess = delays[best]
    return round(guess, 4)


def find_period(scan: PictureAt, probe: PictureAt, start: float, report: Report) -> float | None:
    """`scan` only ever goes forward, while `probe` looks closely at the likely periods."""
    first, steps = round(start / STEP), round(LONGEST_PERIOD / STEP)
    pictures = (scan(step * STEP) for step in count(first))
    opening = list(islice(pictures, OPENING_STEPS))
    changes = list(starmap(_distance, pairwise(opening)))
    liveliest = int(np.argmax(np.minimum(changes[:-1], changes[1:]))) + 1
    distances, tried, origin = [0.0], 0, (first + liveliest) * STEP
    for step, picture in enumerate(chain(opening[liveliest + 1 :], islice(pictures, steps)), 1):
        report(min(step, steps), steps)
        distances.append(_distance(opening[liveliest], picture))
        before, lowest, after = [0, *distances[-3:]][-3:]
        # Half a step from the period, a picture differs by less than a whole step would make it.
        is_near = lowest < 0.8 * max(changes[liveliest - 1 : liveliest + 1]) + NOISE
        if step > 2 and before > lowest <= after and is_near:
            if period := _refined(probe, origin, (step - 1) * STEP):
                return period
            if (tried := tried + 1) == MOST_CANDIDATES:
                break
    return None
