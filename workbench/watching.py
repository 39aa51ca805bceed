"""Notices when files change on disk."""

import threading
import weakref
from collections.abc import Callable
from pathlib import Path

from workbench.files import stamp

POLL_SECONDS = 0.2


class Watch:
    """Follows a file for as long as somebody holds this object."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._reported = self._settled = self._latest = stamp(path)

    def changed(self) -> bool:
        """Return True once for each change. A deleted file counts when it comes back."""
        changed, self._reported = self._reported != self._settled, self._settled
        return changed and self._settled is not None

    @property
    def is_missing(self) -> bool:
        return self._settled is None

    def poll(self) -> bool:
        """Look at the file, and tell whether it has just changed.

        A change counts when two polls agree, so a file is not read half written.
        """
        previous, self._latest = self._latest, stamp(self.path)
        if is_news := previous == self._latest != self._settled:
            self._settled = self._latest
        return is_news


class Watcher:
    """Checks every watched file, on a thread.

    Polls, which also sees editors that save by renaming and files on network drives.
    """

    def __init__(self, wake: Callable[[], None]) -> None:
        self._watches: weakref.WeakSet[Watch] = weakref.WeakSet()
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        threading.Thread(target=self._run, args=(wake,), daemon=True).start()

    def watch(self, path: Path) -> Watch:
        watch = Watch(path)
        with self._lock:
            self._watches.add(watch)
        return watch

    def stop(self) -> None:
        self._stopped.set()

    def _run(self, wake: Callable[[], None]) -> None:
        while not self._stopped.wait(POLL_SECONDS):
            with self._lock:
                watches = list(self._watches)
            if sum(watch.poll() for watch in watches):
                wake()
