"""A tape as a file: gzipped JSON, described in docs/console.md."""

import gzip
import io
import json
import os
import zlib
from array import array
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from workbench.console import Event, Inputs, Kind, Launch, Mouse
from workbench.console.kinds import digest_of, find_system, machine_of, resolve
from workbench.errors import FormatError, WorkbenchError, about
from workbench.files import read_bytes, relative
from workbench.recordings.tape import Tape

SUFFIX = ".replay"
FORMAT = "pixel-workbench recording"
VERSION = 1
SIZE_LIMIT = 256 << 20
REFRESH_RATES = (30, 60, 144)
LAST_DATE = 253_402_128_000
DAMAGE = OSError, EOFError, zlib.error, ValueError, TypeError, RecursionError, msgspec.MsgspecError


def _within(low: int, end: int) -> Any:
    return msgspec.Meta(ge=low, lt=end)


Coordinate = Annotated[int, _within(-(1 << 31), 1 << 31)]
Value = str | float | Annotated[int, _within(-(1 << 53), 1 << 53)]


class Fields(msgspec.Struct):
    """The file's JSON. Bytes are base64 there."""

    format: str
    version: int
    program: str
    digest: str
    machine: Kind
    system: str | None
    seed: Annotated[int, _within(-(1 << 31), 1 << 32)]
    date: Annotated[int, _within(0, LAST_DATE)]
    utc_offset: Annotated[int, _within(-86400, 86400)]
    refresh_rate: Literal[30, 60, 144]
    saves: dict[str, bytes | None]
    # A frame, and the buttons, mouse and events that hold from then on.
    inputs: list[tuple[int, int, tuple[Coordinate, ...], tuple[tuple[Value, ...], ...]]]
    checksums: bytes
    parts: bytes = b""
    revision: int = 1


def encode_recording(path: Path, tape: Tape) -> bytes:
    """Return a .replay file.

    The program is named relative to `path`, where the recording is to go.
    """
    fields = msgspec.to_builtins(fields_of(tape, path.absolute().parent))
    return gzip.compress(json.dumps(fields, separators=(",", ":")).encode(), mtime=0)


def fields_of(tape: Tape, folder: Path) -> Fields:
    launch = tape.launch
    assert launch.kind
    changes = [
        (frame, inputs.buttons, tuple(inputs.mouse), inputs.events)
        for frame, inputs in enumerate(tape.inputs)
        if inputs != (tape.inputs[frame - 1] if frame else Inputs())
    ]
    return Fields(
        FORMAT,
        VERSION,
        relative(launch.path, folder),
        tape.digest,
        launch.kind,
        relative(launch.system, folder) if launch.system else None,
        launch.seed,
        launch.date,
        launch.utc_offset,
        launch.refresh_rate,  # type: ignore[arg-type]
        dict(launch.saves),
        list(changes),
        np.array(tape.checksums, "<u4").tobytes(),
        np.array(tape.parts, "<u8").tobytes(),
        machine_of(launch).revision,
    )


def read_recording(path: Path) -> Tape:
    """Return the tape. Its launch names the program where it was when the file was written."""
    with about(path):
        data = read_bytes(path, SIZE_LIMIT)
        if not data.startswith(b"\x1f\x8b"):
            found = "another kind of file" if data else "an empty file"
            raise FormatError(f"expected a recording, found {found}")
        try:
            text = gzip.GzipFile(fileobj=io.BytesIO(data)).read(SIZE_LIMIT + 1)
            if len(text) > SIZE_LIMIT:
                raise FormatError(f"the recording is over the limit of {SIZE_LIMIT >> 20} MiB")
            return parse(json.loads(text), path.absolute().parent)
        except DAMAGE as error:
            raise FormatError(f"the recording is damaged: {error}") from None


def parse(found: Any, folder: Path) -> Tape:
    if not isinstance(found, dict) or found.get("format") != FORMAT:
        raise FormatError("expected a recording, found another kind of file")
    if (version := found.get("version")) != VERSION:
        raise FormatError(f"expected a recording of version {VERSION}, found {version!r:.40}")
    fields = msgspec.convert(found, Fields)
    for name in fields.saves:
        if "\0" in name or any(p in ("", ".", "..") or p != Path(p).name for p in name.split("/")):
            raise ValueError(f"the save file {name!r:.80} lies outside its folder")
    launch = Launch(
        _located(folder, fields.program),
        fields.seed,
        fields.date,
        fields.utc_offset,
        fields.saves,
        None if fields.system is None else _located(folder, fields.system),
        fields.refresh_rate,
        fields.machine,
    )
    checksums = array("I", np.frombuffer(fields.checksums, "<u4").tolist())
    parts = array("Q", np.frombuffer(fields.parts, "<u8").tolist())
    inputs, held = list[Inputs](), Inputs()
    for frame, buttons, mouse, events in fields.inputs:
        if not (len(inputs) <= frame < len(checksums) and 0 <= buttons < 1 << 64):
            raise ValueError(f"the inputs of frame {frame} are out of order or of range")
        inputs += [held] * (frame - len(inputs))
        held = Inputs(buttons, Mouse(*mouse), tuple(map(_checked, events)))
    inputs += [held] * (len(checksums) - len(inputs))
    return Tape(launch, fields.digest, inputs, checksums, parts, fields.revision)


def _checked(event: Event) -> Event:
    json.dumps(event, ensure_ascii=False, allow_nan=False).encode()
    if event[:1] == ("poke",):
        bytes.fromhex(msgspec.convert(event, tuple[str, int, str])[2])
    if not (event and isinstance(event[0], str)):
        raise ValueError("an event has no name")
    return event


def _located(folder: Path, name: str) -> Path:
    if "\0" in name:
        raise ValueError("a path holds a NUL")
    return Path(os.path.normpath(folder / os.fsdecode(os.fsencode(name))))


def for_program(tape: Tape, path: Path, system: Path | None = None) -> tuple[Tape, bool]:
    """Aim a recording at a program, and tell whether that has changed since.

    A program with the recorded name counts as an edited version, so that a recording can be a
    regression test. One with another name and other contents is refused.
    """
    recorded = tape.launch
    system = system or find_system(path) or recorded.system
    with about(path):
        path.stat()
        is_riko4 = machine_of(recorded).needs_system
        launch = resolve(replace(recorded, path=path, system=system if is_riko4 else None))
        digest = digest_of(launch)
    if digest != tape.digest and launch.path.name.casefold() != recorded.path.name.casefold():
        raise WorkbenchError(
            f"the recording is for another cart or program: {recorded.path.name}, not {path.name}"
        )
    return replace(tape, launch=launch, digest=digest), digest != tape.digest
