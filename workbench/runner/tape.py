"""All that it takes to repeat a run, and the machines that do so."""

import hashlib
from array import array
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import Self

from workbench.console import Inputs, Kind, Launch
from workbench.console.kinds import LUA_SIZE_LIMIT, resolve
from workbench.files import read_bytes
from workbench.formats.cart import Cart
from workbench.progress import Report, unreported
from workbench.runner.process import Runner
from workbench.runner.saves import SaveFiles, Scratch, read_saves, save_folder


def digest_of(launch: Launch) -> str:
    """Identify a program by its main file, whichever line ends that was saved with."""
    path = launch.path / "boot.lua" if launch.path.is_dir() else launch.path
    return hashlib.sha256(read_bytes(path, LUA_SIZE_LIMIT).replace(b"\r\n", b"\n")).hexdigest()


@dataclass
class Tape:
    """`saves` is the save data at the start. Each frame has its inputs and then its checksum."""

    launch: Launch
    digest: str
    saves: SaveFiles = field(default_factory=dict)
    inputs: list[Inputs] = field(default_factory=list)
    checksums: "array[int]" = field(default_factory=lambda: array("I"))
    # The carts as the first run read them. Replays run these, whatever is on disk by then.
    carts: dict[Path, Cart] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        self.carts |= self.launch.carts

    @classmethod
    def blank(cls, launch: Launch, with_saves: bool) -> Self:
        launch = resolve(launch)
        return cls(launch, digest_of(launch), read_saves(save_folder(launch)) if with_saves else {})

    def rewound(self) -> "Tape":
        """Return an empty tape with the same start, for the program as it is on disk now."""
        return Tape(self.launch, digest_of(self.launch), self.saves)

    def __len__(self) -> int:
        return len(self.inputs)

    def append(self, inputs: Inputs, checksum: int) -> None:
        # Most frames repeat the last one's inputs, and then share its object.
        repeated = self.inputs and self.inputs[-1] == inputs
        self.inputs.append(self.inputs[-1] if repeated else inputs)
        self.checksums.append(checksum)

    def truncate(self, length: int) -> None:
        del self.inputs[length:], self.checksums[length:]


class Saving(Enum):
    """What becomes of the data that a machine saves."""

    # A first run works in the real folder.
    NOW = auto()
    # A replay works in a scratch copy of the tape's save data, and may go live afterwards.
    LATER = auto()
    NEVER = auto()


class Player:
    """A machine at the start of a tape."""

    def __init__(
        self, runner: Runner, tape: Tape, saving: Saving, instrumented: bool = False
    ) -> None:
        self.tape = tape
        self.instrumented = instrumented
        # The first frame whose checksum was not the tape's.
        self.divergence: int | None = None
        self._scratch = None
        folder = save_folder(tape.launch) if saving is Saving.NOW else None
        if saving is Saving.LATER or (saving is Saving.NEVER and tape.saves):
            self._scratch = Scratch(tape.saves)
            folder = self._scratch.path
        try:
            launch = replace(tape.launch, saves=folder, write_saves=saving is not Saving.NEVER)
            self.machine = runner.load(replace(launch, carts=tape.carts), instrumented)
            tape.carts |= self.machine.call("carts")
        except BaseException:
            if self._scratch:
                self._scratch.close()
            raise

    def advance(self, position: int, report: Report = unreported) -> None:
        """Replay the tape until this many frames have run. Cancelling leaves the machine usable."""
        start = self.machine.position
        for frame, checksum in enumerate(
            self.machine.skip(self.tape.inputs[start:position]), start
        ):
            self.check(frame, checksum)
            if frame + 1 == self.machine.position:
                report(frame + 1 - start, position - start)

    def check(self, frame: int, checksum: int) -> None:
        expected = self.tape.checksums
        if self.divergence is None and frame < len(expected) and checksum != expected[frame]:
            self.divergence = frame

    def go_live(self) -> None:
        """The replay is over, and what the program saves from here on is kept."""
        if self._scratch and not self._scratch.target:
            self._scratch.mirror_to(save_folder(self.tape.launch))

    def follow_sources(self) -> None:
        """A cart can load others, which then count among its sources."""
        if (sources := self.machine.call("sources")) != self.machine.sources:
            self.machine.sources = sources
            self.tape.carts |= self.machine.call("carts")

    def publish_saves(self) -> None:
        if self._scratch:
            self._scratch.publish()

    def used_saves(self) -> SaveFiles:
        """Return the tape's save data without that of other carts, which share the folder."""
        if self.tape.launch.kind != Kind.PICO8:
            return self.tape.saves
        names = self.machine.call("save_names")
        return {name: data for name, data in self.tape.saves.items() if name in names}

    def close(self) -> None:
        try:
            self.machine.close()
        finally:
            if self._scratch:
                self._scratch.close()
