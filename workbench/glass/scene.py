"""One frame of the glass, and the draw list calls that show it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.glass.model import Floats, Quads, project, tone
from workbench.glass.settings import Colour, Glass
from workbench.glass.shapes import CLOSED, Position, pack

SKY = 0xFFFFD050
GROUND = 0xFF608000
STRIPES = 98
# Stripe n ends EYE_HEIGHT / n pixels below the centre, whatever the canvas's size.
EYE_HEIGHT = 900
# The views that show a quantity are set against this, where they are easier to read.
STUDY_BACKGROUND = 0.09, 0.1, 0.14
WIRE_COLOUR = 0.55, 0.8, 1.0


class Look(StrEnum):
    shaded = "shaded"
    wireframe = "wireframe"
    normals = "normals"
    depth = "depth"
    lighting = "lighting"


class Band(NamedTuple):
    """A strip of the background, as wide as the canvas."""

    top: float
    bottom: float
    colour: int


@dataclass(frozen=True)
class Scene:
    """One frame, ready to draw. Colours are packed as ImGui's are, 0xAABBGGRR."""

    origin: Position
    size: Position
    bands: tuple[Band, ...]
    quads: Quads
    # A colour for each quad, or None when only the outlines are drawn.
    fills: NDArray[np.int64] | None
    outline: float
    outline_colour: int


@lru_cache(maxsize=4)
def backdrop(plain: Colour | None, top: float, height: float) -> tuple[Band, ...]:
    if plain:
        return (Band(top, top + height, pack(*plain)),)
    middle = top + height / 2
    bands = [Band(top, middle + EYE_HEIGHT / (STRIPES + 1), SKY)]
    for far in reversed(range(STRIPES)):
        stripe, fog = far // 9 % 2 * 0x40, far * 0x010101
        bands.append(Band(bands[-1].bottom, middle + EYE_HEIGHT / (far + 1), GROUND + stripe + fog))
    if bands[-1].bottom < top + height:
        bands[-1] = bands[-1]._replace(bottom=top + height)
    return tuple(bands)


def packed(colours: Floats, alpha: float) -> NDArray[np.int64]:
    red, green, blue = (colours * 255 + 0.5).astype(np.int64).T
    numbers: NDArray[np.int64] = red + green * 0x100 + blue * 0x10000 + pack(0, 0, 0, alpha)
    return numbers


def fills_for(view: Look, glass: Glass, quads: Quads) -> NDArray[np.int64] | None:
    match view:
        case Look.shaded:
            return packed(tone(glass, quads.light), glass.alpha)
        case Look.wireframe:
            return None
        case Look.normals:
            # As in a normal map: red is right, green is up and blue is towards the camera.
            return packed(quads.normals * (0.5, -0.5, -0.5) + 0.5, 1)
        case Look.depth:
            depth = quads.depth
            grey = 1 - 0.85 * (depth - depth.min()) / max(np.ptp(depth), 1e-6)
        case Look.lighting:
            grey = np.maximum(quads.light, 0)
    return packed(np.repeat(grey[:, np.newaxis], 3, axis=1), 1)


def compose(
    glass: Glass, time: float, size: Position, origin: Position = (0, 0), view: Look = Look.shaded
) -> Scene:
    centre = origin[0] + size[0] / 2, origin[1] + size[1] / 2
    quads = project(glass, time, centre, size[1])
    background = glass.background or (None if view == Look.shaded else STUDY_BACKGROUND)
    outline, outline_colour = glass.outline, pack(*glass.outline_colour)
    if view == Look.wireframe:
        outline, outline_colour = outline or 1.0, pack(*WIRE_COLOUR)
    elif view == Look.lighting:
        # Unlit quads are black, and would hide a black outline.
        outline_colour = pack(*WIRE_COLOUR, 0.35)
    bands = backdrop(background, origin[1], size[1])
    fills = fills_for(view, glass, quads)
    return Scene(origin, size, bands, quads, fills, outline, outline_colour)


@lru_cache(maxsize=4)
def _boxes(
    background: tuple[Band, ...], left: float, right: float, point: Callable[[float, float], Any]
) -> list[tuple[Any, Any, int]]:
    """Snap the bands to whole pixels, since fractional edges leave dark seams."""
    snapped = [(round(top), round(bottom), colour) for top, bottom, colour in background]
    return [
        (point(left, top), point(right, low), colour) for top, low, colour in snapped if low > top
    ]


def paint(
    draw_list: Any,
    scene: Scene,
    count: int | None = None,
    point: Callable[[float, float], Any] = lambda x, y: (x, y),
) -> None:
    """Draw the background and the first `count` quads on an ImDrawList, or on a Recorder.

    ImDrawList is faster with `point=ImVec2`: each corner is converted once for both of its calls.
    """
    left = scene.origin[0]
    for corner, opposite, colour in _boxes(scene.bands, left, left + scene.size[0], point):
        draw_list.add_rect_filled(corner, opposite, colour)
    corners = scene.quads.corners[:count]
    # A smoothed fill needs its corners clockwise.
    diagonals = corners[:, 2:] - corners[:, :2]
    anticlockwise = (
        diagonals[:, 0, 0] * diagonals[:, 1, 1] < diagonals[:, 0, 1] * diagonals[:, 1, 0]
    )
    corners = np.where(anticlockwise[:, np.newaxis, np.newaxis], corners[:, ::-1], corners)
    points = map(point, *corners.reshape(-1, 2).T.tolist())
    fills = [0] * len(corners) if scene.fills is None else scene.fills[:count].tolist()
    fill, stroke = draw_list.add_convex_poly_filled, draw_list.add_polyline
    thickness, ink = scene.outline, scene.outline_colour
    for quad, colour in zip(zip(*[points] * 4, strict=True), fills, strict=True):
        if colour:
            fill(quad, colour)
        if thickness:
            stroke(quad, ink, thickness, CLOSED)


def original_calls(scene: Scene) -> list[list[object]]:
    """List the calls as the original makes them: bands unsnapped, with the lower edge first."""
    left, right = scene.origin[0], scene.origin[0] + scene.size[0]
    calls: list[list[object]] = [
        ["rect", [left, round(bottom, 4), right, round(top, 4)], colour]
        for top, bottom, colour in scene.bands
    ]
    for index, corners in enumerate(scene.quads.corners.reshape(-1, 8).round(4).tolist()):
        if scene.fills is not None:
            calls.append(["quad", corners, int(scene.fills[index])])
        if scene.outline:
            calls.append(["line", corners, scene.outline_colour, 1, scene.outline])
    return calls
