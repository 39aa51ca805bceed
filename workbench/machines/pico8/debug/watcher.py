"""Watches one byte, variable or field through a stretch of frames, for its last change."""

from workbench.console.debugging import Change, Keys, Sighting, Watched
from workbench.errors import WorkbenchError
from workbench.formats.p8scii import from_unicode, to_unicode
from workbench.machines.pico8.debug.probe import Probe
from workbench.machines.pico8.debug.python_values import python_values
from workbench.machines.pico8.debug.state import tools_of
from workbench.machines.pico8.machine import Pico8
from workbench.machines.sandbox import LuaValue
from workbench.p8lua import nodes as n
from workbench.p8lua.lexer import LuaSyntaxError
from workbench.p8lua.parser import parse


def keys_of(text: str) -> Keys:
    """Read a path such as `enemies[2].hp`."""
    problem = WorkbenchError(f"expected a name or a field, such as foes[2].hp, found {text!r}")
    try:
        (statement,) = parse(b"return " + from_unicode(text)).main.body
        (node,) = statement.values  # type: ignore[union-attr]
    except (LuaSyntaxError, ValueError):
        raise problem from None
    keys: list[bytes | float] = []
    while isinstance(node, n.Index):
        match node.key:
            case n.Constant(value=str(name)):
                keys.insert(0, name.encode("latin-1"))
            case (
                n.Constant(value=float(number))
                | n.Unary(operator="-", operand=n.Constant(value=float(number)))
            ):
                keys.insert(0, -number if isinstance(node.key, n.Unary) else number)
            case _:
                raise problem
        node = node.table
    if not isinstance(node, n.Name) or (node.variable.name == "_ENV" and not keys):
        raise problem
    name = node.variable.name
    return tuple(keys) if name == "_ENV" else (name.encode("latin-1"), *keys)


def read_path(machine: Pico8, text: str, level: int) -> str:
    tools = tools_of(machine.program, machine.ram)
    path = machine.program.sandbox.lua.table_from(keys_of(text))
    return to_unicode(tools.values.results(tools.paths.value(path, level)))


class WriteWatcher:
    """Finds the last change of one value.

    A field is watched in one table, whatever names that has meanwhile.

    The table is the one that the target's path leads to at the start. With `by_path`, the path is
    followed afresh at each statement.
    """

    def __init__(self, probe: Probe, target: Watched, by_path: bool) -> None:
        self._target, self._first_probe = target, probe
        self._owner: LuaValue = None
        self._known: LuaValue = None
        self._change: Change | None = None
        self._probe, paths = probe, probe.tools.paths
        if isinstance(target, tuple):
            self._known = paths.walk()
            if len(target) > 1 and not by_path:
                self._owner = paths.owner(self._table(target))
        if self._owner is None or not isinstance(target, tuple):
            reader = self._reader()
        else:
            reader = paths.field_reader(self._owner, target[-1])
        probe.lua.watch(reader, reader())

    def carry_over(self, probe: Probe) -> None:
        """Go on watching after the cart has restarted, or loaded another."""
        self._change, self._probe = self._last_change(), probe
        reader = self._reader()
        probe.lua.watch(reader, reader())

    def sighting(self, wanted: Watched | None, level: int) -> Sighting:
        """Return what was seen. `wanted` is the target's path now, at the end of the stretch."""
        if not isinstance(wanted, tuple):
            return Sighting(self._last_change(), True, wanted, wanted)
        paths, key = self._probe.tools.paths, wanted[-1]
        owner = paths.owner(self._table(wanted), level)
        if owner == b"local":
            raise WorkbenchError("that is a function's own variable: step back to see it change")
        if owner is None:
            raise WorkbenchError("there is no such table")
        if paths.rawequal(owner, self._probe.program.api):
            return Sighting(self._last_change(), self._target == (key,), (key,), (key,))
        is_same_run = self._probe is self._first_probe
        at_start, now = (
            None if entry is None else tuple(paths.of(entry, key).values())
            for entry in (self._known[owner] if is_same_run else None, paths.walk()[owner])
        )
        is_right = is_same_run and paths.rawequal(owner, self._owner)
        return Sighting(self._last_change(), is_right, at_start, now)

    def _table(self, keys: Keys) -> LuaValue:
        return self._probe.program.sandbox.lua.table_from(keys)

    def _reader(self) -> LuaValue:
        paths, target = self._probe.tools.paths, self._target
        is_path = isinstance(target, tuple)
        return paths.path_reader(self._table(target)) if is_path else paths.byte_reader(target)  # type: ignore[arg-type]

    def _last_change(self) -> Change | None:
        lua, values = self._probe.lua, self._probe.tools.values
        if lua.changed_in is None:
            return self._change
        old, new = (python_values(values.packed(each)) for each in (lua.old, lua.new))
        texts = (to_unicode(values.results(each)) for each in (lua.old, lua.new))
        return Change(lua.changed_in, lua.changed_before, old, new, " → ".join(texts))
