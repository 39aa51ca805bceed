"""All that it takes to repeat a run."""

from array import array
from dataclasses import dataclass, field, replace
from typing import Self

from workbench.console import Inputs, Launch, Step
from workbench.console.kinds import digest_of, machine_of

CORRECTED = (
    "The recording was made before corrections to the console, listed in CHANGELOG.md, which can "
    "change how its inputs play out"
)
NAMES_SHOWN = 3


@dataclass
class Tape:
    """The launch, with the save data at the start. Then each frame's inputs and checksums."""

    launch: Launch
    digest: str
    inputs: list[Inputs] = field(default_factory=list)
    checksums: "array[int]" = field(default_factory=lambda: array("I"))
    # As in `Step`. Older recordings have none.
    parts: "array[int]" = field(default_factory=lambda: array("Q"))
    # The revision of the machine that made it, if that may be an earlier one.
    revision: int | None = field(default=None, compare=False)

    @classmethod
    def blank(cls, launch: Launch) -> Self:
        """Return a tape with no frames, for a launch that `resolve` has filled in."""
        return cls(launch, digest_of(launch))

    @property
    def predates_corrections(self) -> bool:
        """Tell whether a replay may differ because the machine has been corrected since."""
        return self.revision not in (None, machine_of(self.launch).revision)

    @property
    def disclosure(self) -> str:
        """Say what the tape holds that its owner may not want to share, or nothing."""
        saved = sorted(name for name, data in self.launch.saves.items() if data is not None)
        parts = []
        if not machine_of(self.launch).has_files:
            parts += ["your save data"] * bool(saved)
        elif names := [name.removeprefix("files/") for name in saved if name.startswith("files/")]:
            more = f" and {len(names) - NAMES_SHOWN} more" * (len(names) > NAMES_SHOWN)
            parts.append(f"the program's saved files ({', '.join(names[:NAMES_SHOWN])}{more})")
        if any(event[0] == "clipboard" for inputs in self.inputs for event in inputs.events):
            parts.append("the text that you pasted")
        return f"the recording carries {' and '.join(parts)}" if parts else ""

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
