"""Reads a machine's memory and variables."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from workbench.console.debugging import Bytes, ListVariables, Memory, Variable
from workbench.formats.cart import sheet_of
from workbench.formats.p8scii import from_unicode, to_unicode
from workbench.machines.pico8.graphics import display
from workbench.machines.pico8.graphics.kernels import layout, scan
from workbench.machines.pico8.machine import Pico8
from workbench.machines.pico8.program import Program
from workbench.machines.sandbox import LuaValue
from workbench.p8lua.naming import identifier, identity
from workbench.p8lua.nodes import Binding
from workbench.p8lua.outline import Outline
from workbench.p8lua.scopes import BUILT_IN_LOCALS, in_scope

LUA_FOLDER = Path(__file__).parent
FIRST_CHANNEL_STAT = 46


class Tools:
    """The debugger's Lua for one program."""

    def __init__(self, program: Program, ram: Bytes) -> None:
        sandbox, rt, api = program.sandbox, program.rt, program.api
        self.program = program
        built_ins = self.table({name.encode(): True for name in (*BUILT_IN_LOCALS, "_ENV")})
        self.paths = sandbox.run(LUA_FOLDER / "paths.lua", rt, api, sandbox.pointer(ram))
        self.values = sandbox.run(LUA_FOLDER / "values.lua", rt, self.paths)
        self.scopes = sandbox.run(
            LUA_FOLDER / "scopes.lua", rt, self._function_on, self._locals_outside, built_ins
        )
        self.load_line = sandbox.run(LUA_FOLDER / "prompt.lua", rt, self.scopes)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.program.cart, self.program.code)

    def table(self, items: Mapping[bytes, object] | Iterable[object]) -> LuaValue:
        return self.program.sandbox.lua.table_from(items)

    def identities(self, variables: Mapping[str, Binding]) -> LuaValue:
        spelled = ((identifier(name), identity(each)) for name, each in variables.items())
        return self.table({a.encode("latin-1"): b.encode("latin-1") for a, b in spelled})

    def _function_on(self, lines: bytes) -> int | bool:
        """Return the function that has these first and last lines, or True if several have."""
        span, functions = tuple(map(int, lines.split())), self.program.code.functions
        found = [number for number, each in enumerate(functions) if each[1:] == span]
        return found[0] if len(found) == 1 else bool(found)

    def _locals_outside(self, function: int) -> LuaValue:
        return self.identities(in_scope(self.program.code.tree.functions[function].outer))


def tools_of(program: Program, ram: Bytes) -> Tools:
    if not isinstance(program.tools, Tools):
        program.tools = Tools(program, ram)
    return program.tools


def picture_at(ram: Bytes, start: int) -> Bytes:
    return sheet_of(ram[start : start + layout.PICTURE_BYTES].tobytes()).pixels


def colours_by_row(ram: Bytes) -> Bytes:
    """Return what each row displays each colour as, shaped (128, 16). Scanline palettes count."""
    filled, columns = ram.copy(), []
    for colour in range(16):
        filled[layout.SCREEN :][: layout.PICTURE_BYTES] = colour * 0x11
        columns.append(display.show(filled)[0][:, 0])
    return np.column_stack(columns)


def read_memory(machine: Pico8) -> Memory:
    ram, synth = machine.ram, machine.synth
    sheet, start, width, height = scan.locate_sheet_and_map(ram)
    addresses = np.arange(start, start + width * height).reshape(height, width)
    addresses[addresses >> 12 == 3] -= 0x2000
    scopes = synth.scopes()
    sounds = tuple(synth.stat(FIRST_CHANNEL_STAT + channel) for channel in range(len(scopes)))
    places = sheet, addresses.astype(np.uint16)
    return Memory(ram.tobytes(), picture_at(ram, sheet), ram[addresses], *places, scopes, sounds)


def list_variables(machine: Pico8, question: ListVariables) -> list[Variable]:
    program, tools = machine.program, tools_of(machine.program, machine.ram)
    scope = tools.scopes.at(program.rt.paused, question.level)
    if wanted := from_unicode(question.search.strip().lower()):
        listed = tools.values.search(wanted, scope)
    else:
        listed = tools.values.list(tools.table(dict.fromkeys(question.expanded, True)), scope)
    return [
        Variable(
            path,
            depth,
            to_unicode(name),
            to_unicode(value),
            has_children,
            to_unicode(expression),
            None if number is False else number,
            is_local,
        )
        for path, depth, name, value, has_children, expression, number, is_local in (
            row.values() for row in listed.values()
        )
    ]
