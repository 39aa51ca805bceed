"""Drafts: what each panel had open, kept in the data folder so that it outlives the window.

A draft is WINDOW.PANEL.json, and its window holds a lock on WINDOW.lock for as long as it runs.
So a draft whose lock is free was left behind, and a window takes it over by renaming it.
"""

import json
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
from filelock import FileLock, Timeout

from workbench.errors import WorkbenchError, about
from workbench.files import read_bytes, stamp, write_atomic
from workbench.formats.json_files import fit, parse_json
from workbench.resources import user_folders

SIZE_LIMIT = 1 << 30
# The writer rests for this many seconds, or so many times as long as it worked if that is more.
SHORTEST_REST, REST_FACTOR = 1.0, 15

# A file's time and size, or None if it is missing.
Version = tuple[int, int] | None


class Snapshot(NamedTuple):
    """A panel's state. `make(*values)` gives it in a form that msgspec can write as JSON.

    That call is made on another thread, and only when the values differ, so they must never change.
    """

    make: Callable[..., object]
    values: tuple[object, ...]
    # The user's files that it refers to.
    files: tuple[Path, ...] = ()
    # The names of the work in it that no file holds.
    unsaved: tuple[str, ...] = ()


def as_it_is(state: object) -> object:
    """The `make` of a snapshot whose one value needs no work."""
    return state


class _Stored(msgspec.Struct):
    version: Literal[1]
    files: dict[str, Version]
    unsaved: list[str]
    state: Any


def _version_of(path: Path) -> Version:
    found = stamp(path)
    return found and ((0, 0) if path.is_dir() else found[:2])


class Draft:
    """A draft that an earlier window left behind."""

    def __init__(self, path: Path) -> None:
        with about(path):
            stored = fit(parse_json(read_bytes(path, SIZE_LIMIT)), _Stored)
            self.time = path.stat().st_mtime
        self.path, self.panel = path, path.name.split(".")[1]
        self.state, self.unsaved, self._files = stored.state, stored.unsaved, stored.files

    def changes(self) -> list[str]:
        """Say which of its files have changed or gone since."""
        now = {name: _version_of(Path(name)) for name in self._files}
        return [
            f"{Path(name).name} has {'changed' if now[name] else 'gone'}"
            for name, version in self._files.items()
            if now[name] != version
        ]

    def discard(self) -> None:
        with about(self.path):
            self.path.unlink(missing_ok=True)


class Drafts:
    """One window's drafts, which a thread writes."""

    def __init__(self) -> None:
        self.folder = user_folders.user_data_path / "drafts"
        # Why the latest snapshots could not be written.
        self.error = ""
        self._window = secrets.token_hex(8)
        self._lock = self._lock_of(self._window)
        self._wanted: Mapping[str, Snapshot | None] = {}
        self._written: dict[str, object] = {}
        self._writing = threading.Lock()
        self._news, self._closed = threading.Event(), threading.Event()
        threading.Thread(target=self._serve, daemon=True).start()

    def left_behind(self) -> list[Draft]:
        """Return the drafts of windows that have ended, the latest first.

        One that is damaged, or of a later version, is passed over and stays as it is.
        """
        drafts = []
        for path in self.folder.glob("*.*.json"):
            with suppress(Timeout, WorkbenchError, OSError):
                lock = self._lock_of(path.name.partition(".")[0])
                with lock.acquire(blocking=False):
                    drafts.append(Draft(path))
                Path(lock.lock_file).unlink(missing_ok=True)
        return sorted(drafts, key=lambda each: -each.time)

    @contextmanager
    def taking_over(self, draft: Draft) -> Iterator[None]:
        """Make a draft this window's own, unless what is done inside fails."""
        own = self._path(draft.panel)
        with self._writing:
            with about(self.folder):
                self._hold_lock()
                draft.path.replace(own)
            self._wanted, self._written[draft.panel] = {}, draft
        try:
            yield
        except BaseException:
            own.replace(draft.path)
            raise

    def keep(self, snapshots: Mapping[str, Snapshot | None]) -> None:
        """Have these written soon, by panel. None removes a panel's draft."""
        self._wanted = snapshots
        self._news.set()

    def flush(self) -> bool:
        """Write what is waiting, and tell whether that worked."""
        with self._writing:
            try:
                for panel, snapshot in self._wanted.items():
                    self._write(panel, snapshot)
            except WorkbenchError as error:
                self.error = str(error)
            else:
                self.error = ""
        return not self.error

    def close(self) -> None:
        self._closed.set()
        self._news.set()
        self.flush()
        self._lock.release()
        with suppress(OSError):
            Path(self._lock.lock_file).unlink()

    def _serve(self) -> None:
        while self._news.wait() and not self._closed.is_set():
            self._news.clear()
            started = time.thread_time()
            self.flush()
            self._closed.wait(max(SHORTEST_REST, (time.thread_time() - started) * REST_FACTOR))

    def _write(self, panel: str, snapshot: Snapshot | None) -> None:
        path = self._path(panel)
        files = {str(each): _version_of(each) for each in snapshot.files} if snapshot else {}
        contents = snapshot and (snapshot, files)
        if contents == self._written.get(panel):
            return
        with about(self.folder):
            if snapshot:
                self._hold_lock()
                stored = _Stored(1, files, list(snapshot.unsaved), snapshot.make(*snapshot.values))
                write_atomic(path, json.dumps(msgspec.to_builtins(stored)).encode())
            else:
                path.unlink(missing_ok=True)
        self._written[panel] = contents

    def _hold_lock(self) -> None:
        if not self._lock.is_locked:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.acquire()

    def _lock_of(self, window: str) -> FileLock:
        return FileLock(self.folder / f"{window}.lock", thread_local=False)

    def _path(self, panel: str) -> Path:
        return self.folder / f"{self._window}.{panel}.json"
