"""Reads a part's pixels from its source, and lays pixels of different origins on one grid."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.formats.blending import NORMAL
from workbench.pixels.animation import packed
from workbench.pixels.grids import Point
from workbench.rotate.rig.model import Source
from workbench.rotate.selection import Clip, Selection
from workbench.rotate.sheet import Sheet, load_sheet
from workbench.rotate.sprite import CLEAR, Bounds, enclosing

LoadSheet = Callable[[Path], Sheet]


@dataclass(frozen=True, eq=False)
class Piece:
    """Frames of packed colours, indexed `[frame, y, x]`, whose first pixel lies at `corner`."""

    frames: NDArray[np.uint32]
    corner: Point
    # The selection that it is of, which has its timing.
    clip: Clip
    # As a layer has them.
    mode: int = NORMAL
    lifts: tuple[int, ...] = ()

    @property
    def bounds(self) -> Bounds:
        (x, y), (_, height, width) = self.corner, self.frames.shape
        return x, y, x + width, y + height

    def within(self, bounds: Bounds) -> "Piece":
        """Crop and pad it to these bounds."""
        left, top, right, bottom = bounds
        frames = np.zeros((len(self.frames), bottom - top, right - left), np.uint32)
        _paste(frames, self.frames, self.corner[0] - left, self.corner[1] - top)
        return replace(self, frames=frames, corner=(left, top))

    def cropped(self) -> "Piece":
        drawn, (x, y) = np.asarray(self.frames.any(axis=0)), self.corner
        rows, columns = (np.flatnonzero(drawn.any(axis=axis)).tolist() or [0] for axis in (1, 0))
        return self.within((x + columns[0], y + rows[0], x + columns[-1] + 1, y + rows[-1] + 1))

    def moved(self, by: Point) -> "Piece":
        return replace(self, corner=(self.corner[0] + by[0], self.corner[1] + by[1]))


def _paste(onto: NDArray[np.uint32], pixels: NDArray[np.uint32], x: int, y: int) -> None:
    window = onto[..., max(y, 0) :, max(x, 0) :]
    part = pixels[..., max(-y, 0) :, max(-x, 0) :][..., : window.shape[-2], : window.shape[-1]]
    window[..., : part.shape[-2], : part.shape[-1]] = part


class Reader:
    """Reads the sources of one setup's parts."""

    def __init__(self, sheet: Sheet, selection: Selection, load: LoadSheet = load_sheet) -> None:
        self._selection, self._load = selection, load
        # By file name, with None for the setup's own.
        self.sheets: dict[str | None, Sheet] = {None: sheet}
        self._clips: dict[tuple[str | None, Selection], Clip] = {}

    def sheet(self, source: Source) -> Sheet:
        if source.file is not None and source.file not in self.sheets:
            self.sheets[source.file] = self._load(Path(source.file))
        return self.sheets[source.file]

    def selection(self, source: Source) -> Selection:
        if source.file and not source.selection:
            return Selection(((0, 0),), self.sheet(source).animation.size)
        return source.selection or self._selection

    def clip(self, source: Source) -> Clip:
        sheet, selection = self.sheet(source), self.selection(source)
        if (source.file, selection) not in self._clips:
            self._clips[source.file, selection] = sheet.cut(selection)
        return self._clips[source.file, selection]

    def piece(self, source: Source) -> Piece:
        clip = self.clip(source)
        if source.layer:
            return self._layer(self.sheet(source), source.layer, clip)
        colours = np.append(packed(clip.palette), np.uint32(0))
        return Piece(np.stack([colours[each.colours] for each in clip.frames]), (0, 0), clip)

    def slice_place(self, name: str) -> tuple[float, float] | None:
        """Return where a slice of the setup's sheet is, in any letter case."""
        slices, (left, top) = self.sheets[None].layered.slices, self._selection.corners[0]
        folded = {each.casefold(): place for each, place in slices.items()}
        place = slices.get(name) or folded.get(name.casefold())
        return place and (place[0] - left, place[1] - top)

    def _layer(self, sheet: Sheet, name: str, clip: Clip) -> Piece:
        layers = sheet.layered.layers
        if name not in layers:
            known = f"its visible layers are {', '.join(layers)}" if layers else "it has no layers"
            raise WorkbenchError(f"{sheet.name} has no layer {name!r}: {known}")
        layer = layers[name]
        cels = {
            number: (packed(cel.pixels), cel.corner[0] - x, cel.corner[1] - y)
            for number, (x, y, page) in enumerate(clip.keys)
            if (cel := layer.frames[page])
        }
        boxes = [(x, y, x + each.shape[1], y + each.shape[0]) for each, x, y in cels.values()]
        left, top, right, bottom = bounds = enclosing(boxes or [(0, 0, 1, 1)])
        frames = np.zeros((len(clip.keys), bottom - top, right - left), np.uint32)
        for number, (pixels, x, y) in cels.items():
            _paste(frames[number], pixels, x - left, y - top)
            # What the selection leaves out, or makes transparent, is so in every layer.
            shown = np.zeros_like(frames[number])
            _paste(shown, (clip.frames[number].colours != CLEAR).astype(np.uint32), -left, -top)
            frames[number] *= shown
        lifts = tuple(layer.lifts[page] for *_, page in clip.keys)
        return Piece(frames, bounds[:2], clip, layer.mode, lifts)


def masks_of(*pieces: Piece) -> tuple[Point, list[NDArray[np.bool_]]]:
    """Return where one grid starts, and on it, the first frame that each piece draws."""
    bounds = enclosing(each.bounds for each in pieces)
    firsts = (
        replace(each, frames=each.frames[each.frames.any(axis=(1, 2)).argmax()][np.newaxis])
        for each in pieces
    )
    return bounds[:2], [each.within(bounds).frames[0] != 0 for each in firsts]
