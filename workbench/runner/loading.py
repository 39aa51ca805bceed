"""The ways to a new Run: from the start, from a recording or a branch, and with changed code."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from workbench.console import Fault, Inputs, Launch
from workbench.console.kinds import save_folder
from workbench.errors import WorkbenchError
from workbench.progress import Report
from workbench.recordings.history import History
from workbench.recordings.tape import CORRECTED, Tape
from workbench.runner.process import Runner
from workbench.runner.run import Run
from workbench.saves.backups import Offer, offers_for
from workbench.saves.keeper import Keeper, accept
from workbench.saves.overlays import with_saves, without_outdated


class Loaded(NamedTuple):
    run: Run | None
    # Code with a mistake in it opens without a run, so that it runs as soon as that is mended.
    problem: Fault | None = None
    notices: Sequence[str] = ()
    first_change: int | None = None
    offers: Sequence[Offer] = ()


# Takes the runner, and the history's cap in bytes.
Load = Callable[[Runner, int, Report], Loaded]


def first_difference(old: Sequence[int], new: Sequence[int]) -> int | None:
    return next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), None)


def _replayed(
    runner: Runner,
    history: History,
    keeper: Keeper | None,
    inputs: list[Inputs],
    report: Report,
    saved_to: int | None = None,
) -> Run:
    """Return a run of these inputs. A new keeper needs `saved_to`, to know what it has."""
    run = Run(runner, history, keeper)
    try:
        run.adopt(run.extended(inputs, report), inputs)
        if saved_to is not None:
            run.rewind_saves(min(saved_to, len(run.history)), report)
    except BaseException:
        run.close()
        raise
    return run


def _repeated(tape: Tape, saved_to: int, runner: Runner, cap: int, report: Report) -> Run:
    history, keeper = History(Tape.blank(tape.launch), cap), Keeper(save_folder(tape.launch), {})
    return _replayed(runner, history, keeper, tape.inputs, report, saved_to)


def start(launch: Launch, offer: Offer | None, runner: Runner, cap: int, _report: Report) -> Loaded:
    """Start with the save data on disk, or with the offered one in its place."""
    folder = save_folder(launch)
    backup = accept(folder, offer) if offer and offer.is_open else None
    launch, notices = with_saves(launch)
    notices += [f"The save that this one replaced is in {backup}"] * bool(backup)
    tape = Tape.blank(launch)
    try:
        run = Run(runner, History(tape, cap), Keeper(folder, launch.saves))
    except WorkbenchError as error:
        return _with_mistake(error, launch)
    offers = offers_for(folder, launch.path, tape.digest)
    return Loaded(run, None, [*notices, *run.warnings], None, offers)


def check(tape: Tape, runner: Runner, cap: int, report: Report) -> Loaded:
    run = _repeated(tape, len(tape), runner, cap, report)
    # A run that ends early differs at its end.
    run.pool.divergence = first_difference(tape.checksums, [*run.history.tape.checksums, -1])
    is_corrected = run.pool.divergence is not None and tape.predates_corrections
    return Loaded(run, None, [*[f"{CORRECTED}."] * is_corrected, *run.warnings])


def bring_back(tape: Tape, saved_to: int, runner: Runner, cap: int, report: Report) -> Loaded:
    """Replay a run that has ended, on the program as it is now."""
    launch, notices = without_outdated(tape.launch)
    try:
        run = _repeated(replace(tape, launch=launch), saved_to, runner, cap, report)
    except WorkbenchError as error:
        return _with_mistake(error, launch)
    offers = offers_for(save_folder(launch), launch.path, run.history.tape.digest)
    return Loaded(run, None, [*notices, *run.warnings], None, offers)


def _with_mistake(error: WorkbenchError, launch: Launch) -> Loaded:
    if (problem := Fault.located(str(error), [launch.path])).where:
        return Loaded(None, problem)
    raise error


def replacing(old: Run | None, load: Load, runner: Runner, cap: int, report: Report) -> Loaded:
    """Start a run in place of another, which ends only if the new one loads.

    The new run sees what the old one saved. If the program is the same, the old run is its branch.
    """
    if old is None:
        return load(runner, cap, report)
    backup = old.put_saves_aside()
    loaded, branch = load(runner, cap, report), old.branch
    run, where = loaded.run, loaded.problem and loaded.problem.where
    if where and where.path in old.sources:
        return loaded._replace(run=old)
    old.close()
    if run and run.history.tape.launch.path == branch.launch.path:
        run.branches = old.branches
        run.branches += [branch] * bool(branch.inputs)
    if backup and not loaded.offers:
        aside = f"What {branch.launch.path.name} saved could not be written, and is in {backup}"
        return loaded._replace(notices=[aside, *loaded.notices])
    return loaded


def reload(old: Run, launch: Launch, report: Report) -> Loaded:
    """Replay all of a run's inputs on the program as it is now, from the same save data."""
    with suppress(WorkbenchError):
        old.store_saves()
    launch, notices = without_outdated(replace(launch, saves=old.history.tape.launch.saves))
    history = History(Tape.blank(launch), old.history.cap)
    # A Riko4 program that was saved as a copy in another folder has saved files of its own.
    folder = save_folder(launch)
    keeper = Keeper(folder, {}) if old.keeper and old.keeper.folder != folder else old.keeper
    run = _replayed(old.pool.runner, history, keeper, old.inputs, report)
    run.branches, run.saved_to, run.is_reload = old.branches, old.saved_to, True
    run.undone = old.undone
    old.close()
    frame = first_difference(old.history.looks, run.history.looks)
    warnings = [each for each in run.warnings if each not in old.warnings]
    return Loaded(run, None, [*notices, *warnings], frame)
