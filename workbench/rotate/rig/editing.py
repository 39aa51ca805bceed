"""Changes to a rig. Each returns a new one, or refuses with the reason."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from workbench.errors import WorkbenchError
from workbench.rotate.rig.model import PIVOT, Part, Rig, RigPoint
from workbench.rotate.rig.tracks import Channel, Keyframe, Motion, Posture

NEW_FRAMES = 8


def free_name(wanted: str, taken: Iterable[str]) -> str:
    wanted, used = wanted.strip() or "part", {*taken, PIVOT}
    names = itertools.chain([wanted], (f"{wanted} {n}" for n in itertools.count(2)))
    return next(each for each in names if each not in used)


def with_part(rig: Rig, name: str, **changes: Any) -> Rig:
    parts = (replace(each, **changes) if each.name == name else each for each in rig.parts)
    return replace(rig, parts=tuple(parts))


def with_point(rig: Rig, point: RigPoint, **changes: Any) -> Rig:
    points = (replace(each, **changes) if each == point else each for each in rig.points)
    left_out = (*rig.left_out, point.name) if "name" in changes else rig.left_out
    return replace(rig, points=tuple(points), left_out=left_out)


def without_point(rig: Rig, point: RigPoint) -> Rig:
    points = tuple(each for each in rig.points if each != point)
    return replace(rig, points=points, left_out=(*rig.left_out, point.name))


def inserted(rig: Rig, part: Part, above: str) -> Rig:
    """Add a part just in front of another."""
    place = list(rig.named).index(above) + 1
    return replace(rig, parts=(*rig.parts[:place], part, *rig.parts[place:]))


def reordered(rig: Rig, name: str, by: int) -> Rig:
    parts, old = list(rig.parts), list(rig.named).index(name)
    parts.insert(max(old + by, 0), parts.pop(old))
    return replace(rig, parts=tuple(parts))


def renamed(rig: Rig, old: str, new: str) -> Rig:
    def name(each: str) -> str:
        return new if each == old else each

    def keyed(motion: Motion) -> Motion:
        return replace(motion, tracks=tuple(replace(t, part=name(t.part)) for t in motion.tracks))

    def part(each: Part) -> Part:
        cut = each.cut and replace(each.cut, out_of=name(each.cut.out_of))
        return replace(each, name=name(each.name), parent=name(each.parent), cut=cut)

    return replace(
        rig,
        parts=tuple(map(part, rig.parts)),
        points=tuple(replace(each, part=name(each.part)) for each in rig.points),
        pose=keyed(rig.pose),
        motions=tuple(map(keyed, rig.motions)),
        left_out=(*rig.left_out, old),
    )


def without_part(rig: Rig, name: str) -> Rig:
    """Remove a part with its keys. Its children go to its parent. What was cut out goes back."""
    gone = rig.named[name]
    if not gone.cut and (pieces := [p.name for p in rig.parts if p.cut and p.cut.out_of == name]):
        raise WorkbenchError(f"{pieces[0]!r} is cut out of {name!r}: remove that first")

    def keyed(motion: Motion) -> Motion:
        return replace(motion, tracks=tuple(each for each in motion.tracks if each.part != name))

    def part(each: Part) -> Part:
        if gone.cut and each.cut and each.cut.out_of == name:
            each = replace(each, cut=replace(each.cut, out_of=gone.cut.out_of))
        return replace(each, parent=gone.parent) if each.parent == name else each

    points = [each for each in rig.points if each.part == name]
    return replace(
        rig,
        parts=tuple(part(each) for each in rig.parts if each is not gone),
        points=tuple(each for each in rig.points if each not in points),
        pose=keyed(rig.pose),
        motions=tuple(map(keyed, rig.motions)),
        left_out=(*rig.left_out, name, gone.source.layer, *(each.name for each in points)),
    )


def with_motion(rig: Rig, motion: Motion) -> Rig:
    """Replace the animation of this number."""
    motions = (motion if each.number == motion.number else each for each in rig.motions)
    return replace(rig, motions=tuple(motions))


def with_new_motion(rig: Rig, name: str, used_numbers: Iterable[int] = ()) -> Rig:
    """`used_numbers` are those that retouches still know, of animations that were removed."""
    number = max([0, *used_numbers, *(each.number for each in rig.motions)]) + 1
    name = free_name(name, (each.name for each in rig.motions))
    return replace(rig, motions=(*rig.motions, Motion(name, NEW_FRAMES, number=number)))


def posed(rig: Rig, part: str, channel: Channel, value: float) -> Rig:
    """Set a value that holds wherever no animation has keys for it."""
    is_usual = value == getattr(Posture(), channel)
    keys = () if is_usual else (Keyframe(0, value),)
    return replace(rig, pose=rig.pose.with_keys(part, channel, keys))


def held(rig: Rig, part: str, angle: float) -> Rig:
    """Hold a part at an angle throughout. Its name may be in any letter case."""
    named = {name.casefold(): name for name in rig.named} | {name: name for name in rig.named}
    if not (name := named.get(part) or named.get(part.casefold())):
        raise WorkbenchError(f"there is no part {part!r}: they are {', '.join(rig.named)}")
    motions = tuple(each.with_keys(name, "angle", ()) for each in rig.motions)
    return posed(replace(rig, motions=motions), name, "angle", angle)


def keyed(rig: Rig, motion: Motion, frame: int, part: str, channel: Channel, value: float) -> Rig:
    """Set a key. A track's first also gets one at frame 0, so that there is a move to see."""
    keys = motion.keys_of(part, channel) or (Keyframe(0, getattr(rig.postures()[part], channel)),)
    old = next((each for each in keys if each.frame == frame), Keyframe(frame, value))
    return with_motion(rig, motion.with_keys(part, channel, (*keys, replace(old, value=value))))


def with_keys_changed(
    motion: Motion, part: str, frame: int, change: Callable[[Keyframe], Keyframe | None]
) -> Motion:
    """Change or remove a part's keys at one frame, in all its channels."""
    for track in (each for each in motion.tracks if each.part == part):
        others = (each for each in track.keys if each.frame != frame)
        changed = (change(each) for each in track.keys if each.frame == frame)
        motion = motion.with_keys(part, track.channel, (*others, *filter(None, changed)))
    return motion
