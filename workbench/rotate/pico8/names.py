"""The name of a sprite's function."""

import re

from workbench.errors import WorkbenchError
from workbench.p8lua.lexer import KEYWORDS
from workbench.p8lua.scopes import BUILT_IN_LOCALS
from workbench.rotate.pico8.lua import ANGLE
from workbench.rotate.pico8.tiles import SHEET_TILES
from workbench.rotate.setups import Setup

# The demo's variables, and the functions of PICO-8 that a user's name could replace.
TAKEN_NAMES = frozenset(
    f"{ANGLE} x y _draw _init _update _update60 abs all assert btn btnp camera cartdata "
    "cls cocreate coresume costatus count cstore cursor dget dset extcmd flip foreach getmetatable "
    "inext ipairs load map mapdraw menuitem music next pack pairs print printh reload reset rnd "
    "run select setmetatable sfx sgn split sqrt stat stop t type unpack yield".split()
).union(BUILT_IN_LOCALS)


def default_name(setup: Setup) -> str:
    i, j = map(int, setup.selection.tile)
    return f"turned_{j * SHEET_TILES + i}"


def check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z_][a-z0-9_]{0,39}", name):
        raise WorkbenchError(f"expected a name in lower case, such as draw_ship, found {name!r}")
    if name in KEYWORDS or name in TAKEN_NAMES:
        raise WorkbenchError(f"PICO-8 or the exported code uses {name}: choose another name")
