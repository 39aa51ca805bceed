"""Finds `#include` lines and the files that they may name."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from workbench.errors import FormatError
from workbench.files import same_file
from workbench.formats.p8scii import to_unicode
from workbench.formats.reach import (
    OutsideProject,
    Private,
    allowed_folders,
    is_private,
    project_folders,
)

TAB_BREAK = b"-->8"

# Comments and strings are matched so as to be stepped over. An unclosed one takes all it can.
_SCANNER = re.compile(
    rb"""
      ^[ \t]* \#include [ \t]+ (?P<name> [^\s] [^\n]* )
    | (?:--)? \[ (?P<level> =*+ ) \[ .*? (?: \] (?P=level) \] | \Z )
    | (?:--|//) [^\n]*
    | " (?: \\z\s* | \\. | [^"\\\n] )*+ "?
    | ' (?: \\z\s* | \\. | [^'\\\n] )*+ '?
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL | re.IGNORECASE,
)


def directives(code: bytes) -> Iterator[tuple[int, str, int | None]]:
    """Yield the line (from 0), file name and tab of each `#include`."""
    if b"#include" not in code.lower():
        return
    line = position = 0
    for match in _SCANNER.finditer(code):
        if match["name"]:
            line += code.count(b"\n", position, match.start())
            position = match.start()
            name = _spelling(match["name"].partition(b" --")[0].strip())
            stem, _, tab = name.rpartition(":")
            if re.fullmatch(r"[0-9]{1,2}|[a-fA-F]", tab) and stem:
                yield line, stem, int(tab, 10 if tab.isdigit() else 16)
            else:
                yield line, name, None


def is_closed(code: bytes) -> bool:
    """Tell whether the code ends outside any string or comment.

    One left open would swallow the next included file, and hand its text to the cart.
    """
    last_line = code.count(b"\n") + 1
    return any(line == last_line for line, _, _ in directives(code + b"\n#include end"))


def _spelling(name: bytes) -> str:
    """Turn an included name back into text.

    Letters with no glyph were kept as UTF-8, while kana became glyphs.
    """
    try:
        return name.decode()
    except UnicodeDecodeError:
        return to_unicode(name)


def locate(cart: Path, name: str) -> Path:
    """Return the code file that a cart means by `name`.

    It must be within `reach`, once links are followed. Carts also come from Windows, so letter
    case and the kind of slash do not matter.
    """
    relative = Path(name.replace("\\", "/"))
    # On Windows, even looking at //host/share would log in to that host.
    if relative.as_posix().startswith("//") or "\0" in name:
        raise FormatError("a cart may only use files on this computer")
    path = cart.parent
    for part in relative.parts:
        path = path / _actual_name(path, part)
    target = Path(os.path.realpath(path))
    if same_file(target, cart):
        return cart
    folders = *project_folders(cart.parent), *allowed_folders()
    root = next(filter(target.is_relative_to, folders), None)
    if is_private(target, root or target.parent.parent):
        raise Private
    # PICO-8 takes any file, but one with no extension is as likely to hold a password.
    if not target.suffix:
        raise FormatError("a cart may only use code files, such as .lua or .p8")
    if not target.is_file():
        raise FormatError(f"there is no such file in {target.parent}")
    if not root:
        raise OutsideProject(target, target.parent)
    return target if ".." in relative.parts else path


def _actual_name(folder: Path, name: str) -> str:
    if (folder / name).exists() or not folder.is_dir():
        return name
    twins = sorted(entry.name for entry in folder.iterdir() if entry.name.lower() == name.lower())
    if len(twins) > 1:
        raise FormatError(f"the name could mean {' or '.join(twins)}")
    return twins[0] if twins else name


def tab_lines(lines: list[bytes], tab: int | None) -> range:
    """Return the lines of a tab, counted from 0, or all of them."""
    if tab is None:
        return range(len(lines))
    breaks = [-1, *(n for n, line in enumerate(lines) if line.rstrip() == TAB_BREAK), len(lines)]
    if tab >= len(breaks) - 1:
        raise FormatError(f"there is no tab {tab}: the last is {len(breaks) - 2}")
    return range(breaks[tab] + 1, breaks[tab + 1])
