"""Times carts on our PICO-8 engine and on a libretro core, such as FAKE-08.

    python -m tests.benchmarks.peer CORE.so CART... (or @FILE, with an argument on each line)

Both play the same number of the cart's own frames, idle and then under scripted buttons, making
the picture and the sound. Frame 0, with loading and `_init`, is left out; JIT compilation is not.
A frame that overruns counts once, with the time of all the steps that it took us. The core gets
two calls for a frame of a 30 fps main loop, and one for a 60 fps frame or a `flip()`. Runs on
which the core hangs, fails or stops drawing are listed, and left out of the mean.
"""

import argparse
import hashlib
import json
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.benchmarks.libretro import WATCHED_FRAMES, Clock, CoreError, Plan, time_core
from tests.benchmarks.plot import plot
from workbench.console import Inputs, Launch
from workbench.errors import WorkbenchError
from workbench.files import write_atomic
from workbench.formats.cart import load_cart
from workbench.formats.p8 import write_p8
from workbench.machines.pico8.machine import Pico8
from workbench.machines.pico8.program import Program

LEFT, RIGHT, UP, DOWN, BUTTON_O, BUTTON_X = (1 << bit for bit in range(6))
# Each is held for ten frames: get past a title screen, then move about.
SCRIPTS = {
    "idle": (0,),
    "buttons": (
        *(0, BUTTON_X | BUTTON_O, 0, BUTTON_X | DOWN, 0, BUTTON_O),
        *(RIGHT, RIGHT | BUTTON_O, UP, LEFT, LEFT | BUTTON_X, DOWN),
    ),
}
HOLD_FRAMES = 10
FEWEST_FRAMES = 30
MOST_STEPS_A_FRAME = 600
# Below this, a frame is mostly fixed costs.
HEAVY_MS = 0.3

WATCH_FLIP = """
local api, seen = ...
local flip = api.flip
function api.flip() seen.flip = true return flip() end
"""


class Watcher:
    """Tells whether a step finished one of the cart's frames, and whether by calling `flip`."""

    def __init__(self, path: Path) -> None:
        self.machine = Pico8(Launch(path), adjust=self._watch_flip)
        self._watched: Program | None = None
        self.finished = False

    def _watch_flip(self, program: Program) -> None:
        self._seen = program.sandbox.table()
        program.sandbox.lua.execute(WATCH_FLIP, program.api, self._seen)

    def before_step(self) -> None:
        self._seen.flip = self.finished = False
        if self.machine.program is not self._watched:
            self._watched = self.machine.program
            run = self._watched.frame

            def frame(buttons: int) -> tuple[bytes, bool, int, float]:
                result = run(buttons)
                self.finished = result[0] != b"overrun"
                return result

            self._watched.frame = frame

    def core_calls(self, rate: int) -> int:
        return 1 if self._seen.flip or rate == 60 else 2


