"""Redraw's first use, when its kernels are not yet compiled."""

import os
import subprocess
import sys

TURN = """
import numpy as np
from workbench.rotate import turn_frames
from workbench.rotate.redraw.kernels import choices, runs, search, slopes

turn_frames(np.full((9, 9, 4), 255, np.uint8), [0.1])
kernels = search.sweep, choices.list_choices, runs.find_runs, slopes.cut_corners
print(sum(len(each.stats.cache_misses) for each in kernels))
"""


def test_other_processes_compile_every_kernel_and_the_user_is_told_once(tmp_path):
    def run():
        environment = os.environ | {"WORKBENCH_CACHE": str(tmp_path)}
        done = subprocess.run(
            [sys.executable, "-c", TURN],
            env=environment,
            capture_output=True,
            text=True,
            check=True,
        )
        return int(done.stdout), "Preparing Redraw" in done.stderr

    assert [run(), run()] == [(0, True), (0, False)]
