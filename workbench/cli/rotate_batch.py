"""`workbench rotate` for several files or a folder: one output for each, or one atlas."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import typer

from workbench.cli import common
from workbench.cli.rotate_request import TurnRequest
from workbench.errors import WorkbenchError, about
from workbench.files import identity
from workbench.formats.cart import CART_SUFFIXES
from workbench.formats.outputs import listed
from workbench.formats.sheets import PICTURE_SUFFIXES, suffix_of
from workbench.parallel import in_parallel
from workbench.rotate import exports, setup_files
from workbench.rotate.earlier import earlier_files, earlier_pages
from workbench.rotate.reel import FrameStrip

# What is taken from a folder. A cart holds many sprites, so it must be named.
FOLDER_SUFFIXES = {*PICTURE_SUFFIXES, setup_files.SUFFIX} - {*CART_SUFFIXES}


class Task(NamedTuple):
    source: Path
    name: str
    # Its own output, or the atlas.
    output: Path


class Done(NamedTuple):
    # Files of its own, or its frames for the atlas.
    files: dict[Path, bytes]
    strip: FrameStrip | None
    reads: list[Path]
    notes: list[str]


def is_folder(output: Path) -> bool:
    return not output.suffix or output.is_dir()


def rotate_all(
    sources: Sequence[Path], output: Path, kind: str, request: TurnRequest, force: bool
) -> None:
    """Write what can be made, and name each file that cannot. `kind` is each output's suffix."""
    is_atlas, options = not is_folder(output), request.options
    _check_output(output, kind, request)
    earlier = earlier_pages(output) if is_atlas else []
    skipped = {*map(identity, earlier if is_atlas else [output])} - {None}
    tasks = [
        Task(source, "_".join(parts), output if is_atlas else Path(output, "/".join(parts) + kind))
        for source, parts in _named(sources, skipped).items()
    ]
    with common.progress_bar("Turning") as report:
        results = in_parallel(partial(_turn, request, is_atlas), tasks, report)
    done = dict(_without_failures(tasks, results))
    files = {path: data for each in done.values() for path, data in each.files.items()}
    summary = f"{len(done)} sprite{'s' * (len(done) > 1)}"
    if done and is_atlas:
        strips = [each.strip for each in done.values() if each.strip]
        spacing = options.spacing(output, is_atlas)
        files, summary = exports.export_atlas(strips, output, spacing, common.say)
    if done:
        for task in [] if is_atlas else done:
            earlier += earlier_files(task.output, options, done[task].files, common.say)
        for folder in {path.parent for path in files}:
            with about(folder):
                folder.mkdir(parents=True, exist_ok=True)
        reads = [*(task.source for task in tasks), *(p for d in done.values() for p in d.reads)]
        outputs = common.plan_outputs(files, reads, force)
        outputs.superseding(earlier)
        common.write_outputs(outputs, files)
        typer.echo(common.harmless(f"{listed(list(files))}: {summary}"))
    if len(done) < len(tasks):
        raise WorkbenchError(f"{len(tasks) - len(done)} of {len(tasks)} files could not be turned")


def _check_output(output: Path, kind: str, request: TurnRequest) -> None:
    options = request.options
    if options.name:
        raise WorkbenchError("--name is for one sprite: these are named after their files")
    if is_folder(output):
        if output.exists() and not output.is_dir():
            raise WorkbenchError(f"{output}: expected a folder, found a file")
        exports.output_paths(output / f"NAME{kind}", options, 1, 1)
    elif not options.is_sheet(output):
        raise WorkbenchError(
            f"{output}: several sprites go into a folder, or into one atlas whose name ends in "
            f"{', '.join(exports.SHEET_SUFFIXES)}, without --separate or --animate"
        )


def _inside(folder: Path, skipped: Collection[object]) -> Iterator[Path]:
    """Yield the sprites in a folder and below it, but nothing hidden, and no earlier output."""
    with about(folder):
        paths = sorted(folder.iterdir())
    for path in paths:
        if path.name.startswith(".") or identity(path) in skipped:
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _inside(path, skipped)
        elif suffix_of(path) in FOLDER_SUFFIXES:
            yield path


def _named(sources: Sequence[Path], skipped: Collection[object]) -> dict[Path, tuple[str, ...]]:
    """Name each sprite by its path in its folder. If names clash, add folders, then suffixes."""
    places: dict[Path, Path] = {}
    for source in sources:
        if not source.is_dir():
            places[source] = Path(source.name)
        elif found := {each: each.relative_to(source) for each in _inside(source, skipped)}:
            places |= found
        else:
            raise WorkbenchError(f"{source}: there is no picture or setup in this folder")
    whole = {Path(os.path.abspath(each)): each for each in places}  # noqa: PTH100
    places = {each: places[each] for each in whole.values()}
    if len({str(each).lower() for each in places.values()}) < len(places):
        # Files on two drives of Windows have no folder in common.
        with suppress(ValueError):
            top = os.path.commonpath(list(whole))
            places = {source: path.relative_to(top) for path, source in whole.items()}
    stems = {
        source: str(place)[: -len(suffix_of(place)) or None] for source, place in places.items()
    }
    uses = Counter(map(str.lower, stems.values()))
    return {
        source: Path(stem + suffix_of(source).replace(".", "_") * (uses[stem.lower()] > 1)).parts
        for source, stem in stems.items()
    }


def _turn(request: TurnRequest, is_atlas: bool, task: Task) -> Done:
    notes: list[str] = []
    options = replace(request.options, name=task.name)
    sprite = request.open(task.source, notes.append)
    with about(task.source):
        reel = request.job(sprite, task.output).reel()
        if not is_atlas:
            files = exports.export(reel, task.output, options, notes.append).files
            return Done(files, None, sprite.reads, notes)
        strip = options.strip(reel, task.output)
        exports.fitted_sheet(strip, options.spacing(task.output, is_atlas))
        return Done({}, strip, sprite.reads, notes)


def _without_failures(
    tasks: Sequence[Task], results: Sequence[Done | WorkbenchError]
) -> Iterator[tuple[Task, Done]]:
    """Print the notes and the errors in order, and yield the rest."""
    owners: dict[str, Path] = {}
    for task, result in zip(tasks, results, strict=True):
        try:
            with about(task.source):
                if isinstance(result, WorkbenchError):
                    raise result
                names = list(result.strip.animations if result.strip else map(str, result.files))
                if taken := next((each for each in names if each in owners), None):
                    raise WorkbenchError(f"{owners[taken]} has taken the name {taken}: rename one")
        except WorkbenchError as error:
            common.say(error)
            continue
        owners |= dict.fromkeys(names, task.source)
        for note in result.notes:
            common.say(note)
        yield task, result
