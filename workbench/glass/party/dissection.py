"""One frame of an effect, call by call."""

from enum import StrEnum, auto

import numpy as np
from numpy.typing import NDArray

from workbench.glass.party.mesh import VERTEX, DrawCommand, Mesh, bounded
from workbench.glass.shapes import covering

# For a pixel that is drawn 0 times, once, and so on.
OVERDRAW_COLOURS = (
    *(0xFF000000, 0xFFA05A30, 0xFFC8A030, 0xFF70C840, 0xFF40E0C8),
    *(0xFF30B0FF, 0xFF3060FF, 0xFFA060FF, 0xFFFFFFFF),
)
# By the number of edges on a pixel. Most edges count twice, since two triangles share them.
WIREFRAME_COLOURS = 0xFF161110, 0xFF9A6A38, 0xFF9A6A38, 0xFFD09048, 0xFFFFAE5A, 0xFFFFD8A8


class EffectView(StrEnum):
    shaded = auto()
    wireframe = auto()
    overdraw = auto()


def in_view(mesh: Mesh, view: EffectView, size: tuple[int, int]) -> Mesh:
    """Return a mesh that shows a wireframe or overdraw, as one picture of this size."""
    # Imported late, since loading numba would slow the window's start.
    from workbench.glass.party.triangles import overdraw, wireframe

    is_wireframe = view == EffectView.wireframe
    counts = (wireframe if is_wireframe else overdraw)(mesh, size)
    colours = np.array(WIREFRAME_COLOURS if is_wireframe else OVERDRAW_COLOURS, "<u4")
    picture = colours.take(counts, mode="clip").view(np.uint8).reshape(*counts.shape, 4)
    corners = np.zeros(4, VERTEX)
    corners["uv"], corners["colour"] = [(0, 0), (1, 0), (1, 1), (0, 1)], 255
    corners["position"] = corners["uv"] * mesh.size
    batch = DrawCommand((0, 0, *mesh.size), np.array([0, 1, 2, 0, 2, 3], np.uint32), -1)
    return Mesh(mesh.size, corners, [batch], {-1: picture})


class Dissection:
    """Knows which call drew each triangle. Calls count from 0."""

    def __init__(self, mesh: Mesh) -> None:
        assert mesh.calls is not None
        self.mesh, (self.calls, ends) = mesh, mesh.calls
        self.count = len(ends)
        triangles = [batch.indices.reshape(-1, 3) for batch in mesh.batches]
        self._triangles = np.concatenate([np.empty((0, 3), np.uint32), *triangles])
        a, b, c = self._triangles.T.astype(np.intp)
        # Channels reorder the triangles, but vertices stay in the order of the calls.
        self._owners = np.searchsorted(ends, np.maximum(np.maximum(a, b), c), "right")
        self._batch_owners = np.split(
            self._owners, np.cumsum([len(each) for each in triangles])[:-1]
        )
        self._places = bounded(mesh.vertices["position"])
        is_seen = mesh.vertices["colour"][:, 3] > 0
        self._is_seen = (is_seen[a] | is_seen[b] | is_seen[c]) & (self._owners < self.count)
        # For each axis, the range that each triangle can be seen in.
        clips = np.reshape([batch.clip for batch in mesh.batches], (-1, 4)).astype(np.float32)
        clips = clips.T.repeat([len(each) for each in triangles], axis=1)
        corners = [[along[a], along[b], along[c]] for along in self._places.T.copy()]
        self._low = np.maximum(np.min(corners, axis=1), clips[:2])
        self._high = np.minimum(np.max(corners, axis=1), clips[2:])

    def up_to(self, count: int) -> Mesh:
        """Return what the first so many calls drew."""
        batches = [
            batch._replace(indices=batch.indices.reshape(-1, 3)[owners < count].ravel())
            for batch, owners in zip(self.mesh.batches, self._batch_owners, strict=False)
        ]
        return self.mesh._replace(batches=[each for each in batches if len(each.indices)])

    def call_at(self, x: float, y: float, count: int) -> int | None:
        """Return the topmost of the first so many calls that covers this point."""
        low, high = self._low, self._high
        near = np.flatnonzero((low[0] <= x) & (x <= high[0]) & (low[1] <= y) & (y <= high[1]))
        near = near[(self._owners[near] < count) & self._is_seen[near]]
        inside = near[covering(self._places[self._triangles[near]], x, y)]
        return int(self._owners[inside[-1]]) if len(inside) else None

    def triangle_count(self, call: int) -> int:
        return int((self._owners == call).sum())

    def border(self, call: int) -> NDArray[np.float64]:
        """Return the edges round a call's triangles, as rows of x0, y0, x1, y1."""
        starts = (
            self._places[self._triangles[self._owners == call]].astype(float).view(complex)[..., 0]
        )
        edges = np.sort(np.stack([starts, np.roll(starts, -1, axis=1)], axis=2).reshape(-1, 2))
        distinct, uses = np.unique(edges.view(np.float64), axis=0, return_counts=True)
        return np.asarray(distinct[uses == 1])
