"""The debugger, ten minutes into a game: python -m tests.benchmarks.debugger CART..."""

import random
import sys
from itertools import islice
from pathlib import Path

import numpy as np

from tests.benchmarks.console import MINUTE, playing, timed
from workbench.console import Launch
from workbench.console.debugging import Bits, DescribeStop, ListVariables, Mention, Place
from workbench.console.kinds import resolve
from workbench.recordings.history import History
from workbench.recordings.tape import Tape
from workbench.runner import Runner
from workbench.runner.debug.debuggee import Debuggee
from workbench.runner.debug.stepping import Stride
from workbench.runner.run import Run


def step_seconds(debuggee, place):
    """Each step includes its stack and its picture. The walk starts at a frame's edge."""

    def step(place, stride, forwards):
        place = debuggee.step(place, stride, forwards).place
        debuggee.ask(DescribeStop(), place)
        return place

    chance, times = random.Random(1), []
    place = step(place, Stride.INTO, True)
    for _ in range(200):
        move = place, chance.choice(list(Stride)), chance.random() < 0.5
        place, seconds = timed(lambda move=move: step(*move))
        times.append(seconds)
    return times


def playing_cost(runner, launch):
    """Return the time of a machine that can be debugged, over that of one that cannot."""
    machines, seconds = [runner.load(launch, each) for each in (False, True)], np.zeros(2)
    inputs = playing()
    for _ in range(60):
        batch = list(islice(inputs, 100))
        seconds += [sum(step.seconds for step in each.play(batch)) for each in machines]
    return seconds[1] / seconds[0]


def measure(runner, launch):
    run = Run(runner, History(Tape.blank(launch)), None)
    inputs = playing()
    while len(run.history) < 10 * MINUTE and not run.history.ending:
        run.add(run.play(list(islice(inputs, 20))))
    debuggee, end = Debuggee(run), Place(len(run.history) - 1)
    work, steps = run.pool.current.work, step_seconds(debuggee, Place(end.frame - 100))
    fields = [each.expression for each in debuggee.ask(ListVariables(search="."), end)]
    names = "never_written", *random.Random(2).sample(fields, min(len(fields), 6))
    targets = [Bits(0xFFFF), *map(Mention, names)]
    writes = [timed(lambda each=each: debuggee.last_write(each, end))[1] for each in targets]
    print(
        f"| {launch.path.name} | {end.frame + 1:,} | {work:.1f} s "
        f"| {np.median(steps):.3f}; {max(steps):.3f} s "
        f"| {np.median(writes):.1f}; {max(writes):.1f} s "
        f"| {playing_cost(runner, launch):.2f} |",
        flush=True,
    )


def main():
    print("| Cart | Frames | Work | A step: median; worst | A last write | Cost in play |")
    for name in sys.argv[1:]:
        with Runner() as runner:
            measure(runner, resolve(Launch(Path(name))))


if __name__ == "__main__":
    main()
