"""Finds the user's file and line behind a Lua error."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from workbench.console import Fault, SourceLine
from workbench.errors import WorkbenchError
from workbench.machines.riko4.disk import Disk, spell
from workbench.machines.riko4.overlay import DiskPath

LONGEST_MESSAGE = 2000
POSITION = re.compile(rb"((?:/|\.\.\.).*?):(\d{1,9}): ")


class StackLevel(NamedTuple):
    """A level of Lua's stack. `source` is `@` and a path, or the text of code without a file."""

    function: bytes
    source: bytes
    # What Lua puts in front of the line number in a message.
    label: bytes
    line: int


@lru_cache(maxsize=1)
def matching_lines(expanded: bytes, original: bytes) -> dict[int, int]:
    """Map lines of a preprocessed program to the lines of the `.rlua` file that they came from.

    Riko4's preprocessor keeps no record of this, so the two texts are compared.
    """
    ours, theirs = ([line.strip() for line in text.splitlines()] for text in (expanded, original))
    lines: dict[int, int] = {}
    for change, start, end, first, last in SequenceMatcher(None, ours, theirs).get_opcodes():
        if change == "equal" or (change == "replace" and end - start <= last - first):
            # Counted from the end, since the directives that vanish come before their uses.
            lines.update(zip(range(end, start, -1), range(last, first, -1), strict=False))
    return lines


def source_line(call: StackLevel, disk: Disk, program: DiskPath) -> SourceLine | None:
    try:
        if call.source.startswith(b"@"):
            place, line = disk.locate(call.source[1:]), call.line
        elif program and program[-1].endswith(".rlua"):
            place, line = program, matching_lines(call.source, disk.read(program)).get(call.line, 0)
        else:
            return None
    except (OSError, WorkbenchError):
        return None
    path = disk.real_path(place)
    return SourceLine(path, line) if path and line > 0 else None


def forgotten_call(
    message: bytes, calls: Sequence[StackLevel], program: DiskPath
) -> Iterator[StackLevel]:
    """Return the call that a message names.

    A coroutine that died has lost its innermost function, but its message says where it was.
    """
    if position := POSITION.match(message):
        label, line = position[1], int(position[2])
        if all((call.label, call.line) != (label, line) for call in calls):
            # Lua keeps only the end of a long path.
            is_program = label.startswith(b"...") and spell(program).endswith(label[3:])
            yield StackLevel(b"?", b"@" + (spell(program) if is_program else label), label, line)


def explain(message: bytes, calls: Sequence[StackLevel], disk: Disk, program: DiskPath) -> Fault:
    """Blame the program's own code where it is on the stack, rather than the OS that it called."""
    calls = [*forgotten_call(message, calls, program), *calls]
    found = [(call, where) for call in calls if (where := source_line(call, disk, program))]
    home: Path | None = disk.real_path(program) if program else None
    own = [entry for entry in found if home and entry[1].path.is_relative_to(home.parent)] or found
    blamed = own[0][1] if own else None
    for call, where in own:
        if message.startswith(prefix := b"%s:%d: " % (call.label, call.line)):
            message, blamed = message.removeprefix(prefix), where
            break
    stack = tuple((call.function.decode(errors="replace"), where) for call, where in found)
    return Fault(message[:LONGEST_MESSAGE].decode(errors="replace"), blamed, stack)
