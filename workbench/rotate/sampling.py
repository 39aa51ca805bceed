"""Methods that ask, for each screen pixel, what lies under it: `spr_r` and `tline` rows.

They repeat the cart's 16.16 arithmetic. In floats, a fifth of all poses would differ by a pixel.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.p8lua.fixed import ONE, cos, from_float, mul, sin, wrap
from workbench.rotate.sprite import CLEAR, TILE, Patch, Pose, Sprite

HALF = ONE // 2

Raw = NDArray[np.int64]


class _Scan(NamedTuple):
    """The screen pixels round a turned rectangle, and the raw point of it under each."""

    left: int
    top: int
    u: Raw
    v: Raw
    # From the pivot to each pixel's middle, squared.
    distances: Raw


def _middles(first: int, end: int) -> Raw:
    return np.arange(first * ONE + HALF, end * ONE, ONE, dtype=np.int64)


def _scan(width: float, height: float, pose: Pose) -> _Scan:
    angle = from_float(pose.angle)
    sine, cosine = sin(angle), cos(angle)
    pivot_x, pivot_y = map(from_float, pose.pivot)
    sign_x, sign_y = pose.signs
    left, top, right, bottom = pose.bounds(width, height)
    dx = _middles(left, right)
    dy = _middles(top, bottom)[:, np.newaxis]
    u = pivot_x + sign_x * (cosine * dx >> 16) + sign_x * (sine * dy >> 16)
    v = pivot_y + sign_y * (-sine * dx >> 16) + sign_y * (cosine * dy >> 16)
    return _Scan(left, top, u, v, (dx * dx >> 16) + (dy * dy >> 16))


@lru_cache(maxsize=16)
def _squared_radius(width: float, height: float, pivot_x: float, pivot_y: float) -> int:
    """In a cart this overflows at 181 pixels. A picture has no such limit."""
    far_x, far_y = (
        max(from_float(at), from_float(side) - from_float(at)) - HALF
        for at, side in ((pivot_x, width), (pivot_y, height))
    )
    return (far_x * far_x >> 16) + (far_y * far_y >> 16)


def disc_radius(sprite: Sprite, pose: Pose) -> float:
    """`spr_r` draws no pixel whose middle is further than this from the pivot."""
    return float((_squared_radius(sprite.width, sprite.height, *pose.pivot) / ONE) ** 0.5)


def _inside(x: Raw, y: Raw, width: int, height: int) -> NDArray[np.bool_]:
    return (x >= 0) & (x < width) & (y >= 0) & (y < height)


def _sources(sprite: Sprite, x: Raw, y: Raw, drawn: NDArray[np.bool_] | bool) -> NDArray[np.int32]:
    shown = _inside(x, y, sprite.width, sprite.height) & drawn
    return np.where(shown, y * sprite.width + x, CLEAR).astype(np.int32)


def spr_r(
    screen: NDArray[np.uint8],
    sheet: NDArray[np.uint8],
    i: float,
    j: float,
    x: float,
    y: float,
    w: float,
    h: float,
    flip_x: bool,
    flip_y: bool,
    pivot_x: float,
    pivot_y: float,
    angle: float,
    transparent_color: int | None,
) -> None:
    """Draw into `screen` exactly what pico-boots' `spr_r` draws. Both arrays are `[y, x]`.

    The sprite starts at tile (i, j) and spans w by h tiles. Its pivot, in pixels from its corner,
    lands on (x, y). `angle` is in turns, anticlockwise. Off the sheet, pixels are colour 0.
    """
    width, height = from_float(w) * TILE, from_float(h) * TILE
    if width <= 0 or height <= 0:
        return
    scan = _scan(width / ONE, height / ONE, Pose((pivot_x, pivot_y), angle, flip_x, flip_y))
    in_disc = scan.distances <= wrap(_squared_radius(width / ONE, height / ONE, pivot_x, pivot_y))
    rows, columns = np.nonzero(_inside(scan.u, scan.v, width, height) & in_disc)
    sheet_x = from_float(i) * TILE + scan.u[rows, columns] >> 16
    sheet_y = from_float(j) * TILE + scan.v[rows, columns] >> 16
    on_sheet = _inside(sheet_x, sheet_y, sheet.shape[1], sheet.shape[0])
    colours = sheet[sheet_y * on_sheet, sheet_x * on_sheet] * on_sheet
    columns = columns + scan.left + (from_float(x) + HALF >> 16)
    rows = rows + scan.top + (from_float(y) + HALF >> 16)
    drawn = _inside(columns, rows, screen.shape[1], screen.shape[0])
    drawn &= colours != transparent_color
    screen[rows[drawn], columns[drawn]] = colours[drawn]


def disc(sprite: Sprite, pose: Pose, outside: bool = False) -> Patch:
    """Return the sources of `spr_r`'s pixels, or of those `outside` its disc, which it trims."""
    scan = _scan(sprite.width, sprite.height, pose)
    in_disc = scan.distances <= _squared_radius(sprite.width, sprite.height, *pose.pivot)
    sources = _sources(sprite, scan.u >> 16, scan.v >> 16, in_disc != outside)
    return Patch(sources, scan.left, scan.top)


def tline_rows(sprite: Sprite, pose: Pose) -> Patch:
    """Return the sources of the `tline` method's pixels.

    `tline` counts in tiles, so its steps have three bits less than `spr_r`'s.
    """

    def in_tiles(raw: Raw | int) -> Raw:
        return np.trunc(np.divide(raw, TILE)).astype(np.int64)

    angle = from_float(pose.angle)
    sine, cosine = sin(angle), cos(angle)
    pivot_x, pivot_y = map(from_float, pose.pivot)
    sign_x, sign_y = pose.signs
    left, top, right, bottom = pose.bounds(sprite.width, sprite.height)
    columns = np.arange(left, right, dtype=np.int64)
    dy = _middles(top, bottom)[:, np.newaxis]
    u = in_tiles(pivot_x) + sign_x * in_tiles(mul(cosine, HALF) + (sine * dy >> 16))
    v = in_tiles(pivot_y) + sign_y * in_tiles((cosine * dy >> 16) - mul(sine, HALF))
    u = u + columns * in_tiles(sign_x * cosine)
    v = v + columns * in_tiles(sign_y * -sine)
    return Patch(_sources(sprite, u >> 13, v >> 13, True), left, top)
