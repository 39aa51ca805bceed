"""The places at which debuggable code calls `visit`, while the debugger is probing it."""

from enum import IntFlag, auto
from typing import NamedTuple

from workbench.p8lua import nodes as n

CHANGES_TABLES = frozenset("add del deli rawset".split())
CHANGES_RAM = frozenset(
    "poke poke2 poke4 memcpy memset reload mset sset fset dset cartdata cls pset line rect "
    "rectfill rrect rrectfill circ circfill oval ovalfill spr sspr map tline print pal palt camera "
    "clip color cursor fillp reset rnd srand".split()
)


class Role(IntFlag):
    # Before a statement. Other sites count a loop's cycles, or mark a function's two ends.
    STATEMENT = auto()
    ENTERS = auto()
    LEAVES = auto()
    TAIL_CALL = auto()
    # What the statement may do by itself, apart from the cart's functions that it calls.
    WRITES_VALUE = auto()
    WRITES_RAM = auto()


class Site(NamedTuple):
    line: int
    last_line: int
    # Its function's place in `Compiled.functions`.
    function: int
    cycles: int
    role: Role


def role_of(statement: n.Statement, called: set[str]) -> Role:
    """Say what a statement can change.

    `called` names the functions that it calls, outside any blocks of its own.
    """
    role = Role.STATEMENT
    if isinstance(statement, n.Return):
        is_call = len(statement.values) == 1 and isinstance(statement.values[0], n.Call)
        role |= Role.LEAVES | Role.TAIL_CALL if is_call else Role.LEAVES
    if isinstance(statement, n.Assign | n.CompoundAssign) or called & CHANGES_TABLES:
        role |= Role.WRITES_VALUE
    return role | Role.WRITES_RAM if called & CHANGES_RAM else role
