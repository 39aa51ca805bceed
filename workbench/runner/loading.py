"""The three ways to a new Run: from the start, from a recording, and with changed code."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from workbench.console import Fault, Inputs, Launch, LogLine
from workbench.console.kinds import save_folder
from workbench.errors import WorkbenchError
from workbench.progress import Report
from workbench.recordings.history import History
from workbench.recordings.tape import CORRECTED, Tape
from workbench.runner.process import Runner
from workbench.runner.run import Run
from workbench.saves.keeper import Keeper
from workbench.saves.overlays import with_saves, without_outdated


class Loaded(NamedTuple):
    run: Run | None
    # Code with a mistake in it opens without a run, so that it runs as soon as that is mended.
    problem: Fault | None = None
    notices: Sequence[str] = ()
    first_change: int | None = None


# Takes the runner, and the history's cap in bytes.
Load = Callable[[Runner, int, Report], Loaded]


def first_difference(old: Sequence[int], new: Sequence[int]) -> int | None:
    return next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), None)


def _replayed(
    runner: Runner, history: History, keeper: Keeper | None, inputs: list[Inputs], report: Report
) -> Run:
    run = Run(runner, history, keeper)
    try:
        run.adopt(run.extended(inputs, report), inputs)
    except BaseException:
        run.close()
        raise
    return run


def start(launch: Launch, runner: Runner, cap: int, _report: Report) -> Loaded:
    launch, notices = with_saves(launch)
    try:
        run = Run(
            runner, History(Tape.blank(launch), cap), Keeper(save_folder(launch), launch.saves)
        )
    except WorkbenchError as error:
        if (problem := Fault.located(str(error), [launch.path])).where:
            return Loaded(None, problem)
        raise
    return Loaded(run, None, [*notices, *run.warnings])


def check(tape: Tape, runner: Runner, cap: int, report: Report) -> Loaded:
    history, keeper = History(Tape.blank(tape.launch), cap), Keeper(save_folder(tape.launch), {})
    run = _replayed(runner, history, keeper, tape.inputs, report)
    # A run that ends early differs at its end.
    run.pool.divergence = first_difference(tape.checksums, [*run.history.tape.checksums, -1])
    is_corrected = run.pool.divergence is not None and tape.predates_corrections
    return Loaded(run, None, [*[f"{CORRECTED}."] * is_corrected, *run.warnings])


def replacing(old: Run | None, load: Load, runner: Runner, cap: int, report: Report) -> Loaded:
    """Start a run in place of another.

    The new run sees what the old one saved. The old one ends only if the new one loads.
    """
    with suppress(WorkbenchError):
        if old:
            old.store_saves()
    loaded = load(runner, cap, report)
    if old:
        old.close()
    return loaded


def reload(old: Run, launch: Launch, report: Report) -> Loaded:
    """Replay all of a run's inputs on the program as it is now, from the same save data."""
    with suppress(WorkbenchError):
        old.store_saves()
    launch, notices = without_outdated(replace(launch, saves=old.history.tape.launch.saves))
    history = History(Tape.blank(launch), old.history.cap)
    run = _replayed(old.pool.runner, history, old.keeper, old.inputs, report)
    run.branches, run.is_reload = old.branches, True
    old.close()
    frame = first_difference(old.history.looks, run.history.looks)
    change = (
        "No picture has changed"
        if frame is None
        else f"The picture first differs at frame {frame:,}"
    )
    run.history.note(len(run.history) - 1, LogLine(f"Reloaded. {change}", notice=True))
    return Loaded(run, None, [*notices, *(set(run.warnings) - set(old.warnings))], frame)
