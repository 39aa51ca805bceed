"""Failures that are the input's or the environment's doing. Users see the message, no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class WorkbenchError(Exception):
    """A failure that the user can mend. The message says what was expected and what was found."""


class FormatError(WorkbenchError):
    """The bytes are not what their format allows."""


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Put the file's name in front of errors raised inside, the operating system's included."""
    try:
        yield
    except OSError as error:
        raise WorkbenchError(f"{path}: {error.strerror or error}") from error
    except UnicodeEncodeError as error:
        raise WorkbenchError(f"{str(path)!a}: it holds text that is not valid Unicode") from error
    except WorkbenchError as error:
        if not str(error).startswith((f"{path}:", f"{path.name}:")):
            error.args = (f"{path}: {error}",)
        raise
