"""Save data: where it lives, copies of it, and scratch folders that keep replays away from it."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.console import Launch
from workbench.console.kinds import machine_of
from workbench.errors import WorkbenchError, about
from workbench.files import Stamp, read_bytes, stamp, write_atomic
from workbench.resources import user_folders

SIZE_LIMIT = 128 << 20

# Contents by relative path with forward slashes. None stands for a folder.
SaveFiles = dict[str, bytes | None]


def save_folder(launch: Launch) -> Path:
    return user_folders.user_data_path / machine_of(launch).save_folder(launch)


def entries(folder: Path) -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.rglob("*")):
        if not path.is_symlink():
            yield path.relative_to(folder).as_posix(), path


def read_saves(folder: Path) -> SaveFiles:
    files: SaveFiles = {}
    room = SIZE_LIMIT
    with about(folder):
        for name, path in entries(folder):
            data = files[name] = read_bytes(path, SIZE_LIMIT) if path.is_file() else None
            room -= len(data or b"")
            if room < 0:
                raise WorkbenchError(f"the save data is over the limit of {SIZE_LIMIT >> 20} MiB")
    return files


class Scratch:
    """A temporary copy of save data. Nothing reaches the real folder before `mirror_to`."""

    def __init__(self, files: SaveFiles) -> None:
        with about(Path("the temporary copy of the save data")):
            self._temporary = TemporaryDirectory(prefix="workbench-", ignore_cleanup_errors=True)
            self.path = Path(self._temporary.name)
            for name, data in files.items():
                path = self.path / name
                (path if data is None else path.parent).mkdir(parents=True, exist_ok=True)
                if data is not None:
                    path.write_bytes(data)
        self.target: Path | None = None
        self._mirrored: dict[str, Stamp] = {}

    def mirror_to(self, target: Path) -> None:
        """From now on, `publish` passes changes on to this folder."""
        self.target, self._mirrored = target, self._stamps()

    def publish(self) -> None:
        if self.target is None:
            return
        before, self._mirrored = self._mirrored, self._stamps()
        with about(self.target):
            for name in sorted(before.keys() - self._mirrored.keys(), reverse=True):
                remove(self.target / name)
            for name, now in self._mirrored.items():
                if now != before.get(name):
                    copy(self.path / name, self.target / name)

    def close(self) -> None:
        try:
            self.publish()
        finally:
            self.target = None
            self._temporary.cleanup()

    def _stamps(self) -> dict[str, Stamp]:
        return {name: stamp(path) for name, path in entries(self.path)}


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def copy(source: Path, target: Path) -> None:
    if target.exists() and target.is_dir() != source.is_dir():
        remove(target)
    if source.is_dir():
        target.mkdir(parents=True, exist_ok=True)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomic(target, source.read_bytes())
