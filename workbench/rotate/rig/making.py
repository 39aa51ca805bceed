"""New parts for a rig, and changes that need its pixels."""

from dataclasses import replace

import numpy as np

from workbench.errors import WorkbenchError
from workbench.pixels.grids import Point
from workbench.rotate.neighbours import middles
from workbench.rotate.rig.art import Art, cut_pieces
from workbench.rotate.rig.cutting import lassoed
from workbench.rotate.rig.editing import free_name, inserted, with_part
from workbench.rotate.rig.layers import joint_between
from workbench.rotate.rig.model import Cut, Pair, Part, Rig, Source
from workbench.rotate.rig.shapes import likely_joint, on_lattice
from workbench.rotate.rig.sources import Piece, Reader, masks_of


def with_cut(rig: Rig, art: Art, reader: Reader, lasso: tuple[Pair, ...]) -> tuple[Rig, str]:
    """Cut a part out of the one that shows most within a lasso, and return its name too.

    Whatever hung on the pixels that it takes now hangs on it.
    """
    (left, top), masks = masks_of(*map(cut_pieces(rig, reader)[0].__getitem__, rig.named))
    inside, counts = lassoed([(x - left, y - top) for x, y in lasso], masks[0].shape), {}
    for part, mask in zip(rig.parts[::-1], masks[::-1], strict=True):
        # A part that is wholly inside is carried along, not cut.
        counts[part.name] = np.count_nonzero(mask & inside) * bool((mask & ~inside).any())
        inside = inside & ~mask if counts[part.name] else inside
    whole = max(counts, key=counts.__getitem__)
    if not counts[whole]:
        raise WorkbenchError("draw the lasso round some of a part's pixels, but not all of them")
    name = free_name("part", rig.names)
    number = max(each.cut.number if each.cut else 0 for each in rig.parts)
    rig = inserted(rig, Part(name, whole, cut=Cut(whole, lasso, number + 1)), whole)
    pieces = cut_pieces(rig, reader)[0]
    taken, rest = pieces[name], pieces[whole]

    def goes_along(place: Pair) -> bool:
        return _distance(taken, place) <= _distance(rest, place) + 0.5

    for part in rig.parts:
        if part.parent == whole and part.name != name and goes_along(art.parts[part.name].joint):
            rig = with_part(rig, part.name, parent=name)
    points = (
        replace(each, part=name)
        if each.part == whole and goes_along(art.points[each.name][1])
        else each
        for each in rig.points
    )
    rig = replace(rig, points=tuple(points))
    return with_part(rig, name, joint=joint_between(taken, rest)), name


def _distance(piece: Piece, place: Pair) -> float:
    corner, (mask,) = masks_of(piece)
    return float(np.hypot(*(middles(mask) + corner - place).T).min(initial=np.inf))


def with_source(
    rig: Rig, art: Art, reader: Reader, source: Source, name: str, parent: str
) -> tuple[Rig, str]:
    """Add a part in front. It stays where it was drawn if its canvas is the size of the sprite's.

    Otherwise its thickest place goes on its parent's joint.
    """
    piece, name, corner = reader.piece(source), free_name(name, rig.names), (0, 0)
    if piece.clip.size == art.clip.size:
        x, y = joint_between(piece, cut_pieces(rig, reader)[0][parent])
    else:
        (left, top), (mask,) = masks_of(piece)
        (x, y), (to_x, to_y) = likely_joint(mask, np.zeros_like(mask)), art.parts[parent].joint
        corner = round(to_x - x - left), round(to_y - y - top)
        x, y = on_lattice(x + left + corner[0], y + top + corner[1])
    return replace(rig, parts=(*rig.parts, Part(name, parent, (x, y), source, corner))), name


def moved(rig: Rig, art: Art, name: str, by: Point) -> Rig:
    """Put a part elsewhere at rest, with all that hangs on it. Pixels that were cut out stay."""

    def shifted(place: Pair) -> Pair:
        return place[0] + by[0], place[1] + by[1]

    def moves(part: Part) -> bool:
        if part.cut:
            return moves(rig.named[part.cut.out_of])
        return rig.named[name] in rig.lineage(part.name)

    def moved_part(part: Part) -> Part:
        cut = part.cut and replace(part.cut, lasso=tuple(map(shifted, part.cut.lasso)))
        corner = part.corner[0] + by[0], part.corner[1] + by[1]
        return replace(part, joint=shifted(art.parts[part.name].joint), corner=corner, cut=cut)

    points = (
        replace(each, place=shifted(art.points[each.name][1]))
        if moves(rig.named[each.part])
        else each
        for each in rig.points
    )
    parts = (moved_part(each) if moves(each) else each for each in rig.parts)
    return replace(rig, parts=tuple(parts), points=tuple(points))
