"""Compiles a C++ entry to WebAssembly. The compiler reads no file that the entry names."""

import hashlib
import os
import re
import subprocess
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from workbench import resources
from workbench.files import write_atomic
from workbench.glass.extras import missing_extra
from workbench.glass.party.methods import METHODS
from workbench.glass.party.protocol import Failure, Refusal
from workbench.glass.party.rewriting import PREFIX, Rewritten, rewrite
from workbench.glass.party.slots import NumberSlot, slots_in
from workbench.resources import asset

LARGEST_ENTRY = 64 << 10
# The first compilation builds the C and C++ libraries.
FIRST_SECONDS, USUAL_FIRST_SECONDS, COMPILE_SECONDS = 900, 60, 20
# Each is nearly a megabyte, for the sake of the line numbers in it.
MOST_CACHED = 60
STACK_SIZE = 4 << 20
OPTIONS = (
    "-target wasm32-wasi -mexec-model=reactor -std=gnu++20 -O1 -gline-tables-only -w "
    "-fno-exceptions -fwrapv -fno-strict-aliasing -fno-strict-return -fno-sanitize=undefined "
    "-ffp-contract=off -Wno-c++11-narrowing -Wno-register "
    f"-Wl,-z,stack-size={STACK_SIZE} "
    # Assembly could read a file with .incbin.
    "-fno-gnu-inline-asm"
).split()
# A file that says the libraries are built. Rename it when OPTIONS need another build of them.
PREPARED = "prepared-with-lines"
# Our headers stand in for these, so an error is never blamed on their absence.
STOOD_IN_FOR = "windows.h", "stdafx.h", "pch.h"
# The entry's macros are still in force after it, so these names are long.
UNIT = """
namespace party {{ enum Method {{ {methods}, METHODS }}; enum {{ NUMBERS = {numbers} }}; }}
{includes}
#include "imgui.h"
#include "party_main.h"
#undef __has_include
#undef __has_include_next
#undef __has_embed
#line 1 "entry"
{source}

#line 1 "caller"
void party_call(ImDrawList* party_list, ImVec2 party_size, party_mouse party_pointer) {{
  ImVec2 party_corner, party_far_corner = party_size;
  float party_time = party_now();
  party_leave_stack_room();
  [[_Clang::__noinline__]] FX(
    party_list, party_corner, party_far_corner, party_size, party_pointer, party_time);
}}
"""
# A header that is missing is no error by itself, since the entry may need nothing from it.
INCLUDE = "#if __has_include(<{0}>)\n#include <{0}>\n#endif"
WARM_UP = "#include <vector>\nvoid FX(ImDrawList*,ImVec2,ImVec2,ImVec2,ImVec4,float){}"


class CompiledEntry(NamedTuple):
    module: bytes
    rewritten: Rewritten
    # The numbers that it reads from the table.
    slots: dict[int, NumberSlot]


class _Rejection(Exception):
    """Holds the compiler's report."""


def find_compiler() -> Path | None:
    zig = find_spec("ziglang")
    return (
        Path(zig.origin).with_name("zig") if zig and zig.origin and find_spec("wasmtime") else None
    )


def require_compiler() -> Path:
    if not (compiler := find_compiler()):
        raise missing_extra("C++ needs a compiler", "cpp")
    return compiler


def _folder() -> Path:
    """Return the cache folder of this copy of the compiler."""
    version = require_compiler().with_name("__init__.py").stat().st_mtime_ns
    return resources.cache_folder() / "cpp" / f"{version:x}"


def is_prepared() -> bool:
    return (_folder() / PREPARED).exists()


def _unit(rewritten: Rewritten, slots: dict[int, NumberSlot]) -> str:
    includes = "\n".join(INCLUDE.format(name) for name in dict(rewritten.includes))
    methods, numbers = ", ".join(METHODS), max(slots, default=0) + 1
    return UNIT.format(includes=includes, methods=methods, numbers=numbers, source=rewritten.text)


