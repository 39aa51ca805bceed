"""What the subcommands share."""

import math
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from workbench.errors import WorkbenchError
from workbench.formats.outputs import Outputs, WouldReplace
from workbench.formats.reach import allow_for_now
from workbench.progress import Report

LARGEST_SIDE = 8192
FORCE_HINT = "--force replaces what exists"
NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*", re.ASCII | re.IGNORECASE)
CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")

Result = TypeVar("Result")


def new_app(help_text: str | None = None) -> typer.Typer:
    return typer.Typer(
        help=help_text,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def option(text: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar)


def flag(name: str, text: str) -> Any:
    """An option with no value, and no `--no-` twin."""
    return typer.Option(name, help=text)


Force = Annotated[bool, flag("--force", "Replace files that exist.")]


def _allow(folders: list[Path] | None) -> None:
    for folder in folders or ():
        allow_for_now(folder)


# Its callback does the work, so a command only has to list it.
AllowFolders = Annotated[
    list[Path] | None,
    typer.Option(
        "--allow-folder",
        help="Let a cart or a program read this folder, outside its project.",
        metavar="FOLDER",
        callback=_allow,
    ),
]


def say(text: object) -> None:
    """Print a remark on stderr."""
    typer.echo(harmless(str(text)), err=True)


def harmless(text: str) -> str:
    """Spell out control characters, with which a stranger's file could command the terminal."""
    return CONTROL_CHARACTER.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def agrees(doubt: WouldReplace) -> bool:
    """Ask whether to replace files. With no terminal to ask at, the answer is no."""
    at_terminal = sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()
    return bool(at_terminal and typer.confirm(f"{harmless(str(doubt))}. Replace?", err=True))


def with_consent(outputs: Outputs, step: Callable[[], Result]) -> Result:
    """Take a step that may replace files."""
    try:
        return step()
    except WouldReplace as doubt:
        if not agrees(doubt):
            raise WorkbenchError(f"{doubt}; {FORCE_HINT}") from doubt
        outputs.agree(doubt.paths)
        return step()


def plan_outputs(
    paths: Iterable[Path | None],
    reads: Iterable[Path | None],
    force: bool,
    carts: Collection[Path] = (),
) -> Outputs:
    """Check a command's outputs, before its work starts. None is an option that was not given."""
    outputs = Outputs(filter(None, paths), filter(None, reads), force, carts)
    with_consent(outputs, outputs.check_agreed)
    return outputs


def write_outputs(outputs: Outputs, files: Mapping[Path, bytes]) -> None:
    for note in with_consent(outputs, lambda: outputs.write(files)):
        say(note)


@contextmanager
def progress_bar(label: str) -> Iterator[Report]:
    """Show a bar on stderr, if that is a terminal."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    with Progress(
        *columns,
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=False,
    ) as progress:
        task = progress.add_task(label, total=None)
        yield lambda done, total: progress.update(task, completed=done, total=total)


def parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,5})[xX](\d{1,5})", text)
    if not match or not all(0 < int(side) <= LARGEST_SIDE for side in match.groups()):
        raise WorkbenchError(
            f"expected a size such as 320x180, with sides of 1 to {LARGEST_SIDE}, found {text!r}"
        )
    return int(match[1]), int(match[2])


def parse_numbers(name: str, text: str, example: str) -> list[float]:
    """Read as many numbers, with commas between, as the example has."""
    parts = text.split(",")
    if len(parts) == example.count(",") + 1 and all(map(NUMBER.fullmatch, parts)):
        numbers = [float(part) for part in parts]
        if all(map(math.isfinite, numbers)):
            return numbers
    raise WorkbenchError(f"{name}: expected numbers such as {example}, found {text!r}")


def parse_whole_numbers(name: str, text: str, example: str) -> list[int]:
    numbers = parse_numbers(name, text, example)
    if any(each % 1 for each in numbers):
        raise WorkbenchError(f"{name}: expected whole numbers such as {example}, found {text!r}")
    return [int(each) for each in numbers]
