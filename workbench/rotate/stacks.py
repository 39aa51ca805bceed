"""Sprite stacking: flat slices, each drawn a little above the last, turn as a solid.

Every slice is sampled at the same points. Turning each by itself would make the walls ragged.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.rotate import voxels
from workbench.rotate.neighbours import AROUND, Mask, beside, touching
from workbench.rotate.rig.paints import Paints
from workbench.rotate.selection import ColourName
from workbench.rotate.sprite import CLEAR, Colours, Patch, Pose, Sprite, nearest

Slices = Literal["frames", "layers"]

LEAST_RISE, MOST_RISE = 0.25, 8
# The most that one stack may hold. MagicaVoxel's largest model has this many.
MOST_VOXELS = 256**3
# The most pixels that one turn may draw: each scaled slice, as often as the rise repeats it.
MOST_DRAWN = 2**27
# The cells round a voxel, as x and y, that say which way its surface faces.
NEARBY = np.array([each for each in product(range(-2, 3), repeat=2) if math.hypot(*each) < 2.5])
# A surface is a side if the slice above it is at least this full, as a share of the one below.
STEEP = 0.65
# A side gets the lighter shade once it faces about 20 degrees to the left.
LIT_FROM = 0.18


@dataclass(frozen=True)
class Stack:
    """What the user chose."""

    # With "frames", the selection's cells are the slices, or if it has one, the file's frames.
    slices: Slices = "frames"
    # Whether the first slice is the top one.
    reverse: bool = False
    # Pixels from one slice to the next.
    rise: float = 1.0
    outline: ColourName | None = None
    shaded: bool = False

    def __post_init__(self) -> None:
        if not LEAST_RISE <= self.rise <= MOST_RISE:
            raise WorkbenchError(
                f"expected a rise of {LEAST_RISE} to {MOST_RISE} pixels, found {self.rise:g}"
            )


class TurnedStack(NamedTuple):
    """Colours, about a pivot on the ground."""

    picture: Patch
    # The ground that it stands over, which casts its shadow.
    silhouette: Patch


class Solid:
    """A stack that is ready to turn. Its slices, from the ground up, have one size and palette."""

    def __init__(self, slices: Sequence[Sprite], stack: Stack) -> None:
        self.stack, self.palette = stack, slices[0].palette
        self._slices = slices

    @cached_property
    def drawn(self) -> list[int]:
        """The slices that are not empty, counted from the ground."""
        return [n for n, each in enumerate(self._slices) if (each.colours != CLEAR).any()]

    def level(self, number: int, scale: float) -> int:
        """Return how many pixels above the ground a slice starts."""
        return math.floor(round(number * self.stack.rise * scale, 6))

    def height(self, scale: float, place: tuple[float, float] | None = None) -> int:
        """Return how many pixels high its top is at a place. Where it has none, at its highest."""
        under = self.drawn
        if place:
            box = tuple(
                slice(max(math.ceil(at) - 1, 0), max(math.floor(at) + 1, 0)) for at in place
            )
            under = [
                n for n in under if (self._slices[n].colours[box[::-1]] != CLEAR).any()
            ] or under
        return self._levels(under[-1], scale).stop if under else 0

    def work(self, scale: float) -> int:
        """Return about how many pixels a turn draws, hidden ones included."""
        side = math.hypot(self._slices[0].width, self._slices[0].height) * scale
        return round(side**2 * max(self.height(scale), len(self.drawn)))

    def check_scale(self, scale: float) -> None:
        if (work := self.work(scale)) > MOST_DRAWN:
            raise WorkbenchError(
                f"the stack takes {work:,} pixels to draw, and the limit is {MOST_DRAWN:,}: "
                "lower its scale or its rise"
            )

    def turn(self, pose: Pose, paints: Paints) -> TurnedStack:
        """`paints` starts with the slices' palette, and gains the shades, blends and outline."""
        ground = _Ground(pose, self._slices[0].width, self._slices[0].height)
        rows, columns = ground.samples.cells.shape
        height = self.height(pose.scale)
        cells = np.full((rows + height, columns), CLEAR, np.int32)
        # The level that each pixel was drawn at, and the slice that it is of.
        levels, numbers = np.zeros_like(cells), np.zeros_like(cells)
        silhouette = np.full((rows, columns), CLEAR, np.int32)
        for number, colours in self._turned_slices(ground):
            drawn = colours != CLEAR
            np.copyto(silhouette, colours, where=drawn)
            for level in self._levels(number, pose.scale):
                place = np.s_[height - level : height - level + rows]
                if self._has_glass:
                    paints.lay(cells[place], colours)
                else:
                    np.copyto(cells[place], colours, where=drawn)
                if self.stack.shaded:
                    levels[place][drawn], numbers[place][drawn] = level, number
        if self.stack.shaded:
            y, x = np.nonzero((cells != CLEAR) & (cells < len(self.palette)))
            under = ground.samples.cells[y - height + levels[y, x], x]
            is_side, leftward = np.zeros(cells.shape, np.bool_), np.zeros(cells.shape)
            is_side[y, x], leftward[y, x] = self._facing(numbers[y, x], levels[y, x], under, pose)
            shades = _in_clusters(is_side, leftward)[y, x]
            cells[y, x] = paints.slots(self._shades)[cells[y, x], shades]
        picture = Patch(cells, ground.left, ground.top - height, pose.on_pixel).cropped()
        flat = Patch(silhouette, ground.left, ground.top, pose.on_pixel).cropped()
        if self.stack.outline:
            ink = paints.slot(self.stack.outline)
            picture, flat = (_outlined(each, ink, self._ground_shades) for each in (picture, flat))
        return TurnedStack(picture, flat)

    def _levels(self, number: int, scale: float) -> range:
        """A slice is drawn at each level up to the next one's, so that a rise leaves no gaps."""
        first = self.level(number, scale)
        return range(first, max(self.level(number + 1, scale), first + 1))

    @cached_property
    def _voxels(self) -> voxels.Voxels:
        """Indexed `[slice, y, x]`, with an empty cell round each slice."""
        kind = np.min_scalar_type(-len(self.palette) - 1)
        cells = np.stack([each.colours.astype(kind) for each in self._slices])
        cells = np.pad(cells, ((0, 0), (1, 1), (1, 1)), constant_values=CLEAR)
        return voxels.lined(cells, np.append(self.palette[:, 3] == 255, False))

    @cached_property
    def _straightened(self) -> dict[int, voxels.StraightSlice]:
        return {number: voxels.StraightSlice(self._voxels[number]) for number in self.drawn}

    @cached_property
    def _has_glass(self) -> bool:
        return bool(np.append(self.palette[:, 3] < 255, False)[self._voxels].any())

    @cached_property
    def _ground_shades(self) -> NDArray[np.signedinteger]:
        """The translucent slots that only the lowest of several slices has: a painted shadow."""
        found = np.setdiff1d(self._voxels[0], self._voxels[1:])
        return np.asarray(found[(self.palette[found, 3] < 255) & (len(self.drawn) > 1)])

    @cached_property
    def _shades(self) -> NDArray[np.uint32]:
        return voxels.shades(self.palette, self._voxels)

    @cached_property
    def _filled(self) -> NDArray[np.bool_]:
        """With two more cells round each slice, an empty slice on top, and the lowest twice."""
        filled = np.pad(self._voxels != CLEAR, ((1, 1), (2, 2), (2, 2)))
        filled[0] = filled[1]
        return filled

    def _turned_slices(self, ground: "_Ground") -> Iterator[tuple[int, Colours]]:
        for number, each in self._straightened.items():
            colours = each.sampled(ground.samples)
            # A mast of single voxels can fall between the samples, or lie on two of them.
            if len(each.post_places) and ground.pose.scale < 1.5:
                colours[each.posts.take(ground.samples.cells)] = CLEAR
                colours[ground.pixels_of(each.post_places)] = each.cells[each.posts]
            yield number, colours

    def _facing(
        self, numbers: Colours, levels: Colours, cells: NDArray[np.intp], pose: Pose
    ) -> tuple[Mask, NDArray[np.float64]]:
        """Return whether each voxel shows a side, and a number that is above 0 if it is lit."""
        _, rows, columns = self._filled.shape
        y, x = np.divmod(cells, columns - 4)
        here, up = ((numbers + 1) * rows + y + 2) * columns + x + 2, rows * columns
        around = here[:, np.newaxis] + NEARBY @ (1, columns)
        below, level, above = (self._filled.take(around + step) for step in (-up, 0, up))
        is_open = ~level[:, abs(NEARBY).sum(axis=1) == 1].all(axis=1)
        is_steep = above.sum(axis=1) > STEEP * np.maximum(below.sum(axis=1), level.sum(axis=1))
        tops = np.array([self._levels(n, pose.scale)[-1] for n in range(len(self._slices))])
        is_side = is_steep | (self._filled.take(here + up) & is_open) | (levels < tops[numbers])
        # Only the empty cells in front count, or the two faces of a thin wall would cancel out.
        on_screen = NEARBY @ pose.matrix.T
        across, down = (~level @ (on_screen * (on_screen[:, 1:] > 0.01))).T
        return is_side, -across - LIT_FROM * down