def _compile(unit: str, seconds: int) -> bytes:
    with tempfile.TemporaryDirectory(prefix="workbench-") as scratch:
        Path(scratch, "unit.cpp").write_text(unit, encoding="utf-8")
        # The user's environment could add folders to search for headers.
        environment = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        environment |= {
            "ZIG_GLOBAL_CACHE_DIR": str(_folder() / "zig"),
            "ZIG_LOCAL_CACHE_DIR": scratch,
        }
        command: list[str | Path] = [require_compiler(), "c++", *OPTIONS, "-I", asset("party")]
        command += "unit.cpp", "-o", "out.wasm"
        try:
            done = subprocess.run(
                command, cwd=scratch, env=environment, capture_output=True, timeout=seconds
            )
        except subprocess.TimeoutExpired:
            raise Refusal(Failure(f"the compiler was stopped after {seconds} s", None)) from None
        if done.returncode:
            raise _Rejection(done.stderr.decode(errors="replace"))
        return Path(scratch, "out.wasm").read_bytes()


def _has_header(name: str) -> bool:
    own = require_compiler().with_name("lib")
    folders = "include libcxx/include libc/include/wasm-wasi-musl libc/include/generic-musl".split()
    return any((each / name).is_file() for each in (asset("party"), *map(own.joinpath, folders)))


def _first_error(report: str, rewritten: Rewritten) -> Failure:
    """Pick the first error out of the compiler's report.

    An error within a header is put on the entry's line that led to it.
    """
    error = re.search(r"^(.*?)(?::\d+:\d+)?: (?:fatal )?error: (.*)", report, re.MULTILINE)
    if error is None:
        return Failure(
            f"the compiler failed: {report.strip()[-200:] or 'it ran out of memory'}", None
        )
    if error[1] == "caller":
        return Failure("expected void FX(ImDrawList*, ImVec2, ImVec2, ImVec2, ImVec4, float)", None)
    message = error[2][:500].replace(f"'{PREFIX}", "'")
    for name, line in rewritten.includes:
        if name.lower() not in STOOD_IN_FOR and not _has_header(name):
            cause = f"an entry can include only standard headers and ImGui's, so not {name}"
            return Failure(f"{cause}. Without it: {message}", line)
    place = re.search(r"^entry:(\d+):(\d+)", report[error.start() :], re.MULTILINE)
    if place is None:
        return Failure(message, None)
    return Failure(message, *rewritten.origin(int(place[1]), int(place[2])))


def _cached(source: str, slots: dict[int, NumberSlot]) -> CompiledEntry:
    rewritten, folder = rewrite(source, slots), _folder()
    unit = _unit(rewritten, slots)
    headers = b"".join(each.read_bytes() for each in sorted(asset("party").glob("*.h")))
    path = folder / f"{hashlib.sha256(f'{OPTIONS}{unit}'.encode() + headers).hexdigest()}.wasm"
    with suppress(FileNotFoundError):
        return CompiledEntry(path.read_bytes(), rewritten, slots)
    folder.mkdir(parents=True, exist_ok=True)
    if not is_prepared():
        _compile(_unit(rewrite(WARM_UP, {}), {}), FIRST_SECONDS)
        (folder / PREPARED).touch()
    write_atomic(path, module := _compile(unit, COMPILE_SECONDS))
    # Another process may be clearing them too.
    with suppress(FileNotFoundError):
        for old in sorted(folder.glob("*.wasm"), key=os.path.getmtime)[:-MOST_CACHED]:
            old.unlink()
    return CompiledEntry(module, rewritten, slots)


def compile_entry(source: str) -> CompiledEntry:
    """Compile with as many numbers in the table as the compiler will take."""
    if len(source) > LARGEST_ENTRY:
        raise Refusal(Failure(f"an entry may have {LARGEST_ENTRY:,} characters", None))
    slots = slots_in(source)
    with suppress(_Rejection):
        return _cached(source, slots)
    # Errors are taken from the text as it was written.
    try:
        as_written = _cached(source, {})
    except _Rejection as rejection:
        raise Refusal(_first_error(rejection.args[0], rewrite(source, {}))) from None
    # A zero may be a null pointer, which cannot be read from the table.
    with suppress(_Rejection):
        return _cached(source, {n: each for n, each in slots.items() if each.numeral.text != "0"})
    return as_written
