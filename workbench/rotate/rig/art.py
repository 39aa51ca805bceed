"""Gets a rig's parts ready to turn: read, cut out, and in one palette."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.errors import WorkbenchError
from workbench.formats.blending import NORMAL
from workbench.pixels.animation import AlphaPalette
from workbench.pixels.grids import Point
from workbench.rotate.finding import Blocks
from workbench.rotate.light.lighting import Lighting
from workbench.rotate.neighbours import Mask, middles
from workbench.rotate.rig import cutting
from workbench.rotate.rig.model import Pair, Part, Redrawn, Rig, Source
from workbench.rotate.rig.paints import Paints
from workbench.rotate.rig.seams import Seam, seam_between
from workbench.rotate.rig.shapes import on_lattice
from workbench.rotate.rig.sources import LoadSheet, Piece, Reader, masks_of
from workbench.rotate.rig.stacking import from_above, slices_of
from workbench.rotate.selection import Clip
from workbench.rotate.setups import Setup
from workbench.rotate.shadows import without_painted
from workbench.rotate.sheet import Sheet, load_sheet
from workbench.rotate.sprite import Pose, Sprite
from workbench.rotate.stacks import Solid, Stack


class Aspect(NamedTuple):
    """A drawing of a part: its frames, its joint in them, and how far it is turned, in turns."""

    frames: tuple[Sprite, ...]
    pivot: Pair
    angle: float = 0.0


@dataclass(frozen=True, eq=False)
class PartArt:
    joint: Pair
    # As it was first drawn, and then the artist's other drawings.
    aspects: list[Aspect]
    # The selection that it is of, which has its timing.
    clip: Clip
    # A part that was cut out, with its outline closed. It is shown once the part has moved.
    loose: Aspect | None = None
    # Where it meets its parent.
    seam: Seam | None = None
    mode: int = NORMAL
    lifts: tuple[int, ...] = ()
    # For a stack, one for each frame. Its one aspect is then its view from above.
    solids: tuple[Solid, ...] = ()


@dataclass(frozen=True, eq=False)
class Art:
    # The setup's own sprite.
    clip: Clip
    palette: AlphaPalette
    parts: dict[str, PartArt]
    # Each point's part and place.
    points: dict[str, tuple[str, Pair]] = field(default_factory=dict)
    # The files that it was read from, besides the setup's sheet.
    files: tuple[Path, ...] = ()
    # Set by `with_lighting`, if the light is kept.
    lighting: Lighting | None = None


def lone_art(clip: Clip, setup: Setup) -> Art:
    """Return the art of a rig that `is_plain`."""
    part = PartArt(setup.pivot, [Aspect(clip.frames, setup.pivot)], clip)
    return Art(clip, clip.palette, {setup.rig.parts[0].name: part})


def assemble(sheet: Sheet, setup: Setup, load: LoadSheet = load_sheet) -> Art:
    rig, reader = setup.rig, Reader(sheet, setup.selection, load)
    clip = reader.clip(Source())
    if rig.is_uncut and not (rig.shadow and rig.shadow.painted):
        return lone_art(clip, setup)
    pieces, wholes = cut_pieces(rig, reader)
    joints = {each.name: _joint(each, reader, setup) for each in rig.parts}
    paints, drawings = Paints(clip.palette), {}
    for part in rig.parts:
        with _about(part):
            drawings[part.name] = [_flat(rig, reader, each.source) for each in part.drawings]
        for piece in pieces[part.name], *drawings[part.name]:
            paints.slots(piece.frames)
    parts = {
        each.name: _part_art(each, joints[each.name], pieces, wholes, drawings[each.name], paints)
        for each in rig.parts
    }
    for part in rig.parts:
        if part.stack:
            parts[part.name] = _with_solids(parts[part.name], rig, part, part.stack, reader, paints)
        elif part.parent and rig.named[part.parent].stack:
            parts[part.name] = replace(parts[part.name], seam=None)
    points = {}
    for point in rig.points:
        if not (place := point.place or reader.slice_place(point.name)):
            raise WorkbenchError(
                f"the point {point.name!r}: {sheet.name} has no slice of that name"
            )
        points[point.name] = point.part, place
    files = (path for name, each in reader.sheets.items() if name for path in each.protected)
    return Art(clip, paints.palette, parts, points, tuple(files))


def cut_pieces(rig: Rig, reader: Reader) -> tuple[dict[str, Piece], dict[str, Piece]]:
    """Return each part's pixels, and for those that were cut out, what they were cut from."""
    pieces, wholes = {}, {}

    def divide(name: str, piece: Piece) -> None:
        cuts = {each.name: each.cut for each in rig.parts if each.cut and each.cut.out_of == name}
        for child, cut in sorted(cuts.items(), key=lambda each: each[1].number):
            lasso = [(x - piece.corner[0], y - piece.corner[1]) for x, y in cut.lasso]
            blocks = Blocks(piece.frames, piece.clip.enlargement)
            mask = blocks.shrunk(cutting.lassoed(lasso, piece.frames.shape[1:]))
            halves = (cutting.sever(blocks.shrunk(each), mask) for each in piece.frames)
            taken, left = zip(*(map(blocks.enlarged, each) for each in halves), strict=True)
            wholes[child] = piece
            divide(child, replace(piece, frames=np.stack(taken)))
            piece = replace(piece, frames=np.stack(left))
        pieces[name] = piece

    for part in (each for each in rig.parts if not each.cut):
        with _about(part):
            if part.stack:
                pieces[part.name] = from_above(slices_of(rig, part, part.stack, reader))
            else:
                divide(part.name, _flat(rig, reader, part.source).moved(part.corner))
    return pieces, wholes


