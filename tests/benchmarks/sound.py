"""Times the PICO-8 sound engine: python -m tests.benchmarks.sound"""

import struct
import time
from collections.abc import Callable

import numpy as np

from workbench.machines.pico8.sound.synth import Synth

FRAME = 735
ALL_FILTERS = 4 + 8 + 24 + 72


def busy_synth(waves: tuple[int, ...], filters: int = 0) -> Synth:
    """Loop a fast tune, with every effect in it, on a channel for each wave."""
    ram = np.zeros(0x10000, np.uint8)
    synth = Synth(ram)
    for channel, wave in enumerate(waves):
        notes = [(12 + 7 * n % 36) | wave << 6 | (3 + n % 5) << 9 | n % 8 << 12 for n in range(32)]
        address = 0x3200 + 68 * channel
        ram.data[address : address + 68] = struct.pack("<32H4B", *notes, filters, 8, 0, 32)
        synth.sfx(channel, channel)
    return synth


def microseconds(action: Callable[[int], object], repeats: int = 5000) -> float:
    action(FRAME)
    start = time.thread_time()
    for _ in range(repeats):
        action(FRAME)
    return (time.thread_time() - start) / repeats * 1e6


def main() -> None:
    band = (0, 3, 5, 6)
    rows = [
        ("four busy channels", busy_synth(band).render, "25 us"),
        ("the same with four filters on", busy_synth(band, ALL_FILTERS).render, ""),
        ("four busy channels, skipped", busy_synth(band).skip, ""),
        ("silence", busy_synth(()).render, "2 us"),
    ]
    print("| Sound, one frame at 30 fps | Measured | Target |\n|---|---|---|")
    for name, action, target in rows:
        print(f"| {name} | {microseconds(action):.1f} us | {target} |")


if __name__ == "__main__":
    main()
