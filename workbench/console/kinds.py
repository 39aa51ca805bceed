"""The table of machines, and which of them runs a file."""

import hashlib
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.console.contract import Kind, Launch
from workbench.errors import WorkbenchError, about
from workbench.files import read_bytes
from workbench.formats.cart import CART_SUFFIXES
from workbench.resources import user_folders

LUA_SIZE_LIMIT = 16 << 20
# Where a Riko4 program's folder appears when it lies outside the system's.
MOUNT = "program"

# Each alternative also matches unfinished text, so that a search never goes back over the file.
COMMENT_OR_STRING = re.compile(
    rb"""(?:--)?\[(=*)\[.*?(?:\]\1\]|\Z) | --[^\r\n]*
       | "(?:\\.|[^"\\\r\n])*+"? | '(?:\\.|[^'\\\r\n])*+'?""",
    re.DOTALL | re.VERBOSE,
)
ONLY_RIKO4 = re.compile(
    rb"(?<![\w.])(?:gpu\.\w|image\.(?:create|new)Image|io\.open|os\.clock|coroutine\.yield)"
)
ONLY_PICO8 = re.compile(
    rb"""\b_(?:init|update|update60|draw)\b | [-+*/%!]= | \? | \#include\b | pico-8\ cartridge
       | (?<![a-z_.:])(?:cls|flip|pset|s?spr|btnp?|(?:circ|rect|oval)(?:fill)?|line|pal|sfx|music
                        |poke|peek|printh|rnd|flr|cartdata)\s*[({]""",
    re.VERBOSE,
)


def is_system(folder: Path) -> bool:
    """Tell whether this is a Riko4 `scripts` folder, whatever it is called."""
    return all(os.path.isfile(folder / name) for name in ("boot.lua", "shell.lua"))  # noqa: PTH113


def find_system(path: Path) -> Path | None:
    """Return the `scripts` folder that the path is, lies in, or holds as a checkout does."""
    path = Path(os.path.realpath(path))
    return next(filter(is_system, (path, path / "scripts", *path.parents)), None)


def is_pico8_code(source: bytes) -> bool:
    code = COMMENT_OR_STRING.sub(b"()", source)
    return not ONLY_RIKO4.search(code) and bool(ONLY_PICO8.search(code))


def _shared_saves(_launch: Launch) -> Path:
    """Return the save folder, which all carts share, as on PICO-8."""
    return user_folders.user_data_path / "cartdata"


def files_root(launch: Launch) -> Path:
    """Return the folder whose files a Riko4 program sees."""
    in_system = launch.system and launch.path.is_relative_to(launch.system)
    return launch.system if launch.system and in_system else launch.path.resolve().parent


def original_of(launch: Launch, place: Sequence[str]) -> Path:
    """Return the user's file at a path on a Riko4's disk."""
    if launch.system and not (place[0] == MOUNT and files_root(launch) != launch.system):
        return launch.system.joinpath(*place)
    return files_root(launch).joinpath(*place[bool(launch.system) :])


def overlay_folder(launch: Launch) -> Path:
    root = files_root(launch)
    name = f"{root.name[:40]}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:12]}"
    return user_folders.user_data_path / "riko4" / name


@dataclass(frozen=True)
class MachineType:
    title: str
    suffixes: tuple[str, ...]
    # Whether it takes a file that has one of its suffixes, given the `scripts` folder round it.
    takes: Callable[[Path, Path | None], bool]
    # Its `Console`, as module:class, and the module of its debugger if it has one.
    console: str
    debugger: str
    # Where a launch's save data is.
    save_folder: Callable[[Launch], Path]
    # A function, as module:name, that loads its kernels sooner than importing it would.
    load_kernels: str = ""
    # Goes up when a correction to the machine may change how an older recording plays.
    revision: int = 1
    # Whether keys reach it as a gamepad's buttons. Otherwise it gets them as they are typed.
    has_buttons: bool = False
    # Whether its frames have a budget of cycles. Otherwise the user chooses a refresh rate.
    counts_cycles: bool = False
    # Whether it runs under an OS of the user's, in a `scripts` folder.
    needs_system: bool = False
    # Whether its save data is files of the program's choosing, laid over the user's own.
    has_files: bool = False


def _is_cart(path: Path, system: Path | None) -> bool:
    if path.suffix.lower() != ".lua":
        return True
    return not system and is_pico8_code(read_bytes(path, LUA_SIZE_LIMIT))


_RIKO4 = "workbench.machines.riko4.machine:Riko4"
# A file goes to the first machine that takes it.
MACHINES = {
    Kind.PICO8: MachineType(
        "PICO-8",
        (*CART_SUFFIXES, ".png", ".rom", ".lua"),
        _is_cart,
        "workbench.machines.pico8.machine:Pico8",
        "workbench.machines.pico8.debug",
        _shared_saves,
        load_kernels="workbench.machines.pico8.first_start:load_kernels",
        revision=3,
        has_buttons=True,
        counts_cycles=True,
    ),
    Kind.WIKI: MachineType(
        "Riko4 (wiki)",
        (".lua",),
        lambda _, system: not system,
        _RIKO4,
        "",
        overlay_folder,
        has_files=True,
    ),
    Kind.RIKO4: MachineType(
        "Riko4 (today)",
        (".lua", ".rlua"),
        lambda *_: True,
        _RIKO4,
        "",
        overlay_folder,
        needs_system=True,
        has_files=True,
    ),
}


def machine_of(launch: Launch) -> MachineType:
    """Return the table's row for a launch that `resolve` has filled in."""
    assert launch.kind is not None
    return MACHINES[launch.kind]


def save_folder(launch: Launch) -> Path:
    return machine_of(launch).save_folder(launch)


def digest_of(launch: Launch) -> str:
    """Identify a program by its main file, whichever line ends that was saved with."""
    path = launch.path / "boot.lua" if launch.path.is_dir() else launch.path
    return hashlib.sha256(read_bytes(path, LUA_SIZE_LIMIT).replace(b"\r\n", b"\n")).hexdigest()


def detect(path: Path, system: Path | None) -> Kind:
    named = () if path.is_dir() else MACHINES.items()
    for kind, machine in named:
        if path.name.lower().endswith(machine.suffixes) and machine.takes(path, system):
            return kind
    if system or path.is_dir():
        return next(kind for kind, machine in MACHINES.items() if machine.needs_system)
    raise WorkbenchError(
        "expected a cart (.p8, .p8.png, .p8.rom), a Lua program (.lua, .rlua) "
        "or Riko4's scripts folder"
    )


def resolve(launch: Launch) -> Launch:
    """Fill in `kind` and `system`, and make the paths absolute."""
    with about(launch.path):
        launch.path.stat()
        path = launch.path.absolute()
        system = find_system(launch.system or path)
        if launch.system and not system:
            raise WorkbenchError(f"expected boot.lua and shell.lua in {launch.system}")
        kind = launch.kind or detect(path, system)
        if not MACHINES[kind].needs_system:
            return replace(launch, path=path, kind=kind, system=None)
        if system is None:
            raise WorkbenchError(
                "today's Riko4 needs its scripts folder, which holds boot.lua and shell.lua: "
                "open that folder or a program in it, or name it with --system"
            )
        path = system if path.is_dir() else path.resolve()
        return replace(launch, path=path, kind=kind, system=system)
