"""The visible layers of an Aseprite file, each by itself, and its slices."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench.formats import aseprite_chunks as chunks
from workbench.formats.aseprite import CelPainter, is_shown
from workbench.formats.aseprite_chunks import AsepriteFile, Layer
from workbench.formats.aseprite_writing import Drawn
from workbench.formats.blending import NORMAL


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
    # From the bottom up, by their paths with slashes between. A twin's has a number after it.
    layers: dict[str, LayerArt]
    slices: dict[str, tuple[float, float]]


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
    return Layered(layers, document.slices)


def _separable(
    document: AsepriteFile, layers: list[Layer], groups: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], Layer]]:
    """Yield the layers. A group that is blended as a whole counts as one, if that shows."""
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


def _alone(painter: CelPainter, layer: Layer, frame: int) -> Drawn | None:
    document = painter.document
    if layer.kind != chunks.GROUP_LAYER and layer.number not in document.frames[frame].cels:
        return None
    canvas = np.zeros((document.height, document.width, 4), np.uint8)
    painter.paint(
        canvas, np.zeros(canvas.shape[:2], np.uint8), [replace(layer, mode=NORMAL)], frame
    )
    rows, columns = (np.flatnonzero(canvas[..., 3].any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        return None
    pixels = canvas[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()
    return Drawn((int(columns[0]), int(rows[0])), pixels)
