"""Bakes a sprite's directions: turns those that are not copies, and adds the retouches."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from operator import itemgetter

import numpy as np

from workbench.errors import WorkbenchError
from workbench.pixels.animation import AlphaPalette, packed, unpacked
from workbench.pixels.quantize import nearest_slots
from workbench.progress import Report, part_of, unreported
from workbench.rotate.methods import Method
from workbench.rotate.packing import Recipe
from workbench.rotate.rig.puppet import Puppet
from workbench.rotate.rig.render import Rendered, Renderer
from workbench.rotate.selection import Clip
from workbench.rotate.setups import Retouch, Setup
from workbench.rotate.shearing import MIRRORS, QUARTERS, Symmetry
from workbench.rotate.sprite import (
    CLEAR,
    Bounds,
    Patch,
    Pose,
    colour_name,
    enclosing,
    nearest,
    packed_colour,
)

# Counts every frame in every direction, each as a square that holds it at any angle.
MOST_BAKED_PIXELS = 150_000_000
# A direction that was really turned, a frame of it, and a pixel of that.
Spot = tuple[int, int, int, int]


@dataclass(frozen=True, eq=False)
class Turned:
    """The slow part of a bake: the directions that had to be turned, before any retouch."""

    puppet: Puppet
    palette: AlphaPalette
    # For each direction: the one that was really turned, of which it is a copy.
    origins: list[Recipe]
    # Their frames, by direction.
    frames: dict[int, list[Rendered]]


@dataclass(frozen=True, eq=False)
class Bake:
    setup: Setup
    turned: Turned
    # The art's, and any other colours that were painted on.
    palette: AlphaPalette
    # The colours of each frame of each direction, anticlockwise from pointing right.
    pictures: list[list[Patch]]
    # For each retouch: where it landed, or None while this bake has no frame for it.
    spots: list[Spot | None]

    @property
    def clip(self) -> Clip:
        """The setup's own sprite."""
        return self.turned.puppet.clip

    @cached_property
    def bounds(self) -> Bounds:
        return enclosing(frame.bounds for frames in self.pictures for frame in frames)

    def direction_at(self, angle: float) -> int:
        return nearest(angle * len(self.pictures)) % len(self.pictures)

    def painted(
        self, direction: int, frame: int, pixels: Iterable[tuple[int, int]], colour: int | None
    ) -> tuple[Retouch, ...]:
        """Return the retouches with these pixels painted, or with None, put back as baked."""
        setup, recipe = self.setup, self.turned.origins[direction]
        keys = self.turned.puppet.keys
        inset, key = self.pictures[0][0].inset, keys[frame]
        places = [_in_origin(recipe, x + 0.5 - inset, y + 0.5 - inset, inset) for x, y in pixels]
        spots = [(recipe[0], keys.index(key), *place) for place in places]
        old = zip(setup.retouches, self.spots, strict=True)
        retouches = [retouch for retouch, spot in old if spot not in spots]
        if colour is not None:
            angle = _angles(setup)[recipe[0]]
            paint = None if colour == CLEAR else colour_name(self.palette[colour])
            for x, y in places:
                middle = _pose(setup, angle).to_sprite(x + 0.5 - inset, y + 0.5 - inset)
                retouches.append(
                    Retouch(key, angle, round(middle[0], 2), round(middle[1], 2), paint)
                )
        return tuple(retouches)


def _angles(setup: Setup) -> list[Fraction]:
    """Return how far the art is turned for each direction."""
    return [(Fraction(n, setup.directions) - setup.heading) % 1 for n in range(setup.directions)]


def _pose(setup: Setup, angle: Fraction) -> Pose:
    return replace(setup.pose, angle=float(angle))


def _in_origin(recipe: Recipe, x: float, y: float, inset: float) -> tuple[int, int]:
    """Return the pixel of the direction that was really turned, for an offset from the pivot."""
    across, down = (x, y) @ recipe[1].matrix + inset
    return math.floor(across), math.floor(down)


def _spots(setup: Setup, turned: Turned) -> Iterator[Spot | None]:
    directions = {angle: number for number, angle in enumerate(_angles(setup))}
    poses = {angle: _pose(setup, angle) for angle in directions}
    keys, inset = turned.puppet.keys, turned.frames[0][0].picture.inset
    reach = max(setup.pose.reach(*setup.size), turned.puppet.reach(setup.pivot) * setup.scale)
    for retouch in setup.retouches:
        if retouch.frame in keys and retouch.angle in directions:
            recipe = turned.origins[directions[retouch.angle]]
            x, y = _in_origin(recipe, *poses[retouch.angle].to_screen(retouch.x, retouch.y), inset)
            in_reach = math.hypot(x, y) < 2 * reach + 16
            yield (recipe[0], keys.index(retouch.frame), x, y) if in_reach else None
        else:
            yield None


def _own_symmetries(clip: Clip, pose: Pose) -> list[Symmetry]:
    """Return the symmetries that leave every flipped frame as it is, the identity first."""
    x, y = (2 * each for each in pose.pivot)
    found = [*QUARTERS, *MIRRORS] if x % 1 == y % 1 == 0 else [Symmetry()]
    for frame in clip.frames:
        if len(found) > 1:
            doubled = Patch(frame.colours.repeat(2, 0).repeat(2, 1), -int(x), -int(y))
            upright = Symmetry(pose.flip_x, pose.flip_y).apply(doubled.cropped())
            empty = (upright.cells == CLEAR).all()
            found = [each for each in found if empty or _same(each.apply(upright), upright)]
    return found


