"""From settings and a time to lit quads in painter's order. X is right, Y down and Z away."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from workbench.glass.profile import parse_profile
from workbench.glass.settings import Glass
from workbench.glass.shapes import Position, covering

Floats = NDArray[np.float64]

# The original's full turn. With 2π, points move by up to 0.22 px and quads change order.
SWEEP = 6.28
# The height, letter M, that the glass turns about.
CENTRE_HEIGHT = 12
X, Y, Z = range(3)


@dataclass(frozen=True)
class Quads:
    """A row for each quad, from far to near."""

    # Pixels, shaped (quads, 4, 2).
    corners: Floats
    # The sort key: the sum over the corners of canvas height / depth.
    nearness: NDArray[np.float32]
    # Each corner's distance along Z from the camera, shaped (quads, 4).
    corner_depths: Floats
    # Unit vectors on the side that faces the camera, shaped (quads, 3).
    normals: Floats
    # N·L, from -1 to 1.
    light: Floats

    def __len__(self) -> int:
        return len(self.corners)

    @property
    def depth(self) -> Floats:
        means: Floats = self.corner_depths.mean(axis=1)
        return means

    def at(self, x: float, y: float, count: int) -> int | None:
        """Return the nearest of the first `count` quads that covers the point."""
        found = covering(self.corners[:count], x, y)
        return int(found[-1]) if len(found) else None


@lru_cache(maxsize=4)
def lathe(profile: str, segments: int) -> Floats:
    """Sweep the profile about Y. Shaped (3, 5, quads): X, Y and Z, of four corners and a normal.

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
    return np.stack(axes).reshape(3, -1, 5).transpose(0, 2, 1).copy()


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
        if not angle:
            continue
        sine, cosine = math.sin(angle), math.cos(angle)
        for row in rows:
            along, across = row[source], row[target]
            row[source], row[target] = (
                along * cosine - across * sine,
                along * sine + across * cosine,
            )
    return np.array(rows)


@lru_cache(maxsize=4)
def towards_light(degrees_up: float, degrees_round: float) -> Floats:
    """Return a unit vector, as a column."""
    height, angle = math.radians(degrees_up), math.radians(degrees_round)
    level = math.cos(height)
    return np.array([[level * math.sin(angle)], [-math.sin(height)], [-level * math.cos(angle)]])


def sum_of_axes(products: Floats) -> Floats:
    """Finish a dot product. On arrays this small, `@` and `sum` take far longer."""
    total: Floats = products[X] + products[Y] + products[Z]
    return total


def project(glass: Glass, time: float, centre: Position, height: float) -> Quads:
    """Place the glass on a canvas that is `height` pixels high."""
    mesh = lathe(glass.profile, glass.segments)[:, np.newaxis]
    turned = sum_of_axes(mesh * orientation(glass, time).reshape(3, 3, 1, 1))
    turned[Z, :4] += glass.distance
    # Rounding settles near ties, so sum as the original does: single precision, last corner first.
    terms = np.float32(height) / turned[Z, :4].astype(np.float32)
    nearness = terms[3] + terms[2] + terms[1] + terms[0]
    order = nearness.argsort(kind="stable")
    turned = turned.take(order, axis=2)
    points, normals = turned[:, :4], turned[:, 4]
    # Glass has two sides: light the one that the camera sees.
    normals = np.where(sum_of_axes(normals * points[:, 0]) > 0, -normals, normals)
    return Quads(
        corners=(points[:Z] * (height / points[Z])).T + centre,
        nearness=nearness.take(order),
        corner_depths=points[Z].T,
        normals=normals.T,
        light=sum_of_axes(normals * towards_light(glass.light_height, glass.light_angle)),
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
