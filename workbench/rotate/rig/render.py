"""Turns each part of a plan, pins it to its parent, and lays the parts over each other."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from workbench.formats.blending import NORMAL
from workbench.progress import Report, part_of, unreported
from workbench.rotate.light.choices import Light
from workbench.rotate.light.shading import shade
from workbench.rotate.light.study import Study
from workbench.rotate.methods import METHODS, Method
from workbench.rotate.resizing import Cutout, row_scale, scaled_pivot
from workbench.rotate.rig.art import Art, Aspect
from workbench.rotate.rig.editing import free_name
from workbench.rotate.rig.model import Pair
from workbench.rotate.rig.paints import Paints
from workbench.rotate.rig.plan import Placed, nearest_aspect, plan
from workbench.rotate.rig.puppet import Puppet
from workbench.rotate.rig.tracks import Posture
from workbench.rotate.selection import Clip
from workbench.rotate.shadows import cast
from workbench.rotate.shearing import QUARTERS, Symmetry, fold_forwards
from workbench.rotate.sprite import CLEAR, Patch, Pose, Sprite, enclosing

KEPT_PIXELS = 2**25
# A joint is found on its parent by the parent's pixels within this distance of it.
NEARBY = 2.5
STAND_IN = METHODS["tline"]


class PartCel(NamedTuple):
    """A part's colours where they lie in the whole, and how they blend with what is below."""

    patch: Patch
    mode: int = NORMAL


@dataclass(frozen=True, eq=False)
class Rendered:
    picture: Patch
    # From the back to the front. A single sprite has none.
    cels: dict[str, PartCel] = field(default_factory=dict)
    # Each part's joint and each point, from the pivot.
    points: dict[str, Pair] = field(default_factory=dict)
    # False if a quick method stood in for a part that has not been turned yet.
    is_exact: bool = True
    # How many pixels each of `points` was lifted by the stacks under it.
    heights: dict[str, int] = field(default_factory=dict)

    def changed(self, symmetry: Symmetry) -> "Rendered":
        cels = {
            name: PartCel(symmetry.apply(patch), mode) for name, (patch, mode) in self.cels.items()
        }
        (a, b), (c, d) = symmetry.matrix.tolist()
        points = {name: (a * x + b * y, c * x + d * y) for name, (x, y) in self.points.items()}
        return Rendered(symmetry.apply(self.picture), cels, points)


class _Turned(NamedTuple):
    """One part, with its joint as its pivot."""

    aspect: Aspect
    pose: Pose
    sprite: Sprite
    # A stack has no sources. For one, this is the ground under it, and `solid` its colours.
    sources: Patch
    is_exact: bool
    # As `resizing.row_scale` gives it.
    row_scale: float = 1
    solid: Patch | None = None


