"""Compiles a cart's code to a LuaJIT chunk with the same line numbers."""

from dataclasses import dataclass
from typing import NamedTuple

from workbench.p8lua.emitter import Emitter
from workbench.p8lua.lexer import LuaSyntaxError
from workbench.p8lua.naming import Glossary
from workbench.p8lua.parser import parse
from workbench.p8lua.sites import Site

# LuaJIT allows a function 60 upvalues, where PICO-8 allows 255. `budget` and `probing` take two.
UPVALUE_LIMIT = 58
# With fewer to spare for helpers than this, the cart's outermost locals become hidden globals.
FEWEST_IMPORTS = 24


class FunctionSpan(NamedTuple):
    name: str
    first_line: int
    last_line: int


@dataclass(frozen=True)
class Compiled:
    """`lua` returns the cart's main function, which counts cycles down in its upvalue `budget`.

    Its globals must hold the runtime's helpers, and PICO-8's built-in locals with `_ENV`, each
    prefixed `api_`, and a table `top_locals`. Debuggable code calls their `visit` with the number
    of a site, while its upvalue `probing` is true.
    """

    lua: bytes
    functions: list[FunctionSpan]
    glossary: Glossary
    sites: list[Site]

    def function_at(self, first_line: int, last_line: int) -> str:
        names = (each.name for each in self.functions if each[1:] == (first_line, last_line))
        return next(names, self.functions[0].name)


def compile_cart(code: bytes, debuggable: bool = False) -> Compiled:
    program = parse(code)
    spill = UPVALUE_LIMIT - max(len(each.upvalues) for each in program.functions) < FEWEST_IMPORTS
    emitter = Emitter(code, spill, debuggable)
    try:
        main = emitter.program(program)
    except RecursionError:
        raise LuaSyntaxError("the code is nested too deeply", emitter.line) from None
    captured = max(
        sum(not emitter.is_spilled(variable) for variable in function.upvalues)
        for function in program.functions
    )
    # As upvalues that never change, the busiest imports are constants to the JIT.
    names = [name for name, _ in emitter.imports.most_common(max(UPVALUE_LIMIT - captured, 0))]
    header = f"local {','.join(['budget', 'probing', *names])}={','.join(['0', 'false', *names])}"
    return Compiled(
        f"{header} return {main}".encode("latin-1"),
        [FunctionSpan(each.name, each.line, each.last_line) for each in program.functions],
        emitter.glossary,
        emitter.sites,
    )
