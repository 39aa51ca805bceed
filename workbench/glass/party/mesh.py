"""What an effect has drawn: an ImDrawList's triangles, for the window and the exports alike."""

import ctypes
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from workbench.glass.party.controls import EffectControl

# As ImDrawVert and ImDrawIdx.
VERTEX = np.dtype([("position", "<f4", 2), ("uv", "<f4", 2), ("colour", "u1", 4)])
INDEX = np.dtype(np.uint32)

Texture = NDArray[np.uint8]
Words = NDArray[np.uint32]


class DrawCommand(NamedTuple):
    # Left, top, right and bottom.
    clip: tuple[float, float, float, float]
    # Three for each triangle.
    indices: NDArray[np.uint32]
    # A key of the mesh's textures.
    texture: int


class MadeCall(NamedTuple):
    """A call that drew something."""

    method: str
    # Names and values. A point is a pair, and a colour is an int whose name starts with `col`.
    arguments: tuple[tuple[str, Any], ...]
    # Where it is in the source, from 1. The line is 0 if it is not there.
    line: int
    column: int


class CallReader(Protocol):
    def __getitem__(self, number: int, /) -> MadeCall: ...


class CallList(NamedTuple):
    calls: CallReader
    # How many vertices the mesh had after each.
    ends: NDArray[np.int64]


class Mesh(NamedTuple):
    size: tuple[float, float]
    vertices: NDArray[Any]
    batches: list[DrawCommand]
    # In RGBA. They hold the font, and the ramps that smooth the edges of lines.
    textures: dict[int, Texture]
    # Whether it is of an earlier time than was asked for, since the effect has yet to catch up.
    is_behind: bool = False
    # Whether a changed number may take full effect only when the entry is compiled again.
    needs_compiling: bool = False
    controls: tuple[EffectControl, ...] = ()
    # Only if the request asked for them.
    calls: CallList | None = None


def bounded(numbers: NDArray[Any]) -> NDArray[Any]:
    """Replace NaN, and coordinates so far out that sums of them would overflow."""
    return np.asarray(np.fmin(np.fmax(numbers, -1e6), 1e6))


def tail(vector: Any, count: int, kind: np.dtype[Any]) -> NDArray[Any]:
    """View the last items of one of ImGui's vectors. The view is invalid once the vector grows."""
    if not count:
        return np.empty(0, kind)
    address = vector.data_address() + (len(vector) - count) * kind.itemsize
    memory = (ctypes.c_char * (count * kind.itemsize)).from_address(address)
    return np.frombuffer(memoryview(memory), kind)
