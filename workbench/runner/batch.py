"""Runs a program with no display, as fast as it goes."""

import itertools
import re
import time
from array import array
from collections.abc import Iterable, Iterator

import numpy as np

from workbench.console import Frame, Inputs, Step
from workbench.errors import WorkbenchError
from workbench.recordings.tape import Tape
from workbench.runner.process import Machine
from workbench.runner.run import SAVE_SECONDS
from workbench.saves.keeper import Keeper


def parse_buttons(text: str) -> dict[int, int]:
    """Read frame:mask pairs, such as `30:32,31:0`. A mask may be written 0x20 or 0b100000."""
    masks: dict[int, int] = {}
    for pair in filter(None, map(str.strip, text.lower().split(","))):
        match = re.fullmatch(r"(\d{1,9})\s*:\s*(0x[\da-f]{1,16}|0b[01]{1,64}|\d{1,19})", pair, re.A)
        if not match:
            raise WorkbenchError(f"expected frame:mask pairs such as 30:32,31:0, found {pair!r}")
        if int(match[1]) in masks:
            raise WorkbenchError(f"expected one button mask for frame {match[1]}, found two")
        masks[int(match[1])] = int(match[2], 10 if match[2].isdigit() else 0)
    return masks


def held_buttons(masks: dict[int, int]) -> Iterator[Inputs]:
    """Yield inputs without end. Each mask is held from its frame until the next one's."""
    inputs = Inputs()
    for frame in itertools.count():
        if frame in masks:
            inputs = Inputs(masks[frame])
        yield inputs


class Batch:
    """Plays a machine without keeping its past, and compares it with a tape if that has frames."""

    def __init__(
        self, machine: Machine, expected: Tape, record: bool, keeper: Keeper | None
    ) -> None:
        self.machine, self._expected, self._keeper = machine, expected, keeper
        self.recorded = Tape(expected.launch, expected.digest) if record else None
        # The first frame that is not the tape's, and a phrase for what differs in it.
        self.divergence: tuple[int, str] | None = None
        self._seconds, self._cpu = array("d"), array("d")

    @property
    def frames(self) -> int:
        return len(self._seconds)

    def play(self, inputs: Iterable[Inputs]) -> Iterator[Frame]:
        to_machine, to_tape = itertools.tee(inputs)
        checked, stored_at = bool(self._expected) or self.recorded is not None, time.perf_counter()
        for step, given in zip(self.machine.play(to_machine, checked), to_tape, strict=False):
            self.divergence = self.divergence or self._difference(step)
            self._seconds.append(step.seconds)
            self._cpu.append(step.frame.cpu)
            if self.recorded is not None:
                self.recorded.append(given, step)
            if self._keeper and time.perf_counter() > stored_at + SAVE_SECONDS:
                stored_at = time.perf_counter()
                self.catch_up()
            yield step.frame

    def catch_up(self) -> None:
        self.machine.catch_up()
        if self._keeper:
            self._keeper.store(self.machine.saves)

    def stats(self) -> dict[str, float]:
        """Return the figures of `--stats`.

        Times are the machine's own. Loading includes the first frame.
        """
        later = np.array(self._seconds[1:] or [0.0]) * 1000
        return {
            "frames": self.frames,
            "load_ms": round((self.machine.load_seconds + self._seconds[0]) * 1000, 3),
            "mean_ms": round(float(later.mean()), 5),
            "p99_ms": round(float(np.percentile(later, 99)), 5),
            "mean_cpu": round(sum(self._cpu) / self.frames, 4),
            "peak_cpu": round(max(self._cpu), 4),
        }

    def _difference(self, step: Step) -> tuple[int, str] | None:
        frame, tape = self.frames, self._expected
        if frame >= len(tape) or step.checksum == tape.checksums[frame]:
            return None
        bits = step.parts ^ tape.parts[frame] if frame < len(tape.parts) else 0
        changed = bits.to_bytes(8, "little")
        names = [name for name, byte in zip(self.machine.parts, changed, strict=False) if byte]
        return frame, " and ".join(names) or "the machine's memory"