class Renderer:
    """Draws a rig's art by one method. A part is turned only once for each angle that it has."""

    def __init__(self, art: Art, method: Method) -> None:
        self.art, self.method = art, method
        # The palette of what it draws. Blending can add to it.
        self.paints = Paints(art.palette)
        self._kept: dict[object, list[Patch]] = {}
        self._kept_pixels = 0

    def render(
        self,
        puppet: Puppet,
        whole: Pose,
        postures: Mapping[str, Posture],
        report: Report = unreported,
        hurried: bool = False,
    ) -> Rendered:
        """If `hurried`, nothing slow is done: a quick method stands in for it."""
        in_quarters = self.method.key == "quarter" and not puppet.rig.is_one_sprite
        study, is_exact = self._study(puppet.rig.light, report, hurried)
        placed = plan(puppet, whole, postures, in_quarters)
        turned = {
            name: self._turn(puppet, each, part_of(report, done, len(placed)), hurried)
            for done, (name, each) in enumerate(placed.items())
        }
        is_exact &= all(each.is_exact for each in turned.values())
        colours = {name: _coloured(each, study) for name, each in turned.items()}
        # What casts the shadow: each part as it lies on the ground.
        flat = {name: it.sources if it.solid else colours[name] for name, it in turned.items()}
        if puppet.rig.is_one_sprite:
            if not puppet.rig.shadow:
                return Rendered(colours[puppet.rig.parts[0].name].cropped(), is_exact=is_exact)
            cels = self._shadow(puppet, flat.values(), whole)
            cels |= {name: PartCel(each) for name, each in colours.items()}
            return Rendered(self.flatten(cels.values()).cropped(), cels, is_exact=is_exact)
        rows = self._row_scale(whole, self.art.clip)
        on_pixel = Pose(scaled_pivot(whole.pivot, rows)).on_pixel
        whole = replace(whole, pivot=_on_grid(whole.pivot, rows))
        points = self._pin(placed, turned, whole, on_pixel)
        cels = self._shadow(puppet, (_moved(flat[it], points[it], on_pixel) for it in flat), whole)
        heights = self._heights(placed)
        points = {name: (x, y - heights[name]) for name, (x, y) in points.items()}
        cels |= {
            name: PartCel(_moved(colours[name], points[name], on_pixel), self.art.parts[name].mode)
            for name in sorted(placed, key=lambda each: placed[each].order)
        }
        for name, each in placed.items():
            seam = self.art.parts[name].seam
            if seam and each.is_bent and each.pin == each.pose.pivot:
                meeting = cels[name].patch, cels[each.part.parent].patch, points[name]
                cels[name] = cels[name]._replace(patch=seam.sealed(*meeting, whole.scale))
        return Rendered(self.flatten(cels.values()).cropped(), cels, points, is_exact, heights)

    def flatten(self, cels: Iterable[PartCel]) -> Patch:
        cels = list(cels)
        left, top, right, bottom = bounds = enclosing(each.patch.bounds for each in cels)
        cells = np.full((bottom - top, right - left), CLEAR, np.int32)
        for patch, mode in cels:
            place, above = patch.overlap(bounds)
            self.paints.lay(cells[place], above, mode)
        return Patch(cells, left, top, cels[0].patch.on_pixel)

    def _study(
        self, light: Light | None, report: Report, hurried: bool
    ) -> tuple[Study | None, bool]:
        """Return the study to shade by, and whether it is the right one for these choices."""
        if not (light and (lighting := self.art.lighting)):
            return None, True
        if hurried:
            return lighting.at_hand(light)
        return lighting.study(light, part_of(report, 0, 100)), True

    def _shadow(self, puppet: Puppet, flat: Iterable[Patch], whole: Pose) -> dict[str, PartCel]:
        if not (shadow := puppet.rig.shadow):
            return {}
        patch = cast(list(flat), shadow, whole.scale, self.paints.slot(shadow.colour))
        return {free_name("shadow", puppet.rig.names): PartCel(patch)}

    def _heights(self, placed: Mapping[str, Placed]) -> dict[str, int]:
        """Return how high each joint and point is. What hangs on a stack sits on its top."""
        heights: dict[str, int] = {"": 0}

        def top(name: str, place: Pair) -> int:
            if not name or not (art := self.art.parts[name]).solids:
                return heights[name]
            x, y = np.subtract(place, art.joint) + art.aspects[0].pivot
            solid = art.solids[placed[name].frame % len(art.solids)]
            return heights[name] + solid.height(placed[name].pose.scale, (x, y))

        for name, each in placed.items():
            heights[name] = top(each.part.parent, each.pin)
        return heights | {name: top(*each) for name, each in self.art.points.items()}

    def _turn(self, puppet: Puppet, placed: Placed, report: Report, hurried: bool) -> _Turned:
        method, art = self.method, self.art.parts[placed.part.name]
        aspect, pose = nearest_aspect(art, placed)
        frames, number = aspect.frames, placed.frame % len(aspect.frames)
        if solids := art.solids:
            if (kept := self._kept.get((solids[number], pose))) is None:
                kept = list(solids[number].turn(pose, self.paints))
                self._keep((solids[number], pose), kept)
            return _Turned(aspect, pose, frames[number], kept[1], True, solid=kept[0])
        # Redraw keeps what stands still in an animation steady, if it has all the frames at once.
        # That is wasted on a part whose keys give each frame another angle.
        if method.sample or placed.part.name in puppet.swinging:
            frames, number = frames[number : number + 1], 0
        # Redraw makes the other three quarters of a turn from the first.
        quarters, rest = (0, pose.angle) if method.sample else fold_forwards(pose.angle)
        wanted = replace(pose, angle=round(rest, 9))
        is_exact_pivot = not puppet.rig.is_one_sprite or len(art.aspects) > 1
        rows, cutout = self._row_scale(pose, art.clip), None
        if is_exact_pivot and pose.scale != 1:
            x, y = (round(each) for each in np.subtract(art.joint, aspect.pivot))
            cutout = Cutout((x, y), art.clip.enlargement)
        key, sprite = (frames, wanted), frames[number]
        if (patches := self._kept.get(key)) is None:
            is_slow = not method.function and (wanted.angle or pose.scale != 1)
            if hurried and is_slow:
                sources = next(STAND_IN.turn_all((sprite,), pose, report, True, cutout))
                return _Turned(aspect, pose, sprite, sources, False, rows)
            patches = list(method.turn_all(frames, wanted, report, is_exact_pivot, cutout))
            self._keep(key, patches)
        return _Turned(aspect, pose, sprite, QUARTERS[quarters].apply(patches[number]), True, rows)

    def _row_scale(self, pose: Pose, clip: Clip) -> float:
        can_scale = self.method.sample is None
        return 1 if pose.scale == 1 else row_scale(pose.scale, clip.enlargement, can_scale)

    def _keep(self, key: object, patches: list[Patch]) -> None:
        size = sum(each.cells.size for each in patches)
        if self._kept_pixels > max(KEPT_PIXELS, 4 * size):
            self._kept, self._kept_pixels = {}, 0
        self._kept[key] = patches
        self._kept_pixels += size

    def _pin(
        self,
        placed: Mapping[str, Placed],
        turned: Mapping[str, _Turned],
        whole: Pose,
        on_pixel: bool,
    ) -> dict[str, Pair]:
        """Return where the joints and the points lie, from the pivot.

        A joint goes by where its parent was really drawn, and by nothing of its own part's. So it
        neither slips as the part turns, nor gapes where a method has moved the parent's pixels.
        """
        found: dict[str, Pair] = {}
        for name, each in placed.items():
            pin = _on_grid(each.pin, turned[name].row_scale)
            if above := each.part.parent:
                (x, y), start = found[above], turned[above].sources.on_pixel
                offset = _place_on(turned[above], placed[above], pin)
            else:
                (x, y), start, offset = (0, 0), on_pixel, whole.to_screen(*pin)
            across, down = (_snapped(it, turned[name].sources.on_pixel != start) for it in offset)
            found[name] = x + across, y + down
        for name, (part, place) in self.art.points.items():
            across, down = _place_on(turned[part], placed[part], place)
            found[name] = found[part][0] + across, found[part][1] + down
        return found


