"""The rig on a canvas, the way up that it was drawn: posed, or at rest for the other tools."""

import math
from dataclasses import replace

import numpy as np
from imgui_bundle import imgui

from workbench.pixels.animation import AlphaPalette
from workbench.pixels.quantize import Rgba
from workbench.rotate.rig.model import Pair
from workbench.rotate.rig.puppet import Puppet
from workbench.rotate.rig.reaching import limbs_above
from workbench.rotate.rig.render import PartCel, Rendered
from workbench.rotate.rig.shapes import on_lattice
from workbench.rotate.rig.tracks import Motion
from workbench.rotate.sprite import CLEAR, Bounds, Patch, Pose, enclosing, nearest
from workbench.ui import theme
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation.pictures import Follower, corner_note, picture_within
from workbench.ui.panels.rotation.rig import gestures
from workbench.ui.panels.rotation.rig.editor import JOINTS, LASSO, POINT, POSE, RigEditor
from workbench.ui.panels.rotation.rig.preview import RigPreview
from workbench.ui.theme import em
from workbench.ui.widgets.canvas import CanvasView

HINTS = {
    POSE: "Drag a part to turn it, or a ring to reach. Ctrl+drag moves a part.",
    JOINTS: "Drag a joint or a point. Drag a part to put it elsewhere.",
    LASSO: "Draw round a limb to make it a part.",
    POINT: "Click a place that your game needs to know, such as a muzzle.",
}
# The frame before and the frame after, in RGBA.
GHOSTS = {-1: (255, 143, 208, 70), 1: (90, 174, 255, 70)}
# In pixels of the picture.
MARGIN, LASSO_STEP = 3, 0.4
MOST_EDGES = 1500
SHADE = theme.rgb(0, 0.7)


