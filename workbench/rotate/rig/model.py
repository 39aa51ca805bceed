"""A rig as the user made it. Places are in pixels from the top left corner of the sprite."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

from msgspec import Meta

from workbench.errors import WorkbenchError
from workbench.pixels.animation import MOST_FRAMES
from workbench.rotate.light.choices import Light
from workbench.rotate.rig.tracks import Channel, Motion, Number, Posture
from workbench.rotate.selection import Selection
from workbench.rotate.shadows import Shadow
from workbench.rotate.stacks import Stack

MOST_PARTS, MOST_POINTS, MOST_DRAWINGS = 128, 128, 64
# Every export has a point of this name already.
PIVOT = "pivot"

Pair = tuple[Number, Number]
Whole = Annotated[int, Meta(gt=-(10**5), lt=10**5)]
FileName = Annotated[str, Meta(pattern="^[^\0]*$")]


@dataclass(frozen=True)
class Source:
    """Where pixels come from. With nothing set, they are the setup's own sprite."""

    # Another file than the setup's sheet, and other rectangles than its selection.
    file: FileName | None = None
    selection: Selection | None = None
    # One layer of an Aseprite file, by its name after those of its groups.
    layer: str = ""


@dataclass(frozen=True)
class Cut:
    """A lasso that takes a part out of another. Cuts are made in the order of their numbers."""

    out_of: str
    lasso: tuple[Pair, ...]
    number: int = 0


@dataclass(frozen=True)
class Redrawn:
    """The artist's own drawing of a part at another angle."""

    source: Source
    # How far it is turned from the part as it was first drawn, in degrees anticlockwise.
    angle: Number
    # Where the joint is in it. None works that out.
    pivot: Pair | None = None


@dataclass(frozen=True)
class Part:
    name: str
    # Empty for a part that hangs on no other.
    parent: str = ""
    # None takes the Aseprite slice of its name, or failing that, the setup's pivot.
    joint: Pair | None = None
    source: Source = Source()
    # Where the top left corner of its source lies.
    corner: tuple[Whole, Whole] = (0, 0)
    # A part that is cut out takes its pixels from another, and has no source.
    cut: Cut | None = None
    # The lowest and the highest angle, in degrees.
    limits: Pair | None = None
    # Whether it stays as it was drawn while its place turns.
    upright: bool = False
    drawings: tuple[Redrawn, ...] = ()
    # Set if its source holds slices, which turn as a solid.
    stack: Stack | None = None

    def within_limits(self, angle: float) -> float:
        return min(max(angle, min(self.limits)), max(self.limits)) if self.limits else angle


@dataclass(frozen=True)
class RigPoint:
    """A place on a part that a game wants to know, such as a muzzle."""

    name: str
    part: str
    # None takes the Aseprite slice of its name.
    place: Pair | None = None


