"""A Riko4 with a program in it: the wiki's console, or today's native layer under the user's OS."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from zlib_ng import zlib_ng

from workbench.console import SAMPLE_RATE, Fault, Frame, Inputs, Launch, SaveFiles
from workbench.console.kinds import MOUNT, overlay_folder
from workbench.errors import WorkbenchError, about
from workbench.formats.reach import OutsideProject
from workbench.machines.riko4 import runtime
from workbench.machines.riko4.buttons import key_events
from workbench.machines.riko4.disk import Disk, spell
from workbench.machines.riko4.faults import StackLevel, explain
from workbench.machines.riko4.kernels import layout
from workbench.machines.riko4.kernels.ticks import TICKS_A_SECOND, ticker
from workbench.machines.riko4.overlay import DiskPath, Overlay
from workbench.machines.riko4.services import Log, services
from workbench.machines.riko4.speaker import SoundChip
from workbench.machines.sandbox import LuaValue, Sandbox
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import RIKO4, Palette

# Well inside the deadline at which the runner ends the process, and so can name no line.
LONGEST_FRAME_SECONDS = 5.0


class Edition(NamedTuple):
    key: str
    width: int
    height: int
    colours: str
    needs: tuple[DiskPath, ...] = ()


WIKI = Edition("wiki", 340, 200, "0-15")
TODAY = Edition("today", 320, 180, "1-16", (("boot.lua",), ("shell.lua",)))


def pack(palette: Palette) -> NDArray[np.int32]:
    return palette.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)


def unpack(colours: NDArray[np.int32]) -> Palette:
    return colours.astype(">u4").view(np.uint8).reshape(-1, 4)[:, 1:].copy()


def mount(launch: Launch, log: Log) -> tuple[Disk, DiskPath]:
    """Return the program's disk and its place on it, which is the root for the shell alone."""
    path = launch.path.resolve(strict=True)
    root = launch.system.resolve() if launch.system else path.parent
    overlay = Overlay(launch.saves, overlay_folder(launch))
    if path.is_relative_to(root):
        return Disk(root, overlay, {}, path, log.notice), path.relative_to(root).parts
    return Disk(root, overlay, {MOUNT: path.parent}, path, log.notice), (MOUNT, path.name)


def check_text(source: bytes) -> None:
    if not source.strip():
        raise WorkbenchError("expected a Lua program, found an empty file")
    if source.startswith(b"\x1b"):
        raise WorkbenchError("expected Lua source, found bytecode, which is never loaded")
    if b"\0" in source[:8]:
        raise WorkbenchError("expected Lua source in UTF-8, found UTF-16 or binary data")


