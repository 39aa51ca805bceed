"""An effect's mesh as an SVG."""

import base64
import io
import itertools
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from workbench.glass import svg
from workbench.glass.party.mesh import DrawCommand, Mesh, bounded
from workbench.glass.party.triangles import painted, zoom_to_fit
from workbench.glass.shapes import Size

# Vectors may be enlarged, so their curves and text are made this many times finer.
SVG_DENSITY = 4


def mesh_as_svg(mesh: Mesh, size: Size) -> bytes:
    """Plain shapes become paths, and text and gradients become embedded pictures."""
    root, zoom = svg.document(size), zoom_to_fit(mesh.size, size)
    corner = svg.points([(np.subtract(size, np.multiply(mesh.size, zoom)) / 2).tolist()])
    canvas = SubElement(root, "g", transform=f"translate({corner}) scale({zoom:.7g})")
    for number, batch in enumerate(mesh.batches):
        box = bounded(np.array(batch.clip)).clip(0, mesh.size * 2).tolist()
        SubElement(
            SubElement(canvas, "clipPath", id=f"c{number}"), "rect", svg.area(box[:2], box[2:])
        )
        group = SubElement(canvas, "g", {"clip-path": f"url(#c{number})"})
        triangles = batch.indices.reshape(-1, 3)
        corners = mesh.vertices[triangles]
        is_plain = np.all(
            [(corners[name] == corners[name][:, :1]).all(axis=(1, 2)) for name in ("uv", "colour")],
            axis=0,
        )
        # Triangles that share vertices go in one path. Apart, they would show seams.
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
    places = bounded(corners["position"])
    sides = places[:, 1:] - places[:, :1]
    # Overlaps between triangles that wind in opposite ways would be holes.
    is_reversed = sides[:, 0, 0] * sides[:, 1, 1] < sides[:, 0, 1] * sides[:, 1, 0]
    places = np.where(is_reversed[:, np.newaxis, np.newaxis], places[:, ::-1], places)
    outline = "".join(f"M{svg.points(each)}Z" for each in places.tolist())
    colour = int.from_bytes(corners["colour"][0, 0].tobytes(), "little")
    SubElement(group, "path", svg.paint("fill", colour), d=outline)


def _add_picture(group: Element, mesh: Mesh, batch: DrawCommand) -> None:
    places = np.nan_to_num(mesh.vertices["position"][batch.indices]).clip(0, mesh.size)
    left, top = np.floor(places.min(axis=0)).astype(int).tolist()
    right, bottom = np.ceil(places.max(axis=0)).astype(int).tolist()
    if left < right and top < bottom:
        scale = SVG_DENSITY if (right - left) * (bottom - top) < 250_000 else 1
        # Take only its own vertices, since the mesh may have millions.
        own = batch._replace(indices=np.arange(len(batch.indices), dtype=np.uint32))
        part = mesh._replace(vertices=mesh.vertices[batch.indices], batches=[own])
        size, file = ((right - left) * scale, (bottom - top) * scale), io.BytesIO()
        words = painted(part, (left, top), scale, size)
        rgba = words.view(np.uint8).reshape(*words.shape, 4).astype(np.float32)
        rgba[..., :3] *= 255 / np.maximum(rgba[..., 3:], 1e-3)
        Image.fromarray(rgba.round().clip(0, 255).astype(np.uint8)).save(file, "PNG")
        address = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
        SubElement(group, "image", svg.area((left, top), (right, bottom)), href=address)
