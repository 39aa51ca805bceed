"""Real time in a form that compiled Lua can afford to read on every pass of a loop."""

import os
import sys
import threading
import time
from functools import cache

import numpy as np
from numpy.typing import NDArray

from workbench.kernels import Pointer, kernel

TICKS_A_SECOND = 4


@cache
def ticker() -> NDArray[np.int32]:
    """Return one number that a thread keeps counting up. Time spent suspended is left out."""
    ticks = np.zeros(1, np.int32)

    def count() -> None:
        while True:
            time.sleep(1 / TICKS_A_SECOND)
            ticks[0] += 1

    def start() -> None:
        threading.Thread(target=count, daemon=True).start()

    start()
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=start)
    return ticks


@kernel("int", "int32_t*")
def read_ticks(ticks: Pointer) -> int:
    """Read the ticker.

    LuaJIT would lift a plain read out of the loop, even through a volatile pointer.
    """
    return int(ticks[0])
