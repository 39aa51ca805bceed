"""What an effect has drawn: an ImDrawList's triangles, for the window and the exports alike."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# As ImDrawVert.
VERTEX = np.dtype([("position", "<f4", 2), ("uv", "<f4", 2), ("colour", "u1", 4)])

Texture = NDArray[np.uint8]


class DrawCommand(NamedTuple):
    # Left, top, right and bottom.
    clip: tuple[float, float, float, float]
    # Three for each triangle.
    indices: NDArray[np.uint32]
    # A key of the mesh's textures.
    texture: int


class Mesh(NamedTuple):
    size: tuple[float, float]
    vertices: NDArray[Any]
    batches: list[DrawCommand]
    # In RGBA. They hold the font, and the ramps that smooth the edges of lines.
    textures: dict[int, Texture]
    # Whether it is of an earlier time than was asked for, since the effect has yet to catch up.
    is_behind: bool = False
