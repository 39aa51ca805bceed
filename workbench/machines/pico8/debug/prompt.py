"""Evaluates a line of PICO-8 Lua among a paused cart's globals and top-level locals."""

import re

from workbench.errors import WorkbenchError
from workbench.formats.p8scii import from_unicode, to_unicode
from workbench.machines.pico8.debug.python_values import python_values
from workbench.machines.pico8.debug.state import LUA_FOLDER, value_printer
from workbench.machines.pico8.debug.top_locals import declarations, find_locals
from workbench.machines.pico8.machine import Pico8
from workbench.machines.pico8.program import POSITION
from workbench.p8lua.compiler import Compiled, compile_cart
from workbench.p8lua.lexer import LuaSyntaxError

MOST_FRAMES = 30
NAME = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*")
INTERRUPTIONS = {
    b"overrun": f"stopped: the line was still running after {MOST_FRAMES} frames' worth of cycles",
    b"flip": "stopped: a line cannot wait for the next frame",
}


def compile_line(code: bytes) -> Compiled:
    try:
        # As the arguments of a call, it compiles only if it is a list of expressions.
        return compile_cart(b"return (function(...) return ... end)(" + code + b"\n)")
    except LuaSyntaxError:
        pass
    try:
        # Compiled alone first, so that a mistake is described in the line's own terms.
        compile_cart(code)
        return compile_cart(b"return (function(...) " + code + b"\nend)()")
    except LuaSyntaxError as error:
        raise WorkbenchError(f"syntax error: {error.message}") from None


def evaluate(machine: Pico8, line: str, as_values: bool = False) -> object:
    """Return what the line gave `printh` and then its values, as text. Or else just its values."""
    program, host = machine.program, machine.host
    source = from_unicode(line)
    code, assignable = compile_line(source), declarations(program.cart.code).assignable
    names_a_local = not assignable.keys().isdisjoint(NAME.findall(source))
    logged, request = len(host.log), host.request
    why, result = program.sandbox.run(
        LUA_FOLDER / "prompt.lua",
        program.rt,
        program.api,
        value_printer(program)[b"packed" if as_values else b"results"],
        code.lua,
        MOST_FRAMES,
        find_locals(program) if names_a_local else None,
        program.sandbox.lua.table_from(assignable),
    )
    printed = [entry.text for entry in host.log[logged:]]
    del host.log[logged:]
    host.request = request
    if why == b"returned" and as_values:
        return python_values(result)
    if why == b"returned":
        return "\n".join([*printed, to_unicode(result)] if result else printed)
    if why == b"failed in the cart":
        raise WorkbenchError(to_unicode(result))
    if why == b"failed":
        message = code.glossary.in_cart_terms(POSITION.sub("", result.decode("latin-1"), 1), 1)
        raise WorkbenchError(to_unicode(message.encode("latin-1")))
    raise WorkbenchError(INTERRUPTIONS.get(why, "stopped: a line cannot end or switch the cart"))
