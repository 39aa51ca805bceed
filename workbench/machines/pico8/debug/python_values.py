"""Copies a cart's values into Python's."""

from typing import Any

from workbench.errors import WorkbenchError
from workbench.formats.p8scii import to_unicode
from workbench.machines.luajit import luajit
from workbench.machines.sandbox import LuaValue

DEEPEST = 100


def python_values(packed: LuaValue) -> object:
    """Return one value as it is, none as None, and several as a tuple.

    A table with the keys 1 to N, or with none, becomes a list, and any other a dict. A function or
    a coroutine becomes its type's name, and so does a table that is used as a key, with a number.
    """
    copies: dict[str, Any] = {}
    address_of = packed[b"address_of"]

    def copied(value: LuaValue, depth: int) -> Any:
        if isinstance(value, bytes):
            return to_unicode(value)
        if (kind := luajit().lua_type(value)) != "table":
            return kind or (int(value) if isinstance(value, float) and value % 1 == 0 else value)
        if (address := address_of(value)) in copies:
            return copies[address]
        if depth > DEEPEST:
            raise WorkbenchError(f"the tables are nested over {DEEPEST} deep: ask for a part")
        items = list(value.items())
        if {key for key, _ in items if type(key) is int} == set(range(1, len(items) + 1)):
            copies[address] = []
            copies[address] += [copied(each, depth + 1) for _, each in sorted(items)]
        else:
            copies[address] = {}
            for number, (key, each) in enumerate(items):
                name = (
                    f"{luajit().lua_type(key)} {number}"
                    if luajit().lua_type(key)
                    else copied(key, depth)
                )
                copies[address][name] = copied(each, depth + 1)
        return copies[address]

    values = tuple(copied(packed[index + 1], 0) for index in range(packed[b"n"]))
    return values if len(values) > 1 else next(iter(values), None)
