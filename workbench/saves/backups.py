"""Copies of save data, in a `-backups` folder beside it: what was replaced, and what is offered."""

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Literal, NamedTuple

import msgspec

from workbench.console import SaveFiles
from workbench.errors import WorkbenchError, about
from workbench.files import read_bytes, write_atomic
from workbench.formats.json_files import fit, parse_json

RECORD_LIMIT = 4 << 20


class _Record(msgspec.Struct):
    """Marks a backup as a save that could not be written. It lies beside it, as NAME.json."""

    version: Literal[1]
    program: str
    digest: str
    # The save files that the run had deleted.
    removed: list[str]


class Offer(NamedTuple):
    """A save that could not be written, and that the user has yet to take or decline."""

    backup: Path
    removed: list[str]

    @property
    def date(self) -> str:
        day, clock = self.backup.name[:10], self.backup.name[11:15]
        return f"{day} {clock[:2]}:{clock[2:]}"

    @property
    def is_open(self) -> bool:
        return self.backup.with_suffix(".json").exists()

    def withdraw(self) -> None:
        """Stop offering it. Its files stay among the backups."""
        with about(self.backup):
            self.backup.with_suffix(".json").unlink(missing_ok=True)


def _shelf(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}-backups")


def keep_aside(folder: Path, files: SaveFiles) -> Path:
    """Copy files of a save folder to a new backup, which is returned."""
    shelf = _shelf(folder)
    with about(shelf):
        shelf.mkdir(parents=True, exist_ok=True)
        backup = Path(mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=shelf))
        for name, data in files.items():
            path = backup / name
            (path if data is None else path.parent).mkdir(parents=True, exist_ok=True)
            if data is not None:
                write_atomic(path, data)
    return backup


def offer_next_time(
    folder: Path, program: Path, digest: str, files: SaveFiles, removed: Iterable[str]
) -> Offer:
    offer = Offer(keep_aside(folder, files), sorted(removed))
    record = msgspec.to_builtins(_Record(1, str(program.resolve()), digest, offer.removed))
    write_atomic(offer.backup.with_suffix(".json"), json.dumps(record).encode())
    return offer


def offers_for(folder: Path, program: Path, digest: str) -> list[Offer]:
    """Return a program's offers, the latest first. It may have been edited or moved since."""
    offers = []
    for path in sorted(_shelf(folder).glob("*.json"), reverse=True):
        with suppress(WorkbenchError):
            record = fit(parse_json(read_bytes(path, RECORD_LIMIT)), _Record)
            is_ours = record.program == str(program.resolve()) or record.digest == digest
            if is_ours and path.with_suffix("").is_dir():
                offers.append(Offer(path.with_suffix(""), record.removed))
    return offers
