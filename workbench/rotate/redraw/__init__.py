"""Redraw: recognises what was drawn in a sprite, and draws it again at another angle.

docs/redraw.md explains the method.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from workbench.progress import Report
from workbench.rotate.redraw.first_use import wait_for_kernels
from workbench.rotate.shearing import QUARTERS, fold_forwards, quarter_turns
from workbench.rotate.sprite import Patch, Pose, Sprite


def redraw(frames: Sequence[Sprite], pose: Pose, report: Report) -> Iterator[Patch]:
    """Yield each frame's sources. The pose's scale must be from 0.5 to 2."""
    quarters, rest = fold_forwards(pose.angle)
    if not rest and pose.scale == 1:
        return (quarter_turns(frame, pose, pose.on_pixel) for frame in frames)
    wait_for_kernels(report)
    # Importing the compiler takes a third of a second, which the window's start cannot spare.
    from workbench.rotate.redraw.turning import solve_frames

    turned = solve_frames(frames, replace(pose, angle=rest), report)
    return map(QUARTERS[quarters].apply, turned)
