"""What every export takes: a sprite's turned frames, and the order and names that they get."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.animation import AlphaPalette
from workbench.pixels.grids import Point
from workbench.progress import Report, unreported
from workbench.rotate.bake import Bake, Packing, bake, pack_directions, turn_clip
from workbench.rotate.selection import Clip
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
    # As in a Clip.
    indexed: bool = False
    clear_slot: int | None = None
    paints: AlphaPalette | None = None

    @classmethod
    def of(cls, baked: Bake) -> "Reel":
        angles = [number / len(baked.pictures) for number in range(len(baked.pictures))]
        return _reel(baked.clip, baked.palette, baked.pictures, angles, baked.setup.reuse)

    @property
    def bounds(self) -> Bounds:
        return enclosing(frame.bounds for frames in self.pictures for frame in frames)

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
    clip: Clip, palette: AlphaPalette, pictures: list[list[Patch]], angles: list[float], reuse: str
) -> Reel:
    colours = clip.indexed, clip.clear_slot, clip.paints
    return Reel(palette, pictures, angles, clip.durations, clip.tags, reuse, *colours)


def turn_reel(clip: Clip, setup: Setup, every_direction: bool, report: Report = unreported) -> Reel:
    if every_direction:
        return Reel.of(bake(clip, setup, report))
    return _reel(clip, clip.palette, [turn_clip(clip, setup, report)], [setup.angle], "none")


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
        return pack_directions(self.reel.pictures, self.reel.reuse if self.packed else "none")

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
        count, turns = len(self.reel.durations), len(self.reel.pictures) > 1
        plays = {"": tuple(range(count))}
        plays |= {f"_{tag}": frames for tag, frames in self.reel.tags.items() if count > 1}
        named = {
            self.name + tag + f"_{direction}" * turns: tuple(place * count + n for n in frames)
            for place, direction in enumerate(self.packing.stored)
            for tag, frames in plays.items()
        }
        if turns and count == 1:
            named[f"{self.name}_turn"] = tuple(range(len(self.frames)))
        return named

    def offset(self, frame: Patch) -> Point:
        """Return where a frame's own pixels start in the cell."""
        return (frame.left - self.cell[0]) * self.zoom, (frame.top - self.cell[1]) * self.zoom

    def pixels(self, frame: Patch, trimmed: bool, as_slots: bool = True) -> NDArray[np.uint8]:
        """Return a frame as slots of the reel's `file_palette`, or if it has none, as RGBA."""
        cells, slot = (
            frame.cells if trimmed else frame.within(self.cell),
            self.reel.transparent_slot,
        )
        if as_slots and slot is not None:
            inked = np.where(cells == CLEAR, slot, cells).astype(np.uint8)
        else:
            inked = rgba_of(cells, self.reel.palette)
        return inked.repeat(self.zoom, 0).repeat(self.zoom, 1)
