"""Reads a machine's memory and variables."""

from pathlib import Path

import numpy as np

from workbench.console.debugging import Bytes, ListVariables, Memory, Stop, Variable
from workbench.formats.cart import sheet_of
from workbench.formats.p8scii import from_unicode, to_unicode
from workbench.machines.pico8.graphics import display
from workbench.machines.pico8.graphics.kernels import layout, scan
from workbench.machines.pico8.machine import Pico8
from workbench.machines.pico8.program import Program
from workbench.pixels.image import IndexedImage

LUA_FOLDER = Path(__file__).parent
FIRST_CHANNEL_STAT = 46


class Tools:
    """The debugger's Lua for one program."""

    def __init__(self, program: Program, ram: Bytes) -> None:
        sandbox, rt, api = program.sandbox, program.rt, program.api
        self.values = sandbox.run(LUA_FOLDER / "values.lua", rt, api)
        self.scopes = sandbox.run(LUA_FOLDER / "scopes.lua", rt)
        self.load_line = sandbox.run(LUA_FOLDER / "prompt.lua", rt, api, self.scopes)
        self.paths = sandbox.run(
            LUA_FOLDER / "paths.lua", rt, api, self.scopes, sandbox.pointer(ram)
        )


def tools_of(program: Program, ram: Bytes) -> Tools:
    if not isinstance(program.tools, Tools):
        program.tools = Tools(program, ram)
    return program.tools


def picture_at(ram: Bytes, start: int) -> Bytes:
    return sheet_of(ram[start : start + layout.PICTURE_BYTES].tobytes()).pixels


def read_memory(machine: Pico8) -> Memory:
    ram, synth = machine.ram, machine.synth
    sheet, start, width, height = scan.locate_sheet_and_map(ram)
    addresses = np.arange(start, start + width * height).reshape(height, width)
    addresses[addresses >> 12 == 3] -= 0x2000
    scopes = synth.scopes()
    sounds = tuple(synth.stat(FIRST_CHANNEL_STAT + channel) for channel in range(len(scopes)))
    return Memory(ram.tobytes(), picture_at(ram, sheet), ram[addresses], scopes, sounds)


def list_variables(machine: Pico8, question: ListVariables) -> list[Variable]:
    program, tools = machine.program, tools_of(machine.program, machine.ram)
    own = tools.scopes.variables_at(program.rt.paused, question.level)
    if wanted := from_unicode(question.search.strip().lower()):
        listed = tools.values.search(tools.paths, wanted, own)
    else:
        expanded = program.sandbox.lua.table_from(dict.fromkeys(question.expanded, True))
        listed = tools.values.list(expanded, own)
    return [
        Variable(
            path,
            depth,
            to_unicode(name),
            to_unicode(value),
            has_children,
            to_unicode(expression),
            None if number is False else number,
        )
        for path, depth, name, value, has_children, expression, number in (
            row.values() for row in listed.values()
        )
    ]


def describe_stop(machine: Pico8) -> Stop:
    stack = machine.program.fault_from(
        b"", tools_of(machine.program, machine.ram).scopes.stack()
    ).stack
    return Stop(stack, IndexedImage(*display.show(machine.ram)))