class Board:
    def __init__(self, editor: RigEditor) -> None:
        self.editor, self.lab = editor, editor.lab
        self.canvas = Follower()
        self.canvas.shows_extent = False
        self.is_exact = True
        # The screen pixels that the canvas holds, counted from the pivot. A drag keeps them.
        self.bounds: Bounds = 0, 0, 1, 1
        self._preview = RigPreview(self.lab.workspace)
        self._heights: dict[str, int] = {}
        self._at_rest: Memo[Puppet] = Memo()
        self._radius: Memo[int] = Memo()
        self._seen: Memo[list[Bounds]] = Memo()
        self._picture: Memo[None] = Memo()
        self._edges: Memo[list[list[float]]] = Memo()
        self._inset = 0.0
        # Where the mouse has been since the button went down, from the pivot.
        self._trail: list[Pair] = []
        self._drag: gestures.Drag | None = None
        self._holds_handle = False

    @property
    def whole(self) -> Pose:
        return Pose(self.lab.setup.pivot, scale=self.lab.setup.scale)

    def on_canvas(self, place: Pair) -> Pair:
        """Turn a place from the pivot into the canvas's coordinates."""
        return place[0] + self._inset - self.bounds[0], place[1] + self._inset - self.bounds[1]

    def _on_ground(self, place: Pair) -> Pair:
        """Return what lies below a place that is as high as the chosen part or point."""
        return place[0], place[1] + self._heights.get(self.editor.chosen, 0)

    def draw(self, size: tuple[float, float]) -> None:
        shown = self._show(size)
        self._heights = shown.heights
        with self.canvas.view("rig", size) as view:
            origin = self.on_canvas((0, 0))
            mouse = view.mouse[0] - origin[0], view.mouse[1] - origin[1]
            # The shadow has a cel too, but cannot be picked.
            cels = {name: it for name, it in shown.cels.items() if name in self.editor.rig.named}
            cels = cels or {self.editor.rig.parts[0].name: PartCel(shown.picture)}
            handles = self._handles(shown)
            near = (n for n in handles if math.dist(handles[n], mouse) < em(0.6) / view.zoom)
            handle = min(near, key=lambda n: math.dist(handles[n], mouse), default="")
            x, y = (math.floor(each + self._inset) for each in mouse)
            under = next((n for n in reversed(cels) if cels[n].patch.at(x, y) != CLEAR), "")
            if len(cels) > 1:
                self._outline(view, cels[self.editor.part.name].patch)
            self._draw_bones(view, shown, handles, handle)
            corner_note(view, HINTS[self.editor.tool])
            if self.editor.tool == POSE:
                self.canvas.draw_true_size()
            if view.pressed:
                self._press(mouse, handle, handles, under)
            elif self._trail:
                self._go_on(view, mouse)

    def _show(self, size: tuple[float, float]) -> Rendered:
        lab, puppet, frame, frames = self.lab, self.lab.puppet, self.lab.frame, self.lab.frames
        is_posed, method = self.editor.tool == POSE, lab.setup.method
        if not is_posed:
            rest = replace(puppet.rig, pose=Motion(), motions=())
            puppet = self._at_rest.get((puppet.art, rest), lambda: Puppet(puppet.art, rest))
            frame, frames = 0, range(1)
        shown, palette = self._preview.frame(puppet, method, self.whole, frame, frames)
        ghosts = {}
        if is_posed and lab.motion and self.editor.onion_skin and not lab.playing:
            for by in (by for by in GHOSTS if lab.motion.loops or frame + by in frames):
                other = frames[(lab.step + by) % len(frames)]
                ghost, _ = self._preview.frame(puppet, method, self.whole, other, frames)
                ghosts[by] = ghost.picture
        self.is_exact, self._inset = shown.is_exact, shown.picture.inset
        self.canvas.ground = lab.ground
        if not self._trail:
            self._frame_it(shown.picture, size)
        key = shown, self.bounds, *ghosts.values()
        self._picture.get(
            key, lambda: self.canvas.show(self._composed(shown.picture, palette, ghosts))
        )
        return shown

    def _frame_it(self, picture: Patch, size: tuple[float, float]) -> None:
        """Let the canvas hold any pose, and zoom to the ones that have been on show."""
        puppet, whole = self.lab.puppet, self.whole
        radius = self._radius.get(
            (puppet, whole),
            lambda: math.ceil(puppet.reach(whole.pivot, any_pose=True) * whole.scale),
        )
        self.bounds = -radius - MARGIN, -radius - MARGIN, radius + MARGIN, radius + MARGIN
        left, top, right, bottom = picture.bounds
        if self.editor.tool == POSE:
            # It only ever grows, so that the view does not pump while an animation plays.
            room = max(right - left, bottom - top) // 6
            seen = self._seen.get(
                puppet.art, lambda: [(left - room, top - room, right + room, bottom + room)]
            )
            left, top, right, bottom = seen[0] = enclosing([*seen, picture.bounds])
        spare = 2 * MARGIN
        zoom = min(size[0] / (right - left + spare), size[1] / (bottom - top + spare))
        self.canvas.follow(zoom, self.on_canvas(((left + right) / 2, (top + bottom) / 2)))

    def _composed(self, picture: Patch, palette: AlphaPalette, ghosts: dict[int, Patch]) -> Rgba:
        rgba = picture_within(picture, palette, self.bounds)
        for by, ghost in ghosts.items():
            place, cells = ghost.overlap(self.bounds)
            rgba[place][(cells != CLEAR) & (rgba[place][..., 3] == 0)] = GHOSTS[by]
        return rgba

    def _handles(self, shown: Rendered) -> dict[str, Pair]:
        """Return the joints and the points that this tool can drag."""
        points = shown.points or {self.editor.rig.parts[0].name: (0, 0)}
        if self.editor.tool == POSE:
            return {name: place for name, place in points.items() if self._limbs(name)}
        return {} if self.editor.tool == LASSO else points

    def _limbs(self, handle: str) -> list[str]:
        rig, points = self.editor.rig, self.lab.puppet.art.points
        return limbs_above(rig, points[handle][0] if handle in points else rig.named[handle].parent)

    def _outline(self, view: CanvasView, patch: Patch) -> None:
        def edges() -> list[list[float]]:
            drawn, found = np.pad(patch.cells != CLEAR, 1), []
            for axis, length in (0, (1, 0)), (1, (0, 1)):
                starts = np.argwhere(np.diff(drawn, axis=axis))[:, ::-1] - length + patch.bounds[:2]
                found += np.hstack([starts, starts + length]).tolist()
            return found

        left, top, *_ = self.bounds
        if len(lines := self._edges.get(patch, edges)) <= MOST_EDGES and not self._drag:
            for x, y, to_x, to_y in lines:
                ends = view.to_screen(x - left, y - top), view.to_screen(to_x - left, to_y - top)
                view.draw_list.add_line(*ends, theme.ACCENT, em(0.1))

    def _draw_bones(
        self, view: CanvasView, shown: Rendered, handles: dict[str, Pair], hot: str
    ) -> None:
        editor, lines = self.editor, view.draw_list
        if self.lab.playing and self.lab.motion and editor.tool == POSE and not view.inside:
            return
        places = {
            n: view.to_screen(*self.on_canvas(at)) for n, at in (shown.points | handles).items()
        }
        for part in (each for each in editor.rig.parts if each.parent and editor.tool != POSE):
            lines.add_line(places[part.parent], places[part.name], theme.faded(theme.TEXT, 0.4))
        for name, place in places.items():
            colour = theme.WARNING if name in editor.rig.named else theme.GOOD
            colour = theme.TEXT if name in (hot, editor.chosen) else colour
            if name in handles:
                lines.add_circle(place, em(0.42), SHADE, 0, em(0.28))
                lines.add_circle(place, em(0.42), colour, 0, em(0.13))
            lines.add_circle_filled(place, em(0.2), SHADE)
            lines.add_circle_filled(place, em(0.12), colour)

    def _press(self, mouse: Pair, handle: str, handles: dict[str, Pair], under: str) -> None:
        editor, io, whole = self.editor, imgui.get_io(), self.whole
        self._trail, self._drag, self._holds_handle = [mouse], None, bool(handle)
        if editor.tool == LASSO:
            return
        editor.chosen = handle or under or editor.chosen
        name, mouse = editor.part.name, self._on_ground(mouse)
        if editor.tool == POINT and not handle:
            solids = self.lab.puppet.art.parts[name].solids
            mouse = mouse[0], mouse[1] + (solids[0].height(whole.scale) if solids else 0)
            editor.add_point(name, on_lattice(*whole.to_sprite(*mouse), on_pixel=True))
            self._holds_handle = True
        elif editor.tool != POSE:
            self._trail = self._trail if handle or under else []
        elif io.key_ctrl:
            self._drag = gestures.shifting(editor, whole, name, mouse)
        elif handle:
            self._drag = gestures.reaching(
                editor, whole, self._limbs(handle), self._on_ground(handles[handle])
            )
        elif io.key_shift and (limbs := limbs_above(editor.rig, name)):
            self._drag = gestures.reaching(editor, whole, limbs, mouse)
        else:
            self._drag = gestures.turning(editor, whole, name, mouse)
        if self._drag and self.lab.motion:
            self.lab.show_frame(self.lab.step)

    def _go_on(self, view: CanvasView, mouse: Pair) -> None:
        trail, editor = self._trail, self.editor
        has_moved = len(trail) > 1 or math.dist(mouse, trail[0]) * view.zoom > 3
        if has_moved and (editor.tool != LASSO or math.dist(mouse, trail[-1]) > LASSO_STEP):
            trail[len(trail) if editor.tool == LASSO else 1 :] = [mouse]
        if not view.held:
            self._trail = []
        if len(trail) > 1 and self._drag:
            self._drag(self._on_ground(mouse))
        elif len(trail) > 1 and view.held:
            path = [view.to_screen(*self.on_canvas(each)) for each in trail]
            for colour, thickness in (SHADE, em(0.25)), (theme.TEXT, em(0.1)):
                view.draw_list.add_polyline(
                    list(path), colour, thickness, imgui.ImDrawFlags_.closed
                )
        elif len(trail) > 1:
            ground = trail if editor.tool == LASSO else map(self._on_ground, trail)
            self._finish([self.whole.to_sprite(*each) for each in ground])
        self._drag = self._drag if view.held else None

    def _finish(self, places: list[Pair]) -> None:
        """End a drag of a tool that works at rest. These change the art, so they act only now."""
        editor, (from_x, from_y), (x, y) = self.editor, places[0], places[-1]
        if editor.tool == LASSO:
            editor.cut(tuple((round(x, 1), round(y, 1)) for x, y in places))
        elif self._holds_handle:
            editor.put(on_lattice(x, y))
        elif not editor.part.cut:
            editor.move((nearest(x - from_x), nearest(y - from_y)))
