"""`cartdata`: 256 bytes that outlive a run, in a small text file per ID."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from workbench.console import SaveFiles
from workbench.console.cartdata import SIZE, decode, encode, file_name
from workbench.errors import FormatError

ADDRESS = 0x5E00
# PICO-8 allows a cart 4, and a game can be several carts. This bounds the files that a run makes.
MOST_IDS = 16


class SaveData:
    def __init__(
        self, files: SaveFiles, ram: NDArray[np.uint8], notice: Callable[[str], None]
    ) -> None:
        self.files = dict(files)
        self._window = ram[ADDRESS : ADDRESS + SIZE]
        self._notice = notice
        # The data of each file that was opened, as last read or flushed. None if it has none yet.
        self.stored: dict[str, bytes | None] = {}
        self._unreadable: set[str] = set()
        self._open = ""

    def open(self, identifier: bytes) -> bool:
        """Map an ID's data into RAM, and tell whether it had any."""
        self.close()
        name = file_name(identifier)
        if name not in self.stored:
            if len(self.stored) >= MOST_IDS:
                self._notice("cartdata: this cart uses too many IDs, so the rest are not saved")
                return False
            self.stored[name] = self._read(name)
        self._open, data = name, self.stored[name]
        self._window[:] = np.frombuffer(data or bytes(SIZE), np.uint8)
        return data is not None

    def current(self) -> SaveFiles:
        """Return the files with what RAM holds now. Looking must not change what the cart sees."""
        name, data = self._open, self._window.tobytes()
        is_changed = name and data != (self.stored[name] or bytes(SIZE))
        is_saved = is_changed and name not in self._unreadable
        return self.files | {name: encode(data)} if is_saved else self.files

    def flush(self) -> None:
        name, data = self._open, self._window.tobytes()
        if name and data != (self.stored[name] or bytes(SIZE)):
            self.files, self.stored[name] = dict(self.current()), data

    def close(self) -> None:
        self.flush()
        self._open = ""

    def _read(self, name: str) -> bytes | None:
        try:
            return None if (contents := self.files.get(name)) is None else decode(contents)
        except FormatError as error:
            self._unreadable.add(name)
            self._notice(f"cartdata is left as it is, and this run is not saved: {name}: {error}")
            return None
