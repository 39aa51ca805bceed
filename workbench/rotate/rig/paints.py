"""One palette for all of a rig, which grows by the colours that it lacks."""

import threading

import numpy as np

from workbench.formats.blending import NORMAL, blend
from workbench.pixels.animation import AlphaPalette, packed, unpacked
from workbench.rotate.finding import Packed
from workbench.rotate.sprite import CLEAR, Colours, packed_colour, rgba_of


class Paints:
    """A colour keeps its slot for good, so any thread may use one."""

    def __init__(self, palette: AlphaPalette) -> None:
        self.palette = palette
        self._slots = {
            colour: n for n, colour in reversed(list(enumerate(packed(palette).tolist())))
        }
        self._slots[0] = CLEAR
        self._lock = threading.Lock()

    def slots(self, colours: Packed) -> Colours:
        found, places = np.unique(colours, return_inverse=True)
        with self._lock:
            if new := [each for each in found.tolist() if each not in self._slots]:
                self._slots |= {each: n for n, each in enumerate(new, len(self.palette))}
                self.palette = np.concatenate([self.palette, unpacked(new)])
        table = np.array([self._slots[each] for each in found.tolist()], np.int32)
        return table[places].reshape(colours.shape)

    def slot(self, name: str) -> int:
        """Return the slot of a colour such as "#rrggbb". One that shows nothing is CLEAR."""
        return int(self.slots(packed(unpacked([packed_colour(name)])))[0])

    def lay(self, below: Colours, above: Colours, mode: int = NORMAL) -> None:
        """Paint `above` onto `below`, blending where that shows through."""
        covers, palette = above != CLEAR, self.palette
        mixes = covers & (below != CLEAR) & ((palette[above, 3] < 255) | (mode != NORMAL))
        np.copyto(below, above, where=covers & ~mixes)
        if mixes.any():
            mixed = rgba_of(below[mixes], palette)
            blend(mixed, rgba_of(above[mixes], palette), mode)
            below[mixes] = self.slots(packed(mixed))