def time_ours(
    path: Path, script: tuple[int, ...], frames: int, clock: Clock
) -> tuple[list[float], Plan]:
    """Return the seconds that each frame takes, and the plan for doing the same on the core."""
    watcher = Watcher(path)
    seconds: list[float] = []
    plan: list[tuple[int, int]] = []
    pictures: set[bytes] = set()
    for index in range(frames):
        inputs, spent = Inputs(script[index // HOLD_FRAMES % len(script)]), 0.0
        for _ in range(MOST_STEPS_A_FRAME):
            watcher.before_step()
            start = clock()
            frame = watcher.machine.step(inputs)
            spent += clock() - start
            if watcher.finished or frame.ended or watcher.machine.host.menu.is_open:
                break
        else:
            raise WorkbenchError("never finishes a frame")
        if frame.fault:
            raise WorkbenchError(f"fails on our engine: {frame.fault}")
        if frame.ended:
            break
        seconds.append(spent)
        plan.append((inputs.buttons, watcher.core_calls(frame.rate)))
        if index >= frames - WATCHED_FRAMES:
            pictures.add(frame.pixels.tobytes())
    if len(plan) < min(frames, FEWEST_FRAMES):
        raise WorkbenchError("ends early")
    return seconds, Plan(plan, animated=len(pictures) > WATCHED_FRAMES // 2)


class Peer:
    """The core, with its earlier timings of the very same work if there is a cache file."""

    def __init__(self, core: Path, clock: Clock, cache: Path | None) -> None:
        self.core, self.clock, self.cache = core, clock, cache
        self.identity = hashlib.sha256(core.read_bytes()).hexdigest(), clock.__name__
        self.known: dict[str, list[float] | str] = {}
        if cache and cache.exists():
            self.known = json.loads(cache.read_bytes())

    def time(self, path: Path, plan: Plan) -> list[float]:
        # Includes are expanded here, so that both sides run the same code.
        cart = load_cart(path)
        data = write_p8(cart.rom, cart.code)
        key = hashlib.sha256(data + repr((self.identity, plan)).encode()).hexdigest()
        if key not in self.known:
            try:
                self.known[key] = time_core(self.core, path, data, plan, self.clock)
            except CoreError as error:
                self.known[key] = f"the peer {error}"
            if self.cache:
                write_atomic(self.cache, json.dumps(self.known).encode())
        result = self.known[key]
        if isinstance(result, str):
            raise CoreError(result)
        return result


@dataclass(frozen=True)
class Timing:
    mean_ms: float
    p99_ms: float

    @classmethod
    def of(cls, seconds: list[float]) -> "Timing":
        later = np.array(seconds[1:]) * 1000
        return cls(float(later.mean()), float(np.percentile(later, 99)))

    def __str__(self) -> str:
        return f"{self.mean_ms:.3f} | {self.p99_ms:.3f}"


@dataclass
class Row:
    name: str
    ours: Timing | None = None
    peer: Timing | None = None
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.peer.mean_ms / self.ours.mean_ms if self.ours and self.peer else 0.0

    def __str__(self) -> str:
        verdict = self.note.replace("|", "\\|") or f"{self.ratio:.2f}x"
        return f"| {self.name} | {self.ours or '|'} | {self.peer or '|'} | {verdict} |"


def compare(path: Path, script: str, frames: int, peer: Peer) -> Row:
    row = Row(f"{path.name}, {script}")
    try:
        seconds, plan = time_ours(path, SCRIPTS[script], frames, peer.clock)
        row.ours = Timing.of(seconds)
        row.peer = Timing.of(peer.time(path, plan))
    except (WorkbenchError, CoreError) as error:
        row.note = str(error)
    return row


def summary(rows: list[Row]) -> str:
    both = [row for row in rows if row.peer]
    heavy = [row for row in both if row.peer and row.peer.mean_ms > HEAVY_MS]
    p99s = [(row.ours.p99_ms, row.name) for row in rows if row.ours]
    lines = ["| What | Measured | Target |", "|---|---|---|"]
    lines.append(f"| Runs that both finished | {len(both)} of {len(rows)} | |")
    if heavy:
        mean = statistics.geometric_mean(row.ratio for row in heavy)
        worst = min(heavy, key=lambda row: row.ratio)
        among = f"the {len(heavy)} runs where the peer needs over {HEAVY_MS} ms"
        lines.append(f"| Geometric mean over {among} | {mean:.2f}x | 5x |")
        lines.append(f"| Lowest of those ({worst.name}) | {worst.ratio:.2f}x | 1.2x |")
    if p99s:
        lines.append(f"| Our highest p99 ({max(p99s)[1]}) | {max(p99s)[0]:.2f} ms | |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        fromfile_prefix_chars="@",
    )
    parser.add_argument("core", type=Path, help="a libretro core that plays PICO-8 carts")
    parser.add_argument("carts", type=Path, nargs="+")
    parser.add_argument("--frames", type=int, default=300)
    parser.add_argument("--only", choices=SCRIPTS, help="run just one of the two scripts")
    parser.add_argument("--cpu-time", action="store_true", help="steadier on a busy machine")
    parser.add_argument("--cache", type=Path, help="a JSON file that keeps the core's timings")
    parser.add_argument("--plot", type=Path, help="an SVG file to draw every run in")
    options = parser.parse_args()
    if options.frames < 2:
        parser.error("--frames must be at least 2")
    clock = time.thread_time if options.cpu_time else time.perf_counter
    peer = Peer(options.core, clock, options.cache)
    print("| Cart | Ours, mean ms | p99 | Peer, mean ms | p99 | Speed-up |")
    print("|---|--:|--:|--:|--:|--:|", flush=True)
    rows = []
    for path in options.carts:
        for script in [options.only] if options.only else SCRIPTS:
            rows.append(compare(path, script, options.frames, peer))
            print(rows[-1], flush=True)
    print(f"\n{summary(rows)}")
    if options.plot:
        times = [(row.peer.mean_ms, row.ours.mean_ms) for row in rows if row.peer]
        options.plot.write_text(plot(times, HEAVY_MS), "utf-8")


if __name__ == "__main__":
    main()
