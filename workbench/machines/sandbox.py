"""The LuaJIT state that both machines start from.

Our own Lua files run with the real globals and the FFI. A program gets only the table of globals
that its machine builds, and every Python callable stays behind a Lua function of ours.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from workbench.kernels import Kernel
from workbench.machines.luajit import luajit

# A table, function or cdata that lives in Lua.
LuaValue = Any


def refuse_attribute(_owner: object, _name: object, _is_setting: bool) -> NoReturn:
    raise AttributeError("Python attributes are out of reach")


@cache
def _bytecode(path: Path) -> bytes:
    """Compile one of our Lua files. Parsing them all would be most of the time of a restart."""
    dump = (
        luajit()
        .LuaRuntime(encoding=None)
        .eval("function(...) return string.dump(assert(load(...))) end")
    )
    return bytes(dump(path.read_bytes(), f"@{path.name}".encode()))


class Sandbox:
    """One Lua state.

    Strings cross the boundary as bytes, and a returned tuple becomes several Lua values.
    """

    def __init__(self) -> None:
        self.lua = luajit().LuaRuntime(
            encoding=None,
            register_eval=False,
            register_builtins=False,
            unpack_returned_tuples=True,
            attribute_filter=refuse_attribute,
        )
        self._cast, self._bind = self.run(Path(__file__).with_name("sandbox.lua"))

    def run(self, path: Path, *arguments: object) -> LuaValue:
        """Run one of our own Lua files, which receives the arguments as `...`."""
        return self.lua.execute(_bytecode(path), *arguments)

    def key_order(self, lowest_index: int, charge: LuaValue = None) -> LuaValue:
        """Return the repeatable `pairs` and `next` of `order.lua`."""
        return self.run(Path(__file__).with_name("order.lua"), lowest_index, charge)

    def heap_bytes(self) -> int:
        return int(self.lua.eval("collectgarbage('count')") * 1024)

    def table(self, **fields: object) -> LuaValue:
        return self.lua.table_from({name.encode(): value for name, value in fields.items()})

    def pointer(self, array: NDArray[np.generic], c_type: str = "uint8_t*") -> LuaValue:
        """Return an FFI pointer into the array. The caller keeps the array alive."""
        return self._cast(c_type.encode(), hex(array.ctypes.data).encode())

    def bind(self, kernels: Iterable[Kernel]) -> LuaValue:
        """Return a table of FFI function pointers by kernel name. Each is made at its first use."""
        by_name = {kernel.name.encode(): kernel for kernel in kernels}

        def describe(name: bytes) -> tuple[bytes, bytes]:
            return by_name[name].declaration.encode(), hex(by_name[name].native.address).encode()

        return self._bind(describe)
