"""The program's files that are open in the editor: following them on disk, and saving them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from workbench.errors import WorkbenchError, about
from workbench.files import write_atomic
from workbench.formats.cart import is_cart
from workbench.resources import asset, is_bundled
from workbench.runner.session import Session
from workbench.ui.panels.console.debug.document import Document
from workbench.ui.state import Then, Workspace, chosen_outputs, nothing


class OpenFiles(dict[Path, Document]):
    def __init__(
        self, workspace: Workspace, session: Session, on_copy: Callable[[Path, Path], None]
    ) -> None:
        """`on_copy` is told a program's file, and the copy that runs in its place from now on."""
        self._workspace, self._session, self._on_copy = workspace, session, on_copy
        # Why files could not be opened. They are not tried again until this is cleared.
        self.problems: dict[Path, str] = {}

    def open(self, path: Path) -> Document | None:
        if path not in self and path not in self.problems:
            try:
                self[path] = Document(self._workspace.watch(path))
            except WorkbenchError as error:
                self.problems[path] = str(error)
        return self.get(path)

    def unsaved(self) -> list[Path]:
        return [path for path, each in self.items() if each.editor.modified]

    def save(self, path: Path, then: Then = nothing) -> None:
        """Save a file. For a bundled sample, ask where to put a copy."""
        document = self[path]

        def saved() -> None:
            document.editor.mark_saved()
            then()

        if path.resolve().parent == asset("").resolve():
            self.save_as(then)
        elif is_bundled(path):
            main = self._session.sources[0]
            copy = partial(self._copy_folder, main, then)
            self._workspace.ask_save("Name a folder for your copy of the sample", copy, main.stem)
        else:
            self._workspace.save_edited(document.file, document.contents(), saved)

    def save_as(self, then: Then = nothing) -> None:
        """Save a copy of a program that is one file, and go on with that."""
        if document := self.open(self._session.sources[0]):
            copy = partial(self._copy_file, document, then)
            self._workspace.ask_save("Save your own copy", copy, document.path.name)

    def _copy_file(self, document: Document, then: Then, path: Path) -> None:
        # Nothing follows the file while the debugger is hidden.
        document.follow_file()
        data = document.contents()
        outputs = chosen_outputs(path, self._session.sources, is_cart=is_cart(data))
        go_on = partial(self._go_on_with, document.path, path, [document], then)
        self._workspace.save(outputs, {path: data}, then=go_on)

    def _copy_folder(self, main: Path, then: Then, folder: Path) -> None:
        paths = list(main.parent.iterdir())
        with about(folder):
            folder.mkdir()
            for path in paths:
                data = self[path].contents() if path in self else path.read_bytes()
                write_atomic(folder / path.name, data)
        self._workspace.notify(f"Saved {folder}")
        copied = [self[path] for path in paths if path in self]
        self._go_on_with(main, folder / main.name, copied, then)

    def _go_on_with(self, main: Path, copy: Path, copied: list[Document], then: Then) -> None:
        self._on_copy(main, copy.absolute())
        for document in copied:
            document.revert()
        if launch := self._session.launch:
            self._session.loader.reload(replace(launch, path=copy.absolute(), carts={}))
        self._workspace.remember(copy)
        then()
