"""Compile time and memory over a long run: python -m tests.benchmarks.engine [CART...]

Without a cart, the bundled one is used, with its code repeated up to PICO-8's token limit.
"""

import itertools
import math
import sys
import time
from pathlib import Path

from tests.benchmarks.peer import SCRIPTS
from workbench.console import Inputs, Launch
from workbench.formats.cart import load_cart
from workbench.machines.pico8.machine import Pico8
from workbench.p8lua.compiler import compile_cart
from workbench.p8lua.limits import LIMITS
from workbench.p8lua.tokens import count_tokens
from workbench.resources import asset

FRAMES, WARM_UP = 100_000, 10_000
FRAMES_PER_PRESS = 10


def resident_megabytes() -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1024


def measure(path: Path) -> None:
    machine = Pico8(Launch(path))
    code = load_cart(path).code
    code = b"do %s\nend\n" % code * math.ceil(LIMITS.tokens / count_tokens(code))
    start = time.perf_counter()
    main, problem = machine.program.rt.load(compile_cart(code).lua, b"=copy")
    seconds = time.perf_counter() - start
    assert main, problem
    print(f"| {path.name}: compile {count_tokens(code):,} tokens | {seconds:.2f} s | 0.5 s |")

    machine, readings = Pico8(Launch(path)), []
    presses = itertools.cycle(SCRIPTS["buttons"])
    for number in range(1, FRAMES + 1):
        if number % FRAMES_PER_PRESS == 1:
            inputs = Inputs(next(presses))
        frame = machine.step(inputs)
        assert not frame.ended, frame.fault
        if number % WARM_UP == 0:
            readings.append(resident_megabytes())
    growth = f"{readings[0]:.0f} MB, then {readings[-1]:.0f} MB"
    print(f"| {path.name}: memory at frames {WARM_UP:,} and {FRAMES:,} | {growth} | flat |")


def main() -> None:
    print("| What | Measured | Target |\n|---|---|---|")
    for path in map(Path, sys.argv[1:] or [asset("sun_skimmer.p8")]):
        measure(path)


if __name__ == "__main__":
    main()
