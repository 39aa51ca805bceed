"""The name of a sprite's function."""

import re
import zlib
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import relative, same_file
from workbench.p8lua.lexer import KEYWORDS
from workbench.p8lua.scopes import BUILT_IN_LOCALS
from workbench.rotate.pico8.lua import ANGLE
from workbench.rotate.pico8.tiles import SHEET_TILES
from workbench.rotate.selection import Selection
from workbench.rotate.setups import Setup
from workbench.rotate.sheet import Sheet

# The demo's variables, and the functions of PICO-8 that a user's name could replace.
TAKEN_NAMES = frozenset(
    f"{ANGLE} x y _draw _init _update _update60 abs all assert btn btnp camera cartdata "
    "cls cocreate coresume costatus count cstore cursor dget dset extcmd flip foreach getmetatable "
    "inext ipairs load map mapdraw menuitem music next pack pairs print printh reload reset rnd "
    "run select setmetatable sfx sgn split sqrt stat stop t type unpack yield "
    "rawequal rawget rawlen rawset rrect rrectfill serial tostring trace holdframe set_draw_slice "
    "backup bbsreq cd dir exit export folder help import info install_demos install_games "
    "keyconfig login logout ls mkdir radio reboot save scoresub shutdown splore "
    "__flip __trace __type _get_menu_item_selected _map_display _mark_cpu _menuitem _pausemenu "
    "_set_fps _set_mainloop_exists _startframe _update_buttons _update_framerate".split()
).union(BUILT_IN_LOCALS)


def default_name(setup: Setup) -> str:
    i, j = map(int, setup.selection.tile)
    return f"turned_{j * SHEET_TILES + i}"


def source_mark(sheet: Sheet, selection: Selection, cart: Path) -> str:
    """Return a word by which a later write knows this sprite from any other.

    It is the file's name, for people, and a checksum of the file's path from the cart, the tag and
    the first frame. A sprite that is redrawn, resized or given more frames keeps its mark.
    """
    word, place = sheet.name.partition(".")[0].lower(), sheet.name
    if sheet.path and same_file(sheet.path, cart):
        word = place = "cart"
    elif sheet.path:
        place = relative(sheet.path.resolve(), cart.resolve().parent)
    (x, y), page = selection.corners[0], sheet.page_numbers(selection)[0]
    checksum = zlib.crc32(ascii(f"{place} {selection.tag.casefold()} {x} {y} {page}").encode())
    return re.sub(r"\W+", "_", word, flags=re.ASCII)[:24] + f"_{checksum:08x}"


def check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z_][a-z0-9_]{0,39}", name):
        raise WorkbenchError(f"expected a name in lower case, such as draw_ship, found {name!r}")
    if name in KEYWORDS or name in TAKEN_NAMES:
        raise WorkbenchError(f"PICO-8 or the exported code uses {name}: choose another name")
