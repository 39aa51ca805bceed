"""Plays a cart from Python, for tests and tools."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from workbench.console import Fault, Inputs, Launch, SourceLine
from workbench.console.debugging import (
    SIZE,
    Bits,
    Breakpoint,
    DescribeStop,
    Evaluate,
    Mention,
    Place,
    ReadMemory,
    Stack,
)
from workbench.console.kinds import machine_of, resolve
from workbench.errors import WorkbenchError, about
from workbench.pixels.image import IndexedImage
from workbench.recordings.history import History
from workbench.recordings.replay_files import for_program, read_recording
from workbench.recordings.tape import Tape
from workbench.runner.debug.breakpoints import landing, outlines_of
from workbench.runner.debug.debuggee import Debuggee, Reason, Stopped
from workbench.runner.debug.replayer import LONGEST_SEARCH
from workbench.runner.debug.stepping import Stride
from workbench.runner.debug.writes import Write
from workbench.runner.process import BATCH, Runner
from workbench.runner.run import FindStop, Run
from workbench.runner.start_saves import GivenSaves, save_files

# 2024-01-01 00:00 UTC.
FIXED_DATE = 1_704_067_200
# How many new frames `run_to` plays, unless it is told.
RUN_TO_FRAMES = 3600


class CartError(WorkbenchError):
    """The program has a mistake. `path` and `line` say where, if that is known."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(str(fault))
        self.fault = fault
        self.path = fault.where.path if fault.where else None
        self.line = fault.where.line if fault.where else None


class Location(NamedTuple):
    """Where a cart is stopped: just before a statement, in a frame as the timeline counts it."""

    path: Path
    line: int
    function: str
    frame: int
    # Each function's name, and its path and line, innermost first.
    stack: Stack


