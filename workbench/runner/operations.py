"""What the child does to a machine. The parent passes one of these to `Machine.call`."""

import gc
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from workbench.console import Console, Inputs, Launch, SaveFiles, Step
from workbench.console.kinds import machine_of
from workbench.errors import WorkbenchError
from workbench.formats.cart import Cart
from workbench.formats.reach import OutsideProject
from workbench.pixels.image import IndexedImage

# The input ("eval", code) is the runner's own: a line typed at the prompt before this frame.
EVALUATE = "eval"
# A batch is cut short after this long, so that the parent can show progress and cancel.
SLICE_SECONDS = 0.02


class Slot:
    """A machine's place in the child."""

    console: Console
    launch: Launch
    # The save data and the carts that the parent knows of.
    told_saves: SaveFiles
    told_carts: set[Path]


class News(NamedTuple):
    """What a machine has read and saved. Its carts and files are those that are new."""

    sources: list[Path]
    files_read: list[Path]
    carts: dict[Path, Cart]
    saved: SaveFiles
    removed: list[str]
    saves_used: set[str]
    heap_bytes: int
    withheld: OutsideProject | None


def _builder(launch: Launch, debuggable: bool) -> Callable[[Launch], Console]:
    machine = machine_of(launch)
    name = f"{machine.debugger}:load" if debuggable and machine.debugger else machine.console
    return resolve_name(name)  # type: ignore[no-any-return]


def debugger_of(slot: Slot) -> Any:
    if not (name := machine_of(slot.launch).debugger):
        raise WorkbenchError("this works with PICO-8 carts only")
    return import_module(name)


def prepare(_slot: Slot, launch: Launch, debuggable: bool) -> None:
    # Importing numba makes a great many objects that never die. The collector skips them.
    gc.disable()
    try:
        if name := machine_of(launch).load_kernels:
            resolve_name(name)()
        _builder(launch, debuggable)
    finally:
        if not gc.get_freeze_count():
            gc.freeze()
        gc.enable()


def load(slot: Slot, launch: Launch, debuggable: bool) -> tuple[str, list[str], float]:
    """Return the machine's name, the names of its parts, and the seconds that loading took."""
    started = time.perf_counter()
    slot.console = _builder(launch, debuggable)(launch)
    slot.launch, slot.told_saves, slot.told_carts = launch, launch.saves, set()
    return slot.console.name, list(slot.console.parts()), time.perf_counter() - started


def unload(slot: Slot) -> None:
    vars(slot).clear()
    # A machine and its Lua state refer to each other.
    gc.collect()


def news(slot: Slot) -> News:
    console, told, saves = slot.console, slot.told_saves, slot.console.saves()
    carts = {path: cart for path, cart in console.carts.items() if path not in slot.told_carts}
    slot.told_saves, slot.told_carts = saves, set(console.carts)
    saved = {name: data for name, data in saves.items() if told.get(name, ...) != data}
    files = list(console.sources), list(console.files_read), carts
    changes = saved, [*told.keys() - saves], console.saves_used()
    return News(*files, *changes, console.heap_bytes(), console.withheld)


def after_prompt(slot: Slot, inputs: Inputs) -> Inputs:
    """Repeat what was typed at the prompt before a frame, and return its other inputs."""
    for event in inputs.events:
        if event[0] == EVALUATE:
            # A line that failed may have changed something first, so it is repeated too.
            with suppress(WorkbenchError):
                evaluate(slot, str(event[-1]))
    return inputs._replace(events=tuple(e for e in inputs.events if e[0] != EVALUATE))


def time_slice(
    slot: Slot, batch: Sequence[Inputs], seconds: float = SLICE_SECONDS
) -> Iterator[Inputs]:
    deadline = time.perf_counter() + seconds
    for inputs in batch:
        yield after_prompt(slot, inputs) if inputs.events else inputs
        if time.perf_counter() > deadline:
            return


def step(slot: Slot, batch: Sequence[Inputs], checked: bool) -> list[Step]:
    console, steps = slot.console, []
    for inputs in time_slice(slot, batch):
        started = time.perf_counter()
        frame = console.step(inputs)
        seconds, sums = time.perf_counter() - started, (0, 0)
        if checked:
            parts = bytes(zlib.crc32(each) & 255 for each in console.parts().values())
            sums = console.checksum(), int.from_bytes(parts, "little")
        steps.append(Step(frame, seconds, *sums))
        if frame.ended:
            break
    return steps


def skip(slot: Slot, batch: Sequence[Inputs]) -> list[int]:
    checksums = []
    for inputs in time_slice(slot, batch):
        slot.console.skip(inputs)
        checksums.append(slot.console.checksum())
    return checksums


def images(slot: Slot) -> dict[str, IndexedImage]:
    return slot.console.images()


def answer(slot: Slot, question: object) -> Any:
    return debugger_of(slot).answer(slot.console, question)


def evaluate(slot: Slot, code: str, as_values: bool = False) -> Any:
    return debugger_of(slot).evaluate(slot.console, code, as_values)
