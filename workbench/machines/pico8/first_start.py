"""Shares the first start's compiling among three processes, so that the picture comes sooner.

One helper compiles `print`, while this process compiles the rest of what most carts need at once.
The other, at a low priority, compiles the sound and all else. They leave their work in the cache.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from workbench.children import end_with_parent, lifeline
from workbench.kernel_cache import lacks_cached
from workbench.kernels import Kernel
from workbench.machines.luajit import luajit
from workbench.machines.pico8.graphics import display
from workbench.machines.pico8.graphics.api import KERNELS
from workbench.machines.pico8.graphics.kernels import memory, shapes, sprites, state, text
from workbench.machines.pico8.sound.kernels import mixer
from workbench.machines.pico8.sound.synth import Synth

NEEDED_AT_ONCE = (
    *(memory.peek, memory.poke, memory.pget, memory.sget, memory.mget, memory.fget),
    *(state.reset, state.cls, state.pal, state.reset_palettes, state.fillp),
    *(shapes.pset, shapes.line, shapes.figure, sprites.spr, sprites.sspr),
)


@cache
def load_kernels() -> None:
    """Return once a cart can draw. A kernel that is still missing is compiled at first use."""
    luajit()
    if not any(lacks_cached(Path(each.__file__ or "")) for each in (text, mixer)):
        _load_all()
        return
    printing = _start_helper("print")
    the_rest = _start_helper("all")
    if sys.platform != "win32":
        os.setpriority(os.PRIO_PROCESS, the_rest.pid, 19)
    _load(NEEDED_AT_ONCE)
    display.show(np.zeros(0x10000, np.uint8))
    printing.wait()


def _load(kernels: Iterable[Kernel]) -> list[object]:
    return [each.native for each in kernels]


def _load_all() -> None:
    Synth(np.zeros(0x10000, np.uint8)).music(0)
    _load(KERNELS)


def _start_helper(part: str) -> subprocess.Popen[bytes]:
    command, nowhere = [sys.executable, "-P", "-m", __name__, part], subprocess.DEVNULL
    return subprocess.Popen(command, stdin=lifeline(), stdout=nowhere, stderr=nowhere)


if __name__ == "__main__":
    end_with_parent(sys.stdin.fileno())
    gc.disable()
    if sys.argv[1] == "print":
        _load([text.print_text])
    else:
        _load_all()