class Game:
    """A run that writes no save data.

    `frame` counts the frames that have run, with the one in which the cart is stopped.
    """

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
        self._debuggee = Debuggee(self._run)
        self._stopped: Stopped | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._runner.close()

    def step(self, frames: int = 1, buttons: int = 0) -> None:
        """Run new frames with these buttons held, in place of any later ones. An error raises."""
        end, self._stopped = self.frame + frames, None
        while self.frame < end and not self.ended:
            self._play([Inputs(buttons)] * min(end - self.frame, BATCH))
        self._raise_any_fault()

    def seek(self, frame: int) -> None:
        """Go back, or forward again, to the state after this many frames."""
        if not 0 <= frame <= (last := len(self._run.history)):
            raise WorkbenchError(f"expected a frame of 0 to {last}, found {frame}")
        self._run.seek(frame)
        self.frame, self._stopped = frame, None

    def run_to(
        self,
        line: int,
        path: str | os.PathLike[str] | None = None,
        condition: str = "",
        frames: int = RUN_TO_FRAMES,
        buttons: int = 0,
    ) -> Location:
        """Stop when the cart next comes to a line, as at a breakpoint.

        That may be in frames that have run already. After those, up to `frames` new ones are run.
        """
        point, debuggee = Breakpoint(self._landing(line, path), condition), self._cart()
        debuggee.set_probes([point], ())
        end = len(self._run.history) + frames
        stopped = debuggee.to_breakpoint(self._place)
        while stopped.reason is Reason.OUT_OF_FRAMES:
            self.frame, self._stopped = len(self._run.history), None
            problem = debuggee.survey and debuggee.survey.problems.get(point)
            if self.ended or self.frame >= end:
                self._raise_any_fault()
                place = f"{point.where.path.name}:{point.where.line}"
                cause = f"; its condition failed: {problem}" if problem else ""
                raise WorkbenchError(f"{place} was not reached by frame {self.frame:,}{cause}")
            self._play([Inputs(buttons)] * min(end - self.frame, BATCH), debuggee.first_hit)
            stopped = debuggee.to_breakpoint(stopped.place)
        return self._stop(stopped)

    def drawn_by(self, x: int, y: int) -> Location | None:
        """Stop at the call that last drew a pixel of the picture. None says that nothing has."""
        if not (0 <= x < SIZE and 0 <= y < SIZE):
            raise WorkbenchError(f"expected a pixel within {SIZE}x{SIZE}, found {x}, {y}")
        drawn = self._cart().last_drawn(self.frame - 1, x, y)
        return drawn and self._stop(self._debuggee.to_call(drawn.frame, drawn.number), self.frame)

    def step_over(self, backwards: bool = False, buttons: int = 0) -> Location:
        """Stop at this function's next statement. `buttons` are held in any new frame."""
        return self._take_step(Stride.OVER, backwards, buttons)

    def step_into(self, backwards: bool = False, buttons: int = 0) -> Location:
        return self._take_step(Stride.INTO, backwards, buttons)

    def step_out(self, backwards: bool = False, buttons: int = 0) -> Location:
        return self._take_step(Stride.OUT, backwards, buttons)

    def eval(self, code: str, level: int = 0) -> Any:
        """Run an expression or a statement in the cart. A table comes back as a list or a dict.

        At a stop it sees the locals of a level of the stack, and changes last until the next move.
        """
        if self._stopped:
            depth = len(self._debuggee.ask(DescribeStop(), self._place).stack) if level else 1
            if not 0 <= level < depth:
                raise WorkbenchError(f"expected a level of 0 to {depth - 1}, found {level}")
            return self._debuggee.ask(Evaluate(code, level, as_values=True), self._place)
        return self._run.evaluate(code, self.frame, as_values=True)

    def last_write(self, target: str | int, before: Write | None = None) -> Write | None:
        """Find the last change to a variable, a field or a byte of RAM, or None if it has had none.

        To go further back, pass the last answer as `before`.
        """
        if before:
            return self._cart().earlier_write(before)
        what = Mention(target) if isinstance(target, str) else Bits(target)
        return self._cart().last_write(what, self._place)

    def peek(self, address: int, length: int = 1) -> bytes:
        if not 0 <= address <= address + length <= 0x10000:
            raise WorkbenchError(f"expected bytes within 64 KiB, found {length} from {address:#x}")
        return bytes(self._debuggee.ask(ReadMemory(), self._place).ram[address : address + length])

    @property
    def ended(self) -> bool:
        return self._run.history.ending is not None and self.frame == len(self._run.history)

    @property
    def log(self) -> list[str]:
        """The last 5,000 lines that the program has printed."""
        lines = self._run.history.log
        return [line.text for frame, line in lines if frame < self.frame and not line.notice]

    @property
    def coroutine_errors(self) -> list[CartError]:
        """The different errors that have ended coroutines so far. The cart goes on after them."""
        lines = (line for frame, line in self._run.history.log if frame < self.frame and line.where)
        return [CartError(Fault(line.text.partition(": ")[2], line.where)) for line in lines]

    @property
    def screen(self) -> NDArray[np.uint8]:
        """The colours on show, indexed `[y, x]`."""
        return self.image.pixels

    @property
    def image(self) -> IndexedImage:
        if self._stopped and self._stopped.reason is not Reason.DRAW:
            return self._debuggee.ask(DescribeStop(), self._place).picture  # type: ignore[no-any-return]
        if not self.frame:
            raise WorkbenchError("there is no picture before the first step")
        (still,) = self._run.stills(self.frame - 1, self.frame)
        return self._run.history.frame(self.frame - 1, still).image()

    @property
    def cpu(self) -> float:
        """The estimated share of its cycles that the last frame took."""
        return self._run.history.cpu[self.frame - 1] if self.frame else 0.0

    @property
    def _place(self) -> Place:
        return self._stopped.place if self._stopped else Place(self.frame - 1)

    def _cart(self) -> Debuggee:
        if not machine_of(self._run.history.tape.launch).debugger:
            raise WorkbenchError("this works with PICO-8 carts only")
        return self._debuggee

    def _play(self, batch: Sequence[Inputs], find_stop: FindStop | None = None) -> None:
        run = self._run
        run.cut(self.frame)
        run.add(run.play(batch, find_stop))
        self.frame = len(run.history)

    def _replay(self, inputs: Sequence[Inputs]) -> None:
        while self.frame < len(inputs) and not self.ended:
            self._play(inputs[self.frame : self.frame + BATCH])
        self._raise_any_fault()

    def _raise_any_fault(self) -> None:
        ending = self._run.history.ending
        if self.ended and ending and ending.fault:
            raise CartError(ending.fault)

    def _landing(self, line: int, path: str | os.PathLike[str] | None) -> SourceLine:
        run = self._cart().run
        outlines, main = outlines_of(run.history.tape.launch.carts.values()), run.sources[0]
        meant = [main] if path is None else [main.parent / path, Path(path)]
        files = {each.resolve(): each for each in outlines}
        file = next((files[each.resolve()] for each in meant if each.resolve() in files), None)
        if file is None:
            names = ", ".join(each.name for each in outlines)
            raise WorkbenchError(f"expected one of the cart's files ({names}), found {path}")
        if not (where := landing(outlines[file], SourceLine(file, line))):
            raise WorkbenchError(f"{file.name}:{line}: there is no code to stop at")
        return where

    def _take_step(self, stride: Stride, backwards: bool, buttons: int) -> Location:
        stopped = self._cart().step(self._place, stride, not backwards)
        while stopped.reason is not Reason.STEP:
            self.frame, self._stopped = stopped.place.frame + 1, None
            self._raise_any_fault()
            if self.ended:
                raise WorkbenchError("the program has ended")
            if not stopped.step:
                raise WorkbenchError(f"the step did not come back within {LONGEST_SEARCH} frames")
            self._play([Inputs(buttons)])
            stopped = self._debuggee.finish_step(stopped.step)
        return self._stop(stopped)

    def _stop(self, stopped: Stopped, frame: int | None = None) -> Location:
        """Stand at a stop. `self.frame` moves to it, unless `frame` gives another count."""
        stack = self._debuggee.ask(DescribeStop(), stopped.place).stack
        self._stopped, self.frame = stopped, frame or stopped.place.frame + 1
        function, (path, line) = stack[0]
        return Location(path, line, function, stopped.place.frame, stack)


def play(
    path: str | os.PathLike[str],
    seed: int | None = None,
    replay: str | os.PathLike[str] | None = None,
    saves: GivenSaves | None = None,
) -> Game:
    """Load a cart or a Riko4 program. Use it in a `with` block, which ends its processes.

    With `replay`, the game has played a recording's inputs on the program as it is now.
    """
    if replay is None:
        launch, inputs = resolve(Launch(Path(path), seed or 0, FIXED_DATE)), []
    else:
        tape = read_recording(Path(replay))
        with about(Path(replay)):
            launch, inputs = for_program(tape, Path(path))[0].launch, tape.inputs
        launch = launch if seed is None else replace(launch, seed=seed)
    game = Game(launch if saves is None else replace(launch, saves=save_files(saves, launch)))
    try:
        game._replay(inputs)
    except BaseException:
        game.close()
        raise
    return game
