"""Evaluates a line of PICO-8 Lua among a cart's variables."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.formats.p8scii import from_unicode, to_unicode
from workbench.machines.pico8.debug.python_values import python_values
from workbench.machines.pico8.debug.state import Tools, tools_of
from workbench.machines.pico8.machine import Pico8
from workbench.machines.pico8.program import POSITION
from workbench.machines.sandbox import LuaValue
from workbench.p8lua.compiler import Compiled, compile_cart
from workbench.p8lua.lexer import LuaSyntaxError, tokenize

MOST_FRAMES = 30
INTERRUPTIONS = {
    b"overrun": f"stopped: the line was still running after {MOST_FRAMES} frames' worth of cycles",
    b"flip": "stopped: a line cannot wait for the next frame",
}


class TypedLine(NamedTuple):
    code: Compiled
    needs_varargs: bool

    def runnable(self, tools: Tools, unknown: Mapping[bytes, bytes]) -> LuaValue:
        """Return the function of prompt.lua that runs it."""
        run, problem = tools.load_line(self.code.lua, self.needs_varargs, tools.table(unknown))
        if run is None:
            raise WorkbenchError(self.explain(b"failed", problem))
        return run

    def explain(self, why: bytes, problem: bytes) -> str:
        """Say why the line stopped without a result."""
        if why == b"failed":
            message = POSITION.sub("", problem.decode("latin-1"), 1)
            return to_unicode(self.code.glossary.in_cart_terms(message, 1).encode("latin-1"))
        if why == b"failed in the cart":
            return to_unicode(problem)
        return INTERRUPTIONS.get(why, "stopped: a line cannot end or switch the cart")


def compile_line(text: str, allows_statements: bool = True) -> TypedLine:
    code, compiled = from_unicode(text), partial(compile_cart, is_typed=True)
    try:
        # As the arguments of a call, it compiles only if it is a list of expressions.
        line = compiled(b"return (function(...) return ... end)(" + code + b"\n)")
    except LuaSyntaxError:
        if not allows_statements:
            raise WorkbenchError(f"expected an expression, found {text!r}") from None
        try:
            # Compiled alone first, so that a mistake is described in the line's own terms.
            compiled(code)
            line = compiled(b"return (function(...) " + code + b"\nend)(...)")
        except LuaSyntaxError as error:
            raise WorkbenchError(f"syntax error: {error.message}") from None
    kinds = [token.kind for token in tokenize(code)]
    # The `...` of a function that the line defines is that function's own.
    own = kinds[: kinds.index("function")] if "function" in kinds else kinds
    return TypedLine(line, "..." in own)


def evaluate(machine: Pico8, line: str, as_values: bool = False, level: int = 0) -> object:
    """Return what the line gave `printh` and then its values, as text. Or else just its values.

    In the middle of a frame, the line sees the locals of this level of the stack.
    """
    program, host, code = machine.program, machine.host, compile_line(line)
    tools, logged, request = tools_of(program, machine.ram), len(host.log), host.request
    finish = tools.values[b"packed" if as_values else b"results"]
    why, result = code.runnable(tools, {})(finish, MOST_FRAMES, program.rt.paused, level)
    printed = [entry.text for entry in host.log[logged:]]
    del host.log[logged:]
    host.request = request
    if why == b"returned" and as_values:
        return python_values(result)
    if why == b"returned":
        return "\n".join([*printed, to_unicode(result)] if result else printed)
    raise WorkbenchError(code.explain(why, result))
