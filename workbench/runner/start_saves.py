"""Turns the save data that a script gives into a launch's."""

import os
import struct
from collections.abc import Mapping, Sequence
from pathlib import Path

from workbench.console import Launch, SaveFiles, cartdata
from workbench.console.kinds import machine_of
from workbench.errors import WorkbenchError, about
from workbench.formats.p8scii import from_unicode
from workbench.p8lua import fixed
from workbench.saves.keeper import read_saves

# A folder of save data; or a cart's numbers by ID, or a Riko4 program's files by name.
GivenSaves = str | os.PathLike[str] | Mapping[str, Sequence[float] | bytes]
NUMBERS = cartdata.SIZE // 4


def save_files(given: GivenSaves, launch: Launch) -> SaveFiles:
    if not isinstance(given, Mapping):
        with about(folder := Path(given)):
            if not folder.is_dir():
                raise WorkbenchError("expected a folder of save data")
        return read_saves(folder)
    if not machine_of(launch).has_files:
        return {
            cartdata.file_name(from_unicode(name)): _encoded(name, given[name]) for name in given
        }
    files: dict[str, bytes | None] = {}
    for name, data in given.items():
        if not isinstance(data, bytes):
            raise WorkbenchError(f"expected bytes for the file {name!r}, found {data!r:.40}")
        path = Path("files", name)
        files |= {**{each.as_posix(): None for each in path.parents[:-1]}, path.as_posix(): data}
    return files


def _encoded(name: str, data: Sequence[float] | bytes) -> bytes:
    if not isinstance(data, bytes):
        is_list = isinstance(data, Sequence)
        if not (is_list and all(isinstance(x, int | float) and abs(x) < 1 << 16 for x in data)):
            raise WorkbenchError(f"expected PICO-8's numbers for {name!r}, found {data!r:.40}")
        data = b"".join(struct.pack("<i", fixed.wrap(round(each * fixed.ONE))) for each in data)
    if len(data) > cartdata.SIZE:
        raise WorkbenchError(f"expected up to {NUMBERS} numbers for {name!r}, found more")
    return cartdata.encode(data.ljust(cartdata.SIZE, b"\0"))
