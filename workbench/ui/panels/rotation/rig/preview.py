"""A rig's picture at once. What a slow method has not turned yet is refined after a pause."""

from collections.abc import Sequence

from imgui_bundle import imgui

from workbench.jobs import Latest
from workbench.pixels.animation import AlphaPalette
from workbench.progress import Report
from workbench.rotate.methods import Method
from workbench.rotate.rig.puppet import Puppet
from workbench.rotate.rig.render import Rendered, Renderer
from workbench.rotate.sprite import Pose
from workbench.ui.memo import Memo
from workbench.ui.state import Workspace

# Seconds for which a drag must rest.
PAUSE = 0.08


class RigPreview:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.refining: Latest[bool] = Latest()
        self._renderer: Memo[Renderer] = Memo()
        self._frames: Memo[dict[int, Rendered]] = Memo()
        self._asked_at: Memo[float] = Memo()

    def frame(
        self, puppet: Puppet, method: Method, pose: Pose, frame: int, playing: Sequence[int]
    ) -> tuple[Rendered, AlphaPalette]:
        """`playing` are the frames that will be wanted soon."""
        renderer = self._renderer.get((puppet.art, method), lambda: Renderer(puppet.art, method))
        request = puppet, method, pose, playing
        frames = self._frames.get(request[:3], dict)

        def refine(report: Report) -> bool:
            for number in frame, *playing:
                if not (number in frames and frames[number].is_exact):
                    frames[number] = renderer.render(puppet, pose, puppet.postures(number), report)
                    self._workspace.wake()
            return True

        self.refining.collect()
        if frame not in frames:
            quick = renderer.render(puppet, pose, puppet.postures(frame), hurried=True)
            frames.setdefault(frame, quick)
        rested = imgui.get_time() - self._asked_at.get(request, imgui.get_time)
        if not (shown := frames[frame]).is_exact:
            self.refining.abandon(request)
            if imgui.is_mouse_down(0) and rested < PAUSE:
                self._workspace.animate()
            elif self.refining.pending is None:
                self.refining.ask_again()
                self.refining.want(request, lambda: self._workspace.start("", refine))
        return shown, renderer.paints.palette
