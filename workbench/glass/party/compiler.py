"""Compiles a C++ entry to WebAssembly. The compiler reads no file that the entry names."""

import hashlib
import os
import re
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path

from workbench import resources
from workbench.errors import WorkbenchError
from workbench.files import write_atomic
from workbench.glass.party.protocol import Failure, Refusal
from workbench.resources import asset

LARGEST_ENTRY = 64 << 10
# The first compilation builds the C and C++ libraries.
FIRST_SECONDS, USUAL_FIRST_SECONDS, COMPILE_SECONDS = 900, 60, 20
MOST_CACHED = 200
OPTIONS = (
    "-target wasm32-wasi -mexec-model=reactor -std=gnu++20 -O1 -s -w -fno-exceptions -fwrapv "
    "-fno-strict-aliasing -fno-strict-return -fno-sanitize=undefined -ffp-contract=off "
    "-Wno-c++11-narrowing -Wno-register -Wl,-z,stack-size=4194304 "
    # Assembly could read a file with .incbin.
    "-fno-gnu-inline-asm"
).split()
# A header with a plain name. Those of the standard library and our own are found, and no other.
PLAIN_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([a-z_]+(?:\.h)?)[>"]', re.MULTILINE)
# Any other way to name a file, however it is padded. It errs on the side of matching.
NAMES_A_FILE = re.compile(
    r"(?:#|%:)(?:(?>/\*.*?\*/)|[^A-Za-z0-9\n\\])*+(?:include|import|embed|\\)", re.DOTALL
)
SPLICE = re.compile(r"\\[^\S\n]*\n")
# The entry's macros are still in force after it, so these names are long.
UNIT = """{includes}
#include "imgui.h"
#include "party_main.h"
#undef __has_include
#undef __has_include_next
#undef __has_embed
#line 1 "entry"
{source}

#line 1 "caller"
void party_call(ImDrawList* party_list, ImVec2 party_size, ImVec4 party_mouse, float party_time) {{
  ImVec2 party_corner, party_far_corner = party_size;
  FX(party_list, party_corner, party_far_corner, party_size, party_mouse, party_time);
}}
"""
WARM_UP = "#include <vector>\nvoid FX(ImDrawList*,ImVec2,ImVec2,ImVec2,ImVec4,float){}"


def find_compiler() -> Path | None:
    zig = find_spec("ziglang")
    return (
        Path(zig.origin).with_name("zig") if zig and zig.origin and find_spec("wasmtime") else None
    )


def require_compiler() -> Path:
    if not (compiler := find_compiler()):
        raise WorkbenchError('C++ needs a compiler. To add it: pip install "pixel-workbench[cpp]"')
    return compiler


def _folder() -> Path:
    """Return the cache folder.

    A new compiler has its own folder, and new headers change the names of the modules in it.
    """
    version = require_compiler().with_name("__init__.py").stat().st_mtime_ns
    return resources.cache_folder() / "cpp" / f"{version:x}"


def is_prepared() -> bool:
    return (_folder() / "prepared").exists()


def _unit(source: str) -> str:
    if len(source) > LARGEST_ENTRY:
        raise Refusal(Failure(f"an entry may have {LARGEST_ENTRY:,} characters", None))
    source = source.replace("\r", "\n")
    headers, source = PLAIN_INCLUDE.findall(source), PLAIN_INCLUDE.sub("", source)
    spliced = SPLICE.sub("", source)
    if match := NAMES_A_FILE.search(spliced):
        line = spliced.count("\n", 0, match.start()) + 1
        raise Refusal(Failure("an entry can include only standard headers and ImGui's", line))
    includes = (f"#if __has_include(<{each}>)\n#include <{each}>\n#endif" for each in headers)
    return UNIT.format(includes="\n".join(includes), source=source)


def _compile(unit: str, seconds: int) -> bytes:
    with tempfile.TemporaryDirectory(prefix="workbench-") as scratch:
        Path(scratch, "unit.cpp").write_text(unit, encoding="utf-8")
        # Its own environment could add folders to search for headers.
        environment = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        environment |= {
            "ZIG_GLOBAL_CACHE_DIR": str(_folder() / "zig"),
            "ZIG_LOCAL_CACHE_DIR": scratch,
        }
        command: list[str | Path] = [
            require_compiler(),
            "c++",
            *OPTIONS,
            "-I",
            asset("party"),
            "unit.cpp",
            "-o",
            "out.wasm",
        ]
        try:
            done = subprocess.run(
                command, cwd=scratch, env=environment, capture_output=True, timeout=seconds
            )
        except subprocess.TimeoutExpired:
            raise Refusal(Failure(f"the compiler was stopped after {seconds} s", None)) from None
        if done.returncode:
            raise Refusal(_first_error(done.stderr.decode(errors="replace")))
        return Path(scratch, "out.wasm").read_bytes()


def _first_error(report: str) -> Failure:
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
    line = re.search(r"^entry:(\d+):", report[error.start() :], re.MULTILINE)
    return Failure(error[2][:500], int(line[1]) if line else None)


def compile_entry(source: str) -> bytes:
    unit, folder = _unit(source), _folder()
    headers = b"".join(each.read_bytes() for each in sorted(asset("party").glob("*.h")))
    path = folder / f"{hashlib.sha256(f'{OPTIONS}{unit}'.encode() + headers).hexdigest()}.wasm"
    if path.exists():
        return path.read_bytes()
    folder.mkdir(parents=True, exist_ok=True)
    if not is_prepared():
        _compile(_unit(WARM_UP), FIRST_SECONDS)
        (folder / "prepared").touch()
    write_atomic(path, module := _compile(unit, COMPILE_SECONDS))
    for old in sorted(folder.glob("*.wasm"), key=os.path.getmtime)[:-MOST_CACHED]:
        old.unlink(missing_ok=True)
    return module
