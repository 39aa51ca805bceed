"""Draws a mesh as a graphics card would, and as an SVG."""

import base64
import io
import itertools
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from workbench.glass import svg
from workbench.glass.party.kernels.triangles import SUBPIXELS, Longs, Words, fill, outline
from workbench.glass.party.mesh import DrawCommand, Mesh
from workbench.glass.raster import Size
from workbench.glass.shapes import Position

# Further out than this, sums overflow.
FAR = 1e6
# Unsmoothed triangles are for vectors, which may be enlarged. Their curves and text are made finer.
SVG_DENSITY = 4


def zoom_to_fit(canvas: Position, size: Position) -> float:
    return min(size[0] / canvas[0], size[1] / canvas[1])


def _placed(positions: NDArray[np.float32], origin: Position, zoom: float) -> Longs:
    places = np.fmin(np.fmax((positions.astype(np.float64) - origin) * zoom, -FAR), FAR)
    return np.asarray((places * SUBPIXELS).round(), np.int64)


def _visible(
    mesh: Mesh, origin: Position, zoom: float, size: Size
) -> Iterator[tuple[DrawCommand, Words, Longs]]:
    """Yield each batch, its triangles, and the box of pixels that it may touch."""
    for batch in mesh.batches:
        clip = np.nan_to_num(batch.clip).clip(0, mesh.size * 2)
        box = ((clip - origin * 2) * zoom + 1e-6).clip(0, size * 2).astype(np.int64)
        yield batch, np.array(batch.indices, np.uint32).reshape(-1, 3), box


def _painted(mesh: Mesh, origin: Position, zoom: float, size: Size, counts: bool = False) -> Words:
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
    painted = _painted(mesh, (left, top), zoom, size)
    return np.asarray(Image.frombytes("RGB", size, painted.data.cast("B"), "raw", "RGBX"))


def overdraw(mesh: Mesh, size: Size) -> Words:
    """Count the triangles that cover each pixel of the canvas, enlarged to this size."""
    return _painted(mesh, (0, 0), size[0] / mesh.size[0], size, counts=True)


def wireframe(mesh: Mesh, size: Size) -> Words:
    """Like `overdraw`, but count the triangles' edges."""
    target, zoom = np.zeros(size[::-1], np.uint32), size[0] / mesh.size[0]
    places = _placed(mesh.vertices["position"], (0, 0), zoom)
    for _, triangles, box in _visible(mesh, (0, 0), zoom, size):
        outline(target, triangles, places, box)
    return target


def mesh_as_svg(mesh: Mesh, size: Size) -> bytes:
    """Return an SVG of the mesh.

    Plain shapes become paths. Text and gradients become pictures within it.
    """
    root = svg.document(mesh.size)
    root.attrib |= {"width": str(size[0]), "height": str(size[1])}
    for number, batch in enumerate(mesh.batches):
        group = svg.clipped(root, f"clip{number}", batch.clip)
        triangles = batch.indices.reshape(-1, 3)
        corners = mesh.vertices[triangles]
        is_plain = np.all(
            [(corners[name] == corners[name][:, :1]).all(axis=(1, 2)) for name in ("uv", "colour")],
            axis=0,
        )
        # The triangles of one shape share vertices, and would show seams as paths of their own.
        is_new = triangles.min(axis=1) > np.maximum.accumulate(
            np.roll(triangles.max(axis=1), 1) * (np.arange(len(triangles)) > 0)
        )
        is_new = (is_new & is_plain) | (is_plain != np.roll(is_plain, 1))
        for start, end in itertools.pairwise(
            [0, *(np.flatnonzero(is_new[1:]) + 1), len(triangles)]
        ):
            if is_plain[start]:
                _add_path(group, corners[start:end])
            else:
                _add_picture(group, mesh, batch._replace(indices=triangles[start:end].ravel()))
    return svg.encoded(root)


def _add_path(group: Element, corners: NDArray[np.void]) -> None:
    places = np.nan_to_num(corners["position"]).clip(-FAR, FAR)
    sides = places[:, 1:] - places[:, :1]
    # Overlaps between triangles that wind in opposite ways would be holes.
    is_reversed = sides[:, 0, 0] * sides[:, 1, 1] < sides[:, 0, 1] * sides[:, 1, 0]
    places = np.where(is_reversed[:, np.newaxis, np.newaxis], places[:, ::-1], places)
    outline = "".join(f"M{svg.points(each)}Z" for each in places.tolist())
    SubElement(
        group,
        "path",
        svg.paint("fill", int.from_bytes(corners["colour"][0, 0].tobytes(), "little")),
        d=outline,
    )


def _add_picture(group: Element, mesh: Mesh, batch: DrawCommand) -> None:
    places = np.nan_to_num(mesh.vertices["position"][batch.indices]).clip(0, mesh.size)
    (left, top), (right, bottom) = (
        np.floor(places.min(axis=0)).astype(int).tolist(),
        np.ceil(places.max(axis=0)).astype(int).tolist(),
    )
    if left < right and top < bottom:
        scale = SVG_DENSITY if (right - left) * (bottom - top) < 250_000 else 1
        # Only its own vertices, of what may be millions.
        own = batch._replace(indices=np.arange(len(batch.indices), dtype=np.uint32))
        part = mesh._replace(vertices=mesh.vertices[batch.indices], batches=[own])
        size, file = ((right - left) * scale, (bottom - top) * scale), io.BytesIO()
        words = _painted(part, (left, top), scale, size)
        painted = words.view(np.uint8).reshape(*words.shape, 4).astype(np.float32)
        painted[..., :3] *= 255 / np.maximum(painted[..., 3:], 1e-3)
        Image.fromarray(painted.round().clip(0, 255).astype(np.uint8)).save(file, "PNG")
        address = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
        SubElement(group, "image", svg.area((left, top), (right, bottom)), href=address)
