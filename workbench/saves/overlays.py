"""Matches the files that a Riko4 program saved to the user's folder, before a run starts."""

import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from workbench.console import Launch
from workbench.console.kinds import digest_of, files_root, machine_of, original_of, save_folder
from workbench.errors import WorkbenchError, about
from workbench.files import identity, read_bytes, write_atomic
from workbench.saves.backups import keep_aside
from workbench.saves.keeper import read_saves


class Origin(msgspec.Struct):
    """Whose files an overlay holds. It is stored beside the overlay, as NAME.json."""

    folder: str
    identity: tuple[int, int] | None
    program: str
    digest: str
    version: int = 1


def _origin_file(overlay: Path) -> Path:
    return overlay.with_name(f"{overlay.name}.json")


def with_saves(launch: Launch) -> tuple[Launch, list[str]]:
    """Give a launch its save data from the disk. Return what the user should be told, too."""
    folder, notices = save_folder(launch), []
    if machine_of(launch).has_files:
        with about(folder):
            notices = [*_follow_rename(launch, folder), *_yield_to_newer(launch, folder)]
    return replace(launch, saves=read_saves(folder)), notices


def without_outdated(launch: Launch) -> tuple[Launch, list[str]]:
    """For a reload: leave out the program's copies of files that the user has edited since."""
    if not machine_of(launch).has_files:
        return launch, []
    folder = save_folder(launch)
    with about(folder):
        outdated, notices = _outdated(launch, folder), list(_yield_to_newer(launch, folder))
    saves = {name: data for name, data in launch.saves.items() if name not in outdated}
    return replace(launch, saves=saves), notices


def _outdated(launch: Launch, folder: Path) -> list[str]:
    names = []
    for copy in (each for each in (folder / "files").rglob("*") if each.is_file()):
        original = original_of(launch, copy.relative_to(folder / "files").parts)
        if original.is_file() and original.stat().st_mtime_ns > copy.stat().st_mtime_ns:
            names.append(copy.relative_to(folder).as_posix())
    return names


def _yield_to_newer(launch: Launch, folder: Path) -> Iterator[str]:
    if names := _outdated(launch, folder):
        backup = keep_aside(folder, {name: (folder / name).read_bytes() for name in names})
        for name in names:
            (folder / name).unlink()
            yield f"Your {Path(name).name} is newer than the program's copy, now in {backup}"


def _follow_rename(launch: Launch, folder: Path) -> Iterator[str]:
    """Give a folder that has moved its overlay back.

    An overlay is named after its folder's path, so a folder that moves must find it again.
    """
    root = files_root(launch)
    here = Origin(str(root), identity(root), launch.path.name, digest_of(launch))
    for overlay, origin in [] if folder.exists() else _orphans(folder.parent):
        is_ours = (root / origin.program).exists() or origin.program == Path(origin.folder).name
        if is_ours and (origin.identity == here.identity or origin.digest == here.digest):
            shutil.copytree(overlay, folder, symlinks=True)
            yield f"The files that were saved under {origin.folder} have moved here with it"
            break
        if is_ours:
            yield f"A {origin.program} in {origin.folder}, which is gone, saved files in {overlay}"
    # Without this note the run still works, and the Keeper reports a folder that takes no writes.
    with suppress(OSError, WorkbenchError):
        folder.parent.mkdir(parents=True, exist_ok=True)
        write_atomic(_origin_file(folder), json.dumps(msgspec.to_builtins(here)).encode())


def _orphans(parent: Path) -> Iterator[tuple[Path, Origin]]:
    """Yield the overlays of folders that are gone, the last used first."""
    for note in sorted(parent.glob("*.json"), key=lambda each: -each.stat().st_mtime_ns):
        with suppress(ValueError, msgspec.MsgspecError, WorkbenchError):
            origin = msgspec.convert(json.loads(read_bytes(note, 1 << 16)), Origin)
            if note.with_suffix("").is_dir() and not Path(origin.folder).exists():
                yield note.with_suffix(""), origin
