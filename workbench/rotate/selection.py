"""Which pixels of a sheet are the sprite, and the frames that are cut from it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.pixels.animation import DEFAULT_DURATION, MOST_FRAMES, AlphaPalette
from workbench.pixels.grids import Grid, Point
from workbench.rotate.finding import enlargement_of
from workbench.rotate.neighbours import row_ends
from workbench.rotate.sprite import CLEAR, TILE, Pose, Sprite

# The longest side of a sprite once it is scaled, and before it is scaled down.
LARGEST_SIDE, LARGEST_CUT = 1024, 4096
# The limit for all the frames of a sprite together.
MOST_PIXELS = 2**26

# Where a frame comes from: the x and y of its corner, and its page.
FrameKey = tuple[int, int, int]
ColourName = Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}([0-9a-fA-F]{2})?$")]


@dataclass(frozen=True)
class Selection:
    """A rectangle of one size at each of `corners`, on each page. A page is a frame of the file."""

    corners: tuple[Point, ...]
    size: tuple[int, int]
    # A slot of the sheet's palette, a colour as "#rrggbb", or CLEAR for none.
    transparent: int | ColourName = CLEAR
    # Empty for all the pages, or all those of `tag`.
    pages: tuple[int, ...] = ()
    tag: str = ""
    # Whether the pages are those that a JSON file beside the sheet describes.
    described: bool = False
    # Milliseconds for each frame, where the file gives none.
    duration: int = DEFAULT_DURATION
    # Whether `transparent` holds only where a path of that colour leads to the page's edge.
    edge_only: bool = False
    # The cells that the rectangles are picked from, if any.
    grid: Grid | None = None

    def __post_init__(self) -> None:
        if min(self.size) < 1:
            raise WorkbenchError("expected a sprite of one pixel or more")
        if not 1 <= len(self.corners) * max(len(self.pages), 1) <= MOST_FRAMES:
            raise WorkbenchError(f"expected 1 to {MOST_FRAMES:,} frames")
        if not 1 <= self.duration <= 60_000:
            raise WorkbenchError(f"expected a duration of 1 to 60000 ms, found {self.duration}")
        if isinstance(self.transparent, int) and not CLEAR <= self.transparent <= 255:
            raise WorkbenchError(
                f"expected a transparent colour of 0 to 255, or -1, found {self.transparent}"
            )

    @property
    def tile(self) -> tuple[float, float]:
        """The first corner, in PICO-8's tiles."""
        return self.corners[0][0] / TILE, self.corners[0][1] / TILE

    @property
    def span(self) -> tuple[float, float]:
        """The size, in PICO-8's tiles."""
        return self.size[0] / TILE, self.size[1] / TILE


def span_size(span: tuple[float, float]) -> tuple[int, int]:
    """Turn a size in tiles into pixels."""
    if not all(0 < side <= LARGEST_CUT and side * TILE % 1 == 0 for side in span):
        raise WorkbenchError(
            f"expected a span in tiles, in steps of 0.125, found {span[0]:g},{span[1]:g}"
        )
    return int(span[0] * TILE), int(span[1] * TILE)


@dataclass(frozen=True, eq=False)
class Clip:
    """A sprite's frames. They have one size and one palette."""

    frames: tuple[Sprite, ...]
    # In milliseconds.
    durations: tuple[int, ...]
    keys: tuple[FrameKey, ...]
    # Whether the palette is the file's own, which exports keep. If so, its transparent slot.
    indexed: bool = False
    clear_slot: int | None = None
    # The frames that each of the file's tags plays, if all its frames are taken.
    tags: dict[str, tuple[int, ...]] = field(default_factory=dict)
    # The palette that an artist paints RGBA frames with, if the file has one.
    paints: AlphaPalette | None = None

    @property
    def palette(self) -> AlphaPalette:
        return self.frames[0].palette

    @property
    def size(self) -> tuple[int, int]:
        return self.frames[0].width, self.frames[0].height

    @cached_property
    def enlargement(self) -> int:
        """How many times larger than it was drawn the art is saved."""
        return enlargement_of(np.stack([frame.colours for frame in self.frames]))

    @cached_property
    def _row_ends(self) -> NDArray[np.float64]:
        return row_ends(np.any([frame.colours != CLEAR for frame in self.frames], axis=0))

    def reach(self, pose: Pose) -> float:
        """Return how far from the pivot, on the screen, anything can be drawn."""
        return float(np.hypot(*(self._row_ends - pose.pivot).T).max() + 1.5) * pose.scale + 1

    def least_box(self, pose: Pose) -> NDArray[np.float64]:
        """Return left, top, right and bottom of a box that the turned frames are sure to span."""
        points = (self._row_ends - pose.pivot) @ pose.matrix.T
        return np.concatenate([points.min(axis=0) + 1, points.max(axis=0) - 1])

    def check_scale(self, scale: float) -> None:
        width, height = (round(side * scale) for side in self.size)
        if max(width, height) > LARGEST_SIDE:
            true_size = f" (it is saved at {self.enlargement}x)" * (self.enlargement > 1)
            raise WorkbenchError(
                f"the sprite is {width}x{height}, and the limit is {LARGEST_SIDE} pixels a side: "
                f"select a part of it, or scale it down{true_size}"
            )
        if len(self.frames) * width * height > MOST_PIXELS:
            raise too_many_pixels(len(self.frames), (width, height))


def too_many_pixels(frames: int, size: tuple[int, int]) -> WorkbenchError:
    return WorkbenchError(
        f"{frames} frames of {size[0]}x{size[1]} are over the limit of {MOST_PIXELS:,} pixels: "
        "select fewer"
    )
