"""The Lua half of the machine. Each file takes the table of those before it, and adds itself.

A program can change the methods of strings, so these files call `string.find(s)`, never `s:find`.
"""

from pathlib import Path
from typing import Any

from workbench.machines.riko4.kernels import KERNELS, layout
from workbench.machines.sandbox import LuaValue, Sandbox

FOLDER = Path(__file__).parent
COMMON = (
    "checks",
    "scheduler",
    "dates",
    "clock",
    "rewrite",
    "loader",
    "globals",
    "gpu",
    "images",
    "files",
)
BY_PROFILE = {"wiki": ("io", "wiki"), "today": ("fs", "speaker", "launcher", "today")}


def start(sandbox: Sandbox, profile: str, **settings: object) -> LuaValue:
    """Return the table of functions that drive the machine: `load`, `frame` and `images`."""
    constants = {name: value for name, value in vars(layout).items() if name.isupper()}
    riko = sandbox.table(
        kernels=sandbox.bind(KERNELS),
        layout=sandbox.table(**constants),
        order=sandbox.key_order(lowest_index=0),
        is_wiki=profile == "wiki",
        **settings,
    )
    for name in (*COMMON, *BY_PROFILE[profile]):
        riko[name.encode()] = sandbox.run(FOLDER / f"{name}.lua", riko)
    return riko[profile.encode()]


def values(sequence: LuaValue) -> list[Any]:
    return [sequence[index + 1] for index in range(len(sequence))]
