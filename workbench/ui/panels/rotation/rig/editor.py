"""What the pieces of the Rig view share: the tool, the chosen part, and each change to the rig."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from workbench.pixels.grids import Point
from workbench.rotate.rig import editing, making
from workbench.rotate.rig.layers import from_layers
from workbench.rotate.rig.model import Pair, Part, Redrawn, Rig, RigPoint, Source
from workbench.rotate.rig.puppet import OF_MOTION
from workbench.rotate.rig.shapes import on_lattice
from workbench.rotate.rig.tracks import Channel, Keyframe, Motion, Posture
from workbench.rotate.sprite import nearest
from workbench.ui.panels.rotation.lab import Lab

POSE, JOINTS, LASSO, POINT = "Pose", "Joints", "Lasso", "Point"
SNAP_DEGREES = 15


class RigEditor:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.tool = POSE
        self.onion_skin = True
        # The name of a part or a point.
        self.chosen = ""

    @property
    def rig(self) -> Rig:
        return self.lab.setup.rig

    @property
    def point(self) -> RigPoint | None:
        return next((each for each in self.rig.points if each.name == self.chosen), None)

    @property
    def part(self) -> Part:
        """The chosen part, or the one that the chosen point is on."""
        return self.rig.named.get(
            self.point.part if self.point else self.chosen, self.rig.parts[-1]
        )

    @property
    def postures(self) -> dict[str, Posture]:
        """As the keys give them on the frame on show."""
        return self.rig.postures(self.lab.motion, self.lab.step)

    def change_part(self, **changes: Any) -> None:
        self.lab.attempt(lambda: editing.with_part(self.rig, self.part.name, **changes))

    def set(self, part: str, channel: Channel, value: float) -> None:
        """Set a key on the frame on show, or with no animation, the pose."""
        lab, motion, step = self.lab, self.lab.motion, self.lab.step
        if motion:
            lab.show_frame(step)
            lab.attempt(lambda: editing.keyed(self.rig, motion, step, part, channel, value))
        else:
            self.lab.attempt(lambda: editing.posed(self.rig, part, channel, value))

    def turn(self, part: str, degrees: float) -> None:
        """Set an angle as a drag does."""
        step = SNAP_DEGREES if self.lab.snapping else 1
        self.set(part, "angle", self.rig.named[part].within_limits(nearest(degrees / step) * step))

    def add_key(self) -> None:
        """Keep the chosen part as it is on this frame, whatever keys are set elsewhere."""
        name, motion = self.part.name, self.lab.motion
        posture, tracks = self.postures[name], motion.tracks if motion else ()
        for channel in [each.channel for each in tracks if each.part == name] or ["angle"]:
            self.set(name, channel, getattr(posture, channel))

    def change_keys(
        self, part: str, frame: int, change: Callable[[Keyframe], Keyframe | None]
    ) -> None:
        if motion := self.lab.motion:
            self.change_motion(editing.with_keys_changed(motion, part, frame, change))

    def remove_key(self) -> None:
        self.change_keys(self.part.name, self.lab.step, lambda _: None)

    def change_motion(self, motion: Motion) -> None:
        self.lab.attempt(lambda: editing.with_motion(self.rig, motion))

    def add_motion(self) -> None:
        lab, self.tool = self.lab, POSE
        used = (each.frame[1] for each in lab.setup.retouches if each.frame[0] == OF_MOTION)
        self.lab.attempt(lambda: editing.with_new_motion(self.rig, "move", used))
        lab.motion_number = self.rig.motions[-1].number
        lab.show_frame(0)

    def remove_motion(self) -> None:
        others = tuple(each for each in self.rig.motions if each is not self.lab.motion)
        self.lab.attempt(lambda: replace(self.rig, motions=others))

    def take_layers(self) -> None:
        self.lab.setup = from_layers(self.lab.sheet, self.lab.setup)
        self.tool, self.chosen = POSE, ""

    def cut(self, lasso: tuple[Pair, ...]) -> None:
        self._add(lambda: making.with_cut(self.rig, self.lab.puppet.art, self.lab.reader, lasso))

    def add_part(self, source: Source, name: str) -> None:
        art, parent = self.lab.puppet.art, self.part.name
        self._add(lambda: making.with_source(self.rig, art, self.lab.reader, source, name, parent))
        self.tool = JOINTS

    def add_point(self, part: str, place: Pair) -> None:
        point = RigPoint(editing.free_name("point", self.rig.names), part, place)
        self._add(lambda: (replace(self.rig, points=(*self.rig.points, point)), point.name))

    def add_drawing(self, drawing: Redrawn) -> None:
        self.change_part(drawings=(*self.part.drawings, drawing))

    def _add(self, make: Callable[[], tuple[Rig, str]]) -> None:
        def change() -> Rig:
            rig, self.chosen = make()
            return rig

        self.lab.attempt(change)

    def place_of(self, name: str) -> Pair:
        """Return where a part's joint is at rest, or a point."""
        art = self.lab.puppet.art
        return art.parts[name].joint if name in art.parts else art.points[name][1]

    def put(self, place: Pair) -> None:
        """Move the chosen point or joint. Until a rig's root has its own, that is the pivot."""
        if point := self.point:
            self.lab.attempt(lambda: editing.with_point(self.rig, point, place=place))
        elif self.part.parent or self.part.joint:
            self.change_part(joint=on_lattice(*place))
        else:
            self.lab.change(pivot=on_lattice(*place))

    def move(self, by: Point) -> None:
        self.lab.attempt(lambda: making.moved(self.rig, self.lab.puppet.art, self.part.name, by))

    def rename(self, name: str) -> None:
        point, part = self.point, self.part
        # A joint or a point may have been found by its old name, among the file's slices.
        place = None if self.lab.problem else self.place_of((point or part).name)

        def change() -> tuple[Rig, str]:
            if point:
                return editing.with_point(self.rig, point, name=name, place=place), name
            joint = part.joint or (place if part.parent else None)
            rig = editing.with_part(self.rig, part.name, joint=joint)
            return editing.renamed(rig, part.name, name), name

        self._add(change)

    def remove(self) -> None:
        if point := self.point:
            self.lab.attempt(lambda: editing.without_point(self.rig, point))
        else:
            self.lab.attempt(lambda: editing.without_part(self.rig, self.part.name))
