"""Everything that a program has written or deleted, kept apart from the user's files."""

import json
import sys
from pathlib import Path

from workbench.console import SaveFiles
from workbench.errors import FormatError, WorkbenchError, about

INDEX, VERSION = "overlay.json", 1
MOST_BYTES = 32 << 20
MOST_ENTRIES = 4096

# A path below the root, as its names.
DiskPath = tuple[str, ...]

# Whether names that differ only in case are one file, as they are on the system's usual disks.
IGNORES_CASE = sys.platform in ("win32", "darwin")


def folded(place: DiskPath) -> DiskPath:
    return tuple(name.lower() for name in place) if IGNORES_CASE else place


class Overlay:
    """A program's own changes to its disk.

    Held in memory. As save data it is `files/` and `overlay.json`, which go in `folder`.
    """

    def __init__(self, saves: SaveFiles, folder: Path) -> None:
        self.folder = folder
        # None stands for a folder.
        self.entries: dict[DiskPath, bytearray | None] = {}
        self._size = 0
        self._start = saves
        with about(folder / INDEX):
            # Originals that were deleted, with all that is in them.
            self.deleted = read_index(saves[INDEX] or b"") if INDEX in saves else set()
        self._deleted_at_start = self.deleted.copy()
        with about(folder):
            for name, contents in saves.items():
                if name.startswith("files/"):
                    self.put(tuple(name.split("/")[1:]), contents)

    def hides(self, place: DiskPath) -> bool:
        deleted, place = set(map(folded, self.deleted)), folded(place)
        return any(place[:depth] in deleted for depth in range(1, len(place) + 1))

    def check_room(self, size: int, entries: int = 0) -> None:
        if self._size + size > MOST_BYTES:
            raise WorkbenchError(f"the disk is full: a program may store {MOST_BYTES >> 20} MB")
        if len(self.entries) + len(self.deleted) + entries > MOST_ENTRIES:
            raise WorkbenchError(
                f"the disk is full: a program may store {MOST_ENTRIES:,} files and folders"
            )

    def put(self, place: DiskPath, contents: bytes | None) -> None:
        lineage = (place[:depth] for depth in range(1, len(place) + 1))
        new = [each for each in lineage if each not in self.entries]
        growth = len(contents or b"") - len(self.entries.get(place) or b"")
        self.check_room(growth, len(new))
        self.entries.update(dict.fromkeys(new))
        self.entries[place] = None if contents is None else bytearray(contents)
        self._size += growth

    def write(self, place: DiskPath, offset: int | None, data: bytes) -> int:
        """Change a file that is here, at its end if there is no offset. Return the new offset."""
        contents = self.entries.get(place)
        if contents is None:
            raise FileNotFoundError("File does not exist")
        start = len(contents) if offset is None else offset
        growth = max(start + len(data) - len(contents), 0)
        self.check_room(growth)
        contents.extend(bytes(growth))
        contents[start : start + len(data)] = data
        self._size += growth
        return start + len(data)

    def remove(self, place: DiskPath, has_original: bool) -> None:
        """Remove a file, or a folder that is empty."""
        if has_original:
            self.check_room(0, int(place not in self.entries))
            self.deleted.add(place)
        self._size -= len(self.entries.pop(place, None) or b"")

    def saves(self) -> SaveFiles:
        files = {name: data for name, data in self._start.items() if not name.startswith("files/")}
        for place, contents in self.entries.items():
            files["files"] = None
            files["/".join(("files", *place))] = None if contents is None else bytes(contents)
        if self.deleted != self._deleted_at_start or (self.entries and INDEX not in files):
            index = {"version": VERSION, "deleted": sorted(map("/".join, self.deleted))}
            files[INDEX] = json.dumps(index, indent=1).encode()
        return files


def read_index(data: bytes) -> set[DiskPath]:
    try:
        index = json.loads(data)
        if index["version"] != VERSION:
            raise FormatError(f"expected overlay version {VERSION}, found {index['version']}")
        return {tuple(name.split("/")) for name in index["deleted"]}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise FormatError("the list of deleted files is damaged; remove it to go on") from error
