"""Chooses the inner functions that are made once, rather than whenever their code is reached.

LuaJIT cannot compile a function that makes closures, such as a `vec2` that returns a table of
methods. Lua 5.2 reuses a closure whose upvalues are the same, so a cart cannot tell the difference.
"""

from typing import NamedTuple

from workbench.p8lua import nodes as n


class Lifting(NamedTuple):
    functions: set[n.Function]
    # The top-level locals that they use. These must be hidden globals, to be in their reach.
    variables: set[n.Binding]


def top_level_locals(program: n.Chunk) -> list[list[n.Binding]]:
    """Return the variables of each `local` statement in the cart's outermost block."""
    return [
        each.variables if isinstance(each, n.Local) else [each.variable]
        for each in program.main.body
        if isinstance(each, n.Local | n.LocalFunction)
    ]


def plan_lifting(program: n.Chunk) -> Lifting:
    # After a `goto` back, a top-level `local` makes a new variable.
    repeats = any(isinstance(each, n.Label) and each.starts_loop for each in program.main.body)
    functions = {
        function
        for function in program.functions
        if function.depth > 2
        and all(variable.outermost and not repeats for variable in function.upvalues)
    }
    used = {variable for function in functions for variable in function.upvalues}
    statements = (each for each in top_level_locals(program) if used.intersection(each))
    return Lifting(functions, {variable for each in statements for variable in each})


def on_their_lines(pieces: list[tuple[int, str]]) -> str:
    """Join statements, each given with its first line, so that they keep their line numbers."""
    text, line = [], 1
    for first_line, piece in pieces:
        text += ["\n" * (first_line - line), piece, ";"]
        line = first_line + piece.count("\n")
    return "".join(text)
