"""Pictures that leave the console: a PNG of the frame, or a GIF of a range."""

import itertools
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import overload

from workbench.errors import WorkbenchError, about
from workbench.files import write_atomic
from workbench.pixels.image import IndexedImage
from workbench.progress import Report
from workbench.recordings.history import unpack
from workbench.resources import user_folders
from workbench.runner.session import Session
from workbench.ui.state import Workspace, chosen_outputs

GIF_SECONDS = 8
# Captures are enlarged to at least this width, since sites blur a picture that they enlarge.
POSTED_WIDTH = 512


class Unpacked(Sequence[IndexedImage]):
    """Unpacks each picture as it is read, so that a long GIF takes little memory."""

    def __init__(self, stills: list[bytes]) -> None:
        self._stills = stills

    def __len__(self) -> int:
        return len(self._stills)

    @overload
    def __getitem__(self, index: int) -> IndexedImage: ...
    @overload
    def __getitem__(self, index: slice) -> "Unpacked": ...
    def __getitem__(self, index: int | slice) -> "IndexedImage | Unpacked":
        found = self._stills[index]
        return unpack(found) if isinstance(found, bytes) else Unpacked(found)


def reveal(workspace: Workspace, folder: Path) -> None:
    """Show a folder in the desktop's file manager."""
    program = {"darwin": "open", "win32": "explorer"}.get(sys.platform, "xdg-open")

    def run(_report: Report) -> None:
        try:
            quiet = subprocess.DEVNULL
            subprocess.run([program, folder], stdin=quiet, stdout=quiet, stderr=quiet, check=False)
        except OSError as error:
            raise WorkbenchError(f"{program} did not start; the folder is {folder}") from error

    with about(folder):
        folder.mkdir(parents=True, exist_ok=True)
    workspace.notify(f"Opening {folder}")
    workspace.start("", run, lambda _: None)


def write_numbered(folder: Path, name: str, suffix: str, data: bytes) -> Path:
    """Write to the first free name, which is claimed first in case of a second workbench."""
    with about(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for number in itertools.count(1):
            path = folder / f"{name}_{number}{suffix}"
            with suppress(FileExistsError):
                path.touch(exist_ok=False)
                break
    try:
        write_atomic(path, data)
    except WorkbenchError:
        path.unlink()
        raise
    return path


class Captures:
    def __init__(self, workspace: Workspace, session: Session) -> None:
        self.workspace = workspace
        self.session = session
        self._marked = session.history, 0, 0

    @property
    def folder(self) -> Path:
        chosen = self.workspace.settings.get("console.captures", "")
        return Path(chosen) if chosen else user_folders.user_pictures_path / "Pixel Workbench"

    @property
    def marked(self) -> tuple[int, int] | None:
        """Return the first and last frame of the marked range."""
        history, first, last = self._marked
        last = min(last, len(history) - 1)
        return (first, last) if history is self.session.history and first < last else None

    @property
    def span(self) -> str:
        """Say which frames a GIF would hold."""
        marked = self.marked
        return f"frames {marked[0]:,} to {marked[1]:,}" if marked else f"the last {GIF_SECONDS} s"

    @property
    def at_true_size(self) -> bool:
        return self.workspace.settings.get("console.captures_at_true_size", False)

    def toggle_size(self) -> None:
        self.workspace.settings.set("console.captures_at_true_size", not self.at_true_size)

    @property
    def _scale(self) -> int:
        frame = self.session.frame
        return 1 if self.at_true_size or not frame else -(-POSTED_WIDTH // frame.image().width)

    def mark(self, one_end: int, other_end: int) -> None:
        self._marked = self.session.history, min(one_end, other_end), max(one_end, other_end)

    def choose_folder(self) -> None:
        def keep(path: Path) -> None:
            folder = path if path.is_dir() else path.parent
            self.workspace.settings.set("console.captures", str(folder))

        self.workspace.ask_open("Choose the folder for PNGs and GIFs", keep, folders=True)

    def save_png(self, ask: bool = False) -> None:
        from workbench.formats.pictures import encode_png

        if frame := self.session.frame:
            image = frame.image().enlarged(self._scale)
            self._save("", ".png", lambda _: encode_png(image), ask)

    def save_gif(self, ask: bool = False) -> None:
        """Save the marked range, or else the seconds before the cursor."""
        from workbench.formats.pictures import encode_gif

        history, cursor = self.session.history, self.session.cursor
        recent = history.frame_at(history.time_of(cursor) - GIF_SECONDS), cursor
        first, last = self.marked or recent
        seconds = [1 / history.rate_of(frame) for frame in range(first, last + 1)]

        def encode(stills: list[bytes]) -> None:
            work = partial(encode_gif, Unpacked(stills), seconds, scale=self._scale)
            self._save("Saving the GIF", ".gif", work, ask)

        self.session.when_done(self.session.stills(first, last), encode)

    def _save(self, label: str, suffix: str, encode: Callable[[Report], bytes], ask: bool) -> None:
        """Save under the next free name in the captures' folder, or ask where."""
        assert self.session.launch
        workspace, folder = self.workspace, self.folder
        name = self.session.launch.path.name.split(".")[0][:60] or "console"

        def save_as(path: Path) -> None:
            save = partial(workspace.save, chosen_outputs(path, self.session.sources))
            workspace.start(label, lambda report: {path: encode(report)}, save)

        def saved(path: Path) -> None:
            workspace.remember(path)
            workspace.notify(f"Saved {path}")

        if ask:
            workspace.ask_save("Export", save_as, name + suffix, [suffix])
        else:
            workspace.start(
                label, lambda to: write_numbered(folder, name, suffix, encode(to)), saved
            )