def _flat(rig: Rig, reader: Reader, source: Source) -> Piece:
    piece = reader.piece(source)
    if rig.shadow and rig.shadow.painted:
        return replace(piece, frames=without_painted(piece.frames, rig.shadow.painted))
    return piece


def _with_solids(
    art: PartArt, rig: Rig, part: Part, stack: Stack, reader: Reader, paints: Paints
) -> PartArt:
    slices = [paints.slots(each.frames) for each in slices_of(rig, part, stack, reader)]
    solids = (
        Solid([Sprite(each, paints.palette) for each in frame], stack)
        for frame in zip(*slices, strict=True)
    )
    return replace(art, aspects=art.aspects[:1], seam=None, solids=tuple(solids))


@contextmanager
def _about(part: Part) -> Iterator[None]:
    try:
        yield
    except WorkbenchError as error:
        raise WorkbenchError(f"the part {part.name!r}: {error}") from error


def _joint(part: Part, reader: Reader, setup: Setup) -> Pair:
    from_slice = reader.slice_place(part.name) if part.parent and not part.joint else None
    return on_lattice(*part.joint or from_slice or setup.pivot)


def _part_art(
    part: Part,
    joint: Pair,
    pieces: dict[str, Piece],
    wholes: dict[str, Piece],
    drawings: list[Piece],
    paints: Paints,
) -> PartArt:
    def aspect(piece: Piece, pivot: Pair, angle: float = 0) -> Aspect:
        piece = piece.cropped()
        frames = tuple(Sprite(each, paints.palette) for each in paints.slots(piece.frames))
        return Aspect(frames, (pivot[0] - piece.corner[0], pivot[1] - piece.corner[1]), angle)

    own, loose = pieces[part.name], None
    aspects = [aspect(own, joint)]
    for drawing, piece in zip(part.drawings, drawings, strict=True):
        aspects.append(aspect(piece, pivot_in(drawing, piece, own, joint), drawing.angle / 360))
    seam = seam_between(own, pieces[part.parent], joint, paints) if part.parent else None
    if whole := wholes.get(part.name):
        blocks = Blocks(whole.frames, whole.clip.enlargement)
        rows, columns = np.indices(whole.frames.shape[1:]) + 0.5
        distances = np.hypot(columns + own.corner[0] - joint[0], rows + own.corner[1] - joint[1])
        at_joint = distances <= (seam.radius + blocks.side if seam else 0)
        frames = (
            blocks.enlarged(cutting.closed(*map(blocks.shrunk, (*pair, at_joint))))
            for pair in zip(own.frames, whole.frames, strict=True)
        )
        loose = aspect(replace(own, frames=np.stack([*frames])), joint)
    return PartArt(joint, aspects, own.clip, loose, seam, own.mode, own.lifts)


def pivot_in(drawing: Redrawn, piece: Piece, first: Piece, joint: Pair) -> Pair:
    """Return where the joint is in another drawing, on the same kind of place in a pixel.

    A drawing on a canvas of the same size was turned about it. Otherwise the two are matched by
    the middles of their pixels.
    """
    pose = Pose(joint, drawing.angle / 360)
    corner, (own, other) = masks_of(first, piece)
    if drawing.pivot:
        x, y = drawing.pivot
    elif piece.clip.size == first.clip.size and _lies_alike(pose, own, other, corner):
        x, y = joint
    else:
        middle, turned = (middles(each).mean(axis=0) + corner for each in (own, other))
        x, y = (turned - pose.to_screen(*middle)).tolist()
    return on_lattice(x, y, pose.on_pixel)


def _lies_alike(pose: Pose, own: Mask, other: Mask, corner: Point) -> bool:
    middle, turned = (middles(each).mean(axis=0) + corner for each in (own, other))
    return math.dist(turned - pose.pivot, pose.to_screen(*middle)) < 2