class Riko4:
    """A `Console`.

    Takes a launch as `kinds.resolve` leaves it. Without a `system` the profile is the wiki.
    """

    def __init__(self, launch: Launch) -> None:
        profile = TODAY if launch.system else WIKI
        self.name = f"Riko4 ({profile.key})"
        self._launch = launch
        self.carts: dict[Path, object] = {}
        self._log = Log()
        with about(launch.path):
            self._disk, self._program = mount(launch, self._log)
            for place in filter(self._disk.was_deleted, (self._program, *profile.needs)):
                raise WorkbenchError(
                    f"a program deleted {place[-1]} in its overlay; "
                    f"to get it back, remove {self._disk.overlay.folder}/overlay.json"
                )
            if launch.system and self._program and launch.path.suffix != launch.path.suffix.lower():
                raise WorkbenchError("Riko4's shell needs the extension in lower case: rename it")
            if self._program:
                check_text(self._disk.read(self._program))
        self.sources: tuple[Path, ...] = (launch.path,) if self._program else ()

        self._log.notice(
            f"{self.name}: {profile.width}x{profile.height}, colours {profile.colours}, "
            f"{launch.refresh_rate} Hz"
        )
        if self._program in self._disk.overlay.entries:
            self._log.notice(f"Running the copy of {launch.path.name} that is in the overlay.")
        self._speaker = SoundChip()
        self._frame = self._buttons = 0
        self._ended = False
        self._fault: Fault | None = None

        self._front = np.zeros((profile.height, profile.width), np.uint8)
        self._gpu = np.zeros(layout.SCREEN + self._front.size, np.int32)
        self._gpu[[layout.WIDTH, layout.HEIGHT]] = profile.width, profile.height
        self._gpu[layout.PALETTE :][: layout.COLOURS] = pack(RIKO4)

        self._sandbox = sandbox = Sandbox()
        self._lua = runtime.start(
            sandbox,
            profile.key,
            services=sandbox.table(**services(self._disk, self._speaker, self._log)),
            gpu_memory=sandbox.pointer(self._gpu, "int32_t*"),
            front=sandbox.pointer(self._front),
            program=spell(self._program) if self._program else None,
            rate=launch.refresh_rate,
            ticks=sandbox.pointer(ticker(), "int32_t*"),
            ticks_a_second=TICKS_A_SECOND,
            longest_frame=LONGEST_FRAME_SECONDS,
            seed=launch.seed % 2**32,
            date=launch.date,
            utc_offset=launch.utc_offset,
        )
        if failure := self._lua[b"load"]():
            raise WorkbenchError(str(self._explain(failure)))

    @property
    def files_read(self) -> list[Path]:
        return [*self.sources, *self._disk.files_read]

    @property
    def withheld(self) -> OutsideProject | None:
        return self._disk.withheld

    def step(self, inputs: Inputs) -> Frame:
        audio = self._advance(inputs)
        inks = self._gpu[layout.INKS :][: self._gpu[layout.INK_COUNT]]
        return Frame(
            self._front.copy(),
            unpack(inks),
            audio,
            self._launch.refresh_rate,
            log=self._log.take(),
            ended=self._ended,
            fault=self._fault,
        )

    def skip(self, inputs: Inputs) -> None:
        self._advance(inputs)
        self._log.take()

    def checksum(self) -> int:
        return zlib_ng.crc32(self._front.data, zlib_ng.crc32(self._gpu.data))

    def images(self) -> dict[str, IndexedImage]:
        palette = unpack(self._gpu[layout.PALETTE :][: layout.COLOURS])
        images = {}
        for number, width, height, plane in map(
            runtime.values, runtime.values(self._lua[b"images"]())
        ):
            slots = np.frombuffer(plane, np.uint8).reshape(height, width)
            mask = slots == layout.CLEAR
            image = IndexedImage(np.where(mask, np.uint8(0), slots), palette, mask)
            images[f"image {number} ({width}x{height})"] = image
        return images

    def parts(self) -> dict[str, memoryview]:
        state, drawn = self._gpu[: layout.SCREEN], self._gpu[layout.SCREEN :]
        return {
            "the screen": self._front.data,
            "the picture being drawn": drawn.data,
            "the draw state": state.data,
        }

    def saves(self) -> SaveFiles:
        return self._disk.overlay.saves()

    def saves_used(self) -> set[str]:
        return set(self._launch.saves)

    def heap_bytes(self) -> int:
        return self._sandbox.heap_bytes()

    def _advance(self, inputs: Inputs) -> NDArray[np.int16]:
        rate, frame = self._launch.refresh_rate, self._frame
        if not self._ended:
            self._run(inputs)
        self._frame += 1
        return self._speaker.render((frame + 1) * SAMPLE_RATE // rate - frame * SAMPLE_RATE // rate)

    def _run(self, inputs: Inputs) -> None:
        events = [
            [value.encode(errors="replace") if isinstance(value, str) else value for value in event]
            for event in (*key_events(self._buttons, inputs.buttons), *inputs.events)
        ]
        self._buttons = inputs.buttons
        queued = self._sandbox.lua.table_from(events, recursive=True) if events else None
        self._ended, failure = self._lua[b"frame"](self._frame, queued)
        if self._ended:
            self._speaker = SoundChip()
        if failure:
            self._fault = self._explain(failure)

    def _explain(self, failure: LuaValue) -> Fault:
        calls = [StackLevel(*runtime.values(call)) for call in runtime.values(failure[b"calls"])]
        return explain(failure[b"message"], calls, self._disk, self._program)
