"""The file system that a program sees: the user's folders, read-only, under its overlay.

What a program should be told and get over raises OSError. Passing a limit raises WorkbenchError.
"""

import codecs
import os
import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from pathlib import Path

from workbench.files import read_bytes
from workbench.formats.reach import OutsideProject, Private, is_open, is_private
from workbench.machines.riko4 import overlay
from workbench.machines.riko4.overlay import MOST_BYTES, DiskPath, Overlay, folded

LONGEST_PATH = 512
LONGEST_NAME = 200
# Names that some system cannot store, or would take for a drive or a device.
UNSAFE_NAME = re.compile(r'[\x00-\x1f<>:"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)


class Attribute(IntEnum):
    FILE = 0
    FOLDER = 2
    MISSING = 255


class Disk:
    def __init__(
        self,
        root: Path,
        saved: Overlay,
        mounts: dict[str, Path],
        program: Path,
        notice: Callable[[str], None],
    ) -> None:
        """Show `root` as the disk. `mounts` names further folders that appear in it.

        The program's own file is always there. `notice` is told why another cannot be read.
        """
        self.root = root.resolve()
        self.overlay = saved
        self.mounts = mounts
        self._program, self._notice = program, notice
        self._closed = {each for each in (self.root, *mounts.values()) if not is_open(each)}
        self.withheld: OutsideProject | None = None
        self.working: DiskPath = ()
        self.files_read: set[Path] = set()

    def locate(self, path: bytes) -> DiskPath:
        """Return a path's place, spelled as it is on the disk if it is there."""
        place: DiskPath = ()
        for name in self._as_typed(path):
            place = (*place, self._existing_name(place, name))
        return place

    def new_name(self, path: bytes, source: DiskPath) -> DiskPath:
        """Like `locate`, but a move may change only the case of a name."""
        target = self.locate(path)
        return (*target[:-1], *self._as_typed(path)[-1:]) if target == source else target

    def _existing_name(self, folder: DiskPath, name: str) -> str:
        if not overlay.IGNORES_CASE or self.attribute(folder) != Attribute.FOLDER:
            return name
        names = self._listed(folder)
        twins = [each for each in sorted(names) if each.lower() == name.lower()]
        there = (each for each in twins if self.attribute((*folder, each)) != Attribute.MISSING)
        # A file that the program wrote comes before the user's.
        return min(
            there, key=lambda each: (*folder, each) not in self.overlay.entries, default=name
        )

    def _as_typed(self, path: bytes) -> DiskPath:
        """Split a path into names.

        `..` is settled by name, before any link is followed, and cannot pass the root.
        """
        if len(path) > LONGEST_PATH or b"\0" in path:
            raise OSError("Pathname is too long or holds a zero byte")
        text = path.decode(errors="surrogateescape").replace("\\", "/")
        names = [] if text.startswith("/") else list(self.working)
        for name in text.split("/"):
            if name == "..":
                if not names:
                    raise PermissionError("Path is outside the program's folder")
                names.pop()
            elif name not in ("", "."):
                names.append(name)
        if len(spell(tuple(names))) > LONGEST_PATH:
            raise OSError("Pathname is too long")
        return tuple(names)

    def original(self, place: DiskPath) -> Path | None:
        """Return the user's file or folder, unless it is deleted or out of the program's reach."""
        try:
            return self._reached(place)
        except (Private, OutsideProject):
            return None

    def _reached(self, place: DiskPath) -> Path | None:
        if self.overlay.hides(place):
            return None
        mounted = bool(place) and place[0] in self.mounts
        root, names = (self.mounts[place[0]], place[1:]) if mounted else (self.root, place)
        try:
            path = Path(os.path.realpath(root.joinpath(*names), strict=True))
        except (OSError, ValueError):
            return None
        if not (path.is_relative_to(root) and (path.is_file() or path.is_dir())):
            return None
        if self._program.is_relative_to(path) or path == root:
            return path
        if is_private(path, root):
            raise Private
        if root in self._closed:
            raise OutsideProject(path, root)
        return path

    def explain_folder(self, place: DiskPath) -> None:
        """Tell the user if a folder that the program lists has yet to be allowed."""
        for name in sorted(self._listed(place)) if self._closed else ():
            if not name.startswith("."):
                self.explain((*place, name))
            if self.withheld:
                return

    def explain(self, place: DiskPath) -> None:
        """Tell the user if a file that the program asks for is there, but out of its reach."""
        if place in self.overlay.entries:
            return
        try:
            self._reached(place)
        except Private as refusal:
            self._notice(f"{place[-1]}: {refusal}")
        except OutsideProject as refusal:
            self.withheld = self.withheld or refusal
            self._notice(str(self.withheld))

    def was_deleted(self, place: DiskPath) -> bool:
        return self.overlay.hides(place) and place not in self.overlay.entries

    def real_path(self, place: DiskPath) -> Path | None:
        """Return where the user can find a file that the program reads."""
        if place in self.overlay.entries:
            return self.overlay.folder.joinpath("files", *place)
        return self.original(place)

    def attribute(self, place: DiskPath) -> Attribute:
        if place in self.overlay.entries:
            return Attribute.FOLDER if self.overlay.entries[place] is None else Attribute.FILE
        if path := self.original(place):
            return Attribute.FOLDER if path.is_dir() else Attribute.FILE
        return Attribute.MISSING

    def names(self, place: DiskPath) -> list[str]:
        if self.attribute(place) != Attribute.FOLDER:
            raise NotADirectoryError("Not a directory")
        listed = ((*place, name) for name in self._listed(place))
        return sorted(each[-1] for each in listed if self.attribute(each) != Attribute.MISSING)

    def _listed(self, place: DiskPath) -> set[str]:
        """Return a folder's names, including those that are deleted or out of reach."""
        names = {each[-1] for each in self.overlay.entries if each[:-1] == place}
        if (folder := self.original(place)) and folder.is_dir():
            names.update((path.name for path in folder.iterdir()), () if place else self.mounts)
        return names

    def read(self, place: DiskPath) -> bytes:
        if (contents := self.overlay.entries.get(place)) is not None:
            return bytes(contents)
        if self.attribute(place) == Attribute.FOLDER:
            raise IsADirectoryError("Is a directory")
        if (path := self.original(place)) is None:
            self.explain(place)
            raise FileNotFoundError("File does not exist")
        if not os.access(path, os.R_OK):
            raise PermissionError("Permission denied")
        if path.stat().st_size > MOST_BYTES:
            raise OSError(f"File is too large to be opened: the limit is {MOST_BYTES >> 20} MB")
        data = read_bytes(path, MOST_BYTES)
        self.files_read.add(path)
        if path.suffix in (".lua", ".rlua"):
            # Riko4's preprocessor would paste a mark or a CR into the middle of a line.
            return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
        return data

    def write(self, place: DiskPath, contents: bytes) -> None:
        if self.attribute(place) == Attribute.FOLDER:
            raise IsADirectoryError("Is a directory")
        self._check_new(place)
        self.overlay.put(place, contents)

    def make_folder(self, place: DiskPath) -> None:
        if self.attribute(place) != Attribute.MISSING:
            raise FileExistsError("File already exists")
        self._check_new(place)
        self.overlay.put(place, None)

    def delete(self, place: DiskPath) -> None:
        attribute = self.attribute(place)
        if attribute == Attribute.MISSING:
            raise FileNotFoundError("File does not exist")
        if not place or (attribute == Attribute.FOLDER and self.names(place)):
            raise OSError("Directory is not empty")
        self.overlay.remove(place, self.original(place) is not None)

    def move(self, source: DiskPath, target: DiskPath) -> None:
        kind = self.attribute(source)
        if kind == Attribute.MISSING:
            raise FileNotFoundError("File does not exist")
        if source == target:
            return
        if target[: len(source)] == source:
            raise OSError("Cannot move a directory into itself")
        there = Attribute.MISSING if folded(source) == folded(target) else self.attribute(target)
        if there not in (kind, Attribute.MISSING) or (
            there == Attribute.FOLDER and self.names(target)
        ):
            raise FileExistsError("File already exists")
        self._check_new(target)
        # Nothing changes until all of it is known to fit.
        moved: dict[DiskPath, bytes | None] = {}
        size = 0
        for place in self._walk(source):
            moved[place] = self.read(place) if self.attribute(place) == Attribute.FILE else None
            size += len(moved[place] or b"")
            self.overlay.check_room(size, 2 * len(moved) + len(target))
            self._as_typed(spell(target + place[len(source) :]))
        for place, contents in moved.items():
            self.overlay.put(target + place[len(source) :], contents)
        for place in reversed(moved):
            self.delete(place)

    def _walk(self, place: DiskPath) -> Iterator[DiskPath]:
        yield place
        if self.attribute(place) == Attribute.FOLDER:
            for name in self.names(place):
                yield from self._walk((*place, name))

    def _check_new(self, place: DiskPath) -> None:
        if self.attribute(place[:-1]) != Attribute.FOLDER:
            raise FileNotFoundError("Directory does not exist")
        if UNSAFE_NAME.search(place[-1]) or len(spell(place[-1:])) > LONGEST_NAME:
            raise OSError("Invalid file name")


def spell(place: DiskPath) -> bytes:
    return ("/" + "/".join(place)).encode(errors="surrogateescape")
