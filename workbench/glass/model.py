"""From settings and a time to lit quads in painter's order. X is right, Y down and Z away."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from workbench.glass.profile import parse_profile
from workbench.glass.settings import Glass

Floats = NDArray[np.float64]
Pair = tuple[float, float]

# The original's full turn. With 2π, points move by up to 0.22 px and quads change order.
SWEEP = 6.28
# The height, letter M, that the glass turns about.
CENTRE_HEIGHT = 12
X, Y, Z = range(3)
# For sums. On arrays this small, a product takes a third of the time of `sum`.
ONES = np.ones(4)


@dataclass(frozen=True)
class Quads:
    """A row for each quad, from far to near."""

    # Pixels, shaped (quads, 4, 2).
    corners: Floats
    # The sort key: the sum over the corners of canvas height / depth.
    nearness: NDArray[np.float32]
    # The corners' mean distance along Z from the camera.
    depth: Floats
    # Unit vectors on the side that faces the camera, shaped (quads, 3).
    normals: Floats
    # N·L, from -1 to 1.
    light: Floats

    def __len__(self) -> int:
        return len(self.depth)

    def at(self, x: float, y: float, count: int) -> int | None:
        """Return the nearest of the first `count` quads that covers the point."""
        start = self.corners[:count] - (x, y)
        end = np.roll(start, -1, axis=1)
        sides = start[..., X] * end[..., Y] - start[..., Y] * end[..., X]
        inside = ((sides >= 0).all(axis=1) | (sides <= 0).all(axis=1)) & sides.any(axis=1)
        return int(np.flatnonzero(inside)[-1]) if inside.any() else None


@lru_cache(maxsize=4)
def lathe(profile: str, segments: int) -> Floats:
    """Sweep the profile about Y. Each quad is four corners and a normal: (quads, 5, 3).

    Quads of equal depth are drawn in this order, which is the original's.
    """
    points = np.array(parse_profile(profile)[::-1]) * (1, -1) + (0, CENTRE_HEIGHT)
    real = (points[:-1] != points[1:]).any(axis=1)
    lower, upper = points[:-1][real], points[1:][real]
    across, down = (lower - upper).T
    normals = np.stack([-down, across], axis=1) / np.hypot(across, down)[:, np.newaxis]
    section = np.stack([lower, lower, upper, upper, normals], axis=1)[:, np.newaxis]
    angles = (np.arange(segments)[:, np.newaxis] + (0, 1, 1, 0, 0.5)) * SWEEP / segments
    radius, height = section[..., 0], section[..., 1]
    axes = np.broadcast_arrays(radius * np.cos(angles), height, radius * np.sin(angles))
    return np.stack(axes, axis=-1).reshape(-1, 5, 3)


def orientation(glass: Glass, time: float) -> Floats:
    """Return the matrix that turns row vectors. Each step turns one axis towards another."""
    about_y, about_z, about_x = glass.angles(time)
    rows = [[1.0, 0, 0], [0, 1.0, 0], [0, 0, 1.0]]
    for source, target, angle in (
        (X, Z, about_y),
        (X, Y, about_z),
        (Y, Z, about_x),
        (X, Z, math.radians(glass.turn)),
        (Y, Z, math.radians(glass.tilt)),
    ):
        sine, cosine = math.sin(angle), math.cos(angle)
        for row in rows:
            along, across = row[source], row[target]
            row[source], row[target] = (
                along * cosine - across * sine,
                along * sine + across * cosine,
            )
    return np.array(rows)


def towards_light(glass: Glass) -> tuple[float, float, float]:
    height, angle = math.radians(glass.light_height), math.radians(glass.light_angle)
    level = math.cos(height)
    return level * math.sin(angle), -math.sin(height), -level * math.cos(angle)


def project(glass: Glass, time: float, centre: Pair, height: float) -> Quads:
    """Place the glass on a canvas that is `height` pixels high."""
    mesh = lathe(glass.profile, glass.segments)
    turned = (mesh.reshape(-1, 3) @ orientation(glass, time)).reshape(mesh.shape)
    turned[:, :4, Z] += glass.distance
    # Rounding settles near ties, so sum as the original does: single precision, last corner first.
    terms = np.float32(height) / turned[:, :4, Z].astype(np.float32)
    nearness = terms[:, 3] + terms[:, 2] + terms[:, 1] + terms[:, 0]
    order = nearness.argsort(kind="stable")
    turned = turned.take(order, axis=0)
    points, normals = turned[:, :4], turned[:, 4]
    # Glass has two sides: light the one that the camera sees.
    away = (normals * points[:, 0]) @ ONES[:3] > 0
    normals[away] *= -1
    return Quads(
        corners=points[..., :Z] * (height / points[..., Z:]) + centre,
        nearness=nearness[order],
        depth=points[..., Z] @ ONES / 4,
        normals=normals,
        light=normals @ towards_light(glass),
    )


def tone(glass: Glass, light: Floats) -> Floats:
    """Return colours from 0 to 1, shaped (n, 3), for values of N·L.

    Diffuse and ambient light and a highlight are summed, squeezed under 1 by an exposure curve,
    and given a gamma of 2.
    """
    lit = np.maximum(light, 0)[:, np.newaxis]
    intensity = (lit + glass.ambient) * glass.colour + glass.shine * lit * lit * lit
    colours: Floats = np.sqrt(1 - np.exp(-intensity))
    return colours
