"""Makes a rig of an Aseprite file's layers, and keeps it in step with the file."""

import math
from dataclasses import replace

from workbench.errors import WorkbenchError
from workbench.rotate.neighbours import middles
from workbench.rotate.rig.editing import free_name
from workbench.rotate.rig.model import PIVOT, Part, Rig, RigPoint, Source
from workbench.rotate.rig.shapes import likely_joint, on_lattice
from workbench.rotate.rig.sources import Piece, Reader, masks_of
from workbench.rotate.setups import Setup, middle_of
from workbench.rotate.sheet import Sheet


def joint_between(part: Piece, parent: Piece) -> tuple[float, float]:
    (left, top), (own, other) = masks_of(part, parent)
    x, y = likely_joint(own, other) if own.any() else (0, 0)
    return x + left, y + top


def from_layers(sheet: Sheet, setup: Setup) -> Setup:
    """Make each visible layer a part. The whole turns about the bottom layer's joint."""
    layers, reader = sheet.layered.layers, Reader(sheet, setup.selection)
    if not layers:
        raise WorkbenchError(f"{sheet.name} has no layers: only Aseprite files do")
    key, bottom = next(iter(layers.items()))
    root = Part(free_name(bottom.path[-1], ()), source=Source(layer=key))
    pivot = reader.slice_place(root.name) or reader.slice_place(PIVOT)
    # Until now the first slice with a pivot stood for the whole, though it may be a turret's.
    if not pivot and setup.pivot == sheet.pivot_of(setup.selection):
        pivot = middle_of(setup.size)
    rig = replace(setup.rig, parts=(root,), points=(), pose=Rig().pose, motions=(), left_out=())
    return with_new_layers(sheet, replace(setup, pivot=on_lattice(*pivot or setup.pivot), rig=rig))


def with_new_layers(sheet: Sheet, setup: Setup) -> Setup:
    """Give a rig of layers the layers and slices that the file has gained."""
    rig, reader = setup.rig, Reader(sheet, setup.selection)
    if not _parts_by_layer(rig):
        return setup
    for key in sheet.layered.layers:
        if key not in _parts_by_layer(rig) and key not in rig.left_out:
            rig = _with_layer(rig, key, sheet, reader)
    groups = [name for each in sheet.layered.layers.values() for name in each.path]
    known = {each.casefold() for each in (*rig.names, *rig.left_out, *groups, PIVOT)}
    for name in sheet.layered.slices:
        if name.strip() and name.casefold() not in known and (place := reader.slice_place(name)):
            point = RigPoint(name, _part_under(rig, place, sheet, reader))
            rig = replace(rig, points=(*rig.points, point))
    return setup if rig is setup.rig else replace(setup, rig=rig)


def _parts_by_layer(rig: Rig) -> dict[str, Part]:
    return {p.source.layer: p for p in rig.parts if p.source.layer and not p.source.file}


def _with_layer(rig: Rig, key: str, sheet: Sheet, reader: Reader) -> Rig:
    """A layer hangs on the bottom layer of its group, and that on the one of the group round it."""
    layers, known = sheet.layered.layers, _parts_by_layer(rig)
    path, source = layers[key].path, Source(layer=key)
    below = [each for each in list(layers)[: list(layers).index(key)] if each in known]
    # How many of its groups it shares with a layer below it.
    shared = (n for n in range(len(path)) for each in below if layers[each].path[:n] == path[:n])
    depth = max(shared, default=0)
    siblings = (known[each] for each in below if layers[each].path[:depth] == path[:depth])
    parent, name = next(siblings, rig.parts[0]), free_name(path[-1], rig.names)
    joint = None
    if not reader.slice_place(name):
        # A slice that is named after a group is the joint of the layer that heads it.
        headed = filter(None, map(reader.slice_place, path[depth:][::-1]))
        under = reader.piece(parent.source if parent.source.layer in layers else Source())
        joint = next(headed, None) or joint_between(reader.piece(source), under)
    place = rig.parts.index(known[below[-1]]) + 1 if below else 0
    part = Part(name, parent.name, joint, source)
    return replace(rig, parts=(*rig.parts[:place], part, *rig.parts[place:]))


def _part_under(rig: Rig, place: tuple[float, float], sheet: Sheet, reader: Reader) -> str:
    """Return the topmost part that is drawn at a place, or else the nearest."""

    def distance(part: Part) -> float:
        (left, top), (mask,) = masks_of(reader.piece(part.source))
        gaps = abs(middles(mask) - (place[0] - left, place[1] - top)) - 0.5
        return float(min(map(math.hypot, *gaps.clip(0).T), default=math.inf))

    parts = [each for key, each in _parts_by_layer(rig).items() if key in sheet.layered.layers]
    return min(parts[::-1], key=distance, default=rig.parts[0]).name
