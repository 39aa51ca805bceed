"""Reading with a limit, writing without loss, and noticing changes on disk."""

import atexit
import itertools
import os
import secrets
import shutil
import stat
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench.errors import WorkbenchError, about

Stamp = tuple[int, int, int] | None

REPLACE_TRIES = 40

_drafts: set[Path] = set()


def read_bytes(path: Path, limit: int) -> bytes:
    """Return the contents of a regular file of at most `limit` bytes."""
    with about(path):
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise WorkbenchError("expected a file, found a folder or a device")
        if status.st_size > limit:
            raise WorkbenchError(f"the file has {status.st_size:,} bytes; the limit is {limit:,}")
        return path.read_bytes()


def holds(path: Path, data: bytes) -> bool:
    with about(path):
        return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def check_writable(path: Path) -> None:
    with about(path):
        target = Path(os.path.realpath(path))
        if not target.parent.is_dir():
            raise WorkbenchError(f"there is no folder {path.parent}")
        if target.exists() and not target.is_file():
            raise WorkbenchError("expected a file to write, found a folder or a device")
        if target.exists() and not os.access(target, os.W_OK):
            raise WorkbenchError("the file is read-only")
        if not os.access(target.parent, os.W_OK):
            raise WorkbenchError("its folder is read-only")


def write_atomic(path: Path, data: bytes, like: Path | None = None) -> None:
    """Replace a file in one step. One that the user names goes through `formats.outputs`."""
    write_all({path: data}, like)


def write_all(files: Mapping[Path, bytes | None], like: Path | None = None) -> None:
    """Change all of the files or none, whether the disk is full or the user presses Ctrl+C.

    None removes a file. A symbolic link is written through. A file keeps its permissions, or gets
    those of `like`.
    """
    changes: list[_Change] = []
    try:
        for path, data in files.items():
            check_writable(path)
            target = path if data is None else Path(os.path.realpath(path))
            draft = None if data is None else _hidden_beside(target)
            changes.append(_Change(path, target, draft, _hidden_beside(target)))
            if draft and data is not None:
                _drafts.add(draft)
                with about(path), draft.open("xb") as stream:
                    if (like or target).exists():
                        shutil.copymode(like or target, draft)
                    stream.write(data)
                    stream.flush()
                    os.fsync(stream.fileno())
        _swap_in(changes)
    finally:
        for draft in (each.draft for each in changes if each.draft):
            draft.unlink(missing_ok=True)
            _drafts.discard(draft)


class _Change(NamedTuple):
    # The name that the user gave, and the file that it leads to.
    path: Path
    target: Path
    draft: Path | None
    # Where the old file waits until all the new ones are in place.
    aside: Path


def _hidden_beside(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(8)}.tmp")


def _swap_in(changes: list[_Change]) -> None:
    """Rename the drafts over their files. If that is cut short, put the old ones back."""
    if len(changes) == 1 and changes[0].draft:
        with about(changes[0].path):
            return _replace(changes[0].draft, changes[0].target)
    asides = [each.aside for each in changes]
    try:
        for path, target, draft, aside in changes:
            with about(path):
                if os.path.lexists(target):
                    _replace(target, aside)
                if draft:
                    _replace(draft, target)
    except BaseException:
        for _, target, draft, aside in changes:
            if os.path.lexists(aside):
                _replace(aside, target)
            elif draft and not draft.exists():
                target.unlink()
        raise
    _drafts.update(asides)
    for aside in asides:
        aside.unlink(missing_ok=True)
    _drafts.difference_update(asides)


def _replace(draft: Path, target: Path) -> None:
    """Rename a draft over its file, with a few tries.

    Windows refuses while any program has the file open, as a virus scanner has for a moment.
    """
    for _ in range(REPLACE_TRIES if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(0.05)
    try:
        draft.replace(target)
    except PermissionError as error:
        cause = "another program has it open" if sys.platform == "win32" else error.strerror
        raise WorkbenchError(cause) from error


def back_up(path: Path) -> Path:
    """Copy a file to the first free one of NAME.bak, NAME.2.bak and so on, with its permissions."""
    names = (f"{path.name}{f'.{n}' if n > 1 else ''}.bak" for n in itertools.count(1))
    backup = next(each for each in map(path.with_name, names) if not os.path.lexists(each))
    with about(path):
        write_atomic(backup, path.read_bytes(), like=path)
    return backup


@atexit.register
def _remove_drafts() -> None:
    """Delete unfinished drafts at exit.

    A thread that is still writing gets no chance to do that itself.
    """
    for draft in _drafts.copy():
        draft.unlink(missing_ok=True)


def identity(path: Path) -> tuple[int, int] | None:
    """Return a value that all names of one file share, or None if there is no such file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def same_file(first: Path, second: Path) -> bool:
    return identity(first) == identity(second) is not None


def relative(path: Path, folder: Path) -> str:
    """Spell a path for a file in `folder` to store. Windows has none from one drive to another."""
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def stamp(path: Path) -> Stamp:
    """Return a value that changes when the file does, or None while it is missing."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
