"""The places at which debuggable code calls `visit`, while the debugger is probing it."""

from enum import IntFlag, auto
from typing import NamedTuple

from workbench.p8lua import nodes as n

CHANGES_TABLES = frozenset("add del deli rawset setmetatable".split())
HAS_EFFECT = CHANGES_TABLES - {"setmetatable"} | {"coresume"}
CHANGES_RAM = frozenset(
    "poke poke2 poke4 memcpy memset reload mset sset fset dset cartdata cls pset line rect "
    "rectfill rrect rrectfill circ circfill oval ovalfill spr sspr map tline print pal palt camera "
    "clip color cursor fillp reset rnd srand".split()
)


class Role(IntFlag):
    # Before a statement, or a test of an `elseif` or a loop. Steps stop at these.
    STATEMENT = auto()
    # Control can come here from another line, so a breakpoint on its line stops here.
    OPENS_LINE = auto()
    ENTERS = auto()
    LEAVES = auto()
    TAIL_CALL = auto()
    # What the statement may do by itself, apart from the cart's functions that it calls.
    WRITES_VALUE = auto()
    WRITES_RAM = auto()
    # It changes something besides RAM that outlasts its function's call, so no pin may run it.
    HAS_EFFECT = auto()


class Site(NamedTuple):
    line: int
    # Where its own code ends, which leaves out the blocks of an `if` or a loop.
    last_line: int
    # Its function's place in `Compiled.functions`.
    function: int
    cycles: int
    role: Role


class SiteCode(NamedTuple):
    """The statement or the test at a site, and the functions that it calls outside its blocks."""

    node: n.Statement | n.Expression
    called: frozenset[str] = frozenset()


def is_definition(node: n.Statement | n.Expression) -> bool:
    if isinstance(node, n.Assign | n.Local):
        return len(node.values) == 1 and isinstance(node.values[0], n.Function)
    return isinstance(node, n.LocalFunction)


def assigned_locals(node: n.Statement | n.Expression) -> list[n.Binding]:
    match node:
        case n.Local() | n.GenericFor():
            return node.variables
        case n.LocalFunction() | n.NumericFor():
            return [node.variable]
        case n.Assign():
            return [each.variable for each in node.targets if isinstance(each, n.Name)]
        case n.CompoundAssign(target=n.Name(variable=variable)):
            return [variable]
    return []


def role_of(statement: n.Statement | n.Expression, called: set[str], depth: int) -> Role:
    """Say what a statement or a test can change, given what it calls and its function's depth."""
    role, targets = Role.STATEMENT, list[n.Name | n.Index]()
    match statement:
        case n.Return(values=values):
            is_call = len(values) == 1 and isinstance(values[0], n.Call)
            role |= Role.LEAVES | Role.TAIL_CALL if is_call else Role.LEAVES
        case n.Assign() | n.CompoundAssign():
            targets = statement.targets if isinstance(statement, n.Assign) else [statement.target]
    is_shared = any(isinstance(each, n.Index) or each.variable.depth < depth for each in targets)
    is_top_level = any(each.outermost for each in assigned_locals(statement))
    if is_shared or is_top_level or called & CHANGES_TABLES:
        role |= Role.WRITES_VALUE
    if is_shared or called & HAS_EFFECT:
        role |= Role.HAS_EFFECT
    return role | Role.WRITES_RAM if called & CHANGES_RAM else role
