"""A file that is open in an editor, while other programs may change it too."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from workbench.errors import WorkbenchError, about
from workbench.files import back_up, write_atomic
from workbench.watching import Watch

Content = TypeVar("Content")


class Conflict(WorkbenchError):
    """Saving would lose what another program has written."""


class EditedFile(Generic[Content]):
    """Reloads and saves an editor's file.

    `read` gives the part of the file that the editor shows. Other changes are no conflict.
    """

    def __init__(
        self, watch: Watch, read: Callable[[Path], Content], known: Content | None = None
    ) -> None:
        """`known` is for edits that come back from a draft: what the file held before them."""
        self.path, self._watch, self._read = watch.path, watch, read
        # Whether the file has changed on disk under unsaved edits.
        self.conflict = False
        # As it was last read or written.
        self.content = self.reload() if known is None else known
        self.conflict = known is not None and self._differs()

    def reload(self) -> Content:
        with about(self.path):
            self.content, self.conflict = self._read(self.path), False
        return self.content

    def poll(self, modified: bool) -> bool:
        """Look for changes, once a frame. True means that the editor should reload."""
        if self._watch.changed():
            self.conflict = self._differs() if modified else True
        if modified or not self.conflict:
            return False
        old, self.conflict = self.content, False
        return self.reload() != old

    def save(self, data: bytes, overwrite: bool = False) -> Path | None:
        """Write the file.

        If another program has changed it, raise Conflict, or with `overwrite`, return a backup of
        that version.
        """
        differs = self._differs()
        if differs and not overwrite:
            raise Conflict(f"{self.path.name} has changed on disk since you began to edit it")
        backup = back_up(self.path) if differs else None
        write_atomic(self.path, data)
        self.reload()
        return backup

    def _differs(self) -> bool:
        """Tell whether another program has changed the file.

        A file that has been deleted counts as unchanged, so that saving brings it back.
        """
        try:
            return self.path.exists() and self._read(self.path) != self.content
        except (WorkbenchError, OSError):
            return True
