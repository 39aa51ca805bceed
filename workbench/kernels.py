"""Compiles Python functions to machine code, for Python to call or for Lua to through the FFI.

Kernels belong in a package that holds nothing else. Numba's cache watches only the file that
defines a function, not those it inlines, so the cache folder is named after the whole package.
"""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core.caching import FunctionCache
from numba.core.ccallback import CFunc

from workbench.kernel_cache import kernel_folder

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
    """A function for Lua to call, with its C types."""

    function: Callable[..., Any]
    result: str
    parameters: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def declaration(self) -> str:
        return f"{self.result}(*)({', '.join(self.parameters)})"

    @cached_property
    def native(self) -> Any:
        """Compile it, to a numba CFunc: `.address` is for Lua, and `.ctypes` for Python."""
        signature = tuple(C_TYPES[name] for name in self.parameters), C_TYPES[self.result]
        options = {"error_model": "numpy", "_nrt": False}
        native = _cached(CFunc(self.function, signature, {}, options), self.function)
        native.compile()
        return native


class _MendingCache(FunctionCache):  # type: ignore[misc]
    """A cache that starts afresh when it is damaged.

    Numba's own cache raises at every start once one of its files is emptied or cut short.
    """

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
    if folder := kernel_folder(Path(inspect.getfile(function)).parent):
        numba.config.CACHE_DIR = str(folder)
        compiler._cache = _MendingCache(function)
    return compiler


def helper(function: Function, **options: bool) -> Function:
    """Compile a function that only kernels and other helpers call. It may make no arrays.

    Numba would otherwise count references to every array at every call, which costs more than
    the work of a small function.
    """
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def inlined(function: Function) -> Function:
    """Like `helper`, for one that LLVM would otherwise call, at more cost than its work."""
    return helper(function, forceinline=True)


def compiled(function: Function) -> Function:
    """Compile, at its first call, a function that Python calls with arrays."""
    return cast(Function, _cached(numba.njit(error_model="numpy", nogil=True)(function), function))


def kernel(result: str, *parameters: str) -> Callable[[Callable[..., Any]], Kernel]:
    return lambda function: Kernel(function, result, parameters)
