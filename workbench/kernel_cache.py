"""Where compiled kernels are kept. Asking does not import the compiler, which is slow to load."""

import hashlib
import tempfile
from functools import cache
from pathlib import Path

from workbench.resources import cache_folder


@cache
def kernel_folder(package: Path) -> Path | None:
    """Return the cache folder of a package of kernels.

    It is None if it cannot be written, and they are then compiled at every start.
    """
    sources = b"".join(path.read_bytes() for path in sorted(package.glob("*.py")))
    folder = cache_folder() / "kernels" / hashlib.sha256(sources).hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def lacks_cached(module: Path) -> bool:
    """Tell whether a module's kernels have yet to be compiled into a cache that can hold them."""
    folder = kernel_folder(module.parent)
    return folder is not None and not any(folder.rglob(f"{module.stem}.*.nbi"))
