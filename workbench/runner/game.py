"""Plays a cart from Python, for tests and tools."""

import os
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.console import Fault, Frame, Inputs, Launch
from workbench.console.debugging import Place, ReadMemory
from workbench.console.kinds import resolve
from workbench.errors import WorkbenchError
from workbench.pixels.image import IndexedImage
from workbench.recordings.history import History
from workbench.recordings.tape import Tape
from workbench.runner.debug.stepping import Stepper
from workbench.runner.debug.writes import Write, earlier_write, last_write
from workbench.runner.process import BATCH, Runner
from workbench.runner.run import Run

# 2024-01-01 00:00 UTC.
FIXED_DATE = 1_704_067_200


class CartError(WorkbenchError):
    """The program has a mistake. `path` and `line` say where, if that is known."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(str(fault))
        self.fault = fault
        self.path = fault.where.path if fault.where else None
        self.line = fault.where.line if fault.where else None


class Game:
    """A run with no save data. `frame` counts the frames that lead up to the present state."""

    def __init__(self, launch: Launch) -> None:
        tape, self.frame = Tape.blank(resolve(launch)), 0
        self._runner = Runner()
        try:
            self._run = Run(self._runner, History(tape), None)
        except BaseException as error:
            self._runner.close()
            if (fault := Fault.located(str(error), [tape.launch.path])).where:
                raise CartError(fault) from None
            raise
        self._stepper = Stepper(self._run)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._runner.close()

    def step(self, frames: int = 1, buttons: int = 0) -> None:
        """Run new frames with these buttons held, in place of any later ones. An error raises."""
        run, end = self._run, self.frame + frames
        while self.frame < end and not self.ended:
            run.cut(self.frame)
            run.add(run.play([Inputs(buttons)] * min(end - self.frame, BATCH)))
            self.frame = len(run.history)
        if self.ended and run.history.ending and run.history.ending.fault:
            raise CartError(run.history.ending.fault)

    def seek(self, frame: int) -> None:
        """Go back, or forward again, to the state after this many frames."""
        if not 0 <= frame <= len(self._run.history):
            raise WorkbenchError(
                f"expected a frame of 0 to {len(self._run.history)}, found {frame}"
            )
        self._run.seek(frame)
        self.frame = frame

    def eval(self, code: str) -> Any:
        """Run an expression or a statement in the cart. A table comes back as a list or a dict."""
        return self._run.evaluate(code, self.frame, as_values=True)

    def last_write(self, target: str | int, before: Write | None = None) -> Write | None:
        """Find the last change to a variable, a field or a byte of RAM, or None if it has had none.

        To go further back, pass the last answer as `before`.
        """
        if before:
            return earlier_write(self._stepper, before)
        return last_write(self._stepper, target, Place(self.frame - 1))

    def peek(self, address: int, length: int = 1) -> bytes:
        if not 0 <= address <= address + length <= 0x10000:
            raise WorkbenchError(f"expected bytes within 64 KiB, found {length} from {address:#x}")
        return bytes(self._run.ask(ReadMemory(), self.frame).ram[address : address + length])

    @property
    def ended(self) -> bool:
        return self._run.history.ending is not None and self.frame == len(self._run.history)

    @property
    def log(self) -> list[str]:
        """The last 5,000 lines that the program has printed."""
        lines = self._run.history.log
        return [line.text for frame, line in lines if frame < self.frame and not line.notice]

    @property
    def screen(self) -> NDArray[np.uint8]:
        """The colours on show, indexed `[y, x]`."""
        return self._shown().pixels

    @property
    def image(self) -> IndexedImage:
        return self._shown().image()

    @property
    def cpu(self) -> float:
        """The estimated share of its cycles that the last frame took."""
        return self._run.history.cpu[self.frame - 1] if self.frame else 0.0

    def _shown(self) -> Frame:
        if not self.frame:
            raise WorkbenchError("there is no picture before the first step")
        (still,) = self._run.stills(self.frame - 1, self.frame)
        return self._run.history.frame(self.frame - 1, still)


def play(path: str | os.PathLike[str], seed: int = 0) -> Game:
    """Load a cart or a Riko4 program. Use it in a `with` block, which ends its processes."""
    return Game(Launch(Path(path), seed, FIXED_DATE))
