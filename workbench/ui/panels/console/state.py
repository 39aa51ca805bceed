"""What the console keeps in its draft: the program, its run, and the debugger's marks and edits."""

from array import array
from dataclasses import replace
from typing import Any

import msgspec

from workbench.errors import FormatError
from workbench.recordings.replay_files import DAMAGE, fields_of, parse
from workbench.recordings.tape import Tape
from workbench.resources import user_folders


class OpenCode(msgspec.Struct, frozen=True):
    """A file that has breakpoints or unsaved edits."""

    path: str
    # As it was last read, with the lines before its code; and as the editor has it.
    saved: str
    header_lines: int
    text: str
    # Each one's line and condition.
    breakpoints: tuple[tuple[int, str], ...]


class Marks(msgspec.Struct, frozen=True):
    files: tuple[OpenCode, ...] = ()
    pins: tuple[str, ...] = ()


class ConsoleState(msgspec.Struct, frozen=True):
    program: str
    marks: Marks
    # The fields of a recording, or None if there is no run to come back to.
    recording: Any = None
    saved_to: int = 0
    cursor: int = 0
    visit: int | None = None

    def tape(self) -> Tape:
        try:
            return parse(self.recording, user_folders.user_data_path)
        except DAMAGE as error:
            raise FormatError(f"the run is damaged: {error}") from None


def with_run(
    tape: Tape, marks: Marks, saved_to: int, cursor: int, visit: int | None
) -> ConsoleState:
    # A recording's length is that of its checksums. Coming back compares none of them.
    tape = replace(tape, checksums=array("I", [0]) * len(tape))
    recording = fields_of(tape, user_folders.user_data_path)
    return ConsoleState(str(tape.launch.path), marks, recording, saved_to, cursor, visit)
