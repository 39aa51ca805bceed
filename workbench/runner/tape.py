"""All that it takes to repeat a run."""

import hashlib
from array import array
from dataclasses import dataclass, field, replace
from typing import Self

from workbench.console import Inputs, Launch
from workbench.console.kinds import LUA_SIZE_LIMIT
from workbench.files import read_bytes
from workbench.runner.operations import Step


def digest_of(launch: Launch) -> str:
    """Identify a program by its main file, whichever line ends that was saved with."""
    path = launch.path / "boot.lua" if launch.path.is_dir() else launch.path
    return hashlib.sha256(read_bytes(path, LUA_SIZE_LIMIT).replace(b"\r\n", b"\n")).hexdigest()


@dataclass
class Tape:
    """The launch, with the save data at the start. Then each frame's inputs and checksums."""

    launch: Launch
    digest: str
    inputs: list[Inputs] = field(default_factory=list)
    checksums: "array[int]" = field(default_factory=lambda: array("I"))
    # As in `Step`. Older recordings have none.
    parts: "array[int]" = field(default_factory=lambda: array("Q"))

    @classmethod
    def blank(cls, launch: Launch) -> Self:
        """The launch must be resolved."""
        return cls(launch, digest_of(launch))

    def __len__(self) -> int:
        return len(self.inputs)

    def append(self, inputs: Inputs, step: Step) -> None:
        # Most frames repeat the last one's inputs, and then share its object.
        repeated = self.inputs and self.inputs[-1] == inputs
        self.inputs.append(self.inputs[-1] if repeated else inputs)
        self.checksums.append(step.checksum)
        self.parts.append(step.parts)

    def truncate(self, length: int) -> None:
        del self.inputs[length:], self.checksums[length:], self.parts[length:]

    def shareable(self, saves_used: set[str]) -> "Tape":
        """Return a copy without the save data of other carts, which share the folder."""
        saves = {name: data for name, data in self.launch.saves.items() if name in saves_used}
        frames = self.inputs[:], self.checksums[:], self.parts[:]
        return Tape(replace(self.launch, saves=saves), self.digest, *frames)
