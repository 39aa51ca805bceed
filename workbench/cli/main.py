"""The `workbench` command: a subcommand if one is named, otherwise the window.

This module imports little, so that Ctrl+C is handled from the first moment.
"""

import os
import signal
import sys
from importlib import import_module

# Each is a module of this package with a Typer `app`. Only the one that is named gets imported.
SUBCOMMANDS = ("run", "rotate", "rif", "convert", "glass")
STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


def main() -> None:
    received: list[int] = []

    def stop(number: int, _frame: object) -> None:
        """Unwind, which removes the drafts of half-written files."""
        if not received:
            received.append(number)
            raise SystemExit

    for number in (each for each in signal.Signals if each.name in STOP_SIGNALS):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, stop)
    try:
        _run()
    finally:
        # A library that is stopped while it loads may raise anything.
        if received:
            sys.exit(128 + received[0])


def _run() -> None:
    from workbench.cli.common import say
    from workbench.cli.streams import prepared
    from workbench.errors import WorkbenchError
    from workbench.systems import MISSING_RUNTIME, lacks_cpp_runtime

    sys.stdout, sys.stderr = prepared(sys.stdout), prepared(sys.stderr)
    module, program = "window", "workbench"
    if sys.argv[1:] and sys.argv[1] in SUBCOMMANDS:
        module = sys.argv.pop(1)
        program = f"workbench {module}"
    try:
        if lacks_cpp_runtime():
            raise WorkbenchError(MISSING_RUNTIME)
        # Left to read sys.argv itself, Typer expands wildcards on Windows, whose shell does not.
        import_module(f"workbench.cli.{module}").app(prog_name=program)
    except WorkbenchError as error:
        say(error)
        sys.exit(1)
    except OSError as error:
        # What could not be printed is still waiting, and Python would complain of it at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        say(f"{error.filename or 'the output'}: {error.strerror}")
        sys.exit(1)
