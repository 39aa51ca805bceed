"""Turned frames as an Aseprite file to retouch, with a layer for each part of a rig."""

from dataclasses import replace

import numpy as np

from workbench.formats.aseprite_writing import Drawn, encode_aseprite
from workbench.pixels.animation import AlphaPalette, packed, unpacked
from workbench.rotate.reel import FrameStrip, Reel
from workbench.rotate.rig.editing import free_name
from workbench.rotate.rig.model import PIVOT
from workbench.rotate.sprite import CLEAR, Patch


def aseprite_of(strip: FrameStrip) -> bytes:
    reel, tags = strip.reel, strip.animations
    if reel.frame_count == 1:
        # A tag for each direction would only crowd the timeline.
        tags = {name: frames for name, frames in tags.items() if len(frames) > 1}
    layers = {strip.name: [_drawn(strip, each) for each in strip.frames]}
    points: dict[str, dict[int, tuple[float, float]]] = {PIVOT: {0: strip.pivot}}
    modes: dict[str, int] = {}
    if strip.rendered:
        layers, modes = _part_layers(strip), {n: c.mode for n, c in strip.rendered[0].cels.items()}
        for number in range(len(strip.frames)):
            for name, place in strip.points(number).items():
                points.setdefault(name, {})[number] = place
    colours = _paints(reel), reel.transparent_slot
    return encode_aseprite(
        strip.size, layers, strip.durations, *colours, tags, points, modes, strip.once
    )


def _drawn(strip: FrameStrip, patch: Patch, z_index: int = 0) -> Drawn | None:
    patch = patch.cropped()
    is_empty = (patch.cells == CLEAR).all()
    return None if is_empty else Drawn(strip.offset(patch), strip.pixels(patch, True), z_index)


def _part_layers(strip: FrameStrip) -> dict[str, list[Drawn | None]]:
    """Retouches get a layer on top, and the parts lose the pixels under them."""
    parts, first = strip.reel.parts, strip.rendered[0].cels
    names = [*(each for each in first if each not in parts), *parts]
    layers: dict[str, list[Drawn | None]] = {name: [] for name in names}
    retouches = []
    left, top, *_ = bounds = strip.cell
    for picture, rendered in zip(strip.frames, strip.rendered, strict=True):
        final = picture.within(bounds)
        is_retouched = final != rendered.picture.within(bounds)
        patch = replace(picture, cells=np.where(is_retouched, final, CLEAR), left=left, top=top)
        retouches.append(_drawn(strip, patch))
        for rank, (name, cel) in enumerate(rendered.cels.items()):
            own = replace(patch, cells=np.where(is_retouched, CLEAR, cel.patch.within(bounds)))
            layers[name].append(_drawn(strip, own, rank - names.index(name)))
    return layers | ({free_name("retouches", names): retouches} if any(retouches) else {})


def _paints(reel: Reel) -> AlphaPalette:
    """Return the palette to retouch with: the source's own, and then any colours that it lacks."""
    if reel.file_palette is not None:
        return reel.file_palette
    own = reel.palette[:0] if reel.paints is None else reel.paints
    return np.concatenate([own, unpacked(np.setdiff1d(packed(reel.palette), packed(own)))])[:256]
