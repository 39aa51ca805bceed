"""The one rule for writing a file that the user named. Every command and every panel goes by it.

- An existing file is replaced only if the user agrees. Writing its own bytes again is no change.
- Even then: never a file that the job reads, and never a cart by something that is not a cart.
- A cart that is replaced or changed keeps a backup.
- A set of files is replaced as one: what is left of the old set goes, with the same agreement.
"""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from workbench.errors import WorkbenchError, about
from workbench.files import back_up, check_writable, holds, identity, write_all
from workbench.formats.cart import is_cart, is_cart_file

# How files of these kinds start. One that starts otherwise cannot hold what a job will make.
SIGNATURES = {
    ".png": b"\x89PNG",
    ".apng": b"\x89PNG",
    ".gif": b"GIF8",
    ".bmp": b"BM",
    ".rif": b"RI",
    ".wav": b"RIFF",
    ".svg": b"<",
    ".json": b"{",
    ".tres": b"[gd_resource",
    ".replay": b"\x1f\x8b",
    ".lua": b"--",
}
NAMES_SHOWN = 3


def listed(paths: Sequence[Path]) -> str:
    """Name the first few files, and count the rest."""
    more = f" and {len(paths) - NAMES_SHOWN} more" * (len(paths) > NAMES_SHOWN)
    return ", ".join(map(str, paths[:NAMES_SHOWN])) + more


class WouldReplace(WorkbenchError):
    """The job may go on once the user has agreed to lose these files."""

    def __init__(self, paths: list[Path]) -> None:
        what = "the files exist" if len(paths) > 1 else "the file exists"
        super().__init__(f"{listed(paths)}: {what} already")
        self.paths = paths


class Outputs:
    """The files that one job will write. Make it before the work starts: that checks them."""

    def __init__(
        self,
        paths: Iterable[Path],
        reads: Iterable[Path] = (),
        force: bool = False,
        carts: Collection[Path] = (),
    ) -> None:
        """`carts` are those of the paths that will be carts."""
        self.paths, self._force = list(paths), force
        self._agreed: set[Path] = set()
        self._reads: set[object] = set()
        self._earlier: list[Path] = []
        places = set()
        for path in self.paths:
            with about(path):
                check_writable(path)
                _check_cart(path, path in carts)
                # In lower case, since some file systems ignore it.
                place = identity(path) or os.path.realpath(path).lower()
                if place in places:
                    raise WorkbenchError("two outputs would be written to this one file")
                places.add(place)
        self.reading(reads)

    def reading(self, paths: Iterable[Path]) -> None:
        """Name more files that the job reads. A program can open them as it runs."""
        self._reads |= set(map(identity, paths)) - {None}
        for path in self.paths:
            if identity(path) in self._reads:
                raise WorkbenchError(f"{path}: this job reads the file; choose another name")

    def superseding(self, paths: Iterable[Path]) -> None:
        """Name the files of an earlier run. Those that this one does not write are removed."""
        self._earlier += paths

    def agree(self, paths: Iterable[Path]) -> None:
        """Record that the user has agreed to replace these."""
        self._agreed.update(paths)

    def check_agreed(self) -> None:
        """Raise WouldReplace for files that are sure to be replaced. Others wait for `write`."""
        self._require_agreement([path for path in self.paths if _is_another_kind(path)])

    def write(self, files: Mapping[Path, bytes]) -> list[str]:
        """Write all of the files, or none. Return notes on what was backed up or removed."""
        self.reading(())
        changed = {path: data for path, data in files.items() if not holds(path, data)}
        for path, data in changed.items():
            with about(path):
                _check_cart(path, is_cart(data))
        kept = {None, *map(identity, files), *self._reads}
        stale = [path for path in self._earlier if identity(path) not in kept]
        self._require_agreement([path for path in changed if path.exists()] + stale)
        backups = _write_with_backups({**changed, **dict.fromkeys(stale)})
        notes = [f"the old {path.name} is kept as {each.name}" for path, each in backups.items()]
        return notes + [f"removed what was left of the last export: {listed(stale)}"] * bool(stale)

    def _require_agreement(self, paths: list[Path]) -> None:
        if not self._force and (doubtful := [each for each in paths if each not in self._agreed]):
            raise WouldReplace(doubtful)


def change_file(path: Path, before: bytes, after: bytes) -> Path:
    """Change a file in place, if it still holds `before`. Return its backup."""
    check_writable(path)
    if not holds(path, before):
        raise WorkbenchError(f"{path}: the file has changed on disk meanwhile, so it was kept")
    return _write_with_backups({path: after}, always=True)[path]


def _write_with_backups(
    files: Mapping[Path, bytes | None], always: bool = False
) -> dict[Path, Path]:
    backups: dict[Path, Path] = {}
    try:
        for path in files:
            if always or is_cart_file(path):
                backups[path] = back_up(path)
        write_all(files)
    except BaseException:
        for path, backup in backups.items():
            if holds(path, backup.read_bytes()):
                backup.unlink()
        raise
    return backups


def _check_cart(path: Path, becomes_cart: bool) -> None:
    if not becomes_cart and is_cart_file(path):
        raise WorkbenchError("this is a cart, which only a cart may replace; choose another name")


def _is_another_kind(path: Path) -> bool:
    signature = SIGNATURES.get(path.suffix.lower())
    if signature is None or not path.exists():
        return False
    with about(path), path.open("rb") as stream:
        return stream.read(len(signature)) != signature
