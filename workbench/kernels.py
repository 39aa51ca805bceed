"""Compiles Python functions to machine code, for Python to call or for Lua to through the FFI.

Kernels belong in a package that holds nothing else. Numba's cache watches only the file that
defines a function, not those it inlines, so the cache folder is named after the whole package.
"""

import hashlib
import inspect
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core.caching import FunctionCache
from numba.core.ccallback import CFunc

from workbench.resources import user_folders

Function = TypeVar("Function", bound=Callable[..., Any])

# What a kernel sees of a C pointer: it can be indexed, and has no length.
Pointer = Any

C_TYPES = {
    "void": types.void,
    "int": types.int32,
    "double": types.float64,
    "uint8_t*": types.CPointer(types.uint8),
    "const uint8_t*": types.CPointer(types.uint8),
    "int32_t*": types.CPointer(types.int32),
}


@dataclass(frozen=True)
class Kernel:
    name: str
    # The function pointer's type in C.
    declaration: str
    # A numba CFunc: `.address` for Lua, `.ctypes` for Python.
    native: Any


@cache
def cache_folder(package: Path) -> Path | None:
    """Return None if it cannot be written. Kernels are then compiled at every start."""
    sources = b"".join(path.read_bytes() for path in sorted(package.glob("*.py")))
    folder = user_folders.user_cache_path / "kernels" / hashlib.sha256(sources).hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


class _MendingCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache raises at every start once one of its files is emptied or cut short."""

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, result: object) -> None:
        with suppress(OSError):
            super().save_overload(signature, result)


def _cached(compiler: Any, function: Callable[..., Any]) -> Any:
    if folder := cache_folder(Path(inspect.getfile(function)).parent):
        numba.config.CACHE_DIR = str(folder)
        compiler._cache = _MendingCache(function)
    return compiler


def helper(function: Function) -> Function:
    """Compile a function that only kernels and other helpers call."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def compiled(function: Function) -> Function:
    """Compile, at its first call, a function that Python calls with arrays."""
    return cast(Function, _cached(numba.njit(error_model="numpy", nogil=True)(function), function))


def array_helper(function: Function) -> Function:
    """Like `helper`, for a function that is passed arrays and makes none.

    Numba would otherwise count references to every array at every call, which costs more than
    the work of a small function.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def kernel(result: str, *parameters: str) -> Callable[[Callable[..., Any]], Kernel]:
    """Compile a function for Lua to call, given its C types."""

    def build(function: Callable[..., Any]) -> Kernel:
        signature = tuple(C_TYPES[name] for name in parameters), C_TYPES[result]
        native = _cached(CFunc(function, signature, {}, {"error_model": "numpy"}), function)
        native.compile()
        return Kernel(function.__name__, f"{result}(*)({', '.join(parameters)})", native)

    return build
