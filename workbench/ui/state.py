"""The workspace: where panels meet each other, and reach what the window offers them."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from workbench.edited import Conflict, EditedFile
from workbench.errors import WorkbenchError, about
from workbench.formats.outputs import Outputs, WouldReplace
from workbench.jobs import Job
from workbench.pixels.image import IndexedImage
from workbench.progress import Report
from workbench.ui.destinations import Cells, Destination
from workbench.ui.dialogs import Dialog, Question
from workbench.ui.file_dialog import FileDialog
from workbench.ui.settings import Settings
from workbench.ui.trial import Trial
from workbench.ui.widgets.thumbnails import Thumbnails
from workbench.watching import Watch, Watcher

RECENT_FILES = 12
NOTICE_SECONDS = 8
# The layouts that show some of the panels. "trial" is for trying a sprite in a game.
PANELS_OF = {"debug": ("console",), "trial": ("rotation", "console")}

Result = TypeVar("Result")


Then = Callable[[], object]


class Unsaved(NamedTuple):
    """Work that could be lost. `save` takes what to do next, and does that only if it succeeds."""

    name: str
    save: Callable[[Then], object]


def nothing() -> None:
    """What follows a plain save."""


class Workspace:
    def __init__(self, wake: Callable[[], None], panels: Mapping[str, Destination]) -> None:
        # Has a frame drawn, even if the window is idle. Any thread may call it.
        self.wake = wake
        self.settings = Settings()
        self.panels = panels
        # "all", one of PANELS_OF, or the key of the panel that fills the window.
        self.layout = "all"
        # The key of the panel whose picture fills the screen, if one does.
        self.full_screen = ""
        # The panel that has the keyboard, and the view that takes it next frame.
        self.focused = ""
        self.next_focus = ""
        # By panel key, with "" for the window itself: dismissable errors, and stopped panels.
        self.errors: dict[str, str] = {}
        self.faults: dict[str, Exception] = {}
        self.dialogs: list[tuple[str, Dialog]] = []
        self.jobs: list[tuple[str, Job[Any], Callable[[Any], object] | None]] = []
        self.trial: Trial | None = None
        self.animating = False
        # Whether the console is waiting for another process to compile it.
        self.is_compiling = False
        self._notice = "", 0.0
        self._acting, self._has_failed = "", False
        self._watcher = Watcher(self.wake)
        # Every file that a panel has opened and followed.
        self.files_read: set[Path] = set()

    @contextmanager
    def acting_for(self, key: str) -> Iterator[None]:
        """Keep whatever goes wrong inside to the panel with this key."""
        outer, self._acting = self._acting, key
        try:
            yield
        except WorkbenchError as error:
            self.errors[key] = str(error)
            self._notice, self._has_failed = ("", 0.0), True
        except Exception as error:
            logging.getLogger(__name__).exception("fault in %s", key or "the window")
            self.faults[key] = error
        finally:
            self._acting = outer

    def animate(self) -> None:
        """Call in each frame that should be followed by another. Otherwise the window sleeps."""
        self.animating = True

    def notify(self, text: str) -> None:
        """Say in the status bar that something was done, unless part of it has just failed."""
        if not self._has_failed:
            self._notice = text, time.perf_counter() + NOTICE_SECONDS

    @property
    def notice(self) -> str:
        text, until = self._notice
        return text if time.perf_counter() < until else ""

    def shows(self, key: str) -> bool:
        """Tell whether the current layout has this panel."""
        return self.layout in ("all", key) or key in PANELS_OF.get(self.layout, ())

    @property
    def in_use(self) -> str:
        """The key of the panel that the menus act on: of those in sight, the last to be used."""
        keys = self.next_focus, self.focused, *self.panels
        return next((key for key in keys if key in self.panels and self.shows(key)), "")

    def reveal(self, key: str, maximise: bool = False) -> None:
        """Bring a panel into view and give it the keyboard."""
        if self.full_screen != key:
            self.full_screen = ""
        if maximise or not self.shows(key):
            self.layout = key
        self.next_focus = key

    def taker_of(self, path: Path, panel: str = "") -> str:
        """Return the named panel if it can open a file, or else the one that suits it, or none."""
        claims = {key: each.claim(path) for key, each in self.panels.items()}
        key = panel if claims.get(panel) else max(claims, key=claims.__getitem__)
        return key if claims[key] else ""

    def open(self, path: Path, panel: str = "") -> str:
        """Open a file in its `taker_of`, which is returned."""
        key = ""
        with self.acting_for(panel), about(path):
            path.stat()
            if not (key := self.taker_of(path, panel)):
                raise WorkbenchError("expected an image, a cart, a Lua program or a folder")
            self.errors.pop(key, None)
            self.reveal(key)
            with self.acting_for(key), about(path):
                self.panels[key].open(path)
                self.remember(path)
        return key

    def remember(self, path: Path) -> None:
        """Put a file at the top of the recent ones, if any panel can open it."""
        if key := self.taker_of(path, self._acting):
            others = (each for each in self.recent.items() if each[0] != path.absolute())
            recent = [(path.absolute(), key), *others][:RECENT_FILES]
            self.settings.set("recent", [str(each) for each, _ in recent])
            self.settings.set("recent.panels", {str(each): panel for each, panel in recent})

    @property
    def recent(self) -> dict[Path, str]:
        """The latest files, each with the panel that had it, if that is known."""
        names: list[object] = self.settings.get("recent", [])
        panels: dict[str, object] = self.settings.get("recent.panels", {})
        return {Path(each): str(panels.get(each, "")) for each in names if isinstance(each, str)}

    def send(self, image: IndexedImage, name: str, panel: str, cells: Cells | None = None) -> None:
        self.reveal(panel)
        with self.acting_for(panel):
            if cells:
                self.panels[panel].receive_cells(image, name, cells)
            else:
                self.panels[panel].receive(image, name)

    def watch(self, path: Path) -> Watch:
        self.files_read.add(path)
        return self._watcher.watch(path)

    def start(
        self,
        label: str,
        work: Callable[[Report], Result],
        then: Callable[[Result], object] | None = None,
    ) -> Job[Result]:
        """Run slow work off the window's thread. With a label it gets a progress bar.

        `then` gets the result on the window's thread. Without it, errors are the caller's to show.
        """
        job = Job(label, work).start(self.wake)
        self.jobs.append((self._acting, job, then))
        return job

    def begin_frame(self) -> None:
        """Pass on the results of the jobs that have finished."""
        self._has_failed = False
        for key, job, then in [entry for entry in self.jobs if entry[1].done()]:
            self.jobs.remove((key, job, then))
            if then and not job.stopped:
                with self.acting_for(key):
                    then(job.result())

    def save(
        self,
        outputs: Outputs,
        files: Mapping[Path, bytes],
        notes: Iterable[str] = (),
        then: Callable[[], object] | None = None,
    ) -> None:
        """Write a user's files, asking first about any that the file dialog did not ask about."""

        def replace_them(paths: list[Path]) -> None:
            outputs.agree(paths)
            self.save(outputs, files, notes, then)

        try:
            backups = outputs.write(files)
        except WouldReplace as doubt:
            self.ask("Replace files?", f"{doubt}.", {"Replace": partial(replace_them, doubt.paths)})
            return
        names = (
            " and ".join(path.name for path in files) if len(files) < 3 else f"{len(files)} files"
        )
        for path in list(files)[:1]:
            self.remember(path)
        self.notify("; ".join([f"Saved {names}", *backups, *notes]))
        if then:
            then()

    def save_edited(self, file: EditedFile[Any], data: bytes, then: Callable[[], object]) -> None:
        """Save what an editor holds, asking first if another program has changed the file."""

        def save(overwrite: bool) -> None:
            backup = file.save(data, overwrite)
            kept = f"; the other version is kept as {backup.name}" if backup else ""
            self.remember(file.path)
            self.notify(f"Saved {file.path.name}{kept}")
            then()

        try:
            save(overwrite=False)
        except Conflict as conflict:
            self.ask(
                "Changed on disk", f"{conflict}.", {"Replace it": partial(save, overwrite=True)}
            )

    def show(self, dialog: Dialog) -> None:
        self.dialogs.append((self._acting, dialog))

    def ask(self, title: str, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
        """Offer each answer as a button, beside Cancel."""
        self.show(Question(title, question, answers))

    def after_saving(self, work: Sequence[Unsaved], then: Then, discard: str = "Discard") -> None:
        """Do what would lose this work, once the user has saved it or let it go."""

        def save(remaining: Sequence[Unsaved]) -> object:
            return remaining[0].save(partial(save, remaining[1:])) if remaining else then()

        if work:
            question = f"There are unsaved changes to {', '.join(each.name for each in work)}."
            title = f"Save {work[0].name}?" if len(work) == 1 else "Save your changes?"
            self.ask(title, question, {"Save": partial(save, work), discard: then})
        else:
            then()

    def ask_open(
        self,
        title: str,
        then: Callable[[Path], object],
        suffixes: Sequence[str] = (),
        folders: bool = False,
    ) -> None:
        def choose(path: Path) -> None:
            then(path)
            if path.is_file() and path.absolute() not in list(self.recent)[:1]:
                self.remember(path)

        self.show(
            FileDialog(title, choose, self.settings, self._thumbnails(), suffixes, folders=folders)
        )

    def ask_save(
        self, title: str, then: Callable[[Path], object], name: str, suffixes: Sequence[str] = ()
    ) -> None:
        """Ask where to save.

        The dialog asks before replacing a file, and adds `name`'s suffix if none is typed.

        `then` goes on with `chosen_outputs` and `save`.
        """
        self.show(
            FileDialog(title, then, self.settings, self._thumbnails(), suffixes, save_as=name)
        )

    def _thumbnails(self) -> Thumbnails:
        return Thumbnails(self._watcher.watch, self.wake)

    def close(self) -> None:
        self._watcher.stop()
        for _, job, _ in self.jobs:
            job.stop()
        for key, panel in self.panels.items():
            with self.acting_for(key):
                panel.close()


def chosen_outputs(
    path: Path,
    reads: Iterable[Path | None] = (),
    side_files: Iterable[Path] = (),
    is_cart: bool = False,
) -> Outputs:
    """Check what is to be written for a path from the file dialog, which has asked about it."""
    outputs = Outputs({path, *side_files}, filter(None, reads), carts=[path] * is_cart)
    outputs.agree([path])
    return outputs
