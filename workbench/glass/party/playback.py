"""Makes the calls that a C++ entry has recorded, on a real ImDrawList.

Each method's calls are decoded together and made through `map`, so that no line of Python runs
for a call. Long runs of plain rectangles and triangles are written straight into the list.
"""

from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from workbench.glass.party import methods
from workbench.glass.party.canvas import SMOOTHING, require_room
from workbench.glass.party.mesh import INDEX, VERTEX, Words, bounded, tail
from workbench.glass.party.methods import METHODS
from workbench.glass.party.recorded import NAMES, RecordedFrame

# ImGui does not check its arguments, so they are limited first.
MOST_PIECES, LARGEST_TEXT = 2000, 256
# A shorter run is quicker call by call.
SHORTEST_RUN = 48


def _text(d: imgui.ImDrawList, size: float, at: Any, colour: int, text: str, wrap: float) -> None:
    size = min(max(size, 1), LARGEST_TEXT) if size else imgui.get_font_size()
    d.add_text(imgui.get_font(), size, at, colour, text, wrap_width=wrap)


def _smooth(d: imgui.ImDrawList, flags: int) -> None:
    d.flags = d.flags & ~int(SMOOTHING) | flags & int(SMOOTHING)


def _triangle(d: imgui.ImDrawList, *corners: Any) -> None:
    white = imgui.get_font_tex_uv_white_pixel()
    d.prim_reserve(3, 3)
    for index in 0, 2, 4:
        d.prim_vtx(corners[index], white, corners[index + 1])


def _rectangle(d: imgui.ImDrawList, low: Any, high: Any, colour: int) -> None:
    d.prim_reserve(6, 4)
    d.prim_rect(low, high, colour)


# Strokes lie where they did in 2020, unless the entry says otherwise. Shapes with sharp corners get
# a centred stroke, since ImGui's legacy stroke draws long spikes there.
CORNERED = "add_polyline path_stroke add_quad add_triangle add_bezier_cubic add_bezier_quadratic"
STROKES = {
    name: imgui.ImDrawFlags_["stroke_center" if name in CORNERED.split() else "stroke_legacy"]
    for name, arguments in METHODS.items()
    if "thickness" in arguments
}
ADAPTERS: dict[str, Callable[..., object]] = {
    "add_text": _text,
    "prim_rect": _rectangle,
    "prim_triangle": _triangle,
    "smooth": _smooth,
}
FUNCTIONS = [ADAPTERS.get(name) or getattr(imgui.ImDrawList, name) for name in METHODS]
# For each corner, the columns of its x, its y and its colour. Then the corners of the triangles.
PLAIN_SHAPES = {
    NAMES.index("prim_rect"): ([(0, 1, 4), (2, 1, 4), (2, 3, 4), (0, 3, 4)], [0, 1, 2, 0, 2, 3]),
    NAMES.index("prim_triangle"): ([(0, 1, 2), (3, 4, 5), (6, 7, 8)], [0, 1, 2]),
}


@cache
def _indices(method: int, bits: int) -> Words:
    """Return the indices of 2**bits shapes in a row."""
    corners, pattern = PLAIN_SHAPES[method]
    return np.add.outer(np.arange(1 << bits) * len(corners), pattern).astype(np.uint32).ravel()


def _write_shapes(d: imgui.ImDrawList, method: int, rows: Words) -> None:
    """Add what `_rectangle` or `_triangle` would, for many rows at once.

    ImGui computes nothing from these positions, so they need no limits.
    """
    corners, pattern = PLAIN_SHAPES[method]
    count, first = len(rows) * len(corners), d._vtx_current_idx
    require_room(d, count)
    d.prim_reserve(len(rows) * len(pattern), count)
    # Each row, and after it the texture's white pixel. Its vertices are picked from these.
    parts = np.empty((len(rows), rows.shape[1] + 2), np.uint32)
    parts[:, :-2] = rows
    uvs = parts.view(np.float32)
    uvs[:, -2], uvs[:, -1] = imgui.get_font_tex_uv_white_pixel()
    layout = [column for x, y, colour in corners for column in (x, y, -2, -1, colour)]
    vertices = tail(d.vtx_buffer, count, VERTEX).view(np.uint32).reshape(len(rows), -1)
    np.take(parts, np.mod(layout, parts.shape[1]), axis=1, out=vertices, mode="wrap")
    indices = tail(d.idx_buffer, len(rows) * len(pattern), INDEX)
    np.add(_indices(method, len(rows).bit_length())[: len(indices)], first, out=indices)
    d._vtx_current_idx = first + count
    # Moves ImGui's write pointers past what was copied in.
    d.prim_reserve(0, 0)


