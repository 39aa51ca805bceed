"""Evaluates a line of PICO-8 Lua among a cart's variables."""

from workbench.errors import WorkbenchError
from workbench.formats.p8scii import from_unicode, to_unicode
from workbench.machines.pico8.debug.python_values import python_values
from workbench.machines.pico8.debug.state import Tools, tools_of
from workbench.machines.pico8.machine import Pico8
from workbench.machines.pico8.program import POSITION
from workbench.machines.sandbox import LuaValue
from workbench.p8lua.compiler import Compiled, compile_cart
from workbench.p8lua.lexer import LuaSyntaxError

MOST_FRAMES = 30
INTERRUPTIONS = {
    b"overrun": f"stopped: the line was still running after {MOST_FRAMES} frames' worth of cycles",
    b"flip": "stopped: a line cannot wait for the next frame",
}


def compile_line(code: bytes, allows_statements: bool = True) -> Compiled:
    try:
        # As the arguments of a call, it compiles only if it is a list of expressions.
        return compile_cart(b"return (function(...) return ... end)(" + code + b"\n)")
    except LuaSyntaxError:
        if not allows_statements:
            raise WorkbenchError(f"expected an expression, found {to_unicode(code)!r}") from None
    try:
        # Compiled alone first, so that a mistake is described in the line's own terms.
        compile_cart(code)
        return compile_cart(b"return (function(...) " + code + b"\nend)()")
    except LuaSyntaxError as error:
        raise WorkbenchError(f"syntax error: {error.message}") from None


def runnable(tools: Tools, code: Compiled) -> LuaValue:
    run, problem = tools.load_line(code.lua)
    if run is None:
        raise _failure(code, problem)
    return run


def _failure(code: Compiled, problem: bytes) -> WorkbenchError:
    message = code.glossary.in_cart_terms(POSITION.sub("", problem.decode("latin-1"), 1), 1)
    return WorkbenchError(to_unicode(message.encode("latin-1")))


def evaluate(machine: Pico8, line: str, as_values: bool = False, level: int = 0) -> object:
    """Return what the line gave `printh` and then its values, as text. Or else just its values.

    In the middle of a frame, the line sees the locals of this level of the stack.
    """
    program, host, code = machine.program, machine.host, compile_line(from_unicode(line))
    tools, logged, request = tools_of(program, machine.ram), len(host.log), host.request
    finish = tools.values[b"packed" if as_values else b"results"]
    why, result = runnable(tools, code)(finish, MOST_FRAMES, program.rt.paused, level)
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
        raise _failure(code, result)
    raise WorkbenchError(INTERRUPTIONS.get(why, "stopped: a line cannot end or switch the cart"))
