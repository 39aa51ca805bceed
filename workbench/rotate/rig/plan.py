"""Where each part goes, and which way it points, before any pixel is turned."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from workbench.rotate.rig.art import Aspect, PartArt
from workbench.rotate.rig.model import Pair, Part
from workbench.rotate.rig.puppet import Puppet
from workbench.rotate.rig.tracks import Posture
from workbench.rotate.sprite import Pose, nearest


class Placed(NamedTuple):
    part: Part
    # Takes a place on the part at rest to its offset from the joint, on the screen.
    pose: Pose
    # The place on its parent, at rest, that its joint is pinned to.
    pin: Pair
    # Where its joint is, from the rig's pivot.
    at: Pair
    frame: int
    order: float
    # Whether it has turned or flipped on its parent.
    is_bent: bool


def sense(pose: Pose) -> int:
    """Return -1 for a mirrored pose, in which anticlockwise turns come out clockwise."""
    return -1 if pose.flip_x != pose.flip_y else 1


def plan(
    puppet: Puppet, whole: Pose, postures: Mapping[str, Posture], in_quarters: bool = False
) -> dict[str, Placed]:
    """Place the parts, each after its parent. `in_quarters` is for Quarter turns."""
    placed: dict[str, Placed] = {}
    rig = puppet.rig
    for index, part in sorted(enumerate(rig.parts), key=lambda it: len(rig.lineage(it[1].name))):
        art, posture = puppet.art.parts[part.name], postures[part.name]
        above = placed.get(part.parent)
        base, (x, y) = (above.pose, above.at) if above else (whole, (0.0, 0.0))
        pin = art.joint[0] + round(posture.x), art.joint[1] + round(posture.y)
        across, down = base.to_screen(*pin)
        start = replace(Pose((0, 0), scale=whole.scale) if part.upright else base, pivot=art.joint)
        angle = start.angle + sense(start) * posture.angle / 360
        pose = replace(
            start,
            angle=nearest(angle * 4) / 4 if in_quarters else angle,
            flip_x=start.flip_x != (posture.flip > 0),
        )
        frame = int(posture.frame)
        # The half puts it past the part whose place it is moved to.
        lift = posture.order + 0.5 * ((posture.order > 0) - (posture.order < 0))
        order = index + lift + (art.lifts[frame] if art.lifts else 0)
        is_bent = bool((pose.angle - base.angle) % 1) or pose.signs != base.signs
        placed[part.name] = Placed(part, pose, pin, (x + across, y + down), frame, order, is_bent)
    return placed


def nearest_aspect(art: PartArt, placed: Placed) -> tuple[Aspect, Pose]:
    """Choose the drawing that needs the least turning, and return the pose that is left to do.

    Quarter turns are exact, so they count only between drawings that are otherwise as near.
    """

    def left_over(aspect: Aspect) -> float:
        return placed.pose.angle - sense(placed.pose) * aspect.angle

    def distance(aspect: Aspect) -> tuple[float, ...]:
        turns = left_over(aspect)
        within_quarter = abs((turns + 1 / 8) % (1 / 4) - 1 / 8)
        in_all = abs((turns + 0.5) % 1 - 0.5)
        return round(within_quarter, 5), round(aspect.angle, 5) % (1 / 4), in_all

    aspect = min(art.aspects, key=distance)
    angle = left_over(aspect)
    if aspect is art.aspects[0]:
        has_moved = placed.is_bent or placed.pin != art.joint
        aspect = art.loose if art.loose and has_moved else aspect
    elif abs((angle * 4 + 0.5) % 1 - 0.5) < 1e-4:
        # A drawing's angle is kept to a hundredth of a degree, and it must come out untouched.
        angle = round(angle * 4) / 4
    return aspect, replace(placed.pose, pivot=aspect.pivot, angle=angle)