class _Ground:
    """The screen pixels round a turned slice, and the point of it that lies under each."""

    def __init__(self, pose: Pose, width: int, height: int) -> None:
        # As for any quarter turn, the pivot must be a pixel's corner if it is not its middle.
        pivot = pose.pivot if pose.on_pixel else (nearest(pose.pivot[0]), nearest(pose.pivot[1]))
        self.pose = pose = Pose(pivot, pose.angle, pose.flip_x, pose.flip_y, pose.scale)
        self.left, self.top, right, bottom = pose.bounds(width, height, margin=1)
        inset = 0.5 * pose.on_pixel
        across = np.arange(self.left, right) + 0.5 - inset
        down = np.arange(self.top, bottom)[:, np.newaxis] + 0.5 - inset
        x, y = (
            ((a * across + b * down) / pose.scale**2 + at + 1).clip(0.5, side + 1.5)
            for (a, b), at, side in zip(pose.matrix.T, pivot, (width, height), strict=True)
        )
        self.samples = voxels.Samples(x, y, width + 2, exact=not pose.angle % 0.25)

    def pixels_of(self, cells: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return the rows and the columns that the middles of cells, each y and x, fall on."""
        places = (cells[:, ::-1] - 0.5 - self.pose.pivot) @ self.pose.matrix.T
        x, y = np.floor(places + 0.5 * self.pose.on_pixel).astype(np.intp).T
        return y - self.top, x - self.left


def _in_clusters(is_side: Mask, leftward: NDArray[np.float64]) -> NDArray[np.intp]:
    """Return 0 for a top, 1 for a side that faces left, and 2 for any other side.

    A steep slope is tops and sides by turns, which would come out as stripes. It counts as a side.
    """
    lean, found = leftward * is_side, np.pad(is_side, ((2, 2), (0, 0)))
    far_above, above, _, below, far_below = (found[n : n + len(lean)] for n in range(5))
    is_side = is_side | above & (below | far_below) | far_above & below
    return np.asarray(is_side * (2 - (lean + beside(lean, AROUND).sum(axis=0) > 0)))


def _outlined(patch: Patch, ink: int, ground: NDArray[np.signedinteger]) -> Patch:
    """The outline goes round all but the slots of `ground`, and over those."""
    cells = np.pad(patch.cells, 1, constant_values=CLEAR)
    body = (cells != CLEAR) & ~np.isin(cells, ground)
    cells[~body & touching(body)] = ink
    return Patch(cells, patch.left - 1, patch.top - 1, patch.on_pixel).cropped()


def check_size(count: int, width: int, height: int) -> None:
    if count * width * height > MOST_VOXELS:
        raise WorkbenchError(
            f"{count} slices of {width}x{height} are over the limit of {MOST_VOXELS:,} pixels"
        )