def _same(first: Patch, second: Patch) -> bool:
    return first.bounds == second.bounds and np.array_equal(first.cells, second.cells)


def _origins(puppet: Puppet, setup: Setup) -> list[Recipe]:
    """Say which direction each one can be copied from.

    A quarter turn of a frame is another direction. So is a flip, if the sprite is symmetric.
    """
    angles, rig = _angles(setup), puppet.rig
    if not rig.turns_rigidly:
        return [(direction, Symmetry()) for direction in range(len(angles))]
    turn_of = {each.matrix.tobytes(): Fraction(number, 4) for number, each in enumerate(QUARTERS)}
    moves = [
        (outer, turn_of[(outer.matrix @ own.matrix).tobytes()])
        for own in (_own_symmetries(puppet.clip, setup.pose) if rig.is_plain else [Symmetry()])
        for outer in QUARTERS + MIRRORS
        if outer.mirrors == own.mirrors
    ]
    origins: dict[Fraction, Recipe] = {}
    for direction, angle in enumerate(angles):
        if angle not in origins:
            for outer, turn in moves:
                target = turn + (-angle if outer.mirrors else angle)
                origins.setdefault(target % 1, (direction, outer))
    return [origins[angle] for angle in angles]


def _turned(puppet: Puppet, method: Method, poses: Mapping[int, Pose], report: Report) -> Turned:
    renderer, count = Renderer(puppet.art, method), len(puppet.moments)
    postures = list(map(puppet.postures, range(count)))
    frames = {
        direction: [
            renderer.render(
                puppet, pose, each, part_of(report, done * count + n, len(poses) * count)
            )
            for n, each in enumerate(postures)
        ]
        for done, (direction, pose) in enumerate(poses.items())
    }
    return Turned(puppet, renderer.paints.palette, [(each, Symmetry()) for each in poses], frames)


def turn_to(
    puppet: Puppet, setup: Setup, angles: Sequence[float], report: Report = unreported
) -> Turned:
    """Turn every frame to these angles, in place of the setup's directions."""
    puppet.check(setup)
    poses = {number: replace(setup, angle=each).pose for number, each in enumerate(angles)}
    return _turned(puppet, setup.method, poses, report)


def turn_directions(puppet: Puppet, setup: Setup, report: Report = unreported) -> Turned:
    puppet.check(setup)
    across = math.hypot(*setup.size) if puppet.rig.is_plain else 2 * puppet.reach(setup.pivot)
    side, count = math.ceil(across * setup.scale), len(puppet.moments)
    if side**2 * setup.directions * count > MOST_BAKED_PIXELS:
        raise WorkbenchError(
            f"{setup.directions} directions of {count} frames, each {side}x{side}, are "
            f"over the limit of {MOST_BAKED_PIXELS:,} pixels: bake fewer directions or frames"
        )
    origins, angles = _origins(puppet, setup), _angles(setup)
    poses = {
        direction: _pose(setup, angles[direction])
        for direction, _ in sorted(origins, key=itemgetter(0))
    }
    return replace(_turned(puppet, setup.bake_method, poses, report), origins=origins)


def _paints(turned: Turned, names: Iterable[str]) -> tuple[AlphaPalette, dict[str | None, int]]:
    """Return a palette for the retouches' colours, and their slots. A file's own never grows."""
    clip, palette, slots = turned.puppet.clip, turned.palette, dict[str | None, int]({None: CLEAR})
    for name in sorted(names):
        colour = packed_colour(name)
        rgba = unpacked([colour])
        if len(found := np.flatnonzero(packed(palette) == colour)):
            slots[name] = int(found[0])
        elif clip.indexed:
            slots[name] = int(nearest_slots(rgba, palette)[0])
        else:
            palette, slots[name] = np.concatenate([palette, rgba]), len(palette)
    return palette, slots


def _with_pixels(patch: Patch, pixels: dict[tuple[int, int], int]) -> Patch:
    if not pixels:
        return patch
    left, top, *_ = bounds = enclosing([patch.bounds, *((x, y, x + 1, y + 1) for x, y in pixels)])
    cells = patch.within(bounds)
    for (x, y), colour in pixels.items():
        cells[y - top, x - left] = colour
    return replace(patch, cells=cells, left=left, top=top).cropped()


def retouched(turned: Turned, setup: Setup) -> Bake:
    """Paint the retouches on, and copy the directions that were not turned. This is quick."""
    spots = list(_spots(setup, turned))
    landed = [(each, spot) for each, spot in zip(setup.retouches, spots, strict=True) if spot]
    palette, slots = _paints(turned, {each.colour for each, _ in landed if each.colour})
    paint: dict[object, dict[tuple[int, int], int]] = defaultdict(dict)
    for retouch, (direction, _, x, y) in landed:
        paint[direction, retouch.frame][x, y] = slots[retouch.colour]
    painted = {
        direction: [
            _with_pixels(frame.picture, paint[direction, key])
            for frame, key in zip(frames, turned.puppet.keys, strict=True)
        ]
        for direction, frames in turned.frames.items()
    }
    pictures = [list(map(symmetry.apply, painted[origin])) for origin, symmetry in turned.origins]
    return Bake(setup, turned, palette, pictures, spots)


def bake(puppet: Puppet, setup: Setup, report: Report = unreported) -> Bake:
    return retouched(turn_directions(puppet, setup, report), setup)
