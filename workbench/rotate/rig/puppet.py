"""A rig with its art, and the frames that it is baked as."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.rotate.neighbours import row_ends
from workbench.rotate.rig.art import Art, assemble
from workbench.rotate.rig.lights import with_lighting
from workbench.rotate.rig.model import Rig
from workbench.rotate.rig.sources import LoadSheet
from workbench.rotate.rig.tracks import Motion, Posture
from workbench.rotate.selection import Clip, FrameKey
from workbench.rotate.setups import FURTHEST_REACH, Setup
from workbench.rotate.sheet import Sheet, load_sheet
from workbench.rotate.sprite import CLEAR

# In a FrameKey, this marks a frame of one of the rig's own animations.
OF_MOTION = -1


@dataclass(frozen=True, eq=False)
class Puppet:
    """Its frames are those of its animations, end to end. With none, they are the art's own."""

    art: Art
    rig: Rig

    @property
    def clip(self) -> Clip:
        """The setup's own sprite."""
        return self.art.clip

    @cached_property
    def moments(self) -> list[tuple[Motion | None, int]]:
        """Each frame's animation, and its number in that."""
        keyed = [(each, frame) for each in self.rig.motions for frame in range(each.frames)]
        return [*keyed] or [(None, frame) for frame in range(len(self._longest.frames))]

    @cached_property
    def durations(self) -> tuple[int, ...]:
        return tuple(m.duration if m else self._longest.durations[n] for m, n in self.moments)

    @cached_property
    def keys(self) -> tuple[FrameKey, ...]:
        return tuple(
            (OF_MOTION, m.number, n) if m else self._longest.keys[n] for m, n in self.moments
        )

    @cached_property
    def tags(self) -> dict[str, tuple[int, ...]]:
        ends = accumulate(each.frames for each in self.rig.motions)
        pairs = zip(self.rig.motions, ends, strict=True)
        return {m.name: tuple(range(end - m.frames, end)) for m, end in pairs} or self._longest.tags

    @property
    def contents(self) -> str:
        """Each animation's frames, in words. A cart knows them only by number."""
        return ", ".join(f"{name} {each[0]}-{each[-1]}" for name, each in self.tags.items())

    @cached_property
    def swinging(self) -> set[str]:
        """The parts whose angle some animation changes."""
        keyed = {t.part for each in self.rig.motions for t in each.tracks if t.channel == "angle"}
        return {name for name in self.rig.named if keyed & {p.name for p in self.rig.lineage(name)}}

    @cached_property
    def _longest(self) -> Clip:
        return max((each.clip for each in self.art.parts.values()), key=lambda it: len(it.frames))

    def postures(self, number: int) -> dict[str, Posture]:
        """Return each part's posture on a frame, with the frame of its own that it shows."""
        motion, frame = self.moments[number]
        time = frame * motion.duration if motion else sum(self._longest.durations[:frame])
        postures = self.rig.postures(motion, frame)
        for name, posture in postures.items():
            durations = self.art.parts[name].clip.durations
            own = int(posture.frame) % len(durations)
            if posture.frame < 0:
                own = bisect_right(list(accumulate(durations)), time % sum(durations))
            postures[name] = posture._replace(frame=own)
        return postures

    def only(self, name: str) -> "Puppet":
        """Return one part as a rig of its own. Its children's joints become points on it."""
        rig, art = self.rig, self.art.parts[name]
        points = {
            p.name: (name, self.art.parts[p.name].joint) for p in rig.parts if p.parent == name
        }
        points |= {key: each for key, each in self.art.points.items() if each[0] == name}
        part = replace(rig.named[name], parent="", cut=None, joint=art.joint)
        alone = replace(art, aspects=[art.loose or art.aspects[0], *art.aspects[1:]])
        return Puppet(
            replace(self.art, parts={name: alone}, points=points),
            replace(rig, parts=(part,), points=(), pose=Motion(), motions=()),
        )

    def reach(self, pivot: tuple[float, float], any_pose: bool = False) -> float:
        """Return how far from the pivot anything can be drawn, before scaling.

        `any_pose` allows for turning the parts that have no keys yet.
        """
        tracks = [track for each in (self.rig.pose, *self.rig.motions) for track in each.tracks]
        moving = {each.part for each in tracks} | {p.name for p in self.rig.parts if p.upright}
        furthest = 0.0
        for name, points in self._outlines.items():
            slack = 0.0
            for part in self.rig.lineage(name):
                slack += self._heights[part.name]
                if any_pose or part.name in moving:
                    joint = np.array([self.art.parts[part.name].joint])
                    offsets = (t for t in tracks if t.part == part.name and t.channel in ("x", "y"))
                    slack += math.hypot(*(max(abs(k.value) for k in t.keys) for t in offsets))
                    slack, points = slack + np.hypot(*(points - joint).T).max(), joint
            furthest = max(furthest, slack + np.hypot(*(points - pivot).T).max())
        return float(furthest) + 2 + (math.hypot(*self.rig.shadow.offset) if self.rig.shadow else 0)

    @cached_property
    def _heights(self) -> dict[str, int]:
        """How far above the ground each stack reaches, with room for its outline."""
        parts = self.art.parts.items()
        return {name: max((it.height(1) + 1 for it in p.solids), default=0) for name, p in parts}

    @cached_property
    def _outlines(self) -> dict[str, NDArray[np.float64]]:
        """The joint and the ends of each row of each part, where they lie at rest."""
        found = {}
        for name, part in self.art.parts.items():
            points = [np.array([part.joint], float)]
            for frames, pivot, _ in part.aspects:
                drawn = np.any([each.colours != CLEAR for each in frames], axis=0)
                points.append(row_ends(drawn) - pivot + part.joint)
            found[name] = np.concatenate(points)
        return found

    def check(self, setup: Setup) -> None:
        """Refuse what is too large to turn."""
        setup.check(self.clip)
        if self.rig.is_plain:
            return
        for part in self.art.parts.values():
            part.clip.check_scale(setup.scale)
            for solid in part.solids:
                solid.check_scale(setup.scale)
        if (reach := self.reach(setup.pivot) * setup.scale) > FURTHEST_REACH:
            raise WorkbenchError(
                f"a part can be {reach:.6g} pixels from the pivot; the limit is {FURTHEST_REACH}"
            )


def puppet_of(sheet: Sheet, setup: Setup, load: LoadSheet = load_sheet) -> Puppet:
    return Puppet(with_lighting(assemble(sheet, setup, load), sheet, setup.rig, load), setup.rig)
