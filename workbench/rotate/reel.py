"""What every export takes: a sprite's turned frames, and the order and names that they get."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.animation import AlphaPalette
from workbench.pixels.grids import Point
from workbench.progress import Report, unreported
from workbench.rotate.bake import Bake, Turned, bake, turn_to
from workbench.rotate.packing import Packing, pack_directions
from workbench.rotate.rig.puppet import Puppet
from workbench.rotate.rig.render import Rendered
from workbench.rotate.setups import Setup
from workbench.rotate.sprite import CLEAR, Bounds, Patch, enclosing, nearest, rgba_of

MILLISECONDS_PER_TURN = 2000


@dataclass(frozen=True, eq=False)
class Reel:
    """The frames of one direction, or of all."""

    palette: AlphaPalette
    pictures: list[list[Patch]]
    # Each direction's angle, in turns, and each frame's milliseconds.
    angles: list[float]
    durations: tuple[int, ...]
    # The frames that each named animation plays, in any direction.
    tags: dict[str, tuple[int, ...]] = field(default_factory=dict)
    reuse: str = "none"
    # These three are the Clip's.
    indexed: bool = False
    clear_slot: int | None = None
    paints: AlphaPalette | None = None
    # The colour of the shadow that is cast, if there is one.
    shadow: str | None = None
    # Whether its faint areas have been thinned to every other pixel.
    is_chequered: bool = False
    # For a rig: its parts' names from the back, and each frame before any retouch, as `pictures`.
    parts: tuple[str, ...] = ()
    rendered: list[list[Rendered]] = field(default_factory=list)
    # The tags that play only once.
    once: frozenset[str] = frozenset()

    @classmethod
    def of(cls, baked: Bake) -> "Reel":
        angles = [number / len(baked.pictures) for number in range(len(baked.pictures))]
        return _reel(baked.turned, baked.palette, baked.pictures, angles, baked.setup.reuse)

    @property
    def bounds(self) -> Bounds:
        return enclosing(frame.bounds for frames in self.pictures for frame in frames)

    @property
    def frame_count(self) -> int:
        return len(self.durations)

    @cached_property
    def packing(self) -> Packing:
        return pack_directions(self.pictures, self.reuse)

    def thinned(self, step: int, frames: int) -> "Reel":
        """Return every `step`th direction of the first few frames, to see what they would take."""
        pictures = [each[:frames] for each in self.pictures[::step]]
        durations = self.durations[:frames]
        return replace(self, pictures=pictures, angles=self.angles[::step], durations=durations)

    @cached_property
    def transparent_slot(self) -> int | None:
        """The slot that stands for transparency in an indexed export, or None to use RGBA."""
        if not self.indexed:
            return None
        used = np.zeros(257, np.bool_)
        for frames in self.pictures:
            for frame in frames:
                used[frame.cells] = True
        spare = [self.clear_slot, len(self.palette), *range(256)]
        return next((slot for slot in spare if slot not in (None, 256) and not used[slot]), None)

    @cached_property
    def file_palette(self) -> AlphaPalette | None:
        """The palette of an indexed export."""
        if (slot := self.transparent_slot) is None:
            return None
        palette = np.pad(self.palette, ((0, int(slot == len(self.palette))), (0, 0)))
        palette[slot, 3] = 0
        return palette


def _reel(
    turned: Turned,
    palette: AlphaPalette,
    pictures: list[list[Patch]],
    angles: list[float],
    reuse: str,
) -> Reel:
    puppet, clip = turned.puppet, turned.puppet.clip
    is_indexed = clip.indexed and len(palette) <= max(len(clip.palette), 255)
    shadow = puppet.rig.shadow.colour if puppet.rig.shadow else None
    colours = is_indexed, clip.clear_slot, clip.paints, shadow
    reel = Reel(palette, pictures, angles, puppet.durations, puppet.tags, reuse, *colours)
    if not turned.frames[0][0].cels:
        return reel
    return replace(
        reel,
        parts=tuple(puppet.rig.named),
        rendered=[
            [each.changed(by) for each in turned.frames[origin]] for origin, by in turned.origins
        ],
        once=frozenset(each.name for each in puppet.rig.motions if not each.loops),
    )


def reel_at(
    puppet: Puppet, setup: Setup, angles: Sequence[float], report: Report = unreported
) -> Reel:
    """Turn to these angles. If they are all baked directions, they have their retouches."""
    numbers = [round(each * setup.directions, 4) % setup.directions for each in angles]
    if setup.retouches and setup.method is setup.bake_method and not any(n % 1 for n in numbers):
        whole, taken = Reel.of(bake(puppet, setup, report)), list(map(int, numbers))
        pictures = [whole.pictures[each] for each in taken]
        rendered = [whole.rendered[each] for each in taken if whole.rendered]
        return replace(whole, pictures=pictures, rendered=rendered, angles=list(angles))
    turned = turn_to(puppet, setup, angles, report)
    pictures = [[each.picture for each in frames] for frames in turned.frames.values()]
    return _reel(turned, turned.palette, pictures, list(angles), "none")


def turn_reel(
    puppet: Puppet, setup: Setup, every_direction: bool, report: Report = unreported
) -> Reel:
    if every_direction:
        return Reel.of(bake(puppet, setup, report))
    return reel_at(puppet, setup, [setup.angle], report)


@dataclass(frozen=True, eq=False)
class FrameStrip:
    """A reel as a file lists it: by direction and then by frame, enlarged, and under a name."""

    reel: Reel
    name: str
    zoom: int = 1
    # Whether to leave out the directions that flips and quarter turns can make.
    packed: bool = False

    @cached_property
    def packing(self) -> Packing:
        return self.reel.packing if self.packed else pack_directions(self.reel.pictures, "none")

    @cached_property
    def frames(self) -> list[Patch]:
        return [frame for each in self.packing.stored for frame in self.reel.pictures[each]]

    @cached_property
    def cell(self) -> Bounds:
        """The screen pixels that hold any of the frames."""
        return enclosing(frame.bounds for frame in self.frames)

    @property
    def size(self) -> Point:
        left, top, right, bottom = self.cell
        return (right - left) * self.zoom, (bottom - top) * self.zoom

    @property
    def pivot(self) -> tuple[float, float]:
        inset = self.frames[0].inset
        return (inset - self.cell[0]) * self.zoom, (inset - self.cell[1]) * self.zoom

    @property
    def durations(self) -> tuple[int, ...]:
        """A still sprite's directions play as one turn."""
        own = self.reel.durations
        if len(own) == 1 < len(self.reel.pictures):
            own = (nearest(MILLISECONDS_PER_TURN / len(self.reel.pictures)),)
        return own * len(self.packing.stored)

    @cached_property
    def animations(self) -> dict[str, tuple[int, ...]]:
        """The frames of NAME_DIRECTION and NAME_TAG_DIRECTION, or with one direction, NAME_TAG.

        Each starts with the sprite's name, since Phaser has one list of them for a whole game.
        """
        count, turns = self.reel.frame_count, len(self.reel.pictures) > 1
        plays = {"": tuple(range(count))}
        plays |= {
            f"_{tag}": frames
            for tag, frames in self.reel.tags.items()
            if count > 1 or self.reel.parts
        }
        named = {
            self.name + tag + f"_{direction}" * turns: tuple(place * count + n for n in frames)
            for place, direction in enumerate(self.packing.stored)
            for tag, frames in plays.items()
        }
        if turns and count == 1:
            named[f"{self.name}_turn"] = tuple(range(len(self.frames)))
        return named

    @property
    def once(self) -> set[str]:
        """The `animations` that do not loop."""
        ends = [f"_{n}" for n in self.packing.stored] if len(self.reel.pictures) > 1 else [""]
        return {f"{self.name}_{tag}{end}" for tag in self.reel.once for end in ends}

    @cached_property
    def rendered(self) -> list[Rendered]:
        """The parts and the points of each of `frames`. A single sprite has none."""
        stored = self.packing.stored if self.reel.rendered else []
        return [frame for each in stored for frame in self.reel.rendered[each]]

    def points(self, number: int) -> dict[str, tuple[float, float]]:
        """Return where a frame's joints and points are in the cell."""
        found, (left, top) = self.rendered[number].points if self.rendered else {}, self.pivot
        return {name: (left + x * self.zoom, top + y * self.zoom) for name, (x, y) in found.items()}

    def offset(self, frame: Patch) -> Point:
        """Return where a frame's own pixels start in the cell."""
        return (frame.left - self.cell[0]) * self.zoom, (frame.top - self.cell[1]) * self.zoom

    def pixels(self, frame: Patch, trimmed: bool, as_slots: bool = True) -> NDArray[np.uint8]:
        """Return a frame as slots of the reel's `file_palette`, or if it has none, as RGBA."""
        cells = frame.cells if trimmed else frame.within(self.cell)
        if as_slots and (slot := self.reel.transparent_slot) is not None:
            inked = np.where(cells == CLEAR, slot, cells).astype(np.uint8)
        else:
            inked = rgba_of(cells, self.reel.palette)
        return inked.repeat(self.zoom, 0).repeat(self.zoom, 1)
