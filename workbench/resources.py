"""The only lookup of bundled files and of the user's folders."""

import os
from importlib.resources import files
from pathlib import Path

from platformdirs import PlatformDirs

user_folders = PlatformDirs("pixel-workbench", appauthor=False)


def cache_folder() -> Path:
    """Return where compiled code is kept. It can be deleted at any time."""
    return Path(os.environ.get("WORKBENCH_CACHE") or user_folders.user_cache_path)


def asset(name: str) -> Path:
    return Path(str(files("workbench.assets"))) / name


def is_bundled(path: Path) -> bool:
    return path.resolve().is_relative_to(asset("").resolve())


def manual_folder() -> Path:
    return Path(str(files("workbench.docs")))


def version() -> str:
    from importlib import metadata

    return metadata.version("pixel-workbench")


def shader(name: str) -> str:
    return files("workbench.shaders").joinpath(name).read_text(encoding="utf-8")
