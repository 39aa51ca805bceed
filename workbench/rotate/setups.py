"""A setup: everything that the user chose. It is what is saved, and what Undo goes back to."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from workbench.errors import WorkbenchError
from workbench.rotate.methods import REDRAW, SPR_R, Method
from workbench.rotate.resizing import LARGEST_SCALE, SMALLEST_SCALE
from workbench.rotate.rig.model import Rig
from workbench.rotate.selection import LARGEST_SIDE, Clip, FrameKey, Selection
from workbench.rotate.sprite import Pose

FEWEST_DIRECTIONS, MOST_DIRECTIONS = 4, 64
# What may stand in for a stored frame: flips and quarter turns, flips alone, or nothing.
REUSES = ("turns", "flips", "none")
# The ways to face that have names, in turns.
FACINGS = {
    name: eighths / 8
    for eighths, name in enumerate(
        ("right", "up-right", "up", "up-left", "left", "down-left", "down", "down-right")
    )
}
# The way that art faces is kept to a hundredth of a degree.
HEADING_STEPS = 36_000
# The limit of an angle or a position, which the methods hold in 16.16 fixed point.
LARGEST_NUMBER = 16384
# In pixels on the screen, from the pivot to the sprite's far corner.
FURTHEST_REACH = 2 * LARGEST_SIDE


class Retouch(NamedTuple):
    """A pixel painted on one frame, where the art is turned by `angle`.

    (x, y) is the pixel's middle, turned back into the sprite. So it stays with the drawing when the
    pivot moves. `colour` is a name, since a sheet's slots can change, or None to erase.
    """

    frame: FrameKey
    angle: Fraction
    x: float
    y: float
    colour: str | None


@dataclass(frozen=True)
class Setup:
    selection: Selection
    pivot: tuple[float, float]
    # Where the pivot lands on PICO-8's screen.
    position: tuple[float, float] = (64, 64)
    # The direction to point in, in turns anticlockwise from the right.
    angle: float = 0.0
    flip_x: bool = False
    flip_y: bool = False
    scale: float = 1.0
    # The direction that the art points in before it is turned, likewise.
    faces: float = 0.0
    method: Method = SPR_R
    bake_method: Method = REDRAW
    directions: int = 16
    reuse: str = "turns"
    retouches: tuple[Retouch, ...] = ()
    # The parts that it is made of, and how they move. By default, one part that is all of it.
    rig: Rig = field(default_factory=Rig)

    def __post_init__(self) -> None:
        for name, values in ("angle", [self.angle]), ("position", self.position):
            if not all(abs(value) < LARGEST_NUMBER for value in values):
                raise WorkbenchError(f"expected the {name} to be within ±{LARGEST_NUMBER}")
        if not SMALLEST_SCALE <= self.scale <= LARGEST_SCALE:
            raise WorkbenchError(
                f"expected a scale of {SMALLEST_SCALE} to {LARGEST_SCALE}, found {self.scale:g}"
            )
        if not FEWEST_DIRECTIONS <= self.directions <= MOST_DIRECTIONS:
            raise WorkbenchError(
                f"expected {FEWEST_DIRECTIONS} to {MOST_DIRECTIONS} directions, "
                f"found {self.directions}"
            )
        if self.reuse not in REUSES:
            raise WorkbenchError(f"expected reuse of {', '.join(REUSES)}, found {self.reuse!r}")

    @property
    def size(self) -> tuple[int, int]:
        """The sprite's size in pixels, before it is scaled."""
        return self.selection.size

    @property
    def heading(self) -> Fraction:
        """`faces` as an exact fraction, by which equal directions are known."""
        return Fraction(round(self.faces * HEADING_STEPS) % HEADING_STEPS, HEADING_STEPS)

    @cached_property
    def pose(self) -> Pose:
        angle = self.angle - float(self.heading)
        return Pose(self.pivot, angle, self.flip_x, self.flip_y, self.scale)

    def selecting(self, on_corner: bool = False, **changes: Any) -> "Setup":
        """Change the selection. One of another size gets `middle_of` that as the pivot."""
        selection = replace(self.selection, **changes)
        same_size = selection.size == self.size
        pivot = self.pivot if same_size else middle_of(selection.size, on_corner)
        return replace(self, selection=selection, pivot=pivot)

    def playing(self, name: str) -> "Setup":
        """Take only the rig's animation of this name, or if it has none, the art's tag."""
        motions = self.rig.motions
        if not motions:
            return self.selecting(tag=name, pages=())
        if not (
            found := tuple(each for each in motions if each.name.casefold() == name.casefold())
        ):
            known = ", ".join(each.name for each in motions)
            raise WorkbenchError(f"there is no animation {name!r}: the rig has {known}")
        return replace(self, rig=replace(self.rig, motions=found))

    def using(self, method: Method) -> "Setup":
        return replace(self, method=method, bake_method=method)

    def check(self, clip: Clip) -> None:
        """Refuse a sprite that is too large at this scale, or too far from its pivot."""
        clip.check_scale(self.scale)
        if not (reach := self.pose.reach(*self.size)) <= FURTHEST_REACH:
            raise WorkbenchError(
                f"the pivot is {reach:.6g} pixels from the sprite's far corner; "
                f"the limit is {FURTHEST_REACH}"
            )


def middle_of(size: tuple[int, int], on_corner: bool = False) -> tuple[float, float]:
    """Return the default pivot: a point about which quarter turns are exact.

    That is a pixel's corner or its middle. On a PICO-8 sheet it must be `on_corner`, for `spr_r`.
    """
    width, height = size
    on_pixel = width % 2 and height % 2 and not on_corner
    return (width / 2, height / 2) if on_pixel else (width // 2, height // 2)
