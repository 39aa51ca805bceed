"""Adds the drawing and memory functions to a cart's globals."""

from pathlib import Path

from workbench.kernels import Kernel
from workbench.machines.pico8.graphics.font import default_font
from workbench.machines.pico8.graphics.kernels import memory, shapes, sprites, state, text
from workbench.machines.pico8.graphics.kernels.layout import ABSENT
from workbench.machines.pico8.graphics.kernels.scan import Bytes
from workbench.machines.pico8.graphics.kernels.typesetting import JOB_FIELDS
from workbench.machines.sandbox import LuaValue, Sandbox

KERNELS = [
    value
    for module in (memory, state, shapes, sprites, text)
    for value in vars(module).values()
    if isinstance(value, Kernel)
]


def install(sandbox: Sandbox, ram: Bytes, rt: LuaValue, api: LuaValue) -> None:
    """Add the functions to `api`.

    Kernels that write are looked up in `rt.kernels` at each call, so a tracer can swap them.
    """
    rt[b"kernels"] = sandbox.bind(KERNELS)
    folder = Path(__file__).parent
    arguments = sandbox.run(folder / "arguments.lua", rt, ABSENT)
    shared = (api, rt, sandbox.pointer(ram), arguments)
    sandbox.run(folder / "memory.lua", *shared)
    sandbox.run(folder / "drawing.lua", *shared)
    sandbox.run(folder / "print.lua", *shared, sandbox.pointer(default_font()), JOB_FIELDS)