def _coloured(turned: _Turned, study: Study | None) -> Patch:
    if turned.solid or not study:
        return turned.solid or turned.sources.coloured(turned.sprite)
    return shade(study, turned.sprite, turned.sources, turned.pose)


def _on_grid(place: Pair, scale: float) -> Pair:
    """Return the place near this one that resizing makes a part's pivot."""
    x, y = scaled_pivot(place, scale)
    return x / scale, y / scale


def _snapped(offset: float, to_halves: bool) -> float:
    """Round to a whole number of pixels, or to one and a half, alike on both sides of 0."""
    size = round(abs(offset), 3)
    return math.copysign(math.floor(size) + 0.5 if to_halves else math.ceil(size - 0.5), offset)


def _moved(patch: Patch, joint: Pair, on_pixel: bool) -> Patch:
    x, y = (round(each + 0.5 * on_pixel - patch.inset) for each in joint)
    return Patch(patch.cells, patch.left + x, patch.top + y, on_pixel)


def _place_on(turned: _Turned, placed: Placed, place: Pair) -> Pair:
    """Return where a place on a part at rest was drawn, from that part's joint."""
    joint, pose, sources = (
        _on_grid(placed.pose.pivot, turned.row_scale),
        turned.pose,
        turned.sources,
    )
    exact = replace(placed.pose, pivot=joint).to_screen(*place)
    # An animated part's pixels change, and would shake whatever hangs on it.
    if turned.solid or not pose.angle % 0.25 or turned.aspect.angle or turned.aspect.frames[1:]:
        return exact
    side = math.ceil((NEARBY + 1.5) * pose.scale)
    x, y = map(math.floor, exact)
    cells = sources.within((x - side, y - side, x + side + 1, y + side + 1))
    rows, columns = np.nonzero(turned.sprite.lookup[cells] != CLEAR)
    down, across = np.divmod(cells[rows, columns], turned.sprite.width)
    own = np.subtract(place, placed.pose.pivot) + pose.pivot
    offsets = np.column_stack([across, down]) + 0.5 - own
    near = np.hypot(*offsets.T) <= NEARBY
    if near.sum() < 4:
        return exact
    drawn = np.column_stack([columns + x, rows + y]) - side + 0.5 - sources.inset
    found_x, found_y = (drawn[near] - offsets[near] @ pose.matrix.T).mean(axis=0).tolist()
    return found_x, found_y
