"""Finds the module of lupa that holds LuaJIT.

Its wheels for Linux and Windows have `lupa.luajit21`. Those for macOS have no LuaJIT, but built
against the system's, lupa makes the module `lupa.lua`.
"""

from contextlib import suppress
from functools import cache
from importlib import import_module
from types import ModuleType

from workbench.errors import WorkbenchError

MAC_INSTALL = (
    "brew install python@3.13 luajit pkgconf && python3.13 -m venv .venv && LUPA_NO_BUNDLE=true "
    ".venv/bin/pip install --force-reinstall --no-cache-dir --no-binary lupa -e . "
    "&& .venv/bin/workbench"
)


@cache
def luajit() -> ModuleType:
    for name in "lupa.luajit21", "lupa.lua":
        with suppress(ImportError):
            module = import_module(name)
            if module.LuaRuntime().eval("jit ~= nil"):
                return module
    raise WorkbenchError(
        "The console needs LuaJIT, which this copy of lupa lacks. On a Mac, run this in the "
        f"workbench's folder:\n{MAC_INSTALL}"
    )
