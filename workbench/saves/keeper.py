"""Save data on disk. Machines keep theirs in memory, and only a Keeper writes it."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import EllipsisType

from workbench.console import SaveFiles
from workbench.errors import WorkbenchError, about
from workbench.files import read_bytes, same_file, write_atomic
from workbench.formats.rif import is_rif
from workbench.saves.backups import Offer, keep_aside, offer_next_time

SIZE_LIMIT = 128 << 20

# A file's contents, None for a folder, or `...` where there is nothing.
OnDisk = bytes | None | EllipsisType


def read_saves(folder: Path) -> SaveFiles:
    files: dict[str, bytes | None] = {}
    room = SIZE_LIMIT
    with about(folder):
        for path in sorted(folder.rglob("*")):
            if not path.is_symlink() and (data := _entry(path)) is not ...:
                files[path.relative_to(folder).as_posix()] = data
                if (room := room - len(data or b"")) < 0:
                    raise WorkbenchError(
                        f"the save data is over the limit of {SIZE_LIMIT >> 20} MiB"
                    )
    return files


def _entry(path: Path) -> OnDisk:
    return read_bytes(path, SIZE_LIMIT) if path.is_file() else None if path.is_dir() else ...


def _changes(old: SaveFiles, new: SaveFiles) -> set[str]:
    return {name for name in {*old, *new} if old.get(name, ...) != new.get(name, ...)}


def _is_spelled(path: Path) -> bool:
    """Tell whether there is a file of exactly this name, even on a disk that ignores case."""
    return path.exists() and any(each.name == path.name for each in path.parent.iterdir())


def accept(folder: Path, offer: Offer) -> Path | None:
    """Write a save that was offered. Return the backup of what it replaced, if there was any."""
    keeper = Keeper(folder, files := read_saves(offer.backup))
    keeper.unkept = sorted({*files, *offer.removed})
    backup = keeper.keep()
    offer.withdraw()
    return backup


class Keeper:
    """Writes a run's changes, but only over the save data that the run had before them.

    After a rewind, a recording or another console's write, the disk holds something else. The
    run then plays on with its own copy, which the user may `keep`.
    """

    def __init__(self, folder: Path, saves: SaveFiles) -> None:
        self.folder, self._had = folder, saves
        # The files in which the run's own copy differs from the disk.
        self.unkept: list[str] = []
        # Why they were not written, if it was not for the rule above.
        self.error = ""
        self._contested: set[str] = set()
        # The files to back up before their next write, since `amend` has changed them.
        self._to_back_up: set[str] = set()
        # The run's own copy as it was last put aside.
        self._aside: tuple[SaveFiles, Offer] | None = None
        # The name and contents of the last RIF that new play has saved.
        self.picture: tuple[str, bytes] | None = None

    def store(self, saves: SaveFiles) -> None:
        """Write what new play has saved."""
        had, self._had = self._had, saves
        changed = _changes(had, saves)
        for name in sorted(changed):
            if (data := saves.get(name)) and is_rif(data):
                self.picture = name, data
        if changed:
            self._settle(changed, had)
        self._to_back_up.clear()

    def rewind(self, saves: SaveFiles) -> None:
        """Go on from other save data, which is not to replace the disk's."""
        self._had = saves
        self._to_back_up.clear()
        if self._contested:
            self._settle(set(), saves)

    def amend(self, saves: SaveFiles) -> None:
        """Go on from other save data, such as new code gives. The next `store` writes it."""
        self._to_back_up |= _changes(self._had, saves)

    def keep(self) -> Path | None:
        """Write the run's own copy. Return the backup of what that replaced, if there was any."""
        backup = self._back_up(self._on_disk(self.unkept))
        self._write(self.unkept)
        self._contested.clear()
        self._withdraw()
        return backup

    def put_aside(self, program: Path, digest: str) -> Path | None:
        """Put any own copy among the backups, to be offered next time. Return where it is."""
        if not self.unkept:
            return None
        if not (self._aside and self._aside[0] == self._had):
            own = {name: self._had[name] for name in self.unkept if name in self._had}
            offer = offer_next_time(self.folder, program, digest, own, set(self.unkept) - set(own))
            self._withdraw()
            self._aside = self._had, offer
        return self._aside[1].backup

    def _withdraw(self) -> None:
        if self._aside:
            self._aside[1].withdraw()
        self._aside = None

    def _settle(self, changed: set[str], had: SaveFiles) -> None:
        """Write these files and the contested ones, if the disk still holds what the run `had`."""
        # The window reads `unkept` from its own thread, so it is set only when the answer is known.
        unkept, problem = sorted(changed | self._contested), ""
        try:
            disk = self._on_disk(unkept)
            unkept = [name for name in unkept if disk[name] != self._had.get(name, ...)]
            if all(disk[name] == had.get(name, ...) for name in unkept):
                self._back_up({name: disk[name] for name in unkept if name in self._to_back_up})
                self._write(unkept)
                unkept = []
        except WorkbenchError as error:
            problem = str(error)
        self.unkept, self.error = unkept, problem
        self._contested.update(unkept)

    def _back_up(self, disk: dict[str, OnDisk]) -> Path | None:
        replaced = {name: data for name, data in disk.items() if isinstance(data, bytes)}
        return keep_aside(self.folder, replaced) if replaced else None

    def _path(self, name: str) -> Path:
        """Return where a save file goes.

        A link that the user left in the folder must not lead a write out of it.
        """
        path = self.folder.resolve() / name
        if path.resolve() != path:
            raise WorkbenchError(f"{name} is behind a symbolic link")
        return path

    def _on_disk(self, names: Iterable[str]) -> dict[str, OnDisk]:
        with about(self.folder):
            paths = {name: self._path(name) for name in names}
            return {
                name: _entry(path) if _is_spelled(path) else ... for name, path in paths.items()
            }

    def _write(self, names: list[str]) -> None:
        """Bring these files on disk up to date.

        What is new goes first, so that a move which fails half way loses nothing.
        """
        saves = self._had
        with about(self.folder):
            for name in (each for each in names if each in saves):
                path, data = self._path(name), saves[name]
                if path.exists() and path.is_dir() != (data is None):
                    self._erase(each for each in names if f"{each}/".startswith(f"{name}/"))
                (path if data is None else path.parent).mkdir(parents=True, exist_ok=True)
                if data is not None:
                    write_atomic(path, data)
            self._erase(each for each in names if each not in saves)
        self.unkept = []

    def _erase(self, names: Iterable[str]) -> None:
        kept = {name.lower(): name for name in self._had}
        for name in sorted(names, reverse=True):
            path, twin = self._path(name), kept.get(name.lower(), name)
            if twin != name and same_file(path, self._path(twin)):
                # Only the case of the name has changed, which some disks would skip as no change.
                path.rename(path.with_name(f"{path.name}.moving")).rename(self._path(twin))
                continue
            if path.is_file():
                path.unlink()
            # A folder stays if another run has put files in it.
            with suppress(OSError):
                path.rmdir()
