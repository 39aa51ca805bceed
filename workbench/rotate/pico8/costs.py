"""What each method costs a cart, found by running the exported Lua. Cycles are an estimate."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.p8lua.limits import CodeSize
from workbench.progress import Report, unreported
from workbench.rotate.methods import METHODS
from workbench.rotate.pico8.live_lua import live_routine
from workbench.rotate.pico8.lua import Routine, literal
from workbench.rotate.pico8.packed_lua import packed_routine
from workbench.rotate.reel import turn_reel
from workbench.rotate.rig.puppet import puppet_of
from workbench.rotate.setups import Setup
from workbench.rotate.sheet import Sheet

BAKED = "baked"
ANGLES = [step / 16 for step in range(16)]
# Where every free rotation is at or near its highest cost.
PIVOT_MAP_ANGLES = [0.375]
PIVOT_MAP_SIDE = 9
# The costliest call that PICO-8's numbers allow takes about 40 frames.
FRAME_LIMIT = 100 * len(ANGLES)

# Runs a cart to its end, for at most so many frames, and returns the lines that it printed.
RunCart = Callable[[Path, int], list[str]]


@dataclass(frozen=True)
class Cost:
    size: CodeSize
    # The share of a 60 fps frame that one call takes at the costliest of ANGLES.
    share: float
    tiles: int

    def share_at(self, rate: int) -> float:
        return self.share * rate / 60

    @property
    def space(self) -> str:
        return f"{self.tiles or 'no'} tile{'s' * (self.tiles != 1)}"


# By method key, and BAKED. A method that cannot go into a cart has the reason instead.
Costs = dict[str, Cost | str]


def routine_for(key: str, sheet: Sheet, setup: Setup) -> Routine:
    """Return the Lua to measure.

    `key` is a method's, or BAKED for the frames of the setup's own method.
    """
    if key == BAKED:
        return packed_routine(turn_reel(puppet_of(sheet, setup), setup, True), sheet, setup)
    return live_routine(sheet, replace(setup, method=METHODS[key]))


def measure(run: RunCart, routine: Routine, angles: Sequence[float] = ANGLES) -> float:
    """Return the largest share of a 60 fps frame that one call takes at any of the angles."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "measure.p8")
        path.write_bytes(routine.cart("measure", angles=",".join(map(literal, angles))))
        return max(map(float, run(path, FRAME_LIMIT)))


def costed(setup: Setup) -> Setup:
    """Reset what does not bear on the costs, so that equal setups have equal costs."""
    return replace(setup, angle=0, position=(64, 64))


def compare_costs(run: RunCart, sheet: Sheet, setup: Setup, report: Report = unreported) -> Costs:
    keys = [*(key for key, method in METHODS.items() if method.function), BAKED]
    costs: Costs = {}
    for done, key in enumerate(keys):
        report(done, len(keys))
        try:
            routine = routine_for(key, sheet, costed(setup))
        except WorkbenchError as error:
            costs[key] = str(error)
        else:
            share = measure(run, routine)
            costs[key] = Cost(routine.size, share, routine.tiles)
    return costs


def pivot_places(side: int) -> list[float]:
    """Return the map's pivots along one side of the sprite, from edge to edge."""
    return [float(round(side * n / (PIVOT_MAP_SIDE - 1))) for n in range(PIVOT_MAP_SIDE)]


def pivot_costs(
    run: RunCart, sheet: Sheet, setup: Setup, report: Report = unreported
) -> NDArray[np.float64]:
    """Return the method's share of a 60 fps frame at each of `pivot_places`, indexed `[y, x]`."""
    key = setup.method.key if setup.method.function else BAKED
    columns, rows = map(pivot_places, setup.size)
    shares: list[float] = []
    for pivot in ((x, y) for y in rows for x in columns):
        report(len(shares), len(rows) * len(columns))
        routine = routine_for(key, sheet, replace(costed(setup), pivot=pivot))
        shares.append(measure(run, routine, PIVOT_MAP_ANGLES))
    return np.reshape(shares, (len(rows), len(columns)))
