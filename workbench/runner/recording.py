"""A tape as a file: gzipped JSON, described in docs/console.md."""

import base64
import gzip
import io
import json
import math
import os
import zlib
from array import array
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from workbench.console import Event, Inputs, Kind, Launch, Mouse
from workbench.console.kinds import find_system, machine_of, resolve
from workbench.errors import FormatError, WorkbenchError, about
from workbench.files import read_bytes, relative
from workbench.runner.saves import SaveFiles
from workbench.runner.tape import Tape, digest_of

SUFFIX = ".replay"
FORMAT = "pixel-workbench recording"
VERSION = 1
SIZE_LIMIT = 256 << 20
REFRESH_RATES = (30, 60, 144)
LAST_DATE = 253_402_128_000

Value = TypeVar("Value")


def encode_recording(path: Path, tape: Tape) -> bytes:
    """The program is named relative to `path`, where the recording is to go."""
    launch, folder = tape.launch, path.absolute().parent
    changes = [
        [frame, inputs.buttons, list(inputs.mouse), inputs.events]
        for frame, inputs in enumerate(tape.inputs)
        if inputs != (tape.inputs[frame - 1] if frame else Inputs())
    ]
    fields = {
        "format": FORMAT,
        "version": VERSION,
        "program": relative(launch.path, folder),
        "digest": tape.digest,
        "machine": launch.kind,
        "system": launch.system and relative(launch.system, folder),
        "seed": launch.seed,
        "date": launch.date,
        "utc_offset": launch.utc_offset,
        "refresh_rate": launch.refresh_rate,
        "saves": {name: None if d is None else to_base64(d) for name, d in tape.saves.items()},
        "inputs": changes,
        "checksums": to_base64(np.array(tape.checksums, "<u4").tobytes()),
    }
    return gzip.compress(json.dumps(fields, separators=(",", ":")).encode(), mtime=0)


def to_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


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
        except KeyError as error:
            raise FormatError(f"the recording is damaged: it has no {error}") from None
        except (OSError, EOFError, zlib.error, ValueError, TypeError, RecursionError) as error:
            raise FormatError(f"the recording is damaged: {error}") from None


def parse(fields: Any, folder: Path) -> Tape:
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise FormatError("expected a recording, found another kind of file")
    if fields["version"] != VERSION:
        raise FormatError(f"expected a recording of version {VERSION}, found {fields['version']!r}")
    if fields["refresh_rate"] not in REFRESH_RATES:
        raise ValueError(f"{fields['refresh_rate']!r:.40} is no refresh rate")
    launch = Launch(
        located(folder, fields["program"]),
        seed=whole(fields["seed"], -(1 << 31), 1 << 32),
        date=whole(fields["date"], 0, LAST_DATE),
        utc_offset=whole(fields["utc_offset"], -86400, 86400),
        system=None if fields["system"] is None else located(folder, fields["system"]),
        refresh_rate=int(fields["refresh_rate"]),
        kind=Kind(fields["machine"]),
    )
    sums = np.frombuffer(base64.b64decode(fields["checksums"], validate=True), "<u4")
    inputs = parse_inputs(fields["inputs"], len(sums))
    saves = parse_saves(typed(fields["saves"], dict))
    return Tape(launch, typed(fields["digest"], str), saves, inputs, array("I", sums.tolist()))


def parse_inputs(changes: Any, length: int) -> list[Inputs]:
    inputs: list[Inputs] = []
    held = Inputs()
    for frame, buttons, mouse, events in changes:
        inputs += [held] * (whole(frame, len(inputs), length) - len(inputs))
        held = Inputs(
            whole(buttons, 0, 1 << 64),
            Mouse(*(whole(value, -(1 << 31), 1 << 31) for value in mouse)),
            tuple(map(parse_event, events)),
        )
    return inputs + [held] * (length - len(inputs))


def parse_event(values: Any) -> Event:
    name, *rest = typed(values, list)
    for value in (typed(name, str), *rest):
        if isinstance(value, str):
            value.encode()
        elif not (type(value) is float and math.isfinite(value)):
            whole(value, -(1 << 53), 1 << 53)
    if name == "poke":
        address, data = rest
        whole(address, 0, 1 << 16)
        bytes.fromhex(data)
    return name, *rest


def parse_saves(encoded: dict[str, Any]) -> SaveFiles:
    for name in encoded:
        parts = name.split("/")
        if "\0" in name or any(p in ("", ".", "..") or p != Path(p).name for p in parts):
            raise ValueError(f"the save file {name!r:.80} lies outside its folder")
    return {
        name: None if text is None else base64.b64decode(text, validate=True)
        for name, text in encoded.items()
    }


def located(folder: Path, name: object) -> Path:
    if "\0" in typed(name, str):
        raise ValueError("a path holds a NUL")
    return Path(os.path.normpath(folder / os.fsdecode(os.fsencode(str(name)))))


def typed(value: object, expected: type[Value]) -> Value:
    if not isinstance(value, expected):
        raise ValueError(f"expected {expected.__name__}, found {value!r:.40}")
    return value


def whole(value: object, low: int, end: int) -> int:
    if type(value) is not int or not low <= value < end:
        raise ValueError(f"expected a whole number from {low} to {end - 1}, found {value!r:.40}")
    return value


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
