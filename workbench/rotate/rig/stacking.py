"""Reads the slices of a part that is a stack."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from workbench.errors import WorkbenchError
from workbench.rotate.rig.model import Part, Rig
from workbench.rotate.rig.sources import Piece, Reader
from workbench.rotate.shadows import without_painted
from workbench.rotate.sprite import enclosing
from workbench.rotate.stacks import Stack, check_size


def slices_of(rig: Rig, part: Part, stack: Stack, reader: Reader) -> list[Piece]:
    """Return each slice from the ground up, all on one grid. A slice's frames are the part's."""
    slices = _layers(part, reader) if stack.slices == "layers" else _frames(part, reader)
    slices = slices[::-1] if stack.reverse else slices
    lowest = next((n for n, each in enumerate(slices) if each.frames.any()), 0)
    if rig.shadow and rig.shadow.painted:
        frames = without_painted(slices[lowest].frames, rig.shadow.painted)
        slices[lowest] = replace(slices[lowest], frames=frames)
    # A turret that was drawn at its height in the whole model must not float over its hull.
    if part.parent and rig.named[part.parent].stack:
        slices = slices[lowest:]
    drawn = [each.cropped() for each in slices if each.frames.any()] or slices
    left, top, right, bottom = bounds = enclosing(each.bounds for each in drawn)
    check_size(len(slices), right - left, bottom - top)
    return [each.within(bounds).moved(part.corner) for each in slices]


def from_above(slices: list[Piece]) -> Piece:
    seen = slices[0].frames.copy()
    for each in slices[1:]:
        np.copyto(seen, each.frames, where=each.frames != 0)
    return replace(slices[0], frames=seen)


def _layers(part: Part, reader: Reader) -> list[Piece]:
    sheet = reader.sheet(part.source)
    if not sheet.layered.layers:
        raise WorkbenchError(f"{sheet.name} has no layers to stack: only Aseprite files do")
    pieces = (reader.piece(replace(part.source, layer=each)) for each in sheet.layered.layers)
    return [Piece(each.frames, each.corner, each.clip) for each in pieces]


def _frames(part: Part, reader: Reader) -> list[Piece]:
    """Several cells are the slices of each of the file's frames. One cell's frames are slices."""
    piece, corners = reader.piece(part.source), reader.selection(part.source).corners
    clip = piece.clip
    count = len(corners) if len(corners) > 1 else len(clip.frames)
    timing = replace(
        clip,
        frames=clip.frames[::count],
        durations=clip.durations[::count],
        keys=clip.keys[::count],
        tags=reader.sheet(part.source).animation.tags if _is_all(part, reader) else {},
    )
    slices = [Piece(piece.frames[n::count], piece.corner, timing) for n in range(count)]
    # In a column, as MagicaVoxel writes them, the lowest slice is the lowest in the picture.
    is_column = len(corners) > 1 and all(a[0] == b[0] and a[1] < b[1] for a, b in pairwise(corners))
    return slices[::-1] if is_column else slices


def _is_all(part: Part, reader: Reader) -> bool:
    """Tell whether the part plays all the frames of its file, so that their tags hold."""
    selection = reader.selection(part.source)
    return len(selection.corners) > 1 and not (
        selection.tag or selection.pages or selection.described
    )
