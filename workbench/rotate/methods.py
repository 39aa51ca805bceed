"""The methods, by the names that setups and the command line use."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from workbench.errors import WorkbenchError
from workbench.progress import Report, unreported
from workbench.rotate import sampling, shearing, smoothing
from workbench.rotate.redraw import redraw
from workbench.rotate.resizing import Cutout, resized
from workbench.rotate.sprite import Patch, Pose, Sprite

TurnOne = Callable[[Sprite, Pose], Patch]
TurnAll = Callable[[Sequence[Sprite], Pose, Report], Iterator[Patch]]


def _one_by_one(
    turn: TurnOne, frames: Sequence[Sprite], pose: Pose, report: Report
) -> Iterator[Patch]:
    for done, frame in enumerate(frames):
        report(done, len(frames))
        yield turn(frame, pose)


def _about_pivot(turn: TurnOne, sprite: Sprite, pose: Pose) -> Patch:
    if not pose.on_pixel:
        return turn(sprite, pose)
    if turn is shearing.three_shears:
        return shearing.three_shears(sprite, pose, on_pixel=True)
    if turn is shearing.quarter_turns or not shearing.fold(pose.angle)[1]:
        return shearing.quarter_turns(sprite, pose, on_pixel=True)
    return replace(turn(sprite, replace(pose, pivot=pose.to_sprite(-0.5, -0.5))), on_pixel=True)


@dataclass(frozen=True)
class Method:
    key: str
    title: str
    about: str
    # Gives the source of each screen pixel. None for Redraw, which looks at all frames together.
    sample: TurnOne | None
    # What its Lua, in `assets/rotation/KEY.lua`, is called. A method for baking has none.
    function: str = ""

    @property
    def has_disc(self) -> bool:
        return self.sample is sampling.disc

    def turn_all(
        self,
        frames: tuple[Sprite, ...],
        pose: Pose,
        report: Report = unreported,
        exact_pivot: bool = False,
        cutout: Cutout | None = None,
    ) -> Iterator[Patch]:
        """Yield the source of each screen pixel, for each frame of an animation.

        A cart puts every pivot on a corner of the screen's pixels, and so do all methods but
        Redraw. With `exact_pivot`, one in the middle of a pixel stays there, as a joint must.
        """
        sample = partial(_about_pivot, self.sample) if exact_pivot and self.sample else self.sample
        turn: TurnAll = partial(_one_by_one, sample) if sample else redraw
        if pose.scale == 1:
            yield from turn(frames, pose, report)
            return
        sized = resized(frames, pose.scale, self.sample is None, cutout)
        for patch in turn(sized.frames, sized.pose(pose), report):
            yield replace(patch, cells=sized.sources[patch.cells])

    def turn(self, sprite: Sprite, pose: Pose) -> Patch:
        """Return the source of each screen pixel."""
        return next(self.turn_all((sprite,), pose))

    def draw(self, sprite: Sprite, pose: Pose) -> Patch:
        """Return the colour of each screen pixel."""
        return self.turn(sprite, pose).coloured(sprite)


METHODS = {
    method.key: method
    for method in (
        Method(
            "redraw",
            "Redraw",
            "Draws the sprite again: closed outlines, straight lines, like eyes. For baking.",
            None,
        ),
        Method(
            "spr_r",
            "spr_r",
            "Tests every pixel of a disc round the pivot, and draws what pico-boots' spr_r draws.",
            sampling.disc,
            "spr_r",
        ),
        Method(
            "spr_r_fast",
            "Fast spr_r",
            "The same name, arguments and pixels as spr_r, but scans only the turned sprite.",
            sampling.disc,
            "spr_r",
        ),
        Method(
            "tline",
            "tline rows",
            "One tline for each row. The cheapest free rotation. It borrows map cells as it draws.",
            sampling.tline_rows,
            "spr_tline",
        ),
        Method(
            "shears",
            "Three shears",
            "Slides rows and columns. No pixel is lost or doubled, but edges are ragged.",
            shearing.three_shears,
            "spr_shear",
        ),
        Method(
            "quarter",
            "Quarter turns",
            "Snaps to the nearest quarter turn, which is always exact.",
            shearing.quarter_turns,
            "spr_quarter",
        ),
        Method(
            "rotsprite",
            "RotSprite",
            "Smooths the sprite at 8x before sampling, and keeps lone pixels. For baking.",
            smoothing.rotsprite,
        ),
        Method(
            "cleanedge",
            "Clean edge",
            "Rebuilds slopes as straight lines, in the manner of cleanEdge. For baking.",
            smoothing.clean_edge,
        ),
    )
}
REDRAW, SPR_R = METHODS["redraw"], METHODS["spr_r"]


def method_named(name: str) -> Method:
    if name.lower() not in METHODS:
        raise WorkbenchError(f"expected one of the methods {', '.join(METHODS)}, found {name!r}")
    return METHODS[name.lower()]
