"""Compiles a cart's code to a LuaJIT chunk with the same line numbers."""

from dataclasses import dataclass
from typing import NamedTuple

from workbench.p8lua.emitter import Emitter
from workbench.p8lua.lexer import LuaSyntaxError
from workbench.p8lua.lifting import Lifting, on_their_lines, plan_lifting, top_level_locals
from workbench.p8lua.naming import Glossary
from workbench.p8lua.nodes import Chunk
from workbench.p8lua.parser import parse
from workbench.p8lua.sites import Site, SiteCode

# LuaJIT allows a function 60 upvalues, where PICO-8 allows 255. `budget` and `probing` take two.
UPVALUE_LIMIT = 58
# With fewer to spare for helpers than this, the cart's outermost locals become hidden globals.
FEWEST_IMPORTS = 24


class FunctionSpan(NamedTuple):
    name: str
    first_line: int
    last_line: int


@dataclass(frozen=True, eq=False)
class Compiled:
    """A cart's code, compiled.

    `lua` returns the cart's main function, which counts cycles down in its upvalue `budget`.

    Its globals must hold the runtime's helpers, and PICO-8's built-in locals with `_ENV`, each
    prefixed `api_`, and `expose`. Debuggable code calls their `visit` with the number of a site,
    while its upvalue `probing` is true. It passes each table that it makes through their `born`.
    """

    lua: bytes
    # Chunks like `lua`, whose functions must be called first. They make the lifted functions.
    lifted: list[bytes]
    functions: list[FunctionSpan]
    glossary: Glossary
    sites: list[Site]
    site_code: list[SiteCode]
    # The first and last lines of each loop that is not a `for`.
    open_loops: list[tuple[int, int]]
    tree: Chunk

    def function_at(self, first_line: int, last_line: int) -> str:
        names = (each.name for each in self.functions if each[1:] == (first_line, last_line))
        return next(names, self.functions[0].name)


def compile_cart(
    code: bytes, debuggable: bool = False, lifts: bool = False, is_typed: bool = False
) -> Compiled:
    program = parse(code, is_typed)
    lifting = plan_lifting(program) if lifts else Lifting(set(), set())
    if UPVALUE_LIMIT - max(len(each.upvalues) for each in program.functions) < FEWEST_IMPORTS:
        lifting.variables.update(*top_level_locals(program))
    emitter = Emitter(code, lifting, debuggable)
    try:
        main = emitter.program(program)
    except RecursionError:
        raise LuaSyntaxError("the code is nested too deeply", emitter.line) from None
    captured = max(len(each.upvalues - lifting.variables) for each in program.functions)
    # As upvalues that never change, the busiest imports are constants to the JIT.
    names = [name for name, _ in emitter.imports.most_common(max(UPVALUE_LIMIT - captured, 0))]
    header = f"local {','.join(['budget', 'probing', *names])}={','.join(['0', 'false', *names])}"
    makers = (f"function() {on_their_lines(each)} end" for each in emitter.lifted.values())
    chunk, *lifted = (f"{header} return {each}".encode("latin-1") for each in (main, *makers))
    spans = [FunctionSpan(each.name, each.line, each.last_line) for each in program.functions]
    places = emitter.sites, emitter.site_code, emitter.open_loops
    return Compiled(chunk, lifted, spans, emitter.glossary, *places, program)