def _columns(pool: NDArray[np.uint8], method: int, rows: Words) -> Iterator[Any]:
    """Yield the values of each argument. An array's `data` gives Python's own numbers."""
    at, numbers = 0, bounded(np.ascontiguousarray(rows.T).view(np.float32))
    for name in METHODS[NAMES[method]]:
        words = rows[:, at]
        if name in methods.POINTS:
            yield map(imgui.ImVec2, numbers[at].data, numbers[at + 1].data)
        elif name in methods.POOLED:
            yield _pooled(pool, name, rows[:, at : at + 2].tolist())
        elif name in methods.COUNTS:
            yield words.view(np.int32).clip(-MOST_PIECES, MOST_PIECES).data
        elif name in methods.SWITCHES:
            yield (words != 0).data
        elif name == "flags":
            is_placed = words & int(imgui.ImDrawFlags_.stroke_mask_) != 0
            stroke = np.where(is_placed, 0, int(STROKES.get(NAMES[method], 0)))
            yield (words & 0xFFFFF0 | stroke).data
        else:
            yield (words.copy() if methods.is_colour(name) else numbers[at]).data
        at += methods.words_of(name)


def _pooled(pool: NDArray[np.uint8], name: str, places: list[list[int]]) -> Iterator[Any]:
    if name == "text":
        texts = (pool[start : start + size].tobytes() for start, size in places)
        return (each.decode(errors="replace").replace("\0", " ") for each in texts)
    flat = bounded(pool.view(np.float32)).tolist()
    shapes = (flat[start // 4 : (start + size) // 4] for start, size in places)
    return (list(map(imgui.ImVec2, each[::2], each[1::2])) for each in shapes)


def _steps(d: imgui.ImDrawList, frame: RecordedFrame, method: int, rows: Words) -> Iterator[object]:
    """Return an iterator that makes one of these calls at each step."""
    return map(FUNCTIONS[method], repeat(d), *_columns(frame.pool, method, rows))


def play(d: imgui.ImDrawList, frame: RecordedFrame) -> None:
    order = frame.methods
    edges = np.flatnonzero(np.r_[True, order[1:] != order[:-1], True][: len(order) + 1])
    owners, lengths = order[edges[:-1]], np.diff(edges)
    steps, repeats = dict[int, Iterator[object]](), lengths.copy()
    for method, rows in frame.tables.items():
        if method in PLAIN_SHAPES:
            # Each long run becomes one step of a method of its own.
            own = np.flatnonzero(owners == method)
            sizes = lengths[own]
            is_long, ends = sizes >= SHORTEST_RUN, sizes.cumsum()
            runs = [rows[b - a : b] for a, b in zip(sizes[is_long], ends[is_long], strict=True)]
            steps[method + 128] = map(_write_shapes, repeat(d), repeat(method), runs)
            owners[own[is_long]], repeats[own[is_long]] = method + 128, 1
            rows = rows[:0] if is_long.all() else rows[np.repeat(~is_long, sizes)]
        steps[method] = _steps(d, frame, method, rows)
    deque(map(next, map(steps.__getitem__, np.repeat(owners, repeats).data)), maxlen=0)


def play_one_by_one(d: imgui.ImDrawList, frame: RecordedFrame) -> NDArray[np.int64]:
    """Return how many vertices the list had after each call."""
    steps = {method: _steps(d, frame, method, rows) for method, rows in frame.tables.items()}
    made = map(next, map(steps.__getitem__, frame.methods.data))
    return np.array([d._vtx_current_idx for _ in made], np.int64)
