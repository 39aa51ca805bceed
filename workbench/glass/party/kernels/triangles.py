"""Fills and outlines triangles, with a graphics card's rules for which pixels they cover."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.kernels import compiled, inlined

Longs = NDArray[np.int64]
Words = NDArray[np.uint32]

# Graphics cards place corners to this fraction of a pixel.
SUBPIXELS = 256
HALF = SUBPIXELS // 2
ODD_BYTES = 0x00FF00FF00FF00FF
OPAQUE = 0xFF000000


@inlined
def _long(word: Any) -> Any:
    """To numba, arithmetic that mixes signed and unsigned numbers may give a float."""
    return np.int64(word)


@inlined
def _spread(colour: int) -> int:
    """Give each of a colour's channels 16 bits, so that one product scales all four."""
    return (colour | colour << 24) & ODD_BYTES


@inlined
def _blended(below: int, colour: int, alpha: int) -> int:
    mixed = _spread(colour | OPAQUE) * alpha + _spread(below) * (255 - alpha) + 0x0080008000800080
    mixed = (mixed + (mixed >> 8 & ODD_BYTES)) >> 8 & ODD_BYTES
    return (mixed | mixed >> 24) & 0xFFFFFFFF


@inlined
def _cover(texture: NDArray[np.uint8], u: float, v: float) -> float:
    """Return a texture's alpha from 0 to 1, between its four nearest texels."""
    rows, columns = texture.shape[0], texture.shape[1]
    x, y = u * columns - 0.5, v * rows - 0.5
    i, j, cover = math.floor(x), math.floor(y), 0.0
    for dj in range(2):
        for di in range(2):
            texel = texture[min(max(j + dj, 0), rows - 1), min(max(i + di, 0), columns - 1), 3]
            cover += texel * abs(1 - di - (x - i)) * abs(1 - dj - (y - j))
    return cover / 255


@inlined
def _narrowed(places: Longs, a: int, b: int, y: int, left: int, right: int) -> tuple[int, int]:
    """Narrow a row's pixels to those on the inner side of the edge from corner a to corner b."""
    across, down = places[b, 0] - places[a, 0], places[b, 1] - places[a, 1]
    weight = across * (y - places[a, 1]) - down * (HALF - places[a, 0])
    # A pixel on an edge belongs to one of the two triangles that share it.
    if down > 0:
        return left, min(right, (weight - 1) // (down * SUBPIXELS) + 1)
    if down < 0:
        return max(left, -(weight // (-down * SUBPIXELS))), right
    return left, left if weight < 0 or (weight == 0 and across < 0) else right


@compiled
def fill(
    target: Words,
    triangles: Words,
    places: Longs,
    uvs: NDArray[np.float32],
    colours: Words,
    texture: NDArray[np.uint8],
    box: Longs,
    counts: bool,
) -> None:
    """Blend triangles into premultiplied RGBA, or with `counts`, add 1 to each of their pixels."""
    # For red, green, blue, alpha, u and v: the value at corner a, and its change across and down.
    planes = np.empty((6, 3))
    for n in range(len(triangles)):
        a, b, c = _long(triangles[n, 0]), _long(triangles[n, 1]), _long(triangles[n, 2])
        x, y = places[a, 0], places[a, 1]
        top = max((min(y, places[b, 1], places[c, 1]) + HALF - 1) // SUBPIXELS, box[1])
        bottom = min((max(y, places[b, 1], places[c, 1]) + HALF) // SUBPIXELS, box[3])
        bx, by, cx, cy = places[b, 0] - x, places[b, 1] - y, places[c, 0] - x, places[c, 1] - y
        area = bx * cy - by * cx
        if area == 0 or top >= bottom:
            continue
        colour = _long(colours[a])
        is_textured = False
        for k in range(2):
            is_textured |= uvs[a, k] != uvs[b, k] or uvs[a, k] != uvs[c, k]
        is_flat = colour == colours[b] and colour == colours[c] and not is_textured
        cover = _cover(texture, uvs[a, 0], uvs[a, 1])
        alpha = int((colour >> 24) * cover + 0.5)
        for k in range(0 if is_flat else 6):
            if k < 4:
                first, second = float(colour >> 8 * k & 255), float(colours[b] >> 8 * k & 255)
                third = float(colours[c] >> 8 * k & 255)
            else:
                first, second, third = uvs[a, k - 4], uvs[b, k - 4], uvs[c, k - 4]
            planes[k, 0] = first
            planes[k, 1] = ((second - first) * cy - (third - first) * by) * SUBPIXELS / area
            planes[k, 2] = ((third - first) * bx - (second - first) * cx) * SUBPIXELS / area
        if area < 0:
            b, c = c, b
        for row in range(top, bottom):
            middle, line = row * SUBPIXELS + HALF, target[row]
            left, right = _narrowed(places, a, b, middle, box[0], box[2])
            left, right = _narrowed(places, b, c, middle, left, right)
            left, right = _narrowed(places, c, a, middle, left, right)
            if counts:
                for column in range(left, right):
                    line[column] += 1
            elif is_flat and alpha == 255:
                for column in range(left, right):
                    line[column] = colour
            elif is_flat:
                for column in range(left, right):
                    line[column] = _blended(_long(line[column]), colour, alpha)
            else:
                offset = (left * SUBPIXELS + HALF - x) / SUBPIXELS, (middle - y) / SUBPIXELS
                _shade(line, left, right, planes, offset, texture, -1.0 if is_textured else cover)


@inlined
def _shade(
    line: Words,
    left: int,
    right: int,
    planes: NDArray[np.float64],
    offset: tuple[float, float],
    texture: NDArray[np.uint8],
    cover: float,
) -> None:
    """Blend part of a row whose colour varies. A negative `cover` is read from the texture."""

    def start(k: int) -> float:
        return float(planes[k, 0] + planes[k, 1] * offset[0] + planes[k, 2] * offset[1])

    red, green, blue, alpha, u, v = start(0), start(1), start(2), start(3), start(4), start(5)
    for column in range(left, right):
        share = cover if cover >= 0 else _cover(texture, u, v)
        colour = int(red + 0.5) & 255 | (int(green + 0.5) & 255) << 8
        colour |= (int(blue + 0.5) & 255) << 16
        line[column] = _blended(_long(line[column]), colour, int(alpha * share + 0.5) & 255)
        red, green, blue = red + planes[0, 1], green + planes[1, 1], blue + planes[2, 1]
        alpha, u, v = alpha + planes[3, 1], u + planes[4, 1], v + planes[5, 1]


@compiled
def outline(target: Words, triangles: Words, places: Longs, box: Longs) -> None:
    """Add 1 to each pixel along each triangle's edges."""
    for n in range(len(triangles)):
        for corner in range(3):
            a, b = triangles[n, corner], triangles[n, (corner + 1) % 3]
            # Step along the longer axis, and only through the part that is in the box.
            axis = int(abs(places[b, 1] - places[a, 1]) > abs(places[b, 0] - places[a, 0]))
            start, end, other = places[a, axis], places[b, axis], 1 - axis
            slope = (places[b, other] - places[a, other]) / (end - start) if end != start else 0.0
            first = max((min(start, end) + HALF) // SUBPIXELS, box[axis])
            for along in range(first, min((max(start, end) + HALF) // SUBPIXELS, box[axis + 2])):
                side = places[a, other] + (along * SUBPIXELS + HALF - start) * slope
                across = math.floor(side / SUBPIXELS)
                if box[other] <= across < box[other + 2]:
                    target[along if axis else across, across if axis else along] += 1
