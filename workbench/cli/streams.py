"""Standard output and error that outlast their reader, as in `workbench run ... | head -1`."""

import errno
import io
import sys
from typing import Any, TextIO


class _Pipe(io.FileIO):
    """Drops what is written once the reader has left, so that the command still makes its files."""

    is_abandoned = False

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            # EINVAL is how Windows says it.
            if error.errno not in (errno.EPIPE, errno.EINVAL):
                raise
        self.is_abandoned = True
        return memoryview(data).nbytes


def prepared(stream: TextIO) -> TextIO:
    """Return a standard stream that writes UTF-8.

    Windows would otherwise write to a pipe in an old code page, which lacks most letters.
    """
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if not stream.isatty():
        pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
        stream = io.TextIOWrapper(pipe, line_buffering=True)
    stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    return stream


def reader_has_left() -> bool:
    pipe = getattr(sys.stdout.buffer, "raw", None)
    return isinstance(pipe, _Pipe) and pipe.is_abandoned
