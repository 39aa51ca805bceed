"""Draws a mesh as a graphics card would."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from workbench.glass.party.kernels.triangles import SUBPIXELS, Longs, Words, fill, outline
from workbench.glass.party.mesh import DrawCommand, Mesh, bounded
from workbench.glass.shapes import Position, Size


def zoom_to_fit(canvas: Position, size: Position) -> float:
    return min(size[0] / canvas[0], size[1] / canvas[1])


def _placed(positions: NDArray[np.float32], origin: Position, zoom: float) -> Longs:
    places = bounded((positions.astype(np.float64) - origin) * zoom)
    return np.asarray((places * SUBPIXELS).round(), np.int64)


def _visible(
    mesh: Mesh, origin: Position, zoom: float, size: Size
) -> Iterator[tuple[DrawCommand, Words, Longs]]:
    """Yield each batch, its triangles, and the box of pixels that it may touch."""
    for batch in mesh.batches:
        clip = np.nan_to_num(batch.clip).clip(0, mesh.size * 2)
        box = ((clip - origin * 2) * zoom + 1e-6).clip(0, size * 2).astype(np.int64)
        yield batch, np.array(batch.indices, np.uint32).reshape(-1, 3), box


def painted(mesh: Mesh, origin: Position, zoom: float, size: Size, counts: bool = False) -> Words:
    """Return premultiplied RGBA. `origin` is the canvas's point at the picture's corner."""
    target, vertices = np.zeros(size[::-1], np.uint32), mesh.vertices
    places = _placed(vertices["position"], origin, zoom)
    uvs = np.fmin(np.fmax(vertices["uv"], 0), 1)
    colours = vertices["colour"].view(np.uint32)[:, 0].copy()
    for batch, triangles, box in _visible(mesh, origin, zoom, size):
        fill(target, triangles, places, uvs, colours, mesh.textures[batch.texture], box, counts)
    return target


def rasterise_mesh(mesh: Mesh, size: Size) -> NDArray[np.uint8]:
    """Draw the canvas as large as fits, on black. Return RGB shaped (height, width, 3)."""
    zoom = zoom_to_fit(mesh.size, size)
    left, top = (-(round(size[axis] - mesh.size[axis] * zoom) // 2) / zoom for axis in (0, 1))
    words = painted(mesh, (left, top), zoom, size)
    return np.asarray(Image.frombytes("RGB", size, words.data.cast("B"), "raw", "RGBX"))


def overdraw(mesh: Mesh, size: Size) -> Words:
    """Count the triangles that cover each pixel of the canvas, enlarged to this size."""
    return painted(mesh, (0, 0), size[0] / mesh.size[0], size, counts=True)


def wireframe(mesh: Mesh, size: Size) -> Words:
    """Like `overdraw`, but count the triangles' edges."""
    target, zoom = np.zeros(size[::-1], np.uint32), size[0] / mesh.size[0]
    places = _placed(mesh.vertices["position"], (0, 0), zoom)
    for _, triangles, box in _visible(mesh, (0, 0), zoom, size):
        outline(target, triangles, places, box)
    return target
