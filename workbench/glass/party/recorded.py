"""The calls that a C++ entry has recorded in one frame."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.glass.party import methods
from workbench.glass.party.mesh import MadeCall, Words
from workbench.glass.party.methods import METHODS

NAMES = list(METHODS)
WIDTHS = [sum(map(methods.words_of, each)) for each in METHODS.values()]


@dataclass(frozen=True)
class RecordedFrame:
    """Views of an entry's memory. The entry may have overwritten them with anything."""

    # For each call, its method's number and its line in one word, and then its column.
    order: Words
    # By method's number.
    tables: dict[int, Words]
    pool: NDArray[np.uint8]

    @property
    def methods(self) -> NDArray[np.uint8]:
        return self.order[:, 0].astype(np.uint8)

    def places(self, indices: NDArray[np.intp]) -> NDArray[np.uint64]:
        """Return some calls' lines and columns, as the compiler counts them, in 32 bits each."""
        words, columns = self.order[indices].T
        return np.asarray((words >> 8).astype(np.uint64) << np.uint64(32) | columns)

    def call(self, index: int) -> tuple[str, dict[str, Any]]:
        """Return a call's method and its arguments."""
        method = int(self.order[index, 0]) & 255
        words, arguments = self.tables[method][(self.methods[:index] == method).sum()], {}
        for name in METHODS[NAMES[method]]:
            own, words = np.split(words, [methods.words_of(name)])
            arguments[name] = self._value(name, own)
        return NAMES[method], arguments

    def _value(self, name: str, words: Words) -> Any:
        if name in methods.POOLED:
            data = self.pool[words[0] :][: words[1]].tobytes()
            if name == "text":
                return data.decode(errors="replace")
            points = np.frombuffer(data, np.float32, len(data) // 8 * 2).reshape(-1, 2)
            return tuple(map(tuple, points.tolist()))
        if name in methods.POINTS:
            return tuple(words.view(np.float32).tolist())
        if methods.is_colour(name):
            return words.item()
        is_whole = name == "flags" or name in methods.COUNTS | methods.SWITCHES
        return words.view(np.int32 if is_whole else np.float32).item()


@dataclass(frozen=True)
class RecordedCalls:
    """Some of a frame's calls. There may be 200,000, so each is decoded only when it is read."""

    frame: RecordedFrame
    indices: NDArray[np.intp]
    # The line and the column in the source, for each of the frame's `places`.
    origins: Mapping[int, tuple[int, int]]

    def __getitem__(self, number: int) -> MadeCall:
        index = int(self.indices[number])
        method, arguments = self.frame.call(index)
        place = self.frame.places(np.array([index])).item()
        return MadeCall(method, tuple(arguments.items()), *self.origins[place])
