"""Watches one byte, variable or field through a stretch of frames, for its last change."""

from workbench.console.debugging import (
    Bits,
    Change,
    Keys,
    Mark,
    Mention,
    NewField,
    OwnLocal,
    Sighting,
    Watched,
)
from workbench.errors import WorkbenchError
from workbench.formats.p8scii import to_unicode
from workbench.machines.pico8.debug.names import locate
from workbench.machines.pico8.debug.probe import Probe
from workbench.machines.pico8.debug.python_values import python_values
from workbench.machines.sandbox import LuaValue
from workbench.p8lua import nodes as n
from workbench.p8lua.sites import Role, assigned_locals


def keys_of(probe: Probe, mention: Mention) -> Keys | OwnLocal:
    """Return a path to what is mentioned. If its table has none just now, that is only its key."""
    found, paths = locate(probe.tools, mention), probe.tools.paths
    if found.variable:
        return _own_local(probe, mention.text, found.variable)
    if not isinstance(found.key, bytes | int | float):
        raise WorkbenchError("a field can be followed only if its key is a number or a string")
    if paths.rawequal(found.owner, probe.program.api):
        return [found.key]
    return list(paths.of(paths.known_tables()[found.owner], found.key).values())


def _own_local(probe: Probe, name: str, variable: LuaValue) -> OwnLocal:
    code, frame = probe.program.code, variable.frame
    number, sites = int(variable.identity.partition(b"_")[0]), set()
    for site, (node, _) in enumerate(code.site_code):
        is_entry = isinstance(node, n.Function) and code.sites[site].role & Role.ENTERS
        assigned = node.parameters if is_entry else assigned_locals(node)  # type: ignore[union-attr]
        if any(each.number == number for each in assigned):
            sites.add(site)
    if frame is None or any(code.sites[each].function != frame.number for each in sites):
        raise WorkbenchError(
            f"{name} is shared with a closure, so it cannot be followed: set a breakpoint instead"
        )
    values = probe.tools.values
    value, text = probe.lua.with_value(variable, values.packed, values.results)
    call = Mark(*probe.lua.mark(frame.thread, frame.level))
    return OwnLocal(frozenset(sites), call, python_values(value), to_unicode(text))


class WriteWatcher:
    """Finds the last change of one value.

    A field is watched in one table, whatever names that has meanwhile. An inherited value counts.
    The table is the one that the target's path leads to at the start. With `by_path`, the path is
    followed afresh at each statement.
    """

    def __init__(self, probe: Probe, target: Watched, by_path: bool) -> None:
        self._target, self._first_probe = target, probe
        self._owner: LuaValue = None
        self._change: Change | None = None
        self._probe, paths = probe, probe.tools.paths
        if isinstance(target, NewField):
            probe.lua.watch_birth(target.number, paths.field_reader, target.key)
            return
        if isinstance(target, list):
            self._known, self._births = paths.known_tables(), probe.lua.number_births()
            if len(target) > 1 and not by_path:
                self._owner = paths.owner(probe.tools.table(target))
        is_field = self._owner is not None
        probe.lua.watch(paths.field_reader(self._owner, target[-1]) if is_field else self._reader())

    def carry_over(self, probe: Probe) -> None:
        """Go on watching after the cart has restarted, or loaded another."""
        self._change, self._probe = self._last_change(), probe
        probe.lua.watch(self._reader())

    def sighting(self, wanted: Watched | Mention | None) -> Sighting:
        """Return what was seen. `wanted` is what the target is called now, at the stretch's end."""
        if wanted is None or isinstance(wanted, Bits | NewField):
            return Sighting(self._last_change(), True, wanted, wanted)
        tools, paths = self._probe.tools, self._probe.tools.paths
        if isinstance(wanted, Mention):
            found = locate(tools, wanted)
            owner, key = found.owner, found.key
        else:
            owner, key = paths.owner(tools.table(wanted)), wanted[-1]
        if owner is None:
            raise WorkbenchError("there is no such table")
        if paths.rawequal(owner, self._probe.program.api):
            return Sighting(self._last_change(), self._target == [key], [key], [key])
        is_same_run = self._probe is self._first_probe
        at_start, now = (
            None if entry is None else list(paths.of(entry, key).values())
            for entry in (self._known[owner] if is_same_run else None, paths.known_tables()[owner])
        )
        if is_same_run and (number := self._births[owner]):
            return Sighting(None, False, NewField(number, key), now)
        is_right = is_same_run and paths.rawequal(owner, self._owner)
        return Sighting(self._last_change(), is_right, at_start, now)

    def _reader(self) -> LuaValue:
        tools, target = self._probe.tools, self._target
        if isinstance(target, Bits):
            return tools.paths.bits_reader(*target)
        return tools.paths.path_reader(tools.table(target))

    def _last_change(self) -> Change | None:
        lua, values = self._probe.lua, self._probe.tools.values
        if lua.changed_in is None:
            return self._change
        old, new = (python_values(values.packed(each)) for each in (lua.old, lua.new))
        was, now = (to_unicode(values.results(each)) for each in (lua.old, lua.new))
        birth, text = lua.birth and Mark(*lua.birth.values()), f"{was} → {now}"
        if birth or lua.is_new_table:
            text = f"{now} when its table was {'made' if birth else 'put there'}"
        return Change(lua.changed_in, lua.changed_before, old, new, text, birth)