@dataclass(frozen=True)
class Rig:
    # From the back to the front.
    parts: tuple[Part, ...] = (Part("body"),)
    points: tuple[RigPoint, ...] = ()
    # The postures that hold wherever an animation has no keys, as tracks of one key each.
    pose: Motion = field(default_factory=Motion)
    motions: tuple[Motion, ...] = ()
    # The layers and the slices of the setup's sheet that the user has removed from the rig.
    left_out: tuple[str, ...] = ()
    shadow: Shadow | None = None
    # Set if the light is kept where it is.
    light: Light | None = None

    def __post_init__(self) -> None:
        self._check_sizes()
        _check_names("parts or points", self.names)
        _check_names("animations", [each.name for each in self.motions])
        if PIVOT in self.names:
            raise WorkbenchError(f"exports call the middle {PIVOT!r}: choose another name")
        if len({each.number for each in self.motions}) < len(self.motions):
            raise WorkbenchError("two animations have the same number")
        for user, name in self._references():
            if name not in self.named:
                raise WorkbenchError(f"{user} the part {name!r}, which the rig does not have")
        _check_loops("hangs on", {each.name: each.parent for each in self.parts})
        _check_loops("is cut out of", {p.name: p.cut.out_of for p in self.parts if p.cut})
        for name in (each.name for each in self.parts if each.stack):
            if not self.can_stack(name):
                raise WorkbenchError(f"{name!r} cannot both be a stack and be cut with a lasso")

    @cached_property
    def named(self) -> dict[str, Part]:
        return {each.name: each for each in self.parts}

    @property
    def names(self) -> list[str]:
        """Those of the parts and the points, which exports keep in one list."""
        return [*(each.name for each in self.parts), *(each.name for each in self.points)]

    @property
    def is_one_sprite(self) -> bool:
        """Tell whether this is just the setup's sprite, turned about the setup's pivot."""
        part = self.parts[0]
        is_own = (part.source, part.joint, part.corner) == (Source(), None, (0, 0))
        is_still = not (self.pose.tracks or self.motions or self.points or part.upright)
        return len(self.parts) == 1 and is_own and is_still

    @property
    def is_uncut(self) -> bool:
        """Tell whether this is one drawing of the setup's sprite, however it is lit."""
        return self.is_one_sprite and not (self.parts[0].drawings or self.parts[0].stack)

    @property
    def is_plain(self) -> bool:
        """Tell whether a method's own picture of the sprite is all that there is to show."""
        return self.is_uncut and not (self.shadow or self.light)

    @property
    def is_solid(self) -> bool:
        """Tell whether every part is a stack, to which no method and no lamp applies."""
        return all(each.stack for each in self.parts)

    @property
    def turns_rigidly(self) -> bool:
        """Tell whether a quarter turn of one direction's frames gives another direction's."""
        for part in self.parts:
            angles = [0, *(round(each.angle, 2) % 90 for each in part.drawings)]
            if part.upright or part.stack or len(set(angles)) < len(angles):
                return False
        return not (self.shadow or self.light)

    def can_stack(self, name: str) -> bool:
        return not any(each.cut and name in (each.name, each.cut.out_of) for each in self.parts)

    def lineage(self, name: str) -> list[Part]:
        """Return a part, its parent, and so on."""
        found = []
        while name:
            found.append(self.named[name])
            name = found[-1].parent
        return found

    def postures(self, motion: Motion | None = None, frame: int = 0) -> dict[str, Posture]:
        values: dict[str, dict[Channel, float]] = {each.name: {} for each in self.parts}
        keyed = self.pose.values_at(0) | (motion.values_at(frame) if motion else {})
        for (name, channel), value in keyed.items():
            values[name][channel] = (
                self.named[name].within_limits(value) if channel == "angle" else value
            )
        return {
            name: Posture(**{str(k): v for k, v in each.items()}) for name, each in values.items()
        }

    def _check_sizes(self) -> None:
        drawings = max((len(each.drawings) for each in self.parts), default=0)
        for what, count, most in (
            ("parts", len(self.parts), MOST_PARTS),
            ("points", len(self.points), MOST_POINTS),
            ("frames in all", sum(each.frames for each in self.motions), MOST_FRAMES),
            ("drawings of a part", drawings, MOST_DRAWINGS),
        ):
            if count > most:
                raise WorkbenchError(f"a rig may have {most:,} {what}, found {count:,}")
        if not self.parts:
            raise WorkbenchError("a rig needs at least one part")

    def _references(self) -> Iterator[tuple[str, str]]:
        for part in self.parts:
            if part.parent:
                yield f"{part.name!r} hangs on", part.parent
            if part.cut:
                yield f"{part.name!r} is cut out of", part.cut.out_of
        for point in self.points:
            yield f"the point {point.name!r} is on", point.part
        for motion in self.pose, *self.motions:
            for track in motion.tracks:
                yield f"{motion.name or 'the pose'} has keys for", track.part


def _check_names(what: str, names: list[str]) -> None:
    if not all(each.strip() for each in names):
        raise WorkbenchError(f"one of the {what} has no name")
    for name, count in Counter(names).items():
        if count > 1:
            raise WorkbenchError(f"two {what} are called {name!r}: rename one")


def _check_loops(relation: str, above: dict[str, str]) -> None:
    for start in above:
        trail = [start]
        while above.get(trail[-1]):
            if (name := above[trail[-1]]) in trail:
                loop = f", which {relation} ".join(
                    map(repr, [*trail[trail.index(name) + 1 :], name])
                )
                raise WorkbenchError(f"the parts form a loop: {name!r} {relation} {loop}")
            trail.append(name)
