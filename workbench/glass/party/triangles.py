"""Draws a mesh as a graphics card would, and as an SVG."""

import base64
import io
import itertools
import math
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from workbench.glass import svg
from workbench.glass.party.effect import SVG_DENSITY
from workbench.glass.party.mesh import DrawCommand, Mesh
from workbench.kernels import compiled

Singles = NDArray[np.float32]
# Graphics cards place corners to this fraction of a pixel. Further out than FAR, sums overflow.
SUBPIXELS, FAR = 256, 1e6


@compiled
def _fill(
    target: Singles,
    corners: NDArray[np.int64],
    values: Singles,
    texture: NDArray[np.uint8],
    box: NDArray[np.int64],
) -> None:
    """Blend triangles into premultiplied RGBA. `values` has u, v and a colour for each corner."""
    mixed, rows, columns = np.empty(6, np.float32), texture.shape[0], texture.shape[1]
    for n in range(len(corners)):
        x, y = corners[n, :, 0], corners[n, :, 1]
        area = (x[1] - x[0]) * (y[2] - y[0]) - (y[1] - y[0]) * (x[2] - x[0])
        if area == 0:
            continue
        sign = 1 if area > 0 else -1
        left, right = min(x[0], x[1], x[2]) // SUBPIXELS, max(x[0], x[1], x[2]) // SUBPIXELS + 1
        top, bottom = min(y[0], y[1], y[2]) // SUBPIXELS, max(y[0], y[1], y[2]) // SUBPIXELS + 1
        for row in range(max(top, box[1]), min(bottom, box[3])):
            for column in range(max(left, box[0]), min(right, box[2])):
                at_x, at_y = column * SUBPIXELS + SUBPIXELS // 2, row * SUBPIXELS + SUBPIXELS // 2
                mixed[:] = 0
                for corner in range(3):
                    a, b = (corner + 1) % 3, (corner + 2) % 3
                    across, down = (x[b] - x[a]) * sign, (y[b] - y[a]) * sign
                    weight = across * (at_y - y[a]) - down * (at_x - x[a])
                    # A pixel on an edge belongs to one of the two triangles that share it.
                    if weight < 0 or (weight == 0 and (down > 0 or (down == 0 and across < 0))):
                        break
                    for k in range(6):
                        mixed[k] += values[n, corner, k] * (weight / (area * sign))
                else:
                    u, v = mixed[0] * columns - 0.5, mixed[1] * rows - 0.5
                    i, j, cover = math.floor(u), math.floor(v), 0.0
                    for dj in range(2):
                        for di in range(2):
                            texel = texture[
                                min(max(j + dj, 0), rows - 1), min(max(i + di, 0), columns - 1), 3
                            ]
                            cover += texel * abs(1 - di - (u - i)) * abs(1 - dj - (v - j))
                    alpha = mixed[5] * cover / 65025
                    for k in range(4):
                        shade = 255 if k == 3 else mixed[2 + k]
                        target[row, column, k] += (shade - target[row, column, k]) * alpha


def _painted(
    mesh: Mesh, batches: list[DrawCommand], box: tuple[int, int, int, int], scale: int
) -> Singles:
    target = np.zeros(((box[3] - box[1]) * scale, (box[2] - box[0]) * scale, 4), np.float32)
    for clip, indices, texture in batches:
        vertices = mesh.vertices[indices].reshape(-1, 3)
        places = (np.nan_to_num(vertices["position"].astype(np.float64)) - box[:2]) * scale
        corners = (places.clip(-FAR, FAR) * SUBPIXELS).round().astype(np.int64)
        values = np.concatenate(
            [np.nan_to_num(vertices["uv"]).clip(0, 1), vertices["colour"]], axis=2
        )
        visible = ((np.nan_to_num(clip) - box[:2] * 2) * scale).clip(0, target.shape[1::-1] * 2)
        _fill(
            target,
            corners,
            values.astype(np.float32),
            np.array(mesh.textures[texture]),
            visible.astype(np.int64),
        )
    return target


def rasterise_mesh(mesh: Mesh) -> NDArray[np.uint8]:
    """Draw on black, and return RGB shaped (height, width, 3)."""
    width, height = map(int, mesh.size)
    return np.asarray(
        _painted(mesh, mesh.batches, (0, 0, width, height), 1)[..., :3].round(), np.uint8
    )


def mesh_as_svg(mesh: Mesh) -> bytes:
    """Return an SVG of the mesh.

    Plain shapes become paths. Text and gradients become pictures within it.
    """
    root = svg.document(mesh.size)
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
        painted, file = _painted(mesh, [batch], (left, top, right, bottom), scale), io.BytesIO()
        painted[..., :3] *= 255 / np.maximum(painted[..., 3:], 1e-3)
        Image.fromarray(painted.round().clip(0, 255).astype(np.uint8)).save(file, "PNG")
        address = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
        SubElement(group, "image", svg.area((left, top), (right, bottom)), href=address)
