"""One palette for all of a rig, which grows by the colours that it lacks."""

import threading

import numpy as np

from workbench.pixels.animation import AlphaPalette, packed, unpacked
from workbench.rotate.finding import Packed
from workbench.rotate.sprite import CLEAR, Colours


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
