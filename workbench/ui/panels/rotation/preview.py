"""One method's picture for the sliders as they are, without ever making the window wait."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from workbench.jobs import Job, Latest
from workbench.pixels.animation import AlphaPalette
from workbench.progress import Report
from workbench.rotate.methods import METHODS, Method
from workbench.rotate.rig.puppet import Puppet
from workbench.rotate.selection import Clip
from workbench.rotate.shearing import QUARTERS, fold_forwards
from workbench.rotate.sprite import Patch, Pose
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation.rig.preview import RigPreview
from workbench.ui.state import Workspace

# Sprites of up to this many pixels are turned on the window's thread: by a method that a cart
# could run, and by one that smooths first.
QUICK_TO_SAMPLE, QUICK_TO_SMOOTH = 192**2, 80**2
# If a result takes less than this many seconds, the last one stays on show until the next comes.
BRIEF = 0.09
LONG_WAIT = 0.5
KEPT_PIXELS = 2**25

WantedTurn = tuple[Clip, Method, Pose]


@dataclass(frozen=True, eq=False)
class Shown:
    colours: Patch
    palette: AlphaPalette
    # Where each pixel came from, if the rig `is_plain`.
    sources: Patch | None = None


class Preview:
    """Gives a method's picture at once.

    A slow method runs on a thread. Meanwhile a quick one stands in for it.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        # Whether the last picture given was the method's own, for the pose that was asked for.
        self.exact = True
        self._quick: Memo[Patch] = Memo()
        self._shown: Memo[Patch] = Memo()
        self._coloured: Memo[Shown] = Memo()
        self._rig = RigPreview(workspace)
        self._latest: Latest[list[Patch]] = Latest()
        self._kept: dict[WantedTurn, list[Patch]] = {}
        self._last: tuple[WantedTurn, int] | None = None
        self._quarters = 0
        self._seconds = 1.0

    @property
    def waiting(self) -> bool:
        """Whether a stand-in has been on show for long enough to need explaining."""
        pending = self._latest.pending or self._rig.refining.pending
        if self.exact or not isinstance(pending, Job):
            return False
        self._workspace.animate()
        return pending.age > LONG_WAIT

    def picture(
        self,
        puppet: Puppet,
        frames: Sequence[int],
        frame: int,
        method: Method,
        pose: Pose,
        spinning: bool,
    ) -> Shown:
        """Return the best picture that is at hand of one of the `frames` that are playing."""
        if puppet.rig.is_plain:
            sprite = puppet.clip.frames[frame]
            sources = self.sources(puppet.clip, frame, method, pose, spinning)
            return self._coloured.get(
                sources, lambda: Shown(sources.coloured(sprite), sprite.palette, sources)
            )
        rendered, palette = self._rig.frame(puppet, method, pose, frame, frames)
        self.exact = rendered.is_exact
        return self._coloured.get(rendered, lambda: Shown(rendered.picture, palette))

    def sources(self, clip: Clip, frame: int, method: Method, pose: Pose, spinning: bool) -> Patch:
        """While `spinning`, every result is worth finishing, since its angle comes round again."""
        pixels = clip.size[0] * clip.size[1] * pose.scale**2
        self.exact = True
        # Smoothing is quick only while its enlargement of the frame is kept, as of a still.
        smooths_quickly = pixels * min(len(clip.frames), 3) <= QUICK_TO_SMOOTH
        if method.sample and (pixels <= QUICK_TO_SAMPLE if method.function else smooths_quickly):
            return self._turn_now(clip, frame, method, pose)
        # Redraw makes the other three quarters of a turn from the first.
        quarters, rest = (0, pose.angle) if method.sample else fold_forwards(pose.angle)
        request = clip, method, replace(pose, angle=rest)
        self._collect()
        if request not in self._kept:
            self.exact = False
            pending = self._latest.pending
            brief = max(self._seconds, pending.age if isinstance(pending, Job) else 0) < BRIEF
            self._start(request, quarters, patient=spinning or brief)
            if brief and self._last and self._last[0][:2] == request[:2]:
                request, quarters = self._last
            else:
                stand_in = METHODS["cleanedge" if smooths_quickly else "tline"]
                return self._turn_now(clip, frame, stand_in, pose)
        self._last, turned = (request, quarters), self._kept[request][frame]
        return self._shown.get((turned, quarters), lambda: QUARTERS[quarters].apply(turned))

    def _turn_now(self, clip: Clip, frame: int, method: Method, pose: Pose) -> Patch:
        sprite = clip.frames[frame]
        return self._quick.get((sprite, method, pose), lambda: method.turn(sprite, pose))

    def _start(self, request: WantedTurn, quarters: int, patient: bool) -> None:
        clip, method, pose = request

        def work(report: Report) -> list[Patch]:
            started = time.perf_counter()
            turned = [each.cropped() for each in method.turn_all(clip.frames, pose, report)]
            # Redraw takes no time at an angle of 0, so that is no guide to the next wait.
            self._seconds = time.perf_counter() - started if pose.angle else self._seconds
            return turned

        if not patient:
            self._latest.abandon(request)
        if self._latest.pending is None:
            self._quarters = quarters
            self._latest.ask_again()
        self._latest.want(request, lambda: self._workspace.start("", work))

    def _collect(self) -> None:
        latest = self._latest
        if not (latest.collect() and latest.value and isinstance(latest.answered, tuple)):
            return
        request: WantedTurn = latest.answered
        self._kept = {key: each for key, each in self._kept.items() if key[0] is request[0]}
        size = sum(each.cells.size for each in latest.value)
        for key in list(self._kept)[: -min(KEPT_PIXELS // size + 1, 256)]:
            del self._kept[key]
        self._kept[request], self._last = latest.value, (request, self._quarters)
