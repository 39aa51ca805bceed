"""The visible layers of an Aseprite file, each by itself, and its slices."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from workbench.formats import aseprite_chunks as chunks
from workbench.formats.aseprite import CelPainter, is_shown
from workbench.formats.aseprite_chunks import AsepriteFile, Layer
from workbench.formats.aseprite_writing import Drawn
from workbench.formats.blending import NORMAL

MAP_NAME = re.compile(r"(?i)(normal|height)s?[ _-]?(map)?")


@dataclass(frozen=True, eq=False)
class LayerArt:
    # Its name, after those of the groups that it is in.
    path: tuple[str, ...]
    # RGBA, with its opacity applied. None for a frame in which it is empty.
    frames: list[Drawn | None]
    mode: int
    # How many places a z-index brings it forward, in each frame.
    lifts: list[int]


@dataclass(frozen=True, eq=False)
class Layered:
    # From the bottom up, by names such as "group/layer". A repeated name gets a number.
    layers: dict[str, LayerArt]
    slices: dict[str, tuple[float, float]]
    # The hidden layers that are named as normal maps or height maps: RGBA, `[frame, y, x]`.
    maps: dict[str, NDArray[np.uint8]] = field(default_factory=dict)


def decode_layers(data: bytes) -> Layered:
    """Return the layers that draw anything. Laid over each other, they give the frames."""
    document = AsepriteFile(data)
    painter, count = CelPainter(document), len(document.frames)
    drawn: dict[Layer, LayerArt] = {}
    for path, layer in _separable(document, document.layers, ()):
        frames = [_alone(painter, layer, number) for number in range(count)]
        if any(frames):
            drawn[layer] = LayerArt(path, frames, layer.mode, [])
    for number in range(count):
        ranks = {
            each: rank
            for rank, each in enumerate(_in_order(painter, document.layers, number, drawn))
        }
        for place, (layer, art) in enumerate(drawn.items()):
            art.lifts.append(ranks[layer] - place)
    layers: dict[str, LayerArt] = {}
    for art in drawn.values():
        names = ("/".join(art.path) + f" {n}" * (n > 1) for n in range(1, len(drawn) + 2))
        layers[next(each for each in names if each and each not in layers)] = art
    return Layered(layers, document.slices, dict(_maps(painter, document.layers, True)))


def _maps(
    painter: CelPainter, layers: list[Layer], in_sight: bool
) -> Iterator[tuple[str, NDArray[np.uint8]]]:
    for layer in layers:
        is_seen = in_sight and is_shown(layer)
        if not is_seen and MAP_NAME.fullmatch(layer.name.strip()):
            shown = replace(layer, flags=chunks.VISIBLE, opacity=255)
            frames = range(len(painter.document.frames))
            yield layer.name, np.stack([_painted(painter, shown, each) for each in frames])
        yield from _maps(painter, layer.children, is_seen)


def _separable(
    document: AsepriteFile, layers: list[Layer], groups: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], Layer]]:
    """Yield the layers. A group stays whole if its layers would look different taken apart."""
    for layer in filter(is_shown, layers):
        is_whole = document.flags & chunks.GROUPS_ARE_BLENDED and (
            layer.opacity < 255 or _blends(layer)
        )
        if layer.kind == chunks.GROUP_LAYER and not is_whole:
            yield from _separable(document, layer.children, (*groups, layer.name))
        else:
            yield (*groups, layer.name), layer


def _blends(layer: Layer) -> bool:
    return layer.mode != NORMAL or any(map(_blends, filter(is_shown, layer.children)))


def _in_order(
    painter: CelPainter, layers: list[Layer], frame: int, wanted: dict[Layer, LayerArt]
) -> Iterator[Layer]:
    for layer in painter.in_order(layers, frame):
        yield from [layer] if layer in wanted else _in_order(painter, layer.children, frame, wanted)


def _painted(painter: CelPainter, layer: Layer, frame: int) -> NDArray[np.uint8]:
    canvas = np.zeros((painter.document.height, painter.document.width, 4), np.uint8)
    painter.paint(
        canvas, np.zeros(canvas.shape[:2], np.uint8), [replace(layer, mode=NORMAL)], frame
    )
    return canvas


def _alone(painter: CelPainter, layer: Layer, frame: int) -> Drawn | None:
    document = painter.document
    if layer.kind != chunks.GROUP_LAYER and layer.number not in document.frames[frame].cels:
        return None
    canvas = _painted(painter, layer, frame)
    rows, columns = (np.flatnonzero(canvas[..., 3].any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        return None
    pixels = canvas[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()
    return Drawn((int(columns[0]), int(rows[0])), pixels)
