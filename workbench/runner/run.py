"""A program being played, with its past. Calls block; the window makes them on a thread."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from workbench.console import Inputs, Launch, SaveFiles
from workbench.console.debugging import ReadMemory, TraceFrame
from workbench.errors import WorkbenchError
from workbench.p8lua.limits import excesses_of
from workbench.progress import Report, unreported
from workbench.recordings.history import History, Played
from workbench.recordings.tape import Tape
from workbench.runner import operations
from workbench.runner.debug.traces import Traces
from workbench.runner.pool import Pool
from workbench.runner.process import Machine, Runner
from workbench.saves.keeper import Keeper

SAVE_SECONDS, RECENT_SECONDS = 0.25, 60
KEPT_BRANCHES = 16
# Stepping back by more frames than this counts as a rewind.
FURTHEST_STEPS = 60

# Takes a batch's first frame and its inputs, and names the frame in which the debugger will stop.
FindStop = Callable[[int, list[Inputs]], int | None]


class Branch(NamedTuple):
    """A run that another has replaced, with what is needed to replay it."""

    launch: Launch
    inputs: list[Inputs]


class Run:
    """A history, and the machines that can go to any frame of it.

    `history` changes only in `cut`, `add` and `adopt`, which belong to its reader's thread.
    """

    def __init__(self, runner: Runner, history: History, keeper: Keeper | None) -> None:
        self.history, self.keeper = history, keeper
        self.pool = Pool(runner, history.tape, debuggable=True)
        machine = self.pool.seek(0)
        self.name: str = machine.name
        self.sources: list[Path] = machine.news.sources
        self.warnings = limit_warnings(machine)
        self.withheld = machine.news.withheld
        # What playing on from the past and restarting have replaced, the latest last.
        self.branches: deque[Branch] = deque(maxlen=KEPT_BRANCHES)
        # How many of those Undo has gone back through.
        self.undone = 0
        # Inputs that a reload did not reach, because the program ended first. The next may.
        self.unplayed: list[Inputs] = []
        self.has_unstored_play = self.is_reload = False
        # The position up to which the keeper has this run's save data.
        self.saved_to = 0
        # The save data of a frame in which the debugger has stopped. `pass_stop` writes it.
        self.held: SaveFiles | None = None
        # For each change to the tape, the position from which the debugger must read it again.
        self.edits: list[int] = []
        # What the debugger has opened on this run, which closes with it.
        self.dependants = ExitStack()
        # Lines run at the prompt, by position. They join the inputs of the next frame played there.
        self._typed: dict[int, list[str]] = {}
        # Those that the current machine has run since its last frame.
        self._lines_run: list[str] = []
        self._traces = Traces()
        # Where new play last stopped, and when its save data was last looked at.
        self._played_to, self._stored_at = -1, 0.0

    @property
    def inputs(self) -> list[Inputs]:
        return self.history.tape.inputs + self.unplayed

    @property
    def branch(self) -> Branch:
        return Branch(self.history.tape.launch, self.inputs)

    def seek(self, position: int, report: Report = unreported, typed: bool = True) -> Machine:
        """Return a machine that has run this many frames, and if wanted, what was typed there."""
        pool, lines = self.pool, self._typed.get(position, []) if typed else []
        if not pool.is_at(position) or self._lines_run != lines:
            self.store_saves()
            if self._lines_run:
                pool.drop_current()
                self._lines_run = []
        machine = pool.seek(position, report)
        for line in lines[len(self._lines_run) :]:
            with suppress(WorkbenchError):
                self._type(machine, line, False)
        return machine

    def spare(self, position: int, report: Report = unreported, pinned: bool = False) -> Machine:
        """Return a machine at this position that the caller may change, and must close.

        `pinned` says that the same position will be wanted again.
        """
        pool, parking = self.pool, self.pool.parking
        parked = parking.at(position)
        if parked and (twin := parked.fork()):
            return twin
        before = range(max(position - parking.lead, 0), position)
        if pinned and before and not any(map(parking.at, before)):
            # Keep a copy from a little earlier too, since the user may step back.
            parking.keep_nearby(self.seek(before[0], report, typed=False))
        machine = self.seek(position, report, typed=False)
        if pinned:
            parking.keep_nearby(machine)
        if twin := machine.fork():
            return twin
        self.store_saves()
        pool.current = None
        return machine

    def cut(self, position: int) -> None:
        """Give up the frames from here on, for new ones. `branches` keeps their inputs."""
        if position < len(self.history):
            self.branches.append(self.branch)
            self.history.truncate(position)
            self.unplayed, self._played_to, self.undone = [], -1, 0
            self.edits.append(position)

    def play(
        self, batch: Sequence[Inputs], find_stop: FindStop | None = None, scrubbed: bool = False
    ) -> list[Played]:
        """Run new frames at the end of the history, for `add`. They may write save data.

        They end with the frame in which the debugger stops, whose save data is `held`.
        `scrubbed` says that the user came here by a jump, not by steps.
        """
        position = len(self.history)
        self.pool.forget(after=position)
        self.pool.parking.recent = self.history.frame_at(
            self.history.time_of(position - 1) - RECENT_SECONDS
        )
        if self.saved_to - position > (0 if scrubbed else FURTHEST_STEPS):
            self.rewind_saves(position)
        typed = ((operations.EVALUATE, each) for each in self._typed.get(position, []))
        first = batch[0]._replace(events=(*typed, *batch[0].events))
        stop = find_stop(position, [first, *batch[1:]]) if find_stop else None
        machine = self.seek(position)
        if self._played_to != position and self.keeper:
            self._catch_up(machine)
            self.keeper.amend(machine.saves)
        if not self._lines_run:
            self.pool.parking.note_growth(machine)
        self._typed, self._traces, self._lines_run = {}, Traces(), []
        before_stop = len(batch) if stop is None else stop - position
        played = list(self._steps(machine, batch[:before_stop]))
        self.has_unstored_play, self.held = True, None
        has_ended = bool(played) and played[-1].step.frame.ended
        if stop is not None or has_ended or time.perf_counter() > self._stored_at + SAVE_SECONDS:
            self.store_saves()
        if stop is not None and not has_ended:
            played += self._steps(machine, [batch[before_stop]])
            self._catch_up(machine)
            self.held = machine.saves
            # The debugger has looked at the rest of the batch, which is not played.
            self.edits += [machine.position] * (len(played) < len(batch))
        played[0], self._played_to = played[0]._replace(inputs=first), machine.position
        return played

    def add(self, played: Sequence[Played]) -> None:
        for each in played:
            self.history.append(each)

    def replay(self, first: int, end: int, report: Report = unreported) -> Iterator[Played]:
        """Run frames that the tape has already, for their pictures and sound."""
        machine = self.seek(first, report, typed=False)
        batch = self.history.tape.inputs[first:end]
        for number, played in enumerate(self._steps(machine, batch), first):
            self.pool.check(number, played.step.checksum)
            yield played
            report(number - first, end - first)

    def stills(self, first: int, end: int, report: Report = unreported) -> list[bytes]:
        """Return packed pictures, by replay if the history has dropped them."""
        stored = min(max(first, self.history.first_still), end)
        older = self.replay(first, stored, report) if first < stored else ()
        return [*(each.still for each in older), *map(self.history.still, range(stored, end))]

    def extended(self, inputs: Sequence[Inputs], report: Report = unreported) -> History:
        """Return the history that these inputs give, for `adopt`. No save data is written."""
        old, pool = self.history, self.pool
        pairs = enumerate(zip(old.tape.inputs, inputs, strict=False))
        shared = next((n for n, (a, b) in pairs if a != b), min(len(old), len(inputs)))
        machine, history = self.seek(shared, report, typed=False), old.first(shared)
        pool.forget(after=shared)
        self._typed, self._traces, self._played_to = {}, Traces(), -1
        pool.parking.recent = len(inputs) - RECENT_SECONDS * 60
        try:
            for played in self._steps(machine, () if history.ending else inputs[shared:]):
                history.append(played)
                if len(history) == machine.position:
                    pool.parking.note_growth(machine)
                    report(len(history) - shared, len(inputs) - shared)
        except BaseException:
            pool.forget(after=shared)
            raise
        self._catch_up(machine)
        return history

    def adopt(self, history: History, inputs: list[Inputs]) -> None:
        history.tape.launch = self.pool.tape.launch
        self.edits.append(0)
        self.history, self.pool.tape, self.unplayed = history, history.tape, inputs[len(history) :]

    def ask(self, question: object, position: int, report: Report = unreported) -> Any:
        """Put one of `console.debugging`'s questions about the machine at this position."""
        if question == TraceFrame():
            seek = partial(self.seek, report=report, typed=False)
            return self._traces.get(position) or self._traces.make(self.pool, position, seek)
        if question == ReadMemory() and position in self._traces.keys() - self._typed:
            return self._traces[position].memory
        return self.seek(position, report).call(operations.answer, question)

    def evaluate(
        self, code: str, position: int, report: Report = unreported, as_values: bool = False
    ) -> Any:
        machine = self.seek(position, report)
        self._typed.setdefault(position, []).append(code)
        return self._type(machine, code, as_values)

    def recording(self, report: Report = unreported) -> Tape:
        machine = self.seek(len(self.history), report)
        machine.catch_up()
        return self.history.tape.shareable(machine.news.saves_used)

    def store_saves(self) -> None:
        """Write what new play has saved since the last call."""
        machine, is_due, self.has_unstored_play = self.pool.current, self.has_unstored_play, False
        if machine and is_due and not machine.process.death:
            self._catch_up(machine)
            self._store(machine.saves, machine.position)

    def pass_stop(self) -> None:
        """Write what the latest frame saved, now that the debugger has left it."""
        if self.held is not None:
            self._store(self.held, len(self.history))

    def rewind_saves(self, position: int, report: Report = unreported) -> None:
        """Go on saving only if the disk holds what the run had saved at this position."""
        machine = self.seek(position, report, typed=False)
        self._catch_up(machine)
        self.saved_to, self.held = position, None
        if self.keeper:
            self.keeper.rewind(machine.saves)

    def put_saves_aside(self) -> Path | None:
        """Write the saves of a run that is ending. Return the backup of any that are refused."""
        with suppress(WorkbenchError):
            self.store_saves()
        tape = self.history.tape
        return self.keeper.put_aside(tape.launch.path, tape.digest) if self.keeper else None

    def close(self) -> None:
        self.dependants.close()
        self.pool.forget(after=-1)

    def _catch_up(self, machine: Machine) -> None:
        machine.catch_up()
        self.pool.keep_carts(machine)
        self.sources, self.withheld = machine.news.sources, machine.news.withheld

    def _store(self, saves: SaveFiles, position: int) -> None:
        self.saved_to, self.held, self._stored_at = position, None, time.perf_counter()
        if self.keeper:
            self.keeper.store(saves)

    def _type(self, machine: Machine, line: str, as_values: bool) -> Any:
        if not self._lines_run:
            self.store_saves()
            self.pool.parking.keep_nearby(machine)
        self._lines_run = [*self._lines_run, line]
        return machine.call(operations.evaluate, line, as_values)

    def _steps(self, machine: Machine, batch: Sequence[Inputs]) -> Iterator[Played]:
        try:
            yield from map(Played.of, batch, machine.play(batch, checked=True))
        except WorkbenchError:
            # Nobody knows how many frames it ran.
            self.pool.drop_current()
            raise


def limit_warnings(machine: Machine) -> list[str]:
    """Name the machine's carts that PICO-8 itself would refuse."""
    return [
        f"{path.name} is too large for PICO-8: {' and '.join(excesses)}"
        for path, cart in machine.carts.items()
        if (excesses := excesses_of(cart.code))
    ]
