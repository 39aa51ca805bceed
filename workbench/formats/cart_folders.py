"""The folders from which a cart may read code and other carts.

Carts come from strangers, so these are only the cart's own project and what the user has allowed.
"""

import json
import os
from pathlib import Path
from typing import Literal

import msgspec

from workbench.errors import about
from workbench.files import read_bytes, write_atomic
from workbench.formats.json_files import fit, parse_json
from workbench.resources import user_folders

# Folders that are allowed for one command, with `os.pathsep` between. Child processes inherit it.
VARIABLE = "WORKBENCH_ALLOW_FOLDERS"
REPOSITORY_MARKS = ".git", ".hg", ".svn"
SIZE_LIMIT = 1 << 20


class Allowed(msgspec.Struct):
    """The file of folders that the user has allowed for good."""

    version: Literal[1]
    folders: list[str]


def _stored_file() -> Path:
    return user_folders.user_config_path / "allowed-folders.json"


def _stored() -> list[str]:
    path = _stored_file()
    with about(path):
        if not path.exists():
            return []
        return fit(parse_json(read_bytes(path, SIZE_LIMIT)), Allowed).folders


def allow_for_good(folder: Path) -> None:
    path, allowed = _stored_file(), Allowed(1, sorted({*_stored(), str(folder)}))
    with about(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_atomic(path, json.dumps(msgspec.to_builtins(allowed), indent=1).encode())


def allow_for_now(folder: Path) -> None:
    os.environ[VARIABLE] = os.pathsep.join([os.environ.get(VARIABLE, ""), str(folder.absolute())])


def allowed_folders() -> list[Path]:
    names = *os.environ.get(VARIABLE, "").split(os.pathsep), *_stored()
    return [Path(os.path.realpath(name)) for name in names if name]


def project_folders(folder: Path) -> list[Path]:
    """Return a cart's folder, the repository round it, and PICO-8's carts folder if it is in that.

    A repository that holds the whole home folder, as one for settings may, is no project.
    """
    folder, home = Path(os.path.realpath(folder)), Path(os.path.realpath(Path.home()))
    above = [each for each in (folder, *folder.parents) if not home.is_relative_to(each)]
    repositories = [
        each for each in above if any(os.path.lexists(each / mark) for mark in REPOSITORY_MARKS)
    ]
    carts = [each for each in above if each.as_posix().lower().endswith("/pico-8/carts")]
    return [folder, *repositories[:1], *carts[:1]]
