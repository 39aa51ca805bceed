"""Which of the user's files a cart or a Riko4 program may read.

Both come from strangers. They reach their own project and the folders that the user has allowed,
and even there no hidden files, keys or settings.
"""

import json
import os
import re
import stat
import tempfile
from pathlib import Path
from typing import Literal

import msgspec

from workbench.errors import FormatError, about
from workbench.files import identity, read_bytes, write_atomic
from workbench.formats.json_files import fit, parse_json
from workbench.resources import user_folders

# Folders that are allowed for one command, with `os.pathsep` between. Child processes inherit it.
VARIABLE = "WORKBENCH_ALLOW_FOLDERS"
REPOSITORY_MARKS = ".git", ".hg", ".svn"
SIZE_LIMIT = 1 << 20
# Settings, keys, and scripts that may hold either. A key often has no extension.
PRIVATE_NAME = re.compile(
    r""".*\.(env|ini|cfg|conf|config|toml|properties|tfvars|json|ya?ml|py|rb|js|(ba|z)?sh
            |pem|key|ppk|p12|pfx|jks|keystore|kdbx|gpg|ovpn)
      | id_[^.]* | [^.]*(key|secret|token|passw|credential)[^.]*""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)


class Private(FormatError):
    """A program names a file that it may never read."""

    def __init__(self) -> None:
        super().__init__(
            "a program may use only data and code files: no keys, settings or hidden ones"
        )


class OutsideProject(FormatError):
    """A program names a file in a folder that the user has yet to allow."""

    def __init__(self, file: Path, folder: Path) -> None:
        super().__init__(
            f"{file} is outside the program's project; --allow-folder {folder} lets it be used"
        )
        self.file, self.folder = file, folder

    def __reduce__(self) -> tuple[object, ...]:
        return OutsideProject, (self.file, self.folder)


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


def _is_repository(folder: Path) -> bool:
    return any(os.path.lexists(folder / mark) for mark in REPOSITORY_MARKS)


def is_common(folder: Path) -> bool:
    """Tell whether this is a folder in which unrelated files gather, and so nobody's project."""
    home = Path(os.path.realpath(Path.home()))
    common = (
        *(home, *home.parents),
        *(home / name for name in ("Desktop", "Documents", "Downloads")),
        *(user_folders.user_desktop_path, user_folders.user_documents_path),
        *(user_folders.user_downloads_path, Path(tempfile.gettempdir())),
        *map(Path, ("/tmp", "/var/tmp")),
    )
    # A container often has a repository as the root of a disk.
    is_disk = os.path.ismount(folder) and not _is_repository(folder)
    return is_disk or identity(folder) in set(map(identity, common)) - {None}


def project_folders(folder: Path) -> list[Path]:
    """Return a cart's folder, the repository round it, and PICO-8's carts folder round it."""
    folder = Path(os.path.realpath(folder))
    above = folder, *folder.parents
    carts = (each for each in above if each.as_posix().lower().endswith("/pico-8/carts"))
    found = folder, next(filter(_is_repository, above), None), next(carts, None)
    return [each for each in found if each and not is_common(each)]


def is_open(folder: Path) -> bool:
    """Tell whether a program may read the folder that it lies in."""
    folder = Path(os.path.realpath(folder))
    return not is_common(folder) or any(map(folder.is_relative_to, allowed_folders()))


def _is_hidden(path: Path) -> bool:
    """Tell whether the name hides it, or a flag, as on Windows' AppData and a Mac's Library."""
    if path.name.startswith(".") or not os.path.lexists(path):
        return path.name.startswith(".")
    status = path.lstat()
    on_windows = getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
    return bool(on_windows or getattr(status, "st_flags", 0) & stat.UF_HIDDEN)


def is_private(path: Path, root: Path) -> bool:
    """Tell whether a path below `root`, with its links followed, is one that no program reads."""
    depth = len(path.relative_to(root).parts)
    is_key = PRIVATE_NAME.fullmatch(path.name) and not path.is_dir()
    return bool(is_key) or any(map(_is_hidden, (path, *path.parents)[:depth]))
