"""The runner and the history: python -m tests.benchmarks.console [CART [MINUTES [no-fork]]]

The cart is Cold Sun Surf if ../shared has it, and otherwise the bundled one. Memory is read from
/proc. With `no-fork`, machines are parked as they are on Windows.
"""

import os
import random
import sys
import time
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from workbench.console import Inputs, Launch
from workbench.console.debugging import TraceFrame
from workbench.console.kinds import resolve
from workbench.progress import unreported
from workbench.recordings.history import History
from workbench.recordings.tape import Tape
from workbench.resources import asset
from workbench.runner import Runner, loading, process
from workbench.runner.run import Run

COLD_SUN_SURF = Path(__file__).parents[3] / "shared/originals/cold_sun_surf_annotated.p8"
MINUTE = 30 * 60


def playing():
    """Steer at random, and start a new round every ten seconds."""
    chance = random.Random(1)
    while True:
        yield Inputs(32)
        for _ in range(23):
            yield from [Inputs(chance.choice([0, 1, 2, 16, 17, 18]))] * 13


def timed(work):
    started = time.perf_counter()
    result = work()
    return result, time.perf_counter() - started


def row(what, measured):
    print(f"| {what} | {measured} |", flush=True)


def start_up(launch):
    with Runner() as runner:
        next(runner.load(launch).play([Inputs()]))


def headless(launch):
    start_up(launch)
    seconds = min(timed(lambda: start_up(launch))[1] for _ in range(3))
    row("Process start to first frame, kernels cached", f"{seconds:.2f} s")
    with Runner() as runner:
        steps = runner.load(launch).play(islice(playing(), 2 * MINUTE))
        times, total = timed(lambda: np.array([step.seconds for step in steps]))
    row("The machine's time a frame, mean", f"{times.mean() * 1e3:.3f} ms")
    row("The same, 99th percentile", f"{np.percentile(times, 99) * 1e3:.2f} ms")
    row("A frame through the runner, headless", f"{total / len(times) * 1e3:.3f} ms")


def megabytes(runner):
    """Return the memory of the runner's processes, with each shared page counted once."""
    total = 0
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getsid(int(folder.name)) == runner.pid:
                total += int((folder / "smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return total / 1024


def with_history(runner, launch, minutes):
    run, times, chance = Run(runner, History(Tape.blank(launch)), None), [], random.Random(2)
    for number, inputs in enumerate(islice(playing(), minutes * MINUTE)):
        times.append(timed(lambda each=inputs: run.add(run.play([each])))[1])
        # The window polls twice for each frame of a 30 fps cart.
        for _ in range(2):
            run.pool.do_chore()
        if number == 100:
            alone = megabytes(runner)
    history, end = run.history, len(run.history)
    assert not history.ending
    figures = (f"{each * 1e3:.2f}" for each in np.percentile(times, [50, 99.9]))
    row("A frame as in the window: median; 99.9th percentile", f"{'; '.join(figures)} ms")
    row("Work in the whole run", f"{run.pool.current.work:.0f} s")
    row("Parked machines", f"{len(run.pool.parking.parked)}, {megabytes(runner) - alone:.0f} MB")
    stops = sorted([0, end, *(each.position for each in run.pool.parking.parked)])
    widest = max(np.diff(stops)) / end * run.pool.current.work
    row("The most work between two of them, as play ends", f"{widest:.2f} s")
    row("History", f"{history.size / 2**20:.0f} MiB, {end - history.first_still:,} pictures")
    # Without fork a seek uses a machine up, and making another replays the whole run.
    seeks = 20 if process.CAN_FORK else 8
    for where, first in ("the last minute", end - MINUTE), ("the whole run", 1):
        for what, work in ("Resuming", run.seek), ("Tracing", partial(run.ask, TraceFrame())):
            times = []
            for _ in range(seeks):
                times.append(timed(partial(work, chance.randrange(first, end)))[1])
                while run.pool.has_chore:
                    run.pool.do_chore()
            row(
                f"{what} in {where}: median; worst of {seeks}",
                f"{np.median(times):.2f}; {max(times):.2f} s",
            )
    back = [timed(partial(run.ask, TraceFrame(), end // 2 - n))[1] for n in range(21)]
    row("Each of 20 steps back, traced: worst", f"{max(back[1:]):.2f} s")
    row(
        "Parked machines after all that",
        f"{len(run.pool.parking.parked)}, {megabytes(runner) - alone:.0f} MB",
    )
    assert run.pool.divergence is None
    row("Reloading", f"{timed(lambda: loading.reload(run, launch, unreported))[1]:.0f} s")


def main():
    default = COLD_SUN_SURF if COLD_SUN_SURF.exists() else asset("sun_skimmer.p8")
    launch = resolve(Launch(Path(sys.argv[1]) if sys.argv[1:] else default))
    process.CAN_FORK &= "no-fork" not in sys.argv
    print(f"| {launch.path.name} | Measured |\n|---|---|")
    headless(launch)
    with Runner() as runner:
        with_history(runner, launch, int(sys.argv[2]) if sys.argv[2:] else 60)


if __name__ == "__main__":
    main()
