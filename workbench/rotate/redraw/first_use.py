"""Compiles Redraw's kernels into the cache, in two other processes.

That takes about half as long as one would, and leaves the window's thread free meanwhile.
"""

import logging
import subprocess
import time
from functools import cache
from pathlib import Path
from threading import Lock

from workbench.children import start_child
from workbench.kernel_cache import lacks_cached
from workbench.progress import Report

LABEL = "Preparing Redraw, this once"
KERNELS = Path(__file__).parent / "kernels"
# Each of these modules is the last that one of the processes compiles.
PARTS = "search", "choices"
# The compiler tells nothing of its progress, so that goes by the clock.
TICK, USUAL_TICKS = 0.05, 75

_starting = Lock()


def needs_compiling() -> bool:
    return any(lacks_cached(KERNELS / f"{part}.py") for part in PARTS)


@cache
def _compilers() -> list["subprocess.Popen[bytes]"]:
    compilers = []
    for part in PARTS:
        if lacks_cached(KERNELS / f"{part}.py"):
            compiler, channel = start_child(f"{__package__}.compiler", part)
            channel.close()
            compilers.append(compiler)
    return compilers


def compile_kernels(report: Report) -> None:
    """Start the processes, unless that was done before, and wait for them.

    If one fails, or the cache cannot be written, each kernel is compiled at its first call.
    """
    with _starting:
        compilers = _compilers()
    ticks = 0
    while any(each.poll() is None for each in compilers):
        report(ticks, max(USUAL_TICKS, ticks + 10))
        time.sleep(TICK)
        ticks += 1


def wait_for_kernels(report: Report) -> None:
    """Like `compile_kernels`, for a user who is waiting for a picture, and is told why."""
    if not _compilers.cache_info().currsize and needs_compiling():
        logging.getLogger(__name__).warning("%s: it takes a few seconds", LABEL)
    compile_kernels(lambda *_: report(0, 1))
